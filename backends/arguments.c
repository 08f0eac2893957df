#include "backends/arguments.h"

#define ARRAY_LETTER(type, name) "a"
#define INTEGER_LETTER(name) "i"
#define REAL_LETTER(name) "r"
#define SIGNATURE(name) name##_FIELDS(ARRAY_LETTER, INTEGER_LETTER, REAL_LETTER)

#define CHECK_MAP(name, totals) \
    _Static_assert(sizeof SIGNATURE(name) <= MAX_FIELDS + 1 && (totals) <= MAX_TOTALS, #name " is too large");
#define CHECK_EPILOGUE(name) CHECK_MAP(name, 0)
EPILOGUES(CHECK_EPILOGUE)
MAPS(CHECK_MAP)
PHASED(CHECK_MAP)
CHECK_EPILOGUE(matrix)
_Static_assert(sizeof(void *) == sizeof(word), "views need 64-bit addresses");

const char matrix_signature[] = SIGNATURE(matrix);
const char span_signature[] = SIGNATURE(span);

#define DESCRIBE_MAP(name, totals) {#name, SIGNATURE(name), totals},
#define DESCRIBE_EPILOGUE(name) DESCRIBE_MAP(name, 0)
static const struct {
    const char *name, *signature;
    int totals;
} ops[] = {EPILOGUES(DESCRIBE_EPILOGUE) MAPS(DESCRIBE_MAP) PHASED(DESCRIBE_MAP)};

const char *op_signature(op_id id)
{
    return ops[id].signature;
}

const char *op_name(op_id id)
{
    return ops[id].name;
}

int op_totals(op_id id)
{
    return ops[id].totals;
}

int read_fields(const char *signature, const void *args, cantle_type precision, field out[MAX_FIELDS])
{
    const char *at = args;
    int count = 0;
    for (; signature[count]; count++) {
        field *next = &out[count];
        *next = (field){.kind = signature[count]};
        if (next->kind == FIELD_ARRAY)
            next->array = *(const buffer *)at;
        else if (next->kind == FIELD_INTEGER)
            next->scalar.integer = *(const int64_t *)at;
        else if (precision == CANTLE_FP64)
            next->scalar.fp64 = *(const double *)at;
        else
            next->scalar.fp32 = (float)*(const double *)at;
        at += next->kind == FIELD_ARRAY ? sizeof(buffer) : sizeof(word);
    }
    return count;
}

void pack_view(const char *signature, const void *args, cantle_type precision, word out[MAX_FIELDS])
{
    field fields[MAX_FIELDS];
    int count = read_fields(signature, args, precision, fields);
    for (int k = 0; k < count; k++)
        out[k] = fields[k].kind == FIELD_ARRAY ? (word){.address = buffer_address(fields[k].array)} : fields[k].scalar;
}

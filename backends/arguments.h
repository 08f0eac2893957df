/* Reading an operation's arguments without knowing its type. */
#ifndef CANTLE_BACKENDS_ARGUMENTS_H
#define CANTLE_BACKENDS_ARGUMENTS_H

#include "core/device/backend.h"

enum { MAX_FIELDS = 28 };

/* A field as a kernel's view holds it. */
typedef union {
    void *address;
    int64_t integer;
    double fp64;
    float fp32;
} word;

typedef struct {
    enum { FIELD_ARRAY = 'a', FIELD_INTEGER = 'i', FIELD_REAL = 'r' } kind;
    buffer array;
    word scalar;
} field;

/* A signature has a letter for each field. */
extern const char matrix_signature[], span_signature[];
const char *op_signature(op_id id);
const char *op_name(op_id id);
int op_totals(op_id id);

/* Returns how many there are. */
int read_fields(const char *signature, const void *args, cantle_type precision, field out[MAX_FIELDS]);

/* Makes the name_view of name_args, for back ends whose handles are addresses. */
void pack_view(const char *signature, const void *args, cantle_type precision, word out[MAX_FIELDS]);

#endif

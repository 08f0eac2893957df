#include "core/options.h"

#include "core/base/error.h"
#include "core/base/owned.h"
#include "core/base/parallel.h"

#include <locale.h>
#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#ifdef __APPLE__
#include <xlocale.h>
#endif

typedef enum { OPTION_CHOICE, OPTION_INTEGER, OPTION_REAL } option_kind;

typedef struct {
    cantle_option_info info;
    option_kind kind;
    size_t field;
    double least, most;
    double unset; /* what the field holds where the default is a word */
} option;

#define CHOICE(member) OPTION_CHOICE, offsetof(cantle_options, member), 0, 0, 0
#define INTEGER(member, least, most, unset) OPTION_INTEGER, offsetof(cantle_options, member), least, most, unset
#define REAL(member, least, most, unset) OPTION_REAL, offsetof(cantle_options, member), least, most, unset
#define TOLERANCE(member) REAL(member, 1e-16, 1, 0)

static const option table[] = {
    {{"backend", "auto|cpu|cuda|hip|opencl", "auto", "Where to compute. One that is named is used or the call fails.",
      false, false},
     CHOICE(backend)},
    {{"device", "N", "auto", "Which of the back end's devices, as `cantle devices` numbers them.", false, false},
     INTEGER(device, 0, 1023, -1)},
    {{"threads", "N", "all", "The most CPU threads to use.", false, false}, INTEGER(threads, 1, 1024, 0)},
    {{"precision", "auto|fp64|fp32|mixed", "auto",
      "Arithmetic on the device; mixed refines fp32 iterations in fp64. auto is fp64 where the device has it.", false,
      false},
     CHOICE(precision)},
    {{"spmv", "heuristic|measure|scalar|warp|block|sliced|vendor", "heuristic",
      "The sparse product: chosen from the pattern, by timing, or by name.", false, false},
     CHOICE(spmv)},
    {{"tol", "TOL", "1e-4", "The relative tolerance of the primal residual, the dual residual and the gap.", true,
      false},
     TOLERANCE(tol)},
    {{"primal-tol", "TOL", "tol", "The tolerance of the primal residual alone.", true, false}, TOLERANCE(primal_tol)},
    {{"dual-tol", "TOL", "tol", "The tolerance of the dual residual alone.", true, false}, TOLERANCE(dual_tol)},
    {{"gap-tol", "TOL", "tol", "The tolerance of the gap alone.", true, false}, TOLERANCE(gap_tol)},
    {{"criterion", "norm|each", "each", "Test only the norms, or also every row and column and the objective's error.",
      true, false},
     CHOICE(criterion)},
    {{"time-limit", "SECONDS", "none", "Stop after this long, counting the whole solve.", true, false},
     REAL(time_limit, 0, INFINITY, INFINITY)},
    {{"iteration-limit", "N", "none", "Stop after this many iterations, and make at most as many pivots.", true, false},
     INTEGER(iteration_limit, 0, INFINITY, INFINITY)},
    {{"presolve", "off|on", "on", "Make the model smaller first.", true, false}, CHOICE(presolve)},
    {{"reusable", "off|on", "off", "Presolve only in ways that survive new costs and bounds, for fast re-solves.", true,
      false},
     CHOICE(reusable)},
    {{"polish", "auto|on|off", "auto",
      "Once the gap is met, seek primal and dual feasibility apart. auto does where they lag far behind.", true, false},
     CHOICE(polish)},
    {{"method", "auto|halpern|classic|simplex", "auto",
      "The main method: reflected Halpern PDHG, PDLP with adaptive steps, or simplex. auto chooses by size.", true,
      false},
     CHOICE(method)},
    {{"vertex", "auto|on|off", "auto",
      "End at a vertex, with a basis. auto does where that is cheap, and off makes no pivot.", true, false},
     CHOICE(vertex)},
    {{"relax", "off|on", "off", "Solve a model that has integer columns as if they were continuous.", true, false},
     CHOICE(relax)},
    {{"checkpoint-interval", "SECONDS", "60", "The time between checkpoints.", true, false},
     REAL(checkpoint_interval, 0, INFINITY, 0)},
    {{"preconditioner", "none|jacobi|lu-sgs|ilu", "ilu", "What stands in for the inverse of the matrix.", true, true},
     CHOICE(preconditioner)},
    {{"fill", "K", "0", "ILU keeps the fill of level K and below.", true, true}, INTEGER(fill, 0, 1000, 0)},
    {{"sweeps", "N", "0", "Factorise ILU by so many coloured sweeps; 0 factorises exactly.", true, true},
     INTEGER(sweeps, 0, 1e6, 0)},
    {{"quantized", "off|on", "off", "Store Jacobi's inverses, or LU-SGS's off-diagonal blocks, in 8 bits.", true, true},
     CHOICE(quantized)},
    {{"rcm-seeds", "N", "0", "Eliminate in reverse Cuthill-McKee order from so many seeds; 0 keeps the order.", true,
      true},
     INTEGER(rcm_seeds, 0, 1e9, 0)},
    {{"krylov", "gmres|bicgstab|cg", "gmres", "The method; cg needs a symmetric definite system.", true, true},
     CHOICE(krylov)},
    {{"restart", "N", "30", "The iterations between restarts of GMRES.", true, true}, INTEGER(restart, 1, 1000, 0)},
    {{"schedule", "auto|mixed|levels|merged|rows|vendor", "auto", "How rows that depend on each other become launches.",
      true, true},
     CHOICE(schedule)},
};

enum { OPTION_COUNT = sizeof table / sizeof *table };

const char *cantle_version(void)
{
    return CANTLE_VERSION;
}

const cantle_option_info *cantle_option_at(int index)
{
    return index >= 0 && index < OPTION_COUNT ? &table[index].info : NULL;
}

static bool names_match(const char *given, const char *name)
{
    for (; *given && *name; given++, name++)
        if (*given != *name && !(*given == '_' && *name == '-'))
            return false;
    return *given == *name;
}

static cantle_status find_option(const cantle_options *options, const char *name, const option **out,
                                 cantle_error *error)
{
    if (!options || !name)
        return FAIL(error, CANTLE_BAD_INPUT, "the options or the option's name is NULL");
    for (*out = table; *out < table + OPTION_COUNT; ++*out)
        if (names_match(name, (*out)->info.name))
            return CANTLE_OK;
    return FAIL(error, CANTLE_BAD_INPUT, "there is no option '%s'", name);
}

static void store_number(cantle_options *options, const option *entry, double value)
{
    char *field = (char *)options + entry->field;
    options->tol_was_set |= entry->field == offsetof(cantle_options, tol);
    if (entry->kind == OPTION_REAL)
        *(double *)field = value;
    else
        *(int64_t *)field = value >= 0x1p63 ? INT64_MAX : (int64_t)value;
}

static cantle_status set_number(cantle_options *options, const option *entry, double value, cantle_error *error)
{
    const char *name = entry->info.name;
    if (entry->kind == OPTION_CHOICE)
        return FAIL(error, CANTLE_BAD_INPUT, "%s must be one of %s, not a number", name, entry->info.values);
    if (!(value >= entry->least))
        return FAIL(error, CANTLE_BAD_INPUT, "%s must be at least %g, not %g", name, entry->least, value);
    if (value > entry->most)
        return FAIL(error, CANTLE_BAD_INPUT, "%s must be at most %g, not %g", name, entry->most, value);
    if (entry->kind == OPTION_INTEGER && value != floor(value))
        return FAIL(error, CANTLE_BAD_INPUT, "%s must be a whole number, not %g", name, value);
    store_number(options, entry, value);
    return CANTLE_OK;
}

static cantle_status set_choice(cantle_options *options, const option *entry, const char *value, cantle_error *error)
{
    const char *choice = entry->info.values;
    for (unsigned index = 0; *choice; index++) {
        size_t length = strcspn(choice, "|");
        if (length == strlen(value) && strncasecmp(choice, value, length) == 0) {
            memcpy((char *)options + entry->field, &index, sizeof index);
            return CANTLE_OK;
        }
        choice += length + (choice[length] == '|');
    }
    return FAIL(error, CANTLE_BAD_INPUT, "%s must be one of %s, not '%s'", entry->info.name, entry->info.values, value);
}

static cantle_status set_text(cantle_options *options, const option *entry, const char *value, cantle_error *error)
{
    if (entry->kind == OPTION_CHOICE)
        return set_choice(options, entry, value, error);
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return OUT_OF_MEMORY(error, "a locale");
    char *end = NULL;
    locale_t callers = uselocale(plain); /* of this thread only */
    double number = strtod(value, &end);
    uselocale(callers);
    freelocale(plain);
    if (end != value && !*end)
        return set_number(options, entry, number, error);
    if (strcasecmp(value, entry->info.default_value) != 0)
        return FAIL(error, CANTLE_BAD_INPUT, "%s must be a number, not '%s'", entry->info.name, value);
    store_number(options, entry, entry->unset);
    return CANTLE_OK;
}

cantle_status cantle_options_set(cantle_options *options, const char *name, const char *value, cantle_error *error)
{
    const option *entry = NULL;
    TRY(find_option(options, name, &entry, error));
    return set_text(options, entry, value ? value : "", error);
}

cantle_status cantle_options_set_number(cantle_options *options, const char *name, double value, cantle_error *error)
{
    const option *entry = NULL;
    TRY(find_option(options, name, &entry, error));
    return set_number(options, entry, value, error);
}

cantle_options options_or_defaults(const cantle_options *options)
{
    if (options)
        return *options;
    cantle_options defaults = {0};
    for (const option *entry = table; entry < table + OPTION_COUNT; entry++)
        set_text(&defaults, entry, entry->info.default_value, NULL);
    defaults.tol_was_set = false;
    return defaults;
}

cantle_status cantle_options_create(cantle_options **out, cantle_error *error)
{
    cantle_options defaults = options_or_defaults(NULL);
    *out = heap_copy(&defaults, sizeof defaults);
    return *out ? CANTLE_OK : OUT_OF_MEMORY(error, "options");
}

void cantle_options_destroy(cantle_options *options)
{
    free(options);
}

int options_threads(const cantle_options *options)
{
    return options->threads > 0 ? (int)options->threads : omp_get_max_threads();
}

int options_rank_threads(const cantle_options *options)
{
    if (options->threads > 0 || options->core_ranks <= 1)
        return options_threads(options);
    return (int)min_int(omp_get_max_threads(), max_int(omp_get_num_procs() / options->core_ranks, 1));
}

const char *backend_name(backend_choice backend)
{
    static const char *const names[] = {"auto", "cpu", "cuda", "hip", "opencl"};
    return names[backend];
}

const char *precision_name(precision_choice precision)
{
    static const char *const names[] = {"auto", "fp64", "fp32", "mixed"};
    return names[precision];
}

const char *criterion_name(criterion_choice criterion)
{
    return criterion == CRITERION_EACH ? "each" : "norm";
}

const char *spmv_name(spmv_choice variant)
{
    static const char *const names[] = {"heuristic", "measure", "scalar", "warp", "block", "sliced", "vendor"};
    return names[variant];
}

/* Through the AMPL Solver Library. Its macros, such as n_var and Cgrad, are fields of a variable named `asl`. */
#include "cli/ampl/stub.h"
#include "cli/common/console.h"
#include "core/base/owned.h"

#include <errno.h>

#define NO_STDIO1 /* keeps the C library's printf */
#include <asl.h>

enum { WANT_X_AND_Y = 3 };

/* AMPL's numbers for the suffixes sstatus and iis. */
enum { STATUS_NONE, STATUS_BASIC, STATUS_SUPERBASIC, STATUS_LOWER, STATUS_UPPER, STATUS_EQUAL, STATUS_BETWEEN };
enum { IIS_NONE, IIS_LOWER, IIS_BOTH, IIS_UPPER };

static char iis_table[] =
    "\n0\tnon\tnot in the iis\n1\tlow\tits lower bound\n2\tfix\tboth bounds\n3\tupp\tits upper bound\n";

/* Special ordered sets come as `sos` from AMPL itself, and as `sosno` from a modeller. */
static SufDecl suffixes[] = {
    {.name = "sos", .kind = ASL_Sufkind_var},
    {.name = "sosno", .kind = ASL_Sufkind_var | ASL_Sufkind_real},
    {.name = "sstatus", .kind = ASL_Sufkind_var},
    {.name = "sstatus", .kind = ASL_Sufkind_con},
    {.name = "iis", .table = iis_table, .kind = ASL_Sufkind_var | ASL_Sufkind_outonly},
    {.name = "iis", .table = iis_table, .kind = ASL_Sufkind_con | ASL_Sufkind_outonly},
};

static cantle_status refuse(const char *what, cantle_error *error)
{
    return FAIL(error, CANTLE_BAD_INPUT, "Cantle solves only linear and quadratic programs, and the model has %s",
                what);
}

static cantle_status damaged(const ASL *asl, cantle_error *error)
{
    return FAIL(error, CANTLE_BAD_INPUT, "%s is not a complete .nl file", filename);
}

static cantle_status read_header(ASL *asl, const char *path, FILE **out, cantle_error *error)
{
    Jmp_buf on_damage;
    err_jmp = &on_damage;
    return_nofile = 1;
    if (setjmp(on_damage.jb)) {
        err_jmp = NULL;
        return damaged(asl, error);
    }
    *out = jac0dim(path, (ftnlen)strlen(path));
    err_jmp = NULL;
    return *out ? CANTLE_OK : FAIL(error, CANTLE_FILE_ERROR, "cannot open %s: %s", filename, strerror(errno));
}

/* The reader takes a file that ends between two of its segments for a whole one. */
static bool has_all_entries(const ASL *asl)
{
    int64_t entries = 0;
    for (int row = 0; row < n_con; row++)
        for (const cgrad *entry = Cgrad[row]; entry; entry = entry->next)
            entries++;
    for (int objective = 0; objective < n_obj; objective++)
        for (const ograd *entry = Ograd[objective]; entry; entry = entry->next)
            entries++;
    return entries == (int64_t)nzc + nzo;
}

static cantle_status read_file(ASL *asl, const char *path, cantle_error *error)
{
    FILE *file = NULL;
    suf_declare(suffixes, sizeof suffixes / sizeof *suffixes);
    TRY(read_header(asl, path, &file, error));
    const char *other = n_cc            ? "complementarity constraints"
                        : n_lcon        ? "logical constraints"
                        : asl->i.nfunc_ ? "imported functions"
                                        : NULL;
    if (other) {
        fclose(file);
        return refuse(other, error);
    }
    want_xpi0 = WANT_X_AND_Y;
    need_funcadd = 0; /* or it would load libraries of functions */
    bool is_whole = qp_read(file, ASL_return_read_err | ASL_sep_U_arrays) == 0 && has_all_entries(asl);
    return is_whole ? CANTLE_OK : damaged(asl, error);
}

static bool has_sets(ASL *asl)
{
    const int *own = suf_get("sos", ASL_Sufkind_var)->u.i;
    const real *modellers = suf_get("sosno", ASL_Sufkind_var)->u.r;
    for (int col = 0; col < n_var; col++)
        if ((own && own[col]) || (modellers && modellers[col] != 0))
            return true;
    return false;
}

/* Writers may count a linear expression as nonlinear. nqpcheck moves such terms to the linear parts. */
static cantle_status take_terms(ASL *asl, cantle_sparse *hessian, cantle_error *error)
{
    fint *rows = NULL, *starts = NULL;
    real *values = NULL;
    fint quadratic = nlo ? nqpcheck(0, &rows, &starts, &values) : 0;
    if (quadratic < 0)
        return refuse("a nonlinear objective", error);
    cantle_type index_type = sizeof(fint) == sizeof(int32_t) ? CANTLE_INT32 : CANTLE_INT64;
    *hessian =
        (cantle_sparse){CANTLE_CSC, n_var, n_var, quadratic, rows, starts, values, index_type, index_type, CANTLE_FP64};
    for (int row = 0; row < nlc; row++)
        if (nqpcheck(-1 - row, &rows, &starts, &values))
            return refuse("nonlinear constraints", error);
    return has_sets(asl) ? refuse("SOS constraints or piecewise-linear terms", error) : CANTLE_OK;
}

static void *zeros(ASL *asl, int64_t count, size_t size)
{
    return M1zapalloc((count + 1) * size); /* freed with `asl` */
}

static cantle_sparse matrix(ASL *asl)
{
    int32_t *cols = zeros(asl, nzc, sizeof *cols);
    int64_t *starts = zeros(asl, n_con + 1, sizeof *starts), count = 0;
    double *values = zeros(asl, nzc, sizeof *values);
    for (int row = 0; row < n_con; starts[++row] = count)
        for (const cgrad *entry = Cgrad[row]; entry; entry = entry->next, count++) {
            cols[count] = (int32_t)entry->varno;
            values[count] = entry->coef;
        }
    return (cantle_sparse){CANTLE_CSR, n_con,  n_var,        count,        starts,
                           cols,       values, CANTLE_INT64, CANTLE_INT32, CANTLE_FP64};
}

static const double *costs(ASL *asl)
{
    double *cost = zeros(asl, n_var, sizeof *cost);
    for (const ograd *entry = n_obj ? Ograd[0] : NULL; entry; entry = entry->next)
        cost[entry->varno] += entry->coef;
    return cost;
}

/* Integer columns come last in each of the four groups of columns. */
static const uint8_t *integrality(ASL *asl)
{
    uint8_t *marks = zeros(asl, n_var, 1);
    const int ends[] = {nlvb, nlvc, nlvo, n_var}, counts[] = {nlvbi, nlvci, nlvoi, nbv + niv};
    for (int group = 0; group < 4; group++)
        for (int col = 0; col < n_var; col++)
            marks[col] |= col < ends[group] && col >= ends[group] - counts[group];
    return marks;
}

/* `absent` is for lines that are new since the solve that gave the others their statuses. */
static const uint8_t *given_basis(ASL *asl, int kind, int count, cantle_basis_status absent)
{
    const int *given = suf_get("sstatus", kind)->u.i;
    uint8_t *basis = zeros(asl, count, 1);
    for (int line = 0; line < count; line++) {
        int status = given ? given[line] : STATUS_NONE;
        basis[line] = (uint8_t)(status == STATUS_NONE    ? absent
                                : status == STATUS_BASIC ? CANTLE_BASIC
                                : status == STATUS_UPPER ? CANTLE_AT_UPPER
                                                         : CANTLE_AT_LOWER);
    }
    return basis;
}

cantle_status stub_open(const char *path, ampl_stub *out, cantle_error *error)
{
    ASL *asl = out->reader = ASL_alloc(ASL_read_fg);
    TRY(read_file(asl, path, error));
    cantle_sparse hessian;
    TRY(take_terms(asl, &hessian, error));
    cantle_lp lp = {.matrix = matrix(asl),
                    .cost = costs(asl),
                    .col_lower = LUv,
                    .col_upper = Uvx,
                    .row_lower = LUrhs,
                    .row_upper = Urhsx,
                    .offset = n_obj ? objconst(0) : 0,
                    .maximize = n_obj && objtype[0]};
    out->x = X0;
    out->y = pi0;
    if (suf_get("sstatus", ASL_Sufkind_var)->u.i || suf_get("sstatus", ASL_Sufkind_con)->u.i) {
        out->col_basis = given_basis(asl, ASL_Sufkind_var, n_var, CANTLE_AT_LOWER);
        out->row_basis = given_basis(asl, ASL_Sufkind_con, n_con, CANTLE_BASIC);
    }
    OWNED(cantle_model) linear = NULL;
    TRY(cantle_model_create_marked(&lp, NULL, integrality(asl), &linear, error));
    return cantle_model_with_quadratic(linear, hessian.nnz ? &hessian : NULL, CANTLE_BOTH_TRIANGLES, &out->model,
                                       error);
}

void stub_close(ampl_stub *stub)
{
    ASL *asl = stub->reader;
    cantle_model_destroy(stub->model);
    if (asl)
        ASL_free(&asl);
}

static int *put_suffix(ASL *asl, const char *name, int kind, const uint8_t *ours, int count, const int *translation)
{
    int *theirs = zeros(asl, count, sizeof *theirs);
    for (int line = 0; line < count; line++)
        theirs[line] = translation[ours[line]];
    suf_iput(name, kind, theirs);
    return theirs;
}

static void put_basis(ASL *asl, int kind, const uint8_t *basis, int count, const real *lower, const real *upper)
{
    static const int statuses[] = {[CANTLE_BASIC] = STATUS_BASIC,
                                   [CANTLE_AT_LOWER] = STATUS_LOWER,
                                   [CANTLE_AT_UPPER] = STATUS_UPPER,
                                   [CANTLE_AT_ZERO] = STATUS_BETWEEN};
    int *theirs = put_suffix(asl, "sstatus", kind, basis, count, statuses);
    for (int line = 0; line < count; line++)
        if (basis[line] != CANTLE_BASIC && lower[line] == upper[line])
            theirs[line] = STATUS_EQUAL;
}

static void put_suffixes(ASL *asl, const ampl_answer *answer)
{
    static const int sides[] = {[CANTLE_SIDE_NONE] = IIS_NONE,
                                [CANTLE_SIDE_LOWER] = IIS_LOWER,
                                [CANTLE_SIDE_UPPER] = IIS_UPPER,
                                [CANTLE_SIDE_BOTH] = IIS_BOTH};
    if (answer->point && answer->point->vertex) {
        put_basis(asl, ASL_Sufkind_var, answer->point->col_basis, n_var, LUv, Uvx);
        put_basis(asl, ASL_Sufkind_con, answer->point->row_basis, n_con, LUrhs, Urhsx);
    }
    if (answer->conflict) {
        put_suffix(asl, "iis", ASL_Sufkind_var, answer->conflict->col_sides, n_var, sides);
        put_suffix(asl, "iis", ASL_Sufkind_con, answer->conflict->row_sides, n_con, sides);
    }
}

cantle_status stub_answer(ampl_stub *stub, const ampl_answer *answer, cantle_error *error)
{
    ASL *asl = stub->reader;
    amplflag = 1;
    solve_result_num = answer->code;
    put_suffixes(asl, answer);
    const cantle_result *point = answer->point;
    if (write_solf_ASL(asl, answer->message, point ? (real *)point->x : NULL, point ? (real *)point->y : NULL, NULL,
                       NULL) != 0)
        return FAIL(error, CANTLE_FILE_ERROR, "cannot write %s: %s", filename, strerror(errno));
    return CANTLE_OK;
}

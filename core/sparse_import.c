#include "core/sparse_import.h"

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/csr.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* The rows or the columns of a cantle_sparse. */
typedef struct {
    const void *array;
    cantle_type type;
    int64_t size;
    bool holds_offsets;
    const char *field, *noun;
} axis;

static axis row_axis(const cantle_sparse *in)
{
    return (axis){in->row, in->row_type, in->rows, in->format == CANTLE_CSR, "row", "rows"};
}

static axis col_axis(const cantle_sparse *in)
{
    return (axis){in->col, in->col_type, in->cols, in->format == CANTLE_CSC, "col", "columns"};
}

static inline int64_t index_at(axis along, int64_t k)
{
    return along.type == CANTLE_INT32 ? ((const int32_t *)along.array)[k] : ((const int64_t *)along.array)[k];
}

static cantle_status check_axis_description(axis along, int64_t nnz, cantle_error *error)
{
    if (along.size < 0 || along.size > CSR_MAX_DIMENSION)
        return FAIL(error, CANTLE_BAD_INPUT, "a matrix has 0 to %d %s, not %" PRId64, CSR_MAX_DIMENSION, along.noun,
                    along.size);
    if (!along.array && nnz > 0)
        return FAIL(error, CANTLE_BAD_INPUT, "the matrix has %" PRId64 " entries, but its %s array is NULL", nnz,
                    along.field);
    if (along.array && along.type != CANTLE_INT32 && along.type != CANTLE_INT64)
        return FAIL(error, CANTLE_BAD_INPUT, "the matrix's %s_type must be CANTLE_INT32 or CANTLE_INT64", along.field);
    return CANTLE_OK;
}

static cantle_status check_pattern_description(const cantle_sparse *in, cantle_error *error)
{
    if (!in)
        return FAIL(error, CANTLE_BAD_INPUT, "the matrix is NULL");
    if (in->format != CANTLE_CSR && in->format != CANTLE_CSC && in->format != CANTLE_COO)
        return FAIL(error, CANTLE_BAD_INPUT, "the matrix's format must be CANTLE_CSR, CANTLE_CSC or CANTLE_COO");
    if (in->nnz < 0)
        return FAIL(error, CANTLE_BAD_INPUT, "the matrix's nnz is negative: %" PRId64, in->nnz);
    TRY(check_axis_description(row_axis(in), in->nnz, error));
    return check_axis_description(col_axis(in), in->nnz, error);
}

cantle_status sparse_check_description(const cantle_sparse *in, cantle_error *error)
{
    TRY(check_pattern_description(in, error));
    if (!in->values && in->nnz > 0)
        return FAIL(error, CANTLE_BAD_INPUT, "the matrix has %" PRId64 " entries, but its values are NULL", in->nnz);
    if (in->value_type != CANTLE_FP64 && in->value_type != CANTLE_FP32)
        return FAIL(error, CANTLE_BAD_INPUT, "the matrix's value_type must be CANTLE_FP64 or CANTLE_FP32");
    return CANTLE_OK;
}

/* The first k below `count` whose item is less than the one before, or else `count`. */
static int64_t first_descent(axis along, int64_t count, int threads)
{
    int64_t first = count;
#pragma omp parallel for num_threads(threads_for(count, threads)) reduction(min : first)
    for (int64_t k = 1; k < count; k++)
        if (index_at(along, k) < index_at(along, k - 1) && k < first)
            first = k;
    return first;
}

static cantle_status check_offsets(axis along, int64_t nnz, int threads, cantle_error *error)
{
    if (index_at(along, 0) != 0)
        return FAIL(error, CANTLE_BAD_INPUT, "the matrix's offsets must begin at 0, but %s[0] is %" PRId64, along.field,
                    index_at(along, 0));
    int64_t k = first_descent(along, along.size + 1, threads);
    if (k <= along.size)
        return FAIL(error, CANTLE_BAD_INPUT,
                    "the matrix's offsets must not decrease, but %s[%" PRId64 "] is %" PRId64 " after %" PRId64,
                    along.field, k, index_at(along, k), index_at(along, k - 1));
    if (index_at(along, along.size) != nnz)
        return FAIL(error, CANTLE_BAD_INPUT,
                    "the matrix's offsets must end at nnz = %" PRId64 ", but %s[%" PRId64 "] is %" PRId64, nnz,
                    along.field, along.size, index_at(along, along.size));
    return CANTLE_OK;
}

static cantle_status check_indices(axis along, int64_t nnz, int threads, cantle_error *error)
{
    int64_t first = nnz;
#pragma omp parallel for num_threads(threads_for(nnz, threads)) reduction(min : first)
    for (int64_t k = 0; k < nnz; k++)
        if ((uint64_t)index_at(along, k) >= (uint64_t)along.size && k < first)
            first = k;
    if (first < nnz)
        return FAIL(error, CANTLE_BAD_INPUT,
                    "the matrix has %" PRId64 " %s, counted from 0, but %s[%" PRId64 "] is %" PRId64, along.size,
                    along.noun, along.field, first, index_at(along, first));
    return CANTLE_OK;
}

static cantle_status check_finite(const cantle_sparse *in, int threads, cantle_error *error)
{
    int64_t first = in->nnz;
#pragma omp parallel for num_threads(threads_for(in->nnz, threads)) reduction(min : first)
    for (int64_t k = 0; k < in->nnz; k++)
        if (!isfinite(sparse_value(in, k)) && k < first)
            first = k;
    if (first < in->nnz)
        return FAIL(error, CANTLE_BAD_INPUT, "the matrix's values[%" PRId64 "] is %s", first,
                    isnan(sparse_value(in, first)) ? "NaN" : "infinite");
    return CANTLE_OK;
}

/* Offsets come first: they tell whether nnz can be trusted as the length of the other arrays. */
static cantle_status check_content(const cantle_sparse *in, axis major, axis minor, int threads, cantle_error *error)
{
    if (major.array)
        TRY((major.holds_offsets ? check_offsets : check_indices)(major, in->nnz, threads, error));
    TRY(check_indices(minor, in->nnz, threads, error));
    return in->values ? check_finite(in, threads, error) : CANTLE_OK;
}

static void copy_entries(const cantle_sparse *in, axis minor, int threads, const csr *out)
{
#pragma omp parallel for num_threads(threads)
    for (int64_t k = 0; k < in->nnz; k++) {
        out->index[k] = (int32_t)index_at(minor, k);
        if (out->value)
            out->value[k] = sparse_value(in, k);
    }
}

/* For entries that come line by line. */
static void find_starts(axis major, int64_t nnz, int threads, int64_t *start)
{
#pragma omp parallel for num_threads(threads)
    for (int64_t k = 0; k <= nnz; k++) {
        int64_t last = k < nnz ? index_at(major, k) : major.size;
        for (int64_t line = k > 0 ? index_at(major, k - 1) + 1 : 0; line <= last; line++)
            start[line] = k;
    }
}

/* Each thread reads every line number and takes those of its own lines, which keeps their order and needs no counters
 * of its own. Until the entries are placed, start[line + 1] is where the line's next entry goes. */
static void bucket_entries(const cantle_sparse *in, axis major, axis minor, int parts, const csr *out)
{
    int64_t *next = out->start + 1, nnz = in->nnz;
    memset(next, 0, (size_t)major.size * sizeof *next);
#pragma omp parallel for num_threads(parts)
    for (int part = 0; part < parts; part++) {
        uint64_t first = share_start(major.size, part, parts), count = share_start(major.size, part + 1, parts) - first;
        for (int64_t k = 0; k < nnz; k++)
            if (index_at(major, k) - first < count)
                next[index_at(major, k)]++;
    }
    for (int64_t line = 0, total = 0; line < major.size; line++) {
        total += next[line];
        next[line] = total - next[line];
    }
#pragma omp parallel for num_threads(parts)
    for (int part = 0; part < parts; part++) {
        uint64_t first = share_start(major.size, part, parts), count = share_start(major.size, part + 1, parts) - first;
        for (int64_t k = 0; k < nnz; k++)
            if (index_at(major, k) - first < count) {
                int64_t to = next[index_at(major, k)]++;
                out->index[to] = (int32_t)index_at(minor, k);
                if (out->value)
                    out->value[to] = sparse_value(in, k);
            }
    }
}

static void gather_lines(const cantle_sparse *in, axis major, axis minor, int threads, const csr *out)
{
    threads = threads_for(in->nnz, threads);
    if (major.holds_offsets && major.array) {
        for (int64_t line = 0; line <= major.size; line++)
            out->start[line] = index_at(major, line);
        copy_entries(in, minor, threads, out);
    } else if (first_descent(major, in->nnz, threads) == in->nnz) {
        find_starts(major, in->nnz, threads, out->start);
        copy_entries(in, minor, threads, out);
    } else {
        bucket_entries(in, major, minor, threads, out);
    }
}

static cantle_status copy_lines(const cantle_sparse *in, import_order order, bool valued, int threads, pool *owner,
                                csr *out, cantle_error *error)
{
    axis major = order == IMPORT_BY_ROWS ? row_axis(in) : col_axis(in);
    axis minor = order == IMPORT_BY_ROWS ? col_axis(in) : row_axis(in);
    TRY(check_content(in, major, minor, threads, error));
    if (!csr_allocate_as(owner, (int32_t)major.size, (int32_t)minor.size, in->nnz, valued, out))
        return OUT_OF_MEMORY(error, "a copy of the matrix");
    gather_lines(in, major, minor, threads, out);
    return CANTLE_OK;
}

static cantle_status import_lines(const cantle_sparse *in, import_order order, import_zeros zeros, int threads,
                                  pool *owner, csr *out, cantle_error *error)
{
    TRY(copy_lines(in, order, true, threads, owner, out, error));
    int64_t repeats = 0;
    return csr_tidy(out, zeros == IMPORT_DROP_ZEROS, threads, &repeats, error);
}

cantle_status sparse_import(const cantle_sparse *in, import_order order, import_zeros zeros, int threads, pool *owner,
                            csr *out, cantle_error *error)
{
    TRY(sparse_check_description(in, error));
    import_order given = in->format == CANTLE_CSR ? IMPORT_BY_ROWS : IMPORT_BY_COLUMNS;
    if (in->format == CANTLE_COO || given == order)
        return import_lines(in, order, zeros, threads, owner, out, error);

    SCRATCH_POOL(scratch);
    csr transpose;
    TRY(import_lines(in, given, zeros, threads, &scratch, &transpose, error));
    return csr_transpose(&transpose, threads, owner, out, error);
}

cantle_status sparse_import_edges(const cantle_sparse *in, int threads, pool *owner, csr *out, cantle_error *error)
{
    TRY(in && in->values ? sparse_check_description(in, error) : check_pattern_description(in, error));
    if (in->format != CANTLE_CSC)
        return copy_lines(in, IMPORT_BY_ROWS, in->values, threads, owner, out, error);
    csr transpose;
    TRY(copy_lines(in, IMPORT_BY_COLUMNS, in->values, threads, owner, &transpose, error));
    return csr_transpose(&transpose, threads, owner, out, error);
}

cantle_status sparse_import_offsets(const cantle_sparse *in, int threads, pool *owner, csr *out, cantle_error *error)
{
    TRY(check_offsets(row_axis(in), in->nnz, threads, error));
    int64_t *start = POOL_ARRAY(owner, int64_t, in->rows + 1);
    if (!start)
        return OUT_OF_MEMORY(error, "a matrix's offsets");
    for (int64_t row = 0; row <= in->rows; row++)
        start[row] = index_at(row_axis(in), row);
    *out = (csr){(int32_t)in->rows, (int32_t)in->cols, start, NULL, NULL};
    return CANTLE_OK;
}

cantle_sparse sparse_view(const csr *a, import_order order)
{
    bool by_rows = order == IMPORT_BY_ROWS;
    const void *offsets = a->start, *indices = a->index;
    return (cantle_sparse){.format = by_rows ? CANTLE_CSR : CANTLE_CSC,
                           .rows = by_rows ? a->rows : a->cols,
                           .cols = by_rows ? a->cols : a->rows,
                           .nnz = csr_nnz(a),
                           .row = by_rows ? offsets : indices,
                           .col = by_rows ? indices : offsets,
                           .values = a->value,
                           .row_type = by_rows ? CANTLE_INT64 : CANTLE_INT32,
                           .col_type = by_rows ? CANTLE_INT32 : CANTLE_INT64,
                           .value_type = CANTLE_FP64};
}

#include <cantle/matrix_market.h>

#include "core/base/error.h"
#include "core/sparse_import.h"
#include "core/text/writer.h"

#include <inttypes.h>
#include <math.h>

static void write_pair(text_writer *out, int64_t row, int64_t col)
{
    write_count(out, row);
    write_text(out, " ");
    write_count(out, col);
}

static cantle_status write_coordinates(const csr *a, const char *path, const cantle_options *options,
                                       cantle_error *error)
{
    text_writer out;
    TRY(writer_open(&out, path, options, error));
    write_text(&out, "%%MatrixMarket matrix coordinate real general\n");
    write_pair(&out, a->rows, a->cols);
    write_text(&out, " ");
    write_count(&out, csr_nnz(a));
    for (int32_t row = 0; row < a->rows && writer_ok(&out); row++)
        for (int64_t k = a->start[row]; k < a->start[row + 1]; k++) {
            write_text(&out, "\n");
            write_pair(&out, row + 1, a->index[k] + 1);
            write_text(&out, " ");
            write_real(&out, a->value[k]);
        }
    write_text(&out, "\n");
    return writer_close(&out, CANTLE_OK);
}

cantle_status cantle_matrix_market_write(const cantle_sparse *matrix, const char *path, const cantle_options *options,
                                         cantle_error *error)
{
    cantle_options chosen = options_or_defaults(options);
    SCRATCH_POOL(scratch);
    csr a;
    TRY(sparse_import(matrix, IMPORT_BY_ROWS, IMPORT_KEEP_ZEROS, options_threads(&chosen), &scratch, &a, error));
    return write_coordinates(&a, path, options, error);
}

cantle_status cantle_matrix_market_write_dense(int64_t rows, int64_t cols, const double *values, const char *path,
                                               const cantle_options *options, cantle_error *error)
{
    TRY(sparse_check_description(&(cantle_sparse){.rows = rows, .cols = cols}, error));
    if (!values && rows * cols > 0)
        return FAIL(error, CANTLE_BAD_INPUT, "the values to write are NULL");
    for (int64_t k = 0; k < rows * cols; k++)
        if (!isfinite(values[k]))
            return FAIL(error, CANTLE_BAD_INPUT, "values[%" PRId64 "] is %s", k, isnan(values[k]) ? "NaN" : "infinite");
    text_writer out;
    TRY(writer_open(&out, path, options, error));
    write_text(&out, "%%MatrixMarket matrix array real general\n");
    write_pair(&out, rows, cols);
    for (int64_t k = 0; k < rows * cols && writer_ok(&out); k++) {
        write_text(&out, "\n");
        write_real(&out, values[k]);
    }
    write_text(&out, "\n");
    return writer_close(&out, CANTLE_OK);
}

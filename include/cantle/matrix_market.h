/* Matrix Market files, and the host matrices read from them. */
#ifndef CANTLE_MATRIX_MARKET_H
#define CANTLE_MATRIX_MARKET_H

#include <cantle/options.h>
#include <cantle/sparse.h>

typedef enum { CANTLE_GENERAL = 0, CANTLE_SYMMETRIC = 1, CANTLE_SKEW_SYMMETRIC = 2 } cantle_symmetry;

/** A matrix in host memory, allocated by the library. */
typedef struct {
    /** CSR with CANTLE_INT64 offsets, sorted CANTLE_INT32 indices and CANTLE_FP64 values. It holds both triangles, and
     *  the zeros that the file stores. */
    cantle_sparse sparse;
    cantle_symmetry symmetry; /* as the file declares */
    bool is_array;            /* the file is dense */
    bool is_pattern;          /* the file has no values, so each entry counts as 1 */
} cantle_host_matrix;

/** Reads a file, plain or compressed, or the main matrix of a SuiteSparse archive; the path "-" is standard input.
 *  Warnings go to the log callback of `options`. On failure *out is NULL. */
CANTLE_API cantle_status cantle_matrix_market_read(const char *path, const cantle_options *options,
                                                   cantle_host_matrix **out, cantle_error *error);
/** The same for a file's content in memory; `label` stands for its path. */
CANTLE_API cantle_status cantle_matrix_market_parse(const char *text, size_t size, const char *label,
                                                    const cantle_options *options, cantle_host_matrix **out,
                                                    cantle_error *error);

/** Fills rows x cols `values`, column after column: right-hand sides, from a dense file or a sparse one. */
CANTLE_API void cantle_host_matrix_to_dense(const cantle_host_matrix *matrix, double *values);

/** Accepts NULL. */
CANTLE_API void cantle_host_matrix_destroy(cantle_host_matrix *matrix);

/** Writes "coordinate real general", compressed if `path` ends in .gz, .bz2, .xz or .zst. An existing file is replaced
 *  only by a complete one. */
CANTLE_API cantle_status cantle_matrix_market_write(const cantle_sparse *matrix, const char *path,
                                                    const cantle_options *options, cantle_error *error);
/** The same as "array real general", for `values` that run column after column. */
CANTLE_API cantle_status cantle_matrix_market_write_dense(int64_t rows, int64_t cols, const double *values,
                                                          const char *path, const cantle_options *options,
                                                          cantle_error *error);

#endif

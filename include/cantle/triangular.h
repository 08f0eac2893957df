/* Sparse triangular solves with any number of right-hand sides. vector.h says what "queues" and "waits" mean. */
#ifndef CANTLE_TRIANGULAR_H
#define CANTLE_TRIANGULAR_H

#include <cantle/vector.h>

typedef enum { CANTLE_LOWER = 0, CANTLE_UPPER = 1 } cantle_triangle;
typedef enum { CANTLE_STORED_DIAGONAL = 0, CANTLE_UNIT_DIAGONAL = 1 } cantle_diagonal;

/** A triangular matrix on a device, with the analysis that serves all its solves, values and column counts. */
typedef struct cantle_triangular cantle_triangular;

/** Copies and analyses one triangle of a square matrix in host memory, under the options "precision" and "schedule".
 *  Entries outside it are ignored, as is the diagonal if it is a unit one; a stored diagonal that is zero or missing
 *  is refused, and the message names the row. Waits. On failure *out is NULL. */
CANTLE_API cantle_status cantle_triangular_create(cantle_device *device, const cantle_sparse *arrays,
                                                  cantle_triangle triangle, cantle_diagonal diagonal,
                                                  const cantle_options *options, cantle_triangular **out,
                                                  cantle_error *error);
/** Accepts NULL. Work that is already queued is not harmed. */
CANTLE_API void cantle_triangular_destroy(cantle_triangular *t);

/** Takes the values of a matrix whose triangle has the same pattern, and keeps the analysis. Bad input changes
 *  nothing. Waits. */
CANTLE_API cantle_status cantle_triangular_set_values(cantle_triangular *t, const cantle_sparse *arrays,
                                                      cantle_error *error);

typedef struct {
    int64_t rows;
    int64_t nnz; /* with the diagonal, even a unit one */
    cantle_type precision;
    const char *schedule; /* as used */
    int64_t levels;
    int64_t stages; /* the wide levels, and the runs of narrow ones between them */
} cantle_triangular_info;

/** Lives as long as the matrix. */
CANTLE_API const cantle_triangular_info *cantle_triangular_describe(const cantle_triangular *t);

/** Queues the solve of T X = B, where B and X are rows x `columns` and stored row after row. `x` may be `b`, but must
 *  not overlap it otherwise. Solves that repeat their operands are replayed from a recording. */
CANTLE_API cantle_status cantle_triangular_solve(cantle_triangular *t, int64_t columns, const cantle_vector *b,
                                                 cantle_vector *x, cantle_error *error);

#endif

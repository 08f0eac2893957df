/* Dense vectors on a device, and the operations between them.
 *
 * A call that "queues" returns at once. Work runs in the order queued, and a failure of the device is reported by the
 * next call that "waits". The operands of one call share a device and a type. */
#ifndef CANTLE_VECTOR_H
#define CANTLE_VECTOR_H

#include <cantle/device.h>
#include <cantle/sparse.h>

typedef struct cantle_vector cantle_vector;

/** Makes `size` zeros of type CANTLE_FP64 or CANTLE_FP32. Waits. On failure *out is NULL. */
CANTLE_API cantle_status cantle_vector_create(cantle_device *device, cantle_type type, int64_t size,
                                              cantle_vector **out, cantle_error *error);
/** Borrows the elements that begin `offset` bytes into `memory`: a device pointer for CUDA and HIP, a cl_mem for
 *  OpenCL, a host pointer for the CPU. It must outlive the work queued on it. Neither copies nor waits. */
CANTLE_API cantle_status cantle_vector_wrap(cantle_device *device, cantle_type type, int64_t size, void *memory,
                                            int64_t offset, cantle_vector **out, cantle_error *error);
/** Accepts NULL. Work that is already queued is not harmed. */
CANTLE_API void cantle_vector_destroy(cantle_vector *vector);

CANTLE_API int64_t cantle_vector_size(const cantle_vector *vector);
CANTLE_API cantle_type cantle_vector_type(const cantle_vector *vector);
/** Where the elements are, as cantle_vector_wrap takes them. *offset is 0 unless the back end is OpenCL. */
CANTLE_API void *cantle_vector_memory(const cantle_vector *vector, int64_t *offset);

/* These move all elements from or to host `values` of type CANTLE_FP64 or CANTLE_FP32, converting them. They wait. */
CANTLE_API cantle_status cantle_vector_upload(cantle_vector *vector, const void *values, cantle_type type,
                                              cantle_error *error);
CANTLE_API cantle_status cantle_vector_download(const cantle_vector *vector, void *values, cantle_type type,
                                                cantle_error *error);

/** Queues setting every element. */
CANTLE_API cantle_status cantle_fill(double value, cantle_vector *to, cantle_error *error);
/** Queues a copy. */
CANTLE_API cantle_status cantle_copy(const cantle_vector *from, cantle_vector *to, cantle_error *error);
/** Queues a copy of a dense `rows` x `columns` block, stored row after row, into one stored column after column; with
 *  the two sizes exchanged, the way back. The vectors must not overlap. */
CANTLE_API cantle_status cantle_copy_transposed(const cantle_vector *from, int64_t rows, int64_t columns,
                                                cantle_vector *to, cantle_error *error);
/** Exchanges the memory behind two handles of one size. Nothing moves, and nothing is queued. */
CANTLE_API cantle_status cantle_swap(cantle_vector *a, cantle_vector *b, cantle_error *error);

/** Queues out = clamp(alpha x + beta y, lower, upper). Either bound may be NULL. A vector whose factor is 0 is not
 *  read, and may be NULL. `out` may be one of the others. A NaN stays one. */
CANTLE_API cantle_status cantle_axpby_clamp(double alpha, const cantle_vector *x, double beta, const cantle_vector *y,
                                            const cantle_vector *lower, const cantle_vector *upper, cantle_vector *out,
                                            cantle_error *error);

/* Sums are taken in the vectors' type and in a fixed order, so one device gives the same bits every time. */

typedef enum { CANTLE_NORM_1 = 0, CANTLE_NORM_2 = 1, CANTLE_NORM_MAX = 2 } cantle_norm_kind;

/** Waits. */
CANTLE_API cantle_status cantle_dot(const cantle_vector *x, const cantle_vector *y, double *out, cantle_error *error);
/** Waits. */
CANTLE_API cantle_status cantle_norm(const cantle_vector *x, cantle_norm_kind kind, double *out, cantle_error *error);

/** What is made of the products x[i] y[i]. */
typedef enum { CANTLE_SUM = 0, CANTLE_SUM_OF_MAGNITUDES = 1, CANTLE_LARGEST_MAGNITUDE = 2 } cantle_reduction_kind;

typedef struct {
    cantle_reduction_kind kind;
    const cantle_vector *x, *y; /* y may be NULL, for ones */
} cantle_reduction;

/** Queues `count` reductions, whose values go to the first elements of `results` and stay on the device. */
CANTLE_API cantle_status cantle_reduce(const cantle_reduction *list, int count, cantle_vector *results,
                                       cantle_error *error);

#endif

/* A method iterates on LPs that share a matrix, its members. It estimates, and proves nothing: the driver tests what it
 * finds. A member is known by its place, which is 0 where there is only one. */
#ifndef CANTLE_SOLVER_LP_METHOD_H
#define CANTLE_SOLVER_LP_METHOD_H

#include "core/device/arena.h"
#include "solver/lp/termination.h"

typedef struct {
    method_choice method;
    spmv_choice spmv;
    cantle_type precision;
    bool each;        /* it estimates that criterion too */
    bool refined;     /* it iterates around an origin that the host keeps in fp64 */
    stop_hook set_up; /* asked while the matrix is laid out and scaled, which then fail with CANTLE_CANCELLED */
} method_settings;

static inline precision_choice settings_precision(const method_settings *settings)
{
    return settings->precision == CANTLE_FP64 ? PRECISION_FP64 : settings->refined ? PRECISION_MIXED : PRECISION_FP32;
}

typedef struct {
    kkt_errors errors; /* at the latest check */
    int64_t iterations, restarts, checks;
    bool stalled; /* rounding, or numbers that are not finite, keep it from getting closer */
    bool floats;  /* its steps are fp64's rounding, which they would not be if it were refined */
    bool slow;    /* half of a long solve has gained nothing */
} method_state;

typedef struct {
    int64_t iterations; /* the most to take; at least 1 */
    bool (*should_stop)(void *user);
    void *user;
} method_limits;

/* The latest check's, nearly the best since the load, or the last search's pair of rays. */
typedef enum { LATEST_POINT, BEST_POINT, RAYS } point_kind;

typedef struct lp_method lp_method;

typedef struct {
    /* Restarts if the last check calls for it, iterates, and makes the next check. */
    cantle_status (*advance)(lp_method *self, const method_limits *limits, cantle_error *error);
    method_state (*state)(const lp_method *self, int32_t place);
    /* Tests one direction of drift, another at each call. found[place][side] says that the ray over that side looks
     * like a proof. */
    cantle_status (*seek_rays)(lp_method *self, bool (*found)[SIDE_COUNT], cantle_error *error);
    /* out[k] becomes the point at places[k], in room of the method's that the next read takes back. */
    cantle_status (*read)(lp_method *self, point_kind kind, const int32_t *places, int32_t count, lp_point *out,
                          cantle_error *error);
} method_ops;

/* A method's own state begins with this. */
struct lp_method {
    const method_ops *ops;
    cantle_device *device;
    method_settings settings;
};

#endif

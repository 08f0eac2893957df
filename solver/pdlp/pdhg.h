/* PDHG for one LP, on one device or across ranks; or for one QP on one device, by Halpern's method. */
#ifndef CANTLE_SOLVER_PDLP_PDHG_H
#define CANTLE_SOLVER_PDLP_PDHG_H

#include "core/base/owned.h"
#include "core/operator/operator.h"
#include "solver/pdlp/controller.h"

typedef struct pdhg pdhg;

/* Lays the matrix out on the device. Then pdhg_scale, and pdhg_load. */
cantle_status pdhg_create(cantle_device *device, const lp_problem *lp, const method_settings *settings, pdhg **out,
                          cantle_error *error);
void pdhg_destroy(pdhg *p);
OWNABLE(pdhg, pdhg_destroy)
cantle_status pdhg_scale(pdhg *p, cantle_error *error);

/* In place of pdhg_scale, for a submatrix of `whole`: its lines take the factors and the motion that they have there.
 */
void pdhg_adopt_scaling(pdhg *p, const lp_problem *whole, const lp_point *factors, const lp_point *motion);
const lp_point *pdhg_factors(const pdhg *p);

/* Takes an LP with the same matrices, whose arrays must outlive the load, and restarts from an admissible point.
 * Without `steps` it starts afresh. */
cantle_status pdhg_load(pdhg *p, const lp_problem *lp, const lp_tolerances *tolerances, const lp_point *start,
                        const step_state *steps, cantle_error *error);

/* Times the variants of each half-step and keeps the fastest. The point is lost: load again. */
cantle_status pdhg_measure(pdhg *p, double seconds[SIDE_COUNT][SPMV_VENDOR + 1], cantle_error *error);

static inline lp_method *pdhg_method(pdhg *p)
{
    return (lp_method *)p;
}

/* An advance begins with the second of these. */
bool pdhg_is_about_to_restart(const pdhg *p);
cantle_status pdhg_restart_if_due(pdhg *p, cantle_error *error);

/* snapshot.c */
/* Vectors over the columns and the rows, as pdhg_side names them. */
typedef enum {
    PDHG_ORIGIN,
    PDHG_STEPS,
    PDHG_MOTION,
    PDHG_ANCHOR,
    PDHG_CURRENT,
    PDHG_NEXT,
    PDHG_STRICTNESS,
    PDHG_AVERAGE,
    PDHG_CURRENT_PRODUCT,
    PDHG_PAIRS
} pdhg_pair;
cantle_status pdhg_read_pair(pdhg *p, pdhg_pair kind, const lp_point *out, cantle_error *error);
void pdhg_write_pair(pdhg *p, pdhg_pair kind, const lp_point *values);
/* Takes the steps and the epoch of another, whose vectors it has been given. */
void pdhg_follow(pdhg *p, const pdhg *other);

/* All that the iterations need to go on exactly as they would have: some numbers, and so many pairs of vectors over the
 * columns and the rows, in the LP's own order. To restore, load the same LP, then each pair in turn, then the numbers.
 */
enum { PDHG_NUMBERS = 30 };
int pdhg_pair_count(const pdhg *p);
void pdhg_save_numbers(pdhg *p, double numbers[PDHG_NUMBERS]);
void pdhg_restore_numbers(pdhg *p, const double numbers[PDHG_NUMBERS]);
cantle_status pdhg_save_pair(pdhg *p, int pair, const lp_point *out, cantle_error *error);
cantle_status pdhg_restore_pair(pdhg *p, int pair, const lp_point *saved, cantle_error *error);

step_state pdhg_steps(const pdhg *p);
/* Only for pdhg_steps to give back: iterations need a load. */
void pdhg_set_steps(pdhg *p, const step_state *steps);
const linear_operator *pdhg_operator(const pdhg *p);
/* Stored bytes that an iteration reads or writes, each counted once. */
int64_t pdhg_iteration_bytes(const pdhg *p);

#endif

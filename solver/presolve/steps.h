/* The record of the reductions made, and how each is undone.
 *
 * Postsolve undoes the steps last to first. At each it holds a point of the LP as it was just after that step: x and y
 * are zero on the lines that were gone by then, so a sum over a stored line needs no test of which entries were live.
 */
#ifndef CANTLE_SOLVER_PRESOLVE_STEPS_H
#define CANTLE_SOLVER_PRESOLVE_STEPS_H

#include "solver/presolve/workspace.h"

/* A point, a primal ray (x alone) or a dual ray (y and r alone). */
typedef struct {
    const workspace *w;
    double *x, *y;
    double *r; /* c - A'y less the dual residual, and NaN on the columns that are gone */
    bool ray;
    double cost_scale; /* as in lp_tolerances; 0 for a ray */
} recovery;

/* Any of the functions may be NULL. There are at most MOST_STEP_TYPES. */
typedef struct step_type {
    size_t size; /* of the step's data; a multiple of 8 */
    void (*undo_primal)(const void *step, const recovery *to);
    void (*undo_dual)(const void *step, const recovery *to);
    /* Takes a point from before the step to after it. */
    void (*carry)(const void *step, const workspace *w, const lp_point *point);
    /* For the steps of a reusable presolve: makes and records the step again, under other costs and bounds. */
    void (*redo)(const void *step, workspace *w);
    /* Whether threads may share a run of such steps of an LP: none reads or writes what another writes. */
    bool independent;
} step_type;

static inline void record_step(workspace *w, const step_type *type, const void *step)
{
    uint8_t *tag = buffer_extend(w, &w->step_tags, sizeof *tag), known = 0;
    void *data = buffer_extend(w, &w->step_data, (int64_t)type->size);
    if (!tag || !data)
        return;
    while (w->step_types[known] && w->step_types[known] != type)
        known++;
    w->step_types[known] = type;
    *tag = known;
    memcpy(data, step, type->size);
}

/* Keeps the steps so far out of any run with those that follow. */
void end_run_of_steps(workspace *w);
void undo_steps(const recovery *to);
void carry_through_steps(const workspace *w, const lp_point *point);
/* Loads `lp` and redoes every step. */
void redo_steps(workspace *w, const lp_problem *lp);

/* A ray sees zero in place of every cost and finite bound. */
static inline double constant_for(const recovery *to, double value)
{
    return to->ray && isfinite(value) ? 0 : value;
}

static inline interval bounds_for(const recovery *to, interval bounds)
{
    return (interval){constant_for(to, bounds.lower), constant_for(to, bounds.upper)};
}

/* Brings back a removed column's reduced cost. */
static inline void price_column(const recovery *to, int32_t col)
{
    to->r[col] = constant_for(to, to->w->cost[col]) - line_dot(line_of(&to->w->cols, col), to->y);
}

/* Whether a multiplier belongs to a finite end of `inherited`. Its sign decides, since a rough x cannot. */
static inline bool rests_on(double multiplier, interval inherited)
{
    return multiplier != 0 && isfinite(multiplier > 0 ? inherited.lower : inherited.upper);
}

#endif

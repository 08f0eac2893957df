/* The tests that decide an outcome: on the host, in fp64, on the LP that they are given. Where that is one rank's
 * part they are collective, and judge the whole. docs/accuracy.md has the formulas. */
#ifndef CANTLE_SOLVER_LP_TERMINATION_H
#define CANTLE_SOLVER_LP_TERMINATION_H

#include "solver/lp/scale.h"

/* Where all of a line's terms vanish, it is held against this share of a typical term. */
#define LINE_FLOOR 0.1

/* A bound or cost under this share of that floor is taken for a rounded zero. */
#define ROUNDED_ZERO 1e-9

typedef enum { PRIMAL_ERROR, DUAL_ERROR, GAP_ERROR, ERROR_COUNT } error_id;

/* What `optimal` asks for. */
typedef struct {
    double tolerance[ERROR_COUNT];
    bool each;                      /* every row and column too, and the objective's error */
    double bound_scale, cost_scale; /* 1 + the norms of the row bounds and of the costs */
    /* The rest is for the lines and the objective. Without factors, a line is held against its bound or cost alone. */
    double typical_cost; /* the median, or 1 if that is more */
    double constant;     /* of the caller's objective */
    lp_scaling scaling;
    lp_scale scale;
} lp_tolerances;

/* All are relative, to be compared with the tolerances. */
typedef struct {
    double objective, dual_objective;
    double norm[ERROR_COUNT];
    double each[ERROR_COUNT]; /* of the worst row, of the worst column and of the objective */
    int32_t worst_line[2];    /* by PRIMAL_ERROR and DUAL_ERROR; -1 if none is off */
    double paired_gap; /* the norm's gap as the sum of each multiplier times its slack, in which nothing huge cancels */
    double rounding;   /* about the most that huge terms put into any of the norms */
} kkt_errors;

/* Sets all but the first two members. `scaling` may be NULL; its factors must outlive the tolerances. */
void tolerances_set_scales(const lp_problem *lp, const lp_scaling *scaling, int threads, lp_tolerances *tolerances);

double least_tolerance(const lp_tolerances *tolerances);
double relative_gap(double objective, double dual_objective);
/* What the objective's error is held against. `terms` is the sum of the magnitudes of the objective's. */
double objective_reference(const lp_tolerances *tolerances, double objective, double terms);
/* The share of a line's terms that the test against its own bound or cost spares. */
double spared_share(double tolerance);

/* One error as the criterion in force sees it. A NaN gives infinity. */
double tested_error(const kkt_errors *errors, const lp_tolerances *tolerances, error_id which);
/* How many times its tolerance that is, or the worst. At most 1 is optimal. */
double error_excess(const kkt_errors *errors, const lp_tolerances *tolerances, error_id which);
double largest_excess(const kkt_errors *errors, const lp_tolerances *tolerances);
/* The worse of the two that depend on the choice of reduced costs. */
double dual_excess(const kkt_errors *errors, const lp_tolerances *tolerances);

/* Moves x inside its bounds, and zeroes each y whose sign points at no bound. */
void make_admissible(const lp_problem *lp, const lp_point *point, int threads);

/* Makes the point admissible, chooses the reduced costs that suit it best, and measures it. */
kkt_errors evaluate_kkt(const lp_problem *lp, const lp_tolerances *given, const lp_point *point, double *reduced_costs,
                        int threads);

/* Whether a ray over the rows proves that the LP has no feasible point, or one over the columns that its dual has none.
 * A rough ray is cleaned in place, with about *steps of an iterative method at most; *steps becomes those taken. False
 * too if `scratch` fails. */
bool prove_ray(const lp_problem *lp, const lp_scaling *scaling, side_id side, int64_t *steps, double *ray,
               pool *scratch);

/* What a multiplier adds to the dual objective; 0 if its sign points at no bound. */
double support_term(double multiplier, double lower, double upper);

#endif

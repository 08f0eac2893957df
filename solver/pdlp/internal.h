/* What stands behind a pdhg. */
#ifndef CANTLE_SOLVER_PDLP_INTERNAL_H
#define CANTLE_SOLVER_PDLP_INTERNAL_H

#include "core/matrix/pruned.h"
#include "solver/pdlp/curvature.h"
#include "solver/pdlp/pdhg.h"

enum { LONG_RUN, SHORT_RUN, CHECKED_STEP, LONG_PRUNED_RUN, SHORT_PRUNED_RUN, RECORDINGS };

/* What the host keeps in mixed precision. */
typedef struct {
    lp_point point;
    lp_point of_best; /* what the best point is measured from, if it is older than the origin */
    bool best_is_older;
} fp64_origin;

typedef struct {
    arena memory; /* has no device before the first pricing, and no blocks if there was no room then */
    struct {
        pruned_matrix lines;
        buffer steps, margin, swing; /* as in pdhg_rest.h */
    } side[SIDE_COUNT];
    int64_t pricings; /* at consecutive checks, up to the latest */
    int64_t next_look;
} pdhg_pruning;

struct pdhg {
    lp_method method;
    arena memory;
    linear_operator a;
    pdhg_vectors v;           /* its totals are the latest check's, and then those of the first step after a restart */
    pdhg_curvature curvature; /* v points at it if there is one */
    csr quadratic;            /* of the LP that it was created for, until it is scaled */
    pdhg_pruning pruning;
    recording recordings[RECORDINGS];

    lp_problem lp;
    pdhg_controller controller;
    int64_t vector_bytes;
    int ray_turn;

    pool host;
    lp_point factors; /* the equilibration */
    lp_point read;    /* room for the method's reads */
    fp64_origin origin;
};

/* load.c */
void write_side(pdhg *p, side_id id, const double *from, buffer to);
cantle_status read_point(pdhg *p, point_kind kind, cantle_error *error);
/* Makes the latest point the anchor and the current point, and begins an epoch. */
void begin_epoch(pdhg *p);

/* mixed_precision.c */
/* Writes the LP as it looks from the origin, with `next` at zero. */
cantle_status load_around_origin(pdhg *p, cantle_error *error);
/* After the plain LP is loaded. */
cantle_status load_first_origin(pdhg *p, const lp_point *start, cantle_error *error);
/* On the host alone. */
void move_origin(pdhg *p, const lp_point *to);
/* Moves the origin to the latest point, and begins an epoch. */
cantle_status recentre(pdhg *p, cantle_error *error);

/* pruning.c */
/* After a check's kernels. It does nothing unless a look at the lines is due. */
void queue_pricing(pdhg *p, bool after_restart);
/* True if the next unchecked iterations may take the pruned matrices. */
bool queue_prunings(pdhg *p);
/* After those. Gives pruning up for a while if it does not pay. */
void judge_pruning(pdhg *p, const double totals[CHECK_TOTALS]);

/* iteration.c */
/* Gives the device the controller's steps and its count in the epoch. */
void reset_control(const pdhg *p);

/* Each method's `iterate` ends with a check: it sets the errors, the motion and the epoch's merits. */
cantle_status halpern_iterate(pdhg *p, const method_limits *limits, cantle_error *error);
cantle_status classic_iterate(pdhg *p, const method_limits *limits, cantle_error *error);

#endif

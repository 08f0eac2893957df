/* The simplex method at work on one answer, for a single solve or a member of a batch. It works in turns, first on the
 * presolved LP if there is one and then on the caller's own, and offers whatever it finds to the answer. */
#ifndef CANTLE_SOLVER_DRIVER_VERTEX_PIVOTER_H
#define CANTLE_SOLVER_DRIVER_VERTEX_PIVOTER_H

#include "solver/driver/answer.h"
#include "solver/simplex/simplex.h"

typedef enum {
    PIVOTS_NOT_STARTED,
    PIVOTS_UNFINISHED, /* another turn goes on */
    PIVOTS_SETTLED,    /* the answer has a vertex or a ray */
    PIVOTS_TOO_MUCH_FILL,
    PIVOTS_OUT_OF_MEMORY,
    PIVOTS_FAILED,
} pivoter_state;

typedef struct {
    lp_answer *answer;
    simplex_limits limits; /* the pivots are for the whole answer, and the work is set for each turn */
    /* Asked, with the limits' user, after they have stopped a turn. May be NULL. */
    bool (*goes_on)(void *user);
    simplex *own; /* on the answer's LP; one that is put here must have its matrix */

    pivoter_state state;
    transform_chain chain;
    simplex *reduced; /* on the chain's inner LP, until that is solved */
    int64_t work;
} pivoter;

/* `point` is one of the chain's inner LP, or NULL for a cold start. The chain must last until the next start. */
void pivoter_start(pivoter *p, const transform_chain *chain, const lp_point *point);
/* With NULL, from the basis that p->own holds. */
void pivoter_start_from_basis(pivoter *p, const lp_basis *basis);
/* As simplex.h has them, on the chain's inner LP. */
void pivoter_start_from_snapshot(pivoter *p, const transform_chain *chain, const double *snapshot);
bool pivoter_save(const pivoter *p, double *snapshot);
/* Goes on for about so much work, or until a limit. */
void pivoter_take_turn(pivoter *p, int64_t work);
/* Offers the point that an unfinished turn has come to. */
void pivoter_offer_progress(pivoter *p);
void pivoter_release(pivoter *p);

#endif

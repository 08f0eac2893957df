/* A solve is a series of cycles. Each starts from the true residual, scaled to norm 1, and leaves a correction. */
#ifndef CANTLE_SOLVER_LINEAR_KRYLOV_H
#define CANTLE_SOLVER_LINEAR_KRYLOV_H

#include "solver/linear/preconditioner.h"

typedef struct {
    const char *name;
    int vectors;                                          /* with the residual; for GMRES, before the basis */
    void (*iterate)(cantle_krylov *k, int64_t iteration); /* of its cycle */
    void (*finish)(cantle_krylov *k, int64_t iterations); /* unless NULL, forms the correction */
} krylov_method;

extern const krylov_method krylov_methods[]; /* by krylov_choice */

struct cantle_krylov {
    const cantle_block_matrix *a;
    cantle_preconditioner *m; /* NULL for none */
    const krylov_method *method;
    cantle_options options;
    cantle_krylov_result result;
    int64_t longest_cycle;
    arena memory;
    buffer vectors; /* one after another; the first is the residual */
    buffer correction, scratch;
    krylov_stage_args small; /* the scalars, and GMRES's arrays */
};

/* `count` vectors from number `first` on. */
static inline buffer krylov_vectors(const cantle_krylov *k, int64_t first, int64_t count)
{
    return buffer_part(k->vectors, first * k->a->info.rows, count * k->a->info.rows);
}

void queue_stage(const cantle_krylov *k, int stage);

#endif

#include "solver/presolve/steps.h"

#include "core/base/parallel.h"

enum { STEP_LINES = 4 /* that take as long to visit as a step to undo */, STEPS_PER_SHARE = 256 };

static const step_type *type_of(const workspace *w, int64_t s)
{
    return w->step_types[((const uint8_t *)w->step_tags.data)[s]];
}

void end_run_of_steps(workspace *w)
{
    static const step_type END_OF_RUN = {0};
    record_step(w, &END_OF_RUN, w);
}

static void undo_step(const step_type *type, const char *step, const recovery *to)
{
    if (to->y && type->undo_dual)
        type->undo_dual(step, to);
    if (to->x && type->undo_primal)
        type->undo_primal(step, to);
}

static void undo_run(const step_type *type, const char *first, int64_t count, const recovery *to)
{
    bool shared = type->independent && !to->w->quadratic.start;
    if (shared && threads_for_lines(STEP_LINES * count, to->w->threads) > 1) {
#pragma omp parallel for num_threads(to->w->threads) schedule(dynamic, STEPS_PER_SHARE)
        for (int64_t s = 0; s < count; s++)
            undo_step(type, first + s * (int64_t)type->size, to);
        return;
    }
    for (int64_t s = count - 1; s >= 0; s--)
        undo_step(type, first + s * (int64_t)type->size, to);
}

void undo_steps(const recovery *to)
{
    const uint8_t *tags = to->w->step_tags.data;
    int64_t position = to->w->step_data.bytes;
    for (int64_t end = to->w->step_tags.bytes, first = end; end > 0; end = first) {
        while (first > 0 && tags[first - 1] == tags[end - 1])
            first--;
        const step_type *type = type_of(to->w, first);
        position -= (end - first) * (int64_t)type->size;
        undo_run(type, (const char *)to->w->step_data.data + position, end - first, to);
    }
}

void carry_through_steps(const workspace *w, const lp_point *point)
{
    const char *step = w->step_data.data;
    for (int64_t s = 0; s < w->step_tags.bytes; step += type_of(w, s++)->size)
        if (type_of(w, s)->carry)
            type_of(w, s)->carry(step, w, point);
}

/* Each step is recorded over its old self, so this allocates nothing. */
void redo_steps(workspace *w, const lp_problem *lp)
{
    int64_t count = w->step_tags.bytes;
    workspace_load(w, lp);
    for (int64_t s = 0; s < count; s++)
        type_of(w, s)->redo((const char *)w->step_data.data + w->step_data.bytes, w);
}

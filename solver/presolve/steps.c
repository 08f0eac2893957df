#include "solver/presolve/steps.h"

static const step_type *type_of(const workspace *w, int64_t s)
{
    return w->step_types[((const uint8_t *)w->step_tags.data)[s]];
}

void undo_steps(const recovery *to)
{
    int64_t position = to->w->step_data.bytes;
    for (int64_t s = to->w->step_tags.bytes - 1; s >= 0; s--) {
        const step_type *type = type_of(to->w, s);
        position -= (int64_t)type->size;
        const void *step = (const char *)to->w->step_data.data + position;
        if (to->y && type->undo_dual)
            type->undo_dual(step, to);
        if (to->x && type->undo_primal)
            type->undo_primal(step, to);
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

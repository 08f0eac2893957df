#include "solver/presolve/steps.h"

#include <string.h>

typedef struct {
    const step_type *type;
} step_tag;

static int64_t step_count(const workspace *w)
{
    return w->step_types.bytes / (int64_t)sizeof(step_tag);
}

static const step_type *type_of(const workspace *w, int64_t s)
{
    return ((const step_tag *)w->step_types.data)[s].type;
}

void record_step(workspace *w, const step_type *type, const void *step)
{
    step_tag *tag = buffer_extend(w, &w->step_types, sizeof *tag);
    void *data = buffer_extend(w, &w->step_data, (int64_t)type->size);
    if (!tag || !data)
        return;
    tag->type = type;
    memcpy(data, step, type->size);
}

void undo_steps(const recovery *to)
{
    int64_t position = to->w->step_data.bytes;
    for (int64_t s = step_count(to->w) - 1; s >= 0; s--) {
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
    for (int64_t s = 0; s < step_count(w); step += type_of(w, s++)->size)
        if (type_of(w, s)->carry)
            type_of(w, s)->carry(step, w, point);
}

/* Each step is recorded over its old self, so this allocates nothing. */
void redo_steps(workspace *w, const lp_problem *lp)
{
    int64_t count = step_count(w);
    workspace_load(w, lp);
    for (int64_t s = 0; s < count; s++)
        type_of(w, s)->redo((const char *)w->step_data.data + w->step_data.bytes, w);
}

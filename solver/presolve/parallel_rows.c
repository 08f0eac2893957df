/* Rows that are multiples of each other become one, with the tightest of their bounds. */
#include "solver/presolve/parallel_lines.h"
#include "solver/presolve/reductions.h"
#include "solver/presolve/steps.h"

typedef struct {
    int32_t removed, kept;
    double ratio;       /* of the removed row to the kept one */
    interval inherited; /* the bounds that the kept row got */
} merged_row;

static void undo_dual(const void *step, const recovery *to)
{
    const merged_row *s = step;
    if (!rests_on(to->y[s->kept], s->inherited))
        return;
    to->y[s->removed] = to->y[s->kept] / s->ratio;
    to->y[s->kept] = 0;
}

static void carry(const void *step, const workspace *w, const lp_point *point)
{
    (void)w;
    const merged_row *s = step;
    point->y[s->kept] += s->ratio * point->y[s->removed];
}

static void redo(const void *step, workspace *w);

static const step_type MERGED_ROW = {sizeof(merged_row), .undo_dual = undo_dual, .carry = carry, .redo = redo};

static void merge_row(workspace *w, int32_t removed, int32_t kept, double ratio)
{
    interval limits = interval_over(bounds_of(&w->rows, removed), ratio);
    note_shift(w, kept, shift_of(w, removed) / ratio);
    interval inherited = narrow(w, &w->rows, kept, limits, shift_of(w, kept));
    record_step(w, &MERGED_ROW, &(merged_row){removed, kept, ratio, inherited});
    remove_row(w, removed);
    if (!contains(inherited, WHOLE_LINE))
        bitset_add(w->rows.altered, kept);
    touch_row(w, kept);
}

static void redo(const void *step, workspace *w)
{
    const merged_row *s = step;
    merge_row(w, s->removed, s->kept, s->ratio);
}

/* The largest row stays, so that no other is violated by more than it is. */
static void merge_group(workspace *w, parallel_line *group, int32_t size)
{
    parallel_line kept = group[0];
    for (int32_t i = 1; i < size; i++)
        if (fabs(group[i].scale) > fabs(kept.scale))
            kept = group[i];
    for (int32_t i = 0; i < size; i++)
        if (group[i].line != kept.line)
            merge_row(w, group[i].line, kept.line, group[i].scale / kept.scale);
}

void merge_parallel_rows(workspace *w)
{
    find_parallel_lines(w, &w->rows, NULL, merge_group);
}

/* Columns that are multiples of each other supply the same thing. Those with the same price merge, and one that can
 * supply without limit sends every dearer one to its bound. */
#include "solver/presolve/parallel_lines.h"
#include "solver/presolve/reductions.h"
#include "solver/presolve/steps.h"

#include <stdlib.h>

/* The kept column then stands for its own x plus `ratio` times the removed one's. */
typedef struct {
    int32_t removed, kept;
    double ratio;
    interval removed_bounds, kept_bounds;
} merged_column;

/* Recorded beside the fixing of the column, so that a feasible warm start stays feasible. */
typedef struct {
    int32_t removed, supplier;
    double ratio, value;
    interval signs; /* of a reduced cost at that value */
} dominated_column;

static void undo_primal(const void *step, const recovery *to)
{
    const merged_column *s = step;
    interval removed = bounds_for(to, s->removed_bounds);
    double total = to->x[s->kept], resting = nearest_in(removed, 0), rest = total - s->ratio * resting;
    to->x[s->kept] = nearest_in(bounds_for(to, s->kept_bounds), rest);
    to->x[s->removed] = nearest_in(removed, resting + (rest - to->x[s->kept]) / s->ratio);
}

static void undo_dual(const void *step, const recovery *to)
{
    const merged_column *s = step;
    to->r[s->removed] = s->ratio * to->r[s->kept];
}

static void carry(const void *step, const workspace *w, const lp_point *point)
{
    (void)w;
    const merged_column *s = step;
    point->x[s->kept] += s->ratio * point->x[s->removed];
}

/* The supplier's dual residual can give it the wrong sign. */
static void correct_sign(const void *step, const recovery *to)
{
    const dominated_column *s = step;
    to->r[s->removed] = nearest_in(s->signs, to->r[s->removed]);
}

static void hand_to_supplier(const void *step, const workspace *w, const lp_point *point)
{
    (void)w;
    const dominated_column *s = step;
    point->x[s->supplier] += s->ratio * (point->x[s->removed] - s->value);
}

static const step_type MERGED_COLUMN = {sizeof(merged_column), undo_primal, undo_dual, .carry = carry};
static const step_type DOMINATED_COLUMN = {sizeof(dominated_column), .undo_dual = correct_sign,
                                           .carry = hand_to_supplier};

static void merge_column(workspace *w, parallel_line removed, parallel_line kept)
{
    merged_column s = {removed.line, kept.line, removed.scale / kept.scale, bounds_of(&w->cols, removed.line),
                       bounds_of(&w->cols, kept.line)};
    record_step(w, &MERGED_COLUMN, &s);
    set_bounds(w, &w->cols, kept.line, interval_plus(s.kept_bounds, interval_times(s.removed_bounds, s.ratio)));
    bitset_add(w->cols.changed, kept.line);
    bitset_add(w->cols.altered, kept.line);
    bitset_add(w->cols.altered, removed.line);
    remove_column(w, removed.line, 0);
}

/* By price; then the largest first, which as the kept column magnifies no reduced cost. */
static int compare_prices(const void *first, const void *second)
{
    const parallel_line *a = first, *b = second;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    if (fabs(a->scale) != fabs(b->scale))
        return fabs(a->scale) > fabs(b->scale) ? -1 : 1;
    return a->line < b->line ? -1 : 1;
}

/* Walks from the cheapest column to the dearest (direction 1), or back. Once one can move that way without limit, the
 * rest go as far as they can the other way. */
static void fix_dominated(workspace *w, const parallel_line *group, int32_t size, int direction)
{
    const parallel_line *supplier = NULL;
    for (int32_t i = direction > 0 ? 0 : size - 1; i >= 0 && i < size; i += direction) {
        if (!is_live(&w->cols, group[i].line))
            continue;
        interval bounds = bounds_of(&w->cols, group[i].line);
        bool rises = direction * group[i].scale > 0;
        double retreat = rises ? bounds.lower : bounds.upper;
        if (!supplier) {
            supplier = isinf(rises ? bounds.upper : bounds.lower) ? &group[i] : NULL;
        } else if (isinf(retreat)) {
            declare_no_solution(w);
        } else {
            dominated_column s = {group[i].line, supplier->line, group[i].scale / supplier->scale, retreat,
                                  rises ? (interval){0, INFINITY} : (interval){-INFINITY, 0}};
            record_step(w, &DOMINATED_COLUMN, &s);
            fix_column(w, s.removed, retreat);
            bitset_add(w->cols.altered, s.removed);
        }
    }
}

static void reduce_group(workspace *w, parallel_line *group, int32_t size)
{
    int32_t linear = 0;
    for (int32_t i = 0; i < size; i++)
        if (is_linear(w, group[i].line))
            group[linear++] = group[i];
    size = linear;
    for (int32_t i = 0; i < size; i++)
        group[i].key = w->cost[group[i].line] / group[i].scale;
    qsort(group, (size_t)size, sizeof *group, compare_prices);
    for (int32_t i = 1, kept = 0; i < size; i++) {
        if (clean_sum(group[i].key, -group[kept].key) == 0)
            merge_column(w, group[i], group[kept]);
        else
            kept = i;
    }
    fix_dominated(w, group, size, 1);
    fix_dominated(w, group, size, -1);
}

static bool has_no_limit(const workspace *w, parallel_line column, int direction)
{
    return isinf(direction * column.scale > 0 ? w->cols.upper[column.line] : w->cols.lower[column.line]);
}

static bool one_goes(const workspace *w, parallel_line first, parallel_line second)
{
    double premium = clean_sum(w->cost[second.line] / second.scale, -w->cost[first.line] / first.scale);
    int direction = premium > 0 ? 1 : -1;
    return premium == 0 || has_no_limit(w, first, direction) || has_no_limit(w, second, -direction);
}

void merge_parallel_columns(workspace *w)
{
    find_parallel_lines(w, &w->cols, one_goes, reduce_group);
}

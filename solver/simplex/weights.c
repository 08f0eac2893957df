#include "solver/simplex/phases.h"

#include "core/base/random.h"
#include "solver/simplex/pivoting.h"

#define SAMPLES 8

bool weights_are_worth_estimating(const simplex *s)
{
    return s->phase.steps > SAMPLES && s->meter.work - s->phase.first_work > s->rebuild_work;
}

static void draw_signs(simplex *s, packed *v)
{
    v->count = 0;
    for (int32_t k = 0; k < s->rows; k++)
        packed_append(v, k, random_bits(&s->random) & 1 ? 1 : -1);
    s->meter.work += 4 * (int64_t)s->rows;
}

/* A row of the inverse has a product of 1 with its own column, so it cannot be shorter than this. */
static double least_dual_weight(const simplex *s, int32_t j)
{
    double squares = 0;
    for (int64_t k = s->by_col.start[j]; k < s->by_col.start[j + 1]; k++)
        squares += s->by_col.value[k] * s->by_col.value[k];
    return 1 / squares;
}

void estimate_dual_weights(simplex *s)
{
    for (int32_t slot = 0; slot < s->rows; slot++)
        s->slots[slot].weight = 0;
    for (int sample = 0; sample < SAMPLES; sample++) {
        draw_signs(s, &s->spare);
        lu_ftran(&s->lu, &s->spare, TABLEAU_DROP, &s->spare);
        for (int32_t k = 0; k < s->spare.count; k++)
            s->slots[s->spare.index[k]].weight += s->spare.value[k] * s->spare.value[k] / SAMPLES;
    }
    for (int32_t slot = 0; slot < s->rows; slot++)
        s->slots[slot].weight = larger(s->slots[slot].weight, least_dual_weight(s, s->basic[slot]));
    s->knows_dual_weights = true;
}

void estimate_primal_weights(simplex *s)
{
    for (int32_t j = 0; j < s->variables; j++)
        s->primal_weight[j] = 1;
    for (int sample = 0; sample < SAMPLES; sample++) {
        draw_signs(s, &s->inverse_row);
        lu_btran(&s->lu, &s->inverse_row, TABLEAU_DROP, &s->inverse_row);
        compute_row(s, TABLEAU_DROP);
        for (int32_t k = 0; k < s->row.count; k++)
            s->primal_weight[s->row.index[k]] += s->row.value[k] * s->row.value[k] / SAMPLES;
    }
    s->knows_primal_weights = true;
}

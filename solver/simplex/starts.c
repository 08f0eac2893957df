/* Starting from no basis, from the caller's, and from the one in hand. */
#include "solver/simplex/load.h"
#include "solver/simplex/phases.h"
#include "solver/simplex/pivoting.h"

/* A basis that rests on a scaled bound beyond this could hide an infeasibility in the rounding of its values. */
#define SWAMPING_BOUND 1e9

void simplex_start_cold(simplex *s)
{
    begin_solve(s, CHOOSING);
    s->control.is_cold = true;
    for (int32_t j = 0; j < s->variables; j++) {
        s->reduced[j] = 0;
        rest_on_nearer_bound(s, j, 0);
    }
    for (int32_t row = 0; row < s->rows; row++)
        s->order[row] = s->cols + row;
    offer_basis(s, s->order, s->rows, s->control.rule);
    s->knows_dual_weights = true;
}

void heed_far_bounds_in_use(simplex *s)
{
    for (int32_t j = 0; j < s->variables; j++) {
        double bound = s->moves[j] == MAY_RISE ? -s->given.lower[j] : s->moves[j] == MAY_FALL ? s->given.upper[j] : 0;
        if (bound > s->control.far_bound && bound < SWAMPING_BOUND)
            s->control.far_bound = bound;
    }
    copy_given_bounds(s);
}

/* By s->moves, which may name bounds that do not exist. */
static void rest_as_named(simplex *s)
{
    heed_far_bounds_in_use(s);
    for (int32_t j = 0; j < s->variables; j++)
        if (s->moves[j] == MAY_DO_BOTH)
            rest_on_nearer_bound(s, j, 0);
        else if (s->moves[j])
            rest_on_bound(s, j, s->moves[j] == MAY_FALL);
}

void simplex_start_from_basis(simplex *s, const lp_basis *basis)
{
    begin_solve(s, CHOOSING);
    int32_t count = 0;
    for (int32_t j = s->variables - 1; j >= 0; j--) {
        uint8_t status = j < s->cols ? basis->columns[j] : basis->rows[j - s->cols];
        s->moves[j] = status == CANTLE_AT_LOWER ? MAY_RISE : status == CANTLE_AT_UPPER ? MAY_FALL : MAY_DO_BOTH;
        s->reduced[j] = 0;
        if (status == CANTLE_BASIC)
            s->order[count++] = j;
    }
    rest_as_named(s);
    pivot_rule rule = s->control.rule;
    rule.choosing = count != s->rows;
    offer_basis(s, s->order, count, rule);
}

void simplex_update(simplex *s, const lp_problem *lp)
{
    bool is_cold = s->control.is_cold;
    double least_pivot = s->control.rule.least;
    load_vectors(s, lp);
    begin_solve(s, CHOOSING);
    s->control.is_cold = is_cold;
    s->control.rule.least = smaller(least_pivot, s->control.rule.least);
    rest_as_named(s);
}

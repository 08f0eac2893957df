#include "solver/driver/answer.h"

#include "core/base/clock.h"
#include "core/base/parallel.h"
#include "core/distributed/share.h"

#include <math.h>

/* Iterations do not shrink huge terms that cancel, so they would keep a start's rounding to the end. */
#define MOST_ROUNDING_OF_START 1e-4

lp_answer begin_answer(const cantle_options *options, const lp_problem *lp, const lp_scaling *scaling, int threads)
{
    lp_answer a = {lp, {.each = options->criterion == CRITERION_EACH}, .threads = threads};
    const double own[] = {options->primal_tol, options->dual_tol, options->gap_tol};
    for (error_id which = 0; which < ERROR_COUNT; which++)
        a.tolerances.tolerance[which] = own[which] > 0 ? own[which] : options->tol;
    tolerances_set_scales(lp, scaling, threads, &a.tolerances);
    a.profile = (cantle_profile){.row_spmv = "none", .column_spmv = "none", .ranks = cantle_group_size(options->group)};
    return a;
}

void fill_point(const lp_answer *a, const lp_point *from, const lp_point *to)
{
    for (side_id side = 0; side < SIDE_COUNT; side++) {
        const double *values = from ? point_side(from, side) : NULL;
        double *copy = point_side(to, side);
        int32_t count = side_of_lp(a->lp, side).count;
#pragma omp parallel for num_threads(threads_for(count, a->threads))
        for (int32_t k = 0; k < count; k++)
            copy[k] = values ? values[k] : 0;
    }
}

static void allocate_candidate(lp_answer *a, lp_candidate *candidate)
{
    candidate->point =
        (lp_point){POOL_ARRAY(&a->memory, double, a->lp->cols), POOL_ARRAY(&a->memory, double, a->lp->rows)};
    candidate->reduced_costs = POOL_ARRAY(&a->memory, double, a->lp->cols);
}

bool answer_has_room(lp_answer *a)
{
    if (!a->best.reduced_costs && !a->memory.failed) {
        allocate_candidate(a, &a->best);
        allocate_candidate(a, &a->trial);
        if (!a->memory.failed)
            fill_point(a, NULL, &a->best.point);
    }
    return !a->memory.failed;
}

static void evaluate(const lp_answer *a, lp_candidate *candidate)
{
    candidate->errors = evaluate_kkt(a->lp, &a->tolerances, &candidate->point, candidate->reduced_costs, a->threads);
}

void evaluate_best(lp_answer *a)
{
    if (answer_has_room(a))
        evaluate(a, &a->best);
}

kkt_errors offer_point(lp_answer *a, const transform_chain *chain, const lp_point *point)
{
    if (!answer_has_room(a))
        return a->best.errors;
    double began = clock_seconds();
    lp_candidate trial = a->trial;
    if (chain->length)
        chain_back(chain, point, &trial.point);
    else
        fill_point(a, point, &trial.point);
    evaluate(a, &trial);
    double excess = largest_excess(&trial.errors, &a->tolerances);
    if (!a->has_best || (!a->at_vertex && excess < largest_excess(&a->best.errors, &a->tolerances))) {
        a->trial = a->best;
        a->best = trial;
        a->has_best = true;
    }
    if (excess <= 1 && !a->ray)
        end_answer(a, CANTLE_OPTIMAL);
    a->profile.postsolve += clock_seconds() - began;
    return trial.errors;
}

/* A column with no bounds has a reduced cost of exactly 0, as a basic one should. */
static void evaluate_with_basics_free(const lp_answer *a, const lp_basis *basis, lp_candidate *vertex, pool *scratch)
{
    lp_problem lp = *a->lp;
    double *lower = POOL_ARRAY(scratch, double, lp.cols), *upper = POOL_ARRAY(scratch, double, lp.cols);
    if (!lower || !upper)
        return;
    for (int32_t col = 0; col < lp.cols; col++) {
        lower[col] = basis->columns[col] == CANTLE_BASIC ? -INFINITY : lp.col_lower[col];
        upper[col] = basis->columns[col] == CANTLE_BASIC ? INFINITY : lp.col_upper[col];
    }
    lp.col_lower = lower, lp.col_upper = upper;
    vertex->errors = evaluate_kkt(&lp, &a->tolerances, &vertex->point, vertex->reduced_costs, a->threads);
}

bool offer_vertex(lp_answer *a, const lp_point *point, const lp_basis *basis)
{
    if (a->ray || !answer_has_room(a))
        return false;
    double began = clock_seconds();
    lp_candidate vertex = a->trial;
    point_copy(a->lp, point, &vertex.point);
    make_admissible(a->lp, &vertex.point, a->threads);
    SCRATCH_POOL(scratch);
    evaluate_with_basics_free(a, basis, &vertex, &scratch);
    if (scratch.failed || !(largest_excess(&vertex.errors, &a->tolerances) <= 1))
        evaluate(a, &vertex);
    a->basis.columns = pool_copy(&a->memory, basis->columns, a->lp->cols, 1);
    a->basis.rows = pool_copy(&a->memory, basis->rows, a->lp->rows, 1);
    a->profile.postsolve += clock_seconds() - began;
    if (a->memory.failed || !(largest_excess(&vertex.errors, &a->tolerances) <= 1)) {
        offer_point(a, &(transform_chain){.outer = a->lp}, point);
        return false;
    }
    a->trial = a->best;
    a->best = vertex;
    end_answer(a, CANTLE_OPTIMAL);
    return a->has_best = a->at_vertex = true;
}

bool offer_start(lp_answer *a, const lp_point *start)
{
    kkt_errors errors = offer_point(a, &(transform_chain){.outer = a->lp}, start);
    bool is_legible = isfinite(largest_excess(&errors, &a->tolerances)) && errors.rounding <= MOST_ROUNDING_OF_START;
    return a->has_best = a->has_best && (a->ended || is_legible);
}

int64_t offer_ray(lp_answer *a, const transform_chain *chain, side_id side, const double *found, int64_t steps)
{
    double began = clock_seconds();
    double *ray = POOL_ARRAY(&a->memory, double, side_of_lp(a->lp, side).count);
    if (group_any(share_group(a->lp->share), !ray) || !ray)
        return 0;
    chain_back_ray(chain, side, found, ray);
    SCRATCH_POOL(scratch);
    lp_scaling scaling = a->tolerances.scaling;
    bool proven = (a->tolerances.each || equilibrate(a->lp, a->threads, &scratch, &scaling)) &&
                  prove_ray(a->lp, &scaling, side, &steps, ray, &scratch);
    a->memory.failed |= scratch.failed;
    if (proven) {
        a->ray = ray;
        end_answer(a, side == ROWS ? CANTLE_PRIMAL_INFEASIBLE : CANTLE_DUAL_INFEASIBLE);
    } else {
        pool_drop(&a->memory, ray);
    }
    a->profile.postsolve += clock_seconds() - began;
    return steps;
}

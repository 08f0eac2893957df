/* Folds one slice of the sliced layout. */
#ifndef CANTLE_BACKENDS_CPU_WALK_SLICES_H
#define CANTLE_BACKENDS_CPU_WALK_SLICES_H

#include "backends/cpu/packs.h"
#include "backends/cpu/slice_reader.h"

#ifdef __AVX512F__
#include "backends/cpu/gathers.h"
#endif

enum { SLICE_PACKS = SLICE_LANES / PACK_SIZE };

FUNCTION pack values_at(const slice_reader *r, int64_t place)
{
    if (r->form & SLICE_FULL)
        return load_pack((const real *)r->values + place);
    return r->form & SLICE_CODED ? GATHER(r->dictionary, r->values + place) : SPREAD(r->same);
}

FUNCTION bool has_padding(const slice_reader *r, int step)
{
    uint64_t found = 0;
    int size = index_size(r->form);
    for (int at = 0; at < SLICE_LANES * size; at += (int)sizeof found) {
        uint64_t word;
        memcpy(&word, r->indices + (int64_t)step * SLICE_LANES * size + at, sizeof word);
        /* The sign of a wide index, or the carry out of a narrow one's low bits together with its highest. */
        found |= size == 4 ? word & 0x8000000080000000U
                           : ((word & 0x7fff7fff7fff7fffU) + 0x0001000100010001U) & word & 0x8000800080008000U;
    }
    return found;
}

/* Padding ends its lane, so only the last steps have any. */
FUNCTION int count_whole_steps(const slice_reader *r, int steps)
{
    while (steps && has_padding(r, steps - 1))
        steps--;
    return steps;
}

/* Whether the lanes read neighbours, as they do along a diagonal. */
FUNCTION bool reads_a_run(const slice_reader *r, int64_t first)
{
    int32_t start = stored_index(r, first), differences = 0;
    if (stored_index(r, first + SLICE_LANES - 1) != start + SLICE_LANES - 1)
        return false;
    for (int lane = 0; lane < SLICE_LANES; lane++)
        differences |= (stored_index(r, first + lane) - lane) ^ start;
    return !differences;
}

FUNCTION void fold_whole_step(const slice_reader *r, int fold, int64_t first, pack *lanes)
{
    if (fold == FOLD_PRODUCT && reads_a_run(r, first)) {
        const real *x = r->x + stored_index(r, first);
#pragma GCC unroll 16
        for (int64_t k = 0; k < SLICE_PACKS; k++)
            lanes[k] += values_at(r, first + k * PACK_SIZE) * load_pack(x + k * PACK_SIZE);
        return;
    }
#pragma GCC unroll 16
    for (int64_t k = 0; k < SLICE_PACKS; k++) {
        int64_t place = first + k * PACK_SIZE;
        pack x = r->form & SLICE_WIDE ? GATHER(r->x, (const int32_t *)r->indices + place)
                                      : GATHER(r->x, (const uint16_t *)r->indices + place);
        lanes[k] = pack_join(fold, lanes[k], pack_term(fold, values_at(r, place), x));
    }
}

/* Padding reads the first of x and has its term cleared, so that no branch depends on the rows' lengths. */
FUNCTION void fold_padded_step(const slice_reader *r, int fold, int64_t first, pack *lanes)
{
    int32_t places[SLICE_LANES];
    real present[SLICE_LANES];
    for (int lane = 0; lane < SLICE_LANES; lane++) {
        int32_t index = index_at(r, first + lane);
        places[lane] = index < 0 ? 0 : index;
        present[lane] = (real)index;
    }
#pragma GCC unroll 16
    for (int64_t k = 0; k < SLICE_PACKS; k++) {
        pack term = pack_term(fold, values_at(r, first + k * PACK_SIZE), GATHER(r->x, places + k * PACK_SIZE));
        pack_mask used = load_pack(present + k * PACK_SIZE) >= SPREAD(0);
        lanes[k] = pack_join(fold, lanes[k], (pack)((pack_mask)term & used));
    }
}

FUNCTION void fold_in_packs(const slice_reader *r, int fold, int steps, real *sums)
{
    pack lanes[SLICE_PACKS];
#pragma GCC unroll 16
    for (int k = 0; k < SLICE_PACKS; k++)
        lanes[k] = SPREAD(0);
    int step = 0;
    for (int whole = count_whole_steps(r, steps); step < whole; step++) {
        prefetch_for_step(r, step);
        fold_whole_step(r, fold, (int64_t)step * SLICE_LANES, lanes);
    }
    for (; step < steps; step++) {
        prefetch_for_step(r, step);
        fold_padded_step(r, fold, (int64_t)step * SLICE_LANES, lanes);
    }
#pragma GCC unroll 16
    for (int64_t k = 0; k < SLICE_PACKS; k++)
        memcpy(sums + k * PACK_SIZE, &lanes[k], sizeof(pack));
}

/* For a fold that has no form in packs. */
FUNCTION void fold_each_lane(const slice_reader *r, int fold, int steps, real *sums)
{
    for (int lane = 0; lane < SLICE_LANES; lane++) {
        real sum = 0;
        for (int place = lane; place < steps * SLICE_LANES && index_at(r, place) >= 0; place += SLICE_LANES)
            sum = fold_join(fold, sum, fold_term(fold, value_at(r, place), r->x[index_at(r, place)]));
        sums[lane] = sum;
    }
}

/* A lane with no entry reads x all the same, and drops its term. */
FUNCTION void fold_diagonals(const slice_reader *r, int fold, int steps, real *sums)
{
    real lanes[SLICE_LANES] __attribute__((aligned(CACHE_LINE))) = {0};
    for (int step = 0; step < steps; step++) {
        prefetch_for_step(r, step);
        slice_diagonal diagonal = ((const slice_diagonal *)r->indices)[step];
        const real *x = r->x + diagonal.column;
        int first = step * SLICE_LANES;
        if (diagonal.lanes == UINT32_MAX) {
#pragma omp simd
            for (int lane = 0; lane < SLICE_LANES; lane++)
                lanes[lane] = fold_join(fold, lanes[lane], fold_term(fold, value_at(r, first + lane), x[lane]));
            continue;
        }
#pragma omp simd
        for (int lane = 0; lane < SLICE_LANES; lane++) {
            real term = fold_term(fold, value_at(r, first + lane), x[lane]);
            lanes[lane] = fold_join(fold, lanes[lane], either(diagonal.lanes >> lane & 1, term, 0));
        }
    }
    memcpy(sums, lanes, sizeof lanes);
}

FUNCTION void fold_form(const matrix_view *a, int fold, row_slice slice, uint32_t form, real *sums)
{
    int steps = SLICE_STEPS(slice.shape);
    slice_reader r = {.form = form,
                      .indices = a->packed + (int64_t)slice.offset * SLICE_UNIT,
                      .x = a->x + (form & DIAGONAL_FORM ? 0 : slice.base),
                      .dictionary = a->dictionary,
                      .same = a->dictionary[SLICE_CODE(slice.shape)]};
    r.values = r.indices + (form & DIAGONAL_FORM ? DIAGONALS_BYTES(steps) : steps * SLICE_LANES * index_size(form));
    bool cached = a->wide_start[a->units] < CACHED_WORK;
    r.ahead = cached ? NULL : r.indices + (int64_t)steps * step_bytes(form) + PREFETCH_LEAD;
    if (form & DIAGONAL_FORM)
        fold_diagonals(&r, fold, steps, sums);
#ifdef __AVX512F__
    else if (fold == FOLD_PRODUCT && a->gathers)
        gather_slice(&r, steps, sums);
#endif
    else if (fold == FOLD_LOG)
        fold_each_lane(&r, fold, steps, sums);
    else
        fold_in_packs(&r, fold, steps, sums);
}

FUNCTION void fold_values(const matrix_view *a, int fold, row_slice slice, uint32_t index_form, real *sums)
{
    if (fold != FOLD_PATTERN && slice.shape & SLICE_FULL)
        fold_form(a, fold, slice, index_form | SLICE_FULL, sums);
    else if (fold != FOLD_PATTERN && slice.shape & SLICE_CODED)
        fold_form(a, fold, slice, index_form | SLICE_CODED, sums);
    else
        fold_form(a, fold, slice, index_form, sums);
}

/* Writes SLICE_LANES sums, of which the first are the rows'. */
FUNCTION void fold_slice(const matrix_view *a, int fold, row_slice slice, real *sums)
{
    if (slice.base == ALONG_DIAGONALS)
        fold_values(a, fold, slice, DIAGONAL_FORM, sums);
    else if (slice.shape & SLICE_WIDE)
        fold_values(a, fold, slice, SLICE_WIDE, sums);
    else
        fold_values(a, fold, slice, 0, sums);
    for (int level = 1; level <= SLICE_ROW_LOG_LANES(slice.shape); level++)
        for (int64_t k = 0; k < SLICE_LANES >> level; k++)
            sums[k] = fold_join(fold, sums[2 * k], sums[2 * k + 1]);
}

#endif

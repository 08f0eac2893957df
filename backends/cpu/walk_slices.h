/* Folds one slice of the sliced layout. */
#ifndef CANTLE_BACKENDS_CPU_WALK_SLICES_H
#define CANTLE_BACKENDS_CPU_WALK_SLICES_H

#include "backends/cpu/packs.h"

enum {
    SLICE_PACKS = SLICE_LANES / PACK_SIZE,
    CACHED_SLICES = 4096, /* fewer need no prefetching */
    CACHE_LINE = 64,
    PREFETCH_LEAD = 2048
};

typedef struct {
    uint32_t form; /* the slice's flags: a constant in the fast loops, so that each encoding gets its own */
    const uint8_t *indices, *values;
    const real *x, *dictionary;
    real same;
    const uint8_t *ahead; /* where the first step prefetches; or NULL */
} slice_reader;

/* -1 for padding. */
FUNCTION int32_t index_at(const slice_reader *r, int place)
{
    if (r->form & SLICE_WIDE)
        return ((const int32_t *)r->indices)[place];
    int32_t index = ((const uint16_t *)r->indices)[place];
    return index == NARROW_PADDING ? -1 : index;
}

FUNCTION real value_at(const slice_reader *r, int place)
{
    if (r->form & SLICE_FULL)
        return ((const real *)r->values)[place];
    return r->form & SLICE_CODED ? r->dictionary[r->values[place]] : r->same;
}

FUNCTION pack values_at(const slice_reader *r, int place)
{
    if (r->form & SLICE_FULL)
        return load_pack((const real *)r->values + place);
    return r->form & SLICE_CODED ? GATHER(r->dictionary, r->values + place) : SPREAD(r->same);
}

FUNCTION bool has_padding(const slice_reader *r, int step)
{
    uint64_t found = 0;
    int size = r->form & SLICE_WIDE ? 4 : 2;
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

FUNCTION int step_bytes(uint32_t form)
{
    return SLICE_LANES * ((form & SLICE_WIDE ? 4 : 2) + (form & SLICE_FULL    ? (int)sizeof(real)
                                                         : form & SLICE_CODED ? 1
                                                                              : 0));
}

/* A slice is read at two places at once, which a processor's own prefetcher follows badly. So each step asks for its
 * share of the slices to come. */
FUNCTION void prefetch_for_step(const slice_reader *r, int64_t step)
{
    if (!r->ahead)
        return;
#pragma GCC unroll 8
    for (int at = 0; at < step_bytes(r->form); at += CACHE_LINE)
        __builtin_prefetch(r->ahead + step * step_bytes(r->form) + at);
}

FUNCTION void fold_whole_steps(const slice_reader *r, int fold, int steps, real *sums)
{
    pack lanes[SLICE_PACKS];
#pragma GCC unroll 16
    for (int k = 0; k < SLICE_PACKS; k++)
        lanes[k] = SPREAD(0);
    for (int first = 0; first < steps * SLICE_LANES; first += SLICE_LANES) {
        prefetch_for_step(r, first / SLICE_LANES);
#pragma GCC unroll 16
        for (int k = 0; k < SLICE_PACKS; k++) {
            int64_t place = (int64_t)first + (int64_t)k * PACK_SIZE;
            pack x = r->form & SLICE_WIDE ? GATHER(r->x, (const int32_t *)r->indices + place)
                                          : GATHER(r->x, (const uint16_t *)r->indices + place);
            lanes[k] = pack_join(fold, lanes[k], pack_term(fold, values_at(r, (int)place), x));
        }
    }
#pragma GCC unroll 16
    for (int64_t k = 0; k < SLICE_PACKS; k++)
        memcpy(sums + k * PACK_SIZE, &lanes[k], sizeof(pack));
}

/* A lane at a time, each as far as its padding. */
FUNCTION void fold_ragged_steps(const slice_reader *r, int fold, int first, int steps, real *sums)
{
    for (int lane = 0; lane < SLICE_LANES; lane++) {
        real sum = sums[lane];
        for (int place = first * SLICE_LANES + lane; place < steps * SLICE_LANES && index_at(r, place) >= 0;
             place += SLICE_LANES)
            sum = fold_join(fold, sum, fold_term(fold, value_at(r, place), r->x[index_at(r, place)]));
        sums[lane] = sum;
    }
}

FUNCTION void fold_form(const matrix_view *a, int fold, row_slice slice, uint32_t form, real *sums)
{
    int steps = SLICE_STEPS(slice.shape);
    slice_reader r = {.form = form,
                      .indices = a->packed + (int64_t)slice.offset * SLICE_UNIT,
                      .x = a->x + slice.base,
                      .dictionary = a->dictionary,
                      .same = a->dictionary[SLICE_CODE(slice.shape)]};
    r.values = r.indices + (int64_t)steps * SLICE_LANES * (form & SLICE_WIDE ? 4 : 2);
    r.ahead = a->units > CACHED_SLICES ? r.indices + (int64_t)steps * step_bytes(form) + PREFETCH_LEAD : NULL;
    int whole = fold == FOLD_LOG ? 0 : count_whole_steps(&r, steps);
    fold_whole_steps(&r, fold, whole, sums);
    for (int step = whole; r.ahead && step < steps; step++)
        prefetch_for_step(&r, step);
    if (whole < steps)
        fold_ragged_steps(&r, fold, whole, steps, sums);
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
    if (slice.shape & SLICE_WIDE)
        fold_values(a, fold, slice, SLICE_WIDE, sums);
    else
        fold_values(a, fold, slice, 0, sums);
    for (int level = 1; level <= SLICE_ROW_LOG_LANES(slice.shape); level++)
        for (int64_t k = 0; k < SLICE_LANES >> level; k++)
            sums[k] = fold_join(fold, sums[2 * k], sums[2 * k + 1]);
}

#endif

/* Reading the indices and values of one slice. */
#ifndef CANTLE_BACKENDS_CPU_SLICE_READER_H
#define CANTLE_BACKENDS_CPU_SLICE_READER_H

#include "backends/cpu/prelude.h"

#include "core/ops/layout.h"

enum {
    CACHED_WORK = 1 << 17, /* a matrix with less needs no prefetching */
    CACHE_LINE = 64,
    PREFETCH_LEAD = 2048,
    DIAGONAL_FORM = 1 /* in a reader's form, beside the slice's own flags */
};

typedef struct {
    uint32_t form; /* the slice's flags: a constant in the fast loops, so that each encoding gets its own */
    const uint8_t *indices, *values;
    const real *x, *dictionary;
    real same;
    const uint8_t *ahead; /* where the first step prefetches; or NULL */
} slice_reader;

FUNCTION int32_t stored_index(const slice_reader *r, int64_t place)
{
    return r->form & SLICE_WIDE ? ((const int32_t *)r->indices)[place] : ((const uint16_t *)r->indices)[place];
}

/* -1 for padding. */
FUNCTION int32_t index_at(const slice_reader *r, int64_t place)
{
    int32_t index = stored_index(r, place);
    return !(r->form & SLICE_WIDE) && index == NARROW_PADDING ? -1 : index;
}

FUNCTION real value_at(const slice_reader *r, int place)
{
    if (r->form & SLICE_FULL)
        return ((const real *)r->values)[place];
    return r->form & SLICE_CODED ? r->dictionary[r->values[place]] : r->same;
}

FUNCTION int index_size(uint32_t form)
{
    return form & DIAGONAL_FORM ? 0 : SLICE_INDEX_SIZE(form);
}

FUNCTION int step_bytes(uint32_t form)
{
    return SLICE_LANES * (index_size(form) + (form & SLICE_FULL ? (int)sizeof(real) : form & SLICE_CODED ? 1 : 0));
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

#endif

/* Packs the sliced layout: plan the slices, choose each one's encoding, then fill them. */
#include "core/matrix/slice_plan.h"

/* A CPU reads a value faster than it looks one up, until the matrix outgrows its caches. */
enum { CPU_LEAST_CODED_ENTRIES = 1 << 21 };
enum { MANY_GROUPS_PER_UNIT = 8 }; /* two waves of the kernel that has more registers */

static bool lies_along_diagonals(const packer *p, const row_slice *slice, slice_diagonal *out)
{
    return p->for_cpu && SLICE_ROWS(slice->shape) && !SLICE_ROW_LOG_LANES(slice->shape) &&
           find_diagonals(&(slice_rows){p->a, p->order + slice->row, SLICE_ROWS(slice->shape), p->col_place}, out);
}

static void choose_encoding(const packer *p, row_slice *slice)
{
    int32_t lowest = INT32_MAX, highest = 0;
    int code = 0;
    uint32_t form = 0;
    for (int k = 0; k < SLICE_ROWS(slice->shape); k++) {
        entry_range row = entries_of(p, slice, k);
        for (int64_t entry = row.first; entry < row.first + row.count; entry++) {
            double value = p->a->value ? p->a->value[entry] : 1;
            bool first = lowest == INT32_MAX;
            if (form != SLICE_FULL && (first || value_bits(value) != value_bits(p->codes->values[code]))) {
                code = dictionary_code(p->codes, value);
                form = code == NO_CODE ? SLICE_FULL : first ? 0 : p->varied_form;
            }
            int32_t column = column_of(p, entry);
            lowest = column < lowest ? column : lowest;
            highest = column > highest ? column : highest;
        }
    }
    bool wide = highest - lowest >= NARROW_PADDING;
    slice->base = wide || lowest > highest ? 0 : lowest;
    slice->shape |= (wide ? SLICE_WIDE : 0) | (form ? form : (uint32_t)code << SLICE_CODE_SHIFT);
    slice_diagonal diagonals[CPU_DEPTH];
    if (lies_along_diagonals(p, slice, diagonals))
        slice->base = ALONG_DIAGONALS;
}

static int64_t index_bytes(const row_slice *slice)
{
    if (slice->base == ALONG_DIAGONALS)
        return DIAGONALS_BYTES((int64_t)SLICE_STEPS(slice->shape));
    return (int64_t)SLICE_STEPS(slice->shape) * SLICE_LANES * SLICE_INDEX_SIZE(slice->shape);
}

static int64_t value_bytes(const packer *p, uint32_t shape)
{
    int64_t each = shape & SLICE_FULL ? type_size(p->precision) : shape & SLICE_CODED ? 1 : 0;
    return (int64_t)SLICE_STEPS(shape) * SLICE_LANES * each;
}

static void store_value(const packer *p, uint32_t shape, uint8_t *values, int64_t place, int64_t entry)
{
    if (shape & SLICE_CODED)
        values[place] = (uint8_t)dictionary_code(p->codes, p->a->value[entry]);
    else if (shape & SLICE_FULL && p->precision == CANTLE_FP64)
        ((double *)values)[place] = p->a->value[entry];
    else if (shape & SLICE_FULL)
        ((float *)values)[place] = (float)p->a->value[entry];
}

static void fill_with_indices(const packer *shared, const row_slice *stored, uint8_t *indices, uint8_t *values)
{
    const packer p = *shared; /* copies, which the byte stores cannot be taken to change */
    const row_slice slice = *stored;
    int log_lanes = (int)min_int(SLICE_ROW_LOG_LANES(slice.shape), SLICE_LOG_LANES);
    for (int k = 0; k < SLICE_ROWS(slice.shape); k++) {
        entry_range row = entries_of(&p, stored, k);
        for (int64_t n = 0; n < row.count; n++) {
            int64_t place = (n >> log_lanes) * SLICE_LANES + (k << log_lanes) + (n & ((1 << log_lanes) - 1));
            if (slice.shape & SLICE_WIDE)
                ((int32_t *)indices)[place] = column_of(&p, row.first + n);
            else
                ((uint16_t *)indices)[place] = (uint16_t)(column_of(&p, row.first + n) - slice.base);
            store_value(&p, slice.shape, values, place, row.first + n);
        }
    }
}

static void fill_along_diagonals(const packer *p, const row_slice *slice, slice_diagonal *diagonals, uint8_t *values)
{
    lies_along_diagonals(p, slice, diagonals);
    for (int lane = 0; lane < SLICE_ROWS(slice->shape); lane++) {
        int64_t entry = entries_of(p, slice, lane).first;
        for (int64_t step = 0; step < SLICE_STEPS(slice->shape); step++)
            if (diagonals[step].lanes >> lane & 1)
                store_value(p, slice->shape, values, step * SLICE_LANES + lane, entry++);
    }
}

static void fill_slice(const packer *p, const row_slice *slice, uint8_t *packed)
{
    uint8_t *indices = packed + (int64_t)slice->offset * SLICE_UNIT, *values = indices + index_bytes(slice);
    memset(indices, 0xff, (size_t)index_bytes(slice));
    memset(values, 0, (size_t)value_bytes(p, slice->shape));
    if (slice->base == ALONG_DIAGONALS)
        fill_along_diagonals(p, slice, (slice_diagonal *)indices, values);
    else
        fill_with_indices(p, slice, indices, values);
}

/* The size of all slices' data, or -1 past what their offsets reach. */
static int64_t place_slices(const packer *p)
{
    int64_t units = 0;
    for (int64_t k = 0; k < p->slice_count; k++) {
        row_slice *slice = &p->slices[k];
        slice->offset = (uint32_t)units;
        units += (index_bytes(slice) + value_bytes(p, slice->shape)) / SLICE_UNIT;
    }
    return units > UINT32_MAX ? -1 : units * SLICE_UNIT;
}

static int64_t bytes_with_full_values(const packer *p)
{
    int64_t bytes = 0;
    for (int64_t k = 0; k < p->slice_count; k++)
        bytes += index_bytes(&p->slices[k]) + value_bytes(p, p->slices[k].shape | SLICE_FULL);
    return bytes;
}

static bool start_packer(arena *memory, const matrix_source *source, packer *p)
{
    pool *staging = &memory->staging;
    p->a = source->entries;
    p->sorted = source->row_order;
    p->order = p->sorted ? source->row_order : order_in_windows(memory->device, p->a, staging, &p->moved);
    p->col_place = source->col_place;
    p->depth = slice_depth(memory->device, csr_nnz(p->a));
    p->for_cpu = device_is_host(memory->device);
    bool cached = p->for_cpu && max_int(csr_nnz(p->a), source->host_nnz) < CPU_LEAST_CODED_ENTRIES;
    p->varied_form = cached ? SLICE_FULL : SLICE_CODED;
    if (!p->order)
        return false;
    packer counted = *p;
    plan_slices(&counted);
    p->slices = POOL_ARRAY(staging, row_slice, counted.slice_count);
    p->pieces = POOL_ARRAY(staging, row_piece, counted.piece_count);
    p->codes = POOL_ARRAY(staging, dictionary, 1);
    return !staging->failed;
}

/* Windows were cut before any padding was known, and threads' shares must end where they do. */
static int64_t work_of(const packer *p, const row_slice *slice)
{
    int64_t work = slice->shape & SLICE_IS_PIECE ? 0 : ROW_COST * SLICE_ROWS(slice->shape);
    if (!p->moved)
        return work + (int64_t)SLICE_STEPS(slice->shape) * SLICE_LANES;
    for (int k = 0; k < SLICE_ROWS(slice->shape); k++)
        work += max_int(entries_of(p, slice, k).count, 0);
    return work;
}

static void request_work_before(arena *memory, const packer *p, buffer *target)
{
    int64_t *before = POOL_ZEROS(&memory->staging, int64_t, p->slice_count + 1);
    for (int64_t k = 0; before && k < p->slice_count; k++)
        before[k + 1] = before[k] + work_of(p, &p->slices[k]);
    arena_request(memory, target, CANTLE_INT64, p->slice_count + 1, before);
}

/* Only the solver sorts rows, and only its epilogues gain from more registers. */
static bool wants_lean_kernel(const packer *p, const cantle_device *device)
{
    int64_t many = (int64_t)MANY_GROUPS_PER_UNIT * GROUP_SLICES * device->traits.compute_units;
    return !p->for_cpu && (!p->sorted || p->slice_count > many);
}

/* Their walk reads x[0] for padding, and an empty x may have no address. */
static int64_t first_short_group(const packer *p)
{
    const row_slice *last = p->slices + p->slice_count;
    while (p->a->cols && last > p->slices && SLICE_STEPS(last[-1].shape) <= SHORT_STEPS &&
           !SLICE_ROW_LOG_LANES(last[-1].shape))
        last--;
    return divide_up(last - p->slices, GROUP_SLICES);
}

void request_slices(arena *memory, const matrix_source *source, matrix *out)
{
    packer p = {.precision = out->stored.precision};
    if (arena_must_stop(memory) || !start_packer(memory, source, &p) || arena_must_stop(memory))
        return;
    plan_slices(&p);
    sort_pieces_by_column(&p);
    dictionary_build(p.codes, p.a->value ? p.a->value : &(double){1}, p.a->value ? csr_nnz(p.a) : 1);
#pragma omp parallel for schedule(dynamic, 64) num_threads(threads_for(csr_nnz(p.a), memory->device->threads))
    for (int64_t k = 0; k < p.slice_count; k++)
        choose_encoding(&p, &p.slices[k]);
    int64_t bytes = place_slices(&p);
    uint8_t *packed = POOL_ARRAY(&memory->staging, uint8_t, bytes);
    if (!packed || arena_must_stop(memory))
        return;
#pragma omp parallel for schedule(dynamic, 64) num_threads(threads_for(csr_nnz(p.a), memory->device->threads))
    for (int64_t k = 0; k < p.slice_count; k++)
        fill_slice(&p, &p.slices[k], packed);

    matrix_args *arrays = &out->stored.arrays;
    out->stored.walk = wants_lean_kernel(&p, memory->device) ? WALK_MANY_SLICES : WALK_SLICES;
    arrays->units = p.slice_count;
    arrays->first_short = first_short_group(&p);
    request_table(memory, out, &arrays->slices, p.slice_count * (int64_t)sizeof *p.slices, p.slices);
    request_table(memory, out, &arrays->packed, bytes, packed);
    if (source->values_change)
        arena_reserve(memory, bytes_with_full_values(&p));
    request_reals(memory, out, &arrays->dictionary, DICTIONARY_SIZE, p.codes->values);
    request_pieces(memory, p.pieces, p.piece_count, out);
    if (p.for_cpu)
        request_work_before(memory, &p, &arrays->wide_start);
    if (p.moved)
        request_table(memory, out, &arrays->row_order, p.a->rows * (int64_t)sizeof *p.order, p.order);
}

/* The operator of one rank. Its lines that read no ghost come first, as a matrix of their own, which is multiplied
 * while the ghosts are on their way. */
#include "core/base/error.h"
#include "core/distributed/exchange.h"
#include "core/matrix/layouts.h"
#include "core/operator/operator.h"

#include <string.h>

/* Fewer are not worth a launch. It also tells an operation's arrays over the lines from its few scalars. */
enum { LEAST_INNER_LINES = 64 };

struct shared_side {
    exchange ghosts;
    int32_t own, inner_count, line_count;
    matrix inner;
    csr outer; /* the other lines, on the host */
};

/* Lists the inner lines and then the others, and returns the count of the first. */
static int32_t list_inner_first(const csr *lines, int32_t own, int32_t *listed)
{
    int32_t inner = 0;
    for (int32_t line = 0; line < lines->rows; line++)
        if (!reads_ghost(lines, line, own))
            listed[inner++] = line;
    for (int32_t line = 0, skipped = 0, next = inner; line < lines->rows; line++) {
        if (skipped < inner && listed[skipped] == line)
            skipped++;
        else
            listed[next++] = line;
    }
    return inner;
}

/* Sets the side's order, and the sources of its inner and outer lines but for their columns' places. */
static bool split_side(linear_operator *a, side_id side, const csr *lines, bool overlaps, pool *scratch, csr *inner,
                       matrix_source *inner_source)
{
    struct shared_side *shared = &a->shared[side];
    int32_t *listed = POOL_ARRAY(scratch, int32_t, lines->rows);
    int32_t count = listed && overlaps ? list_inner_first(lines, shared->own, listed) : 0;
    shared->line_count = lines->rows;
    shared->outer = *lines;
    a->sources[side].entries = &shared->outer;
    if (count < LEAST_INNER_LINES)
        return (a->sources[side].row_order = a->order[side] = order_for_slices(a->device, lines, &a->memory));

    if (!csr_reorder(lines, listed, NULL, a->device->threads, scratch, inner))
        return false;
    shared->outer = csr_lines_from(inner, count, scratch);
    shared->inner_count = inner->rows = count;
    inner->cols = shared->own; /* not even padding may read a ghost while it is on its way */
    if (!shared->outer.start)
        return false;
    const int32_t *first = order_for_slices(a->device, inner, scratch);
    const int32_t *second = order_for_slices(a->device, &shared->outer, scratch);
    a->order[side] = POOL_ARRAY(&a->memory, int32_t, lines->rows);
    if (!first || !second || !a->order[side])
        return false;
    for (int32_t k = 0; k < lines->rows; k++)
        a->order[side][k] = listed[k < count ? first[k] : count + second[k - count]];
    *inner_source = (matrix_source){.entries = inner, .row_order = first};
    a->sources[side].row_order = second;
    return true;
}

/* Ghosts stay where they are. */
static int32_t *place_elements(const int32_t *order, const halo *h, pool *owner)
{
    int32_t *place = POOL_ARRAY(owner, int32_t, (int64_t)h->own + h->ghosts);
    for (int32_t k = 0; place && k < h->own + h->ghosts; k++)
        place[k < h->own ? order[k] : k] = k;
    return place;
}

static cantle_status request_sides(arena *memory, const csr *by_row, const csr *by_col, matrix_format format,
                                   pool *scratch, linear_operator *out, cantle_error *error)
{
    const matrix_share *share = out->share;
    out->shared = POOL_ZEROS(&out->memory, struct shared_side, SIDE_COUNT);
    csr inner[SIDE_COUNT];
    matrix_source inner_sources[SIDE_COUNT] = {0};
    for (side_id side = 0; side < SIDE_COUNT; side++) {
        const halo *h = &share->halos[side];
        /* operator_measure builds each side as one matrix. */
        bool overlaps = format.variant != SPMV_MEASURE && h->ghosts + h->orders.rows;
        if (out->shared)
            out->shared[side].own = h->own;
        if (!out->shared || !split_side(out, side, side == ROWS ? by_row : by_col, overlaps, scratch, &inner[side],
                                        &inner_sources[side]))
            return OUT_OF_MEMORY(error, "ordering a matrix");
    }
    if (format.variant == SPMV_HEURISTIC || format.variant == SPMV_MEASURE)
        format.variant = SPMV_SLICED;
    for (side_id side = 0; side < SIDE_COUNT; side++) {
        struct shared_side *shared = &out->shared[side];
        const int32_t *place = place_elements(out->order[other_side(side)], &share->halos[side], &out->memory);
        if (!place)
            return OUT_OF_MEMORY(error, "ordering a matrix");
        out->sources[side].col_place = inner_sources[side].col_place = place;
        out->sources[side].host_nnz = inner_sources[side].host_nnz = csr_nnz(by_row) * out->group->channel->host_ranks;
        TRY(matrix_request(memory, &out->sources[side], format, &out->lines[side], error));
        if (shared->inner_count)
            TRY(matrix_request(memory, &inner_sources[side], format, &shared->inner, error));
        TRY(exchange_request(memory, &share->halos[side], place, format.precision, &shared->ghosts, error));
    }
    return CANTLE_OK;
}

int64_t operator_matrix_bytes(const linear_operator *a)
{
    int64_t bytes = a->lines[ROWS].bytes + a->lines[COLUMNS].bytes;
    for (side_id side = 0; a->shared && side < SIDE_COUNT; side++)
        bytes += a->shared[side].inner.bytes + a->shared[side].ghosts.orders.bytes;
    return bytes;
}

int64_t operator_sent_bytes(const linear_operator *a)
{
    return a->shared ? buffer_bytes(a->shared[ROWS].ghosts.sent) + buffer_bytes(a->shared[COLUMNS].ghosts.sent) : 0;
}

cantle_status shared_finish(linear_operator *a, side_id side, buffer x, cantle_error *error)
{
    return matrix_finish(a->device, &a->shared[side].inner, buffer_part(x, 0, a->shared[side].own), error);
}

void shared_release(linear_operator *a, side_id side)
{
    exchange_release(&a->shared[side].ghosts);
    matrix_release(a->device, &a->shared[side].inner);
}

static void skip_inner_lines(const struct shared_side *shared, buffer *array)
{
    if (array->count == shared->line_count)
        *array = buffer_part(*array, shared->inner_count, array->count - shared->inner_count);
}

static void fuse_outer_lines(const linear_operator *a, side_id side, buffer x, op_call op)
{
    any_args outer;
    char *field = memcpy(&outer, op.args, args_size(op));
    for (const char *letter = op.signature; *letter; field += field_size(*letter++))
        if (*letter == FIELD_ARRAY)
            skip_inner_lines(&a->shared[side], (buffer *)field);
    op.args = &outer;
    device_fused(a->device, &a->lines[side].stored, x, op, false);
}

/* A recording cannot hold an exchange. Only operator_measure makes one, to time this rank's own work. */
static void exchange_and_fuse(const linear_operator *a, side_id side, int fold, buffer x, op_call op)
{
    struct shared_side *shared = &a->shared[side];
    buffer extended = buffer_part(x, 0, a->lines[side].stored.cols);
    buffer ghosts = buffer_part(x, shared->own, extended.count - shared->own);
    bool exchanges = !a->device->recording;
    if (exchanges)
        exchange_begin(&shared->ghosts, fold, x, ghosts);
    if (shared->inner_count)
        device_fused(a->device, &shared->inner.stored, buffer_part(x, 0, shared->own), op, false);
    if (exchanges)
        exchange_end(&shared->ghosts, ghosts);
    fuse_outer_lines(a, side, extended, op);
}

static void shared_product(const linear_operator *a, side_id side, buffer x, op_call op, bool early)
{
    exchange_and_fuse(a, side, FOLD_PRODUCT, x, op);
}

/* FOLD_LOG reads no ghost, so the partial sums are added by a product with zeros in all other places. */
static void shared_fold(const linear_operator *a, side_id side, int fold, buffer x, buffer y)
{
    exchange_and_fuse(a, side, fold, x, OP(fold_rows, y, fold));
    if (fold != FOLD_LOG)
        return;
    device_fill(a->device, x, 0);
    fuse_outer_lines(a, side, buffer_part(x, 0, a->lines[side].stored.cols), OP(scale_add, y, 1, 1));
}

cantle_status shared_request(arena *memory, const csr *by_row, const csr *by_col, matrix_format format,
                             linear_operator *out, cantle_error *error)
{
    static const operator_ops on_ranks = {shared_product, shared_fold, map_own_lines};
    out->ops = &on_ranks;
    out->group = out->share->group;
    SCRATCH_POOL(scratch); /* a reordered matrix is copied by its request, so this need not last until the commit */
    return request_sides(memory, by_row, by_col, format, &scratch, out, error);
}

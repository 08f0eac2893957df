#include "core/matrix/spmm.h"

#include "core/error.h"
#include "core/parallel.h"

enum {
    SHORTEST_SEGMENT = 32,
    LONGEST_SEGMENT = 512,
    CPU_SEGMENT = 4096,
    LANES_PER_UNIT = 4096, /* that fill a compute unit twice */
    JOINED_AT_ONCE = 64,
    BANDS = 64,
    SHELVES = BANDS + MAX_SPMM_PASSES
};

/* A row may be as long as a thread's fair share of the work. */
static int64_t longest_whole_row(const cantle_device *device, const device_matrix *a, int64_t columns)
{
    if (!device->traits.is_gpu)
        return CPU_SEGMENT;
    int64_t lanes = divide_up(columns * type_size(a->precision), PACK_BYTES);
    int64_t share = a->nnz / device->traits.compute_units * min_int(lanes, LANES_PER_UNIT) / LANES_PER_UNIT;
    return min_int(max_int(share, SHORTEST_SEGMENT), LONGEST_SEGMENT);
}

/* Each pass has a shelf, but the first has one for each band of a row. Segments that run side by side then tend to read
 * the same rows of X. */
typedef struct {
    row_segment *segments; /* NULL while counting */
    int64_t next[SHELVES]; /* where each shelf's next segment goes */
    int64_t partials;
} segment_list;

static int first_shelf(int pass)
{
    return pass ? BANDS + pass - 1 : 0;
}

static void add_segment(segment_list *list, int64_t shelf, int64_t first, int64_t count, int64_t target)
{
    if (list->segments)
        list->segments[list->next[shelf]] = (row_segment){first, (int32_t)count, (int32_t)target};
    list->next[shelf]++;
}

static void cut_row(segment_list *list, int32_t row, int64_t first, int64_t count, int64_t most)
{
    int pass = 0;
    for (; count > most; pass++, most = JOINED_AT_ONCE) {
        int64_t parts = divide_up(count, most);
        for (int64_t k = 0; k < parts; k++) {
            int64_t skipped = share_start(count, k, parts);
            add_segment(list, pass ? first_shelf(pass) : k * BANDS / parts, first + skipped,
                        share_start(count, k + 1, parts) - skipped, ~(list->partials + k));
        }
        first = list->partials;
        count = parts;
        list->partials += parts;
    }
    add_segment(list, first_shelf(pass), first, count, row);
}

static void cut_long_rows(const csr *rows, int64_t longest, segment_list *list)
{
    for (int32_t row = 0; row < rows->rows; row++)
        if (csr_length(rows, row) > longest)
            cut_row(list, row, rows->start[row], csr_length(rows, row), longest);
}

cantle_status spmm_prepare(cantle_device *device, const device_matrix *a, const csr *rows, buffer x, buffer y,
                           int64_t columns, spmm_plan *out, cantle_error *error)
{
    *out = (spmm_plan){a, columns, longest_whole_row(device, a, columns), .memory = {.device = device}};
    if (a->vendor_plan)
        return device->backend->vendor->plan(device->queue, a, x, y, columns, &out->vendor_plan, error);
    segment_list counted = {0}, list = {0};
    cut_long_rows(rows, out->longest, &counted);
    for (int shelf = 1; shelf < SHELVES; shelf++)
        list.next[shelf] = list.next[shelf - 1] + counted.next[shelf - 1];
    for (; counted.next[first_shelf(out->passes)] || !out->passes; out->passes++)
        out->pass_start[out->passes + 1] = list.next[first_shelf(out->passes + 1)];
    int64_t count = out->pass_start[out->passes];
    list.segments = POOL_ARRAY(&out->memory.staging, row_segment, count);
    if (!list.segments)
        return OUT_OF_MEMORY(error, "a dense product");
    cut_long_rows(rows, out->longest, &list);
    arena_request(&out->memory, &out->segments, CANTLE_INT64, 2 * count, list.segments);
    arena_request(&out->memory, &out->partial, a->precision, list.partials * columns, NULL);
    return arena_commit(&out->memory, error);
}

static bool starts_a_pack(const cantle_device *device, buffer array)
{
    return (device->backend->opaque_blocks ? (uintptr_t)array.offset : (uintptr_t)buffer_address(array)) % PACK_BYTES ==
           0;
}

/* A CPU's thread takes whole rows of X and Y. A GPU's takes a pack where they are aligned, and else one column. */
static void share_columns(const cantle_device *device, spmm_args *args)
{
    int64_t pack = PACK_BYTES / type_size(args->y.type);
    bool aligned = args->columns % pack == 0 && starts_a_pack(device, args->x) && starts_a_pack(device, args->y);
    args->width = device_is_host(device) ? args->columns : aligned ? pack : 1;
    while (args->width << args->log_lanes < args->columns)
        args->log_lanes++;
}

void spmm_multiply(const spmm_plan *plan, double alpha, buffer x, double beta, buffer y)
{
    cantle_device *device = plan->memory.device;
    if (plan->vendor_plan) {
        device_vendor_multiply(device, plan->vendor_plan, x, &(scale_add_args){y, alpha, beta});
        return;
    }
    const matrix_args *arrays = &plan->a->arrays;
    spmm_args args = {arrays->start,
                      arrays->wide_start,
                      arrays->index,
                      arrays->value,
                      .x = x,
                      .y = y,
                      .partial = plan->partial,
                      .longest = plan->longest,
                      .columns = plan->columns,
                      .alpha = alpha,
                      .beta = beta};
    share_columns(device, &args);
    for (int pass = 0; pass < plan->passes; pass++) {
        args.segment_count = plan->pass_start[pass + 1] - plan->pass_start[pass];
        args.segments = buffer_part(plan->segments, 2 * plan->pass_start[pass], 2 * args.segment_count);
        int64_t units = args.segment_count + (pass ? 0 : plan->a->rows);
        device_map(device, (buffer){.count = units << args.log_lanes, .type = y.type}, OP_spmm, &args);
        args.index = (buffer){0};
        args.x = plan->partial;
    }
}

void spmm_release(spmm_plan *plan)
{
    cantle_device *device = plan->memory.device;
    if (plan->vendor_plan)
        device->backend->vendor->forget(device->queue, plan->vendor_plan);
    arena_release(&plan->memory);
}

#include "solver/batch/tiled_operator.h"

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/matrix/layouts.h"

#include <math.h>
#include <string.h>

enum { GPU_TILE_LOG_WIDTH = 5 };

#define LIST_TILED(with, name, totals) [OP_##name] = {OP_tiled_##name, SIGNATURE(tiled_##name), NULL},
static const op_call tiled_ops[OP_ROOM] = {TILED_EPILOGUES(LIST_TILED, ) TILED_MAPS(LIST_TILED, )};

static int tile_log_width(const cantle_device *device, int64_t members)
{
    return device_is_host(device) ? CPU_TILE_LOG_WIDTH : log_to_hold(members, GPU_TILE_LOG_WIDTH);
}

int64_t tile_width(const cantle_device *device, int64_t members)
{
    return 1 << tile_log_width(device, members);
}

/* A thread sums a run of lines, and then one joins the runs: both chains of loads are short. */
static int64_t summed_run(int64_t length)
{
    return 4 + (int64_t)sqrt((double)length) / 4;
}

/* The last few members of a GPU's tile take only as many threads as they need. */
static tiling_args tiling_of(const tiled_operator *a, int64_t units, int64_t length)
{
    int log_lanes = device_is_host(a->base.device) ? 0 : log_to_hold(a->end - a->first, a->log_width);
    return (tiling_args){a->log_width, log_lanes, a->first >> a->log_width, a->end, units, length};
}

/* The arguments of `op` begin with a tiling. */
static void launch(const tiled_operator *a, op_call op)
{
    tiling_args tiling;
    memcpy(&tiling, op.args, sizeof tiling);
    int64_t count = divide_up(a->end - a->first, 1 << a->log_width) * tiling.units << tiling.log_lanes;
    device_map(a->base.device, (buffer){.count = count, .type = a->unit_totals.type}, op);
}

/* The tiled form of an operation takes `head`, the arguments of its kind, and then the usual ones. */
static void launch_tiled(const tiled_operator *a, const void *head, size_t head_size, op_call usual)
{
    any_args all;
    memcpy(&all, head, head_size);
    memcpy((char *)&all + head_size, usual.args, args_size(usual));
    launch(a, (op_call){tiled_ops[usual.id].id, tiled_ops[usual.id].signature, &all});
}

/* The fields of a tiling, to begin a longer list. */
#define TILING(t) (t).log_width, (t).log_lanes, (t).first_tile, (t).members, (t).units, (t).length

static void multiply(const tiled_operator *a, side_id side, buffer values, buffer x, op_call op)
{
    const spmm_plan *plan = &a->plans[side];
    const matrix_args *arrays = &plan->a->stored.arrays;
    int64_t partial_length = plan->partial.count / a->capacity;
    for (int pass = 0; pass < plan->cut.passes; pass++) {
        int64_t segments = plan->cut.pass_start[pass + 1] - plan->cut.pass_start[pass];
        tiling_args tiling = tiling_of(a, segments + (pass ? 0 : plan->a->stored.rows), plan->a->stored.rows);
        tiled_product_args product = {TILING(tiling),
                                      arrays->start,
                                      arrays->wide_start,
                                      pass ? (buffer){0} : arrays->index,
                                      values,
                                      buffer_part(plan->segments, 2 * plan->cut.pass_start[pass], 2 * segments),
                                      pass ? plan->partial : x,
                                      plan->partial,
                                      segments,
                                      plan->longest,
                                      pass ? partial_length : plan->a->stored.cols,
                                      partial_length};
        launch_tiled(a, &product, sizeof product, op);
    }
}

static void tiled_product(const linear_operator *a, side_id side, buffer x, op_call op, bool early)
{
    multiply((const tiled_operator *)a, side, a->lines[side].stored.arrays.value, x, op);
}

static void tiled_magnitudes(const linear_operator *base, side_id side, int fold, buffer x, buffer y)
{
    const tiled_operator *a = (const tiled_operator *)base;
    multiply(a, side, a->magnitudes[side], x, OP(scale_add, y, 1, 0));
}

static void tiled_map(const linear_operator *base, side_id side, op_call op, int sums, buffer totals)
{
    const tiled_operator *a = (const tiled_operator *)base;
    int64_t length = a->base.line_count[side];
    int64_t run = totals.count || device_is_host(a->base.device) ? summed_run(length) : 1;
    tiling_args tiling = tiling_of(a, divide_up(length, run), length);
    tiled_map_args map = {TILING(tiling), a->unit_totals, a->marks, a->mark, run};
    launch_tiled(a, &map, sizeof map, op);
    if (!totals.count)
        return;
    tiling = tiling_of(a, totals.count, tiling.units);
    join_member_totals_args join = {TILING(tiling), a->unit_totals, totals, sums};
    launch(a, OP_WITH(join_member_totals, &join));
}

void tiles_spread(const tiled_operator *a, side_id side, buffer from, int64_t stride, buffer to)
{
    tiling_args tiling = tiling_of(a, a->base.line_count[side], a->base.line_count[side]);
    spread_members_args spread = {TILING(tiling), from, .stride = stride};
    *(to.type == from.type ? &spread.to : &spread.to_floats) = to;
    launch(a, OP_WITH(spread_members, &spread));
}

void tiles_collect(const tiled_operator *a, side_id side, buffer listed, buffer from, buffer to, int64_t stride)
{
    int64_t length = a->base.line_count[side];
    device_map(a->base.device, (buffer){.count = listed.count * length, .type = from.type},
               OP(collect_members, listed, from, to, a->log_width, length, stride));
}

static void request_magnitudes(arena *memory, const csr *lines, side_id side, tiled_operator *out)
{
    double *magnitudes = POOL_ARRAY(&memory->staging, double, csr_nnz(lines));
    if (!magnitudes)
        return;
    for (int64_t k = 0; k < csr_nnz(lines); k++)
        magnitudes[k] = fabs(lines->value[k]);
    matrix uncounted = out->base.lines[side];
    request_reals(memory, &uncounted, &out->magnitudes[side], csr_nnz(lines), magnitudes);
}

cantle_status tiles_request(arena *memory, const csr *const lines[SIDE_COUNT], cantle_type precision, int64_t members,
                            tiled_operator *out, cantle_error *error)
{
    static const operator_ops on_tiles = {tiled_product, tiled_magnitudes, tiled_map};
    out->base = (linear_operator){&on_tiles, memory->device, .line_count = {lines[0]->rows, lines[1]->rows}};
    out->log_width = tile_log_width(out->base.device, members);
    out->capacity = divide_up(members, 1 << out->log_width) << out->log_width;
    int64_t units = 0;
    for (side_id side = 0; side < SIDE_COUNT; side++) {
        TRY(matrix_request(memory, &(matrix_source){.entries = lines[side]},
                           (matrix_format){SPMV_SCALAR, precision, false}, &out->base.lines[side], error));
        request_magnitudes(memory, lines[side], side, out);
        units = max_int(units, divide_up(lines[side]->rows, summed_run(lines[side]->rows)));
    }
    arena_request(memory, &out->unit_totals, precision, out->capacity * units * MAX_TOTALS, NULL);
    arena_request(memory, &out->marks, CANTLE_INT32, out->capacity, NULL);
    return CANTLE_OK;
}

cantle_status tiles_finish(tiled_operator *a, const csr *const lines[SIDE_COUNT], cantle_error *error)
{
    for (side_id side = 0; side < SIDE_COUNT; side++) {
        TRY(spmm_prepare_without_teams(a->base.device, &a->base.lines[side], lines[side], a->capacity, &a->plans[side],
                                       error));
        if (a->plans[side].partial.count > INT32_MAX)
            return FAIL(error, CANTLE_NO_MEMORY, "too many vectors for one product");
    }
    return CANTLE_OK;
}

void tiles_release(tiled_operator *a)
{
    for (side_id side = 0; side < SIDE_COUNT; side++)
        if (a->plans[side].a)
            spmm_release(&a->plans[side]);
    *a = (tiled_operator){0};
}

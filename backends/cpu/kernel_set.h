/* Joins the walks to the operations. KERNEL_SET names this compilation's table. */
#include "backends/cpu/kernels.h"

#include "backends/cpu/walks.h"

typedef struct {
    int (*fold)(const void *view);
    void (*finish)(const void *view, const int32_t *row_order, const row_run *run);
} epilogue;

#define DEFINE_EPILOGUE(name) \
    static int fold_of_##name(const void *view) \
    { \
        return name##_fold(view); \
    } \
    static void finish_##name(const void *view, const int32_t *row_order, const row_run *run) \
    { \
        const name##_view op = *(const name##_view *)view; \
        const int32_t first = run->first, count = run->count; \
        if (row_order) { \
            for (int32_t k = 0; k < count; k++) \
                name##_finish(&op, name##_load(&op, row_order[first + k]), row_order[first + k], run->sum[k]); \
            return; \
        } \
        _Pragma("GCC ivdep") for (int32_t k = 0; k < count; k++) \
            name##_finish(&op, name##_load(&op, first + k), first + k, run->sum[k]); \
    }
EPILOGUES(DEFINE_EPILOGUE)

#define LIST_EPILOGUE(name) [OP_##name] = {fold_of_##name, finish_##name},
static const epilogue epilogues[] = {EPILOGUES(LIST_EPILOGUE)};

FUNCTION void walk_share(const matrix_view *a, walk_id walk, int fold, const epilogue *end, const void *op, int part,
                         int parts)
{
    row_run run;
    for (int64_t unit = first_unit(a, walk, part, parts), last = first_unit(a, walk, part + 1, parts); unit < last;
         unit++) {
        walk_unit(a, walk, fold, unit, &run);
        end->finish(op, a->row_order, &run);
    }
}

static void product(int walk, int id, const void *where, const void *op, int part, int parts)
{
    const matrix_view a = *(const matrix_view *)where;
    int fold = epilogues[id].fold(op);
    if (fold == FOLD_PRODUCT)
        walk_share(&a, walk, FOLD_PRODUCT, &epilogues[id], op, part, parts);
    else if (fold == FOLD_PATTERN)
        walk_share(&a, walk, FOLD_PATTERN, &epilogues[id], op, part, parts);
    else
        walk_share(&a, walk, fold, &epilogues[id], op, part, parts);
}

#define DEFINE_MAP(name, total_count) \
    static void map_##name(const void *view, const span_view *span, int64_t group) \
    { \
        const name##_view op = *(const name##_view *)view; \
        real totals[MAX_TOTALS] = {0}; \
        int64_t end = share_start(span->count, group + 1, span->groups); \
        for (int64_t i = share_start(span->count, group, span->groups); i < end; i++) \
            name##_apply(&op, i, totals); \
        for (int k = 0; k < (total_count); k++) \
            span->partial[k * span->groups + group] = totals[k]; \
    }
MAPS(DEFINE_MAP)

#define LIST_MAP(name, total_count) [OP_##name] = map_##name,
static void (*const maps[])(const void *view, const span_view *span, int64_t group) = {MAPS(LIST_MAP)};

static void map(int walk, int id, const void *where, const void *op, int part, int parts)
{
    const span_view *span = where;
    for (int64_t group = share_start(span->groups, part, parts); group < share_start(span->groups, part + 1, parts);
         group++)
        maps[id](op, span, group);
}

#define COUNT_TOTALS(name, total_count) [OP_##name] = (total_count),
static const int total_counts[] = {MAPS(COUNT_TOTALS)};

static void total(int walk, int id, const void *where, const void *op, int part, int parts)
{
    const span_view *span = where;
    for (int k = part; k < total_counts[id]; k += parts) {
        real joined = 0;
        for (int64_t group = 0; group < span->groups; group++)
            joined = fold_join(total_fold(span, k), joined, span->partial[k * span->groups + group]);
        span->totals[k] = joined;
    }
}

const cpu_kernels KERNEL_SET = {product, map, total};

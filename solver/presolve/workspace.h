/* The LP while it is being reduced. Rows and columns keep their numbers and the matrix is not copied: the entries of a
 * removed line stay in the lines that cross it, and a line whose values change gets a new version beside the old.
 * The first touch of a page costs more than a pass over it, so arrays are filled only once they are needed, and those
 * that have served are used again. */
#ifndef CANTLE_SOLVER_PRESOLVE_WORKSPACE_H
#define CANTLE_SOLVER_PRESOLVE_WORKSPACE_H

#include "solver/lp/lp.h"
#include "solver/presolve/bitset.h"
#include "solver/presolve/interval.h"

/* Sorted entries, some of which may lie in removed lines. They never change, so a step can refer to them. */
typedef struct {
    const int32_t *index;
    const double *value;
    int32_t length;
} line;

typedef struct {
    int32_t index;
    double value;
} entry;

enum { REMOVED = -1 };

/* Each pass looks only at the lines that have changed since it last ran. */
typedef enum {
    PASS_BOUNDS,
    PASS_SUBSTITUTION,
    PASS_SLACKS,
    PASS_PARALLEL,
    PASS_IMPLYING,
    PASS_IMPLIED,
    PASS_COUNT
} pass;

/* An array that grows. */
typedef struct {
    void *data;
    int64_t bytes, capacity;
} buffer;

/* The rows, or the columns. */
typedef struct {
    const csr *original;
    int32_t size, live;
    const double *lower, *upper; /* a removed column has [0, 0], so most sums need not skip it */
    double *own_lower, *own_upper;
    int32_t *count;   /* of entries in live lines, or REMOVED */
    int32_t *version; /* 0 for the original's entries; NULL while all are */
    bitset alive;     /* what the counts also say, but small enough to stay in cache */
    buffer versions;  /* of `line` */
    bitset changed;   /* since any pass last ran */
    bitset pending[PASS_COUNT];
    bitset found;     /* what the latest screening found */
    uint8_t *verdict; /* and why */
    bitset held;      /* lines that a pass has set aside; empty between passes */
    bitset altered;   /* lines whose multiplier or reduced cost no longer rests on a bound of their own, or of 0 */
    uint64_t *hash;   /* NULL until a pass needs it */
} axis;

typedef enum { STILL_OPEN, NO_SOLUTION, MEMORY_RAN_OUT } outcome;

typedef struct {
    char *first;
    int64_t bytes;
} span;

enum { MOST_SPARES = 16, MOST_STEP_TYPES = 16 };

typedef struct {
    pool memory;
    span fresh; /* the rest of the block that workspace_take divides */
    span spares[MOST_SPARES];
    int spare_count;
    int64_t block_bytes;
    int threads;
    bool reusable;
    bool thorough;     /* every search is made, whatever a sample of the lines promises */
    bool owns_vectors; /* until then bounds and costs are the original's, and `own_cost` to `shifts` are not set */
    outcome outcome;

    axis rows, cols;
    csr quadratic;      /* the original's. Its columns leave only by being fixed. */
    const double *cost; /* a removed column keeps its last */
    double *own_cost;
    double (*magnification)[2]; /* of the lower and upper end; see magnification.h */
    double *shifts;             /* the largest term that each row's bounds have taken in, or its typical size */
    const double *row_factors;  /* with the next, as in presolve_settings */
    double typical_bound;
    bool has_steep_chain; /* of rows that pin to zero */
    double offset;
    int64_t nnz;

    int32_t *short_rows; /* a stack of rows with at most one entry */
    int32_t short_row_count;
    bitset stacked;
    bitset narrowed; /* columns whose rows have yet to be marked as changed */
    bitset hosts;    /* rows that have held a singleton column */

    buffer scratch; /* for the pass in progress */
    buffer additions, sorted_additions;
    int64_t rewritten; /* entries in all new versions */
    const struct step_type *step_types[MOST_STEP_TYPES];
    buffer step_tags, step_data; /* a tag is a byte that indexes the types */
    int64_t effort;              /* roughly, the entries and lines visited */
} workspace;

/* False when memory ran out. Release w->memory either way. */
bool workspace_init(workspace *w, const lp_problem *lp, int threads);
/* Takes the bounds and costs of `lp`, with every line live and no step recorded. */
void workspace_load(workspace *w, const lp_problem *lp);

void copy_original_vectors(workspace *w);

/* Must come before any change to bounds, costs, magnifications or shifts. */
static inline void own_vectors(workspace *w)
{
    if (!w->owns_vectors)
        copy_original_vectors(w);
}

/* These leave to workspace_take the memory that only the passes need, and then that of the bounds. */
void recycle_scratch(workspace *w);
void recycle_bounds(workspace *w);

/* These set w->outcome and return NULL when memory ran out. */
void *workspace_take(workspace *w, int64_t count, size_t size);
void *buffer_grow(workspace *w, buffer *b, int64_t bytes);
/* Room in w->scratch, whose content is lost. */
void *take_scratch(workspace *w, int64_t bytes);
#define TAKE(w, type, count) ((type *)workspace_take(w, count, sizeof(type)))

static inline void *buffer_extend(workspace *w, buffer *b, int64_t bytes)
{
    if (b->bytes + bytes > b->capacity && !buffer_grow(w, b, b->bytes + bytes))
        return NULL;
    b->bytes += bytes;
    return (char *)b->data + b->bytes - bytes;
}

static inline void declare_no_solution(workspace *w)
{
    if (w->outcome == STILL_OPEN)
        w->outcome = NO_SOLUTION;
}

static inline bool is_live(const axis *a, int32_t i)
{
    return bitset_has(a->alive, i);
}

static inline interval bounds_of(const axis *a, int32_t i)
{
    return (interval){a->lower[i], a->upper[i]};
}

static inline void set_bounds(workspace *w, axis *a, int32_t i, interval bounds)
{
    own_vectors(w);
    a->own_lower[i] = bounds.lower;
    a->own_upper[i] = bounds.upper;
}

static inline void add_to_cost(workspace *w, int32_t col, double term)
{
    own_vectors(w);
    w->own_cost[col] = clean_sum(w->cost[col], term);
}

static inline double shift_of(const workspace *w, int32_t row)
{
    if (w->owns_vectors)
        return w->shifts[row];
    return w->row_factors ? w->typical_bound / w->row_factors[row] : 1;
}

static inline void note_shift(workspace *w, int32_t row, double term)
{
    own_vectors(w);
    w->shifts[row] = greater(w->shifts[row], fabs(term));
}

static inline bool is_linear(const workspace *w, int32_t col)
{
    return quadratic_length(&w->quadratic, col) == 0;
}

static inline line line_version(const axis *a, int32_t i, int32_t version)
{
    if (version)
        return ((const line *)a->versions.data)[version - 1];
    int64_t start = a->original->start[i];
    return (line){a->original->index + start, a->original->value + start, (int32_t)csr_length(a->original, i)};
}

static inline int32_t version_of(const axis *a, int32_t i)
{
    return a->version ? a->version[i] : 0;
}

static inline line line_of(const axis *a, int32_t i)
{
    return line_version(a, i, version_of(a, i));
}

/* Acting on a line waits for one cache miss after another. Taken step by step for a batch of lines, those overlap. */
enum { BATCH = 32 };

/* GCC takes a function that only prefetches for one with no effect, and drops the calls that it has not inlined. */
#define PREFETCHER __attribute__((always_inline)) static inline

PREFETCHER void prefetch_lines(const axis *a, const int32_t *lines, int count)
{
    for (int b = 0; b < count; b++) {
        line entries = line_of(a, lines[b]);
        __builtin_prefetch(entries.index);
        __builtin_prefetch(entries.value);
    }
}

PREFETCHER void prefetch_state(const axis *a, int32_t i)
{
    __builtin_prefetch(&a->count[i]);
    __builtin_prefetch(&a->lower[i]);
    __builtin_prefetch(&a->upper[i]);
}

/* The first position from `k` on whose entry lies in a live line of `across`, or the length. */
static inline int32_t next_live(line l, const axis *across, int32_t k)
{
    while (k < l.length && !is_live(across, l.index[k]))
        k++;
    return k;
}

#define FOR_LIVE(k, l, across) \
    for (int32_t k = next_live(l, across, 0); (k) < (l).length; (k) = next_live(l, across, (k) + 1))

/* The line must have one. */
static inline entry first_entry(line l, const axis *across)
{
    int32_t k = next_live(l, across, 0);
    return (entry){l.index[k], l.value[k]};
}

static inline double line_dot(line l, const double *vector)
{
    double sum = 0;
    for (int32_t k = 0; k < l.length; k++)
        sum += l.value[k] * vector[l.index[k]];
    return sum;
}

/* Marks a row as changed, and stacks it if it is short. */
static inline void touch_row(workspace *w, int32_t row)
{
    bitset_add(w->rows.changed, row);
    if (w->rows.count[row] <= 1 && !bitset_has(w->stacked, row)) {
        bitset_add(w->stacked, row);
        w->short_rows[w->short_row_count++] = row;
    }
}

void remove_row(workspace *w, int32_t row);
/* Leaves `value` times the column in the rows' bounds, the offset, and the costs of those that Q couples to it. */
void remove_column(workspace *w, int32_t col, double value);

/* Intersects a line's bounds with `limits`. Returns the ends that moved, and infinity for the others. `terms` is as for
 * exceeds. */
interval narrow(workspace *w, axis *a, int32_t i, interval limits, double terms);
/* The limits follow from `row`. */
interval narrow_column(workspace *w, int32_t row, entry column, interval limits);
/* Gives a row other bounds, which its columns must hear of if that changes which are finite. */
void set_row_bounds(workspace *w, int32_t row, interval bounds);

#endif

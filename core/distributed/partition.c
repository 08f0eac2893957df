/* Models are written in loops over periods, scenarios or commodities, so their own order holds their structure. One
 * side leads: it is cut in that order into runs of equal work. Each line of the other side follows its entries, or else
 * fills a gap. Both sides are tried as the leader, and then follow each other in turn for as long as that cuts the
 * traffic. No rank sees all the entries. */
#include "core/distributed/share.h"

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/ops/layout.h"

#include <math.h>
#include <string.h>

#define FIRM_SHARE 0.6      /* of a line's pull, which ties it to one rank */
#define OVERLOAD 1.03       /* that a rank may take on, to keep lines with their entries */
#define SLIGHT_TRAFFIC 0.02 /* values an entry, which are not worth more passes */
#define WORTHWHILE_FALL 0.9
#define LEAST_PULL 1e-6 /* so that it survives beside the rank in a mark */
enum { LOOSE = -1, TALLY_GAP = 32 /* keeps two threads' tallies off one cache line */ };

typedef struct {
    cantle_group *group;
    const csr *lines;
    const matrix_share *given;
    int threads;
    pool *memory;
    double *notes[SIDE_COUNT]; /* room for a number a line */
} partitioner;

typedef struct {
    int32_t *ranks[SIDE_COUNT];
    double traffic; /* an estimate, in values for each product */
} candidate;

static int64_t work_of(const csr *lines, int32_t line)
{
    return csr_length(lines, line) + ROW_COST;
}

static cantle_status cut_in_order(const partitioner *p, const csr *lines, int32_t *ranks, cantle_error *error)
{
    const int64_t *firsts = NULL;
    TRY(number_items(p->group, csr_nnz(lines) + ROW_COST * (int64_t)lines->rows, p->memory, &firsts, error));
    double before = (double)firsts[p->group->rank], ranks_per_work = p->group->size / (double)firsts[p->group->size];
    for (int32_t line = 0; line < lines->rows; line++) {
        double work = (double)work_of(lines, line);
        ranks[line] = (int32_t)((before + work / 2) * ranks_per_work);
        before += work;
    }
    return CANTLE_OK;
}

/* One number tells a line's rank and, in its fraction, half of its pull on the lines that read it. */
static double mark(int32_t rank, double pull)
{
    return rank + 0.5 * fmax(pull, LEAST_PULL);
}

/* How hard each rank pulls one line. */
typedef struct {
    int32_t own; /* the line's rank so far */
    int64_t length;
    int count;
    int32_t *ranks; /* those that do */
    double *pulls;  /* by rank; all zeros between lines */
} tally;

static double favourite_of(const tally *t)
{
    int32_t favourite = LOOSE;
    double hardest = 0, whole = 0;
    for (int k = 0; k < t->count; k++) {
        double pull = t->pulls[t->ranks[k]];
        whole += pull;
        if (pull > hardest)
            hardest = pull, favourite = t->ranks[k];
    }
    return hardest >= FIRM_SHARE * whole ? favourite : LOOSE;
}

/* A line is copied once to each rank that reads it, and the readers there share the cost. */
static double cost_to_readers(const tally *t)
{
    return mark(t->own, t->length ? t->count / (double)t->length : 1);
}

/* Another rank sends a line copies, or else one sum. */
static double values_needed(const tally *t)
{
    double values = 0;
    for (int k = 0; k < t->count; k++)
        values += t->ranks[k] == t->own ? 0 : t->pulls[t->ranks[k]] < 1 ? t->pulls[t->ranks[k]] : 1;
    return values;
}

static void tally_line(const csr *lines, int32_t line, const double *marks, tally *t)
{
    while (t->count)
        t->pulls[t->ranks[--t->count]] = 0;
    t->length = csr_length(lines, line);
    for (int64_t k = lines->start[line]; k < lines->start[line + 1]; k++) {
        double marked = marks[lines->index[k]];
        int32_t rank = (int32_t)marked;
        if (t->pulls[rank] == 0)
            t->ranks[t->count++] = rank;
        t->pulls[rank] += 2 * (marked - rank);
    }
}

/* Sets each line's note on `side` to the verdict on its tally. The other side's notes are marks. */
static cantle_status judge_lines(const partitioner *p, const candidate *c, side_id side,
                                 double (*verdict)(const tally *), cantle_error *error)
{
    const csr *lines = &p->lines[side];
    const double *marks = share_extend(p->given, side, p->notes[other_side(side)]);
    int parts = threads_for(csr_nnz(lines), p->threads);
    int64_t stride = p->group->size + TALLY_GAP;
    int32_t *ranks = POOL_ARRAY(p->memory, int32_t, parts * stride);
    double *pulls = POOL_ZEROS(p->memory, double, parts *stride);
    if (!ranks || !pulls)
        return OUT_OF_MEMORY(error, "a partition");
    TRY(group_status(p->group, error));
#pragma omp parallel for num_threads(parts)
    for (int part = 0; part < parts; part++) {
        tally t = {.ranks = ranks + part * stride, .pulls = pulls + part * stride};
        for (int32_t line = csr_share_start(lines, part, parts), end = csr_share_start(lines, part + 1, parts);
             line < end; line++) {
            tally_line(lines, line, marks, &t);
            t.own = c->ranks[side][line];
            p->notes[side][line] = verdict(&t);
        }
    }
    return CANTLE_OK;
}

/* Sets loose what a rank cannot take, and finds the room that each has left then. Returns the work that is loose. */
static double shed_overload(const partitioner *p, const csr *lines, int32_t *ranks, double *quota, double *room)
{
    int size = p->group->size;
    double work = (double)csr_nnz(lines) + ROW_COST * (double)lines->rows, fair = group_sum(p->group, work) / size;
    for (int32_t line = 0; line < lines->rows; line++)
        if (ranks[line] != LOOSE)
            room[ranks[line]] = quota[ranks[line]] += (double)work_of(lines, line);
    group_join(p->group, room, size, ALL_SUMS);
    for (int rank = 0; rank < size; rank++) {
        if (room[rank] > OVERLOAD * fair)
            quota[rank] *= OVERLOAD * fair / room[rank];
        room[rank] = fmax(fair - room[rank], 0);
    }
    for (int32_t line = 0; line < lines->rows; line++) {
        if (ranks[line] != LOOSE && quota[ranks[line]] > 0) {
            quota[ranks[line]] -= (double)work_of(lines, line);
            work -= (double)work_of(lines, line);
        } else {
            ranks[line] = LOOSE;
        }
    }
    return work;
}

/* Deals the loose lines in runs, in proportion to the ranks' room. */
static cantle_status fill_gaps(const partitioner *p, const csr *lines, int32_t *ranks, cantle_error *error)
{
    int size = p->group->size;
    double *quota = POOL_ZEROS(p->memory, double, size), *room = POOL_ZEROS(p->memory, double, size);
    if (!quota || !room)
        return OUT_OF_MEMORY(error, "a partition");
    double loose = shed_overload(p, lines, ranks, quota, room), dealt = 0;
    for (int rank = 1; rank < size; rank++)
        room[rank] += room[rank - 1];
    for (int32_t line = 0, rank = 0; line < lines->rows; line++) {
        if (ranks[line] != LOOSE)
            continue;
        double work = (double)work_of(lines, line);
        while (rank < size - 1 && (dealt + work / 2) * room[size - 1] > loose * room[rank])
            rank++;
        ranks[line] = rank;
        dealt += work;
    }
    return CANTLE_OK;
}

/* An entry pulls less the more lines read its element. */
static void mark_lines(const partitioner *p, const candidate *c, side_id side)
{
    for (int32_t line = 0; line < p->lines[side].rows; line++)
        p->notes[side][line] = mark(c->ranks[side][line], 1.0 / (double)max_int(csr_length(&p->lines[side], line), 1));
}

static cantle_status follow(const partitioner *p, const candidate *c, side_id side, cantle_error *error)
{
    mark_lines(p, c, other_side(side));
    TRY(judge_lines(p, c, side, favourite_of, error));
    for (int32_t line = 0; line < p->lines[side].rows; line++)
        c->ranks[side][line] = (int32_t)p->notes[side][line];
    return fill_gaps(p, &p->lines[side], c->ranks[side], error);
}

static cantle_status estimate_traffic(const partitioner *p, candidate *c, cantle_error *error)
{
    mark_lines(p, c, ROWS);
    TRY(judge_lines(p, c, COLUMNS, cost_to_readers, error));
    TRY(judge_lines(p, c, ROWS, values_needed, error));
    double values = 0;
    for (int32_t row = 0; row < p->lines[ROWS].rows; row++)
        values += p->notes[ROWS][row];
    c->traffic = group_sum(p->group, values);
    return group_status(p->group, error);
}

static cantle_status complete(const partitioner *p, candidate *c, side_id leader, cantle_error *error)
{
    TRY(follow(p, c, other_side(leader), error));
    return estimate_traffic(p, c, error);
}

/* True if the trial was better by enough to try again. */
static bool keep_better(const partitioner *p, candidate *best, candidate *trial)
{
    double values[] = {best->traffic, trial->traffic};
    group_follow(p->group, values, sizeof values);
    if (values[1] < values[0]) {
        candidate worse = *best;
        *best = *trial;
        *trial = worse;
    }
    return values[1] < WORTHWHILE_FALL * values[0];
}

static cantle_status search(const partitioner *p, candidate *best, candidate *trial, cantle_error *error)
{
    TRY(cut_in_order(p, &p->lines[COLUMNS], best->ranks[COLUMNS], error));
    TRY(complete(p, best, COLUMNS, error));
    TRY(cut_in_order(p, &p->lines[ROWS], trial->ranks[ROWS], error));
    TRY(complete(p, trial, ROWS, error));
    const int32_t *led_by_columns = best->ranks[COLUMNS];
    keep_better(p, best, trial);
    side_id leader = best->ranks[COLUMNS] == led_by_columns ? COLUMNS : ROWS, follower = other_side(leader);
    if (group_sum(p->group, (double)csr_nnz(&p->lines[ROWS])) * SLIGHT_TRAFFIC > best->traffic)
        return group_status(p->group, error);
    do {
        memcpy(trial->ranks[follower], best->ranks[follower], p->lines[follower].rows * sizeof(int32_t));
        TRY(follow(p, trial, leader, error));
        TRY(complete(p, trial, leader, error));
    } while (keep_better(p, best, trial));
    return CANTLE_OK;
}

cantle_status partition(cantle_group *group, const csr lines[SIDE_COUNT], const matrix_share *given, int threads,
                        pool *owner, int32_t *ranks[SIDE_COUNT], cantle_error *error)
{
    SCRATCH_POOL(scratch);
    partitioner p = {group, lines, given, threads, &scratch, {NULL, NULL}};
    candidate best = {0}, trial = {0};
    for (side_id side = 0; side < SIDE_COUNT; side++) {
        p.notes[side] = POOL_ARRAY(&scratch, double, lines[side].rows);
        best.ranks[side] = POOL_ZEROS(owner, int32_t, lines[side].rows);
        trial.ranks[side] = POOL_ZEROS(owner, int32_t, lines[side].rows);
    }
    cantle_status status =
        scratch.failed || owner->failed ? OUT_OF_MEMORY(error, "a partition") : search(&p, &best, &trial, error);
    for (side_id side = 0; side < SIDE_COUNT; side++) {
        ranks[side] = best.ranks[side];
        pool_drop(owner, trial.ranks[side]);
    }
    return status;
}

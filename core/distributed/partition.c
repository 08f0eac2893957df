/* Models are written in loops over periods, scenarios or commodities, so their own order holds their structure. One
 * side leads: it is cut in that order into runs of equal work. Each line of the other side follows its entries, or else
 * fills a gap. Both sides are tried as the leader, in a few passes over the entries and with no rank seeing them all.
 */
#include "core/distributed/partition.h"

#include "core/error.h"

#include <math.h>

#define FIRM_SHARE 0.6 /* of a line's pull, which ties it to one rank */
#define OVERLOAD 1.03  /* that a rank may take on, to keep lines with their entries */
enum { LOOSE = -1 };

typedef struct {
    cantle_group *group;
    const csr *lines;
    const matrix_share *given;
    pool *memory;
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

/* Returns the rank that pulls the line hardest, or LOOSE, and adds what the others would have to send. An entry pulls
 * less the more lines read its element. `pulls` is all zeros between calls. */
static int32_t find_favourite(const csr *lines, int32_t line, const double *leaders, double *pulls, int32_t *touched,
                              double *sent)
{
    int count = 0;
    for (int64_t k = lines->start[line]; k < lines->start[line + 1]; k++) {
        double leader = leaders[lines->index[k]];
        int32_t rank = (int32_t)leader;
        if (pulls[rank] == 0)
            touched[count++] = rank;
        pulls[rank] += 2 * (leader - rank);
    }
    int32_t favourite = LOOSE;
    double hardest = 0, whole = 0;
    for (int k = 0; k < count; k++) {
        double pull = pulls[touched[k]];
        pulls[touched[k]] = 0;
        whole += pull;
        *sent += pull < 1 ? pull : 1;
        if (pull > hardest)
            hardest = pull, favourite = touched[k];
    }
    *sent -= hardest < 1 ? hardest : 1;
    return hardest >= FIRM_SHARE * whole ? favourite : LOOSE;
}

static cantle_status try_leader(const partitioner *p, side_id leader, candidate *out, cantle_error *error)
{
    side_id follower = other_side(leader);
    const csr *leading = &p->lines[leader], *following = &p->lines[follower];
    int size = p->group->size;
    int32_t *touched = POOL_ARRAY(p->memory, int32_t, size);
    double *pulls = POOL_ZEROS(p->memory, double, size), *own = POOL_ARRAY(p->memory, double, leading->rows);
    for (side_id side = 0; side < SIDE_COUNT; side++)
        out->ranks[side] = POOL_ARRAY(p->memory, int32_t, p->lines[side].rows);
    if (p->memory->failed)
        return OUT_OF_MEMORY(error, "a partition");
    TRY(cut_in_order(p, leading, out->ranks[leader], error));
    /* One number tells a leading line's rank and, in its fraction, half of its pull. */
    for (int32_t line = 0; line < leading->rows; line++)
        own[line] = out->ranks[leader][line] + 0.5 / fmin(fmax((double)csr_length(leading, line), 1), 1e6);
    const double *leaders = share_extend(p->given, follower, own);
    TRY(group_status(p->group, error));
    double sent = 0;
    for (int32_t line = 0; line < following->rows; line++)
        out->ranks[follower][line] = find_favourite(following, line, leaders, pulls, touched, &sent);
    out->traffic = group_sum(p->group, sent);
    pool_drop(p->memory, own);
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

cantle_status partition(cantle_group *group, const csr lines[SIDE_COUNT], const matrix_share *given, pool *owner,
                        int32_t *ranks[SIDE_COUNT], cantle_error *error)
{
    partitioner p = {group, lines, given, owner};
    candidate candidates[SIDE_COUNT];
    for (side_id side = 0; side < SIDE_COUNT; side++)
        TRY(try_leader(&p, side, &candidates[side], error));
    side_id leader = candidates[ROWS].traffic < candidates[COLUMNS].traffic ? ROWS : COLUMNS;
    for (side_id side = 0; side < SIDE_COUNT; side++) {
        ranks[side] = candidates[leader].ranks[side];
        pool_drop(owner, candidates[other_side(leader)].ranks[side]);
    }
    return fill_gaps(&p, &lines[other_side(leader)], ranks[other_side(leader)], error);
}

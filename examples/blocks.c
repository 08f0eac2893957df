/* Builds one LP across the ranks of an MPI job, so that none holds all of it:
 *
 *     mpirun -n 4 example_blocks WEEKS [OPTION VALUE]...
 *
 * A factory makes 100 goods and may store them. Each rank writes the rows and columns of its own weeks.
 *
 *     minimise  sum of made[t][g] + 0.1 stored[t][g]
 *     demand:   made[t][g] + stored[t-1][g] - stored[t][g] = 1 in even weeks, 3 in odd ones
 *     capacity: sum over g of made[t][g] <= 250
 */
#include <cantle/cantle.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

enum { GOODS = 100, WEEK_ROWS = GOODS + 1, WEEK_COLS = 2 * GOODS, WEEK_ENTRIES = 4 * GOODS };

typedef struct {
    int32_t *row, *col;
    double *values, *cost, *row_lower, *row_upper;
    int64_t nnz;
} arrays;

static void add_entry(arrays *a, int row, int col, double value)
{
    a->row[a->nnz] = row;
    a->col[a->nnz] = col;
    a->values[a->nnz++] = value;
}

/* Rows and costs count from this rank's first week. The entries' columns count from the first week of all. */
static void add_week(arrays *a, int week, int first_week)
{
    int row = (week - first_week) * WEEK_ROWS, own_col = (week - first_week) * WEEK_COLS, col = week * WEEK_COLS;
    for (int g = 0; g < GOODS; g++) {
        add_entry(a, row + g, col + g, 1);
        add_entry(a, row + g, col + GOODS + g, -1);
        if (week > 0)
            add_entry(a, row + g, col - GOODS + g, 1);
        add_entry(a, row + GOODS, col + g, 1);
        a->row_lower[row + g] = a->row_upper[row + g] = week % 2 ? 3 : 1;
        a->cost[own_col + g] = 1;
        a->cost[own_col + GOODS + g] = 0.1;
    }
    a->row_upper[row + GOODS] = 250;
}

static void *zeros(int64_t count, size_t size)
{
    void *memory = calloc((size_t)count + 1, size);
    if (!memory)
        exit(EXIT_FAILURE); /* the launcher then ends the other ranks */
    return memory;
}

static cantle_status give_weeks(cantle_solver *solver, int first, int end, int64_t all_weeks, cantle_error *error)
{
    int64_t weeks = end - first, rows = weeks * WEEK_ROWS, cols = weeks * WEEK_COLS, room = weeks * WEEK_ENTRIES;
    arrays a = {.row = zeros(room, sizeof(int32_t)),
                .col = zeros(room, sizeof(int32_t)),
                .values = zeros(room, sizeof(double)),
                .cost = zeros(cols, sizeof(double)),
                .row_lower = zeros(rows, sizeof(double)),
                .row_upper = zeros(rows, sizeof(double))};
    for (int week = first; week < end; week++)
        add_week(&a, week, first);
    const cantle_lp block = {.matrix = {CANTLE_COO, rows, all_weeks * WEEK_COLS, a.nnz, a.row, a.col, a.values,
                                        CANTLE_INT32, CANTLE_INT32, CANTLE_FP64},
                             .cost = a.cost,
                             .row_lower = a.row_lower,
                             .row_upper = a.row_upper};
    cantle_status status = cantle_solver_set_block(solver, &block, cols, error);
    free(a.row), free(a.col), free(a.values), free(a.cost), free(a.row_lower), free(a.row_upper);
    return status;
}

static cantle_status create_solver(cantle_group *group, char **words, cantle_solver **out, cantle_error *error)
{
    cantle_options *options = NULL;
    cantle_status status = cantle_options_create(&options, error);
    for (; status == CANTLE_OK && words[0] && words[1]; words += 2)
        status = cantle_options_set(options, words[0], words[1], error);
    if (status == CANTLE_OK) {
        cantle_options_distribute(options, group);
        status = cantle_solver_create(options, out, error);
    }
    cantle_options_destroy(options);
    /* Those calls were each rank's own, and one may have failed alone. */
    return cantle_group_agree(group, status, error);
}

static void report(const cantle_result *result, int rank)
{
    struct rusage usage;
    long kibibytes = 0;
    getrusage(RUSAGE_SELF, &usage);
    MPI_Reduce(&usage.ru_maxrss, &kibibytes, 1, MPI_LONG, MPI_MAX, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("%s: the plan costs %.0f. The largest rank took %ld MiB, and its device %ld MiB.\n",
               cantle_outcome_name(result->outcome), result->objective, kibibytes >> 10,
               (long)(result->profile->device_bytes >> 20));
}

int main(int argc, char **argv)
{
    long weeks = argc % 2 ? 0 : strtol(argv[1], NULL, 10);
    if (weeks < 1 || weeks > INT32_MAX / WEEK_COLS) {
        fputs("usage: example_blocks WEEKS [OPTION VALUE]...\n", stderr);
        return EXIT_FAILURE;
    }
    int rank = 0, ranks = 0, thread_level = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &thread_level);
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_Comm_rank(world, &rank);
    MPI_Comm_size(world, &ranks);

    cantle_group *group = NULL;
    cantle_solver *solver = NULL;
    cantle_result *result = NULL;
    cantle_error error;
    bool failed = cantle_group_create(&world, &group, &error) || create_solver(group, argv + 2, &solver, &error) ||
                  give_weeks(solver, (int)(weeks * rank / ranks), (int)(weeks * (rank + 1) / ranks), weeks, &error) ||
                  cantle_solver_run(solver, &result, &error);
    if (!failed)
        report(result, rank);
    else if (rank == 0)
        fprintf(stderr, "%s\n", error.message);

    cantle_result_destroy(result);
    cantle_solver_destroy(solver);
    cantle_group_destroy(group);
    MPI_Finalize();
    return failed;
}

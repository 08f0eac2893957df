/* Times ranks of one thread against as many threads of one process, on the CPU of one host:
 *
 *     mpirun --bind-to none -n 16 bench_ranks MODEL ITERATIONS COUNT...
 *
 * A run on COUNT cores has COUNT times ITERATIONS iterations and no presolve. This is a program of its own, so that
 * `cantle` starts where there is no MPI. */
#include <cantle/cantle.h>
#include <inttypes.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static void require(cantle_status status, const cantle_error *error)
{
    if (status == CANTLE_OK)
        return;
    fprintf(stderr, "%s\n", error->message);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

/* MPI's own waits spin, which would take cores from the run that is being timed. */
static void sleep_until_all_are_here(void)
{
    MPI_Request request;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), !done;)
        nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
}

static cantle_result *solve(cantle_model *model, cantle_group *group, int threads, double iterations)
{
    cantle_options *options = NULL;
    cantle_result *result = NULL;
    cantle_error error;
    require(cantle_options_create(&options, &error), &error);
    cantle_options_distribute(options, group);
    require(cantle_options_set(options, "backend", "cpu", &error), &error);
    require(cantle_options_set(options, "presolve", "off", &error), &error);
    require(cantle_options_set_number(options, "tol", 1e-12, &error), &error);
    require(cantle_options_set_number(options, "threads", threads, &error), &error);
    require(cantle_options_set_number(options, "iteration-limit", iterations, &error), &error);
    require(cantle_solve(model, options, &result, &error), &error);
    cantle_options_destroy(options);
    return result;
}

static cantle_result *solve_on_first_ranks(cantle_model *model, int rank, int count, double iterations)
{
    MPI_Comm first_ranks;
    MPI_Comm_split(MPI_COMM_WORLD, rank < count ? 0 : MPI_UNDEFINED, rank, &first_ranks);
    if (rank >= count)
        return NULL;
    cantle_group *group = NULL;
    cantle_error error;
    require(cantle_group_create(&first_ranks, &group, &error), &error);
    cantle_result *result = solve(model, group, 1, iterations);
    cantle_group_destroy(group);
    MPI_Comm_free(&first_ranks);
    return result;
}

static double microseconds_each(const cantle_result *result)
{
    return 1e6 * result->profile->iterate / (double)result->iterations;
}

static void compare(cantle_model *model, int rank, int count, double iterations)
{
    cantle_result *threads = rank ? NULL : solve(model, NULL, count, iterations);
    sleep_until_all_are_here();
    cantle_result *ranks = solve_on_first_ranks(model, rank, count, iterations);
    sleep_until_all_are_here();
    if (threads && ranks)
        printf("%5d %11.0f %11.0f %5.0f%% %12.2f %12.2f %11" PRId64 "\n", count, microseconds_each(threads),
               microseconds_each(ranks), 100 * microseconds_each(threads) / microseconds_each(ranks),
               threads->profile->solve - threads->profile->iterate, ranks->profile->solve - ranks->profile->iterate,
               ranks->profile->exchange_bytes);
    fflush(stdout);
    cantle_result_destroy(threads);
    cantle_result_destroy(ranks);
}

int main(int argc, char **argv)
{
    int rank = 0, size = 0, thread_level = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &thread_level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    bool usable = argc > 3 && strtol(argv[2], NULL, 10) > 0;
    for (int k = 3; k < argc; k++)
        usable &= strtol(argv[k], NULL, 10) > 0 && strtol(argv[k], NULL, 10) <= size;
    cantle_error error = {.message = "usage: bench_ranks MODEL ITERATIONS COUNT..., with no COUNT above the ranks"};
    cantle_model *model = NULL;
    if (rank == 0) {
        require(usable ? cantle_model_read(argv[1], NULL, &model, &error) : CANTLE_BAD_INPUT, &error);
        puts("           µs an iteration                 other seconds    bytes an\n"
             "cores     threads       ranks  speed      threads        ranks   iteration");
    }
    sleep_until_all_are_here();
    for (int k = 3; k < argc; k++) {
        int count = (int)strtol(argv[k], NULL, 10);
        compare(model, rank, count, (double)count * (double)strtol(argv[2], NULL, 10));
    }
    cantle_model_destroy(model);
    MPI_Finalize();
    return EXIT_SUCCESS;
}

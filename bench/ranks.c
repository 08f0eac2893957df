/* Times ranks of one thread against as many threads of one process, on the CPU of one host:
 *
 *     mpirun --bind-to none -n 16 bench_ranks MODEL ITERATIONS COUNT...
 *
 * The two take turns for several rounds, so that a busy host slows both alike. A round on COUNT cores has COUNT times
 * ITERATIONS iterations and no presolve. This is a program of its own, so that `cantle` starts where there is no MPI.
 */
#include "bench/median.h"

#include <cantle/cantle.h>
#include <inttypes.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { ROUNDS = 5 };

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

/* One side of the comparison. A solver keeps its set-up, so rounds after the first only iterate. */
typedef struct {
    cantle_solver *solver; /* NULL on a rank that takes no part */
    double microseconds[ROUNDS];
    double setup_seconds;
    int64_t exchange_bytes;
} contender;

static contender enter(cantle_model *model, cantle_group *group, int threads, double iterations)
{
    contender entered = {0};
    cantle_options *options = NULL;
    cantle_error error;
    require(cantle_options_create(&options, &error), &error);
    cantle_options_distribute(options, group);
    require(cantle_options_set(options, "backend", "cpu", &error), &error);
    require(cantle_options_set(options, "presolve", "off", &error), &error);
    require(cantle_options_set_number(options, "tol", 1e-12, &error), &error);
    require(cantle_options_set_number(options, "threads", threads, &error), &error);
    require(cantle_options_set_number(options, "iteration-limit", iterations, &error), &error);
    require(cantle_solver_create(options, &entered.solver, &error), &error);
    require(cantle_solver_set_model(entered.solver, model, &error), &error);
    cantle_options_destroy(options);
    return entered;
}

static void run_round(contender *c, int round)
{
    cantle_result *result = NULL;
    cantle_error error;
    if (c->solver) {
        require(cantle_solver_set_start(c->solver, NULL, NULL, &error), &error);
        require(cantle_solver_run(c->solver, &result, &error), &error);
        c->microseconds[round] = 1e6 * result->profile->iterate / (double)result->iterations;
        c->setup_seconds = round ? c->setup_seconds : result->profile->solve - result->profile->iterate;
        c->exchange_bytes = result->profile->exchange_bytes;
        cantle_result_destroy(result);
    }
    sleep_until_all_are_here();
}

static void report(int count, contender *threads, contender *ranks)
{
    double speed[ROUNDS];
    for (int round = 0; round < ROUNDS; round++)
        speed[round] = 100 * threads->microseconds[round] / ranks->microseconds[round];
    double usual_speed = median(speed, ROUNDS);
    printf("%5d %11.0f %11.0f %6.0f%% %5.0f%% %5.0f%% %10.2f %10.2f %11" PRId64 "\n", count,
           median(threads->microseconds, ROUNDS), median(ranks->microseconds, ROUNDS), usual_speed, speed[0],
           speed[ROUNDS - 1], threads->setup_seconds, ranks->setup_seconds, ranks->exchange_bytes);
    fflush(stdout);
}

static void compare(cantle_model *model, int rank, int count, double iterations)
{
    MPI_Comm first_ranks;
    MPI_Comm_split(MPI_COMM_WORLD, rank < count, rank, &first_ranks);
    cantle_group *group = NULL;
    cantle_error error;
    if (rank < count)
        require(cantle_group_create(&first_ranks, &group, &error), &error);
    contender threads = rank ? (contender){0} : enter(model, NULL, count, iterations);
    contender ranks = group ? enter(model, group, 1, iterations) : (contender){0};
    for (int round = 0; round < ROUNDS; round++) {
        run_round(&threads, round);
        run_round(&ranks, round);
    }
    if (rank == 0)
        report(count, &threads, &ranks);
    cantle_solver_destroy(threads.solver);
    cantle_solver_destroy(ranks.solver);
    cantle_group_destroy(group);
    MPI_Comm_free(&first_ranks);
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
        puts("      median µs an iteration         ranks' speed        set-up seconds    bytes an\n"
             "cores     threads       ranks  median  least   most    threads      ranks   iteration");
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

/* Separate handles on separate threads, sharing one model. CI also runs this under ThreadSanitizer, which cannot see
 * into an OpenMP runtime, so each solver keeps to its own thread. */
#include "tests/solver/cases.h"

#include <pthread.h>

enum { THREADS = 8, ROUNDS = 3 };

typedef struct {
    cantle_model *model;
    cantle_options options;
    log_record log;
    cantle_result *results[ROUNDS];
    cantle_error error;
} worker;

static void run_side_by_side(worker *workers, void *(*work)(void *))
{
    pthread_t threads[THREADS];
    for (int k = 0; k < THREADS; k++)
        assert_int_equal(pthread_create(&threads[k], NULL, work, &workers[k]), 0);
    for (int k = 0; k < THREADS; k++)
        assert_int_equal(pthread_join(threads[k], NULL), 0);
    for (int k = 0; k < THREADS; k++)
        assert_string_equal(workers[k].error.message, "");
}

static void *solve_rounds(void *user)
{
    worker *w = user;
    for (int round = 0; round < ROUNDS; round++)
        (void)cantle_solve(w->model, &w->options, &w->results[round], &w->error);
    return NULL;
}

static void eight_threads_get_what_one_would(void **state)
{
    static const char *const ways[THREADS] = {"presolve=on",     "presolve=off",   "reusable=on", "method=classic",
                                              "precision=mixed", "precision=fp32", "spmv=block",  "backend=auto"};
    static worker workers[THREADS];
    lp_case c = plant_case(&MEDIUM_LP, PLANT_OPTIMUM, 1);
    cantle_model *model = NULL;
    assert_ok(cantle_model_create(&c.lp, &model, &error));
    for (int k = 0; k < THREADS; k++) {
        workers[k] = (worker){.model = model, .options = options_of("%s", ways[k])};
        record_log(&workers[k].options, &workers[k].log);
    }
    run_side_by_side(workers, solve_rounds);
    for (worker *w = workers; w < workers + THREADS; w++) {
        cantle_result *alone = solve_checked(&c.lp, w->options);
        for (int round = 0; round < ROUNDS; round++) {
            assert_memory_equal(w->results[round]->x, alone->x, (size_t)alone->cols * sizeof(double));
            expect_objective(w->results[round], alone->objective, 0);
        }
        cantle_result_destroy(alone);
    }
    cantle_model_destroy(model);
    release_case(&c);
}

static void *read_and_solve(void *user)
{
    static const char *const texts[] = {"max\n 2.5 x + y\nst\n x + y <= 4\n x - y <= 2\nend",
                                        "NAME\nOBJSENSE\n MAX\nROWS\n N c\n L a\n L b\nCOLUMNS\n x c 2.5 a 1\n x b 1\n"
                                        " y c 1 a 1\n y b -1\nRHS\n r a 4 b 2\nENDATA\n"};
    worker *w = user;
    for (int round = 0; round < ROUNDS; round++) {
        const char *text = texts[round % 2];
        if (cantle_model_parse(text, strlen(text), "model", &w->options, &w->model, &w->error) != CANTLE_OK)
            break;
        (void)cantle_solve(w->model, &w->options, &w->results[round], &w->error);
        cantle_model_destroy(w->model);
    }
    return NULL;
}

static void eight_threads_read_their_own_models(void **state)
{
    static worker workers[THREADS];
    for (int k = 0; k < THREADS; k++)
        workers[k].options = options_of("tol=1e-8");
    run_side_by_side(workers, read_and_solve);
    for (worker *w = workers; w < workers + THREADS; w++)
        for (int round = 0; round < ROUNDS; round++)
            expect_objective(w->results[round], 8.5, 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(eight_threads_get_what_one_would),
                                       cmocka_unit_test(eight_threads_read_their_own_models)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

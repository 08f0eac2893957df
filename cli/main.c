#include "bench/commands.h"
#include "cli/commands.h"
#include "cli/common/command.h"
#include "cli/common/console.h"
#include "cli/common/json.h"
#include "cli/heap.h"
#include "cli/ranks.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

const command *const commands[] = {
    &solve_command,          &iis_command,
    &linsolve_command,       &pagerank_command,
    &info_command,           &convert_command,
    &devices_command,        &selftest_command,
    &bench_lp_command,       &bench_resolve_command,
    &bench_growth_command,   &bench_spmv_command,
    &bench_spmm_command,     &bench_trsm_command,
    &bench_ilu_command,      &bench_seeds_command,
    &bench_pagerank_command, NULL,
};

/* For the few flags that count even when the rest of the line cannot be parsed. */
static bool has_word(char **words, const char *word)
{
    for (; *words && strcmp(*words, "--") != 0; words++)
        if (strcmp(*words, word) == 0)
            return true;
    return false;
}

/* How many of `words` spell the command's name; 0 if they do not. */
static int words_naming(const command *subject, char **words)
{
    size_t first = strcspn(subject->name, " ");
    if (!words[0] || strlen(words[0]) != first || strncmp(words[0], subject->name, first) != 0)
        return 0;
    if (!subject->name[first])
        return 1;
    return words[1] && strcmp(words[1], subject->name + first + 1) == 0 ? 2 : 0;
}

static const command *find_command(char **words)
{
    const command *const *each = commands;
    while (*each && !words_naming(*each, words))
        each++;
    return *each;
}

static cantle_status refuse_command(char **words, cantle_error *error)
{
    if (!words[0] || words[0][0] == '-')
        return FAIL(error, CANTLE_BAD_INPUT, "name a command first, as in `cantle solve MODEL`; see `cantle --help`");
    suggestion guess = {.typed = words[0]};
    for (const command *const *each = commands; *each; each++)
        consider_name(&guess, (*each)->name);
    if (guess.best)
        return FAIL(error, CANTLE_BAD_INPUT, "'%s' is not a command; did you mean `cantle %s`?", words[0], guess.best);
    return FAIL(error, CANTLE_BAD_INPUT, "'%s' is not a command; see `cantle --help`", words[0]);
}

static cantle_status run(int argc, char **argv, invocation *call, cantle_error *error)
{
    char **words = argv + 1;
    bool help_first = *words && strcmp(*words, "help") == 0;
    bool wants_help = help_first || has_word(words, "--help") || has_word(words, "-h");
    const command *subject = call->command = find_command(words + help_first);
    if (wants_help && subject) {
        print_help(subject);
    } else if (wants_help) {
        print_overview();
    } else if (has_word(words, "--version") || (argc == 2 && has_word(words, "-v"))) { /* as AMPL's solvers take */
        printf("cantle %s\n", cantle_version());
    } else if (has_word(words, "--man-page")) {
        print_man_page();
    } else if (has_word(words, "-AMPL")) {
        return serve_ampl(words, call, error);
    } else if (!subject) {
        return refuse_command(words, error);
    } else {
        int used = words_naming(subject, words);
        TRY(parse_arguments(argc - used, argv + used, call, error));
        show_log(call->options, !call->quiet);
        TRY(join_ranks(call, error));
        return subject->run(call, error);
    }
    return CANTLE_OK;
}

/* No wall clock tells when the process began, to better than a tick. It has had one thread, which seldom waited. */
static double seconds_before_main(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

int main(int argc, char **argv)
{
    invocation call = {
        .start = clock_seconds(), .load_seconds = seconds_before_main(), .json = has_word(argv, "--json")};
    prefer_huge_heap();
    json_set_alloc_funcs(allocate, free);
    signal(SIGXFSZ, SIG_IGN); /* a write past the file size limit then fails as on a full disk */

    cantle_error error = {0};
    if (run(argc, argv, &call, &error) != CANTLE_OK && speaks(&call)) {
        report_error(&call, &error);
        if (call.json)
            print_json(json_pack("{so}", "error", text_json(error.message)));
    }
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fputs("cantle: cannot write to standard output\n", stderr);
        raise_exit_status(&call, EXIT_BAD_INPUT);
    }
    if (call.leaves_at_once)
        _Exit(call.exit_status);
    /* mpirun ends all ranks once one exits with a failure, so none leaves before rank 0 has written everything. */
    (void)cantle_group_agree(call.group, CANTLE_OK, NULL);
    cantle_group_destroy(call.group);
    cantle_options_destroy(call.options);
    free(call.operands);
    return call.exit_status;
}

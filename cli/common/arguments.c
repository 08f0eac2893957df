/* Turns a command's words into its flags, its operands and the library's options. */
#include "cli/common/command.h"
#include "cli/common/console.h"

#include <assert.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OPERAND = 1, FIRST_FLAG = 256 }; /* what getopt_long returns */
enum { LARGEST_LISTED = 1 << 16 };

static const flag common_flags[] = {
    {.name = "json", .help = "Print the result as one JSON value."},
    {.name = "quiet", .help = "Log only warnings."},
    {.name = "help", .help = "Show this help."},
    {0},
};

static option_level level_of(const cantle_option_info *option)
{
    if (option->solver_only)
        return TAKES_SOLVER_OPTIONS;
    return strcmp(option->name, "threads") == 0 ? TAKES_THREADS : TAKES_DEVICE_OPTIONS;
}

static int append_flags(flag *flags, int count, const flag *more)
{
    for (; more && more->name; more++) {
        assert(count < MAX_FLAGS);
        flags[count++] = *more;
    }
    return count;
}

int list_flags(const command *subject, flag *flags)
{
    int own = append_flags(flags, 0, subject->flags), count = own;
    for (int i = 0; cantle_option_at(i); i++) {
        const cantle_option_info *option = cantle_option_at(i);
        const char *values = strcmp(option->name, "relax") == 0 ? NULL : option->values; /* a bare flag turns it on */
        const flag one[] = {{option->name, values, option->help, option->default_value, true}, {0}};
        for (int k = 0; k < own; k++)
            if (!flags[k].help && strcmp(flags[k].name, option->name) == 0)
                flags[k] = one[0];
        if (level_of(option) <= subject->options && !option->linear_only)
            count = append_flags(flags, count, one);
    }
    return append_flags(flags, count, common_flags);
}

const char *flag_value(const invocation *call, const char *name)
{
    for (int i = 0; i < call->flag_count; i++)
        if (strcmp(call->flags[i].name, name) == 0)
            return call->values[i];
    return NULL;
}

const char *flag_or_default(const invocation *call, const char *name)
{
    for (int i = 0; i < call->flag_count; i++)
        if (strcmp(call->flags[i].name, name) == 0)
            return call->values[i] ? call->values[i] : call->flags[i].default_value;
    return "";
}

cantle_status flag_number(const invocation *call, const char *name, double least, double most, double *out,
                          cantle_error *error)
{
    const char *text = flag_or_default(call, name);
    char *end = NULL;
    *out = strtod(text, &end);
    if (end == text || *end || !(*out >= least && *out <= most))
        return FAIL(error, CANTLE_BAD_INPUT, "--%s must be a number from %g to %g, not '%s'", name, least, most, text);
    return CANTLE_OK;
}

cantle_status flag_count(const invocation *call, const char *name, int64_t least, int64_t *out, cantle_error *error)
{
    double number = 0;
    TRY(flag_number(call, name, (double)least, 1e18, &number, error));
    *out = (int64_t)number;
    return number == (double)*out ? CANTLE_OK : FAIL(error, CANTLE_BAD_INPUT, "--%s must be a whole number", name);
}

cantle_status parse_counts(const char *name, const char *text, int64_t **out, cantle_error *error)
{
    int64_t *next = *out = allocate((strlen(text) + 1) * sizeof **out);
    char *end = NULL;
    for (const char *at = text; !end || *end; at = end + 1, next++) {
        *next = strtol(at, &end, 10);
        if (*next < 1 || *next > LARGEST_LISTED || (*end && *end != ','))
            return FAIL(error, CANTLE_BAD_INPUT, "--%s must be numbers from 1 to %d between commas, not '%s'", name,
                        LARGEST_LISTED, text);
    }
    return CANTLE_OK;
}

static cantle_status refuse_flag(const invocation *call, const char *word, cantle_error *error)
{
    char typed[64];
    const char *name = call->command->name, *bare = word + strspn(word, "-");
    snprintf(typed, sizeof typed, "%.*s", (int)strcspn(bare, "="), bare);
    suggestion guess = {.typed = typed};
    for (int i = 0; i < call->flag_count; i++)
        consider_name(&guess, call->flags[i].name);
    if (guess.best)
        return FAIL(error, CANTLE_BAD_INPUT, "%s has no option '%s'; did you mean --%s?", name, word, guess.best);
    return FAIL(error, CANTLE_BAD_INPUT, "%s has no option '%s'; see `cantle %s --help`", name, word, name);
}

/* `word` is the flag as typed, and `value` is NULL where none came with it. */
static cantle_status take_flag(invocation *call, int index, const char *word, const char *value, cantle_error *error)
{
    const flag *given = &call->flags[index];
    /* getopt_long accepts abbreviations, which would stop working as soon as a release adds a similar flag. */
    if (strcspn(word + 2, "=") != strlen(given->name))
        return refuse_flag(call, word, error);
    if (given->values && (!value || !*value || strncmp(value, "--", 2) == 0))
        return FAIL(error, CANTLE_BAD_INPUT, "--%s needs a value: %s", given->name, given->values);
    call->values[index] = value ? value : "";
    return given->is_option ? cantle_options_set(call->options, given->name, value ? value : "on", error) : CANTLE_OK;
}

static cantle_status read_words(int argc, char **argv, invocation *call, cantle_error *error)
{
    struct option table[MAX_FLAGS + 1] = {0};
    for (int i = 0; i < call->flag_count; i++)
        table[i] = (struct option){call->flags[i].name, call->flags[i].values != NULL, NULL, FIRST_FLAG + i};
    for (;;) {
        const char *word = argv[optind];
        int code = getopt_long(argc, argv, "-:", table, NULL);
        if (code == -1)
            break;
        if (code == OPERAND)
            call->operands[call->operand_count++] = optarg;
        else if (code == ':')
            TRY(take_flag(call, optopt - FIRST_FLAG, word, NULL, error));
        else if (code >= FIRST_FLAG)
            TRY(take_flag(call, code - FIRST_FLAG, word, optarg, error));
        else
            return refuse_flag(call, word, error);
    }
    while (optind < argc) /* those after "--" */
        call->operands[call->operand_count++] = argv[optind++];
    return CANTLE_OK;
}

static cantle_status check_operands(const invocation *call, cantle_error *error)
{
    const command *subject = call->command;
    int words = *subject->operands != 0;
    for (const char *at = subject->operands; *at; at++)
        words += *at == ' ';
    if (call->operand_count < words - (strchr(subject->operands, '[') != NULL))
        return FAIL(error, CANTLE_BAD_INPUT, "%s needs %s, as in `cantle %s %s`", subject->name, subject->operands,
                    subject->name, subject->example);
    if (call->operand_count > words && !strstr(subject->operands, "..."))
        return FAIL(error, CANTLE_BAD_INPUT, "'%s' is one argument too many; see `cantle %s --help`",
                    call->operands[words], subject->name);
    return CANTLE_OK;
}

cantle_status parse_arguments(int argc, char **argv, invocation *call, cantle_error *error)
{
    call->flag_count = list_flags(call->command, call->flags);
    call->operands = allocate(argc * sizeof *call->operands);
    TRY(cantle_options_create(&call->options, error));
    TRY(read_words(argc, argv, call, error));
    call->quiet = flag_value(call, "quiet");
    return check_operands(call, error);
}

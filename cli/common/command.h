/* A command is one file that defines a `command`, and one entry in the list in main.c. Its parsing, its help and its
 * part of the man page all come from that definition. */
#ifndef CANTLE_CLI_COMMON_COMMAND_H
#define CANTLE_CLI_COMMON_COMMAND_H

#include <cantle/cantle.h>

enum { EXIT_PROVEN = 0, EXIT_UNPROVEN = 1, EXIT_BAD_INPUT = 2, EXIT_DEVICE_FAILURE = 3 };

enum { MAX_FLAGS = 64 };

/* How much of the library's option table a command takes. Each level includes those before it. */
typedef enum { TAKES_NO_OPTIONS, TAKES_THREADS, TAKES_DEVICE_OPTIONS, TAKES_SOLVER_OPTIONS } option_level;

typedef struct {
    const char *name;
    const char *values; /* NULL for a switch */
    const char *help;
    const char *default_value; /* NULL where there is none to show */
    bool is_option;            /* from the library's table */
} flag;

typedef struct invocation invocation;

typedef struct {
    const char *name;     /* one word or two */
    const char *operands; /* a word for each; "[A]" may be left out, and "A..." repeated */
    const char *summary;
    const char *example; /* what follows the command's name */
    option_level options;
    const flag *flags; /* its own, up to an entry with no name; or NULL. A name alone takes that option of the table. */
    cantle_status (*run)(invocation *call, cantle_error *error);
} command;

struct invocation {
    const command *command;
    flag flags[MAX_FLAGS];
    const char *values[MAX_FLAGS]; /* as typed; "" for a switch; NULL if not given */
    int flag_count;
    const char **operands;
    int operand_count;
    cantle_options *options;
    cantle_group *group; /* NULL without --distributed */
    bool json, quiet;
    double start;        /* of main, by clock_seconds */
    double load_seconds; /* before that */
    bool leaves_at_once; /* the command has released nothing, and the process is to end without exit handlers */
    int exit_status;
};

/* Fills `flags`, which has room for MAX_FLAGS, with all that `subject` takes, and returns their count. */
int list_flags(const command *subject, flag *flags);

/* Fills `call` from the words after argv[0]. Its operands and options are the caller's to free, after a failure too. */
cantle_status parse_arguments(int argc, char **argv, invocation *call, cantle_error *error);

const char *flag_value(const invocation *call, const char *name);
const char *flag_or_default(const invocation *call, const char *name);

/* These read a command's own flag, or else its default. */
cantle_status flag_number(const invocation *call, const char *name, double least, double most, double *out,
                          cantle_error *error);
cantle_status flag_count(const invocation *call, const char *name, int64_t least, int64_t *out, cantle_error *error);

/* Reads the flag `name`'s numbers between commas into a list that ends with a 0. Free it after a failure too. */
cantle_status parse_counts(const char *name, const char *text, int64_t **out, cantle_error *error);

/* suggest.c. Finding the name that a mistyped one stands for. */
typedef struct {
    const char *typed;
    const char *best; /* NULL while no name is near enough */
    int distance;
} suggestion;

void consider_name(suggestion *guess, const char *name);

#endif

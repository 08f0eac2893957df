#include "cli/commands.h"

#include <stdio.h>
#include <string.h>

enum { HELP_COLUMN = 30, LINE_WIDTH = 100, TEXT_SIZE = 512 };

static const char purpose[] = "solve linear and convex quadratic programs on CUDA, HIP, OpenCL and CPUs";

static const char *const exit_meanings[] = {
    [EXIT_PROVEN] = "Success; for a solve, a proven answer: optimal, infeasible or unbounded.",
    [EXIT_UNPROVEN] = "A stop without one: a limit, an interruption or a numerical error.",
    [EXIT_BAD_INPUT] = "Bad usage or input, or a file that cannot be written.",
    [EXIT_DEVICE_FAILURE] = "A device or memory failure.",
};

enum { EXIT_COUNT = sizeof exit_meanings / sizeof *exit_meanings };

/* Prints `text` from HELP_COLUMN on, wrapped between words, on a line that has reached `column`. */
static void print_wrapped(int column, const char *text)
{
    if (column >= HELP_COLUMN - 1) {
        putchar('\n');
        column = 0;
    }
    while (*text) {
        int length = (int)strcspn(text, " ");
        if (column + 1 + length > LINE_WIDTH) {
            putchar('\n');
            column = 0;
        }
        column += printf("%*s%.*s", column < HELP_COLUMN ? HELP_COLUMN - column : 1, "", length, text);
        text += length + strspn(text + length, " ");
    }
    putchar('\n');
}

static const char *describe_flag(const flag *subject, char *text)
{
    if (!subject->default_value)
        return subject->help;
    snprintf(text, TEXT_SIZE, "%s Default: %s.", subject->help, subject->default_value);
    return text;
}

void print_overview(void)
{
    printf("cantle: %s\n\nUsage: cantle COMMAND [OPTION]...\n       cantle STUB -AMPL [NAME=VALUE]...\n"
           "       cantle --version\n\nCommands:\n",
           purpose);
    for (const command *const *each = commands; *each; each++)
        print_wrapped(printf("  %s %s", (*each)->name, (*each)->operands), (*each)->summary);
    puts("\nExit status:");
    for (int status = 0; status < EXIT_COUNT; status++)
        printf("  %d  %s\n", status, exit_meanings[status]);
    printf("\nExample:\n  cantle %s %s\n\n`cantle COMMAND --help` lists a command's options.\n", commands[0]->name,
           commands[0]->example);
}

void print_help(const command *subject)
{
    printf("Usage: cantle %s [OPTION]... %s\n\n%s\n\nOptions:\n", subject->name, subject->operands, subject->summary);
    flag flags[MAX_FLAGS];
    char text[TEXT_SIZE];
    for (int i = 0, count = list_flags(subject, flags); i < count; i++)
        print_wrapped(printf("  --%s %s", flags[i].name, flags[i].values ? flags[i].values : ""),
                      describe_flag(&flags[i], text));
    printf("\nExample:\n  cantle %s %s\n", subject->name, subject->example);
}

/* Prints `markup` as it is, and then `text` so that roff shows it as typed. */
static void print_roff(const char *markup, const char *text)
{
    printf("%s\\&", markup);
    for (; *text; text++) {
        if (strchr("-`", *text))
            putchar('\\');
        putchar(*text);
    }
}

static void print_man_section(const command *subject)
{
    print_roff("\n.SS cantle ", subject->name);
    print_roff(" ", subject->operands);
    print_roff("\n", subject->summary);
    print_roff("\n.IP\n.B cantle ", subject->name);
    print_roff(" ", subject->example);
    flag flags[MAX_FLAGS];
    char text[TEXT_SIZE];
    for (int i = 0, count = list_flags(subject, flags); i < count; i++) {
        print_roff("\n.TP\n\\fB\\-\\-", flags[i].name);
        print_roff("\\fR ", flags[i].values ? flags[i].values : "");
        print_roff("\n", describe_flag(&flags[i], text));
    }
}

void print_man_page(void)
{
    printf(".TH CANTLE 1 \"\" \"Cantle %s\"\n.SH NAME\ncantle \\- %s\n", cantle_version(), purpose);
    printf(".SH SYNOPSIS\n.B cantle\n.IR COMMAND \" [\" OPTION ]...\n.br\n"
           ".B cantle\n.I STUB\n.B \\-AMPL\n.RI [ NAME = VALUE ]...\n.br\n.B cantle \\-\\-version\n.SH COMMANDS");
    for (const command *const *each = commands; *each; each++)
        print_man_section(*each);
    puts("\n.SH EXIT STATUS");
    for (int status = 0; status < EXIT_COUNT; status++)
        printf(".TP\n.B %d\n%s\n", status, exit_meanings[status]);
}

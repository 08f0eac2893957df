#ifndef CANTLE_CLI_COMMANDS_H
#define CANTLE_CLI_COMMANDS_H

#include "cli/common/command.h"

extern const command solve_command, iis_command, linsolve_command, pagerank_command;
extern const command info_command, convert_command, devices_command, selftest_command;

/* With the benchmarks, up to a NULL. */
extern const command *const commands[];

/* help.c. The help and the man page, made from the commands' definitions. */
void print_overview(void);
void print_help(const command *subject);
void print_man_page(void);

/* protocol.c. `cantle STUB -AMPL [NAME=VALUE]...`, which is how AMPL, JuMP and Pyomo call a solver. */
/* `words` follow the program's name, up to a NULL. Succeeds whenever STUB.sol is written, since that has the outcome.
 */
cantle_status serve_ampl(char **words, invocation *call, cantle_error *error);

#endif

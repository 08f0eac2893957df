/* Runs tasks in order, each shared between as many threads as pay. */
#ifndef CANTLE_BACKENDS_CPU_TEAM_H
#define CANTLE_BACKENDS_CPU_TEAM_H

#include "backends/arguments.h"
#include "backends/cpu/kernels.h"

enum { CACHE_LINE = 64 };

typedef struct {
    cpu_kernel kernel;
    walk_id walk;
    op_id id;
    bool is_product;
    int64_t work; /* in matrix entries */
    word where[MAX_FIELDS], op[MAX_FIELDS];
} task;

/* Starts zeroed but for `threads`. */
typedef struct {
    int threads;
    double seconds_saved; /* lately, against one thread */
    double alone_until;   /* by clock_seconds */
} team;

void team_run(team *workers, const task *tasks, int64_t count);

#endif

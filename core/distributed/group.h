/* The ranks that share a problem, and how they stay in step.
 *
 * Every collective step begins with a meeting. A rank that fails just returns, up to the cantle_group_agree that ends
 * each public call, and that joins whichever meeting the others reach next. From then on the group has failed on all
 * ranks: its steps do nothing, until cantle_group_agree has handed out the failure.
 *
 * The functions here take NULL for one device, and then do nothing. */
#ifndef CANTLE_CORE_DISTRIBUTED_GROUP_H
#define CANTLE_CORE_DISTRIBUTED_GROUP_H

#include "core/distributed/transport.h"
#include <cantle/distributed.h>

struct cantle_group {
    const transport *via;
    channel *channel;
    int rank, size;
    cantle_error failure;
    bool in_step; /* no rank can have left since the last meeting */
    int64_t meetings;
    struct {
        uint64_t own, all; /* wishes */
        int64_t count, next_meeting;
        double began;
    } polls;
};

/* For the joins: bit k says that value k is a maximum and not a sum. */
#define ALL_SUMS UINT64_C(0)
#define ALL_MAXIMA UINT64_MAX

/* The failure that the ranks know of. */
cantle_status group_status(const cantle_group *group, cantle_error *error);

/* Ends a public call as cantle_group_agree does. `problem` has this rank's message, which the others may want though
 * its own caller, whose `error` is NULL, does not. */
cantle_status group_conclude(cantle_group *group, cantle_status status, cantle_error *problem, cantle_error *error);

/* Meets, to learn whether every rank is still there. */
cantle_status group_meet(cantle_group *group, cantle_error *error);

/* Replaces each value by its sum or maximum over the ranks. */
void group_join(cantle_group *group, double *values, int64_t count, uint64_t maxima);
double group_sum(cantle_group *group, double value);
double group_maximum(cantle_group *group, double value);
bool group_any(cantle_group *group, bool value);

/* Replaces the bytes by rank 0's. */
void group_follow(cantle_group *group, void *data, size_t size);
/* The same, and it spares the next exchange its meeting: nothing in between may return early. */
void group_decide(cantle_group *group, void *data, size_t size);

/* Wishes are bits, such as one to stop, that ride on the next meeting. A poll returns those of all ranks as they were
 * at the last, and calls a meeting only where they would be far apart otherwise. All bits are set after a failure.
 * Only the wish for a checkpoint can be taken back. */
enum { WISH_INTERRUPT = 1, WISH_STOP = 2, WISH_CHECKPOINT = 4 };
void group_begin_polls(cantle_group *group);
uint64_t group_poll(cantle_group *group, uint64_t wishes);

#endif

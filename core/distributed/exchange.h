/* A halo's values, from device to device. Like other queued work, it leaves a failure for the next wait: a rank whose
 * device has failed goes on exchanging, so that no other waits for it. */
#ifndef CANTLE_CORE_DISTRIBUTED_EXCHANGE_H
#define CANTLE_CORE_DISTRIBUTED_EXCHANGE_H

#include "core/distributed/halo.h"
#include "core/matrix/matrix.h"

typedef struct {
    cantle_device *device;
    traffic flow;
    matrix orders;
    buffer sent;
    void *pinned_block;
    char *staged; /* what is sent and then what is received; NULL where MPI reaches the device's memory */
    bool begun;
} exchange;

/* As matrix_request. `place` is where the device keeps each of the rank's own elements, or NULL for their own order.
 * The halo's flow must outlive *out, which starts zeroed. */
cantle_status exchange_request(arena *memory, const halo *h, const int32_t *place, cantle_type precision, exchange *out,
                               cantle_error *error);
void exchange_release(exchange *e);

/* Sends what the other ranks need of `x` for this fold. Work that is queued before the end overlaps the transfer, and
 * must not touch the ghosts. Collective. */
void exchange_begin(exchange *e, int fold, buffer x, buffer ghosts);
void exchange_end(exchange *e, buffer ghosts);

/* Replaces totals on the device by their sums over the ranks. */
void join_on_device(cantle_group *group, cantle_device *device, buffer totals);

#endif

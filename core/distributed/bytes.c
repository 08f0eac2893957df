/* Bytes to and from rank 0, for a program that does not link MPI. */
#include "core/base/error.h"
#include "core/distributed/all_to_all.h"

#include <string.h>

/* Plans the all-to-all in which each rank sends `size` bytes to rank 0. */
static cantle_status plan_to_first(cantle_group *group, size_t size, pool *owner, traffic *out, cantle_error *error)
{
    int64_t *counts = POOL_ZEROS(owner, int64_t, group->size);
    if (counts)
        counts[0] = (int64_t)size;
    return traffic_plan(group, counts, owner, out, error);
}

static cantle_status move_bytes(cantle_group *group, const void *from, void *to, size_t size, bool outward,
                                cantle_error *error)
{
    if (!group) {
        memmove(to, from, size);
        return CANTLE_OK;
    }
    SCRATCH_POOL(scratch);
    traffic flow;
    cantle_error problem;
    cantle_status status = plan_to_first(group, size, &scratch, &flow, &problem);
    if (status == CANTLE_OK) {
        flow = outward ? traffic_reversed(&flow) : flow;
        status = all_to_all(&flow, from, to, 1, &problem);
    }
    return group_conclude(group, status, &problem, error);
}

cantle_status cantle_group_scatter(cantle_group *group, const void *whole, void *part, size_t size, cantle_error *error)
{
    return move_bytes(group, whole, part, size, true, error);
}

cantle_status cantle_group_gather(cantle_group *group, const void *part, size_t size, void *whole, cantle_error *error)
{
    return move_bytes(group, part, whole, size, false, error);
}

cantle_status cantle_group_broadcast(cantle_group *group, void *data, size_t size, cantle_error *error)
{
    group_follow(group, data, size);
    return cantle_group_agree(group, CANTLE_OK, error);
}

/* Which rank gets each row and each column. */
#ifndef CANTLE_CORE_DISTRIBUTED_PARTITION_H
#define CANTLE_CORE_DISTRIBUTED_PARTITION_H

#include "core/distributed/share.h"

/* Takes what share_balance takes. Collective. */
cantle_status partition(cantle_group *group, const csr lines[SIDE_COUNT], const matrix_share *given, int threads,
                        pool *owner, int32_t *ranks[SIDE_COUNT], cantle_error *error);

#endif

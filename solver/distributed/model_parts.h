/* The model that each rank of a distributed solver holds. The caller's LP is always in blocks: a model that rank 0 has
 * read is the case where the other blocks are empty. Both are collective. */
#ifndef CANTLE_SOLVER_DISTRIBUTED_MODEL_PARTS_H
#define CANTLE_SOLVER_DISTRIBUTED_MODEL_PARTS_H

#include "core/distributed/share.h"
#include "solver/lp/model.h"

/* A reference to `whole` on rank 0, and an empty model with its offset and sense on the others. */
cantle_status part_of_whole(cantle_group *group, cantle_model *whole, cantle_model **out, cantle_error *error);

/* A model with the block's vectors and names, and no entries. */
cantle_status part_of_block(cantle_group *group, const cantle_lp *block, int64_t cols, cantle_model **out,
                            cantle_error *error);

#endif

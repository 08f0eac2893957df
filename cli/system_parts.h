/* A square matrix that rank 0 has read, dealt to the ranks in runs of rows with equally many entries. */
#ifndef CANTLE_CLI_SYSTEM_PARTS_H
#define CANTLE_CLI_SYSTEM_PARTS_H

#include "cli/command.h"

/* Makes this rank's part of `whole`, which is a cantle_host_matrix's on rank 0 and NULL on the others. Collective. */
cantle_status deal_block_matrix(const invocation *call, cantle_device *device, const cantle_sparse *whole,
                                int block_size, cantle_block_matrix **out, cantle_error *error);

#endif

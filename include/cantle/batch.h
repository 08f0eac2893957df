/* Recording a run of calls once, and replaying it with one launch: a graph on CUDA and HIP. */
#ifndef CANTLE_BATCH_H
#define CANTLE_BATCH_H

#include <cantle/device.h>

typedef struct cantle_batch cantle_batch;

/** From now on, calls on this device that queue work are recorded and not run, and calls that wait are refused. */
CANTLE_API cantle_status cantle_batch_begin(cantle_device *device, cantle_error *error);
/** Ends the recording, also when it fails. A batch keeps each call's numbers and the memory behind its handles, which
 *  must outlive it. Swaps take effect while recording, and must leave every vector with the memory that it had. */
CANTLE_API cantle_status cantle_batch_end(cantle_device *device, cantle_batch **out, cantle_error *error);
/** Queues the recorded work. */
CANTLE_API cantle_status cantle_batch_run(const cantle_batch *recorded, cantle_error *error);
/** Accepts NULL. Work that is already queued is not harmed. */
CANTLE_API void cantle_batch_destroy(cantle_batch *recorded);

#endif

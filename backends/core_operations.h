#ifndef CANTLE_BACKENDS_CORE_OPERATIONS_H
#define CANTLE_BACKENDS_CORE_OPERATIONS_H

#include "core/device/backend.h"

/* The core operations for any back end that has `fused` and `launch`. */
extern const core_operations shared_core_operations;

#endif

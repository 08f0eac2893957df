/* Reading a caller's sparse arrays that lie in device memory. These wait. */
#ifndef CANTLE_CORE_API_DEVICE_ARRAYS_H
#define CANTLE_CORE_API_DEVICE_ARRAYS_H

#include "core/csr.h"
#include "core/device/device.h"

/* As sparse_import, by rows. */
cantle_status import_from_device(cantle_device *device, const cantle_sparse *arrays, pool *owner, csr *out,
                                 cantle_error *error);

/* Checks the offsets of CSR arrays, and gives a matrix that has only those. */
cantle_status import_offsets_from_device(cantle_device *device, const cantle_sparse *arrays, pool *owner, csr *out,
                                         cantle_error *error);

#endif

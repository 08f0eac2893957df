/* Reverse Cuthill-McKee, grown from one seed or from many that lie far apart. */
#ifndef CANTLE_CORE_ORDERING_RCM_H
#define CANTLE_CORE_ORDERING_RCM_H

#include "core/csr.h"

/* Fills order[k] with the point of an undirected graph that comes k-th. Each component gets up to `seeds` seeds.
 * False when memory ran out. */
bool reverse_cuthill_mckee(const csr *graph, int32_t seeds, int32_t *order);

#endif

/* Sorted lists of indices. */
#ifndef CANTLE_CORE_ORDERING_INDICES_H
#define CANTLE_CORE_ORDERING_INDICES_H

#include <stdint.h>

void sort_indices(int32_t *index, int64_t count);

/* The first entry from `first` to before `end` whose index is at least `column`, or else `end`. */
int64_t first_at_least(const int32_t *index, int64_t first, int64_t end, int32_t column);

#endif

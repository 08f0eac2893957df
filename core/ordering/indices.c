#include "core/ordering/ordering.h"

#include <stdbool.h>
#include <stdlib.h>

enum { SHORT_LIST = 48 }; /* below this, insertion beats qsort */

int64_t first_at_least(const int32_t *index, int64_t first, int64_t end, int32_t column)
{
    while (first < end) {
        int64_t middle = first + (end - first) / 2;
        bool before = index[middle] < column;
        first = before ? middle + 1 : first;
        end = before ? end : middle;
    }
    return first;
}

static int compare_indices(const void *left, const void *right)
{
    int32_t a = *(const int32_t *)left, b = *(const int32_t *)right;
    return (a > b) - (a < b);
}

void sort_indices(int32_t *index, int64_t count)
{
    if (count >= SHORT_LIST) {
        qsort(index, (size_t)count, sizeof *index, compare_indices);
        return;
    }
    for (int64_t k = 1; k < count; k++) {
        int32_t held = index[k];
        int64_t at = k;
        for (; at > 0 && index[at - 1] > held; at--)
            index[at] = index[at - 1];
        index[at] = held;
    }
}

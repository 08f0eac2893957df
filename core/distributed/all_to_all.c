#include "core/distributed/all_to_all.h"

#include "core/base/error.h"

#include <inttypes.h>

cantle_status traffic_plan(cantle_group *group, const int64_t *counts, pool *owner, traffic *out, cantle_error *error)
{
    int64_t *sent = POOL_ZEROS(owner, int64_t, group->size + 1),
            *received = POOL_ZEROS(owner, int64_t, group->size + 1);
    if (!counts || !sent || !received)
        return OUT_OF_MEMORY(error, "an exchange");
    TRY(group_meet(group, error));
    group->via->swap_counts(group->channel, counts, received + 1);
    for (int rank = 0; rank < group->size; rank++) {
        sent[rank + 1] = sent[rank] + counts[rank];
        received[rank + 1] += received[rank];
    }
    *out = (traffic){group, sent, received};
    return CANTLE_OK;
}

cantle_status number_items(cantle_group *group, int64_t count, pool *owner, const int64_t **firsts, cantle_error *error)
{
    int64_t *counts = POOL_ARRAY(owner, int64_t, group->size);
    for (int rank = 0; counts && rank < group->size; rank++)
        counts[rank] = count;
    traffic all;
    TRY(traffic_plan(group, counts, owner, &all, error));
    *firsts = all.received;
    return CANTLE_OK;
}

cantle_status all_to_all(const traffic *t, const void *sent, void *received, size_t element_size, cantle_error *error)
{
    const cantle_group *group = t->group;
    TRY(group_meet(t->group, error));
    group->via->begin_trade(group->channel, (parcels){(void *)sent, t->sent, (int64_t)element_size},
                            (parcels){received, t->received, (int64_t)element_size});
    group->via->end_trade(group->channel);
    return CANTLE_OK;
}

cantle_status all_to_all_lines(const traffic *t, const csr *sent, pool *owner, csr *received, cantle_error *error)
{
    if (traffic_received(t) > CSR_MAX_DIMENSION)
        return FAIL(error, CANTLE_UNSUPPORTED, "a rank would exchange %" PRId64 " values; the limit is %d",
                    traffic_received(t), CSR_MAX_DIMENSION);
    SCRATCH_POOL(scratch);
    int64_t *counts = POOL_ARRAY(&scratch, int64_t, t->group->size),
            *lengths = POOL_ARRAY(&scratch, int64_t, sent->rows);
    if (!counts || !lengths)
        return OUT_OF_MEMORY(error, "an exchange");
    for (int rank = 0; rank < t->group->size; rank++)
        counts[rank] = sent->start[t->sent[rank + 1]] - sent->start[t->sent[rank]];
    for (int32_t line = 0; line < sent->rows; line++)
        lengths[line] = csr_length(sent, line);
    traffic entries;
    TRY(traffic_plan(t->group, counts, &scratch, &entries, error));
    if (!csr_allocate(owner, (int32_t)traffic_received(t), sent->cols, traffic_received(&entries), received))
        return OUT_OF_MEMORY(error, "a rank's part of the matrix");
    TRY(all_to_all(t, lengths, received->start + 1, sizeof *lengths, error));
    for (int32_t line = 0; line < received->rows; line++)
        received->start[line + 1] += received->start[line];
    TRY(all_to_all(&entries, sent->index, received->index, sizeof *sent->index, error));
    return all_to_all(&entries, sent->value, received->value, sizeof *sent->value, error);
}

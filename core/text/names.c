#include "core/text/names.h"

enum { PLACE_BITS = 40, NUMBER_BYTES = sizeof(int32_t), FIRST_SLOTS = 64, REHASH_BATCH = 32 };

#define PLACE_MASK ((UINT64_C(1) << PLACE_BITS) - 1)

static int32_t number_before(const char *name)
{
    int32_t number = 0;
    memcpy(&number, name - NUMBER_BYTES, NUMBER_BYTES);
    return number;
}

/* The next name from slot *at on whose hash may be `hash`, or NULL. */
static inline const char *next_candidate(const name_table *table, uint64_t hash, uint64_t *at)
{
    for (uint64_t slot = 0; table->slots && (slot = table->slots[(*at)++ & table->slot_mask]);)
        if ((slot ^ hash) >> PLACE_BITS == 0)
            return table->entries + (slot & PLACE_MASK);
    return NULL;
}

int32_t names_find(const name_table *table, name_key key)
{
    uint64_t at = key.hash;
    for (const char *name = NULL; (name = next_candidate(table, key.hash, &at));)
        if (strncmp(name, key.name.text, key.name.size) == 0 && !name[key.name.size])
            return number_before(name);
    return NAME_UNKNOWN;
}

void names_prefetch_entry(const name_table *table, name_key key)
{
    uint64_t at = key.hash;
    const char *name = next_candidate(table, key.hash, &at);
    if (name)
        __builtin_prefetch(name);
}

static void fill_slot(const name_table *table, uint64_t hash, int64_t place)
{
    uint64_t at = hash;
    while (table->slots[at & table->slot_mask])
        at++;
    table->slots[at & table->slot_mask] = (hash & ~PLACE_MASK) | (uint64_t)place;
}

/* Hashes the names anew, so the old slots can go first. */
static bool double_slots(name_table *table)
{
    int64_t size = table->slots ? 2 * ((int64_t)table->slot_mask + 1) : FIRST_SLOTS;
    pool_drop(table->owner, table->slots);
    table->slots = POOL_ZEROS(table->owner, uint64_t, size);
    table->slot_mask = (uint64_t)size - 1;
    for (int64_t place = NUMBER_BYTES; table->slots && place < table->used;) {
        name_key keys[REHASH_BATCH];
        int count = 0;
        for (; count < REHASH_BATCH && place < table->used; count++) {
            keys[count] = key_of(span_of(table->entries + place));
            names_prefetch_slot(table, keys[count]);
            place += (int64_t)keys[count].name.size + 1 + NUMBER_BYTES;
        }
        for (int k = 0; k < count; k++)
            fill_slot(table, keys[k].hash, keys[k].name.text - table->entries);
    }
    return table->slots;
}

bool names_append(name_table *table, span name, int32_t number)
{
    int64_t used = table->used + NUMBER_BYTES + (int64_t)name.size + 1;
    if (used > table->capacity) {
        char *entries = used >> PLACE_BITS ? NULL : pool_resize(table->owner, table->entries, used + used / 2, 1);
        if (!entries)
            return false;
        table->entries = entries;
        table->capacity = used + used / 2;
    }
    memcpy(table->entries + table->used, &number, NUMBER_BYTES);
    memcpy(table->entries + table->used + NUMBER_BYTES, name.text, name.size);
    table->entries[used - 1] = 0;
    table->used = used;
    table->count++;
    return true;
}

bool names_add(name_table *table, name_key key, int32_t number)
{
    if (3 * (uint64_t)table->count >= 2 * table->slot_mask && !double_slots(table))
        return false;
    int64_t place = table->used + NUMBER_BYTES;
    if (!names_append(table, key.name, number))
        return false;
    fill_slot(table, key.hash, place);
    return true;
}

/* Squeezes out the numbers, and the names with a negative one. Returns the bytes left. */
static int64_t pack_names(const name_table *table)
{
    int64_t packed = 0;
    for (int64_t place = NUMBER_BYTES; place < table->used;) {
        const char *name = table->entries + place;
        size_t size = strlen(name) + 1;
        if (number_before(name) >= 0) {
            memmove(table->entries + packed, name, size);
            packed += (int64_t)size;
        }
        place += (int64_t)size + NUMBER_BYTES;
    }
    return packed;
}

const char *const *names_finish(name_table *table, int64_t count)
{
    pool_drop(table->owner, table->slots);
    const char *text = pool_resize(table->owner, table->entries, pack_names(table), 1);
    const char **names = POOL_ARRAY(table->owner, const char *, count);
    *table = (name_table){0};
    if (!text || !names)
        return NULL;
    for (int64_t k = 0; k < count; k++, text += strlen(text) + 1)
        names[k] = text;
    return names;
}

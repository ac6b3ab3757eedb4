#include "base/name_map.h"

#include "base/text.h"

enum { FIRST_CAPACITY = 16 };

struct name_slot {
    const char *name; /* NULL while the slot is free */
    void *value;
    uint32_t length;
    uint32_t hash; /* kept, so that probing and growing fetch no names */
};

/* The slot that `name` would fill, with its FNV-1a hash. */
static struct name_slot slot_for(const char *name, size_t length)
{
    uint32_t hash = 2166136261U;
    for (size_t i = 0; i < length; i++) {
        hash = (hash ^ (unsigned char)to_lower(name[i])) * 16777619U;
    }
    return (struct name_slot){.name = name, .length = (uint32_t)length, .hash = hash};
}

static bool same_name(const struct name_slot *a, const struct name_slot *b)
{
    if (a->hash != b->hash || a->length != b->length) {
        return false;
    }
    for (size_t i = 0; i < a->length; i++) {
        if (to_lower(a->name[i]) != to_lower(b->name[i])) {
            return false;
        }
    }
    return true;
}

static struct name_slot *find_slot(const struct name_map *map, const struct name_slot *wanted)
{
    size_t at = wanted->hash & (map->capacity - 1);
    while (map->slots[at].name && !same_name(&map->slots[at], wanted)) {
        at = (at + 1) & (map->capacity - 1);
    }
    return &map->slots[at];
}

static void grow(struct name_map *map)
{
    const struct name_map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
    map->slots = ARENA_ARRAY(map->arena, struct name_slot, map->capacity);
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.slots[i].name) {
            *find_slot(map, &old.slots[i]) = old.slots[i];
        }
    }
}

void *name_map_find(const struct name_map *map, const char *name, size_t length)
{
    if (map->count == 0) {
        return NULL;
    }
    const struct name_slot wanted = slot_for(name, length);
    return find_slot(map, &wanted)->value;
}

void name_map_set(struct name_map *map, const char *name, size_t length, void *value)
{
    if (2 * (map->count + 1) > map->capacity) {
        grow(map);
    }
    const struct name_slot wanted = slot_for(name, length);
    struct name_slot *slot = find_slot(map, &wanted);
    if (!slot->name) {
        *slot = wanted;
        slot->name = arena_copy_bytes(map->arena, name, length);
        map->count++;
    }
    slot->value = value;
}

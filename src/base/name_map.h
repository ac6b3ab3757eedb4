/* Pointers found by name in constant time. Start one with `struct name_map map = {.arena = a};` */
#ifndef RIDGE_BASE_NAME_MAP_H
#define RIDGE_BASE_NAME_MAP_H

#include "base/arena.h"

struct name_slot;

struct name_map {
    struct arena *arena;
    struct name_slot *slots;
    size_t capacity;
    size_t count;
};

/* Names need no NUL, and match whatever their case. NULL if absent. */
void *name_map_find(const struct name_map *map, const char *name, size_t length);
/* Copies the name. Replaces any earlier value. */
void name_map_set(struct name_map *map, const char *name, size_t length, void *value);

#endif

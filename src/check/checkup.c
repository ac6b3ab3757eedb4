#include "check/checkup.h"

#include "base/text.h"

enum { LISTED_NAMES = 6 };

const char *list_names(struct arena *arena, struct text_list names)
{
    if (names.count <= LISTED_NAMES) {
        return text_join(arena, names.items, names.count, " and ");
    }
    return arena_printf(arena, "%s and %zu more", text_join(arena, names.items, LISTED_NAMES, ", "),
                        names.count - LISTED_NAMES);
}

const char *list_hosts(struct arena *arena, const struct nccl_run *run)
{
    struct text_list names = {0};
    for (size_t i = 0; i < run->hosts.count; i++) {
        *LIST_PUSH(arena, &names) = run->hosts.items[i].node->name;
    }
    return list_names(arena, names);
}

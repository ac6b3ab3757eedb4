#include "readers/observations.h"

#include "readers/hostlist.h"

static struct node *add_node(struct observations *observations, const char *name)
{
    if (observations->nodes.count >= MAX_OBSERVED_NODES) {
        observations->has_too_many_nodes = true;
        return observations->nodes.items[MAX_OBSERVED_NODES - 1];
    }
    struct node *node = ARENA_NEW(observations->arena, struct node);
    node->name = arena_copy(observations->arena, name);
    node->index = observations->nodes.count;
    *LIST_PUSH(observations->arena, &observations->nodes) = node;
    observations->nodes_by_name.arena = observations->arena;
    name_map_set(&observations->nodes_by_name, name, host_short_length(name), node);
    return node;
}

struct node *observations_find_node(const struct observations *observations, const char *name)
{
    return name_map_find(&observations->nodes_by_name, name, host_short_length(name));
}

struct node *observations_node(struct observations *observations, const char *name)
{
    struct node *node = observations_find_node(observations, name);
    if (!node) {
        node = add_node(observations, name);
    }
    node->is_named = true;
    return node;
}

struct node *observations_unnamed_node(struct observations *observations, const char *name)
{
    if (observations_find_node(observations, name) && !observations->has_too_many_nodes) {
        name = arena_printf(observations->arena, "%.*s#%zu", (int)host_short_length(name), name,
                            observations->nodes.count + 1);
    }
    return add_node(observations, name);
}

/* What a scheduler knows of a cluster: its nodes, their state, and the switches above them. */
#ifndef RIDGE_READERS_INVENTORY_INVENTORY_H
#define RIDGE_READERS_INVENTORY_INVENTORY_H

#include "base/error.h"
#include "base/name_map.h"
#include "readers/evidence.h"
#include "readers/hostlist.h"

enum {
    MAX_INVENTORY_NODES = MAX_HOSTLIST_NAMES,
    MAX_INVENTORY_GROUPS = 1 << 17,
    MAX_INVENTORY_MENTIONS = 1 << 22, /* names in all of the hostlists together */
    MAX_INVENTORY_PARTITIONS = 256,
    MAX_NODE_LEAVES = 64,
    MAX_SWITCH_LEVELS = 16
};

/* From usable to unusable: where files disagree, the later one here holds. */
enum node_state {
    NODE_UNSTATED,
    NODE_IDLE,
    NODE_PARTLY_USED,
    NODE_ALLOCATED,
    NODE_RESERVED,
    NODE_CHANGING, /* booting, or powering up or down */
    NODE_TAINTED,
    NODE_DOWN,
    NODE_DRAINED,
    NODE_DEGRADED
};

enum group_kind {
    GROUP_SWITCH,
    GROUP_DOMAIN,       /* an NVLink domain, or a block of Slurm's */
    GROUP_JOINED_BLOCKS /* neighbouring blocks that BlockSizes pairs */
};

struct node_group {
    enum group_kind kind;
    const char *name;
    const char *label;  /* the Kubernetes label whose value it is, or NULL */
    size_t index;       /* in the inventory's list */
    struct evidence at; /* its definition; no path while it is only mentioned */
    struct evidence mentioned_at;
    struct group_list LIST_OF(struct node_group *) children;
    /* inventory_finish() sets the rest. */
    struct node_group *parent; /* the lowest of several */
    struct node_group *fabric; /* the same for all that any chain of links joins */
    int level;                 /* 0 for one with no groups below it */
};

struct inventory_node {
    const char *name;
    size_t index;                   /* in the inventory's list */
    struct group_list other_leaves; /* that it is also cabled to */
    struct node_group *leaf;        /* may be NULL, like the next three */
    struct node_group *domain;
    const char *product;      /* "NVIDIA-H100-80GB-HBM3", or the type of Slurm's GRES */
    const char *used_indexes; /* of its GPUs: "0-3,6" */
    int gpus;                 /* UNSET if no file says */
    int used_gpus;            /* likewise */
    enum node_state state;
    const char *reason;          /* for the state, in the scheduler's words; may be NULL */
    struct text_list partitions; /* those that are up */
    bool is_in_closed_partition;
    bool is_listed; /* by the scheduler's list of nodes, not only by a topology */
};

struct inventory_source {
    const char *path;
    const char *format;
};

struct inventory {
    struct arena *arena;
    struct inventory_nodes LIST_OF(struct inventory_node *) nodes; /* in order of first sight */
    struct group_list groups;
    struct inventory_sources LIST_OF(struct inventory_source) sources;
    struct text_list partitions;
    struct text_list notes; /* for the user */
    struct number_list block_sizes;
    const char *default_partition; /* may be NULL */
    bool has_listing;              /* some file lists the scheduler's nodes */
    struct name_map nodes_by_name;
    struct name_map nodes_by_host; /* those that have a domain name, by what comes before it */
    struct name_map groups_by_key;
    size_t mentions;
    size_t likely_next; /* the index after that of the node last asked for */
};

struct inventory inventory_new(struct arena *arena);

/* Names match whatever their case, and with or without their domain. NULL if absent. */
struct inventory_node *inventory_find(const struct inventory *inventory, const char *name);

/* The inventory being filled, and the line that is being read. */
struct inventory_input {
    struct inventory *inventory;
    struct evidence at;
    struct error *error;
};

#define FAIL_INPUT(input, ...)                                                                     \
    FAIL_AT((input)->error, (input)->at.path, (input)->at.line, __VA_ARGS__)

/* These find or add. They return NULL, with the error set, on a bad name or past a limit. */
struct inventory_node *inventory_node(struct inventory_input *input, const char *name);
/* Groups of one name differ if they lie `within` different ones, which may be NULL. */
struct node_group *inventory_group(struct inventory_input *input, enum group_kind kind,
                                   const struct node_group *within, const char *name);

/* These append. */
bool inventory_expand(struct inventory_input *input, const char *hostlist, struct text_list *names);
bool inventory_expand_nodes(struct inventory_input *input, const char *hostlist,
                            struct inventory_nodes *nodes);

/* Puts a node under a leaf switch or in a domain. Fails if it is in another domain. */
bool inventory_attach(struct inventory_input *input, struct inventory_node *node,
                      struct node_group *group);
bool inventory_join_partition(struct inventory_input *input, struct inventory_node *node,
                              const char *partition);
/* Records that the file being read holds this format. */
void inventory_saw_format(struct inventory_input *input, const char *format);
void inventory_note(struct inventory *inventory, const char *note);

/* Keeps the less usable of the old state and the new. `reason` is not copied. */
void node_set_state(struct inventory_node *node, enum node_state state, const char *reason);
/* The same, for a node in the scheduler's list: those that are missing from it are not free. */
void inventory_list_node(struct inventory *inventory, struct inventory_node *node,
                         enum node_state state, const char *reason);
bool node_is_in_partition(const struct inventory_node *node, const char *partition);

/* After the last file. Fails on a switch that is not defined, a cycle or too many levels. */
bool inventory_finish(struct inventory *inventory, struct error *error);

#endif

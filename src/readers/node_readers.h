/* How the readers of tools that describe a node add to it. */
#ifndef RIDGE_READERS_NODE_READERS_H
#define RIDGE_READERS_NODE_READERS_H

#include "readers/reader.h"

/*
 * Each of these merges with what the node already has of that device or event. Past a limit, the
 * user is told. Their text must live in the reading's arena, but an event's detail is copied.
 */
void node_add_gpu(struct reading *reading, struct node *node, const struct gpu *gpu);
void node_add_port(struct reading *reading, struct node *node, const struct port *port);
void node_add_event(struct reading *reading, struct node *node, struct event event);

struct reported_gpus LIST_OF(struct gpu);

/* The current node, or the next if this file has already put another GPU in this one's place. */
struct node *node_for_gpu(struct reading *reading, const struct gpu *gpu);

/* Adds the GPUs of one `nvidia-smi -q` report, and returns their node. */
struct node *node_add_report(struct reading *reading, const struct reported_gpus *gpus,
                             struct observed attached);

/* A second matrix in one file is the next node's. One that may be partial replaces no other. */
void node_set_topology(struct reading *reading, const struct topology *topology);

/* Keeps the first word of `text`. */
void node_set_driver(struct reading *reading, struct node *node, const char *text,
                     struct evidence at);

/* An event with no device. */
struct event event_new(enum event_kind kind, struct evidence at);

#endif

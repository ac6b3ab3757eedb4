/* What runs on each node, whichever scheduler put it there. */
#ifndef RIDGE_LAUNCH_JOB_NODE_H
#define RIDGE_LAUNCH_JOB_NODE_H

#include "launch/job/job.h"

enum { RENDEZVOUS_PORT = 29500 };

/* NAME=value for NCCL and libfabric between nodes. `cluster` may be NULL. */
struct text_list fabric_environment(struct arena *arena, const struct cluster *cluster);

/* torchrun or python3 with its own flags. Several nodes need $NODE_RANK and $MASTER_ADDR. */
void node_add_launcher(struct buffer *out, const struct training_job *job, int indent);

/* Lines that start the job, with the script's own arguments last. */
void node_add_training(struct buffer *out, const struct job_site *site,
                       const struct training_job *job, int indent);

/* Lines that set $NODE_RANK to the place of $`variable` among the words of $RANK_ORDER. */
void node_add_rank_lookup(struct buffer *out, const char *variable, int indent);

/* The engine's command with where it listens. */
struct text_list node_server_words(struct arena *arena, const struct serving_job *job,
                                   const struct serving_pool *pool);

/* The comments at the head of a file. */
void job_add_remarks(struct buffer *out, const struct job_site *site);

/* "#!/bin/bash", the remarks, and then `body`. */
const char *job_script(struct arena *arena, const struct job_site *site, const char *body);

#endif

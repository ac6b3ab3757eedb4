/* What every sbatch script has. */
#ifndef RIDGE_LAUNCH_JOB_SLURM_H
#define RIDGE_LAUNCH_JOB_SLURM_H

#include "launch/job/job.h"

/* The #SBATCH lines that ask for the nodes. No text in them may hold a line break. */
void slurm_add_request(struct buffer *out, const struct job_site *site, struct job_size size,
                       int tasks_per_node);
/* A command that prints the job's nodes in rank order. */
const char *slurm_hosts_command(struct arena *arena, const struct job_site *site);
/*
 * srun's flags for Pyxis, if there is an image. The working folder is mounted, and `folder` too
 * unless it is NULL. No path may hold a comma or a colon.
 */
void slurm_add_container(struct buffer *out, const struct job_site *site, const char *folder,
                         int indent);

#endif

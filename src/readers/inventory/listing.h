/* Slurm's and Kubernetes' lists of nodes say nothing of speed: they are recognised, and no more. */
#ifndef RIDGE_READERS_INVENTORY_LISTING_H
#define RIDGE_READERS_INVENTORY_LISTING_H

#include "readers/reader.h"

extern const struct line_reader SLURM_LISTING_READER;
extern const struct json_reader KUBERNETES_LISTING_READER;

#endif

/* A whole compute network: its parts, power and price, and the cluster that results. */
#ifndef RIDGE_FACILITY_FABRIC_H
#define RIDGE_FACILITY_FABRIC_H

#include "base/number.h"
#include "facility/fat_tree.h"
#include "facility/switches.h"
#include "facility/torus.h"

enum topology_kind { TOPOLOGY_FAT_TREE, TOPOLOGY_TORUS_2D, TOPOLOGY_TORUS_3D };

/* In the order of the enum, NULL-ended. */
extern const char *const TOPOLOGY_NAMES[];

enum { MAX_PLANES = 8 };

struct fabric_request {
    struct cluster cluster; /* its network gives the NICs and the oversubscription */
    int gpus;
    enum topology_kind topology;
    struct network_switch model;
    bool has_rails;
    int tiers; /* these three are UNSET for Ridge to choose */
    int planes;
    int nodes_per_leaf;
    double switch_usd; /* NAN for the catalog's */
    double cable_usd;
};

enum fabric_shape {
    SHAPE_NONE, /* one scale-up domain holds every GPU */
    SHAPE_FAT_TREE,
    SHAPE_NODE_TORUS,
    SHAPE_CHIP_TORUS
};

/* Counts are of all planes together. */
struct fabric_design {
    struct fabric_request request;
    enum fabric_shape shape;
    struct cluster cluster; /* for the performance models */
    int gpus;               /* the request's, or the most that it holds if that is fewer */
    double max_gpus;
    int nodes;
    struct fat_tree tree; /* one plane */
    int planes;
    struct torus torus;
    double link_gbps;
    double leaves;
    double spines;
    double cores;
    double node_cables; /* on a torus, all of them */
    double leaf_spine_cables;
    double spine_core_cables;
    double optics;                /* modules; NAN where they are the vendor's own */
    int hops;                     /* cables on the longest of the shortest paths */
    double bisection_bytes_per_s; /* one direction */
    double power_w;               /* NAN where it is part of the chips' */
    double price_usd;             /* NAN if a part has no price */
};

/* The chips' own torus where one pod holds them, and else a rail-optimised fat tree. */
struct fabric_request fabric_usual(const struct catalog *catalog, const struct cluster *cluster,
                                   int gpus);

/* NULL if it can be built. Otherwise says why not, and sets the flag to blame. */
const char *fabric_obstacle(const struct fabric_request *request, const char **option);

/* Requires a request with no obstacle. */
struct fabric_design fabric_design(const struct fabric_request *request);

/* Of the usual fabric, for each GPU; 0 if there is none or its NICs are not known. */
double fabric_watts_per_gpu(const struct catalog *catalog, const struct cluster *cluster, int gpus);

/* "ib 2-tier rails 1:1", "torus 4x4x8". Two designs with the same label are the same choice. */
const char *design_label(struct arena *arena, const struct fabric_design *design);
/* "4x4x8" */
const char *torus_shape_text(struct arena *arena, const struct torus *torus);
/* The 3 of 3:1, to two places. */
struct numeral oversubscription_text(const struct fabric_design *design);

static inline double fabric_switches(const struct fabric_design *design)
{
    return design->leaves + design->spines + design->cores;
}

static inline double fabric_cables(const struct fabric_design *design)
{
    return design->node_cables + design->leaf_spine_cables + design->spine_core_cables;
}

static inline bool fabric_fits(const struct fabric_design *design)
{
    return design->gpus == design->request.gpus;
}

#endif

/* A cluster's links as a collective library sees them. Private to perf/. */
#ifndef RIDGE_PERF_LINKS_H
#define RIDGE_PERF_LINKS_H

#include "perf/collective_group.h"

/* Of one technology inside the scale-up domain. */
struct scaleup_tuning {
    double launch_us;
    double hop_us;
    double efficiency;
    double switch_efficiency; /* when the switch adds; 0 if it cannot */
};

/* Of one kind of network. */
struct fabric_tuning {
    double efficiency;
    double hop_us;          /* a small message that carries its own flags */
    double bulk_hop_factor; /* over that, for a chunk that is fenced, sent and acknowledged */
    double ll_gbs;          /* what a node sends under LL, whose buffers are in host memory */
};

/* Of the library, whatever the hardware. catalog/constants/collective.yaml explains each. */
struct library_tuning {
    double ll_rate_share;
    double ll_shared_pcie_rate_share;
    double ll128_rate_share;
    double ll128_hop_factor;
    double simple_hop_factor;

    double ring_network_hop_share;
    double ring_proxy_hops;
    double ring_extra_steps;
    double tree_efficiency;
    double tree_nics;
    double early_tree_nic_gbs;
    double pat_efficiency;
    double nvls_latency_us;

    double peer_efficiency;
    double network_peer_hops;
    double peer_channels;
    double channel_gbs;

    double fill_factor;
    double fill_limit;
    double ll_fill_limit;
    double peer_fill_factor;
    double peer_fill_limit;

    double pcie_efficiency;
    double shared_pcie_efficiency;
    double bridge_efficiency;
    double host_link_efficiency;
    double socket_gbs;
    double host_sockets_gbs;
    double host_launch_us;
    double congestion_per_level;

    double latency_factor;
    double network_rate_factor;
};

/* LL and LL128 put flags among the data, which saves Simple's fence and costs bandwidth. */
enum protocol_kind {
    PROTOCOL_LL,
    PROTOCOL_LL128,
    PROTOCOL_SIMPLE,
    PROTOCOL_PEER, /* straight to each peer: as quick to start as LL, and as fast as Simple */
    PROTOCOL_COUNT
};

/* How the sender tells the receiver that data has arrived. */
struct protocol {
    const char *name;
    double local_hop_us;
    double network_hop_us;
    double slowdown;             /* over the links' full rate */
    double shared_pcie_slowdown; /* the same among three PCIe cards or more */
    double least_s_per_byte;     /* that one accelerator sends into the network */
    double fill_factor;
    double fill_limit;
};

/* What a wire carries in one direction. */
struct rate {
    double wire_bytes_per_s; /* on paper, less any fault */
    double bytes_per_s;      /* what a collective gets */
};

static inline struct rate rate_of(double wire_bytes_per_s, double efficiency)
{
    return (struct rate){wire_bytes_per_s, wire_bytes_per_s * efficiency};
}

static inline struct rate rate_times(struct rate rate, double factor)
{
    return (struct rate){rate.wire_bytes_per_s * factor, rate.bytes_per_s * factor};
}

struct links {
    struct scaleup scaleup; /* its rates less any fault */
    struct scaleup_tuning local;
    struct fabric_tuning fabric;
    struct library_tuning library;
    struct protocol protocols[PROTOCOL_COUNT];
    struct rate nic_share; /* one accelerator's part of its node's NICs */
    struct rate nic_reach; /* what it can drive while its neighbours are quiet */
    double nics_per_gpu;
    double socket_bytes_per_s;   /* what one rank's thread sends; infinite unless it is TCP */
    double tree_nic_bytes_per_s; /* the most that a tree reduces through one NIC */
    double oversubscription;
    double gpus_per_leaf;
    bool host_limits_nics; /* the host link is slower than the NIC behind it */
    bool runs_nccl;        /* or RCCL; other vendors' compilers schedule collectives themselves */
    bool has_nvlink;       /* through a switch or as a mesh */
    bool has_nvls;
    bool has_pat;
    bool network_takes_ll;
    bool network_takes_ll128; /* its 128-byte stores must arrive whole */
    const char *scaleup_name;
};

/* The links that one group crosses, and its share of them. */
struct route {
    int ranks;
    int domains;         /* scale-up domains that hold its ranks */
    int domain_ranks;    /* in each */
    int levels;          /* of a binary tree over the domains */
    double senders;      /* ranks of a domain that use the network */
    double local_hops;   /* to reach every rank of a domain by the shortest ways */
    struct rate local;   /* for one rank, with the traffic spread as this operation spreads it */
    struct rate network; /* for one domain's ranks together */
    bool crosses_spine;  /* the links above a leaf set network's rate */
    bool shares_pcie;    /* three PCIe cards or more, whose traffic meets in the CPUs */
    bool is_bridged;     /* two PCIe cards that talk over their bridge */
};

/* Requires two ranks or more. A link that the group does not use has an infinite rate. */
struct route links_route(const struct links *links, enum collective_op op, struct group group);

#endif

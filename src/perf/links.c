#include "perf/links.h"

#include "stack/nccl.h"

#define FIELD(type, prefix, name)                                                                  \
    {                                                                                              \
        "collective." prefix #name, offsetof(struct type, name)                                    \
    }
#define LIBRARY_FIELD(name) FIELD(library_tuning, "", name)
#define SCALEUP_FIELD(prefix, name) FIELD(scaleup_tuning, prefix, name)
#define SCALEUP_FIELDS(prefix)                                                                     \
    SCALEUP_FIELD(prefix, launch_us), SCALEUP_FIELD(prefix, hop_us),                               \
        SCALEUP_FIELD(prefix, efficiency)
#define FABRIC_FIELD(prefix, name) FIELD(fabric_tuning, prefix, name)
#define FABRIC_DELAYS(prefix)                                                                      \
    FABRIC_FIELD(prefix, hop_us), FABRIC_FIELD(prefix, bulk_hop_factor),                           \
        FABRIC_FIELD(prefix, ll_gbs)

static const struct constant_field LIBRARY[] = {
    LIBRARY_FIELD(ll_rate_share),
    LIBRARY_FIELD(ll_shared_pcie_rate_share),
    LIBRARY_FIELD(ll128_rate_share),
    LIBRARY_FIELD(ll128_hop_factor),
    LIBRARY_FIELD(simple_hop_factor),

    LIBRARY_FIELD(ring_network_hop_share),
    LIBRARY_FIELD(ring_proxy_hops),
    LIBRARY_FIELD(ring_extra_steps),
    LIBRARY_FIELD(tree_efficiency),
    LIBRARY_FIELD(tree_nics),
    LIBRARY_FIELD(early_tree_nic_gbs),
    LIBRARY_FIELD(pat_efficiency),
    LIBRARY_FIELD(nvls_latency_us),

    LIBRARY_FIELD(peer_efficiency),
    LIBRARY_FIELD(network_peer_hops),
    LIBRARY_FIELD(peer_channels),
    LIBRARY_FIELD(channel_gbs),

    LIBRARY_FIELD(fill_factor),
    LIBRARY_FIELD(fill_limit),
    LIBRARY_FIELD(ll_fill_limit),
    LIBRARY_FIELD(peer_fill_factor),
    LIBRARY_FIELD(peer_fill_limit),

    LIBRARY_FIELD(pcie_efficiency),
    LIBRARY_FIELD(shared_pcie_efficiency),
    LIBRARY_FIELD(bridge_efficiency),
    LIBRARY_FIELD(host_link_efficiency),
    LIBRARY_FIELD(socket_gbs),
    LIBRARY_FIELD(host_sockets_gbs),
    LIBRARY_FIELD(host_launch_us),
    LIBRARY_FIELD(congestion_per_level),

    LIBRARY_FIELD(latency_factor),
    LIBRARY_FIELD(network_rate_factor),
    {0},
};

static const struct constant_field NVLINK3[] = {SCALEUP_FIELDS("nvlink3_"), {0}};
static const struct constant_field NVLINK4[] = {SCALEUP_FIELD("nvlink4_", launch_us),
                                                SCALEUP_FIELD("nvlink3_", hop_us),
                                                SCALEUP_FIELD("nvlink4_", efficiency),
                                                SCALEUP_FIELD("nvlink4_", switch_efficiency),
                                                {0}};
static const struct constant_field NVLINK5[] = {
    SCALEUP_FIELDS("nvlink5_"), SCALEUP_FIELD("nvlink5_", switch_efficiency), {0}};
static const struct constant_field MESH[] = {SCALEUP_FIELDS("mesh_"), {0}};
static const struct constant_field TORUS[] = {SCALEUP_FIELDS("torus_"), {0}};
static const struct constant_field PCIE[] = {SCALEUP_FIELDS("pcie_"), {0}};

/* Every network starts from RDMA's figures, and the others list where they differ. */
static const struct constant_field RDMA[] = {
    FABRIC_FIELD("rdma_", efficiency), FABRIC_DELAYS("rdma_"), {0}};
static const struct constant_field EFA[] = {FABRIC_FIELD("efa_", hop_us), {0}};
static const struct constant_field EARLY_EFA[] = {FABRIC_FIELD("early_efa_", efficiency), {0}};
static const struct constant_field SLINGSHOT[] = {FABRIC_DELAYS("slingshot_"), {0}};
static const struct constant_field OMNIPATH[] = {
    FABRIC_FIELD("omnipath_", efficiency), FABRIC_DELAYS("slingshot_"), {0}};
static const struct constant_field TCP[] = {
    FABRIC_FIELD("tcp_", efficiency), FABRIC_DELAYS("tcp_"), {0}};

static const struct constant_field *const FABRICS[] = {
    [FABRIC_IB] = RDMA,           [FABRIC_ROCE] = RDMA,
    [FABRIC_EFA] = EFA,           [FABRIC_SLINGSHOT] = SLINGSHOT,
    [FABRIC_OMNIPATH] = OMNIPATH, [FABRIC_TCP] = TCP,
};

static bool is_before_hopper(const struct accelerator *accelerator)
{
    return accelerator->vendor == VENDOR_NVIDIA && accelerator->compute_capability < HOPPER;
}

static bool has_nvlink(const struct accelerator *accelerator)
{
    const enum scaleup_kind kind = accelerator->scaleup.kind;
    return accelerator->vendor == VENDOR_NVIDIA && (kind == SCALEUP_SWITCH || kind == SCALEUP_MESH);
}

/* Another vendor's switch has no measured run, and is taken for the oldest NVLink. */
static const struct constant_field *scaleup_fields(const struct accelerator *accelerator)
{
    const enum scaleup_kind kind = accelerator->scaleup.kind;

    if (kind == SCALEUP_SWITCH || has_nvlink(accelerator)) {
        if (accelerator->compute_capability >= BLACKWELL) {
            return NVLINK5;
        }
        return accelerator->compute_capability >= HOPPER ? NVLINK4 : NVLINK3;
    }
    if (kind == SCALEUP_MESH) {
        return MESH;
    }
    return kind == SCALEUP_TORUS ? TORUS : PCIE;
}

static const char *scaleup_name(const struct accelerator *accelerator)
{
    if (accelerator->scaleup.kind == SCALEUP_PCIE) {
        return "pcie";
    }
    if (accelerator->vendor == VENDOR_NVIDIA) {
        return "nvlink";
    }
    if (accelerator->scaleup.kind == SCALEUP_TORUS) {
        return "torus";
    }
    return accelerator->scaleup.kind == SCALEUP_MESH ? "mesh" : "switch";
}

/* The scale-up links less any fault, with the rate to a neighbour filled in if it is implied. */
static struct scaleup working_scaleup(const struct cluster *cluster)
{
    struct scaleup scaleup = cluster->accelerator.scaleup;
    double health = cluster->health.scaleup;

    if (scaleup.kind == SCALEUP_TORUS) {
        scaleup.torus_axes = max_int(1, scaleup.torus_axes);
    }
    if (scaleup.peer_bytes_per_s <= 0) {
        const int neighbours =
            scaleup.kind == SCALEUP_TORUS ? 2 * scaleup.torus_axes : scaleup.domain_size - 1;
        scaleup.peer_bytes_per_s = scaleup.bytes_per_s / max_int(1, neighbours);
    }
    scaleup.bridge_bytes_per_s *= health;
    if (scaleup.kind == SCALEUP_PCIE) {
        health = cluster->health.host_link;
    }
    scaleup.bytes_per_s *= health;
    scaleup.peer_bytes_per_s *= health;
    scaleup.domain_size = scaleup.kind == SCALEUP_NONE ? 1 : max_int(1, scaleup.domain_size);
    return scaleup;
}

static struct rate slower_of(struct rate a, struct rate b)
{
    return (struct rate){min_of(a.wire_bytes_per_s, b.wire_bytes_per_s),
                         min_of(a.bytes_per_s, b.bytes_per_s)};
}

/* Between an accelerator and its NICs. */
static struct rate host_rate(const struct links *links, const struct cluster *cluster)
{
    const double wire = cluster->accelerator.host_link_bytes_per_s;

    /* Other vendors' NICs sit on the chip, or are driven by a runtime made for them. */
    if (!links->runs_nccl || wire <= 0) {
        return (struct rate){INFINITY, INFINITY};
    }
    /* Slingshot's nodes have no PCIe switch, so a NIC is reached through the CPU, as a card is. */
    const double efficiency = cluster->network.fabric == FABRIC_SLINGSHOT
                                  ? links->library.pcie_efficiency
                                  : links->library.host_link_efficiency;
    return rate_of(wire * cluster->health.host_link, efficiency);
}

static void set_nic_rates(struct links *links, const struct cluster *cluster)
{
    const struct network *network = &cluster->network;
    const double nics_per_gpu = (double)network->nics / max_int(1, cluster->gpus_per_node);
    const struct rate host = host_rate(links, cluster);
    const struct rate port =
        rate_of(network->nic_bytes_per_s * cluster->health.network, links->fabric.efficiency);
    const struct rate nic = slower_of(port, host);

    links->nics_per_gpu = nics_per_gpu;
    links->host_limits_nics = host.bytes_per_s < port.bytes_per_s * max_of(1, nics_per_gpu);
    links->nic_share = slower_of(rate_times(nic, nics_per_gpu), host);
    links->nic_reach = nics_per_gpu > 0 && nics_per_gpu < 1 ? nic : links->nic_share;
}

/* Over TCP the CPUs copy every byte: a thread for each rank that sends, and one kernel for all. */
static void set_socket_rates(struct links *links, const struct cluster *cluster)
{
    links->socket_bytes_per_s = INFINITY;
    if (!links->runs_nccl || cluster->network.fabric != FABRIC_TCP) {
        return;
    }
    const double scale = GIGA * cluster->health.network;
    const double share_bytes_per_s =
        scale * links->library.host_sockets_gbs / max_int(1, cluster->gpus_per_node);

    links->socket_bytes_per_s = scale * links->library.socket_gbs;
    if (share_bytes_per_s < links->nic_share.bytes_per_s) {
        links->nic_share.bytes_per_s = share_bytes_per_s;
        links->host_limits_nics = false;
    }
}

static void set_protocols(struct links *links, int gpus_per_node)
{
    const struct library_tuning *library = &links->library;
    const double local_us = links->local.hop_us;
    const double network_us = links->fabric.hop_us;

    links->protocols[PROTOCOL_LL] = (struct protocol){
        .name = "LL",
        .local_hop_us = local_us,
        .network_hop_us = network_us,
        .slowdown = 1 / library->ll_rate_share,
        .shared_pcie_slowdown = 1 / library->ll_shared_pcie_rate_share,
        .least_s_per_byte = gpus_per_node / (links->fabric.ll_gbs * GIGA),
        .fill_factor = library->peer_fill_factor,
        .fill_limit = library->ll_fill_limit,
    };
    links->protocols[PROTOCOL_LL128] = (struct protocol){
        .name = "LL128",
        .local_hop_us = local_us * library->ll128_hop_factor,
        .network_hop_us = network_us * library->ll128_hop_factor,
        .slowdown = 1 / library->ll128_rate_share,
        .shared_pcie_slowdown = INFINITY, /* NCCL allows it only over NVLink */
        .fill_factor = library->fill_factor,
        .fill_limit = library->fill_limit,
    };
    links->protocols[PROTOCOL_SIMPLE] = (struct protocol){
        .name = "Simple",
        .local_hop_us = local_us * library->simple_hop_factor,
        .network_hop_us = network_us * links->fabric.bulk_hop_factor,
        .slowdown = 1,
        .shared_pcie_slowdown = 1,
        .fill_factor = library->fill_factor,
        .fill_limit = library->fill_limit,
    };
    links->protocols[PROTOCOL_PEER] = (struct protocol){
        .local_hop_us = local_us,
        .network_hop_us = network_us,
        .slowdown = 1,
        .shared_pcie_slowdown = 1,
        .fill_factor = library->peer_fill_factor,
        .fill_limit = library->peer_fill_limit,
    };
}

static void set_fabric(struct links *links, const struct cluster *cluster,
                       const struct constants *constants)
{
    const struct constant_field *fields = FABRICS[cluster->network.fabric];

    constants_fill(constants, RDMA, &links->fabric);
    if (fields != RDMA) {
        constants_fill(constants, fields, &links->fabric);
    }
    links->network_takes_ll = true;
    links->network_takes_ll128 = fields == RDMA || fields == EFA;
    if (fields == EFA && is_before_hopper(&cluster->accelerator)) {
        /* This EFA does not keep writes in order, so AWS's plugin allows only Simple. */
        constants_fill(constants, EARLY_EFA, &links->fabric);
        links->network_takes_ll = false;
        links->network_takes_ll128 = false;
    }
}

/* Both factors are 1 until `ridge calibrate` has seen a cluster's own runs. */
static void apply_calibration(struct links *links)
{
    const double latency_factor = links->library.latency_factor;

    links->local.launch_us *= latency_factor;
    links->local.hop_us *= latency_factor;
    links->fabric.hop_us *= latency_factor;
    links->fabric.efficiency *= links->library.network_rate_factor;
}

/* What the library can do on this accelerator. */
static void set_abilities(struct links *links, const struct cluster *cluster)
{
    const struct accelerator *accelerator = &cluster->accelerator;
    const struct nccl_features nccl = nccl_resolve(cluster);

    links->runs_nccl = accelerator->kind == ENGINE_GPU;
    links->has_nvlink = has_nvlink(accelerator);
    links->has_nvls =
        accelerator->scaleup.switch_reduces && links->local.switch_efficiency > 0 && nccl.has_nvls;
    links->has_pat = links->runs_nccl && nccl.has_pat;
    links->tree_nic_bytes_per_s =
        is_before_hopper(accelerator) ? links->library.early_tree_nic_gbs * GIGA : INFINITY;
}

const struct links *links_new(struct arena *arena, const struct cluster *cluster,
                              const struct constants *constants)
{
    const struct network *network = &cluster->network;
    struct links *links = ARENA_NEW(arena, struct links);

    constants_fill(constants, LIBRARY, &links->library);
    constants_fill(constants, scaleup_fields(&cluster->accelerator), &links->local);
    set_fabric(links, cluster, constants);
    apply_calibration(links);
    set_abilities(links, cluster);
    set_protocols(links, cluster->gpus_per_node);
    set_nic_rates(links, cluster);
    set_socket_rates(links, cluster);
    links->scaleup = working_scaleup(cluster);
    links->scaleup_name = scaleup_name(&cluster->accelerator);
    links->oversubscription = max_of(1, network->oversubscription);
    links->gpus_per_leaf = (double)max_int(1, network->nodes_per_leaf) * cluster->gpus_per_node;
    return links;
}

/* The topology XML that NCCL and RCCL dump, or are given through NCCL_TOPO_FILE. */
#include "readers/node_readers.h"

#include "base/text.h"
#include "readers/device_text.h"
#include "readers/xml.h"

enum { MAX_LINK_TARGETS = 32, MAX_LINKS = 1024, NO_PLACE = 0 };

/* Where a device hangs: each CPU and each PCI element has a serial number, from 1. */
struct place {
    int cpu;
    int top_bridge; /* NO_PLACE if it hangs from the CPU itself */
    int bridge;
};

struct link_target {
    int64_t address;
    int links;
};

struct device {
    struct evidence at;
    struct place place;
    int64_t address;
    int numa_node;
    int index;
    const char *name;
    int switch_links;
    int target_count;
    struct link_target targets[MAX_LINK_TARGETS];
};

struct devices LIST_OF(struct device);

struct document {
    struct reading *reading;
    struct devices gpus;
    struct devices nics;
    int serial;
    int numa_node;
    struct place inside[XML_MAX_DEPTH]; /* of the children of the open element at each depth */
    struct device *open;                /* the device whose element is open, or NULL */
    int open_depth;
    bool is_gpu_open;
    bool is_xgmi;
};

static void open_device(struct document *document, const struct xml_element *element, bool is_gpu)
{
    struct devices *devices = is_gpu ? &document->gpus : &document->nics;

    document->open = NULL;
    if (devices->count == (is_gpu ? MAX_NODE_GPUS : MAX_NODE_PORTS)) {
        return;
    }
    document->open = LIST_PUSH(reading_scratch(document->reading), devices);
    *document->open = (struct device){
        .at = element->at,
        .place = document->inside[element->depth - 1],
        .address = UNSET,
        .numa_node = document->numa_node,
        .index = (int)devices->count - 1,
    };
    pci_address_scan(xml_attribute(element, "busid"), &document->open->address);
    document->open_depth = element->depth;
    document->is_gpu_open = is_gpu;
}

/* PCI classes: 02 is a network controller, 03 a display or 3D controller, 12 an accelerator. */
static bool is_gpu_class(const char *class_code)
{
    return text_starts(class_code, "0x03") || text_starts(class_code, "0x12");
}

static void open_pci(struct document *document, const struct xml_element *element)
{
    const char *class_code = xml_attribute(element, "class");
    struct place *inside = &document->inside[element->depth];

    if (is_gpu_class(class_code) || text_starts(class_code, "0x02")) {
        open_device(document, element, is_gpu_class(class_code));
    } else {
        inside->bridge = ++document->serial;
        inside->top_bridge = inside->top_bridge == NO_PLACE ? inside->bridge : inside->top_bridge;
    }
}

static void add_links(struct device *gpu, const struct xml_element *element)
{
    struct link_target target = {.address = UNSET};
    const char *class_code = xml_attribute(element, "tclass");

    integer_scan(xml_attribute(element, "count"), &target.links);
    pci_address_scan(xml_attribute(element, "target"), &target.address);
    target.links = min_int(target.links, MAX_LINKS);
    if (text_starts(class_code, "0x068000")) {
        gpu->switch_links = min_int(gpu->switch_links + target.links, MAX_LINKS);
    } else if (gpu->target_count < MAX_LINK_TARGETS) {
        gpu->targets[gpu->target_count++] = target;
    }
}

static void open_element(void *context, const struct xml_element *element)
{
    struct document *document = context;
    struct device *open = document->open;

    if (element->depth == 0) {
        return;
    }
    document->inside[element->depth] = document->inside[element->depth - 1];
    if (text_equal(element->name, "cpu")) {
        document->inside[element->depth] = (struct place){.cpu = ++document->serial};
        document->numa_node = UNSET;
        integer_scan(xml_attribute(element, "numaid"), &document->numa_node);
    } else if (text_equal(element->name, "pci")) {
        open_pci(document, element);
    } else if (!open) {
        if (text_equal(element->name, "nic")) {
            open_device(document, element, false);
        }
    } else if (!document->is_gpu_open) {
        if (text_equal(element->name, "net") && !open->name) {
            open->name =
                arena_copy(reading_arena(document->reading), xml_attribute(element, "name"));
        }
    } else if (text_equal(element->name, "gpu")) {
        integer_scan(xml_attribute(element, "dev"), &open->index);
    } else if (text_equal(element->name, "nvlink") || text_equal(element->name, "xgmi")) {
        document->is_xgmi = text_equal(element->name, "xgmi");
        add_links(open, element);
    }
}

static void close_element(void *context, const struct xml_element *element)
{
    struct document *document = context;

    if (element->depth == document->open_depth) {
        document->open = NULL;
    }
}

static struct route pcie_route(struct place from, struct place to)
{
    enum route_kind kind = ROUTE_SWITCHES;

    if (from.cpu != to.cpu) {
        kind = ROUTE_SYSTEM;
    } else if (from.top_bridge == NO_PLACE || from.top_bridge != to.top_bridge) {
        kind = ROUTE_HOST_BRIDGE;
    } else if (from.bridge == to.bridge) {
        kind = ROUTE_SWITCH;
    }
    return (struct route){.kind = kind};
}

static struct route gpu_route(const struct device *from, const struct device *to)
{
    int links = min_int(from->switch_links, to->switch_links);

    if (from == to) {
        return (struct route){.kind = ROUTE_SELF};
    }
    for (int i = 0; i < from->target_count; i++) {
        links += from->targets[i].address == to->address ? from->targets[i].links : 0;
    }
    return links > 0 ? (struct route){ROUTE_SCALEUP, links} : pcie_route(from->place, to->place);
}

static struct topology build_topology(const struct document *document, struct evidence at)
{
    struct arena *arena = reading_arena(document->reading);
    struct topology topology =
        topology_new(arena, (int)document->gpus.count, (int)document->nics.count, at);

    topology.is_xgmi = document->is_xgmi;
    topology.may_be_partial = true;
    for (int nic = 0; nic < topology.nic_count; nic++) {
        const char *name = document->nics.items[nic].name;

        topology.nic_names[nic] = name ? name : arena_printf(arena, "NIC%d", nic);
    }
    for (int gpu = 0; gpu < topology.gpu_count; gpu++) {
        const struct device *device = &document->gpus.items[gpu];
        struct topology_gpu *row = &topology.gpus[gpu];

        row->at = device->at;
        row->index = device->index;
        row->numa_node = device->numa_node;
        for (int peer = 0; peer < topology.gpu_count; peer++) {
            row->to_gpus[peer] = gpu_route(device, &document->gpus.items[peer]);
        }
        for (int nic = 0; nic < topology.nic_count; nic++) {
            row->to_nics[nic] = pcie_route(device->place, document->nics.items[nic].place);
        }
    }
    return topology;
}

static bool read_document(struct reading *reading, const struct xml_text *source,
                          struct error *error)
{
    struct document document = {.reading = reading, .numa_node = UNSET};
    const struct xml_visitor visitor = {open_element, close_element, &document};
    const bool is_whole = xml_walk(reading_scratch(reading), source, visitor, error);

    /* The links of a device that was cut off part way would look like links that are down. */
    if (document.open && document.is_gpu_open) {
        document.gpus.count--;
    }
    const struct topology topology = build_topology(&document, source->start);

    node_set_topology(reading, &topology);
    return is_whole;
}

const struct document_reader NCCL_TOPOLOGY_READER = {
    .name = "NCCL topology XML",
    .root_element = "system",
    .read = read_document,
};

/* From `lspci -vvv`, or lines picked out of it: access control, and links that trained narrow. */
#include "readers/node_readers.h"

#include "base/text.h"
#include "readers/device_text.h"

enum device_kind { DEVICE_UNNAMED, DEVICE_OTHER, DEVICE_BRIDGE, DEVICE_SWITCH, DEVICE_NIC };

struct device {
    enum device_kind kind;
    int64_t address;
    int max_lanes;
};

static enum device_kind kind_of(const char *description)
{
    if (text_starts(description, "PCI bridge")) {
        return strstr(description, "PLX") || strstr(description, "PEX") ||
                       strstr(description, "Switch")
                   ? DEVICE_SWITCH
                   : DEVICE_BRIDGE;
    }
    /* GPUs are left to nvidia-smi, which also says whether they are idle. */
    return text_starts(description, "Infiniband controller") ||
                   (text_starts(description, "Ethernet controller") &&
                    strstr(description, "Mellanox"))
               ? DEVICE_NIC
               : DEVICE_OTHER;
}

static void read_access_control(struct reading *reading, const struct device *device,
                                const struct input_line *line)
{
    struct access_control *control = &reading_node(reading)->seen.access_control;

    if (device->kind == DEVICE_OTHER || device->kind == DEVICE_NIC) {
        return;
    }
    control->bridges++;
    control->unnamed += device->kind == DEVICE_UNNAMED;
    if (strstr(line->text, "ReqRedir+") || strstr(line->text, "CmpltRedir+")) {
        control->redirecting++;
        control->redirecting_switches += device->kind == DEVICE_SWITCH;
        if (control->redirecting == 1 ||
            (device->kind == DEVICE_SWITCH && control->redirecting_switches == 1)) {
            control->at = line->at;
        }
    }
}

static void read_link(struct reading *reading, struct device *device, const struct input_line *line)
{
    struct event event = event_new(EVENT_PCIE_NARROWED, line->at);
    int lanes = 0;

    integer_scan(text_after(strstr(line->text, "Width x"), "Width x"), &lanes);
    if (text_starts(line->text, "LnkCap:")) {
        device->max_lanes = lanes;
    } else if (device->kind == DEVICE_NIC && lanes > 0 && lanes < device->max_lanes &&
               line->ended) {
        event.address = device->address;
        event.code = lanes;
        event.detail = arena_printf(reading_scratch(reading), "x%d", device->max_lanes);
        node_add_event(reading, reading_node(reading), event);
    }
}

static bool read_line(struct reading *reading, void *state, const struct input_line *line)
{
    struct device *device = state;
    int64_t address;
    const char *end = pci_address_scan(line->text, &address);

    if (end && end[-2] == '.' && *end == ' ' && is_letter(end[1]) && strstr(end, ": ")) {
        *device = (struct device){.kind = kind_of(end + 1), .address = address};
    } else if (text_after(line->text, "ACSCtl:")) {
        read_access_control(reading, device, line);
    } else if (text_after(line->text, "LnkCap:") || text_after(line->text, "LnkSta:")) {
        read_link(reading, device, line);
    } else if (device->kind == DEVICE_BRIDGE && strstr(line->text, "Downstream Port")) {
        device->kind = DEVICE_SWITCH;
    } else {
        return false;
    }
    return true;
}

const struct line_reader LSPCI_READER = {
    .name = "lspci",
    .openers = "0123456789abcdefABCDEFL",
    .state_bytes = sizeof(struct device),
    .read = read_line,
};

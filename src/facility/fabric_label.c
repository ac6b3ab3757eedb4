#include "facility/fabric_label.h"

#include "base/buffer.h"

const char *torus_shape_text(struct arena *arena, const struct torus *torus)
{
    struct buffer text = {.arena = arena};
    for (int axis = 0; axis < torus->axes; axis++) {
        buffer_printf(&text, axis == 0 ? "%d" : "x%d", torus->size[axis]);
    }
    return buffer_text(&text);
}

struct numeral oversubscription_text(const struct fabric_design *design)
{
    const double hundredths = 100;
    return number_exact(round(design->cluster.network.oversubscription * hundredths) / hundredths);
}

const char *design_label(struct arena *arena, const struct fabric_design *design)
{
    const char *fabric = FABRIC_NAMES[design->cluster.network.fabric];
    if (design->shape == SHAPE_NONE) {
        return "none needed";
    }
    if (design->shape != SHAPE_FAT_TREE) {
        return arena_printf(arena, "torus %s", torus_shape_text(arena, &design->torus));
    }
    if (design->tree.tiers == 1) {
        return arena_printf(arena, "%s one switch", fabric);
    }
    return arena_printf(arena, "%s %d-tier %s %s:1", fabric, design->tree.tiers,
                        design->request.has_rails ? "rails" : "plain",
                        oversubscription_text(design).text);
}

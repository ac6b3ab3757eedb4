/* Short names for designs of a fabric. Two with the same label are the same choice. */
#ifndef RIDGE_FACILITY_FABRIC_LABEL_H
#define RIDGE_FACILITY_FABRIC_LABEL_H

#include "base/number.h"
#include "facility/fabric.h"

/* "ib 2-tier rails 1:1", "torus 4x4x8" */
const char *design_label(struct arena *arena, const struct fabric_design *design);

/* "4x4x8" */
const char *torus_shape_text(struct arena *arena, const struct torus *torus);
/* The 3 of 3:1, to two places. */
struct numeral oversubscription_text(const struct fabric_design *design);

#endif

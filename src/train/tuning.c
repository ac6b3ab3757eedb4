#include "train/tuning.h"

#define FIELD(name) {"train." #name, offsetof(struct train_constants, name)},

struct train_constants train_constants_of(const struct constants *constants)
{
    static const struct constant_field FIELDS[] = {TRAIN_CONSTANTS(FIELD){0}};
    struct train_constants values;
    constants_fill(constants, FIELDS, &values);
    return values;
}

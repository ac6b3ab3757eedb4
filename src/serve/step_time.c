#include "serve/step_time.h"

double step_total_s(const struct step_time *time)
{
    double total_s = 0;
    for (int part = 0; part < PART_COUNT; part++) {
        total_s += time->parts_s[part];
    }
    return total_s;
}

void step_add(struct step_time *sum, const struct step_time *time, double times)
{
    for (int part = 0; part < PART_COUNT; part++) {
        sum->parts_s[part] += times * time->parts_s[part];
    }
    for (int role = 0; role < ROLE_COUNT; role++) {
        sum->roles_s[role] += times * time->roles_s[role];
    }
}

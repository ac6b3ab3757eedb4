/* A step's time by the roles that serving reports too. */
#ifndef RIDGE_TRAIN_ROLES_H
#define RIDGE_TRAIN_ROLES_H

#include "train/step.h"

/* They add up to the step's time. A search has no use for them, so they are worked out anew. */
void step_roles(struct arena *arena, const struct job *job, const struct step *step,
                double role_s[ROLE_COUNT]);

#endif

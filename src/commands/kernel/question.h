/* The flags of `ridge kernel`, as a kernel. */
#ifndef RIDGE_COMMANDS_KERNEL_QUESTION_H
#define RIDGE_COMMANDS_KERNEL_QUESTION_H

#include "commands/command.h"
#include "perf/kernel.h"

extern const struct option_group KERNEL_OPTIONS;
extern const struct option_group KERNEL_SHAPE_OPTIONS;

struct kernel_question {
    struct kernel kernel;
    struct cluster cluster;
    enum kernel_library library;
};

bool kernel_question_read(struct run *run, struct kernel_question *out);

#endif

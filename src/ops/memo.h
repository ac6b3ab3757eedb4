/* Remembers matmuls' times on one device: a search meets each shape in many layouts. */
#ifndef RIDGE_OPS_MEMO_H
#define RIDGE_OPS_MEMO_H

#include "ops/op.h"

enum { OP_MEMO_BITS = 8 };

/* Empty when zeroed. */
struct op_memo {
    struct op_memo_entry {
        struct op op;
        double time_s;
    } entries[1 << OP_MEMO_BITS];
};

/* The total of op_time(). `memo` may be NULL. */
double op_memo_s(struct op_memo *memo, const struct device *device, const struct op *op);

#endif

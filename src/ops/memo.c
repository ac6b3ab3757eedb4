#include "ops/memo.h"

#include <stdint.h>

static bool is_same_matmul(const struct op *a, const struct op *b)
{
    const struct kernel *one = &a->kernel;
    const struct kernel *other = &b->kernel;
    return one->matmul.rows == other->matmul.rows && one->matmul.columns == other->matmul.columns &&
           one->matmul.depth == other->matmul.depth &&
           one->matmul.batches == other->matmul.batches &&
           one->matmul.quantises_input == other->matmul.quantises_input &&
           one->matmul.rows_vary == other->matmul.rows_vary && one->dtype == other->dtype &&
           one->stored == other->stored && one->stored_bytes == other->stored_bytes &&
           one->block_scales == other->block_scales && one->is_benchmark == other->is_benchmark &&
           a->count == b->count && a->is_epilogue == b->is_epilogue;
}

double op_memo_s(struct op_memo *memo, const struct device *device, const struct op *op)
{
    if (!memo || op->kernel.kind != KERNEL_MATMUL) {
        return op_time(device, op).total_s;
    }
    /* Knuth's multiplicative hash, of the shape's bits. */
    const struct matmul_shape *shape = &op->kernel.matmul;
    const union {
        double value;
        uint64_t bits;
    } mixed = {shape->rows * 1.1 + shape->columns * 1.3 + shape->depth * 1.7 + shape->batches};
    struct op_memo_entry *entry =
        &memo->entries[mixed.bits * UINT64_C(0x9E3779B97F4A7C15) >> (64 - OP_MEMO_BITS)];
    if (!is_same_matmul(&entry->op, op)) {
        *entry = (struct op_memo_entry){*op, op_time(device, op).total_s};
    }
    return entry->time_s;
}

#include "ops/op.h"

double op_flops(const struct op *op)
{
    return op->count * kernel_flops(&op->kernel);
}

int op_backward(const struct op *op, bool trains_weights, struct op gradients[2])
{
    const struct kernel *forward = &op->kernel;
    struct kernel *first = &gradients[0].kernel;
    gradients[0] = *op;
    switch (forward->kind) {
    case KERNEL_MATMUL:
        first->matmul.columns = forward->matmul.depth;
        first->matmul.depth = forward->matmul.columns;
        if (op->matrices > 0 && !trains_weights) {
            return 1;
        }
        gradients[1] = *op;
        gradients[1].kernel.matmul.rows = forward->matmul.depth;
        gradients[1].kernel.matmul.depth = forward->matmul.rows;
        return 2;
    case KERNEL_PREFILL_ATTENTION:
        first->attention.is_backward = true;
        return 1;
    case KERNEL_STREAM:
        first->stream.bytes *= op->backward_traffic;
        return 1;
    default:
        gradients[0].count *= 2; /* a gradient for each of two operands */
        return 1;
    }
}

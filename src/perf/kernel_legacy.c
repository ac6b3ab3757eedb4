#include "perf/kernel.h"

static double round_up(double value, double step)
{
    return ceil(value / step) * step;
}

/* What the matrix units really multiply, padding and the part-empty last wave included. */
static double issued_flops(const struct device *device, const struct matmul *matmul)
{
    enum { GPU_STEP = 16, ARRAY_ROW_STEP = 8 };
    const double step = device->runs_in_waves ? GPU_STEP : device->tile_size;
    const double rows = max_of(matmul->rows, device->runs_in_waves ? GPU_STEP : ARRAY_ROW_STEP);
    const double columns = round_up(matmul->columns, step);
    double outputs = rows * columns * matmul->batches;
    if (device->runs_in_waves) {
        /* With too few tiles for a wave, libraries pick smaller ones or split the depth. */
        const double wave_outputs = device->compute_units * device->tile_size * device->tile_size;
        outputs += device->constants.wave_loss * wave_outputs * outputs / (wave_outputs + outputs);
    }
    return 2 * outputs * round_up(matmul->depth, step);
}

struct kernel_time matmul_time(const struct device *device, struct matmul matmul)
{
    const double input_bytes = dtype_bytes(matmul.dtype);
    const double weight_bytes = matmul.weight_bytes > 0 ? matmul.weight_bytes : input_bytes;
    const double read_s = matmul.batches * matmul.depth *
                          (matmul.rows * input_bytes + matmul.columns * weight_bytes) /
                          device->stream_bytes_per_s;
    const double write_s = matmul.batches * matmul.rows * matmul.columns *
                           max_of(input_bytes, ACTIVATION_BYTES) / device->stream_bytes_per_s;
    struct kernel_time time = {
        .arithmetic_s = issued_flops(device, &matmul) / device->matmul_flops[matmul.dtype],
        .memory_s = read_s + write_s,
    };
    /* A core stores a finished tile before it starts the next, which slows shallow products. */
    const double busy_s = time.arithmetic_s + device->constants.epilogue_exposed * write_s;
    time.total_s = device->launch_s + soft_max(busy_s, time.memory_s);
    return time;
}

double stream_s(const struct device *device, double bytes)
{
    return device->launch_s + bytes / device->stream_bytes_per_s;
}

/*
 * Two matmuls for each pair of query and key, and a softmax whose cost does not shrink with the
 * head. Each query also pays for the masked half of its diagonal tile and for starting up.
 */
static double attention_busy_s(const struct device *device, const struct attention *attention)
{
    enum { USUAL_DEPTH = 256 };
    const struct kernel_constants *constants = &device->constants;
    const double depth =
        (attention->qk_head_dim + attention->v_head_dim + constants->softmax_depth) * USUAL_DEPTH /
        (USUAL_DEPTH + constants->softmax_depth);
    double queries = attention->queries * attention->heads;
    if (device->runs_in_waves) {
        const double wave_queries = device->compute_units * device->tile_size;
        queries += wave_queries * queries / (wave_queries + queries);
    }
    return 2 * queries * (attention->attended_keys + constants->attention_ramp_keys) * depth /
           device->attention_flops;
}

double attention_forward_s(const struct device *device, struct attention attention)
{
    return device->launch_s + attention_busy_s(device, &attention);
}

double attention_backward_s(const struct device *device, struct attention attention)
{
    return device->launch_s +
           device->constants.attention_backward_cost * attention_busy_s(device, &attention);
}

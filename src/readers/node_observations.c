#include "readers/node_observations.h"

struct gpu *node_find_gpu(const struct node_observations *seen, const struct gpu *like)
{
    for (size_t i = 0; i < seen->gpus.count; i++) {
        if (gpu_same(seen->gpus.items[i], like)) {
            return seen->gpus.items[i];
        }
    }
    return NULL;
}

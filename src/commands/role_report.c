#include "commands/role_report.h"

/* A thinner bar than this is left out of the text. */
#define LEAST_SHOWN_SHARE 0.0005

static const struct {
    const char *key;
    const char *label;
} ROLES[ROLE_COUNT] = {
    [ROLE_MATMUL] = {"matmul_s", "Dense GEMMs"},
    [ROLE_ATTENTION] = {"attention_s", "Attention"},
    [ROLE_EXPERTS] = {"experts_s", "Experts and routing"},
    [ROLE_ELEMENTWISE] = {"elementwise_s", "Norms and activations"},
    [ROLE_LOSS] = {"loss_s", "Loss or sampling"},
    [ROLE_OPTIMIZER] = {"optimizer_s", "Optimizer"},
    [ROLE_TENSOR_PARALLEL] = {"tensor_parallel_s", "Tensor-parallel traffic"},
    [ROLE_CONTEXT_PARALLEL] = {"context_parallel_s", "Context-parallel traffic"},
    [ROLE_EXPERT_PARALLEL] = {"expert_parallel_s", "Expert-parallel traffic"},
    [ROLE_PIPELINE_PARALLEL] = {"pipeline_parallel_s", "Pipeline traffic"},
    [ROLE_DATA_PARALLEL] = {"data_parallel_s", "Data-parallel traffic"},
    [ROLE_OFFLOAD] = {"offload_s", "Offload to the host"},
    [ROLE_IDLE] = {"idle_s", "Idle"},
};

void report_roles(struct item *parent, const char *title, const double role_s[ROLE_COUNT],
                  double total_s)
{
    struct item *bars = (title ? report_bars : report_object)(parent, "time_by_role", title);
    double sum_s = 0;
    for (int role = 0; role < ROLE_COUNT; role++) {
        sum_s += role_s[role];
    }
    for (int role = 0; role < ROLE_COUNT; role++) {
        const double share = role_s[role] / sum_s;
        report_number(bars, ROLES[role].key,
                      title && share >= LEAST_SHOWN_SHARE ? ROLES[role].label : NULL,
                      share * total_s);
    }
}

#include "place/place_support.h"

#include "input/file.h"

static const char *sample(const char *name)
{
    return shared_path(arena_printf(test_arena(), "samples/cluster/%s", name));
}

static void every_inventory_has_the_free_nodes_that_it_shows(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        int free_nodes;
        int gpus_per_node;
    } CASES[] = {{"slurm/MOCK-topology-block.conf", 96, 8},
                 {"slurm/MOCK-topology-tree.conf", 96, 8},
                 {"slurm/topology-tree-leaves-only.conf", 79, 8},
                 {"slurm/scontrol-show-node-4gpu.txt", 1, 4},
                 {"slurm/sinfo-all-fields-drained.txt", 0, 8},
                 {"slurm/sinfo-azure.txt", 263, 8},
                 {"slurm/sinfo-gres-padded.txt", 2, 8},
                 {"k8s/MOCK-4-nodes.json", 4, 8},
                 {"k8s/labels-only-a100-vgpu.json", 1, 1}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const ridge_report *report = answered("place '%s' --nodes 1", sample(CASES[i].name));
        assert_figure(report, "free_nodes", CASES[i].free_nodes);
        assert_figure(report, "gpus_per_node", CASES[i].gpus_per_node);
    }
}

static void a_tree_and_its_blocks_merge(void **state)
{
    (void)state;
    const ridge_report *report =
        answered("place '%s' '%s' --gpus 128 --exclude srv1101",
                 sample("slurm/MOCK-topology-tree.conf"), sample("slurm/MOCK-topology-block.conf"));
    assert_nodes(report, "srv[2101-2108,2201-2208]");
    assert_figure(report, "nvlink_domains", 2);
    assert_figure(report, "upper_switches", 1);
}

static void kubernetes_names_the_accelerator_to_time(void **state)
{
    (void)state;
    const ridge_report *report =
        answered("place '%s' --gpus 16 --model llama-3.1-8b", sample("k8s/MOCK-4-nodes.json"));
    assert_string_equal(string_at(report, "accelerator"), "h100-sxm");
    assert_figure(report, "leaf_switches", 1);
}

static void every_matrix_gives_a_gpu(void **state)
{
    (void)state;
    struct text_list paths = {0};
    struct error error;
    assert_true(file_list(test_arena(), NULL, sample("topo-matrix"), 100, &paths, &error));
    assert_true(paths.count > 0);
    for (size_t i = 0; i < paths.count; i++) {
        assert_true(number_at(answered("place '%s' --gpus 1", paths.items[i]), "gpu_indexes.0") >=
                    0);
    }
    const ridge_report *report = answered("place '%s' --gpus 2 --available-gpus 1-7",
                                          sample("topo-matrix/a6000-8gpu-bridge-pairs-ansi.txt"));
    assert_figure(report, "unlinked_gpu_pairs", 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_inventory_has_the_free_nodes_that_it_shows),
        cmocka_unit_test(a_tree_and_its_blocks_merge),
        cmocka_unit_test(kubernetes_names_the_accelerator_to_time),
        cmocka_unit_test(every_matrix_gives_a_gpu),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Slurm's and Kubernetes' lists of nodes say nothing of speed: they are recognised, and no more. */
#include "readers/reader.h"

static bool read_slurm(struct reading *reading, void *state, const struct input_line *line)
{
    static const char *const STARTS[] = {
        "SwitchName=", "BlockName=", "NodeName=", "PARTITION ", "NODELIST ", "AVAIL|"};
    (void)reading;
    (void)state;
    for (size_t i = 0; i < COUNT_OF(STARTS) && is_letter(line->text[0]); i++) {
        if (text_starts(line->text, STARTS[i])) {
            return true;
        }
    }
    /* sinfo --noheader, with a column of generic resources. */
    const char *bar = strchr(line->text, '|');
    return bar && text_starts(bar, "|gpu:");
}

static bool read_kubernetes(struct reading *reading, const struct doc *root, struct evidence start,
                            bool is_cut)
{
    (void)reading;
    (void)start;
    (void)is_cut;
    return (doc_get(root, "apiVersion") && (doc_get(root, "items") || doc_get(root, "metadata"))) ||
           doc_get(root, "kubernetes.io/hostname") || doc_get(root, "nvidia.com/gpu.product");
}

const struct line_reader SLURM_LISTING_READER = {.name = "Slurm inventory (not judged)",
                                                 .read = read_slurm};
const struct json_reader KUBERNETES_LISTING_READER = {.name = "Kubernetes inventory (not judged)",
                                                      .read = read_kubernetes};

/* Job files for acceptance tests. */
#include "launch/site.h"

#define TESTS_IMAGE "ghcr.io/coreweave/nccl-tests:12.9.1-devel-ubuntu24.04-nccl2.30.4-1-2eedd7c"
#define TESTS_IMAGE_PROGRAMS "/opt/nccl-tests/build"

bool job_file_acceptance(struct job_file *file, const struct job_target *target)
{
    const struct job_spec *spec = file->spec;
    const bool has_usual_image = spec->kind != JOB_SLURM && !spec->image;
    if (target->cluster && target->cluster->accelerator.kind != ENGINE_GPU) {
        return FAIL_OPTION(file->error, "acceptance", "nccl-tests need GPUs, and %s is not one",
                           target->cluster->accelerator.id);
    }
    if (has_usual_image && !target_is_from(target, VENDOR_NVIDIA)) {
        return FAIL_OPTION(file->error, "image", "give one with rccl-tests, Open MPI and sshd");
    }
    struct job_site site = job_site_of_target(file, target, "acceptance", TESTS_IMAGE);
    const int node_gpus = min_int(target->gpus, target->gpus_per_node);
    const int nodes = divide_up(target->gpus, node_gpus);
    const struct acceptance_job job = {
        .size = {nodes * node_gpus, node_gpus},
        .pair_rounds = spec->pair_rounds,
        .tests_path =
            !spec->tests_path && has_usual_image ? TESTS_IMAGE_PROGRAMS : spec->tests_path,
        .results_path = spec->results_path,
    };
    site_remark(
        file, &site,
        "Acceptance tests of %d node%s: nccl-tests on each, on pairs and on all, then "
        "health dumps. Start them with `%s`, and give the folder of results to `ridge check`.",
        nodes, plural(nodes), site_start_command(&site));
    site_remark(file, &site, "%s",
                site.kind == JOB_SLURM
                    ? "It needs nccl-tests built with MPI=1, and PMIx unless SLURM_MPI_TYPE is set."
                    : "The image needs nccl-tests, Open MPI and sshd, and the pods run as root on "
                      "the host's network. Results go to a dated folder on the volume.");
    site_remark_on_defaults(file, &site, nodes > 1);
    file->text = write_acceptance(file->arena, &site, &job);
    return site_check_volume(file, &site, RESULTS_PATH);
}

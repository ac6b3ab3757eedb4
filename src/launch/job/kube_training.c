#include "base/text.h"
#include "launch/job/kube.h"
#include "launch/job/node.h"

static struct pod training_pod(struct manifest *manifest, const struct training_job *job)
{
    const bool is_remote = strstr(job->save_path, "://") != NULL;
    return (struct pod){
        .app = manifest->site->name,
        .gpus = min_int(job->size.gpus, job->size.gpus_per_node),
        .uses_fabric = job_size_nodes(job->size) > 1,
        .is_alone = manifest->site->hosts.count > 1,
        .hosts = manifest->site->hosts,
        .claim = is_remote ? NULL : kube_add_claim(manifest, "checkpoints", job->volume_bytes),
        .volume_path = job->save_path,
    };
}

/* `first_job` holds rank 0. With `by_name` a node finds its rank among the chosen nodes. */
static const char *node_script(struct manifest *manifest, const struct training_job *job,
                               const char *first_job, bool by_name)
{
    const struct job_site *site = manifest->site;
    struct buffer out = {.arena = manifest->out.arena};
    if (by_name) {
        struct buffer order = {.arena = out.arena};
        for (size_t i = 0; i < site->hosts.count; i++) {
            buffer_printf(&order, "%s%s", i > 0 ? " " : "", site->hosts.items[i]);
        }
        buffer_printf(&out, "RANK_ORDER=%s\n", shell_word(out.arena, buffer_text(&order)));
        node_add_rank_lookup(&out, "NODE_NAME", 0);
    } else if (job_size_nodes(job->size) > 1) {
        buffer_add(&out, "NODE_RANK=$JOB_COMPLETION_INDEX\n");
    }
    if (job_size_nodes(job->size) > 1) {
        buffer_printf(&out, "MASTER_ADDR=%s-%s-0-0.%s\n", site->name, first_job, site->name);
    }
    node_add_training(&out, site, job, 0);
    return buffer_text(&out);
}

static void add_nodes(struct manifest *manifest, const char *name, int pods, const struct pod *pod,
                      const char *script)
{
    const int at = JOBSET_POD_AT + NEST;
    kube_add_replicated_job(manifest, name, pods, pod, "");
    KUBE_ADD(manifest, at, "env:");
    kube_add_token(manifest, at);
    if (pod->hosts.count > 0) {
        kube_add_field(manifest, at, "NODE_NAME", "spec.nodeName");
    }
    kube_add_script(manifest, at, script);
}

static void add_jobset(struct manifest *manifest, const struct training_job *job, struct pod pod)
{
    const struct text_list hosts = manifest->site->hosts;
    const int nodes = job_size_nodes(job->size);
    kube_add_object(manifest, "jobset.x-k8s.io/v1alpha2", "JobSet", manifest->site->name, true);
    KUBE_ADD(manifest, 0,
             "spec:\n  failurePolicy:\n    maxRestarts: %d\n  network:\n"
             "    enableDNSHostnames: true\n    publishNotReadyAddresses: true\n  replicatedJobs:",
             job->max_restarts);
    if (hosts.count < 2) {
        add_nodes(manifest, "node", nodes, &pod, node_script(manifest, job, "node", false));
        return;
    }
    /* A job's pods take its nodes in any order, so only a job of its own pins rank 0. */
    const char *script = node_script(manifest, job, "first", true);
    pod.hosts = (struct text_list){hosts.items, 1, 1};
    add_nodes(manifest, "first", 1, &pod, script);
    pod.hosts = (struct text_list){hosts.items + 1, hosts.count - 1, hosts.count - 1};
    add_nodes(manifest, "rest", nodes - 1, &pod, script);
}

static void add_trainjob(struct manifest *manifest, const struct training_job *job, struct pod pod)
{
    enum { TRAINER_AT = 4, POD_AT = 16 };
    const struct job_site *site = manifest->site;
    struct arena *arena = manifest->out.arena;
    kube_add_object(manifest, "trainer.kubeflow.org/v1alpha1", "TrainJob", site->name, true);
    KUBE_ADD(manifest, 0, "spec:\n  runtimeRef:\n    name: %s", yaml_text(arena, job->runtime));
    if (!isnan(site->time_limit_s)) {
        KUBE_ADD(manifest, NEST, "activeDeadlineSeconds: %s", rounded_up(site->time_limit_s).text);
    }
    KUBE_ADD(manifest, NEST, "trainer:\n  image: %s\n  numNodes: %d\n  numProcPerNode: %d",
             yaml_text(arena, site->image), job_size_nodes(job->size), pod.gpus);
    kube_add_resources(manifest, TRAINER_AT, "resourcesPerNode", &pod);
    KUBE_ADD(manifest, TRAINER_AT, "env:");
    kube_add_token(manifest, TRAINER_AT);
    kube_add_script(manifest, TRAINER_AT, node_script(manifest, job, "node", false));
    KUBE_ADD(manifest, NEST,
             "runtimePatches:\n- manager: ridge\n  trainingRuntimeSpec:\n    template:\n"
             "      spec:\n        replicatedJobs:\n        - name: node\n          template:\n"
             "            spec:\n              template:");
    kube_add_pod_metadata(manifest, POD_AT + NEST, &pod);
    KUBE_ADD(manifest, POD_AT + NEST, "spec:");
    kube_add_scheduling(manifest, POD_AT + 2 * NEST, &pod);
    kube_add_volumes(manifest, POD_AT + 2 * NEST, &pod);
    KUBE_ADD(manifest, POD_AT + 2 * NEST, "containers:\n- name: node");
    kube_add_access(manifest, POD_AT + 3 * NEST, &pod);
}

const char *write_kube_training(struct arena *arena, const struct job_site *site,
                                const struct training_job *job)
{
    struct manifest manifest = kube_begin(arena, site);
    const struct pod pod = training_pod(&manifest, job);
    (site->kind == JOB_JOBSET ? add_jobset : add_trainjob)(&manifest, job, pod);
    return buffer_text(&manifest.out);
}

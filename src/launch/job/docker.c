/* One container for each replica, on the GPUs of one node. */
#include "base/text.h"
#include "launch/job/node.h"

#define CACHE_TARGET "/root/.cache/huggingface"
#define HEALTH_CHECK "import urllib.request as r; r.urlopen('http://127.0.0.1:%d/health')"

struct container {
    const struct job_site *site;
    const struct serving_job *job;
    const char *name;
    struct text_list words;
    const char *gpus; /* "0,1" */
    int host_port;
};

static bool is_amd(const struct job_site *site)
{
    return site->cluster->accelerator.vendor == VENDOR_AMD;
}

static const char *with_doubled(struct arena *arena, const char *text, char special)
{
    struct buffer out = {.arena = arena};
    for (; *text; text++) {
        if (*text == special) {
            buffer_add_char(&out, special);
        }
        buffer_add_char(&out, *text);
    }
    return buffer_text(&out);
}

/* Both tools take a relative source for a path only if it starts with a dot. */
static const char *bind_source(struct arena *arena, const char *path)
{
    return path[0] == '/' || path[0] == '.' ? path : arena_printf(arena, "./%s", path);
}

/* --mount is a line of CSV. Unlike --volume, it takes a path with a colon. */
static void add_bind_flag(struct buffer *out, const char *source, const char *target,
                          bool is_read_only)
{
    struct arena *arena = out->arena;
    const char *quote = strpbrk(source, ",\"\r\n") ? "\"" : "";
    shell_add_raw(out, "--mount", 0);
    buffer_printf(
        out, " %s",
        shell_word(arena, arena_printf(arena, "type=bind,%ssource=%s%s,%starget=%s%s%s", quote,
                                       with_doubled(arena, bind_source(arena, source), '"'), quote,
                                       quote, with_doubled(arena, target, '"'), quote,
                                       is_read_only ? ",readonly" : "")));
}

static void add_run(struct buffer *out, const struct container *container)
{
    const struct job_site *site = container->site;
    const struct serving_job *job = container->job;
    buffer_printf(out,
                  "\ndocker run --detach --name %s --restart unless-stopped \\\n"
                  "  --ipc host --publish 127.0.0.1:%d:%d --stop-timeout %s --env HF_TOKEN \\\n",
                  container->name, container->host_port, job->port,
                  rounded_up(job->request_s).text);
    buffer_printf(out,
                  is_amd(site) ? "  --device /dev/kfd --device /dev/dri --group-add video \\\n"
                                 "  --env HIP_VISIBLE_DEVICES=%s"
                               : "  --gpus '\"device=%s\"'",
                  container->gpus);
    buffer_printf(out,
                  " \\\n  --health-cmd \"python3 -c \\\"" HEALTH_CHECK "\\\"\" \\\n"
                  "  --health-start-period %ss",
                  job->port, rounded_up(job->start_s).text);
    if (job->weights_source) {
        add_bind_flag(out, job->weights_source, job->weights_path, true);
    } else {
        shell_add_raw(out, "--volume \"${HF_HOME:-$HOME/.cache/huggingface}:" CACHE_TARGET "\"", 0);
    }
    for (size_t i = 0; i < site->mounts.count; i++) {
        add_bind_flag(out, site->mounts.items[i], site->mounts.items[i], false);
    }
    buffer_printf(out, " \\\n  --entrypoint %s -- %s", container->words.items[0],
                  shell_word(out->arena, site->image));
    for (size_t i = 1; i < container->words.count; i++) {
        shell_add_word(out, container->words.items[i], 0);
    }
    buffer_add_char(out, '\n');
}

/* Compose puts variables into any value, and reads "$$" as "$". */
static const char *compose_text(struct arena *arena, const char *text)
{
    return yaml_text(arena, with_doubled(arena, text, '$'));
}

enum { SERVICE_AT = 2 * NEST };

static void add_bind_item(struct buffer *out, const char *source, const char *target,
                          bool is_read_only)
{
    shell_add_lines(out, SERVICE_AT, "- {type: bind, source: %s, target: %s%s}",
                    compose_text(out->arena, bind_source(out->arena, source)),
                    compose_text(out->arena, target), is_read_only ? ", read_only: true" : "");
}

static void add_service_gpus(struct buffer *out, const struct container *container)
{
    if (is_amd(container->site)) {
        shell_add_lines(
            out, SERVICE_AT,
            "- HIP_VISIBLE_DEVICES=%s\ndevices: [/dev/kfd, /dev/dri]\ngroup_add: [video]",
            container->gpus);
        return;
    }
    const struct text_list indexes = text_split(out->arena, container->gpus, ',');
    struct buffer list = {.arena = out->arena};
    for (size_t i = 0; i < indexes.count; i++) {
        buffer_printf(&list, "%s\"%s\"", i > 0 ? ", " : "", indexes.items[i]);
    }
    shell_add_lines(out, SERVICE_AT,
                    "deploy:\n  resources:\n    reservations:\n      devices:\n"
                    "      - {driver: nvidia, capabilities: [gpu], device_ids: [%s]}",
                    buffer_text(&list));
}

static void add_service(struct buffer *out, const struct container *container)
{
    const struct job_site *site = container->site;
    const struct serving_job *job = container->job;
    shell_add_lines(out, NEST, "%s:\n  image: %s\n  entrypoint: [%s]\n  command:",
                    yaml_text(out->arena, container->name), compose_text(out->arena, site->image),
                    container->words.items[0]);
    for (size_t i = 1; i < container->words.count; i++) {
        shell_add_lines(out, SERVICE_AT, "- %s",
                        compose_text(out->arena, container->words.items[i]));
    }
    shell_add_lines(out, SERVICE_AT,
                    "restart: unless-stopped\nipc: host\nports: [\"127.0.0.1:%d:%d\"]\n"
                    "stop_grace_period: %ss\nhealthcheck:\n"
                    "  test: [CMD, python3, -c, \"" HEALTH_CHECK
                    "\"]\n  start_period: %ss\nvolumes:",
                    container->host_port, job->port, rounded_up(job->request_s).text, job->port,
                    rounded_up(job->start_s).text);
    if (job->weights_source) {
        add_bind_item(out, job->weights_source, job->weights_path, true);
    } else {
        shell_add_lines(out, SERVICE_AT, "- ${HF_HOME:-~/.cache/huggingface}:" CACHE_TARGET);
    }
    for (size_t i = 0; i < site->mounts.count; i++) {
        add_bind_item(out, site->mounts.items[i], site->mounts.items[i], false);
    }
    shell_add_lines(out, SERVICE_AT, "environment:\n- HF_TOKEN");
    add_service_gpus(out, container);
}

const char *write_docker_serving(struct arena *arena, const struct job_site *site,
                                 const struct serving_job *job)
{
    const bool is_compose = site->kind == JOB_COMPOSE;
    struct buffer out = {.arena = arena};
    if (is_compose) {
        job_add_remarks(&out, site);
        buffer_printf(&out, "name: %s\nservices:\n", yaml_text(arena, site->name));
    } else {
        buffer_add(&out, "set -euo pipefail\n");
    }
    const struct serving_pool *pool = &job->pools[0];
    for (int replica = 0; replica < pool->replicas; replica++) {
        struct buffer gpus = {.arena = arena};
        for (int i = 0; i < pool->size.gpus; i++) {
            buffer_printf(&gpus, "%s%d", i > 0 ? "," : "", replica * pool->size.gpus + i);
        }
        const struct container container = {
            .site = site,
            .job = job,
            .name =
                pool->replicas > 1 ? arena_printf(arena, "%s-%d", pool->name, replica) : pool->name,
            .words = node_server_words(arena, job, pool),
            .gpus = buffer_text(&gpus),
            .host_port = job->port + replica,
        };
        (is_compose ? add_service : add_run)(&out, &container);
    }
    return is_compose ? buffer_text(&out) : job_script(arena, site, buffer_text(&out));
}

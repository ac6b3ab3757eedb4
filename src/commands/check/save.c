/* `ridge check --save`. */
#include "commands/check/answer.h"

#include "base/buffer.h"
#include "base/name_map.h"
#include "base/text.h"
#include "hardware/catalog.h"
#include "readers/hostlist.h"

#include <sys/stat.h>

static bool holds_something(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0;
}

/* A # inside double quotes is text: Ridge itself writes such lines. */
static bool has_comment(const char *line)
{
    bool is_quoted = false;
    for (const char *at = line; *at; at++) {
        if (is_quoted && *at == '\\' && at[1]) {
            at++;
        } else if (*at == '"') {
            is_quoted = !is_quoted && strchr(at + 1, '"');
        } else if (*at == '#' && !is_quoted && (at == line || is_space(at[-1]))) {
            return true;
        }
    }
    return false;
}

static void keep_places(struct arena *arena, const struct saved_nodes *old, struct saved_nodes *now)
{
    struct name_map by_name = {.arena = arena};
    for (size_t i = 0; i < old->count; i++) {
        const char *name = old->items[i].name;
        name_map_set(&by_name, name, host_short_length(name), &old->items[i]);
    }
    for (size_t i = 0; i < now->count; i++) {
        struct saved_node *node = &now->items[i];
        const struct saved_node *then =
            name_map_find(&by_name, node->name, host_short_length(node->name));
        if (then) {
            node->leaf = node->leaf ? node->leaf : then->leaf;
            node->domain = node->domain ? node->domain : then->domain;
        }
    }
}

static bool is_other_accelerator(const struct catalog *catalog, const char *old, const char *now)
{
    return old && now &&
           catalog_find(catalog, PART_ACCELERATOR, old) !=
               catalog_find(catalog, PART_ACCELERATOR, now);
}

static bool keep_earlier(struct run *run, const struct catalog *catalog, const char *path,
                         struct cluster_file *learned)
{
    struct cluster_file old;
    struct error cause;
    if (!cluster_file_read(run->arena, run->files, path, &old, &cause)) {
        return FAIL_OPTION(run->error, "save",
                           "only a cluster file is replaced, so name another file or remove this "
                           "one: %.300s",
                           cause.message);
    }
    if (old.calibration.count > 0 &&
        is_other_accelerator(catalog, old.accelerator, learned->accelerator)) {
        return FAIL_OPTION(run->error, "save",
                           "'%.200s' holds a calibration for %.60s, and this cluster has %s; name "
                           "another file",
                           path, old.accelerator, learned->accelerator);
    }
    learned->name = learned->name ? learned->name : old.name;
    learned->calibration = learned->calibration.count > 0 ? learned->calibration : old.calibration;
    keep_places(run->arena, &old.nodes, &learned->nodes);
    if (!run_given(run, "cluster")) {
        report_note(
            run->report,
            "%s is replaced, but for its name, comments, calibration, leaves and domains. With "
            "--cluster, the rest is kept too, and compared.",
            path);
    }
    return true;
}

/*
 * The file is written anew, so a person's comments follow it. A line that ends in a comment is
 * commented out whole, which shows what the comment was about.
 */
static bool add_comments(struct run *run, const char *path, struct buffer *out)
{
    static const char HEADING[] = "# Comments of the file that this one replaced:";
    char *old;
    if (!file_read(run->arena, run->files, path, MAX_CLUSTER_FILE_BYTES, &old, run->error)) {
        return FAIL_BLAME(run->error, "save");
    }
    const size_t own_length = out->length;
    const struct text_list lines = text_split(run->arena, old, '\n');
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        if (has_comment(line) && !text_equal(line, HEADING) &&
            !text_equal(line, CLUSTER_FILE_HEADING)) {
            if (out->length == own_length) {
                buffer_printf(out, "\n%s\n", HEADING);
            }
            buffer_printf(out, "%s%s\n", *line == '#' ? "" : "# ", line);
        }
    }
    return true;
}

bool check_save(struct run *run, const char *path, const struct checkup *checkup)
{
    struct cluster_file learned = checkup->learned;
    const bool replaces = holds_something(path);
    if (replaces && !keep_earlier(run, checkup->judgement.catalog, path, &learned)) {
        return false;
    }
    struct buffer text = {.arena = run->arena};
    buffer_add(&text, cluster_file_text(run->arena, &learned));
    if (replaces && !add_comments(run, path, &text)) {
        return false;
    }
    return file_save(run->arena, path, buffer_text(&text), run->error) ||
           FAIL_BLAME(run->error, "save");
}

/* Splits Slurm's text into lines and pairs, and tells which command printed each line. */
#include "readers/inventory/slurm.h"

#include "base/text.h"
#include "input/line_cleaner.h"

struct slurm_reader {
    struct inventory_input *input;
    struct arena *arena;
    struct slurm_pairs pairs;
    struct sinfo_table table;
    struct slurm_last_row last;
    struct slurm_facts node; /* the record of `scontrol show node` that is being read */
    struct evidence node_at;
    bool has_keyed_lines;
};

/* Free text, which runs to the end of its line. */
static bool is_text_key(const char *key)
{
    static const char *const KEYS[] = {"Reason", "Comment", "Extra", NULL};
    return name_index(key, KEYS) != UNSET;
}

static size_t key_length(const char *text)
{
    size_t length = 0;
    while (is_letter(text[length]) || text[length] == '_') {
        length++;
    }
    return *text_skip_spaces(text + length) == '=' ? length : 0;
}

/* Slurm allows spaces around '=' and quotes around a value. */
static void split_pairs(struct slurm_reader *reader, const char *text, bool has_comments)
{
    reader->pairs.count = 0;
    const char *ends = has_comments ? " \t\v\f\r#" : " \t\v\f\r";
    for (; *text && !(has_comments && *text == '#'); text = text_skip_spaces(text)) {
        struct slurm_pair *pair = LIST_PUSH(reader->arena, &reader->pairs);
        size_t length = key_length(text);
        if (length > 0) {
            pair->key = arena_copy_bytes(reader->arena, text, length);
            const char *equals = strchr(text, '=');
            text = text_skip_spaces(equals + 1);
            if (text != equals + 1 && key_length(text) > 0) {
                pair->value = "";
                continue;
            }
        }
        const char *close = *text == '"' ? strchr(text + 1, '"') : NULL;
        if (close) {
            pair->value = arena_copy_bytes(reader->arena, text + 1, (size_t)(close - text) - 1);
            text = close + 1;
            continue;
        }
        length = pair->key && is_text_key(pair->key) ? strlen(text) : strcspn(text, ends);
        pair->value = arena_copy_bytes(reader->arena, text, length);
        text += length;
    }
}

static bool finish_node(struct slurm_reader *reader)
{
    struct slurm_facts node = reader->node;
    struct inventory_input input = *reader->input;
    input.at = reader->node_at;
    reader->node = (struct slurm_facts){0};
    if (!node.nodes) {
        return true;
    }
    if (!node.state) {
        return FAIL_INPUT(&input,
                          "node %.60s has no State=; give the whole output of `scontrol "
                          "show node`",
                          node.nodes);
    }
    const char *signature = node.reason ? strstr(node.reason, " [") : NULL;
    if (signature) { /* "[root@2026-01-05T10:00:00]" */
        node.reason =
            arena_copy_bytes(reader->arena, node.reason, (size_t)(signature - node.reason));
    }
    inventory_saw_format(&input, "scontrol show node");
    return slurm_add_nodes(&input, &node, &reader->last);
}

static void add_to_node(struct slurm_reader *reader)
{
    struct slurm_facts *node = &reader->node;
    const struct {
        const char *key;
        const char **value;
    } fields[] = {{"NodeName", &node->nodes},        {"State", &node->state},
                  {"Reason", &node->reason},         {"Gres", &node->gres},
                  {"Partitions", &node->partitions}, {"GresUsed", &node->used_gres},
                  {"AllocTRES", &node->used_tres}};
    for (size_t i = 0; i < reader->pairs.count; i++) {
        const struct slurm_pair *pair = &reader->pairs.items[i];
        for (size_t j = 0; pair->key && j < COUNT_OF(fields); j++) {
            if (!*fields[j].value && text_equal_nocase(pair->key, fields[j].key)) {
                *fields[j].value = pair->value;
            }
        }
    }
}

static bool fail_unknown(struct slurm_reader *reader, const char *text)
{
    if (text_starts(text, "NAME ")) {
        return FAIL_INPUT(reader->input, "kubectl's table has no GPUs or topology; give the output "
                                         "of `kubectl get nodes -o json`");
    }
    if (text_starts_nocase(text, "include ")) {
        return FAIL_INPUT(reader->input, "Include is not followed; give the output of `scontrol "
                                         "show topology` instead");
    }
    return FAIL_INPUT(reader->input,
                      "cannot read '%.60s'; expected topology.conf, the output of sinfo, scontrol "
                      "show topology or node, kubectl get nodes -o json or nvidia-smi topo -m, or "
                      "a cluster file",
                      text);
}

static bool read_keyed_line(struct slurm_reader *reader, const char *text)
{
    const char *key = arena_copy_bytes(reader->arena, text, key_length(text));
    /* Only topology.conf has comments: a node's OS= holds a '#' of its own. */
    split_pairs(reader, text, slurm_is_topology_key(key));
    reader->has_keyed_lines = true;
    reader->table = (struct sinfo_table){0};
    if (slurm_is_topology_key(key)) {
        return finish_node(reader) && slurm_read_topology_line(reader->input, &reader->pairs);
    }
    if (text_equal_nocase(key, "NodeName")) {
        if (!finish_node(reader)) {
            return false;
        }
        reader->node_at = reader->input->at;
    } else if (!reader->node.nodes) {
        return fail_unknown(reader, text);
    }
    add_to_node(reader);
    return true;
}

/* What stands around a table: the date that `sinfo -l` prints first, a rule, a cluster's name. */
static bool is_decoration(const char *text)
{
    static const char *const STARTS[] = {"Mon ", "Tue ", "Wed ", "Thu ",     "Fri ",
                                         "Sat ", "Sun ", "---",  "CLUSTER: "};
    for (size_t i = 0; i < COUNT_OF(STARTS); i++) {
        if (text_starts(text, STARTS[i])) {
            return true;
        }
    }
    return false;
}

static bool read_table_line(struct slurm_reader *reader, const char *text)
{
    if (sinfo_read_headings(reader->arena, text, &reader->table)) {
        inventory_saw_format(reader->input, "sinfo");
        return true;
    }
    if (reader->table.width > 0) {
        return sinfo_read_row(reader->input, &reader->table, text, &reader->last);
    }
    struct slurm_facts facts;
    if (sinfo_guess_row(reader->arena, text, &facts)) {
        inventory_saw_format(reader->input, "sinfo");
        return slurm_add_nodes(reader->input, &facts, &reader->last);
    }
    /* A host file of MPI or DeepSpeed. Its slots may be cores, so they count no GPUs. */
    const char *hosts = arena_copy_bytes(reader->arena, text, strcspn(text, " \t"));
    const char *rest = text_skip_spaces(text + strlen(hosts));
    const bool has_slots = text_starts(rest, "slots=");
    if (reader->has_keyed_lines || strchr(hosts, '=') ||
        (!has_slots && (*rest || !strpbrk(hosts, "0123456789")))) {
        return fail_unknown(reader, text);
    }
    inventory_saw_format(reader->input, "hostlist");
    return slurm_add_nodes(reader->input, &(struct slurm_facts){.nodes = hosts}, &reader->last);
}

static bool read_line(struct slurm_reader *reader, char *text)
{
    if (*text_skip_spaces(text) == '#') {
        return true;
    }
    struct clean_line line;
    line_clean(text, strlen(text), &line);
    if (line.is_prompt) {
        reader->table = (struct sinfo_table){0};
        reader->has_keyed_lines = false;
        return finish_node(reader);
    }
    if (line.length == 0 || line.text[0] == '#') {
        return true;
    }
    if (key_length(line.text) > 0 && !reader->table.lists_reasons) {
        return read_keyed_line(reader, line.text);
    }
    if (reader->node.reason && line.indent > 0) {
        return true; /* more of the reason */
    }
    return finish_node(reader) && (is_decoration(line.text) || read_table_line(reader, line.text));
}

/* Ends the line with a NUL, joining those that a backslash continues. Returns the rest. */
static char *cut_line(char *text, long *lines)
{
    char *out = text;
    for (++*lines; *text && *text != '\n'; text++) {
        if (text[0] == '\\' && text[1] == '\n') {
            text++;
            ++*lines;
        } else {
            *out++ = *text;
        }
    }
    text += *text == '\n';
    *out = '\0';
    return text;
}

bool slurm_read_text(struct inventory_input *input, char *text)
{
    struct slurm_reader reader = {.input = input, .arena = input->inventory->arena};
    for (long lines = 0; *text;) {
        char *line = text;
        input->at.line = lines + 1;
        text = cut_line(line, &lines);
        if (!read_line(&reader, line)) {
            return false;
        }
    }
    return finish_node(&reader);
}

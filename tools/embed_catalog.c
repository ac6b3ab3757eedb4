/*
 * Turns catalog/ into constant C data, so that no YAML is parsed when Ridge starts.
 * Usage: embed-catalog OUTPUT.c FOLDER NAME.yaml...
 */
#include "base/buffer.h"
#include "base/doc.h"
#include "base/text.h"
#include "input/file.h"

#include <stdio.h>

enum { CATALOG_LIMIT_BYTES = 16 << 20 };

static void add_string(struct buffer *out, const char *text)
{
    if (!text) {
        buffer_add(out, "0");
        return;
    }
    buffer_add_char(out, '"');
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        const bool is_plain = *c >= ' ' && *c <= '~' && !strchr("\"\\?", *c);
        buffer_printf(out, is_plain ? "%c" : "\\%03o", *c);
    }
    buffer_add_char(out, '"');
}

/* Writes these nodes as an array, after their children's arrays, and returns its number. */
static int add_array(struct buffer *out, const struct doc *docs, size_t count, int *arrays)
{
    int *children = ARENA_ARRAY(out->arena, int, count);
    for (size_t i = 0; i < count; i++) {
        if (docs[i].count > 0) {
            children[i] = add_array(out, docs[i].items, docs[i].count, arrays);
        }
    }
    buffer_printf(out, "static const struct doc N%d[] = {\n", ++*arrays);
    for (size_t i = 0; i < count; i++) {
        buffer_printf(out, "{%d, %d, ", docs[i].kind, docs[i].line);
        add_string(out, docs[i].key);
        buffer_add(out, ", ");
        add_string(out, docs[i].text);
        buffer_printf(out, ", %a, ", docs[i].number);
        if (children[i]) {
            buffer_printf(out, "N%d, %zu},\n", children[i], docs[i].count);
        } else {
            buffer_add(out, "0, 0},\n");
        }
    }
    buffer_add(out, "};\n");
    return *arrays;
}

static bool embed(struct arena *arena, char **words, struct error *error)
{
    struct buffer out = {.arena = arena};
    struct buffer index = {.arena = arena};
    int arrays = 0;
    buffer_add(&out, "/* Generated from catalog/. */\n#include \"base/doc.h\"\n");
    for (char **name = words + 2; *name; name++) {
        const char *path = arena_printf(arena, "%s/%s", words[1], *name);
        char *text = NULL;
        const struct doc *root = NULL;
        if (!file_read(arena, NULL, path, CATALOG_LIMIT_BYTES, &text, error) ||
            !doc_parse_yaml(arena, path, text, &root, error)) {
            return false;
        }
        buffer_printf(&index, "{\"%.*s\", N%d},\n", (int)(strlen(*name) - strlen(".yaml")), *name,
                      add_array(&out, root, 1, &arrays));
    }
    buffer_printf(&out, "const struct builtin_doc BUILTIN_DOCS[] = {\n%s{NULL, NULL}};\n",
                  buffer_text(&index));
    return file_save(arena, words[0], buffer_text(&out), error);
}

int main(int argc, char **argv)
{
    struct error error = {.message = "usage: embed-catalog OUTPUT.c FOLDER NAME.yaml..."};
    struct arena *arena = arena_new();
    const bool ok = arena && argc >= 3 && embed(arena, argv + 1, &error);
    arena_free(arena);
    if (!ok) {
        fprintf(stderr, "%s\n", error.message);
    }
    return !ok;
}

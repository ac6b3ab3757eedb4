/*
 * Turns catalog/ into constant C data, so that no YAML is parsed when Ridge starts.
 * Usage: embed-catalog OUTPUT.c FOLDER NAME.yaml...
 */
#include "base/buffer.h"
#include "base/doc.h"
#include "base/text.h"
#include "input/file.h"

#include <ctype.h>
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

/* "blackwell-ultra" after "ARCHITECTURE_" is an enumerator, which the compiler then checks. */
static void add_enumerator(struct buffer *out, const char *prefix, const char *name)
{
    buffer_add(out, prefix);
    for (const char *c = name; *c; c++) {
        buffer_add_char(out, (char)(*c == '-' ? '_' : toupper((unsigned char)*c)));
    }
    buffer_add(out, ", ");
}

/* One kind's profiles become structs, which unlike a tree cost nothing to load or to search. */
static bool add_profiles(struct buffer *out, const char *path, const struct doc *kind,
                         bool is_assumed, struct error *error)
{
    static const char *const PREFIXES[] = {"ARCHITECTURE_", "KERNELS_", "VARIANT_"};
    const struct doc *names = doc_get(kind, "constants");
    for (size_t i = 0; i < kind->count; i++) {
        const struct doc *row = &kind->items[i];
        if (row == names) {
            continue;
        }
        const struct text_list key = text_split(out->arena, row->key, ' ');
        if (!names || key.count != COUNT_OF(PREFIXES) || row->count != names->count) {
            return FAIL(error,
                        "%s:%d: a profile is ARCHITECTURE LIBRARY FORMAT, then a number for each "
                        "of `constants`",
                        path, row->line);
        }
        add_enumerator(out, "{.key = {KERNEL_", kind->key);
        for (size_t j = 0; j < key.count; j++) {
            add_enumerator(out, PREFIXES[j], key.items[j]);
        }
        buffer_printf(out, "}, .is_assumed = %d", is_assumed);
        for (size_t j = 0; j < row->count; j++) {
            buffer_printf(out, ", .%s = %s", names->items[j].text, row->items[j].text);
        }
        buffer_add(out, "},\n");
    }
    return true;
}

static bool embed(struct arena *arena, char **words, struct error *error)
{
    struct buffer out = {.arena = arena};
    struct buffer index = {.arena = arena};
    struct buffer profiles = {.arena = arena};
    int arrays = 0;
    buffer_add(&out, "/* Generated from catalog/. */\n#include \"base/doc.h\"\n"
                     "#include \"perf/kernel_profile.h\"\n");
    for (char **name = words + 2; *name; name++) {
        const char *path = arena_printf(arena, "%s/%s", words[1], *name);
        char *text = NULL;
        const struct doc *root = NULL;
        if (!file_read(arena, NULL, path, CATALOG_LIMIT_BYTES, &text, error) ||
            !doc_parse_yaml(arena, path, text, &root, error)) {
            return false;
        }
        if (text_starts(*name, "kernels/")) {
            const struct doc *kinds = doc_get(root, "profiles");
            const bool is_assumed = text_equal(doc_text(root, "origin", ""), "assumed");
            for (size_t i = 0; kinds && i < kinds->count; i++) {
                if (!add_profiles(&profiles, path, &kinds->items[i], is_assumed, error)) {
                    return false;
                }
            }
            continue;
        }
        buffer_printf(&index, "{\"%.*s\", N%d},\n", (int)(strlen(*name) - strlen(".yaml")), *name,
                      add_array(&out, root, 1, &arrays));
    }
    buffer_printf(&out, "const struct builtin_doc BUILTIN_DOCS[] = {\n%s{NULL, NULL}};\n",
                  buffer_text(&index));
    buffer_printf(&out,
                  "const struct kernel_profile KERNEL_PROFILES[] = {\n%s};\n"
                  "const size_t KERNEL_PROFILE_COUNT = COUNT_OF(KERNEL_PROFILES);\n",
                  buffer_text(&profiles));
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

/* Stands in for libFuzzer: feeds a target each file of its corpus, whole and cut short. */
#include "fuzz/fuzz.h"

#include "input/file.h"

#include <stdio.h>

enum { MAX_CORPUS_FILES = 1000, MAX_FILE_BYTES = 1 << 20, CUTS = 16 };

static bool replay(struct arena *arena, const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file) {
        return false;
    }
    uint8_t *data = ARENA_ARRAY(arena, uint8_t, MAX_FILE_BYTES);
    const size_t size_bytes = fread(data, 1, MAX_FILE_BYTES, file);
    fclose(file);
    for (size_t cut = 0; cut <= CUTS; cut++) {
        LLVMFuzzerTestOneInput(data, size_bytes * cut / CUTS);
    }
    return true;
}

/* A corpus holds files, or a folder of them for each format. */
static bool replay_folder(struct arena *arena, const char *folder, struct error *error)
{
    struct text_list paths = {0};
    bool ok = file_list(arena, NULL, folder, MAX_CORPUS_FILES, &paths, error) && paths.count > 0;
    for (size_t i = 0; ok && i < paths.count; i++) {
        ok = file_kind(NULL, paths.items[i]) == PATH_FOLDER
                 ? replay_folder(arena, paths.items[i], error)
                 : replay(arena, paths.items[i]);
    }
    return ok;
}

int main(int argc, char **argv)
{
    struct arena *arena = arena_new();
    struct error error = {.message = "give a corpus folder that holds readable files"};
    const bool ok = argc == 2 && replay_folder(arena, argv[1], &error);
    if (!ok) {
        fprintf(stderr, "%s\n", error.message);
    }
    arena_free(arena);
    return !ok;
}

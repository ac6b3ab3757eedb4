#include "input/file.h"

#include "base/list.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

const struct memory_file *files_find(const struct files *files, const char *path)
{
    for (size_t i = files ? files->count : 0; i > 0; i--) {
        if (text_equal(files->items[i - 1].path, path)) {
            return &files->items[i - 1];
        }
    }
    return NULL;
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* What follows "folder/" in the path, or NULL. */
static const char *path_within(const char *path, const char *folder)
{
    const size_t length = strlen(folder) - text_ends(folder, "/");
    return strncmp(path, folder, length) == 0 && path[length] == '/' && path[length + 1]
               ? path + length + 1
               : NULL;
}

enum path_kind file_kind(const struct files *files, const char *path)
{
    if (text_equal(path, "-") || files_find(files, path)) {
        return PATH_FILE;
    }
    for (size_t i = 0; files && i < files->count; i++) {
        if (path_within(files->items[i].path, path)) {
            return PATH_FOLDER;
        }
    }
    struct stat status;
    if (stat(path, &status) != 0) {
        return PATH_MISSING;
    }
    return S_ISDIR(status.st_mode) ? PATH_FOLDER : PATH_FILE;
}

bool file_is_same(const char *path, const char *other)
{
    struct stat first;
    struct stat second;
    return text_equal(path, other) ||
           (stat(path, &first) == 0 && stat(other, &second) == 0 && first.st_ino == second.st_ino &&
            first.st_dev == second.st_dev);
}

static void add_entry(struct arena *arena, struct text_list *paths, const char *folder,
                      const char *name)
{
    if (name[0] != '.') {
        *LIST_PUSH(arena, paths) =
            arena_printf(arena, "%s%s%.*s", folder, text_ends(folder, "/") ? "" : "/",
                         (int)strcspn(name, "/"), name);
    }
}

static void close_folder(void *folder)
{
    closedir(folder);
}

static bool list_on_disk(struct arena *arena, const char *folder, size_t limit,
                         struct text_list *paths, struct error *error)
{
    struct arena *scratch = arena_child(arena);
    DIR *entries = opendir(folder);
    if (!entries) {
        return FAIL_AT(error, folder, 0, "cannot be listed: %s", strerror(errno));
    }
    arena_defer(scratch, close_folder, entries);
    for (const struct dirent *entry = readdir(entries); entry && paths->count <= limit;
         entry = readdir(entries)) {
        add_entry(arena, paths, folder, entry->d_name);
    }
    arena_free(scratch);
    return true;
}

bool file_list(struct arena *arena, const struct files *files, const char *folder, size_t limit,
               struct text_list *paths, struct error *error)
{
    *paths = (struct text_list){0};
    for (size_t i = 0; files && i < files->count; i++) {
        const char *name = path_within(files->items[i].path, folder);
        if (name) {
            add_entry(arena, paths, folder, name);
        }
    }
    if (paths->count == 0 && !list_on_disk(arena, folder, limit, paths, error)) {
        return false;
    }
    text_list_sort(paths);
    size_t distinct = 0;
    for (size_t i = 0; i < paths->count; i++) {
        if (distinct == 0 || !text_equal(paths->items[distinct - 1], paths->items[i])) {
            paths->items[distinct++] = paths->items[i];
        }
    }
    paths->count = distinct;
    return distinct <= limit ||
           FAIL_AT(error, folder, 0, "holds more than the limit of %zu entries", limit);
}

#ifdef __wasi__

bool file_save(struct arena *arena, const char *path, const char *text, struct error *error)
{
    (void)arena;
    (void)text;
    return FAIL_AT(error, path, 0, "cannot be saved from a web page");
}

#else

static bool write_all(int file, const char *text)
{
    for (size_t left = strlen(text); left > 0;) {
        const ssize_t written = write(file, text, left);
        if (written < 0 && errno != EINTR) {
            return false;
        }
        if (written > 0) {
            text += written;
            left -= (size_t)written;
        }
    }
    return true;
}

/* mkstemp() would ignore the umask, so count up to a name that is free. */
static int create_beside(struct arena *arena, const char *path, const char **temporary)
{
    enum { TRIES = 100, READ_AND_WRITE = 0666 };
    int file = -1;
    errno = EEXIST;
    for (int i = 0; i < TRIES && file < 0 && errno == EEXIST; i++) {
        *temporary = arena_printf(arena, "%s.%ld-%d.tmp", path, (long)getpid(), i);
        file = open(*temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, READ_AND_WRITE);
    }
    return file;
}

bool file_save(struct arena *arena, const char *path, const char *text, struct error *error)
{
    struct stat old;
    const bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode)) {
        return FAIL_AT(error, path, 0, "is not a plain file, so it cannot be replaced");
    }
    /* Replace the file that a link points at, not the link. */
    char *resolved = exists ? realpath(path, NULL) : NULL;
    arena_defer(arena, free, resolved);
    const char *target = resolved ? resolved : path;

    const char *temporary = NULL;
    const int file = create_beside(arena, target, &temporary);
    if (file < 0) {
        return FAIL_AT(error, path, 0, "cannot be written: %s", strerror(errno));
    }
    const mode_t permissions = S_IRWXU | S_IRWXG | S_IRWXO;
    bool ok = (!exists || fchmod(file, old.st_mode & permissions) == 0) && write_all(file, text) &&
              fsync(file) == 0;
    int cause = errno;
    if ((close(file) != 0 || (ok && rename(temporary, target) != 0)) && ok) {
        ok = false;
        cause = errno;
    }
    if (!ok) {
        unlink(temporary);
    }
    return ok || FAIL_AT(error, path, 0, "cannot be written: %s", strerror(cause));
}

#endif

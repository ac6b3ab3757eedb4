/* The catalog of parts: the built-in, cited ones, and a user's own. Figures are read on demand. */
#ifndef RIDGE_HARDWARE_CATALOG_H
#define RIDGE_HARDWARE_CATALOG_H

#include "hardware/cluster.h"
#include "hardware/fields.h"
#include "input/file.h"

enum {
    CATALOG_VERSION = 1,
    MAX_CATALOG_BYTES = 1 << 20,
    MAX_USER_PARTS = 1000,
    MAX_LIKE_DEPTH = 8
};

struct part {
    enum part_kind kind;
    const char *id;
    const struct doc *entry;
    const struct part *base;   /* the part that it overrides or is `like`; may be NULL */
    const struct doc *sources; /* that its figures name */
    const char *path;          /* the user's file; NULL for a built-in part */
};

struct catalog LIST_OF(const struct part *);

struct catalog *catalog_builtin(struct arena *arena);
/* Adds the parts of a user's file. One with a known id overrides the fields that it states. */
bool catalog_read(struct arena *arena, const struct files *files, const char *path,
                  struct catalog *catalog, struct error *error);
/* Checks a parsed file's keys, types and ranges, without adding it. */
bool catalog_check(struct arena *arena, const struct doc *root, const char *path,
                   struct error *error);
/* Adds an entry, or lays it over the part of the same id. */
struct part *catalog_add(struct arena *arena, struct catalog *catalog, struct part part);

/*
 * By id, alias, full name or the name that a driver prints, whatever the case, punctuation and
 * vendor's prefix. Never a near match: NULL if unknown. PART_KINDS looks among all kinds.
 */
const struct part *catalog_find(const struct catalog *catalog, enum part_kind kind,
                                const char *name);
/* The same, failing with the nearest known name. The caller blames the flag. */
bool catalog_require(struct arena *arena, const struct catalog *catalog, enum part_kind kind,
                     const char *name, const struct part **out, struct error *error);
/* The accelerator behind a name that nvidia-smi, rocm-smi or nccl-tests printed, or NULL. */
const char *catalog_device_id(const struct catalog *catalog, const char *printed_name);

/* Fields are named in fields.c. A figure that is not published is 0, or NULL. */
double part_number(const struct part *part, const char *field);
const char *part_text(const struct part *part, const char *field);
/* Its full name, else its id. */
const char *part_name(const struct part *part);
/* Whether the figure is Ridge's assumption and not a published one. */
bool part_is_assumed(const struct part *part, const char *field);

struct figure {
    const struct doc *value; /* NULL if not published */
    const char *source;      /* a key of the sources, or the user's own words or file */
    const char *source_kind; /* vendor, secondary, unconfirmed, derived, assumed or user */
    const char *url;         /* these may be NULL */
    const char *source_note;
    const char *note;
    const struct doc *conflicts; /* a list of other published values, for figure_conflict() */
    const struct part *owner;    /* the entry that states it */
};

struct figure part_figure(const struct part *part, const char *field);
struct figure figure_conflict(const struct figure *figure, size_t index);

/* One figure of a new entry: `text` if it is not NULL, else `number`. */
struct new_figure {
    const char *field;
    double number;
    const char *text;
    const char *note; /* may be NULL */
};

/* A whole catalog file with one accelerator. `source` says where its numbers came from. */
const char *catalog_entry_text(struct arena *arena, const char *id, const char *source,
                               const struct new_figure *figures, size_t count);

#endif

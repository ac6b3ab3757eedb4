/* What the views of `ridge hw` share. */
#ifndef RIDGE_COMMANDS_HW_HW_H
#define RIDGE_COMMANDS_HW_HW_H

#include "commands/cluster_options.h"
#include "hardware/catalog.h"

/* A part, and for an accelerator the cluster that the flags make of it. */
struct subject {
    const struct part *part;
    struct cluster cluster;
};

struct subjects LIST_OF(struct subject);

struct hw_request {
    struct subjects subjects;
    int gpus; /* 0 unless stated */
    enum dtype precision;
    bool cites_sources;
    const char *matmul;
};

void hw_list(struct run *run, const struct hw_request *request);
void hw_show(struct run *run, const struct hw_request *request);
bool hw_compare(struct run *run, const struct hw_request *request);
bool hw_roofline(struct run *run, const struct hw_request *request);

/* `wanted` if the part has it; else the fastest that is at least as wide; else its widest. */
enum dtype hw_format_for(const struct accelerator *accelerator, enum dtype wanted);
/* Adds the keys that describe a part in a list, and with --sources its cited figures. */
void hw_report_subject(struct item *parent, const struct hw_request *request,
                       const struct subject *subject);
/* The subjects of one kind as a table. */
struct item *hw_report_table(struct run *run, const struct hw_request *request, enum part_kind kind,
                             const char *key, const char *label);
/* One roof for each accelerator among the subjects, if they are few enough to tell apart. */
struct chart *hw_chart_roofs(struct run *run, const struct hw_request *request);

/* "3,350 GB/s" */
const char *hw_figure_text(struct arena *arena, const struct field *field,
                           const struct figure *figure);
/* The JSON object "figures": each with its unit, source, note and conflicts. */
void hw_report_figures(struct item *parent, const struct part *part);
/* The same for people, a line for each. Without `cites_sources`, only doubts are shown. */
void hw_describe_figures(struct run *run, struct item *parent, const struct part *part,
                         bool cites_sources);
/* Every source that the subjects' figures name, with its address. */
void hw_report_sources(struct run *run, const struct subjects *subjects);

#endif

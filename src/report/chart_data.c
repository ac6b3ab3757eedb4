#include "report/chart_data.h"

#include "base/list.h"
#include "report/tree.h"

static const char *copy_or_empty(struct arena *arena, const char *text)
{
    return arena_copy(arena, text ? text : "");
}

static struct chart *add_chart(struct item *parent, enum chart_kind kind, const char *title,
                               struct axis x, struct axis y)
{
    struct arena *arena = parent->report->arena;
    struct chart *chart = ARENA_NEW(arena, struct chart);
    x.label = copy_or_empty(arena, x.label);
    y.label = copy_or_empty(arena, y.label);
    *chart = (struct chart){
        .arena = arena, .kind = kind, .title = copy_or_empty(arena, title), .x = x, .y = y};
    item_add(parent, ITEM_CHART, NULL, NULL)->chart = chart;
    return chart;
}

/* Adds the name if it is new. */
static size_t index_of(struct arena *arena, struct text_list *names, const char *name)
{
    return text_list_add_once(arena, names, copy_or_empty(arena, name));
}

struct chart *chart_xy(struct item *parent, const char *title, struct axis x, struct axis y)
{
    return add_chart(parent, CHART_XY, title, x, y);
}

struct series *chart_series(struct chart *chart, const char *name, enum mark mark)
{
    struct series *series = ARENA_NEW(chart->arena, struct series);
    series->chart = chart;
    series->name = copy_or_empty(chart->arena, name);
    series->mark = mark;
    *LIST_PUSH(chart->arena, &chart->series) = series;
    return series;
}

void series_point(struct series *series, double x, double y, const char *label)
{
    const struct chart *chart = series->chart;
    series->skipped_last = !axis_can_show(&chart->x, x) || !axis_can_show(&chart->y, y);
    if (!series->skipped_last) {
        *LIST_PUSH(chart->arena, &series->points) = (struct chart_point){
            .x = x, .y = y, .low = NAN, .high = NAN, .label = copy_optional(chart->arena, label)};
    }
}

void series_range(struct series *series, double low, double high)
{
    const struct axis *axis = &series->chart->y;
    if (series->points.count > 0 && !series->skipped_last && axis_can_show(axis, low) &&
        axis_can_show(axis, high)) {
        struct chart_point *point = &series->points.items[series->points.count - 1];
        point->low = min_of(low, high);
        point->high = max_of(low, high);
    }
}

struct chart *chart_lanes(struct item *parent, const char *title, struct axis x)
{
    return add_chart(parent, CHART_LANES, title, x, (struct axis){0});
}

void chart_span(struct chart *chart, const char *lane, const char *kind, double from, double to)
{
    const size_t lane_index = index_of(chart->arena, &chart->lanes, lane);
    /* A bar from zero is welcome on a log axis: it starts at the edge. */
    const double start = min_of(from, to);
    const double end = max_of(from, to);
    chart->skipped_last_span = isnan(from + to) ||
                               !(start == 0 || axis_can_show(&chart->x, start)) ||
                               !axis_can_show(&chart->x, end);
    if (chart->skipped_last_span) {
        return;
    }
    const size_t kind_index = index_of(chart->arena, &chart->kinds, kind);
    *LIST_PUSH(chart->arena, &chart->spans) =
        (struct chart_span){.lane = lane_index, .kind = kind_index, .from = start, .to = end};
}

void chart_span_range(struct chart *chart, double low, double high)
{
    if (chart->spans.count > 0 && !chart->skipped_last_span && axis_can_show(&chart->x, low) &&
        axis_can_show(&chart->x, high)) {
        struct chart_span *span = &chart->spans.items[chart->spans.count - 1];
        span->low = min_of(low, high);
        span->high = max_of(low, high);
    }
}

struct chart *chart_diagram(struct item *parent, const char *title)
{
    return add_chart(parent, CHART_DIAGRAM, title, (struct axis){0}, (struct axis){0});
}

void diagram_row(struct chart *chart, int row, const char *label)
{
    *LIST_PUSH(chart->arena, &chart->rows) =
        (struct chart_row){.row = row, .label = copy_or_empty(chart->arena, label)};
}

int diagram_box(struct chart *chart, int row, const char *kind, const char *label)
{
    const int kind_index = kind ? (int)index_of(chart->arena, &chart->kinds, kind) : UNSET;
    *LIST_PUSH(chart->arena, &chart->boxes) = (struct chart_box){
        .row = row, .kind = kind_index, .label = copy_or_empty(chart->arena, label)};
    return (int)chart->boxes.count - 1;
}

void diagram_link(struct chart *chart, int from_box, int to_box)
{
    const int count = (int)chart->boxes.count;
    if (from_box != to_box && min_int(from_box, to_box) >= 0 && max_int(from_box, to_box) < count) {
        *LIST_PUSH(chart->arena, &chart->links) =
            (struct chart_link){.from_box = (size_t)from_box, .to_box = (size_t)to_box};
    }
}

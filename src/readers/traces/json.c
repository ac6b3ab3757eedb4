/* A trace with a JSON object for each request: one a line, spread over lines, or in an array. */
#include "base/buffer.h"
#include "base/doc.h"
#include "base/number.h"
#include "base/text.h"
#include "readers/traces/rows.h"

enum { MAX_VALUE_BYTES = 32 << 20, MAX_IDLE_LINES = 1 << 20 };
enum { BATCH_VALUES = 16, BATCH_BYTES = 1 << 16, KNOWN_KEYS = 8, KEY_BYTES = 32 };

struct json_trace {
    struct trace_rows *rows;
    /* Values are parsed several at a time, as one array: starting the parser costs as much as a
     * line. */
    struct buffer batch;
    size_t starts[BATCH_VALUES];
    long lines[BATCH_VALUES];
    size_t count;
    /* The keys of the last object, in order, which the next is likely to repeat. */
    char keys[KNOWN_KEYS][KEY_BYTES];
    enum trace_field fields[KNOWN_KEYS];
};

static enum trace_field field_at(struct json_trace *json, size_t place, const char *key)
{
    if (place < KNOWN_KEYS && *key && text_equal(json->keys[place], key)) {
        return json->fields[place];
    }
    const enum trace_field field = trace_field_of(key);
    if (place < KNOWN_KEYS && strlen(key) < KEY_BYTES) {
        memcpy(json->keys[place], key, strlen(key) + 1);
        json->fields[place] = field;
    }
    return field;
}

static bool read_number(struct trace_rows *rows, const struct doc *value, long line, double *out)
{
    *out = value->number;
    return (value->kind == DOC_NUMBER && isfinite(*out)) ||
           (value->kind == DOC_TEXT && number_parse(value->text, out)) ||
           FAIL_AT(rows->error, rows->path, line, "%.80s: '%.80s' is not a number", value->key,
                   value->text ? value->text : "...");
}

static bool read_time(struct trace_rows *rows, const struct doc *value, long line, double *mark)
{
    if (value->kind == DOC_TEXT && !number_parse(value->text, mark)) {
        return trace_rows_mark_date(rows, value->text, line, mark);
    }
    if (!read_number(rows, value, line, mark)) {
        return false;
    }
    *mark = trace_clock_mark_number(&rows->clock, *mark, line);
    return true;
}

static bool read_hashes(struct trace_rows *rows, const struct doc *list, long line)
{
    bool is_valid = list->kind == DOC_LIST;
    for (size_t i = 0; is_valid && i < list->count; i++) {
        const char *id = list->items[i].text;
        is_valid = id != NULL;
        if (id && !trace_rows_add_hash(rows, id, strlen(id), line)) {
            return false;
        }
    }
    return is_valid || FAIL_AT(rows->error, rows->path, line,
                               "%.80s must be a list of numbers, such as [0, 1, 2]", list->key);
}

static bool read_request(struct json_trace *json, const struct doc *object, long line)
{
    static const char *const USUAL_KEYS[NEEDED_FIELDS] = {"timestamp", "input_length",
                                                          "output_length"};
    struct trace_rows *rows = json->rows;
    const struct doc *fields[FIELD_NONE + 1] = {0};
    for (size_t i = 0; object->kind == DOC_MAP && i < object->count; i++) {
        const struct doc *member = &object->items[i];
        const enum trace_field field = field_at(json, i, member->key);
        if (field != FIELD_NONE && fields[field]) {
            return FAIL_AT(rows->error, rows->path, line,
                           "the keys '%.80s' and '%.80s' mean the same; rename one of them",
                           fields[field]->key, member->key);
        }
        fields[field] = member->kind == DOC_NULL ? NULL : member;
    }
    for (int field = 0; field < NEEDED_FIELDS; field++) {
        if (!fields[field]) {
            return FAIL_AT(rows->error, rows->path, line,
                           "request %zu has no %s; each needs timestamp, input_length and "
                           "output_length",
                           rows->trace->requests.count + 1, USUAL_KEYS[field]);
        }
    }
    if (rows->trace->requests.count == 0) {
        trace_rows_name(rows, fields[FIELD_TIME]->key, fields[FIELD_INPUT]->key);
    }
    double values[NEEDED_FIELDS];
    return read_time(rows, fields[FIELD_TIME], line, &values[FIELD_TIME]) &&
           read_number(rows, fields[FIELD_INPUT], line, &values[FIELD_INPUT]) &&
           read_number(rows, fields[FIELD_OUTPUT], line, &values[FIELD_OUTPUT]) &&
           (!fields[FIELD_HASHES] || read_hashes(rows, fields[FIELD_HASHES], line)) &&
           trace_rows_add(rows, values, line);
}

/* The parser counts lines from the start of its text, so that is moved down to where it was. */
static bool fail_to_parse(struct trace_rows *rows, const char *text, long line)
{
    const struct doc *ignored = NULL;
    struct buffer moved = {.arena = rows->scratch};
    buffer_repeat(&moved, "\n", (int)min_of((double)line - 1, INT32_MAX / 2.0));
    buffer_add(&moved, text);
    doc_parse_json(rows->scratch, rows->path, buffer_text(&moved), &ignored, rows->error);
    return false;
}

static bool read_value(struct json_trace *json, const struct doc *value, long line)
{
    const bool is_list = value->kind == DOC_LIST;
    bool ok = is_list || read_request(json, value, line);
    for (size_t i = 0; ok && is_list && i < value->count; i++) {
        ok = read_request(json, &value->items[i], line);
    }
    return ok;
}

/* After the batch as a whole did not parse, this finds the value to blame. */
static bool read_one_by_one(struct json_trace *json, struct arena *arena)
{
    for (size_t i = 0; i < json->count; i++) {
        const size_t end = i + 1 < json->count ? json->starts[i + 1] : json->batch.length;
        const char *text =
            arena_copy_bytes(arena, json->batch.data + json->starts[i], end - 1 - json->starts[i]);
        const struct doc *value = NULL;
        if (!doc_parse_json(arena, json->rows->path, text, &value, json->rows->error)) {
            return fail_to_parse(json->rows, text, json->lines[i]);
        }
        if (!read_value(json, value, json->lines[i])) {
            return false;
        }
    }
    return true;
}

static bool read_batch(struct json_trace *json)
{
    struct arena *arena = arena_child(json->rows->scratch);
    const struct doc *list = NULL;
    bool ok = true;
    buffer_add_char(&json->batch, ']');
    if (doc_parse_json(arena, json->rows->path, buffer_text(&json->batch), &list,
                       json->rows->error) &&
        list->count == json->count) {
        for (size_t i = 0; ok && i < list->count; i++) {
            ok = read_value(json, &list->items[i], json->lines[i]);
        }
    } else {
        ok = read_one_by_one(json, arena);
    }
    arena_free(arena);
    json->batch.length = json->count = 0;
    return ok;
}

/* An array runs to the end of the file, and an object that opens on a line alone to its "}". */
static bool gather_value(struct json_trace *json, struct line line)
{
    struct trace_rows *rows = json->rows;
    struct buffer *text = &json->batch;
    const char *start = text_trim(line.text);
    const bool is_array = *start == '[';
    const bool is_spread = text_equal(start, "{");
    const long first_line = line.number;
    buffer_add_char(text, json->count == 0 ? '[' : ',');
    json->starts[json->count] = text->length;
    json->lines[json->count++] = first_line;
    buffer_add(text, start);
    bool is_whole = !is_array && !is_spread && line.length < LINE_PIECE_BYTES;
    while (!is_whole && !line.has_nul && text->length <= MAX_VALUE_BYTES) {
        buffer_add(text, line.ended ? "\n" : "");
        if (!stream_next(rows->stream, &line)) {
            break;
        }
        buffer_add(text, line.text);
        is_whole = !is_array && (is_spread ? line.text[0] == '}' : line.ended);
    }
    if (line.has_nul) {
        return FAIL_AT(rows->error, rows->path, line.number, "this is not text: it has NUL bytes");
    }
    return text->length <= MAX_VALUE_BYTES ||
           FAIL_AT(rows->error, rows->path, first_line,
                   "one JSON value may be no longer than %s; write a request on each line",
                   number_bytes(MAX_VALUE_BYTES).text);
}

bool trace_read_json(struct trace_rows *rows, const struct line *first)
{
    struct json_trace json = {.rows = rows, .batch.arena = rows->scratch};
    struct line line = *first;
    int idle_lines = 0;
    do {
        const char lead = *text_skip_spaces(line.text);
        idle_lines = (lead && lead != '#' && lead != '`') || line.has_nul ? 0 : idle_lines + 1;
        if (idle_lines > MAX_IDLE_LINES) {
            return FAIL_AT(rows->error, rows->path, line.number,
                           "more than %d lines in succession hold no data", MAX_IDLE_LINES);
        }
        if (idle_lines == 0 && !gather_value(&json, line)) {
            return false;
        }
        if ((json.count == BATCH_VALUES || json.batch.length > BATCH_BYTES) && !read_batch(&json)) {
            return false;
        }
    } while (stream_next(rows->stream, &line));
    return stream_finish(rows->stream, rows->error) && read_batch(&json);
}

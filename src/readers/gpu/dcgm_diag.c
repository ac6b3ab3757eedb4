/* The table of `dcgmi diag`. DCGM 3 lists the GPUs beside a result, and DCGM 4 gives each a row. */
#include "readers/node_readers.h"

#include "base/text.h"
#include "readers/device_text.h"

struct table {
    bool is_open;
    struct word test;
    struct evidence failed_at; /* the test has failed, and no row has yet named a GPU */
};

/* These fail over how the node is set up or used. "software" is all of them in DCGM 4. */
static bool tests_setup(const char *test)
{
    static const char *const TESTS[] = {"software",
                                        "Persistence Mode",
                                        "Environment Variables",
                                        "Graphics Processes",
                                        "Permissions and OS Blocks",
                                        "NVML Library",
                                        "CUDA Main Library",
                                        "Deployment",
                                        NULL};

    return name_index(test, TESTS) != UNSET;
}

static void add_failure(struct reading *reading, const char *test, int gpu_index,
                        struct evidence at)
{
    struct event event =
        event_new(tests_setup(test) ? EVENT_SETUP_TEST_FAILED : EVENT_HARDWARE_TEST_FAILED, at);

    event.detail = test;
    event.gpu_index = gpu_index;
    node_add_event(reading, reading_node(reading), event);
}

static void end_test(struct reading *reading, void *state)
{
    struct table *table = state;

    if (table->failed_at.path) {
        add_failure(reading, table->test.text, UNSET, table->failed_at);
        table->failed_at.path = NULL;
    }
}

/* `indexes` is "3" or "0, 1, 2". */
static void fail_gpus(struct reading *reading, struct table *table, const char *indexes,
                      struct evidence at)
{
    int index = 0;

    for (indexes = integer_scan(indexes, &index); indexes;
         indexes = integer_scan(text_after(indexes, ","), &index)) {
        add_failure(reading, table->test.text, index, at);
        table->failed_at.path = NULL;
    }
}

static void read_result(struct reading *reading, struct table *table, const char *result,
                        struct evidence at)
{
    int index = 0;
    const char *gpu = text_after(result, "GPU");

    if (text_equal(result, "Pass") || text_starts(result, "Pass - ")) {
        reading_node(reading)->seen.has_passed_test = true;
    } else if (text_equal(result, "Fail") || text_starts(result, "Fail - ")) {
        table->failed_at = at;
        fail_gpus(reading, table, strpbrk(result, "0123456789"), at);
    } else if (text_after(integer_scan(gpu, &index), ": Fail")) {
        fail_gpus(reading, table, gpu, at);
    }
}

/* A message follows its test and runs over several rows, of which only the first is named. */
static void read_message(struct reading *reading, struct table *table, const char *name,
                         const char *message, struct evidence at)
{
    const bool is_error = text_equal(name, "Error");

    if ((is_error || tests_setup(table->test.text)) &&
        (strstr(message, "uncorrectable") || strstr(message, "Row Remap"))) {
        add_failure(reading, "Page Retirement/Row Remap", UNSET, at);
    } else if (is_error) {
        add_failure(reading, "Deployment", UNSET, at);
    }
}

static bool read_line(struct reading *reading, void *state, const struct input_line *line)
{
    struct table *table = state;
    struct word cells[2];

    if (!table_row_split(line->text, cells, COUNT_OF(cells))) {
        return false;
    }
    const char *name = cells[0].text;
    const char *result = cells[1].text;

    /* A pasted part has no heading. */
    table->is_open |= (text_equal(name, "Diagnostic") && text_equal(result, "Result")) ||
                      text_starts(result, "Pass - GPU") || text_starts(result, "Fail - GPU") ||
                      text_equal(result, "Pass - All") || text_equal(result, "Fail - All");
    if (!table->is_open) {
        return false;
    }
    if (text_equal(name, "Info") || text_starts(name, "Info:")) {
        return true;
    }
    if (text_equal(name, "Error") || text_starts(name, "Warning")) {
        read_message(reading, table, name, result, line->at);
        return true;
    }
    if (*name) {
        end_test(reading, table);
        table->test = cells[0];
    }
    if (text_equal(name, "Driver Version Detected")) {
        node_set_driver(reading, reading_node(reading), result, line->at);
    }
    read_result(reading, table, result, line->at);
    return true;
}

const struct line_reader DCGM_DIAG_READER = {
    .name = "dcgmi diag",
    .openers = "|",
    .state_bytes = sizeof(struct table),
    .read = read_line,
    .finish = end_test,
};

#include "support/support.h"

#include "base/buffer.h"
#include "base/random.h"
#include "input/csv.h"

#include <string.h>

static bool has_size(const struct csv_row *row, const void *context)
{
    (void)context;
    return row->count > 1 && csv_find(row, "size") != UNSET;
}

static const struct csv_kind KIND = {.is_header = has_size, .wanted = "a column size"};

static struct error error;

static struct csv *open_bytes(const char *text, size_t length)
{
    struct files *files = ARENA_NEW(test_arena(), struct files);
    struct csv *csv = NULL;
    *LIST_PUSH(test_arena(), files) = (struct memory_file){"t.csv", text, length};
    return csv_open(test_arena(), files, "t.csv", &KIND, &csv, &error) ? csv : NULL;
}

/* Each row as "[a][b]\n", or the error. */
static const char *rows_of(const char *text)
{
    struct csv *csv = open_bytes(text, strlen(text));
    struct buffer out = {.arena = test_arena()};
    struct csv_row row;
    while (csv && csv_next(csv, &row)) {
        for (size_t i = 0; i < row.count; i++) {
            buffer_printf(&out, "[%s]", row.cells[i]);
        }
        buffer_add(&out, "\n");
    }
    return csv && csv_finish(csv, &error) ? buffer_text(&out) : error.message;
}

/* The first row's size, or NAN with `error` set. */
static double first_size(const char *text, enum csv_quantity quantity)
{
    struct csv *csv = open_bytes(text, strlen(text));
    struct csv_row row;
    double value = 0;
    assert_non_null(csv);
    assert_true(csv_next(csv, &row));
    const size_t column = (size_t)csv_find(csv_header(csv), "size");
    return csv_number(csv, &row, column, quantity, &value, &error) ? value : NAN;
}

static void every_dialect_reads_like_the_clean_file(void **state)
{
    (void)state;
    static const char *const FILES[] = {
        "name,size\na,1\nb,2",
        "name;size\r\na;1\r\nb;2\r\n",
        "\xef\xbb\xbfname\tsize\na\t1\nb\t2\n",
        "```csv\nname,size\na,1\nb,2\n```\n",
        "sep=:\nname:size\na:1\nb:2\n",
        "\"sep=;\"\nname;size\na;1\nb;2\n",
        "Runs, by \"size\n\n,,\nNAME,Size,,\na,1,,\n,,,\n\nb,2,,\n,,,\n",
        "\"name\",\"size\"\n\"a\",\"1\"\n =\"b\" , \"2\" \n",
        "name | size\na | 1\n# a comment, with \"commas\nname | size\nb | 2\n",
    };
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        assert_string_equal(rows_of(FILES[i]), "[a][1]\n[b][2]\n");
    }
}

static void quotes_hold_separators_quotes_and_lines(void **state)
{
    (void)state;
    assert_string_equal(rows_of("name,size\n\"a,\"\"b\"\"\n\nc\",1\n3.5\" disk,2\nshort\n"),
                        "[a,\"b\"\n\nc][1]\n[3.5\" disk][2]\n[short][]\n");
    assert_contains(rows_of("name,size\n\"two\nlines\",1\na,1,2\n"), "t.csv:4: 3 cells");
}

static void random_cells_survive_quoting(void **state)
{
    (void)state;
    static const char ALPHABET[] = "ab,;\"\n\t |";
    struct random random = {7};
    struct buffer file = {.arena = test_arena()};
    struct buffer expected = {.arena = test_arena()};
    buffer_add(&file, "name,size\n");
    for (int i = 0; i < 6000; i++) {
        char cell[] = "x......x";
        for (size_t at = 1; at < sizeof cell - 2; at++) {
            cell[at] = ALPHABET[random_below(&random, sizeof ALPHABET - 1)];
        }
        buffer_add_char(&file, '"');
        for (const char *at = cell; *at; at++) {
            buffer_add_bytes(&file, *at == '"' ? "\"\"" : at, *at == '"' ? 2 : 1);
        }
        buffer_add(&file, i % 2 ? "\"\n" : "\",");
        buffer_printf(&expected, "[%s]%s", cell, i % 2 ? "\n" : "");
    }
    assert_string_equal(rows_of(buffer_text(&file)), buffer_text(&expected));
}

static void numbers_follow_the_files_decimal_mark(void **state)
{
    (void)state;
    static const struct {
        const char *file;
        double size;
    } CASES[] = {
        {"size;x\n12,5;1\n", 12.5},           {"size;x\n1.234,5;1\n", 1234.5},
        {"size;x\n1.234;1\n2;0,5\n", 1234},   {"size;x\n1,234;1\n2;0,5\n", 1.234},
        {"size;x\n1.234;1\n2;0.5\n", 1.234},  {"size,x\n1.234,1\n", 1.234},
        {"size,x\n\"1,234\",1\n", 1234},      {"size,x\n\"1,234\",\"0,5\"\n", 1.234},
        {"size;x\n1\u00a0234,5;1\n", 1234.5}, {"size;x\n1'234'567;1\n", 1234567},
        {"size;x\n0,125;1\n", 0.125},         {"size;x\n-1,5E+03;1\n", -1500},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        assert_near(first_size(CASES[i].file, CSV_REAL), CASES[i].size, 1e-15);
    }
    assert_near(first_size("size;x\n2.048;1\n", CSV_WHOLE), 2048, 0);
}

static void doubtful_numbers_are_refused(void **state)
{
    (void)state;
    assert_true(isnan(first_size("size;x\n1.234;1\n", CSV_REAL)));
    assert_contains(error.message, "t.csv:2: size: '1.234' could be 1.234 or 1234");
    assert_true(isnan(first_size("size;x\n1,23,4;1\n", CSV_REAL)));
    assert_contains(error.message, "is not a number");
    assert_true(isnan(first_size("size;x\n1e999;1\n", CSV_REAL)));
    assert_true(isnan(first_size("size;x\n8,5;1\n", CSV_WHOLE)));
    assert_contains(error.message, "is not a whole number");
}

static const char *repeated(const char *start, const char *part, int times)
{
    struct buffer text = {.arena = test_arena()};
    buffer_add(&text, start);
    buffer_repeat(&text, part, times);
    return buffer_text(&text);
}

static void broken_and_oversized_files_are_refused(void **state)
{
    (void)state;
    assert_contains(rows_of(""), "no header found");
    assert_contains(rows_of("size,Size\n"), "'Size' appears twice");
    assert_contains(rows_of("name,size\na,1\n\"b,2\n"), "t.csv:3: a quote opens here");
    assert_contains(rows_of("name,size\na,1\nb"), "cut off");
    assert_contains(rows_of(repeated("", "title\n", 200)), "expected a column size");
    assert_contains(rows_of(repeated("size", ",x", CSV_MAX_COLUMNS)), "1024 columns");
    assert_contains(rows_of(repeated("name,size\n", "x", CSV_MAX_ROW_BYTES + 1)), "no longer");
    assert_contains(rows_of(repeated("name,size\n", "\n", CSV_MAX_BLANK_ROWS + 2)), "no data");
    assert_null(open_bytes("PK\3\4\0\0\1\2\n", 9));
    assert_contains(error.message, "not text");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_dialect_reads_like_the_clean_file),
        cmocka_unit_test(quotes_hold_separators_quotes_and_lines),
        cmocka_unit_test(random_cells_survive_quoting),
        cmocka_unit_test(numbers_follow_the_files_decimal_mark),
        cmocka_unit_test(doubtful_numbers_are_refused),
        cmocka_unit_test(broken_and_oversized_files_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

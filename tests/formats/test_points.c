#include "support/support.h"

#include <zeroset/files.h>

static const float expected[] = {1.5f, -2, 0.25f, 4, 5.5f, -1234.5f};
static zs_error error;
static float xyz[3 * 8];
static size_t total;

// One point at a time, so that every batch boundary is met.
static zs_status read_points(const char *path, bool flat)
{
    zs_points *points;
    zs_status status = zs_points_open(path, flat, &points, &error);
    total = 0;
    for (size_t count = 1; status == ZS_OK && count; total += count)
        status = zs_points_read(points, xyz + 3 * (total % 8), 1, &count, &error);
    zs_points_close(points);
    return status;
}

static void reads_text_as_people_save_it(void **state)
{
    (void)state;
    const char *texts[] = {
        "1.5,-2,0.25\n4,5.5,-1234.5\n",
        "1.5, -2, .25\r\n+4, 5.5, -1.2345E+03",
        "1.5,-2,0.25\r4,5.5,-1234.5\r",
        "\ufeffx,y,z\n\n1.5,-2,0.25\n,,\n4,5.5,-1234.5\n\n",
        "Probe points 2024,,\nExported 01/02/2024\n\nX (mm),Y (mm),Z (mm)\n1.5,-2,0.25\n4,5.5,-1234.5\n",
        "sep=;\nx;y;z\n1,5;-2;0,25;\n4;5,5;-1.234,5;\n",
        "1,5\t-2\t0,25\n4\t5,5\t-1234,5\n",
        "  1.5   -2  0.25\n# more\n 4\t 5.5 \u22121234.5 \n",
        "1,5 -2 0,25\n4 5,5 -1234,5\n",
        "\"1,5\",\"-2\",\"0,25\"\n\"4\",\"5,5\",\"-1234,5\"\n",
        "1.5,-2,0.25\n4,5.5,\"-1,234.5\"\n",
        "1,5;-2;0,25\n4;5,5;-1\u00a0234,5\n",
        "1.5;-2;0.25\n4;5.5;-1'234.5\n",
        "```csv\n1.5,-2,0.25\n4,5.5,-1234.5\n```\n",
        ",x,y,z\n0,1.5,-2,0.25\n1,4,5.5,-1234.5\n",
        "name,z,normal_x,pos_y,x,note\n\"a, b\",0.25,9,-2,1.5,\nc,-1234.5,9,5.5,4,far\n",
        "# z y x\n0.25,-2,1.5\n-1234.5,5.5,4\n",
        "y,x,z\nmm,mm,mm\n-2,1.5,0.25\n5.5,4,-1234.5\n",
        ",1.5,-2,0.25\n,4,5.5,-1234.5\n",
    };
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        write_text("a.csv", texts[i]);
        assert_ok(read_points("a.csv", false));
        assert_int_equal(total, 2);
        assert_memory_equal(xyz, expected, sizeof expected);
    }
}

static void names_the_line_and_the_cause(void **state)
{
    (void)state;
    const char *cases[][2] = {
        {"1,2,3\r\n\r\n4,five,6\r\n", "a.csv:3: 'five' is not a number"},
        {"1,2,x3\n4,5,6\n", "a.csv:1: '1,2,x3' is not a point"},
        {"x,y,z\noops,2,3\n4,5,6\n", "a.csv:2: 'oops,2,3' is not a point"},
        {"1,2,3\n#N/A,5,6\n", "a.csv:2: '#N/A' is not a number"},
        {"x,y,z\nNA,NA,NA\n4,5,6\n", "a.csv:2: 'NA,NA,NA' is not a point"},
        {"#N/A;#N/A;#N/A\n4;5;6\n", "a.csv:1: '#N/A;#N/A;#N/A' is not a point"},
        {",2,3\n4,5,6\n", "a.csv:1: ',2,3' is not a point"},
        {"1;2;3\n4;5;1,23.5\n", "a.csv:2: '1,23.5' is not a number"},
        {"1,2,3\n4,,6\n", "a.csv:2: '' is not a number"},
        {"1,2,3\n4,5\n", "a.csv:2: the point has no z"},
        {"1,2\n", "a.csv:1: the point has no z"},
        {"1,2,3\n4,5,6,7\n", "a.csv:2: the row has 4 cells"},
        {"1,5,2,5,3,5\n", "a.csv:1: the row has 6 numbers"},
        {"1,5;2;3\n1.234;5;6\n", "a.csv:2: '1.234' is ambiguous"},
        {"1\t2\t3\n1,234\t5\t6\n", "a.csv:2: a comma here may mark decimals or thousands"},
        {"\xff\xfe"
         "1",
         "a.csv:1: the text is UTF-16"},
        {"PK\3\4", "zip archive"},
        {"", "a.csv: no line holds a point"},
        {"just words\n", "a.csv: no line holds a point"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        write_text("a.csv", cases[i][0]);
        assert_int_equal(read_points("a.csv", false), ZS_BAD_INPUT);
        assert_contains(error.message, cases[i][1]);
    }
}

static void flat_points_may_lack_z(void **state)
{
    (void)state;
    write_text("a.csv", "1,2\n3,4\n");
    assert_ok(read_points("a.csv", true));
    assert_memory_equal(xyz, ((float[]){1, 2, 0, 3, 4, 0}), sizeof expected);
    write_text("a.csv", ",2,3\n4,5,6\n");
    assert_int_equal(read_points("a.csv", true), ZS_BAD_INPUT);
    assert_contains(error.message, "a.csv:2: cell 1 is filled here");
}

static void reads_back_what_it_writes(void **state)
{
    (void)state;
    enum { COPIES = 20000 }; // several buffers' worth
    zs_output *text = NULL, *array = NULL;
    assert_ok(zs_output_open("a.csv", &text, &error));
    assert_ok(zs_output_open("a.npy", &array, &error));
    assert_ok(zs_npy_write(array, NULL, (size_t[]){2 * COPIES, 3}, 2, &error));
    for (int i = 0; i < COPIES; i++) {
        assert_ok(zs_csv_write(text, expected, 2, 3, &error));
        assert_ok(zs_output_write(array, expected, sizeof expected, &error));
    }
    assert_ok(zs_output_commit(text, &error));
    assert_ok(zs_output_commit(array, &error));
    free(read_npy("a.npy", "(40000, 3)"));
    for (int i = 0; i < 2; i++) {
        assert_ok(read_points(i ? "a.npy" : "a.csv", false));
        assert_int_equal(total, 2 * COPIES);
        assert_memory_equal(xyz, expected, sizeof expected);
    }
}

static void write_npy(const char *type, const char *order, const char *shape, const void *values, size_t size)
{
    char bytes[256] = "\x93NUMPY\1";
    int length =
        sprintf(bytes + 10, "{'descr': '%s', 'fortran_order': %s, 'shape': %s, }\n", type, order, shape);
    bytes[8] = (char)length;
    memcpy(bytes + 10 + length, values, size);
    write_bytes("a.npy", bytes, 10 + (size_t)length + size);
}

static void reads_either_width_and_order(void **state)
{
    (void)state;
    double by_column[6];
    uint32_t swapped[6];
    memcpy(swapped, expected, sizeof swapped);
    for (int i = 0; i < 6; i++) {
        by_column[i % 3 * 2 + i / 3] = expected[i];
        swapped[i] = __builtin_bswap32(swapped[i]);
    }
    write_npy("<f8", "True", "(2, 3)", by_column, sizeof by_column);
    assert_ok(read_points("a.npy", false));
    assert_memory_equal(xyz, expected, sizeof expected);
    write_npy("<i8", "False", "(2, 2)", (int64_t[]){1, -2, 3, 4}, 32);
    assert_ok(read_points("a.npy", true));
    assert_memory_equal(xyz, ((float[]){1, -2, 0, 3, 4, 0}), sizeof expected);
    write_npy(">f4", "False", "(2, 3)", swapped, sizeof swapped);
    assert_ok(read_points("a.npy", false));
    assert_memory_equal(xyz, expected, sizeof expected);
}

static void refuses_other_arrays(void **state)
{
    (void)state;
    const char *cases[][3] = {
        {"<f4", "(3, 2)", "shape is (3, 2)"},
        {"<f4", "(6,)", "shape is (6,)"},
        {"<f4", "(1, 3, 2)", "shape is (1, 3, 2)"},
        {"<f4", "(99999999999999999999, 3)", "shape is"},
        {"<f4", "(3, 3)", "cut short"},
        {"|O", "(2, 3)", "type is '|O'"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        write_npy(cases[i][0], "False", cases[i][1], expected, sizeof expected);
        assert_int_equal(read_points("a.npy", false), ZS_BAD_INPUT);
        assert_contains(error.message, cases[i][2]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_text_as_people_save_it), cmocka_unit_test(names_the_line_and_the_cause),
        cmocka_unit_test(flat_points_may_lack_z),       cmocka_unit_test(reads_back_what_it_writes),
        cmocka_unit_test(reads_either_width_and_order), cmocka_unit_test(refuses_other_arrays),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}

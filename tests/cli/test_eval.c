#include "support/support.h"

#include <stdio.h>

static const char ball[] = "length(p) - 1.";

static void reads_and_writes_pipes(void **state)
{
    (void)state;
    write_text("points.csv", "x;y;z\n0;2,5;0\n0;0;-4\n");
    const run_result *result =
        run_program("points.csv", WORDS(zeroset_command, "eval", "-e", ball, "--points", "-"));
    assert_string_equal(result->out, "1.5\n3\n");
    write_text("scene.glsl", "float plane(vec3 p) { return 2. * p.y; }");
    result = run_program("scene.glsl", WORDS(zeroset_command, "eval", "-", "--points", "points.csv",
                                             "--gradient", "-o", "/dev/stdout"));
    assert_string_equal(result->out, "5,0,2,0\n0,0,2,0\n");
    assert_contains(result->err, "plane");
    result = run_program("points.csv",
                         WORDS(zeroset_command, "eval", "-e", ball, "--points", "-", "-o", "points.csv"));
    assert_contains(result->err, "replace the input");
}

static void reports_values_as_json(void **state)
{
    (void)state;
    const char *entry = NULL;
    double value = 0;
    json_t *report =
        expect_zeroset(0, "eval", "-e", "sqrt(p.x)", "--at", ".01,0", "--at", "-1,0", "--json")->json;
    assert_int_equal(json_unpack(report, "{sss[fn!]}", "entry", &entry, "values", &value), 0);
    assert_string_equal(entry, "sqrt(p.x)");
    assert_near(value, 0.1, 1e-7);
}

static void streams_many_batches(void **state)
{
    (void)state;
    enum { COUNT = 150000 };
    FILE *file = fopen("points.csv", "w");
    assert_non_null(file);
    for (int i = 0; i < COUNT; i++)
        fprintf(file, "%d 1 2\n", i);
    fclose(file);
    expect_zeroset(0, "eval", "-e", "p.x + p.y * p.z", "--points", "points.csv", "--gradient", "-o",
                   "values.npy");
    float *values = read_npy("values.npy", "(150000, 4)");
    for (int i = 0; i < COUNT; i++)
        assert_memory_equal(values + 4 * i, ((float[]){(float)i + 2, 1, 2, 1}), 4 * sizeof(float));
    free(values);
}

static void refuses_bad_points(void **state)
{
    (void)state;
    write_text("points.csv", "1,2,3\n4,5\n");
    assert_string_equal(
        expect_zeroset(2, "eval", "-e", ball, "--points", "points.csv", "-o", "values.csv")->err,
        "points.csv:2: the point has no z\n");
    assert_false(file_exists("values.csv"));
    assert_contains(expect_zeroset(2, "eval", "-e", ball, "--points", "points.csv", "-o", "points.csv")->err,
                    "replace the input");
    assert_contains(expect_zeroset(2, "eval", "-e", ball, "--at", "1,2")->err, "X,Y,Z");
    assert_contains(expect_zeroset(2, "eval", "-e", ball)->err, "--points");
    assert_contains(expect_zeroset(2, "eval", "-e", ball, "--at", "1,2,3", "-o", "/dev/full")->err,
                    "No space left");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(reads_and_writes_pipes),
        scratch_test(reports_values_as_json),
        scratch_test(streams_many_batches),
        scratch_test(refuses_bad_points),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "support/support.h"

#include <math.h>

#define BALL "bake", "-e", "length(p) - 1."

static void an_array_has_its_report_beside_it(void **state)
{
    (void)state;
    expect_zeroset(0, BALL, "--size", "3x5x9", "--bounds", "0,0,0,2,2,2", "--corners", "-o", "ball.npy");
    float *values = read_npy("ball.npy", "(3, 5, 9)");
    assert_near(values[(1 * 5 + 1) * 9 + 1], sqrt(1 + 0.25 + 0.0625) - 1, 1e-6);
    free(values);
    json_t *report = json_load_file("ball.npy.json", 0, NULL);
    double spacing[3];
    assert_int_equal(json_unpack(report, "{s[FFF]}", "spacing", &spacing[0], &spacing[1], &spacing[2]), 0);
    assert_true(spacing[0] == 1 && spacing[1] == 0.5 && spacing[2] == 0.25);
    json_decref(report);

    expect_zeroset(0, BALL, "--near", "1e2", "--uniform", "5", "-o", "ball.npy");
    free(read_npy("ball.npy", "(105, 4)"));
    report = json_load_file("ball.npy.json", 0, NULL);
    assert_true(json_object_get(report, "samples") && !json_object_get(report, "spacing"));
    json_decref(report);
}

static void a_seed_has_64_bits(void **state)
{
    (void)state;
    expect_zeroset(0, BALL, "--uniform", "1", "--seed", "1", "-o", "low.ply");
    expect_zeroset(0, BALL, "--uniform", "1", "--seed", "4294967297", "-o", "high.ply");
    assert_false(same_file("low.ply", "high.ply"));
}

static void a_pipe_takes_the_array_alone(void **state)
{
    (void)state;
    assert_int_equal(expect_zeroset(0, BALL, "--size", "4", "-o", "-")->out_size % 64, 0);
    assert_int_equal(count_files("."), 0);
}

static void a_gpu_bakes_the_same_grid(void **state)
{
    (void)state;
    float *values[2];
    for (int i = 0; i < 2; i++) {
        expect_zeroset(0, "bake", "-e", "length(p * vec3(1, 2, 3) - .1) - 1.", "--size", "7x20x33",
                       "--device", i ? "gpu" : "cpu", "-o", "grid.npy");
        values[i] = read_npy("grid.npy", "(7, 20, 33)");
    }
    for (size_t i = 0; i < (size_t)7 * 20 * 33; i++)
        assert_near(values[0][i], values[1][i], 1e-5);
    free(values[0]);
    free(values[1]);
}

static void a_refusal_leaves_earlier_files(void **state)
{
    (void)state;
    static const char *const refusals[][3] = {
        {"--size=4x", "--corners", "--size"},       {"--size=8", "--corners", "needs --bounds"},
        {"--near=1", "--seed=1.5", "whole number"}, {"--size=99999", "--true-distance", "16384"},
        {"--size=8", "--near=5", "for a grid"},     {"--size=8", "--gradient", "for samples"},
        {"--size=8", "--spacing=.1", "either"},     {"--near=1.5", "--gradient", "whole number"},
        {"--near=1e12", "--gradient", "limit"},     {"--size=8", "--half", "ktx2"},
    };
    write_text("kept.npy", "array");
    write_text("kept.npy.json", "report");
    for (size_t i = 0; i < sizeof refusals / sizeof *refusals; i++)
        assert_contains(expect_zeroset(2, BALL, refusals[i][0], refusals[i][1], "-o", "kept.npy")->err,
                        refusals[i][2]);
    assert_file_holds("kept.npy", "array");
    assert_file_holds("kept.npy.json", "report");
    assert_int_equal(count_files("."), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(an_array_has_its_report_beside_it), scratch_test(a_seed_has_64_bits),
        scratch_test(a_pipe_takes_the_array_alone),      scratch_test(a_gpu_bakes_the_same_grid),
        scratch_test(a_refusal_leaves_earlier_files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

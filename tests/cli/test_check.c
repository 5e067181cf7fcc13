#include "support/support.h"

#include <math.h>
#include <stdio.h>

static const char stepped[] = "float map(vec3 p) {\n"
                              "    float d = length(p.xy) - 1.;\n"
                              "    return d < -.5 ? d - .25 : d; // \033[2J\n"
                              "}\n";

static double value_at_json(const json_t *point)
{
    char at[96];
    snprintf(at, sizeof at, "%.9g,%.9g", json_number_value(json_array_get(point, 0)),
             json_number_value(json_array_get(point, 1)));
    return strtod(expect_zeroset(0, "eval", "stepped.glsl", "--at", at)->out, NULL);
}

static void a_fault_has_a_line_and_a_witness(void **state)
{
    (void)state;
    write_text("stepped.glsl", stepped);
    const char *text = expect_zeroset(1, "check", "stepped.glsl")->out;
    assert_contains(text, "not a true distance, 2 faults");
    assert_contains(text, "stepped.glsl:3: jumps by 0.25");
    assert_null(strchr(text, '\033'));

    json_t *report = json_incref(expect_zeroset(1, "check", "stepped.glsl", "--json")->json), *ends[2];
    const char *outside, *inside;
    int line;
    assert_int_equal(json_unpack(report, "{ss ss s[{si s[oo]}]}", "outside", &outside, "inside", &inside,
                                 "jumps", "line", &line, "between", &ends[0], &ends[1]),
                     0);
    assert_string_equal(outside, "exact");
    assert_string_equal(inside, "overestimates");
    assert_int_equal(line, 3);
    assert_near(fabs(value_at_json(ends[0]) - value_at_json(ends[1])), 0.25, 0.002);
    json_decref(report);
}

static size_t count_red_pixels(const char *path)
{
    int width, height;
    uint8_t *rgba = read_png(path, &width, &height);
    size_t count = 0;
    for (const uint8_t *pixel = rgba; pixel < rgba + 4 * (size_t)width * (size_t)height; pixel += 4)
        count += pixel[0] > 150 && pixel[1] < 90;
    free(rgba);
    return count;
}

static void the_picture_is_kept_whatever_the_verdict(void **state)
{
    (void)state;
    write_text("stepped.glsl", stepped);
    expect_zeroset(1, "check", "stepped.glsl", "-o", "fault.png");
    assert_true(count_red_pixels("fault.png") > 10000);
    expect_zeroset(0, "check", "-e", "length(p.xy) - 1.", "-o", "exact.png");
    assert_int_equal(count_red_pixels("exact.png"), 0);
    expect_zeroset(1, "check", "-e", "length(p.xy) - 1.", "--against", "length(p.xy) - 1.1", "-o",
                   "other.png");
    assert_true(count_red_pixels("other.png") > 10000);
}

static void a_bound_passes_and_bad_input_does_not(void **state)
{
    (void)state;
    assert_contains(expect_zeroset(0, "check", "-e", ".5 * length(p.xy) - 1.")->out, "a safe bound");
    assert_contains(expect_zeroset(2, "check", "-e", "length(p) + 1.", "-o", "none.png")->err, "no surface");
    assert_int_equal(count_files("."), 0);
    expect_zeroset(1, "check", "-e", "1.00005 * (length(p.xy) - 1.)", "--tolerance", "1e-50");
    expect_zeroset(0, "check", "-e", "1.00005 * (length(p.xy) - 1.)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_fault_has_a_line_and_a_witness),
        scratch_test(the_picture_is_kept_whatever_the_verdict),
        scratch_test(a_bound_passes_and_bad_input_does_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

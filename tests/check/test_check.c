#include "base/memory.h"
#include "base/vector.h"
#include "support/support.h"

#include <zeroset/check.h>

#define EXACT ZS_GRADE_EXACT
#define BOUND ZS_GRADE_BOUND
#define OVER ZS_GRADE_OVERESTIMATES

// Line 1 of every source. A body's own lines count from 2.
static const char helpers[] = "float top(vec3 q) { return max(q.x, max(q.y, q.z)); } "
                              "float box(vec3 p, vec3 b) { vec3 q = abs(p) - b; "
                              "return length(max(q, 0.)) + min(top(q), 0.); } float map(vec3 p) {\n";

static zs_field *compile_body(const char *body)
{
    char source[2048];
    snprintf(source, sizeof source, "%s%s\n}", helpers, body);
    return compile_field(source, NULL);
}

static float value_of(const zs_field *field, const float point[3])
{
    return value_at(field, point[0], point[1], point[2]);
}

static double distance_between(const float a[3], const float b[3])
{
    return zs_vec3_length(zs_vec3_sub(zs_vec3_load(a), zs_vec3_load(b)));
}

// Just past the nearest point, the value must have reached zero.
static void verify_side(const zs_field *field, const zs_check_side *side, float tolerance)
{
    if (side->grade != OVER)
        return;
    assert_near(value_of(field, side->point), side->value, 0);
    assert_near(distance_between(side->point, side->nearest), side->distance, tolerance / 4);
    assert_true(fabsf(side->value) - side->distance > tolerance);
    bool reached = fabsf(value_of(field, side->nearest)) < tolerance;
    for (int i = 0; i < 3 * 27; i++) {
        float step = ldexpf(tolerance, -2 * (i / 27));
        float beside[3];
        for (int axis = 0, rest = i; axis < 3; axis++, rest /= 3)
            beside[axis] = side->nearest[axis] + (float)(rest % 3 - 1) * step;
        reached |= (value_of(field, beside) < 0) != (side->value < 0);
    }
    assert_true(reached);
}

// Checks a field, and that the field bears out every witness. The report's strings do not last.
static zs_check_report check_field(zs_field *field, const zs_check_options *options)
{
    zs_check_report report;
    zs_error error;
    assert_ok(zs_check(field, options, &report, &error));
    verify_side(field, &report.outside, report.scope.tolerance);
    if (!report.infinity.found) // the surface at a pole may be one float thick
        verify_side(field, &report.inside, report.scope.tolerance);
    for (const zs_check_jump *jump = report.jumps; jump < report.jumps + report.jump_count; jump++) {
        double rounding = 4e-7 * zs_vec3_length(zs_vec3_load(jump->between[0]));
        assert_true(distance_between(jump->between[0], jump->between[1]) < fmax(1e-3, rounding));
        assert_near(fabsf(value_of(field, jump->between[0]) - value_of(field, jump->between[1])), jump->size,
                    0);
    }
    assert_true(!report.nan.found || isnan(value_of(field, report.nan.point)));
    assert_true(!report.infinity.found || isinf(value_of(field, report.infinity.point)));
    zs_field_destroy(field);
    return report;
}

// Less than the usual effort is the harder test, and the quicker.
static zs_check_report check(const char *body)
{
    return check_field(compile_body(body), &(zs_check_options){.effort = 0.2f});
}

static void sound_fields_pass(void **state)
{
    (void)state;
    static const struct {
        const char *body;
        zs_grade outside, inside;
    } cases[] = {
        {"return box(p, vec3(.5, .25, .75));", EXACT, EXACT},
        {"return box(p - vec3(300, 0, 0), vec3(1, .002, 1));", EXACT, EXACT},
        {"return length(p) - .001;", EXACT, EXACT},
        {"return length(vec2(length(p.xz) - 600., p.y)) - 200.;", EXACT, EXACT},
        {"return length(mod(p, 2.) - 1.) - .4;", EXACT, EXACT},
        {"return -box(p, vec3(1, 2, 3));", EXACT, EXACT},
        {"float d = length(p.xy) - 1.; return sign(d) * abs(d);", EXACT, EXACT},
        {"float d = length(p) - 1.; return d * sign(p.x) * sign(p.x) + (p.x == 0. ? d : 0.);", EXACT, EXACT},
        {"return top(abs(p)) - 1.;", BOUND, EXACT},
        {"return min(length(p - .4) - 1., length(p + .4) - 1.);", EXACT, BOUND},
        {"return min(p.y + .5, length(p) - 1.);", EXACT, BOUND},
        {"return .5 * (length(p.xy) - 1.);", BOUND, BOUND},
        {"return 1e-6 * (length(p.xy) - 1.);", BOUND, BOUND},
        // Steep in places, and yet never more than the distance.
        {"float d = length(p) - 1.; return d * (.6 + .3 * sin(30. * p.x));", BOUND, BOUND},
    };
    for (size_t i = 0; i < ZS_COUNT(cases); i++) {
        zs_check_report report = check(cases[i].body);
        if (report.faulty || report.outside.grade != cases[i].outside ||
            report.inside.grade != cases[i].inside)
            fail_msg("%s: %s outside, %s inside, %zu jumps", cases[i].body,
                     zs_grade_name(report.outside.grade), zs_grade_name(report.inside.grade),
                     report.jump_count);
        assert_near(report.step_factor, 1, 0);
    }
}

static void the_space_around_a_flat_shape_is_searched(void **state)
{
    (void)state;
    zs_check_report report = check("float d = length(p.xy) - 1.;\nreturn d > .8 ? 1.2 * d : d;");
    assert_int_equal(report.outside.grade, OVER);
    assert_int_equal(report.jumps[0].cause.line, 3);
}

// Below the ground there is surface all over, as within a fractal.
static void a_noisy_inside_hides_no_shortfall(void **state)
{
    (void)state;
    zs_check_report report =
        check("return max(.75 * (p.y - .2 * sin(p.x) * sin(p.z)), 1e-5 * sin(999. * p.x));");
    assert_int_equal(report.outside.grade, BOUND);
}

static void unsigned_fields_have_no_inside(void **state)
{
    (void)state;
    zs_check_report report = check("return length(p - vec3(clamp(p.x, -1., 1.), 0, 0));");
    assert_true(!report.faulty && report.outside.grade == EXACT && !report.inside.present);
    report = check("return length(max(abs(p.xy) - 1., 0.));");
    assert_true(!report.faulty && report.outside.grade == EXACT && !report.inside.present &&
                report.scope.flat);
    report = check("return length(p) + max(length(p) - .5, 0.);");
    assert_true(report.outside.grade == OVER && report.is_unsigned);
    report = check("return 1.1 * abs(length(p.xy) - 1.);");
    assert_true(report.outside.grade == OVER && !report.inside.present);
}

static void the_worst_error_is_measured(void **state)
{
    (void)state;
    zs_field *field = compile_body("return top(abs(p)) - 1.;");
    zs_error error;
    assert_ok(zs_field_set_bounds(field, &(zs_box){{-2, -2, -2}, {2, 2, 2}}, &error));
    assert_near(check_field(field, NULL).outside.error, 1 - sqrt(3), 0.01);

    zs_check_report report = check("return 1.25 * (length(p) - 1.);");
    assert_near(report.inside.error, 0.25, 0.003);
    assert_near(report.slope, 1.25, 0.002);
    assert_near(report.step_factor, 0.795, 0.006);
}

static void bounds_far_from_the_surface_still_show_a_bound(void **state)
{
    (void)state;
    zs_error error;
    for (int bound = 0; bound < 2; bound++) {
        zs_field *field = compile_body(bound ? "return .9 * box(p, vec3(1));" : "return box(p, vec3(1));");
        assert_ok(zs_field_set_bounds(field, &(zs_box){{2, 2, 2}, {3, 3, 3}}, &error));
        zs_check_report report = check_field(field, NULL);
        assert_int_equal(report.outside.grade, bound ? BOUND : EXACT);
        assert_false(report.inside.present || report.is_unsigned);
    }
}

static void the_tolerance_decides(void **state)
{
    (void)state;
    assert_int_equal(check("return 1.001 * (length(p) - 1.);").inside.grade, OVER);
    assert_int_equal(check("return 1.0001 * (length(p) - 1.);").inside.grade, EXACT);
    assert_int_equal(check("return .999 * (length(p) - 1.);").inside.grade, BOUND);
    zs_check_options loose = zs_check_defaults();
    loose.tolerance = 0.01f;
    assert_false(check_field(compile_body("return 1.001 * (length(p) - 1.);"), &loose).faulty);
}

static void a_vast_box_hides_no_detail(void **state)
{
    (void)state;
    zs_check_report report =
        check("return min(max(.25 * (length(mod(p.xy, 1.) - .5) - .3), length(p.xy) - 3e3), .2);");
    assert_true(report.scope.tolerance < 0.1);
    assert_int_equal(
        check("return min(length(p - vec3(0, 9e3, 0)) - 1., length(p) - 2. - 9. * step(1., p.x));")
            .jump_count,
        1);
}

static void an_overestimate_names_its_line(void **state)
{
    (void)state;
    static const struct {
        const char *body;
        int line;
    } cases[] = {
        {"p -= .1;\np.y *= 2.;\nfloat d = length(p);\nreturn d - 1.;", 3},
        {"p *= 4.;\nfloat d = box(p, vec3(1)) / 4.;\nd += length(p) / 8. - .2;\nreturn d - .1;", 4},
        {"float a = 2. * length(p) - 1.;\nfloat b = length(p + p) - 1.;\nreturn min(a, b + 0. * b);", 2},
        {"p -= .1;\np.xy *= mat2(.8, .6, .6, .8);\nreturn box(p, vec3(.5));", 3},
        {"float a = length(p) - 1.;\nfloat b = dot(p, vec3(1, 1, 0));\nreturn max(a, b);", 3},
        {"float d = length(p) - 1.;\nfor (int i = 0; d > -9. && i < 99999 && float(i) < 3. + p.x * 1e-9 + "
         ".5; i++)\n"
         "d *= 1.1;\nreturn d;",
         4},
    };
    for (size_t i = 0; i < ZS_COUNT(cases); i++) {
        zs_check_report report = check(cases[i].body);
        assert_int_equal(report.outside.grade, OVER);
        assert_int_equal(report.outside.cause.line, cases[i].line);
    }
}

static void each_jump_names_its_line(void **state)
{
    (void)state;
    zs_check_report report = check("float d = length(p) - 1.;\n"
                                   "float x = p.x < 0. ? -p.x : p.x;\n"
                                   "float a = step(0., p.x);\n"
                                   "float b = floor(clamp(p.y, .5, 1.5));\n"
                                   "return min(d, 9. + x) - .1 * a - .03 * b;");
    assert_int_equal(report.jump_count, 2);
    assert_near(report.jumps[0].size, 0.1, 0.002);
    assert_int_equal(report.jumps[0].cause.line, 6); // line 3 has the same comparison, and no fault
    assert_near(report.jumps[1].size, 0.03, 0.002);
    assert_int_equal(report.jumps[1].cause.line, 5);
    assert_near(report.slope, 1, 0.002);
    assert_near(report.step_factor, 0, 0);
}

static void wrapping_and_loops_jump_too(void **state)
{
    (void)state;
    static const char *const bodies[] = {
        "p.y -= .1;\np.x = mod(p.x, 2.);\nreturn length(p - .7) - .4;",
        "float r = length(p.xy);\nfloat a = atan(p.y, p.x);\nreturn length(vec2(r - 1., p.z)) - .3 - a/50.;",
        "float d = length(p) - 1.;\nfor (float t = 0.; t < min(p.x, 2.); t += .5)\nd -= .02;\nreturn d;",
        "float d = length(p) - 1.;\nfloat reach = sqrt(p.x + .5);\nreturn d - min(reach, .1);",
    };
    for (size_t i = 0; i < ZS_COUNT(bodies); i++) {
        zs_check_report report = check(bodies[i]);
        assert_true(report.jump_count > 0);
        assert_int_equal(report.jumps[0].cause.line, 3);
    }
}

// Each fills under a billionth of the region.
static void tiny_faults_are_found(void **state)
{
    (void)state;
    static const char *const jumps[] = {
        "if (length(p - vec3(.713, .921, -.437)) < .001) d -= .002;",
        "vec3 s = step(abs(p - vec3(.713, .921, -.437)), vec3(.001)); d -= .002 * s.x * s.y * s.z;",
        "if (abs(p.x - .713) < .001) { if (abs(p.y - .921) < .001) { if (abs(p.z + .437) < .001) d -= .002; "
        "} }",
        "for (float i = 0.; i < 2.5 + .1 * sin(p.x); i++) if (length(p - vec3(.713, .921, i)) < .001) d -= "
        ".2;",
    };
    char body[256];
    for (size_t i = 0; i < ZS_COUNT(jumps); i++) {
        snprintf(body, sizeof body, "float d = length(p) - 1.;\n%s\nreturn d;", jumps[i]);
        zs_check_report report = check(body);
        assert_int_equal(report.jump_count, 1);
        assert_int_equal(report.jumps[0].cause.line, 3);
    }
    zs_check_report report = check("vec3 q = p - vec3(.713, .921, -.437);\n"
                                   "float bump = .01 * exp(-1e6 * dot(q, q));\n"
                                   "return length(p) - 1. + bump;");
    assert_int_equal(report.outside.grade, OVER);
    assert_int_equal(report.outside.cause.line, 3);
    assert_near(report.outside.error, 0.01, 0.001);
}

static void nan_and_infinity_name_their_line(void **state)
{
    (void)state;
    zs_check_report report =
        check("vec3 q = p - vec3(.37, -.21, .113);\nvec3 n = normalize(q);\nreturn dot(q, n) - 1.;");
    assert_true(report.faulty && report.nan.found && !report.proved_finite);
    assert_int_equal(report.nan.cause.line, 3);
    assert_near(report.nan.point[2], 0.113f, 0);

    report = check("float d = length(p) - 1.;\nfloat k = 1e-9 / abs(p.x - .3);\nreturn d + k;");
    assert_true(report.infinity.found);
    assert_int_equal(report.infinity.cause.line, 3);
    assert_int_equal(report.jump_count, 0);

    report = check("float d = length(p) - 1.;\nreturn sqrt(-1. - d * d);");
    assert_true(report.nan.found && report.surface_points == 0);
    assert_int_equal(report.nan.cause.line, 3);
}

static void faults_are_sought_where_a_camera_would_be(void **state)
{
    (void)state;
    zs_check_report report = check("if (length(p) > 5.) return length(p) - .5;\nreturn box(p, vec3(.6));");
    assert_true(report.outside.grade == OVER && report.inside.grade == EXACT &&
                report.jumps[0].cause.line == 2);
    report = check("return min(box(p, vec3(.6)), 5.);");
    assert_true(!report.faulty && report.outside.grade == EXACT && report.scope.reach > 4);
}

static void a_seam_is_noted_but_no_fault(void **state)
{
    (void)state;
    zs_check_report report = check("float d = length(p) - 1.;\nfloat s = sign(p.x);\nreturn d * s * s;");
    assert_true(report.seam.size > 0.1 && report.seam.between[0][0] == 0 && report.seam.cause.line == 3);
    report = check("float d = length(p) - 1.;\nreturn p.x == 0. && d > .1 ? d + 1. : d;");
    assert_true(!report.faulty && report.seam.size > 0.9);
    assert_true(check("float d = length(p) - 1.; return sign(d) * abs(d);").seam.size == 0);
}

static void a_cusp_or_a_hidden_nan_is_no_jump(void **state)
{
    (void)state;
    assert_int_equal(check("return length(p) - 1. - sqrt(abs(p.x - .3)) * step(-9., p.y);").jump_count, 0);
    assert_false(check("return p.x > 99. ? sqrt(p.x - 99.) : length(p) - 1.;").faulty);
}

static void proof_is_claimed_only_where_there_is_one(void **state)
{
    (void)state;
    zs_check_report report = check("return box(p, vec3(1));");
    assert_true(report.proved_finite && report.proved_continuous);
    report = check("return length(vec3(p.x < 0. ? -p.x : p.x, p.yz) - .1) - 1.;");
    assert_true(report.proved_finite && !report.proved_continuous && report.jump_count == 0);
    report = check("return length(p) - 1. - .1 * clamp(1. / p.x, -1., 1.);");
    assert_true(!report.proved_continuous && report.jump_count == 1);
}

static void threads_change_nothing(void **state)
{
    (void)state;
    static const char source[] =
        "float map(vec3 p) { return length(p * vec3(1, 2, 1)) - 1. - .1 * step(.2, p.x); }";
    zs_check_report reports[2];
    zs_error error;
    for (int i = 0; i < 2; i++) {
        zs_context_options options = zs_context_defaults();
        options.threads = 1 + 2 * i;
        zs_context *context = NULL;
        zs_field *field = NULL;
        assert_ok(zs_context_create(&options, &context, &error));
        assert_ok(zs_field_compile(context, "scene.glsl", source, strlen(source), NULL, &field, &error));
        reports[i] = check_field(field, NULL);
        zs_context_destroy(context);
    }
    assert_memory_equal(reports[0].outside.nearest, reports[1].outside.nearest, sizeof(float[3]));
    assert_memory_equal(reports[0].jumps[0].between, reports[1].jumps[0].between, sizeof(float[6]));
    assert_int_equal(reports[0].scope.points, reports[1].scope.points);
}

static void bad_input_is_refused(void **state)
{
    (void)state;
    zs_field *field = compile_body("return length(p) + 1.;");
    zs_check_report report;
    zs_error error;
    assert_int_equal(zs_check(field, NULL, &report, &error), ZS_BAD_INPUT);
    assert_contains(error.message, "no surface");
    assert_int_equal(zs_check(field, &(zs_check_options){.effort = 0}, &report, &error), ZS_BAD_INPUT);
    assert_contains(error.message, "effort");
    assert_int_equal(zs_check(field, &(zs_check_options){.tolerance = NAN, .effort = 1}, &report, &error),
                     ZS_BAD_INPUT);
    assert_contains(error.message, "tolerance");
    zs_field_destroy(field);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sound_fields_pass),
        cmocka_unit_test(the_space_around_a_flat_shape_is_searched),
        cmocka_unit_test(a_noisy_inside_hides_no_shortfall),
        cmocka_unit_test(unsigned_fields_have_no_inside),
        cmocka_unit_test(the_worst_error_is_measured),
        cmocka_unit_test(bounds_far_from_the_surface_still_show_a_bound),
        cmocka_unit_test(the_tolerance_decides),
        cmocka_unit_test(a_vast_box_hides_no_detail),
        cmocka_unit_test(an_overestimate_names_its_line),
        cmocka_unit_test(each_jump_names_its_line),
        cmocka_unit_test(wrapping_and_loops_jump_too),
        cmocka_unit_test(tiny_faults_are_found),
        cmocka_unit_test(nan_and_infinity_name_their_line),
        cmocka_unit_test(faults_are_sought_where_a_camera_would_be),
        cmocka_unit_test(a_seam_is_noted_but_no_fault),
        cmocka_unit_test(a_cusp_or_a_hidden_nan_is_no_jump),
        cmocka_unit_test(proof_is_claimed_only_where_there_is_one),
        cmocka_unit_test(threads_change_nothing),
        cmocka_unit_test(bad_input_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

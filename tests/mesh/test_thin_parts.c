// What is about as thin as the tolerance.
#include "mesh/meshes.h"

#include <stdio.h>

static void nothing_thicker_than_the_tolerance_is_lost(void **state)
{
    (void)state;
    const struct {
        const char *part;
        size_t shells;
    } parts[] = {{"length(q) - .0055", 2},
                 {"sdCapsule(q, vec3(-.1), vec3(.1, .2, .15), .0055)", 2},
                 {"sdBox(" TURNED " - .7, vec3(.2, .0055, .2))", 2}};
    for (int i = 0; i < 12; i++) {
        char text[300];
        snprintf(text, sizeof text,
                 "#include <zeroset/shapes.glsl>\n"
                 "float map(vec3 p) { vec3 q = p - vec3(.7, .8, .9) * %f; return min(length(p) - .3, %s); }",
                 1 + 0.0037 * i, parts[i % 3].part);
        zs_field *field = compile_field(text, NULL);
        const zs_mesh_report *report = &mesh_field(field, WITHIN(0.01))->report;
        assert_int_equal(report->shells, parts[i % 3].shells);
        assert_int_equal(report->genus, 0);
        zs_field_destroy(field);
    }
}

static void what_may_be_lost_is_reported(void **state)
{
    (void)state;
    assert_int_equal(mesh_of("length(p) - .5", WITHIN(0.01))->report.thin.count, 0);
    const meshed *made =
        mesh_of("min(length(p) - .5, sdBox(p - vec3(1, 0, 0), vec3(.2, .0002, .2)))", WITHIN(0.01));
    assert_int_equal(made->report.shells, 1);
    assert_int_equal(made->report.thin.count, 1);
    assert_near(zs_box_center(&made->report.thin.boxes[0]).x, 1, 0.05);
    assert_near(zs_box_size(&made->report.thin.boxes[0]).z, 0.4, 0.1);
}

static void a_hairline_within_the_solid_leaves_no_crumbs(void **state)
{
    (void)state;
    const char *const solids[] = {"abs(length(p) - .3) < 2e-4 ? 1. : length(p) - .5",
                                  "sqrt(abs(length(p) - .3) - 1e-4) * .01 + length(p) - .5"};
    for (size_t i = 0; i < ZS_COUNT(solids); i++) {
        zs_error error;
        zs_field *field = field_of(solids[i]);
        assert_ok(zs_field_set_bounds(field, &(zs_box){{-0.6f, -0.6f, -0.6f}, {0.6f, 0.6f, 0.6f}}, &error));
        assert_int_equal(mesh_field(field, WITHIN(0.01))->report.shells, 1);
        zs_field_destroy(field);
    }
}

// Each of the 343 lies differently among the samples. A step gives no hint of one that they miss.
static void no_speck_wider_than_the_tolerance_is_lost(void **state)
{
    (void)state;
    const char *const forms[] = {"A - .0055", "step(.0055, A) - .5",
                                 "max(.0055 - A, sdBox(p - .25, vec3(.24)))"};
    for (size_t i = 0; i < ZS_COUNT(forms); i++) {
        zs_error error;
        zs_field *field = compile_field(
            "#include <zeroset/shapes.glsl>\n#define A length(mod(p, .0713) - .03565)", forms[i]);
        assert_ok(zs_field_set_bounds(field, &(zs_box){{0, 0, 0}, {0.5f, 0.5f, 0.5f}}, &error));
        const zs_mesh_report *report = &mesh_field(field, WITHIN(0.01))->report;
        assert_int_equal(i == 2 ? report->voids : report->shells, 343);
        zs_field_destroy(field);
    }
}

// There are 49 of each, and the first two are meshed as a slab.
static void holes_and_rods_wider_than_the_tolerance_stay(void **state)
{
    (void)state;
    const struct {
        const char *form;
        size_t shells, genus;
    } solids[] = {{".007 - A", 1, 49},
                  {"A - .007", 49, 0},
                  {"A - .007 + 1e-9 * p.z", 49, 0},
                  {"min(.25 - abs(p.z - .3), A - .006)", 1, 48}};
    for (size_t i = 0; i < ZS_COUNT(solids); i++) {
        zs_error error;
        zs_field *field = compile_field("#define A length(mod(p.xy, .0713) - .03565)", solids[i].form);
        assert_ok(zs_field_set_bounds(field, &(zs_box){{0, 0, 0}, {0.5f, 0.5f, 0.6f}}, &error));
        const zs_mesh_report *report = &mesh_field(field, WITHIN(0.01))->report;
        assert_int_equal(report->shells, solids[i].shells);
        assert_int_equal(report->genus, solids[i].genus);
        assert_int_equal(report->voids, 0);
        zs_field_destroy(field);
    }
}

// Five balls in a row overlap a little, so a knife-thin crack runs around each neck.
static void cracks_leave_no_voids_or_handles(void **state)
{
    (void)state;
    const zs_mesh_report *report =
        &mesh_of("length(opLimitedRepetition(" TURNED ", .3, vec3(2, 0, 0))) - .151", WITHIN(0.003))->report;
    assert_int_equal(report->shells, 1);
    assert_int_equal(report->genus, 0);
}

static void no_tiny_ball_is_turned_inside_out(void **state)
{
    (void)state;
    zs_error error;
    zs_field *field = field_of("step(.008, length(mod(p, .0713) - .03565)) - .5");
    assert_ok(zs_field_set_bounds(field, &(zs_box){{0, 0, 0}, {0.4278f, 0.4278f, 0.4278f}}, &error));
    assert_int_equal(mesh_field(field, WITHIN(0.01))->report.voids, 0);
    zs_field_destroy(field);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_thicker_than_the_tolerance_is_lost),
        cmocka_unit_test(what_may_be_lost_is_reported),
        cmocka_unit_test(a_hairline_within_the_solid_leaves_no_crumbs),
        cmocka_unit_test(no_speck_wider_than_the_tolerance_is_lost),
        cmocka_unit_test(holes_and_rods_wider_than_the_tolerance_stay),
        cmocka_unit_test(cracks_leave_no_voids_or_handles),
        cmocka_unit_test(no_tiny_ball_is_turned_inside_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

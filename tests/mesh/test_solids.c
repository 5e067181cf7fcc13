// Meshes of solids whose figures are known in closed form.
#include "mesh/meshes.h"

#include <stdio.h>

static void flat_faces_take_the_fewest_triangles(void **state)
{
    (void)state;
    const struct {
        const char *expression;
        size_t triangles;
        double volume;
    } solids[] = {
        {"sdBox(p, vec3(.5, .25, .75))", 12, 0.75},
        {"sdIsoscelesPrism(" TURNED ", .6, 1., .4)", 8, 0.48},
        {"sdOctahedron(p, 1.)", 8, 4 / 3.0},
        {"sdPyramid(" TURNED ", 2.5)", 6, 2.5 / 3},
        {"max(max(p.x + 8. * p.y - 2., abs(p.z) - .3), -min(p.x, p.y))", 8, 0.15},
        {"min(sdBox(p, vec3(1, .25, .5)), sdBox(p - vec3(.75, .5, 0), vec3(.25, .5, .5)))", 20, 1.375},
    };
    for (size_t i = 0; i < ZS_COUNT(solids); i++) {
        const meshed *made = mesh_of(solids[i].expression, WITHIN(0.005));
        assert_int_equal(made->mesh.triangle_count, solids[i].triangles);
        assert_near(made->report.volume, solids[i].volume, 1e-4);
    }
}

static void corners_are_sharp_whatever_the_values_do(void **state)
{
    (void)state;
    const char *const forms[] = {"A",
                                 "1000. * A",
                                 "A * A * A",
                                 "sign(A)",
                                 "-sqrt(-A)",
                                 "A < 0. ? A - 1. : A",
                                 "A < 0. ? -1. : 1. / 0."};
    for (size_t i = 0; i < ZS_COUNT(forms); i++) {
        zs_field *field = compile_field("#include <zeroset/shapes.glsl>\n"
                                        "#define A sdBox(vec3(p.x + p.y, p.x - p.y, p.z), vec3(.5))",
                                        forms[i]);
        const meshed *made = mesh_field(field, WITHIN(0.01));
        assert_int_equal(made->mesh.triangle_count, 12);
        for (int corner = 0; corner < 8; corner++) {
            zs_vec3 at = zs_vec3_make(0, 0, corner & 4 ? 0.5 : -0.5);
            at.at[corner & 1] = corner & 2 ? 0.5 : -0.5;
            assert_near(distance_to_vertices(&made->mesh, at), 0, 1e-4);
        }
        zs_field_destroy(field);
    }
}

static void topology_and_volume_are_right(void **state)
{
    (void)state;
    const struct {
        const char *expression;
        int shells, genus, voids; // -1 where touching leaves it open
        double volume;
    } solids[] = {
        {"sdTorus(p, vec2(.7, .2))", 1, 1, 0, 2 * M_PI * M_PI * 0.7 * 0.04},
        {"abs(length(p) - .6) - .1", 2, 0, 1, 4 * M_PI / 3 * (0.343 - 0.125)},
        {"length(vec3(abs(p.x) - .5, p.yz)) - .5", -1, 0, 0, M_PI / 3},
        {"min(sdBox(p - vec3(.5, .5, 0), vec3(.5)), sdBox(p + vec3(.5, .5, 0), vec3(.5)))", -1, 0, 0, 2},
        {"min(sdBox(p - .5, vec3(.5)), sdBox(p + .5, vec3(.5)))", -1, 0, 0, 2},
        {"min(sdBox(p - vec3(.5, 0, 0), vec3(.5)), sdBox(p + vec3(.5, 0, 0), vec3(.5)))", 1, 0, 0, 2},
        {"max(sdBox(p, vec3(.5)), -sdCappedCylinder(p, .25, .5))", 1, 1, 0, 1 - M_PI / 16},
        {"length(p) - .5 + 0. * sqrt(abs(p.x) - .1)", 2, 0, 0, 2 * M_PI * 0.16 * 1.1 / 3},
        {"sdBox(opTwist(p, 6.), vec3(.6, .5, .1))", 1, 0, 0, 0.24},
    };
    for (size_t i = 0; i < ZS_COUNT(solids); i++) {
        const zs_mesh_report *report = &mesh_of(solids[i].expression, WITHIN(0.005))->report;
        assert_true(solids[i].shells < 0 || report->shells == (size_t)solids[i].shells);
        assert_int_equal(report->genus, solids[i].genus);
        assert_int_equal(report->voids, solids[i].voids);
        assert_near(report->volume, solids[i].volume, report->area * 0.002);
    }
}

// Many walls are about as thin as the tolerance, and the bounds are far higher than the slab that is meshed.
static void a_flat_field_is_extruded_to_the_bounds(void **state)
{
    (void)state;
    zs_error error;
    zs_field *field = field_of("max(abs(mod(length(p.xy), .1) - .05) - .008, length(p.xy) - .4)");
    const zs_box bounds[] = {{{-1, -1, -3}, {1, 1, 2}}, {{-1, -1, 0.5f}, {1, 1, 5.5f}}};
    for (size_t i = 0; i < ZS_COUNT(bounds); i++) {
        assert_ok(zs_field_set_bounds(field, &bounds[i], &error));
        const meshed *made = mesh_field(field, WITHIN(0.005));
        assert_int_equal(made->report.shells, 4);
        assert_int_equal(made->report.genus, 4);
        assert_near(made->report.box.min[2], bounds[i].min[2], 0.005);
        assert_near(made->report.box.max[2], bounds[i].max[2], 0.005);
        assert_near(made->report.volume, 5 * 2 * M_PI * 0.8 * 0.016, 0.05);
        assert_in_range(made->mesh.triangle_count, 200, 1200);
    }
    zs_field_destroy(field);
}

static void the_count_follows_curvature_and_tolerance(void **state)
{
    (void)state;
    size_t coarse = mesh_of("length(p) - 1.", WITHIN(0.01))->mesh.triangle_count;
    size_t fine = mesh_of("length(p) - 1.", WITHIN(0.001))->mesh.triangle_count;
    assert_in_range(coarse, 240, 800); // equilateral triangles would need 242
    assert_in_range(fine, 8 * coarse, 12 * coarse);
    assert_in_range(mesh_of("sdCappedCylinder(p, 1., 1.)", WITHIN(0.004))->mesh.triangle_count, 96, 260);
}

static void the_default_tolerance_follows_the_solid_or_the_given_bounds(void **state)
{
    (void)state;
    zs_error error;
    zs_field *field = field_of("sdBox(p - 40., vec3(1, 2, 2))");
    assert_near(mesh_field(field, zs_mesh_defaults())->report.tolerance, 6 / 2000.0, 3e-5);
    assert_ok(zs_field_set_bounds(field, &(zs_box){{40, 40, 40}, {44, 48, 48}}, &error));
    const meshed *made = mesh_field(field, zs_mesh_defaults());
    assert_near(made->report.tolerance, 12 / 2000.0, 1e-5);
    assert_int_equal(made->mesh.triangle_count, 12);
    assert_near(made->report.volume, 4, 1e-3);
    zs_field_destroy(field);
}

static bool stop_in(void *stage, const char *now, float fraction)
{
    (void)fraction;
    return strcmp(stage, now) != 0;
}

static zs_status mesh_in_context(zs_context_options settings, zs_mesh *mesh)
{
    static const char text[] =
        "float map(vec3 p) { return max(length(p) - 1., abs(dot(sin(4. * p), cos(4. * p.yzx))) - .2); }";
    zs_error error;
    zs_context *context;
    zs_field *field;
    assert_ok(zs_context_create(&settings, &context, &error));
    assert_ok(zs_field_compile(context, "scene.glsl", text, strlen(text), NULL, &field, &error));
    zs_status status = zs_mesh_create(field, &WITHIN(0.02), mesh, NULL, &error);
    zs_field_destroy(field);
    zs_context_destroy(context);
    return status;
}

static void the_mesh_is_the_same_on_any_processor(void **state)
{
    (void)state;
    zs_mesh first, second;
    zs_context_options settings = zs_context_defaults();
    settings.threads = 1;
    assert_int_equal(mesh_in_context(settings, &first), ZS_OK);
    settings.threads = 5;
    settings.simd = ZS_SIMD_AVX2;
    settings.native = ZS_NATIVE_NEVER;
    assert_int_equal(mesh_in_context(settings, &second), ZS_OK);
    assert_int_equal(first.triangle_count, second.triangle_count);
    assert_memory_equal(first.triangles, second.triangles, 3 * first.triangle_count * sizeof(uint32_t));
    assert_memory_equal(first.vertices, second.vertices, 3 * first.vertex_count * sizeof(float));
    zs_mesh_free(&first);
    zs_mesh_free(&second);
}

static void each_stage_can_be_stopped(void **state)
{
    (void)state;
    char stages[][24] = {"finding the surface", "meshing", "verifying", "measuring"};
    for (size_t i = 0; i < ZS_COUNT(stages); i++) {
        zs_mesh mesh;
        zs_context_options settings = zs_context_defaults();
        settings.progress = stop_in;
        settings.user = stages[i];
        assert_int_equal(mesh_in_context(settings, &mesh), ZS_CANCELLED);
        assert_null(mesh.vertices);
    }
}

static void what_cannot_be_meshed_is_refused(void **state)
{
    (void)state;
    char padded[3000];
    snprintf(padded, sizeof padded, "length(p) + %2900s", "1.");
    assert_contains(refusal_of(padded, zs_mesh_defaults()), "no surface");
    assert_contains(refusal_of("sdBox(p, vec3(1, .0001, 1))", WITHIN(0.02)),
                    "no solid thicker than the tolerance");
    assert_contains(refusal_of("length(p) - 1.", WITHIN(1e-9)), "too fine");
    assert_contains(refusal_of("length(p) - 1.", WITHIN(NAN)), "must be above zero");
    const char *foam = "max(sdBox(p, vec3(1)), dot(sin(9000. * p), vec3(1)))";
    assert_contains(refusal_of(foam, WITHIN(0.0002)), "too fine for this machine; try");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flat_faces_take_the_fewest_triangles),
        cmocka_unit_test(corners_are_sharp_whatever_the_values_do),
        cmocka_unit_test(topology_and_volume_are_right),
        cmocka_unit_test(a_flat_field_is_extruded_to_the_bounds),
        cmocka_unit_test(the_count_follows_curvature_and_tolerance),
        cmocka_unit_test(the_default_tolerance_follows_the_solid_or_the_given_bounds),
        cmocka_unit_test(the_mesh_is_the_same_on_any_processor),
        cmocka_unit_test(each_stage_can_be_stopped),
        cmocka_unit_test(what_cannot_be_meshed_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

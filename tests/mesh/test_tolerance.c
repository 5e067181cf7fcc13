// How far a mesh and the surface are from each other.
#include "mesh/meshes.h"

static zs_vec3 point_on(const zs_mesh *mesh, size_t triangle, uint64_t *seed)
{
    zs_vec3 at = corner_of(mesh, triangle, 0);
    at = zs_vec3_move(at, zs_vec3_sub(corner_of(mesh, triangle, 1), at), zs_random_between(seed, 0, 1));
    return zs_vec3_move(at, zs_vec3_sub(corner_of(mesh, triangle, 2), at),
                        pow(zs_random_between(seed, 0, 1), 2));
}

static double furthest_from_surface(const zs_field *field, const zs_mesh *mesh, uint64_t *seed)
{
    double furthest = 0;
    for (size_t i = 0; i < 20 * mesh->triangle_count; i++) {
        zs_vec3 at = point_on(mesh, i / 20, seed);
        furthest = fmax(furthest, fabsf(value_at(field, (float)at.x, (float)at.y, (float)at.z)));
    }
    return furthest;
}

static double furthest_from_mesh(const zs_field *field, const zs_mesh *mesh, uint64_t *seed)
{
    zs_error error;
    double furthest = 0;
    for (int i = 0; i < 1000; i++) {
        float at[3], result[4];
        zs_random_point(seed, &(zs_box){{-1.5f, -1.5f, -1.5f}, {1.5f, 1.5f, 1.5f}}, at);
        assert_ok(zs_field_gradients(field, at, 1, result, &error));
        zs_vec3 foot = zs_vec3_move(zs_vec3_load(at), zs_vec3_load(result + 1), -result[0]);
        furthest = fmax(furthest, distance_to_faces(mesh, foot));
    }
    return furthest;
}

// The fields are exact. From outside, many points are nearest to an edge or a tip.
static void mesh_and_surface_are_within_the_tolerance_of_each_other(void **state)
{
    (void)state;
    const char *const solids[] = {"sdIsoscelesPrism(p, .6, 1., .4) - .1",
                                  "sdDeathStar(" TURNED ", .9, .65, .95)",
                                  "sdCone(" TURNED ", vec2(.28, .96), 1.)", "sdLink(p, .35, .4, .15)"};
    uint64_t seed = 1;
    for (size_t i = 0; i < ZS_COUNT(solids); i++) {
        zs_field *field = field_of(solids[i]);
        const meshed *made = mesh_field(field, WITHIN(0.004));
        double furthest = furthest_from_surface(field, &made->mesh, &seed);
        assert_near(furthest, 0, 0.004);
        assert_near(made->report.deviation, furthest, 0.0008);
        assert_near(furthest_from_mesh(field, &made->mesh, &seed), 0, 0.004);
        zs_field_destroy(field);
    }
}

// The loop unrolls into a program so long that collapses take its gradient from differences.
static void a_long_program_keeps_its_corners_and_the_tolerance(void **state)
{
    (void)state;
    zs_field *field = compile_field("#include <zeroset/shapes.glsl>\n"
                                    "float blocks(vec3 p) {\n"
                                    "    float d = 9.;\n"
                                    "    for (int i = 0; i < 125; i++) {\n"
                                    "        vec3 q = p - .4 * vec3(i % 5, i / 5 % 5, i / 25);\n"
                                    "        q.xy *= mat2(cos(i), sin(i), -sin(i), cos(i));\n"
                                    "        d = min(d, sdBox(q, vec3(.1)));\n"
                                    "    }\n"
                                    "    return d;\n"
                                    "}",
                                    "blocks(p)");
    const meshed *made = mesh_field(field, WITHIN(0.02));
    uint64_t seed = 1;
    assert_in_range(made->mesh.triangle_count, 125 * 12, 125 * 13);
    assert_near(furthest_from_surface(field, &made->mesh, &seed), 0, 0.02);
    zs_field_destroy(field);
}

// A side of some cell lies just above the floor for one of these heights, and cuts through the pillar.
static void no_face_runs_under_what_stands_on_it(void **state)
{
    (void)state;
    zs_error error;
    zs_field *field = compile_field("#include <zeroset/shapes.glsl>\nuniform float h;",
                                    "min(p.y - h, min(sdBox(p.xz, vec2(.21, .33)), length(p.xz - .6) - .2))");
    assert_ok(zs_field_set_bounds(field, &(zs_box){{-1, -0.5f, -1}, {1, 0.5f, 1}}, &error));
    uint64_t seed = 1;
    for (int i = 0; i < 5; i++) {
        assert_ok(zs_field_set_uniform(field, "h", &(double){0.127 + 0.002 * i}, 1, &error));
        zs_mesh inner = mesh_field(field, WITHIN(0.01))->mesh;
        size_t count = inner.triangle_count;
        for (inner.triangle_count = 1; count--; inner.triangles += 3) {
            zs_vec3 sum = zs_vec3_add(corner_of(&inner, 0, 0),
                                      zs_vec3_add(corner_of(&inner, 0, 1), corner_of(&inner, 0, 2)));
            if (fabs(sum.y / 3 - 0.13) < 0.02 && fmax(fabs(sum.x), fabs(sum.z)) < 2.99)
                assert_near(furthest_from_surface(field, &inner, &seed), 0, 0.01);
        }
    }
    zs_field_destroy(field);
}

// No value of these exceeds the distance. Their creases run along the lattice, across it, and into each
// other.
static void large_leaves_at_creases_keep_the_tolerance(void **state)
{
    (void)state;
    const char *const solids[] = {"min(sdBox(p, vec3(.4)), sdBox(abs(p) - .4, vec3(.13)))",
                                  "max(sdBox(" TURNED ", vec3(.5)), -sdCappedCylinder(p.yxz, .3, 1.))",
                                  "sdBox(opRotate(p, vec3(0, 1, .02), .03), vec3(.5, .4, .3)) - .012",
                                  "min(sdHexPrism(" TURNED ", vec2(.4, .2)), sdCappedCone(p, .6, .3, .1))"};
    uint64_t seed = 1;
    for (size_t i = 0; i < ZS_COUNT(solids); i++) {
        zs_field *field = field_of(solids[i]);
        assert_near(furthest_from_surface(field, &mesh_field(field, WITHIN(0.003))->mesh, &seed), 0, 0.003);
        zs_field_destroy(field);
    }
}

// The field is the distance to the nearest of many grains, each a few tolerances wide.
static void a_rough_surface_keeps_the_tolerance(void **state)
{
    (void)state;
    zs_error error;
    zs_field *field = field_of("length(mod(" TURNED ", .07) - .035) - .038");
    assert_ok(zs_field_set_bounds(field, &(zs_box){{0, 0, 0}, {0.3f, 0.3f, 0.3f}}, &error));
    const zs_mesh *mesh = &mesh_field(field, WITHIN(0.008))->mesh;
    uint64_t seed = 1;
    for (size_t i = 0; i < 40 * mesh->triangle_count; i++) {
        zs_vec3 at = point_on(mesh, i / 40, &seed);
        assert_true(value_at(field, (float)at.x, (float)at.y, (float)at.z) <= 0.008);
    }
    zs_field_destroy(field);
}

// No pin mends the first mesh of this, so it is made again with guards.
static void a_stubborn_stray_is_mended(void **state)
{
    (void)state;
    zs_field *field = compile_field(
        "#include <zeroset/shapes.glsl>\n"
        "float map(vec3 p) {\n"
        "    vec3 q = opTaper(p - vec3(.25, .25, -.5), .4);\n"
        "    float d = sdRectangularPyramid(p.zxy - vec3(.25, -.25, -.25), vec2(.25, .5), .5);\n"
        "    d = min(d, max(sdSchwarzD(q, 1.5, .15), sdSphere(q, .75)));\n"
        "    d = max(d, sdCylinder(p.yzx + vec3(.25, .5, .25), vec3(.25, 0, .5), vec3(.75, -.5, -.5), "
        ".25));\n"
        "    q = p + vec3(.5, 0, 0);\n"
        "    return opTongue(d, opExtrusion(q, sdCross(q.xy, vec2(1.2, 1)), .5), .1, .05);\n"
        "}",
        NULL);
    assert_true(mesh_field(field, WITHIN(0.01))->report.deviation <= 0.01);
    zs_field_destroy(field);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mesh_and_surface_are_within_the_tolerance_of_each_other),
        cmocka_unit_test(a_long_program_keeps_its_corners_and_the_tolerance),
        cmocka_unit_test(no_face_runs_under_what_stands_on_it),
        cmocka_unit_test(large_leaves_at_creases_keep_the_tolerance),
        cmocka_unit_test(a_stubborn_stray_is_mended),
        cmocka_unit_test(a_rough_surface_keeps_the_tolerance),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

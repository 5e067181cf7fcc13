// Sizes, walls, cavities and colours, and the command that asks for them.
#include "mesh/meshes.h"

#define BRICK "sdBox(p, vec3(1, .5, .25))"

static void assert_size(const zs_mesh_report *report, double x, double y, double z)
{
    assert_near(zs_vec3_length(zs_vec3_sub(zs_box_size(&report->box), zs_vec3_make(x, y, z))), 0, 1e-3);
}

static void the_solid_has_the_size_asked_for(void **state)
{
    (void)state;
    const meshed *made = mesh_of(BRICK, (zs_mesh_options){.fit = 50, .printed_tolerance = 0.2});
    assert_size(&made->report, 50, 25, 12.5);
    assert_near(made->report.tolerance, 0.2, 0.002);
    assert_true(made->mesh.millimeters);
    made = mesh_of("sdPyramid(p, 2.)", (zs_mesh_options){.scale = 25.4, .z_up = true, .tolerance = 0.01});
    assert_size(&made->report, 25.4, 25.4, 50.8);
    assert_near(distance_to_vertices(&made->mesh, zs_vec3_make(0, 0, 50.8)), 0, 1e-3);
    made = mesh_of("length(p) - 1.", (zs_mesh_options){.fit = 33, .tolerance = 0.01});
    zs_vec3 size = zs_box_size(&made->report.box);
    assert_near(fmax(size.x, fmax(size.y, size.z)), 33, 1e-4);
}

static void thin_walls_are_pointed_out(void **state)
{
    (void)state;
    const char *finned = "min(sdBox(p, vec3(.5)), sdBox(p - vec3(.75, 0, 0), vec3(.3, .3, .02)))";
    zs_mesh_options options = {.scale = 10, .tolerance = 0.005, .min_wall = 0.6};
    const zs_mesh_report *report = &mesh_of(finned, options)->report;
    assert_int_equal(report->thin_walls.count, 1);
    assert_near(report->thinnest_wall, 0.4, 1e-3);
    assert_near(zs_box_center(&report->thin_walls.boxes[0]).x, 0.775, 0.05);
    assert_int_equal(
        mesh_of("min(sdCapsule(p, vec3(0), vec3(1), .02), length(p) - .3)", options)->report.thin_walls.count,
        1);
    options.min_wall = 0.39;
    assert_int_equal(mesh_of(finned, options)->report.thin_walls.count, 0);
}

static void a_wall_is_true_whatever_the_field_does_inside(void **state)
{
    (void)state;
    zs_mesh_options options = {.scale = 20, .tolerance = 0.005, .hollow = 2};
    const meshed *made = mesh_of("sign(length(p) - 1.)", options);
    assert_int_equal(made->report.voids, 1);
    for (size_t i = 0; i < made->mesh.vertex_count; i++)
        assert_near(fabs(zs_vec3_length(zs_vec3_load(made->mesh.vertices + 3 * i)) - 19), 1, 0.2);
    made = mesh_of("5. * " BRICK, options);
    assert_near(made->report.volume, 40 * 20 * 10 - 36 * 16 * 6, 30);
    // Two boxes that only touch have no wall between them.
    made = mesh_of("sdBox(vec3(abs(p.x) - .5, p.yz), vec3(.5, .5, .25))", options);
    assert_int_equal(made->report.voids, 1);
}

static void each_cavity_is_drained(void **state)
{
    (void)state;
    zs_mesh_options options = {.scale = 20, .tolerance = 0.01, .hollow = 2, .drain = 3};
    const meshed *made = mesh_of(
        "min(length(vec3(abs(p.x) - 1., p.yz)) - .7, sdCapsule(p, vec3(-1, 0, 0), vec3(1, 0, 0), .07))",
        options);
    assert_int_equal(made->report.drains, 4);
    assert_int_equal(made->report.shells, 1);
    assert_int_equal(made->report.voids, 0);
    assert_int_equal(made->report.genus, 2);
    assert_near(distance_to_faces(&made->mesh, zs_vec3_make(20, -13, 0)), 1.5, 0.7);
}

static void senseless_options_are_refused(void **state)
{
    (void)state;
    assert_contains(refusal_of(BRICK, (zs_mesh_options){.fit = 50, .scale = 2}), "not both");
    assert_contains(refusal_of(BRICK, (zs_mesh_options){.hollow = 2, .tolerance = 0.01}), "leaves no room");
    assert_contains(refusal_of(BRICK, (zs_mesh_options){.hollow = 0.01, .tolerance = 0.01}),
                    "needs a tolerance");
    assert_contains(refusal_of(BRICK, (zs_mesh_options){.scale = 1e30}), "range of floats");
}

static void colours_follow_the_fields_own_space(void **state)
{
    (void)state;
    expect_zeroset(0, "mesh", "-e", BRICK, "--color", "vec3(p.x, 2. * p.y + .5, .2)", "--fit", "2in",
                   "--z-up", "--tolerance", "0.2mm", "-o", "brick.obj");
    char *text = read_bytes("brick.obj", NULL), *at = text;
    int count = 0;
    for (; (at = strstr(at, "\nv ")); count++) {
        double numbers[6];
        at += 2;
        for (int i = 0; i < 6; i++)
            numbers[i] = strtod(at, &at);
        assert_near(fabs(numbers[0]), 25.4, 1e-3);
        assert_near(numbers[3], numbers[0] > 0, 0);
        assert_near(numbers[4], numbers[2] > 0, 0);
        assert_near(numbers[5], 0.2, 0);
    }
    assert_int_equal(count, 8);
    free(text);
}

static void the_command_reports_and_keeps_earlier_work(void **state)
{
    (void)state;
    int triangles = 0, shells = 0, genus = 1, voids = 1;
    double volume = 0, area = 0, deviation = 1, length = 0, thinnest = 0;
    json_t *report = expect_zeroset(0, "mesh", "-e", BRICK, "--scale", "1cm", "--min-wall", "6mm",
                                    "--tolerance", ".01", "--json", "-o", "brick.stl")
                         ->json;
    assert_int_equal(json_unpack(report, "{sisisisisFsFsFs[F]sF}", "triangles", &triangles, "shells", &shells,
                                 "genus", &genus, "voids", &voids, "volume", &volume, "area", &area,
                                 "deviation", &deviation, "size", &length, "thinnest_wall", &thinnest),
                     0);
    assert_true(triangles == 12 && shells == 1 && genus == 0 && voids == 0 && deviation < 0.01);
    assert_near(volume, 1000, 0.1);
    assert_near(area, 700, 0.1);
    assert_near(length, 20, 1e-3);
    assert_near(thinnest, 5, 1e-3);

    const char *const refusals[][3] = {{"--fit", "50 furlongs", "a length above zero"},
                                       {"--scale", "-1", "a length above zero"},
                                       {"--drain", "2mm", "needs --hollow"},
                                       {"--color", "p", "vertex colours"},
                                       {"--tolerance", "1e-9", "too fine"}};
    for (size_t i = 0; i < ZS_COUNT(refusals); i++)
        assert_contains(
            expect_zeroset(2, "mesh", "-e", BRICK, refusals[i][0], refusals[i][1], "-o", "brick.stl")->err,
            refusals[i][2]);
    size_t size;
    free(read_bytes("brick.stl", &size));
    assert_int_equal(size, 84 + 12 * 50);
    assert_int_equal(count_files("."), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_solid_has_the_size_asked_for),
        cmocka_unit_test(thin_walls_are_pointed_out),
        cmocka_unit_test(a_wall_is_true_whatever_the_field_does_inside),
        cmocka_unit_test(each_cavity_is_drained),
        cmocka_unit_test(senseless_options_are_refused),
        scratch_test(colours_follow_the_fields_own_space),
        scratch_test(the_command_reports_and_keeps_earlier_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

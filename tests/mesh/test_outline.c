#include "mesh/meshes.h"

static zs_mesh_report outline_of(const char *expression, zs_mesh_options options, zs_outline *outline)
{
    zs_error error;
    zs_mesh_report report;
    zs_field *field = field_of(expression);
    assert_ok(zs_outline_create(field, &options, outline, &report, &error));
    zs_field_destroy(field);
    return report;
}

static void a_polygon_is_its_corners(void **state)
{
    (void)state;
    const char *const stars[] = {"sdPentagram(p.xy, 1.)", "sign(sdPentagram(p.xy, 1.))"};
    for (size_t star = 0; star < ZS_COUNT(stars); star++) {
        zs_outline outline;
        outline_of(stars[star], WITHIN(0.005), &outline);
        assert_int_equal(outline.loop_count, 1);
        assert_int_equal(outline.ends[0], 10);
        for (size_t i = 0; i < 10; i++) {
            double radius = hypotf(outline.points[2 * i], outline.points[2 * i + 1]);
            assert_near(radius, radius > 0.7 ? 1 : (3 - sqrt(5)) / 2,
                        star ? 0.005 : 1e-5); // signs alone may leave a tip short
        }
        zs_outline_free(&outline);
    }
}

static void a_ring_has_a_hole_and_keeps_the_tolerance(void **state)
{
    (void)state;
    zs_outline outline;
    zs_mesh_report report = outline_of("abs(length(p.xy) - .75) - .25",
                                       (zs_mesh_options){.fit = 80, .printed_tolerance = 0.1}, &outline);
    assert_true(outline.loop_count == 2 && report.voids == 1 && outline.millimeters);
    assert_near(report.area, M_PI * 1200, 2 * M_PI * 60 * 0.1);
    assert_near(fmax(zs_box_size(&report.box).x, zs_box_size(&report.box).y), 80, 1e-3);
    assert_in_range(outline.ends[1], 50, 200);
    for (size_t loop = 0, first = 0; loop < 2; first = outline.ends[loop++])
        for (size_t i = first, before = outline.ends[loop] - 1; i < outline.ends[loop]; before = i++) {
            const float *a = outline.points + 2 * before, *b = outline.points + 2 * i;
            double radius = hypotf(a[0] + b[0], a[1] + b[1]) / 2;
            assert_near(fabs(radius - 30), 10, 0.2); // the size is the polygon's, so the scale errs too
            assert_int_equal(a[0] * b[1] > a[1] * b[0], radius > 30);
        }
    zs_outline_free(&outline);
}

static void only_a_flat_field_has_an_outline(void **state)
{
    (void)state;
    assert_contains(expect_zeroset(2, "mesh", "-e", "length(p) - 1.", "-o", "ball.svg")->err,
                    "depends on p.z");
    assert_contains(
        expect_zeroset(2, "mesh", "-e", "length(p.xy) - 1.", "--hollow", "1", "-o", "disc.dxf")->err,
        "no option for solids");
    assert_int_equal(count_files("."), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_polygon_is_its_corners),
        cmocka_unit_test(a_ring_has_a_hole_and_keeps_the_tolerance),
        scratch_test(only_a_flat_field_has_an_outline),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

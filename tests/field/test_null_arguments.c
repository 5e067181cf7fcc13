// Every pointer that docs/api.md lets be NULL, in each public function that takes it.
#include "support/support.h"

#include <zeroset/zeroset.h>

static const char ball[] = "float map(vec3 p) { return length(p) - 1.; }";

static void a_source_needs_no_name(void **state)
{
    (void)state;
    static const char image[] = "void mainImage(out vec4 color, vec2 pixel) { color = vec4(1); }";
    zs_error error;
    zs_field *field = NULL;
    zs_shader *shader = NULL;
    assert_ok(zs_field_compile(shared_context(), NULL, ball, strlen(ball), NULL, &field, &error));
    assert_near(value_at(field, 3, 0, 0), 2, 0);
    zs_field_destroy(field);
    assert_int_equal(zs_field_compile(shared_context(), NULL, "\nx y z;", 7, NULL, &field, &error),
                     ZS_BAD_INPUT);
    assert_contains(error.message, "source:2:");

    assert_true(zs_shader_detect(NULL, image, strlen(image), NULL));
    assert_ok(zs_shader_compile(shared_context(), NULL, image, strlen(image), NULL, &shader, &error));
    zs_shader_destroy(shader);
    assert_int_equal(zs_shader_compile(shared_context(), NULL, ball, strlen(ball), NULL, &shader, &error),
                     ZS_BAD_INPUT);
    assert_contains(error.message, "source: there is no mainImage");
}

static void pictures_take_the_defaults(void **state)
{
    (void)state;
    const zs_render_options render = zs_render_defaults();
    const zs_plot_options plot = zs_plot_defaults();
    const size_t render_size = (size_t)4 * (size_t)(render.width * render.height),
                 plot_size = (size_t)4 * (size_t)(plot.width * plot.height);
    uint8_t *wanted = malloc(render_size + plot_size), *got = malloc(render_size + plot_size);
    float *floats = malloc(render_size * sizeof *floats);
    zs_field *field = compile_field(ball, NULL);
    assert_int_equal(zs_render_validate(NULL, NULL) | zs_plot_validate(NULL, NULL), ZS_OK);
    assert_int_equal(zs_render(field, &render, wanted, NULL, NULL), ZS_OK);
    assert_int_equal(zs_render(field, NULL, got, NULL, NULL), ZS_OK);
    assert_int_equal(zs_render_floats(field, NULL, floats, NULL, NULL), ZS_OK);
    assert_near(floats[render_size - 2] * 255, wanted[render_size - 2], 1e-3);
    assert_int_equal(zs_plot(field, &plot, wanted + render_size, NULL, NULL), ZS_OK);
    assert_int_equal(zs_plot(field, NULL, got + render_size, NULL, NULL), ZS_OK);
    assert_memory_equal(got, wanted, render_size + plot_size);
    zs_field_destroy(field);
    free(wanted);
    free(got);
    free(floats);
}

static void the_other_features_take_the_defaults(void **state)
{
    (void)state;
    zs_field *field = compile_field(ball, NULL), *disc = compile_field("", "length(p.xy) - 1.");
    zs_context *context;
    zs_check_report report;
    zs_comparison comparison;
    zs_extent extent;
    zs_grid grid;
    zs_mesh mesh;
    zs_outline outline;
    zs_output *output;
    assert_int_equal(zs_context_create(NULL, &context, NULL), ZS_OK);
    assert_int_equal(zs_check(field, NULL, &report, NULL), ZS_OK);
    assert_int_equal(zs_compare(field, field, NULL, &comparison, NULL), ZS_OK);
    assert_int_equal(zs_field_extent(field, &extent, NULL), ZS_OK);
    assert_int_equal(zs_grid_fit(&extent, NULL, &grid, NULL), ZS_OK);
    assert_int_equal(zs_mesh_create(field, NULL, &mesh, NULL, NULL), ZS_OK);
    assert_int_equal(zs_outline_create(disc, NULL, &outline, NULL, NULL), ZS_OK);
    assert_int_equal(zs_output_open("/dev/null", &output, NULL), ZS_OK);
    assert_int_equal(zs_export(field, NULL, zs_output_stream(output), NULL), ZS_OK);
    const zs_sample_options samples = zs_sample_defaults();
    assert_int_equal(zs_bake_samples_write(output, field, NULL, ZS_SAMPLES_PLY, NULL),
                     zs_bake_samples_write(output, field, &samples, ZS_SAMPLES_PLY, NULL));
    zs_output_discard(output);
    zs_outline_free(&outline);
    zs_mesh_free(&mesh);
    zs_context_destroy(context);
    zs_field_destroy(disc);
    zs_field_destroy(field);
}

static void a_failure_leaves_null(void **state)
{
    (void)state;
    zs_context *context = shared_context();
    zs_field *earlier = compile_field(ball, NULL), *fields[] = {earlier, earlier};
    assert_int_equal(zs_field_compile(context, NULL, "x", 1, NULL, &fields[0], NULL), ZS_BAD_INPUT);
    assert_int_equal(zs_field_load(context, NULL, NULL, &fields[1], NULL), ZS_BAD_INPUT);
    assert_int_equal(zs_context_create(&(zs_context_options){.threads = -1}, &context, NULL), ZS_BAD_INPUT);
    assert_true(!fields[0] && !fields[1] && !context);
    zs_field_destroy(earlier);
}

static void nothing_is_destroyed(void **state)
{
    (void)state;
    zs_context_destroy(NULL);
    zs_field_destroy(NULL);
    zs_shader_destroy(NULL);
    zs_catalog_destroy(NULL);
    zs_mesh_free(NULL);
    zs_outline_free(NULL);
    zs_output_discard(NULL);
    zs_points_close(NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_source_needs_no_name), cmocka_unit_test(pictures_take_the_defaults),
        cmocka_unit_test(the_other_features_take_the_defaults), cmocka_unit_test(a_failure_leaves_null),
        cmocka_unit_test(nothing_is_destroyed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

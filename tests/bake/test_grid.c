#include "base/memory.h"
#include "base/vector.h"
#include "formats/grid_files.h"
#include "support/support.h"

// No two axes are alike, tiles prune it in many ways, and it is NaN in places.
static const char scene[] =
    "float map(vec3 p) { float d = min(length(p - vec3(.3, .1, -.2)) - .5, abs(p.x + .7) - .1);\n"
    "return max(d, p.y - .4 * p.z - .5) + 1e-3 * sqrt(p.x + .9); }";

static zs_grid grid_of(const int size[3])
{
    return (zs_grid){.size = {size[0], size[1], size[2]},
                     .origin = {-1, -0.9, -0.8},
                     .spacing = {2.0 / size[0], 1.7 / size[1], 1.9 / (size[2] + 1)}};
}

// Holds values all over the grid to zs_field_values(), bit for bit. `order` lists the axes, fastest first.
static void assert_values(const zs_field *field, const zs_grid *grid, const int order[3], const float *values)
{
    size_t stride = zs_grid_points(grid) < 100000 ? 1 : 211,
           count = (zs_grid_points(grid) + stride - 1) / stride;
    float *points = calloc(count, 4 * sizeof *points), *expected = points + 3 * count;
    assert_non_null(points);
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0, rest = i * stride; k < 3; k++) {
            size_t axis = (size_t)order[k], size = (size_t)ZS_MAX(grid->size[axis], 1);
            points[3 * i + axis] = (float)(grid->origin[axis] + grid->spacing[axis] * (double)(rest % size));
            rest /= size;
        }
    zs_error error;
    assert_ok(zs_field_values(field, points, count, expected, &error));
    for (size_t i = 0; i < count; i++)
        if (zs_float_bits(values[i * stride]) != zs_float_bits(expected[i]))
            fail_msg("point %zu has %.9g, not %.9g", i * stride, values[i * stride], expected[i]);
    free(points);
}

// The last three take several slabs: of layers, or of rows within a layer.
static const int sizes[][3] = {{1, 1, 1},  {17, 33, 70},    {130, 67, 0},    {40, 9, 1},
                               {1, 90, 3}, {170, 150, 161}, {4100, 4099, 0}, {2, 4099, 4100}};

static void grids_hold_the_values(void **state)
{
    (void)state;
    zs_field *field = compile_field(scene, NULL);
    zs_error error;
    for (size_t i = 0; i < ZS_COUNT(sizes) - 1; i++) {
        zs_grid grid = grid_of(sizes[i]);
        float *values = calloc(zs_grid_points(&grid), sizeof *values);
        assert_non_null(values);
        assert_ok(zs_bake_grid(field, &grid, values, &error));
        assert_values(field, &grid, (int[]){0, 1, 2}, values);
        free(values);
    }
    zs_field_destroy(field);
}

static void arrays_are_indexed_by_x_first(void **state)
{
    (void)state;
    zs_field *field = compile_field(scene, NULL);
    for (size_t i = 0; i < ZS_COUNT(sizes); i++) {
        const int *size = sizes[i];
        zs_grid grid = grid_of(size);
        zs_output *output = NULL;
        zs_error error;
        assert_ok(zs_output_open("grid.npy", &output, &error));
        assert_ok(zs_bake_grid_write(output, field, &grid, ZS_GRID_NPY, &error));
        assert_ok(zs_output_commit(output, &error));
        char shape[64];
        snprintf(shape, sizeof shape, size[2] ? "(%d, %d, %d)" : "(%d, %d)", size[0], size[1], size[2]);
        float *values = read_npy("grid.npy", shape);
        assert_values(field, &grid, (int[]){2, 1, 0}, values);
        free(values);
    }
    zs_field_destroy(field);
}

static void true_distances_replace_the_values(void **state)
{
    (void)state;
    enum { SIDE = 24 };
    static float values[2][SIDE * SIDE * SIDE];
    static const char *const pairs[][2] = {
        {"dot(p, p) - .4", "sdSphere(p, sqrt(.4))"},
        {"dot(p, p) < .4 ? -1. : 1.", "sdSphere(p, sqrt(.4))"},
        {"max(abs(p.x), max(abs(p.y), abs(p.z))) - .5", "sdBox(p, vec3(.5))"},
        {"max(abs(p.x), abs(p.y)) - .5", "sdBox(p.xy, vec2(.5))"},
    };
    zs_grid grid = grid_of((int[]){SIDE, SIDE, SIDE});
    zs_error error;
    for (size_t pair = 0; pair < ZS_COUNT(pairs); pair++) {
        for (int i = 0; i < 2; i++) {
            zs_field *field = compile_field("#include <zeroset/shapes.glsl>", pairs[pair][i]);
            grid.true_distance = i == 0;
            assert_ok(zs_bake_grid(field, &grid, values[i], &error));
            zs_field_destroy(field);
        }
        for (size_t i = 0; i < ZS_COUNT(*values); i++)
            assert_near(values[0][i], values[1][i], pair ? 5e-3 : 1e-4);
    }
}

static void halves_round_to_even_and_stay_finite(void **state)
{
    (void)state;
    static const struct {
        float value;
        uint16_t half;
    } pairs[] = {{0, 0},
                 {1, 0x3c00},
                 {-2, 0xc000},
                 {0x1.002p0f, 0x3c00},
                 {0x1.006p0f, 0x3c02},
                 {0x1.0021p0f, 0x3c01},
                 {65504, 0x7bff},
                 {-1e30f, 0xfbff},
                 {INFINITY, 0x7c00},
                 {NAN, 0x7e00},
                 {0x1p-24f, 1},
                 {0x1p-25f, 0},
                 {-0x3p-25f, 0x8002},
                 {0x1.fffp-15f, 0x400}};
    for (size_t i = 0; i < ZS_COUNT(pairs); i++) {
        uint16_t half;
        zs_floats_to_halves(&pairs[i].value, 1, &half);
        assert_int_equal(half, pairs[i].half);
    }
}

static zs_grid fit(zs_bounds_kind kind, zs_grid_options options)
{
    zs_grid grid;
    zs_error error;
    assert_ok(zs_grid_fit(&(zs_extent){.bounds = {{-1, 0, 0}, {1, 1, 0.3f}}, .kind = kind}, &options, &grid,
                          &error));
    return grid;
}

static void given_bounds_are_spanned(void **state)
{
    (void)state;
    zs_grid grid = fit(ZS_BOUNDS_GIVEN, (zs_grid_options){.size = {4, 4, 4}});
    assert_near(grid.origin[0], -0.75, 0);
    assert_near(grid.spacing[1], 0.25, 0);
    assert_near(zs_grid_bounds(&grid).max[2], 0.3, 1e-7);
    grid = fit(ZS_BOUNDS_GIVEN, (zs_grid_options){.size = {5, 5, 0}, .corners = true});
    assert_true(grid.origin[0] == -1 && grid.spacing[0] == 0.5 && grid.origin[1] == 0 && grid.size[2] == 0);
    assert_near(grid.origin[2], 0.15, 1e-7);
    grid = fit(ZS_BOUNDS_GIVEN, (zs_grid_options){.spacing = 0.1});
    assert_memory_equal(grid.size, ((int[]){20, 10, 3}), sizeof grid.size);
    grid = fit(ZS_BOUNDS_GIVEN, zs_grid_defaults());
    assert_memory_equal(grid.size, ((int[]){128, 64, 20}), sizeof grid.size);
    assert_near(zs_grid_bounds(&grid).max[2], 0.3, 1e-7);
}

static void found_bounds_get_cubes_and_a_border(void **state)
{
    (void)state;
    const zs_grid_options choices[] = {
        {.size = {8, 8, 8}}, {.size = {50, 6, 20}}, {.spacing = 0.3}, zs_grid_defaults()};
    for (size_t i = 0; i < ZS_COUNT(choices); i++) {
        zs_grid grid = fit(ZS_BOUNDS_PROVED, choices[i]);
        assert_true(grid.spacing[0] == grid.spacing[1] && grid.spacing[0] == grid.spacing[2]);
        assert_true(grid.origin[0] < -1 && grid.origin[1] < 0 && grid.origin[2] < 0);
        assert_near(grid.origin[1] + grid.spacing[1] * (grid.size[1] - 1) / 2, 0.5, 1e-9);
    }
    assert_int_equal(fit(ZS_BOUNDS_PROVED, zs_grid_defaults()).size[0], 128);
}

static void bad_grids_are_refused(void **state)
{
    (void)state;
    const zs_grid_options bad[] = {{.size = {0, 4, 4}},
                                   {.size = {4, 4, -1}},
                                   {.size = {ZS_GRID_MAX_SIDE + 1, 1, 1}},
                                   {.size = {5000, 5000, 5000}},
                                   {.spacing = 1e-300},
                                   {.spacing = NAN},
                                   {.spacing = 1e300},
                                   {.size = {4, 4, 4}, .spacing = 1}};
    zs_grid grid;
    for (size_t i = 0; i < ZS_COUNT(bad); i++)
        assert_int_equal(zs_grid_fit(&(zs_extent){.bounds = {{0}, {1, 1, 1}}}, &bad[i], &grid, NULL),
                         ZS_BAD_INPUT);
    zs_field *field = compile_field(scene, NULL);
    assert_int_equal(zs_bake_grid(field, &(zs_grid){.size = {1, 1, 1}}, (float[1]){0}, NULL), ZS_BAD_INPUT);
    grid = (zs_grid){{1, 1, 1}, .origin = {1e30}, .spacing = {1, 1, 1}, .true_distance = true};
    assert_int_equal(zs_bake_grid(field, &grid, (float[1]){0}, NULL), ZS_BAD_INPUT);
    zs_field_destroy(field);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(grids_hold_the_values),
        scratch_test(arrays_are_indexed_by_x_first),
        cmocka_unit_test(true_distances_replace_the_values),
        cmocka_unit_test(halves_round_to_even_and_stay_finite),
        cmocka_unit_test(given_bounds_are_spanned),
        cmocka_unit_test(found_bounds_get_cubes_and_a_border),
        cmocka_unit_test(bad_grids_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

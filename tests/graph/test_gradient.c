#include "support/graphs.h"

static void gradients_match_finite_differences(void **state)
{
    (void)state;
    enum { GRAPHS = 300, POINTS = 20 };
    const float step = 0x1p-10f;
    zs_error error;
    zs_worker *worker = zs_worker_create(ZS_SIMD_AVX512, ZS_NATIVE_AUTO);
    int compared = 0;
    for (uint64_t number = 0; number < GRAPHS; number++) {
        uint64_t seed = number;
        zs_program *program = program_of(random_function(seed, GRAPH_SMOOTH, 60)), *gradient = NULL;
        assert_ok(zs_program_gradient(program, &gradient, &error));
        for (int i = 0; i < POINTS; i++) {
            int axis = i % 3;
            float line[5][3], values[5], slope[4];
            for (int k = 0; k < 3; k++)
                line[0][k] = roundf((float)zs_random_between(&seed, -2, 2) * 65536) / 65536;
            for (int k = 1; k < 5; k++) {
                memcpy(line[k], line[k - 1], sizeof line[k]);
                line[k][axis] += step;
            }
            assert_ok(zs_program_run_rows(program, worker, line[0], values, 5, &error));
            assert_ok(zs_program_run_rows(gradient, worker, line[2], slope, 1, &error));
            assert_true(same_float(slope[0], values[2]));
            // Differences say nothing across a crease, a jump or a sharp bend.
            double central = (values[3] - values[1]) / (2 * step), tolerance = 0.01 * (1 + fabs(central));
            bool straight = fabsf(values[2]) < 30;
            for (int k = 0; k < 4; k++)
                straight &= fabs((values[k + 1] - values[k]) / step - central) < tolerance / 2;
            if (straight)
                assert_near(slope[1 + axis], central, tolerance);
            compared += straight;
        }
        zs_program_release(program);
    }
    assert_true(compared > GRAPHS * POINTS * 3 / 4);
    zs_worker_destroy(worker);
}

// Both halves of a box's distance tie on its face, and one is the length of a zero vector.
static void a_box_has_its_normal_on_a_face(void **state)
{
    (void)state;
    zs_error error;
    zs_field *field = compile_field("float map(vec3 p) { vec3 e = abs(p) - .5;\n"
                                    "return length(max(e, 0.)) + min(0., max(e.x, max(e.y, e.z))); }",
                                    NULL);
    float results[4];
    assert_ok(zs_field_gradients(field, (float[]){0.1f, -0.5f, 0.2f}, 1, results, &error));
    for (int i = 0; i < 4; i++)
        assert_near(results[i], i == 2 ? -1 : 0, 0);
    zs_field_destroy(field);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(gradients_match_finite_differences),
                                       cmocka_unit_test(a_box_has_its_normal_on_a_face)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

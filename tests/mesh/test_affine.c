#include "backend/context.h"
#include "field/field.h"
#include "mesh/affine.h"
#include "mesh/meshes.h"

// Checks the bounds on random cubes against values within them. Returns the mean width of the bounds, in
// sides.
static double check_bounds(zs_field *field, float half)
{
    zs_error error;
    zs_function *function;
    zs_program *solid, *bounds;
    zs_worker *worker;
    assert_ok(zs_field_solid(field, &(zs_extent){0}, false, &solid, &error));
    assert_ok(zs_function_affine(zs_program_function(solid), &function, &error));
    assert_ok(zs_program_create(function, NULL, &bounds, &error));
    assert_ok(zs_context_borrow_worker(shared_context(), &worker, &error));
    float in[ZS_AFFINE_INPUTS][ZS_BATCH], out[ZS_AFFINE_OUTPUTS][ZS_BATCH];
    uint64_t seed = 1;
    for (int i = 0; i < ZS_AFFINE_INPUTS * ZS_BATCH; i++)
        in[i / ZS_BATCH][i % ZS_BATCH] = i < 3 * ZS_BATCH   ? (float)zs_random_between(&seed, -1, 1)
                                         : i < 4 * ZS_BATCH ? half
                                                            : 1e-6f;
    assert_ok(zs_program_run(bounds, worker, (const float *[]){in[0], in[1], in[2], in[3], in[4]},
                             (float *[]){out[0], out[1], out[2]}, ZS_BATCH, &error));
    double width = 0;
    for (int box = 0; box < ZS_BATCH; box++) {
        float points[3][ZS_BATCH], values[ZS_BATCH];
        for (int axis = 0; axis < 3; axis++)
            for (int i = 0; i < ZS_BATCH; i++)
                points[axis][i] =
                    in[axis][box] + half * fmaxf(fminf((float)zs_random_between(&seed, -2, 2), 1), -1);
        assert_ok(zs_program_run(solid, worker, (const float *[]){points[0], points[1], points[2]},
                                 (float *[]){values}, ZS_BATCH, &error));
        for (int i = 0; i < ZS_BATCH; i++)
            if (!(out[ZS_AFFINE_LOW][box] <= values[i] + 1e-6 * fabsf(values[i]) &&
                  values[i] - 1e-6 * fabsf(values[i]) <= out[ZS_AFFINE_HIGH][box]))
                fail_msg("%s: %g is not from %g to %g", zs_field_entry(field), values[i],
                         out[ZS_AFFINE_LOW][box], out[ZS_AFFINE_HIGH][box]);
        width += (out[ZS_AFFINE_HIGH][box] - out[ZS_AFFINE_LOW][box]) / (2 * half) / ZS_BATCH;
    }
    zs_context_return_worker(shared_context(), worker);
    zs_program_release(solid);
    zs_program_release(bounds);
    return width;
}

// Most of each expression cancels, so an error term that is too small shows.
static void each_rule_is_sound(void **state)
{
    (void)state;
    const char *const expressions[] = {"p.x * p.y - .5 * p.x",
                                       "p.x * p.x - p.x",
                                       "sqrt(p.x) - p.x",
                                       "length(p) - p.x",
                                       "p.y / p.x + p.x",
                                       "1. / (p.x + 2.) + .25 * p.x",
                                       "abs(p.x) - .5 * p.x",
                                       "min(p.x, p.y) - max(p.y, p.z)",
                                       "min(sqrt(p.x), p.y) - p.y",
                                       "(p.x < p.y ? p.z : 2. * p.x) - p.x",
                                       "sin(5. * p.x) - 3. * p.x",
                                       "cos(5. * p.x) + 3. * p.x",
                                       "exp(p.x) - p.x",
                                       "log(p.x) - 2. * p.x",
                                       "atan(p.y, p.x) - p.y",
                                       "fract(3. * p.x) - 3. * p.x",
                                       "mod(p.x, .3 + .1 * p.y) - p.x",
                                       "floor(4. * p.x) - 4. * p.x",
                                       "float(int(3. * p.x) & 1) + p.y",
                                       "smoothstep(0., .5, p.x) - p.x",
                                       "mix(p.x, p.y, p.z) - p.x",
                                       "sdCappedCone(opTwist(p, 2.), .5, .8, .4)",
                                       "sdStar(p.xy, 1., 8, 3.5)"};
    for (size_t i = 0; i < ZS_COUNT(expressions); i++) {
        zs_field *field = field_of(expressions[i]);
        for (int size = 0; size < 4; size++)
            check_bounds(field, 0.5f / (float)(1 << 2 * size));
        zs_field_destroy(field);
    }
}

static void a_chain_of_smooth_unions_stays_tight(void **state)
{
    (void)state;
    zs_field *field = compile_field("float map(vec3 p) {\n"
                                    "    float d = 9.;\n"
                                    "    for (float i = 0.; i < 20.; i++) {\n"
                                    "        float e = length(p - .3 * sin(i * vec3(1, 2, 3))) - .4;\n"
                                    "        float h = clamp(.5 + (e - d) / .4, 0., 1.);\n"
                                    "        d = mix(e, d, h) - .2 * h * (1. - h);\n"
                                    "    }\n"
                                    "    return d;\n"
                                    "}",
                                    NULL);
    assert_near(check_bounds(field, 0.004f), 1.5, 0.5);
    check_bounds(field, 0.1f);
    zs_field_destroy(field);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_rule_is_sound),
        cmocka_unit_test(a_chain_of_smooth_unions_stays_tight),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

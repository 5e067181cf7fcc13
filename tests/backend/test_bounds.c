// Intervals contain the samples, and pruned programs equal unpruned ones.
#include "support/graphs.h"

enum { SAMPLES = 24 };

typedef struct samples {
    float points[ZS_BATCH][SAMPLES][3], values[ZS_BATCH][SAMPLES];
} samples;

static void random_boxes(uint64_t *seed, bool special, zs_boxes *boxes)
{
    for (int box = 0; box < ZS_BATCH; box++)
        for (int axis = 0; axis < 3; axis++) {
            float a = (float)zs_random_between(seed, -2, 2) * (box % 16 ? 1.0f : 1000.0f);
            float b = box % 7 ? a + exp2f((float)zs_random_between(seed, -22, 2)) : a;
            if (special && zs_random_bits(seed) % 2)
                a = special_floats[zs_random_bits(seed) % (special_float_count - 1)];
            if (special && zs_random_bits(seed) % 2)
                b = box % 3 ? special_floats[zs_random_bits(seed) % (special_float_count - 1)] : a;
            boxes->min[axis][box] = fminf(a, b);
            boxes->max[axis][box] = fmaxf(a, b);
        }
}

// The corners first, then special values that fit, then any.
static void sample(zs_program *program, zs_worker *worker, const zs_boxes *boxes, uint64_t *seed,
                   samples *out)
{
    zs_error error;
    for (int box = 0; box < ZS_BATCH; box++)
        for (int i = 0; i < SAMPLES * 3; i++) {
            int axis = i % 3, point = i / 3;
            float low = boxes->min[axis][box], high = boxes->max[axis][box];
            float at = point % 2 ? special_floats[zs_random_bits(seed) % special_float_count]
                                 : (float)zs_random_between(seed, low, high);
            out->points[box][point][axis] =
                point < 8 ? (point >> axis & 1 ? high : low) : fminf(fmaxf(at, low), high);
        }
    assert_ok(zs_program_run_rows(program, worker, out->points[0][0], out->values[0],
                                  (size_t)ZS_BATCH * SAMPLES, &error));
}

static bool contains(const zs_verdict *verdict, int box, float value)
{
    if (verdict->inside >> box & 1 ? !(value < 0) : verdict->outside >> box & 1 && value < 0)
        return false;
    return isnan(value) ? verdict->maybe_nan >> box & 1
                        : verdict->low[box] <= value && value <= verdict->high[box];
}

static void expect_contained(const char *name, uint64_t number, const zs_verdict *verdict, const samples *all)
{
    for (int box = 0; box < ZS_BATCH; box++)
        for (int i = 0; i < SAMPLES; i++)
            if (!contains(verdict, box, all->values[box][i]))
                fail_msg("%s %d: %a at (%a, %a, %a) is outside [%a, %a]", name, (int)number,
                         all->values[box][i], all->points[box][i][0], all->points[box][i][1],
                         all->points[box][i][2], verdict->low[box], verdict->high[box]);
}

static void each_operation_is_contained(void **state)
{
    zs_error error;
    for (zs_op op = 0; op < ZS_OP_CONST; op++) {
        zs_program *program = program_of(single_operation(op));
        for (uint64_t round = 0; round < 60; round++) {
            uint64_t seed = round * 1000 + op;
            zs_boxes boxes;
            zs_verdict verdict;
            samples all;
            random_boxes(&seed, round % 2, &boxes);
            sample(program, *state, &boxes, &seed, &all);
            assert_ok(zs_program_bound(program, *state, &boxes, ZS_KEEP_NOTHING, &verdict, &error));
            expect_contained(zs_ops[op].name, round, &verdict, &all);
        }
        zs_program_release(program);
    }
}

static void expect_same_in(uint64_t mask, zs_program *pruned, zs_worker *worker, zs_keep keep,
                           const samples *all)
{
    zs_error error;
    for (; mask; mask &= mask - 1) {
        int box = __builtin_ctzll(mask);
        float values[SAMPLES];
        assert_ok(zs_program_run_rows(pruned, worker, all->points[box][0], values, SAMPLES, &error));
        for (int i = 0; i < SAMPLES; i++) {
            float wanted = all->values[box][i];
            assert_true(keep == ZS_KEEP_VALUE ? same_float(values[i], wanted)
                                              : (values[i] < 0) == (wanted < 0));
        }
    }
}

static void expect_same_run(zs_verdict *verdict, zs_worker *worker, uint64_t mask, zs_keep keep,
                            const samples *all)
{
    zs_error error;
    static float points[3][ZS_BATCH * ZS_BATCH], values[ZS_BATCH * ZS_BATCH];
    for (int i = 0; i < ZS_BATCH * ZS_BATCH; i++) {
        for (int axis = 0; axis < 3; axis++)
            points[axis][i] = all->points[i / ZS_BATCH][i % ZS_BATCH % SAMPLES][axis];
        values[i] = -7;
    }
    assert_ok(zs_verdict_run(verdict, worker, mask, (const float *[]){points[0], points[1], points[2]},
                             values, &error));
    for (int i = 0; i < ZS_BATCH * ZS_BATCH; i++) {
        float wanted = mask >> i / ZS_BATCH & 1 ? all->values[i / ZS_BATCH][i % ZS_BATCH % SAMPLES] : -7;
        assert_true(keep == ZS_KEEP_VALUE ? same_float(values[i] + 0.0f, wanted)
                                          : (values[i] < 0) == (wanted < 0));
    }
}

static void random_graphs_are_contained_and_prune(void **state)
{
    zs_worker *worker = *state;
    zs_error error;
    size_t whole = 0, kept[3] = {0}, finite_boxes = 0;
    for (uint64_t number = 0; number < 600; number++) {
        uint64_t seed = number;
        zs_program *program =
            program_of(random_function(seed, (graph_kind)(number % 3), 5 + (int)(number * 7 % 150)));
        zs_boxes boxes;
        samples all;
        random_boxes(&seed, number % 5 == 0, &boxes);
        sample(program, worker, &boxes, &seed, &all);
        for (zs_keep keep = ZS_KEEP_VALUE; keep <= ZS_KEEP_SIGN; keep++) {
            zs_verdict verdict;
            assert_ok(zs_program_bound(program, worker, &boxes, keep, &verdict, &error));
            expect_contained("seed", number, &verdict, &all);
            expect_same_run(&verdict, worker, ~(number * 0x9e3779b97f4a7c15u), keep, &all);
            for (int box = (int)(number % 4); box < ZS_BATCH; box += 4) {
                uint64_t mask = (box % 3 ? 1ull : 11ull) << box;
                zs_program *pruned = NULL;
                assert_ok(zs_verdict_prune(&verdict, worker, mask, &pruned, &error));
                expect_same_in(mask, pruned, worker, keep, &all);
                if (!((verdict.inside | verdict.outside) & mask)) {
                    whole += keep == ZS_KEEP_VALUE ? program->function->count : 0;
                    kept[keep] += pruned->function->count;
                }
                finite_boxes += verdict.high[box] - verdict.low[box] < 10;
                zs_program_release(pruned);
            }
            zs_verdict_release(&verdict, worker);
        }
        zs_program_release(program);
    }
    // Bounds that decide nothing would pass all of the above.
    assert_true(kept[ZS_KEEP_VALUE] < whole * 9 / 10);
    assert_true(kept[ZS_KEEP_SIGN] < kept[ZS_KEEP_VALUE]);
    assert_true(finite_boxes > 600 * 32 / 2);
}

// The same rules as graph nodes, which the GPU runs.
static void transformed_bounds_match(void **state)
{
    zs_error error;
    for (uint64_t number = 0; number < 150; number++) {
        uint64_t seed = number;
        zs_program *program = program_of(random_function(seed, (graph_kind)(number % 3), 80));
        zs_graph *graph = zs_graph_create();
        zs_ref_range inputs[3], result;
        for (uint32_t axis = 0; axis < 3; axis++)
            inputs[axis] = (zs_ref_range){zs_graph_input(graph, axis), zs_graph_input(graph, 3 + axis),
                                          zs_graph_bool(graph, false)};
        zs_graph_call_range(graph, program->function, inputs, &result);
        zs_function *function = NULL;
        assert_ok(zs_graph_close(graph, (zs_ref[]){result.low, result.high}, 2, &function, &error));

        zs_program *bounds = program_of(function);
        zs_boxes boxes;
        zs_verdict verdict;
        float low[ZS_BATCH], high[ZS_BATCH];
        random_boxes(&seed, false, &boxes);
        const float *ends[] = {boxes.min[0], boxes.min[1], boxes.min[2],
                               boxes.max[0], boxes.max[1], boxes.max[2]};
        assert_ok(zs_program_run(bounds, *state, ends, (float *[]){low, high}, ZS_BATCH, &error));
        assert_ok(zs_program_bound(program, *state, &boxes, ZS_KEEP_NOTHING, &verdict, &error));
        samples all;
        sample(program, *state, &boxes, &seed, &all);
        int tight = 0;
        for (int box = 0; box < ZS_BATCH; box++) {
            tight += low[box] >= verdict.low[box] && high[box] <= verdict.high[box];
            verdict.low[box] = low[box];
            verdict.high[box] = high[box];
        }
        expect_contained("seed", number, &verdict, &all);
        assert_int_equal(tight, ZS_BATCH);
        zs_program_release(bounds);
        zs_program_release(program);
    }
}

static int close_worker(void **state)
{
    zs_worker_destroy(*state);
    return 0;
}

int main(void)
{
#define ON(simd, test)                                                                                       \
    cmocka_unit_test_prestate_setup_teardown(test, NULL, close_worker, zs_worker_create(simd, ZS_NATIVE_AUTO))
    const struct CMUnitTest tests[] = {
        ON(ZS_SIMD_AVX512, each_operation_is_contained),
        ON(ZS_SIMD_BASELINE, each_operation_is_contained),
        ON(ZS_SIMD_AVX512, random_graphs_are_contained_and_prune),
        ON(ZS_SIMD_AVX2, random_graphs_are_contained_and_prune),
        ON(ZS_SIMD_AVX512, transformed_bounds_match),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

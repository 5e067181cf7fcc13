// The one suite that every back end passes. On the CPU they agree bit for bit.
#include "backend/context.h"
#include "support/graphs.h"

enum { POINTS = 333 };

typedef struct back_end {
    zs_simd simd;
    zs_native native;
    bool on_gpu;
    zs_gpu *gpu;
    zs_worker *worker;
} back_end;

static int open_back_end(void **state)
{
    back_end *end = *state;
    zs_error error;
    if (end->on_gpu && !end->gpu)
        assert_ok(zs_context_gpu(shared_context(), &end->gpu, &error));
    end->worker = zs_worker_create(end->simd, end->native);
    return 0;
}

static int close_back_end(void **state)
{
    zs_worker_destroy(((back_end *)*state)->worker);
    return 0;
}

static const back_end *supported(void **state)
{
    const back_end *end = *state;
    if (end->worker->simd != end->simd)
        skip();
    return end;
}

// Takes over the function.
static zs_status run(const back_end *end, zs_function *function, const float *points, size_t count,
                     float *results, zs_error *error)
{
    zs_program *program = program_of(function);
    zs_status status;
    if (end->gpu) {
        zs_gpu_job job = {.function = function,
                          .inputs = points,
                          .input_stride = 3,
                          .outputs = results,
                          .count = count,
                          .pool = zs_context_pool(shared_context())};
        status = zs_gpu_run(end->gpu, &job, error);
    } else {
        status = zs_program_run_rows(program, end->worker, points, results, count, error);
        assert_int_equal(program->code != NULL, end->native == ZS_NATIVE_ALWAYS);
    }
    zs_program_release(program);
    return status;
}

static void random_points(uint64_t seed, float *points, size_t count)
{
    for (size_t i = 0; i < 3 * count; i++)
        points[i] = (float)zs_random_between(&seed, -2, 2);
}

// A GPU rounds its own way, and has no small or huge arguments to speak of.
static bool agrees(const back_end *end, float got, float wanted)
{
    return same_float(got, wanted) || (end->gpu && fabsf(got - wanted) <= 1e-3f * (1 + fabsf(wanted)));
}

static void operations_match_folding(void **state)
{
    const back_end *end = supported(state);
    zs_error error;
    float points[3 * POINTS], results[POINTS];
    for (zs_op op = 0; op < ZS_OP_CONST; op++) {
        uint64_t seed = op;
        random_points(seed, points, POINTS);
        for (size_t i = 0; i < ZS_COUNT(points) / 2 && !end->gpu; i++)
            points[i] = special_floats[zs_random_bits(&seed) % special_float_count];
        // Huge inputs would go to the interpreter. The random graphs make such values inside.
        for (size_t i = 0; i < ZS_COUNT(points) && end->native == ZS_NATIVE_ALWAYS; i++)
            points[i] = fabsf(points[i]) <= ZS_TAME_INPUT ? points[i] : 3;
        assert_ok(run(end, single_operation(op), points, POINTS, results, &error));
        zs_function *reference = single_operation(op);
        for (size_t i = 0; i < POINTS; i++)
            if (!agrees(end, results[i], folded_value(reference, points + 3 * i) + 0.0f))
                fail_msg("%s(%a, %a, %a) gives %a", zs_ops[op].name, points[3 * i], points[3 * i + 1],
                         points[3 * i + 2], results[i]);
        zs_function_destroy(reference);
    }
}

static zs_function *gradient_of(zs_function *function)
{
    zs_error error;
    zs_function *gradient = NULL;
    assert_ok(zs_function_differentiate(function, &gradient, &error));
    zs_function_destroy(function);
    return gradient;
}

static void random_graphs_match_the_baseline(void **state)
{
    const back_end *end = supported(state);
    const back_end baseline = {.native = ZS_NATIVE_NEVER,
                               .worker = zs_worker_create(ZS_SIMD_BASELINE, ZS_NATIVE_NEVER)};
    zs_error error;
    float points[3 * POINTS], got[4 * POINTS], wanted[4 * POINTS];
    for (uint64_t seed = 0; seed < (end->gpu ? 12 : 400); seed++) {
        graph_kind kind = (graph_kind)(seed % (end->gpu ? 2 : 3));
        size_t count = end->gpu ? POINTS : 1 + seed * 37 % POINTS, width = seed % 4 ? 1 : 4, differing = 0;
        random_points(seed, points, count);
        for (int side = 0; side < 2; side++) {
            zs_function *function = random_function(seed, kind, 10 + (int)(seed * 13 % 300));
            assert_ok(run(side ? end : &baseline, width == 4 ? gradient_of(function) : function, points,
                          count, side ? got : wanted, &error));
        }
        for (size_t i = 0; i < count * width; i++)
            differing += !agrees(end, got[i], wanted[i]);
        if (differing > (end->gpu ? count * width / 100 : 0))
            fail_msg("seed %d: %zu of %zu results differ", (int)seed, differing, count * width);
    }
    zs_worker_destroy(baseline.worker);
}

static void min_and_max_ignore_nan(void **state)
{
    const back_end *end = supported(state);
    zs_error error;
    for (int variant = 0; variant < 4; variant++) {
        zs_graph *graph = zs_graph_create();
        zs_ref args[] = {ZS_OP1(graph, SQRT, zs_graph_input(graph, 0)), zs_graph_input(graph, 1)};
        zs_ref result = zs_graph_op(graph, variant / 2 ? ZS_OP_MIN : ZS_OP_MAX, args[variant % 2],
                                    args[1 - variant % 2], 0);
        float value;
        assert_ok(run(end, finish_graph(graph, result), (float[]){-1, 5, 0}, 1, &value, &error));
        assert_near(value, 5, 0);
    }
    float values[2];
    assert_ok(run(end, single_operation(ZS_OP_MIN), (float[]){2, NAN, 0, NAN, 3, 0}, 2, values, &error));
    assert_near(values[0], 2, 0);
    assert_near(values[1], 3, 0);
}

// Counts up to x, with the loop on line 7.
static zs_function *counting_loop(void)
{
    zs_graph *graph = zs_graph_create();
    zs_ref limit = zs_graph_input(graph, 0), count = zs_graph_loop_variable(graph, 0);
    graph->line = 7;
    zs_ref loop = zs_graph_loop_begin(graph);
    zs_ref next = ZS_OP2(graph, MIN, ZS_OP2(graph, ADD, count, zs_graph_float(graph, 1)), limit);
    zs_graph_loop_end(graph, loop, ZS_OP2(graph, LT, next, limit), &count, &next, 1);
    return finish_graph(graph, next);
}

static void loops_end_at_the_cap(void **state)
{
    const back_end *end = supported(state);
    zs_error error;
    float longest = end->gpu ? 60000 : ZS_MAX_TURNS, values[2];
    assert_ok(run(end, counting_loop(), (float[]){3, 0, 0, longest, 0, 0}, 2, values, &error));
    assert_near(values[0], 3, 0);
    assert_near(values[1], longest, 0);
    assert_int_not_equal(
        run(end, counting_loop(), (float[]){3, 0, 0, ZS_MAX_TURNS + 1, 0, 0}, 2, values, &error), ZS_OK);
    assert_contains(error.message, "loop");
}

int main(void)
{
    static const char *const names[] = {"baseline",    "AVX2",           "AVX-512",
                                        "native AVX2", "native AVX-512", "Vulkan"};
    back_end ends[] = {{.simd = ZS_SIMD_BASELINE, .native = ZS_NATIVE_NEVER},
                       {.simd = ZS_SIMD_AVX2, .native = ZS_NATIVE_NEVER},
                       {.simd = ZS_SIMD_AVX512, .native = ZS_NATIVE_NEVER},
                       {.simd = ZS_SIMD_AVX2, .native = ZS_NATIVE_ALWAYS},
                       {.simd = ZS_SIMD_AVX512, .native = ZS_NATIVE_ALWAYS},
                       {.on_gpu = true}};
    int failures = 0;
    for (size_t i = 0; i < ZS_COUNT(ends); i++) {
#define ON_BACK_END(test)                                                                                    \
    cmocka_unit_test_prestate_setup_teardown(test, open_back_end, close_back_end, &ends[i])
        const struct CMUnitTest tests[] = {
            ON_BACK_END(operations_match_folding), ON_BACK_END(random_graphs_match_the_baseline),
            ON_BACK_END(min_and_max_ignore_nan), ON_BACK_END(loops_end_at_the_cap)};
        print_message("%s\n", names[i]);
        failures += cmocka_run_group_tests_name(names[i], tests, NULL, NULL);
    }
    return failures;
}

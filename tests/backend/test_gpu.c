#include "backend/gpu.h"
#include "backend/samples.h"
#include "base/vector.h"
#include "support/support.h"

static zs_gpu *gpu;
static zs_pool *pool;
static zs_error error;

static int open_device(void **state)
{
    (void)state;
    assert_ok(zs_gpu_open(false, &gpu, &error));
    assert_ok(zs_pool_create(&(zs_context_options){.threads = 2}, &pool, &error));
    return 0;
}

static int close_device(void **state)
{
    (void)state;
    zs_gpu_close(gpu);
    zs_pool_destroy(pool);
    return 0;
}

static zs_gpu_job job_for(const zs_function *function, const float *inputs, void *outputs, size_t count)
{
    static const uint32_t uniforms[] = {0, 3};
    return (zs_gpu_job){function, uniforms, inputs, 3, outputs, count, NULL, pool, "test"};
}

// A GPU keeps neither the sign of every zero nor a NaN's bits, and may miss a quotient's last place.
static bool agrees(zs_op op, uint32_t got, uint32_t wanted)
{
    if (zs_ops[op].type != ZS_FLOAT)
        return got == wanted;
    float a = zs_bits_float(got), b = zs_bits_float(wanted);
    bool divides = op == ZS_OP_DIV || op == ZS_OP_SQRT || op == ZS_OP_ATAN2;
    return a == b || (isnan(a) && isnan(b)) || (divides && fabsf(a - b) <= 0x1p-23f * fabsf(b));
}

static void each_operation_means_what_it_does_on_the_cpu(void **state)
{
    (void)state;
    enum { COUNT = 5001 };
    zs_function *function = sample_operations();
    float *inputs = sample_inputs(COUNT);
    static uint32_t outputs[COUNT][SAMPLE_OPERATIONS];
    zs_gpu_job job = job_for(function, inputs, outputs, COUNT);
    assert_ok(zs_gpu_run(gpu, &job, &error));
    int wrong = 0;
    for (zs_op op = 0; op < SAMPLE_OPERATIONS; op++)
        for (size_t i = 0; i < COUNT; i++) {
            uint32_t wanted = sample_result(op, &inputs[3 * i]);
            if (!agrees(op, outputs[i][op], wanted) && wrong++ < 40)
                print_error("%s(%.9g, %.9g) is %08x, not %08x\n", zs_ops[op].name, inputs[3 * i],
                            inputs[3 * i + 1], outputs[i][op], wanted);
        }
    assert_int_equal(wrong, 0);
    free(inputs);
    zs_function_destroy(function);
}

static void nested_loops_stream_through_many_chunks(void **state)
{
    (void)state;
    enum { COUNT = 1500003 };
    static float inputs[COUNT][3];
    static uint32_t outputs[COUNT][2];
    for (int i = 0; i < COUNT; i++) {
        inputs[i][0] = (float)(i % 3);
        inputs[i][1] = (float)(i % 7);
    }
    zs_function *function = sample_loops();
    for (uint32_t uniform = 3; uniform < 5; uniform++) {
        zs_gpu_job job = job_for(function, *inputs, outputs, COUNT);
        job.uniforms = (uint32_t[]){0, uniform};
        assert_ok(zs_gpu_run(gpu, &job, &error));
        for (size_t i = 0; i < COUNT; i++) {
            uint32_t wanted[2];
            sample_loops_result(inputs[i], uniform, wanted);
            assert_memory_equal(outputs[i], wanted, sizeof wanted);
        }
    }
    zs_function_destroy(function);
}

static void a_long_loop_is_right_or_an_error(void **state)
{
    (void)state;
    static const float turns[][2] = {
        {1, 60000}, {1, 70000}, {300, 300}, {1, ZS_MAX_TURNS}, {1, ZS_MAX_TURNS + 1}, {1e9f, 1e9f}};
    zs_function *function = sample_loops();
    for (size_t i = 0; i < sizeof turns / sizeof *turns; i++) {
        float inputs[3][3] = {{2, 2}, {turns[i][0], turns[i][1]}, {3, 3}};
        uint32_t outputs[3][2], wanted[2];
        zs_gpu_job job = job_for(function, *inputs, outputs, 3);
        if (zs_gpu_run(gpu, &job, &error) == ZS_OK) {
            assert_true(turns[i][1] <= ZS_MAX_TURNS);
            sample_loops_result(inputs[1], 3, wanted);
            assert_memory_equal(outputs[1], wanted, sizeof wanted);
        } else {
            assert_true(turns[i][1] > ZS_MAX_TURNS || (zs_gpu_is_software(gpu) && i > 0));
            assert_contains(error.message, "loop");
        }
    }
    zs_function_destroy(function);
}

static bool stop_midway(void *user, const char *stage, float fraction)
{
    assert_string_equal(stage, "test");
    *(float *)user = fraction;
    return fraction == 0;
}

static void progress_can_cancel_and_the_device_stays_usable(void **state)
{
    (void)state;
    enum { COUNT = 3000000 };
    static float inputs[COUNT][3];
    static uint32_t outputs[COUNT][2];
    float reached = 0;
    zs_function *function = sample_loops();
    zs_gpu_job job = job_for(function, *inputs, outputs, COUNT);
    assert_ok(
        zs_pool_create(&(zs_context_options){.progress = stop_midway, .user = &reached}, &job.pool, &error));
    assert_int_equal(zs_gpu_run(gpu, &job, &error), ZS_CANCELLED);
    assert_true(reached > 0 && reached < 1);
    zs_pool_destroy(job.pool);

    job = job_for(function, *inputs, outputs[COUNT - 1], 1);
    assert_ok(zs_gpu_run(gpu, &job, &error));
    assert_int_equal(outputs[COUNT - 1][1], 15);
    zs_function_destroy(function);
}

// More of them than the cache holds, twice over, differing in their tables alone.
static void similar_functions_are_told_apart(void **state)
{
    (void)state;
    for (uint32_t i = 0; i < 36; i++) {
        zs_graph *graph = zs_graph_create();
        assert_non_null(graph);
        zs_lookup lookup = zs_graph_add_words(graph, ZS_INT, (uint32_t[]){0, i % 18, 99}, 3);
        zs_ref word = zs_graph_load(graph, &lookup, ZS_OP1(graph, TO_INT, zs_graph_input(graph, 2)));
        zs_function *function;
        assert_ok(zs_graph_close(graph, &word, 1, &function, &error));
        uint32_t output;
        zs_gpu_job job = job_for(function, (float[]){0, 0, 1}, &output, 1);
        assert_ok(zs_gpu_run(gpu, &job, &error));
        assert_int_equal(output, i % 18);
        zs_function_destroy(function);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_operation_means_what_it_does_on_the_cpu),
        cmocka_unit_test(nested_loops_stream_through_many_chunks),
        cmocka_unit_test(a_long_loop_is_right_or_an_error),
        cmocka_unit_test(progress_can_cancel_and_the_device_stays_usable),
        cmocka_unit_test(similar_functions_are_told_apart),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}

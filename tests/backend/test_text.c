#include "backend/samples.h"
#include "backend/text.h"
#include "base/vector.h"
#include "support/support.h"

#include <dlfcn.h>

static zs_error error;

typedef void compiled_fn(const float *p, int factor, uint32_t *results);

static char *text_of(const zs_function *function, zs_dialect dialect)
{
    char names[SAMPLE_OPERATIONS][16], *text;
    const char *outputs[SAMPLE_OPERATIONS];
    for (int i = 0; i < SAMPLE_OPERATIONS; i++) {
        (void)snprintf(names[i], sizeof names[i], "results[%d]", i);
        outputs[i] = names[i];
    }
    bool c = dialect == ZS_DIALECT_C;
    zs_text_frame frame = {.dialect = dialect,
                           .prefix = "sample",
                           .signature = c ? "void sample(const float *p, int factor, uint32_t *results)"
                                          : "void shape(vec3 p, int factor, out uint results[99])",
                           .inputs = WORDS("p[0]", "p[1]", "p[2]"),
                           .uniforms = WORDS("", "factor"),
                           .outputs = outputs};
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    assert_non_null(stream);
    (void)fputs(c ? "#include <math.h>\n#include <stdint.h>\n#include <string.h>\n"
                  : "#version 300 es\nprecision highp float;\nprecision highp int;\nvoid main() {}\n",
                stream);
    assert_ok(zs_function_write(function, &frame, stream, &error));
    assert_int_equal(fclose(stream), 0);
    return text;
}

#define STRICT "-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-Wno-unused-parameter", "-pedantic", "-Werror"

// Takes over the function.
static compiled_fn *compile(zs_function *function, const char *library)
{
    char *text = text_of(function, ZS_DIALECT_GLSL);
    write_text("sample.frag", text);
    free(text);
    check_status(run_program(NULL, WORDS("glslangValidator", "sample.frag")), 0, __FILE__, __LINE__);

    text = text_of(function, ZS_DIALECT_C);
    write_text("sample.c", text);
    free(text);
    zs_function_destroy(function);
    check_status(run_program(NULL, WORDS("c++", STRICT, "-fsyntax-only", "-xc++", "sample.c")), 0, __FILE__,
                 __LINE__);
    check_status(run_program(NULL, WORDS("cc", STRICT, "-std=c99", "-O2", "-shared", "-fPIC", "sample.c",
                                         "-lm", "-o", library)),
                 0, __FILE__, __LINE__);
    void *loaded = dlopen(library, RTLD_NOW);
    assert_non_null(loaded);
    void *symbol = dlsym(loaded, "sample");
    assert_non_null(symbol);
    compiled_fn *sample;
    memcpy(&sample, &symbol, sizeof sample);
    return sample;
}

static void c_gives_the_bits_of_each_operation(void **state)
{
    (void)state;
    enum { COUNT = 5000 };
    compiled_fn *sample = compile(sample_operations(), "./operations.so");
    float *inputs = sample_inputs(COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        uint32_t results[SAMPLE_OPERATIONS];
        sample(&inputs[3 * i], 0, results);
        for (zs_op op = 0; op < SAMPLE_OPERATIONS; op++) {
            uint32_t wanted = sample_result(op, &inputs[3 * i]);
            bool both_nan = zs_ops[op].type == ZS_FLOAT && isnan(zs_bits_float(wanted)) &&
                            isnan(zs_bits_float(results[op]));
            if (results[op] != wanted && !both_nan)
                fail_msg("%s at point %zu is %08x, not %08x", zs_ops[op].name, i, results[op], wanted);
        }
    }
    free(inputs);
}

static void c_runs_loops_tables_and_uniforms(void **state)
{
    (void)state;
    compiled_fn *sample = compile(sample_loops(), "./loops.so");
    for (int i = 0; i < 35; i++) {
        float inputs[3] = {(float)(i % 5), (float)(i % 7)};
        uint32_t results[2], wanted[2];
        sample(inputs, -i, results);
        sample_loops_result(inputs, (uint32_t)-i, wanted);
        assert_memory_equal(results, wanted, sizeof wanted);
    }
}

static void constants_keep_their_bits(void **state)
{
    (void)state;
    static const float numbers[] = {0.1f,           -0.0f,  16777216,   1e10f,
                                    -3.4028235e38f, 1e-45f, 1.0000001f, -INFINITY};
    enum { COUNT = sizeof numbers / sizeof *numbers };
    zs_graph *graph = zs_graph_create();
    assert_non_null(graph);
    zs_ref outputs[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        outputs[i] = ZS_OP1(graph, AS_INT,
                            ZS_OP2(graph, SUB, zs_graph_float(graph, numbers[i]), zs_graph_input(graph, 0)));
    zs_function *function;
    assert_ok(zs_graph_close(graph, outputs, COUNT, &function, &error));
    uint32_t results[COUNT];
    compile(function, "./constants.so")((float[3]){0}, 0, results);
    assert_memory_equal(results, numbers, sizeof numbers);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(c_gives_the_bits_of_each_operation),
        cmocka_unit_test(c_runs_loops_tables_and_uniforms),
        cmocka_unit_test(constants_keep_their_bits),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}

// Prints a hash of the values and the gradients of each operation and of many random functions, which are the
// same on every processor.
#include "support/graphs.h"

#include <inttypes.h>

enum { POINTS = 200, FUNCTIONS = 150 };

static void print_digest(const char *name, int number, zs_function *function, const float *points)
{
    zs_error error;
    float results[5 * POINTS];
    zs_worker *worker = zs_worker_create(ZS_SIMD_AVX512, ZS_NATIVE_ALWAYS);
    zs_program *program = program_of(function), *gradient;
    assert_ok(zs_program_gradient(program, &gradient, &error));
    assert_ok(zs_program_run_rows(program, worker, points, results, POINTS, &error));
    assert_ok(zs_program_run_rows(gradient, worker, points, results + POINTS, POINTS, &error));
    printf("%s %d: %016" PRIx64 "\n", name, number, zs_hash(results, sizeof results, 0));
    zs_program_release(program);
    zs_worker_destroy(worker);
}

int main(void)
{
    uint64_t seed = 1;
    float usual[3 * POINTS], special[3 * POINTS];
    for (size_t i = 0; i < ZS_COUNT(usual); i++) {
        usual[i] = (float)zs_random_between(&seed, -3, 3);
        special[i] = special_floats[zs_random_bits(&seed) % special_float_count];
    }
    for (zs_op op = 0; op < ZS_OP_CONST; op++) {
        print_digest(zs_ops[op].name, 0, single_operation(op), usual);
        print_digest(zs_ops[op].name, 1, single_operation(op), special);
    }
    for (int i = 0; i < FUNCTIONS; i++)
        print_digest("random", i, random_function((uint64_t)i, (graph_kind)(i % 3), 10 + 2 * i), usual);
    return 0;
}

// Functions with known answers, for the back ends that translate a function into another language.
#ifndef ZS_TESTS_BACKEND_SAMPLES_H
#define ZS_TESTS_BACKEND_SAMPLES_H

#include "graph/graph.h"

#define SAMPLE_OPERATIONS ZS_OP_CONST

// Output `op` is that operation on the bits of the three inputs. As a bool, an input is whether it is
// negative.
zs_function *sample_operations(void);

// Three inputs for each of `count` points: awkward numbers in every pair, then random ones. The caller frees
// it.
float *sample_inputs(size_t count);

// What sample_operations() gives.
uint32_t sample_result(zs_op op, const float inputs[3]);

// For whole inputs x and y, x times: y times: (a, b) = (b, a + table[turn % 3] * uniform 1), from (0, 1).
// Each loop turns at least once. The outputs are a and b.
zs_function *sample_loops(void);
void sample_loops_result(const float inputs[3], uint32_t uniform, uint32_t outputs[2]);

#endif

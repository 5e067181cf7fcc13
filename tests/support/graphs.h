// Functions for the tests of the engine, made without the GLSL front end.
#ifndef ZS_TESTS_GRAPHS_H
#define ZS_TESTS_GRAPHS_H

#include "backend/worker.h"
#include "base/memory.h"
#include "base/vector.h"
#include "graph/transform.h"
#include "support.h"

typedef enum graph_kind {
    GRAPH_SOLID,  // sums, products and booleans, never NaN
    GRAPH_SMOOTH, // with every differentiable operation, well conditioned
    GRAPH_WILD,   // everything: poles, NaN, integers, tables and nested loops
} graph_kind;

zs_function *random_function(uint64_t seed, graph_kind kind, int size);

// Finishes the graph with one output and destroys it.
zs_function *finish_graph(zs_graph *graph, zs_ref output);

// One operation on the inputs. Integer operands and results pass as a float's bits, and a bool as 0 or 1.
zs_function *single_operation(zs_op op);

zs_program *program_of(zs_function *function);

// The first output at one point, by folding alone. For functions without loops.
float folded_value(const zs_function *function, const float point[3]);

// Whether the bits are the same, or both are NaN.
bool same_float(float a, float b);

// Values at which operations change their ways.
extern const float special_floats[];
extern const size_t special_float_count;

#endif

// Functions copied into a graph: as they are, differentiated, or bounded. Nodes keep their lines.
#ifndef ZS_GRAPH_TRANSFORM_H
#define ZS_GRAPH_TRANSFORM_H

#include "graph/graph.h"

// `inputs` has a node for each of the function's inputs; NULL keeps them as the graph's own inputs.
void zs_graph_call(zs_graph *graph, const zs_function *function, const zs_ref *inputs, zs_ref *outputs);

// The same, but `copies` takes the new node for each of the function's nodes. Those inside a loop are of no
// use outside it.
void zs_graph_call_mapped(zs_graph *graph, const zs_function *function, const zs_ref *inputs, zs_ref *copies);

// For each of the function's outputs, four nodes: its value and its derivatives in the first three inputs.
// At a crease the derivative is that of one side, and where a square root reaches zero it is zero.
void zs_graph_call_gradient(zs_graph *graph, const zs_function *function, const zs_ref *inputs,
                            zs_ref *outputs);

// What a value can be: any number from `low` to `high`, or NaN if the bool `nan` holds.
// Integers are signed, so for a bool `low` is "may be true" and `high` is "must be true".
typedef struct zs_ref_range {
    zs_ref low, high, nan;
} zs_ref_range;

// Sound bounds on each output, for inputs within the given ranges.
void zs_graph_call_range(zs_graph *graph, const zs_function *function, const zs_ref_range *inputs,
                         zs_ref_range *outputs);

// The rules for one arithmetic node alone, for a back end that strings them together itself.
zs_ref_range zs_graph_node_range(zs_graph *graph, const zs_node *node, const zs_ref_range operands[3]);
zs_ref zs_graph_node_slope(zs_graph *graph, zs_op op, const zs_ref operands[3], const zs_ref slopes[3],
                           zs_ref result);

// The function with its uniforms as constants, and all that they decide folded away.
zs_status zs_function_bind(const zs_function *function, const uint32_t *uniforms, zs_function **bound,
                           zs_error *error);

// The whole of zs_graph_call_gradient(), as a function.
zs_status zs_function_differentiate(const zs_function *function, zs_function **gradient, zs_error *error);

// The same bits from primitive operations alone.
zs_status zs_function_lower(const zs_function *function, zs_function **lowered, zs_error *error);

// Shorter, and the same bits as long as no input exceeds ZS_TAME_INPUT.
zs_status zs_function_lower_tame(const zs_function *function, zs_function **lowered, zs_error *error);

#endif

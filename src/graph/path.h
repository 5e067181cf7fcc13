// Which branches of a function decide its value.
#ifndef ZS_GRAPH_PATH_H
#define ZS_GRAPH_PATH_H

#include "graph/graph.h"

// A node that needs some of its operands where a condition holds, and others where it does not.
typedef struct zs_fork {
    bool exists;
    bool is_choice;     // it takes one operand as it is; otherwise it is a product, which a zero mask decides
    unsigned needed[2]; // where the condition is false, and true: bit k is operand k
} zs_fork;

zs_fork zs_function_fork(const zs_function *function, zs_ref node);

// The fork's condition. `copies` holds the graph's node for each of the function's, and `inputs` those of
// the point, or is NULL for the graph's own. Operands that only rounding tells apart count as equal.
zs_ref zs_graph_fork_condition(zs_graph *graph, const zs_function *function, zs_ref node,
                               const zs_ref *copies, const zs_ref *inputs);

// A float that holds a 24-bit hash of the choices that reach the function's first output. What decides a
// condition does not count, and in a loop each turn's choice is its own.
zs_ref zs_graph_call_path(zs_graph *graph, const zs_function *function, const zs_ref *inputs);

#endif

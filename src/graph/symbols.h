// The notation of notation.h as graph nodes.
#ifndef ZS_GRAPH_SYMBOLS_H
#define ZS_GRAPH_SYMBOLS_H

#include "graph/graph.h"

typedef zs_ref value;

#define APPLY(name, a, b, c) zs_graph_op(graph, ZS_OP_##name, a, b, c)
#define BITS(type, bits) zs_graph_constant(graph, type, bits)

#include "graph/notation.h"

#endif

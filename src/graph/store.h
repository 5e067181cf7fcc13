// How the builder keeps its nodes. For the files of graph/ alone.
#ifndef ZS_GRAPH_STORE_H
#define ZS_GRAPH_STORE_H

#include "graph/graph.h"

typedef struct zs_node_notes {
    zs_bits_range range; // for tame inputs
    uint32_t line;
    zs_ref next; // in its bucket, newest first
} zs_node_notes;

// The node as it is, with no folding: an equal one if there is one, unless it belongs to a loop.
zs_ref zs_graph_store(zs_graph *graph, zs_op op, zs_type type, zs_ref a, zs_ref b, zs_ref c);

#endif

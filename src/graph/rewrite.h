// What the transforms share: a walk that copies a function's nodes into a graph. For graph/ alone.
#ifndef ZS_GRAPH_REWRITE_H
#define ZS_GRAPH_REWRITE_H

#include "graph/transform.h"

typedef struct zs_rewrite {
    zs_graph *graph;
    const zs_function *function;
    uint32_t table_offset, outer_line;
} zs_rewrite;

zs_rewrite zs_rewrite_begin(zs_graph *graph, const zs_function *function);
void zs_rewrite_end(const zs_rewrite *rewrite);

// The function's node of this index. New nodes take its line.
const zs_node *zs_rewrite_visit(const zs_rewrite *rewrite, uint32_t index);

// The node on new operands.
zs_ref zs_rewrite_copy(const zs_rewrite *rewrite, const zs_node *node, const zs_ref args[3]);

// The same, with closer bounds on those operands that are polynomials of one variable.
zs_ref zs_rewrite_copy_confined(const zs_rewrite *rewrite, const zs_node *node, const zs_ref args[3]);

// Zeroed room for `size` bytes a node. Where memory runs out it is NULL, and the graph has failed.
void *zs_rewrite_allocate(zs_graph *graph, const zs_function *function, size_t size);

#endif

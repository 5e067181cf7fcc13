// The builder: nodes sit in a flat array, and fold and are shared as they are made.
//
// No builder call fails by itself. When memory runs out or the graph grows too large, `status` is set, calls
// go on returning valid references, and zs_graph_finish() reports it.
#ifndef ZS_GRAPH_GRAPH_H
#define ZS_GRAPH_GRAPH_H

#include "graph/function.h"

#define ZS_MAX_NODES (1u << 24)

typedef struct zs_graph {
    zs_node *nodes; // moves as the graph grows
    uint32_t count;
    uint32_t line; // given to new nodes; a shared node keeps its first
    // Also fold where only the sign of a zero can change (x + 0, x * 0), and order operands. For front ends;
    // transforms leave it off, so that they keep every bit.
    bool simplify;
    zs_status status;

    struct zs_node_notes *notes;
    uint32_t *buckets;
    uint32_t capacity;
    zs_table *table;
    uint32_t table_capacity; // counts only while no function shares the table
} zs_graph;

// NULL when memory runs out.
zs_graph *zs_graph_create(void);
void zs_graph_destroy(zs_graph *graph);

zs_ref zs_graph_constant(zs_graph *graph, zs_type type, uint32_t bits);
zs_ref zs_graph_float(zs_graph *graph, float value);
zs_ref zs_graph_int(zs_graph *graph, int32_t value);
zs_ref zs_graph_bool(zs_graph *graph, bool value);
zs_ref zs_graph_input(zs_graph *graph, uint32_t number);
zs_ref zs_graph_uniform(zs_graph *graph, zs_type type, uint32_t word);

// Any arithmetic operation. Operands past its arity are ignored.
zs_ref zs_graph_op(zs_graph *graph, zs_op op, zs_ref a, zs_ref b, zs_ref c);

#define ZS_OP1(graph, name, a) zs_graph_op(graph, ZS_OP_##name, a, 0, 0)
#define ZS_OP2(graph, name, a, b) zs_graph_op(graph, ZS_OP_##name, a, b, 0)
#define ZS_OP3(graph, name, a, b, c) zs_graph_op(graph, ZS_OP_##name, a, b, c)

static inline bool zs_graph_is_constant(const zs_graph *graph, zs_ref ref)
{
    return graph->nodes[ref].op == ZS_OP_CONST;
}

// A run of words in the graph's table.
typedef struct zs_lookup {
    zs_type type;
    uint32_t first, count;
    uint32_t least, greatest; // as bits
} zs_lookup;

// Copies at least one word into the table. Floats among them are not NaN.
zs_lookup zs_graph_add_words(zs_graph *graph, zs_type type, const uint32_t *words, uint32_t count);

// Makes another function's words available, and returns the place of its first.
uint32_t zs_graph_adopt_table(zs_graph *graph, zs_table *table);

// The word at `index`, which is clamped to the run.
zs_ref zs_graph_load(zs_graph *graph, const zs_lookup *lookup, zs_ref index);

// A loop is made in this order: a variable for each value that it changes; begin; the body; end.
// The body runs for all points as long as `again` holds for any, so a value that must stay as it was
// when its point left is carried through a SELECT, and `again` never turns true once it is false.
zs_ref zs_graph_loop_variable(zs_graph *graph, zs_ref initial);
zs_ref zs_graph_loop_begin(zs_graph *graph);

// Each of `values` goes in as its variable's next value and comes back as its value after the loop.
// Nothing else that depends on the variables may be used after it.
void zs_graph_loop_end(zs_graph *graph, zs_ref loop, zs_ref again, const zs_ref *variables, zs_ref *values,
                       size_t count);

// A node like `model`, of any operation, on other operands. For transforms, which copy loops piece by piece.
zs_ref zs_graph_copy(zs_graph *graph, const zs_node *model, zs_ref a, zs_ref b, zs_ref c);

// Forgets every node made since the graph had `count` nodes.
void zs_graph_truncate(zs_graph *graph, uint32_t count);

// Keeps what the outputs need. The graph stays usable.
zs_status zs_graph_finish(const zs_graph *graph, const zs_ref *outputs, size_t output_count,
                          zs_function **function, zs_error *error);

// The same, and destroys the graph, which may be NULL for lack of memory.
zs_status zs_graph_close(zs_graph *graph, const zs_ref *outputs, size_t output_count, zs_function **function,
                         zs_error *error);

#endif

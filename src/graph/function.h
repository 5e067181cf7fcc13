// A finished graph: immutable, with no dead nodes, in the order in which it runs.
#ifndef ZS_GRAPH_FUNCTION_H
#define ZS_GRAPH_FUNCTION_H

#include "graph/ops.h"

#include <stdio.h>
#include <zeroset/core.h>

// A loop that turns more often than this for one point is an error.
#define ZS_MAX_TURNS 1000000

// A node's flags hold for inputs up to this size.
#define ZS_TAME_INPUT 0x1p24f

typedef uint32_t zs_ref; // a node's index

enum {
    ZS_NODE_FINITE = 1, // neither it nor an operand is ever NaN or infinite
    ZS_NODE_NEVER_NAN = 2,
    ZS_NODE_RESTS = 4,   // it may be constant over a whole region, as max(x, 0) is
    ZS_NODE_CHOOSES = 8, // over a whole region it may be one of its operands
};

typedef struct zs_node {
    uint8_t op, type;
    uint16_t flags;
    zs_ref arg[3]; // earlier nodes; those past the operation's arity are zero
} zs_node;

// An operand, or `otherwise` past the operation's arity. It takes no branch.
static inline zs_ref zs_node_operand(const zs_node *node, int which, zs_ref otherwise)
{
    const uint32_t present = -(uint32_t)(which < zs_ops[node->op].arity);
    return (node->arg[which] & present) | (otherwise & ~present);
}

// The words that LOAD reads. Shared by reference count, since textures make it large.
typedef struct zs_table {
    _Atomic uint32_t references;
    uint32_t count;
    uint32_t words[];
} zs_table;

typedef struct zs_function {
    zs_node *nodes;  // constants first; what a loop does not change stands before it
    uint32_t *lines; // for each node, as zs_source_locate() reads them; 0 where there is none
    zs_ref *outputs;
    zs_table *table; // or NULL
    uint32_t count, constant_count, output_count;
    uint32_t input_count, uniform_count; // one past the highest that it reads
    bool has_loops, finite;
} zs_function;

// Room for `count` nodes, in one block. NULL when memory runs out.
zs_function *zs_function_allocate(uint32_t count, uint32_t output_count, zs_table *table);

zs_function *zs_function_copy(const zs_function *function);

// Derives the counts and flags from the nodes.
void zs_function_summarize(zs_function *function);

void zs_function_destroy(zs_function *function);

bool zs_function_reads_input(const zs_function *function, uint32_t input);

// Of its nodes and outputs: quick, for a lookup that zs_function_equal() confirms.
uint64_t zs_function_hash(const zs_function *function);

// A hash that takes in the table too. The function may be NULL.
uint64_t zs_function_fingerprint(const zs_function *function, uint64_t seed);

// Lines do not count.
bool zs_function_equal(const zs_function *a, const zs_function *b);

// One line a node, such as "%4 = ADD %2 %3", then "return %4".
void zs_function_print(const zs_function *function, FILE *stream);

// With its words unset. NULL when memory runs out.
zs_table *zs_table_allocate(uint32_t count);
zs_table *zs_table_retain(zs_table *table);
void zs_table_release(zs_table *table);

#endif

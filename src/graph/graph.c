// Storing and sharing nodes, and the pieces of loops.
#include "base/memory.h"
#include "base/vector.h"
#include "graph/store.h"

#define NO_NODE UINT32_MAX

static uint32_t *bucket_of(const zs_graph *graph, const zs_node *node)
{
    uint64_t key = (node->arg[0] + ((uint64_t)node->arg[1] << 32)) * 0x9e3779b97f4a7c15u;
    key = ((key >> 29) + node->arg[2] * 1021ull + node->op * 4ull + node->type) * 0x9e3779b97f4a7c15u;
    return &graph->buckets[key >> 32 & (graph->capacity - 1)];
}

static void link_node(zs_graph *graph, zs_ref ref)
{
    uint32_t *bucket = bucket_of(graph, &graph->nodes[ref]);
    graph->notes[ref].next = *bucket;
    *bucket = ref;
}

static zs_status grow(zs_graph *graph)
{
    if (graph->capacity >= ZS_MAX_NODES)
        return ZS_BAD_INPUT;
    uint32_t capacity = graph->capacity ? graph->capacity * 2 : 256;
    zs_node *nodes = realloc(graph->nodes, capacity * sizeof *nodes);
    if (nodes)
        graph->nodes = nodes;
    zs_node_notes *notes = realloc(graph->notes, capacity * sizeof *notes);
    if (notes)
        graph->notes = notes;
    uint32_t *buckets = realloc(graph->buckets, capacity * sizeof *buckets);
    if (buckets)
        graph->buckets = buckets;
    if (!nodes || !notes || !buckets)
        return ZS_NO_MEMORY;
    graph->capacity = capacity;
    memset(buckets, 0xff, capacity * sizeof *buckets);
    for (zs_ref ref = 0; ref < graph->count; ref++)
        link_node(graph, ref);
    return ZS_OK;
}

zs_graph *zs_graph_create(void)
{
    zs_graph *graph = calloc(1, sizeof *graph);
    if (!graph || grow(graph) != ZS_OK) {
        zs_graph_destroy(graph);
        return NULL;
    }
    zs_graph_float(graph, 0); // node 0: what unused operands and failed calls refer to
    return graph;
}

void zs_graph_destroy(zs_graph *graph)
{
    if (!graph)
        return;
    free(graph->nodes);
    free(graph->notes);
    free(graph->buckets);
    zs_table_release(graph->table);
    free(graph);
}

void zs_graph_truncate(zs_graph *graph, uint32_t count)
{
    while (graph->count > count) {
        zs_ref ref = --graph->count;
        *bucket_of(graph, &graph->nodes[ref]) = graph->notes[ref].next;
    }
}

static zs_bits_range static_range(const zs_graph *graph, const zs_node *node)
{
    if (node->op == ZS_OP_CONST) {
        if (node->type == ZS_FLOAT && isnan(zs_bits_float(node->arg[0])))
            return (zs_bits_range){zs_float_bits(INFINITY), zs_float_bits(-INFINITY), true};
        return (zs_bits_range){node->arg[0], node->arg[0], false};
    }
    if (node->op == ZS_OP_INPUT)
        return (zs_bits_range){zs_float_bits(-ZS_TAME_INPUT), zs_float_bits(ZS_TAME_INPUT), false};
    zs_bits_range operands[3];
    for (int i = 0; i < 3; i++)
        operands[i] = graph->notes[i < zs_ops[node->op].arity ? node->arg[i] : 0].range;
    if (node->op == ZS_OP_LOAD)
        return (zs_bits_range){operands[1].low, operands[2].high, false};
    return zs_op_range(node->op, node->type, operands);
}

static bool is_finite(const zs_graph *graph, zs_ref ref)
{
    const zs_bits_range *range = &graph->notes[ref].range;
    return graph->nodes[ref].type != ZS_FLOAT ||
           (!range->nan && isfinite(zs_bits_float(range->low)) && isfinite(zs_bits_float(range->high)));
}

// Besides MIN, MAX and SELECT, a sum chooses where a term rests at 0, and a product or a MIX where a factor
// rests at 0 or 1. That is what prunes a smooth union.
static unsigned choice_flags(const zs_graph *graph, const zs_node *node)
{
    int arity = zs_ops[node->op].arity, resting = 0, constant = 0;
    for (int i = 0; i < arity; i++) {
        resting += (graph->nodes[node->arg[i]].flags & ZS_NODE_RESTS) != 0;
        constant += zs_graph_is_constant(graph, node->arg[i]);
    }
    if (node->op == ZS_OP_MIN || node->op == ZS_OP_MAX || node->op == ZS_OP_SELECT)
        return ZS_NODE_CHOOSES | (resting + constant > 0 ? ZS_NODE_RESTS : 0);
    if (node->op == ZS_OP_MIX && graph->nodes[node->arg[2]].flags & ZS_NODE_RESTS)
        return ZS_NODE_CHOOSES | (resting + constant > 1 ? ZS_NODE_RESTS : 0);
    if (!resting || node->type != ZS_FLOAT || node->op == ZS_OP_MIX)
        return 0;
    bool rests = resting + constant == arity || node->op == ZS_OP_MUL;
    return (rests ? ZS_NODE_RESTS : 0) | (zs_op_has_identity(node->op) && !constant ? ZS_NODE_CHOOSES : 0);
}

zs_ref zs_graph_store(zs_graph *graph, zs_op op, zs_type type, zs_ref a, zs_ref b, zs_ref c)
{
    zs_node node = {(uint8_t)op, (uint8_t)type, 0, {a, b, c}};
    if (op != ZS_OP_PHI && op != ZS_OP_LOOP)
        for (zs_ref ref = *bucket_of(graph, &node); ref != NO_NODE; ref = graph->notes[ref].next) {
            const zs_node *other = &graph->nodes[ref];
            if (other->op == op && other->type == type && !memcmp(other->arg, node.arg, sizeof node.arg))
                return ref;
        }
    if (graph->status == ZS_OK && graph->count == graph->capacity)
        graph->status = grow(graph);
    if (graph->status != ZS_OK)
        return 0;

    zs_ref ref = graph->count++;
    graph->nodes[ref] = node;
    graph->notes[ref] = (zs_node_notes){static_range(graph, &node), graph->line, NO_NODE};
    link_node(graph, ref);
    bool finite = is_finite(graph, ref);
    for (int i = 0; i < zs_ops[op].arity && i < 3; i++)
        finite &= is_finite(graph, node.arg[i]);
    graph->nodes[ref].flags =
        (uint16_t)((finite ? ZS_NODE_FINITE : 0) | (graph->notes[ref].range.nan ? 0 : ZS_NODE_NEVER_NAN) |
                   choice_flags(graph, &node));
    return ref;
}

zs_ref zs_graph_constant(zs_graph *graph, zs_type type, uint32_t bits)
{
    return zs_graph_store(graph, ZS_OP_CONST, type, type == ZS_BOOL && bits ? UINT32_MAX : bits, 0, 0);
}

zs_ref zs_graph_float(zs_graph *graph, float value)
{
    return zs_graph_constant(graph, ZS_FLOAT, zs_float_bits(value));
}

zs_ref zs_graph_int(zs_graph *graph, int32_t value)
{
    return zs_graph_constant(graph, ZS_INT, (uint32_t)value);
}

zs_ref zs_graph_bool(zs_graph *graph, bool value)
{
    return zs_graph_constant(graph, ZS_BOOL, value);
}

zs_ref zs_graph_input(zs_graph *graph, uint32_t number)
{
    return zs_graph_store(graph, ZS_OP_INPUT, ZS_FLOAT, number, 0, 0);
}

zs_ref zs_graph_uniform(zs_graph *graph, zs_type type, uint32_t word)
{
    return zs_graph_store(graph, ZS_OP_UNIFORM, type, word, 0, 0);
}

zs_ref zs_graph_loop_variable(zs_graph *graph, zs_ref initial)
{
    return zs_graph_store(graph, ZS_OP_PHI, graph->nodes[initial].type, initial, 0, 0);
}

zs_ref zs_graph_loop_begin(zs_graph *graph)
{
    return zs_graph_store(graph, ZS_OP_LOOP, ZS_BOOL, 0, 0, 0);
}

// The CARRY nodes overwrite the variables one after another, so what they and the REPEAT read is copied
// first.
static zs_ref detach(zs_graph *graph, zs_ref ref)
{
    const zs_node *node = &graph->nodes[ref];
    return node->op == ZS_OP_PHI ? zs_graph_store(graph, ZS_OP_COPY, node->type, ref, 0, 0) : ref;
}

zs_ref zs_graph_copy(zs_graph *graph, const zs_node *model, zs_ref a, zs_ref b, zs_ref c)
{
    zs_op op = model->op;
    zs_type type = graph->nodes[a].type;
    switch (op) {
        ZS_ARITHMETIC_OPS(ZS_OP_CASE) break;
    case ZS_OP_CONST:
    case ZS_OP_INPUT:
    case ZS_OP_UNIFORM: return zs_graph_store(graph, op, model->type, model->arg[0], 0, 0);
    case ZS_OP_LOAD:
        if (graph->status == ZS_OK && zs_graph_is_constant(graph, a))
            return zs_graph_constant(graph, model->type, graph->table->words[graph->nodes[a].arg[0]]);
        return zs_graph_store(graph, op, model->type, a, b, c);
    case ZS_OP_COPY: return a;
    case ZS_OP_PHI: return zs_graph_loop_variable(graph, a);
    case ZS_OP_LOOP: return zs_graph_loop_begin(graph);
    case ZS_OP_CARRY: return zs_graph_store(graph, op, type, a, detach(graph, b), 0);
    case ZS_OP_REPEAT: return zs_graph_store(graph, op, ZS_BOOL, detach(graph, a), b, 0);
    case ZS_OP_EXIT: return zs_graph_store(graph, op, type, a, b, 0);
    }
    return zs_graph_op(graph, op, a, b, c);
}

void zs_graph_loop_end(zs_graph *graph, zs_ref loop, zs_ref again, const zs_ref *variables, zs_ref *values,
                       size_t count)
{
    for (size_t i = 0; i < count; i++)
        zs_graph_copy(graph, &(zs_node){.op = ZS_OP_CARRY}, variables[i], values[i], 0);
    zs_ref repeat = zs_graph_copy(graph, &(zs_node){.op = ZS_OP_REPEAT}, again, loop, 0);
    for (size_t i = 0; i < count; i++)
        values[i] = zs_graph_copy(graph, &(zs_node){.op = ZS_OP_EXIT}, variables[i], repeat, 0);
}

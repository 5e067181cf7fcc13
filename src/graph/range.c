// Interval bounds as graph nodes, for back ends that run plain arithmetic only.
#include "base/memory.h"
#include "graph/rewrite.h"
#include "graph/symbols.h"

// After symbols.h, whose notation it uses.
#include "graph/ranges.h"

// A LOOP's entry holds the new LOOP in `low` and its count of turns in `high`.
static range begin_loop(zs_graph *graph)
{
    zs_ref turns = zs_graph_loop_variable(graph, INTEGER(1));
    return BETWEEN(zs_graph_loop_begin(graph), turns);
}

// A REPEAT's entry holds the new REPEAT in `low`, and in `high` whether the loop was cut short.
static range end_loop(zs_graph *graph, range again, range loop)
{
    zs_ref turns = IADD(loop.high, INTEGER(1));
    zs_graph_loop_end(graph, loop.low, AND(again.low, ILT(loop.high, INTEGER(MAX_RANGE_TURNS))), &loop.high,
                      &turns, 1);
    return BETWEEN(graph->nodes[turns].arg[1], ILT(INTEGER(MAX_RANGE_TURNS), turns));
}

static range copy_each(zs_graph *graph, const zs_node *node, range a, range b)
{
    return (range){zs_graph_copy(graph, node, a.low, b.low, 0), zs_graph_copy(graph, node, a.high, b.high, 0),
                   node->type == ZS_FLOAT ? zs_graph_copy(graph, node, a.nan, b.nan, 0) : NEVER};
}

static range bound_node(const zs_rewrite *rewrite, const zs_node *node, const range in[3])
{
    zs_graph *graph = rewrite->graph;
    bool finite = node->flags & ZS_NODE_FINITE;
    switch ((zs_op)node->op) {
#define BOUND(name, arity, table_type)                                                                       \
    case ZS_OP_##name: return range_##name(graph, finite, node->type, in[0], in[1], in[2]);
        ZS_ARITHMETIC_OPS(BOUND)
    case ZS_OP_CONST:
    case ZS_OP_INPUT:
    case ZS_OP_UNIFORM: break;
    case ZS_OP_LOAD: {
        zs_ref word = zs_rewrite_copy(rewrite, node, (zs_ref[]){in[0].low, in[1].low, in[2].low});
        return load_range(graph, in[0], word, in[1].low, in[2].low);
    }
    case ZS_OP_COPY:
    case ZS_OP_PHI:
    case ZS_OP_CARRY: return copy_each(graph, node, in[0], in[1]);
    case ZS_OP_LOOP: return begin_loop(graph);
    case ZS_OP_REPEAT: return end_loop(graph, in[0], in[1]);
    case ZS_OP_EXIT: {
        range last = copy_each(graph, node, in[0], (range){in[1].low, in[1].low, in[1].low});
        return either(graph, in[1].high, anything(graph, node->type), last);
    }
    }
    return exactly(graph, node->type, zs_graph_copy(graph, node, 0, 0, 0));
}

zs_ref_range zs_graph_node_range(zs_graph *graph, const zs_node *node, const zs_ref_range operands[3])
{
    range in[3];
    for (int k = 0; k < 3; k++)
        in[k] = (range){operands[k].low, operands[k].high,
                        node->flags & ZS_NODE_FINITE ? NEVER : operands[k].nan};
    range out = bound_node(&(zs_rewrite){.graph = graph}, node, in);
    return (zs_ref_range){out.low, out.high, out.nan};
}

static zs_ref is_tame(zs_graph *graph, zs_ref_range input)
{
    return AND(LE(magnitude(graph, (range){input.low, input.high, input.nan}), NUMBER(ZS_TAME_INPUT)),
               NOT(input.nan));
}

void zs_graph_call_range(zs_graph *graph, const zs_function *function, const zs_ref_range *inputs,
                         zs_ref_range *outputs)
{
    range *ranges = zs_rewrite_allocate(graph, function, sizeof *ranges);
    zs_rewrite rewrite = zs_rewrite_begin(graph, function);
    // The short rules need tame inputs, so for others the answer is "anything".
    zs_ref tame = ALWAYS;
    for (uint32_t i = 0; ranges && i < function->count; i++) {
        const zs_node *node = zs_rewrite_visit(&rewrite, i);
        if (node->op == ZS_OP_INPUT) {
            zs_ref_range input = inputs[node->arg[0]];
            tame = AND(tame, is_tame(graph, input));
            ranges[i] = BETWEEN(input.low, input.high);
            continue;
        }
        range in[3] = {0};
        for (int k = 0; k < zs_ops[node->op].arity; k++)
            in[k] = ranges[node->arg[k]];
        ranges[i] = bound_node(&rewrite, node, in);
    }
    zs_rewrite_end(&rewrite);
    for (uint32_t i = 0; i < function->output_count; i++) {
        zs_ref output = function->outputs[i];
        range out = anything(graph, function->nodes[output].type);
        if (ranges)
            out = either(graph, tame, ranges[output], out);
        outputs[i] = (zs_ref_range){out.low, out.high, out.nan};
    }
    free(ranges);
}

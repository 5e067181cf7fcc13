// Intervals overrate a polynomial, since they take each use of its variable apart: for f from 0 to 1, they
// let the f * f * (3 - 2 * f) of every noise function reach 3. Where that variable has a short range, the
// polynomial is bounded piece by piece here, once, and a CONFINE node passes the result on.
#include "base/memory.h"
#include "base/vector.h"
#include "graph/rewrite.h"
#include "graph/store.h"

#define LONGEST_RANGE 1e4f
#define WORTHWHILE 0.8f // of the range that intervals give

enum { MAX_STEPS = 24, PIECES = 64 };

// In an order in which they can run. A step's operands are earlier steps.
typedef struct polynomial {
    zs_node steps[MAX_STEPS];
    uint32_t count, uses;
    zs_ref variable;
} polynomial;

static float length_of(zs_bits_range range)
{
    return zs_bits_float(range.high) - zs_bits_float(range.low);
}

static bool has_short_range(const zs_graph *graph, zs_ref ref)
{
    const zs_node *node = &graph->nodes[ref], *inner = &graph->nodes[node->arg[0]];
    const bool clamps = ((node->op == ZS_OP_MIN && inner->op == ZS_OP_MAX) ||
                         (node->op == ZS_OP_MAX && inner->op == ZS_OP_MIN)) &&
                        zs_graph_is_constant(graph, node->arg[1]) &&
                        zs_graph_is_constant(graph, inner->arg[1]);
    return clamps || node->op == ZS_OP_FRACT || node->op == ZS_OP_SIN || node->op == ZS_OP_COS;
}

// The graph's own ranges hold only where the point is tame, and a CONFINE must hold everywhere.
static zs_bits_range range_anywhere(const zs_graph *graph, zs_ref ref)
{
    const zs_node *node = &graph->nodes[ref];
    zs_bits_range operands[3] = {{zs_float_bits(-INFINITY), zs_float_bits(INFINITY), true}};
    if (node->op == ZS_OP_MIN || node->op == ZS_OP_MAX) {
        const zs_node *inner = &graph->nodes[node->arg[0]];
        operands[1] = graph->notes[inner->arg[1]].range;
        operands[0] = zs_op_range(inner->op, ZS_FLOAT, operands);
        operands[1] = graph->notes[node->arg[1]].range;
    }
    return zs_op_range(node->op, ZS_FLOAT, operands);
}

static bool is_step(const zs_graph *graph, zs_ref ref)
{
    const zs_op op = graph->nodes[ref].op;
    return (op == ZS_OP_ADD || op == ZS_OP_SUB || op == ZS_OP_MUL || op == ZS_OP_NEG || op == ZS_OP_SQUARE ||
            op == ZS_OP_FMA) &&
           length_of(graph->notes[ref].range) < LONGEST_RANGE;
}

// False if there is a second variable, or too much.
static bool gather(const zs_graph *graph, zs_ref ref, int depth, polynomial *p)
{
    zs_node step = graph->nodes[ref];
    if (step.op != ZS_OP_CONST && (depth == MAX_STEPS || !is_step(graph, ref))) {
        if (p->uses++ && p->variable != ref)
            return false;
        p->variable = ref;
        step = (zs_node){.op = ZS_OP_INPUT};
    }
    for (int k = 0; k < zs_ops[step.op].arity; k++) {
        if (!gather(graph, step.arg[k], depth + 1, p))
            return false;
        step.arg[k] = p->count - 1;
    }
    if (p->count == MAX_STEPS)
        return false;
    p->steps[p->count++] = step;
    return true;
}

static bool is_polynomial(const zs_graph *graph, zs_ref ref, polynomial *p)
{
    p->count = p->uses = 0;
    return is_step(graph, ref) && gather(graph, ref, 0, p) && p->uses > 1 &&
           has_short_range(graph, p->variable);
}

static zs_bits_range bound_piece(const polynomial *p, float low, float high)
{
    zs_bits_range ranges[MAX_STEPS] = {0};
    for (uint32_t i = 0; i < p->count; i++) {
        const zs_node *step = &p->steps[i];
        if (step->op == ZS_OP_CONST)
            ranges[i] = (zs_bits_range){step->arg[0], step->arg[0], false};
        else if (step->op == ZS_OP_INPUT)
            ranges[i] = (zs_bits_range){zs_float_bits(low), zs_float_bits(high), false};
        else
            ranges[i] = zs_op_range(
                step->op, ZS_FLOAT,
                (zs_bits_range[]){ranges[step->arg[0]], ranges[step->arg[1]], ranges[step->arg[2]]});
    }
    return ranges[p->count - 1];
}

static zs_ref confined(zs_graph *graph, zs_ref ref)
{
    polynomial p;
    if (!is_polynomial(graph, ref, &p))
        return ref;
    const zs_bits_range whole = range_anywhere(graph, p.variable);
    if (!(length_of(whole) < INFINITY))
        return ref;
    float from = zs_bits_float(whole.low), low = INFINITY, high = -INFINITY;
    for (int piece = PIECES - 1; piece >= 0; piece--) {
        const float to = fmaxf(zs_bits_float(whole.high) - length_of(whole) * (float)piece / PIECES, from);
        const zs_bits_range range = bound_piece(&p, from, to);
        low = fminf(low, zs_bits_float(range.low));
        high = fmaxf(high, zs_bits_float(range.high));
        from = to;
    }
    if (!(high - low < WORTHWHILE * length_of(graph->notes[ref].range)))
        return ref;
    const zs_ref least = zs_graph_float(graph, low);
    return ZS_OP3(graph, CONFINE, ref, least, zs_graph_float(graph, high));
}

zs_ref zs_rewrite_copy_confined(const zs_rewrite *rewrite, const zs_node *node, const zs_ref args[3])
{
    zs_graph *graph = rewrite->graph;
    const zs_ref plain = zs_rewrite_copy(rewrite, node, args);
    polynomial p;
    if (node->op >= ZS_OP_CONST || node->op == ZS_OP_CONFINE || is_polynomial(graph, plain, &p))
        return plain;
    zs_ref closer[3] = {0};
    for (int k = 0; k < zs_ops[node->op].arity; k++)
        closer[k] = confined(graph, args[k]);
    return memcmp(closer, args, sizeof closer) ? zs_rewrite_copy(rewrite, node, closer) : plain;
}

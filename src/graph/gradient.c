// Forward differentiation. Derivatives that are known to be zero cost nothing.
#include "base/memory.h"
#include "graph/rewrite.h"
#include "graph/symbols.h"

enum { ZERO = 0 }; // the graph's node 0

typedef struct dual {
    zs_ref value, slope[3];
} dual;

static zs_ref product(zs_graph *graph, zs_ref slope, zs_ref factor)
{
    return slope == ZERO ? ZERO : MUL(slope, factor);
}

static zs_ref sum(zs_graph *graph, zs_ref a, zs_ref b)
{
    if (a == ZERO || b == ZERO)
        return a == ZERO ? b : a;
    return ADD(a, b);
}

static zs_ref negated(zs_graph *graph, zs_ref slope)
{
    return slope == ZERO ? ZERO : NEG(slope);
}

static zs_ref add_product(zs_graph *graph, zs_ref total, zs_ref slope, zs_ref factor)
{
    if (slope == ZERO || total == ZERO)
        return sum(graph, total, product(graph, slope, factor));
    return FMA(slope, factor, total);
}

// Zero at the pole, where length(0) would otherwise turn every gradient that passes through it into NaN.
static zs_ref over(zs_graph *graph, float numerator, zs_ref divisor)
{
    return SELECT(LT(divisor, NUMBER(FLT_MIN)), ZERO,
                  DIV(NUMBER(numerator), GREATER(NUMBER(FLT_MIN), divisor)));
}

// Ties count `a` as slightly less in both MIN and MAX, so that the two halves of a box's distance agree.
// Comparing with the result covers NaN operands too.
static zs_ref takes_first(zs_graph *graph, zs_op op, zs_ref a, zs_ref b, zs_ref result)
{
    return op == ZS_OP_MIN || op == ZS_OP_LESSER ? EQ(a, result) : NOT(EQ(b, result));
}

// The builder shares the factors among a node's three derivatives.
zs_ref zs_graph_node_slope(zs_graph *graph, zs_op op, const zs_ref operands[3], const zs_ref slopes[3],
                           zs_ref result)
{
    zs_ref a = operands[0], b = operands[1], da = slopes[0], db = slopes[1], dc = slopes[2];
    switch (op) {
    case ZS_OP_NEG: return NEG(da);
    case ZS_OP_ABS: return MUL(da, SELECT(LT(a, ZERO), NUMBER(-1), NUMBER(1)));
    case ZS_OP_SQUARE: return MUL(da, ADD(a, a));
    case ZS_OP_SQRT: return MUL(da, over(graph, 0.5f, result));
    case ZS_OP_ADD: return sum(graph, da, db);
    case ZS_OP_SUB: return sum(graph, da, negated(graph, db));
    case ZS_OP_MUL:
    case ZS_OP_FMA: return add_product(graph, add_product(graph, dc, da, b), db, a);
    case ZS_OP_SQUARE_ADD: return add_product(graph, db, da, ADD(a, a));
    case ZS_OP_DIV: return MUL(add_product(graph, da, db, NEG(result)), DIV(NUMBER(1), b));
    case ZS_OP_LESSER:
    case ZS_OP_GREATER:
    case ZS_OP_MIN:
    case ZS_OP_MAX: return SELECT(takes_first(graph, op, a, b, result), da, db);
    case ZS_OP_SELECT: return SELECT(a, db, dc);
    case ZS_OP_CONFINE:
    case ZS_OP_FRACT: return da;
    case ZS_OP_MIX:
        return add_product(graph,
                           add_product(graph, product(graph, dc, SUB(b, a)), da, SUB(NUMBER(1), operands[2])),
                           db, operands[2]);
    case ZS_OP_MOD: return add_product(graph, da, db, NEG(FLOOR(DIV(a, b))));
    case ZS_OP_SIN: return MUL(da, APPLY1(COS, a));
    case ZS_OP_COS: return MUL(da, NEG(APPLY1(SIN, a)));
    case ZS_OP_EXP2: return MUL(da, MUL(result, NUMBER((float)M_LN2)));
    case ZS_OP_LOG2: return MUL(da, over(graph, (float)M_LOG2E, a));
    case ZS_OP_ATAN2:
        return MUL(add_product(graph, product(graph, da, b), db, NEG(a)),
                   over(graph, 1, FMA(a, a, SQUARE(b))));
    // clang-format off
    case ZS_OP_FLOOR: case ZS_OP_ROUND: case ZS_OP_TRUNC: case ZS_OP_LT: case ZS_OP_LE: case ZS_OP_EQ:
    case ZS_OP_NOT: case ZS_OP_AND: case ZS_OP_OR: case ZS_OP_IADD: case ZS_OP_ISUB: case ZS_OP_IMUL:
    case ZS_OP_IMIN: case ZS_OP_IMAX: case ZS_OP_ILT: case ZS_OP_IEQ: case ZS_OP_BIT_AND: case ZS_OP_BIT_OR:
    case ZS_OP_BIT_XOR: case ZS_OP_SHL: case ZS_OP_SHR: case ZS_OP_SAR: case ZS_OP_TO_INT: case ZS_OP_TO_FLOAT:
    case ZS_OP_AS_INT: case ZS_OP_AS_FLOAT: case ZS_OP_TO_UINT: case ZS_OP_UINT_TO_FLOAT: case ZS_OP_UDIV:
    ZS_STRUCTURE_OPS(ZS_OP_CASE) break;
        // clang-format on
    }
    return ZERO;
}

static bool passes_through(const zs_node *node)
{
    return node->op == ZS_OP_PHI || node->op == ZS_OP_COPY || node->op == ZS_OP_CARRY ||
           node->op == ZS_OP_EXIT;
}

static dual differentiate(const zs_rewrite *rewrite, const zs_node *node, const dual in[3])
{
    zs_graph *graph = rewrite->graph;
    const zs_ref operands[] = {in[0].value, in[1].value, in[2].value};
    dual out = {.value = zs_rewrite_copy(rewrite, node, operands)};
    for (int axis = 0; axis < 3 && node->type == ZS_FLOAT; axis++) {
        const zs_ref slopes[] = {in[0].slope[axis], in[1].slope[axis], in[2].slope[axis]};
        if (passes_through(node))
            out.slope[axis] =
                zs_graph_copy(graph, node, slopes[0], node->op == ZS_OP_EXIT ? operands[1] : slopes[1], 0);
        else if (slopes[0] != ZERO || slopes[1] != ZERO || slopes[2] != ZERO)
            out.slope[axis] = zs_graph_node_slope(graph, node->op, operands, slopes, out.value);
    }
    return out;
}

void zs_graph_call_gradient(zs_graph *graph, const zs_function *function, const zs_ref *inputs,
                            zs_ref *outputs)
{
    dual *duals = zs_rewrite_allocate(graph, function, sizeof *duals);
    zs_rewrite rewrite = zs_rewrite_begin(graph, function);
    for (uint32_t i = 0; duals && i < function->count; i++) {
        const zs_node *node = zs_rewrite_visit(&rewrite, i);
        if (node->op == ZS_OP_INPUT) {
            duals[i].value = inputs ? inputs[node->arg[0]] : zs_graph_input(graph, node->arg[0]);
            if (node->arg[0] < 3)
                duals[i].slope[node->arg[0]] = NUMBER(1);
            continue;
        }
        dual in[3] = {0};
        for (int k = 0; k < zs_ops[node->op].arity; k++)
            in[k] = duals[node->arg[k]];
        duals[i] = differentiate(&rewrite, node, in);
    }
    zs_rewrite_end(&rewrite);
    for (size_t i = 0; i < function->output_count; i++)
        memcpy(outputs + 4 * i, duals ? &duals[function->outputs[i]] : &(dual){0}, sizeof(dual));
    free(duals);
}

// What the builder folds as nodes are made. Each rule keeps every bit, unless it asks for `simplify`.
#include "base/vector.h"
#include "graph/store.h"

#define UNFOLDED UINT32_MAX

static bool is(const zs_graph *graph, zs_ref ref, zs_op op)
{
    return graph->nodes[ref].op == op;
}

static zs_ref operand(const zs_graph *graph, zs_ref ref, int which)
{
    return graph->nodes[ref].arg[which];
}

static bool has_bits(const zs_graph *graph, zs_ref ref, uint32_t bits)
{
    return is(graph, ref, ZS_OP_CONST) && operand(graph, ref, 0) == bits;
}

static bool equals(const zs_graph *graph, zs_ref ref, float number)
{
    return is(graph, ref, ZS_OP_CONST) && zs_bits_float(operand(graph, ref, 0)) == number;
}

static bool is_finite(const zs_graph *graph, zs_ref ref)
{
    return graph->nodes[ref].flags & ZS_NODE_FINITE;
}

static bool are_opposite(const zs_graph *graph, zs_ref a, zs_ref b)
{
    return (is(graph, a, ZS_OP_NOT) && operand(graph, a, 0) == b) ||
           (is(graph, b, ZS_OP_NOT) && operand(graph, b, 0) == a);
}

// Through at most `depth` selections, as sign() has two.
static bool gives_constants(const zs_graph *graph, zs_ref ref, int depth)
{
    return is(graph, ref, ZS_OP_CONST) ||
           (depth > 0 && is(graph, ref, ZS_OP_SELECT) && is(graph, operand(graph, ref, 1), ZS_OP_CONST) &&
            gives_constants(graph, operand(graph, ref, 2), depth - 1));
}

// A mask is 1 where a condition holds and 0 elsewhere, as step() gives.
static bool is_mask(const zs_graph *graph, zs_ref ref)
{
    if (!is(graph, ref, ZS_OP_SELECT) || !gives_constants(graph, ref, 1))
        return false;
    uint32_t yes = operand(graph, operand(graph, ref, 1), 0), no = operand(graph, operand(graph, ref, 2), 0);
    return (yes == 0 || no == 0) && (yes | no) == zs_float_bits(1);
}

static zs_ref mask_condition(zs_graph *graph, zs_ref mask)
{
    zs_ref condition = operand(graph, mask, 0);
    return has_bits(graph, operand(graph, mask, 1), 0) ? ZS_OP1(graph, NOT, condition) : condition;
}

// A product of masks is one condition, which prunes and which `plot` can name.
static zs_ref join_masks(zs_graph *graph, zs_op logic, zs_ref a, zs_ref b)
{
    zs_ref first = mask_condition(graph, a), second = mask_condition(graph, b),
           one = zs_graph_float(graph, 1);
    return ZS_OP3(graph, SELECT, zs_graph_op(graph, logic, first, second, 0), one, zs_graph_float(graph, 0));
}

static zs_ref fold_sign(zs_graph *graph, zs_op op, zs_ref a)
{
    if ((op == ZS_OP_NEG || op == ZS_OP_NOT) && is(graph, a, op))
        return operand(graph, a, 0);
    if ((op == ZS_OP_ABS || op == ZS_OP_SQUARE) && (is(graph, a, ZS_OP_NEG) || is(graph, a, ZS_OP_ABS)))
        return zs_graph_op(graph, op, operand(graph, a, 0), 0, 0);
    if (op == ZS_OP_NEG && graph->simplify && is(graph, a, ZS_OP_SUB))
        return ZS_OP2(graph, SUB, operand(graph, a, 1), operand(graph, a, 0));
    if (op == ZS_OP_NEG && graph->simplify && is(graph, a, ZS_OP_ADD) &&
        is(graph, operand(graph, a, 1), ZS_OP_CONST)) {
        zs_ref opposite = ZS_OP1(graph, NEG, operand(graph, a, 1));
        return ZS_OP2(graph, SUB, opposite, operand(graph, a, 0));
    }
    if ((op == ZS_OP_AS_INT && is(graph, a, ZS_OP_AS_FLOAT)) ||
        (op == ZS_OP_AS_FLOAT && is(graph, a, ZS_OP_AS_INT)))
        return operand(graph, a, 0);
    return UNFOLDED;
}

static zs_ref fold_sum(zs_graph *graph, zs_op op, zs_ref a, zs_ref b)
{
    if (graph->simplify && equals(graph, b, 0))
        return a;
    if (is(graph, b, ZS_OP_NEG))
        return zs_graph_op(graph, op == ZS_OP_ADD ? ZS_OP_SUB : ZS_OP_ADD, a, operand(graph, b, 0), 0);
    if (op == ZS_OP_ADD && is(graph, a, ZS_OP_NEG))
        return ZS_OP2(graph, SUB, b, operand(graph, a, 0));
    if (op == ZS_OP_SUB && graph->simplify && equals(graph, a, 0))
        return ZS_OP1(graph, NEG, b);
    if (op == ZS_OP_SUB && graph->simplify && is(graph, b, ZS_OP_FLOOR) && operand(graph, b, 0) == a)
        return ZS_OP1(graph, FRACT, a);
    if (op == ZS_OP_SUB && graph->simplify && a == b && is_finite(graph, a))
        return zs_graph_float(graph, 0);
    return UNFOLDED;
}

static zs_ref fold_product(zs_graph *graph, zs_ref a, zs_ref b)
{
    if (equals(graph, b, 1))
        return a;
    if (equals(graph, b, -1))
        return ZS_OP1(graph, NEG, a);
    if (is_mask(graph, a) && is_mask(graph, b))
        return join_masks(graph, ZS_OP_AND, a, b);
    if (a == b)
        return ZS_OP1(graph, SQUARE, a);
    if (!graph->simplify)
        return UNFOLDED;
    if (equals(graph, b, 0) && is_finite(graph, a))
        return zs_graph_float(graph, 0);
    zs_ref mask = is_mask(graph, a) ? a : b, other = mask == a ? b : a;
    if (!is_mask(graph, mask) || !is_finite(graph, other))
        return UNFOLDED;
    zs_ref condition = mask_condition(graph, mask);
    return ZS_OP3(graph, SELECT, condition, other, zs_graph_float(graph, 0));
}

static zs_ref fold_quotient(zs_graph *graph, zs_ref a, zs_ref b)
{
    // Besides being quicker, this spares lavapipe a division that it takes for undefined.
    if (equals(graph, b, 0))
        return ZS_OP2(graph, MUL, a, zs_graph_float(graph, has_bits(graph, b, 0) ? INFINITY : -INFINITY));
    int exponent;
    float divisor = is(graph, b, ZS_OP_CONST) ? zs_bits_float(operand(graph, b, 0)) : 0;
    if (fabsf(frexpf(divisor, &exponent)) == 0.5f && isnormal(1 / divisor))
        return ZS_OP2(graph, MUL, a, zs_graph_float(graph, 1 / divisor));
    return UNFOLDED;
}

static zs_ref fold_fused(zs_graph *graph, zs_ref a, zs_ref b, zs_ref c)
{
    if (a == b)
        return ZS_OP2(graph, SQUARE_ADD, a, c);
    if (equals(graph, b, 1) || equals(graph, b, -1) ||
        (graph->simplify && (equals(graph, b, 0) || equals(graph, c, 0))))
        return ZS_OP2(graph, ADD, ZS_OP2(graph, MUL, a, b), c);
    return UNFOLDED;
}

static zs_ref fold_extreme(zs_graph *graph, zs_op op, zs_ref a, zs_ref b)
{
    if (a == b)
        return a;
    if (is_mask(graph, a) && is_mask(graph, b))
        return join_masks(graph, op == ZS_OP_MIN ? ZS_OP_AND : ZS_OP_OR, a, b);
    // Swapping could change the sign of a zero.
    if (graph->simplify && is(graph, a, ZS_OP_CONST))
        return zs_graph_op(graph, op, b, a, 0);
    return UNFOLDED;
}

static zs_ref fold_logic(zs_graph *graph, zs_op op, zs_ref a, zs_ref b)
{
    bool deciding = op == ZS_OP_OR;
    if (a == b || has_bits(graph, b, deciding ? 0 : UINT32_MAX))
        return a;
    if (is(graph, b, ZS_OP_CONST) || are_opposite(graph, a, b))
        return zs_graph_bool(graph, deciding);
    return UNFOLDED;
}

// Unions that carry a material are written with `if`, but a minimum has closer bounds and prunes by sign.
static zs_ref fold_choice_of_extreme(zs_graph *graph, zs_ref a, zs_ref b, zs_ref c)
{
    if (!graph->simplify || !(is(graph, a, ZS_OP_LT) || is(graph, a, ZS_OP_LE)) ||
        !(graph->nodes[c].flags & ZS_NODE_NEVER_NAN))
        return UNFOLDED;
    if (operand(graph, a, 0) == b && operand(graph, a, 1) == c)
        return ZS_OP2(graph, MIN, b, c);
    return operand(graph, a, 0) == c && operand(graph, a, 1) == b ? ZS_OP2(graph, MAX, b, c) : UNFOLDED;
}

static zs_ref fold_mix(zs_graph *graph, zs_ref a, zs_ref b, zs_ref c)
{
    if (!graph->simplify || !is(graph, c, ZS_OP_CONST))
        return UNFOLDED;
    zs_ref first = ZS_OP2(graph, MUL, a, ZS_OP2(graph, SUB, zs_graph_float(graph, 1), c));
    return ZS_OP2(graph, ADD, first, ZS_OP2(graph, MUL, b, c));
}

static zs_ref fold_select(zs_graph *graph, zs_ref a, zs_ref b, zs_ref c)
{
    if (is(graph, a, ZS_OP_CONST) || b == c)
        return operand(graph, a, 0) ? b : c;
    if (is(graph, a, ZS_OP_NOT))
        return ZS_OP3(graph, SELECT, operand(graph, a, 0), c, b);
    if (is(graph, b, ZS_OP_SELECT) && operand(graph, b, 0) == a)
        return ZS_OP3(graph, SELECT, a, operand(graph, b, 1), c);
    if (is(graph, c, ZS_OP_SELECT) && operand(graph, c, 0) == a)
        return ZS_OP3(graph, SELECT, a, b, operand(graph, c, 2));
    if (is(graph, c, ZS_OP_SELECT) && gives_constants(graph, c, 1) && operand(graph, c, 2) == b) {
        zs_ref other = ZS_OP2(graph, AND, ZS_OP1(graph, NOT, a), operand(graph, c, 0));
        return ZS_OP3(graph, SELECT, other, operand(graph, c, 1), b);
    }
    if (graph->nodes[b].type != ZS_BOOL)
        return fold_choice_of_extreme(graph, a, b, c);
    if (is(graph, b, ZS_OP_CONST))
        return operand(graph, b, 0) ? ZS_OP2(graph, OR, a, c) : ZS_OP2(graph, AND, ZS_OP1(graph, NOT, a), c);
    if (is(graph, c, ZS_OP_CONST))
        return operand(graph, c, 0) ? ZS_OP2(graph, OR, ZS_OP1(graph, NOT, a), b) : ZS_OP2(graph, AND, a, b);
    return UNFOLDED;
}

static zs_ref fold_integer(const zs_graph *graph, zs_op op, zs_ref a, zs_ref b)
{
    if (op == ZS_OP_IMIN || op == ZS_OP_IMAX)
        return a == b ? a : UNFOLDED;
    if (op == ZS_OP_IMUL || op == ZS_OP_BIT_AND) {
        if (has_bits(graph, b, 0))
            return b;
        return has_bits(graph, b, op == ZS_OP_IMUL ? 1 : UINT32_MAX) ? a : UNFOLDED;
    }
    return has_bits(graph, b, op == ZS_OP_UDIV) ? a : UNFOLDED;
}

static zs_ref fold_identities(zs_graph *graph, zs_op op, zs_ref a, zs_ref b, zs_ref c)
{
    if (zs_ops[op].arity == 1)
        return fold_sign(graph, op, a);
    if (zs_ops[op].type == ZS_INT)
        return fold_integer(graph, op, a, b);
    if (op == ZS_OP_ADD || op == ZS_OP_SUB)
        return fold_sum(graph, op, a, b);
    if (op == ZS_OP_MUL)
        return fold_product(graph, a, b);
    if (op == ZS_OP_DIV)
        return fold_quotient(graph, a, b);
    if (op == ZS_OP_FMA)
        return fold_fused(graph, a, b, c);
    if (op == ZS_OP_MIX)
        return fold_mix(graph, a, b, c);
    if (op == ZS_OP_SQUARE_ADD && equals(graph, b, 0))
        return ZS_OP1(graph, SQUARE, a);
    if (op == ZS_OP_MIN || op == ZS_OP_MAX)
        return fold_extreme(graph, op, a, b);
    if (op == ZS_OP_AND || op == ZS_OP_OR)
        return fold_logic(graph, op, a, b);
    return op == ZS_OP_SELECT ? fold_select(graph, a, b, c) : UNFOLDED;
}

// Where all operands are constants but one, which selects among some, so does the result.
static zs_ref fold_through_select(zs_graph *graph, zs_op op, const zs_ref args[3], int varying)
{
    zs_ref select = args[varying], arms[2];
    if (op == ZS_OP_SELECT || !gives_constants(graph, select, 3))
        return UNFOLDED;
    for (int arm = 0; arm < 2; arm++) {
        zs_ref fixed[3] = {args[0], args[1], args[2]};
        fixed[varying] = operand(graph, select, 1 + arm);
        arms[arm] = zs_graph_op(graph, op, fixed[0], fixed[1], fixed[2]);
    }
    return ZS_OP3(graph, SELECT, operand(graph, select, 0), arms[0], arms[1]);
}

static bool commutes(zs_op op)
{
    return op == ZS_OP_ADD || op == ZS_OP_MUL || op == ZS_OP_FMA || op == ZS_OP_EQ || op == ZS_OP_AND ||
           op == ZS_OP_OR || op == ZS_OP_IADD || op == ZS_OP_IMUL || op == ZS_OP_IMIN || op == ZS_OP_IMAX ||
           op == ZS_OP_IEQ || op == ZS_OP_BIT_AND || op == ZS_OP_BIT_OR || op == ZS_OP_BIT_XOR;
}

zs_ref zs_graph_op(zs_graph *graph, zs_op op, zs_ref a, zs_ref b, zs_ref c)
{
    const zs_op_info *info = &zs_ops[op];
    zs_ref args[3] = {a, info->arity > 1 ? b : 0, info->arity > 2 ? c : 0};
    if (commutes(op) && !is(graph, b, ZS_OP_CONST) && (is(graph, a, ZS_OP_CONST) || a > b)) {
        args[0] = b;
        args[1] = a;
    }
    zs_type type = info->type == ZS_LIKE ? graph->nodes[b].type : info->type;

    int varying = 0, varying_count = 0;
    for (int i = 0; i < info->arity; i++)
        if (!is(graph, args[i], ZS_OP_CONST)) {
            varying = i;
            varying_count++;
        }
    if (varying_count == 0) {
        uint32_t bits = zs_op_fold(op, operand(graph, args[0], 0), operand(graph, args[1], 0),
                                   operand(graph, args[2], 0));
        return zs_graph_constant(graph, type, bits);
    }
    zs_ref folded = varying_count == 1 ? fold_through_select(graph, op, args, varying) : UNFOLDED;
    if (folded == UNFOLDED)
        folded = fold_identities(graph, op, args[0], args[1], args[2]);
    return folded != UNFOLDED ? folded : zs_graph_store(graph, op, type, args[0], args[1], args[2]);
}

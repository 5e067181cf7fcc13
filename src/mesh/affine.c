#include "mesh/affine.h"

#include "base/error.h"
#include "base/memory.h"
#include "graph/symbols.h"
#include "graph/transform.h"

// A centre, plus coefficients times unknowns from -1 to 1, give or take an error. A NaN in it says nothing.
// The first three unknowns are the point. The others stand for errors of values that have several uses, so
// that those cancel where the uses meet again.
enum { SHARED = 3, CENTER = SHARED + 6, ERROR, TERMS };

typedef struct form {
    value at[TERMS];
} form;

// Intervals go along, so the result is never worse than theirs.
typedef struct bound {
    form form;
    zs_ref_range range;
    uint32_t uses; // that are still to come
    bool linear;   // in the point
} bound;

static value plus(GRAPH, value a, value b)
{
    return a == NUMBER(0) ? b : b == NUMBER(0) ? a : ADD(a, b);
}

static value times_plus(GRAPH, value a, value b, value c)
{
    return a == NUMBER(0) || b == NUMBER(0) ? c : c == NUMBER(0) ? MUL(a, b) : FMA(a, b, c);
}

static value half(GRAPH, value a)
{
    return times_plus(graph, a, NUMBER(0.5f), NUMBER(0));
}

static form level(GRAPH, value center, value error)
{
    form made = {.at[CENTER] = center, .at[ERROR] = error};
    for (int k = 0; k < CENTER; k++)
        made.at[k] = NUMBER(0);
    return made;
}

static form of_range(GRAPH, zs_ref_range range)
{
    return level(graph, half(graph, ADD(range.high, range.low)), half(graph, SUB(range.high, range.low)));
}

// A little more, for the rounding of terms that have grown huge.
static value radius(GRAPH, form a)
{
    value sum = a.at[ERROR];
    for (int k = 0; k < CENTER; k++)
        sum = plus(graph, sum, ABS(a.at[k]));
    return times_plus(graph, sum, NUMBER(1.001f), NUMBER(0));
}

// factor * a + b
static form scale_add(GRAPH, value factor, form a, form b)
{
    for (int k = 0; k < TERMS; k++)
        b.at[k] = times_plus(graph, k == ERROR ? ABS(factor) : factor, a.at[k], b.at[k]);
    return b;
}

static form add(GRAPH, form a, form b)
{
    for (int k = 0; k < TERMS; k++)
        a.at[k] = plus(graph, a.at[k], b.at[k]);
    return a;
}

static form subtract(GRAPH, form a, form b)
{
    return scale_add(graph, NUMBER(-1), b, a);
}

static form choose(GRAPH, value condition, form yes, form no)
{
    for (int k = 0; k < TERMS; k++)
        yes.at[k] = SELECT(condition, yes.at[k], no.at[k]);
    return yes;
}

// The line through (x, y) with this slope.
static form line(GRAPH, form a, value x, value y, value slope, value error)
{
    a.at[CENTER] = SUB(a.at[CENTER], x);
    return scale_add(graph, slope, a, level(graph, y, error));
}

static form multiply(GRAPH, form a, form b)
{
    form rest = level(graph, NUMBER(0), times_plus(graph, radius(graph, a), radius(graph, b), NUMBER(0)));
    form spread = a;
    spread.at[CENTER] = NUMBER(0);
    return scale_add(graph, a.at[CENTER], b, scale_add(graph, b.at[CENTER], spread, rest));
}

static form square(GRAPH, form a)
{
    value center = a.at[CENTER], bend = half(graph, SQUARE(radius(graph, a)));
    return line(graph, a, center, FMA(center, center, bend), ADD(center, center), bend);
}

static form mix(GRAPH, form a, form b, form share)
{
    value middle = share.at[CENTER];
    share.at[CENTER] = NUMBER(0);
    form shift = multiply(graph, subtract(graph, b, a), share);
    return scale_add(graph, SUB(NUMBER(1), middle), a, scale_add(graph, middle, b, shift));
}

static form root(GRAPH, bound a)
{
    value start = GREATER(a.range.low, NUMBER(0)), low = SQRT(start), high = SQRT(a.range.high);
    value slope = DIV(NUMBER(1), GREATER(ADD(low, high), NUMBER(1e-18f)));
    value bend = MUL(SQUARE(SUB(high, low)), MUL(slope, NUMBER(0.125f)));
    return line(graph, a.form, start, ADD(low, bend), slope, bend);
}

static form reciprocal(GRAPH, bound a)
{
    if (a.range.low == a.range.high)
        return level(graph, DIV(NUMBER(1), a.range.low), NUMBER(0));
    form span = of_range(graph, a.range);
    value inverse = DIV(NUMBER(1), span.at[CENTER]), least = SUB(ABS(span.at[CENTER]), span.at[ERROR]);
    value bend = DIV(SQUARE(MUL(span.at[ERROR], inverse)), GREATER(least, NUMBER(0)));
    return line(graph, a.form, span.at[CENTER], inverse, NEG(SQUARE(inverse)), bend);
}

// Where the difference of the two takes both signs, a chord stands for the crease.
static form greater(GRAPH, form a, form b, value first_wins, value second_wins)
{
    form lead = subtract(graph, a, b);
    value reach = radius(graph, lead), low = SUB(lead.at[CENTER], reach), high = ADD(lead.at[CENTER], reach);
    value share = DIV(high, ADD(reach, reach)), bend = MUL(MUL(share, low), NUMBER(-0.5f));
    form chord =
        scale_add(graph, share, a, scale_add(graph, SUB(NUMBER(1), share), b, level(graph, bend, bend)));
    return choose(graph, OR(first_wins, LE(NUMBER(0), low)), a,
                  choose(graph, OR(second_wins, LE(high, NUMBER(0))), b, chord));
}

static form negate(GRAPH, form a)
{
    return subtract(graph, level(graph, NUMBER(0), NUMBER(0)), a);
}

static form extreme(GRAPH, bool least, bound a, bound b, zs_ref_range result)
{
    value above = LE(b.range.high, a.range.low), below = LE(a.range.high, b.range.low);
    form made =
        least ? negate(graph, greater(graph, negate(graph, a.form), negate(graph, b.form), below, above))
              : greater(graph, a.form, b.form, above, below);
    return choose(graph, OR(a.range.nan, b.range.nan), of_range(graph, result), made);
}

// Two branches mostly agree near their border, so their mean keeps its slope.
static form either(GRAPH, zs_ref_range condition, form yes, form no)
{
    form gap = subtract(graph, yes, no);
    value error = half(graph, ADD(ABS(gap.at[CENTER]), radius(graph, gap)));
    form mean = scale_add(graph, NUMBER(0.5f), add(graph, yes, no), level(graph, NUMBER(0), NUMBER(0)));
    mean.at[ERROR] = plus(graph, mean.at[ERROR], error);
    return choose(graph, condition.high, yes, choose(graph, condition.low, mean, no));
}

// The tangent at the middle of the operand's range. `curve` bounds the second derivative.
static form tangent(GRAPH, zs_op op, bound a, value curve)
{
    form span = of_range(graph, a.range);
    value x = span.at[CENTER], y = zs_graph_op(graph, op, x, 0, 0);
    value slope =
        zs_graph_node_slope(graph, op, (value[]){x, x, x}, (value[]){NUMBER(1), NUMBER(0), NUMBER(0)}, y);
    value rounding = MUL(ADD(ABS(y), ABS(MUL(x, slope))), NUMBER(1e-6f));
    return line(graph, a.form, x, y, slope, FMA(half(graph, curve), SQUARE(span.at[ERROR]), rounding));
}

static form angle(GRAPH, bound y, bound x, zs_ref_range result)
{
    form up = of_range(graph, y.range), across = of_range(graph, x.range);
    value v = up.at[CENTER], u = across.at[CENTER], squared = FMA(u, u, SQUARE(v));
    value reach = FMA(up.at[ERROR], up.at[ERROR], SQUARE(across.at[ERROR]));
    value nearest = GREATER(SUB(SQRT(squared), SQRT(reach)), NUMBER(0));
    value error = SELECT(LT(SUB(result.high, result.low), NUMBER(3)),
                         FMA(DIV(reach, SQUARE(nearest)), NUMBER(0.5f), NUMBER(2e-6f)), NUMBER(INFINITY));
    return add(graph, line(graph, y.form, v, ATAN2(v, u), DIV(u, squared), error),
               line(graph, x.form, u, NUMBER(0), DIV(NEG(v), squared), NUMBER(0)));
}

static zs_ref_range range_of(GRAPH, zs_op op, zs_ref_range a, zs_ref_range b)
{
    return zs_graph_node_range(graph, &(zs_node){.op = (uint8_t)op, .type = ZS_FLOAT},
                               (zs_ref_range[]){a, b, b});
}

static form whole_part(GRAPH, zs_ref_range a)
{
    return of_range(graph, range_of(graph, ZS_OP_FLOOR, a, a));
}

// An operation that can do worse than its interval.
static form curved(GRAPH, zs_op op, bound a, bound b, zs_ref_range result)
{
    const float ln2 = (float)M_LN2;
    form plain = of_range(graph, result), made;
    if (op == ZS_OP_DIV)
        made = multiply(graph, a.form, reciprocal(graph, b));
    else if (op == ZS_OP_SIN || op == ZS_OP_COS)
        made = tangent(graph, op, a, GREATER(NEG(result.low), result.high));
    else if (op == ZS_OP_EXP2)
        made = tangent(graph, op, a, MUL(result.high, NUMBER(ln2 * ln2)));
    else if (op == ZS_OP_LOG2)
        made = tangent(graph, op, a, DIV(NUMBER(1 / ln2), SQUARE(GREATER(a.range.low, NUMBER(0)))));
    else if (op == ZS_OP_ATAN2)
        made = angle(graph, a, b, result);
    else if (op == ZS_OP_FRACT)
        made = subtract(graph, a.form, whole_part(graph, a.range));
    else if (op == ZS_OP_MOD)
        made = subtract(
            graph, a.form,
            multiply(graph, b.form, whole_part(graph, range_of(graph, ZS_OP_DIV, a.range, b.range))));
    else
        return plain;
    return choose(graph, LT(made.at[ERROR], plain.at[ERROR]), made, plain);
}

static zs_ref_range tighten(GRAPH, bound a)
{
    value reach = radius(graph, a.form);
    if (reach == NUMBER(0))
        return a.range;
    value low = LESSER(GREATER(SUB(a.form.at[CENTER], reach), a.range.low), a.range.high);
    return (zs_ref_range){low, GREATER(LESSER(ADD(a.form.at[CENTER], reach), a.range.high), low),
                          a.range.nan};
}

static form form_of(GRAPH, zs_op op, const bound in[3], zs_ref_range result)
{
    form a = in[0].form, b = in[1].form;
    if (op == ZS_OP_ADD || op == ZS_OP_SUB)
        return (op == ZS_OP_ADD ? add : subtract)(graph, a, b);
    if (op == ZS_OP_MUL || op == ZS_OP_FMA)
        return op == ZS_OP_MUL ? multiply(graph, a, b) : add(graph, multiply(graph, a, b), in[2].form);
    if (op == ZS_OP_SQUARE || op == ZS_OP_SQUARE_ADD)
        return op == ZS_OP_SQUARE ? square(graph, a) : add(graph, square(graph, a), b);
    if (op == ZS_OP_NEG || op == ZS_OP_CONFINE)
        return op == ZS_OP_NEG ? negate(graph, a) : a;
    if (op == ZS_OP_MIX)
        return mix(graph, a, b, in[2].form);
    if (op == ZS_OP_ABS)
        return greater(graph, a, negate(graph, a), LE(NUMBER(0), in[0].range.low),
                       LE(in[0].range.high, NUMBER(0)));
    if (op == ZS_OP_MIN || op == ZS_OP_LESSER || op == ZS_OP_MAX || op == ZS_OP_GREATER)
        return extreme(graph, op == ZS_OP_MIN || op == ZS_OP_LESSER, in[0], in[1], result);
    if (op == ZS_OP_SELECT)
        return either(graph, in[0].range, b, in[2].form);
    return op == ZS_OP_SQRT ? root(graph, in[0]) : curved(graph, op, in[0], in[1], result);
}

static bound bound_node(GRAPH, const zs_function *function, const zs_node *node, const bound *bounds)
{
    if (node->op == ZS_OP_COPY)
        return bounds[node->arg[0]];
    if (node->op == ZS_OP_CONST) {
        value number = BITS(node->type, node->arg[0]);
        bool undefined = node->type == ZS_FLOAT && isnan(zs_bits_float(node->arg[0]));
        return (bound){.form = level(graph, number, NUMBER(0)),
                       .range = undefined ? (zs_ref_range){NUMBER(INFINITY), NUMBER(-INFINITY), ALWAYS}
                                          : (zs_ref_range){number, number, NEVER},
                       .linear = true};
    }
    if (node->op == ZS_OP_INPUT) {
        bound made = {.form = level(graph, zs_graph_input(graph, node->arg[0]), zs_graph_input(graph, 4)),
                      .linear = true};
        value reach = made.form.at[node->arg[0]] = zs_graph_input(graph, 3);
        made.range =
            (zs_ref_range){SUB(made.form.at[CENTER], reach), ADD(made.form.at[CENTER], reach), NEVER};
        return made;
    }
    bound in[3] = {0}, made = {0};
    zs_ref_range ranges[3] = {0};
    bool linear = node->op == ZS_OP_ADD || node->op == ZS_OP_SUB || node->op == ZS_OP_NEG;
    for (int k = 0; k < zs_ops[node->op].arity; k++) {
        in[k] = bounds[node->arg[k]];
        linear |= (node->op == ZS_OP_MUL || node->op == ZS_OP_FMA) && k < 2 &&
                  function->nodes[node->arg[k]].op == ZS_OP_CONST;
    }
    for (int k = 0; k < zs_ops[node->op].arity; k++)
        ranges[k] = in[k].range =
            linear || function->nodes[node->arg[k]].type != ZS_FLOAT ? in[k].range : tighten(graph, in[k]);
    made.range = zs_graph_node_range(graph, node, ranges);
    made.form = node->type == ZS_FLOAT ? form_of(graph, node->op, in, made.range)
                                       : level(graph, NUMBER(0), NUMBER(0));
    made.linear = linear;
    for (int k = 0; k < zs_ops[node->op].arity; k++)
        made.linear &= in[k].linear;
    return made;
}

static void count_holders(GRAPH, const form *of, int change, int holders[CENTER])
{
    for (int k = SHARED; k < CENTER; k++)
        holders[k] += of->at[k] != NUMBER(0) ? change : 0;
}

// An unknown that no other value still holds becomes plain error, and is free again.
static void share_error(GRAPH, bound *fresh, int holders[CENTER])
{
    value *at = fresh->form.at;
    int spare = 0;
    for (int k = SHARED; k < CENTER; k++)
        if (!holders[k]) {
            at[ERROR] = plus(graph, at[ERROR], ABS(at[k]));
            at[k] = NUMBER(0);
            spare = k;
        }
    if (spare && fresh->uses > 1 && !fresh->linear) {
        at[spare] = at[ERROR];
        at[ERROR] = NUMBER(0);
    }
    count_holders(graph, &fresh->form, fresh->uses > 0, holders);
}

static void bound_nodes(GRAPH, const zs_function *function, bound *nodes)
{
    int holders[CENTER] = {0};
    for (uint32_t i = 0; i < function->count; i++)
        for (int k = 0; k < zs_ops[function->nodes[i].op].arity; k++)
            nodes[function->nodes[i].arg[k]].uses++;
    for (uint32_t i = 0; i < function->count; i++) {
        const zs_node *node = &function->nodes[i];
        uint32_t uses = nodes[i].uses;
        nodes[i] = bound_node(graph, function, node, nodes);
        nodes[i].uses = uses;
        for (int k = 0; k < zs_ops[node->op].arity; k++)
            if (--nodes[node->arg[k]].uses == 0)
                count_holders(graph, &nodes[node->arg[k]].form, -1, holders);
        share_error(graph, &nodes[i], holders);
    }
}

zs_status zs_function_affine(const zs_function *function, zs_function **bounds, zs_error *error)
{
    zs_graph *graph = zs_graph_create();
    bound *nodes = calloc(function->count, sizeof *nodes);
    zs_status status = graph && nodes ? ZS_OK : zs_fail_memory(error);
    if (status == ZS_OK) {
        bound_nodes(graph, function, nodes);
        bound result = nodes[function->outputs[0]];
        zs_ref_range range = tighten(graph, result);
        // Each term is scaled first, since its square could underflow.
        value steepness = NUMBER(0);
        for (int axis = 0; axis < 3; axis++)
            steepness = ADD(steepness, SQUARE(DIV(result.form.at[axis], result.form.at[ERROR])));
        value outputs[] = {range.low, range.high, DIV(NUMBER(1), SQRT(steepness))};
        status = zs_graph_finish(graph, outputs, ZS_AFFINE_OUTPUTS, bounds, error);
    }
    zs_graph_destroy(graph);
    free(nodes);
    return status;
}

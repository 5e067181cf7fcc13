#include "source/formulas.h"

#include "graph/symbols.h"

#define MAX_WHOLE_EXPONENT 0x1p24f

float zs_number_of(const zs_graph *graph, zs_ref ref)
{
    return zs_graph_is_constant(graph, ref) ? zs_bits_float(graph->nodes[ref].arg[0]) : NAN;
}

zs_ref zs_ceil(zs_graph *graph, zs_ref x)
{
    return NEG(FLOOR(NEG(x)));
}

zs_ref zs_tan(zs_graph *graph, zs_ref x)
{
    return DIV(APPLY1(SIN, x), APPLY1(COS, x));
}

zs_ref zs_asin(zs_graph *graph, zs_ref x)
{
    return ATAN2(x, SQRT(SUB(NUMBER(1), SQUARE(x))));
}

zs_ref zs_acos(zs_graph *graph, zs_ref x)
{
    return ATAN2(SQRT(SUB(NUMBER(1), SQUARE(x))), x);
}

zs_ref zs_atan(zs_graph *graph, zs_ref x)
{
    return ATAN2(x, NUMBER(1));
}

zs_ref zs_exp(zs_graph *graph, zs_ref x)
{
    return EXP2(MUL(x, NUMBER((float)M_LOG2E)));
}

zs_ref zs_log(zs_graph *graph, zs_ref x)
{
    return MUL(LOG2(x), NUMBER((float)M_LN2));
}

static zs_ref whole_power(zs_graph *graph, zs_ref x, uint32_t exponent)
{
    if (exponent <= 1)
        return exponent ? x : NUMBER(1);
    zs_ref square = SQUARE(whole_power(graph, x, exponent / 2));
    return exponent % 2 ? MUL(square, x) : square;
}

zs_ref zs_pow(zs_graph *graph, zs_ref x, zs_ref exponent)
{
    float number = zs_number_of(graph, exponent);
    if (number == 0.5f)
        return SQRT(x);
    if (number != truncf(number) || fabsf(number) > MAX_WHOLE_EXPONENT)
        return EXP2(MUL(LOG2(x), exponent));
    zs_ref power = whole_power(graph, x, (uint32_t)fabsf(number));
    return number < 0 ? DIV(NUMBER(1), power) : power;
}

zs_ref zs_clamp(zs_graph *graph, zs_ref x, zs_ref low, zs_ref high)
{
    return MINIMUM(MAXIMUM(x, low), high);
}

static bool is_end(const zs_graph *graph, zs_ref t)
{
    return zs_number_of(graph, t) == 0 || zs_number_of(graph, t) == 1;
}

zs_ref zs_mix(zs_graph *graph, zs_ref a, zs_ref b, zs_ref t)
{
    if (is_end(graph, t))
        return zs_number_of(graph, t) == 0 ? a : b;
    zs_node node = graph->nodes[t];
    if (node.op == ZS_OP_SELECT && is_end(graph, node.arg[1]) && is_end(graph, node.arg[2]))
        return SELECT(node.arg[0], zs_mix(graph, a, b, node.arg[1]), zs_mix(graph, a, b, node.arg[2]));
    float from = zs_number_of(graph, a), to = zs_number_of(graph, b);
    if (from + (to - from) == to)
        return ADD(a, MUL(t, NUMBER(to - from)));
    return APPLY(MIX, a, b, t);
}

zs_ref zs_dot(zs_graph *graph, const zs_ref *a, uint32_t stride, const zs_ref *b, uint32_t count)
{
    zs_ref sum = MUL(a[0], b[0]);
    for (uint32_t i = 1; i < count; i++)
        sum = ADD(sum, MUL(a[i * stride], b[i]));
    return sum;
}

zs_ref zs_unsigned_less(zs_graph *graph, zs_ref a, zs_ref b)
{
    return ILT(BIT_XOR(a, INTEGER(INT32_MIN)), BIT_XOR(b, INTEGER(INT32_MIN)));
}

zs_ref zs_int_abs(zs_graph *graph, zs_ref x)
{
    return IMAX(x, ISUB(INTEGER(0), x));
}

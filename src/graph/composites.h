// Each composite operation from primitive ones, in the notation of notation.h.
//
// Native code inlines these, which a library's functions would not allow, and every back end then rounds
// alike. The coefficients are minimax fits on the reduced ranges, rounded to float one at a time.
#ifndef ZS_GRAPH_COMPOSITES_H
#define ZS_GRAPH_COMPOSITES_H

#include "graph/notation.h"

#define FLOAT_PI 0x1.921fb6p+1f
#define FLOAT_PI_REST (-0x1.777a5cp-24f)

// Adding this leaves the nearest whole number in the low bits.
#define ROUNDING_BIAS 0x1.8p23f

#define POLYNOMIAL(x, ...)                                                                                   \
    polynomial(graph, x, (const float[]){__VA_ARGS__}, sizeof((const float[]){__VA_ARGS__}) / sizeof(float))

// Lowest power first.
INLINE value polynomial(GRAPH, value x, const float *coefficients, int count)
{
    value sum = NUMBER(coefficients[count - 1]);
#pragma GCC unroll 16
    for (int i = count - 2; i >= 0; i--)
        sum = FMA(sum, x, NUMBER(coefficients[i]));
    return sum;
}

INLINE value clamp_keeping_nan(GRAPH, value x, float low, float high)
{
    return LESSER(NUMBER(high), GREATER(NUMBER(low), x));
}

KERNEL(MIN)
{
    return SELECT(EQ(b, b), LESSER(a, b), a);
}

KERNEL(MAX)
{
    return SELECT(EQ(b, b), GREATER(a, b), a);
}

KERNEL(FRACT)
{
    return SUB(a, FLOOR(a));
}

KERNEL(MIX)
{
    return ADD(MUL(a, SUB(NUMBER(1), c)), MUL(b, c));
}

KERNEL(CONFINE)
{
    return LESSER(c, GREATER(b, a));
}

KERNEL(MOD)
{
    return SUB(a, MUL(b, FLOOR(DIV(a, b))));
}

// The sine of x - turns * pi, negated where `biased` holds an odd number. The clamp keeps it within [-1, 1]
// for arguments so large that they have no phase left.
INLINE value reduced_sine(GRAPH, value x, value turns, value biased)
{
    value rest = FMA(turns, NUMBER(-FLOAT_PI_REST), FMA(turns, NUMBER(-FLOAT_PI), x));
    rest = clamp_keeping_nan(graph, rest, -FLOAT_PI / 2, FLOAT_PI / 2);
    value square = SQUARE(rest);
    value series = POLYNOMIAL(square, -0.166666567f, 0.00833300874f, -0.000198060152f, 2.59855733e-06f);
    value sine = FMA(MUL(rest, square), series, rest);
    return AS_FLOAT(BIT_XOR(AS_INT(sine), SHL(AS_INT(biased), INTEGER(31))));
}

KERNEL(SIN)
{
    value biased = FMA(a, NUMBER((float)M_1_PI), NUMBER(ROUNDING_BIAS));
    return reduced_sine(graph, a, SUB(biased, NUMBER(ROUNDING_BIAS)), biased);
}

KERNEL(COS)
{
    value biased = ADD(FMA(a, NUMBER((float)M_1_PI), NUMBER(0.5f)), NUMBER(ROUNDING_BIAS));
    return reduced_sine(graph, a, SUB(SUB(biased, NUMBER(ROUNDING_BIAS)), NUMBER(0.5f)), biased);
}

// Exact at whole numbers. Results below the normal floats are zero, as on a GPU.
KERNEL(EXP2)
{
    value x = clamp_keeping_nan(graph, a, -127, 128), whole = FLOOR(x);
    value scale = AS_FLOAT(SHL(AS_INT(ADD(whole, NUMBER(ROUNDING_BIAS + 127))), INTEGER(23)));
    value series = POLYNOMIAL(SUB(x, whole), 1, 0.693151295f, 0.240164593f, 0.0557995141f, 0.00901748054f,
                              0.00186695252f);
    return MUL(series, scale);
}

// Exact at powers of two. Arguments below the normal floats count as zero.
KERNEL(LOG2)
{
    const uint32_t root_half = 0x3f3504f3;
    value shifted = ISUB(AS_INT(a), INTEGER(root_half));
    value rest = SUB(AS_FLOAT(IADD(BIT_AND(shifted, INTEGER(0x7fffff)), INTEGER(root_half))), NUMBER(1));
    value series = POLYNOMIAL(rest, 1.44269502f, -0.721347392f, 0.48090896f, -0.360700577f, 0.287953496f,
                              -0.239014849f, 0.21548076f, -0.206787497f, 0.125843495f);
    value logarithm = FMA(series, rest, TO_FLOAT(SAR(shifted, INTEGER(23))));
    value tiny = SELECT(LT(a, NUMBER(0)), NUMBER(NAN), NUMBER(-INFINITY));
    return SELECT(LT(a, NUMBER(FLT_MIN)), tiny, SELECT(LT(a, NUMBER(INFINITY)), logarithm, a));
}

KERNEL(ATAN2)
{
    value y = ABS(a), x = ABS(b);
    value slope = DIV(LESSER(x, y), GREATER(NUMBER(FLT_TRUE_MIN), GREATER(y, x))), square = SQUARE(slope);
    value series = POLYNOMIAL(square, -0.333316594f, 0.199627087f, -0.139766037f, 0.0979428589f,
                              -0.0577742495f, 0.0230405722f, -0.00435552234f);
    value angle = FMA(MUL(slope, square), series, slope);
    angle = SELECT(LT(x, y), SUB(NUMBER(FLOAT_PI / 2), angle), angle);
    angle = SELECT(LT(b, NUMBER(0)), SUB(NUMBER(FLOAT_PI), angle), angle);
    return SELECT(LT(a, NUMBER(0)), NEG(angle), angle);
}

KERNEL(TO_UINT)
{
    value high = BIT_XOR(TO_INT(SUB(a, NUMBER(0x1p31f))), INTEGER(INT32_MIN));
    return SELECT(LT(a, NUMBER(0x1p31f)), TO_INT(a), high);
}

KERNEL(UINT_TO_FLOAT)
{
    return FMA(TO_FLOAT(SHR(a, INTEGER(16))), NUMBER(65536), TO_FLOAT(BIT_AND(a, INTEGER(0xffff))));
}

// No vector unit divides integers. Two estimates in floats, each a little low, leave at most one to add.
KERNEL(UDIV)
{
    value reciprocal = DIV(NUMBER(1 - 0x1p-21f), kernel_UINT_TO_FLOAT(graph, b, b, b));
    value quotient = INTEGER(0), rest = a;
    for (int round = 0; round < 2; round++) {
        value estimate = MUL(kernel_UINT_TO_FLOAT(graph, rest, b, b), reciprocal);
        value part = kernel_TO_UINT(graph, estimate, b, b);
        quotient = IADD(quotient, part);
        rest = ISUB(rest, IMUL(part, b));
    }
    value done = ILT(BIT_XOR(rest, INTEGER(INT32_MIN)), BIT_XOR(b, INTEGER(INT32_MIN)));
    return SELECT(IEQ(b, INTEGER(0)), INTEGER(-1), SELECT(done, quotient, IADD(quotient, INTEGER(1))));
}

#endif

// The interval rules of the operations that take or give integers: the second half of ranges.h.
#ifndef ZS_GRAPH_INTEGER_RANGES_H
#define ZS_GRAPH_INTEGER_RANGES_H

#include "graph/ranges.h"

#define IS_NEGATIVE(x) ILT(x, INTEGER(0))
#define IS_SINGLE(a) IEQ((a).low, (a).high)

// Exact for single operands, as a hash of a cell's number needs; otherwise `ends`, where they are `valid`.
INLINE range integer_result(GRAPH, range a, range b, value single, value valid, range ends)
{
    range spread = either(graph, valid, ends, anything(graph, ZS_INT));
    return either(graph, AND(IS_SINGLE(a), IS_SINGLE(b)), BETWEEN(single, single), spread);
}
#define INTEGER_RESULT(op, valid, ends) integer_result(graph, a, b, op(a.low, b.low), valid, ends)

// Floats are ample to show that a result lies far from wrapping round.
INLINE value is_small(GRAPH, value size)
{
    return LT(size, NUMBER(0x1.fp30f));
}

INLINE value integer_magnitude(GRAPH, range a)
{
    return GREATER(NEG(TO_FLOAT(a.low)), TO_FLOAT(a.high));
}

RULE(IADD)
{
    value small = is_small(graph, ADD(integer_magnitude(graph, a), integer_magnitude(graph, b)));
    return INTEGER_RESULT(IADD, small, BETWEEN(IADD(a.low, b.low), IADD(a.high, b.high)));
}

RULE(ISUB)
{
    value small = is_small(graph, ADD(integer_magnitude(graph, a), integer_magnitude(graph, b)));
    return INTEGER_RESULT(ISUB, small, BETWEEN(ISUB(a.low, b.high), ISUB(a.high, b.low)));
}

RULE(IMUL)
{
    value small = is_small(graph, MUL(integer_magnitude(graph, a), integer_magnitude(graph, b)));
    value corners[] = {CORNERS(IMUL)};
    range ends = BETWEEN(IMIN(IMIN(corners[0], corners[1]), IMIN(corners[2], corners[3])),
                         IMAX(IMAX(corners[0], corners[1]), IMAX(corners[2], corners[3])));
    return INTEGER_RESULT(IMUL, small, ends);
}

RULE(UDIV)
{
    value positive = AND(NOT(IS_NEGATIVE(a.low)), ILT(INTEGER(0), b.low));
    range ends = BETWEEN(UDIV(a.low, b.high), UDIV(a.high, b.low));
    return integer_result(graph, a, b, ends.low, positive, ends);
}

RULE(ILT)
{
    return BETWEEN(ILT(a.low, b.high), ILT(a.high, b.low));
}

RULE(IEQ)
{
    return BETWEEN(NOT(OR(ILT(a.high, b.low), ILT(b.high, a.low))),
                   AND(IEQ(a.low, b.high), IEQ(a.high, b.low)));
}

RULE(BIT_AND)
{
    value high = IMIN(SELECT(IS_NEGATIVE(a.low), INTEGER(INT32_MAX), a.high),
                      SELECT(IS_NEGATIVE(b.low), INTEGER(INT32_MAX), b.high));
    return INTEGER_RESULT(BIT_AND, NOT(IS_NEGATIVE(BIT_AND(a.low, b.low))), BETWEEN(INTEGER(0), high));
}

// Without signs, neither OR nor XOR exceeds the sum.
#define BELOW_SUM_RULE(name)                                                                                 \
    RULE(name)                                                                                               \
    {                                                                                                        \
        value sum = IADD(a.high, b.high);                                                                    \
        value valid = NOT(IS_NEGATIVE(BIT_OR(BIT_OR(a.low, b.low), sum)));                                   \
        return INTEGER_RESULT(name, valid, BETWEEN(INTEGER(0), sum));                                        \
    }
BELOW_SUM_RULE(BIT_OR)
BELOW_SUM_RULE(BIT_XOR)

RULE(SHL)
{
    range ends = BETWEEN(SHL(a.low, b.low), SHL(a.high, b.low));
    value whole = AND(IEQ(SAR(ends.low, b.low), a.low), IEQ(SAR(ends.high, b.low), a.high));
    return INTEGER_RESULT(SHL, AND(IS_SINGLE(b), whole), ends);
}

// Read as unsigned, a range that holds both signs is everything.
INLINE range as_unsigned(GRAPH, range a)
{
    return either(graph, IS_NEGATIVE(BIT_XOR(a.low, a.high)), BETWEEN(INTEGER(0), INTEGER(-1)), a);
}

RULE(SHR)
{
    range bits = as_unsigned(graph, a), ends = BETWEEN(SHR(bits.low, b.low), SHR(bits.high, b.low));
    return INTEGER_RESULT(SHR, AND(IS_SINGLE(b), NOT(ILT(ends.high, ends.low))), ends);
}

RULE(SAR)
{
    return INTEGER_RESULT(SAR, IS_SINGLE(b), BETWEEN(SAR(a.low, b.low), SAR(a.high, b.low)));
}

RULE(TO_INT)
{
    value fits = AND(LT(magnitude(graph, a), NUMBER(0x1p31f)), NOT(a.nan));
    return either(graph, fits, BETWEEN(TO_INT(a.low), TO_INT(a.high)), anything(graph, ZS_INT));
}

RULE(TO_UINT)
{
    value single = TO_UINT(a.low);
    return either(graph, AND(EQ(a.low, a.high), NOT(a.nan)), BETWEEN(single, single), RANGE(TO_INT, a, a));
}

RULE(UINT_TO_FLOAT)
{
    range bits = as_unsigned(graph, a);
    return BETWEEN(UINT_TO_FLOAT(bits.low), UINT_TO_FLOAT(bits.high));
}

RULE(AS_INT)
{
    // A range that touches zero may hold either zero.
    value ordered = AND(NOT(holds_zero(graph, a)), NOT(a.nan));
    value first = AS_INT(a.low), last = AS_INT(a.high);
    return either(graph, ordered, BETWEEN(IMIN(first, last), IMAX(first, last)), anything(graph, ZS_INT));
}

RULE(AS_FLOAT)
{
    value first = AS_FLOAT(a.low), last = AS_FLOAT(a.high);
    value ordered = AND(NOT(IS_NEGATIVE(BIT_XOR(a.low, a.high))), EQ(last, last));
    return either(graph, ordered, BETWEEN(LESSER(first, last), GREATER(first, last)),
                  anything(graph, ZS_FLOAT));
}

// `word` is the table's word at a.low.
INLINE range load_range(GRAPH, range a, value word, value least, value greatest)
{
    return either(graph, IS_SINGLE(a), BETWEEN(word, word), BETWEEN(least, greatest));
}

#endif

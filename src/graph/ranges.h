// The interval rule of each operation, in the notation of notation.h.
//
// The rules bound the floats that the kernels compute, and not the real function. Rounding to nearest is
// monotone, so the ends need no outward rounding; only the fitted functions are widened, by their error.
#ifndef ZS_GRAPH_RANGES_H
#define ZS_GRAPH_RANGES_H

#include "graph/notation.h"

// A loop that intervals have not ended after this many turns may give anything.
#define MAX_RANGE_TURNS 512

// The ends are never NaN, and low > high where only NaN can come. Integers are signed, so for a bool `low`
// is "may be true" and `high` is "must be true".
typedef struct range {
    value low, high, nan;
} range;

// `finite` promises that no operand and no result is NaN or infinite, and `type` is the result's.
#define RULE(name)                                                                                           \
    INLINE range range_##name(GRAPH, MAYBE_UNUSED bool finite, MAYBE_UNUSED zs_type type, range a,           \
                              MAYBE_UNUSED range b, MAYBE_UNUSED range c)
#define RANGE(name, a, b) range_##name(graph, finite, type, a, b, b)
#define BETWEEN(low, high) ((range){low, high, NEVER})
#define INFINITE NUMBER(INFINITY)
#define MINUS_INFINITE NUMBER(-INFINITY)

INLINE range anything(GRAPH, zs_type type)
{
    if (type == ZS_FLOAT)
        return (range){MINUS_INFINITE, INFINITE, ALWAYS};
    return type == ZS_INT ? BETWEEN(INTEGER(INT32_MIN), INTEGER(INT32_MAX)) : BETWEEN(ALWAYS, NEVER);
}

INLINE range either(GRAPH, value condition, range yes, range no)
{
    return (range){SELECT(condition, yes.low, no.low), SELECT(condition, yes.high, no.high),
                   SELECT(condition, yes.nan, no.nan)};
}

INLINE range only_nan(GRAPH)
{
    return (range){INFINITE, MINUS_INFINITE, ALWAYS};
}

INLINE range exactly(GRAPH, zs_type type, value x)
{
    return type == ZS_FLOAT ? either(graph, EQ(x, x), BETWEEN(x, x), only_nan(graph)) : BETWEEN(x, x);
}

INLINE value magnitude(GRAPH, range a)
{
    return GREATER(NEG(a.low), a.high);
}

INLINE value is_unbounded(GRAPH, range a)
{
    return EQ(magnitude(graph, a), INFINITE);
}

INLINE value holds_zero(GRAPH, range a)
{
    return AND(LE(a.low, NUMBER(0)), LE(NUMBER(0), a.high));
}

// Completes the result of an operation that passes NaN on, and that makes it where `makes_nan` holds.
INLINE range settle(GRAPH, range result, range a, range b, value makes_nan)
{
    range settled = {GREATER(result.low, MINUS_INFINITE), LESSER(result.high, INFINITE),
                     OR(OR(a.nan, b.nan), makes_nan)};
    return either(graph, OR(LT(a.high, a.low), LT(b.high, b.low)), only_nan(graph), settled);
}
#define SETTLE(result, a, b, makes_nan) (finite ? (result) : settle(graph, result, a, b, makes_nan))

#define LEAST(a, b) (finite ? LESSER(a, b) : MINIMUM(a, b))
#define MOST(a, b) (finite ? GREATER(a, b) : MAXIMUM(a, b))

INLINE range hull(GRAPH, bool finite, value p, value q, value r, value s)
{
    return BETWEEN(LEAST(LEAST(p, q), LEAST(r, s)), MOST(MOST(p, q), MOST(r, s)));
}
#define CORNERS(op) op(a.low, b.low), op(a.low, b.high), op(a.high, b.low), op(a.high, b.high)

#define RISING_RULE(name)                                                                                    \
    RULE(name)                                                                                               \
    {                                                                                                        \
        return (range){APPLY1(name, a.low), APPLY1(name, a.high), a.nan};                                    \
    }
RISING_RULE(FLOOR)
RISING_RULE(ROUND)
RISING_RULE(TRUNC)
RISING_RULE(TO_FLOAT)

RULE(NEG)
{
    return (range){NEG(a.high), NEG(a.low), a.nan};
}

RULE(ABS)
{
    return (range){GREATER(GREATER(a.low, NEG(a.high)), NUMBER(0)), magnitude(graph, a), a.nan};
}

RULE(SQUARE)
{
    range size = RANGE(ABS, a, a);
    return SETTLE(BETWEEN(SQUARE(size.low), SQUARE(size.high)), a, a, NEVER);
}

RULE(SQUARE_ADD)
{
    range size = RANGE(ABS, a, a);
    range sum = BETWEEN(FMA(size.low, size.low, b.low), FMA(size.high, size.high, b.high));
    return SETTLE(sum, a, b, AND(is_unbounded(graph, a), EQ(b.low, MINUS_INFINITE)));
}

// The part of `a` that is not negative, where the rest gives NaN.
INLINE range non_negative(GRAPH, bool finite, range a)
{
    return (range){GREATER(a.low, NUMBER(0)), a.high, finite ? NEVER : OR(a.nan, LT(a.low, NUMBER(0)))};
}

RULE(SQRT)
{
    a = non_negative(graph, finite, a);
    return SETTLE(BETWEEN(SQRT(a.low), SQRT(a.high)), a, a, NEVER);
}

RULE(ADD)
{
    value cancels = AND(is_unbounded(graph, a), is_unbounded(graph, b));
    return SETTLE(BETWEEN(ADD(a.low, b.low), ADD(a.high, b.high)), a, b, cancels);
}

RULE(SUB)
{
    value cancels = AND(is_unbounded(graph, a), is_unbounded(graph, b));
    return SETTLE(BETWEEN(SUB(a.low, b.high), SUB(a.high, b.low)), a, b, cancels);
}

INLINE value zero_meets_infinity(GRAPH, range a, range b)
{
    return OR(AND(holds_zero(graph, a), is_unbounded(graph, b)),
              AND(holds_zero(graph, b), is_unbounded(graph, a)));
}

RULE(MUL)
{
    return SETTLE(hull(graph, finite, CORNERS(MUL)), a, b, zero_meets_infinity(graph, a, b));
}

RULE(FMA)
{
#define PLUS_LOW(x, y) FMA(x, y, c.low)
#define PLUS_HIGH(x, y) FMA(x, y, c.high)
    range sum =
        BETWEEN(hull(graph, finite, CORNERS(PLUS_LOW)).low, hull(graph, finite, CORNERS(PLUS_HIGH)).high);
    value makes_nan = OR(zero_meets_infinity(graph, a, b), OR(c.nan, is_unbounded(graph, c)));
    return SETTLE(sum, a, b, makes_nan);
}

RULE(DIV)
{
    range quotient = hull(graph, finite, CORNERS(DIV));
    if (finite)
        return quotient;
    value pole = holds_zero(graph, b);
    value makes_nan =
        OR(AND(pole, holds_zero(graph, a)), AND(is_unbounded(graph, a), is_unbounded(graph, b)));
    return settle(graph, either(graph, OR(pole, makes_nan), anything(graph, ZS_FLOAT), quotient), a, b,
                  makes_nan);
}

RULE(LESSER)
{
    value high = LESSER(a.high, b.high);
    return (range){LESSER(a.low, b.low), finite ? high : SELECT(a.nan, b.high, high), b.nan};
}

RULE(GREATER)
{
    value low = GREATER(a.low, b.low);
    return (range){finite ? low : SELECT(a.nan, b.low, low), GREATER(a.high, b.high), b.nan};
}

RULE(MIN)
{
    range least = RANGE(LESSER, a, b);
    if (finite)
        return least;
    return (range){least.low, SELECT(b.nan, GREATER(least.high, a.high), least.high), AND(a.nan, b.nan)};
}

RULE(MAX)
{
    range most = RANGE(GREATER, a, b);
    if (finite)
        return most;
    return (range){SELECT(b.nan, LESSER(most.low, a.low), most.low), most.high, AND(a.nan, b.nan)};
}

RULE(FRACT)
{
    value whole = FLOOR(a.low);
    range part = either(graph, EQ(whole, FLOOR(a.high)), BETWEEN(SUB(a.low, whole), SUB(a.high, whole)),
                        BETWEEN(NUMBER(0), NUMBER(1)));
    return SETTLE(part, a, a, is_unbounded(graph, a));
}

RULE(MOD)
{
    range turns = RANGE(DIV, a, b);
    turns = RANGE(FLOOR, turns, turns);
    range whole = RANGE(MUL, b, turns), rest = RANGE(SUB, a, whole);
    value slack = FMA(ADD(magnitude(graph, a), magnitude(graph, b)), NUMBER(0x1p-22f), NUMBER(FLT_MIN));
    range period = {GREATER(SUB(LESSER(b.low, NUMBER(0)), slack), rest.low),
                    LESSER(ADD(GREATER(b.high, NUMBER(0)), slack), rest.high), rest.nan};
    return finite ? period : either(graph, is_unbounded(graph, whole), rest, period);
}

INLINE range mix_at(GRAPH, range a, range b, value share)
{
    value rest = SUB(NUMBER(1), share);
    value a_low = MUL(a.low, rest), a_high = MUL(a.high, rest), b_low = MUL(b.low, share),
          b_high = MUL(b.high, share);
    return BETWEEN(ADD(LESSER(a_low, a_high), LESSER(b_low, b_high)),
                   ADD(GREATER(a_low, a_high), GREATER(b_low, b_high)));
}

// But for rounding, the extremes lie at the ends of `c`. Taking its two uses apart would double the range at
// each level of a noise function.
RULE(MIX)
{
    range rest = RANGE(SUB, BETWEEN(NUMBER(1), NUMBER(1)), c), first = RANGE(MUL, a, rest),
          second = RANGE(MUL, b, c);
    range apart = RANGE(ADD, first, second), from = mix_at(graph, a, b, c.low),
          to = mix_at(graph, a, b, c.high);
    value size =
        FMA(magnitude(graph, a), magnitude(graph, rest), MUL(magnitude(graph, b), magnitude(graph, c)));
    value slack = FMA(size, NUMBER(0x1p-21f), NUMBER(FLT_MIN));
    return (range){GREATER(SUB(LESSER(from.low, to.low), slack), apart.low),
                   LESSER(ADD(GREATER(from.high, to.high), slack), apart.high), apart.nan};
}

RULE(CONFINE)
{
    range raised = RANGE(GREATER, b, a);
    return RANGE(LESSER, c, raised);
}

// `crest` is where the wave peaks, in turns.
INLINE range wave(GRAPH, bool finite, range a, value first, value last, float crest)
{
    value from = FMA(a.low, NUMBER((float)M_1_PI / 2), NUMBER(-crest));
    value to = FMA(a.high, NUMBER((float)M_1_PI / 2), NUMBER(-crest));
    value has_crest = LT(FLOOR(from), FLOOR(to));
    value has_trough = LT(FLOOR(ADD(from, NUMBER(0.5f))), FLOOR(ADD(to, NUMBER(0.5f))));
    value slack =
        SELECT(EQ(a.low, a.high), NUMBER(0), FMA(magnitude(graph, a), NUMBER(5e-7f), NUMBER(5e-7f)));
    value low = GREATER(SUB(LESSER(first, last), slack), NUMBER(-1));
    value high = LESSER(ADD(GREATER(first, last), slack), NUMBER(1));
    range swing = BETWEEN(SELECT(has_trough, NUMBER(-1), low), SELECT(has_crest, NUMBER(1), high));
    return SETTLE(swing, a, a, is_unbounded(graph, a));
}

RULE(SIN)
{
    return wave(graph, finite, a, APPLY1(SIN, a.low), APPLY1(SIN, a.high), 0.25f);
}

RULE(COS)
{
    return wave(graph, finite, a, APPLY1(COS, a.low), APPLY1(COS, a.high), 0);
}

RULE(EXP2)
{
    range ends = BETWEEN(EXP2(a.low), EXP2(a.high));
    range widened =
        BETWEEN(LESSER(MUL(ends.low, NUMBER(1 - 1e-6f)), NUMBER(3e38f)), MUL(ends.high, NUMBER(1 + 1e-6f)));
    return SETTLE(either(graph, EQ(a.low, a.high), ends, widened), a, a, NEVER);
}

RULE(LOG2)
{
    a = non_negative(graph, finite, a);
    range ends = BETWEEN(LOG2(a.low), LOG2(a.high));
    range widened =
        BETWEEN(FMA(ABS(ends.low), NUMBER(-1e-6f), ends.low), FMA(ABS(ends.high), NUMBER(1e-6f), ends.high));
    return SETTLE(either(graph, EQ(a.low, a.high), ends, widened), a, a, NEVER);
}

RULE(ATAN2)
{
    range corners = hull(graph, true, CORNERS(ATAN2));
    value slack = SELECT(AND(EQ(a.low, a.high), EQ(b.low, b.high)), NUMBER(0), NUMBER(2e-6f));
    value crosses_cut = AND(LT(b.low, NUMBER(0)), AND(LT(a.low, NUMBER(0)), LE(NUMBER(0), a.high)));
    value makes_nan = finite ? NEVER : AND(is_unbounded(graph, a), is_unbounded(graph, b));
    value all_round = OR(OR(crosses_cut, makes_nan), AND(holds_zero(graph, a), holds_zero(graph, b)));
    range angle = either(graph, all_round, BETWEEN(NUMBER(-(float)M_PI), NUMBER((float)M_PI)),
                         BETWEEN(SUB(corners.low, slack), ADD(corners.high, slack)));
    return SETTLE(angle, a, b, makes_nan);
}

INLINE range comparison(GRAPH, bool finite, range a, range b, value may, value must)
{
    return BETWEEN(may, finite ? must : AND(must, NOT(OR(a.nan, b.nan))));
}

RULE(LT)
{
    return comparison(graph, finite, a, b, LT(a.low, b.high), LT(a.high, b.low));
}

RULE(LE)
{
    return comparison(graph, finite, a, b, LE(a.low, b.high), LE(a.high, b.low));
}

RULE(EQ)
{
    return comparison(graph, finite, a, b, AND(LE(a.low, b.high), LE(b.low, a.high)),
                      AND(EQ(a.low, b.high), EQ(a.high, b.low)));
}

RULE(NOT)
{
    return BETWEEN(NOT(a.high), NOT(a.low));
}

#define RISING_PAIR_RULE(name)                                                                               \
    RULE(name)                                                                                               \
    {                                                                                                        \
        return BETWEEN(name(a.low, b.low), name(a.high, b.high));                                            \
    }
RISING_PAIR_RULE(AND)
RISING_PAIR_RULE(OR)
RISING_PAIR_RULE(IMIN)
RISING_PAIR_RULE(IMAX)

RULE(SELECT)
{
    // Both are the same branch where the condition is decided.
    range one = either(graph, a.low, b, c), other = either(graph, a.high, b, c);
    if (type == ZS_FLOAT)
        return (range){LESSER(one.low, other.low), GREATER(one.high, other.high), OR(one.nan, other.nan)};
    if (type == ZS_INT)
        return BETWEEN(IMIN(one.low, other.low), IMAX(one.high, other.high));
    return BETWEEN(OR(one.low, other.low), AND(one.high, other.high));
}

#include "graph/integer_ranges.h"

#endif

// The notation in which composites.h and ranges.h are written, so that each rule stands once and serves both
// as machine code (kernels.h) and as graph nodes (symbols.h). Those two define:
//
//   value                  what the rules compute with
//   APPLY(name, a, b, c)   an operation of ops.h
//   BITS(type, bits)       a constant
//
// Every rule takes a `graph`, which is NULL for machine code.
#ifndef ZS_GRAPH_NOTATION_H
#define ZS_GRAPH_NOTATION_H

#include "base/vector.h"
#include "graph/ops.h"

#include <float.h>

struct zs_graph;

#define INLINE static inline __attribute__((always_inline, unused))
#define MAYBE_UNUSED __attribute__((unused))
#define GRAPH MAYBE_UNUSED struct zs_graph *graph
#define KERNEL(name) INLINE value kernel_##name(GRAPH, value a, MAYBE_UNUSED value b, MAYBE_UNUSED value c)

#define NUMBER(number) BITS(ZS_FLOAT, zs_float_bits(number))
#define INTEGER(integer) BITS(ZS_INT, (uint32_t)(integer))
#define NEVER BITS(ZS_BOOL, 0)
#define ALWAYS BITS(ZS_BOOL, UINT32_MAX)

#define APPLY2(name, a, b) APPLY(name, a, b, (value){0})
#define APPLY1(name, a) APPLY(name, a, (value){0}, (value){0})

#define NEG(a) APPLY1(NEG, a)
#define ABS(a) APPLY1(ABS, a)
#define SQUARE(a) APPLY1(SQUARE, a)
#define SQRT(a) APPLY1(SQRT, a)
#define FLOOR(a) APPLY1(FLOOR, a)
#define ADD(a, b) APPLY2(ADD, a, b)
#define SUB(a, b) APPLY2(SUB, a, b)
#define MUL(a, b) APPLY2(MUL, a, b)
#define DIV(a, b) APPLY2(DIV, a, b)
#define FMA(a, b, c) APPLY(FMA, a, b, c)
#define LESSER(a, b) APPLY2(LESSER, a, b)
#define GREATER(a, b) APPLY2(GREATER, a, b)
#define LT(a, b) APPLY2(LT, a, b)
#define LE(a, b) APPLY2(LE, a, b)
#define EQ(a, b) APPLY2(EQ, a, b)
#define NOT(a) APPLY1(NOT, a)
#define AND(a, b) APPLY2(AND, a, b)
#define OR(a, b) APPLY2(OR, a, b)
#define SELECT(a, b, c) APPLY(SELECT, a, b, c)
#define IADD(a, b) APPLY2(IADD, a, b)
#define ISUB(a, b) APPLY2(ISUB, a, b)
#define IMUL(a, b) APPLY2(IMUL, a, b)
#define IMIN(a, b) APPLY2(IMIN, a, b)
#define IMAX(a, b) APPLY2(IMAX, a, b)
#define ILT(a, b) APPLY2(ILT, a, b)
#define IEQ(a, b) APPLY2(IEQ, a, b)
#define BIT_AND(a, b) APPLY2(BIT_AND, a, b)
#define BIT_OR(a, b) APPLY2(BIT_OR, a, b)
#define BIT_XOR(a, b) APPLY2(BIT_XOR, a, b)
#define SHL(a, b) APPLY2(SHL, a, b)
#define SHR(a, b) APPLY2(SHR, a, b)
#define SAR(a, b) APPLY2(SAR, a, b)
#define TO_INT(a) APPLY1(TO_INT, a)
#define TO_FLOAT(a) APPLY1(TO_FLOAT, a)
#define AS_INT(a) APPLY1(AS_INT, a)
#define AS_FLOAT(a) APPLY1(AS_FLOAT, a)
#define MINIMUM(a, b) APPLY2(MIN, a, b)
#define MAXIMUM(a, b) APPLY2(MAX, a, b)
#define EXP2(a) APPLY1(EXP2, a)
#define LOG2(a) APPLY1(LOG2, a)
#define ATAN2(a, b) APPLY2(ATAN2, a, b)
#define TO_UINT(a) APPLY1(TO_UINT, a)
#define UINT_TO_FLOAT(a) APPLY1(UINT_TO_FLOAT, a)
#define UDIV(a, b) APPLY2(UDIV, a, b)

#endif

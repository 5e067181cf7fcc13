// The meaning of each primitive operation, on ZS_LANES values at once: the notation of notation.h as machine
// code. ZS_LANES is 1 or the instruction set's own width.
#ifndef ZS_GRAPH_KERNELS_H
#define ZS_GRAPH_KERNELS_H

#include "graph/notation.h"

#ifndef ZS_LANES
#define ZS_LANES 1
#endif

typedef float value __attribute__((vector_size(4 * ZS_LANES)));
typedef int32_t ints __attribute__((vector_size(4 * ZS_LANES)));
typedef uint32_t words __attribute__((vector_size(4 * ZS_LANES)));

#define APPLY(name, a, b, c) kernel_##name(graph, a, b, c)
#define BITS(type, bits) ((value)((words){0} + (bits)))

#define EACH_LANE(result)                                                                                    \
    for (int i = 0; i < ZS_LANES; i++)                                                                       \
        a[i] = result;                                                                                       \
    return a

// clang-format off
KERNEL(NEG) { return (value)((words)a ^ 0x80000000u); }
KERNEL(ABS) { return (value)((words)a & 0x7fffffffu); }
KERNEL(SQUARE) { return a * a; }
KERNEL(ADD) { return a + b; }
KERNEL(SUB) { return a - b; }
KERNEL(MUL) { return a * b; }
KERNEL(DIV) { return a / b; }
KERNEL(LT) { return (value)(a < b); }
KERNEL(LE) { return (value)(a <= b); }
KERNEL(EQ) { return (value)(a == b); }
KERNEL(NOT) { return (value)~(words)a; }
KERNEL(AND) { return (value)((words)a & (words)b); }
KERNEL(OR) { return (value)((words)a | (words)b); }
KERNEL(SELECT) { return OR(AND(a, b), AND(NOT(a), c)); }
KERNEL(IADD) { return (value)((words)a + (words)b); }
KERNEL(ISUB) { return (value)((words)a - (words)b); }
KERNEL(IMUL) { return (value)((words)a * (words)b); }
KERNEL(ILT) { return (value)((ints)a < (ints)b); }
KERNEL(IEQ) { return (value)((ints)a == (ints)b); }
KERNEL(IMIN) { return SELECT(ILT(a, b), a, b); }
KERNEL(IMAX) { return SELECT(ILT(a, b), b, a); }
KERNEL(BIT_AND) { return AND(a, b); }
KERNEL(BIT_OR) { return OR(a, b); }
KERNEL(BIT_XOR) { return (value)((words)a ^ (words)b); }
KERNEL(SHL) { return (value)((words)a << ((words)b & 31)); }
KERNEL(SHR) { return (value)((words)a >> ((words)b & 31)); }
KERNEL(SAR) { return (value)((ints)a >> ((ints)b & 31)); }
KERNEL(TO_FLOAT) { return __builtin_convertvector((ints)a, value); }
KERNEL(AS_INT) { return a; }
KERNEL(AS_FLOAT) { return a; }
KERNEL(TO_INT) { return (value)__builtin_convertvector(SELECT(LT(ABS(a), NUMBER(0x1p31f)), a, NUMBER(-0x1p31f)), ints); }

#if ZS_LANES == 16
#include <immintrin.h>
KERNEL(SQRT) { return _mm512_sqrt_ps(a); }
KERNEL(FLOOR) { return _mm512_roundscale_ps(a, _MM_FROUND_FLOOR); }
KERNEL(ROUND) { return _mm512_roundscale_ps(a, _MM_FROUND_NINT); }
KERNEL(TRUNC) { return _mm512_roundscale_ps(a, _MM_FROUND_TRUNC); }
KERNEL(FMA) { return _mm512_fmadd_ps(a, b, c); }
KERNEL(LESSER) { return _mm512_min_ps(a, b); }
KERNEL(GREATER) { return _mm512_max_ps(a, b); }
INLINE uint64_t lane_bits(value mask) { return _mm512_movepi32_mask((__m512i)mask); }
#elif ZS_LANES == 8
#include <immintrin.h>
KERNEL(SQRT) { return _mm256_sqrt_ps(a); }
KERNEL(FLOOR) { return _mm256_round_ps(a, _MM_FROUND_FLOOR); }
KERNEL(ROUND) { return _mm256_round_ps(a, _MM_FROUND_NINT); }
KERNEL(TRUNC) { return _mm256_round_ps(a, _MM_FROUND_TRUNC); }
KERNEL(FMA) { return _mm256_fmadd_ps(a, b, c); }
KERNEL(LESSER) { return _mm256_min_ps(a, b); }
KERNEL(GREATER) { return _mm256_max_ps(a, b); }
INLINE uint64_t lane_bits(value mask) { return (uint64_t)_mm256_movemask_ps(mask); }
#else
#if ZS_LANES == 4 && defined(__aarch64__)
#include <arm_neon.h>
KERNEL(SQRT) { return vsqrtq_f32(a); }
KERNEL(FLOOR) { return vrndmq_f32(a); }
KERNEL(ROUND) { return vrndnq_f32(a); }
KERNEL(TRUNC) { return vrndq_f32(a); }
KERNEL(FMA) { return vfmaq_f32(c, a, b); }
#else
KERNEL(SQRT) { EACH_LANE(sqrtf(a[i])); }
KERNEL(FLOOR) { EACH_LANE(floorf(a[i])); }
KERNEL(ROUND) { EACH_LANE(nearbyintf(a[i])); }
KERNEL(TRUNC) { EACH_LANE(truncf(a[i])); }
KERNEL(FMA) { EACH_LANE(fmaf(a[i], b[i], c[i])); }
#endif
KERNEL(LESSER) { return SELECT(LT(a, b), a, b); }
KERNEL(GREATER) { return SELECT(LT(b, a), a, b); }
INLINE uint64_t lane_bits(value mask)
{
    uint64_t bits = 0;
    for (int i = 0; i < ZS_LANES; i++)
        bits |= ((words)mask)[i] & 1u << i;
    return bits;
}
#endif

KERNEL(SQUARE_ADD) { return FMA(a, a, b); }
// clang-format on

#include "graph/composites.h"

#endif

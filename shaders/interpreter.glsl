// Runs the pruned tape of a cube. src/render/gpu_tape.c writes the cases, from the same rules as every back end.
//
// An instruction's first word holds its case (8 bits), a bit for each operand that is a constant, and its slot
// (from bit 16). Its other words are the operands' slots or bits. The point is in the first three slots.
// An operand is a value with its derivatives, or a range's two ends and NaN flag.

#define ZS_IS_CONSTANT(k) ((word.x & 128u << k) != 0u)
#define ZS_SLOT(k) slots[ZS_IS_CONSTANT(k) ? 0u : word[k]]
#define ZS_RUN(cases, store)                                                                                 \
    uvec4 r = uvec4(0u);                                                                                     \
    ZS_ROLLED for (uint at = zsTape.x; at < zsTape.y; at++) {                                                \
        uvec4 word = zsPlan[at];                                                                             \
        switch (word.x & 255u) { cases }                                                                     \
        slots[word.x >> 16] = store;                                                                         \
    }

float zsSolid(vec3 p)
{
    uint slots[ZS_SLOTS];
    for (int i = 0; i < 3; i++)
        slots[i] = floatBitsToUint(p[i]);
#define OPERAND(k) uvec4(mix(ZS_SLOT(k), word[k], ZS_IS_CONSTANT(k)), 0u, 0u, 0u)
    ZS_RUN(ZS_VALUE_CASES, r.x)
#undef OPERAND
    return uintBitsToFloat(r.x);
}

vec3 zsGradient(vec3 p)
{
    uvec4 slots[ZS_SLOTS];
    for (int i = 0; i < 3; i++)
        slots[i] = floatBitsToUint(vec4(p[i], i == 0, i == 1, i == 2));
#define OPERAND(k) mix(ZS_SLOT(k), uvec4(word[k], 0u, 0u, 0u), bvec4(ZS_IS_CONSTANT(k)))
    ZS_RUN(ZS_SLOPE_CASES, r)
#undef OPERAND
    return uintBitsToFloat(r.yzw);
}

float zsLeast(vec3 low, vec3 high)
{
    uvec4 slots[ZS_SLOTS];
    for (int i = 0; i < 3; i++)
        slots[i] = uvec4(floatBitsToUint(low[i]), floatBitsToUint(high[i]), 0u, 0u);
#define OPERAND(k) mix(ZS_SLOT(k), uvec4(word[k], word[k], 0u, 0u), bvec4(ZS_IS_CONSTANT(k)))
    ZS_RUN(ZS_RANGE_CASES, r)
#undef OPERAND
    return uintBitsToFloat(r.x);
}

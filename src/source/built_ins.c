// GLSL's built-in functions: the instruction set GLSL.std.450.
#include "graph/symbols.h"
#include "source/formulas.h"
#include "source/machine.h"

#include <spirv/unified1/GLSL.std.450.h>

#define UNKNOWN UINT32_MAX

typedef struct operands {
    const zs_ref *a, *b, *c;
    uint32_t size; // of the first
} operands;

static zs_ref sign(zs_graph *graph, zs_ref x)
{
    return SELECT(LT(NUMBER(0), x), NUMBER(1), SELECT(LT(x, NUMBER(0)), NUMBER(-1), NUMBER(0)));
}

static zs_ref smooth_step(zs_graph *graph, zs_ref from, zs_ref to, zs_ref x)
{
    zs_ref t = zs_clamp(graph, DIV(SUB(x, from), SUB(to, from)), NUMBER(0), NUMBER(1));
    // The minimum is for intervals, which would otherwise reach 3.
    return MINIMUM(MUL(SQUARE(t), SUB(NUMBER(3), MUL(t, NUMBER(2)))), NUMBER(1));
}

static zs_ref unsigned_min(zs_graph *graph, zs_ref a, zs_ref b)
{
    return SELECT(zs_unsigned_less(graph, a, b), a, b);
}

static zs_ref unsigned_max(zs_graph *graph, zs_ref a, zs_ref b)
{
    return SELECT(zs_unsigned_less(graph, a, b), b, a);
}

// Halving first keeps these two from overflowing before the function that they serve does.
static zs_ref half_exp(zs_graph *graph, zs_ref x)
{
    return EXP2(FMA(x, NUMBER((float)M_LOG2E), NUMBER(-1)));
}

static zs_ref log_of_sum(zs_graph *graph, zs_ref a, zs_ref b)
{
    return ADD(zs_log(graph, FMA(a, NUMBER(0.5f), MUL(b, NUMBER(0.5f)))), NUMBER((float)M_LN2));
}

// In two steps, since 2^128 is no float.
static zs_ref scale_by_power(zs_graph *graph, zs_ref x, zs_ref exponent)
{
    zs_ref half = SAR(exponent, INTEGER(1)), scaled = MUL(x, EXP2(TO_FLOAT(half)));
    return MUL(scaled, EXP2(TO_FLOAT(ISUB(exponent, half))));
}

static zs_ref hyperbolic(zs_graph *graph, uint32_t function, zs_ref x)
{
    zs_ref one = NUMBER(1), two = NUMBER(2), half = NUMBER(0.5f);
    switch (function) {
    case GLSLstd450Sinh: return SUB(half_exp(graph, x), half_exp(graph, NEG(x)));
    case GLSLstd450Cosh: return ADD(half_exp(graph, x), half_exp(graph, NEG(x)));
    case GLSLstd450Tanh: return SUB(one, DIV(two, ADD(EXP2(MUL(x, NUMBER(2 * (float)M_LOG2E))), one)));
    case GLSLstd450Asinh: {
        // The second operand takes over where the square overflows.
        zs_ref root = MINIMUM(SQRT(ADD(SQUARE(x), one)), ADD(ABS(x), two)),
               size = log_of_sum(graph, ABS(x), root);
        return SELECT(LT(x, NUMBER(0)), NEG(size), size);
    }
    case GLSLstd450Acosh: return log_of_sum(graph, x, MUL(SQRT(SUB(x, one)), SQRT(ADD(x, one))));
    case GLSLstd450Atanh: return MUL(zs_log(graph, DIV(ADD(one, x), SUB(one, x))), half);
    default: return UNKNOWN;
    }
}

static zs_ref scalar_function(zs_graph *graph, uint32_t function, zs_ref a, zs_ref b, zs_ref c)
{
    switch (function) {
    case GLSLstd450Round:
    case GLSLstd450RoundEven: return APPLY1(ROUND, a);
    case GLSLstd450Trunc: return APPLY1(TRUNC, a);
    case GLSLstd450Floor: return FLOOR(a);
    case GLSLstd450Ceil: return zs_ceil(graph, a);
    case GLSLstd450Fract: return APPLY1(FRACT, a);
    case GLSLstd450FAbs: return ABS(a);
    case GLSLstd450SAbs: return zs_int_abs(graph, a);
    case GLSLstd450FSign: return sign(graph, a);
    case GLSLstd450SSign: return IMIN(IMAX(a, INTEGER(-1)), INTEGER(1));
    case GLSLstd450Radians: return MUL(a, NUMBER((float)(M_PI / 180)));
    case GLSLstd450Degrees: return MUL(a, NUMBER((float)(180 / M_PI)));
    case GLSLstd450Sin: return APPLY1(SIN, a);
    case GLSLstd450Cos: return APPLY1(COS, a);
    case GLSLstd450Tan: return zs_tan(graph, a);
    case GLSLstd450Asin: return zs_asin(graph, a);
    case GLSLstd450Acos: return zs_acos(graph, a);
    case GLSLstd450Atan: return zs_atan(graph, a);
    case GLSLstd450Atan2: return ATAN2(a, b);
    case GLSLstd450Pow: return zs_pow(graph, a, b);
    case GLSLstd450Exp: return zs_exp(graph, a);
    case GLSLstd450Log: return zs_log(graph, a);
    case GLSLstd450Exp2: return EXP2(a);
    case GLSLstd450Log2: return LOG2(a);
    case GLSLstd450Sqrt: return SQRT(a);
    case GLSLstd450InverseSqrt: return DIV(NUMBER(1), SQRT(a));
    case GLSLstd450FMin: return MINIMUM(a, b);
    case GLSLstd450FMax: return MAXIMUM(a, b);
    case GLSLstd450FClamp: return zs_clamp(graph, a, b, c);
    case GLSLstd450SMin: return IMIN(a, b);
    case GLSLstd450SMax: return IMAX(a, b);
    case GLSLstd450SClamp: return IMIN(IMAX(a, b), c);
    case GLSLstd450UMin: return unsigned_min(graph, a, b);
    case GLSLstd450UMax: return unsigned_max(graph, a, b);
    case GLSLstd450UClamp: return unsigned_min(graph, unsigned_max(graph, a, b), c);
    case GLSLstd450FMix: return zs_mix(graph, a, b, c);
    case GLSLstd450Step: return SELECT(LT(b, a), NUMBER(0), NUMBER(1));
    case GLSLstd450SmoothStep: return smooth_step(graph, a, b, c);
    case GLSLstd450Fma: return FMA(a, b, c);
    case GLSLstd450Ldexp: return scale_by_power(graph, a, b);
    default: return hyperbolic(graph, function, a);
    }
}

static zs_ref length(zs_graph *graph, const zs_ref *v, uint32_t size)
{
    if (size == 1)
        return ABS(v[0]);
    zs_ref sum = SQUARE(v[0]);
    for (uint32_t i = 1; i < size; i++)
        sum = APPLY2(SQUARE_ADD, v[i], sum);
    return SQRT(sum);
}

static void refract(zs_graph *graph, operands in, zs_ref *result)
{
    zs_ref ratio = *in.c, cosine = zs_dot(graph, in.b, 1, in.a, in.size);
    zs_ref k = SUB(NUMBER(1), MUL(SQUARE(ratio), SUB(NUMBER(1), SQUARE(cosine))));
    zs_ref along = ADD(MUL(ratio, cosine), SQRT(MAXIMUM(k, NUMBER(0))));
    for (uint32_t i = 0; i < in.size; i++)
        result[i] = SELECT(LT(k, NUMBER(0)), NUMBER(0), SUB(MUL(ratio, in.a[i]), MUL(along, in.b[i])));
}

static bool geometric_function(zs_graph *graph, uint32_t function, operands in, zs_ref *result)
{
    zs_ref difference[4] = {0}, factor;
    switch (function) {
    case GLSLstd450Length: *result = length(graph, in.a, in.size); break;
    case GLSLstd450Distance:
        for (uint32_t i = 0; i < in.size; i++)
            difference[i] = SUB(in.a[i], in.b[i]);
        *result = length(graph, difference, in.size);
        break;
    case GLSLstd450Normalize:
        factor = DIV(NUMBER(1), length(graph, in.a, in.size));
        for (uint32_t i = 0; i < in.size; i++)
            result[i] = in.size == 1 ? sign(graph, *in.a) : MUL(in.a[i], factor);
        break;
    case GLSLstd450Cross:
        for (uint32_t i = 0; i < 3; i++)
            result[i] =
                SUB(MUL(in.a[(i + 1) % 3], in.b[(i + 2) % 3]), MUL(in.a[(i + 2) % 3], in.b[(i + 1) % 3]));
        break;
    case GLSLstd450FaceForward:
        factor = LT(zs_dot(graph, in.c, 1, in.b, in.size), NUMBER(0));
        for (uint32_t i = 0; i < in.size; i++)
            result[i] = SELECT(factor, in.a[i], NEG(in.a[i]));
        break;
    case GLSLstd450Reflect:
        factor = MUL(zs_dot(graph, in.b, 1, in.a, in.size), NUMBER(2));
        for (uint32_t i = 0; i < in.size; i++)
            result[i] = SUB(in.a[i], MUL(factor, in.b[i]));
        break;
    case GLSLstd450Refract: refract(graph, in, result); break;
    default: return false;
    }
    return true;
}

static zs_ref determinant(zs_graph *graph, const zs_ref *matrix, uint32_t side);

static zs_ref cofactor(zs_graph *graph, const zs_ref *matrix, uint32_t side, uint32_t column, uint32_t row)
{
    zs_ref minor[9] = {0};
    for (uint32_t i = 0, count = 0; i < side * side; i++)
        if (i / side != column && i % side != row)
            minor[count++] = matrix[i];
    zs_ref size = determinant(graph, minor, side - 1);
    return (column + row) % 2 ? NEG(size) : size;
}

static zs_ref determinant(zs_graph *graph, const zs_ref *matrix, uint32_t side)
{
    if (side == 1)
        return matrix[0];
    zs_ref sum = NUMBER(0);
    for (uint32_t row = 0; row < side; row++)
        sum = ADD(sum, MUL(matrix[row], cofactor(graph, matrix, side, 0, row)));
    return sum;
}

static void invert(zs_graph *graph, const zs_ref *matrix, uint32_t side, zs_ref *result)
{
    zs_ref divisor = determinant(graph, matrix, side);
    for (uint32_t i = 0; i < side * side; i++)
        result[i] = DIV(cofactor(graph, matrix, side, i % side, i / side), divisor);
}

// Halves below the normal ones are multiples of 2^-24; the others round on their bits, to even.
static zs_ref to_half(zs_graph *graph, zs_ref x)
{
    zs_ref size = ABS(x), bits = AS_INT(size);
    zs_ref rounding = IADD(BIT_AND(SHR(bits, INTEGER(13)), INTEGER(1)), INTEGER(0xfff));
    zs_ref normal = IMIN(ISUB(SHR(IADD(bits, rounding), INTEGER(13)), INTEGER(112 << 10)), INTEGER(0x7c00));
    zs_ref small = TO_INT(APPLY1(ROUND, MUL(size, NUMBER(0x1p24f))));
    zs_ref half = SELECT(LT(size, NUMBER(0x1p-14f)), small, SELECT(EQ(x, x), normal, INTEGER(0x7e00)));
    return BIT_OR(half, BIT_AND(SHR(AS_INT(x), INTEGER(16)), INTEGER(0x8000)));
}

static zs_ref from_half(zs_graph *graph, zs_ref half)
{
    zs_ref bits = BIT_AND(half, INTEGER(0x7fff));
    zs_ref bias = SELECT(ILT(bits, INTEGER(0x7c00)), INTEGER(112 << 10), INTEGER(224 << 10));
    zs_ref size = SELECT(ILT(bits, INTEGER(0x400)), MUL(TO_FLOAT(bits), NUMBER(0x1p-24f)),
                         AS_FLOAT(SHL(IADD(bits, bias), INTEGER(13))));
    return SELECT(IEQ(BIT_AND(half, INTEGER(0x8000)), INTEGER(0)), size, NEG(size));
}

static float full_scale(uint32_t width, bool is_signed)
{
    return (float)((1u << (width - is_signed)) - 1);
}

static zs_ref pack(zs_graph *graph, uint32_t function, const zs_ref *parts, uint32_t count)
{
    bool is_signed = function == GLSLstd450PackSnorm2x16 || function == GLSLstd450PackSnorm4x8;
    uint32_t width = count == 2 ? 16 : 8;
    zs_ref word = INTEGER(0);
    for (uint32_t i = 0; i < count; i++) {
        zs_ref clamped = zs_clamp(graph, parts[i], NUMBER(is_signed ? -1.0f : 0.0f), NUMBER(1));
        zs_ref bits = function == GLSLstd450PackHalf2x16
                          ? to_half(graph, parts[i])
                          : TO_INT(APPLY1(ROUND, MUL(clamped, NUMBER(full_scale(width, is_signed)))));
        word = BIT_OR(word, SHL(BIT_AND(bits, INTEGER((1u << width) - 1)), INTEGER(i * width)));
    }
    return word;
}

static void unpack(zs_graph *graph, uint32_t function, zs_ref word, zs_ref *parts, uint32_t count)
{
    bool is_signed = function == GLSLstd450UnpackSnorm2x16 || function == GLSLstd450UnpackSnorm4x8;
    uint32_t width = count == 2 ? 16 : 8;
    for (uint32_t i = 0; i < count; i++) {
        zs_ref top = SHL(word, INTEGER(32 - (i + 1) * width));
        zs_ref bits = is_signed ? SAR(top, INTEGER(32 - width)) : SHR(top, INTEGER(32 - width));
        parts[i] = function == GLSLstd450UnpackHalf2x16
                       ? from_half(graph, bits)
                       : MAXIMUM(DIV(TO_FLOAT(bits), NUMBER(full_scale(width, is_signed))), NUMBER(-1));
    }
}

static void split_whole(zs_machine *machine, const uint32_t *words, operands in, zs_ref *result)
{
    zs_graph *graph = machine->graph;
    zs_ref room[4], *wholes = words[4] == GLSLstd450Modf ? room : result + in.size;
    for (uint32_t i = 0; i < in.size; i++) {
        wholes[i] = APPLY1(TRUNC, in.a[i]);
        result[i] = SUB(in.a[i], wholes[i]);
    }
    if (words[4] == GLSLstd450Modf) {
        zs_pointer pointer = zs_pointer_get(machine, words[6]);
        zs_pointer_store(machine, &pointer, wholes, in.size);
    }
}

bool zs_run_built_in(zs_machine *machine, const uint32_t *words)
{
    if (zs_opcode(words) != SpvOpExtInst)
        return false;
    zs_graph *graph = machine->graph;
    uint32_t function = words[4], last = zs_word_count(words) - 1, size = zs_size(machine, words[2]);
    operands in = {zs_value(machine, words[5]), zs_value(machine, words[ZS_MIN(6, last)]),
                   zs_value(machine, words[ZS_MIN(7, last)]), zs_size(machine, words[5])};
    zs_ref *result = zs_value(machine, words[2]);
    uint32_t side = in.size == 4 ? 2 : in.size == 9 ? 3 : 4;
    if (function == GLSLstd450Determinant)
        *result = determinant(graph, in.a, side);
    else if (function == GLSLstd450MatrixInverse)
        invert(graph, in.a, side, result);
    else if (function == GLSLstd450Modf || function == GLSLstd450ModfStruct)
        split_whole(machine, words, in, result);
    else if (function >= GLSLstd450PackSnorm4x8 && function <= GLSLstd450PackHalf2x16)
        *result = pack(graph, function, in.a, in.size);
    else if (function >= GLSLstd450UnpackSnorm2x16 && function <= GLSLstd450UnpackUnorm4x8)
        unpack(graph, function, *in.a, result, size);
    else if (!geometric_function(graph, function, in, result))
        for (uint32_t i = 0; i < size; i++) {
            result[i] = scalar_function(graph, function, in.a[i], in.b[i], in.c[i]);
            if (result[i] == UNKNOWN)
                return false;
        }
    return true;
}

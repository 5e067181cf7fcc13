// Dot and matrix products, summed in the order of Mesa's OpenGL, on which browsers run under Linux. Vulkan
// leaves the order open, and a hash turns the last place that depends on it into different noise.
#include "passes/edit.h"

static const uint32_t *type_of(const zs_edit *edit, uint32_t value)
{
    return zs_code_definition(edit->code, edit->code->ids[value].type);
}

static uint32_t part(zs_edit *edit, const uint32_t *type, uint32_t value, uint32_t index)
{
    return zs_edit_binary(edit, SpvOpCompositeExtract, type[2], value, index);
}

static uint32_t library_call(zs_edit *edit, uint32_t function, uint32_t argument)
{
    ZS_EMIT(&edit->functions, SpvOpExtInst, edit->float_type, edit->bound, edit->library, function, argument);
    return edit->bound++;
}

// From the last component to the first.
static uint32_t dot(zs_edit *edit, const uint32_t *vector, uint32_t a, uint32_t b)
{
    uint32_t products = zs_edit_binary(edit, SpvOpFMul, vector[1], a, b), sum = 0;
    for (uint32_t i = vector[3]; i-- > 0;) {
        uint32_t term = part(edit, vector, products, i);
        sum = sum ? zs_edit_binary(edit, SpvOpFAdd, vector[2], sum, term) : term;
    }
    return sum;
}

// From the first column to the last.
static uint32_t transform(zs_edit *edit, uint32_t matrix, uint32_t vector)
{
    const uint32_t *type = type_of(edit, matrix), *column = zs_code_definition(edit->code, type[2]);
    uint32_t sum = 0;
    for (uint32_t i = 0; i < type[3]; i++) {
        uint32_t factor = part(edit, column, vector, i);
        uint32_t term =
            zs_edit_binary(edit, SpvOpVectorTimesScalar, column[1], part(edit, type, matrix, i), factor);
        sum = sum ? zs_edit_binary(edit, SpvOpFAdd, column[1], sum, term) : term;
    }
    return sum;
}

// For a vector or a matrix times a matrix.
static uint32_t each_column(zs_edit *edit, const uint32_t *at)
{
    const uint32_t *right = type_of(edit, at[4]);
    uint32_t whole[7] = {SpvOpCompositeConstruct, at[1], edit->bound++};
    for (uint32_t i = 0; i < right[3]; i++) {
        uint32_t column = part(edit, right, at[4], i);
        whole[3 + i] = zs_opcode(at) == SpvOpVectorTimesMatrix
                           ? dot(edit, type_of(edit, at[3]), at[3], column)
                           : transform(edit, at[3], column);
    }
    zs_words_instruction(&edit->functions, whole, 3 + right[3]);
    return whole[2];
}

static uint32_t geometric(zs_edit *edit, const uint32_t *at)
{
    const uint32_t *type = type_of(edit, at[5]);
    if (zs_opcode(type) != SpvOpTypeVector || type[2] != edit->float_type)
        return 0;
    uint32_t v = at[4] == GLSLstd450Distance ? zs_edit_binary(edit, SpvOpFSub, type[1], at[5], at[6]) : at[5];
    if (at[4] == GLSLstd450Length || at[4] == GLSLstd450Distance)
        return library_call(edit, GLSLstd450Sqrt, dot(edit, type, v, v));
    if (at[4] == GLSLstd450Normalize)
        return zs_edit_binary(edit, SpvOpVectorTimesScalar, type[1], v,
                              library_call(edit, GLSLstd450InverseSqrt, dot(edit, type, v, v)));
    if (at[4] != GLSLstd450Reflect)
        return 0;
    uint32_t along = dot(edit, type, v, at[6]),
             twice = zs_edit_binary(edit, SpvOpFAdd, type[2], along, along);
    return zs_edit_binary(edit, SpvOpFSub, type[1], v,
                          zs_edit_binary(edit, SpvOpVectorTimesScalar, type[1], at[6], twice));
}

bool zs_order_sums(zs_edit *edit, const uint32_t *at)
{
    SpvOp op = zs_opcode(at);
    uint32_t result = 0;
    if (op == SpvOpDot)
        result = dot(edit, type_of(edit, at[3]), at[3], at[4]);
    else if (op == SpvOpMatrixTimesVector)
        result = transform(edit, at[3], at[4]);
    else if (op == SpvOpVectorTimesMatrix || op == SpvOpMatrixTimesMatrix)
        result = each_column(edit, at);
    else if (op == SpvOpExtInst && at[3] == edit->library)
        result = geometric(edit, at);
    if (result)
        ZS_EMIT(&edit->functions, SpvOpCopyObject, at[1], at[2], result);
    return result != 0;
}

// GLSL's operators and conversions.
#include "graph/symbols.h"
#include "source/formulas.h"
#include "source/machine.h"

#define UNKNOWN UINT32_MAX

static zs_ref negate_where(zs_graph *graph, zs_ref negative, zs_ref x)
{
    return SELECT(negative, ISUB(INTEGER(0), x), x);
}

static zs_ref unsigned_remainder(zs_graph *graph, zs_ref a, zs_ref b)
{
    zs_node divisor = graph->nodes[b];
    if (divisor.op == ZS_OP_CONST && __builtin_popcount(divisor.arg[0]) == 1)
        return BIT_AND(a, INTEGER(divisor.arg[0] - 1));
    return ISUB(a, IMUL(UDIV(a, b), b));
}

static zs_ref integer_operation(zs_graph *graph, SpvOp opcode, zs_ref a, zs_ref b)
{
    switch (opcode) {
    case SpvOpSNegate: return ISUB(INTEGER(0), a);
    case SpvOpIAdd: return IADD(a, b);
    case SpvOpISub: return ISUB(a, b);
    case SpvOpIMul: return IMUL(a, b);
    case SpvOpUDiv: return UDIV(a, b);
    case SpvOpUMod: return unsigned_remainder(graph, a, b);
    case SpvOpSDiv:
        return negate_where(graph, ILT(BIT_XOR(a, b), INTEGER(0)),
                            UDIV(zs_int_abs(graph, a), zs_int_abs(graph, b)));
    case SpvOpSMod: // GLSL leaves negative operands open, and browsers give C's answer
        return negate_where(graph, ILT(a, INTEGER(0)),
                            unsigned_remainder(graph, zs_int_abs(graph, a), zs_int_abs(graph, b)));
    case SpvOpShiftLeftLogical: return SHL(a, b);
    case SpvOpShiftRightLogical: return SHR(a, b);
    case SpvOpShiftRightArithmetic: return SAR(a, b);
    case SpvOpBitwiseAnd: return BIT_AND(a, b);
    case SpvOpBitwiseOr: return BIT_OR(a, b);
    case SpvOpBitwiseXor: return BIT_XOR(a, b);
    case SpvOpNot: return BIT_XOR(a, INTEGER(-1));
    case SpvOpIEqual: return IEQ(a, b);
    case SpvOpINotEqual: return NOT(IEQ(a, b));
    case SpvOpSLessThan: return ILT(a, b);
    case SpvOpSGreaterThan: return ILT(b, a);
    case SpvOpSLessThanEqual: return NOT(ILT(b, a));
    case SpvOpSGreaterThanEqual: return NOT(ILT(a, b));
    case SpvOpULessThan: return zs_unsigned_less(graph, a, b);
    case SpvOpUGreaterThan: return zs_unsigned_less(graph, b, a);
    case SpvOpULessThanEqual: return NOT(zs_unsigned_less(graph, b, a));
    case SpvOpUGreaterThanEqual: return NOT(zs_unsigned_less(graph, a, b));
    case SpvOpConvertSToF: return TO_FLOAT(a);
    case SpvOpConvertUToF: return UINT_TO_FLOAT(a);
    default: return UNKNOWN;
    }
}

static zs_ref scalar_operation(zs_graph *graph, SpvOp opcode, zs_ref a, zs_ref b, zs_ref c)
{
    switch (opcode) {
    case SpvOpFNegate: return NEG(a);
    case SpvOpFAdd: return ADD(a, b);
    case SpvOpFSub: return SUB(a, b);
    case SpvOpFMul:
    case SpvOpVectorTimesScalar:
    case SpvOpMatrixTimesScalar: return MUL(a, b);
    case SpvOpFDiv: return DIV(a, b);
    // GPU compilers fold a period of zero away, and authors use it to repeat along some axes only.
    case SpvOpFMod: return b == NUMBER(0) ? a : APPLY2(MOD, a, b);
    case SpvOpFOrdEqual: return EQ(a, b);
    case SpvOpFOrdNotEqual:
    case SpvOpFUnordNotEqual: return NOT(EQ(a, b));
    case SpvOpFOrdLessThan: return LT(a, b);
    case SpvOpFOrdGreaterThan: return LT(b, a);
    case SpvOpFOrdLessThanEqual: return LE(a, b);
    case SpvOpFOrdGreaterThanEqual: return LE(b, a);
    case SpvOpIsNan: return NOT(EQ(a, a));
    case SpvOpIsInf: return EQ(ABS(a), NUMBER(INFINITY));
    case SpvOpConvertFToS: return TO_INT(a);
    case SpvOpConvertFToU: return TO_UINT(a);
    case SpvOpLogicalNot: return NOT(a);
    case SpvOpLogicalAnd: return AND(a, b);
    case SpvOpLogicalOr: return OR(a, b);
    case SpvOpLogicalEqual: return SELECT(a, b, NOT(b));
    case SpvOpLogicalNotEqual: return SELECT(a, NOT(b), b);
    case SpvOpSelect: return SELECT(a, b, c);
    // A field has no neighbouring pixels. This is the limit as they come close.
    case SpvOpDPdx:
    case SpvOpDPdy:
    case SpvOpFwidth: return NUMBER(0);
    default: return integer_operation(graph, opcode, a, b);
    }
}

static bool is_componentwise(SpvOp opcode)
{
    return (opcode >= SpvOpConvertFToU && opcode <= SpvOpMatrixTimesScalar) ||
           (opcode >= SpvOpIsNan && opcode <= SpvOpFwidth);
}

static bool run_componentwise(zs_machine *machine, const uint32_t *words)
{
    zs_graph *graph = machine->graph;
    zs_ref *result = zs_value(machine, words[2]);
    for (uint32_t i = 0; i < zs_size(machine, words[2]); i++) {
        zs_ref operands[3] = {0};
        for (uint32_t k = 0; k < 3 && 3 + k < zs_word_count(words); k++)
            operands[k] = zs_value(machine, words[3 + k])[zs_size(machine, words[3 + k]) > 1 ? i : 0];
        if (zs_opcode(words) != SpvOpBitcast)
            result[i] = scalar_operation(graph, zs_opcode(words), operands[0], operands[1], operands[2]);
        else if (zs_type_scalar(machine->module, words[1], 0) == ZS_SCALAR_FLOAT)
            result[i] = AS_FLOAT(operands[0]);
        else
            result[i] = graph->nodes[operands[0]].type == ZS_FLOAT ? AS_INT(operands[0]) : operands[0];
        if (result[i] == UNKNOWN)
            return false;
    }
    return true;
}

// The product of matrices stored by column, where the left one has `inner` columns.
static void multiply(zs_machine *machine, const uint32_t *words, uint32_t inner)
{
    uint32_t rows = zs_size(machine, words[3]) / inner, columns = zs_size(machine, words[4]) / inner;
    const zs_ref *left = zs_value(machine, words[3]), *right = zs_value(machine, words[4]);
    zs_ref *result = zs_value(machine, words[2]);
    for (uint32_t column = 0; column < columns; column++)
        for (uint32_t row = 0; row < rows; row++)
            *result++ = zs_dot(machine->graph, left + row, rows, right + column * inner, inner);
}

// From the last term to the first, as Mesa sums it, so that hashes give the same noise as on its Vulkan.
static void dot(zs_machine *machine, const uint32_t *words)
{
    zs_graph *graph = machine->graph;
    zs_ref sum = NUMBER(0);
    for (uint32_t i = zs_size(machine, words[3]); i-- > 0;)
        sum = ADD(sum, MUL(zs_value(machine, words[3])[i], zs_value(machine, words[4])[i]));
    *zs_value(machine, words[2]) = sum;
}

static uint32_t column_count(const zs_machine *machine, uint32_t matrix)
{
    return zs_type_length(machine->module, machine->module->ids[matrix].type);
}

static void transpose(zs_machine *machine, const uint32_t *words)
{
    uint32_t columns = column_count(machine, words[3]), rows = column_count(machine, words[2]);
    for (uint32_t i = 0; i < rows * columns; i++)
        zs_value(machine, words[2])[i] = zs_value(machine, words[3])[i % columns * rows + i / columns];
}

static void reduce(zs_machine *machine, const uint32_t *words, zs_op op)
{
    const zs_ref *parts = zs_value(machine, words[3]);
    zs_ref result = parts[0];
    for (uint32_t i = 1; i < zs_size(machine, words[3]); i++)
        result = zs_graph_op(machine->graph, op, result, parts[i], 0);
    *zs_value(machine, words[2]) = result;
}

bool zs_run_arithmetic(zs_machine *machine, const uint32_t *words)
{
    switch (zs_opcode(words)) {
    case SpvOpDot: dot(machine, words); break;
    case SpvOpVectorTimesMatrix: multiply(machine, words, zs_size(machine, words[3])); break;
    case SpvOpMatrixTimesVector:
    case SpvOpMatrixTimesMatrix: multiply(machine, words, column_count(machine, words[3])); break;
    case SpvOpOuterProduct: multiply(machine, words, 1); break;
    case SpvOpTranspose: transpose(machine, words); break;
    case SpvOpAny: reduce(machine, words, ZS_OP_OR); break;
    case SpvOpAll: reduce(machine, words, ZS_OP_AND); break;
    default: return is_componentwise(zs_opcode(words)) && run_componentwise(machine, words);
    }
    return true;
}

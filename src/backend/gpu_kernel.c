// SPIR-V is written directly: a function is in SSA form already, GLSL cannot ask for a minimum that ignores
// NaN, and glslang would take longer than most jobs.
#include "backend/gpu_kernel.h"

#include "base/error.h"
#include "graph/notation.h"

// Ids that every kernel has. The first three are the types, in the order of zs_type.
enum {
    ID_FLOAT = 1,
    ID_INT,
    ID_BOOL,
    ID_DOUBLE,
    ID_VOID,
    ID_LIBRARY,
    ID_MAIN,
    ID_MAIN_TYPE,
    ID_TRIPLE,
    ID_TRIPLE_POINTER,
    ID_INVOCATION,
    ID_ARRAY,
    ID_BLOCK,
    ID_BLOCK_POINTER,
    ID_WORD_POINTER,
    ID_PUSH_BLOCK,
    ID_PUSH_BLOCK_POINTER,
    ID_PUSH_POINTER,
    ID_PUSH,
    ID_LOCAL_POINTER,
    ID_FAULT_LINE, // one more than the line of the first loop at fault
    ID_FAULT_KIND,
    ID_BINDINGS,
    ID_FREE = ID_BINDINGS + ZS_KERNEL_BINDINGS,
};

typedef struct value {
    uint32_t id;
    zs_type type;
} value;

typedef struct node_ids {
    value result;
    uint32_t next;                     // PHI: its value in the next turn. LOOP: its `again`
    uint32_t header, turns, loop_back; // of a LOOP, whose result says that it would go on
} node_ids;

typedef struct writer {
    const zs_vulkan *vk;
    const zs_function *function;
    zs_words notes, globals, code;
    node_ids *nodes;
    uint32_t bound, block;
    value first_input;
} writer;

static uint32_t type_id(zs_type type)
{
    return ID_FLOAT + type;
}

static value constant(writer *w, zs_type type, uint32_t bits)
{
    value result = {w->bound++, type};
    if (type == ZS_BOOL)
        ZS_EMIT(&w->globals, bits ? SpvOpConstantTrue : SpvOpConstantFalse, ID_BOOL, result.id);
    else
        ZS_EMIT(&w->globals, SpvOpConstant, type_id(type), result.id, bits);
    return result;
}

// Operands that are zero are left out.
static uint32_t instruction(writer *w, SpvOp op, uint32_t type, uint32_t a, uint32_t b, uint32_t c)
{
    uint32_t id = w->bound++;
    zs_words_instruction(&w->code, (uint32_t[]){op, type, id, a, b, c}, c ? 6 : b ? 5 : 4);
    // Mesa 25 would drop a rounding to float that is widened again.
    if (op == SpvOpFAdd || op == SpvOpFSub || op == SpvOpFMul || op == SpvOpFDiv || op == SpvOpFConvert)
        ZS_EMIT(&w->notes, SpvOpDecorate, id, SpvDecorationNoContraction);
    return id;
}

static uint32_t library_call(writer *w, uint32_t op, uint32_t type, uint32_t a, uint32_t b, uint32_t c)
{
    uint32_t id = w->bound++;
    zs_words_instruction(&w->code, (uint32_t[]){SpvOpExtInst, type, id, ID_LIBRARY, op, a, b, c},
                         c   ? 8
                         : b ? 7
                             : 6);
    if (op == GLSLstd450Fma)
        ZS_EMIT(&w->notes, SpvOpDecorate, id, SpvDecorationNoContraction);
    return id;
}

// The same bits as another type.
static value as(writer *w, zs_type type, value from)
{
    if (from.type == type || !from.id)
        return from;
    uint32_t word = from.id;
    if (from.type == ZS_FLOAT)
        word = instruction(w, SpvOpBitcast, ID_INT, word, 0, 0);
    if (from.type == ZS_BOOL) {
        value ones = constant(w, ZS_INT, UINT32_MAX);
        word = instruction(w, SpvOpSelect, ID_INT, word, ones.id, constant(w, ZS_INT, 0).id);
    }
    if (type == ZS_FLOAT)
        word = instruction(w, SpvOpBitcast, ID_FLOAT, word, 0, 0);
    if (type == ZS_BOOL)
        word = instruction(w, SpvOpINotEqual, ID_BOOL, word, constant(w, ZS_INT, 0).id, 0);
    return (value){word, type};
}

static value apply(writer *w, zs_op op, value a, value b, value c);

// A GPU takes numbers below the normal floats as zero, and the rules use them to stay clear of zero.
static value rule_constant(writer *w, zs_type type, uint32_t bits)
{
    return constant(w, type,
                    type == ZS_FLOAT && bits == zs_float_bits(FLT_TRUE_MIN) ? zs_float_bits(FLT_MIN) : bits);
}

// The rules' `graph` is the writer.
#define APPLY(name, a, b, c) apply((writer *)graph, ZS_OP_##name, a, b, c)
#define BITS(type, bits) rule_constant((writer *)graph, type, bits)
#define RULES_ON(w) struct zs_graph *graph = (struct zs_graph *)(w)
#include "graph/composites.h"

static value primitive(writer *w, SpvOp code, zs_type operands, zs_type result, value a, value b)
{
    a = as(w, operands, a);
    b = as(w, operands, b);
    return (value){instruction(w, code, type_id(result), a.id, b.id, 0), result};
}

static value library(writer *w, uint32_t code, zs_type type, value a, value b)
{
    a = as(w, type, a);
    b = as(w, type, b);
    return (value){library_call(w, code, type_id(type), a.id, b.id, 0), type};
}

static value choose(writer *w, value condition, value a, value b)
{
    condition = as(w, ZS_BOOL, condition);
    b = as(w, a.type, b);
    return (value){instruction(w, SpvOpSelect, type_id(a.type), condition.id, a.id, b.id), a.type};
}

static value fused(writer *w, value a, value b, value c)
{
    uint32_t ids[] = {as(w, ZS_FLOAT, a).id, as(w, ZS_FLOAT, b).id, as(w, ZS_FLOAT, c).id};
    if (!w->vk->fuses_in_doubles)
        return (value){library_call(w, GLSLstd450Fma, ID_FLOAT, ids[0], ids[1], ids[2]), ZS_FLOAT};
    for (int i = 0; i < 3; i++)
        ids[i] = instruction(w, SpvOpFConvert, ID_DOUBLE, ids[i], 0, 0);
    uint32_t sum = library_call(w, GLSLstd450Fma, ID_DOUBLE, ids[0], ids[1], ids[2]);
    return (value){instruction(w, SpvOpFConvert, ID_FLOAT, sum, 0, 0), ZS_FLOAT};
}

// GPUs miss quotients and roots by a few units in the last place, so that mod(6., 3.) could be 3. This is
// one step of Newton's method, where it is a small one.
static value refine(writer *w, value estimate, value residual, value slope)
{
    RULES_ON(w);
    value better = FMA(residual, slope, estimate);
    return SELECT(LT(ABS(SUB(better, estimate)), ABS(estimate)), better, estimate);
}

static value divide(writer *w, value a, value b)
{
    RULES_ON(w);
    value quotient = primitive(w, SpvOpFDiv, ZS_FLOAT, ZS_FLOAT, a, b);
    if (w->vk->software)
        return quotient;
    value reciprocal = primitive(w, SpvOpFDiv, ZS_FLOAT, ZS_FLOAT, NUMBER(1), b);
    return refine(w, quotient, FMA(NEG(b), quotient, a), reciprocal);
}

static value square_root(writer *w, value a)
{
    RULES_ON(w);
    value none = {0}, root = library(w, GLSLstd450Sqrt, ZS_FLOAT, a, none);
    if (w->vk->software)
        return root;
    value slope = MUL(NUMBER(0.5f), library(w, GLSLstd450InverseSqrt, ZS_FLOAT, a, none));
    return refine(w, root, FMA(NEG(root), root, a), slope);
}

static value apply(writer *w, zs_op op, value a, value b, value c)
{
    RULES_ON(w);
    value none = {0};
    if (op == ZS_OP_MIN || op == ZS_OP_MAX)
        return library(w, op == ZS_OP_MIN ? GLSLstd450NMin : GLSLstd450NMax, ZS_FLOAT, a, b);
    zs_type type = zs_ops[op].type;
    switch (op) {
    case ZS_OP_NEG: return primitive(w, SpvOpFNegate, type, type, a, none);
    case ZS_OP_ABS: return library(w, GLSLstd450FAbs, type, a, none);
    case ZS_OP_SQUARE: return MUL(a, a);
    case ZS_OP_SQRT: return square_root(w, a);
    case ZS_OP_FLOOR: return library(w, GLSLstd450Floor, type, a, none);
    case ZS_OP_ROUND: return library(w, GLSLstd450RoundEven, type, a, none);
    case ZS_OP_TRUNC: return library(w, GLSLstd450Trunc, type, a, none);
    case ZS_OP_ADD: return primitive(w, SpvOpFAdd, type, type, a, b);
    case ZS_OP_SUB: return primitive(w, SpvOpFSub, type, type, a, b);
    case ZS_OP_MUL: return primitive(w, SpvOpFMul, type, type, a, b);
    case ZS_OP_DIV: return divide(w, a, b);
    case ZS_OP_FMA: return fused(w, a, b, c);
    case ZS_OP_SQUARE_ADD: return fused(w, a, a, b);
    case ZS_OP_LESSER: return SELECT(LT(a, b), a, b);
    case ZS_OP_GREATER: return SELECT(LT(b, a), a, b);
    case ZS_OP_LT: return primitive(w, SpvOpFOrdLessThan, ZS_FLOAT, type, a, b);
    case ZS_OP_LE: return primitive(w, SpvOpFOrdLessThanEqual, ZS_FLOAT, type, a, b);
    case ZS_OP_EQ: return primitive(w, SpvOpFOrdEqual, ZS_FLOAT, type, a, b);
    case ZS_OP_NOT: return primitive(w, SpvOpLogicalNot, type, type, a, none);
    case ZS_OP_AND: return primitive(w, SpvOpLogicalAnd, type, type, a, b);
    case ZS_OP_OR: return primitive(w, SpvOpLogicalOr, type, type, a, b);
    case ZS_OP_SELECT: return choose(w, a, b, c);
    case ZS_OP_IADD: return primitive(w, SpvOpIAdd, type, type, a, b);
    case ZS_OP_ISUB: return primitive(w, SpvOpISub, type, type, a, b);
    case ZS_OP_IMUL: return primitive(w, SpvOpIMul, type, type, a, b);
    case ZS_OP_IMIN: return library(w, GLSLstd450SMin, type, a, b);
    case ZS_OP_IMAX: return library(w, GLSLstd450SMax, type, a, b);
    case ZS_OP_ILT: return primitive(w, SpvOpSLessThan, ZS_INT, type, a, b);
    case ZS_OP_IEQ: return primitive(w, SpvOpIEqual, ZS_INT, type, a, b);
    case ZS_OP_BIT_AND: return primitive(w, SpvOpBitwiseAnd, type, type, a, b);
    case ZS_OP_BIT_OR: return primitive(w, SpvOpBitwiseOr, type, type, a, b);
    case ZS_OP_BIT_XOR: return primitive(w, SpvOpBitwiseXor, type, type, a, b);
    case ZS_OP_SHL: return primitive(w, SpvOpShiftLeftLogical, type, type, a, BIT_AND(b, INTEGER(31)));
    case ZS_OP_SHR: return primitive(w, SpvOpShiftRightLogical, type, type, a, BIT_AND(b, INTEGER(31)));
    case ZS_OP_SAR: return primitive(w, SpvOpShiftRightArithmetic, type, type, a, BIT_AND(b, INTEGER(31)));
    case ZS_OP_TO_INT:
        a = SELECT(LT(ABS(a), NUMBER(0x1p31f)), a, NUMBER(-0x1p31f));
        return primitive(w, SpvOpConvertFToS, ZS_FLOAT, type, a, none);
    case ZS_OP_TO_FLOAT: return primitive(w, SpvOpConvertSToF, ZS_INT, type, a, none);
    case ZS_OP_AS_INT:
    case ZS_OP_AS_FLOAT: return as(w, type, a);
#define LOWER(name, arity, type)                                                                             \
    case ZS_OP_##name: return kernel_##name(graph, a, b, c);
        ZS_COMPOSITE_OPS(LOWER)
        ZS_STRUCTURE_OPS(ZS_OP_CASE) break;
    }
    return none;
}

static uint32_t word_pointer(writer *w, uint32_t binding, value index)
{
    uint32_t member = constant(w, ZS_INT, 0).id;
    return instruction(w, SpvOpAccessChain, ID_WORD_POINTER, ID_BINDINGS + binding, member, index.id);
}

static value load(writer *w, uint32_t pointer)
{
    return (value){instruction(w, SpvOpLoad, ID_INT, pointer, 0, 0), ZS_INT};
}

static value load_word(writer *w, zs_type type, uint32_t binding, value index)
{
    return as(w, type, load(w, word_pointer(w, binding, index)));
}

static void store(writer *w, uint32_t pointer, value word)
{
    ZS_EMIT(&w->code, SpvOpStore, pointer, word.id);
}

static void start_block(writer *w, uint32_t label)
{
    ZS_EMIT(&w->code, SpvOpLabel, label);
    w->block = label;
}

// The test stands at the top, so that what is known after the loop is right even where a driver ends it.
static void begin_loop(writer *w, uint32_t index)
{
    RULES_ON(w);
    node_ids *loop = &w->nodes[index];
    // The header, the body and the block after the loop are three ids in a row; so are turns and the next.
    *loop = (node_ids){.result = {w->bound, ZS_BOOL},
                       .next = w->bound + 1,
                       .loop_back = w->bound + 2,
                       .turns = w->bound + 3,
                       .header = w->bound + 5};
    w->bound += 8;
    uint32_t before = w->block, always = ALWAYS.id, zero = INTEGER(0).id;
    ZS_EMIT(&w->code, SpvOpBranch, loop->header);
    start_block(w, loop->header);
    for (uint32_t i = index; i-- > 0 && w->function->nodes[i].op == ZS_OP_PHI;) {
        node_ids *variable = &w->nodes[i];
        uint32_t initial = variable->result.id;
        variable->result.id = w->bound++;
        variable->next = w->bound++;
        ZS_EMIT(&w->code, SpvOpPhi, type_id(variable->result.type), variable->result.id, initial, before,
                variable->next, loop->loop_back);
    }
    ZS_EMIT(&w->code, SpvOpPhi, ID_BOOL, loop->result.id, always, before, loop->next, loop->loop_back);
    ZS_EMIT(&w->code, SpvOpPhi, ID_INT, loop->turns, zero, before, loop->turns + 1, loop->loop_back);
    value allowed = ILT(((value){loop->turns, ZS_INT}), INTEGER(ZS_MAX_TURNS));
    value go = AND(AND(loop->result, allowed), IEQ(load(w, ID_FAULT_LINE), INTEGER(0)));
    ZS_EMIT(&w->code, SpvOpLoopMerge, loop->header + 2, loop->loop_back, SpvLoopControlDontUnrollMask);
    ZS_EMIT(&w->code, SpvOpBranchConditional, go.id, loop->header + 1, loop->header + 2);
    start_block(w, loop->header + 1);
}

static void end_loop(writer *w, uint32_t index, value again)
{
    RULES_ON(w);
    const node_ids *loop = &w->nodes[index];
    uint32_t one = INTEGER(1).id;
    again = as(w, ZS_BOOL, again);
    ZS_EMIT(&w->code, SpvOpCopyObject, ID_BOOL, loop->next, again.id);
    ZS_EMIT(&w->code, SpvOpIAdd, ID_INT, loop->turns + 1, loop->turns, one);
    ZS_EMIT(&w->code, SpvOpBranch, loop->loop_back);
    start_block(w, loop->loop_back);
    ZS_EMIT(&w->code, SpvOpBranch, loop->header);
    start_block(w, loop->header + 2);

    value earlier = load(w, ID_FAULT_LINE), first = AND(loop->result, IEQ(earlier, INTEGER(0)));
    value kind = SELECT(ILT(((value){loop->turns, ZS_INT}), INTEGER(ZS_MAX_TURNS)),
                        INTEGER(ZS_FAULT_CUT_SHORT), INTEGER(ZS_FAULT_ENDLESS));
    store(w, ID_FAULT_LINE, SELECT(first, INTEGER(w->function->lines[index] + 1), earlier));
    store(w, ID_FAULT_KIND, SELECT(first, kind, load(w, ID_FAULT_KIND)));
}

static void write_node(writer *w, uint32_t index)
{
    RULES_ON(w);
    const zs_node *node = &w->function->nodes[index];
    value args[3] = {0}, *result = &w->nodes[index].result;
    for (int i = 0; i < zs_ops[node->op].arity; i++)
        args[i] = w->nodes[node->arg[i]].result;
    switch ((zs_op)node->op) {
    case ZS_OP_CONST: *result = constant(w, node->type, node->arg[0]); break;
    case ZS_OP_INPUT:
        *result = load_word(w, ZS_FLOAT, ZS_KERNEL_INPUTS, IADD(w->first_input, INTEGER(node->arg[0])));
        break;
    case ZS_OP_UNIFORM: *result = load_word(w, node->type, ZS_KERNEL_UNIFORMS, INTEGER(node->arg[0])); break;
    case ZS_OP_LOAD: *result = load_word(w, node->type, ZS_KERNEL_TABLE, args[0]); break;
    case ZS_OP_COPY:
    case ZS_OP_PHI:
    case ZS_OP_EXIT: *result = args[0]; break;
    case ZS_OP_LOOP: begin_loop(w, index); break;
    case ZS_OP_CARRY:
        args[1] = as(w, args[0].type, args[1]);
        ZS_EMIT(&w->code, SpvOpCopyObject, type_id(args[0].type), w->nodes[node->arg[0]].next, args[1].id);
        break;
    case ZS_OP_REPEAT:
        end_loop(w, node->arg[1], args[0]);
        break;
        ZS_ARITHMETIC_OPS(ZS_OP_CASE) *result = apply(w, node->op, args[0], args[1], args[2]);
    }
}

static value pushed(writer *w, uint32_t member)
{
    return load(
        w, instruction(w, SpvOpAccessChain, ID_PUSH_POINTER, ID_PUSH, constant(w, ZS_INT, member).id, 0));
}

static void report_fault(writer *w)
{
    RULES_ON(w);
    value line = load(w, ID_FAULT_LINE), none = IEQ(line, INTEGER(0));
    uint32_t report = w->bound++, after = w->bound++;
    ZS_EMIT(&w->code, SpvOpSelectionMerge, after, SpvSelectionControlMaskNone);
    ZS_EMIT(&w->code, SpvOpBranchConditional, none.id, after, report);
    start_block(w, report);
    store(w, word_pointer(w, ZS_KERNEL_FAULTS, load(w, ID_FAULT_KIND)), line);
    ZS_EMIT(&w->code, SpvOpBranch, after);
    start_block(w, after);
}

static void write_main(writer *w)
{
    RULES_ON(w);
    const zs_function *function = w->function;
    uint32_t zero = INTEGER(0).id;
    ZS_EMIT(&w->code, SpvOpFunction, ID_VOID, ID_MAIN, SpvFunctionControlMaskNone, ID_MAIN_TYPE);
    start_block(w, w->bound++);
    ZS_EMIT(&w->code, SpvOpVariable, ID_LOCAL_POINTER, ID_FAULT_LINE, SpvStorageClassFunction, zero);
    ZS_EMIT(&w->code, SpvOpVariable, ID_LOCAL_POINTER, ID_FAULT_KIND, SpvStorageClassFunction, zero);
    uint32_t invocation = instruction(w, SpvOpLoad, ID_TRIPLE, ID_INVOCATION, 0, 0);
    value point = {w->bound++, ZS_INT};
    ZS_EMIT(&w->code, SpvOpCompositeExtract, ID_INT, point.id, invocation, 0);
    // Invocations past the end repeat the last point, which spares all the rest a branch.
    point = IMIN(point, ISUB(pushed(w, ZS_KERNEL_COUNT), INTEGER(1)));
    w->first_input = IMUL(point, pushed(w, ZS_KERNEL_STRIDE));

    for (uint32_t i = 0; i < function->count; i++)
        write_node(w, i);

    value first_output = IMUL(point, INTEGER(function->output_count));
    for (uint32_t i = 0; i < function->output_count; i++) {
        value word = as(w, ZS_INT, w->nodes[function->outputs[i]].result);
        store(w, word_pointer(w, ZS_KERNEL_OUTPUTS, IADD(first_output, INTEGER(i))), word);
    }
    if (function->has_loops)
        report_fault(w);
    ZS_EMIT(&w->code, SpvOpReturn);
    ZS_EMIT(&w->code, SpvOpFunctionEnd);
}

static void write_declarations(writer *w)
{
    zs_words *notes = &w->notes, *globals = &w->globals;
    ZS_EMIT(globals, SpvOpTypeFloat, ID_FLOAT, 32);
    ZS_EMIT(globals, SpvOpTypeInt, ID_INT, 32, 0);
    ZS_EMIT(globals, SpvOpTypeBool, ID_BOOL);
    if (w->vk->fuses_in_doubles)
        ZS_EMIT(globals, SpvOpTypeFloat, ID_DOUBLE, 64);
    ZS_EMIT(globals, SpvOpTypeVoid, ID_VOID);
    ZS_EMIT(globals, SpvOpTypeFunction, ID_MAIN_TYPE, ID_VOID);
    ZS_EMIT(globals, SpvOpTypePointer, ID_LOCAL_POINTER, SpvStorageClassFunction, ID_INT);

    ZS_EMIT(globals, SpvOpTypeVector, ID_TRIPLE, ID_INT, 3);
    ZS_EMIT(globals, SpvOpTypePointer, ID_TRIPLE_POINTER, SpvStorageClassInput, ID_TRIPLE);
    ZS_EMIT(globals, SpvOpVariable, ID_TRIPLE_POINTER, ID_INVOCATION, SpvStorageClassInput);
    ZS_EMIT(notes, SpvOpDecorate, ID_INVOCATION, SpvDecorationBuiltIn, SpvBuiltInGlobalInvocationId);

    ZS_EMIT(globals, SpvOpTypeStruct, ID_PUSH_BLOCK, ID_INT, ID_INT);
    ZS_EMIT(globals, SpvOpTypePointer, ID_PUSH_BLOCK_POINTER, SpvStorageClassPushConstant, ID_PUSH_BLOCK);
    ZS_EMIT(globals, SpvOpTypePointer, ID_PUSH_POINTER, SpvStorageClassPushConstant, ID_INT);
    ZS_EMIT(globals, SpvOpVariable, ID_PUSH_BLOCK_POINTER, ID_PUSH, SpvStorageClassPushConstant);
    ZS_EMIT(notes, SpvOpDecorate, ID_PUSH_BLOCK, SpvDecorationBlock);
    ZS_EMIT(notes, SpvOpMemberDecorate, ID_PUSH_BLOCK, 0, SpvDecorationOffset, 0);
    ZS_EMIT(notes, SpvOpMemberDecorate, ID_PUSH_BLOCK, 1, SpvDecorationOffset, 4);

    ZS_EMIT(globals, SpvOpTypeRuntimeArray, ID_ARRAY, ID_INT);
    ZS_EMIT(globals, SpvOpTypeStruct, ID_BLOCK, ID_ARRAY);
    ZS_EMIT(globals, SpvOpTypePointer, ID_BLOCK_POINTER, SpvStorageClassStorageBuffer, ID_BLOCK);
    ZS_EMIT(globals, SpvOpTypePointer, ID_WORD_POINTER, SpvStorageClassStorageBuffer, ID_INT);
    ZS_EMIT(notes, SpvOpDecorate, ID_ARRAY, SpvDecorationArrayStride, 4);
    ZS_EMIT(notes, SpvOpDecorate, ID_BLOCK, SpvDecorationBlock);
    ZS_EMIT(notes, SpvOpMemberDecorate, ID_BLOCK, 0, SpvDecorationOffset, 0);
    for (uint32_t binding = 0; binding < ZS_KERNEL_BINDINGS; binding++) {
        uint32_t id = ID_BINDINGS + binding;
        ZS_EMIT(globals, SpvOpVariable, ID_BLOCK_POINTER, id, SpvStorageClassStorageBuffer);
        ZS_EMIT(notes, SpvOpDecorate, id, SpvDecorationDescriptorSet, 0);
        ZS_EMIT(notes, SpvOpDecorate, id, SpvDecorationBinding, binding);
        if (binding != ZS_KERNEL_OUTPUTS && binding != ZS_KERNEL_FAULTS)
            ZS_EMIT(notes, SpvOpDecorate, id, SpvDecorationNonWritable);
    }
}

static void write_preamble(const writer *w, zs_words *spirv)
{
    enum { VERSION_1_3 = 0x10300 };
    zs_words_append(spirv, (uint32_t[]){SpvMagicNumber, VERSION_1_3, 0, w->bound, 0}, ZS_SPIRV_HEADER_WORDS);
    ZS_EMIT(spirv, SpvOpCapability, SpvCapabilityShader);
    if (w->vk->fuses_in_doubles)
        ZS_EMIT(spirv, SpvOpCapability, SpvCapabilityFloat64);
    if (w->vk->keeps_nan) {
        ZS_EMIT(spirv, SpvOpCapability, SpvCapabilitySignedZeroInfNanPreserve);
        zs_words_named(spirv, SpvOpExtension, NULL, 0, "SPV_KHR_float_controls", NULL, 0);
    }
    zs_words_named(spirv, SpvOpExtInstImport, (uint32_t[]){ID_LIBRARY}, 1, "GLSL.std.450", NULL, 0);
    ZS_EMIT(spirv, SpvOpMemoryModel, SpvAddressingModelLogical, SpvMemoryModelGLSL450);
    zs_words_named(spirv, SpvOpEntryPoint, (uint32_t[]){SpvExecutionModelGLCompute, ID_MAIN}, 2, "main",
                   (uint32_t[]){ID_INVOCATION}, 1);
    ZS_EMIT(spirv, SpvOpExecutionMode, ID_MAIN, SpvExecutionModeLocalSize, ZS_KERNEL_GROUP, 1, 1);
    if (w->vk->keeps_nan)
        ZS_EMIT(spirv, SpvOpExecutionMode, ID_MAIN, SpvExecutionModeSignedZeroInfNanPreserve, 32);
}

zs_status zs_kernel_write(const zs_vulkan *vk, const zs_function *function, zs_words *spirv, zs_error *error)
{
    enum { MAX_ID = 4194303 }; // what SPIR-V asks every driver to take
    writer w = {.vk = vk, .function = function, .bound = ID_FREE};
    w.nodes = calloc(function->count + 1, sizeof *w.nodes);
    if (!w.nodes)
        return zs_fail_memory(error);
    write_declarations(&w);
    write_main(&w);
    write_preamble(&w, spirv);
    zs_words_take(spirv, &w.notes);
    zs_words_take(spirv, &w.globals);
    zs_words_take(spirv, &w.code);
    free(w.nodes);
    if (w.bound > MAX_ID)
        return zs_fail(error, ZS_DEVICE_ERROR, "the field is too large for a GPU; use the CPU");
    return spirv->failed ? zs_fail_memory(error) : ZS_OK;
}

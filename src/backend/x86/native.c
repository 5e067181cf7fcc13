// Chooses the AVX-512 or AVX2 instructions for each primitive operation, and wraps them in a loop over
// points.
#include "backend/native.h"

#include "backend/interpreter.h"
#include "backend/x86/registers.h"
#include "graph/transform.h"

#include <string.h>
#include <sys/mman.h>

// With ZS_X86_SCRATCH, the arguments of zs_code.run in the System V order; then registers of our own.
#define INPUTS ZYDIS_REGISTER_RDI
#define OUTPUTS ZYDIS_REGISTER_RSI
#define COUNT ZYDIS_REGISTER_RDX
#define POINT ZYDIS_REGISTER_R9
#define ADDRESS ZYDIS_REGISTER_RAX

#define X86(name) ZYDIS_MNEMONIC_##name
#define SCALAR(assembler, name, ...) zs_x86_emit(assembler, X86(name), ZS_X86_OPERANDS(__VA_ARGS__))
#define REGISTER(name) zs_x86_register(name)
#define IMMEDIATE(number) ((zs_place){ZS_PLACE_IMMEDIATE, number})
#define MASK ((zs_place){ZS_PLACE_MASK, 0})
#define ONES ((zs_place){ZS_PLACE_ONES, 0})
#define NOWHERE ((zs_place){ZS_PLACE_NONE, 0})

// These follow the function's own constants.
enum { SIGN_BIT, ALL_BUT_SIGN, ALL_BITS, SHIFT_BITS, ONE, EXTRA_CONSTANTS };
static const uint32_t extra_constants[EXTRA_CONSTANTS] = {0x80000000u, 0x7fffffffu, UINT32_MAX, 31,
                                                          0x3f800000u};

enum { ROUND_EVEN = 8, ROUND_DOWN = 9, ROUND_TO_ZERO = 11 }; // with the inexact exception suppressed
enum { MAX_DECODED_NODES = 1500 };                           // that the cache of decoded instructions holds
enum { EQUAL = 0, LESS = 1, LESS_OR_EQUAL = 2 };

typedef struct generator {
    zs_assembler assembler;
    zs_registers registers;
    const zs_function *function;
    size_t *loop_starts;
    zs_ref ref;
    bool multipliers_add;
} generator;

static zs_ref argument(const generator *g, int which)
{
    return g->function->nodes[g->ref].arg[which];
}

static zs_place find(generator *g, int which)
{
    return zs_registers_find(&g->registers, argument(g, which));
}

static zs_place load(generator *g, int which)
{
    return zs_registers_load(&g->registers, argument(g, which));
}

static zs_place extra_constant(const generator *g, uint32_t which)
{
    return (zs_place){ZS_PLACE_CONSTANT, g->function->constant_count + which};
}

static zs_place apply(generator *g, ZydisMnemonic mnemonic, zs_place a, zs_place b, zs_place c)
{
    zs_place result = zs_registers_result(&g->registers, g->ref);
    ZS_X86_EMIT(&g->registers, mnemonic, result, a, b, c);
    return result;
}

static zs_place unary(generator *g, ZydisMnemonic mnemonic, zs_place last)
{
    return apply(g, mnemonic, load(g, 0), last, NOWHERE);
}

// Only the second operand may be in memory.
static zs_place binary(generator *g, ZydisMnemonic mnemonic, int first)
{
    (void)find(g, 1 - first);
    zs_place a = load(g, first);
    return apply(g, mnemonic, a, find(g, 1 - first), NOWHERE);
}

static zs_place commutative(generator *g, ZydisMnemonic mnemonic)
{
    return binary(g, mnemonic, find(g, 0).kind != ZS_PLACE_REGISTER && find(g, 1).kind == ZS_PLACE_REGISTER);
}

static zs_place square(generator *g)
{
    zs_place a = load(g, 0);
    return apply(g, X86(VMULPS), a, a, NOWHERE);
}

static zs_place rounded(generator *g, uint32_t mode)
{
    return unary(g, g->assembler.avx512 ? X86(VRNDSCALEPS) : X86(VROUNDPS), IMMEDIATE(mode));
}

static zs_place comparison(generator *g, ZydisMnemonic mnemonic, int first, zs_place predicate)
{
    (void)find(g, 1 - first);
    zs_place a = load(g, first), b = find(g, 1 - first);
    if (!g->assembler.avx512)
        return apply(g, mnemonic, a, b, predicate);
    ZS_X86_EMIT(&g->registers, mnemonic, MASK, a, b, predicate);
    return apply(g, X86(VPMOVM2D), MASK, NOWHERE, NOWHERE);
}

// The operand in a register that the instruction may overwrite.
static zs_place own(generator *g, int which)
{
    zs_place from = find(g, which);
    zs_place to =
        zs_registers_ends_at(&g->registers, g->ref, which) ? from : zs_registers_spare(&g->registers);
    zs_registers_move(&g->registers, to, from);
    return to;
}

// For the instructions that overwrite one of three operands, and take another from memory: the first two
// places are registers, and `order` says which operands the three are.
static void place_three(generator *g, const int operands[3], int order[3], zs_place places[3])
{
    int target = 0, best = -1;
    for (int k = 0; k < 3; k++) {
        bool in_memory = find(g, operands[k]).kind != ZS_PLACE_REGISTER;
        int merit = zs_registers_ends_at(&g->registers, g->ref, operands[k]) ? 2 : in_memory;
        if (merit > best) {
            best = merit;
            target = k;
        }
    }
    int second = (target + 1) % 3;
    if (find(g, operands[second]).kind != ZS_PLACE_REGISTER)
        second = (target + 2) % 3;
    order[0] = target;
    order[1] = second;
    order[2] = 3 - target - second;
    places[1] = load(g, operands[order[1]]);
    places[2] = find(g, operands[order[2]]);
    places[0] = own(g, operands[order[0]]);
}

static zs_place fused(generator *g, const int operands[3])
{
    int order[3];
    zs_place places[3];
    place_three(g, operands, order, places);
    // The last digit of a form's name is the place of the addend.
    ZydisMnemonic form = order[0] == 2   ? X86(VFMADD231PS)
                         : order[1] == 2 ? X86(VFMADD132PS)
                                         : X86(VFMADD213PS);
    ZS_X86_EMIT(&g->registers, form, places[0], places[1], places[2]);
    return places[0];
}

// On AMD's AVX-512 cores, sums share two pipes with minima and maxima, while two others only multiply. Those
// can take a sum as x * 1 + y, with the same bits. It takes longer and may need a copy, so it pays only in
// code that crowds the first pipes and that the decoder does not hold back. Intel's cores do not mind.
static bool crowds_adders(const zs_function *function)
{
    uint32_t extremes = 0;
    for (const zs_node *node = function->nodes; node < function->nodes + function->count; node++)
        extremes += node->op == ZS_OP_LESSER || node->op == ZS_OP_GREATER;
    return function->count <= MAX_DECODED_NODES && 3 * extremes > function->count - function->constant_count;
}

static zs_place sum(generator *g, bool subtracts)
{
    if (!g->multipliers_add)
        return subtracts ? binary(g, X86(VSUBPS), 0) : commutative(g, X86(VADDPS));

    const bool first_in_memory = find(g, 0).kind != ZS_PLACE_REGISTER;
    (void)find(g, 1);
    const int target = !zs_registers_ends_at(&g->registers, g->ref, 0) &&
                       (first_in_memory || zs_registers_ends_at(&g->registers, g->ref, 1));
    const zs_place other = find(g, 1 - target), result = own(g, target);
    ZS_X86_EMIT(&g->registers,
                !subtracts ? X86(VFMADD213PS)
                : target   ? X86(VFNMADD213PS)
                           : X86(VFMSUB213PS),
                result, ONES, other);
    return result;
}

static zs_place selection(generator *g)
{
    if (!g->assembler.avx512) {
        (void)find(g, 1);
        (void)find(g, 2);
        zs_place condition = load(g, 0), no = load(g, 2);
        return apply(g, X86(VBLENDVPS), no, find(g, 1), condition);
    }
    int order[3];
    zs_place places[3];
    place_three(g, (const int[]){0, 1, 2}, order, places);
    static const uint32_t columns[3] = {0xf0, 0xcc, 0xaa}; // of VPTERNLOGD's truth table
    uint32_t column_of[3] = {0};
    for (int k = 0; k < 3; k++)
        column_of[order[k]] = columns[k];
    uint32_t table = (column_of[0] & column_of[1]) | (~column_of[0] & column_of[2]);
    ZS_X86_EMIT(&g->registers, X86(VPTERNLOGD), places[0], places[1], places[2], IMMEDIATE(table));
    return places[0];
}

static zs_place shift(generator *g, ZydisMnemonic by_constant, ZydisMnemonic by_vector)
{
    if (argument(g, 1) < g->function->constant_count)
        return unary(g, by_constant, IMMEDIATE(g->function->nodes[argument(g, 1)].arg[0] & 31));
    zs_place a = load(g, 0), b = load(g, 1), bits = zs_registers_spare(&g->registers);
    ZS_X86_EMIT(&g->registers, X86(VANDPS), bits, b, extra_constant(g, SHIFT_BITS));
    return apply(g, by_vector, a, bits, NOWHERE);
}

static zs_place gather(generator *g)
{
    zs_assembler *assembler = &g->assembler;
    zs_place index = load(g, 0), result = zs_registers_spare(&g->registers);
    zs_place mask = assembler->avx512 ? MASK : zs_registers_spare(&g->registers);
    SCALAR(assembler, MOV, REGISTER(ADDRESS),
           zs_x86_immediate((int64_t)(uintptr_t)g->function->table->words));
    ZS_X86_EMIT(&g->registers, X86(VPCMPEQD), mask, index, index);
    for (int way = 0; way < g->registers.ways; way++) {
        zs_x86_operand words = zs_x86_memory(ADDRESS, 0, sizeof(uint32_t));
        words.mem.index = zs_registers_operand(&g->registers, index, way).reg.value;
        words.mem.scale = sizeof(uint32_t);
        zs_x86_operand operands[] = {zs_registers_operand(&g->registers, result, way), words,
                                     zs_registers_operand(&g->registers, mask, way)};
        zs_x86_emit_vector(assembler, X86(VPGATHERDD), operands[2].reg.value, operands,
                           assembler->avx512 ? 2 : 3);
    }
    return result;
}

// Between a register and the present points of one of the input or output arrays.
static void transfer(generator *g, ZydisRegister arrays, uint32_t number, zs_place place)
{
    size_t bytes = zs_registers_vector_bytes(&g->registers);
    SCALAR(&g->assembler, MOV, REGISTER(ADDRESS),
           zs_x86_memory(arrays, number * sizeof(float *), sizeof(float *)));
    for (int way = 0; way < g->registers.ways; way++) {
        zs_x86_operand points = zs_x86_memory(ADDRESS, (size_t)way * bytes, bytes);
        points.mem.index = POINT;
        points.mem.scale = sizeof(float);
        zs_x86_operand vector = zs_registers_operand(&g->registers, place, way);
        zs_x86_emit_vector(
            &g->assembler, X86(VMOVUPS), ZYDIS_REGISTER_K0,
            ZS_X86_OPERANDS(arrays == INPUTS ? vector : points, arrays == INPUTS ? points : vector));
    }
}

static zs_place input(generator *g)
{
    zs_place result = zs_registers_spare(&g->registers);
    transfer(g, INPUTS, argument(g, 0), result);
    return result;
}

static zs_place slot_of(const generator *g, zs_ref ref)
{
    return (zs_place){ZS_PLACE_SLOT, g->registers.tape->slots[ref]};
}

// A loop's variables live in their slots, and all registers are empty where a turn begins.
static zs_place assign(generator *g, zs_ref variable, int which)
{
    zs_registers_move(&g->registers, slot_of(g, variable), load(g, which));
    zs_registers_evict(&g->registers, variable);
    return NOWHERE;
}

static zs_x86_operand turns_left(const generator *g, zs_ref loop)
{
    zs_x86_operand counter = zs_registers_operand(&g->registers, slot_of(g, loop), 0);
    counter.mem.size = sizeof(uint32_t);
    return counter;
}

static zs_place begin_loop(generator *g)
{
    zs_registers_evict_all(&g->registers);
    SCALAR(&g->assembler, MOV, turns_left(g, g->ref), zs_x86_immediate(ZS_MAX_TURNS));
    g->loop_starts[g->ref] = g->assembler.bytes.count;
    return NOWHERE;
}

static void leave(zs_assembler *assembler, uint32_t fault)
{
    SCALAR(assembler, MOV, REGISTER(ZYDIS_REGISTER_EAX), zs_x86_immediate((int32_t)fault));
    zs_x86_emit(assembler, X86(VZEROUPPER), NULL, 0);
    zs_x86_emit(assembler, X86(RET), NULL, 0);
}

static zs_place end_loop(generator *g)
{
    zs_assembler *assembler = &g->assembler;
    zs_place again = load(g, 0);
    if (assembler->avx512) {
        ZS_X86_EMIT(&g->registers, X86(VPTESTMD), MASK, again, again);
        SCALAR(assembler, KORTESTW, zs_registers_operand(&g->registers, MASK, 0),
               zs_registers_operand(&g->registers, MASK, g->registers.ways - 1));
    } else {
        ZS_X86_EMIT(&g->registers, X86(VTESTPS), again, again);
    }
    size_t done = zs_x86_jump(assembler, X86(JZ));
    SCALAR(assembler, DEC, turns_left(g, argument(g, 1)));
    zs_x86_aim(assembler, zs_x86_jump(assembler, X86(JNZ)), g->loop_starts[argument(g, 1)]);
    leave(assembler, g->function->lines[g->ref]);
    zs_x86_aim(assembler, done, assembler->bytes.count);
    return NOWHERE;
}

static zs_place generate_node(generator *g)
{
    switch ((zs_op)g->function->nodes[g->ref].op) {
    case ZS_OP_NEG: return unary(g, X86(VXORPS), extra_constant(g, SIGN_BIT));
    case ZS_OP_ABS: return unary(g, X86(VANDPS), extra_constant(g, ALL_BUT_SIGN));
    case ZS_OP_NOT: return unary(g, X86(VXORPS), extra_constant(g, ALL_BITS));
    case ZS_OP_SQUARE: return square(g);
    case ZS_OP_SQRT: return unary(g, X86(VSQRTPS), NOWHERE);
    case ZS_OP_FLOOR: return rounded(g, ROUND_DOWN);
    case ZS_OP_ROUND: return rounded(g, ROUND_EVEN);
    case ZS_OP_TRUNC: return rounded(g, ROUND_TO_ZERO);
    case ZS_OP_ADD: return sum(g, false);
    case ZS_OP_SUB: return sum(g, true);
    case ZS_OP_MUL: return commutative(g, X86(VMULPS));
    case ZS_OP_DIV: return binary(g, X86(VDIVPS), 0);
    case ZS_OP_FMA: return fused(g, (const int[]){0, 1, 2});
    case ZS_OP_SQUARE_ADD: return fused(g, (const int[]){0, 0, 1});
    case ZS_OP_LESSER: return binary(g, X86(VMINPS), 0);
    case ZS_OP_GREATER: return binary(g, X86(VMAXPS), 0);
    case ZS_OP_LT: return comparison(g, X86(VCMPPS), 0, IMMEDIATE(LESS));
    case ZS_OP_LE: return comparison(g, X86(VCMPPS), 0, IMMEDIATE(LESS_OR_EQUAL));
    case ZS_OP_EQ: return comparison(g, X86(VCMPPS), 0, IMMEDIATE(EQUAL));
    case ZS_OP_ILT: return comparison(g, X86(VPCMPGTD), 1, NOWHERE);
    case ZS_OP_IEQ: return comparison(g, X86(VPCMPEQD), 0, NOWHERE);
    case ZS_OP_AND:
    case ZS_OP_BIT_AND: return commutative(g, X86(VANDPS));
    case ZS_OP_OR:
    case ZS_OP_BIT_OR: return commutative(g, X86(VORPS));
    case ZS_OP_BIT_XOR: return commutative(g, X86(VXORPS));
    case ZS_OP_SELECT: return selection(g);
    case ZS_OP_IADD: return commutative(g, X86(VPADDD));
    case ZS_OP_ISUB: return binary(g, X86(VPSUBD), 0);
    case ZS_OP_IMUL: return commutative(g, X86(VPMULLD));
    case ZS_OP_IMIN: return commutative(g, X86(VPMINSD));
    case ZS_OP_IMAX: return commutative(g, X86(VPMAXSD));
    case ZS_OP_SHL: return shift(g, X86(VPSLLD), X86(VPSLLVD));
    case ZS_OP_SHR: return shift(g, X86(VPSRLD), X86(VPSRLVD));
    case ZS_OP_SAR: return shift(g, X86(VPSRAD), X86(VPSRAVD));
    case ZS_OP_TO_INT: return unary(g, X86(VCVTTPS2DQ), NOWHERE);
    case ZS_OP_TO_FLOAT: return unary(g, X86(VCVTDQ2PS), NOWHERE);
    case ZS_OP_AS_INT:
    case ZS_OP_AS_FLOAT:
    case ZS_OP_COPY:
    case ZS_OP_EXIT: return own(g, 0);
    case ZS_OP_INPUT: return input(g);
    case ZS_OP_LOAD: return gather(g);
    case ZS_OP_PHI: return assign(g, g->ref, 0);
    case ZS_OP_CARRY: return assign(g, argument(g, 0), 1);
    case ZS_OP_LOOP: return begin_loop(g);
    case ZS_OP_REPEAT: return end_loop(g);
    case ZS_OP_CONST:
    case ZS_OP_UNIFORM: ZS_COMPOSITE_OPS(ZS_OP_CASE) break;
    }
    g->assembler.failed = true;
    return NOWHERE;
}

static void generate(generator *g, const void *constants, size_t step)
{
    zs_assembler *assembler = &g->assembler;
    SCALAR(assembler, MOV, REGISTER(ZS_X86_CONSTANTS), zs_x86_immediate((int64_t)(uintptr_t)constants));
    SCALAR(assembler, XOR, REGISTER(POINT), REGISTER(POINT));
    if (g->multipliers_add)
        zs_registers_move(&g->registers, ONES, extra_constant(g, ONE));
    size_t start = assembler->bytes.count;
    for (g->ref = g->function->constant_count; g->ref < g->function->count; g->ref++)
        zs_registers_finish(&g->registers, g->ref, generate_node(g));
    for (uint32_t i = 0; i < g->function->output_count; i++) {
        transfer(g, OUTPUTS, i, zs_registers_load(&g->registers, g->function->outputs[i]));
        g->registers.pinned = 0;
    }
    SCALAR(assembler, ADD, REGISTER(POINT), zs_x86_immediate((int64_t)step));
    SCALAR(assembler, CMP, REGISTER(POINT), REGISTER(COUNT));
    zs_x86_aim(assembler, zs_x86_jump(assembler, X86(JB)), start);
    leave(assembler, ZS_NO_FAULT);
}

// The constants follow the zs_code in its block. AVX2 cannot broadcast an operand, so it gets whole vectors.
static zs_code *allocate_code(const zs_function *function, size_t copies, const void **constants)
{
    size_t count = function->constant_count + EXTRA_CONSTANTS;
    _Static_assert(sizeof(zs_code) <= ZS_VECTOR_BYTES, "the header fits before the first vector");
    zs_code *code = zs_allocate_aligned(ZS_VECTOR_BYTES + count * copies * sizeof(uint32_t), 1);
    if (!code)
        return NULL;
    *code = (zs_code){0};
    uint32_t *words = (uint32_t *)code + ZS_VECTOR_BYTES / sizeof(uint32_t);
    for (size_t i = 0; i < count * copies; i++) {
        size_t which = i / copies;
        words[i] = which < function->constant_count ? function->nodes[which].arg[0]
                                                    : extra_constants[which - function->constant_count];
    }
    *constants = words;
    return code;
}

static bool install(zs_code *code, const zs_assembler *assembler)
{
    size_t size = assembler->bytes.count;
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (pages == MAP_FAILED)
        return false;
    code->pages = pages;
    code->page_bytes = size;
    memcpy(pages, assembler->bytes.items, size);
    memcpy(&code->run, &pages, sizeof pages);
    return mprotect(pages, size, PROT_READ | PROT_EXEC) == 0;
}

static zs_code *compile_tape(const zs_tape *tape, bool avx512)
{
    generator g = {.assembler.avx512 = avx512,
                   .function = tape->function,
                   .multipliers_add = avx512 && crowds_adders(tape->function)};
    // AVX2 has registers for two ways only in the smallest functions, and tests one way's loop condition.
    int ways = avx512 || (tape->slot_count <= 10 && !tape->function->has_loops) ? 2 : 1;
    const void *constants = NULL;
    zs_code *code = allocate_code(tape->function, avx512 ? 1 : 8, &constants);
    g.loop_starts = calloc(tape->function->count, sizeof *g.loop_starts);
    bool made = zs_registers_init(&g.registers, &g.assembler, tape, ways) && code && g.loop_starts;
    if (made) {
        size_t step_bytes = zs_registers_vector_bytes(&g.registers) * (size_t)ways;
        code->step = step_bytes / sizeof(float);
        code->scratch_size = tape->slot_count * step_bytes;
        generate(&g, constants, code->step);
        made = !g.assembler.failed && install(code, &g.assembler);
    }
    free(g.loop_starts);
    free(g.registers.values);
    free(g.assembler.bytes.items);
    if (!made)
        zs_code_destroy(code);
    return made ? code : NULL;
}

zs_code *zs_code_compile(const zs_function *function, zs_simd simd)
{
    zs_function *lowered = NULL;
    zs_tape tape = {0};
    zs_code *code = NULL;
    if (simd != ZS_SIMD_BASELINE && zs_function_lower_tame(function, &lowered, NULL) == ZS_OK &&
        zs_tape_init(&tape, lowered, NULL) == ZS_OK)
        code = compile_tape(&tape, simd == ZS_SIMD_AVX512);
    zs_tape_free(&tape);
    zs_function_destroy(lowered);
    return code;
}

void zs_code_destroy(zs_code *code)
{
    if (code && code->pages)
        munmap(code->pages, code->page_bytes);
    free(code);
}

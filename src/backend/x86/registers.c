#include "backend/x86/registers.h"

#define NO_USE UINT32_MAX
#define ONES_REGISTER 31

bool zs_registers_init(zs_registers *registers, zs_assembler *assembler, const zs_tape *tape, int ways)
{
    const zs_function *function = tape->function;
    zs_x86_value *values = calloc(function->count, sizeof *values);
    *registers = (zs_registers){.assembler = assembler,
                                .tape = tape,
                                .values = values,
                                .ways = ways,
                                .count = (assembler->avx512 ? ONES_REGISTER : 16) / ways};
    if (!values)
        return false;
    for (zs_ref ref = 0; ref < function->count; ref++)
        values[ref] =
            (zs_x86_value){.next_use = NO_USE, .home = -1, .stored = ref < function->constant_count};
    for (uint32_t i = 0; i < function->output_count; i++)
        values[function->outputs[i]].next_use = function->count;
    for (zs_ref ref = function->count; ref-- > 0;) {
        const zs_node *node = &function->nodes[ref];
        for (int k = 0; k < zs_ops[node->op].arity; k++)
            values[ref].later_use[k] = values[node->arg[k]].next_use;
        for (int k = 0; k < zs_ops[node->op].arity; k++)
            values[node->arg[k]].next_use = ref;
    }
    return true;
}

zs_x86_operand zs_registers_operand(const zs_registers *registers, zs_place place, int way)
{
    size_t bytes = zs_registers_vector_bytes(registers),
           constant_bytes = registers->assembler->avx512 ? sizeof(float) : bytes;
    switch (place.kind) {
    case ZS_PLACE_REGISTER:
        return zs_x86_vector(registers->assembler, way * registers->count + (int)place.number);
    case ZS_PLACE_SLOT:
        return zs_x86_memory(ZS_X86_SCRATCH, (place.number * (size_t)registers->ways + (size_t)way) * bytes,
                             bytes);
    case ZS_PLACE_CONSTANT:
        return zs_x86_memory(ZS_X86_CONSTANTS, place.number * constant_bytes, constant_bytes);
    case ZS_PLACE_ONES: return zs_x86_vector(registers->assembler, ONES_REGISTER);
    case ZS_PLACE_MASK: return zs_x86_register((ZydisRegister)(ZYDIS_REGISTER_K1 + way));
    case ZS_PLACE_IMMEDIATE:
    case ZS_PLACE_NONE: break;
    }
    return zs_x86_immediate(place.number);
}

void zs_registers_emit(zs_registers *registers, ZydisMnemonic mnemonic, const zs_place operands[5])
{
    for (int way = 0; way < registers->ways; way++) {
        zs_x86_operand encoded[4];
        size_t count = 0;
        for (; count < ZS_COUNT(encoded) && operands[count].kind != ZS_PLACE_NONE; count++)
            encoded[count] = zs_registers_operand(registers, operands[count], way);
        if (mnemonic == ZYDIS_MNEMONIC_VBLENDVPS) // whose last register is encoded as an immediate
            encoded[3].reg.is4 = true;
        if (mnemonic == ZYDIS_MNEMONIC_VPMOVM2D) // which takes no write mask
            zs_x86_emit(registers->assembler, mnemonic, encoded, count);
        else
            zs_x86_emit_vector(registers->assembler, mnemonic, ZYDIS_REGISTER_K0, encoded, count);
    }
}

void zs_registers_move(zs_registers *registers, zs_place to, zs_place from)
{
    bool broadcast = from.kind == ZS_PLACE_CONSTANT && registers->assembler->avx512;
    if (to.kind != from.kind || to.number != from.number)
        ZS_X86_EMIT(registers, broadcast ? ZYDIS_MNEMONIC_VBROADCASTSS : ZYDIS_MNEMONIC_VMOVAPS, to, from);
}

static zs_place memory_place(const zs_registers *registers, zs_ref ref)
{
    if (ref < registers->tape->function->constant_count)
        return (zs_place){ZS_PLACE_CONSTANT, ref};
    return (zs_place){ZS_PLACE_SLOT, registers->tape->slots[ref]};
}

static zs_place pin(zs_registers *registers, int number)
{
    registers->pinned |= 1u << number;
    return (zs_place){ZS_PLACE_REGISTER, (uint32_t)number};
}

static void hold(zs_registers *registers, zs_ref ref, zs_place place)
{
    registers->holders[place.number] = ref;
    registers->occupied |= 1u << place.number;
    registers->values[ref].home = (int8_t)place.number;
}

static void vacate(zs_registers *registers, zs_x86_value *value)
{
    if (value->home >= 0)
        registers->occupied &= ~(1u << value->home);
    value->home = -1;
}

void zs_registers_evict(zs_registers *registers, zs_ref ref)
{
    zs_x86_value *value = &registers->values[ref];
    if (value->home >= 0 && !value->stored)
        zs_registers_move(registers, memory_place(registers, ref),
                          (zs_place){ZS_PLACE_REGISTER, (uint32_t)value->home});
    value->stored = true;
    vacate(registers, value);
}

void zs_registers_evict_all(zs_registers *registers)
{
    while (registers->occupied)
        zs_registers_evict(registers, registers->holders[__builtin_ctz(registers->occupied)]);
}

zs_place zs_registers_spare(zs_registers *registers)
{
    uint32_t usable = (uint32_t)((1ull << registers->count) - 1) & ~registers->pinned;
    if (usable & ~registers->occupied)
        return pin(registers, __builtin_ctz(usable & ~registers->occupied));
    int victim = 0;
    uint64_t furthest = 0;
    for (; usable; usable &= usable - 1) {
        const zs_x86_value *value = &registers->values[registers->holders[__builtin_ctz(usable)]];
        // What is in memory already costs no store, and most instructions can read it from there.
        uint64_t distance = value->next_use + (value->stored ? 1ull << 32 : 1);
        if (distance > furthest) {
            furthest = distance;
            victim = __builtin_ctz(usable);
        }
    }
    zs_registers_evict(registers, registers->holders[victim]);
    return pin(registers, victim);
}

zs_place zs_registers_find(zs_registers *registers, zs_ref ref)
{
    int8_t home = registers->values[ref].home;
    return home >= 0 ? pin(registers, home) : memory_place(registers, ref);
}

zs_place zs_registers_load(zs_registers *registers, zs_ref ref)
{
    zs_place place = zs_registers_find(registers, ref);
    if (place.kind == ZS_PLACE_REGISTER)
        return place;
    zs_place loaded = zs_registers_spare(registers);
    zs_registers_move(registers, loaded, place);
    hold(registers, ref, loaded);
    return loaded;
}

bool zs_registers_ends_at(const zs_registers *registers, zs_ref ref, int operand)
{
    zs_ref used = registers->tape->function->nodes[ref].arg[operand];
    return registers->values[ref].later_use[operand] == NO_USE && registers->values[used].home >= 0;
}

zs_place zs_registers_result(zs_registers *registers, zs_ref ref)
{
    const zs_node *node = &registers->tape->function->nodes[ref];
    for (int k = 0; k < zs_ops[node->op].arity; k++)
        if (zs_registers_ends_at(registers, ref, k))
            return zs_registers_find(registers, node->arg[k]);
    return zs_registers_spare(registers);
}

void zs_registers_finish(zs_registers *registers, zs_ref ref, zs_place result)
{
    const zs_node *node = &registers->tape->function->nodes[ref];
    zs_x86_value *value = &registers->values[ref];
    for (int k = 0; k < zs_ops[node->op].arity; k++) {
        zs_x86_value *used = &registers->values[node->arg[k]];
        used->next_use = value->later_use[k];
        if (used->next_use == NO_USE)
            vacate(registers, used);
    }
    value->stored = result.kind != ZS_PLACE_REGISTER;
    if (!value->stored && value->next_use != NO_USE)
        hold(registers, ref, result);
    registers->pinned = 0;
}

// Vector registers for a tape, given out in one forward pass. When none is free, the value whose next use
// is furthest away goes to its slot (Belady's rule).
//
// Code may run several vectors of points side by side ("ways"), each with its own share of the registers, so
// that long chains of dependent operations overlap.
#ifndef ZS_BACKEND_X86_REGISTERS_H
#define ZS_BACKEND_X86_REGISTERS_H

#include "backend/x86/assembler.h"
#include "tape/tape.h"

#define ZS_X86_SCRATCH ZYDIS_REGISTER_RCX
#define ZS_X86_CONSTANTS ZYDIS_REGISTER_R8

// Where an operand is, in every way.
typedef struct zs_place {
    enum {
        ZS_PLACE_NONE,
        ZS_PLACE_REGISTER,
        ZS_PLACE_SLOT,
        ZS_PLACE_CONSTANT,
        ZS_PLACE_ONES, // a register that AVX-512 code keeps full of 1.0
        ZS_PLACE_MASK,
        ZS_PLACE_IMMEDIATE
    } kind;
    uint32_t number;
} zs_place;

typedef struct zs_x86_value {
    uint32_t next_use;
    uint32_t later_use[3]; // of each operand, after this node
    int8_t home;           // its register, or -1
    bool stored;
} zs_x86_value;

typedef struct zs_registers {
    zs_assembler *assembler;
    const zs_tape *tape;
    zs_x86_value *values;
    int ways, count;
    zs_ref holders[32];
    uint32_t occupied, pinned; // a bit for each register; those of the present node are pinned
} zs_registers;

// False when memory runs out. `values` is released with free().
bool zs_registers_init(zs_registers *registers, zs_assembler *assembler, const zs_tape *tape, int ways);

static inline size_t zs_registers_vector_bytes(const zs_registers *registers)
{
    return registers->assembler->avx512 ? 64 : 32;
}

zs_x86_operand zs_registers_operand(const zs_registers *registers, zs_place place, int way);

// Emits the instruction once for each way. Its operands end at the first ZS_PLACE_NONE.
void zs_registers_emit(zs_registers *registers, ZydisMnemonic mnemonic, const zs_place operands[5]);
#define ZS_X86_EMIT(registers, mnemonic, ...)                                                                \
    zs_registers_emit(registers, mnemonic, (zs_place[5]){__VA_ARGS__})

void zs_registers_move(zs_registers *registers, zs_place to, zs_place from);

// The value in a register or in memory, wherever it is now.
zs_place zs_registers_find(zs_registers *registers, zs_ref ref);

// The value in a register.
zs_place zs_registers_load(zs_registers *registers, zs_ref ref);

// A register that no operand of the present node is in.
zs_place zs_registers_spare(zs_registers *registers);

// Whether the node's operand sits in a register that the node may overwrite.
bool zs_registers_ends_at(const zs_registers *registers, zs_ref ref, int operand);

// A register for the node's result: that of an operand which ends here, if there is one.
zs_place zs_registers_result(zs_registers *registers, zs_ref ref);

// Ends the node. Its value is in `result`: a register, its slot or nowhere.
void zs_registers_finish(zs_registers *registers, zs_ref ref, zs_place result);

// Leaves the value in its slot alone.
void zs_registers_evict(zs_registers *registers, zs_ref ref);
void zs_registers_evict_all(zs_registers *registers);

#endif

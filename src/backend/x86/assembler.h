// Encodes x86-64 instructions through Zydis, at one vector width.
#ifndef ZS_BACKEND_X86_ASSEMBLER_H
#define ZS_BACKEND_X86_ASSEMBLER_H

#include "base/memory.h"

#include <Zydis/Zydis.h>

typedef struct zs_assembler {
    ZS_ARRAY(uint8_t) bytes;
    bool avx512, failed;
} zs_assembler;

typedef ZydisEncoderOperand zs_x86_operand;

static inline zs_x86_operand zs_x86_register(ZydisRegister name)
{
    return (zs_x86_operand){.type = ZYDIS_OPERAND_TYPE_REGISTER, .reg.value = name};
}

static inline zs_x86_operand zs_x86_vector(const zs_assembler *assembler, int number)
{
    return zs_x86_register(
        (ZydisRegister)((assembler->avx512 ? ZYDIS_REGISTER_ZMM0 : ZYDIS_REGISTER_YMM0) + number));
}

static inline zs_x86_operand zs_x86_immediate(int64_t value)
{
    return (zs_x86_operand){.type = ZYDIS_OPERAND_TYPE_IMMEDIATE, .imm.s = value};
}

// In an AVX-512 instruction other than a load, four bytes are broadcast.
static inline zs_x86_operand zs_x86_memory(ZydisRegister base, size_t offset, size_t size)
{
    return (zs_x86_operand){.type = ZYDIS_OPERAND_TYPE_MEMORY,
                            .mem = {.base = base, .displacement = (int64_t)offset, .size = (uint16_t)size}};
}

void zs_x86_emit(zs_assembler *assembler, ZydisMnemonic mnemonic, const zs_x86_operand *operands,
                 size_t count);

// The same for a vector instruction. On AVX-512 the first operand gets the write mask `mask`.
void zs_x86_emit_vector(zs_assembler *assembler, ZydisMnemonic mnemonic, ZydisRegister mask,
                        const zs_x86_operand *operands, size_t count);

#define ZS_X86_OPERANDS(...) (zs_x86_operand[]){__VA_ARGS__}, ZS_COUNT(((zs_x86_operand[]){__VA_ARGS__}))

// Returns the place after the jump, which zs_x86_aim() takes.
size_t zs_x86_jump(zs_assembler *assembler, ZydisMnemonic mnemonic);
void zs_x86_aim(zs_assembler *assembler, size_t jump, size_t target);

#endif

#include "backend/x86/assembler.h"

#include <string.h>

static void encode(zs_assembler *assembler, ZydisEncoderRequest *request)
{
    ZyanUSize length = ZYDIS_MAX_INSTRUCTION_LENGTH;
    request->machine_mode = ZYDIS_MACHINE_MODE_LONG_64;
    if (ZS_RESERVE(assembler->bytes, assembler->bytes.count + length) &&
        ZYAN_SUCCESS(
            ZydisEncoderEncodeInstruction(request, assembler->bytes.items + assembler->bytes.count, &length)))
        assembler->bytes.count += length;
    else
        assembler->failed = true;
}

void zs_x86_emit(zs_assembler *assembler, ZydisMnemonic mnemonic, const zs_x86_operand *operands,
                 size_t count)
{
    ZydisEncoderRequest request = {.mnemonic = mnemonic, .operand_count = (uint8_t)count};
    for (size_t i = 0; i < count; i++)
        request.operands[i] = operands[i];
    encode(assembler, &request);
}

void zs_x86_emit_vector(zs_assembler *assembler, ZydisMnemonic mnemonic, ZydisRegister mask,
                        const zs_x86_operand *operands, size_t count)
{
    if (!assembler->avx512) {
        zs_x86_emit(assembler, mnemonic, operands, count);
        return;
    }
    ZydisEncoderRequest request = {.mnemonic = mnemonic,
                                   .operand_count = (uint8_t)(count + 1),
                                   .operands = {operands[0], zs_x86_register(mask)}};
    bool loads = mnemonic == ZYDIS_MNEMONIC_VBROADCASTSS || mnemonic == ZYDIS_MNEMONIC_VPGATHERDD;
    for (size_t i = 1; i < count; i++) {
        request.operands[i + 1] = operands[i];
        if (operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY && operands[i].mem.size == sizeof(float) && !loads)
            request.evex.broadcast = ZYDIS_BROADCAST_MODE_1_TO_16;
    }
    encode(assembler, &request);
}

size_t zs_x86_jump(zs_assembler *assembler, ZydisMnemonic mnemonic)
{
    encode(assembler, &(ZydisEncoderRequest){.mnemonic = mnemonic,
                                             .branch_type = ZYDIS_BRANCH_TYPE_NEAR,
                                             .branch_width = ZYDIS_BRANCH_WIDTH_32,
                                             .operand_count = 1,
                                             .operands = {zs_x86_immediate(0)}});
    return assembler->bytes.count;
}

void zs_x86_aim(zs_assembler *assembler, size_t jump, size_t target)
{
    int32_t distance = (int32_t)(target - jump);
    if (!assembler->failed)
        memcpy(assembler->bytes.items + jump - sizeof distance, &distance, sizeof distance);
}

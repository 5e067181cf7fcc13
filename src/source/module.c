// Indexing SPIR-V. The words come from glslang, so their form is trusted; their sizes are the user's.
#define SPV_ENABLE_UTILITY_CODE
#define SpvHasResultAndType zs_spirv_has_result_and_type // a program may hold the same header
#include "base/error.h"
#include "source/spirv.h"

#define MAX_SCALARS (1u << 24)

// NOLINTNEXTLINE(readability-redundant-declaration): it makes this file hold the header's inline function.
extern void SpvHasResultAndType(SpvOp opcode, bool *hasResult, bool *hasResultType);

uint32_t zs_type_length(const zs_module *module, uint32_t type)
{
    const uint32_t *words = module->ids[type].words;
    switch (zs_opcode(words)) {
    case SpvOpTypeStruct: return zs_word_count(words) - 2;
    case SpvOpTypeArray: return module->ids[words[3]].words[3];
    case SpvOpTypeVector:
    case SpvOpTypeMatrix: return words[3];
    default: return 0;
    }
}

uint32_t zs_type_descend(const zs_module *module, uint32_t *type, uint32_t index)
{
    const uint32_t *words = module->ids[*type].words;
    if (zs_opcode(words) != SpvOpTypeStruct) {
        *type = words[2];
        return index * module->ids[*type].size;
    }
    uint32_t offset = 0;
    for (uint32_t member = 0; member < index; member++)
        offset += module->ids[words[2 + member]].size;
    *type = words[2 + index];
    return offset;
}

const char *zs_member_name(const zs_module *module, uint32_t type, uint32_t member)
{
    ZS_EACH_INSTRUCTION (words, module->first, module->functions)
        if (zs_opcode(words) == SpvOpMemberName && words[1] == type && words[2] == member)
            return (const char *)&words[3];
    return "";
}

uint32_t zs_module_routine(const zs_module *module, const char *name)
{
    for (uint32_t i = 0; i < module->routines.count; i++)
        if (zs_is_named(&module->routines.items[i], name))
            return i;
    return ZS_NO_ROUTINE;
}

uint32_t zs_module_global(const zs_module *module, const char *name)
{
    ZS_EACH_INSTRUCTION (words, module->first, module->functions)
        if (zs_opcode(words) == SpvOpVariable && module->ids[words[2]].name &&
            !strcmp(module->ids[words[2]].name, name))
            return words[2];
    return 0;
}

static zs_status too_large(zs_error *error)
{
    return zs_fail(error, ZS_BAD_INPUT, "the arrays are too large: the limit is %u numbers in all",
                   MAX_SCALARS);
}

static zs_status add_composite_type(zs_module *module, uint32_t id, zs_error *error)
{
    const uint32_t *words = module->ids[id].words;
    for (uint32_t i = 0, length = zs_type_length(module, id); i < length; i++) {
        const zs_definition *part = &module->ids[words[zs_opcode(words) == SpvOpTypeStruct ? 2 + i : 2]];
        size_t needed = module->scalars.count + part->size;
        if (needed > MAX_SCALARS)
            return too_large(error);
        if (!ZS_RESERVE(module->scalars, needed))
            return zs_fail_memory(error);
        // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): the part's own scalars are there
        memcpy(module->scalars.items + module->scalars.count, module->scalars.items + part->slot, part->size);
        module->scalars.count = needed;
        module->ids[id].size += part->size;
    }
    return ZS_OK;
}

static zs_status add_type(zs_module *module, const uint32_t *words, zs_error *error)
{
    zs_definition *type = &module->ids[words[1]];
    type->slot = (uint32_t)module->scalars.count;
    zs_scalar scalar;
    switch (zs_opcode(words)) {
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
    case SpvOpTypeArray:
    case SpvOpTypeStruct: return add_composite_type(module, words[1], error);
    case SpvOpTypePointer: type->size = sizeof(zs_pointer) / sizeof(zs_ref); return ZS_OK;
    case SpvOpTypeVoid:
    case SpvOpTypeRuntimeArray:
    case SpvOpTypeFunction: return ZS_OK;
    case SpvOpTypeFloat: scalar = ZS_SCALAR_FLOAT; break;
    case SpvOpTypeBool: scalar = ZS_SCALAR_BOOL; break;
    case SpvOpTypeInt: scalar = words[3] ? ZS_SCALAR_INT : ZS_SCALAR_UINT; break;
    default: scalar = ZS_SCALAR_INT; // a sampler is its channel's number
    }
    type->size = 1;
    return ZS_PUSH(module->scalars, (uint8_t)scalar) ? ZS_OK : zs_fail_memory(error);
}

static bool add_routine(zs_module *module, const uint32_t *words)
{
    const char *name = module->ids[words[2]].name ? module->ids[words[2]].name : "";
    uint32_t result_size = module->ids[words[1]].size;
    module->ids[words[2]].slot = (uint32_t)module->routines.count;
    if (module->routines.count == 0)
        module->functions = words;
    return ZS_PUSH(module->routines, (zs_routine){
                                         .words = words,
                                         .name = name,
                                         .name_length = (int)strcspn(name, "("),
                                         .result_type = words[1],
                                         .result_size = result_size,
                                         .first_parameter = (uint32_t)module->parameters.count,
                                         .first_block = (uint32_t)module->blocks.count,
                                         .frame_size = 1 + result_size,
                                     });
}

static bool add_parameter(zs_module *module, zs_routine *routine, const uint32_t *words)
{
    bool by_pointer = zs_opcode(module->ids[words[1]].words) == SpvOpTypePointer;
    uint32_t type = by_pointer ? zs_pointee(module, words[2]) : words[1], size = module->ids[type].size;
    routine->parameter_count++;
    routine->argument_size += size;
    return ZS_PUSH(module->parameters, (zs_spirv_parameter){words[2], type, size, by_pointer});
}

static zs_status add_cells(zs_module *module, const uint32_t *words, uint32_t *count, zs_error *error)
{
    uint32_t type = zs_opcode(words) == SpvOpPhi ? words[1] : zs_pointee(module, words[2]);
    module->ids[words[2]].cell = *count;
    *count += module->ids[type].size;
    return *count > MAX_SCALARS ? too_large(error) : ZS_OK;
}

static zs_status add_to_routine(zs_module *module, const uint32_t *words, uint32_t line, zs_error *error)
{
    zs_routine *routine = &module->routines.items[module->routines.count - 1];
    bool added = true;
    switch (zs_opcode(words)) {
    case SpvOpFunctionParameter: added = add_parameter(module, routine, words); break;
    case SpvOpFunctionEnd:
        routine->end = words;
        routine->end_block = (uint32_t)module->blocks.count;
        break;
    case SpvOpLabel:
        module->ids[words[1]].slot = (uint32_t)module->blocks.count;
        added = ZS_PUSH(module->blocks, (zs_spirv_block){.label = words, .line = line});
        break;
    case SpvOpLoopMerge: {
        zs_spirv_block *header = &module->blocks.items[module->blocks.count - 1];
        header->merge = words[1];
        header->loop_line = line;
        header->dont_unroll = words[3] & SpvLoopControlDontUnrollMask;
        break;
    }
    case SpvOpVariable:
    case SpvOpPhi: return add_cells(module, words, &routine->frame_size, error);
    case SpvOpLoad: module->ids[words[3]].is_loaded = true; break;
    default: break;
    }
    return added ? ZS_OK : zs_fail_memory(error);
}

static zs_status define(zs_module *module, const uint32_t *words, zs_error *error)
{
    bool has_result, has_type;
    SpvHasResultAndType(zs_opcode(words), &has_result, &has_type);
    if (!has_result)
        return ZS_OK;
    zs_definition *definition = &module->ids[words[has_type ? 2 : 1]];
    definition->words = words;
    if (!has_type)
        return ZS_OK;
    definition->type = words[1];
    definition->size = module->ids[words[1]].size;
    definition->slot = module->value_count;
    module->value_count += definition->size;
    return module->value_count > 4 * MAX_SCALARS ? too_large(error) : ZS_OK;
}

static zs_status index_words(zs_module *module, zs_error *error)
{
    uint32_t line = 0;
    ZS_EACH_INSTRUCTION (words, module->first, module->end) {
        SpvOp opcode = zs_opcode(words);
        ZS_TRY(define(module, words, error));
        if (opcode == SpvOpLine)
            line = words[2];
        else if (opcode == SpvOpName)
            module->ids[words[1]].name = (const char *)&words[2];
        else if (opcode >= SpvOpTypeVoid && opcode <= SpvOpTypeFunction)
            ZS_TRY(add_type(module, words, error));
        else if (opcode == SpvOpFunction)
            ZS_TRY(add_routine(module, words) ? ZS_OK : zs_fail_memory(error));
        else if (module->routines.count)
            ZS_TRY(add_to_routine(module, words, line, error));
        else if (opcode == SpvOpVariable)
            ZS_TRY(add_cells(module, words, &module->global_count, error));
    }
    for (size_t i = 0; i < module->blocks.count; i++)
        if (module->blocks.items[i].merge)
            module->blocks.items[i].merge = module->ids[module->blocks.items[i].merge].slot;
    return ZS_OK;
}

zs_status zs_module_create(const uint32_t *words, size_t count, zs_module **module, zs_error *error)
{
    if (count < ZS_SPIRV_HEADER_WORDS || words[0] != SpvMagicNumber)
        return zs_fail(error, ZS_BAD_INPUT, "not a SPIR-V module");
    zs_module *made = malloc(sizeof *made);
    if (!made)
        return zs_fail_memory(error);
    *made = (zs_module){
        .first = words + ZS_SPIRV_HEADER_WORDS,
        .functions = words + count,
        .end = words + count,
        .ids = calloc(words[ZS_SPIRV_BOUND_WORD], sizeof *made->ids),
        .id_count = words[ZS_SPIRV_BOUND_WORD],
    };
    zs_status status = made->ids ? index_words(made, error) : zs_fail_memory(error);
    if (status == ZS_OK)
        *module = made;
    else
        zs_module_destroy(made);
    return status;
}

void zs_module_destroy(zs_module *module)
{
    if (!module)
        return;
    free(module->ids);
    free(module->scalars.items);
    free(module->blocks.items);
    free(module->routines.items);
    free(module->parameters.items);
    free(module);
}

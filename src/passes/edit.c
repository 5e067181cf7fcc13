#include "passes/edit.h"

#include "base/error.h"

zs_status zs_edit_begin(const zs_spirv *spirv, zs_edit *edit, zs_error *error)
{
    *edit = (zs_edit){.bound = spirv->words[ZS_SPIRV_BOUND_WORD]};
    ZS_TRY(zs_module_create(spirv->words, spirv->count, &edit->code, error));
    ZS_EACH_INSTRUCTION (at, edit->code->first, edit->code->functions) {
        SpvOp op = zs_opcode(at);
        edit->has_doubles |= op == SpvOpTypeFloat && at[2] == 64;
        if (op == SpvOpExtInstImport && strcmp((const char *)&at[2], "GLSL.std.450") == 0)
            edit->library = at[1];
        if (op == SpvOpTypeInt && at[2] == 32 && at[3])
            edit->int_type = at[1];
        if (op == SpvOpTypeFloat && at[2] == 32)
            edit->float_type = at[1];
        if (op == SpvOpTypeBool)
            edit->bool_type = at[1];
    }
    return ZS_OK;
}

zs_status zs_edit_finish(zs_edit *edit, zs_spirv *spirv, zs_error *error)
{
    zs_words whole = {0};
    zs_words_append(&whole, spirv->words, (size_t)(edit->code->functions - spirv->words));
    zs_words_take(&whole, &edit->declarations);
    zs_words_take(&whole, &edit->functions);
    zs_module_destroy(edit->code);
    free(spirv->words);
    *spirv = (zs_spirv){whole.items, whole.count};
    if (whole.failed || !whole.items)
        return zs_fail_memory(error);
    whole.items[ZS_SPIRV_BOUND_WORD] = edit->bound;
    return ZS_OK;
}

uint32_t zs_edit_constant(zs_edit *edit, uint32_t type, uint32_t bits)
{
    ZS_EMIT(&edit->declarations, SpvOpConstant, type, edit->bound, bits);
    return edit->bound++;
}

uint32_t zs_edit_unary(zs_edit *edit, SpvOp op, uint32_t type, uint32_t a)
{
    ZS_EMIT(&edit->functions, op, type, edit->bound, a);
    return edit->bound++;
}

uint32_t zs_edit_binary(zs_edit *edit, SpvOp op, uint32_t type, uint32_t a, uint32_t b)
{
    ZS_EMIT(&edit->functions, op, type, edit->bound, a, b);
    return edit->bound++;
}

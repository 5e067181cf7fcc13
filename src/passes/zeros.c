// Variables start at zero.
#include "passes/edit.h"

#include "base/error.h"

// glslang's "indexable" copies of constant arrays are left alone, so that drivers still see them as tables.
static bool needs_zero(const zs_module *code, const uint32_t *at)
{
    if (zs_opcode(at) != SpvOpVariable || zs_word_count(at) > 4)
        return false;
    const char *name = code->ids[at[2]].name;
    return (at[3] == SpvStorageClassFunction || at[3] == SpvStorageClassPrivate) &&
           (!name || strcmp(name, "indexable") != 0);
}

// The zero for a pointer type stands just after it, and its id is `id_count` above the type's.
static zs_words copy_with_zeros(const zs_module *code, bool *has_zero)
{
    ZS_EACH_INSTRUCTION (at, code->first, code->end)
        if (needs_zero(code, at))
            has_zero[at[1]] = true;
    zs_words copy = {0};
    zs_words_append(&copy, code->first - ZS_SPIRV_HEADER_WORDS, ZS_SPIRV_HEADER_WORDS);
    ZS_EACH_INSTRUCTION (at, code->first, code->end) {
        if (needs_zero(code, at))
            ZS_EMIT(&copy, SpvOpVariable, at[1], at[2], at[3], code->id_count + at[1]);
        else
            zs_words_append(&copy, at, zs_word_count(at));
        if (zs_opcode(at) == SpvOpTypePointer && has_zero[at[1]])
            ZS_EMIT(&copy, SpvOpConstantNull, at[3], code->id_count + at[1]);
    }
    return copy;
}

zs_status zs_zero_variables(zs_spirv *spirv, zs_error *error)
{
    zs_module *code;
    ZS_TRY(zs_module_create(spirv->words, spirv->count, &code, error));
    bool *has_zero = calloc(code->id_count, sizeof *has_zero);
    zs_words copy = has_zero ? copy_with_zeros(code, has_zero) : (zs_words){0};
    free(has_zero);
    zs_module_destroy(code);
    free(spirv->words);
    *spirv = (zs_spirv){copy.items, copy.count};
    if (copy.failed || !copy.items)
        return zs_fail_memory(error);
    copy.items[ZS_SPIRV_BOUND_WORD] *= 2;
    return ZS_OK;
}

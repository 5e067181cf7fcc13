#include "source/compute.h"

#include "base/error.h"
#include "source/rewrite.h"
#include "source/spirv.h"

static uint32_t opening(SpvOp opcode, uint32_t word_count)
{
    return word_count << SpvWordCountShift | opcode;
}

// `flags` is set for each variable to start at zero and for its pointer type. glslang's "indexable" copies of
// constant arrays are left alone, so that drivers still see them as tables.
static size_t find_variables(const zs_spirv *spirv, bool *skipped, bool *flags)
{
    size_t added = 0;
    for (size_t at = ZS_SPIRV_HEADER_WORDS; at < spirv->count; at += zs_word_count(spirv->words + at)) {
        const uint32_t *words = spirv->words + at;
        if (zs_opcode(words) == SpvOpName)
            skipped[words[1]] = !strcmp((const char *)&words[2], "indexable");
        if (words[0] == opening(SpvOpVariable, 4) && !skipped[words[2]] &&
            (words[3] == SpvStorageClassFunction || words[3] == SpvStorageClassPrivate)) {
            added += flags[words[1]] ? 1 : 4;
            flags[words[1]] = flags[words[2]] = true;
        }
    }
    return added;
}

// Gives variables their zeros, and % the meaning that it has in browsers and in fields.
static zs_status conform(zs_spirv *spirv, zs_error *error)
{
    uint32_t bound = spirv->words[3];
    bool *flags = calloc(bound, 2 * sizeof *flags);
    size_t count = flags ? spirv->count + find_variables(spirv, flags + bound, flags) : 0;
    uint32_t *made = flags ? malloc(count * sizeof *made) : NULL, *to = made;
    if (made) {
        to = mempcpy(to, spirv->words, ZS_SPIRV_HEADER_WORDS * sizeof *to);
        made[3] = 2 * bound; // a pointer type's zero has the id `bound` above its own
    }
    for (size_t at = ZS_SPIRV_HEADER_WORDS; made && at < spirv->count;
         at += zs_word_count(spirv->words + at)) {
        uint32_t *words = to;
        to = mempcpy(to, spirv->words + at, zs_word_count(spirv->words + at) * sizeof *to);
        if (zs_opcode(words) == SpvOpTypePointer && flags[words[1]]) {
            const uint32_t zero[] = {opening(SpvOpConstantNull, 3), words[3], bound + words[1]};
            to = mempcpy(to, zero, sizeof zero);
        } else if (zs_opcode(words) == SpvOpVariable && flags[words[2]]) {
            words[0] = opening(SpvOpVariable, 5);
            *to++ = bound + words[1];
        } else if (zs_opcode(words) == SpvOpSMod) {
            words[0] = opening(SpvOpSRem, 5);
        }
    }
    free(flags);
    free(spirv->words);
    *spirv = (zs_spirv){made, count};
    return made ? ZS_OK : zs_fail_memory(error);
}

zs_status zs_compute_compile(zs_project *project, size_t pass, const zs_compute_frame *frame, zs_spirv *spirv,
                             zs_error *error)
{
    zs_unit unit;
    uint32_t progress;
    zs_unit_read(&unit, project, pass, NULL, error);
    zs_status status = zs_unit_compile(&unit, &(zs_glsl_dialect){.stage = ZS_STAGE_PASS, .frame = *frame},
                                       spirv, &progress, error);
    zs_unit_free(&unit);
    return status == ZS_OK ? conform(spirv, error) : status;
}

zs_status zs_compute_mentions(zs_project *project, size_t pass, const char *const *names, size_t count,
                              bool *found, zs_error *error)
{
    zs_unit unit;
    zs_unit_read(&unit, project, pass, NULL, error);
    for (size_t i = 0; i < unit.library.count; i++)
        unit.library.items[i].word->flags &= ~(uint32_t)ZS_WORD_REACHED;
    for (size_t i = 0; i < unit.items.count; i++)
        if (unit.items.items[i].body && zs_is(unit.items.items[i].name, "mainImage"))
            unit.items.items[i].name->word->flags |= ZS_WORD_REACHED;
    zs_items_reach(&unit.items);
    for (size_t i = 0; i < count; i++) {
        const zs_word *word = zs_unit_word(&unit, names[i], strlen(names[i]));
        found[i] = word && word->flags & ZS_WORD_REACHED;
    }
    zs_unit_free(&unit);
    return unit.status;
}

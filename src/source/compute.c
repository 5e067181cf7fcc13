#include "source/compute.h"

#include "source/rewrite.h"
#include "source/script.h"

zs_status zs_compute_guess_channels(zs_project *project, zs_error *error)
{
    zs_script script;
    zs_status status = zs_script_compile(project, 0, NULL, false, &script, error);
    zs_script_free(&script);
    return status;
}

zs_status zs_compute_compile(zs_project *project, size_t pass, const zs_compute_frame *frame, zs_spirv *spirv,
                             zs_error *error)
{
    zs_unit unit;
    uint32_t progress;
    zs_status status = zs_unit_read(&unit, project, pass, NULL, error);
    if (status == ZS_OK)
        status = zs_unit_compile(&unit, &(zs_glsl_dialect){.stage = ZS_STAGE_PASS, .frame = *frame}, spirv,
                                 &progress, error);
    zs_unit_free(&unit);
    return status;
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

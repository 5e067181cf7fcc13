#include "source/script.h"

#include "base/error.h"
#include "source/numbers.h"
#include "source/uniforms.h"

#include <stdio.h>

// Desktop GLSL takes all of GLSL ES 3.00, and the integer literals and global initialisers that authors
// expect as well. The first version starts fastest; it lacks only rare built-ins and later syntax.
static const char *const versions[] = {"130", "440 compatibility"};

static const char *const sampler_types[] = {
    [ZS_SAMPLER_2D] = "sampler2D", [ZS_SAMPLER_CUBE] = "samplerCube", [ZS_SAMPLER_3D] = "sampler3D"};

static zs_status compile(const zs_unit *unit, const zs_pass *pass, const char *version,
                         zs_glsl_dialect dialect, zs_spirv *spirv, uint32_t *progress, zs_error *error)
{
    char head[1024];
    int length = snprintf(head, sizeof head, "#version %s\n%s", version, zs_shadertoy_declarations);
    for (int i = 0; i < ZS_CHANNELS; i++)
        length += snprintf(head + length, sizeof head - (size_t)length, "uniform %s iChannel%d;",
                           sampler_types[pass->channels[i].type], i);
    dialect.frame = (zs_compute_frame){.head = head, .tail = "void main() {}"};
    return zs_unit_compile(unit, &dialect, spirv, progress, error);
}

static bool find_sites(zs_script *script, uint32_t caller)
{
    const zs_module *module = script->module;
    const zs_routine *routine = &module->routines.items[caller];
    uint32_t block = 0, loop_end = 0;
    for (const uint32_t *words = routine->words; words < routine->end; words += zs_word_count(words)) {
        if (zs_opcode(words) == SpvOpLabel) {
            block = module->ids[words[1]].slot;
            loop_end = ZS_MAX(loop_end, module->blocks.items[block].merge);
        } else if (zs_opcode(words) == SpvOpFunctionCall &&
                   !ZS_PUSH(script->sites,
                            (zs_site){words, caller, module->ids[words[3]].slot, block < loop_end})) {
            return false;
        }
    }
    return true;
}

static zs_status index_shader(zs_script *script, const zs_files *files, zs_error *error)
{
    zs_error what;
    zs_status status = zs_module_create(script->spirv.words, script->spirv.count, &script->module, &what);
    if (status != ZS_OK)
        return status == ZS_BAD_INPUT ? zs_fail_at(files, 0, error, "%s", what.message)
                                      : zs_fail_memory(error);
    zs_numbers_restore(script->module);
    const zs_module *module = script->module;
    script->main_image = ZS_NO_ROUTINE;
    for (uint32_t i = 0; i < module->routines.count; i++) {
        if (!strcmp(module->routines.items[i].name, "mainImage(vf4;vf2;"))
            script->main_image = i;
        if (!find_sites(script, i))
            return zs_fail_memory(error);
    }
    return ZS_OK;
}

zs_status zs_script_compile(zs_project *project, size_t pass, const zs_file *expression, bool is_color,
                            zs_script *script, uint32_t *progress, zs_error *error)
{
    zs_unit unit;
    zs_unit_read(&unit, project, pass, expression, error);
    *script = (zs_script){.pass = pass};
    zs_status status = ZS_BAD_INPUT;
    for (int hides = unit.status == ZS_OK && zs_numbers_hide(&unit); hides >= 0; hides--) {
        zs_glsl_dialect dialect = {.stage = ZS_STAGE_SYMBOLIC, .is_color = is_color, .hides_numbers = hides};
        for (size_t i = 0; i < ZS_COUNT(versions) && status == ZS_BAD_INPUT; i++)
            status =
                compile(&unit, &project->passes[pass], versions[i], dialect, &script->spirv, progress, error);
    }
    zs_unit_free(&unit);
    if (status == ZS_OK)
        status = index_shader(script, &project->files, error);
    if (status != ZS_OK)
        zs_script_free(script);
    return status;
}

// `progress` is UINT32_MAX where it compiles.
static zs_status try_channels(zs_project *project, uint32_t *progress, zs_error *error)
{
    zs_script script;
    zs_status status = zs_script_compile(project, 0, NULL, false, &script, progress, error);
    zs_script_free(&script);
    if (status == ZS_OK)
        *progress = UINT32_MAX;
    return status == ZS_BAD_INPUT ? ZS_OK : status;
}

zs_status zs_script_guess_channels(zs_project *project, zs_error *error)
{
    uint32_t furthest = 0, progress = 0;
    ZS_TRY(try_channels(project, &furthest, error));
    for (size_t i = 0; i < 2 * (size_t)ZS_CHANNELS && furthest != UINT32_MAX; i++) {
        zs_channel *channel = &project->passes[0].channels[i % ZS_CHANNELS], before = *channel;
        const char *extension = channel->path ? strrchr(channel->path, '.') : NULL;
        bool is_volume = i >= ZS_CHANNELS || (extension && !strcmp(extension, ".bin"));
        channel->type = is_volume ? ZS_SAMPLER_3D : ZS_SAMPLER_CUBE;
        channel->what = is_volume ? "volume" : "cubemap";
        channel->flip = false;
        ZS_TRY(try_channels(project, &progress, error));
        if (progress > furthest) {
            furthest = progress;
            i = SIZE_MAX; // from the first again
        } else {
            *channel = before;
        }
    }
    return ZS_OK;
}

void zs_script_free(zs_script *script)
{
    zs_module_destroy(script->module);
    free(script->spirv.words);
    free(script->sites.items);
    *script = (zs_script){0};
}

uint8_t *zs_script_reach(const zs_script *script, uint32_t from)
{
    uint8_t *reached = calloc(script->module->routines.count, 1);
    if (!reached || from == ZS_NO_ROUTINE)
        return reached;
    reached[from] = ZS_REACHED;
    // Callers mostly stand after what they call, so one sweep backwards nearly always does.
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = script->sites.count; i-- > 0;) {
            const zs_site *site = &script->sites.items[i];
            uint8_t how = reached[site->caller];
            how |= how && site->in_loop ? ZS_REACHED_IN_LOOP : 0;
            changed |= (how & ~reached[site->callee]) != 0;
            reached[site->callee] |= how;
        }
    }
    return reached;
}

size_t zs_script_weight(const zs_script *script, uint32_t routine)
{
    uint8_t *reached = zs_script_reach(script, routine);
    size_t weight = 0;
    for (size_t i = 0; i < script->module->routines.count; i++)
        if (reached ? reached[i] : i == routine)
            weight +=
                (size_t)(script->module->routines.items[i].end - script->module->routines.items[i].words);
    free(reached);
    return weight;
}

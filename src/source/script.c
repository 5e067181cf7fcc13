#include "source/script.h"

#include "base/error.h"
#include "source/numbers.h"
#include "source/uniforms.h"

#include <stdio.h>

// Desktop GLSL takes all of GLSL ES 3.00, and the integer literals and global initialisers that authors
// expect as well. The first version starts fastest; it lacks only rare built-ins and later syntax.
static const char *const versions[] = {"130", "440 compatibility"};

// What a unit is compiled from and to.
typedef struct attempt {
    const zs_unit *unit;
    zs_channel *channels;
    bool is_color, can_hide_numbers;
    zs_spirv *spirv;
} attempt;

static zs_status compile_as(const attempt *a, const char *version, bool hides_numbers, uint32_t *progress,
                            zs_error *error)
{
    char head[1024];
    int length = snprintf(head, sizeof head, "#version %s\n%s", version, zs_shadertoy_declarations);
    for (int i = 0; i < ZS_CHANNELS; i++)
        length += snprintf(head + length, sizeof head - (size_t)length, "uniform %s iChannel%d;",
                           zs_sampler_name(a->channels[i].type), i);
    zs_glsl_dialect dialect = {.stage = ZS_STAGE_SYMBOLIC,
                               .frame = {.head = head, .tail = "void main() {}"},
                               .is_color = a->is_color,
                               .hides_numbers = hides_numbers};
    ZS_TRY(zs_unit_compile(a->unit, &dialect, a->spirv, progress, error));
    return hides_numbers ? zs_numbers_restore(a->spirv, error) : ZS_OK;
}

static zs_status compile(const attempt *a, uint32_t *progress, zs_error *error)
{
    zs_status status = ZS_BAD_INPUT;
    for (int hides = a->can_hide_numbers; hides >= 0; hides--)
        for (size_t i = 0; i < ZS_COUNT(versions) && status == ZS_BAD_INPUT; i++)
            status = compile_as(a, versions[i], hides, progress, error);
    return status;
}

static bool mentions_channel(const zs_tokens *tokens)
{
    for (size_t i = 0; i < tokens->count; i++)
        if (zs_is_sampler_type(&tokens->items[i]) ||
            !strncmp(tokens->items[i].word->text, "iChannel", strlen("iChannel")))
            return true;
    return false;
}

// After a failure that got as far as `furthest`: tries each channel as a cube map, then each as a volume, and
// starts again whenever that helps.
static zs_status guess_channels(const attempt *a, uint32_t furthest, zs_error *error)
{
    for (size_t next = 0; next < 2 * (size_t)ZS_CHANNELS;) {
        zs_channel *channel = &a->channels[next % ZS_CHANNELS], before = *channel;
        const char *extension = channel->path ? strrchr(channel->path, '.') : NULL;
        bool is_volume = next++ >= ZS_CHANNELS || (extension && !strcmp(extension, ".bin"));
        channel->type = is_volume ? ZS_SAMPLER_3D : ZS_SAMPLER_CUBE;
        channel->what = is_volume ? "volume" : "cubemap";
        channel->flip = false;
        uint32_t progress;
        zs_error fault;
        zs_status status = compile(a, &progress, &fault);
        if (status != ZS_BAD_INPUT)
            return status == ZS_OK ? ZS_OK : zs_fail_memory(error);
        if (progress <= furthest) {
            *channel = before;
            continue;
        }
        zs_error_format(error, "%s", fault.message);
        furthest = progress;
        next = 0;
    }
    return ZS_BAD_INPUT;
}

static bool find_sites(zs_script *script, uint32_t caller)
{
    const zs_module *module = script->module;
    const zs_routine *routine = &module->routines.items[caller];
    uint32_t block = 0, loop_end = 0;
    ZS_EACH_INSTRUCTION (words, routine->words, routine->end) {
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

static zs_status index_script(zs_script *script, const zs_files *files, zs_error *error)
{
    zs_error what;
    zs_status status = zs_module_create(script->spirv.words, script->spirv.count, &script->module, &what);
    if (status != ZS_OK)
        return status == ZS_BAD_INPUT ? zs_fail_at(files, 0, error, "%s", what.message)
                                      : zs_fail_memory(error);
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
                            zs_script *script, zs_error *error)
{
    zs_unit unit;
    *script = (zs_script){.pass = pass};
    zs_status status = zs_unit_read(&unit, project, pass, expression, error);
    if (status == ZS_OK) {
        attempt a = {&unit, project->passes[pass].channels, is_color, zs_numbers_hide(&unit), &script->spirv};
        uint32_t progress;
        status = compile(&a, &progress, error);
        if (!project->channels_known &&
            (mentions_channel(&unit.tokens) || mentions_channel(&unit.expression))) {
            status = status == ZS_BAD_INPUT ? guess_channels(&a, progress, error) : status;
            project->channels_known = true;
        }
    }
    zs_unit_free(&unit);
    if (status == ZS_OK)
        status = index_script(script, &project->files, error);
    if (status != ZS_OK)
        zs_script_free(script);
    return status;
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

bool zs_script_weigh(const zs_script *script, uint32_t routine, size_t *weight)
{
    const zs_routine *routines = script->module->routines.items;
    uint8_t *reached = zs_script_reach(script, routine);
    *weight = 0;
    if (!reached)
        return false;
    for (size_t i = 0; i < script->module->routines.count; i++)
        *weight += reached[i] ? (size_t)(routines[i].end - routines[i].words) : 0;
    free(reached);
    return true;
}

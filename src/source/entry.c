// Which function is the field.
#include "base/error.h"
#include "graph/transform.h"
#include "source/run.h"

#include <spirv/unified1/GLSL.std.450.h>
#include <stdio.h>

#define MAX_LISTED 8

bool zs_entry_start(const zs_script *script, uint32_t index, zs_entry *entry)
{
    const zs_module *module = script->module;
    const zs_routine *routine = &module->routines.items[index];
    if (index == script->main_image || !strncmp(routine->name, ZS_LIBRARY_PREFIX, strlen(ZS_LIBRARY_PREFIX)))
        return false;
    for (uint32_t size = 3; size >= 2; size--)
        for (uint32_t i = 0, at = 0; i < routine->parameter_count;
             at += zs_parameters(module, routine)[i++].size)
            if (zs_is_float_vector(module, zs_parameters(module, routine)[i].type, size)) {
                *entry = (zs_entry){script, index, ZS_NO_ROUTINE, NULL, at, size, 0, 1};
                return true;
            }
    return false;
}

zs_scalar zs_entry_scalar(const zs_entry *entry, uint32_t output)
{
    const zs_module *module = entry->script->module;
    const zs_routine *routine = &module->routines.items[entry->routine];
    if (output < routine->result_size)
        return zs_type_scalar(module, routine->result_type, output);
    const zs_spirv_parameter *parameter = zs_parameters(module, routine);
    for (output -= routine->result_size; output >= parameter->size; parameter++)
        output -= parameter->size;
    return zs_type_scalar(module, parameter->type, output);
}

bool zs_gives_direction(const zs_module *module, const zs_routine *routine)
{
    ZS_EACH_INSTRUCTION (words, routine->words, routine->end) {
        const uint32_t *result = zs_opcode(words) == SpvOpReturnValue ? module->ids[words[1]].words : NULL;
        if (result && routine->result_size > 1 && zs_opcode(result) == SpvOpExtInst &&
            result[4] == GLSLstd450Normalize)
            return true;
    }
    return false;
}

// For a function from a point whose result holds a float: the first is taken.
static bool start_with_result(const zs_script *script, uint32_t index, zs_entry *entry)
{
    if (!zs_entry_start(script, index, entry) ||
        zs_gives_direction(script->module, &script->module->routines.items[index]))
        return false;
    uint32_t size = script->module->routines.items[index].result_size;
    while (entry->output < size && zs_entry_scalar(entry, entry->output) != ZS_SCALAR_FLOAT)
        entry->output++;
    return entry->output < size;
}

static bool is_called(const zs_script *script, uint32_t routine)
{
    for (size_t i = 0; i < script->sites.count; i++)
        if (script->sites.items[i].callee == routine)
            return true;
    return false;
}

// With no mainImage: `map`, else the only function from one point to a float, else the only such function
// that no other calls.
static bool find_by_form(const zs_script *script, zs_entry *entry)
{
    const zs_module *module = script->module;
    enum { NAMED_3D, NAMED_2D, PLAIN, UNCALLED, RULES };
    zs_entry found[RULES], candidate;
    size_t counts[RULES] = {0};
    for (uint32_t i = 0; i < module->routines.count; i++) {
        const zs_routine *routine = &module->routines.items[i];
        if (routine->parameter_count != 1 || !start_with_result(script, i, &candidate))
            continue;
        bool named = zs_is_named(routine, "map"), plain = routine->result_size == 1;
        const bool fits[RULES] = {named && candidate.point_size == 3, named, plain,
                                  plain && !is_called(script, i)};
        for (size_t rule = 0; rule < RULES; rule++)
            if (fits[rule] && counts[rule]++ == 0)
                found[rule] = candidate;
    }
    for (size_t rule = 0; rule < RULES; rule++)
        if (counts[rule] == 1) {
            *entry = found[rule];
            return true;
        }
    return false;
}

bool zs_has_distance_name(const zs_routine *routine)
{
    static const char *const parts[] = {"map", "dist", "sdf", "scene", "field"};
    static const char *const others[] = {"tonemap", "tone_map", "colormap", "remap",
                                         "distort", "distrib",  "disturb"};
    char name[64];
    snprintf(name, sizeof name, "%.*s", routine->name_length, routine->name);
    for (size_t i = 0; i < ZS_COUNT(others); i++)
        if (strcasestr(name, others[i]))
            return false;
    for (size_t i = 0; i < ZS_COUNT(parts); i++)
        if (strcasestr(name, parts[i]))
            return true;
    return !strcasecmp(name, "de") || !strcasecmp(name, "df") || !strncmp(name, "sd", 2);
}

// From a ray to a colour, as in renderScene(origin, direction).
static bool shades_ray(const zs_module *module, const zs_routine *routine)
{
    uint32_t vectors = 0;
    for (uint32_t i = 0; i < routine->parameter_count; i++)
        vectors += zs_is_float_vector(module, zs_parameters(module, routine)[i].type, 3);
    return vectors >= 2 && routine->result_size >= 3;
}

// Where mainImage steps its rays by a fixed length, or draws in 2D: the heaviest function with the name of a
// distance. Those of a vec3 come first, then those that a loop calls.
static zs_status find_by_name(const zs_script *script, zs_entry *entry, uint64_t *best, zs_error *error)
{
    uint8_t *reached = zs_script_reach(script, script->main_image);
    bool weighed = reached != NULL;
    for (uint32_t i = 0; weighed && i < script->module->routines.count; i++) {
        const zs_routine *routine = &script->module->routines.items[i];
        zs_entry candidate;
        if (!zs_has_distance_name(routine) || shades_ray(script->module, routine) ||
            !start_with_result(script, i, &candidate))
            continue;
        bool is_map = zs_is_named(routine, "map"), alone = routine->parameter_count == 1;
        bool looped = candidate.point_size == 3 && reached[i] & ZS_REACHED_IN_LOOP;
        if (!(reached[i] ? looped || (alone && (is_map || routine->result_size == 1)) : alone && is_map))
            continue;
        size_t weight;
        weighed = zs_script_weigh(script, i, &weight);
        uint64_t rank = (uint64_t)((candidate.point_size * 2 + looped) * 2 + is_map) << 32 | weight;
        candidate.setup = reached[i] ? i : ZS_NO_ROUTINE;
        if (rank > *best) {
            *best = rank;
            *entry = candidate;
        }
    }
    free(reached);
    return weighed ? ZS_OK : zs_fail_memory(error);
}

static void write_argument(FILE *stream, const zs_module *module, uint32_t type)
{
    static const char *const literals[] = {"1.", "1", "1u", "true"}, *const prefixes[] = {"", "i", "u", "b"};
    const zs_definition *definition = &module->ids[type];
    zs_scalar scalar = zs_type_scalar(module, type, 0);
    SpvOp opcode = zs_opcode(definition->words);
    if (opcode == SpvOpTypeVector)
        fprintf(stream, "%svec%u(0)", prefixes[scalar], definition->size);
    else if (opcode == SpvOpTypeMatrix)
        fprintf(stream, "mat%u(1)", zs_type_length(module, type));
    else
        fputs(opcode <= SpvOpTypeFloat ? literals[scalar] : "...", stream);
}

static void write_name(FILE *stream, const zs_entry *entry)
{
    const char *name = zs_own_name(entry->script->module->routines.items[entry->routine].name);
    fprintf(stream, "%.*s", (int)strcspn(name, "("), name);
}

static void write_call(FILE *stream, const zs_entry *entry)
{
    const zs_module *module = entry->script->module;
    const zs_routine *routine = &module->routines.items[entry->routine];
    fputs("\n    -e '", stream);
    write_name(stream, entry);
    fputc('(', stream);
    for (uint32_t i = 0, at = 0; i < routine->parameter_count;
         at += zs_parameters(module, routine)[i++].size) {
        fputs(i ? ", " : "", stream);
        if (at == entry->point)
            fputs(entry->point_size == 3 ? "p" : "p.xy", stream);
        else
            write_argument(stream, module, zs_parameters(module, routine)[i].type);
    }
    SpvOp result = zs_opcode(module->ids[routine->result_type].words);
    if (result == SpvOpTypeStruct)
        fprintf(stream, ").%s'", zs_own_name(zs_member_name(module, routine->result_type, 0)));
    else
        fputs(result == SpvOpTypeVector ? ").x'" : ")'", stream);
}

// Those that give a float come first; then later ones, since they are built from the earlier.
static size_t list_candidates(const zs_source *source, zs_entry listed[MAX_LISTED])
{
    size_t count = 0;
    for (int floats = 1; floats >= 0; floats--)
        for (size_t pass = source->project->pass_count; pass-- > 0;) {
            const zs_script *script = &source->passes[pass];
            uint32_t i = script->module ? (uint32_t)script->module->routines.count : 0;
            while (i-- > 0 && count < MAX_LISTED)
                count += (script->module->routines.items[i].result_size == 1) == floats &&
                         start_with_result(script, i, &listed[count]);
        }
    return count;
}

static zs_status refuse(const zs_source *source, zs_error *error)
{
    const zs_files *files = &source->project->files;
    zs_entry listed[MAX_LISTED];
    size_t count = list_candidates(source, listed);
    if (count == 0)
        return zs_fail_at(files, 0, error,
                          "there is no distance function; write one such as `float map(vec3 p)`, or give an "
                          "expression in p with -e");
    char text[1800] = "";
    FILE *stream = fmemopen(text, sizeof text - 1, "w");
    if (!stream)
        return zs_fail_memory(error);
    for (size_t i = 0; i < count; i++) {
        fputs(i ? ", " : "", stream);
        write_name(stream, &listed[i]);
    }
    fputs(". Name one with -e, and choose its other arguments:", stream);
    for (size_t i = 0; i < count; i++)
        write_call(stream, &listed[i]);
    fclose(stream);
    return zs_fail_at(files, 0, error, "no function is plainly the field; the candidates include %s", text);
}

// How far the slope is from 1, at some points around the origin.
static zs_status measure_misfit(const zs_source *source, const zs_entry *entry, double *misfit)
{
    const uint32_t *words = source->uniforms.defaults.items;
    zs_function *general = NULL, *bound = NULL, *gradient = NULL;
    zs_status status = zs_entry_function(source, entry, words, NULL, &general, NULL);
    if (status == ZS_OK)
        status = zs_function_bind(general, words, &bound, NULL);
    if (status == ZS_OK)
        status = zs_function_differentiate(bound, &gradient, NULL);
    *misfit = 0;
    uint64_t seed = 1;
    for (int i = 0; status == ZS_OK && i < 8; i++) {
        float point[3], result[4];
        for (int axis = 0; axis < 3; axis++)
            point[axis] = (float)zs_random_between(&seed, -2, 2);
        status = zs_fold_function(gradient, point, result) ? ZS_OK : ZS_NO_MEMORY;
        *misfit += fmin(fabs(log(zs_vec3_length(zs_vec3_load(result + 1)))), 4);
    }
    zs_function_destroy(general);
    zs_function_destroy(bound);
    zs_function_destroy(gradient);
    return status;
}

// With no march to say which float of a vector or struct is the distance, it is the one that slopes like one.
static zs_status choose_output(const zs_source *source, zs_entry *entry, zs_error *error)
{
    uint32_t size = entry->script->module->routines.items[entry->routine].result_size;
    double best = INFINITY, misfit;
    for (zs_entry other = *entry; size > 1 && other.output < ZS_MIN(size, 16); other.output++) {
        if (zs_entry_scalar(&other, other.output) != ZS_SCALAR_FLOAT)
            continue;
        zs_status status = measure_misfit(source, &other, &misfit);
        if (status == ZS_NO_MEMORY)
            return zs_fail_memory(error);
        if (status == ZS_OK && misfit < best) {
            best = misfit;
            *entry = other;
        }
    }
    return ZS_OK;
}

zs_status zs_entry_find(const zs_source *source, zs_entry *entry, zs_error *error)
{
    size_t last = source->project->pass_count - 1;
    if (source->passes[last].main_image == ZS_NO_ROUTINE && find_by_form(&source->passes[last], entry))
        return choose_output(source, entry, error);
    *entry = (zs_entry){0};
    ZS_TRY(zs_march_find(source, entry, error));
    if (entry->script)
        return ZS_OK;
    uint64_t best = 0;
    for (size_t i = 0; i <= last; i++)
        if (source->passes[i].module && source->passes[i].main_image != ZS_NO_ROUTINE)
            ZS_TRY(find_by_name(&source->passes[i], entry, &best, error));
    return best ? choose_output(source, entry, error) : refuse(source, error);
}

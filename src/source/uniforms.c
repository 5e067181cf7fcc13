#include "source/uniforms.h"

#include "base/error.h"
#include "graph/symbols.h"
#include "source/rewrite.h"

#include <float.h>

#define MAX_UNIFORMS 10000

const zs_uniform zs_shadertoy_uniforms[] = {
    {"iResolution", ZS_SCALAR_FLOAT, ZS_RESOLUTION_WORD, 3, true},
    {"iTime", ZS_SCALAR_FLOAT, ZS_TIME_WORD, 1, true},
    {"iTimeDelta", ZS_SCALAR_FLOAT, 4, 1, true},
    {"iFrameRate", ZS_SCALAR_FLOAT, 5, 1, true},
    {"iFrame", ZS_SCALAR_INT, ZS_FRAME_WORD, 1, true},
    {"iSampleRate", ZS_SCALAR_FLOAT, 7, 1, true},
    {"iMouse", ZS_SCALAR_FLOAT, 8, 4, true},
    {"iDate", ZS_SCALAR_FLOAT, 12, 4, true},
    {"iChannelTime", ZS_SCALAR_FLOAT, 16, 4, true},
};

const char zs_shadertoy_declarations[] = "uniform vec3 iResolution, iChannelResolution[4];"
                                         "uniform float iTime, iTimeDelta, iFrameRate, iSampleRate;"
                                         "uniform float iChannelTime[4];"
                                         "uniform vec4 iMouse, iDate;"
                                         "uniform int iFrame;";

static zs_status encode_scalar(const zs_uniform *uniform, double number, uint32_t *word, zs_error *error)
{
    static const struct {
        double least, greatest;
        const char *kind;
    } scalars[] = {[ZS_SCALAR_FLOAT] = {-FLT_MAX, FLT_MAX, "a finite float"},
                   [ZS_SCALAR_INT] = {INT32_MIN, INT32_MAX, "an int"},
                   [ZS_SCALAR_UINT] = {0, UINT32_MAX, "a uint"},
                   [ZS_SCALAR_BOOL] = {0, 1, "a bool (0 or 1)"}};
    bool is_float = uniform->scalar == ZS_SCALAR_FLOAT;
    if (!(number >= scalars[uniform->scalar].least && number <= scalars[uniform->scalar].greatest) ||
        (!is_float && number != floor(number)))
        return zs_fail(error, ZS_BAD_INPUT, "uniform '%s': %g is not %s", uniform->name, number,
                       scalars[uniform->scalar].kind);
    *word = is_float ? zs_float_bits((float)number)
                     : (uint32_t)(int64_t)(uniform->scalar == ZS_SCALAR_BOOL ? -number : number);
    return ZS_OK;
}

zs_status zs_uniform_encode(const zs_uniform *uniform, const double *values, size_t count, uint32_t *words,
                            zs_error *error)
{
    if (count != uniform->word_count)
        return zs_fail(error, ZS_BAD_INPUT, "uniform '%s' takes %u value%s, not %zu", uniform->name,
                       uniform->word_count, uniform->word_count == 1 ? "" : "s", count);
    for (size_t i = 0; i < count; i++)
        ZS_TRY(encode_scalar(uniform, values[i], &words[i], error));
    return ZS_OK;
}

zs_status zs_uniform_table_start(zs_uniform_table *table, zs_error *error)
{
    *table = (zs_uniform_table){0};
    const float resolution[ZS_SHADERTOY_WORDS] = {800, 450, 1};
    bool added = true;
    for (size_t i = 0; i < ZS_COUNT(zs_shadertoy_uniforms); i++)
        added = added && ZS_PUSH(table->uniforms, zs_shadertoy_uniforms[i]);
    for (size_t i = 0; i < ZS_SHADERTOY_WORDS; i++)
        added = added && ZS_PUSH(table->defaults, zs_float_bits(resolution[i]));
    return added ? ZS_OK : zs_fail_memory(error);
}

void zs_uniform_table_free(zs_uniform_table *table)
{
    free(table->uniforms.items);
    free(table->defaults.items);
}

// A walk over the parts of the uniform variables that have one kind of scalar each.
typedef struct walk {
    zs_machine *machine;
    void (*visit)(struct walk *walk, zs_ref *cells, uint32_t type, bool is_sampler);
    char name[1024];
    uint32_t count; // of the parts so far
    const zs_uniform_table *table;
    const uint32_t *words;
    zs_uniform_table *growing;
    zs_files *files;
} walk;

static void walk_type(walk *w, zs_ref *cells, uint32_t type)
{
    const zs_module *module = w->machine->module;
    uint32_t element = type;
    while (zs_opcode(module->ids[element].words) == SpvOpTypeArray)
        zs_type_descend(module, &element, 0);
    if (zs_opcode(module->ids[element].words) != SpvOpTypeStruct) {
        if (++w->count > MAX_UNIFORMS)
            zs_machine_stop(w->machine, ZS_BAD_INPUT);
        else
            w->visit(w, cells, type, zs_opcode(module->ids[element].words) == SpvOpTypeSampledImage);
        return;
    }
    size_t length = strlen(w->name), room = sizeof w->name - length;
    for (uint32_t i = 0; i < zs_type_length(module, type) && w->machine->status == ZS_OK; i++) {
        if (element == type)
            snprintf(w->name + length, room, ".%s", zs_own_name(zs_member_name(module, type, i)));
        else
            snprintf(w->name + length, room, "[%u]", i);
        uint32_t part = type, offset = zs_type_descend(module, &part, i);
        walk_type(w, cells + offset, part);
    }
    w->name[length] = 0;
}

static void walk_uniforms(walk *w)
{
    const zs_module *module = w->machine->module;
    for (const uint32_t *words = module->first; words < module->functions && w->machine->status == ZS_OK;
         words += zs_word_count(words))
        if (zs_opcode(words) == SpvOpVariable && words[3] == SpvStorageClassUniformConstant) {
            const zs_definition *variable = &module->ids[words[2]];
            snprintf(w->name, sizeof w->name, "%s", zs_own_name(variable->name));
            walk_type(w, w->machine->state->cells.items + variable->cell, zs_pointee(module, words[2]));
        }
}

static const zs_uniform *find(const zs_uniform_table *table, const char *name)
{
    for (size_t i = 0; i < table->uniforms.count; i++)
        if (!strcmp(table->uniforms.items[i].name, name))
            return &table->uniforms.items[i];
    return NULL;
}

static void add_part(walk *w, zs_ref *cells, uint32_t type, bool is_sampler)
{
    if (is_sampler || !strcmp(w->name, "iChannelResolution") || find(w->growing, w->name))
        return;
    zs_machine *machine = w->machine;
    zs_uniform uniform = {zs_files_format(w->files, "%s", w->name), zs_type_scalar(machine->module, type, 0),
                          (uint32_t)w->growing->defaults.count, zs_size(machine, type), false};
    bool added = uniform.name && ZS_PUSH(w->growing->uniforms, uniform);
    for (uint32_t i = 0; added && i < uniform.word_count; i++)
        added = ZS_PUSH(w->growing->defaults, machine->graph->nodes[cells[i]].arg[0]);
    if (!added)
        zs_machine_stop(machine, ZS_NO_MEMORY);
}

zs_status zs_uniform_table_add(zs_uniform_table *table, const zs_module *module, zs_files *files,
                               zs_error *error)
{
    zs_graph *graph = zs_graph_create();
    if (!graph)
        return zs_fail_memory(error);
    zs_machine machine;
    zs_machine_start(&machine, module, graph, (zs_machine_host){0});
    walk_uniforms(&(walk){.machine = &machine, .visit = add_part, .growing = table, .files = files});
    zs_status status = graph->status == ZS_OK ? machine.status : ZS_NO_MEMORY;
    zs_machine_free(&machine);
    zs_graph_destroy(graph);
    if (status == ZS_BAD_INPUT)
        return zs_fail_at(files, 0, error,
                          "there are more than %d uniforms, counting each member of a struct", MAX_UNIFORMS);
    return status == ZS_OK ? ZS_OK : zs_fail_memory(error);
}

static void bind_part(walk *w, zs_ref *cells, uint32_t type, bool is_sampler)
{
    zs_graph *graph = w->machine->graph;
    uint32_t size = zs_size(w->machine, type);
    if (is_sampler) {
        bool is_channel =
            !strncmp(w->name, "iChannel", 8) && w->name[8] >= '0' && w->name[8] <= '3' && !w->name[9];
        for (uint32_t i = 0; i < size; i++)
            cells[i] = INTEGER(is_channel ? w->name[8] - '0' : 0);
        return;
    }
    // Another pass may have given the name another type.
    const zs_uniform *uniform = find(w->table, w->name);
    if (!uniform || uniform->word_count != size ||
        uniform->scalar != zs_type_scalar(w->machine->module, type, 0))
        return;
    const bool *pinned = w->machine->host.pinned;
    zs_type kind = zs_scalar_type(uniform->scalar);
    for (uint32_t i = 0, word = uniform->first_word; i < size; i++, word++)
        cells[i] = pinned && pinned[word] ? BITS(kind, w->words[word]) : zs_graph_uniform(graph, kind, word);
}

void zs_uniforms_bind(const zs_uniform_table *table, zs_machine *machine, const uint32_t *words)
{
    walk_uniforms(&(walk){.machine = machine, .visit = bind_part, .table = table, .words = words});
}

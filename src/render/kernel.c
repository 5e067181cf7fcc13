#include "render/kernel.h"

#include "base/error.h"
#include "base/memory.h"
#include "graph/transform.h"
#include "source/module.h"

#include <string.h>

#include "embedded/render_spirv.h"

// All floats. The kernels' first parameters are those before `level`.
typedef struct settings {
    zs_rays rays;
    zs_studio studio;
    float size[2];
    float level;
} settings;

#define WORD_OF(member) (offsetof(settings, member) / sizeof(float))
enum { SETTING_WORDS = sizeof(settings) / sizeof(float), MAX_INPUTS = 6 };

static const struct {
    const char *name;
    uint32_t inputs, outputs;
} kernels[] = {[ZS_KERNEL_TRACE] = {"traceKernel", 2, 4},
               [ZS_KERNEL_LIT] = {"litKernel", 2, 4},
               [ZS_KERNEL_SHADE] = {"shadeKernel", 6, 4},
               [ZS_KERNEL_CLIFF] = {"cliffKernel", 3, 3}};

typedef struct functions {
    zs_function *solid;
    const zs_function *color;
} functions;

static void call_solid(void *user, zs_graph *graph, const zs_ref *point, zs_ref *results)
{
    zs_graph_call(graph, ((const functions *)user)->solid, point, results);
}

static void call_paint(void *user, zs_graph *graph, const zs_ref *point, zs_ref *results)
{
    const zs_function *color = ((const functions *)user)->color;
    if (color)
        zs_graph_call(graph, color, point, results);
    for (int i = 0; i < 3; i++) {
        zs_ref channel = ZS_OP2(graph, MAX, color ? results[i] : point[3 + i], zs_graph_float(graph, 0));
        results[i] = ZS_OP2(graph, MIN, channel, zs_graph_float(graph, 1));
    }
}

static void call_gradient(void *user, zs_graph *graph, const zs_ref *point, zs_ref *results)
{
    zs_ref all[4];
    zs_graph_call_gradient(graph, ((const functions *)user)->solid, point, all);
    memcpy(results, all + 1, 3 * sizeof *all);
}

static void call_least(void *user, zs_graph *graph, const zs_ref *corners, zs_ref *results)
{
    zs_ref_range box[3], range;
    for (int axis = 0; axis < 3; axis++)
        box[axis] = (zs_ref_range){corners[axis], corners[3 + axis], zs_graph_bool(graph, false)};
    zs_graph_call_range(graph, ((const functions *)user)->solid, box, &range);
    results[0] = range.low;
}

static zs_ref setting(zs_graph *graph, uint32_t first_word, size_t word)
{
    return zs_graph_uniform(graph, ZS_FLOAT, first_word + (uint32_t)word);
}

static zs_status make_solid(zs_graph *graph, const zs_field *field, uint32_t first_word, zs_function **solid,
                            zs_error *error)
{
    zs_ref point[3], bounds[6], value;
    for (uint32_t axis = 0; axis < 3; axis++) {
        point[axis] = zs_graph_input(graph, axis);
        bounds[axis] = setting(graph, first_word, WORD_OF(studio.low) + axis);
        bounds[3 + axis] = setting(graph, first_word, WORD_OF(studio.high) + axis);
    }
    zs_graph_call(graph, field->value.general, point, &value);
    value = zs_graph_solid(graph, value, point, setting(graph, first_word, WORD_OF(level)), bounds);
    return zs_graph_finish(graph, &value, 1, solid, error);
}

static zs_status run_kernel(zs_graph *graph, const zs_module *module, functions *parts, zs_kernel_kind kind,
                            uint32_t first_word, zs_function **function, zs_error *error)
{
    const zs_hook hooks[] = {{"zsSolid", call_solid, parts},
                             {"zsPaint", call_paint, parts},
                             {"zsGradient", call_gradient, parts},
                             {"zsLeast", call_least, parts}};
    zs_ref arguments[WORD_OF(level) + MAX_INPUTS], results[4];
    for (size_t word = 0; word < WORD_OF(level); word++)
        arguments[word] = setting(graph, first_word, word);
    for (uint32_t i = 0; i < kernels[kind].inputs; i++)
        arguments[WORD_OF(level) + i] = zs_graph_input(graph, i);
    zs_invocation invocation = {kernels[kind].name, arguments, results, hooks, ZS_COUNT(hooks)};
    ZS_TRY(zs_module_call(module, graph, &invocation, error));
    return zs_graph_finish(graph, results, kernels[kind].outputs, function, error);
}

zs_status zs_kernel_function(const zs_scene *scene, zs_kernel_kind kind, zs_function **function,
                             uint32_t **uniforms, zs_error *error)
{
    const zs_field *field = scene->field;
    const uint32_t first_word = zs_source_uniforms(field->source).word_count;
    uint32_t *words = calloc((size_t)first_word + SETTING_WORDS, sizeof *words);
    zs_graph *graph = zs_graph_create();
    zs_module *module = NULL;
    functions parts = {.color = field->color.general};
    zs_status status = words && graph
                           ? zs_module_create(zs_render_spirv, ZS_COUNT(zs_render_spirv), &module, error)
                           : zs_fail_memory(error);
    if (status == ZS_OK)
        status = make_solid(graph, field, first_word, &parts.solid, error);
    if (status == ZS_OK) {
        zs_graph_truncate(graph, 1);
        graph->simplify = true;
        status = run_kernel(graph, module, &parts, kind, first_word, function, error);
    }
    zs_function_destroy(parts.solid);
    zs_module_destroy(module);
    zs_graph_destroy(graph);
    if (status != ZS_OK) {
        free(words);
        return status;
    }
    const zs_stage *stage = &scene->stage;
    settings values = {stage->rays,
                       stage->studio,
                       {(float)scene->options->width, (float)scene->options->height},
                       field->level + stage->level};
    memcpy(words, field->uniforms, first_word * sizeof *words);
    memcpy(words + first_word, &values, sizeof values);
    *uniforms = words;
    return ZS_OK;
}

zs_status zs_kernel_program(const zs_scene *scene, zs_kernel_kind kind, zs_program **program, zs_error *error)
{
    zs_function *general, *bound;
    uint32_t *uniforms;
    ZS_TRY(zs_kernel_function(scene, kind, &general, &uniforms, error));
    zs_status status = zs_function_bind(general, uniforms, &bound, error);
    zs_function_destroy(general);
    free(uniforms);
    return status == ZS_OK ? zs_program_create(bound, scene->field->source, program, error) : status;
}

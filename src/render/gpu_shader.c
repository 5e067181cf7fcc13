#include "render/gpu_shader.h"

#include "backend/text.h"
#include "base/error.h"
#include "base/stream.h"
#include "embedded/gpu_bindings.h"
#include "embedded/gpu_interpreter.h"
#include "embedded/gpu_kernel.h"
#include "embedded/lighting.h"
#include "embedded/rays.h"
#include "graph/transform.h"
#include "render/gpu_tape.h"
#include "render/kernel.h"
#include "render/passes.h"
#include "source/compiler.h"

enum {
    MAX_COMPILED_NODES = 1500,
    FIELD_COPIES = 12, // in a compiled shader: values, bounds and gradient
    WORD_NAME = 48,
};

bool zs_gpu_shader_interprets(const zs_scene *scene)
{
    const zs_function *function = zs_program_function(scene->solid);
    return scene->field->value.general->count > MAX_COMPILED_NODES && !function->has_loops &&
           !function->table;
}

size_t zs_gpu_shader_operations(const zs_scene *scene)
{
    return (size_t)FIELD_COPIES * scene->field->value.general->count;
}

static uint64_t hash_with(uint64_t seed, const zs_function *function)
{
    if (function && function->has_loops) // whose lines the shader reports
        seed = zs_hash(function->lines, function->count * sizeof *function->lines, seed);
    return zs_function_fingerprint(function, seed);
}

uint64_t zs_gpu_shader_key(const zs_scene *scene, uint32_t slots)
{
    const zs_field *field = scene->field;
    const zs_render_mode mode = scene->options->mode;
    const uint32_t traits[] = {mode == ZS_RENDER_LIT, mode == ZS_RENDER_MASK, scene->clearance.table != NULL,
                               slots, zs_source_uniforms(field->source).word_count};
    uint64_t key = hash_with(zs_hash(traits, sizeof traits, 0), field->color.general);
    if (!zs_gpu_shader_interprets(scene))
        return hash_with(key, field->value.general);
    zs_gpu_cases cases = zs_gpu_cases_of(zs_program_function(scene->solid));
    return zs_hash(&cases, sizeof cases, key);
}

// A hash blows a last place up into another landscape, in which the cubes that the CPU cleared need not be
// empty.
static bool may_hash(const zs_function *function)
{
    for (uint32_t i = 0; function && i < function->count; i++)
        if (function->nodes[i].op == ZS_OP_FRACT || function->nodes[i].op == ZS_OP_MOD ||
            function->nodes[i].op == ZS_OP_AS_INT)
            return true;
    return false;
}

typedef struct writer {
    const zs_scene *scene;
    FILE *stream;
    zs_graph *graph;
    uint32_t first_setting;
    const char **words;
    zs_text_helpers helpers;
    bool exact;
} writer;

static zs_status write_function(writer *w, const char *signature, const zs_ref *results, size_t count,
                                zs_error *error)
{
    zs_text_frame frame = {ZS_DIALECT_GLSL, "zsField",
                           signature,       (const char *const[]){"p.x", "p.y", "p.z", "q.x", "q.y", "q.z"},
                           w->words,        .helpers = &w->helpers,
                           .hosted = true,  .exact = w->exact};
    const char *const channels[] = {"r.x", "r.y", "r.z"};
    if (count == 3) {
        frame.outputs = channels;
        frame.first_lines = "vec3 r;\n";
        frame.last_lines = "return r;\n";
    }
    zs_function *function;
    ZS_TRY(zs_graph_finish(w->graph, results, count, &function, error));
    zs_status status = zs_function_write(function, &frame, w->stream, error);
    zs_function_destroy(function);
    return status;
}

// The camera and the uniforms stay words in a buffer, so that a new frame compiles nothing.
static zs_status write_compiled(writer *w, const zs_ref inputs[6], zs_error *error)
{
    zs_graph *graph = w->graph;
    zs_ref bounds[6], value, gradient[4];
    zs_ref_range box[3], range;
    for (uint32_t axis = 0; axis < 3; axis++) {
        bounds[axis] = zs_graph_uniform(graph, ZS_FLOAT, w->first_setting + ZS_SETTING(studio.low) + axis);
        bounds[3 + axis] =
            zs_graph_uniform(graph, ZS_FLOAT, w->first_setting + ZS_SETTING(studio.high) + axis);
        box[axis] = (zs_ref_range){inputs[axis], inputs[3 + axis], zs_graph_bool(graph, false)};
    }
    zs_graph_call(graph, w->scene->field->value.general, inputs, &value);
    value = zs_graph_solid(graph, value, inputs,
                           zs_graph_uniform(graph, ZS_FLOAT, w->first_setting + ZS_SETTING(level)), bounds);
    zs_function *solid;
    ZS_TRY(zs_graph_finish(graph, &value, 1, &solid, error));
    zs_graph_call_gradient(graph, solid, inputs, gradient);
    zs_graph_call_range(graph, solid, box, &range);
    zs_function_destroy(solid);
    ZS_TRY(write_function(w, "float zsSolid(vec3 p)", &value, 1, error));
    ZS_TRY(write_function(w, "vec3 zsGradient(vec3 p)", gradient + 1, 3, error));
    return write_function(w, "float zsLeast(vec3 p, vec3 q)", &range.low, 1, error);
}

static zs_status write_shader(writer *w, const zs_vulkan *vk, uint32_t slots, zs_error *error)
{
    const zs_scene *scene = w->scene;
    const zs_render_mode mode = scene->options->mode;
    fprintf(w->stream,
            "#version 450\n#define ZS_MAX_TURNS %d\n#define ZS_FIRST_SETTING %u\n#define ZS_SLOTS %u\n%s%s%s",
            ZS_MAX_TURNS, w->first_setting, slots,
            mode == ZS_RENDER_LIT    ? "#define ZS_LIT\n"
            : mode == ZS_RENDER_MASK ? "#define ZS_MASK\n"
                                     : "",
            scene->clearance.table ? "#define ZS_GRID\n" : "", zs_embedded_gpu_bindings);
    // Mesa 25 drops a rounding to float that is widened again, and
    // `precise` does not reach a conversion, so a zero that it cannot see stands between the two.
    static const char in_doubles[] =
        "float zsFma(float a, float b, float c) {\n"
        "    precise double sum = double(a) * double(b) + double(c);\n"
        "    return uintBitsToFloat(floatBitsToUint(float(sum)) + gl_WorkGroupID.z);\n"
        "}\n";
    fputs(vk->fuses_in_doubles ? in_doubles : "#define zsFma fma\n", w->stream);
    zs_ref inputs[6], paint[3];
    for (uint32_t i = 0; i < ZS_COUNT(inputs); i++)
        inputs[i] = zs_graph_input(w->graph, i);
    zs_graph_paint(w->graph, scene->field->color.general, inputs, inputs + 3, paint);
    ZS_TRY(write_function(w, "vec3 zsPaint(vec3 p, vec3 q)", paint, 3, error));
    if (zs_gpu_shader_interprets(scene)) {
        ZS_TRY(zs_gpu_cases_write(zs_program_function(scene->solid), w->stream, error));
        fputs(zs_embedded_gpu_interpreter, w->stream);
    } else {
        ZS_TRY(write_compiled(w, inputs, error));
    }
    fprintf(w->stream, "%s%s%s", zs_embedded_lighting, zs_embedded_rays, zs_embedded_gpu_kernel);
    return ZS_OK;
}

// One block, with the names after the pointers.
static const char **name_words(const zs_uniforms *uniforms, size_t count)
{
    const char **words = malloc(count * (sizeof *words + WORD_NAME));
    for (size_t i = 0; words && i < count; i++) {
        char *name = (char *)(words + count) + i * WORD_NAME;
        bool is_float = true;
        for (const zs_uniform *uniform = uniforms->items; uniform < uniforms->items + uniforms->count;
             uniform++)
            is_float &= uniform->scalar == ZS_SCALAR_FLOAT || i - uniform->first_word >= uniform->word_count;
        (void)snprintf(name, WORD_NAME, "%s(zsWords[%u])", is_float ? "uintBitsToFloat" : "", (unsigned)i);
        words[i] = name;
    }
    return words;
}

zs_status zs_gpu_shader_create(const zs_vulkan *vk, const zs_scene *scene, uint32_t slots,
                               zs_pipeline *pipeline, zs_table **table, zs_error *error)
{
    const zs_uniforms uniforms = zs_source_uniforms(scene->field->source);
    char *text = NULL;
    size_t size;
    writer w = {.scene = scene,
                .stream = zs_memory_stream(&text, &size),
                .graph = zs_graph_create(),
                .first_setting = uniforms.word_count,
                .exact = may_hash(scene->field->value.general) || may_hash(scene->field->color.general),
                .words = name_words(&uniforms, uniforms.word_count + sizeof(zs_settings) / sizeof(float))};
    zs_status status =
        w.stream && w.graph && w.words ? write_shader(&w, vk, slots, error) : zs_fail_memory(error);
    if (w.stream && (ferror(w.stream) | fclose(w.stream) || !text) && status == ZS_OK)
        status = zs_fail_memory(error);
    *table = w.graph ? zs_table_retain(w.graph->table) : NULL;
    zs_graph_destroy(w.graph);
    free(w.words);

    zs_spirv spirv = {0};
    VkDescriptorType types[ZS_GPU_BINDINGS];
    for (int i = 0; i < ZS_GPU_BINDINGS; i++)
        types[i] = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    if (status == ZS_OK)
        status = zs_glsl_compile(text, ZS_STAGE_COMPUTE, &spirv, error);
    if (status == ZS_OK)
        status = zs_pipeline_create(vk, spirv.words, spirv.count, types, ZS_GPU_BINDINGS, pipeline, error);
    free(spirv.words);
    free(text);
    return status;
}

// A field as a whole shader: its uniforms, its functions, the renderer's own lighting and a viewer.
#include "export/job.h"

#include "base/error.h"
#include "base/vector.h"
#include "embedded/lighting.h"
#include "embedded/shadertoy.h"
#include "field/stage.h"

#define FORMAT(...) zs_strings_format(&job->strings, __VA_ARGS__)

// A constant array lives in a GPU's registers or its constant memory, so a texture does not fit in one.
enum { MAX_TABLE_WORDS = 4096 };

static bool is_time(const zs_uniform *uniform)
{
    return uniform->built_in && strcmp(uniform->name, "iTime") == 0;
}

static const char *number(zs_export_job *job, float value)
{
    return zs_export_float(&job->strings, value, ZS_DIALECT_GLSL);
}

static const char *vector(zs_export_job *job, const float value[3])
{
    return FORMAT("vec3(%s, %s, %s)", number(job, value[0]), number(job, value[1]), number(job, value[2]));
}

// The time stays Shadertoy's. Every other uniform becomes a constant to edit.
static void write_parameter(zs_export_job *job, const zs_parameter *parameter)
{
    static const char *const types[][2] = {[ZS_SCALAR_FLOAT] = {"float", "vec"},
                                           [ZS_SCALAR_INT] = {"int", "ivec"},
                                           [ZS_SCALAR_UINT] = {"uint", "uvec"},
                                           [ZS_SCALAR_BOOL] = {"bool", "bvec"}};
    const zs_uniform *uniform = parameter->uniform;
    const char **words = job->words + uniform->first_word;
    if (is_time(uniform)) {
        *words = uniform->name;
        return;
    }
    uint32_t count = uniform->word_count;
    const char *name = FORMAT("u_%s", parameter->name), *scalar = types[uniform->scalar][0];
    const char *type = count == 1   ? scalar
                       : count <= 4 ? FORMAT("%s%u", types[uniform->scalar][1], count)
                                    : FORMAT("%s[%u]", scalar, count);
    fprintf(job->stream, "const %s %s = %s", type, name, count > 1 ? FORMAT("%s(", type) : "");
    zs_export_write_values(job, uniform, ZS_DIALECT_GLSL);
    fputs(count > 1 ? ");\n" : ";\n", job->stream);
    for (uint32_t i = 0; i < count; i++)
        words[i] = count > 1 ? FORMAT("%s[%u]", name, i) : name;
}

static zs_status write_functions(zs_export_job *job, zs_error *error)
{
    zs_text_frame frame = {ZS_DIALECT_GLSL, "zsField", "float zsField(vec3 p)",
                           .inputs = (const char *const[]){"p.x", "p.y", "p.z"}, .uniforms = job->words};
    ZS_TRY(zs_function_write(job->value, &frame, job->stream, error));
    fputc('\n', job->stream);
    frame.prefix = "zsPaint";
    frame.signature = "vec3 zsPaint(vec3 p, vec3 paint)";
    frame.outputs = (const char *const[]){"paint.r", "paint.g", "paint.b"};
    frame.last_lines = "    return clamp(paint, 0., 1.);\n";
    if (job->color)
        return zs_function_write(job->color, &frame, job->stream, error);
    fprintf(job->stream, "%s\n{\n    return paint;\n}\n", frame.signature);
    return ZS_OK;
}

static void write_stage(zs_export_job *job, const zs_stage *stage)
{
    const zs_studio *studio = &stage->studio;
    _Static_assert(sizeof *studio == 22 * sizeof(float), "every member of the studio is written below");
    fprintf(job->stream, "\nconst ZsStudio zsStudio = ZsStudio(\n    %s, %s,\n    %s, %s,\n    %s, %s,\n",
            vector(job, studio->low), vector(job, studio->high), vector(job, studio->center),
            number(job, studio->radius), vector(job, studio->key), vector(job, studio->back));
    fprintf(job->stream, "    %s, %s, %s, %s, %s, 0.);\n", number(job, studio->ground),
            number(job, studio->floor), number(job, studio->distance_scale), number(job, studio->indoors),
            number(job, studio->transparent));

    const zs_camera *camera = &stage->report.camera;
    fprintf(job->stream, "const vec3 zsEye = %s, zsTarget = %s;\nconst vec3 zsUp = %s;\n",
            vector(job, camera->eye), vector(job, camera->target), vector(job, camera->up));
    fprintf(job->stream, "const float zsFieldOfView = %s, zsHand = %s, zsLevel = %s, zsStepFactor = %s;\n\n",
            number(job, camera->fov), number(job, camera->mirrored ? -1 : 1), number(job, stage->level),
            number(job, .9f / fmaxf(stage->steep_slope, 1)));
}

static bool has_large_table(const zs_function *function)
{
    return function && function->table && function->table->count > MAX_TABLE_WORDS;
}

static zs_status set_stage(const zs_export_job *job, zs_stage *stage, zs_error *error)
{
    zs_extent extent;
    ZS_TRY(zs_field_extent_in_motion(job->field, 0, &extent, error));
    bool ends = extent.kind == ZS_BOUNDS_PROVED || extent.kind == ZS_BOUNDS_SAMPLED;
    zs_render_options view = {.width = 800, .height = 450, .camera = zs_usual_camera, .extent = &extent};
    ZS_TRY(zs_stage_set(job->field, &view, stage, error));

    // Room for the solid to grow into when a constant is edited, and between the moments.
    for (int axis = 0; axis < 3 && ends && job->parameters.count; axis++) {
        stage->studio.low[axis] -= stage->studio.radius;
        stage->studio.high[axis] += stage->studio.radius;
    }
    return ZS_OK;
}

zs_status zs_export_shadertoy(zs_export_job *job, zs_error *error)
{
    if (has_large_table(job->value) || has_large_table(job->color))
        return zs_fail(
            error, ZS_BAD_INPUT,
            "%s: the field reads a texture or a table of over %d numbers, which a shader cannot hold; "
            "export it as C",
            zs_source_name(job->field->source), MAX_TABLE_WORDS);
    zs_stage stage;
    ZS_TRY(set_stage(job, &stage, error));

    fprintf(job->stream, "%s// Paste it into Shadertoy's Image tab, and drag to turn the view.\n\n",
            job->title);
    for (size_t i = 0; i < job->parameters.count; i++)
        write_parameter(job, &job->parameters.items[i]);
    fputs(job->parameters.count ? "\n" : "", job->stream);
    ZS_TRY(write_functions(job, error));
    fprintf(job->stream, "\n#define ZS_ROLLED\n#define zsClearance zsSolid\n%s", zs_embedded_lighting);
    write_stage(job, &stage);
    fputs(zs_embedded_shadertoy, job->stream);
    return ZS_OK;
}

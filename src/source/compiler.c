#include "source/compiler.h"

#include "base/error.h"
#include "source/guard.h"

#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/resource_limits_c.h>
#include <pthread.h>

// glslang keeps its tables of built-ins for the whole process.
static pthread_once_t started = PTHREAD_ONCE_INIT;

static void start(void)
{
    glslang_initialize_process();
}

// Symbolic code goes to no driver. With no client's rules it keeps its loose uniforms, and may be GLSL 1.30,
// whose built-ins glslang sets up in a tenth of the time that 4.50 takes.
static glslang_input_t describe(const char *text, zs_glsl_stage stage)
{
    bool compute = stage != ZS_STAGE_SYMBOLIC;
    int rules =
        compute ? GLSLANG_MSG_SPV_RULES_BIT | GLSLANG_MSG_VULKAN_RULES_BIT : GLSLANG_MSG_KEEP_UNCALLED_BIT;
    int messages = GLSLANG_MSG_SUPPRESS_WARNINGS_BIT | rules;
    return (glslang_input_t){
        .language = GLSLANG_SOURCE_GLSL,
        .stage = compute ? GLSLANG_STAGE_COMPUTE : GLSLANG_STAGE_FRAGMENT,
        .client = compute ? GLSLANG_CLIENT_VULKAN : GLSLANG_CLIENT_NONE,
        .client_version = GLSLANG_TARGET_VULKAN_1_1,
        .target_language = compute ? GLSLANG_TARGET_SPV : GLSLANG_TARGET_NONE,
        .target_language_version = GLSLANG_TARGET_SPV_1_3,
        .code = text,
        .default_version = 100,
        .default_profile = GLSLANG_NO_PROFILE,
        .messages = (glslang_messages_t)messages,
        .resource = glslang_default_resource(),
    };
}

typedef struct job {
    glslang_input_t input;
    glslang_shader_t *shader;
    glslang_program_t *program;
    bool lines;
    zs_spirv *spirv;
    zs_error *error;
} job;

static zs_status generate(void *user)
{
    job *j = user;
    pthread_once(&started, start);
    j->shader = glslang_shader_create(&j->input);
    j->program = glslang_program_create();
    if (!glslang_shader_preprocess(j->shader, &j->input) || !glslang_shader_parse(j->shader, &j->input))
        return zs_fail(j->error, ZS_BAD_INPUT, "%s", glslang_shader_get_info_log(j->shader));
    glslang_program_add_shader(j->program, j->shader);
    if (!glslang_program_link(j->program, (int)j->input.messages))
        return zs_fail(j->error, ZS_BAD_INPUT, "%s", glslang_program_get_info_log(j->program));

    glslang_spv_options_t options = {.generate_debug_info = j->lines, .disable_optimizer = true};
    glslang_program_SPIRV_generate_with_options(j->program, j->input.stage, &options);
    size_t count = glslang_program_SPIRV_get_size(j->program);
    uint32_t *words = malloc(count * sizeof *words);
    if (!words)
        return ZS_NO_MEMORY;
    glslang_program_SPIRV_get(j->program, words);
    *j->spirv = (zs_spirv){words, count};
    return ZS_OK;
}

zs_status zs_glsl_compile(const char *text, zs_glsl_stage stage, zs_spirv *spirv, zs_error *error)
{
    job j = {
        .input = describe(text, stage), .lines = stage != ZS_STAGE_COMPUTE, .spirv = spirv, .error = error};
    zs_status status = zs_guard(generate, &j);
    glslang_program_delete(j.program);
    glslang_shader_delete(j.shader);
    return status == ZS_NO_MEMORY ? zs_fail_memory(error) : status;
}

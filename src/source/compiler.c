#include "source/compiler.h"

#include "base/error.h"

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

static zs_status generate(glslang_shader_t *shader, glslang_program_t *program, const glslang_input_t *input,
                          bool lines, zs_spirv *spirv, zs_error *error)
{
    if (!glslang_shader_preprocess(shader, input) || !glslang_shader_parse(shader, input))
        return zs_fail(error, ZS_BAD_INPUT, "%s", glslang_shader_get_info_log(shader));
    glslang_program_add_shader(program, shader);
    if (!glslang_program_link(program, (int)input->messages))
        return zs_fail(error, ZS_BAD_INPUT, "%s", glslang_program_get_info_log(program));

    glslang_spv_options_t options = {.generate_debug_info = lines, .disable_optimizer = true};
    glslang_program_SPIRV_generate_with_options(program, input->stage, &options);
    size_t count = glslang_program_SPIRV_get_size(program);
    uint32_t *words = malloc(count * sizeof *words);
    if (!words)
        return zs_fail_memory(error);
    glslang_program_SPIRV_get(program, words);
    *spirv = (zs_spirv){words, count};
    return ZS_OK;
}

zs_status zs_glsl_compile(const char *text, zs_glsl_stage stage, zs_spirv *spirv, zs_error *error)
{
    pthread_once(&started, start);
    glslang_input_t input = describe(text, stage);
    glslang_shader_t *shader = glslang_shader_create(&input);
    glslang_program_t *program = glslang_program_create();
    zs_status status = generate(shader, program, &input, stage != ZS_STAGE_COMPUTE, spirv, error);
    glslang_program_delete(program);
    glslang_shader_delete(shader);
    return status;
}

// Scanning, preprocessing, outlining and rewriting. The linker puts a refusal in the place of glslang, which
// is a hundred times as slow, so the wording of its log is tried as well.
#include "base/error.h"
#include "fuzz.h"
#include "source/compiler.h"

#include <string.h>

// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl*): the linker's name
zs_status __wrap_zs_glsl_compile(const char *text, zs_glsl_stage stage, zs_spirv *spirv, zs_error *error)
{
    (void)stage;
    (void)spirv;
    size_t length = strlen(text);
    return zs_fail(error, ZS_BAD_INPUT, "ERROR: 0:%zu: %s", length % 40, text + length - length % 90);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    // What follows a form feed is the expression.
    const uint8_t *feed = memchr(bytes, '\f', size);
    size_t length = feed ? (size_t)(feed - bytes) : size;
    char *expression = feed ? strndup((const char *)feed + 1, size - length - 1) : NULL;
    zs_field_options options = zs_field_defaults();
    options.expression = expression;
    zs_context *context;
    zs_field *field;
    zs_error error = {""};
    require(zs_context_create(NULL, &context, NULL) == ZS_OK);
    if (accepted(
            zs_field_compile(context, "scene.glsl", (const char *)bytes, length, &options, &field, &error),
            &error))
        zs_field_destroy(field);
    zs_context_destroy(context);
    free(expression);
    return 0;
}

// What the tests of whole shaders share. They run on the fastest Vulkan device there is.
#ifndef ZS_TESTS_PASSES_SHADERS_H
#define ZS_TESTS_PASSES_SHADERS_H

#include "support/support.h"

#include <zeroset/shader.h>

#define MAIN(body) "void mainImage(out vec4 o, vec2 f) { " body " }"

// A group's setup and teardown: a scratch folder, and the context.
int shaders_enter(void **state);
int shaders_leave(void **state);

zs_context *shaders_context(void);

// Named scene.glsl, with the working folder as its media folder.
zs_status try_shader(const char *text, zs_shader **shader, zs_error *error);
zs_shader *compile_shader(const char *text);

// Red, green and blue of the one pixel of the next frame.
void check_pixel(zs_shader *shader, float red, float green, float blue, const char *file, int line);
#define assert_pixel(shader, red, green, blue) check_pixel(shader, red, green, blue, __FILE__, __LINE__)

#endif

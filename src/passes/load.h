// Reading a shader, which needs no Vulkan.
#ifndef ZS_PASSES_LOAD_H
#define ZS_PASSES_LOAD_H

#include "source/project.h"

// Refuses a text with no mainImage. The caller destroys the project, also on failure.
zs_status zs_shader_read(const char *name, const char *text, size_t size, const zs_field_options *options,
                         zs_project **project, zs_error *error);

#endif

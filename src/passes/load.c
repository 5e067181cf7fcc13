#include "passes/load.h"

#include "base/error.h"
#include "source/compute.h"

#include <zeroset/files.h>
#include <zeroset/shader.h>

zs_status zs_shader_read(const char *name, const char *text, size_t size, const zs_field_options *options,
                         zs_project **project, zs_error *error)
{
    zs_field_options defaults = zs_field_defaults();
    ZS_TRY(zs_project_create(name, text, size, options ? options : &defaults, project, error));
    const char *entry = "mainImage";
    bool found = false;
    ZS_TRY(zs_compute_mentions(*project, (*project)->pass_count - 1, &entry, 1, &found, error));
    if (!found)
        return zs_fail(error, ZS_BAD_INPUT, "%s: there is no mainImage to run as a shader", (*project)->name);
    return ZS_OK;
}

bool zs_shader_detect(const char *name, const char *text, size_t size, const zs_field_options *options)
{
    zs_project *project = NULL;
    bool found = zs_shader_read(name, text, size, options, &project, NULL) == ZS_OK;
    zs_project_destroy(project);
    return found;
}

zs_status zs_shader_load(zs_context *context, const char *path, const zs_field_options *options,
                         zs_shader **shader, zs_error *error)
{
    char *text;
    size_t size;
    *shader = NULL;
    ZS_TRY(zs_file_read(path, &text, &size, error));
    zs_status status = zs_shader_compile(context, path, text, size, options, shader, error);
    free(text);
    return status;
}

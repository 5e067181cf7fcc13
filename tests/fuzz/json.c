// Shadertoy's JSON to passes and their channels.
#include "fuzz.h"
#include "source/project.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    zs_field_options options = zs_field_defaults();
    options.channels[1] = "picture.png";
    zs_project *project;
    zs_error error = {""};
    if (size == 0 || !strchr("{[", bytes[0]) ||
        !accepted(zs_project_create("shader.json", (const char *)bytes, size, &options, &project, &error),
                  &error))
        return 0;
    require(project->pass_count <= ZS_MAX_PASSES);
    require(project->passes[project->pass_count - 1].kind == ZS_PASS_IMAGE);
    for (size_t pass = 0; pass < project->pass_count; pass++)
        for (size_t i = 0; i < ZS_CHANNELS; i++) {
            const zs_channel *channel = &project->passes[pass].channels[i];
            require(channel->kind != ZS_CHANNEL_BUFFER ||
                    project->passes[channel->pass].kind == ZS_PASS_BUFFER);
        }
    zs_project_destroy(project);
    return 0;
}

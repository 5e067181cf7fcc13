// Making one pass ready: its code and its inputs.
#include "base/error.h"
#include "embedded/pass_head.h"
#include "graph/function.h"
#include "passes/edit.h"
#include "passes/shader.h"

// A driver has no limits but time and memory.
#define MAX_INSTRUCTIONS 4000000
#define MAX_TYPE_SCALARS 262144

static const char tail[] = "void main() { vec4 zs_colour = vec4(0); mainImage(zs_colour, zs_frag_coord.xy); "
                           "zs_finish(zs_colour); }\n";

// NULL when memory runs out.
static char *write_head(const zs_vulkan *vk, const zs_pass *pass)
{
    const zs_channel *channels = pass->channels;
    bool mipmaps = false;
    for (int i = 0; i < ZS_CHANNELS; i++)
        mipmaps |= channels[i].filter == ZS_FILTER_MIPMAP;
    char *head;
    int length =
        asprintf(&head,
                 "#version 430\n"
                 "#define ZS_SAMPLER_0 %s\n#define ZS_SAMPLER_1 %s\n"
                 "#define ZS_SAMPLER_2 %s\n#define ZS_SAMPLER_3 %s\n"
                 "#define ZS_UNIFORMS %d\n#define ZS_TARGET %d\n#define ZS_FAULTS %d\n#define ZS_TABLE %d\n"
                 "#define ZS_MAX_TURNS %d\n#define ZS_SHORT_LOOP %d\n"
                 "#define ZS_IS_IMAGE %d\n#define ZS_MIPMAPS %d\n#define ZS_SOFTWARE %d\n%s",
                 zs_sampler_name(channels[0].type), zs_sampler_name(channels[1].type),
                 zs_sampler_name(channels[2].type), zs_sampler_name(channels[3].type), ZS_PASS_UNIFORMS,
                 ZS_PASS_TARGET, ZS_PASS_FAULTS, ZS_PASS_TABLE, ZS_MAX_TURNS, ZS_SHORT_LOOP,
                 pass->kind == ZS_PASS_IMAGE, mipmaps, vk->software, zs_embedded_pass_head);
    return length < 0 ? NULL : head;
}

static zs_status compile(const zs_shader *shader, size_t pass, bool *used, zs_spirv *spirv, zs_error *error)
{
    char *head = write_head(shader->vk, &shader->project->passes[pass]);
    if (!head)
        return zs_fail_memory(error);
    zs_compute_frame frame = {head, tail, shader->settings.items, shader->settings.count, used};
    zs_status status = zs_compute_compile(shader->project, pass, &frame, spirv, error);
    free(head);
    return status;
}

zs_status zs_step_compile(const zs_shader *shader, size_t pass, bool *used, zs_listing *listing,
                          zs_error *error)
{
    zs_status status = compile(shader, pass, used, &listing->spirv, error);
    if (status == ZS_BAD_INPUT && !shader->project->channels_known) {
        ZS_TRY(zs_compute_guess_channels(shader->project, error));
        status = compile(shader, pass, used, &listing->spirv, error);
    }
    ZS_TRY(status);
    shader->project->channels_known = true;
    status = zs_code_usage(&listing->spirv, &listing->usage, error);
    const char *name = shader->project->passes[pass].file->name;
    if (status == ZS_BAD_INPUT || listing->usage.largest_type > MAX_TYPE_SCALARS)
        return zs_fail(error, ZS_BAD_INPUT,
                       "%s: an array or struct is too large for a shader: the limit is %d numbers", name,
                       MAX_TYPE_SCALARS);
    ZS_TRY(status);
    if (listing->usage.instructions > MAX_INSTRUCTIONS)
        return zs_fail(error, ZS_BAD_INPUT,
                       "%s: the pass is too large: its calls expand to more than %d instructions", name,
                       MAX_INSTRUCTIONS);
    if (listing->usage.uses_quads && !shader->vk->has_quads)
        return zs_fail(error, ZS_DEVICE_ERROR,
                       "%s has no quad operations, which derivatives and mipmaps need",
                       shader->vk->properties.deviceName);
    ZS_TRY(zs_zero_variables(&listing->spirv, error));
    ZS_TRY(zs_patch_semantics(&listing->spirv, error));
    ZS_TRY(zs_lift_tables(&listing->spirv, &listing->table, error));
    return shader->vk->software ? zs_mend_for_lavapipe(name, &listing->spirv, error) : ZS_OK;
}

void zs_listing_free(zs_listing *listing)
{
    free(listing->spirv.words);
    free(listing->table.items);
}

static zs_status fill_input(zs_shader *shader, const zs_channel *channel, const zs_media *media,
                            zs_input *input, zs_error *error)
{
    zs_image_shape shape = {.type = channel->type,
                            .format = channel->srgb ? VK_FORMAT_R8G8B8A8_SRGB : VK_FORMAT_R8G8B8A8_UNORM,
                            .width = media->width,
                            .height = media->height,
                            .layers = media->layers,
                            .mipmaps = channel->filter == ZS_FILTER_MIPMAP};
    ZS_TRY(zs_image_create(shader->vk, &shader->batch, &shape, &input->image, error));
    return media->texels ? zs_image_upload(shader->vk, &shader->batch, &input->image, media->texels, error)
                         : ZS_OK;
}

static zs_status load_input(zs_shader *shader, size_t pass, size_t index, zs_error *error)
{
    const zs_channel *channel = &shader->project->passes[pass].channels[index];
    zs_pass_step *step = &shader->steps[pass];
    zs_input *input = &step->inputs[index];
    bool wanted = (step->listing.usage.channels | step->listing.usage.resolutions) >> index & 1;
    ZS_TRY(zs_sampler_create(shader->vk, channel, &input->sampler, error));
    if (!wanted || channel->kind == ZS_CHANNEL_NONE || channel->kind == ZS_CHANNEL_BUFFER) {
        uint8_t black[6][4] = {0};
        for (int face = 0; face < 6; face++)
            black[face][3] = 255;
        return fill_input(shader, channel,
                          &(zs_media){*black, 1, 1, channel->type == ZS_SAMPLER_CUBE ? 6 : 1}, input, error);
    }
    zs_media media = {NULL, ZS_KEYS, ZS_KEY_ROWS, 1};
    if (channel->kind != ZS_CHANNEL_KEYBOARD)
        ZS_TRY(zs_media_load(shader->project, pass, index, &media, error));
    if (media.texels)
        input->fingerprint =
            zs_hash(media.texels, (size_t)4 * media.width * media.height * media.layers, media.width);
    input->resolution[0] = (float)media.width;
    input->resolution[1] = (float)media.height;
    input->resolution[2] = channel->type == ZS_SAMPLER_3D ? (float)media.layers : 1;
    zs_status status = fill_input(shader, channel, &media, input, error);
    free(media.texels);
    return status;
}

zs_status zs_step_load_inputs(zs_shader *shader, size_t pass, zs_error *error)
{
    for (size_t i = 0; i < ZS_CHANNELS; i++)
        ZS_TRY(load_input(shader, pass, i, error));
    return ZS_OK;
}

zs_status zs_step_upload_keys(zs_shader *shader, size_t pass, zs_error *error)
{
    uint8_t texels[ZS_KEY_ROWS][ZS_KEYS][4] = {0};
    for (int row = 0; row < ZS_KEY_ROWS; row++)
        for (int key = 0; key < ZS_KEYS; key++) {
            texels[row][key][0] = shader->keys[row][key] ? 255 : 0;
            texels[row][key][3] = 255;
        }
    for (size_t i = 0; i < ZS_CHANNELS; i++)
        if (zs_step_reads(shader, pass, i, ZS_CHANNEL_KEYBOARD))
            ZS_TRY(zs_image_upload(shader->vk, &shader->batch, &shader->steps[pass].inputs[i].image,
                                   (uint8_t *)texels, error));
    return ZS_OK;
}

// A shader's life and its uniforms.
#include "passes/shader.h"

#include "backend/context.h"
#include "base/error.h"
#include "passes/load.h"

// Takes in a pass, and all the Buffers that it reads.
static zs_status require(zs_shader *shader, size_t pass, zs_error *error)
{
    zs_pass_step *step = &shader->steps[pass];
    if (step->listing.spirv.count)
        return ZS_OK;
    ZS_TRY(zs_step_compile(shader, pass, NULL, &step->listing, error));
    ZS_TRY(zs_step_load_inputs(shader, pass, error));
    for (size_t i = 0; i < ZS_CHANNELS; i++) {
        const zs_channel *channel = &shader->project->passes[pass].channels[i];
        if (zs_step_reads(shader, pass, i, ZS_CHANNEL_BUFFER)) {
            shader->steps[channel->pass].mipmaps |= channel->filter == ZS_FILTER_MIPMAP;
            ZS_TRY(require(shader, channel->pass, error));
        }
    }
    return ZS_OK;
}

zs_status zs_shader_compile(zs_context *context, const char *name, const char *text, size_t size,
                            const zs_field_options *options, zs_shader **shader, zs_error *error)
{
    zs_shader *made = calloc(1, sizeof *made);
    *shader = NULL;
    if (!made)
        return zs_fail_memory(error);
    made->pool = zs_context_pool(context);
    made->keys_changed = true;
    zs_gpu *gpu = NULL;
    zs_status status = zs_shader_read(name, text, size, options, &made->project, error);
    if (status == ZS_OK)
        status = zs_context_gpu(context, &gpu, error);
    if (status == ZS_OK)
        status = zs_vulkan_lock(zs_gpu_vulkan(gpu), error);
    if (status == ZS_OK) {
        made->vk = zs_gpu_vulkan(gpu);
        status = require(made, made->project->pass_count - 1, error);
        pthread_mutex_unlock(&made->vk->lock);
    }
    if (status == ZS_OK)
        *shader = made;
    else
        zs_shader_destroy(made);
    return status;
}

static void release_step(const zs_vulkan *vk, zs_pass_step *step)
{
    zs_listing_free(&step->listing);
    zs_buffer_destroy(vk, &step->table);
    zs_pipeline_destroy(vk, &step->pipeline);
    for (size_t i = 0; i < ZS_CHANNELS; i++) {
        zs_image_destroy(vk, &step->inputs[i].image);
        vk->DestroySampler(vk->device, step->inputs[i].sampler, NULL);
    }
    for (size_t i = 0; i < ZS_COUNT(step->targets); i++)
        zs_image_destroy(vk, &step->targets[i]);
}

void zs_shader_destroy(zs_shader *shader)
{
    if (!shader)
        return;
    const zs_vulkan *vk = shader->vk;
    if (vk) {
        zs_batch_destroy(vk, &shader->batch);
        for (size_t i = 0; i < ZS_MAX_PASSES; i++)
            release_step(vk, &shader->steps[i]);
        zs_buffer_destroy(vk, &shader->uniform_buffer);
        zs_buffer_destroy(vk, &shader->faults);
        zs_buffer_destroy(vk, &shader->piece);
        zs_buffer_destroy(vk, &shader->host_piece);
    }
    for (size_t i = 0; i < shader->settings.count; i++)
        free((void *)shader->settings.items[i].values);
    free(shader->settings.items);
    free(shader->canvas);
    zs_project_destroy(shader->project);
    free(shader);
}

const char *zs_shader_device(const zs_shader *shader)
{
    return shader->vk->properties.deviceName;
}

bool zs_shader_has_feedback(const zs_shader *shader)
{
    bool feedback = false;
    for (size_t pass = 0; pass < shader->project->pass_count; pass++) {
        feedback |= shader->steps[pass].listing.usage.discards;
        for (size_t i = 0; i < ZS_CHANNELS; i++)
            feedback |= zs_step_reads(shader, pass, i, ZS_CHANNEL_BUFFER) &&
                        shader->project->passes[pass].channels[i].pass >= pass;
    }
    return feedback;
}

bool zs_shader_is_animated(zs_shader *shader)
{
    static const char *const clocks[] = {"iTime",      "iGlobalTime", "iTimeDelta",  "iFrame",
                                         "iFrameRate", "iDate",       "iChannelTime"};
    bool animated = zs_shader_has_feedback(shader), found[ZS_COUNT(clocks)];
    for (size_t pass = 0; pass < shader->project->pass_count && !animated; pass++)
        if (shader->steps[pass].listing.spirv.count)
            animated =
                zs_compute_mentions(shader->project, pass, clocks, ZS_COUNT(clocks), found, NULL) != ZS_OK ||
                memchr(found, true, sizeof found);
    return animated;
}

uint64_t zs_shader_fingerprint(const zs_shader *shader)
{
    uint64_t hash = zs_hash(&shader->uniforms, sizeof shader->uniforms, 0);
    for (size_t pass = 0; pass < shader->project->pass_count; pass++) {
        const zs_pass_step *step = &shader->steps[pass];
        const zs_listing *listing = &step->listing;
        hash = zs_hash(listing->spirv.words, listing->spirv.count * sizeof *listing->spirv.words, hash);
        hash = zs_hash(listing->table.items, listing->table.count * sizeof *listing->table.items, hash);
        for (size_t i = 0; i < ZS_CHANNELS; i++) {
            const zs_channel *channel = &shader->project->passes[pass].channels[i];
            uint64_t facts[] = {channel->kind, channel->filter, channel->repeat,
                                channel->srgb, channel->pass,   step->inputs[i].fingerprint};
            hash = zs_hash(facts, sizeof facts, hash);
        }
    }
    return hash;
}

// Compiles every pass with the present settings. Nothing changes unless all succeed.
static zs_status recompile(zs_shader *shader, size_t setting, zs_error *error)
{
    zs_listing listings[ZS_MAX_PASSES] = {0};
    bool *used = calloc(shader->settings.count, sizeof *used);
    zs_status status = used ? ZS_OK : zs_fail_memory(error);
    for (size_t pass = 0; pass < shader->project->pass_count && status == ZS_OK; pass++)
        if (shader->steps[pass].listing.spirv.count)
            status = zs_step_compile(shader, pass, used, &listings[pass], error);
    if (status == ZS_OK && !used[setting])
        status = zs_fail(error, ZS_BAD_INPUT, "%s: there is no uniform '%s'", shader->project->name,
                         shader->settings.items[setting].name);
    for (size_t pass = 0; pass < ZS_MAX_PASSES; pass++) {
        zs_pass_step *step = &shader->steps[pass];
        zs_listing_free(status == ZS_OK ? &step->listing : &listings[pass]);
        if (status == ZS_OK) {
            step->listing = listings[pass];
            zs_pipeline_destroy(shader->vk, &step->pipeline);
        }
    }
    free(used);
    return status;
}

static zs_status set_own_uniform(zs_shader *shader, const char *name, const double *values, size_t count,
                                 zs_error *error)
{
    size_t index = 0, size = count * sizeof *values, known = shader->settings.count;
    while (index < known && strcmp(shader->settings.items[index].name, name) != 0)
        index++;
    zs_setting before = index < known ? shader->settings.items[index] : (zs_setting){0};
    if (before.values && before.count == count && memcmp(before.values, values, size) == 0)
        return ZS_OK;
    double *block = ZS_RESERVE(shader->settings, known + 1) ? malloc(size + strlen(name) + 1) : NULL;
    if (!block)
        return zs_fail_memory(error);
    memcpy(block, values, size);
    shader->settings.items[index] = (zs_setting){memcpy(block + count, name, strlen(name) + 1), block, count};
    shader->settings.count += index == known;
    zs_status status = recompile(shader, index, error);
    free(status == ZS_OK ? (void *)before.values : block);
    if (status != ZS_OK) {
        shader->settings.items[index] = before;
        shader->settings.count = known;
    }
    return status;
}

zs_status zs_shader_set_uniform(zs_shader *shader, const char *name, const double *values, size_t count,
                                zs_error *error)
{
    if (strcmp(name, "iResolution") == 0 || strcmp(name, "iChannelResolution") == 0)
        return zs_fail(error, ZS_BAD_INPUT, "%s follows the picture and its media, and cannot be set", name);
    for (size_t i = 0; i < ZS_COUNT(zs_shadertoy_uniforms); i++) {
        const zs_uniform *uniform = &zs_shadertoy_uniforms[i];
        if (strcmp(uniform->name, name) != 0)
            continue;
        uint32_t words[ZS_SHADERTOY_WORDS];
        ZS_TRY(zs_uniform_encode(uniform, values, count, words, error));
        memcpy(shader->uniforms.words + uniform->first_word, words, count * sizeof *words);
        return ZS_OK;
    }
    return set_own_uniform(shader, name, values, count, error);
}

void zs_shader_set_key(zs_shader *shader, uint8_t code, bool down)
{
    if (down && !shader->keys[ZS_KEY_DOWN][code]) {
        shader->keys[ZS_KEY_PRESSED][code] = true;
        shader->keys[ZS_KEY_TOGGLED][code] ^= true;
    }
    shader->keys[ZS_KEY_DOWN][code] = down;
    shader->keys_changed = true;
}

void zs_shader_rewind(zs_shader *shader)
{
    shader->width = shader->height = 0;
}

// One frame: each pass in turn, in pieces that are too short for a driver's watchdog.
#include "backend/gpu_fault.h"
#include "base/clock.h"
#include "base/error.h"
#include "passes/shader.h"

#include <math.h>
#include <zeroset/render.h>

#define GROUP_SIDE 8
#define PIECE_BYTES ((size_t)64 << 20) // every device binds a buffer of twice this
#define ROWS_PER_TASK 16
#define STAGE "shader"

typedef struct piece {
    int x, y, width, height; // from the bottom left
} piece;

typedef struct frame {
    zs_shader *shader;
    void *pixels; // or NULL
    size_t pixel_size;
    bool floats; // whether the device writes floats; `pixels` may take bytes all the same
    size_t passes, passes_done;
    piece piece;
} frame;

static bool is_image(const zs_shader *shader, size_t pass)
{
    return pass + 1 == shader->project->pass_count;
}

static zs_status start_afresh(zs_shader *shader, int width, int height, zs_error *error)
{
    zs_shader_rewind(shader);
    for (size_t pass = 0; !is_image(shader, pass); pass++) {
        zs_pass_step *step = &shader->steps[pass];
        zs_image_shape shape = {ZS_SAMPLER_2D, ZS_TARGET_FORMAT, (uint32_t)width, (uint32_t)height, 1,
                                step->mipmaps};
        for (size_t i = 0; i < ZS_COUNT(step->targets) && step->listing.spirv.count; i++) {
            zs_image_destroy(shader->vk, &step->targets[i]);
            ZS_TRY(zs_image_create(shader->vk, &shader->batch, &shape, &step->targets[i], error));
        }
    }
    if (shader->steps[shader->project->pass_count - 1].listing.usage.discards) {
        free(shader->canvas);
        shader->canvas = calloc((size_t)width * (size_t)height, 4 * sizeof *shader->canvas);
        if (!shader->canvas)
            return zs_fail_memory(error);
    }
    shader->width = width;
    shader->height = height;
    return ZS_OK;
}

static zs_status prepare_step(zs_shader *shader, size_t pass, zs_error *error)
{
    zs_pass_step *step = &shader->steps[pass];
    if (shader->keys_changed)
        ZS_TRY(zs_step_upload_keys(shader, pass, error));
    if (step->pipeline.handle)
        return ZS_OK;
    VkDescriptorType types[ZS_PASS_BINDINGS] = {
        [ZS_PASS_UNIFORMS] =
            shader->vk->software ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
        [ZS_PASS_TARGET] =
            is_image(shader, pass) ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER : VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
        [ZS_PASS_TABLE] = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
        [ZS_PASS_FAULTS] = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER};
    for (int i = 0; i < ZS_CHANNELS; i++)
        types[i] = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    zs_pipeline_destroy(shader->vk, &step->pipeline);
    step->piece_pixels = 0;
    ZS_TRY(zs_batch_upload(shader->vk, &shader->batch, &step->table, step->listing.table.items,
                           step->listing.table.count, error));
    return zs_pipeline_create(shader->vk, step->listing.spirv.words, step->listing.spirv.count, types,
                              ZS_PASS_BINDINGS, &step->pipeline, error);
}

// All of a pass's dispatch but the piece.
static zs_dispatch bind(zs_shader *shader, size_t pass)
{
    const zs_pass_step *step = &shader->steps[pass];
    zs_dispatch dispatch = {.pipeline = &step->pipeline,
                            .bindings = {[ZS_PASS_UNIFORMS].buffer = &shader->uniform_buffer,
                                         [ZS_PASS_TABLE].buffer = &step->table,
                                         [ZS_PASS_FAULTS].buffer = &shader->faults}};
    if (is_image(shader, pass))
        dispatch.bindings[ZS_PASS_TARGET].buffer = &shader->piece;
    else
        dispatch.bindings[ZS_PASS_TARGET].view = step->targets[!step->latest].top;
    for (size_t i = 0; i < ZS_CHANNELS; i++) {
        const zs_channel *channel = &shader->project->passes[pass].channels[i];
        const zs_input *input = &step->inputs[i];
        const zs_image *image = &input->image;
        if (zs_step_reads(shader, pass, i, ZS_CHANNEL_BUFFER))
            image = &shader->steps[channel->pass].targets[shader->steps[channel->pass].latest];
        dispatch.bindings[i] =
            (zs_binding){.view = channel->filter == ZS_FILTER_MIPMAP ? image->whole : image->top,
                         .sampler = input->sampler};
        const void *picture_size = shader->uniforms.words + ZS_RESOLUTION_WORD;
        memcpy(shader->uniforms.channel_resolutions[i],
               channel->kind == ZS_CHANNEL_BUFFER ? picture_size : input->resolution,
               sizeof input->resolution);
    }
    return dispatch;
}

// Where a pixel is discarded, the picture keeps what it last showed.
static void merge_row(const frame *f, const float *from, size_t first_pixel)
{
    float *canvas = f->shader->canvas + 4 * first_pixel;
    for (size_t i = 0; i < 4 * (size_t)f->piece.width; i++) {
        canvas[i] = i % 4 == 3 ? 1 : from[i | 3] != 0 ? from[i] : canvas[i];
        if (f->pixels && f->pixel_size == 4)
            ((uint8_t *)f->pixels)[4 * first_pixel + i] =
                (uint8_t)lrintf(255 * fminf(fmaxf(canvas[i], 0), 1));
        else if (f->pixels)
            ((float *)f->pixels)[4 * first_pixel + i] = canvas[i];
    }
}

static size_t piece_row_size(const frame *f)
{
    return (size_t)f->piece.width * (f->floats ? 4 * sizeof(float) : 4);
}

static zs_status collect_rows(void *user, size_t index, int thread, zs_error *error)
{
    (void)thread, (void)error;
    const frame *f = user;
    const zs_shader *shader = f->shader;
    size_t row_size = piece_row_size(f), first = index * ROWS_PER_TASK;
    for (size_t row = first; row < ZS_MIN(first + ROWS_PER_TASK, (size_t)f->piece.height); row++) {
        const void *from = (const char *)shader->host_piece.mapped + row * row_size;
        size_t pixel =
            ((size_t)(shader->height - 1 - f->piece.y) - row) * (size_t)shader->width + (size_t)f->piece.x;
        if (shader->canvas)
            merge_row(f, from, pixel);
        else
            memcpy((char *)f->pixels + pixel * f->pixel_size, from, row_size);
    }
    return ZS_OK;
}

static zs_status check_faults(const zs_shader *shader, size_t pass, zs_error *error)
{
    const uint32_t *faults = shader->faults.mapped;
    uint32_t line;
    if (!zs_fault_line(faults, &line))
        return ZS_OK;
    zs_location at = zs_files_locate(&shader->project->files, line);
    if (!at.file)
        at.file = shader->project->passes[pass].file->name;
    return zs_fault_report(shader->vk, faults, at, error);
}

static zs_status draw_piece(frame *f, size_t pass, zs_dispatch *dispatch, bool last, zs_error *error)
{
    zs_shader *shader = f->shader;
    const zs_vulkan *vk = shader->vk;
    zs_batch *batch = &shader->batch;
    const piece *p = &f->piece;
    memcpy(dispatch->push, p, sizeof *p);
    dispatch->groups[0] = (uint32_t)(p->width + GROUP_SIDE - 1) / GROUP_SIDE;
    dispatch->groups[1] = (uint32_t)(p->height + GROUP_SIDE - 1) / GROUP_SIDE;
    memset(shader->faults.mapped, 0, ZS_FAULT_KINDS * sizeof(uint32_t));

    ZS_TRY(zs_batch_begin(vk, batch, error));
    zs_batch_barrier(vk, batch);
    if (p->x == 0 && p->y == 0) {
        zs_batch_update(vk, batch, &shader->uniform_buffer, &shader->uniforms, sizeof shader->uniforms);
        zs_batch_barrier(vk, batch);
    }
    ZS_TRY(zs_batch_dispatch(vk, batch, dispatch, error));
    if (is_image(shader, pass)) {
        zs_batch_barrier(vk, batch);
        zs_batch_copy(vk, batch, &shader->piece, &shader->host_piece, piece_row_size(f) * (size_t)p->height);
    } else if (last) {
        zs_image_reduce(vk, batch, &shader->steps[pass].targets[!shader->steps[pass].latest]);
    }
    ZS_TRY(zs_batch_finish(vk, batch, error));
    return check_faults(shader, pass, error);
}

// The piece after `before`, of about so many pixels: whole rows of groups, or a part of one such row.
static piece next_piece(const zs_shader *shader, piece before, size_t pixels)
{
    piece next = {before.x + before.width, before.y, 0, GROUP_SIDE};
    if (next.x == shader->width)
        next = (piece){0, before.y + before.height, 0, GROUP_SIDE};
    int columns = (int)(pixels / GROUP_SIDE / GROUP_SIDE) * GROUP_SIDE;
    next.width = ZS_MIN(columns, shader->width - next.x);
    if (next.width == shader->width)
        next.height = columns / shader->width * GROUP_SIDE;
    next.height = ZS_MIN(next.height, shader->height - next.y);
    return next;
}

static zs_status draw_pass(frame *f, size_t pass, zs_error *error)
{
    zs_shader *shader = f->shader;
    zs_pass_step *step = &shader->steps[pass];
    ZS_TRY(prepare_step(shader, pass, error));
    zs_dispatch dispatch = bind(shader, pass);
    size_t least = zs_batch_least_size(shader->vk), most = PIECE_BYTES / (f->floats ? 16 : 4);
    double done = 0, all = (double)shader->width * shader->height;
    for (f->piece = (piece){0}; done < all;) {
        size_t planned = ZS_MIN(ZS_MAX(step->piece_pixels, least), most);
        f->piece = next_piece(shader, f->piece, planned);
        size_t pixels = (size_t)f->piece.width * (size_t)f->piece.height;
        done += (double)pixels;
        double start = zs_seconds();
        ZS_TRY(draw_piece(f, pass, &dispatch, done == all, error));
        // A piece that an edge cut off says only whether the plan was too large.
        size_t next = zs_batch_next_size(pixels, zs_seconds() - start);
        step->piece_pixels = next > 2 * pixels ? ZS_MAX(next, planned) : next;
        if (is_image(shader, pass))
            ZS_TRY(zs_pool_run(shader->pool, NULL,
                               (size_t)(f->piece.height + ROWS_PER_TASK - 1) / ROWS_PER_TASK, collect_rows, f,
                               error));
        ZS_TRY(zs_pool_poll(shader->pool, STAGE, ((double)f->passes_done + done / all) / (double)f->passes,
                            error));
    }
    step->latest ^= 1;
    f->passes_done++;
    return ZS_OK;
}

static bool is_drawn(const frame *f, size_t pass)
{
    return is_image(f->shader, pass) ? f->pixels || f->shader->canvas
                                     : f->shader->steps[pass].listing.spirv.count > 0;
}

static zs_status draw_frame(frame *f, zs_error *error)
{
    zs_shader *shader = f->shader;
    const zs_vulkan *vk = shader->vk;
    f->floats = f->pixel_size != 4 || shader->canvas;
    shader->uniforms.wants_floats = f->floats;
    shader->uniforms.two = 2;
    const float resolution[] = {(float)shader->width, (float)shader->height, 1};
    memcpy(shader->uniforms.words + ZS_RESOLUTION_WORD, resolution, sizeof resolution);
    size_t size = ZS_MIN((size_t)shader->width * (size_t)shader->height * (f->floats ? 16 : 4), PIECE_BYTES);
    ZS_TRY(zs_buffer_reserve(vk, &shader->piece, ZS_MEMORY_DEVICE, size, error));
    ZS_TRY(zs_buffer_reserve(vk, &shader->host_piece, ZS_MEMORY_HOST, size, error));
    ZS_TRY(zs_buffer_reserve(vk, &shader->uniform_buffer, ZS_MEMORY_DEVICE, sizeof shader->uniforms, error));
    ZS_TRY(zs_buffer_reserve(vk, &shader->faults, ZS_MEMORY_HOST, ZS_FAULT_KINDS * sizeof(uint32_t), error));

    for (size_t pass = 0; pass < shader->project->pass_count; pass++)
        f->passes += is_drawn(f, pass);
    for (size_t pass = 0; pass < shader->project->pass_count; pass++)
        if (is_drawn(f, pass))
            ZS_TRY(draw_pass(f, pass, error));

    shader->keys_changed = memchr(shader->keys[ZS_KEY_PRESSED], true, ZS_KEYS) != NULL;
    memset(shader->keys[ZS_KEY_PRESSED], false, ZS_KEYS);
    return ZS_OK;
}

static zs_status render(frame f, int width, int height, zs_error *error)
{
    zs_shader *shader = f.shader;
    if (width < 1 || height < 1 || ZS_MAX(width, height) > ZS_RENDER_MAX_SIDE ||
        (int64_t)width * height > ZS_RENDER_MAX_PIXELS)
        return zs_fail(error, ZS_BAD_INPUT, "a size of %dx%d is out of range: up to %d a side, and %d pixels",
                       width, height, ZS_RENDER_MAX_SIDE, ZS_RENDER_MAX_PIXELS);
    int latest[ZS_MAX_PASSES];
    for (size_t pass = 0; pass < ZS_MAX_PASSES; pass++)
        latest[pass] = shader->steps[pass].latest;
    ZS_TRY(zs_vulkan_lock(shader->vk, error));
    zs_status status = zs_pool_poll(shader->pool, STAGE, 0, error);
    if (status == ZS_OK && (width != shader->width || height != shader->height))
        status = start_afresh(shader, width, height, error);
    if (status == ZS_OK)
        status = draw_frame(&f, error);
    pthread_mutex_unlock(&shader->vk->lock);
    for (size_t pass = 0; pass < ZS_MAX_PASSES && status != ZS_OK; pass++)
        shader->steps[pass].latest = latest[pass];
    return status;
}

zs_status zs_shader_render(zs_shader *shader, int width, int height, uint8_t *rgba, zs_error *error)
{
    return render((frame){.shader = shader, .pixels = rgba, .pixel_size = 4}, width, height, error);
}

zs_status zs_shader_render_floats(zs_shader *shader, int width, int height, float *pixels, zs_error *error)
{
    return render((frame){.shader = shader, .pixels = pixels, .pixel_size = 4 * sizeof *pixels}, width,
                  height, error);
}

// A pass on the GPU, in bands of tiles. For each tile the CPU lists the cubes that intervals leave open,
// while the GPU works on the band before.
#include "backend/gpu_fault.h"
#include "base/clock.h"
#include "base/error.h"
#include "render/cells.h"
#include "render/gpu_shader.h"
#include "render/gpu_tape.h"
#include "render/passes.h"

#include <string.h>

enum {
    TILE_PIXELS = ZS_TILE * ZS_TILE,
    MARK_QUADS = TILE_PIXELS / 128, // a bit for each pixel
    MAX_BAND = 128,
    CACHED_SHADERS = 8,
    MIN_SLOTS = 32,
    MAX_SLOTS = 1 << 15,
};

typedef struct tile_plan {
    zs_tile_patch patch;
    bool wanted;
    uint32_t marks[ZS_TILE][2];
    zs_quads cubes; // each its first step, and where its tape begins and ends
    zs_quads tapes;
    uint32_t slots;
    uint32_t number, first_quad; // among the band's wanted tiles, and in its plan
} tile_plan;

typedef struct band {
    zs_batch batch;
    zs_buffer staged_plan, plan, results, faults;
    tile_plan tiles[MAX_BAND];
    size_t first, count;
} band;

typedef struct shader {
    uint64_t key;
    zs_pipeline pipeline;
    zs_buffer table;
} shader;

// Buffers and shaders are slow to make, so they stay with the device.
typedef struct device_state {
    shader shaders[CACHED_SHADERS];
    size_t shaders_made;
    uint32_t slots; // that the interpreter has room for; it only grows, so that few shaders are made
    zs_buffer words, grid;
    zs_table *grid_table; // what `grid` holds, or NULL
    band bands[2];
    uint64_t timed_key; // the scene's shader for which `band_size` was measured
    size_t band_size;
} device_state;

typedef struct pass {
    const zs_canvas *canvas;
    const zs_vulkan *vk;
    device_state *device;
    bool interprets;
    zs_gpu_cases cases;
    band *band; // that the pool is working on
    double last_arrival;
} pass;

static void forget_shader(const zs_vulkan *vk, shader *entry)
{
    zs_pipeline_destroy(vk, &entry->pipeline);
    zs_buffer_destroy(vk, &entry->table);
    *entry = (shader){0};
}

static void release_state(zs_vulkan *vk, void *state)
{
    device_state *device = state;
    for (band *b = device->bands; b < device->bands + ZS_COUNT(device->bands); b++) {
        zs_batch_destroy(vk, &b->batch);
        zs_buffer *buffers[] = {&b->staged_plan, &b->plan, &b->results, &b->faults};
        for (size_t i = 0; i < ZS_COUNT(buffers); i++)
            zs_buffer_destroy(vk, buffers[i]);
        for (size_t i = 0; i < MAX_BAND; i++) {
            free(b->tiles[i].cubes.items);
            free(b->tiles[i].tapes.items);
        }
    }
    for (size_t i = 0; i < CACHED_SHADERS; i++)
        forget_shader(vk, &device->shaders[i]);
    zs_buffer_destroy(vk, &device->words);
    zs_buffer_destroy(vk, &device->grid);
    zs_table_release(device->grid_table);
    free(device);
}

typedef struct planner {
    const pass *pass;
    tile_plan *tile;
} planner;

static zs_status list_cube(void *user, zs_program *pruned, int step, bool *go_on, zs_error *error)
{
    const planner *p = user;
    tile_plan *tile = p->tile;
    const zs_tape *tape = zs_program_tape(pruned);
    size_t first = tile->tapes.count;
    if (p->pass->interprets && !zs_gpu_tape_encode(tape, &p->pass->cases, &tile->tapes))
        return zs_fail_memory(error);
    tile->slots = ZS_MAX(tile->slots, ZS_GPU_TAPE_SLOTS(tape));
    *go_on = true;
    return ZS_PUSH(tile->cubes, (zs_quad){{(uint32_t)step, (uint32_t)first, (uint32_t)tile->tapes.count}})
               ? ZS_OK
               : zs_fail_memory(error);
}

static zs_status plan_tile(void *user, size_t index, int thread, zs_worker *worker, zs_error *error)
{
    (void)thread;
    const pass *p = user;
    const zs_canvas *canvas = p->canvas;
    const zs_scene *scene = canvas->scene;
    tile_plan *tile = &p->band->tiles[index];
    const zs_tile_patch patch = tile->patch = zs_scene_patch(scene, p->band->first + index);
    tile->cubes.count = tile->tapes.count = tile->slots = 0;
    tile->wanted = zs_canvas_needs_rays(canvas, &patch, patch.solid != NULL);
    if (tile->wanted && patch.solid) {
        zs_cells cubes = {patch.x, patch.y, 0, ZS_TILE, ZS_TILE, true, 0};
        ZS_TRY(zs_cells_visit(cubes, &scene->stage.rays, scene->depths, patch.solid, worker,
                              p->interprets ? ZS_KEEP_SIGN : ZS_KEEP_NOTHING, list_cube, &(planner){p, tile},
                              error));
        tile->wanted = zs_canvas_needs_rays(canvas, &patch, tile->cubes.count > 0);
    }
    for (int y = 0; y < ZS_TILE && tile->wanted; y++) {
        uint64_t marks = y < patch.height && !canvas->edges ? UINT64_MAX >> (ZS_TILE - patch.width) : 0;
        for (int x = 0; x < patch.width && y < patch.height && canvas->edges; x++)
            marks |=
                (uint64_t)canvas
                    ->edges[(size_t)(patch.y + y) * (size_t)scene->options->width + (size_t)(patch.x + x)]
                << x;
        tile->marks[y][0] = (uint32_t)marks;
        tile->marks[y][1] = (uint32_t)(marks >> 32);
    }
    return ZS_OK;
}

// The plan has an entry for each wanted tile, and then each one's marks, cubes and tapes.
static zs_status stage_tile(void *user, size_t index, int thread, zs_error *error)
{
    (void)thread, (void)error;
    const band *b = ((const pass *)user)->band;
    const tile_plan *tile = &b->tiles[index];
    if (!tile->wanted)
        return ZS_OK;
    zs_quad *plan = b->staged_plan.mapped, *cubes = plan + tile->first_quad + MARK_QUADS;
    plan[tile->number] =
        (zs_quad){{(uint32_t)tile->patch.x | (uint32_t)tile->patch.y << 16, tile->first_quad + MARK_QUADS,
                   (uint32_t)tile->cubes.count, tile->first_quad}};
    memcpy(plan + tile->first_quad, tile->marks, sizeof tile->marks);
    if (tile->cubes.count)
        memcpy(cubes, tile->cubes.items, tile->cubes.count * sizeof *plan);
    if (tile->tapes.count)
        memcpy(cubes + tile->cubes.count, tile->tapes.items, tile->tapes.count * sizeof *plan);
    return ZS_OK;
}

static zs_status upload_table(const pass *p, band *b, zs_buffer *buffer, const zs_table *table,
                              zs_error *error)
{
    return zs_batch_upload(p->vk, &b->batch, buffer, table ? table->words : NULL, table ? table->count : 0,
                           error);
}

static zs_status find_shader(pass *p, band *b, const shader **found, zs_error *error)
{
    device_state *device = p->device;
    const uint32_t slots = p->interprets ? device->slots : 0;
    const uint64_t key = zs_gpu_shader_key(p->canvas->scene, slots);
    for (*found = device->shaders; *found < device->shaders + CACHED_SHADERS; ++*found)
        if ((*found)->key == key)
            return ZS_OK;

    // The other band may still be using the shader that makes room.
    ZS_TRY(zs_batch_wait(p->vk, &device->bands[b == device->bands].batch, error));
    shader *entry = &device->shaders[device->shaders_made++ % CACHED_SHADERS];
    zs_table *table = NULL;
    forget_shader(p->vk, entry);
    zs_status status = zs_gpu_shader_create(p->vk, p->canvas->scene, slots, &entry->pipeline, &table, error);
    if (status == ZS_OK)
        status = upload_table(p, b, &entry->table, table, error);
    zs_table_release(table);
    ZS_TRY(status);
    entry->key = key;
    *found = entry;
    p->last_arrival = zs_seconds();
    return ZS_OK;
}

// Another thread's picture may come between the passes of this one.
static zs_status upload_grid(const pass *p, zs_error *error)
{
    device_state *device = p->device;
    zs_table *table = p->canvas->scene->clearance.table;
    if (device->grid.size && (!table || table == device->grid_table))
        return ZS_OK;
    zs_table_release(device->grid_table);
    device->grid_table = NULL;
    ZS_TRY(upload_table(p, &device->bands[0], &device->grid, table, error));
    device->grid_table = zs_table_retain(table);
    return ZS_OK;
}

static zs_status upload_settings(const pass *p, zs_error *error)
{
    const zs_scene *scene = p->canvas->scene;
    struct {
        zs_settings settings;
        float offsets[ZS_RENDER_MAX_SAMPLES][2];
    } tail = {.settings = zs_scene_settings(scene)};
    for (int i = 0; i < 2 * p->canvas->samples; i++)
        tail.offsets[i / 2][i % 2] = p->canvas->offsets[i % 2][i / 2];
    const size_t uniform_bytes = zs_source_uniforms(scene->field->source).word_count * sizeof(uint32_t);
    char *words = malloc(uniform_bytes + sizeof tail);
    if (!words)
        return zs_fail_memory(error);
    memcpy(words, scene->field->uniforms, uniform_bytes);
    memcpy(words + uniform_bytes, &tail, sizeof tail);
    zs_batch *batch = &p->device->bands[0].batch;
    zs_buffer *buffer = &p->device->words;
    zs_status status = zs_buffer_reserve(p->vk, buffer, ZS_MEMORY_DEVICE, uniform_bytes + sizeof tail, error);
    if (status == ZS_OK)
        status = zs_batch_begin(p->vk, batch, error);
    if (status == ZS_OK)
        zs_batch_update(p->vk, batch, buffer, words, uniform_bytes + sizeof tail);
    free(words);
    return status == ZS_OK ? zs_batch_submit(p->vk, batch, error) : status;
}

// Gives the wanted tiles their places. Returns how many there are.
static uint32_t lay_out(const pass *p, band *b, size_t *quads)
{
    uint32_t wanted = 0;
    *quads = MAX_BAND;
    for (tile_plan *tile = b->tiles; tile < b->tiles + b->count; tile++) {
        if (!tile->wanted)
            continue;
        tile->number = wanted++;
        tile->first_quad = (uint32_t)*quads;
        *quads += MARK_QUADS + tile->cubes.count + tile->tapes.count;
        while (p->interprets && p->device->slots < tile->slots)
            p->device->slots *= 2;
    }
    return wanted;
}

static zs_status send(pass *p, band *b, zs_error *error)
{
    zs_context *context = p->canvas->scene->field->context;
    const zs_vulkan *vk = p->vk;
    p->band = b;
    ZS_TRY(zs_context_run(context, NULL, b->count, plan_tile, p, error));
    size_t quads;
    uint32_t wanted = lay_out(p, b, &quads);
    const size_t size = quads * sizeof(zs_quad);
    if (!wanted) {
        b->count = 0;
        return ZS_OK;
    }
    if (size > vk->properties.limits.maxStorageBufferRange / 2 || p->device->slots > MAX_SLOTS) {
        p->device->slots = MIN_SLOTS;
        return zs_fail(error, ZS_DEVICE_ERROR, "the field is too large for this GPU, even when pruned");
    }
    const shader *found;
    const size_t room = size > b->plan.size ? 2 * size : size;
    ZS_TRY(find_shader(p, b, &found, error));
    ZS_TRY(zs_batch_begin(vk, &b->batch, error));
    ZS_TRY(zs_buffer_reserve(vk, &b->staged_plan, ZS_MEMORY_HOST, room, error));
    ZS_TRY(zs_buffer_reserve(vk, &b->plan, ZS_MEMORY_DEVICE, room, error));
    ZS_TRY(
        zs_buffer_reserve(vk, &b->results, ZS_MEMORY_HOST, sizeof(float[MAX_BAND][TILE_PIXELS][4]), error));
    ZS_TRY(zs_buffer_reserve(vk, &b->faults, ZS_MEMORY_HOST, ZS_FAULT_KINDS * sizeof(uint32_t), error));
    memset(b->faults.mapped, 0, ZS_FAULT_KINDS * sizeof(uint32_t));
    ZS_TRY(zs_pool_run(zs_context_pool(context), NULL, b->count, stage_tile, p, error));

    zs_batch_copy(vk, &b->batch, &b->staged_plan, &b->plan, size);
    zs_batch_barrier(vk, &b->batch);
    zs_dispatch dispatch = {.pipeline = &found->pipeline,
                            .bindings = {[ZS_GPU_WORDS].buffer = &p->device->words,
                                         [ZS_GPU_PLAN].buffer = &b->plan,
                                         [ZS_GPU_TABLE].buffer = &found->table,
                                         [ZS_GPU_GRID].buffer = &p->device->grid,
                                         [ZS_GPU_RESULTS].buffer = &b->results,
                                         [ZS_GPU_FAULTS].buffer = &b->faults},
                            .push = {(uint32_t)p->canvas->samples},
                            .groups = {TILE_PIXELS / 64, wanted}};
    ZS_TRY(zs_batch_dispatch(vk, &b->batch, &dispatch, error));
    return zs_batch_submit(vk, &b->batch, error);
}

static zs_status store_tile(void *user, size_t index, int thread, zs_error *error)
{
    (void)thread, (void)error;
    const pass *p = user;
    const tile_plan *tile = &p->band->tiles[index];
    const zs_tile_patch *patch = &tile->patch;
    const float *first = (const float *)p->band->results.mapped + (size_t)tile->number * TILE_PIXELS * 4;
    const zs_ray_results results = {{first, first + 1, first + 2, first + 3}, 4};
    // The shader has averaged each pixel's rays already.
    zs_canvas canvas = *p->canvas;
    canvas.samples = 1;
    const size_t run = canvas.edges ? 1 : (size_t)patch->width;
    for (size_t y = 0; y < (size_t)patch->height && tile->wanted; y++)
        for (size_t x = 0; x < (size_t)patch->width; x += run)
            if (tile->marks[y][x / 32] >> x % 32 & 1)
                zs_canvas_store(&canvas,
                                ((size_t)patch->y + y) * (size_t)canvas.scene->options->width +
                                    (size_t)patch->x + x,
                                run, &results, y * ZS_TILE + x);
    return ZS_OK;
}

static zs_status receive(pass *p, band *b, const char *stage, zs_error *error)
{
    const zs_scene *scene = p->canvas->scene;
    zs_pool *pool = zs_context_pool(scene->field->context);
    size_t count = b->count;
    if (!count)
        return ZS_OK;
    ZS_TRY(zs_batch_wait(p->vk, &b->batch, error));
    double now = zs_seconds();
    p->device->band_size = zs_batch_next_size(count, now - p->last_arrival);
    p->last_arrival = now;
    uint32_t line;
    if (zs_fault_line(b->faults.mapped, &line))
        return zs_fault_report(p->vk, b->faults.mapped, zs_source_locate(scene->field->source, line), error);
    p->band = b;
    ZS_TRY(zs_pool_run(pool, NULL, count, store_tile, p, error));
    b->count = 0;
    return zs_pool_poll(pool, stage, (double)(b->first + count) / (double)scene->tile_count, error);
}

static zs_status run_bands(pass *p, const char *stage, zs_error *error)
{
    device_state *device = p->device;
    const size_t tile_count = p->canvas->scene->tile_count,
                 least = zs_batch_least_size(p->vk) / TILE_PIXELS + 1;
    const uint64_t key = zs_gpu_shader_key(p->canvas->scene, 0);
    if (device->timed_key != key)
        device->band_size = 0;
    device->timed_key = key;
    ZS_TRY(upload_grid(p, error));
    ZS_TRY(upload_settings(p, error));
    size_t turn = 0;
    for (size_t first = 0; first < tile_count; turn ^= 1) {
        band *b = &device->bands[turn];
        ZS_TRY(receive(p, b, stage, error));
        b->first = first;
        b->count = ZS_MIN(ZS_MAX(device->band_size, least), ZS_MIN(MAX_BAND, tile_count - first));
        first += b->count;
        ZS_TRY(send(p, b, error));
    }
    ZS_TRY(receive(p, &device->bands[turn], stage, error));
    return receive(p, &device->bands[turn ^ 1], stage, error);
}

zs_status zs_pass_on_gpu(zs_gpu *gpu, const zs_canvas *canvas, const char *stage, zs_error *error)
{
    zs_vulkan *vk = zs_gpu_vulkan(gpu);
    zs_gpu_attachment *attached = zs_gpu_attached(gpu);
    ZS_TRY(zs_vulkan_lock(vk, error));
    if (!attached->state)
        *attached = (zs_gpu_attachment){calloc(1, sizeof(device_state)), release_state};
    pass p = {.canvas = canvas,
              .vk = vk,
              .device = attached->state,
              .interprets = zs_gpu_shader_interprets(canvas->scene),
              .last_arrival = zs_seconds()};
    if (p.interprets)
        p.cases = zs_gpu_cases_of(zs_program_function(canvas->scene->solid));
    if (p.device)
        p.device->slots = ZS_MAX(p.device->slots, MIN_SLOTS);
    zs_status status = p.device ? run_bands(&p, stage, error) : zs_fail_memory(error);
    for (size_t i = 0; p.device && i < ZS_COUNT(p.device->bands); i++) {
        (void)zs_batch_wait(vk, &p.device->bands[i].batch, NULL);
        p.device->bands[i].count = 0;
    }
    pthread_mutex_unlock(&vk->lock);
    return status;
}

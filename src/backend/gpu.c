#include "backend/gpu.h"

#include "backend/gpu_kernel.h"
#include "base/clock.h"
#include "base/error.h"
#include "source/source.h"

#define CACHED_KERNELS 16
#define CHUNK_BYTES (16 << 20)
#define COPY_BYTES (256 << 10)
#define GUESSED_TURNS 1000

typedef struct kernel {
    zs_function *function; // a copy; NULL while the entry is free
    uint64_t hash, last_use;
    zs_pipeline pipeline;
    zs_buffer table;
} kernel;

// One chunk on its way. While the device works on one slot, the host empties and fills the other.
typedef struct slot {
    zs_batch batch;
    zs_buffer inputs, outputs, faults;
    zs_buffer device_inputs, device_outputs; // where the device has memory of its own
    size_t first, count;
} slot;

struct zs_gpu {
    zs_vulkan vk;
    kernel kernels[CACHED_KERNELS];
    uint64_t uses;
    zs_buffer uniforms;
    slot slots[2];
    zs_gpu_attachment attachment;
};

zs_status zs_gpu_open(bool software, zs_gpu **gpu, zs_error *error)
{
    *gpu = calloc(1, sizeof **gpu);
    if (!*gpu)
        return zs_fail_memory(error);
    zs_status status = zs_vulkan_open(software, &(*gpu)->vk, error);
    if (status != ZS_OK) {
        free(*gpu);
        *gpu = NULL;
    }
    return status;
}

static void forget(const zs_vulkan *vk, kernel *entry)
{
    zs_function_destroy(entry->function);
    zs_pipeline_destroy(vk, &entry->pipeline);
    zs_buffer_destroy(vk, &entry->table);
    *entry = (kernel){0};
}

void zs_gpu_close(zs_gpu *gpu)
{
    if (!gpu)
        return;
    zs_vulkan *vk = &gpu->vk;
    for (slot *s = gpu->slots; s < gpu->slots + ZS_COUNT(gpu->slots); s++) {
        zs_batch_destroy(vk, &s->batch);
        zs_buffer_destroy(vk, &s->inputs);
        zs_buffer_destroy(vk, &s->outputs);
        zs_buffer_destroy(vk, &s->faults);
        zs_buffer_destroy(vk, &s->device_inputs);
        zs_buffer_destroy(vk, &s->device_outputs);
    }
    for (size_t i = 0; i < CACHED_KERNELS; i++)
        forget(vk, &gpu->kernels[i]);
    zs_buffer_destroy(vk, &gpu->uniforms);
    if (gpu->attachment.state)
        gpu->attachment.release(vk, gpu->attachment.state);
    zs_vulkan_close(vk);
    free(gpu);
}

const char *zs_gpu_name(const zs_gpu *gpu)
{
    return gpu->vk.properties.deviceName;
}

bool zs_gpu_is_software(const zs_gpu *gpu)
{
    return gpu->vk.software;
}

zs_vulkan *zs_gpu_vulkan(zs_gpu *gpu)
{
    return &gpu->vk;
}

zs_gpu_attachment *zs_gpu_attached(zs_gpu *gpu)
{
    return &gpu->attachment;
}

static zs_status compile(zs_gpu *gpu, const zs_function *function, kernel *entry, zs_error *error)
{
    VkDescriptorType types[ZS_KERNEL_BINDINGS];
    for (int i = 0; i < ZS_KERNEL_BINDINGS; i++)
        types[i] = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    zs_words spirv = {0};
    zs_status status = zs_kernel_write(&gpu->vk, function, &spirv, error);
    if (status == ZS_OK)
        status = zs_pipeline_create(&gpu->vk, spirv.items, spirv.count, types, ZS_KERNEL_BINDINGS,
                                    &entry->pipeline, error);
    free(spirv.items);
    ZS_TRY(status);
    const zs_table *table = function->table;
    ZS_TRY(zs_batch_upload(&gpu->vk, &gpu->slots[0].batch, &entry->table, table ? table->words : NULL,
                           table ? table->count : 0, error));
    entry->function = zs_function_copy(function);
    return entry->function ? ZS_OK : zs_fail_memory(error);
}

// A kernel has the lines of its loops built in.
static bool serves(const kernel *entry, const zs_function *function, uint64_t hash)
{
    return entry->function && entry->hash == hash && zs_function_equal(entry->function, function) &&
           (!function->has_loops ||
            memcmp(entry->function->lines, function->lines, function->count * sizeof *function->lines) == 0);
}

static zs_status find_kernel(zs_gpu *gpu, const zs_function *function, kernel **found, zs_error *error)
{
    uint64_t hash = zs_function_hash(function);
    kernel *entry = gpu->kernels, *oldest = entry;
    for (; entry < gpu->kernels + CACHED_KERNELS && !serves(entry, function, hash); entry++)
        if (entry->last_use < oldest->last_use)
            oldest = entry;
    if (entry == gpu->kernels + CACHED_KERNELS) {
        entry = oldest;
        forget(&gpu->vk, entry);
        ZS_TRY(compile(gpu, function, entry, error));
        entry->hash = hash;
    }
    entry->last_use = ++gpu->uses;
    *found = entry;
    return ZS_OK;
}

typedef struct copy {
    char *to;
    const char *from;
    size_t size;
} copy;

static zs_status copy_piece(void *user, size_t index, int thread, zs_error *error)
{
    (void)thread, (void)error;
    const copy *c = user;
    size_t at = index * COPY_BYTES;
    memcpy(c->to + at, c->from + at, ZS_MIN(c->size - at, COPY_BYTES));
    return ZS_OK;
}

static zs_status copy_on_pool(zs_pool *pool, copy c, zs_error *error)
{
    return zs_pool_run(pool, NULL, (c.size + COPY_BYTES - 1) / COPY_BYTES, copy_piece, &c, error);
}

typedef struct stream {
    zs_gpu *gpu;
    const zs_gpu_job *job;
    const kernel *kernel;
    size_t input_bytes, output_bytes; // for each point
    size_t least, most, next;         // points in a chunk
    double last_arrival;
    bool staged;
} stream;

static void size_chunks(stream *s)
{
    const zs_function *function = s->job->function;
    bool software = s->gpu->vk.software;
    size_t widest = ZS_MAX(ZS_MAX(s->input_bytes, s->output_bytes), 8);
    s->most = ZS_MIN(ZS_MAX(CHUNK_BYTES / widest, 1), s->job->count);
    s->least = zs_batch_least_size(&s->gpu->vk);
    double operations = (double)function->count * (function->has_loops ? GUESSED_TURNS : 1);
    s->next = (size_t)((software ? 1e8 : 1e10) / operations);
}

static zs_status reserve(const stream *s, slot *chunk, zs_error *error)
{
    const zs_vulkan *vk = &s->gpu->vk;
    size_t in = s->most * s->input_bytes, out = s->most * s->output_bytes;
    ZS_TRY(zs_buffer_reserve(vk, &chunk->inputs, ZS_MEMORY_HOST, in, error));
    ZS_TRY(zs_buffer_reserve(vk, &chunk->outputs, ZS_MEMORY_HOST, out, error));
    if (s->staged) {
        ZS_TRY(zs_buffer_reserve(vk, &chunk->device_inputs, ZS_MEMORY_DEVICE, in, error));
        ZS_TRY(zs_buffer_reserve(vk, &chunk->device_outputs, ZS_MEMORY_DEVICE, out, error));
    }
    return zs_buffer_reserve(vk, &chunk->faults, ZS_MEMORY_HOST, ZS_FAULT_KINDS * sizeof(uint32_t), error);
}

static zs_status send(const stream *s, slot *chunk, zs_error *error)
{
    const zs_vulkan *vk = &s->gpu->vk;
    const zs_gpu_job *job = s->job;
    size_t in = chunk->count * s->input_bytes,
           uniform_bytes = job->function->uniform_count * sizeof(uint32_t);
    ZS_TRY(reserve(s, chunk, error));
    memset(chunk->faults.mapped, 0, ZS_FAULT_KINDS * sizeof(uint32_t));
    if (in > 0) {
        const float *from = job->inputs + chunk->first * job->input_stride;
        ZS_TRY(copy_on_pool(job->pool, (copy){chunk->inputs.mapped, (const char *)from, in}, error));
    }

    ZS_TRY(zs_batch_begin(vk, &chunk->batch, error));
    if (chunk->first == 0) {
        ZS_TRY(zs_buffer_reserve(vk, &s->gpu->uniforms, ZS_MEMORY_DEVICE, uniform_bytes, error));
        zs_batch_update(vk, &chunk->batch, &s->gpu->uniforms, job->uniforms, uniform_bytes);
    }
    if (s->staged)
        zs_batch_copy(vk, &chunk->batch, &chunk->inputs, &chunk->device_inputs, in);
    zs_batch_barrier(vk, &chunk->batch);
    zs_dispatch dispatch = {
        .pipeline = &s->kernel->pipeline,
        .bindings = {[ZS_KERNEL_INPUTS].buffer = s->staged ? &chunk->device_inputs : &chunk->inputs,
                     [ZS_KERNEL_OUTPUTS].buffer = s->staged ? &chunk->device_outputs : &chunk->outputs,
                     [ZS_KERNEL_UNIFORMS].buffer = &s->gpu->uniforms,
                     [ZS_KERNEL_TABLE].buffer = &s->kernel->table,
                     [ZS_KERNEL_FAULTS].buffer = &chunk->faults},
        .push =
            {[ZS_KERNEL_COUNT] = (uint32_t)chunk->count, [ZS_KERNEL_STRIDE] = (uint32_t)job->input_stride},
        .groups = {(uint32_t)((chunk->count + ZS_KERNEL_GROUP - 1) / ZS_KERNEL_GROUP), 1}};
    ZS_TRY(zs_batch_dispatch(vk, &chunk->batch, &dispatch, error));
    if (s->staged) {
        zs_batch_barrier(vk, &chunk->batch);
        zs_batch_copy(vk, &chunk->batch, &chunk->device_outputs, &chunk->outputs,
                      chunk->count * s->output_bytes);
    }
    return zs_batch_submit(vk, &chunk->batch, error);
}

static zs_status check_faults(const stream *s, const uint32_t *faults, zs_error *error)
{
    uint32_t line;
    if (!zs_fault_line(faults, &line))
        return ZS_OK;
    zs_location at = s->job->source ? zs_source_locate(s->job->source, line) : (zs_location){0};
    return zs_fault_report(&s->gpu->vk, faults, at, error);
}

static zs_status receive(stream *s, slot *chunk, zs_error *error)
{
    const zs_gpu_job *job = s->job;
    if (!chunk->batch.running)
        return ZS_OK;
    ZS_TRY(zs_batch_wait(&s->gpu->vk, &chunk->batch, error));
    double now = zs_seconds();
    s->next = zs_batch_next_size(chunk->count, now - s->last_arrival);
    s->last_arrival = now;
    ZS_TRY(check_faults(s, chunk->faults.mapped, error));
    char *to = (char *)job->outputs + chunk->first * s->output_bytes;
    ZS_TRY(copy_on_pool(job->pool, (copy){to, chunk->outputs.mapped, chunk->count * s->output_bytes}, error));
    return zs_pool_poll(job->pool, job->stage, (double)(chunk->first + chunk->count) / (double)job->count,
                        error);
}

static zs_status run_locked(zs_gpu *gpu, const zs_gpu_job *job, zs_error *error)
{
    kernel *entry;
    ZS_TRY(zs_pool_poll(job->pool, job->stage, 0, error));
    ZS_TRY(find_kernel(gpu, job->function, &entry, error));
    stream s = {.gpu = gpu,
                .job = job,
                .kernel = entry,
                .input_bytes = job->input_stride * sizeof *job->inputs,
                .output_bytes = job->function->output_count * sizeof(uint32_t),
                .last_arrival = zs_seconds(),
                .staged = gpu->vk.properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU};
    size_chunks(&s);
    size_t turn = 0;
    for (size_t first = 0; first < job->count; turn ^= 1) {
        slot *chunk = &gpu->slots[turn];
        ZS_TRY(receive(&s, chunk, error));
        chunk->first = first;
        chunk->count = ZS_MIN(ZS_MAX(s.next, s.least), ZS_MIN(s.most, job->count - first));
        first += chunk->count;
        ZS_TRY(send(&s, chunk, error));
    }
    ZS_TRY(receive(&s, &gpu->slots[turn], error));
    return receive(&s, &gpu->slots[turn ^ 1], error);
}

zs_status zs_gpu_run(zs_gpu *gpu, const zs_gpu_job *job, zs_error *error)
{
    if (job->count == 0)
        return ZS_OK;
    ZS_TRY(zs_vulkan_lock(&gpu->vk, error));
    zs_status status = run_locked(gpu, job, error);
    for (size_t i = 0; i < ZS_COUNT(gpu->slots); i++)
        (void)zs_batch_wait(&gpu->vk, &gpu->slots[i].batch, NULL);
    pthread_mutex_unlock(&gpu->vk.lock);
    return status;
}

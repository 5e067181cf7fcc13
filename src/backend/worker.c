#include "backend/worker.h"

#include "base/memory.h"

static void choose_instruction_set(zs_worker *worker, zs_simd widest)
{
    worker->interpreter = &zs_interpreter_baseline;
#ifdef __x86_64__
    if (widest >= ZS_SIMD_AVX2 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        worker->simd = ZS_SIMD_AVX2;
        worker->interpreter = &zs_interpreter_avx2;
    }
    if (widest >= ZS_SIMD_AVX512 && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl")) {
        worker->simd = ZS_SIMD_AVX512;
        worker->interpreter = &zs_interpreter_avx512;
    }
#else
    (void)widest;
#endif
}

zs_worker *zs_worker_create(zs_simd simd, zs_native native)
{
    zs_worker *worker = calloc(1, sizeof *worker);
    if (worker) {
        worker->native = native;
        choose_instruction_set(worker, simd);
    }
    return worker;
}

void zs_worker_clear_cache(zs_worker *worker)
{
    for (size_t i = 0; i < ZS_CACHED_PROGRAMS && worker->cached_nodes; i++) {
        zs_program_release(worker->cache[i]);
        worker->cache[i] = NULL;
    }
    worker->cached_nodes = 0;
}

void zs_worker_destroy(zs_worker *worker)
{
    if (!worker)
        return;
    zs_worker_clear_cache(worker);
    for (zs_trace *trace = worker->spare_traces, *next; trace; trace = next) {
        next = trace->next;
        free(trace->buffer.bytes);
        free(trace);
    }
    free(worker->slots.bytes);
    free(worker->tail.bytes);
    free(worker->columns.bytes);
    free(worker->pruned.bytes);
    free(worker);
}

void *zs_scratch_reserve(zs_scratch *buffer, size_t size)
{
    if (!buffer->bytes || size > buffer->size) {
        free(buffer->bytes);
        buffer->size = size + size / 2;
        buffer->bytes = zs_allocate_aligned(buffer->size, 1);
    }
    return buffer->bytes;
}

#include "backend/context.h"

#include "backend/worker.h"
#include "base/error.h"
#include "base/memory.h"

#include <pthread.h>

// What a GPU costs before its first result: opening it, and the driver's compiler.
#define GPU_OPEN_SECONDS 0.5
#define GPU_COMPILE_SECONDS 0.1
#define GPU_COMPILE_SECONDS_PER_OPERATION 1e-4

enum { OPERATIONS_PER_TASK = 1 << 23 };

struct zs_context {
    zs_context_options options;
    zs_pool *pool;
    pthread_mutex_t worker_lock, gpu_lock;
    zs_worker *idle_workers;
    _Atomic(zs_gpu *) gpu;
    atomic_bool lacks_real_gpu;
};

const char *zs_version(void)
{
    return ZS_VERSION;
}

zs_context_options zs_context_defaults(void)
{
    return (zs_context_options){.device = ZS_DEVICE_AUTO, .simd = ZS_SIMD_AVX512, .native = ZS_NATIVE_AUTO};
}

zs_status zs_context_create(const zs_context_options *options, zs_context **context, zs_error *error)
{
    *context = NULL;
    zs_context *made = malloc(sizeof *made);
    if (!made)
        return zs_fail_memory(error);
    *made = (zs_context){.options = options ? *options : zs_context_defaults(),
                         .worker_lock = PTHREAD_MUTEX_INITIALIZER,
                         .gpu_lock = PTHREAD_MUTEX_INITIALIZER};
    zs_status status = zs_pool_create(&made->options, &made->pool, error);
    if (status == ZS_OK)
        *context = made;
    else
        free(made);
    return status;
}

void zs_context_destroy(zs_context *context)
{
    if (!context)
        return;
    zs_pool_destroy(context->pool);
    for (zs_worker *worker = context->idle_workers, *next; worker; worker = next) {
        next = worker->next;
        zs_worker_destroy(worker);
    }
    if (context->gpu)
        zs_gpu_close(context->gpu);
    free(context);
}

void zs_context_set_cancelled(zs_context *context, bool cancelled)
{
    zs_pool_set_cancelled(context->pool, cancelled);
}

zs_pool *zs_context_pool(zs_context *context)
{
    return context->pool;
}

zs_status zs_context_borrow_worker(zs_context *context, zs_worker **worker, zs_error *error)
{
    pthread_mutex_lock(&context->worker_lock);
    zs_worker *idle = context->idle_workers;
    if (idle)
        context->idle_workers = idle->next;
    pthread_mutex_unlock(&context->worker_lock);
    *worker = idle ? idle : zs_worker_create(context->options.simd, context->options.native);
    return *worker ? ZS_OK : zs_fail_memory(error);
}

void zs_context_return_worker(zs_context *context, zs_worker *worker)
{
    if (!worker)
        return;
    pthread_mutex_lock(&context->worker_lock);
    worker->next = context->idle_workers;
    context->idle_workers = worker;
    pthread_mutex_unlock(&context->worker_lock);
}

typedef struct worker_run {
    zs_context *context;
    zs_worker_task_fn *task;
    void *user;
    zs_worker *workers[ZS_MAX_THREADS];
} worker_run;

static zs_status run_with_worker(void *user, size_t index, int thread, zs_error *error)
{
    worker_run *run = user;
    if (!run->workers[thread])
        ZS_TRY(zs_context_borrow_worker(run->context, &run->workers[thread], error));
    return run->task(run->user, index, thread, run->workers[thread], error);
}

zs_status zs_context_run(zs_context *context, const char *stage, size_t count, zs_worker_task_fn *task,
                         void *user, zs_error *error)
{
    worker_run run = {context, task, user, {0}};
    zs_status status = zs_pool_run(context->pool, stage, count, run_with_worker, &run, error);
    for (int thread = zs_pool_size(context->pool); thread-- > 0;)
        zs_context_return_worker(context, run.workers[thread]);
    return status;
}

typedef struct rows_run {
    zs_program *program;
    const float *inputs;
    float *outputs;
    size_t count, share;
} rows_run;

static zs_status run_share(void *user, size_t index, int thread, zs_worker *worker, zs_error *error)
{
    (void)thread;
    const rows_run *run = user;
    size_t first = index * run->share;
    if (index == 0)
        zs_program_expect(run->program, worker, run->count);
    return zs_program_run_rows(run->program, worker, run->inputs + 3 * first,
                               run->outputs + first * run->program->function->output_count,
                               ZS_MIN(run->share, run->count - first), error);
}

zs_status zs_context_run_rows(zs_context *context, const char *stage, zs_program *program,
                              const float *inputs, float *outputs, size_t count, zs_error *error)
{
    const zs_function *function = program->function;
    size_t operations = (size_t)function->count * (function->has_loops ? 16 : 1) + 32;
    rows_run run = {program, inputs, outputs, count, (OPERATIONS_PER_TASK / operations / 256 + 1) * 256};
    return zs_context_run(context, stage, (count + run.share - 1) / run.share, run_share, &run, error);
}

zs_status zs_context_gpu(zs_context *context, zs_gpu **gpu, zs_error *error)
{
    pthread_mutex_lock(&context->gpu_lock);
    *gpu = context->gpu;
    zs_status status = *gpu ? ZS_OK : zs_gpu_open(context->options.device == ZS_DEVICE_CPU, gpu, error);
    if (status == ZS_OK)
        context->gpu = *gpu;
    pthread_mutex_unlock(&context->gpu_lock);
    return status;
}

zs_status zs_context_choose_gpu(zs_context *context, double cpu_seconds, size_t operations, zs_gpu **gpu,
                                zs_error *error)
{
    *gpu = NULL;
    if (context->options.device == ZS_DEVICE_GPU)
        return zs_context_gpu(context, gpu, error);
    double gpu_seconds = (context->gpu ? 0 : GPU_OPEN_SECONDS) + GPU_COMPILE_SECONDS +
                         GPU_COMPILE_SECONDS_PER_OPERATION * (double)operations;
    if (context->options.device == ZS_DEVICE_CPU || context->lacks_real_gpu ||
        cpu_seconds / zs_pool_size(context->pool) < gpu_seconds)
        return ZS_OK;
    if (zs_context_gpu(context, gpu, NULL) != ZS_OK || zs_gpu_is_software(*gpu)) {
        context->lacks_real_gpu = true;
        *gpu = NULL;
    }
    return ZS_OK;
}

// The inside of a context: its threads, their workers and the GPU.
#ifndef ZS_BACKEND_CONTEXT_H
#define ZS_BACKEND_CONTEXT_H

#include "backend/gpu.h"
#include "backend/program.h"
#include "base/pool.h"

zs_pool *zs_context_pool(zs_context *context);

// Lends a worker for serial work, until zs_context_return_worker().
zs_status zs_context_borrow_worker(zs_context *context, zs_worker **worker, zs_error *error);
void zs_context_return_worker(zs_context *context, zs_worker *worker);

typedef zs_status zs_worker_task_fn(void *user, size_t index, int thread, zs_worker *worker, zs_error *error);

// zs_pool_run(), with a worker for each thread.
zs_status zs_context_run(zs_context *context, const char *stage, size_t count, zs_worker_task_fn *task,
                         void *user, zs_error *error);

// zs_program_run_rows() on all threads.
zs_status zs_context_run_rows(zs_context *context, const char *stage, zs_program *program,
                              const float *inputs, float *outputs, size_t count, zs_error *error);

// Opens the Vulkan device at the first call. The context owns it.
zs_status zs_context_gpu(zs_context *context, zs_gpu **gpu, zs_error *error);

// The GPU if the context asks for it, or if it is left the choice and a real one should win on a job that
// takes one CPU thread `cpu_seconds`, with a function of `operations` to compile. Otherwise NULL.
zs_status zs_context_choose_gpu(zs_context *context, double cpu_seconds, size_t operations, zs_gpu **gpu,
                                zs_error *error);

#endif

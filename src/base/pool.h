// The thread pool, with progress and cancellation.
#ifndef ZS_BASE_POOL_H
#define ZS_BASE_POOL_H

#include <zeroset/core.h>

#define ZS_MAX_THREADS 1024

typedef struct zs_pool zs_pool;

// `thread` is below zs_pool_size(), and no two calls of one run share it at once.
typedef zs_status zs_task_fn(void *user, size_t index, int thread, zs_error *error);

// Threads start with the first run that can use them.
zs_status zs_pool_create(const zs_context_options *options, zs_pool **pool, zs_error *error);
void zs_pool_destroy(zs_pool *pool);
int zs_pool_size(const zs_pool *pool);

// Runs the task for each index below `count`, handed out in rising order, and reports progress under the
// name `stage` (NULL: none). The failure with the lowest index is the result. A task starts no further run.
zs_status zs_pool_run(zs_pool *pool, const char *stage, size_t count, zs_task_fn *task, void *user,
                      zs_error *error);

// For serial work: reports progress (unless `stage` is NULL), and is ZS_CANCELLED when it should stop.
// With a NULL stage any thread may call it.
zs_status zs_pool_poll(zs_pool *pool, const char *stage, double fraction, zs_error *error);

void zs_pool_set_cancelled(zs_pool *pool, bool cancelled);

#endif

#include "base/pool.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"

#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

// Runs often come in quick succession, and waking a thread takes longer than many of them do.
#define SPIN_SECONDS 2e-4

enum { PROGRESS_STEPS = 200 };

// A number whose change threads can wait for.
typedef struct beacon {
    atomic_uint value, sleepers;
} beacon;

typedef struct run {
    zs_task_fn *task;
    void *user;
    const char *stage;
    size_t count;
    atomic_size_t next;
    size_t failed_index;
    zs_status status;
    zs_error *error;
} run;

struct zs_pool {
    zs_context_options options;
    atomic_bool cancelled;
    pthread_mutex_t turn; // held for a whole run
    pthread_mutex_t lock; // guards a run's result
    _Atomic(run *) current;
    beacon generation, busy;
    int started;
    atomic_int joined;
    pid_t owner; // a forked child has none of the threads
    atomic_bool closing;
    pthread_t threads[];
};

static void await_change(beacon *b, unsigned old)
{
    for (double end = zs_seconds() + SPIN_SECONDS; zs_seconds() < end;)
        if (b->value != old)
            return;
    b->sleepers++;
    if (b->value == old)
        syscall(SYS_futex, &b->value, FUTEX_WAIT_PRIVATE, old, NULL);
    b->sleepers--;
}

static void announce_change(beacon *b)
{
    if (b->sleepers)
        syscall(SYS_futex, &b->value, FUTEX_WAKE_PRIVATE, INT_MAX);
}

static void start_generation(zs_pool *pool)
{
    pool->generation.value++;
    announce_change(&pool->generation);
}

static int available_processors(void)
{
    cpu_set_t set;
    return sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : 1;
}

static void reset_threads(zs_pool *pool)
{
    pool->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    pool->generation.sleepers = pool->busy.value = 0;
    pool->started = 0;
    pool->joined = 0;
    pool->owner = getpid();
}

zs_status zs_pool_create(const zs_context_options *options, zs_pool **pool, zs_error *error)
{
    if (options->threads < 0 || options->threads > ZS_MAX_THREADS)
        return zs_fail(error, ZS_BAD_INPUT, "%d threads: the number must be from 1 to %d", options->threads,
                       ZS_MAX_THREADS);
    int threads = options->threads ? options->threads : available_processors();
    zs_pool *made = calloc(1, sizeof *made + (size_t)threads * sizeof(pthread_t));
    if (!made)
        return zs_fail_memory(error);
    made->options = *options;
    made->options.threads = threads;
    made->turn = (pthread_mutex_t)PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
    reset_threads(made);
    *pool = made;
    return ZS_OK;
}

void zs_pool_destroy(zs_pool *pool)
{
    if (pool && pool->owner == getpid()) {
        pool->closing = true;
        start_generation(pool);
        for (int i = 0; i < pool->started; i++)
            pthread_join(pool->threads[i], NULL);
    }
    free(pool);
}

int zs_pool_size(const zs_pool *pool)
{
    return pool->options.threads;
}

void zs_pool_set_cancelled(zs_pool *pool, bool cancelled)
{
    atomic_store(&pool->cancelled, cancelled);
}

zs_status zs_pool_poll(zs_pool *pool, const char *stage, double fraction, zs_error *error)
{
    const zs_context_options *options = &pool->options;
    if (atomic_load_explicit(&pool->cancelled, memory_order_relaxed) ||
        (stage && options->progress && !options->progress(options->user, stage, (float)fraction)))
        return zs_fail(error, ZS_CANCELLED, "cancelled");
    return ZS_OK;
}

static void take_tasks(zs_pool *pool, run *job, int thread)
{
    size_t report_at = 0;
    for (size_t index; (index = atomic_fetch_add(&job->next, 1)) < job->count;) {
        bool report = thread == 0 && index >= report_at;
        if (report)
            report_at = index + job->count / PROGRESS_STEPS;
        zs_error error;
        zs_status status =
            zs_pool_poll(pool, report ? job->stage : NULL, (double)index / (double)job->count, &error);
        if (status == ZS_OK)
            status = job->task(job->user, index, thread, &error);
        if (status == ZS_OK)
            continue;
        atomic_store(&job->next, job->count);
        pthread_mutex_lock(&pool->lock);
        if (index < job->failed_index) {
            job->failed_index = index;
            job->status = zs_fail(job->error, status, "%s", error.message);
        }
        pthread_mutex_unlock(&pool->lock);
    }
}

static void *serve(void *argument)
{
    zs_pool *pool = argument;
    const int thread = ++pool->joined;
    for (unsigned seen = pool->generation.value; !pool->closing; seen = pool->generation.value) {
        // A run lasts while anybody is busy.
        pool->busy.value++;
        run *job = pool->current;
        if (job)
            take_tasks(pool, job, thread);
        if (--pool->busy.value == 0)
            announce_change(&pool->busy);
        await_change(&pool->generation, seen);
    }
    return NULL;
}

static void share(zs_pool *pool, run *job)
{
    if (pool->owner != getpid())
        reset_threads(pool);
    // Threads that cannot start leave their share to the others.
    size_t wanted = ZS_MIN(job->count, (size_t)pool->options.threads) - 1;
    while ((size_t)pool->started < wanted &&
           pthread_create(&pool->threads[pool->started], NULL, serve, pool) == 0)
        pool->started++;

    pool->current = job;
    start_generation(pool);
    take_tasks(pool, job, 0);
    pool->current = NULL;
    for (unsigned busy; (busy = pool->busy.value) > 0;)
        await_change(&pool->busy, busy);
}

zs_status zs_pool_run(zs_pool *pool, const char *stage, size_t count, zs_task_fn *task, void *user,
                      zs_error *error)
{
    run job = {task, user, stage, count, 0, SIZE_MAX, ZS_OK, error};
    // The lock fails within a progress callback, whose thread has the turn already. Its run is then serial.
    if (count > 1 && pool->options.threads > 1 && pthread_mutex_lock(&pool->turn) == 0) {
        share(pool, &job);
        pthread_mutex_unlock(&pool->turn);
    } else {
        take_tasks(pool, &job, 0);
    }
    return job.status == ZS_OK && stage ? zs_pool_poll(pool, stage, 1, error) : job.status;
}

// Many threads on one field, and two contexts at once. .ci/run has ThreadSanitizer watch them.
#include "faults/jobs.h"

#include <pthread.h>

enum { THREADS = 4 };

typedef struct runner {
    pthread_t thread;
    const job *work;
    trial t;
    zs_status status;
} runner;

static void *run(void *argument)
{
    runner *r = argument;
    r->status = r->work->run(&r->t);
    return NULL;
}

static void threads_agree(void **state)
{
    const job *work = *state;
    zs_context_options options = zs_context_defaults();
    options.threads = 3;
    options.device = work->on_vulkan ? ZS_DEVICE_GPU : ZS_DEVICE_CPU;
    trial trials[] = {trial_begin(options), trial_begin(options)};
    runner runners[THREADS];
    for (int i = 0; i < THREADS; i++) {
        runners[i] = (runner){.work = work, .t = trials[i == 0]};
        assert_int_equal(pthread_create(&runners[i].thread, NULL, run, &runners[i]), 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(runners[i].thread, NULL);
    for (int i = 0; i < THREADS; i++) {
        if (runners[i].status != ZS_OK)
            fail_msg("%s", runners[i].t.error.message);
        assert_int_equal(runners[i].t.digest, runners[0].t.digest);
    }
    trial_end(&trials[0]);
    trial_end(&trials[1]);
}

int main(void)
{
    return run_on_jobs(threads_agree, true);
}

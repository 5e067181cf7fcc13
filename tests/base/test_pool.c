#include "base/error.h"
#include "base/pool.h"
#include "support/support.h"

#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

enum { THREADS = 5, TASKS = 1000 };

typedef struct tally {
    atomic_int runs[TASKS], busy[THREADS], clashes;
    size_t first_failure;
} tally;

static zs_status count_run(void *user, size_t index, int thread, zs_error *error)
{
    tally *t = user;
    t->clashes += t->busy[thread]++ != 0;
    t->runs[index]++;
    t->busy[thread]--;
    return index >= t->first_failure ? zs_fail(error, ZS_BAD_INPUT, "task %zu", index) : ZS_OK;
}

static int create_pool(void **state)
{
    return (int)zs_pool_create(&(zs_context_options){.threads = THREADS}, (zs_pool **)state, NULL);
}

static int destroy_pool(void **state)
{
    zs_pool_destroy(*state);
    return 0;
}

static bool runs_each_once(zs_pool *pool)
{
    tally t = {.first_failure = TASKS};
    bool once = zs_pool_run(pool, NULL, TASKS, count_run, &t, NULL) == ZS_OK && !t.clashes;
    for (size_t i = 0; i < TASKS; i++)
        once &= t.runs[i] == 1;
    return once;
}

static void each_task_runs_once(void **state)
{
    for (int round = 0; round < 50; round++)
        assert_true(runs_each_once(*state));
}

static void the_first_failure_is_reported(void **state)
{
    zs_error error;
    tally t = {.first_failure = 100};
    assert_int_equal(zs_pool_run(*state, NULL, TASKS, count_run, &t, &error), ZS_BAD_INPUT);
    assert_string_equal(error.message, "task 100");
    assert_int_equal(t.runs[TASKS - 1], 0);
}

static void cancelling_lasts_until_it_is_cleared(void **state)
{
    tally t = {.first_failure = TASKS};
    zs_pool_set_cancelled(*state, true);
    assert_int_equal(zs_pool_run(*state, NULL, TASKS, count_run, &t, NULL), ZS_CANCELLED);
    assert_int_equal(t.runs[0], 0);
    zs_pool_set_cancelled(*state, false);
    assert_true(runs_each_once(*state));
}

static void a_forked_child_can_use_it(void **state)
{
    assert_true(runs_each_once(*state));
    pid_t child = fork();
    if (child == 0)
        _exit(!runs_each_once(*state));
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
}

typedef struct nesting {
    zs_pool *pool;
    atomic_int runs;
} nesting;

static bool run_while_reporting(void *user, const char *stage, float fraction)
{
    (void)stage, (void)fraction;
    nesting *n = user;
    n->runs++;
    return runs_each_once(n->pool);
}

// Holds the other threads back, so that the caller's takes a task and reports.
static zs_status await_report(void *user, size_t index, int thread, zs_error *error)
{
    (void)index, (void)thread, (void)error;
    for (const nesting *n = user; !n->runs;)
        usleep(100);
    return ZS_OK;
}

static void a_progress_callback_can_start_a_run(void **state)
{
    (void)state;
    nesting n = {0};
    const zs_context_options options = {.threads = THREADS, .progress = run_while_reporting, .user = &n};
    assert_int_equal(zs_pool_create(&options, &n.pool, NULL), ZS_OK);
    assert_int_equal(zs_pool_run(n.pool, "outer", THREADS, await_report, &n, NULL), ZS_OK);
    assert_true(n.runs >= 2);
    zs_pool_destroy(n.pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_task_runs_once), cmocka_unit_test(the_first_failure_is_reported),
        cmocka_unit_test(cancelling_lasts_until_it_is_cleared), cmocka_unit_test(a_forked_child_can_use_it),
        cmocka_unit_test(a_progress_callback_can_start_a_run)};
    return cmocka_run_group_tests(tests, create_pool, destroy_pool);
}

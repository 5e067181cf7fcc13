// Fails each allocation of each job in turn. The job must then give ZS_NO_MEMORY or its usual result;
// LeakSanitizer sees to the rest.
//
// A place in the code, with its callers, fails once. `test_faults_memory N` fails each up to N times, and
// also tries each job again after its failure.
#include "base/memory.h"
#include "faults/jobs.h"

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <link.h>
#include <malloc.h>
#include <unistd.h>

enum { CALLERS = 5, MAX_ALLOCATIONS = 1 << 20, PLACES = 1 << 16 };

static unsigned long repeats = 1;

static _Thread_local bool counting;
static size_t allocations, doomed;
static bool on_vulkan;
static uint64_t places[MAX_ALLOCATIONS];
static void *callers[CALLERS + 2];

// A Vulkan driver does not survive it, and glslang's C++ leaks.
static bool may_fail(void *caller)
{
    struct dl_find_object object;
    if (_dl_find_object(caller, &object) != 0)
        return false;
    const char *name = object.dlfo_link_map->l_name;
    return !*name || (!on_vulkan && !strstr(name, "libstdc++") && !strstr(name, "ld-linux"));
}

static bool fails(void *caller)
{
    if (!counting)
        return false;
    counting = false;
    size_t number = may_fail(caller) ? ++allocations : 0;
    if (number && (!doomed || number == doomed) && number < MAX_ALLOCATIONS) {
        backtrace(callers, ZS_COUNT(callers));
        places[number] = zs_hash(callers, sizeof callers, 0);
    }
    counting = true;
    if (!number || number != doomed)
        return false;
    errno = ENOMEM;
    return true;
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl*,bugprone-macro-parentheses,readability-inconsistent-*)
#define DECLARE(name, ...)                                                                                   \
    void *__interceptor_##name(__VA_ARGS__) __attribute__((weak)), *__libc_##name(__VA_ARGS__)
DECLARE(malloc, size_t);
DECLARE(calloc, size_t, size_t);
DECLARE(realloc, void *, size_t);
DECLARE(memalign, size_t, size_t);

// The sanitizer's allocator where there is one, and else the C library's.
#define ALLOCATE(name, ...)                                                                                  \
    (counting && fails(__builtin_return_address(0))                                                          \
         ? NULL                                                                                              \
         : (__interceptor_##name ? __interceptor_##name : __libc_##name)(__VA_ARGS__))
#define REPLACEMENT __attribute__((visibility("default"), no_sanitize("address")))

REPLACEMENT void *malloc(size_t size)
{
    return ALLOCATE(malloc, size);
}

REPLACEMENT void *calloc(size_t count, size_t size)
{
    return ALLOCATE(calloc, count, size);
}

REPLACEMENT void *realloc(void *block, size_t size)
{
    return ALLOCATE(realloc, block, size);
}

REPLACEMENT void *reallocarray(void *block, size_t count, size_t size)
{
    return __builtin_mul_overflow(count, size, &size) ? NULL : ALLOCATE(realloc, block, size);
}

REPLACEMENT int posix_memalign(void **block, size_t alignment, size_t size)
{
    *block = ALLOCATE(memalign, alignment, size);
    return *block ? 0 : ENOMEM;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl*,bugprone-macro-parentheses,readability-inconsistent-*)

// Fails allocation `number`, from 1; or with 0, notes the place of each.
static bool try_job(const job *work, size_t number, uint64_t usual)
{
    zs_context_options options = zs_context_defaults();
    options.threads = 1;
    options.device = work->on_vulkan ? ZS_DEVICE_GPU : ZS_DEVICE_CPU;
    trial t = trial_begin(options);
    allocations = 0;
    doomed = number;
    counting = true;
    zs_status status = work->run(&t);
    counting = false;
    assert_true(allocations >= number);
    bool right = status == ZS_OK ? t.digest == usual
                                 : status == ZS_NO_MEMORY && strstr(t.error.message, "memory") &&
                                       (repeats == 1 || digest_of(work, t) == usual);
    if (!right) {
        print_error("allocation %zu: status %d, \"%s\", from\n", number, status, t.error.message);
        backtrace_symbols_fd(callers + 2, CALLERS, STDERR_FILENO);
    }
    trial_end(&t);
    return right;
}

static void survives(void **state)
{
    const job *work = *state;
    on_vulkan = work->on_vulkan;
    zs_context_options options = zs_context_defaults();
    options.device = on_vulkan ? ZS_DEVICE_GPU : ZS_DEVICE_CPU;
    trial t = trial_begin(options);
    uint64_t usual = digest_of(work, t);
    trial_end(&t);

    assert_true(try_job(work, 0, usual));
    size_t count = allocations, tried = 0, wrong = 0;
    assert_in_range(count, 1, MAX_ALLOCATIONS - 1);
    static unsigned long failures[PLACES]; // shared by the jobs, since they share most of their code
    for (size_t number = 1; number <= count; number++)
        if (failures[places[number] % PLACES]++ < repeats) {
            wrong += !try_job(work, number, usual);
            tried++;
        }
    print_message("failed %zu of %zu allocations\n", tried, count);
    assert_int_equal(wrong, 0);
}

int main(int argc, char **argv)
{
    repeats = argc > 1 ? strtoul(argv[1], NULL, 10) : 1;
    return run_on_jobs(survives, true);
}

// Elapsed time.
#ifndef ZS_BASE_CLOCK_H
#define ZS_BASE_CLOCK_H

#include <time.h>

static inline double zs_clock_seconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

// Since some fixed moment.
static inline double zs_seconds(void)
{
    return zs_clock_seconds(CLOCK_MONOTONIC);
}

// The same, counting only while this thread runs.
static inline double zs_thread_seconds(void)
{
    return zs_clock_seconds(CLOCK_THREAD_CPUTIME_ID);
}

#endif

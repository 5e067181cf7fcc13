// Types that every part of the API shares, and the context that owns threads and the GPU.
// The library has no global state, and never prints or exits.
//
// Throughout the API these may be NULL: options, for the defaults; the error; and what is to be destroyed.
// Any other pointer may be NULL only where its comment says so.
#ifndef ZEROSET_CORE_H
#define ZEROSET_CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define ZS_API extern "C" __attribute__((visibility("default")))
#else
#define ZS_API __attribute__((visibility("default")))
#endif

typedef enum zs_status {
    ZS_OK,
    ZS_BAD_INPUT,
    ZS_NO_MEMORY,
    ZS_IO_ERROR,
    ZS_DEVICE_ERROR,
    ZS_CANCELLED,
} zs_status;

// Filled in when a call returns anything but ZS_OK.
typedef struct zs_error {
    char message[2048];
} zs_error;

typedef struct zs_box {
    float min[3], max[3];
} zs_box;

typedef enum zs_device {
    ZS_DEVICE_AUTO, // whichever should finish first, start-up included
    ZS_DEVICE_CPU,
    ZS_DEVICE_GPU,
} zs_device;

// The widest vector instructions that the CPU may use. Results are the same bits with each.
typedef enum zs_simd {
    ZS_SIMD_BASELINE, // SSE2 or NEON
    ZS_SIMD_AVX2,
    ZS_SIMD_AVX512,
} zs_simd;

// When a field is compiled to x86-64 machine code. Otherwise it is interpreted, to the same bits.
typedef enum zs_native {
    ZS_NATIVE_AUTO, // once enough points have come to repay it
    ZS_NATIVE_NEVER,
    ZS_NATIVE_ALWAYS,
} zs_native;

// Called now and then during long work, on the thread that made the call. `fraction` runs from 0 to 1 in
// each stage. Returning false ends the call with ZS_CANCELLED.
typedef bool zs_progress_fn(void *user, const char *stage, float fraction);

typedef struct zs_context_options {
    int threads; // 0: one for each processor that this process may use
    zs_device device;
    zs_simd simd;
    zs_native native;
    zs_progress_fn *progress;
    void *user;
} zs_context_options;

// Thread safety: any number of threads may use one context; their parallel stages take turns.
// Separate contexts share nothing. A context outlives the fields made with it.
typedef struct zs_context zs_context;

ZS_API const char *zs_version(void);

ZS_API zs_context_options zs_context_defaults(void);

ZS_API zs_status zs_context_create(const zs_context_options *options, zs_context **context, zs_error *error);

ZS_API void zs_context_destroy(zs_context *context);

// While `cancelled` is set, running and later calls end with ZS_CANCELLED. Safe in a signal handler.
ZS_API void zs_context_set_cancelled(zs_context *context, bool cancelled);

#endif

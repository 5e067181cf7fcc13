// The insides of programs and workers. For backend/ and its tests alone.
#ifndef ZS_BACKEND_WORKER_H
#define ZS_BACKEND_WORKER_H

#include "backend/interpreter.h"
#include "backend/native.h"

#include <stdatomic.h>

enum { ZS_CACHED_PROGRAMS = 4096 };

struct zs_program {
    zs_function *function;
    zs_tape tape;
    const struct zs_source *source;
    atomic_uint references;
    atomic_size_t interpreted; // points, until native code is tried
    atomic_bool tried_native;
    _Atomic(zs_code *) code;
    _Atomic(zs_program *) gradient;
};

typedef struct zs_scratch {
    void *bytes;
    size_t size;
} zs_scratch;

struct zs_worker {
    zs_worker *next; // among the context's idle ones
    const zs_interpreter *interpreter;
    zs_simd simd;
    zs_native native;
    zs_scratch slots, tail, columns, pruned;
    struct zs_trace *spare_traces;
    // Neighbouring boxes mostly prune to the same program, which then gathers enough points for native code.
    zs_program *cache[ZS_CACHED_PROGRAMS];
    size_t cached_nodes;
};

typedef struct zs_trace {
    struct zs_trace *next;
    zs_scratch buffer;
    zs_decision *choices;
    uint64_t *needed;
    bool marked;
    uint64_t marked_together;
    uint32_t sizes[ZS_BATCH];
} zs_trace;

// `simd` is lowered to what the processor has. NULL when memory runs out.
zs_worker *zs_worker_create(zs_simd simd, zs_native native);
void zs_worker_destroy(zs_worker *worker);
void zs_worker_clear_cache(zs_worker *worker);

// At least `size` aligned bytes, whose content is lost if it grows. NULL when memory runs out.
void *zs_scratch_reserve(zs_scratch *buffer, size_t size);

#endif

// A function as machine code. Its pages are never writable and executable at once.
#ifndef ZS_BACKEND_NATIVE_H
#define ZS_BACKEND_NATIVE_H

#include "graph/function.h"

typedef struct zs_code {
    // `count` is a positive multiple of `step`, and the inputs are tame. Returns ZS_NO_FAULT or a line.
    uint32_t (*run)(const float *const *inputs, float *const *outputs, size_t count, void *scratch);
    size_t step, scratch_size;
    void *pages;
    size_t page_bytes;
} zs_code;

#ifdef __x86_64__
// NULL where the instruction set is the baseline, memory runs out, or executable memory is forbidden.
// The function's table outlives the code.
zs_code *zs_code_compile(const zs_function *function, zs_simd simd);
void zs_code_destroy(zs_code *code);
#else
#define zs_code_compile(function, simd) NULL
#define zs_code_destroy(code) ((void)(code))
#endif

#endif

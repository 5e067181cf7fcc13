// Growing arrays, aligned blocks and hashes of bytes. Every block here is released with free().
#ifndef ZS_BASE_MEMORY_H
#define ZS_BASE_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define ZS_COUNT(array) (sizeof(array) / sizeof *(array))
#define ZS_MIN(a, b) ((a) < (b) ? (a) : (b))
#define ZS_MAX(a, b) ((a) > (b) ? (a) : (b))

// Builds a function's plain loops for each vector width, and picks one when the program loads.
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__) && !defined(__clang__)
#define ZS_VECTORIZED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define ZS_VECTORIZED
#endif

// Starts empty when zeroed.
#define ZS_ARRAY(type)                                                                                       \
    struct {                                                                                                 \
        type *items;                                                                                         \
        size_t count, capacity;                                                                              \
    }

// Returns the block, moved if it had to grow. Where memory runs out, the block and `capacity` stay as they
// were.
void *zs_grow(void *items, size_t *capacity, size_t needed, size_t item_size);

// Both are false when memory runs out, and leave the array whole.
#define ZS_RESERVE(array, needed)                                                                            \
    ((size_t)(needed) <= (array).capacity ||                                                                 \
     ((array).items = zs_grow((array).items, &(array).capacity, needed, sizeof *(array).items),              \
      (size_t)(needed) <= (array).capacity))
#define ZS_PUSH(array, ...)                                                                                  \
    (ZS_RESERVE(array, (array).count + 1) && ((array).items[(array).count] = (__VA_ARGS__), ++(array).count))

// Uninitialised, and aligned for the widest vector. NULL on overflow or when memory runs out.
void *zs_allocate_aligned(size_t count, size_t item_size);

// Hints that a large block is about to be written whole. Huge pages spare most of its page faults.
void zs_expect_writes(void *block, size_t size);

uint64_t zs_hash(const void *bytes, size_t size, uint64_t seed);

#endif

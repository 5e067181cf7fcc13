#include "base/memory.h"

#include <string.h>
#include <sys/mman.h>

void *zs_grow(void *items, size_t *capacity, size_t needed, size_t item_size)
{
    size_t count = ZS_MAX(needed, *capacity * 2 + 8);
    void *grown = reallocarray(items, count, item_size);
    if (!grown)
        return items;
    *capacity = count;
    return grown;
}

void *zs_allocate_aligned(size_t count, size_t item_size)
{
    size_t size;
    void *block;
    if (__builtin_mul_overflow(count, item_size, &size) || posix_memalign(&block, 64, ZS_MAX(size, 1)) != 0)
        return NULL;
    return block;
}

void zs_expect_writes(void *block, size_t size)
{
    const size_t huge = (size_t)2 << 20, skipped = -(uintptr_t)block % huge;
    if (size >= skipped + huge)
        (void)madvise((char *)block + skipped, (size - skipped) / huge * huge, MADV_HUGEPAGE);
}

uint64_t zs_hash(const void *bytes, size_t size, uint64_t seed)
{
    const unsigned char *at = bytes;
    uint64_t hash = seed + size, word = 0;
    for (; size >= sizeof word; size -= sizeof word, at += sizeof word) {
        memcpy(&word, at, sizeof word);
        hash = (hash << 23 | hash >> 41) + word * 0x9e3779b97f4a7c15u;
    }
    for (; size > 0; size--)
        hash = hash * 257 + *at++;
    hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15u;
    return hash ^ hash >> 29;
}

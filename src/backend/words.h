// Writing SPIR-V instructions.
#ifndef ZS_BACKEND_WORDS_H
#define ZS_BACKEND_WORDS_H

#include "base/memory.h"
#include "source/spirv.h"

#include <spirv/unified1/GLSL.std.450.h>
#include <string.h>

// Starts empty when zeroed. Once memory has run out, `failed` is set and writing does nothing.
typedef struct zs_words {
    uint32_t *items;
    size_t count, capacity;
    bool failed;
} zs_words;

static inline void zs_words_append(zs_words *words, const uint32_t *items, size_t count)
{
    words->failed = words->failed || !ZS_RESERVE(*words, words->count + count);
    if (words->failed || count == 0)
        return;
    memcpy(words->items + words->count, items, count * sizeof *items);
    words->count += count;
}

// Moves `tail` to the end of `words`, and leaves it empty.
static inline void zs_words_take(zs_words *words, zs_words *tail)
{
    words->failed |= tail->failed;
    zs_words_append(words, tail->items, tail->count);
    free(tail->items);
    *tail = (zs_words){0};
}

// The first of `items` is the bare opcode.
static inline void zs_words_instruction(zs_words *words, uint32_t *items, size_t count)
{
    items[0] |= (uint32_t)count << SpvWordCountShift;
    zs_words_append(words, items, count);
}

// ZS_EMIT(words, SpvOpIAdd, type, result, a, b). The arguments are evaluated in no fixed order.
#define ZS_EMIT(words, ...)                                                                                  \
    zs_words_instruction(words, (uint32_t[]){__VA_ARGS__}, ZS_COUNT(((uint32_t[]){__VA_ARGS__})))

// An instruction whose operands are `lead`, then a string, then `trail`.
static inline void zs_words_named(zs_words *words, SpvOp op, const uint32_t *lead, size_t lead_count,
                                  const char *name, const uint32_t *trail, size_t trail_count)
{
    size_t length = strlen(name), name_count = length / 4 + 1;
    uint32_t first = op | (uint32_t)(1 + lead_count + name_count + trail_count) << SpvWordCountShift;
    zs_words_append(words, &first, 1);
    zs_words_append(words, lead, lead_count);
    for (size_t at = 0; at <= length; at += 4) {
        uint32_t word = 0;
        memcpy(&word, name + at, ZS_MIN(length - at, 4));
        zs_words_append(words, &word, 1);
    }
    zs_words_append(words, trail, trail_count);
}

#endif

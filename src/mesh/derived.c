#include "mesh/derived.h"

#include "base/error.h"

// Making the bounds of a longer function costs more than the samples that they could save.
enum { MAX_OPERATIONS = 6000 };

static bool is_plain(const zs_function *function)
{
    bool plain = !function->has_loops && function->count <= MAX_OPERATIONS;
    for (uint32_t i = 0; plain && i < function->count; i++)
        plain = function->nodes[i].op != ZS_OP_LOAD;
    return plain;
}

void zs_derived_cache_free(zs_derived_cache *cache)
{
    for (size_t slot = 0; slot < ZS_DERIVED_CACHE_SIZE; slot++)
        zs_program_release(cache->programs[slot]);
}

zs_status zs_derive(zs_derived_cache *cache, zs_derive_fn *derive, const zs_program *program,
                    zs_program **derived, zs_error *error)
{
    const zs_function *function = zs_program_function(program);
    *derived = NULL;
    if (!is_plain(function))
        return ZS_OK;
    uint64_t hash = zs_function_hash(function);
    size_t slot = hash % ZS_DERIVED_CACHE_SIZE;
    if (!cache->programs[slot] || cache->hashes[slot] != hash) {
        zs_program_release(cache->programs[slot]);
        cache->programs[slot] = NULL;
        cache->hashes[slot] = hash;
        zs_function *made;
        ZS_TRY(derive(function, &made, error));
        ZS_TRY(zs_program_create(made, NULL, &cache->programs[slot], error));
    }
    *derived = cache->programs[slot];
    return ZS_OK;
}

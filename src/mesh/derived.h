// One thread's cache of the programs that it derives from pruned ones.
#ifndef ZS_MESH_DERIVED_H
#define ZS_MESH_DERIVED_H

#include "backend/program.h"

#define ZS_DERIVED_CACHE_SIZE 256

typedef zs_status zs_derive_fn(const zs_function *function, zs_function **derived, zs_error *error);

// For one way of deriving. Starts empty when zeroed.
typedef struct zs_derived_cache {
    uint64_t hashes[ZS_DERIVED_CACHE_SIZE];
    zs_program *programs[ZS_DERIVED_CACHE_SIZE];
} zs_derived_cache;

void zs_derived_cache_free(zs_derived_cache *cache);

// The cache owns the result. That is NULL for a program that is too long, or has a loop or a table.
zs_status zs_derive(zs_derived_cache *cache, zs_derive_fn *derive, const zs_program *program,
                    zs_program **derived, zs_error *error);

#endif

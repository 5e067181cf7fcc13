// How faces connect. Corner 3f + k is vertex k of face f, and stands for the edge from there to the next.
#ifndef ZS_MESH_TOPOLOGY_H
#define ZS_MESH_TOPOLOGY_H

#include "mesh/exact.h"

static inline uint32_t zs_next_corner(uint32_t corner)
{
    return corner % 3 == 2 ? corner - 2 : corner + 1;
}

static inline uint32_t zs_previous_corner(uint32_t corner)
{
    return corner % 3 == 0 ? corner + 2 : corner - 1;
}

static inline uint32_t zs_corner_vertex(const zs_face *faces, uint32_t corner)
{
    uint32_t vertex;
    memcpy(&vertex, (const char *)faces + corner * sizeof vertex, sizeof vertex);
    return vertex;
}

// `twins` takes, for each corner, one whose edge runs the other way, and `corners` one of each vertex; or
// ZS_NONE.
void zs_find_twins(const zs_face *faces, size_t face_count, size_t vertex_count, uint32_t *twins,
                   uint32_t *corners, uint32_t *scratch);

// Numbers the connected parts in `shells`, one entry for each vertex, and returns how many there are.
uint32_t zs_find_shells(const zs_face *faces, size_t face_count, size_t vertex_count, uint32_t *shells);

// The volume of each shell that is closed, negative for a void. The caller frees them. NULL when memory runs
// out.
double *zs_shell_volumes(const zs_ivec3 *points, const zs_face *faces, size_t face_count,
                         const uint32_t *shells, size_t shell_count);

// Finds numbers by 64-bit keys. Starts empty when zeroed.
typedef struct zs_index {
    struct zs_index_slot {
        uint64_t key;
        uint32_t number;
    } * slots;
    size_t count, size;
} zs_index;

// The number for the key, which is `fresh` if the key is new. ZS_NONE when memory runs out.
uint32_t zs_index_add(zs_index *index, uint64_t key, uint32_t fresh);

#endif

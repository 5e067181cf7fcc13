#include "mesh/topology.h"

void zs_find_twins(const zs_face *faces, size_t face_count, size_t vertex_count, uint32_t *twins,
                   uint32_t *corners, uint32_t *scratch)
{
    // `scratch` chains the corners of each vertex.
    for (size_t vertex = 0; vertex < vertex_count; vertex++)
        corners[vertex] = ZS_NONE;
    for (uint32_t corner = 0; corner < 3 * face_count; corner++) {
        uint32_t vertex = zs_corner_vertex(faces, corner);
        scratch[corner] = corners[vertex];
        corners[vertex] = corner;
        twins[corner] = ZS_NONE;
    }
    for (uint32_t corner = 0; corner < 3 * face_count; corner++) {
        if (twins[corner] != ZS_NONE)
            continue;
        uint32_t from = zs_corner_vertex(faces, corner);
        uint32_t twin = corners[zs_corner_vertex(faces, zs_next_corner(corner))];
        while (twin != ZS_NONE && zs_corner_vertex(faces, zs_next_corner(twin)) != from)
            twin = scratch[twin];
        twins[corner] = twin;
        if (twin != ZS_NONE)
            twins[twin] = corner;
    }
}

static uint32_t root_of(uint32_t *parents, uint32_t vertex)
{
    while (parents[vertex] != vertex)
        vertex = parents[vertex] = parents[parents[vertex]];
    return vertex;
}

uint32_t zs_find_shells(const zs_face *faces, size_t face_count, size_t vertex_count, uint32_t *shells)
{
    for (uint32_t vertex = 0; vertex < vertex_count; vertex++)
        shells[vertex] = vertex;
    for (size_t face = 0; face < face_count; face++)
        for (int k = 1; k < 3; k++) {
            uint32_t a = root_of(shells, faces[face].at[0]), b = root_of(shells, faces[face].at[k]);
            shells[ZS_MAX(a, b)] = ZS_MIN(a, b);
        }
    // Each parent comes before its child, so it has its number by then.
    uint32_t count = 0;
    for (uint32_t vertex = 0; vertex < vertex_count; vertex++)
        shells[vertex] = shells[vertex] == vertex ? count++ : shells[shells[vertex]];
    return count;
}

double *zs_shell_volumes(const zs_ivec3 *points, const zs_face *faces, size_t face_count,
                         const uint32_t *shells, size_t shell_count)
{
    double *volumes = calloc(shell_count + 1, sizeof *volumes + sizeof(uint32_t));
    // Arms from a vertex of the shell itself keep the digits of a small one.
    uint32_t *bases = volumes ? (uint32_t *)(volumes + shell_count) : NULL;
    for (size_t i = 0; volumes && i < face_count; i++)
        bases[shells[faces[i].at[0]]] = faces[i].at[0];
    for (size_t i = 0; volumes && i < face_count; i++) {
        zs_triangle face = zs_triangle_of(points, faces[i]);
        uint32_t shell = shells[faces[i].at[0]];
        volumes[shell] += zs_cone_volume(points[bases[shell]], &face);
    }
    return volumes;
}

static struct zs_index_slot *slot_for(const zs_index *index, uint64_t key)
{
    uint64_t state = key;
    size_t at = zs_random_bits(&state) & (index->size - 1);
    while (index->slots[at].number != ZS_NONE && index->slots[at].key != key)
        at = (at + 1) & (index->size - 1);
    return &index->slots[at];
}

uint32_t zs_index_add(zs_index *index, uint64_t key, uint32_t fresh)
{
    if (2 * index->count >= index->size) {
        zs_index larger = {NULL, index->count, ZS_MAX(4 * index->size, 256)};
        larger.slots = malloc(larger.size * sizeof *larger.slots);
        if (!larger.slots)
            return ZS_NONE;
        memset(larger.slots, 0xff, larger.size * sizeof *larger.slots);
        for (size_t i = 0; i < index->size; i++)
            if (index->slots[i].number != ZS_NONE)
                *slot_for(&larger, index->slots[i].key) = index->slots[i];
        free(index->slots);
        *index = larger;
    }
    struct zs_index_slot *slot = slot_for(index, key);
    if (slot->number == ZS_NONE) {
        *slot = (struct zs_index_slot){key, fresh};
        index->count++;
    }
    return slot->number;
}

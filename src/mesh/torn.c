// Finds the torn vertices: those of faces that wrap around something thinner than the tolerance, and the
// vertices near them that are just as thin. A thin sheet that the lattice holds whole is torn only at its
// rim.
#include "mesh/piece.h"

enum { SPREAD = 6 }; // in edges

#define THIN 0.95 // tolerances

// On a rod that is just as thick as the tolerance, each vertex is (1 - cosine) radii from the other's plane.
static bool straddles(const zs_mesher *mesher, const zs_vertex *a, const zs_vertex *b)
{
    zs_vec3 first = zs_vec3_load(a->facing), second = zs_vec3_load(b->facing);
    double cosine = zs_vec3_dot(first, second);
    if (cosine > ZS_OPPOSITE)
        return false;
    zs_vec3 across = zs_vec3_sub(zs_ivec3_real(a->anchor), zs_ivec3_real(b->anchor));
    return fabs(zs_vec3_dot(zs_vec3_sub(first, second), across)) < (1 - cosine) * THIN * mesher->tolerance;
}

// Tears the listed vertices that have another side close below or above them.
static void tear_thin(zs_sensor *sensor, zs_piece *piece, const uint32_t *list, size_t count)
{
    double depth = THIN * sensor->mesher->tolerance;
    zs_samples samples;
    for (size_t first = 0; first < count; first += samples.count / 2) {
        samples.count = 0;
        for (size_t i = 0; i < 2 * ZS_MIN(count - first, ZS_SENSOR_SIZE / 2); i++) {
            const zs_vertex *vertex = &piece->vertices.items[list[first + i / 2]];
            zs_samples_add(&samples, zs_vec3_move(zs_ivec3_real(vertex->anchor), zs_vec3_load(vertex->facing),
                                                  i & 1 ? depth : -depth));
        }
        zs_sensor_values(sensor, &samples);
        for (size_t i = 0; i < samples.count / 2; i++)
            piece->vertices.items[list[first + i]].torn =
                (samples.value[2 * i] < 0) == (samples.value[2 * i + 1] < 0);
    }
}

static void spread(zs_sensor *sensor, zs_piece *piece)
{
    const zs_vertex *vertices = piece->vertices.items;
    bool *tested = calloc(piece->vertices.count + 1, sizeof *tested);
    uint32_t *list = calloc(piece->vertices.count + 1, sizeof *list);
    size_t count = zs_sensor_check(sensor, tested && list);
    for (int step = 0; step < SPREAD && count; step++) {
        count = 0;
        for (size_t i = 0; i < piece->faces.count; i++) {
            const uint32_t *at = piece->faces.items[i].at;
            for (int k = 0; k < 3 && vertices[at[0]].torn | vertices[at[1]].torn | vertices[at[2]].torn; k++)
                if (!vertices[at[k]].torn && !tested[at[k]]) {
                    tested[at[k]] = true;
                    list[count++] = at[k];
                }
        }
        tear_thin(sensor, piece, list, count);
    }
    free(tested);
    free(list);
}

void zs_mark_torn(zs_sensor *sensor, zs_piece *piece, zs_ivec3s *lost)
{
    zs_vertex *vertices = piece->vertices.items;
    bool found = false;
    for (size_t i = 0; i < piece->faces.count; i++) {
        const uint32_t *at = piece->faces.items[i].at;
        for (int k = 0, before = 2; k < 3; before = k++)
            if (straddles(sensor->mesher, &vertices[at[k]], &vertices[at[before]]))
                found = vertices[at[k]].torn = vertices[at[before]].torn = true;
    }
    for (size_t i = 0; found && i < piece->vertices.count; i++)
        if (vertices[i].torn)
            zs_sensor_check(sensor, ZS_PUSH(*lost, vertices[i].anchor));
    if (found)
        spread(sensor, piece);
}

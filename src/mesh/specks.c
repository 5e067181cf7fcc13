// Crumbs of something thinner than the tolerance.
#include "mesh/girth.h"
#include "mesh/piece.h"
#include "mesh/topology.h"

#define KEPT_VOLUME 0.5 // of a slender shell, as it was when it closed

typedef struct shell {
    zs_span span;
    zs_quadric planes;
    zs_vec3 sum;
    size_t count;
    double volume, area; // of a closed one
    bool weighed, is_closed, is_small, is_speck;
} shell;

// In tolerances.
static double size_of(const zs_mesher *mesher, const shell *of)
{
    return zs_vec3_length(zs_span_size(&of->span)) / mesher->tolerance;
}

// The tangent planes of a small shell tell how thick its solid really is. A ball's face every way; those at
// the tip of a knife edge do not.
static bool looks_thin(const zs_mesher *mesher, const shell *of)
{
    // Rounding in a field can leave a hairline of crumbs whose planes mean little. A ball as wide as the
    // tolerance holds 25 times as much, until it is simplified.
    bool empty = !of->weighed && fabs(of->volume) < 0.02 * pow(mesher->tolerance, 3);
    double planes = zs_quadric_planes(&of->planes);
    if (planes < 1)
        return empty || (!of->weighed && size_of(mesher, of) < 1);
    zs_quadric unused;
    double roundness = 27 * zs_quadric_adjugate(&of->planes, 0, &unused) / (planes * planes * planes);
    double error = zs_quadric_error(&of->planes, zs_vec3_scale(of->sum, 1 / (double)of->count));
    double radius = (roundness < 0.1 ? 0.48 : 0.3) * mesher->tolerance;
    return (empty && roundness < 0.1) || error < planes * radius * radius;
}

bool zs_remove_specks(zs_sensor *sensor, zs_piece *piece, zs_ivec3s *lost)
{
    const zs_mesher *mesher = sensor->mesher;
    uint32_t *numbers = calloc(piece->points.count + 1, sizeof *numbers);
    uint32_t count =
        numbers ? zs_find_shells(piece->faces.items, piece->faces.count, piece->points.count, numbers) : 0;
    shell *shells = numbers ? calloc(count + 1, sizeof *shells) : NULL;
    bool done = shells, found = false;
    for (size_t vertex = 0; done && vertex < piece->points.count; vertex++) {
        shell *of = &shells[numbers[vertex]];
        if (of->count++ == 0)
            of->span = zs_span_empty();
        zs_span_add(&of->span, piece->points.items[vertex]);
        of->weighed |= piece->vertices.items[vertex].weighed;
        of->sum = zs_vec3_add(of->sum, zs_ivec3_real(piece->points.items[vertex]));
        of->planes = zs_quadric_add(&of->planes, &piece->vertices.items[vertex].planes);
    }
    zs_span inner = zs_span_widen(piece->span, -1);
    for (size_t i = 0; done && i < count; i++) {
        shells[i].is_closed = zs_span_holds(&inner, &shells[i].span);
        shells[i].is_small = shells[i].is_closed && size_of(mesher, &shells[i]) <= 16;
    }
    for (size_t i = 0; done && i < piece->faces.count; i++) {
        shell *of = &shells[numbers[piece->faces.items[i].at[0]]];
        if (!of->is_closed)
            continue;
        zs_triangle face = zs_triangle_of(piece->points.items, piece->faces.items[i]);
        of->volume += zs_cone_volume(of->span.min, &face);
        of->area += zs_vec3_length(zs_triangle_normal(&face)) / 2;
    }
    for (size_t i = 0; done && i < count; i++) {
        zs_vec3 center = zs_vec3_scale(shells[i].sum, 1 / (double)shells[i].count);
        shells[i].is_speck = shells[i].is_small && looks_thin(mesher, &shells[i]) &&
                             !zs_sensor_holds_ball(sensor, center, shells[i].volume > 0);
        found |= shells[i].is_speck;
        if (shells[i].is_speck)
            done = ZS_PUSH(*lost, zs_ivec3_round(center));
    }
    for (size_t i = 0; done && i < piece->points.count; i++) {
        const shell *of = &shells[numbers[i]];
        zs_vertex *vertex = &piece->vertices.items[i];
        vertex->weighed = of->is_small;
        if (vertex->least_volume == 0 && fabs(of->volume) < of->area * mesher->tolerance)
            vertex->least_volume = (float)(KEPT_VOLUME * of->volume);
    }
    for (size_t i = 0; found && i < piece->faces.count; i++)
        if (shells[numbers[piece->faces.items[i].at[0]]].is_speck)
            piece->faces.items[i].at[0] = ZS_NONE;
    free(numbers);
    free(shells);
    return done && (!found || zs_piece_compact(piece));
}

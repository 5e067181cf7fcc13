// Simplification samples each face, and now and then misses a place that is a little too far from the
// surface. The finished mesh gets a vertex there.
#include "base/error.h"
#include "mesh/inspect.h"

enum {
    REACH = 4,    // tolerances, within which the surface is sought
    PATIENCE = 3, // rounds that do not bring a fifth fewer strays than any before
    MAX_HALVINGS = 3,
};

typedef struct stray {
    const zs_spot *spot;
    zs_ivec3 foot;
    double distance;
} stray;

typedef struct pinning {
    const zs_mesher *mesher;
    zs_inspection *mesh;
    zs_piece *piece;
    zs_spots spots;
    ZS_ARRAY(stray) strays;
    ZS_ARRAY(bool) changed, doubted; // for each face
} pinning;

// The nearest change of sign on some rays from a spot: along its normal, its gradient, and any others.
static stray locate(zs_sensor *sensor, const zs_spot *spot)
{
    enum { RAYS = 128 };
    zs_vec3 center = zs_vec3_load(spot->at), ways[RAYS];
    zs_samples samples;
    samples.count = 0;
    zs_samples_add(&samples, center);
    zs_sensor_rough_gradients(sensor, &samples);
    bool inside = samples.value[0] < 0;
    zs_vec3 slope = zs_samples_slope(&samples, 0), normal = zs_vec3_load(spot->normal);
    ways[0] = zs_vec3_scale(normal, inside ? 1 : -1);
    ways[1] =
        isnormal(zs_vec3_length(slope)) ? zs_vec3_scale(zs_vec3_normalize(slope), inside ? 1 : -1) : ways[0];
    uint64_t seed = 0;
    for (int i = 2; i < RAYS; i++)
        ways[i] = zs_random_direction(&seed, false);
    double pitch = sensor->mesher->tolerance / 16;
    for (int steps = 8; steps <= 16 * REACH; steps++) {
        samples.count = 0;
        for (int i = 0; i < RAYS; i++)
            zs_samples_add(&samples, zs_vec3_move(center, ways[i], steps * pitch));
        zs_sensor_values(sensor, &samples);
        for (int i = 0; i < RAYS; i++)
            if ((samples.value[i] < 0) != inside)
                return (stray){spot, zs_ivec3_round(zs_vec3_move(center, ways[i], (steps - 0.5) * pitch)),
                               steps * pitch};
    }
    return (stray){spot, .distance = INFINITY};
}

// Whether one of a fan's triangles has no area, or meets a face that stays. The hierarchy does not know the
// faces of other pins, so the fan keeps away from those.
static bool is_unsound(const pinning *work, const zs_triangle *fan, size_t count, const uint32_t old[2])
{
    const zs_piece *piece = work->piece;
    for (size_t i = 0; i < count; i++)
        if (zs_vec3_length(zs_triangle_normal(&fan[i])) == 0)
            return true;
    zs_bvh_search search;
    zs_bvh_begin(&work->mesh->bvh, zs_triangles_span(fan, count), &search);
    for (uint32_t near; (near = zs_bvh_next(&search)) != ZS_NONE;)
        if (work->changed.items[near])
            return true;
    return zs_replacement_clashes(&work->mesh->bvh, piece->points.items, piece->faces.items, fan, count, old);
}

static bool is_within(zs_sensor *sensor, const zs_triangle *fan, size_t count, double distance)
{
    bool near = true;
    for (size_t i = 0; i < count && near; i++) {
        zs_spot spots[ZS_FACE_SPOTS + 3];
        size_t size = zs_spread_spots(&fan[i], 2 * sensor->mesher->tolerance, spots);
        for (int k = 1; k < 4; k++)
            zs_spot_set(&spots[size++], zs_triangle_point(&fan[i], k / 4.0, 0), zs_vec3_load(spots->normal));
        near = !zs_sensor_keep_far(sensor, spots, size, distance);
    }
    return near;
}

// `share` is how far the new vertex goes from the mesh to the surface.
static void pin(pinning *work, zs_sensor *sensor, const stray *of, double share)
{
    const zs_spot *spot = of->spot;
    zs_vec3 start = zs_vec3_load(spot->at);
    zs_ivec3 foot = zs_ivec3_round(zs_vec3_move(start, zs_vec3_sub(zs_ivec3_real(of->foot), start), share));
    zs_piece *piece = work->piece;
    uint32_t corner = spot->corner, twin = spot->on_edge ? work->mesh->twins[corner] : corner;
    uint32_t old[2] = {corner / 3, twin / 3}, vertex = (uint32_t)piece->points.count;
    if (work->changed.items[old[0]] || work->changed.items[old[1]] ||
        !zs_span_surrounds(&piece->span, foot) ||
        !zs_sensor_check(sensor, zs_piece_reserve(piece, vertex + 1, piece->faces.count + 2)))
        return;
    uint32_t rim[4] = {zs_next_corner(corner), zs_previous_corner(corner),
                       spot->on_edge ? zs_next_corner(twin) : corner, zs_previous_corner(twin)};
    size_t count = spot->on_edge ? 4 : 3;
    zs_triangle fan[4];
    piece->points.items[vertex] = foot;
    for (size_t i = 0; i < count; i++)
        fan[i] = zs_triangle_of(piece->points.items,
                                (zs_face){{vertex, zs_corner_vertex(piece->faces.items, rim[i]),
                                           zs_corner_vertex(piece->faces.items, zs_next_corner(rim[i]))}});
    if (is_unsound(work, fan, count, old) ||
        !is_within(sensor, fan, count, ZS_MAX(of->distance, sensor->mesher->tolerance)))
        return;
    piece->points.count++;
    piece->vertices.items[piece->vertices.count++] = piece->vertices.items[fan[0].face.at[1]];
    piece->vertices.items[vertex].anchor = of->foot;
    zs_span span = zs_triangles_span(fan, count);
    for (size_t i = 0; i < count; i++)
        piece->faces.items[i < count - 2 ? old[i] : piece->faces.count++] = fan[i].face;
    for (int i = 0; i < 2; i++) {
        piece->witnesses.items[piece->witnesses.count++] = (zs_witness){0};
        work->changed.items[old[i]] = work->doubted.items[old[i]] = true;
        zs_bvh_move(&work->mesh->bvh, old[i], &span);
    }
}

static int furthest_first(const void *a, const void *b)
{
    const stray *first = a, *second = b;
    if (first->distance != second->distance)
        return first->distance < second->distance ? 1 : -1;
    return (first->spot > second->spot) - (first->spot < second->spot);
}

static zs_status locate_task(void *user, size_t index, int thread, zs_worker *worker, zs_error *error)
{
    (void)thread;
    pinning *work = user;
    zs_sensor sensor = zs_sensor_make(work->mesher, worker, error);
    work->strays.items[index] = locate(&sensor, &work->spots.items[index]);
    return zs_sensor_finish(&sensor);
}

static void pin_each(void *user, zs_sensor *sensor)
{
    pinning *work = user;
    for (size_t i = 0; i < work->spots.count && sensor->status == ZS_OK; i++) {
        const stray *next = &work->strays.items[i];
        work->doubted.items[next->spot->corner / 3] = true;
        for (int halvings = 0; halvings < MAX_HALVINGS && !next->spot->on_vertex && isfinite(next->distance);
             halvings++)
            pin(work, sensor, next, ldexp(1, -halvings));
        zs_sensor_poll(sensor);
    }
}

// Afterwards the doubted faces are those that have changed, and those that still have a stray.
static zs_status pin_all(pinning *work, zs_error *error)
{
    size_t count = work->spots.count, faces = work->piece->faces.count;
    if (!ZS_RESERVE(work->strays, count) || !ZS_RESERVE(work->changed, faces) ||
        !ZS_RESERVE(work->doubted, faces + 2 * count))
        return zs_fail_memory(error);
    memset(work->changed.items, false, faces);
    memset(work->doubted.items, false, faces);
    memset(work->doubted.items + faces, true, 2 * count);
    ZS_TRY(zs_context_run(work->mesher->context, NULL, count, locate_task, work, error));
    qsort(work->strays.items, count, sizeof(stray), furthest_first);
    return zs_sense(work->mesher, pin_each, work, error);
}

zs_status zs_tighten(const zs_mesher *mesher, zs_piece *piece, zs_inspection *mesh, double *deviation,
                     zs_ivec3s *left, zs_error *error)
{
    pinning work = {.mesher = mesher, .mesh = mesh, .piece = piece};
    zs_status status = ZS_OK;
    for (size_t fewest = SIZE_MAX, idle = 0; status == ZS_OK;) {
        size_t faces = piece->faces.count;
        status = zs_measure_deviation(mesher, mesh, piece->vertices.items, work.doubted.items, deviation,
                                      &work.spots, error);
        if (work.spots.count < fewest - fewest / 5)
            fewest = work.spots.count;
        else
            idle++;
        if (status != ZS_OK || !work.spots.count || idle > PATIENCE)
            break;
        status = pin_all(&work, error);
        if (status == ZS_OK)
            status = zs_inspect(mesh, piece, error);
        if (piece->faces.count == faces)
            break;
    }
    for (size_t i = 0; i < work.spots.count && status == ZS_OK; i++)
        status = ZS_PUSH(*left, zs_ivec3_round(zs_vec3_load(work.spots.items[i].at))) ? ZS_OK
                                                                                      : zs_fail_memory(error);
    free(work.spots.items);
    free(work.strays.items);
    free(work.changed.items);
    free(work.doubted.items);
    return status;
}

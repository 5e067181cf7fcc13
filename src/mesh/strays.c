// Simplification samples each face, and now and then misses a place that is a little too far from the
// surface. The finished mesh gets a vertex there.
#include "base/error.h"
#include "mesh/inspect.h"

enum { REACH = 4, PROBES = 128 }; // the surface is sought within so many tolerances, with so many samples

typedef struct stray {
    const zs_spot *spot;
    zs_ivec3 foot;
    double distance;
} stray;

typedef struct pinning {
    const zs_inspection *mesh;
    zs_piece *piece;
    bool *changed; // for each of the inspection's faces
} pinning;

// The nearest point in a direction, or against it, at which the solid ends.
static void find_foot(zs_sensor *sensor, const zs_spot *spot, zs_vec3 normal, stray *found)
{
    double pitch = 2 * REACH * sensor->mesher->tolerance / PROBES, least = INFINITY;
    zs_vec3 center = zs_vec3_load(spot->at);
    zs_samples samples;
    samples.count = 0;
    for (int i = 0; i < PROBES; i++)
        zs_samples_add(&samples, zs_vec3_move(center, normal, (i - PROBES / 2.0) * pitch));
    zs_sensor_values(sensor, &samples);
    for (int i = 1; i < PROBES; i++) {
        double height = (i - (PROBES + 1) / 2.0) * pitch;
        if (samples.value[i - 1] < 0 && samples.value[i] >= 0 && fabs(height) < fabs(least))
            least = height;
    }
    if (fabs(least) < found->distance)
        *found = (stray){spot, zs_ivec3_round(zs_vec3_move(center, normal, least)), fabs(least)};
}

static stray locate(zs_sensor *sensor, const zs_spot *spot)
{
    stray found = {.distance = INFINITY};
    zs_samples samples;
    samples.count = 0;
    zs_samples_add(&samples, zs_vec3_load(spot->at));
    zs_sensor_gradients(sensor, &samples);
    zs_vec3 slope = zs_samples_slope(&samples, 0);
    find_foot(sensor, spot, zs_vec3_load(spot->normal), &found);
    if (isnormal(zs_vec3_length(slope)))
        find_foot(sensor, spot, zs_vec3_normalize(slope), &found);
    return found;
}

// Whether one of a fan's triangles has no area, or meets a face that stays.
static bool is_unsound(const pinning *work, const zs_triangle *fan, int count, const uint32_t old[2],
                       int32_t margin)
{
    const zs_piece *piece = work->piece;
    for (int i = 0; i < count; i++) {
        if (zs_vec3_length(zs_triangle_normal(&fan[i])) == 0)
            return true;
        zs_bvh_search search;
        zs_bvh_begin(&work->mesh->bvh, zs_span_widen(zs_triangle_span(&fan[i]), margin), &search);
        for (uint32_t near; (near = zs_bvh_next(&search)) != ZS_NONE;)
            if (work->changed[near])
                return true;
    }
    return zs_replacement_clashes(&work->mesh->bvh, piece->points.items, piece->faces.items, fan,
                                  (size_t)count, old);
}

static bool is_within(zs_sensor *sensor, const zs_triangle *fan, int count, double distance)
{
    bool near = true;
    for (int i = 0; i < count && near; i++) {
        zs_spot spots[ZS_FACE_SPOTS + 3];
        size_t size = zs_spread_spots(&fan[i], 2 * sensor->mesher->tolerance, spots);
        for (int k = 1; k < 4; k++)
            spots[size++] =
                zs_spot_make(zs_triangle_point(&fan[i], k / 4.0, 0), zs_vec3_load(spots->normal), false);
        near = zs_sensor_all_near(sensor, spots, size, distance);
    }
    return near;
}

// `share` is how far the new vertex goes from the mesh to the surface.
static void pin(const pinning *work, zs_sensor *sensor, const stray *of, double share)
{
    const zs_spot *spot = of->spot;
    zs_vec3 start = zs_vec3_load(spot->at);
    zs_ivec3 foot = zs_ivec3_round(zs_vec3_move(start, zs_vec3_sub(zs_ivec3_real(of->foot), start), share));
    zs_piece *piece = work->piece;
    uint32_t corner = spot->corner, twin = spot->on_edge ? work->mesh->twins[corner] : corner;
    uint32_t old[2] = {corner / 3, twin / 3}, vertex = (uint32_t)piece->points.count;
    if (work->changed[old[0]] || work->changed[old[1]] || !zs_span_surrounds(&piece->span, foot) ||
        !zs_sensor_check(sensor, zs_piece_reserve(piece, vertex + 1, piece->faces.count + 2)))
        return;
    uint32_t rim[4] = {zs_next_corner(corner), zs_previous_corner(corner),
                       spot->on_edge ? zs_next_corner(twin) : corner, zs_previous_corner(twin)};
    int count = spot->on_edge ? 4 : 3;
    zs_triangle fan[4];
    piece->points.items[vertex] = foot;
    for (int i = 0; i < count; i++)
        fan[i] = zs_triangle_of(piece->points.items,
                                (zs_face){{vertex, zs_corner_vertex(piece->faces.items, rim[i]),
                                           zs_corner_vertex(piece->faces.items, zs_next_corner(rim[i]))}});
    if (is_unsound(work, fan, count, old, (int32_t)(REACH * sensor->mesher->tolerance) + 2) ||
        !is_within(sensor, fan, count, ZS_MAX(of->distance, sensor->mesher->tolerance)))
        return;
    piece->points.count++;
    for (int i = 0; i < count; i++)
        piece->faces.items[i < count - 2 ? old[i] : piece->faces.count++] = fan[i].face;
    work->changed[old[0]] = work->changed[old[1]] = true;
}

static int furthest_first(const void *a, const void *b)
{
    const stray *first = a, *second = b;
    if (first->distance != second->distance)
        return first->distance < second->distance ? 1 : -1;
    return (first->spot > second->spot) - (first->spot < second->spot);
}

zs_status zs_pin_strays(const zs_mesher *mesher, const zs_inspection *mesh, const zs_spots *strays,
                        zs_piece *piece, zs_error *error)
{
    zs_worker *worker;
    ZS_TRY(zs_context_borrow_worker(mesher->context, &worker, error));
    zs_sensor sensor = zs_sensor_make(mesher, worker, error);
    pinning work = {mesh, piece, calloc(mesh->face_count, sizeof(bool))};
    stray *list = calloc(strays->count + 1, sizeof *list);
    size_t count = 0;
    for (size_t i = 0; i < strays->count && zs_sensor_check(&sensor, work.changed && list); i++) {
        list[count] = locate(&sensor, &strays->items[i]);
        count += list[count].spot && list[count].spot->corner != ZS_NONE;
        if (sensor.status == ZS_OK)
            sensor.status = zs_pool_poll(zs_context_pool(mesher->context), NULL, 0, error);
    }
    if (count)
        qsort(list, count, sizeof *list, furthest_first);
    for (size_t i = 0; i < count && sensor.status == ZS_OK; i++)
        for (int halvings = 0; halvings < 3; halvings++)
            pin(&work, &sensor, &list[i], ldexp(1, -halvings));
    free(list);
    free(work.changed);
    zs_context_return_worker(mesher->context, worker);
    return zs_sensor_finish(&sensor);
}

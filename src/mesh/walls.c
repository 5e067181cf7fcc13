// Thin walls, found by rays that go inwards from points on each face.
#include "base/error.h"
#include "mesh/inspect.h"

enum { MAX_ROWS = 64 }; // of rays on a face

typedef struct finding {
    zs_places places;
    double thinnest;
} finding;

typedef struct wall_search {
    const zs_inspection *mesh;
    double limit;
    finding *findings; // for each task
} wall_search;

static bool covers(const zs_triangle *triangle, zs_vec3 normal, zs_vec3 point)
{
    bool inside = true;
    for (int k = 0, before = 2; k < 3; before = k++) {
        zs_vec3 from = zs_ivec3_real(triangle->corner[before]);
        zs_vec3 edge = zs_vec3_sub(zs_ivec3_real(triangle->corner[k]), from);
        inside &= zs_vec3_dot(zs_vec3_cross(edge, zs_vec3_sub(point, from)), normal) >= 0;
    }
    return inside;
}

// The way to where the ray leaves the solid, if that is through an opposite side; or else the limit.
static double thickness_at(const wall_search *work, zs_vec3 point, zs_vec3 outward)
{
    const zs_inspection *mesh = work->mesh;
    zs_span span = {zs_ivec3_round(point), zs_ivec3_round(point)};
    zs_span_add(&span, zs_ivec3_round(zs_vec3_move(point, outward, -work->limit)));
    zs_bvh_search search;
    zs_bvh_begin(&mesh->bvh, zs_span_widen(span, 1), &search);
    double nearest = work->limit, facing = 0;
    for (uint32_t face; (face = zs_bvh_next(&search)) != ZS_NONE;) {
        zs_triangle other = zs_triangle_of(mesh->points, mesh->faces[face]);
        zs_vec3 normal = zs_vec3_normalize(zs_triangle_normal(&other));
        double cosine = zs_vec3_dot(normal, outward);
        double distance = zs_vec3_dot(normal, zs_vec3_sub(point, zs_ivec3_real(other.corner[0]))) / cosine;
        if (cosine < 0 && distance > 0 && distance < nearest &&
            covers(&other, normal, zs_vec3_move(point, outward, -distance))) {
            nearest = distance;
            facing = cosine;
        }
    }
    return facing < ZS_OPPOSITE ? nearest : work->limit;
}

static zs_status search_task(void *user, size_t index, int thread, zs_error *error)
{
    (void)thread, (void)error;
    const wall_search *work = user;
    finding *found = &work->findings[index];
    size_t count;
    const uint32_t *faces = zs_inspection_task(work->mesh, index, &count);
    found->thinnest = work->limit;
    for (size_t i = 0; i < count; i++) {
        zs_triangle triangle = zs_triangle_of(work->mesh->points, work->mesh->faces[faces[i]]);
        zs_vec3 outward = zs_vec3_normalize(zs_triangle_normal(&triangle));
        zs_span span = zs_triangle_span(&triangle);
        double size = zs_vec3_length(zs_span_size(&span));
        int rows = (int)ZS_MIN(size / work->limit + 1, MAX_ROWS);
        for (int row = 0; row < rows; row++)
            for (int column = 0; row + column < rows; column++) {
                zs_vec3 point =
                    zs_triangle_point(&triangle, (row + 1 / 3.0) / rows, (column + 1 / 3.0) / rows);
                double thickness = thickness_at(work, point, outward);
                found->thinnest = ZS_MIN(found->thinnest, thickness);
                if (thickness < work->limit)
                    zs_places_add(&found->places, (zs_span){zs_ivec3_round(point), zs_ivec3_round(point)},
                                  2 * ZS_MAX(work->limit, size / rows));
            }
    }
    return ZS_OK;
}

zs_status zs_measure_walls(zs_pool *pool, const zs_inspection *mesh, double limit, zs_places *places,
                           double *thinnest, zs_error *error)
{
    size_t tasks = zs_inspection_tasks(mesh);
    wall_search work = {mesh, ZS_MIN(limit, 4.0 * ZS_GRID_LIMIT), calloc(tasks, sizeof(finding))};
    if (!work.findings)
        return zs_fail_memory(error);
    zs_status status = zs_pool_run(pool, "measuring walls", tasks, search_task, &work, error);
    *thinnest = work.limit;
    for (size_t task = 0; status == ZS_OK && task < tasks; task++) {
        const finding *found = &work.findings[task];
        *thinnest = ZS_MIN(*thinnest, found->thinnest);
        for (size_t i = 0; i < found->places.count; i++)
            zs_places_add(places, found->places.spans[i], 2 * work.limit);
    }
    free(work.findings);
    return status;
}

// The size of a solid, from a coarse survey and no mesh.
#include "base/error.h"
#include "mesh/survey.h"

typedef struct sketch {
    const zs_octree *tree;
    zs_sensor *sensor;
    zs_sensor_rays rays;
    zs_span span;
} sketch;

static void add_roots(sketch *work)
{
    zs_sensor_bisect(work->sensor, &work->rays, work->sensor->mesher->step / 64 + 1);
    for (size_t i = 0; i < work->rays.count; i++)
        zs_span_add(&work->span, zs_ivec3_round(zs_rays_point(&work->rays, i, work->rays.outside[i])));
    work->rays.count = 0;
}

static bool add_leaf(void *user, zs_cell leaf, const zs_loops *loops)
{
    sketch *work = user;
    zs_span span = zs_mesher_span(work->sensor->mesher, leaf);
    if (!loops || !loops->count || zs_span_holds(&work->span, &span))
        return true;
    if (work->rays.count + ZS_MAX_CROSSINGS > ZS_SENSOR_SIZE)
        add_roots(work);
    for (int i = 0; i < loops->ends[loops->count - 1]; i++)
        zs_rays_add_crossing(&work->rays, work->sensor->mesher, &loops->crossings[i]);
    return work->sensor->status == ZS_OK;
}

static void add_leaves(void *user, zs_sensor *sensor)
{
    sketch *work = user;
    work->sensor = sensor;
    zs_octree_trace(work->tree, (zs_cell){.size = work->tree->size}, add_leaf, work);
    add_roots(work);
}

zs_status zs_sketch(const zs_mesher *mesher, const zs_octree *tree, zs_span *span, zs_error *error)
{
    sketch work = {.tree = tree, .span = zs_span_empty()};
    ZS_TRY(zs_sense(mesher, add_leaves, &work, error));
    *span = work.span;
    return ZS_OK;
}

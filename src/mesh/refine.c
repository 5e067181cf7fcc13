// Splitting a chunk level by level, so that its samples come in batches. Flatness is judged by where the
// sign changes and never by values, which may jump or be steep.
#include "mesh/survey.h"

// The roots of a flat cell lie in a slab this thick, in lattice steps.
#define FLATNESS 1.25

enum { BATCH = 32, MAX_ROOTS = 27 };

typedef struct candidate {
    zs_cell cell;
    zs_need need;
    zs_octant **link;
} candidate;

typedef ZS_ARRAY(candidate) candidates;

static const int stride[3] = {1, 3, 9};

// The points of a 3 by 3 by 3 that have a next one along each axis.
static const uint32_t has_next[3] = {0333333333, 0077077077, 0000777777};

// The edges on an axis that lead out of the solid, and those that lead in.
static uint32_t leaving(uint32_t signs, int axis)
{
    return signs & ~(signs >> stride[axis]) & has_next[axis];
}

static uint32_t entering(uint32_t signs, int axis)
{
    return leaving(~signs, axis);
}

// A plane crosses all the edges of an axis in the same direction.
static bool could_be_flat(uint32_t signs)
{
    for (int axis = 0; axis < 3; axis++)
        if (leaving(signs, axis) && entering(signs, axis))
            return false;
    return true;
}

static void add_rays(const zs_mesher *mesher, zs_cell cell, uint32_t signs, zs_sensor_rays *rays)
{
    zs_ivec3 origin = zs_mesher_point(mesher, cell.origin);
    int32_t half = cell.size / 2 * mesher->step;
    for (int axis = 0; axis < 3; axis++)
        for (uint32_t left = leaving(signs, axis) | entering(signs, axis); left; left &= left - 1) {
            int index = __builtin_ctz(left);
            zs_ivec3 start = {{origin.at[0] + index % 3 * half, origin.at[1] + index / 3 % 3 * half,
                               origin.at[2] + index / 9 * half}};
            zs_rays_add(rays, start, axis, half, signs >> index & 1);
        }
}

// The direction in which points spread least: the largest column of their covariance's adjugate.
static zs_vec3 fit_normal(const zs_vec3 *points, size_t count)
{
    zs_vec3 mean = {0}, rows[3] = {0}, normal = {0};
    for (size_t i = 0; i < count; i++)
        mean = zs_vec3_move(mean, points[i], 1 / (double)count);
    for (size_t i = 0; i < count; i++) {
        zs_vec3 offset = zs_vec3_sub(points[i], mean);
        for (int axis = 0; axis < 3; axis++)
            rows[axis] = zs_vec3_move(rows[axis], offset, offset.at[axis]);
    }
    double largest = 0;
    for (int axis = 0; axis < 3; axis++) {
        zs_vec3 column = zs_vec3_cross(rows[(axis + 1) % 3], rows[(axis + 2) % 3]);
        if (column.at[axis] > largest) {
            largest = column.at[axis];
            normal = column;
        }
    }
    return zs_vec3_normalize(normal);
}

// Finds the slab that holds the cell's roots, if they are flat.
static bool fit_slab(const zs_mesher *mesher, zs_cell cell, const zs_sensor_rays *rays, size_t first,
                     size_t count, zs_slab *slab)
{
    zs_vec3 roots[MAX_ROOTS], outward = {0}, origin = zs_ivec3_real(zs_mesher_point(mesher, cell.origin));
    for (size_t i = 0; i < count; i++) {
        size_t ray = first + i;
        zs_vec3 root = zs_rays_point(rays, ray, (rays->inside[ray] + rays->outside[ray]) / 2.0);
        roots[i] = zs_vec3_scale(zs_vec3_sub(root, origin), 1.0 / mesher->step);
        for (int axis = 0; axis < 3; axis++)
            outward.at[axis] += rays->along[axis][ray];
    }
    zs_vec3 normal = fit_normal(roots, count);
    double facing = zs_vec3_dot(normal, outward), low = INFINITY, high = -INFINITY;
    normal = facing == 0 ? zs_vec3_normalize(outward) : zs_vec3_scale(normal, facing < 0 ? -1 : 1);
    for (size_t i = 0; i < count; i++) {
        double height = zs_vec3_dot(normal, roots[i]);
        low = ZS_MIN(low, height);
        high = ZS_MAX(high, height);
    }
    zs_vec3_store(normal, slab->normal);
    slab->low = (float)((low + high) / 2 - 0.7 * FLATNESS);
    slab->high = (float)((low + high) / 2 + 0.7 * FLATNESS);
    return high - low <= FLATNESS;
}

// Sets `split` for the cells that are not flat, or that the evidence contradicts.
static void test_cells(zs_sensor *sensor, const zs_evidence *evidence, const zs_cell *cells,
                       const uint32_t *signs, size_t count, bool *split)
{
    const zs_mesher *mesher = sensor->mesher;
    zs_sensor_rays rays;
    size_t starts[BATCH + 1];
    for (size_t first = 0, end = 0; first < count; first = end) {
        for (rays.count = 0; end < count && rays.count + MAX_ROOTS <= ZS_SENSOR_SIZE; end++) {
            starts[end] = rays.count;
            split[end] |= !could_be_flat(signs[end]);
            if (!split[end])
                add_rays(mesher, cells[end], signs[end], &rays);
        }
        starts[end] = rays.count;
        zs_sensor_bisect(sensor, &rays, ZS_MAX(mesher->step / 6, 1));
        for (size_t i = first; i < end; i++) {
            float everything = signs[i] ? INFINITY : -INFINITY;
            zs_slab slab = {.low = everything, .high = everything};
            size_t roots = starts[i + 1] - starts[i];
            split[i] = split[i] || (roots && !fit_slab(mesher, cells[i], &rays, starts[i], roots, &slab)) ||
                       !zs_evidence_agrees(evidence, cells[i], &slab);
        }
    }
}

static void refine_batch(zs_sensor *sensor, const zs_evidence *evidence, const candidate *batch, size_t count,
                         zs_octant_store *store, candidates *next)
{
    zs_cell cells[BATCH];
    uint32_t signs[BATCH];
    bool split[BATCH];
    for (size_t i = 0; i < count; i++) {
        cells[i] = batch[i].cell;
        split[i] = batch[i].need == ZS_NEED_SPLIT;
    }
    zs_sensor_signs(sensor, cells, count, signs);
    test_cells(sensor, evidence, cells, signs, count, split);
    for (size_t i = 0; i < count; i++) {
        if (!split[i])
            continue;
        zs_octant *octant = *batch[i].link = zs_octant_create(store, signs[i]);
        if (!zs_sensor_check(sensor, octant && ZS_RESERVE(*next, next->count + 8)))
            return;
        for (int child = 0; child < 8 && cells[i].size > 2 * ZS_SAMPLE_PITCH; child++) {
            zs_cell part = zs_cell_eighth(cells[i], child);
            zs_need need = zs_evidence_need(evidence, part);
            if (need != ZS_NEED_NOTHING)
                next->items[next->count++] = (candidate){part, need, &octant->child[child]};
        }
    }
}

zs_octant *zs_refine_chunk(zs_sensor *sensor, const zs_evidence *evidence, zs_octant_store *store)
{
    zs_octant *top = NULL;
    candidates queue = {0};
    zs_need need = zs_evidence_need(evidence, evidence->chunk);
    if (need != ZS_NEED_NOTHING)
        zs_sensor_check(sensor, ZS_PUSH(queue, (candidate){evidence->chunk, need, &top}));
    for (size_t first = 0, count; first < queue.count && sensor->status == ZS_OK; first += count) {
        candidate batch[BATCH];
        count = ZS_MIN(queue.count - first, BATCH);
        memcpy(batch, queue.items + first, count * sizeof *batch);
        refine_batch(sensor, evidence, batch, count, store, &queue);
    }
    free(queue.items);
    return top;
}

// Splitting a chunk level by level, so that its samples come in batches. Flatness is judged by where the
// sign changes and never by values, which may jump or be steep.
#include "mesh/survey.h"
#include "mesh/wedge.h"

// The roots of a flat cell lie in a slab this thick, in lattice steps.
#define FLATNESS 1.25

enum { BATCH = 40, MAX_ROOTS = 27 };

typedef struct candidate {
    zs_cell cell;
    zs_octant **parent; // its link; NULL for the chunk
    int child;
    bool split;
    bool sparse;   // it is split only since its samples are too few for the evidence
    bool may_join; // its parent is such a cell
    bool creased;  // it may hold a wedge, and after the tests it does
    size_t first_ray, ray_count;
    zs_wedge wedge;
    float thickness[2]; // of the roots on each of its planes, in steps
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

// Either the solid or the rest is convex, so lines through the cell leave and come back for only one of them.
static bool could_be_wedge(uint32_t signs)
{
    bool dips = false, bumps = false;
    int roots = 0;
    for (int axis = 0; axis < 3; axis++) {
        uint32_t out = leaving(signs, axis), in = entering(signs, axis);
        dips |= out << stride[axis] & in;
        bumps |= in << stride[axis] & out;
        for (uint32_t left = out | in; left; left &= left - 1)
            roots++;
    }
    return !(dips && bumps) && roots > 0 && roots <= MAX_ROOTS;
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

// The sheet may bulge a little between roots that lie within a thickness. Any more room could hide a ledge
// that is higher than the tolerance between two layers of samples.
static zs_slab slab_around(zs_vec3 normal, double height, double thickness)
{
    double reach = ZS_MIN(0.7 * thickness + 0.15, 0.7 * FLATNESS);
    zs_slab slab = {.low = (float)(height - reach), .high = (float)(height + reach)};
    zs_vec3_store(normal, slab.normal);
    return slab;
}

// Finds the slab that holds the cell's roots, if they are flat.
static bool fit_slab(const zs_mesher *mesher, zs_cell cell, const zs_sensor_rays *rays, size_t first,
                     size_t count, zs_slab *slab)
{
    zs_vec3 roots[8 * MAX_ROOTS], outward = {0}, origin = zs_ivec3_real(zs_mesher_point(mesher, cell.origin));
    for (size_t i = 0; i < count; i++) {
        size_t ray = first + i;
        roots[i] = zs_vec3_scale(zs_vec3_sub(zs_rays_root(rays, ray), origin), 1.0 / mesher->step);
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
    *slab = slab_around(normal, (low + high) / 2, high - low);
    return high - low <= FLATNESS;
}

static bool is_flat(const zs_mesher *mesher, const zs_evidence *evidence, const candidate *next,
                    uint32_t signs, const zs_sensor_rays *rays)
{
    float everything = signs ? INFINITY : -INFINITY;
    zs_sheet sheet = {{{.low = everything, .high = everything}}, .count = 1};
    return could_be_flat(signs) &&
           (!next->ray_count ||
            fit_slab(mesher, next->cell, rays, next->first_ray, next->ray_count, sheet.slabs)) &&
           zs_evidence_agrees(evidence, next->cell, &sheet);
}

static bool wedge_agrees(const zs_mesher *mesher, const zs_evidence *evidence, const candidate *next)
{
    zs_sheet sheet = {.count = 2, .convex = next->wedge.convex};
    zs_vec3 through = zs_vec3_sub(zs_ivec3_real(next->wedge.through),
                                  zs_ivec3_real(zs_mesher_point(mesher, next->cell.origin)));
    for (int side = 0; side < 2; side++) {
        zs_vec3 normal = zs_vec3_load(next->wedge.normals[side]);
        sheet.slabs[side] =
            slab_around(normal, zs_vec3_dot(normal, through) / mesher->step, next->thickness[side]);
    }
    return zs_evidence_agrees(evidence, next->cell, &sheet);
}

// Keeps the rays of the creased cells alone.
static void keep_creased(candidate *batch, size_t count, zs_sensor_rays *rays, zs_vec3 *normals)
{
    rays->count = 0;
    for (candidate *next = batch; next < batch + count; next++) {
        for (size_t i = 0; next->creased && i < next->ray_count; i++) {
            if (normals)
                normals[rays->count] = normals[next->first_ray + i];
            zs_rays_copy(rays, next->first_ray + i, rays->count++);
        }
        next->first_ray = rays->count - next->ray_count;
    }
}

static bool fits_wedge(const zs_mesher *mesher, candidate *next, const zs_sensor_rays *rays,
                       const zs_vec3 *normals)
{
    zs_root roots[MAX_ROOTS];
    for (size_t i = 0, ray = next->first_ray; i < next->ray_count; i++, ray++)
        roots[i] = (zs_root){zs_rays_root(rays, ray), normals[ray]};
    return zs_wedge_fit(mesher, next->cell, roots, next->ray_count, &next->wedge, next->thickness);
}

// The creased cells that do hold a wedge are not split.
static void find_wedges(zs_sensor *sensor, const zs_evidence *evidence, candidate *batch, size_t count,
                        zs_sensor_rays *rays)
{
    const zs_mesher *mesher = sensor->mesher;
    keep_creased(batch, count, rays, NULL);
    zs_samples samples;
    samples.count = 0;
    for (size_t i = 0; i < rays->count; i++)
        zs_samples_add(&samples, zs_rays_root(rays, i));
    zs_sensor_gradients(sensor, &samples);
    zs_vec3 normals[ZS_SENSOR_SIZE];
    for (candidate *next = batch; next < batch + count; next++) {
        for (size_t i = 0, ray = next->first_ray; next->creased && i < next->ray_count; i++, ray++)
            next->creased = zs_samples_normal(&samples, ray, zs_rays_direction(rays, ray), mesher->step / 4.0,
                                              &normals[ray]);
        next->creased =
            next->creased && fits_wedge(mesher, next, rays, normals) && wedge_agrees(mesher, evidence, next);
    }

    // Exact roots make a crease between flat faces exact.
    keep_creased(batch, count, rays, normals);
    zs_sensor_bisect(sensor, rays, 1);
    samples.count = 0;
    for (candidate *next = batch; next < batch + count; next++)
        if ((next->creased = next->creased && fits_wedge(mesher, next, rays, normals)))
            zs_wedge_probe(mesher, next->cell, &next->wedge, &samples);
    zs_sensor_values(sensor, &samples);
    const float *value = samples.value;
    for (candidate *next = batch; next < batch + count; next++) {
        for (int i = 0, probed = next->creased ? ZS_WEDGE_PROBES : 0; i < probed; i++)
            next->creased &= (*value++ < 0) == !(i & 1);
        next->split &= !next->creased;
    }
}

// Where the children of a cell that was too sparse are flat together, the cell becomes a leaf after all.
static void join_siblings(const zs_mesher *mesher, const zs_evidence *evidence, const candidate *first,
                          const candidate *end, const zs_sensor_rays *rays)
{
    candidate whole = {.cell = first->cell, .first_ray = first->first_ray};
    whole.cell.size *= 2;
    for (int axis = 0; axis < 3; axis++)
        whole.cell.origin[axis] &= -whole.cell.size;
    bool flat = first->may_join;
    for (const candidate *next = first; next < end; next++) {
        flat &= !next->split;
        whole.ray_count += next->ray_count;
    }
    if (flat && is_flat(mesher, evidence, &whole, (*first->parent)->signs, rays))
        *first->parent = NULL;
}

static size_t after_siblings(const candidate *list, size_t first, size_t count)
{
    size_t end = first;
    while (end < count && list[end].parent == list[first].parent)
        end++;
    return end;
}

// Sets `split` for the cells that are neither flat nor a wedge, or that the evidence contradicts.
static void test_cells(zs_sensor *sensor, const zs_evidence *evidence, candidate *batch,
                       const uint32_t *signs, size_t count)
{
    const zs_mesher *mesher = sensor->mesher;
    zs_sensor_rays rays;
    for (size_t first = 0, end = 0; first < count; first = end) {
        rays.count = 0;
        for (size_t last = first; end < last || (end < count && rays.count + 8 * MAX_ROOTS <= ZS_SENSOR_SIZE);
             end++) {
            last = after_siblings(batch, end, count);
            candidate *next = &batch[end];
            next->creased = !next->split && next->parent && zs_evidence_is_dense(evidence, next->cell) &&
                            could_be_wedge(signs[end]);
            next->split |= !next->creased && !could_be_flat(signs[end]);
            next->first_ray = rays.count;
            if (!next->split)
                add_rays(mesher, next->cell, signs[end], &rays);
            next->ray_count = rays.count - next->first_ray;
        }
        zs_sensor_bisect(sensor, &rays, ZS_MAX(mesher->step / 6, 1));
        for (size_t i = first; i < end; i++) {
            batch[i].split = batch[i].split || !is_flat(mesher, evidence, &batch[i], signs[i], &rays);
            batch[i].creased &= batch[i].split;
        }
        for (size_t i = first, last; i < end; i = last) {
            last = after_siblings(batch, i, end);
            join_siblings(mesher, evidence, batch + i, batch + last, &rays);
        }
        find_wedges(sensor, evidence, batch + first, end - first, &rays);
    }
}

static void consider(zs_sensor *sensor, const zs_evidence *evidence, candidate next, candidates *queue)
{
    zs_need need = zs_evidence_need(evidence, next.cell);
    next.sparse = need == ZS_NEED_SAMPLES;
    next.split = next.sparse || need == ZS_NEED_SPLIT;
    if (need != ZS_NEED_NOTHING)
        zs_sensor_check(sensor, ZS_PUSH(*queue, next));
}

zs_octant *zs_refine_chunk(zs_sensor *sensor, const zs_evidence *evidence, zs_octant_store *store)
{
    zs_octant *top = NULL;
    candidates queue = {0};
    consider(sensor, evidence, (candidate){.cell = evidence->chunk}, &queue);
    for (size_t first = 0, count; first < queue.count && sensor->status == ZS_OK; first += count) {
        zs_cell cells[BATCH];
        uint32_t signs[BATCH];
        for (count = 0; count + 8 <= BATCH && first + count < queue.count;)
            count = after_siblings(queue.items + first, count, queue.count - first);
        for (size_t i = 0; i < count; i++)
            cells[i] = queue.items[first + i].cell;
        zs_sensor_signs(sensor, cells, count, signs);
        test_cells(sensor, evidence, queue.items + first, signs, count);
        for (size_t i = 0; i < count; i++) {
            const candidate *done = &queue.items[first + i];
            if (done->creased)
                zs_sensor_check(sensor, zs_octant_add_wedge(store, *done->parent, done->child, &done->wedge));
            if (!done->split)
                continue;
            zs_octant **link = done->parent ? &(*done->parent)->child[done->child] : &top;
            candidate part = {.parent = link, .may_join = done->sparse};
            *link = zs_octant_create(store, signs[i]);
            for (; zs_sensor_check(sensor, *link) && part.child < 8 && cells[i].size > 2 * ZS_SAMPLE_PITCH;
                 part.child++) {
                part.cell = zs_cell_eighth(cells[i], part.child);
                consider(sensor, evidence, part, &queue);
            }
        }
    }
    free(queue.items);
    return top;
}

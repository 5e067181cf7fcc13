// The first mesh of a piece. Each leaf's loop becomes a cone, whose apex sees all of the loop once. A leaf is
// convex, so the cone cannot cross itself or leave the leaf. Only the smallest leaves have several loops, and
// planes separate those. So the mesh is closed, manifold and free of intersections whatever the field does.
#include "mesh/piece.h"
#include "mesh/topology.h"

// A patch with an apex of its own.
typedef struct cone {
    zs_cell leaf;
    uint32_t vertex, first_face, face_count;
} cone;

typedef struct contour {
    zs_sensor *sensor;
    zs_piece *piece;
    zs_index numbers;
    ZS_ARRAY(zs_crossing) crossings; // for each vertex; an apex has no length
    ZS_ARRAY(cone) cones;
} contour;

// A vertex of the loop serves as the apex if it shares a side with none but its two neighbours. Or -1.
static int choose_apex(zs_cell leaf, const zs_crossing *loop, int count)
{
    unsigned sides[ZS_MAX_CROSSINGS], all = ~0u;
    for (int i = 0; i < count; i++)
        all &= sides[i] = zs_crossing_sides(leaf, &loop[i]);
    for (int apex = 0; apex < count && !all; apex++) {
        unsigned others = 0;
        for (int i = apex + 2; i < apex + count - 1; i++)
            others |= sides[i < count ? i : i - count];
        if (!(others & sides[apex]))
            return apex;
    }
    return -1;
}

static bool add_patch(contour *work, zs_cell leaf, const zs_crossing *loop, int count)
{
    zs_piece *piece = work->piece;
    if (!ZS_RESERVE(work->crossings, work->crossings.count + ZS_MAX_CROSSINGS + 1) ||
        !ZS_RESERVE(piece->faces, piece->faces.count + ZS_MAX_CROSSINGS))
        return false;
    uint32_t vertices[ZS_MAX_CROSSINGS], fresh = (uint32_t)work->crossings.count;
    for (int i = 0; i < count; i++) {
        vertices[i] = zs_index_add(&work->numbers, zs_crossing_key(&loop[i]), fresh);
        if (vertices[i] == ZS_NONE)
            return false;
        if (vertices[i] == fresh)
            work->crossings.items[fresh++] = loop[i];
    }
    int apex = choose_apex(leaf, loop, count);
    uint32_t top = apex < 0 ? fresh : vertices[apex];
    if (apex < 0) {
        work->crossings.items[fresh++] = (zs_crossing){0};
        if (!ZS_PUSH(work->cones, (cone){leaf, top, (uint32_t)piece->faces.count, (uint32_t)count}))
            return false;
    }
    work->crossings.count = fresh;
    for (int i = 0, before = count - 1; i < count; before = i++)
        if (i != apex && before != apex)
            piece->faces.items[piece->faces.count++] = (zs_face){{top, vertices[before], vertices[i]}};
    return true;
}

static bool add_leaf(void *user, zs_cell leaf, const zs_loops *loops)
{
    for (int loop = 0, first = 0; loop < loops->count; first = loops->ends[loop++])
        if (!add_patch(user, leaf, loops->crossings + first, loops->ends[loop] - first))
            return false;
    return true;
}

// The gradient is the normal only if the value really passes through zero here, the way that the ray runs.
static bool take_normal(const zs_mesher *mesher, const zs_samples *samples, size_t i, zs_vec3 along,
                        zs_vec3 *normal)
{
    zs_vec3 slope = zs_samples_slope(samples, i);
    double steepness = zs_vec3_length(slope);
    if (!(steepness > 0 && steepness < INFINITY && zs_vec3_dot(slope, along) > -1e-3 * steepness &&
          fabsf(samples->value[i]) <= steepness * (8 + mesher->tolerance / 64)))
        return false;
    *normal = zs_vec3_scale(slope, 1 / steepness);
    return true;
}

static zs_vec3 ray_direction(const zs_sensor_rays *rays, size_t i)
{
    return zs_vec3_make(rays->along[0][i], rays->along[1][i], rays->along[2][i]);
}

// Keeps in `open` the rays that get no normal from the gradient at `distances`, and returns how many.
static size_t read_normals(zs_sensor *sensor, const zs_sensor_rays *rays, int32_t beyond, size_t *open,
                           size_t count, zs_vec3 *normals)
{
    zs_samples samples;
    samples.count = 0;
    for (size_t i = 0; i < count; i++)
        zs_samples_add(&samples, zs_rays_point(rays, open[i], rays->outside[open[i]] + beyond));
    zs_sensor_gradients(sensor, &samples);
    size_t left = 0;
    for (size_t i = 0; i < count; i++)
        if (!take_normal(sensor->mesher, &samples, i, ray_direction(rays, open[i]), &normals[open[i]]))
            open[left++] = open[i];
    return left;
}

// Where the value jumps on both sides, the normal comes from the roots of four rays beside the first. They
// must lie in one plane with it.
static void feel_normals(zs_sensor *sensor, const zs_sensor_rays *rays, const zs_crossing *crossings,
                         const size_t *open, size_t count, zs_vec3 *normals)
{
    int32_t apart = sensor->mesher->step / 2, reach = 8 * apart;
    for (size_t first = 0; first < count; first += ZS_SENSOR_SIZE / 4) {
        size_t batch = ZS_MIN(count - first, ZS_SENSOR_SIZE / 4);
        zs_sensor_rays beside;
        beside.count = 0;
        for (size_t i = 0; i < 4 * batch; i++) {
            size_t ray = open[first + i / 4];
            int axis = crossings[ray].axis;
            zs_ivec3 start = zs_ivec3_round(zs_rays_point(rays, ray, rays->outside[ray]));
            start.at[axis] -= reach;
            start.at[(axis + (i & 2 ? 2 : 1)) % 3] += i & 1 ? apart : -apart;
            zs_rays_add(&beside, start, axis, 2 * reach, crossings[ray].starts_inside);
        }
        zs_sensor_bisect(sensor, &beside, 1);
        for (size_t i = 0; i < batch; i++) {
            size_t ray = open[first + i], axis = crossings[ray].axis;
            zs_vec3 normal = ray_direction(rays, ray);
            bool planar = true;
            for (size_t k = 0; k < 2; k++) {
                const int32_t *pair = &beside.outside[4 * i + 2 * k];
                planar &=
                    abs(pair[0] + pair[1] - 2 * reach) <= 4 + apart / 8 && abs(pair[0] - reach) < reach - 2;
                normal.at[(k + 1 + axis) % 3] = (pair[0] - pair[1]) / (2.0 * apart);
            }
            normals[ray] = planar ? zs_vec3_normalize(normal) : (zs_vec3){0};
        }
    }
}

static void place_vertices(contour *work, size_t first, size_t count)
{
    const zs_mesher *mesher = work->sensor->mesher;
    const zs_crossing *crossings = work->crossings.items + first;
    zs_vec3 normals[ZS_SENSOR_SIZE] = {0};
    zs_sensor_rays rays;
    size_t open[ZS_SENSOR_SIZE], open_count = 0;
    rays.count = 0;
    for (size_t i = 0; i < count; i++) {
        zs_rays_add_crossing(&rays, mesher, &crossings[i]);
        if (crossings[i].length)
            open[open_count++] = i;
    }
    zs_sensor_bisect(work->sensor, &rays, 1);
    open_count = read_normals(work->sensor, &rays, -1, open, open_count, normals);
    open_count = read_normals(work->sensor, &rays, 1, open, open_count, normals);
    feel_normals(work->sensor, &rays, crossings, open, open_count, normals);

    // Vertices keep clear of the lattice's points, so that no two coincide and each face has area.
    int32_t margin = ZS_MIN(ZS_MAX(mesher->step / 256, 2), 16);
    for (size_t i = 0; i < count; i++) {
        zs_vec3 root = zs_rays_point(&rays, i, rays.outside[i]);
        int32_t clear = ZS_MIN(ZS_MAX(rays.outside[i], margin), crossings[i].length * mesher->step - margin);
        work->piece->points.items[first + i] = zs_ivec3_round(zs_rays_point(&rays, i, clear));
        zs_vertex *vertex = &work->piece->vertices.items[first + i];
        *vertex =
            (zs_vertex){.planes = zs_quadric_of_plane(normals[i], root), .anchor = zs_ivec3_round(root)};
        zs_vec3_store(normals[i], vertex->facing);
        zs_vertex_reopen(vertex);
    }
}

static void place_apex(const zs_mesher *mesher, zs_piece *piece, const cone *apex)
{
    zs_vec3 sum = {0};
    for (uint32_t i = 0; i < apex->face_count; i++)
        sum = zs_vec3_add(sum,
                          zs_ivec3_real(piece->points.items[piece->faces.items[apex->first_face + i].at[1]]));
    zs_ivec3 point = zs_ivec3_round(zs_vec3_scale(sum, 1.0 / apex->face_count));
    zs_span inner = zs_span_widen(zs_mesher_span(mesher, apex->leaf), -1);
    for (int axis = 0; axis < 3; axis++)
        point.at[axis] = ZS_MIN(ZS_MAX(point.at[axis], inner.min.at[axis]), inner.max.at[axis]);
    piece->points.items[apex->vertex] = piece->vertices.items[apex->vertex].anchor = point;
}

void zs_contour(zs_sensor *sensor, const zs_octree *tree, zs_cell cell, zs_piece *piece)
{
    contour work = {.sensor = sensor, .piece = piece};
    zs_sensor_check(sensor, zs_octree_trace(tree, cell, add_leaf, &work));
    free(work.numbers.slots);
    size_t count = work.crossings.count;
    if (count && zs_sensor_check(sensor, zs_piece_reserve(piece, count, piece->faces.count))) {
        zs_sensor_confine(sensor, zs_span_widen(piece->span, 4 * sensor->mesher->step));
        piece->points.count = piece->vertices.count = count;
        piece->witnesses.count = piece->faces.count;
        memset(piece->witnesses.items, 0, piece->faces.count * sizeof(zs_witness));
        for (size_t first = 0; first < count; first += ZS_SENSOR_SIZE)
            place_vertices(&work, first, ZS_MIN(count - first, ZS_SENSOR_SIZE));
        for (size_t i = 0; i < work.cones.count; i++)
            place_apex(sensor->mesher, piece, &work.cones.items[i]);
    }
    free(work.crossings.items);
    free(work.cones.items);
}

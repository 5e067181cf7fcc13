// The first mesh of a piece. Each leaf's loop becomes a cone, whose apex sees all of the loop once. A leaf is
// convex, so the cone cannot cross itself or leave the leaf. Only the smallest leaves have several loops, and
// planes separate those. So the mesh is closed, manifold and free of intersections whatever the field does.
#include "mesh/piece.h"
#include "mesh/topology.h"
#include "mesh/wedge.h"

enum { MAX_RIM = 2 * ZS_MAX_CROSSINGS };

// A patch with an apex of its own.
typedef struct cone {
    zs_cell leaf;
    uint32_t vertex, first_face, face_count;
    bool creased;
    zs_ivec3 on_crease;
} cone;

// A vertex on a crease, and two on either side of it.
typedef struct bend {
    uint32_t vertex, beside[2];
    zs_ivec3 at;
} bend;

typedef struct contour {
    zs_sensor *sensor;
    const zs_octree *tree;
    zs_piece *piece;
    zs_index numbers;
    ZS_ARRAY(zs_crossing) crossings; // for each vertex; an apex or a bend has no length
    ZS_ARRAY(cone) cones;
    ZS_ARRAY(bend) bends;
} contour;

// The vertices of a loop, and the sides of the leaf that each lies on.
typedef struct rim {
    uint32_t vertices[MAX_RIM];
    unsigned sides[MAX_RIM];
    int count;
} rim;

static bool is_bend(const contour *work, uint32_t vertex)
{
    return !work->crossings.items[vertex].length;
}

// A vertex of the loop serves as the apex if it shares a side with none but its two neighbours. Or -1.
static int choose_apex(const contour *work, const rim *loop, bool creased)
{
    unsigned all = ~0u;
    for (int i = 0; i < loop->count; i++)
        all &= loop->sides[i];
    for (int apex = 0; apex < loop->count && !all; apex++) {
        if (creased && !is_bend(work, loop->vertices[apex]))
            continue;
        unsigned others = 0;
        for (int i = apex + 2; i < apex + loop->count - 1; i++)
            others |= loop->sides[i < loop->count ? i : i - loop->count];
        if (!(others & loop->sides[apex]))
            return apex;
    }
    return -1;
}

// There is room for the crossing. ZS_NONE when memory runs out.
static uint32_t number_of(contour *work, uint64_t key, const zs_crossing *crossing)
{
    uint32_t fresh = (uint32_t)work->crossings.count, number = zs_index_add(&work->numbers, key, fresh);
    work->crossings.items[fresh] = *crossing;
    work->crossings.count += number == fresh;
    return number;
}

static bool extend(rim *loop, uint32_t vertex, unsigned sides)
{
    loop->vertices[loop->count] = vertex;
    loop->sides[loop->count++] = sides;
    return vertex != ZS_NONE;
}

static bool add_bend(contour *work, zs_ivec3 at, const zs_crossing *next, unsigned sides, rim *loop)
{
    uint32_t before = loop->vertices[loop->count - 1], after = number_of(work, zs_crossing_key(next), next);
    bend made = {(uint32_t)work->crossings.count, {before, after}, at};
    uint32_t vertex = number_of(work, zs_point_key(work->sensor->mesher, at), &(zs_crossing){0});
    return after != ZS_NONE && extend(loop, vertex, sides) &&
           (vertex != made.vertex || ZS_PUSH(work->bends, made));
}

static bool find_rim(contour *work, zs_cell leaf, const zs_crossing *crossings, int count,
                     const zs_patch *patch, rim *loop)
{
    loop->count = 0;
    for (int i = 0; i < count; i++) {
        const zs_crossing *own = &crossings[i], *next = &crossings[i + 1 < count ? i + 1 : 0];
        unsigned sides = zs_crossing_sides(leaf, own);
        if (!extend(loop, number_of(work, zs_crossing_key(own), own), sides) ||
            (patch->bent >> i & 1 &&
             !add_bend(work, patch->bends[i], next, sides & zs_crossing_sides(leaf, next), loop)))
            return false;
    }
    return true;
}

static bool add_patch(contour *work, zs_cell leaf, const zs_crossing *crossings, int count,
                      const zs_patch *patch)
{
    zs_piece *piece = work->piece;
    rim loop;
    if (!ZS_RESERVE(work->crossings, work->crossings.count + MAX_RIM + 1) ||
        !ZS_RESERVE(piece->faces, piece->faces.count + MAX_RIM) ||
        !find_rim(work, leaf, crossings, count, patch, &loop))
        return false;
    int apex = choose_apex(work, &loop, patch->creased);
    uint32_t top = apex < 0 ? (uint32_t)work->crossings.count : loop.vertices[apex];
    if (apex < 0) {
        work->crossings.items[work->crossings.count++] = (zs_crossing){0};
        cone made = {leaf,           top,        (uint32_t)piece->faces.count, (uint32_t)loop.count,
                     patch->creased, patch->apex};
        if (!ZS_PUSH(work->cones, made))
            return false;
    }
    for (int i = 0, before = loop.count - 1; i < loop.count; before = i++)
        if (i != apex && before != apex)
            piece->faces.items[piece->faces.count++] =
                (zs_face){{top, loop.vertices[before], loop.vertices[i]}};
    return true;
}

static bool add_leaf(void *user, zs_cell leaf, const zs_loops *loops)
{
    contour *work = user;
    zs_patch patch;
    patch.bent = patch.creased = false;
    patch.apex = (zs_ivec3){0};
    if (loops->wedge)
        zs_wedge_patch(work->sensor->mesher, work->tree, leaf, loops, &patch);
    for (int loop = 0, first = 0; loop < loops->count; first = loops->ends[loop++])
        if (!add_patch(work, leaf, loops->crossings + first, loops->ends[loop] - first, &patch))
            return false;
    return true;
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
        if (!zs_samples_normal(&samples, i, zs_rays_direction(rays, open[i]),
                               8 + sensor->mesher->tolerance / 64, &normals[open[i]]))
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
            zs_vec3 normal = zs_rays_direction(rays, ray);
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

    int32_t margin = zs_mesher_clearance(mesher);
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

static void place_bend(zs_piece *piece, const bend *placed)
{
    zs_vertex *vertex = &piece->vertices.items[placed->vertex];
    piece->points.items[placed->vertex] = vertex->anchor = placed->at;
    for (int k = 0; k < 2; k++)
        zs_vertex_absorb(vertex, &piece->vertices.items[placed->beside[k]]);
}

static void place_apex(const zs_mesher *mesher, zs_piece *piece, const cone *apex)
{
    zs_vec3 sum = {0};
    for (uint32_t i = 0; i < apex->face_count; i++)
        sum = zs_vec3_add(sum,
                          zs_ivec3_real(piece->points.items[piece->faces.items[apex->first_face + i].at[1]]));
    zs_ivec3 point =
        apex->creased ? apex->on_crease : zs_ivec3_round(zs_vec3_scale(sum, 1.0 / apex->face_count));
    zs_span inner = zs_span_widen(zs_mesher_span(mesher, apex->leaf), -1);
    for (int axis = 0; axis < 3; axis++)
        point.at[axis] = ZS_MIN(ZS_MAX(point.at[axis], inner.min.at[axis]), inner.max.at[axis]);
    piece->points.items[apex->vertex] = piece->vertices.items[apex->vertex].anchor = point;
}

static void mark_guarded(const zs_mesher *mesher, zs_piece *piece)
{
    for (size_t i = 0; i < mesher->guards.count; i++) {
        zs_ivec3 guard = mesher->guards.items[i];
        zs_span span = zs_span_widen((zs_span){guard, guard}, ZS_GUARD_REACH * mesher->step);
        for (size_t vertex = 0; zs_spans_meet(&span, &piece->span) && vertex < piece->points.count; vertex++)
            piece->vertices.items[vertex].guarded |= zs_span_surrounds(&span, piece->points.items[vertex]);
    }
}

void zs_contour(zs_sensor *sensor, const zs_octree *tree, zs_cell cell, zs_piece *piece)
{
    contour work = {.sensor = sensor, .tree = tree, .piece = piece};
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
        for (size_t i = 0; i < work.bends.count; i++)
            place_bend(piece, &work.bends.items[i]);
        for (size_t i = 0; i < work.cones.count; i++)
            place_apex(sensor->mesher, piece, &work.cones.items[i]);
        mark_guarded(sensor->mesher, piece);
    }
    free(work.crossings.items);
    free(work.cones.items);
    free(work.bends.items);
}

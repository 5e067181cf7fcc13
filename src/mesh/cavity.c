#include "mesh/cavity.h"

#include "base/error.h"

enum { MAX_NODES = 24 << 20 };

typedef struct sounding {
    const zs_mesher *mesher;
    zs_bvh bvh;
    zs_cavity *cavity;
} sounding;

typedef ZS_ARRAY(uint32_t) node_list;

static zs_vec3 node_point(const zs_cavity *cavity, size_t node)
{
    size_t row = node / (size_t)cavity->size[0], layer = row / (size_t)cavity->size[1];
    zs_vec3 index = zs_vec3_make((double)(node % (size_t)cavity->size[0]),
                                 (double)(row % (size_t)cavity->size[1]), (double)layer);
    return zs_vec3_move(cavity->origin, index, cavity->pitch);
}

static double distance_to_mesh(const sounding *work, zs_vec3 point, double limit, uint32_t *nearest)
{
    const zs_piece *outer = &work->cavity->outer;
    return zs_bvh_distance(&work->bvh, outer->points.items, outer->faces.items, point, limit, nearest);
}

// Fills 4 by 4 by 4 nodes.
static void sound_block(const sounding *work, zs_sensor *sensor, int32_t x, int32_t y, int32_t z)
{
    zs_cavity *cavity = work->cavity;
    double band = ZS_CAVITY_BAND * cavity->pitch, radius = 2.6 * cavity->pitch;
    zs_samples samples;
    size_t nodes[ZS_BATCH];
    samples.count = 0;
    for (int i = 0; i < ZS_BATCH; i++) {
        int32_t at[3] = {x + (i & 3), y + (i >> 2 & 3), z + (i >> 4)};
        nodes[i] = zs_cavity_node(cavity, at[0], at[1], at[2]);
        zs_samples_add(&samples,
                       zs_vec3_move(cavity->origin, zs_vec3_make(at[0], at[1], at[2]), cavity->pitch));
    }
    zs_sensor_values(sensor, &samples);
    uint64_t inside = zs_below_zero(samples.value);
    zs_vec3 middle =
        zs_vec3_scale(zs_vec3_add(zs_samples_point(&samples, 0), zs_samples_point(&samples, 63)), 0.5);
    double deepest = cavity->wall + band;
    uint32_t nearest = ZS_NONE;
    bool dry = !inside && cavity->wall > band;
    double center = dry ? 0 : distance_to_mesh(work, middle, deepest + radius, &nearest);
    for (size_t i = 0; i < ZS_BATCH; i++) {
        zs_vec3 point = zs_samples_point(&samples, i);
        double distance = center;
        bool exact = !dry && nearest != ZS_NONE && center + radius > cavity->wall - band;
        if (exact)
            distance = distance_to_mesh(work, point, zs_vec3_length(zs_cavity_offset(cavity, nearest, point)),
                                        &nearest);
        cavity->nearest[nodes[i]] = exact ? nearest : ZS_NONE;
        double depth = (inside >> i & 1 ? distance : -distance) - cavity->wall;
        cavity->depths[nodes[i]] = (float)ZS_MIN(ZS_MAX(depth, -band), band);
    }
}

static zs_status sound_row(void *user, size_t index, int thread, zs_worker *worker, zs_error *error)
{
    (void)thread;
    const sounding *work = user;
    const int32_t *size = work->cavity->size;
    zs_sensor sensor = zs_sensor_make(work->mesher, worker, error);
    for (int32_t x = 0; x < size[0]; x += 4)
        sound_block(work, &sensor, x, (int32_t)index % (size[1] / 4) * 4, (int32_t)index / (size[1] / 4) * 4);
    return zs_sensor_finish(&sensor);
}

// Lists the nodes of the room that holds `first`. The outermost nodes are never in one.
static bool flood(const zs_cavity *cavity, size_t first, uint8_t *seen, node_list *room)
{
    size_t strides[3] = {1, zs_cavity_node(cavity, 0, 1, 0), zs_cavity_node(cavity, 0, 0, 1)};
    room->count = 0;
    seen[first] = 1;
    bool done = ZS_PUSH(*room, (uint32_t)first);
    for (size_t i = 0; done && i < room->count; i++)
        for (int side = 0; done && side < 6; side++) {
            size_t next = side & 1 ? room->items[i] + strides[side / 2] : room->items[i] - strides[side / 2];
            if (!seen[next] && cavity->depths[next] > 0) {
                seen[next] = 1;
                done = ZS_PUSH(*room, (uint32_t)next);
            }
        }
    return done;
}

// A low node that is about `distance` from `from`, seen from above. `weight` says how much that matters.
static zs_vec3 choose_node(const zs_cavity *cavity, const node_list *room, zs_vec3 from, double distance,
                           double weight)
{
    zs_vec3 best = from;
    double least = INFINITY;
    for (size_t i = 0; i < room->count; i++) {
        zs_vec3 point = node_point(cavity, room->items[i]);
        double score = point.y + weight * fabs(hypot(point.x - from.x, point.z - from.z) - distance);
        if (score < least) {
            least = score;
            best = point;
        }
    }
    return best;
}

// One hole at the room's lowest point lets liquid out, and a second beside it lets air in.
static bool drill(const sounding *work, const node_list *room)
{
    zs_cavity *cavity = work->cavity;
    zs_vec3 center = {0};
    for (size_t i = 0; i < room->count; i++)
        center = zs_vec3_move(center, node_point(cavity, room->items[i]), 1 / (double)room->count);
    zs_vec3 holes[2] = {choose_node(cavity, room, center, 0, 1e-3)};
    holes[1] = choose_node(cavity, room, holes[0], 5 * cavity->drain_radius, 4);
    int count = zs_vec3_length(zs_vec3_sub(holes[1], holes[0])) > 3 * cavity->drain_radius ? 2 : 1;
    for (int i = 0; i < count; i++) {
        uint32_t nearest = 0;
        distance_to_mesh(work, holes[i], 2 * ZS_GRID_LIMIT, &nearest);
        zs_drain drain = {holes[i], zs_vec3_sub(holes[i], zs_cavity_offset(cavity, nearest, holes[i]))};
        if (!ZS_PUSH(cavity->drains, drain))
            return false;
    }
    return true;
}

// Between nodes there may be pockets that no node shows, and so no drain reaches. Only cells beside a room
// get exact depths.
static void forget_pockets(zs_cavity *cavity, size_t count)
{
    const size_t row = zs_cavity_node(cavity, 0, 1, 0), layer = zs_cavity_node(cavity, 0, 0, 1);
    for (size_t node = 0; node < count; node++) {
        if (cavity->nearest[node] == ZS_NONE || cavity->depths[node] > 0)
            continue;
        bool beside = false;
        for (size_t i = 0; i < 125 && !beside && cavity->depths[node] > -3 * cavity->pitch; i++) {
            size_t other = node + i % 5 + i / 5 % 5 * row + i / 25 * layer - 2 * (1 + row + layer);
            beside = other < count && cavity->depths[other] > 0;
        }
        cavity->nearest[node] = beside ? cavity->nearest[node] : ZS_NONE;
    }
}

// Fills the rooms that are smaller than a cube of the wall's thickness, and drains the others.
static bool furnish(const sounding *work, size_t count)
{
    zs_cavity *cavity = work->cavity;
    uint8_t *seen = calloc(count, 1);
    node_list room = {0};
    bool done = seen;
    for (size_t node = 0; done && node < count; node++) {
        if (seen[node] || cavity->depths[node] <= 0)
            continue;
        done = flood(cavity, node, seen, &room);
        bool small = (double)room.count < ZS_MAX(pow(cavity->wall / cavity->pitch, 3), 8);
        for (size_t i = 0; small && i < room.count; i++)
            cavity->depths[room.items[i]] = (float)(-2 * cavity->tolerance);
        cavity->rooms += !small;
        if (done && !small && cavity->drain_radius > 0)
            done = drill(work, &room);
    }
    forget_pockets(cavity, count);
    free(seen);
    free(room.items);
    return done;
}

zs_status zs_cavity_create(const zs_mesher *mesher, zs_piece *outer, double wall, double drain_radius,
                           zs_cavity *cavity, zs_error *error)
{
    zs_span span = zs_piece_extent(outer);
    zs_vec3 size = zs_span_size(&span);
    // At this pitch, the faces nearest to a cell's corners give the depth within it to well under the
    // tolerance.
    *cavity = (zs_cavity){.outer = *outer,
                          .wall = wall,
                          .pitch = sqrt(2 * mesher->tolerance * wall),
                          .tolerance = mesher->tolerance,
                          .drain_radius = drain_radius};
    *outer = (zs_piece){0};
    outer = &cavity->outer;
    size_t count;
    for (;; cavity->pitch *= 1.1) {
        for (int axis = 0; axis < 3; axis++)
            cavity->size[axis] = ((int32_t)(size.at[axis] / cavity->pitch) / 4 + 2) * 4;
        count = zs_cavity_node(cavity, 0, 0, cavity->size[2]);
        if (count <= MAX_NODES)
            break;
    }
    cavity->origin = zs_vec3_move(zs_ivec3_real(span.min), zs_vec3_make(1, 1, 1), -1.5 * cavity->pitch);
    cavity->depths = malloc(count * sizeof *cavity->depths);
    cavity->nearest = malloc(count * sizeof *cavity->nearest);
    sounding work = {.mesher = mesher, .cavity = cavity};
    zs_status status =
        cavity->depths && cavity->nearest &&
                zs_bvh_build(&work.bvh, outer->points.items, outer->faces.items, outer->faces.count)
            ? zs_context_run(mesher->context, "hollowing", count / (size_t)cavity->size[0] / 16, sound_row,
                             &work, error)
            : zs_fail_memory(error);
    for (int32_t z = 0; status == ZS_OK && z < cavity->size[2]; z++)
        for (int32_t y = 0; y < cavity->size[1]; y++) {
            bool rim = y == 0 || z == 0 || y == cavity->size[1] - 1 || z == cavity->size[2] - 1;
            for (int32_t x = 0; x < cavity->size[0]; x += rim ? 1 : cavity->size[0] - 1)
                cavity->depths[zs_cavity_node(cavity, x, y, z)] = (float)(-ZS_CAVITY_BAND * cavity->pitch);
        }
    if (status == ZS_OK && !furnish(&work, count))
        status = zs_fail_memory(error);
    zs_bvh_free(&work.bvh);
    return status;
}

void zs_cavity_free(zs_cavity *cavity)
{
    zs_piece_free(&cavity->outer);
    free(cavity->depths);
    free(cavity->nearest);
    free(cavity->drains.items);
    *cavity = (zs_cavity){0};
}

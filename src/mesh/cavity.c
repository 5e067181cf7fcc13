#include "mesh/cavity.h"

#include "base/error.h"

enum { MAX_NODES = 24 << 20, BAND = 3 }; // depths are exact within so many pitches of the wall

typedef struct sounding {
    const zs_mesher *mesher;
    const zs_piece *outer;
    zs_bvh bvh;
    double wall;
    zs_cavity *cavity;
} sounding;

typedef ZS_ARRAY(uint32_t) node_list;

static size_t node_at(const zs_cavity *cavity, int32_t x, int32_t y, int32_t z)
{
    return (size_t)x + (size_t)cavity->size[0] * ((size_t)y + (size_t)cavity->size[1] * (size_t)z);
}

static zs_vec3 node_point(const zs_cavity *cavity, size_t node)
{
    size_t row = node / (size_t)cavity->size[0], layer = row / (size_t)cavity->size[1];
    zs_vec3 index = zs_vec3_make((double)(node % (size_t)cavity->size[0]),
                                 (double)(row % (size_t)cavity->size[1]), (double)layer);
    return zs_vec3_move(cavity->origin, index, cavity->pitch);
}

static double distance_to_mesh(const sounding *work, zs_vec3 point, double limit, zs_vec3 *nearest)
{
    return zs_bvh_distance(&work->bvh, work->outer->points.items, work->outer->faces.items, point, limit,
                           nearest);
}

// Fills 4 by 4 by 4 nodes.
static void sound_block(const sounding *work, zs_sensor *sensor, int32_t x, int32_t y, int32_t z)
{
    zs_cavity *cavity = work->cavity;
    double band = BAND * cavity->pitch, radius = 2.6 * cavity->pitch;
    zs_samples samples;
    size_t nodes[ZS_BATCH];
    samples.count = 0;
    for (int i = 0; i < ZS_BATCH; i++) {
        int32_t at[3] = {x + (i & 3), y + (i >> 2 & 3), z + (i >> 4)};
        nodes[i] = node_at(cavity, at[0], at[1], at[2]);
        zs_samples_add(&samples,
                       zs_vec3_move(cavity->origin, zs_vec3_make(at[0], at[1], at[2]), cavity->pitch));
    }
    zs_sensor_values(sensor, &samples);
    uint64_t inside = zs_below_zero(samples.value);
    zs_vec3 middle =
        zs_vec3_scale(zs_vec3_add(zs_samples_point(&samples, 0), zs_samples_point(&samples, 63)), 0.5);
    double deepest = work->wall + band;
    zs_vec3 nearest = middle;
    bool dry = !inside && work->wall > band;
    double center = dry ? 0 : distance_to_mesh(work, middle, deepest + radius, &nearest);
    for (size_t i = 0; i < ZS_BATCH; i++) {
        zs_vec3 point = zs_samples_point(&samples, i);
        double distance = center;
        if (!dry && center < deepest + radius && center + radius > work->wall - band)
            distance = distance_to_mesh(work, point, zs_vec3_length(zs_vec3_sub(point, nearest)), &nearest);
        double depth = (inside >> i & 1 ? distance : -distance) - work->wall;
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
    size_t strides[3] = {1, node_at(cavity, 0, 1, 0), node_at(cavity, 0, 0, 1)};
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
        zs_drain drain = {holes[i], holes[i]};
        distance_to_mesh(work, holes[i], 2 * (work->wall + BAND * cavity->pitch), &drain.outer);
        if (!ZS_PUSH(cavity->drains, drain))
            return false;
    }
    return true;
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
        bool small = (double)room.count < ZS_MAX(pow(work->wall / cavity->pitch, 3), 8);
        for (size_t i = 0; small && i < room.count; i++)
            cavity->depths[room.items[i]] = (float)-cavity->pitch;
        cavity->rooms += !small;
        if (done && !small && cavity->drain_radius > 0)
            done = drill(work, &room);
    }
    free(seen);
    free(room.items);
    return done;
}

zs_status zs_cavity_create(const zs_mesher *mesher, const zs_piece *outer, double wall, double drain_radius,
                           zs_cavity *cavity, zs_error *error)
{
    zs_span span = zs_piece_extent(outer);
    zs_vec3 size = zs_span_size(&span);
    // Interpolation over this pitch errs by half the tolerance where the wall turns around a sharp edge.
    *cavity = (zs_cavity){.pitch = sqrt(2 * mesher->tolerance * wall), .drain_radius = drain_radius};
    size_t count;
    for (;; cavity->pitch *= 1.1) {
        for (int axis = 0; axis < 3; axis++)
            cavity->size[axis] = ((int32_t)(size.at[axis] / cavity->pitch) / 4 + 2) * 4;
        count = node_at(cavity, 0, 0, cavity->size[2]);
        if (count <= MAX_NODES)
            break;
    }
    cavity->origin = zs_vec3_move(zs_ivec3_real(span.min), zs_vec3_make(1, 1, 1), -1.5 * cavity->pitch);
    cavity->depths = malloc(count * sizeof *cavity->depths);
    sounding work = {.mesher = mesher, .outer = outer, .wall = wall, .cavity = cavity};
    zs_status status =
        cavity->depths && zs_bvh_build(&work.bvh, outer->points.items, outer->faces.items, outer->faces.count)
            ? zs_context_run(mesher->context, "hollowing", count / (size_t)cavity->size[0] / 16, sound_row,
                             &work, error)
            : zs_fail_memory(error);
    for (int32_t z = 0; status == ZS_OK && z < cavity->size[2]; z++)
        for (int32_t y = 0; y < cavity->size[1]; y++) {
            bool rim = y == 0 || z == 0 || y == cavity->size[1] - 1 || z == cavity->size[2] - 1;
            for (int32_t x = 0; x < cavity->size[0]; x += rim ? 1 : cavity->size[0] - 1)
                cavity->depths[node_at(cavity, x, y, z)] = (float)(-BAND * cavity->pitch);
        }
    if (status == ZS_OK && !furnish(&work, count))
        status = zs_fail_memory(error);
    zs_bvh_free(&work.bvh);
    return status;
}

void zs_cavity_free(zs_cavity *cavity)
{
    free(cavity->depths);
    free(cavity->drains.items);
    *cavity = (zs_cavity){0};
}

// From the drain's axis to the point.
static zs_vec3 off_axis(const zs_drain *drain, zs_vec3 point)
{
    zs_vec3 axis = zs_vec3_sub(drain->outer, drain->inner), offset = zs_vec3_sub(point, drain->inner);
    double along = zs_vec3_dot(offset, axis) / zs_vec3_dot(axis, axis);
    return zs_vec3_move(offset, axis, along > 0 ? -ZS_MIN(along, 1) : 0);
}

// The cell of the lattice that holds a coordinate, and how far into it that lies.
static int32_t locate(const zs_cavity *cavity, int axis, double coordinate, double *share)
{
    double index = (coordinate - cavity->origin.at[axis]) / cavity->pitch;
    index = index > 0 ? ZS_MIN(index, cavity->size[axis] - 1.001) : 0;
    *share = index - (int32_t)index;
    return (int32_t)index;
}

zs_cavity_part zs_cavity_within(const zs_cavity *cavity, zs_span span)
{
    zs_vec3 size = zs_span_size(&span), middle = zs_vec3_move(zs_ivec3_real(span.min), size, 0.5);
    bool drained = false, wall = false, room = false;
    for (size_t i = 0; i < cavity->drains.count; i++) {
        double gap = zs_vec3_length(off_axis(&cavity->drains.items[i], middle)) - cavity->drain_radius;
        if (gap < -zs_vec3_length(size) / 2 - 2)
            return ZS_CAVITY_ALL;
        drained |= gap < zs_vec3_length(size) / 2 + 2;
    }
    int32_t first[3], last[3];
    for (int axis = 0; axis < 3; axis++) {
        double unused;
        first[axis] = locate(cavity, axis, span.min.at[axis], &unused);
        last[axis] = locate(cavity, axis, span.max.at[axis], &unused) + 1;
    }
    for (int32_t z = first[2]; z <= last[2] && !(wall && room); z++)
        for (int32_t y = first[1]; y <= last[1]; y++)
            for (int32_t x = first[0]; x <= last[0]; x++) {
                float depth = cavity->depths[node_at(cavity, x, y, z)];
                wall |= depth < 1;
                room |= depth > -1;
            }
    return !wall ? ZS_CAVITY_ALL : drained ? ZS_CAVITY_DRAIN : room ? ZS_CAVITY_LINING : ZS_CAVITY_NONE;
}

static double depth_at(const zs_cavity *cavity, zs_vec3 point, zs_vec3 *slope)
{
    double u, v, w, rows[4], steps[4];
    const float *first =
        cavity->depths + node_at(cavity, locate(cavity, 0, point.x, &u), locate(cavity, 1, point.y, &v),
                                 locate(cavity, 2, point.z, &w));
    for (int i = 0; i < 4; i++) {
        const float *row = first + node_at(cavity, 0, i & 1, i >> 1);
        steps[i] = row[1] - row[0];
        rows[i] = row[0] + u * steps[i];
    }
    double near = rows[0] + v * (rows[1] - rows[0]), far = rows[2] + v * (rows[3] - rows[2]);
    zs_vec3 rise = zs_vec3_make((steps[0] + v * (steps[1] - steps[0])) * (1 - w) +
                                    (steps[2] + v * (steps[3] - steps[2])) * w,
                                (rows[1] - rows[0]) * (1 - w) + (rows[3] - rows[2]) * w, far - near);
    *slope = zs_vec3_scale(rise, 1 / cavity->pitch);
    return near + w * (far - near);
}

void zs_cavity_carve(const zs_cavity *cavity, float unit, zs_samples *samples, bool slopes)
{
    double reach = 2 * cavity->drain_radius + BAND * cavity->pitch;
    for (size_t i = 0; i < samples->count; i++) {
        zs_vec3 point = zs_samples_point(samples, i), slope;
        double depth = depth_at(cavity, point, &slope);
        for (size_t k = 0; k < cavity->drains.count; k++) {
            zs_vec3 offset = off_axis(&cavity->drains.items[k], point);
            if (zs_vec3_dot(offset, offset) < reach * reach &&
                cavity->drain_radius - zs_vec3_length(offset) > depth) {
                depth = cavity->drain_radius - zs_vec3_length(offset);
                slope = zs_vec3_scale(zs_vec3_normalize(offset), -1);
            }
        }
        if ((float)depth * unit <= samples->value[i])
            continue;
        samples->value[i] = (float)depth * unit;
        for (int axis = 0; slopes && axis < 3; axis++)
            samples->slope[axis][i] = (float)slope.at[axis] * unit;
    }
}

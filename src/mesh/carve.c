// The cavity as a field.
#include "mesh/cavity.h"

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

// Within `near` pitches of the wall, the distance to the nearest of the faces that the cell's corners know.
// Elsewhere it is interpolated, and has no slope.
static double depth_at(const zs_cavity *cavity, zs_vec3 point, double near, zs_vec3 *slope)
{
    int32_t cell[3];
    double share[3], depth = 0, least = INFINITY;
    for (int axis = 0; axis < 3; axis++)
        cell[axis] = locate(cavity, axis, point.at[axis], &share[axis]);
    *slope = (zs_vec3){0};
    double first = cavity->depths[zs_cavity_node(cavity, cell[0], cell[1], cell[2])];
    if (fabs(first) > (near + 1.8) * cavity->pitch)
        return first;
    size_t nodes[8];
    for (int i = 0; i < 8; i++) {
        nodes[i] = zs_cavity_node(cavity, cell[0] + (i & 1), cell[1] + (i >> 1 & 1), cell[2] + (i >> 2));
        depth += cavity->depths[nodes[i]] * (i & 1 ? share[0] : 1 - share[0]) *
                 (i & 2 ? share[1] : 1 - share[1]) * (i & 4 ? share[2] : 1 - share[2]);
    }
    uint32_t faces[8];
    for (int i = 0; i < 8 && fabs(depth) < near * cavity->pitch; i++) {
        bool fresh = (faces[i] = cavity->nearest[nodes[i]]) != ZS_NONE;
        for (int k = 0; k < i; k++)
            fresh &= faces[k] != faces[i];
        zs_vec3 offset = fresh ? zs_cavity_offset(cavity, faces[i], point) : (zs_vec3){0};
        if (fresh && zs_vec3_dot(offset, offset) < least) {
            least = zs_vec3_dot(offset, offset);
            *slope = offset;
        }
    }
    if (least == INFINITY)
        return depth;
    *slope = zs_vec3_normalize(*slope);
    return sqrt(least) - cavity->wall;
}

// Whether the wall bends at a node by more than a few samples would show.
static bool is_creased(const zs_cavity *cavity, int32_t x, int32_t y, int32_t z)
{
    const float *depth = cavity->depths + zs_cavity_node(cavity, x, y, z);
    const size_t strides[3] = {1, zs_cavity_node(cavity, 0, 1, 0), zs_cavity_node(cavity, 0, 0, 1)};
    bool creased = false;
    for (int axis = 0; axis < 3 && fabsf(*depth) < 1.8 * cavity->pitch; axis++)
        creased |= fabsf(depth[strides[axis]] + *(depth - strides[axis]) - 2 * *depth) >
                   fmin(3 * cavity->tolerance, 0.3 * cavity->pitch);
    return creased;
}

zs_cavity_part zs_cavity_within(const zs_cavity *cavity, zs_span span)
{
    zs_vec3 size = zs_span_size(&span), middle = zs_vec3_move(zs_ivec3_real(span.min), size, 0.5);
    bool drained = false, creased = false;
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
    float least = INFINITY, most = -INFINITY;
    for (int32_t z = first[2]; z <= last[2]; z++)
        for (int32_t y = first[1]; y <= last[1]; y++)
            for (int32_t x = first[0]; x <= last[0]; x++) {
                float depth = cavity->depths[zs_cavity_node(cavity, x, y, z)];
                least = ZS_MIN(least, depth);
                most = ZS_MAX(most, depth);
                creased = creased || is_creased(cavity, x, y, z);
            }
    double slack = creased ? 0.87 * cavity->pitch : cavity->tolerance;
    bool wall = least<slack, room = most> - slack;
    if (wall && room && zs_vec3_length(size) < cavity->pitch) {
        // A true distance decides a box that is small beside the lattice.
        zs_vec3 slope;
        double depth = depth_at(cavity, middle, 2, &slope),
               reach = zs_vec3_length(size) / 2 + cavity->tolerance;
        wall = depth < reach || zs_vec3_length(slope) == 0;
        room = depth > -reach || zs_vec3_length(slope) == 0;
    }
    return !wall                          ? ZS_CAVITY_ALL
           : drained || (room && creased) ? ZS_CAVITY_ROUGH
           : room                         ? ZS_CAVITY_LINING
                                          : ZS_CAVITY_NONE;
}

void zs_cavity_carve(const zs_cavity *cavity, float unit, zs_samples *samples, bool slopes)
{
    double reach = 2 * cavity->drain_radius + ZS_CAVITY_BAND * cavity->pitch;
    for (size_t i = 0; i < samples->count; i++) {
        zs_vec3 point = zs_samples_point(samples, i), slope;
        double depth = depth_at(cavity, point, 0.9, &slope);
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

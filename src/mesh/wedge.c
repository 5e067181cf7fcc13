#include "mesh/wedge.h"

// Cosines between the two normals. A blunter crease leaves flat leaves large, and a sharper one slips between
// the lattice's points.
#define BLUNTEST 0.95
#define SHARPEST (-0.35)

// In lattice steps.
#define FIT 0.5   // from a root to its plane
#define SLACK 1.0 // from a patch to the planes

static zs_vec3 normal_of(const zs_wedge *wedge, int side)
{
    return zs_vec3_load(wedge->normals[side]);
}

static double height_above(const zs_wedge *wedge, int side, zs_vec3 point)
{
    return zs_vec3_dot(normal_of(wedge, side), zs_vec3_sub(point, zs_ivec3_real(wedge->through)));
}

static double value_at(const zs_wedge *wedge, zs_vec3 point)
{
    double first = height_above(wedge, 0, point), second = height_above(wedge, 1, point);
    return wedge->convex ? ZS_MAX(first, second) : ZS_MIN(first, second);
}

static zs_vec3 direction_of(const zs_wedge *wedge)
{
    return zs_vec3_cross(normal_of(wedge, 0), normal_of(wedge, 1));
}

// Where the crease enters a span, and where it leaves. False if it misses.
static bool clip_crease(const zs_wedge *wedge, zs_span span, zs_vec3 ends[2])
{
    zs_vec3 along = direction_of(wedge), through = zs_ivec3_real(wedge->through);
    double enters = -INFINITY, leaves = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        double speed = fabs(along.at[axis]) > 1e-12 ? along.at[axis] : 1e-12;
        double low = (span.min.at[axis] - through.at[axis]) / speed,
               high = (span.max.at[axis] - through.at[axis]) / speed;
        enters = ZS_MAX(enters, ZS_MIN(low, high));
        leaves = ZS_MIN(leaves, ZS_MAX(low, high));
    }
    ends[0] = zs_vec3_move(through, along, enters);
    ends[1] = zs_vec3_move(through, along, leaves);
    return enters < leaves;
}

static zs_vec3 least_alike(const zs_root *roots, size_t count, zs_vec3 normal)
{
    zs_vec3 found = normal;
    double least = INFINITY;
    for (size_t i = 0; i < count; i++) {
        double cosine = zs_vec3_dot(roots[i].normal, normal);
        found = cosine < least ? roots[i].normal : found;
        least = ZS_MIN(least, cosine);
    }
    return found;
}

bool zs_wedge_fit(const zs_mesher *mesher, zs_cell cell, const zs_root *roots, size_t count, zs_wedge *wedge,
                  float thickness[2])
{
    zs_span span = zs_mesher_span(mesher, cell);
    zs_vec3 center = zs_vec3_move(zs_ivec3_real(span.min), zs_span_size(&span), 0.5);
    zs_vec3 seed = least_alike(roots, count, roots[0].normal);
    zs_vec3 between = zs_vec3_sub(least_alike(roots, count, seed), seed), normals[2] = {0}, sums[2] = {0};
    double counts[2] = {0};
    for (size_t i = 0; i < count; i++) {
        int side = zs_vec3_dot(roots[i].normal, between) > 0;
        normals[side] = zs_vec3_add(normals[side], roots[i].normal);
        sums[side] = zs_vec3_add(sums[side], roots[i].at);
        counts[side]++;
    }
    for (int side = 0; side < 2; side++)
        normals[side] = zs_vec3_normalize(normals[side]);
    double cosine = zs_vec3_dot(normals[0], normals[1]);
    if (counts[0] == 0 || counts[1] == 0 || cosine > BLUNTEST || cosine < SHARPEST)
        return false;

    double low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY}, heights[2];
    for (size_t i = 0; i < count; i++) {
        int side = zs_vec3_dot(roots[i].normal, between) > 0;
        double height = zs_vec3_dot(normals[side], zs_vec3_sub(roots[i].at, center));
        low[side] = ZS_MIN(low[side], height);
        high[side] = ZS_MAX(high[side], height);
    }
    for (int side = 0; side < 2; side++) {
        if (high[side] - low[side] > 2 * FIT * mesher->step)
            return false;
        thickness[side] = (float)((high[side] - low[side]) / mesher->step);
        heights[side] = (low[side] + high[side]) / 2;
    }
    zs_vec3 through = center, ends[2];
    for (int side = 0; side < 2; side++) {
        through = zs_vec3_move(through, normals[side],
                               (heights[side] - cosine * heights[!side]) / (1 - cosine * cosine));
        zs_vec3_store(normals[side], wedge->normals[side]);
    }
    wedge->through = zs_ivec3_round(through);
    zs_vec3 apart = zs_vec3_sub(zs_vec3_scale(sums[1], 1 / counts[1]), zs_vec3_scale(sums[0], 1 / counts[0]));
    wedge->convex = zs_vec3_dot(apart, zs_vec3_sub(normals[1], normals[0])) > 0;
    for (size_t i = 0; i < count; i++)
        if (fabs(value_at(wedge, roots[i].at)) > FIT * mesher->step + 2)
            return false;
    return clip_crease(wedge, span, ends);
}

void zs_wedge_probe(const zs_mesher *mesher, zs_cell cell, const zs_wedge *wedge, zs_samples *samples)
{
    zs_vec3 ends[2], outward = zs_vec3_normalize(zs_vec3_add(normal_of(wedge, 0), normal_of(wedge, 1)));
    clip_crease(wedge, zs_mesher_span(mesher, cell), ends);
    for (int i = 0; i < ZS_WEDGE_PROBES; i++) {
        zs_vec3 on =
            zs_vec3_move(ends[0], zs_vec3_sub(ends[1], ends[0]), (i >> 1) / (ZS_WEDGE_PROBES / 2.0 - 1));
        zs_samples_add(samples, zs_vec3_move(on, outward, (i & 1 ? 1.5 : -1.5) * FIT * mesher->step));
    }
}

// Where the wedge puts the root of a crossing. False if it has none there, nor nearly.
static bool predict_root(const zs_mesher *mesher, const zs_wedge *wedge, const zs_crossing *crossing,
                         zs_vec3 *root)
{
    zs_vec3 ends[2];
    ends[0] = ends[1] = zs_ivec3_real(zs_mesher_point(mesher, crossing->start));
    double length = (double)crossing->length * mesher->step;
    ends[crossing->starts_inside].at[crossing->axis] += length;
    double inside = value_at(wedge, ends[0]), outside = value_at(wedge, ends[1]);
    if (inside >= 0 || outside < 0) {
        // An edge that grazes a plane may be cut anywhere, by something that stands on it beyond the leaf.
        *root = ends[inside < 0];
        return ZS_MAX(inside, -outside) <= FIT * mesher->step && outside - inside >= length / 4;
    }
    double share = wedge->convex;
    for (int side = 0; side < 2; side++) {
        double from = height_above(wedge, side, ends[0]), to = height_above(wedge, side, ends[1]);
        if (from < 0 && to >= 0)
            share = wedge->convex ? ZS_MIN(share, from / (from - to)) : ZS_MAX(share, from / (from - to));
    }
    *root = zs_vec3_move(ends[0], zs_vec3_sub(ends[1], ends[0]), share);
    return true;
}

// The bend in the segment between two crossings. It depends on the tree alone, and both leaves must have a
// wedge.
static bool find_bend(const zs_mesher *mesher, const zs_octree *tree, zs_cell leaf, const zs_wedge *own,
                      const zs_crossing *from, const zs_crossing *to, zs_ivec3 *bend)
{
    int side = __builtin_ctz(zs_crossing_sides(leaf, from) & zs_crossing_sides(leaf, to)), across = side / 2;
    zs_cell beyond = {.size = 1};
    for (int axis = 0; axis < 3; axis++)
        beyond.origin[axis] = (2 * (from->start[axis] + to->start[axis]) +
                               (from->axis == axis) * from->length + (to->axis == axis) * to->length) /
                              4;
    zs_cell square = {{beyond.origin[0], beyond.origin[1], beyond.origin[2]}, 0};
    beyond.origin[across] -= !(side & 1);
    const zs_wedge *other = zs_octree_find_wedge(tree, &beyond);
    if (!other)
        return false;
    square.size = ZS_MIN(leaf.size, beyond.size);
    for (int axis = 0; axis < 3; axis++)
        square.origin[axis] &= -square.size;
    zs_span span = zs_mesher_span(mesher, square);

    const zs_wedge *lower = side & 1 ? own : other;
    zs_vec3 along = direction_of(lower), at = zs_ivec3_real(lower->through);
    at = zs_vec3_move(at, along, (span.min.at[across] - at.at[across]) / along.at[across]);
    int32_t margin = zs_mesher_clearance(mesher);
    for (int axis = 0; axis < 3; axis++)
        if (axis != across &&
            !(at.at[axis] > span.min.at[axis] + margin && at.at[axis] < span.max.at[axis] - margin))
            return false;
    *bend = zs_ivec3_round(at);
    // Off the lattice's lines, it cannot be taken for a crossing.
    for (int axis = 0; axis < 3; axis++)
        bend->at[axis] = axis == across
                             ? span.min.at[axis]
                             : bend->at[axis] + ((bend->at[axis] - span.min.at[axis]) % mesher->step == 0);
    return true;
}

static bool is_close(const zs_mesher *mesher, const zs_wedge *wedge, zs_vec3 from, zs_vec3 to)
{
    return fabs(value_at(wedge, zs_vec3_scale(zs_vec3_add(from, to), 0.5))) <= SLACK * mesher->step;
}

static bool is_on_crease(const zs_mesher *mesher, const zs_wedge *wedge, zs_vec3 point)
{
    return ZS_MAX(fabs(height_above(wedge, 0, point)), fabs(height_above(wedge, 1, point))) <=
           SLACK * mesher->step;
}

bool zs_wedge_patch(const zs_mesher *mesher, const zs_octree *tree, zs_cell leaf, const zs_loops *loops,
                    zs_patch *patch)
{
    const zs_wedge *wedge = loops->wedge;
    zs_span span = zs_mesher_span(mesher, leaf);
    zs_vec3 ends[2], roots[ZS_MAX_CROSSINGS];
    patch->bent = 0;
    patch->creased = false;
    if (!loops->count)
        return !clip_crease(wedge, zs_span_widen(span, -mesher->step / 2), ends);

    int count = loops->ends[0];
    bool sound = true;
    double furthest[2] = {0};
    for (int i = 0; i < count; i++) {
        sound &= predict_root(mesher, wedge, &loops->crossings[i], &roots[i]);
        for (int side = 0; side < 2; side++)
            furthest[side] = ZS_MAX(furthest[side], fabs(height_above(wedge, side, roots[i])));
    }
    for (int i = count - 1, next = 0; next < count; i = next++) {
        if (!find_bend(mesher, tree, leaf, wedge, &loops->crossings[i], &loops->crossings[next],
                       &patch->bends[i])) {
            sound &= is_close(mesher, wedge, roots[i], roots[next]);
            continue;
        }
        patch->bent |= 1ull << i;
        zs_vec3 bend = zs_ivec3_real(patch->bends[i]);
        sound &= is_on_crease(mesher, wedge, bend) && is_close(mesher, wedge, bend, roots[i]) &&
                 is_close(mesher, wedge, bend, roots[next]);
    }
    if (clip_crease(wedge, zs_span_widen(span, -zs_mesher_clearance(mesher)), ends)) {
        patch->creased = true;
        patch->apex = zs_ivec3_round(zs_vec3_scale(zs_vec3_add(ends[0], ends[1]), 0.5));
    }
    return sound && (patch->creased || ZS_MIN(furthest[0], furthest[1]) <= SLACK * mesher->step);
}

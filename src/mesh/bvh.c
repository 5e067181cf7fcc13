#include "mesh/bvh.h"

enum { AXIS_BITS = 10, BUCKETS = 1 << AXIS_BITS };

// Puts two zeros between each two bits.
static uint64_t spread_bits(uint32_t bits)
{
    bits = (bits | bits << 16) & 0x030000ff;
    bits = (bits | bits << 8) & 0x0300f00f;
    bits = (bits | bits << 4) & 0x030c30c3;
    return (bits | bits << 2) & 0x09249249;
}

// Each key has a face in its low half, and above that its place on the curve. Returns how many there are.
static size_t make_keys(const zs_ivec3 *points, const zs_face *faces, size_t face_count, uint64_t *keys)
{
    zs_span whole = zs_span_empty();
    size_t count = 0;
    for (uint32_t face = 0; face < face_count; face++) {
        keys[count] = face;
        count += faces[face].at[0] != ZS_NONE;
    }
    for (size_t i = 0; i < count; i++)
        zs_span_add(&whole, points[faces[keys[i]].at[0]]);
    zs_vec3 size = zs_span_size(&whole);
    float scale = (float)(BUCKETS / (3 * ZS_MAX(ZS_MAX(size.x, size.y), ZS_MAX(size.z, 1))));
    for (size_t i = 0; i < count; i++) {
        const uint32_t *at = faces[keys[i]].at;
        for (int axis = 0; axis < 3; axis++) {
            int32_t sum = points[at[0]].at[axis] + points[at[1]].at[axis] + points[at[2]].at[axis];
            float place = (float)(sum - 3 * whole.min.at[axis]) * scale;
            keys[i] |= spread_bits((uint32_t)ZS_MIN(ZS_MAX(place, 0), BUCKETS - 1)) << (32 + axis);
        }
    }
    return count;
}

// One stable pass of a radix sort.
static void sort_by_digit(const uint64_t *from, uint64_t *to, size_t count, int digit)
{
    const int shift = 32 + AXIS_BITS * digit;
    uint32_t starts[BUCKETS] = {0};
    for (size_t i = 0; i < count; i++)
        starts[from[i] >> shift & (BUCKETS - 1)]++;
    for (uint32_t bucket = 0, sum = 0; bucket < BUCKETS; bucket++) {
        sum += starts[bucket];
        starts[bucket] = sum - starts[bucket];
    }
    for (size_t i = 0; i < count; i++)
        to[starts[from[i] >> shift & (BUCKETS - 1)]++] = from[i];
}

static bool sort_faces(zs_bvh *bvh, const zs_ivec3 *points, const zs_face *faces, size_t face_count)
{
    uint64_t *keys = calloc(2 * (face_count + 1), sizeof *keys);
    bool done = keys && ZS_RESERVE(bvh->order, face_count + 1) && ZS_RESERVE(bvh->places, face_count + 1);
    size_t count = bvh->order.count = done ? make_keys(points, faces, face_count, keys) : 0;
    for (int digit = 0; count && digit < 3; digit++)
        sort_by_digit(keys + (digit & 1 ? count : 0), keys + (digit & 1 ? 0 : count), count, digit);
    for (uint32_t place = 0; place < count; place++) {
        uint32_t face = bvh->order.items[place] = (uint32_t)keys[count + place];
        bvh->places.items[face] = place;
    }
    free(keys);
    return done;
}

static void set_child(zs_bvh_node *level, size_t place, zs_span span)
{
    for (int axis = 0; axis < 3; axis++) {
        level[place / ZS_BVH_WIDTH].min[axis][place % ZS_BVH_WIDTH] = span.min.at[axis];
        level[place / ZS_BVH_WIDTH].max[axis][place % ZS_BVH_WIDTH] = span.max.at[axis];
    }
}

ZS_VECTORIZED static void enclose(const zs_bvh_node *node, zs_span *span)
{
    for (int axis = 0; axis < 3; axis++) {
        int32_t low = INT32_MAX, high = INT32_MIN;
#pragma GCC unroll 1
        for (int child = 0; child < ZS_BVH_WIDTH; child++) {
            low = ZS_MIN(low, node->min[axis][child]);
            high = ZS_MAX(high, node->max[axis][child]);
        }
        span->min.at[axis] = low;
        span->max.at[axis] = high;
    }
}

bool zs_bvh_build(zs_bvh *bvh, const zs_ivec3 *points, const zs_face *faces, size_t face_count)
{
    bvh->levels = 0;
    if (!sort_faces(bvh, points, faces, face_count) ||
        !ZS_RESERVE(bvh->nodes, bvh->order.count / (ZS_BVH_WIDTH - 1) + ZS_BVH_MAX_LEVELS))
        return false;
    bvh->nodes.count = 0;
    for (size_t children = bvh->order.count; bvh->levels == 0 || children > 1; bvh->levels++) {
        size_t count = ZS_MAX((children + ZS_BVH_WIDTH - 1) / ZS_BVH_WIDTH, 1);
        zs_bvh_node *level = bvh->nodes.items + bvh->nodes.count;
        for (size_t place = 0; place < count * ZS_BVH_WIDTH; place++) {
            zs_span span = zs_span_empty();
            if (place < children && bvh->levels) {
                enclose(level - children + place, &span);
            } else if (place < children) {
                zs_triangle triangle = zs_triangle_of(points, faces[bvh->order.items[place]]);
                span = zs_triangle_span(&triangle);
            }
            set_child(level, place, span);
        }
        bvh->starts[bvh->levels] = (uint32_t)bvh->nodes.count;
        bvh->nodes.count += children = count;
    }
    return true;
}

void zs_bvh_free(zs_bvh *bvh)
{
    free(bvh->nodes.items);
    free(bvh->order.items);
    free(bvh->places.items);
    *bvh = (zs_bvh){0};
}

void zs_bvh_move(zs_bvh *bvh, uint32_t face, const zs_span *span)
{
    uint32_t place = bvh->places.items[face];
    set_child(bvh->nodes.items, place, *span);
    for (uint32_t level = 1; level < bvh->levels; level++) {
        place /= ZS_BVH_WIDTH;
        zs_bvh_node *node = &bvh->nodes.items[bvh->starts[level] + place / ZS_BVH_WIDTH];
        for (int axis = 0; axis < 3; axis++) {
            int32_t *low = &node->min[axis][place % ZS_BVH_WIDTH],
                    *high = &node->max[axis][place % ZS_BVH_WIDTH];
            *low = ZS_MIN(*low, span->min.at[axis]);
            *high = ZS_MAX(*high, span->max.at[axis]);
        }
    }
}

void zs_bvh_begin(const zs_bvh *bvh, zs_span span, zs_bvh_search *search)
{
    *search = (zs_bvh_search){.bvh = bvh, .span = span, .level = bvh->levels};
}

static inline uint32_t children_met(const zs_bvh_node *node, const zs_span *span)
{
    const int32_t *low = span->min.at, *high = span->max.at;
    uint32_t met = 0;
#pragma GCC unroll 1
    for (uint32_t i = 0; i < ZS_BVH_WIDTH; i++)
        met |= (uint32_t)((node->min[0][i] <= high[0]) & (node->max[0][i] >= low[0]) &
                          (node->min[1][i] <= high[1]) & (node->max[1][i] >= low[1]) &
                          (node->min[2][i] <= high[2]) & (node->max[2][i] >= low[2]))
               << i;
    return met;
}

ZS_VECTORIZED static bool advance(zs_bvh_search *search)
{
    const zs_bvh *bvh = search->bvh;
    const zs_span span = search->span;
    uint32_t level = search->level, node = search->node, *left = search->left;
    if (level == bvh->levels) {
        level--;
        left[level] = children_met(&bvh->nodes.items[bvh->starts[level]], &span);
    }
    while (!left[0]) {
        if (left[level]) {
            node = ZS_BVH_WIDTH * node + (uint32_t)__builtin_ctz(left[level]);
            left[level] &= left[level] - 1;
            level--;
            left[level] = children_met(&bvh->nodes.items[bvh->starts[level] + node], &span);
        } else if (level + 1 < bvh->levels) {
            level++;
            node /= ZS_BVH_WIDTH;
        } else {
            break;
        }
    }
    search->level = level;
    search->node = node;
    return left[0];
}

bool zs_bvh_advance(zs_bvh_search *search)
{
    return advance(search);
}

double zs_bvh_distance(const zs_bvh *bvh, const zs_ivec3 *points, const zs_face *faces, zs_vec3 point,
                       double limit, uint32_t *nearest)
{
    zs_span spot = {zs_ivec3_round(point), zs_ivec3_round(point)};
    zs_bvh_search search;
    zs_bvh_begin(bvh, zs_span_widen(spot, (int32_t)limit + 2), &search);
    for (uint32_t face; (face = zs_bvh_next(&search)) != ZS_NONE;) {
        zs_triangle triangle = zs_triangle_of(points, faces[face]);
        double distance = zs_vec3_distance(point, zs_triangle_nearest(&triangle, point));
        if (distance < limit) {
            limit = distance;
            *nearest = face;
            search.span = zs_span_widen(spot, (int32_t)limit + 2);
        }
    }
    return limit;
}

// Points are sorted along Morton's curve and split at its bits (Lauterbach and others, "Fast BVH
// Construction on GPUs", 2009). Nodes and leaves are as wide as a vector.
#include "surface/tree.h"

#include "base/error.h"
#include "base/vector.h"

enum { KEY_BITS = 17, WIDTH = 16 };

// Lanes that are not used lie at infinity.
typedef struct zs_point_node {
    float min[3][WIDTH], max[3][WIDTH];
    int32_t children[WIDTH]; // a node's index, or the complement of a leaf's
} node;

typedef struct zs_point_leaf {
    float at[3][WIDTH];
    uint32_t first; // among the tree's points
} leaf;

typedef struct range {
    uint32_t first, count;
} range;

typedef struct keyed_point {
    uint64_t key;
    zs_point point;
} keyed_point;

static zs_box enclose(const zs_point *points, size_t count)
{
    zs_box box = zs_box_empty();
    for (size_t i = 0; i < count; i++)
        zs_box_add(&box, points[i].at);
    return box;
}

// Puts two zeros after each bit.
static uint64_t spread(uint64_t bits)
{
    bits = (bits | bits << 32) & 0x1f00000000ffffu;
    bits = (bits | bits << 16) & 0x1f0000ff0000ffu;
    bits = (bits | bits << 8) & 0x100f00f00f00f00fu;
    bits = (bits | bits << 4) & 0x10c30c30c30c30c3u;
    return (bits | bits << 2) & 0x1249249249249249u;
}

static int compare_keys(const void *left, const void *right)
{
    const keyed_point *a = left, *b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    for (int axis = 0; axis < 3; axis++) {
        uint32_t own = zs_float_bits(a->point.at[axis]), other = zs_float_bits(b->point.at[axis]);
        if (own != other)
            return own < other ? -1 : 1;
    }
    return 0;
}

static void sort_points(zs_point_tree *tree, keyed_point *keyed)
{
    zs_box box = enclose(tree->points, tree->count);
    double diagonal = zs_box_diagonal(&box), scale = diagonal > 0 ? ((1 << KEY_BITS) - 1) / diagonal : 0;
    for (size_t i = 0; i < tree->count; i++) {
        keyed[i] = (keyed_point){.point = tree->points[i]};
        for (int axis = 0; axis < 3; axis++)
            keyed[i].key |= spread((uint64_t)(((double)tree->points[i].at[axis] - box.min[axis]) * scale))
                            << axis;
    }
    qsort(keyed, tree->count, sizeof *keyed, compare_keys);

    size_t kept = 0;
    for (size_t i = 0; i < tree->count; i++)
        if (kept == 0 || keyed[i].key != keyed[kept - 1].key) {
            keyed[kept] = keyed[i];
            tree->points[kept++] = keyed[i].point;
        }
    tree->count = kept;
}

// Splits the largest part, for as long as one is too large for a leaf. Returns the number of parts.
static int split(const keyed_point *keyed, range whole, range parts[WIDTH])
{
    int count = 0;
    for (parts[count++] = whole; count < WIDTH; count++) {
        range *largest = parts;
        for (int i = 1; i < count; i++)
            largest = parts[i].count > largest->count ? &parts[i] : largest;
        if (largest->count <= WIDTH)
            break;
        const keyed_point *own = keyed + largest->first;
        int bit = 63 - __builtin_clzll(own[0].key ^ own[largest->count - 1].key);
        uint32_t lower = 1;
        while (!(own[lower].key >> bit & 1))
            lower++;
        parts[count] = (range){largest->first + lower, largest->count - lower};
        largest->count = lower;
    }
    return count;
}

static bool add_leaf(zs_point_tree *tree, range part)
{
    leaf made = {.first = part.first};
    for (int axis = 0; axis < 3; axis++)
        for (uint32_t lane = 0; lane < WIDTH; lane++)
            made.at[axis][lane] = lane < part.count ? tree->points[part.first + lane].at[axis] : INFINITY;
    return ZS_PUSH(tree->leaves, made);
}

// The node follows those below it. False when memory runs out.
static bool add_node(zs_point_tree *tree, const keyed_point *keyed, range whole)
{
    range parts[WIDTH] = {0};
    int count = split(keyed, whole, parts);
    node made = {0};
    for (int lane = 0; lane < WIDTH; lane++) {
        zs_box box = enclose(tree->points + parts[lane].first, parts[lane].count);
        for (int axis = 0; axis < 3; axis++) {
            made.min[axis][lane] = box.min[axis];
            made.max[axis][lane] = box.max[axis];
        }
        bool small = parts[lane].count <= WIDTH;
        if (lane < count && !(small ? add_leaf(tree, parts[lane]) : add_node(tree, keyed, parts[lane])))
            return false;
        made.children[lane] = small ? -(int32_t)tree->leaves.count : (int32_t)tree->nodes.count - 1;
    }
    return ZS_PUSH(tree->nodes, made);
}

zs_status zs_point_tree_build(zs_point *points, size_t count, zs_point_tree *tree, zs_error *error)
{
    *tree = (zs_point_tree){.points = points, .count = count};
    if (count == 0)
        return ZS_OK;
    keyed_point *keyed = calloc(count, sizeof *keyed);
    bool built = keyed != NULL;
    if (built) {
        sort_points(tree, keyed);
        built = add_node(tree, keyed, (range){0, (uint32_t)tree->count});
    }
    free(keyed);
    if (built)
        return ZS_OK;
    zs_point_tree_free(tree);
    return zs_fail_memory(error);
}

void zs_point_tree_free(zs_point_tree *tree)
{
    free(tree->points);
    free(tree->nodes.items);
    free(tree->leaves.items);
    *tree = (zs_point_tree){0};
}

typedef struct query {
    const zs_point_tree *tree;
    float to[3];
    uint32_t rank; // of the nearest so far
    const zs_point *found;
} query;

// A squared distance with the lane in its last bits, so that the least of a vector tells both.
static inline uint32_t rank_of(float square, uint32_t lane)
{
    return (zs_float_bits(square) & ~(uint32_t)(WIDTH - 1)) | lane;
}

static inline void scan(query *search, const leaf *at)
{
    uint32_t least = UINT32_MAX;
#pragma GCC unroll 1
    for (uint32_t lane = 0; lane < WIDTH; lane++) {
        float x = at->at[0][lane] - search->to[0], y = at->at[1][lane] - search->to[1],
              z = at->at[2][lane] - search->to[2];
        uint32_t rank = rank_of(x * x + y * y + z * z, lane);
        least = ZS_MIN(least, rank);
    }
    if (least < search->rank) {
        search->rank = least;
        search->found = &search->tree->points[at->first + least % WIDTH];
    }
}

static inline float gap_to(const node *at, const float to[3], int axis, uint32_t lane)
{
    float before = at->min[axis][lane] - to[axis], after = to[axis] - at->max[axis][lane];
    int32_t first = (int32_t)zs_float_bits(before), second = (int32_t)zs_float_bits(after);
    // Floats above zero are ordered as their bits are, and integers vectorise whatever the flags.
    return zs_bits_float((uint32_t)ZS_MAX(ZS_MAX(first, second), 0));
}

ZS_VECTORIZED static void visit(query *search, const node *at)
{
    uint32_t ranks[WIDTH];
#pragma GCC unroll 1
    for (uint32_t lane = 0; lane < WIDTH; lane++) {
        float x = gap_to(at, search->to, 0, lane), y = gap_to(at, search->to, 1, lane),
              z = gap_to(at, search->to, 2, lane);
        ranks[lane] = rank_of(x * x + y * y + z * z, lane);
    }
    for (uint32_t next = 0;; next++) {
        uint32_t ahead = UINT32_MAX; // ranks that are behind wrap around to more than any float's
#pragma GCC unroll 1
        for (uint32_t lane = 0; lane < WIDTH; lane++)
            ahead = ZS_MIN(ahead, ranks[lane] - next);
        if ((uint64_t)next + ahead >= search->rank)
            return;
        next += ahead;
        int32_t child = at->children[next % WIDTH];
        if (child < 0)
            scan(search, &search->tree->leaves.items[~child]);
        else
            visit(search, &search->tree->nodes.items[child]);
    }
}

const zs_point *zs_point_tree_nearest(const zs_point_tree *tree, const float to[3], float limit)
{
    query search = {tree, {to[0], to[1], to[2]}, rank_of(limit * limit, 0), NULL};
    if (tree->count > 0 && isfinite(to[0] + to[1] + to[2]))
        visit(&search, &tree->nodes.items[tree->nodes.count - 1]);
    return search.found;
}

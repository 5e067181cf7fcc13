// Points are sorted along Morton's curve and split at its bits (Lauterbach and others, "Fast BVH
// Construction on GPUs", 2009).
#include "surface/tree.h"

#include "base/error.h"
#include "base/vector.h"

enum { KEY_BITS = 17, LEAF_POINTS = 16 };

typedef struct zs_point_node {
    zs_box box;
    uint32_t first, count; // a leaf's points; else `count` is 0, and the children are `first` and the next
} node;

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

// Fills in node `index`. False when memory runs out.
static bool split(zs_point_tree *tree, const keyed_point *keyed, size_t index, uint32_t first, uint32_t count)
{
    node made = {enclose(tree->points + first, count), first, count};
    if (count > LEAF_POINTS) {
        int bit = 63 - __builtin_clzll(keyed[first].key ^ keyed[first + count - 1].key);
        uint32_t lower = 1;
        while (!(keyed[first + lower].key >> bit & 1))
            lower++;
        made.first = (uint32_t)tree->nodes.count;
        made.count = 0;
        if (!ZS_RESERVE(tree->nodes, tree->nodes.count + 2))
            return false;
        tree->nodes.count += 2;
        if (!split(tree, keyed, made.first, first, lower) ||
            !split(tree, keyed, made.first + 1, first + lower, count - lower))
            return false;
    }
    tree->nodes.items[index] = made;
    return true;
}

zs_status zs_point_tree_build(zs_point *points, size_t count, zs_point_tree *tree, zs_error *error)
{
    *tree = (zs_point_tree){.points = points, .count = count};
    if (count == 0)
        return ZS_OK;
    keyed_point *keyed = calloc(count, sizeof *keyed);
    bool built = keyed && ZS_PUSH(tree->nodes, (node){0});
    if (built) {
        sort_points(tree, keyed);
        built = split(tree, keyed, 0, 0, (uint32_t)tree->count);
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
    *tree = (zs_point_tree){0};
}

typedef struct query {
    const zs_point_tree *tree;
    float to[3], square;
    const zs_point *found;
} query;

static float square_to_box(const zs_box *box, const float to[3])
{
    float square = 0;
    for (int axis = 0; axis < 3; axis++) {
        float within = ZS_MAX(to[axis], box->min[axis]);
        float gap = to[axis] - ZS_MIN(within, box->max[axis]);
        square += gap * gap;
    }
    return square;
}

static void visit(query *search, const node *at)
{
    if (at->count == 0) {
        const node *children = &search->tree->nodes.items[at->first];
        float squares[] = {square_to_box(&children[0].box, search->to),
                           square_to_box(&children[1].box, search->to)};
        int nearer = squares[1] < squares[0];
        if (squares[nearer] < search->square)
            visit(search, &children[nearer]);
        if (squares[!nearer] < search->square)
            visit(search, &children[!nearer]);
        return;
    }
    const zs_point *points = search->tree->points + at->first;
    for (uint32_t i = 0; i < at->count; i++) {
        float x = points[i].at[0] - search->to[0], y = points[i].at[1] - search->to[1],
              z = points[i].at[2] - search->to[2], square = x * x + y * y + z * z;
        if (square < search->square) {
            search->square = square;
            search->found = &points[i];
        }
    }
}

const zs_point *zs_point_tree_nearest(const zs_point_tree *tree, const float to[3], float limit)
{
    query search = {tree, {to[0], to[1], to[2]}, limit * limit, NULL};
    if (tree->count > 0)
        visit(&search, tree->nodes.items);
    return search.found;
}

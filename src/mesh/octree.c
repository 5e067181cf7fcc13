#include "mesh/octree.h"

enum { SLAB_SIZE = 1024 };

struct zs_octant_slab {
    struct zs_octant_slab *earlier;
    zs_octant octants[SLAB_SIZE];
};

zs_octant *zs_octant_create(zs_octant_store *store, uint32_t signs)
{
    if (store->count % SLAB_SIZE == 0) {
        struct zs_octant_slab *slab = malloc(sizeof *slab);
        if (!slab)
            return NULL;
        slab->earlier = store->slab;
        store->slab = slab;
    }
    zs_octant *octant = &store->slab->octants[store->count++ % SLAB_SIZE];
    *octant = (zs_octant){.signs = signs};
    return octant;
}

void zs_octree_free(zs_octree *tree)
{
    for (int i = 0; i < tree->store_count; i++)
        for (struct zs_octant_slab *slab = tree->stores[i].slab, *earlier; slab; slab = earlier) {
            earlier = slab->earlier;
            free(slab);
        }
    free(tree->stores);
    *tree = (zs_octree){0};
}

static uint32_t weigh(zs_octant *octant)
{
    octant->weight = 1;
    for (int child = 0; child < 8; child++)
        if (octant->child[child])
            octant->weight += weigh(octant->child[child]);
    return octant->weight;
}

void zs_octree_weigh(zs_octree *tree)
{
    if (tree->root)
        weigh(tree->root);
}

zs_octant **zs_octree_find(zs_octree *tree, zs_cell *cell)
{
    zs_octant **link = &tree->root;
    int32_t size = tree->size;
    while (*link && size > cell->size) {
        size /= 2;
        int child = 0;
        for (int axis = 0; axis < 3; axis++)
            child |= ((cell->origin[axis] & size) != 0) << axis;
        link = &(*link)->child[child];
    }
    cell->size = size;
    for (int axis = 0; axis < 3; axis++)
        cell->origin[axis] &= -size;
    return link;
}

// The octants of a cell's eight children and of all cells of their size around them, 4 by 4 by 4. A pointer
// into it, called `around`, reaches one cell's neighbours by the strides.
typedef struct neighborhood {
    const zs_octant *cells[64];
} neighborhood;

typedef const zs_octant *const *around_cell;

static const int stride[3] = {1, 4, 16}, sign_stride[3] = {1, 3, 9};

static around_cell around_child(const neighborhood *hood, int child)
{
    return &hood->cells[21 + (child & 1) + 4 * (child >> 1 & 1) + 16 * (child >> 2)];
}

static void descend(around_cell around, neighborhood *hood)
{
    static const zs_octant leaf;
#pragma GCC unroll 64
    for (int i = 0; i < 64; i++) {
        int x = (i & 3) + 1, y = (i >> 2 & 3) + 1, z = (i >> 4) + 1;
        const zs_octant *parent = around[(x / 2 - 1) + 4 * (y / 2 - 1) + 16 * (z / 2 - 1)];
        hood->cells[i] = (parent ? parent : &leaf)->child[(x & 1) | (y & 1) << 1 | (z & 1) << 2];
    }
}

typedef struct tracer {
    zs_crossing from[ZS_MAX_CROSSINGS];
    uint64_t to[ZS_MAX_CROSSINGS];
    int count;
    int32_t size;
    bool must_split;
    bool pending; // a smaller neighbour must be split first
} tracer;

// Counts the crossings on an edge, and leaves one in `found`. `four` holds the cells around it.
static int cross_edge(const zs_octant *const four[4], zs_crossing edge, bool ends_inside, zs_crossing *found)
{
    int k = four[0] ? 0 : four[1] ? 1 : four[2] ? 2 : 3;
    if (!four[k]) {
        if (edge.starts_inside != ends_inside)
            *found = edge;
        return edge.starts_inside != ends_inside;
    }
    int axis = edge.axis, u = (axis + 1) % 3, v = (axis + 2) % 3, count = 0;
    int middle = sign_stride[axis] + (k & 1 ? 0 : 2) * sign_stride[u] + (k & 2 ? 0 : 2) * sign_stride[v];
    bool middle_inside = four[k]->signs >> middle & 1;
    edge.length /= 2;
    for (int half = 0; half < 2; half++) {
        const zs_octant *smaller[4];
        for (k = 0; k < 4; k++)
            smaller[k] = four[k] ? four[k]->child[half << axis | !(k & 1) << u | !(k & 2) << v] : NULL;
        count += cross_edge(smaller, edge, half ? ends_inside : middle_inside, found);
        edge.start[axis] += edge.length;
        edge.starts_inside = middle_inside;
    }
    return count;
}

// The same for the edge between two corners of a cell.
static int cross_cell_edge(around_cell around, zs_cell cell, unsigned corners, int from, int to,
                           zs_crossing *found)
{
    int axis = (from ^ to) >> 1, u = (axis + 1) % 3, v = (axis + 2) % 3, first = from & to;
    around += ((first >> u & 1) - 1) * stride[u] + ((first >> v & 1) - 1) * stride[v];
    const zs_octant *four[4] = {around[0], around[stride[u]], around[stride[v]],
                                around[stride[u] + stride[v]]};
    if (!((corners >> from ^ corners >> to) & 1) && !four[0] && !four[1] && !four[2] && !four[3])
        return 0;
    zs_crossing edge = {.length = cell.size, .axis = (uint8_t)axis, .starts_inside = corners >> first & 1};
    for (int k = 0; k < 3; k++)
        edge.start[k] = cell.origin[k] + (first >> k & 1) * cell.size;
    return cross_edge(four, edge, corners >> (from | to) & 1, found);
}

// Draws the segments on one side of a cell. `corners` need only be right on that side.
static void trace_side(tracer *trace, around_cell around, zs_cell cell, unsigned corners, int axis, int high)
{
    int base = high << axis, u = 1 << (axis + 2 - high) % 3, v = 1 << (axis + 1 + high) % 3;
    int cycle[5] = {base, base | u, base | u | v, base | v, base}; // anticlockwise from outside the cell
    const zs_octant *beyond = around[high ? stride[axis] : -stride[axis]];
    if (beyond) {
        neighborhood hood;
        descend(around, &hood);
        int shift = 2 * sign_stride[axis];
        uint32_t signs = high ? beyond->signs << shift : beyond->signs >> shift;
        for (int k = 0; k < 4; k++)
            trace_side(trace, around_child(&hood, cycle[k]), zs_cell_eighth(cell, cycle[k]),
                       zs_child_corners(signs, cycle[k]), axis, high);
        return;
    }
    zs_crossing found[4];
    bool enters[4], unclear = false;
    int count = 0;
    for (int k = 0; k < 4; k++) {
        int crossings = cross_cell_edge(around, cell, corners, cycle[k], cycle[k + 1], &found[count]);
        unclear |= crossings > 1;
        enters[count] = corners >> cycle[k + 1] & 1;
        count += crossings == 1;
    }
    if (unclear || (count == 4 && cell.size > 1)) {
        *(cell.size == trace->size ? &trace->must_split : &trace->pending) = true;
        return;
    }
    // Each segment cuts off outside corners, so a solid that meets itself across a diagonal stays joined.
    for (int k = 0; k < count; k++) {
        trace->must_split |= enters[k] && trace->count == ZS_MAX_CROSSINGS;
        if (enters[k] && !trace->must_split) {
            trace->from[trace->count] = found[k];
            trace->to[trace->count++] = zs_crossing_key(&found[(k + count - 1) % count]);
        }
    }
}

static void link_loops(tracer *trace, zs_loops *loops)
{
    for (int done = 0, next = 0, left = trace->count; left > 0;) {
        loops->crossings[done++] = trace->from[next];
        uint64_t wanted = trace->to[next];
        trace->from[next] = trace->from[--left];
        trace->to[next] = trace->to[left];
        for (next = 0; next < left && zs_crossing_key(&trace->from[next]) != wanted;)
            next++;
        if (next == left) {
            loops->ends[loops->count++] = done;
            next = 0;
        }
    }
}

static bool has_split_neighbor(around_cell around)
{
    uintptr_t any = 0;
    for (int z = -16; z <= 16; z += 16)
        for (int y = -4; y <= 4; y += 4)
            any |= (uintptr_t)around[z + y] |
                   (y && z ? 0 : (uintptr_t)around[z + y - 1] | (uintptr_t)around[z + y + 1]);
    return any != 0;
}

typedef struct visitor {
    zs_cell region;
    zs_leaf_fn *visit;
    void *user;
} visitor;

static bool visit_leaf(const visitor *how, around_cell around, zs_cell cell, unsigned corners)
{
    bool uniform = corners == 0 || corners == 255;
    if (uniform && !has_split_neighbor(around))
        return true;
    tracer trace;
    trace.count = 0;
    trace.size = cell.size;
    trace.must_split = trace.pending = false;
    for (int side = 0; side < 6 && !trace.must_split; side++)
        trace_side(&trace, around, cell, corners, side / 2, side & 1);
    zs_loops loops;
    loops.count = 0;
    if (!trace.must_split && !trace.pending)
        link_loops(&trace, &loops);
    // A loop that the corners do not show is a thin part on its way through: splitting follows it.
    loops.must_split = trace.must_split || (cell.size > 1 && loops.count > !uniform);
    return (!loops.count && !loops.must_split) || how->visit(how->user, cell, &loops);
}

static bool overlaps(zs_cell a, zs_cell b)
{
    bool apart = false;
    for (int axis = 0; axis < 3; axis++)
        apart |= (a.origin[axis] + a.size <= b.origin[axis]) | (b.origin[axis] + b.size <= a.origin[axis]);
    return !apart;
}

static bool visit_octant(const visitor *how, around_cell around, zs_cell cell)
{
    neighborhood hood;
    descend(around, &hood);
    for (int child = 0; child < 8; child++) {
        zs_cell part = zs_cell_eighth(cell, child);
        around_cell inner = around_child(&hood, child);
        if (overlaps(part, how->region) &&
            !(*inner ? visit_octant(how, inner, part)
                     : visit_leaf(how, inner, part, zs_child_corners((*around)->signs, child))))
            return false;
    }
    return true;
}

bool zs_octree_visit(const zs_octree *tree, zs_cell region, zs_leaf_fn *visit, void *user)
{
    neighborhood top = {.cells[21] = tree->root};
    return !tree->root || visit_octant(&(visitor){region, visit, user}, around_child(&top, 0),
                                       (zs_cell){.size = tree->size});
}

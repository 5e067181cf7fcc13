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

bool zs_octant_add_wedge(zs_octant_store *store, zs_octant *octant, int child, const zs_wedge *wedge)
{
    if (!octant->wedges) {
        if (!(octant->wedges = calloc(1, sizeof *octant->wedges)))
            return false;
        octant->wedges->earlier = store->wedges;
        store->wedges = octant->wedges;
    }
    octant->wedges->of[child] = *wedge;
    octant->wedges->present |= 1u << child;
    return true;
}

void zs_octree_free(zs_octree *tree)
{
    for (int i = 0; i < tree->store_count; i++) {
        for (zs_wedges *wedges = tree->stores[i].wedges, *earlier; wedges; wedges = earlier) {
            earlier = wedges->earlier;
            free(wedges);
        }
        for (struct zs_octant_slab *slab = tree->stores[i].slab, *earlier; slab; slab = earlier) {
            earlier = slab->earlier;
            free(slab);
        }
    }
    free(tree->stores);
    free(tree->patterns);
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

static const zs_wedge *child_wedge(const zs_octant *octant, int child, const zs_wedge *inherited)
{
    return octant->wedges && octant->wedges->present >> child & 1 ? &octant->wedges->of[child] : inherited;
}

// Returns the octant whose `child` the cell is, or lies within; NULL for the root.
static inline zs_octant *find_parent(const zs_octree *tree, zs_cell *cell, int *child, const zs_wedge **wedge)
{
    zs_octant *parent = NULL;
    int32_t size = tree->size;
    for (zs_octant *octant = tree->root; octant && size > cell->size; octant = octant->child[*child]) {
        size /= 2;
        *child = 0;
        for (int axis = 0; axis < 3; axis++)
            *child |= ((cell->origin[axis] & size) != 0) << axis;
        *wedge = child_wedge(parent = octant, *child, *wedge);
    }
    cell->size = size;
    for (int axis = 0; axis < 3; axis++)
        cell->origin[axis] &= -size;
    return parent;
}

zs_octant **zs_octree_find(zs_octree *tree, zs_cell *cell)
{
    int child;
    zs_octant *parent = find_parent(tree, cell, &child, &(const zs_wedge *){NULL});
    return parent ? &parent->child[child] : &tree->root;
}

const zs_wedge *zs_octree_find_wedge(const zs_octree *tree, zs_cell *cell)
{
    const zs_wedge *wedge = NULL;
    find_parent(tree, cell, &(int){0}, &wedge);
    return cell->size > ZS_SAMPLE_PITCH ? wedge : NULL;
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

// The points of a split cell that lie on a side, by its axis and by whether it is the high one.
static const uint32_t side_signs[3][2] = {
    {0111111111, 0444444444}, {0007007007, 0700700700}, {0777, 0777000000}};

// The same for the children of a cell, or for its corners.
static const unsigned side_parts[3][2] = {{0x55, 0xaa}, {0x33, 0xcc}, {0x0f, 0xf0}};

static bool is_mixed(uint32_t signs, uint32_t among)
{
    return signs & among && ~signs & among;
}

// Draws the segments on one side of a cell. `corners` need only be right on that side.
static void trace_side(tracer *trace, around_cell around, zs_cell cell, unsigned corners, int axis, int high)
{
    // Anticlockwise from outside the cell.
    static const uint8_t cycles[3][2][5] = {{{0, 4, 6, 2, 0}, {1, 3, 7, 5, 1}},
                                            {{0, 1, 5, 4, 0}, {2, 6, 7, 3, 2}},
                                            {{0, 2, 3, 1, 0}, {4, 5, 7, 6, 4}}};
    const uint8_t *cycle = cycles[axis][high];
    const zs_octant *beyond = around[high ? stride[axis] : -stride[axis]];
    if (beyond) {
        neighborhood hood;
        bool descended = false;
        int shift = 2 * sign_stride[axis];
        uint32_t signs = high ? beyond->signs << shift : beyond->signs >> shift;
        for (int k = 0; k < 4; k++) {
            // A smaller leaf answers for what its own corners hide.
            unsigned part = zs_child_corners(signs, cycle[k]);
            if (!beyond->child[cycle[k] ^ 1 << axis] && !is_mixed(part, side_parts[axis][high]))
                continue;
            if (!descended)
                descend(around, &hood);
            descended = true;
            trace_side(trace, around_child(&hood, cycle[k]), zs_cell_eighth(cell, cycle[k]), part, axis,
                       high);
        }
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

// Whether smaller leaves see another sign at some of a split cell's points, or at any point between those.
static bool differs(const zs_octant *octant, uint32_t sign, uint32_t points, unsigned children)
{
    bool found = (octant->signs ^ sign) & points;
    for (unsigned left = children; left && !found; left &= left - 1) {
        const zs_octant *child = octant->child[__builtin_ctz(left)];
        found = child && differs(child, sign, points, children);
    }
    return found;
}

// Whether smaller leaves see more on a leaf's sides and edges than its corners do.
static bool has_finer_detail(around_cell around, unsigned corners)
{
    bool found = false;
#pragma GCC unroll 27
    for (int i = 0; i < 27; i++) {
        const int way[3] = {i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1},
                  steps = abs(way[0]) + abs(way[1]) + abs(way[2]);
        const zs_octant *neighbor = around[way[0] + 4 * way[1] + 16 * way[2]];
        if (steps == 0 || steps == 3 || !neighbor || found)
            continue;
        uint32_t points = ZS_ALL_SIGNS;
        unsigned own = 255, children = 255;
        for (int axis = 0; axis < 3; axis++)
            if (way[axis]) {
                points &= side_signs[axis][way[axis] < 0];
                children &= side_parts[axis][way[axis] < 0];
                own &= side_parts[axis][way[axis] > 0];
            }
        found =
            is_mixed(corners, own) || differs(neighbor, corners & own ? ZS_ALL_SIGNS : 0, points, children);
    }
    return found;
}

// False if the leaf must be split.
static bool trace_leaf(around_cell around, zs_cell cell, unsigned corners, zs_loops *loops)
{
    tracer trace;
    trace.count = loops->count = 0;
    trace.size = cell.size;
    trace.must_split = trace.pending = false;
    for (int side = 0; side < 6 && !trace.must_split; side++)
        trace_side(&trace, around, cell, corners, side / 2, side & 1);
    if (!trace.must_split && !trace.pending)
        link_loops(&trace, loops);
    // A loop that the corners do not show is a thin part on its way through: splitting follows it.
    return !trace.must_split && (cell.size == 1 || loops->count <= 1);
}

// The loops in a leaf of size 1 at the origin.
struct zs_pattern {
    uint8_t starts[12], axes[12], ends[4], count;
    bool clear; // in a larger leaf too
};

bool zs_octree_create(zs_octree *tree, int32_t size, int threads)
{
    *tree = (zs_octree){.size = size,
                        .patterns = calloc(256, sizeof *tree->patterns),
                        .stores = calloc((size_t)threads, sizeof *tree->stores)};
    if (!tree->patterns || !tree->stores)
        return false;
    tree->store_count = threads;
    const neighborhood alone = {0};
    for (unsigned corners = 1; corners < 255; corners++) {
        struct zs_pattern *pattern = &tree->patterns[corners];
        zs_loops loops;
        pattern->clear = trace_leaf(around_child(&alone, 0), (zs_cell){.size = 2}, corners, &loops);
        trace_leaf(around_child(&alone, 0), (zs_cell){.size = 1}, corners, &loops);
        for (int i = 0; pattern->count < loops.count; pattern->ends[pattern->count++] = (uint8_t)i)
            for (; i < loops.ends[pattern->count]; i++) {
                const int32_t *start = loops.crossings[i].start;
                pattern->starts[i] = (uint8_t)(start[0] | start[1] << 1 | start[2] << 2);
                pattern->axes[i] = loops.crossings[i].axis;
            }
    }
    return true;
}

static void copy_pattern(const struct zs_pattern *pattern, zs_cell cell, unsigned corners, zs_loops *loops)
{
    loops->count = pattern->count;
    for (int loop = 0, i = 0; loop < pattern->count; loops->ends[loop++] = i)
        for (; i < pattern->ends[loop]; i++) {
            zs_crossing *crossing = &loops->crossings[i];
            *crossing = (zs_crossing){.length = cell.size,
                                      .axis = pattern->axes[i],
                                      .starts_inside = corners >> pattern->starts[i] & 1};
            for (int axis = 0; axis < 3; axis++)
                crossing->start[axis] = cell.origin[axis] + (pattern->starts[i] >> axis & 1) * cell.size;
        }
}

typedef struct visitor {
    const zs_octree *tree;
    const zs_cell *regions;
    bool unclear; // the leaves to visit
    zs_leaf_fn *visit;
    void *user;
} visitor;

static bool visit_leaf(const visitor *how, around_cell around, zs_cell cell, unsigned corners,
                       const zs_wedge *wedge)
{
    zs_loops loops;
    loops.count = 0;
    loops.wedge = cell.size > ZS_SAMPLE_PITCH ? wedge : NULL;
    if (!is_mixed(corners, 255)) {
        if (!how->unclear || cell.size == 1)
            return true;
        if (has_finer_detail(around, corners))
            return how->visit(how->user, cell, NULL);
        return !loops.wedge || how->visit(how->user, cell, &loops);
    }
    if (cell.size > 1 && has_finer_detail(around, corners)) {
        if (!trace_leaf(around, cell, corners, &loops))
            return how->visit(how->user, cell, NULL);
        return !loops.count || how->visit(how->user, cell, &loops);
    }
    const struct zs_pattern *pattern = &how->tree->patterns[corners];
    if (how->unclear && !pattern->clear && cell.size > 1)
        return how->visit(how->user, cell, NULL);
    if (how->unclear && !loops.wedge)
        return true;
    copy_pattern(pattern, cell, corners, &loops);
    return how->visit(how->user, cell, &loops);
}

// For each child of a cell, those of some regions that overlap it.
static void sort_regions(const zs_cell *regions, uint64_t among, zs_cell cell, uint64_t children[8])
{
    uint64_t halves[3][2] = {0};
    for (; among; among &= among - 1) {
        const zs_cell *region = &regions[__builtin_ctzll(among)];
        for (int axis = 0; axis < 3; axis++) {
            int32_t middle = cell.origin[axis] + cell.size / 2;
            halves[axis][0] |= region->origin[axis] < middle ? among & -among : 0;
            halves[axis][1] |= region->origin[axis] + region->size > middle ? among & -among : 0;
        }
    }
    for (int child = 0; child < 8; child++)
        children[child] = halves[0][child & 1] & halves[1][child >> 1 & 1] & halves[2][child >> 2];
}

static bool visit_octant(const visitor *how, uint64_t regions, around_cell around, zs_cell cell,
                         const zs_wedge *inherited)
{
    neighborhood hood;
    descend(around, &hood);
    uint64_t overlapping[8];
    sort_regions(how->regions, regions, cell, overlapping);
    for (int child = 0; child < 8; child++) {
        zs_cell part = zs_cell_eighth(cell, child);
        around_cell inner = around_child(&hood, child);
        const zs_wedge *wedge = child_wedge(*around, child, inherited);
        if (overlapping[child] &&
            !(*inner ? visit_octant(how, overlapping[child], inner, part, wedge)
                     : visit_leaf(how, inner, part, zs_child_corners((*around)->signs, child), wedge)))
            return false;
    }
    return true;
}

static bool visit_tree(const visitor *how, size_t regions)
{
    neighborhood top = {.cells[21] = how->tree->root};
    return !how->tree->root || visit_octant(how, UINT64_MAX >> (ZS_MAX_REGIONS - regions),
                                            around_child(&top, 0), (zs_cell){.size = how->tree->size}, NULL);
}

bool zs_octree_find_unclear(const zs_octree *tree, const zs_cell *regions, size_t count, zs_leaf_fn *visit,
                            void *user)
{
    return visit_tree(&(visitor){tree, regions, true, visit, user}, count);
}

bool zs_octree_trace(const zs_octree *tree, zs_cell cell, zs_leaf_fn *visit, void *user)
{
    return visit_tree(&(visitor){tree, &cell, false, visit, user}, 1);
}

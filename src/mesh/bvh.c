#include "mesh/bvh.h"

enum { LEAF_SIZE = 6 };

static int32_t middle(const zs_span *span, int axis)
{
    return span->min.at[axis] + span->max.at[axis];
}

// Halves the longest side of the box of centres, so that 27-bit coordinates bound the depth. Returns how
// many items come first: all of them if their centres coincide.
static uint32_t partition(zs_bvh_item *items, uint32_t count)
{
    zs_span centers = zs_span_empty();
    for (uint32_t i = 0; i < count; i++) {
        const zs_span *span = &items[i].span;
        zs_span_add(&centers, (zs_ivec3){{middle(span, 0), middle(span, 1), middle(span, 2)}});
    }
    zs_vec3 size = zs_span_size(&centers);
    int axis = size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
    int32_t cut = centers.min.at[axis] + (centers.max.at[axis] - centers.min.at[axis]) / 2;
    uint32_t first = 0;
    for (uint32_t i = 0; i < count; i++) {
        zs_bvh_item item = items[i];
        items[i] = items[first];
        items[first] = item;
        first += middle(&item.span, axis) <= cut;
    }
    return first;
}

static bool build_node(zs_bvh *bvh, uint32_t index, uint32_t first, uint32_t count)
{
    uint32_t left = count > LEAF_SIZE ? partition(bvh->items.items + first, count) : count;
    zs_span span = zs_span_empty();
    if (left == count) {
        for (uint32_t i = first; i < first + count; i++) {
            const zs_bvh_item *item = &bvh->items.items[i];
            zs_span_join(&span, &item->span);
            bvh->homes.items[item->face].leaf = index;
            bvh->homes.items[item->face].item = i;
        }
    } else {
        uint32_t child = (uint32_t)bvh->nodes.count;
        zs_bvh_node fresh = {.parent = index};
        if (!ZS_RESERVE(bvh->nodes, child + 2))
            return false;
        bvh->nodes.items[child] = bvh->nodes.items[child + 1] = fresh;
        bvh->nodes.count += 2;
        if (!build_node(bvh, child, first, left) || !build_node(bvh, child + 1, first + left, count - left))
            return false;
        span = bvh->nodes.items[child].span;
        zs_span_join(&span, &bvh->nodes.items[child + 1].span);
        first = child;
        count = 0;
    }
    bvh->nodes.items[index] = (zs_bvh_node){span, first, count, bvh->nodes.items[index].parent};
    return true;
}

bool zs_bvh_build(zs_bvh *bvh, const zs_ivec3 *points, const zs_face *faces, size_t face_count)
{
    bvh->nodes.count = bvh->items.count = 0;
    if (!ZS_RESERVE(bvh->items, face_count + 1) || !ZS_RESERVE(bvh->homes, face_count + 1) ||
        !ZS_PUSH(bvh->nodes, (zs_bvh_node){.parent = ZS_NONE}))
        return false;
    for (uint32_t face = 0; face < face_count; face++)
        if (faces[face].at[0] != ZS_NONE) {
            zs_triangle triangle = zs_triangle_of(points, faces[face]);
            bvh->items.items[bvh->items.count++] = (zs_bvh_item){zs_triangle_span(&triangle), face};
        }
    return build_node(bvh, 0, 0, (uint32_t)bvh->items.count);
}

void zs_bvh_free(zs_bvh *bvh)
{
    free(bvh->nodes.items);
    free(bvh->items.items);
    free(bvh->homes.items);
    *bvh = (zs_bvh){0};
}

void zs_bvh_move(zs_bvh *bvh, uint32_t face, const zs_span *span)
{
    bvh->items.items[bvh->homes.items[face].item].span = *span;
    for (uint32_t index = bvh->homes.items[face].leaf; index != ZS_NONE;) {
        zs_bvh_node *node = &bvh->nodes.items[index];
        zs_span before = node->span;
        zs_span_join(&node->span, span);
        index = memcmp(&before, &node->span, sizeof before) != 0 ? node->parent : ZS_NONE;
    }
}

void zs_bvh_begin(const zs_bvh *bvh, zs_span span, zs_bvh_search *search)
{
    search->bvh = bvh;
    search->span = span;
    search->next = search->end = search->stack[0] = 0;
    search->depth = zs_spans_meet(&bvh->nodes.items[0].span, &span);
}

const zs_bvh_item *zs_bvh_next(zs_bvh_search *search)
{
    const zs_bvh_node *nodes = search->bvh->nodes.items;
    for (;;) {
        while (search->next < search->end) {
            const zs_bvh_item *item = &search->bvh->items.items[search->next++];
            if (zs_spans_meet(&item->span, &search->span))
                return item;
        }
        if (search->depth == 0)
            return NULL;
        const zs_bvh_node *node = &nodes[search->stack[--search->depth]];
        search->next = node->first;
        search->end = node->first + node->count;
        for (uint32_t child = node->first; !node->count && child < node->first + 2; child++) {
            search->stack[search->depth] = child;
            search->depth += zs_spans_meet(&nodes[child].span, &search->span);
        }
    }
}

uint32_t zs_bvh_find_clash(const zs_bvh *bvh, const zs_ivec3 *points, const zs_face *faces, uint32_t face,
                           const bool *tested)
{
    zs_triangle triangle = zs_triangle_of(points, faces[face]);
    zs_bvh_search search;
    zs_bvh_begin(bvh, zs_triangle_span(&triangle), &search);
    for (const zs_bvh_item *item; (item = zs_bvh_next(&search));) {
        if (item->face <= face && (!tested || tested[item->face]))
            continue;
        zs_triangle other = zs_triangle_of(points, faces[item->face]);
        if (zs_triangles_clash(&triangle, &other))
            return item->face;
    }
    return ZS_NONE;
}

bool zs_bvh_meets(const zs_bvh *bvh, const zs_ivec3 *points, const zs_face *faces,
                  const zs_triangle *triangle, const uint32_t replaced[2])
{
    zs_bvh_search search;
    zs_bvh_begin(bvh, zs_triangle_span(triangle), &search);
    for (const zs_bvh_item *item; (item = zs_bvh_next(&search));) {
        zs_triangle other = zs_triangle_of(points, faces[item->face]);
        if (item->face != replaced[0] && item->face != replaced[1] && zs_triangles_clash(triangle, &other))
            return true;
    }
    return false;
}

double zs_bvh_distance(const zs_bvh *bvh, const zs_ivec3 *points, const zs_face *faces, zs_vec3 point,
                       double limit, uint32_t *nearest)
{
    zs_span spot = {zs_ivec3_round(point), zs_ivec3_round(point)};
    zs_bvh_search search;
    zs_bvh_begin(bvh, zs_span_widen(spot, (int32_t)limit + 2), &search);
    for (const zs_bvh_item *item; (item = zs_bvh_next(&search));) {
        zs_triangle triangle = zs_triangle_of(points, faces[item->face]);
        zs_vec3 foot = zs_triangle_nearest(&triangle, point);
        double distance = zs_vec3_length(zs_vec3_sub(point, foot));
        if (distance < limit) {
            limit = distance;
            *nearest = item->face;
            search.span = zs_span_widen(spot, (int32_t)limit + 2);
        }
    }
    return limit;
}

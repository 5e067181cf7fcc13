// A tree of boxes over points, for finding the nearest.
#ifndef ZS_SURFACE_TREE_H
#define ZS_SURFACE_TREE_H

#include "field/probe.h"

typedef struct zs_point_tree {
    zs_point *points;
    size_t count;
    ZS_ARRAY(struct zs_point_node) nodes;
    ZS_ARRAY(struct zs_point_leaf) leaves;
} zs_point_tree;

// Takes over `points`, also on failure, and keeps one of those that all but coincide. The tree does not
// depend on their order.
zs_status zs_point_tree_build(zs_point *points, size_t count, zs_point_tree *tree, zs_error *error);
void zs_point_tree_free(zs_point_tree *tree);

// The nearest point, to a millionth of its distance, that is closer than `limit`; or NULL.
const zs_point *zs_point_tree_nearest(const zs_point_tree *tree, const float to[3], float limit);

#endif

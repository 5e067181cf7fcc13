// Pruning: where bounds show a node to be one of its operands, the others are dropped.
// One backward pass serves 64 boxes at once, each being a bit of a mask.
#ifndef ZS_TAPE_PRUNE_H
#define ZS_TAPE_PRUNE_H

#include "graph/function.h"

// The boxes in which a node is just its first or its second choice.
typedef struct zs_decision {
    uint64_t first, second;
} zs_decision;

// For each node, the boxes that need it. `sizes` gets the operations that are left for each box.
// The marks serve each box alone or, unless `boxes_together` is zero, those boxes as one.
// `choices` is read only for nodes that choose; those inside loops are cleared.
void zs_prune_mark(const zs_function *function, zs_decision *choices, uint64_t boxes_together,
                   uint64_t *needed, uint32_t sizes[64]);

// Writes the function that serves in the given boxes to `pruned`, which has room for as many nodes as
// `function`. `scratch` has two words a node.
void zs_prune_extract(const zs_function *function, const zs_decision *choices, const uint64_t *needed,
                      uint64_t boxes, uint32_t *scratch, zs_function *pruned);

#endif

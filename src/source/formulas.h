// Mathematical functions composed from the graph's operations. Each operand appears once where it can, since
// intervals are then tight.
#ifndef ZS_SOURCE_FORMULAS_H
#define ZS_SOURCE_FORMULAS_H

#include "graph/graph.h"

// NaN where it is not a constant.
float zs_number_of(const zs_graph *graph, zs_ref ref);

zs_ref zs_ceil(zs_graph *graph, zs_ref x);
zs_ref zs_tan(zs_graph *graph, zs_ref x);
zs_ref zs_asin(zs_graph *graph, zs_ref x);
zs_ref zs_acos(zs_graph *graph, zs_ref x);
zs_ref zs_atan(zs_graph *graph, zs_ref x);
zs_ref zs_exp(zs_graph *graph, zs_ref x);
zs_ref zs_log(zs_graph *graph, zs_ref x);
zs_ref zs_pow(zs_graph *graph, zs_ref x, zs_ref exponent);
zs_ref zs_clamp(zs_graph *graph, zs_ref x, zs_ref low, zs_ref high);
zs_ref zs_mix(zs_graph *graph, zs_ref a, zs_ref b, zs_ref t);

// The scalars of `a` lie `stride` apart.
zs_ref zs_dot(zs_graph *graph, const zs_ref *a, uint32_t stride, const zs_ref *b, uint32_t count);

zs_ref zs_unsigned_less(zs_graph *graph, zs_ref a, zs_ref b);
zs_ref zs_int_abs(zs_graph *graph, zs_ref x);

#endif

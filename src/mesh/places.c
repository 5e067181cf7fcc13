#include "mesh/mesher.h"

static double gap_between(const zs_span *a, const zs_span *b)
{
    int32_t gap = 0;
    for (int axis = 0; axis < 3; axis++)
        gap = ZS_MAX(gap, ZS_MAX(a->min.at[axis] - b->max.at[axis], b->min.at[axis] - a->max.at[axis]));
    return gap;
}

void zs_places_add(zs_places *places, zs_span span, double reach)
{
    // A place that has grown may reach others, so it leaves the list and is added again.
    for (;;) {
        size_t nearest = 0;
        double least = INFINITY;
        for (size_t i = 0; i < places->count; i++) {
            double gap = gap_between(&places->spans[i], &span);
            if (gap < least) {
                least = gap;
                nearest = i;
            }
        }
        if (least > reach && places->count < ZS_MESH_MAX_PLACES)
            break;
        zs_span_join(&span, &places->spans[nearest]);
        places->spans[nearest] = places->spans[--places->count];
    }
    places->spans[places->count++] = span;
}

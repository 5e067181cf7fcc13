// Points on a field's surface, found from scattered seeds with no trust in the field's slope.
#ifndef ZS_FIELD_PROBE_H
#define ZS_FIELD_PROBE_H

#include "backend/context.h"
#include "base/memory.h"

typedef struct zs_point {
    float at[3];
} zs_point;

typedef ZS_ARRAY(zs_point) zs_point_list;

// Starts with the first three members set and the rest zero.
typedef struct zs_prober {
    zs_context *context;
    zs_program *program;
    zs_box region;         // nothing outside it is looked at
    zs_point_list borders; // with solid next to them
    zs_point_list touches; // where the field is zero with none, as on a face that a cut is flush with
    size_t seed_count, inside_count; // of the last call's seeds, and those of them in the solid
    bool saw_positive;
    uint64_t random;
} zs_prober;

void zs_prober_free(zs_prober *probe);

// The borders or, for a field that has none, the touches.
static inline const zs_point_list *zs_prober_surface(const zs_prober *probe)
{
    return probe->borders.count ? &probe->borders : &probe->touches;
}

// Adds the surface points that the seeds lead to. The seeds are used up.
zs_status zs_prober_follow(zs_prober *probe, zs_point *seeds, size_t count, zs_error *error);

// The same from random seeds in each of the boxes.
zs_status zs_prober_scatter(zs_prober *probe, const zs_box *boxes, size_t box_count, size_t seeds_per_box,
                            zs_error *error);

#endif

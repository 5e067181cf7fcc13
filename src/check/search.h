// What zs_check() and zs_compare() share: a region, and probes placed where faults are likeliest.
#ifndef ZS_CHECK_SEARCH_H
#define ZS_CHECK_SEARCH_H

#include "base/error.h"
#include "base/memory.h"
#include "surface/settle.h"
#include "surface/surface.h"

#include <zeroset/check.h>

#define ZS_USUAL_TOLERANCE 1e-4 // of the bounds' diagonal

// A short segment. `from` is in general position; `to` may lie exactly on an axis or a branch's boundary.
typedef struct zs_segment {
    float from[3], to[3];
} zs_segment;

typedef struct zs_reading {
    float value, gradient[3];
} zs_reading;

typedef struct zs_search {
    zs_context *context;
    zs_program *program, *gradient;
    zs_box bounds;
    zs_check_scope scope;
    int axes;
    double span;      // the region's diagonal
    double precision; // well below the tolerance, and above rounding
    double effort;    // the options', lowered for a costly function
    uint64_t random;
    bool proved_finite, open;
    ZS_ARRAY(zs_segment) probes;
} zs_search;

// A success is followed by zs_search_end().
zs_status zs_search_begin(zs_search *search, zs_context *context, zs_program *program,
                          const zs_extent *extent, bool flat, const zs_check_options *options,
                          zs_error *error);
void zs_search_end(zs_search *search);

// Starts over with less effort, in as much space around the solid as a camera usually takes. False if the
// bounds were given or the solid has no end. `near` takes the scope so far.
bool zs_search_widen(zs_search *search, zs_check_scope *near);

// The scope of both searches. Its region is the wide one only if that showed something.
zs_check_scope zs_search_total(const zs_search *search, const zs_check_scope *near, bool found);

// `usual`, scaled by the effort: at least 1.
size_t zs_search_quota(const zs_search *search, size_t usual);

// The nearest point of the region that floats can hold.
zs_vec3 zs_search_clamp(const zs_search *search, zs_vec3 point);

zs_vec3 zs_search_point_in(zs_search *search, const zs_box *box);

// A step in any direction, with each order of magnitude of its length as likely as the next.
zs_vec3 zs_search_offset(zs_search *search, double shortest, double longest);

// A step just above rounding, along no axis or diagonal.
zs_vec3 zs_search_nudge(const zs_search *search);

// The point of a box that has the fewest decimals. Singularities are often there.
zs_vec3 zs_roundest_point(zs_vec3 low, zs_vec3 high);

// False when memory runs out.
bool zs_search_add(zs_search *search, zs_vec3 from, zs_vec3 to);

// Probes at random, near the surface (which may be NULL), across branches, and where intervals point.
zs_status zs_search_place_probes(zs_search *search, const zs_surface *surface, zs_error *error);
zs_status zs_probe_branches(zs_search *search, zs_error *error);
zs_status zs_probe_intervals(zs_search *search, zs_error *error);

// The value and gradient at each point, in memory that the caller frees, also on failure.
zs_status zs_search_read(zs_search *search, const float *points, size_t count, zs_reading **readings,
                         zs_error *error);

// zs_field_values() may take a GPU, which rounds differently.
zs_status zs_values_on_cpu(const zs_field *field, const float *points, size_t count, float *values,
                           zs_error *error);

#endif

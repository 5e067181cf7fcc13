// Is a field a true distance, and are two fields the same?
//
// Every fault comes with points at which zs_field_values() shows it. A pass is the result of a search, unless
// the report says that it is proved. Results do not depend on the number of threads.
//
// Thread safety: as for any function that takes a `const zs_field *`.
#ifndef ZEROSET_CHECK_H
#define ZEROSET_CHECK_H

#include <zeroset/field.h>

#define ZS_CHECK_MAX_JUMPS 8
#define ZS_CHECK_MAX_EFFORT 16

typedef struct zs_check_options {
    float tolerance; // errors and jumps up to this length pass; 0: 1/10,000 of the bounds' diagonal
    float effort;    // scales the number of points searched: above 0, and up to ZS_CHECK_MAX_EFFORT
    uint64_t seed;
} zs_check_options;

// What was searched.
typedef struct zs_check_scope {
    zs_box region; // the bounds if they were given, else the solid and the space around it
    float reach;   // without given bounds, a lighter search for faults alone went this far beyond the region
    bool flat;     // in two dimensions: the value ignores p.z
    float tolerance;
    size_t points;   // at which the value was examined
    size_t boxes;    // bounded by intervals
    size_t branches; // min, max, comparisons and the like, whose boundaries were sought out
} zs_check_scope;

// Within the tolerance, and against the true distance to the field's own surface.
typedef enum zs_grade {
    ZS_GRADE_EXACT,
    ZS_GRADE_BOUND, // never more than the true distance
    ZS_GRADE_OVERESTIMATES,
} zs_grade;

typedef struct zs_check_side {
    zs_grade grade;
    bool present; // false where no point lies on this side, as inside an unsigned field; the grade is exact
    // The worst point: the largest overestimate if there is one, else the largest shortfall.
    float point[3], value;
    float nearest[3], distance; // its nearest surface point
    float error;                // abs(value) - distance
    zs_source_line cause;       // of an overestimate
    const char *effect;         // a sentence on what it breaks; NULL where exact
} zs_check_side;

typedef struct zs_check_jump {
    float size;
    float between[2][3], values[2];
    zs_source_line cause;
    const char *effect;
} zs_check_jump;

// A point at which the value is NaN, or one at which it is infinite.
typedef struct zs_check_undefined {
    bool found;
    float point[3], value;
    zs_source_line cause;
    const char *effect;
} zs_check_undefined;

typedef struct zs_check_report {
    bool faulty;                           // an overestimate, a jump, NaN or infinity; a bound is no fault
    bool is_unsigned;                      // it has a surface in the region, and no inside
    bool proved_finite, proved_continuous; // throughout the region
    zs_check_side outside, inside;

    float slope, slope_point[3]; // the steepest, jumps aside
    // A march from outside that multiplies the value by this stops short of the surface at every point
    // searched. At most 1, and 0 where no factor is enough.
    float step_factor;

    zs_check_jump jumps[ZS_CHECK_MAX_JUMPS]; // the largest that each line causes, largest first
    size_t jump_count;
    // No fault: the value at between[0] is out of line with both sides, as sign(0) leaves it. Size 0: none.
    zs_check_jump seam;
    zs_check_undefined nan, infinity;

    zs_check_scope scope;
    size_t surface_points;
} zs_check_report;

ZS_API zs_check_options zs_check_defaults(void);

// "exact", "bound" or "overestimates".
ZS_API const char *zs_grade_name(zs_grade grade);

// A fault is ZS_OK with `report->faulty` set. A field with no surface and no other fault is ZS_BAD_INPUT.
// NULL options mean the defaults.
ZS_API zs_status zs_check(const zs_field *field, const zs_check_options *options, zs_check_report *report,
                          zs_error *error);

typedef struct zs_comparison {
    bool same;   // within the tolerance at every point searched
    bool proved; // they are the same operations
    // Where they differ most. The difference is infinite where just one of them is NaN.
    float difference, point[3], values[2];

    bool same_solid; // no point was found well inside one and outside the other
    float solid_point[3], solid_values[2];

    zs_check_scope scope;
} zs_comparison;

// Searches the first field's bounds if they were given, else around both solids.
ZS_API zs_status zs_compare(const zs_field *first, const zs_field *second, const zs_check_options *options,
                            zs_comparison *comparison, zs_error *error);

#endif

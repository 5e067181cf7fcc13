// A field: a compiled function from a point to a value. The solid is where the value is below zero.
//
// Thread safety: functions that take a `const zs_field *` may run at once on any number of threads.
// The others need the field to themselves.
#ifndef ZEROSET_FIELD_H
#define ZEROSET_FIELD_H

#include <zeroset/core.h>

typedef struct zs_field zs_field;

// A line of a field's source. The strings belong to the field.
typedef struct zs_source_line {
    const char *file;
    int line;         // from 1; 0 where unknown
    const char *text; // not terminated
    int text_length;
} zs_source_line;

typedef struct zs_field_options {
    const char *expression; // a GLSL float expression in `vec3 p`; NULL finds the field in the source
    const char *color;      // a GLSL vec3 expression in `vec3 p`, sRGB from 0 to 1; or NULL
    const char *const *include_paths;
    size_t include_path_count;
    const char *channels[4]; // picture files for iChannel0 to 3, in place of a shader's media; or NULL
    const char *media;       // the folder that holds the media that Shadertoy's JSON names; or NULL
    // Hears of each included file and each picture before it is read, for a caller that watches them; or
    // NULL. A new uniform may read one too, so `user` outlives what is loaded.
    void (*on_read)(void *user, const char *path);
    void *user;
} zs_field_options;

ZS_API zs_field_options zs_field_defaults(void);

// Compiles GLSL or Fidget's .vm text. `name` appears in messages, and `#include` looks beside it; NULL
// means "source".
ZS_API zs_status zs_field_compile(zs_context *context, const char *name, const char *text, size_t size,
                                  const zs_field_options *options, zs_field **field, zs_error *error);

// Reads a file and compiles it. With a NULL path, the expression sees the shape library alone.
ZS_API zs_status zs_field_load(zs_context *context, const char *path, const zs_field_options *options,
                               zs_field **field, zs_error *error);

ZS_API void zs_field_destroy(zs_field *field);

// The name of the function taken as the field, or the expression if one was given.
ZS_API const char *zs_field_entry(const zs_field *field);

// Scalar operations in one evaluation, with each loop's body counted once.
ZS_API size_t zs_field_operation_count(const zs_field *field);

// Whether the value ignores p.z.
ZS_API bool zs_field_is_2d(const zs_field *field);

// Sets one of the source's uniforms, or one of Shadertoy's. `count` is its number of scalars (matrices by
// column). The GLSL compiler does not run again. On failure the field is as it was.
ZS_API zs_status zs_field_set_uniform(zs_field *field, const char *name, const double *values, size_t count,
                                      zs_error *error);

// Whether the value or the colour can change with this uniform, such as iTime.
ZS_API bool zs_field_reads_uniform(const zs_field *field, const char *name);

// A hash of all that decides the field's results: its operations, textures, colour, uniforms, level and
// bounds. It is for telling whether a saved result is stale, and may change with zeroset's version.
ZS_API uint64_t zs_field_fingerprint(const zs_field *field);

// Sets iTime.
ZS_API zs_status zs_field_set_time(zs_field *field, double seconds, zs_error *error);

// Takes the surface at this value: every result is then the source's value minus `level`.
ZS_API zs_status zs_field_set_level(zs_field *field, float level, zs_error *error);

// Cuts the solid to a box. NULL returns to automatic bounds.
ZS_API zs_status zs_field_set_bounds(zs_field *field, const zs_box *bounds, zs_error *error);

// `points` holds x, y, z for each of `count` points; `values` takes `count` floats.
ZS_API zs_status zs_field_values(const zs_field *field, const float *points, size_t count, float *values,
                                 zs_error *error);

// `results` takes the value, then its derivatives in x, y and z, for each point: 4 * `count` floats.
ZS_API zs_status zs_field_gradients(const zs_field *field, const float *points, size_t count, float *results,
                                    zs_error *error);

// Every value that is not NaN lies in [min, max]; min > max where all of them are NaN.
typedef struct zs_range {
    float min, max;
    bool maybe_nan;
} zs_range;

// Sound bounds on the values that the CPU computes within each box.
ZS_API zs_status zs_field_ranges(const zs_field *field, const zs_box *boxes, size_t count, zs_range *ranges,
                                 zs_error *error);

typedef enum zs_bounds_kind {
    ZS_BOUNDS_GIVEN,   // by zs_field_set_bounds
    ZS_BOUNDS_PROVED,  // intervals show that no solid lies outside, up to a million units away
    ZS_BOUNDS_SAMPLED, // samples found no solid outside
    ZS_BOUNDS_CHOSEN,  // the solid has no end, and the box cuts it
} zs_bounds_kind;

// The camera of a whole shader's mainImage.
typedef struct zs_viewpoint {
    bool found; // it has one, in open space, that sees the surface; and no bounds are given
    float eye[3], target[3], up[3];
    float fov;     // vertical, in degrees
    bool mirrored; // it is left-handed: looking along +z with +y up, it has +x on the right
} zs_viewpoint;

// Where the solid is.
typedef struct zs_extent {
    zs_box bounds; // automatic bounds leave a margin of a few percent around a solid that ends
    zs_bounds_kind kind;
    float level;            // above zero where the field, or most of what its camera sees, only touches zero
    bool endless[3];        // the surface was found to have no end along this axis
    bool enclosed;          // the solid surrounds the open space, as in a room or a tunnel
    bool has_floor;         // the solid is an endless floor with things on or above it
    float floor;            // the height of that floor's highest point; otherwise of the solid's lowest
    zs_viewpoint viewpoint; // where it is found, it places the box of a solid with no end
} zs_extent;

// Finds the solid. A field with no surface (within the given bounds, if any) is ZS_BAD_INPUT.
ZS_API zs_status zs_field_extent(const zs_field *field, zs_extent *extent, zs_error *error);

// The same for all that the solid covers, at some moments of the 6.3 seconds of iTime from `start`. It frames
// an animation, and proves nothing of the times between.
ZS_API zs_status zs_field_extent_in_motion(const zs_field *field, double start, zs_extent *extent,
                                           zs_error *error);

#endif

// A field as a solid that prints, or as outlines to cut.
// Thread safety: as for any function that takes a `const zs_field *`.
#ifndef ZEROSET_MESH_H
#define ZEROSET_MESH_H

#include <zeroset/field.h>
#include <zeroset/files.h>

#define ZS_MESH_MAX_PLACES 16

// "Printed" lengths are in millimetres, after scaling. With no scale, a unit of the field is a millimetre.
typedef struct zs_mesh_options {
    double tolerance;         // in the field's units; 0 is 1/2000 of the diagonal
    double printed_tolerance; // in place of `tolerance`, or 0
    double scale;             // millimetres for a unit of the field; 0 leaves the size open
    double fit;               // in place of `scale`: the printed length of the longest side; or 0
    bool z_up;                // turn the field's +y to +z, as printers have it
    double min_wall;          // report walls thinner than this printed length; or 0
    double hollow;            // leave only a wall of this printed thickness; or 0
    double drain;             // the printed diameter of holes into each cavity; 0 drills none
} zs_mesh_options;

// Closed, oriented and manifold, with no face that lacks area or meets another. No two vertices are equal.
typedef struct zs_mesh {
    float *vertices;     // x, y, z for each
    uint8_t *colors;     // sRGB for each vertex, if the field has a colour; or NULL
    uint32_t *triangles; // three vertices each, anticlockwise seen from outside
    size_t vertex_count, triangle_count;
    bool millimeters; // a size was asked for
} zs_mesh;

// Boxes in the field's own space.
typedef struct zs_mesh_places {
    zs_box boxes[ZS_MESH_MAX_PLACES];
    size_t count;
} zs_mesh_places;

// Lengths, area and volume are those of the mesh.
typedef struct zs_mesh_report {
    zs_extent extent;
    zs_box box;
    double scale;
    double tolerance;
    double deviation; // from the surface, at the furthest of a dozen samples or more on each triangle
    double volume, area;
    size_t shells, voids; // voids are the shells that enclose empty space
    size_t genus;         // of all shells together
    size_t drains;
    zs_mesh_places thin;       // where something thinner than the tolerance may be lost or torn
    zs_mesh_places thin_walls; // thinner than `min_wall`
    double thinnest_wall;      // among those
} zs_mesh_report;

ZS_API zs_mesh_options zs_mesh_defaults(void);

// The result is verified, and is the same for any number of threads. `options` and `report` may be NULL.
// After a success the caller frees `mesh`.
ZS_API zs_status zs_mesh_create(const zs_field *field, const zs_mesh_options *options, zs_mesh *mesh,
                                zs_mesh_report *report, zs_error *error);
ZS_API void zs_mesh_free(zs_mesh *mesh);

typedef enum zs_mesh_format {
    ZS_MESH_STL,
    ZS_MESH_3MF,
    ZS_MESH_OBJ,
    ZS_MESH_PLY,
    ZS_MESH_GLB
} zs_mesh_format;

// STL has no colours.
ZS_API zs_status zs_mesh_write(zs_output *output, const zs_mesh *mesh, zs_mesh_format format,
                               zs_error *error);

// Closed polygons that do not meet. The solid is on their left.
typedef struct zs_outline {
    float *points; // x, y for each, loop after loop
    size_t *ends;  // for each loop, one past its last point
    size_t loop_count;
    bool millimeters;
} zs_outline;

// For a field that ignores p.z. It takes the options for tolerance and size. In the report `area` is the
// solid's, `shells` counts loops and `voids` counts holes.
ZS_API zs_status zs_outline_create(const zs_field *field, const zs_mesh_options *options, zs_outline *outline,
                                   zs_mesh_report *report, zs_error *error);
ZS_API void zs_outline_free(zs_outline *outline);

typedef enum zs_outline_format { ZS_OUTLINE_SVG, ZS_OUTLINE_DXF } zs_outline_format;

ZS_API zs_status zs_outline_write(zs_output *output, const zs_outline *outline, zs_outline_format format,
                                  zs_error *error);

#endif

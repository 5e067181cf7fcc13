// Pictures of a field. Thread safety: as for any function that takes a `const zs_field *`.
#ifndef ZEROSET_RENDER_H
#define ZEROSET_RENDER_H

#include <zeroset/field.h>

#define ZS_RENDER_MAX_SIDE 32768
#define ZS_RENDER_MAX_PIXELS (1 << 28)
#define ZS_RENDER_MAX_SAMPLES 16

typedef enum zs_render_mode {
    ZS_RENDER_LIT,
    ZS_RENDER_DEPTH,
    ZS_RENDER_NORMALS,
    ZS_RENDER_MASK,
} zs_render_mode;

typedef enum zs_view {
    ZS_VIEW_ORBIT,  // perspective, framed on the solid, from `yaw` and `pitch`; or a shader's own camera
    ZS_VIEW_CAMERA, // perspective, from `eye` towards `target`
    ZS_VIEW_FRONT,  // orthographic from +z
    ZS_VIEW_TOP,    // orthographic from +y
    ZS_VIEW_SIDE,   // orthographic from +x
    ZS_VIEW_ISO,    // orthographic from (1, 1, 1)
} zs_view;

typedef struct zs_camera {
    zs_view view;
    // Degrees about +y from +z, and above the horizon. A shader's own camera turns by their change from the
    // defaults.
    float yaw, pitch;
    float zoom; // 1 frames the solid; 2 shows it twice as large
    float eye[3], target[3], up[3];
    float fov;     // vertical, in degrees
    bool mirrored; // left and right change places, as for a left-handed camera
} zs_camera;

typedef struct zs_render_options {
    int width, height;
    zs_render_mode mode;
    zs_camera camera;
    int samples;             // rays for each pixel on an edge of a lit picture, from 1
    bool transparent;        // a lit picture keeps the solid and its shadow, and no backdrop
    const zs_extent *extent; // from zs_field_extent, to keep one framing over many pictures; or NULL
    float *depth;            // if not NULL, a picture of normals puts each pixel's depth here too
} zs_render_options;

typedef struct zs_render_report {
    zs_extent extent;
    zs_camera camera; // for a perspective view, the ZS_VIEW_CAMERA that gives the same picture
    zs_device device; // the one that did the work
} zs_render_report;

ZS_API zs_render_options zs_render_defaults(void);

// Checks the options alone, so that a caller can refuse a size before it allocates the picture.
ZS_API zs_status zs_render_validate(const zs_render_options *options, zs_error *error);

// Writes 4 bytes a pixel (sRGB, then straight alpha), top row first. `report` may be NULL.
ZS_API zs_status zs_render(const zs_field *field, const zs_render_options *options, uint8_t *rgba,
                           zs_render_report *report, zs_error *error);

// Floats a pixel that zs_render_floats writes: 4 lit, 1 depth, 3 normals, 1 mask.
ZS_API int zs_render_channels(zs_render_mode mode);

// The same picture as numbers. Depth is the first solid point's coordinate along the axis that points at the
// viewer (z for the front view), and normals are unit vectors in the field's space; both are NaN where a
// ray meets nothing.
ZS_API zs_status zs_render_floats(const zs_field *field, const zs_render_options *options, float *pixels,
                                  zs_render_report *report, zs_error *error);

#endif

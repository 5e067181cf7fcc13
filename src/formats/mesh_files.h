// What the writers of meshes and outlines share.
#ifndef ZS_FORMATS_MESH_FILES_H
#define ZS_FORMATS_MESH_FILES_H

#include <zeroset/mesh.h>

// Each of these writes `before`, then the number.
void zs_put_float(FILE *stream, const char *before, float number);
void zs_put_count(FILE *stream, const char *before, size_t number);

// 32-bit integers or floats, as they lie in memory.
void zs_put_words(FILE *stream, const void *words, size_t count);

zs_status zs_3mf_write(zs_output *output, const zs_mesh *mesh, zs_error *error);
zs_status zs_glb_write(zs_output *output, const zs_mesh *mesh, zs_error *error);

#endif

// The whole API.
#ifndef ZEROSET_ZEROSET_H
#define ZEROSET_ZEROSET_H

#include <zeroset/bake.h>
#include <zeroset/catalog.h>
#include <zeroset/check.h>
#include <zeroset/core.h>
#include <zeroset/export.h>
#include <zeroset/field.h>
#include <zeroset/files.h>
#include <zeroset/mesh.h>
#include <zeroset/plot.h>
#include <zeroset/render.h>
#include <zeroset/shader.h>

#endif

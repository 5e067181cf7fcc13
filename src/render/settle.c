// From two samples that straddle the surface to a depth and a gradient. shaders/gpu.comp does the same on
// the GPU.
#include "base/error.h"
#include "base/memory.h"
#include "render/cells.h"
#include "render/tile.h"

enum { BATCH = 512, BISECTIONS = 5 };

typedef struct hits {
    _Alignas(64) float origin[3][BATCH], direction[3][BATCH];
    float outer_depth[BATCH], inner_depth[BATCH], outer_value[BATCH], inner_value[BATCH], pitch[BATCH];
    float depth[BATCH], points[3][BATCH], results[4][BATCH];
    size_t count;
} hits;

ZS_VECTORIZED static void gather(const zs_tile *tile, const uint32_t *rays, hits *restrict out)
{
    float *u = out->results[0], *v = out->results[1];
    // Whole packets spare every later step its tail.
    size_t padded = (out->count + 2 * ZS_PACKET - 1) / (2 * ZS_PACKET) * (2 * ZS_PACKET);
    for (size_t i = 0; i < padded; i++) {
        uint32_t ray = rays[ZS_MIN(i, out->count - 1)];
        u[i] = tile->u[ray];
        v[i] = tile->v[ray];
        out->outer_depth[i] = tile->outer_depth[ray];
        out->inner_depth[i] = tile->inner_depth[ray];
        out->outer_value[i] = tile->outer_value[ray];
        out->inner_value[i] = tile->inner_value[ray];
    }
    out->count = padded;
    const zs_rays all = *tile->rays;
    for (size_t i = 0; i < padded; i++) {
        for (int axis = 0; axis < 3; axis++) {
            zs_ray_axis ray = zs_rays_axis(&all, axis, u[i], v[i]);
            out->origin[axis][i] = ray.origin;
            out->direction[axis][i] = ray.direction;
        }
        out->pitch[i] = all.step + out->outer_depth[i] * all.growth;
    }
}

static inline void place(hits *h, size_t i, float depth)
{
    h->depth[i] = depth;
    for (int axis = 0; axis < 3; axis++)
        h->points[axis][i] = h->origin[axis][i] + depth * h->direction[axis][i];
}

// Takes in the last values, unless there are none yet, and places the next points.
ZS_VECTORIZED static void narrow(hits *h, int turn)
{
    for (size_t i = 0; i < h->count && turn > 0; i++) {
        float value = h->results[0][i], depth = h->depth[i];
        float inner_depth = h->inner_depth[i], inner_value = h->inner_value[i],
              outer_depth = h->outer_depth[i], outer_value = h->outer_value[i];
        h->inner_depth[i] = value < 0 ? depth : inner_depth;
        h->inner_value[i] = value < 0 ? value : inner_value;
        h->outer_depth[i] = value < 0 ? outer_depth : depth;
        h->outer_value[i] = value < 0 ? outer_value : value;
    }
    for (size_t i = 0; i < h->count && turn < BISECTIONS; i++)
        place(h, i, (h->outer_depth[i] + h->inner_depth[i]) / 2);
    for (size_t i = 0; i < h->count && turn == BISECTIONS; i++) {
        place(h, i, h->outer_depth[i] - h->pitch[i] * ZS_GRADIENT_SETBACK);
        float share = h->outer_value[i] / (h->outer_value[i] - h->inner_value[i]);
        share = share > 0 ? share : 0;
        h->depth[i] = h->outer_depth[i] + (h->inner_depth[i] - h->outer_depth[i]) * (share < 1 ? share : 1);
    }
}

static zs_status settle_batch(zs_tile *tile, const uint32_t *rays, size_t count, zs_program *solid,
                              zs_worker *worker, zs_error *error)
{
    hits h;
    h.count = count;
    const float *points[] = {h.points[0], h.points[1], h.points[2]};
    float *results[] = {h.results[0], h.results[1], h.results[2], h.results[3]};
    gather(tile, rays, &h);
    for (int turn = 0; turn < BISECTIONS; turn++) {
        narrow(&h, turn);
        ZS_TRY(zs_program_run(solid, worker, points, results, h.count, error));
    }
    narrow(&h, BISECTIONS);
    for (size_t i = 0; i < count; i++)
        tile->depth[rays[i]] = h.depth[i];
    if (!tile->wants_gradient)
        return ZS_OK;

    zs_program *gradient;
    ZS_TRY(zs_program_gradient(solid, &gradient, error));
    ZS_TRY(zs_program_run(gradient, worker, points, results, h.count, error));
    for (size_t i = 0; i < count; i++) {
        float square = 0;
        for (int axis = 0; axis < 3; axis++) {
            float slope = tile->gradient[axis][rays[i]] = h.results[1 + axis][i];
            square += slope * slope;
        }
        // So close to the surface, a field that does not jump is close to zero.
        tile->cliffs[tile->cliff_count] = rays[i];
        tile->cliff_count += !(h.outer_value[i] >= 0 && h.outer_value[i] < sqrtf(square) * h.pitch[i] / 4 &&
                               square < INFINITY);
    }
    return ZS_OK;
}

zs_status zs_tile_settle(zs_tile *tile, size_t first, zs_program *solid, zs_worker *worker, zs_error *error)
{
    size_t end = tile->pending_count;
    tile->pending_count = first;
    for (size_t i = first; i < end && !tile->wants_depth; i++)
        tile->depth[tile->pending[i]] = tile->inner_depth[tile->pending[i]];
    for (; first < end && tile->wants_depth; first += BATCH)
        ZS_TRY(settle_batch(tile, tile->pending + first, ZS_MIN(BATCH, end - first), solid, worker, error));
    return ZS_OK;
}

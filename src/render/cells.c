#include "render/cells.h"

#include "base/error.h"
#include "base/memory.h"
#include "render/scene.h"

typedef struct spans {
    _Alignas(64) float u[ZS_BATCH], v[ZS_BATCH], near[ZS_BATCH], far[ZS_BATCH];
} spans;

// A point is linear in u, in v and in depth, so a cell's extremes lie at its corners.
ZS_VECTORIZED static void enclose(const spans *in, float width, const zs_rays *rays, zs_boxes *restrict boxes)
{
    for (int axis = 0; axis < 3; axis++) {
        const float origin = rays->origin[axis], origin_u = rays->origin_u[axis],
                    origin_v = rays->origin_v[axis];
        const float direction = rays->direction[axis], direction_u = rays->direction_u[axis],
                    direction_v = rays->direction_v[axis];
        const float parallel_spread = (fabsf(origin_u) + fabsf(origin_v)) * width / 2;
        const float fan = (fabsf(direction_u) + fabsf(direction_v)) * width / 2;
        for (int i = 0; i < ZS_BATCH; i++) {
            float across = in->u[i] * origin_u, down = in->v[i] * origin_v, start = origin + across + down;
            float heading = direction + in->u[i] * direction_u + in->v[i] * direction_v;
            float low_near = in->near[i] * (heading - fan), low_far = in->far[i] * (heading - fan);
            float high_near = in->near[i] * (heading + fan), high_far = in->far[i] * (heading + fan);
            // The samples round in their own way.
            float slack = parallel_spread + 0x1p-21f * (fabsf(origin) + fabsf(across) + fabsf(down) +
                                                        in->far[i] * (fabsf(heading) + fabsf(direction)));
            boxes->min[axis][i] = start + ZS_MIN(low_near, low_far) - slack;
            boxes->max[axis][i] = start + ZS_MAX(high_near, high_far) + slack;
        }
    }
}

// Returns the cells that begin before the rays end.
static uint64_t find_boxes(const zs_cells *cells, const zs_rays *rays, const float *depths, zs_boxes *boxes)
{
    const int steps = (int)rays->steps, layer_size = cells->stacked ? 1 : 16,
              across = cells->stacked ? 0 : cells->side;
    const float half = (float)cells->side / 2;
    spans in;
    for (int i = 0; i < ZS_BATCH; i++) {
        in.u[i] = (float)(cells->x + (i & 3) * across) + half;
        in.v[i] = (float)(cells->y + (i >> 2 & 3) * across) + half;
    }
    int present = 0;
    for (int first = 0, step = cells->step; first < ZS_BATCH; first += layer_size, step += cells->length) {
        int from = ZS_MIN(step, steps);
        float near = depths[from] - (depths[from + 1] - depths[from]) * (2 * ZS_GRADIENT_SETBACK);
        float far = depths[ZS_MIN(step + cells->length, steps + 4)];
        present += step < steps ? layer_size : 0;
        in.near[first] = near;
        in.far[first] = far;
        for (int i = 1; i < 16 && !cells->stacked; i++) {
            in.near[first + i] = near;
            in.far[first + i] = far;
        }
    }
    enclose(&in, (float)cells->side - 2 * cells->inset, rays, boxes);
    return present == ZS_BATCH ? UINT64_MAX : (1ull << present) - 1;
}

zs_status zs_cells_bound(const zs_cells *cells, const zs_rays *rays, const float *depths, zs_program *program,
                         zs_worker *worker, zs_keep keep, zs_verdict *verdict, uint64_t *open,
                         zs_error *error)
{
    zs_boxes boxes;
    uint64_t present = find_boxes(cells, rays, depths, &boxes);
    ZS_TRY(zs_program_bound(program, worker, &boxes, keep, verdict, error));
    // A small cell's own program would stay interpreted, whereas its parent may well be native.
    verdict->least_gain = cells->side < ZS_TILE ? 3 : 1.5f;
    *open = present & ~verdict->outside;
    return ZS_OK;
}

zs_status zs_cells_visit(zs_cells cells, const zs_rays *rays, const float *depths, zs_program *program,
                         zs_worker *worker, zs_keep keep, zs_cell_visitor *visit, void *user, zs_error *error)
{
    zs_status status = ZS_OK;
    for (bool go_on = true; go_on && cells.step < (int)rays->steps && status == ZS_OK;
         cells.step += ZS_BATCH * cells.length) {
        zs_verdict verdict;
        uint64_t open;
        ZS_TRY(zs_cells_bound(&cells, rays, depths, program, worker, keep, &verdict, &open, error));
        for (; open && go_on && status == ZS_OK; open &= open - 1) {
            zs_program *pruned = NULL;
            status = zs_verdict_prune(&verdict, worker, open & -open, &pruned, error);
            if (status == ZS_OK)
                status =
                    visit(user, pruned, cells.step + __builtin_ctzll(open) * cells.length, &go_on, error);
            zs_program_release(pruned);
        }
        zs_verdict_release(&verdict, worker);
    }
    return status;
}

// The mask of a 2D field: a quadtree of sorts over the pixels' centres.
#include "base/error.h"
#include "base/memory.h"
#include "field/region.h"
#include "render/passes.h"

enum { SIDE = 8, LEAF = SIDE * SIDE };

typedef struct flat {
    const zs_canvas *canvas;
    zs_lattice lattice;
} flat;

// Neighbours in a row that are alike are filled together.
static uint64_t fill_decided(void *user, int thread, const zs_block *block)
{
    (void)thread;
    const flat *f = user;
    for (uint64_t left = block->present & ~block->undecided; left;) {
        int first = __builtin_ctzll(left), end = first + 1;
        bool inside = block->verdict.inside >> first & 1;
        uint64_t alike = left & (inside ? block->verdict.inside : block->verdict.outside);
        for (left &= left - 1; end % block->side && alike >> end & 1; end++)
            left &= left - 1;
        zs_cell cell = zs_block_child(block, first);
        zs_canvas_fill(f->canvas, cell.origin[0], cell.origin[1],
                       ZS_MIN(cell.size * (end - first), f->lattice.size[0] - cell.origin[0]),
                       ZS_MIN(cell.size, f->lattice.size[1] - cell.origin[1]), inside);
    }
    return block->undecided;
}

typedef struct squares {
    _Alignas(64) float points[3][ZS_BATCH][ZS_BATCH], values[ZS_BATCH][ZS_BATCH];
} squares;

ZS_VECTORIZED static void place_points(const zs_lattice *lattice, const zs_block *block,
                                       squares *restrict out)
{
    float along[2][LEAF];
    for (int axis = 0; axis < 2; axis++)
        for (int i = 0; i < LEAF; i++)
            along[axis][i] = zs_lattice_coordinate(lattice, axis,
                                                   ZS_MIN(block->cell.origin[axis] + i, lattice->size[axis]));
    const float z = zs_lattice_coordinate(lattice, 2, 0);
    for (uint64_t left = block->undecided; left; left &= left - 1) {
        const int square = __builtin_ctzll(left);
        for (int y = 0; y < SIDE; y++)
            for (int x = 0; x < SIDE; x++) {
                out->points[0][square][y * SIDE + x] = along[0][square % SIDE * SIDE + x];
                out->points[1][square][y * SIDE + x] = along[1][square / SIDE * SIDE + y];
                out->points[2][square][y * SIDE + x] = z;
            }
    }
}

static zs_status sample_leaf(void *user, int thread, zs_worker *worker, zs_program *program, zs_cell cell,
                             zs_error *error)
{
    const flat *f = user;
    zs_block block;
    squares all;
    ZS_TRY(zs_block_split(program, worker, &f->lattice, cell, ZS_KEEP_SIGN, &block, error));
    place_points(&f->lattice, &block, &all);
    zs_status status = zs_verdict_run(&block.verdict, worker, block.undecided,
                                      (const float *[]){all.points[0][0], all.points[1][0], all.points[2][0]},
                                      all.values[0], error);
    zs_verdict_release(&block.verdict, worker);
    ZS_TRY(status);
    for (uint64_t left = fill_decided(user, thread, &block); left; left &= left - 1) {
        const zs_cell square = zs_block_child(&block, __builtin_ctzll(left));
        zs_canvas_store_signs(f->canvas, square.origin[0], square.origin[1],
                              ZS_MIN(SIDE, f->lattice.size[0] - square.origin[0]),
                              ZS_MIN(SIDE, f->lattice.size[1] - square.origin[1]),
                              all.values[__builtin_ctzll(left)], SIDE);
    }
    return ZS_OK;
}

zs_status zs_pass_flat_mask(const zs_canvas *canvas, const char *stage, zs_error *error)
{
    const zs_scene *scene = canvas->scene;
    const zs_rays *rays = &scene->stage.rays;
    flat f = {canvas,
              {.origin = {rays->origin[0] + rays->origin_u[0] / 2.0,
                          rays->origin[1] + rays->origin_v[1] / 2.0, scene->stage.studio.center[2]},
               .step = {rays->origin_u[0], rays->origin_v[1], 0},
               .size = {scene->options->width, scene->options->height, 0}}};
    zs_walk walk = {.program = scene->solid,
                    .lattice = f.lattice,
                    .keep = ZS_KEEP_SIGN,
                    .leaf_size = LEAF,
                    .stage = stage,
                    .user = &f,
                    .choose = fill_decided,
                    .leaf = sample_leaf};
    return zs_region_walk(scene->field->context, &walk, error);
}

// The mask of a 2D field: a quadtree of sorts over the pixels' centres.
#include "base/error.h"
#include "base/memory.h"
#include "field/region.h"
#include "render/passes.h"

enum { LEAF = 8 };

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

static zs_status sample_leaf(void *user, int thread, zs_worker *worker, zs_program *program, zs_cell cell,
                             zs_error *error)
{
    (void)thread;
    const flat *f = user;
    float values[LEAF * LEAF];
    ZS_TRY(zs_cell_sample(&f->lattice, cell, program, worker, values, error));
    zs_canvas_store_signs(f->canvas, cell.origin[0], cell.origin[1],
                          ZS_MIN(LEAF, f->lattice.size[0] - cell.origin[0]),
                          ZS_MIN(LEAF, f->lattice.size[1] - cell.origin[1]), values, LEAF);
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

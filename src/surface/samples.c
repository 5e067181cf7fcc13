// Samples come from lattice points near the surface, moved onto it. That finds sheets thinner than a cell,
// and lands on edges and corners. Edges of the lattice find the surface where the derivative does not.
#include "surface/samples.h"

#include "base/error.h"
#include "field/region.h"
#include "surface/settle.h"

enum {
    LEAF_POINTS = 5 * 5 * 5,
    CROWD = 2048, // walkers set out together, since the last few of any crowd take as long as the rest
};

static const double seed_band = 1.25; // in cells

typedef struct harvest {
    zs_point_list points;
    ZS_ARRAY(zs_walker) walkers;
} harvest;

typedef struct sampling {
    const zs_surface *surface;
    zs_lattice lattice;
    harvest *threads;
} sampling;

// Cells that only touch zero count too: they hold all of an unsigned surface.
static uint64_t choose_cells(void *user, int thread, const zs_block *block)
{
    (void)thread;
    const sampling *job = user;
    double touch = job->surface->options.precision;
    uint64_t chosen = block->undecided;
    for (int child = 0; child < ZS_BATCH; child++)
        if (block->verdict.low[child] <= touch && block->verdict.high[child] >= -touch)
            chosen |= (uint64_t)1 << child;
    return chosen & block->present;
}

static bool is_seed(const float result[4], double cell)
{
    return fabsf(result[0]) < seed_band * cell * zs_vec3_length(zs_vec3_load(result + 1));
}

// `points` is a cube of `side` points along each of `axes` axes. Its far faces belong to the next leaves.
static bool plant_walkers(harvest *own, double cell, int side, int axes, float points[][3],
                          float results[][4])
{
    int strides[] = {1, side, side * side};
    for (int i = 0; i < strides[axes - 1] * side; i++) {
        if (i % side == side - 1 || i / side % side == side - 1 || i / strides[2] == side - 1)
            continue;
        zs_walker walker = {.at = zs_vec3_load(points[i]), .reach = 2 * cell};
        bool seed = is_seed(results[i], cell);
        if (seed && !ZS_PUSH(own->walkers, walker))
            return false;
        for (int axis = 0; axis < axes; axis++) {
            int next = i + strides[axis];
            walker.anchor = zs_vec3_load(points[next]);
            walker.anchor_side = zs_side(results[next][0]);
            if (walker.anchor_side != zs_side(results[i][0]) && !(seed && is_seed(results[next], cell)) &&
                !ZS_PUSH(own->walkers, walker))
                return false;
        }
    }
    return true;
}

// Those of one thread's harvest.
static zs_status land_walkers(void *user, size_t index, int thread, zs_worker *worker, zs_error *error)
{
    (void)thread;
    const sampling *job = user;
    harvest *own = &job->threads[index];
    ZS_TRY(zs_settle(job->surface->gradient, worker, job->surface->options.precision, own->walkers.items,
                     own->walkers.count, error));
    for (size_t i = 0; i < own->walkers.count; i++) {
        zs_point point;
        zs_vec3_store(own->walkers.items[i].at, point.at);
        if (own->walkers.items[i].landed && !ZS_PUSH(own->points, point))
            return zs_fail_memory(error);
    }
    own->walkers.count = 0;
    return ZS_OK;
}

static zs_status sample_leaf(void *user, int thread, zs_worker *worker, zs_program *program, zs_cell cell,
                             zs_error *error)
{
    (void)program;
    sampling *job = user;
    const zs_surface *surface = job->surface;
    harvest *own = &job->threads[thread];
    int side = cell.size + 1, axes = surface->options.flat ? 2 : 3;
    int count = side * side * (axes == 3 ? side : 1);
    float points[LEAF_POINTS][3] = {0}, results[LEAF_POINTS][4];
    for (int i = 0; i < count; i++)
        for (int axis = 0, rest = i; axis < 3; axis++, rest /= side)
            points[i][axis] = zs_lattice_coordinate(&job->lattice, axis, cell.origin[axis] + rest % side);
    ZS_TRY(zs_program_run_rows(surface->gradient, worker, points[0], results[0], (size_t)count, error));

    if (!plant_walkers(own, surface->cell, side, axes, points, results))
        return zs_fail_memory(error);
    return own->walkers.count < CROWD ? ZS_OK : land_walkers(job, (size_t)thread, thread, worker, error);
}

static zs_lattice lay_lattice(const zs_surface *surface, int leaf_size)
{
    // Off every plane of symmetry, where derivatives are one-sided.
    static const double shifts[] = {1.3819660, 1.4142136, 1.2679492};
    zs_lattice lattice = {0};
    zs_vec3 size = zs_box_size(&surface->options.box);
    for (int axis = 0; axis < (surface->options.flat ? 2 : 3); axis++) {
        lattice.origin[axis] = surface->options.box.min[axis] - shifts[axis] * surface->cell;
        lattice.step[axis] = surface->cell;
        lattice.size[axis] = leaf_size * (int32_t)ceil((size.at[axis] / surface->cell + 3) / leaf_size);
    }
    return lattice;
}

static zs_status gather(const sampling *job, int threads, zs_point_tree *tree, zs_error *error)
{
    size_t count = 0;
    for (int thread = 0; thread < threads; thread++)
        count += job->threads[thread].points.count;
    zs_point *points = calloc(count + 1, sizeof *points), *end = points;
    if (!points)
        return zs_fail_memory(error);
    for (int thread = 0; thread < threads; thread++)
        for (size_t i = 0; i < job->threads[thread].points.count; i++)
            *end++ = job->threads[thread].points.items[i];
    return zs_point_tree_build(points, count, tree, error);
}

// Where intervals show that no surface lies near the box on either side, the axis is not open after all.
static zs_status close_axes(void *user, size_t index, int thread, zs_worker *worker, zs_error *error)
{
    (void)index, (void)thread;
    zs_surface_options *options = user;
    const zs_box *box = &options->box, around = zs_box_widen(box, options->flat, zs_box_diagonal(box));
    zs_boxes slabs;
    for (int slab = 0; slab < ZS_BATCH; slab++)
        for (int axis = 0; axis < 3; axis++) {
            slabs.min[axis][slab] = slab == 2 * axis ? box->max[axis] : around.min[axis];
            slabs.max[axis][slab] = slab == 2 * axis + 1 ? box->min[axis] : around.max[axis];
        }
    zs_verdict verdict;
    ZS_TRY(zs_program_bound(options->program, worker, &slabs, ZS_KEEP_NOTHING, &verdict, error));
    for (int axis = 0; axis < 3; axis++) {
        bool above = verdict.low[2 * axis] > 0 && verdict.low[2 * axis + 1] > 0;
        options->open[axis] &= !above && (verdict.inside >> 2 * axis & 3) != 3;
    }
    return ZS_OK;
}

static zs_status sample(zs_surface *surface, zs_error *error)
{
    ZS_TRY(zs_context_run(surface->context, NULL, 1, close_axes, &surface->options, error));
    ZS_TRY(zs_program_gradient(surface->options.program, &surface->gradient, error));
    int threads = zs_pool_size(zs_context_pool(surface->context)), leaf_size = surface->options.flat ? 8 : 4;
    sampling job = {surface, lay_lattice(surface, leaf_size), calloc((size_t)threads, sizeof(harvest))};
    if (!job.threads)
        return zs_fail_memory(error);
    zs_walk walk = {
        .program = surface->options.program,
        .lattice = job.lattice,
        .keep = ZS_KEEP_NOTHING,
        .leaf_size = leaf_size,
        .stage = "sampling the surface",
        .user = &job,
        .choose = choose_cells,
        .leaf = sample_leaf,
    };
    zs_status status = zs_region_walk(surface->context, &walk, error);
    if (status == ZS_OK)
        status = zs_context_run(surface->context, NULL, (size_t)threads, land_walkers, &job, error);
    if (status == ZS_OK)
        status = gather(&job, threads, &surface->tree, error);
    for (int thread = 0; thread < threads; thread++) {
        free(job.threads[thread].points.items);
        free(job.threads[thread].walkers.items);
    }
    free(job.threads);
    return status;
}

zs_status zs_surface_create(zs_context *context, const zs_surface_options *options, zs_surface **surface,
                            zs_error *error)
{
    *surface = NULL;
    zs_vec3 size = zs_box_size(&options->box);
    double cell = fmax(fmax(size.x, size.y), options->flat ? 0 : size.z) / options->resolution;
    if (!(cell > 0 && isfinite(cell)))
        return zs_fail(error, ZS_BAD_INPUT, "the bounds are empty or have no end");
    zs_surface *made = malloc(sizeof *made);
    if (!made)
        return zs_fail_memory(error);
    *made = (zs_surface){.context = context, .options = *options, .cell = cell};
    zs_status status = sample(made, error);
    if (status == ZS_OK)
        *surface = made;
    else
        zs_surface_destroy(made);
    return status;
}

void zs_surface_destroy(zs_surface *surface)
{
    if (surface)
        zs_point_tree_free(&surface->tree);
    free(surface);
}

const float *zs_surface_samples(const zs_surface *surface, size_t *count)
{
    *count = surface->tree.count;
    return (const float *)surface->tree.points;
}

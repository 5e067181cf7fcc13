// Probes where intervals point. A beam of the most suspect cells is split, level by level, down to the
// tolerance. Loose bounds tighten as cells shrink, so that only a real feature stays in the beam.
#include "check/search.h"
#include "field/region.h"
#include "graph/transform.h"

enum {
    LATTICE_SIZE = 1 << 30, // a power of both 4 and 8, and finer than floats
    WIDE_LEVELS = 2,
};

typedef enum quarry {
    WIDE_RANGE, // a jump keeps its height however small the cell
    STEEP_SLOPE,
    NOT_FINITE,
} quarry;

typedef struct suspect {
    zs_cell cell;
    float score; // 0 where it is cleared
} suspect;

typedef struct hunt {
    zs_search *search;
    zs_program *program;
    quarry quarry;
    zs_lattice lattice;
    suspect *beam, *children;
} hunt;

static float suspicion(const hunt *chase, const zs_verdict *verdict, int child, zs_cell cell)
{
    float low = verdict->low[child], high = verdict->high[child];
    // Where bounds say nothing, chance decides.
    float lot = (float)(zs_hash(&cell, sizeof cell, 0) >> 40) * 0x1p-24f + 0x1p-24f;
    float tolerance = chase->search->scope.tolerance;
    switch (chase->quarry) {
    case WIDE_RANGE: return !isfinite(high - low) ? lot * tolerance : high - low > tolerance ? high - low : 0;
    case STEEP_SLOPE: return !(high < 1e12f) ? lot : high > 1.01f ? high : 0;
    case NOT_FINITE: return verdict->maybe_nan >> child & 1 || !isfinite(low) || !isfinite(high) ? lot : 0;
    }
    return 0;
}

static zs_status split_cell(void *user, size_t index, int thread, zs_worker *worker, zs_error *error)
{
    (void)thread;
    const hunt *chase = user;
    zs_block block;
    ZS_TRY(zs_block_split(chase->program, worker, &chase->lattice, chase->beam[index].cell, ZS_KEEP_NOTHING,
                          &block, error));
    for (int child = 0; child < ZS_BATCH; child++) {
        zs_cell cell = zs_block_child(&block, child);
        chase->children[index * ZS_BATCH + (size_t)child] =
            (suspect){cell, suspicion(chase, &block.verdict, child, cell)};
    }
    return ZS_OK;
}

static void swap(suspect *a, suspect *b)
{
    suspect kept = *a;
    *a = *b;
    *b = kept;
}

// Brings the `wanted` highest scores to the front (Hoare's "Find", 1961).
static void select_highest(suspect *all, ptrdiff_t count, ptrdiff_t wanted)
{
    for (ptrdiff_t low = 0, high = count - 1; low < high && wanted < count;) {
        float pivot = all[wanted].score;
        ptrdiff_t left = low, right = high;
        while (left <= right) {
            while (all[left].score > pivot)
                left++;
            while (all[right].score < pivot)
                right--;
            if (left <= right)
                swap(&all[left++], &all[right--]);
        }
        if (right < wanted)
            low = left;
        if (wanted < left)
            high = right;
    }
}

static bool probe_cell(const hunt *chase, zs_cell cell)
{
    zs_box box;
    for (int axis = 0; axis < 3; axis++) {
        box.min[axis] = zs_lattice_coordinate(&chase->lattice, axis, cell.origin[axis]);
        box.max[axis] = zs_lattice_coordinate(&chase->lattice, axis, cell.origin[axis] + cell.size);
    }
    zs_vec3 from = zs_search_point_in(chase->search, &box), center = zs_box_center(&box);
    zs_vec3 to = chase->quarry == NOT_FINITE ? zs_roundest_point(zs_vec3_load(box.min), zs_vec3_load(box.max))
                                             : zs_vec3_move(center, zs_vec3_sub(center, from), 1);
    return zs_search_add(chase->search, from, to);
}

// `cleared` says whether bounds cleared every part of the region.
static zs_status descend(hunt *chase, size_t wide, size_t narrow, bool *cleared, zs_error *error)
{
    zs_search *search = chase->search;
    double smallest = chase->quarry == NOT_FINITE ? 1 : LATTICE_SIZE * search->scope.tolerance / search->span;
    chase->beam[0] = (suspect){.cell.size = LATTICE_SIZE};
    size_t count = 1;
    bool complete = true;
    for (int level = 0; count > 0 && chase->beam[0].cell.size > fmax(smallest, 1); level++) {
        ZS_TRY(zs_context_run(search->context, NULL, count, split_cell, chase, error));
        search->scope.boxes += count * ZS_BATCH;
        size_t suspects = 0, room = level < WIDE_LEVELS ? wide : narrow;
        for (size_t i = 0; i < count * ZS_BATCH; i++)
            if (chase->children[i].score > 0)
                chase->children[suspects++] = chase->children[i];
        select_highest(chase->children, (ptrdiff_t)suspects, (ptrdiff_t)room);
        complete &= suspects <= room;
        count = ZS_MIN(suspects, room);
        memcpy(chase->beam, chase->children, count * sizeof *chase->beam);
        for (size_t i = 0; i < count; i++)
            if (!probe_cell(chase, chase->beam[i].cell))
                return zs_fail_memory(error);
    }
    *cleared = complete && count == 0;
    return ZS_OK;
}

static zs_status run_hunt(zs_search *search, zs_program *program, quarry what, bool *cleared, zs_error *error)
{
    size_t wide = zs_search_quota(search, 4096), narrow = zs_search_quota(search, 256);
    hunt chase = {search, program, what, .beam = calloc(wide, sizeof(suspect)),
                  .children = calloc(wide * ZS_BATCH, sizeof(suspect))};
    for (int axis = 0; axis < search->axes; axis++) {
        chase.lattice.origin[axis] = search->scope.region.min[axis];
        chase.lattice.step[axis] = zs_box_size(&search->scope.region).at[axis] / LATTICE_SIZE;
        chase.lattice.size[axis] = LATTICE_SIZE;
    }
    zs_status status =
        chase.beam && chase.children ? descend(&chase, wide, narrow, cleared, error) : zs_fail_memory(error);
    free(chase.beam);
    free(chase.children);
    return status;
}

static zs_status make_squared_slope(const zs_function *function, zs_program **program, zs_error *error)
{
    zs_graph *graph = zs_graph_create();
    if (!graph)
        return zs_fail_memory(error);
    zs_ref dual[4];
    zs_graph_call_gradient(graph, function, NULL, dual);
    zs_ref square = ZS_OP1(graph, SQUARE, dual[1]);
    for (int axis = 1; axis < 3; axis++)
        square = ZS_OP2(graph, SQUARE_ADD, dual[1 + axis], square);
    return zs_program_from_graph(graph, &square, 1, NULL, program, error);
}

zs_status zs_probe_intervals(zs_search *search, zs_error *error)
{
    bool cleared;
    ZS_TRY(run_hunt(search, search->program, NOT_FINITE, &search->proved_finite, error));
    ZS_TRY(run_hunt(search, search->program, WIDE_RANGE, &cleared, error));
    zs_program *slope;
    ZS_TRY(make_squared_slope(zs_program_function(search->program), &slope, error));
    zs_status status = run_hunt(search, slope, STEEP_SLOPE, &cleared, error);
    zs_program_release(slope);
    return status;
}

#include "mesh/atlas.h"

#include "base/error.h"

#include <stdatomic.h>

enum { DEPTH = 4 };

struct zs_atlas {
    zs_program *program;
    zs_span core, span; // the cores of its parts tile its own; the program serves in the span
    _Atomic(zs_atlas *) parts[8];
};

zs_status zs_prune_to_span(zs_program *program, zs_worker *worker, zs_span span, float least_gain,
                           zs_program **pruned, zs_error *error)
{
    // The parts of a box are bounded more tightly than the whole.
    zs_boxes boxes;
    zs_vec3 size = zs_span_size(&span);
    for (int axis = 0; axis < 3; axis++)
        for (int box = 0; box < ZS_BATCH; box++) {
            double quarter = size.at[axis] / 4, start = span.min.at[axis] + quarter * (box >> 2 * axis & 3);
            boxes.min[axis][box] = (float)start;
            boxes.max[axis][box] = (float)(start + quarter);
        }
    zs_verdict verdict;
    ZS_TRY(zs_program_bound(program, worker, &boxes, ZS_KEEP_SIGN, &verdict, error));
    verdict.least_gain = least_gain;
    zs_status status = zs_verdict_prune(&verdict, worker, UINT64_MAX, pruned, error);
    zs_verdict_release(&verdict, worker);
    return status;
}

zs_atlas *zs_atlas_create(zs_program *program, zs_span span)
{
    zs_atlas *atlas = malloc(sizeof *atlas);
    if (atlas)
        *atlas = (zs_atlas){.program = zs_program_retain(program), .core = span, .span = span};
    return atlas;
}

void zs_atlas_destroy(zs_atlas *atlas)
{
    if (!atlas)
        return;
    for (int i = 0; i < 8; i++)
        zs_atlas_destroy(atlas->parts[i]);
    zs_program_release(atlas->program);
    free(atlas);
}

// The part that holds the middle of a span. Returns its number.
static int choose_part(const zs_atlas *whole, const zs_span *wanted, zs_span *core, zs_span *span)
{
    int number = 0;
    for (int axis = 0; axis < 3; axis++) {
        int32_t low = whole->core.min.at[axis], high = whole->core.max.at[axis];
        int32_t middle = low + (high - low) / 2, margin = (high - low) / 8;
        int upper = wanted->min.at[axis] + wanted->max.at[axis] > 2 * middle;
        number |= upper << axis;
        core->min.at[axis] = upper ? middle : low;
        core->max.at[axis] = upper ? high : middle;
        span->min.at[axis] = ZS_MAX(core->min.at[axis] - margin, whole->span.min.at[axis]);
        span->max.at[axis] = ZS_MIN(core->max.at[axis] + margin, whole->span.max.at[axis]);
    }
    return number;
}

static zs_status make_part(zs_atlas *whole, int number, zs_span core, zs_span span, zs_worker *worker,
                           zs_error *error)
{
    zs_program *pruned;
    ZS_TRY(zs_prune_to_span(whole->program, worker, span, 2, &pruned, error));
    zs_atlas *part = zs_atlas_create(pruned, span), *earlier = NULL;
    zs_program_release(pruned);
    if (!part)
        return zs_fail_memory(error);
    part->core = core;
    if (!atomic_compare_exchange_strong(&whole->parts[number], &earlier, part))
        zs_atlas_destroy(part);
    return ZS_OK;
}

zs_status zs_atlas_find(zs_atlas *atlas, zs_worker *worker, zs_span span, zs_program **program,
                        zs_error *error)
{
    for (int depth = 0; depth < DEPTH && zs_program_function(atlas->program)->count > ZS_LONG_PROGRAM;
         depth++) {
        zs_span core, served;
        int number = choose_part(atlas, &span, &core, &served);
        if (!zs_span_holds(&served, &span))
            break;
        if (!atlas->parts[number])
            ZS_TRY(make_part(atlas, number, core, served, worker, error));
        atlas = atlas->parts[number];
    }
    *program = atlas->program;
    return ZS_OK;
}

// Each face is pushed inwards by a best-first search: the outermost box that may hold solid is split, until
// it is thin or the effort is spent. Either way nothing lies beyond it.
#include "field/hull.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/vector.h"

enum { SPLITS = 64, PASSES = 8, THINNESS = 2048 };

typedef struct candidate {
    zs_box box;
    zs_program *program;
    float reach; // outwards
    float low;
    int depth;
} candidate;

typedef struct search {
    zs_program *program;
    zs_box region;
    zs_hull hull;
    bool cleared[6];
} search;

typedef struct face_search {
    int axis;
    bool upper;
    candidate open[1 + SPLITS * ZS_BATCH];
    zs_program *programs[SPLITS];
    size_t open_count, split_count;
} face_search;

static float plane(const zs_box *box, int axis, int index, int parts)
{
    float size = box->max[axis] - box->min[axis];
    return index == parts ? box->max[axis] : box->min[axis] + size / (float)parts * (float)index;
}

static void add_candidate(face_search *face, candidate made)
{
    made.reach = face->upper ? made.box.max[face->axis] : -made.box.min[face->axis];
    face->open[face->open_count++] = made;
}

// Along a flat face all boxes tie, and going deeper ends the search soonest.
static candidate take_outermost(face_search *face)
{
    candidate *best = face->open;
    for (candidate *other = best + 1; other < face->open + face->open_count; other++)
        if (other->reach != best->reach   ? other->reach > best->reach
            : other->depth != best->depth ? other->depth > best->depth
                                          : other->low < best->low)
            best = other;
    candidate taken = *best;
    *best = face->open[--face->open_count];
    return taken;
}

static zs_status split(face_search *face, const candidate *parent, zs_worker *worker, zs_error *error)
{
    zs_boxes boxes;
    // Thin slices find the face fastest, but turned shapes need small boxes, so the two take turns.
    for (int axis = 0, stride = 1; axis < 3; axis++) {
        int parts = parent->depth % 2 ? 4 : axis == face->axis ? 16 : 2;
        for (int child = 0; child < ZS_BATCH; child++) {
            boxes.min[axis][child] = plane(&parent->box, axis, child / stride % parts, parts);
            boxes.max[axis][child] = plane(&parent->box, axis, child / stride % parts + 1, parts);
        }
        stride *= parts;
    }
    zs_verdict verdict;
    ZS_TRY(zs_program_bound(parent->program, worker, &boxes, ZS_KEEP_SIGN, &verdict, error));
    uint64_t kept = 0;
    for (int child = 0; child < ZS_BATCH; child++)
        kept |= (uint64_t)(verdict.low[child] <= 0) << child;
    zs_program **pruned = &face->programs[face->split_count++];
    zs_status status = kept ? zs_verdict_prune(&verdict, worker, kept, pruned, error) : ZS_OK;
    zs_verdict_release(&verdict, worker);
    for (; kept && status == ZS_OK; kept &= kept - 1) {
        int child = __builtin_ctzll(kept);
        candidate made = {.program = *pruned, .low = verdict.low[child], .depth = parent->depth + 1};
        for (int axis = 0; axis < 3; axis++) {
            made.box.min[axis] = boxes.min[axis][child];
            made.box.max[axis] = boxes.max[axis][child];
        }
        add_candidate(face, made);
    }
    return status;
}

static zs_status push_face(void *user, size_t index, int thread, zs_worker *worker, zs_error *error)
{
    (void)thread;
    search *all = user;
    face_search *face = malloc(sizeof *face);
    if (!face)
        return zs_fail_memory(error);
    int axis = face->axis = (int)index % 3;
    face->upper = index >= 3;
    face->open_count = face->split_count = 0;
    memset(face->programs, 0, sizeof face->programs);
    add_candidate(face, (candidate){.box = all->region, .program = all->program});

    zs_status status = ZS_OK;
    all->cleared[index] = true;
    while (status == ZS_OK && face->open_count > 0) {
        candidate top = take_outermost(face);
        // Where the solid has no end on the other side, the region's size says nothing of its scale.
        double scale = fmin(zs_box_size(&all->region).at[axis], fabsf(top.reach) + 1e-3);
        if (face->split_count < SPLITS && zs_box_size(&top.box).at[axis] * THINNESS > scale) {
            status = split(face, &top, worker, error);
            continue;
        }
        *(face->upper ? &all->hull.box.max[axis] : &all->hull.box.min[axis]) =
            face->upper ? top.reach : -top.reach;
        zs_vec3_store(zs_box_center(&top.box), all->hull.leads[index]);
        all->cleared[index] = false;
        break;
    }
    for (size_t i = 0; i < face->split_count; i++)
        zs_program_release(face->programs[i]);
    free(face);
    return status;
}

zs_status zs_hull_find(zs_context *context, zs_program *program, zs_box region, zs_hull *hull,
                       zs_error *error)
{
    search all = {.program = program, .hull.box = region};
    bool shrinking = true;
    for (int pass = 0; pass < PASSES && shrinking && !all.hull.empty; pass++) {
        all.region = all.hull.box;
        ZS_TRY(zs_context_run(context, NULL, ZS_COUNT(all.cleared), push_face, &all, error));
        shrinking = false;
        for (int axis = 0; axis < 3; axis++) {
            double size = zs_box_size(&all.hull.box).at[axis];
            all.hull.empty |= all.cleared[axis] || all.cleared[3 + axis] || size < 0;
            shrinking |= size < 0.7 * zs_box_size(&all.region).at[axis];
        }
    }
    *hull = all.hull;
    return ZS_OK;
}

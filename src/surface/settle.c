#include "surface/settle.h"

#include "base/error.h"
#include "base/memory.h"

enum {
    LANES = 4 * ZS_BATCH,
    FREE_STEPS = 24, // enough for a squared distance, where each step only halves the gap
    SETBACKS = 3,
    ALL_STEPS = 96,
};

typedef struct journey {
    zs_walker *walker;
    zs_vec3 ends[2]; // once bracketed: inside, then outside
    bool bracketed;
    double size, slope; // of the value at the anchor
    double stride;      // the last step within the bracket
    int steps, setbacks;
} journey;

static bool land(journey *trip)
{
    trip->walker->landed = true;
    return false;
}

static bool step_in_bracket(journey *trip, float value, double precision)
{
    zs_walker *walker = trip->walker;
    int own = value < 0 ? 0 : 1;
    trip->ends[own] = walker->at;
    zs_vec3 across = zs_vec3_sub(trip->ends[!own], walker->at);
    double length = zs_vec3_length(across);
    if (length <= precision)
        return land(trip);

    double share = -value / zs_vec3_dot(walker->gradient, across);
    if (!(share > 0 && share * length < fmin(length - precision, trip->stride / 2)))
        share = 0.5;
    trip->stride = fmax(share * length, precision);
    walker->at = zs_vec3_to_floats(zs_vec3_move(walker->at, across, trip->stride / length));
    bool between =
        zs_vec3_distance(walker->at, trip->ends[0]) > 0 && zs_vec3_distance(walker->at, trip->ends[1]) > 0;
    return between ? trip->steps < ALL_STEPS : land(trip);
}

static bool step_freely(journey *trip, float value, double slope)
{
    zs_walker *walker = trip->walker;
    if (trip->steps >= FREE_STEPS)
        return false;
    if (!(fabsf(value) < trip->size && slope > 0 && isfinite(slope))) {
        if (trip->steps == 1 || ++trip->setbacks > SETBACKS)
            return false;
        walker->at = zs_vec3_to_floats(zs_vec3_scale(zs_vec3_add(walker->at, walker->anchor), 0.5));
        return true;
    }
    walker->anchor = walker->at;
    walker->anchor_side = zs_side(value);
    trip->size = fabsf(value);
    trip->slope = slope;
    double length = ZS_MIN(walker->reach, trip->size / slope);
    walker->at =
        zs_vec3_to_floats(zs_vec3_move(walker->at, walker->gradient, -copysign(length, value) / slope));
    return true;
}

// Takes in the value at the walker's place, and says whether it goes on.
static bool advance(journey *trip, float value, double precision)
{
    zs_walker *walker = trip->walker;
    if (trip->steps++ == 0)
        walker->start_value = value;
    // On an edge or an unsigned surface the derivative may vanish, so the one before counts too.
    double slope = zs_vec3_length(walker->gradient);
    if (fabsf(value) <= precision * ZS_MIN(ZS_MAX(slope, trip->slope), 1))
        return land(trip);

    if (!trip->bracketed && walker->anchor_side == -zs_side(value)) {
        trip->bracketed = true;
        trip->ends[walker->anchor_side > 0] = walker->anchor;
    }
    return trip->bracketed ? step_in_bracket(trip, value, precision) : step_freely(trip, value, slope);
}

zs_status zs_settle(zs_program *gradient, zs_worker *worker, double precision, zs_walker *walkers,
                    size_t count, zs_error *error)
{
    journey trips[LANES];
    float in[4][LANES], out[4][LANES];
    const float *inputs[] = {in[0], in[1], in[2], in[3]};
    float *outputs[] = {out[0], out[1], out[2], out[3]};

    for (size_t started = 0, active = 0; started < count || active > 0;) {
        while (active < LANES && started < count) {
            zs_walker *walker = &walkers[started++];
            walker->at = zs_vec3_to_floats(walker->at);
            walker->landed = false;
            trips[active++] = (journey){.walker = walker, .size = INFINITY, .stride = INFINITY};
        }
        for (size_t lane = 0; lane < active; lane++) {
            for (int axis = 0; axis < 3; axis++)
                in[axis][lane] = (float)trips[lane].walker->at.at[axis];
            in[3][lane] = trips[lane].walker->tag;
        }
        ZS_TRY(zs_program_run(gradient, worker, inputs, outputs, active, error));

        for (size_t lane = active; lane-- > 0;) {
            trips[lane].walker->gradient = zs_vec3_make(out[1][lane], out[2][lane], out[3][lane]);
            if (!advance(&trips[lane], out[0][lane], precision))
                trips[lane] = trips[--active];
        }
    }
    return ZS_OK;
}

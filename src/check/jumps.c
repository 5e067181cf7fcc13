// The jumps that the probes cross, sorted by the line that causes them; then the largest of each line.
#include "check/faults.h"
#include "check/narrow.h"

enum { BUCKETS = 1 << 16 };

typedef struct family {
    zs_culprit culprit;
    zs_narrow_crossing largest;
    zs_leaders leaders;
} family;

typedef struct census {
    zs_inquiry *inquiry;
    family families[ZS_CHECK_MAX_JUMPS];
    size_t count;
} census;

static zs_status blame(census *all, const zs_narrow_crossing *crossing, zs_culprit *culprit, zs_error *error)
{
    return zs_blame_jump(&all->inquiry->log, crossing->close.from, crossing->close.to, culprit, error);
}

static int compare_sizes(const void *left, const void *right)
{
    const zs_narrow_crossing *a = left, *b = right;
    if (a->size != b->size)
        return a->size > b->size ? -1 : 1;
    return memcmp((const char *)a, (const char *)b, sizeof *a);
}

// Crossings of about the same size and place nearly always share their cause.
static size_t bucket_of(const zs_search *search, const zs_narrow_crossing *crossing)
{
    int32_t key[4] = {ilogbf(crossing->size)};
    for (int axis = 0; axis < 3; axis++)
        key[1 + axis] =
            (int32_t)((crossing->close.from[axis] - search->scope.region.min[axis]) * 16 / search->span);
    return zs_hash(key, sizeof key, 0) % BUCKETS;
}

// The jump beside an infinity is no second fault.
static bool is_known_pole(const zs_inquiry *inquiry, zs_culprit culprit)
{
    const zs_check_undefined *infinity = &inquiry->report->infinity;
    return culprit.kind == ZS_BREAK_POLE && infinity->found &&
           zs_field_line(inquiry->field, culprit.line).text == infinity->cause.text;
}

static zs_status sort_into_families(census *all, zs_narrow_crossing *crossings, size_t count, zs_error *error)
{
    zs_search *search = &all->inquiry->search;
    size_t found = 0, quota = zs_search_quota(search, 4096);
    for (size_t i = 0; i < count; i++)
        if (crossings[i].size > 0)
            crossings[found++] = crossings[i];
    qsort(crossings, found, sizeof *crossings, compare_sizes);

    uint8_t seen[BUCKETS / 8] = {0};
    for (size_t i = 0; i < found && quota > 0; i++) {
        size_t bucket = bucket_of(search, &crossings[i]);
        if (seen[bucket / 8] >> bucket % 8 & 1)
            continue;
        seen[bucket / 8] |= (uint8_t)(1 << bucket % 8);
        quota--;
        zs_culprit culprit;
        ZS_TRY(blame(all, &crossings[i], &culprit, error));
        if (culprit.kind == ZS_BREAK_NONE || is_known_pole(all->inquiry, culprit))
            continue;
        size_t place = 0;
        while (place < all->count && all->families[place].culprit.line != culprit.line)
            place++;
        if (place == ZS_CHECK_MAX_JUMPS)
            continue;
        if (place == all->count)
            all->families[all->count++] = (family){.culprit = culprit, .largest = crossings[i]};
        zs_leaders_offer(&all->families[place].leaders, search, zs_vec3_load(crossings[i].close.from),
                         crossings[i].size);
    }
    return ZS_OK;
}

// The largest jump on the lines through each spot along the axes.
static zs_status cross_at(zs_search *search, const zs_climb_spot *spots, size_t count,
                          zs_narrow_crossing *largest, zs_error *error)
{
    zs_segment probes[3 * ZS_MAX_SPOTS] = {0};
    zs_narrow_crossing crossings[3 * ZS_MAX_SPOTS];
    size_t axes = (size_t)search->axes;
    for (size_t i = 0; i < count * axes; i++) {
        zs_vec3 reach = {0};
        reach.at[i % axes] = 2 * spots[i / axes].radius;
        zs_vec3_store(zs_search_clamp(search, zs_vec3_sub(spots[i / axes].at, reach)), probes[i].from);
        zs_vec3_store(zs_search_clamp(search, zs_vec3_move(spots[i / axes].at, reach, 1.1)), probes[i].to);
    }
    ZS_TRY(zs_narrow(search, probes, NULL, count * axes, crossings, error));
    search->scope.points += 2 * count * axes;
    for (size_t i = 0; i < count * axes; i++)
        if (i % axes == 0 || crossings[i].size > largest[i / axes].size)
            largest[i / axes] = crossings[i];
    return ZS_OK;
}

typedef struct aim {
    census *all;
    const family *group;
} aim;

static bool same_culprit(zs_culprit a, zs_culprit b)
{
    return a.kind == b.kind && a.line == b.line;
}

// A larger jump from another line must not lead the climb away.
static zs_status score_jumps(zs_search *search, const void *user, zs_climb_spot *spots, size_t count,
                             zs_error *error)
{
    const aim *target = user;
    zs_narrow_crossing largest[ZS_MAX_SPOTS] = {0};
    ZS_TRY(cross_at(search, spots, count, largest, error));
    for (size_t i = 0; i < count; i++) {
        zs_culprit culprit = target->group->culprit;
        if (target->all->count > 1 && largest[i].size > target->group->largest.size)
            ZS_TRY(blame(target->all, &largest[i], &culprit, error));
        bool counts = largest[i].size > 0 && same_culprit(culprit, target->group->culprit);
        spots[i].score = counts ? largest[i].size : -INFINITY;
        if (largest[i].size > 0)
            spots[i].at = zs_vec3_load(largest[i].close.from);
    }
    return ZS_OK;
}

// Takes the roundest place near the summit at which the same line causes as large a jump.
static zs_status enlarge(census *all, family *group, zs_error *error)
{
    zs_search *search = &all->inquiry->search;
    zs_climb_spot summit;
    zs_goal goal = {.score = score_jumps, .user = &(aim){all, group}};
    ZS_TRY(zs_climb(search, goal, &group->leaders, &summit, error));
    if (!(summit.score > 0))
        return ZS_OK;
    // A probe through a corner crosses the jumps of two lines at once, so the summit may well be lower.
    double enough = 0.99 * fmax(summit.score, group->largest.size / 4);
    for (int digits = (int)ceil(-log10(search->span / 2)); pow(10, -digits) > search->precision / 100;
         digits++) {
        double scale = pow(10, digits);
        zs_climb_spot rounded = {.radius = fmax(1 / scale, search->precision)};
        for (int axis = 0; axis < 3; axis++)
            rounded.at.at[axis] = round(summit.at.at[axis] * scale) / scale + 0.0;
        zs_narrow_crossing crossing = {0};
        ZS_TRY(cross_at(search, &rounded, 1, &crossing, error));
        if (crossing.size < enough)
            continue;
        zs_culprit culprit;
        ZS_TRY(blame(all, &crossing, &culprit, error));
        if (same_culprit(culprit, group->culprit)) {
            group->largest = crossing;
            break;
        }
    }
    return ZS_OK;
}

// Moves the two points apart, to numbers with few decimals.
static zs_segment round_outwards(const zs_search *search, zs_segment pair)
{
    double scale = fmax(1e4, pow(10, ceilf(-log10f(search->scope.tolerance))));
    for (int axis = 0; axis < 3; axis++) {
        bool rises = pair.from[axis] < pair.to[axis];
        if (pair.from[axis] == pair.to[axis])
            continue;
        float *lower = rises ? &pair.from[axis] : &pair.to[axis],
              *upper = rises ? &pair.to[axis] : &pair.from[axis];
        *lower = (float)(floor(*lower * scale) / scale);
        *upper = (float)(ceil(*upper * scale) / scale + 0.0);
    }
    return pair;
}

static const char *effect_of(const float values[2])
{
    if (zs_side(values[0]) != zs_side(values[1]))
        return "The surface here is a cliff in the value: normals go wrong, and offsets, shells and "
               "interpolating meshers misplace it.";
    if (values[0] < 0)
        return "It lies inside the solid, and shows as a step once the shape is hollowed, shrunk or "
               "subtracted.";
    return "It shows as a seam in soft shadows, glow and blends, and as a step once the shape is grown.";
}

static zs_status describe(const zs_inquiry *inquiry, const family *group, zs_check_jump *jump,
                          zs_error *error)
{
    const zs_search *search = &inquiry->search;
    zs_segment pairs[] = {group->largest.clear, round_outwards(search, group->largest.clear)};
    float values[2][2];
    ZS_TRY(zs_values_on_cpu(inquiry->field, (const float *)pairs, 4, (float *)values, error));
    float size = fabsf(values[1][1] - values[1][0]);
    int chosen = fabsf(size / group->largest.size - 1) < 0.02f && size > search->scope.tolerance;
    *jump = (zs_check_jump){
        .size = fabsf(values[chosen][1] - values[chosen][0]),
        .values = {values[chosen][0], values[chosen][1]},
        .cause = zs_field_line(inquiry->field, group->culprit.line),
        .effect = effect_of(values[chosen]),
    };
    memcpy(jump->between, &pairs[chosen], sizeof jump->between);
    return ZS_OK;
}

static zs_status report_families(census *all, zs_error *error)
{
    zs_check_report *report = all->inquiry->report;
    for (size_t i = 0; i < all->count; i++) {
        zs_check_jump jump;
        ZS_TRY(enlarge(all, &all->families[i], error));
        ZS_TRY(describe(all->inquiry, &all->families[i], &jump, error));
        size_t place = report->jump_count++;
        for (; place > 0 && report->jumps[place - 1].size < jump.size; place--)
            report->jumps[place] = report->jumps[place - 1];
        report->jumps[place] = jump;
    }
    return ZS_OK;
}

zs_status zs_find_jumps(zs_inquiry *inquiry, zs_error *error)
{
    zs_search *search = &inquiry->search;
    if (inquiry->report->proved_continuous)
        return ZS_OK;
    size_t count = search->probes.count;
    zs_narrow_crossing *crossings = calloc(count, sizeof *crossings);
    if (!crossings)
        return zs_fail_memory(error);
    census all = {.inquiry = inquiry};
    zs_status status = zs_narrow(search, search->probes.items, inquiry->readings, count, crossings, error);
    if (status == ZS_OK)
        status = sort_into_families(&all, crossings, count, error);
    if (status == ZS_OK)
        status = report_families(&all, error);
    free(crossings);
    return status;
}

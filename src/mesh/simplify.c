// Chooses the collapses. Sweeps with a rising limit on their cost take the place of a priority queue.
//
// Few collapses cause an intersection, and a full test of each would cost as much as all else. So a new piece
// is first simplified with a partial test, and only its result is tested fully. If that fails, it is done
// again.
#include "mesh/collapse.h"

enum { POLISH_ROUNDS = 6 };

// A cost is a root mean square distance to tangent planes, as a share of the tolerance.
#define LAST_LIMIT 1e30f
static const float cost_limits[] = {0.004f, 0.1f, 0.3f, LAST_LIMIT};

// Planes that bend this much meet in an edge.
#define SHARP 0.02

typedef struct option {
    int edge;
    float cost, length;
    zs_ivec3 target;
    zs_collapse_kind kind;
} option;

typedef struct simplifier {
    zs_editor editor;
    uint32_t *sweeps, sweep; // when each vertex last grew
    uint32_t *waiting;       // the vertices that may still move
    size_t waiting_count;
    bool trim, closed;
} simplifier;

// An edge of the solid has gathered at least one plane across the others.
static bool is_sharp(const zs_quadric *planes)
{
    return zs_quadric_bends(planes, 4 * SHARP / ZS_MAX(zs_quadric_planes(planes), 1));
}

// Whether the merge would join two sides of a wall, a rod or a gap that is about as thick as the tolerance.
// That is within the tolerance, but would leave nothing to print.
static bool flattens(const zs_editor *editor, uint32_t vertex, uint32_t end, zs_vec3 target)
{
    const zs_vertex *pair[] = {&editor->piece->vertices.items[vertex], &editor->piece->vertices.items[end]};
    if (zs_vec3_dot(zs_vec3_load(pair[0]->facing), zs_vec3_load(pair[1]->facing)) >= 0)
        return false;
    double thickness = 0;
    for (int k = 0; k < 2; k++)
        thickness += sqrt(fmax(zs_quadric_error(&pair[k]->planes, target), 0) /
                          fmax(zs_quadric_planes(&pair[k]->planes), 1));
    return thickness > 0.85 * editor->sensor->mesher->tolerance;
}

// A cost above the limit may be given too low.
static void price(const zs_editor *editor, uint32_t vertex, uint32_t end, double own_error, float limit,
                  option *made)
{
    const zs_piece *piece = editor->piece;
    const zs_quadric *own = &piece->vertices.items[vertex].planes,
                     *other = &piece->vertices.items[end].planes;
    zs_vec3 from = zs_ivec3_real(piece->points.items[vertex]), to = zs_ivec3_real(piece->points.items[end]);
    double tolerance = editor->sensor->mesher->tolerance, allowance = editor->exact * editor->exact;
    made->target = piece->points.items[end];
    made->cost = 0;
    made->kind = ZS_COLLAPSE_ANY;
    bool torn = piece->vertices.items[vertex].torn;
    if (torn && limit < LAST_LIMIT)
        return;
    if (!torn && zs_quadric_error(own, to) <= own_error + allowance * zs_quadric_planes(own)) {
        // Sliding away from an edge that is not yet sharp would only blunt it more.
        if (!is_sharp(other))
            made->kind = ZS_COLLAPSE_FLAT;
        return;
    }
    zs_quadric sum = zs_quadric_add(own, other);
    zs_vec3 middle = zs_vec3_scale(zs_vec3_add(from, to), 0.5);
    // Any three planes meet in a point, so on a smooth surface the error there says little.
    double weight = 1 / (ZS_MAX(zs_quadric_planes(&sum), 1) * tolerance * tolerance);
    double least = zs_quadric_bends(&sum, 10 * SHARP) ? 0 : ZS_MAX(zs_quadric_error(&sum, middle) / 4, 0);
    made->cost = sqrtf((float)(least * weight));
    if (made->cost > limit)
        return;
    zs_vec3 best = zs_quadric_best(&sum, middle);
    double reach = sqrtf(made->length) + 16 * tolerance;
    zs_vec3 moved = zs_vec3_sub(best, middle);
    if (!(zs_vec3_dot(moved, moved) <= reach * reach) ||
        !(ZS_MAX(ZS_MAX(fabs(best.x), fabs(best.y)), fabs(best.z)) < ZS_GRID_LIMIT))
        best = middle;
    made->target = zs_ivec3_round(best);
    made->cost = sqrtf((float)(ZS_MAX(zs_quadric_error(&sum, best), least) * weight));
    if (!torn && made->cost <= limit && flattens(editor, vertex, end, best))
        made->cost = INFINITY;
}

static bool try_option(simplifier *work, const zs_fan *fan, const option *choice, float limit)
{
    zs_editor *editor = &work->editor;
    uint32_t end = fan->ends[choice->edge];
    zs_ivec3 stay = editor->piece->points.items[end];
    bool done = zs_collapse(editor, fan, choice->edge, choice->target,
                            limit > cost_limits[0] ? ZS_COLLAPSE_ANY : choice->kind);
    // Where tangents mislead, as on a rough surface, a vertex that is there already may do.
    if (!done && limit == LAST_LIMIT && !zs_ivec3_equal(choice->target, stay))
        done = zs_collapse(editor, fan, choice->edge, stay, ZS_COLLAPSE_ANY);
    if (done)
        work->sweeps[end] = work->sweep;
    return done;
}

// Tries the vertex's edges, shortest first. Returns whether the vertex should be seen again at this limit.
static bool visit(simplifier *work, uint32_t vertex, float limit)
{
    zs_editor *editor = &work->editor;
    zs_piece *piece = editor->piece;
    zs_vertex *own = &piece->vertices.items[vertex];
    zs_fan fan;
    if (!zs_find_fan(editor, editor->corners[vertex], &fan))
        return false;
    zs_vec3 from = zs_ivec3_real(piece->points.items[vertex]);
    option options[ZS_MAX_VALENCE];
    int count = 0;
    bool postponed = false;
    for (int edge = 0; edge < fan.count; edge++) {
        uint32_t end = fan.ends[edge];
        postponed |= work->sweeps[end] == work->sweep;
        // What lies beside a torn rim waits until that is trimmed, which a seam may put off.
        if (piece->vertices.items[end].torn && !own->torn && !(work->closed && limit == LAST_LIMIT))
            return false;
        if (editor->corners[end] == ZS_NONE || work->sweeps[end] == work->sweep)
            continue;
        zs_vec3 along = zs_vec3_sub(zs_ivec3_real(piece->points.items[end]), from);
        options[count++] = (option){.edge = edge, .length = (float)zs_vec3_dot(along, along)};
    }
    double own_error = zs_quadric_error(&own->planes, from);
    float cheapest = INFINITY, untried = INFINITY;
    while (count) {
        int shortest = 0;
        for (int i = 1; i < count; i++)
            shortest = options[i].length < options[shortest].length ? i : shortest;
        option choice = options[shortest];
        options[shortest] = options[--count];
        uint32_t end = fan.ends[choice.edge];
        price(editor, vertex, end, own_error, limit, &choice);
        bool stays = choice.cost == 0;
        cheapest = own->torn ? 0 : ZS_MIN(cheapest, choice.cost);
        if (choice.cost > limit || (choice.kind == ZS_COLLAPSE_FLAT && limit < cost_limits[1]))
            untried = ZS_MIN(untried, stays ? cost_limits[1] : choice.cost);
        if (choice.cost > limit ||
            (!stays && choice.cost <= ZS_MAX(own->tried, piece->vertices.items[end].tried)))
            continue;
        if (try_option(work, &fan, &choice, limit))
            return true;
    }
    if (!postponed) {
        own->tried = limit;
        own->cheapest = cheapest;
        own->untried = own->torn ? LAST_LIMIT : untried;
    }
    return postponed;
}

static bool rebuild_bvh(zs_editor *editor)
{
    const zs_piece *piece = editor->piece;
    return zs_sensor_check(editor->sensor, zs_bvh_build(&editor->bvh, piece->points.items, piece->faces.items,
                                                        piece->faces.count));
}

// Returns whether another sweep could do more.
static bool sweep(simplifier *work, float limit)
{
    zs_editor *editor = &work->editor;
    zs_sensor *sensor = editor->sensor;
    if (editor->careful && 3 * editor->face_count < 2 * editor->bvh.order.count && !rebuild_bvh(editor))
        return false;
    work->sweep++;
    bool again = false;
    size_t kept = 0;
    for (size_t i = 0; i < work->waiting_count && sensor->status == ZS_OK; i++) {
        uint32_t vertex = work->waiting[i];
        const zs_vertex *state = &editor->piece->vertices.items[vertex];
        if (editor->corners[vertex] == ZS_NONE)
            continue;
        work->waiting[kept++] = vertex;
        if (work->sweeps[vertex] != work->sweep && state->tried < limit && state->untried <= limit)
            again |= visit(work, vertex, limit);
        if (i % 4096 == 4095)
            zs_sensor_poll(sensor);
    }
    work->waiting_count = kept;
    return again && sensor->status == ZS_OK;
}

// A sliver on a flat face can block every collapse around it. Returns whether some edge has turned.
static bool flip_all(zs_editor *editor)
{
    const zs_piece *piece = editor->piece;
    bool flipped = false;
    for (uint32_t corner = 0; corner < 3 * piece->faces.count; corner++)
        if (piece->faces.items[corner / 3].at[0] != ZS_NONE && corner < editor->twins[corner])
            flipped |= zs_flip(editor, corner);
    return flipped;
}

static bool sharpen_all(simplifier *work)
{
    bool moved = false;
    for (size_t i = 0; i < work->waiting_count; i++)
        moved |=
            work->editor.corners[work->waiting[i]] != ZS_NONE && zs_sharpen(&work->editor, work->waiting[i]);
    return moved;
}

static bool weigh_slender_shells(zs_editor *editor)
{
    const zs_piece *piece = editor->piece;
    bool any = false;
    for (size_t i = 0; i < piece->vertices.count; i++)
        any |= piece->vertices.items[i].least_volume != 0;
    if (!any)
        return true;
    size_t count =
        zs_find_shells(piece->faces.items, piece->faces.count, piece->points.count, editor->shells);
    free(editor->volumes);
    editor->volumes =
        zs_shell_volumes(piece->points.items, piece->faces.items, piece->faces.count, editor->shells, count);
    return zs_sensor_check(editor->sensor, editor->volumes);
}

static void collapse_all(simplifier *work, uint32_t *scratch)
{
    zs_editor *editor = &work->editor;
    zs_piece *piece = editor->piece;
    zs_find_twins(piece->faces.items, piece->faces.count, piece->points.count, editor->twins, editor->corners,
                  scratch);
    memset(editor->changed, 0, piece->faces.count);
    editor->face_count = piece->faces.count;
    work->waiting_count = 0;
    work->closed = true;
    for (uint32_t vertex = 0; vertex < piece->points.count; vertex++)
        if (!zs_piece_may_move(piece, vertex)) {
            editor->corners[vertex] = ZS_NONE;
            work->closed &= zs_span_surrounds(&piece->span, piece->points.items[vertex]);
        } else if (!work->trim || piece->vertices.items[vertex].torn) {
            work->waiting[work->waiting_count++] = vertex;
        }
    if (!weigh_slender_shells(editor) || (editor->careful && !rebuild_bvh(editor)))
        return;
    for (size_t stage = 0; stage < (work->trim ? 1 : ZS_COUNT(cost_limits)); stage++) {
        // Large fans are slow, and beside a seam they will be undone.
        editor->max_valence = work->trim                                         ? 24
                              : work->closed && cost_limits[stage] == LAST_LIMIT ? ZS_MAX_VALENCE
                                                                                 : 16;
        while (sweep(work, cost_limits[stage]))
            continue;
    }
    for (int round = 0; work->closed && !work->trim && round < POLISH_ROUNDS; round++) {
        bool sharpened = sharpen_all(work);
        if (!flip_all(editor) && !sharpened)
            break;
        while (sweep(work, LAST_LIMIT))
            continue;
    }
    // Vertices beside the boundary get new chances when it is gone.
    for (size_t i = 0; i < piece->faces.count; i++) {
        const uint32_t *at = piece->faces.items[i].at;
        if (at[0] != ZS_NONE && (editor->corners[at[0]] == ZS_NONE || editor->corners[at[1]] == ZS_NONE ||
                                 editor->corners[at[2]] == ZS_NONE))
            for (int k = 0; k < 3; k++)
                zs_vertex_reopen(&piece->vertices.items[at[k]]);
    }
}

static bool is_clean(zs_editor *editor)
{
    const zs_piece *piece = editor->piece;
    if (!editor->edited || !rebuild_bvh(editor))
        return true;
    for (size_t i = 0; i < editor->bvh.order.count; i++) {
        uint32_t face = editor->bvh.order.items[i];
        if (editor->changed[face] &&
            zs_face_clashes(&editor->bvh, piece->points.items, piece->faces.items, face, editor->changed))
            return false;
    }
    return true;
}

// Returns whether the piece is done.
static bool try_hopefully(simplifier *work, zs_piece *piece, uint32_t *scratch)
{
    zs_piece attempt = {0};
    work->editor.piece = &attempt;
    bool done = true;
    if (zs_sensor_check(work->editor.sensor, zs_piece_copy(piece, &attempt))) {
        collapse_all(work, scratch);
        done = is_clean(&work->editor);
    }
    zs_piece_free(done ? piece : &attempt);
    if (done)
        *piece = attempt;
    work->editor.piece = piece;
    return done;
}

void zs_simplify(zs_sensor *sensor, zs_piece *piece, zs_simplification how)
{
    size_t vertices = piece->points.count + 1, corners = 3 * piece->faces.count + 1;
    uint32_t *words = calloc(5 * vertices + 2 * corners, sizeof *words);
    simplifier work = {.trim = how == ZS_TRIM,
                       .editor = {.sensor = sensor,
                                  .piece = piece,
                                  .changed = malloc(corners / 3 + 1),
                                  .exact = zs_mesher_negligible(sensor->mesher)}};
    zs_editor *editor = &work.editor;
    if (zs_sensor_check(sensor, words && editor->changed)) {
        editor->corners = words;
        editor->marks = words + vertices;
        work.sweeps = words + 2 * vertices;
        work.waiting = words + 3 * vertices;
        editor->shells = words + 4 * vertices;
        editor->twins = words + 5 * vertices;
        editor->careful = how != ZS_HOPEFUL || !try_hopefully(&work, piece, editor->twins + corners);
        if (editor->careful)
            collapse_all(&work, editor->twins + corners);
    }
    free(words);
    free(editor->changed);
    free(editor->volumes);
    zs_bvh_free(&editor->bvh);
    if (sensor->status == ZS_OK)
        zs_sensor_check(sensor, zs_piece_compact(piece));
}

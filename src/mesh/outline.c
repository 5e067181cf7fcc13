// An outline is the section through the middle of a meshed slab, so it is as sharp and as sound as a mesh.
#include "base/error.h"
#include "mesh/model.h"

typedef struct section {
    const zs_model *model;
    zs_sensor *sensor;
    double slack; // by which dropping a point may move the outline
    double moved; // and the most by which that has
    bool *seen;   // for each corner
    ZS_ARRAY(zs_vec3) points;
    ZS_ARRAY(size_t) ends;
} section;

static zs_vec3 corner_point(const zs_inspection *mesh, uint32_t corner)
{
    return zs_ivec3_real(mesh->points[zs_corner_vertex(mesh->faces, corner)]);
}

// The plane lies half a unit above zero, so no vertex is on it.
static bool descends(const zs_inspection *mesh, uint32_t corner)
{
    return corner_point(mesh, corner).z > 0 && corner_point(mesh, zs_next_corner(corner)).z <= 0;
}

static bool follow(section *work, uint32_t corner)
{
    const zs_inspection *mesh = &work->model->inspection;
    while (!work->seen[corner]) {
        work->seen[corner] = true;
        zs_vec3 top = corner_point(mesh, corner),
                edge = zs_vec3_sub(corner_point(mesh, zs_next_corner(corner)), top);
        if (!ZS_PUSH(work->points, zs_vec3_move(top, edge, (0.5 - top.z) / edge.z)))
            return false;
        corner = zs_next_corner(corner);
        corner = mesh->twins[descends(mesh, mesh->twins[corner]) ? corner : zs_next_corner(corner)];
    }
    return true;
}

static bool is_near(zs_sensor *sensor, zs_vec3 from, zs_vec3 chord)
{
    zs_spot spots[ZS_MAX_SPOTS];
    zs_vec3 normal = zs_vec3_normalize(zs_vec3_make(chord.y, -chord.x, 0));
    size_t count = ZS_MIN((size_t)(zs_vec3_length(chord) / sensor->mesher->tolerance) + 1, ZS_MAX_SPOTS);
    for (size_t i = 0; i < count; i++)
        zs_spot_set(&spots[i], zs_vec3_move(from, chord, ((double)i + 0.5) / (double)count), normal);
    return zs_sensor_all_near(sensor, spots, count, ZS_SPOT_LIMIT * sensor->mesher->tolerance);
}

// The diagonal of a side leaves a point that lies on a line, or nearly.
static void drop_straight_points(section *work, size_t first)
{
    zs_vec3 *points = work->points.items + first;
    size_t count = work->points.count - first, kept = 0;
    bool dropped = false;
    for (size_t i = 0; i < count; i++) {
        zs_vec3 before = points[kept ? kept - 1 : count - 1], after = points[i + 1 < count ? i + 1 : 0];
        zs_vec3 chord = zs_vec3_sub(after, before), offset = zs_vec3_sub(points[i], before);
        // The errors of a run of points add up, so each one after the first must be much straighter.
        double length = zs_vec3_length(chord), moved = fabs(zs_vec3_cross(chord, offset).z);
        dropped = kept + count - i > 3 && zs_vec3_dot(offset, zs_vec3_sub(after, points[i])) >= 0 &&
                  moved <= (dropped ? work->slack / 16 : work->slack) * length &&
                  (moved <= zs_mesher_negligible(work->sensor->mesher) * length ||
                   is_near(work->sensor, before, chord));
        if (dropped)
            work->moved = fmax(work->moved, moved / length);
        else
            points[kept++] = points[i];
    }
    work->points.count = first + kept;
}

static void cut(void *user, zs_sensor *sensor)
{
    section *work = user;
    const zs_inspection *mesh = &work->model->inspection;
    work->sensor = sensor;
    work->moved = 0;
    memset(work->seen, 0, 3 * mesh->face_count);
    work->points.count = work->ends.count = 0;
    for (uint32_t corner = 0; corner < 3 * mesh->face_count; corner++) {
        size_t first = work->points.count;
        if (work->seen[corner] || !descends(mesh, corner))
            continue;
        if (!zs_sensor_check(sensor, follow(work, corner)))
            return;
        drop_straight_points(work, first);
        zs_sensor_check(sensor, ZS_PUSH(work->ends, work->points.count));
    }
}

// The section may be a little smaller than the slab, which has the size asked for.
static void round_to_size(section *work)
{
    const zs_model *model = work->model;
    zs_span span = zs_span_empty();
    for (size_t i = 0; i < work->points.count; i++)
        zs_span_add(&span, zs_ivec3_round(work->points.items[i]));
    zs_vec3 size = zs_span_size(&span);
    double factor =
        model->options.fit > 0 ? model->options.fit / model->mesher.scale / fmax(size.x, size.y) : 1;
    for (size_t i = 0; i < work->points.count; i++) {
        zs_vec3 *point = &work->points.items[i];
        *point = zs_vec3_make(rint(point->x * factor), rint(point->y * factor), 0);
    }
}

// Stands a triangle on each segment. Those clash just where the segments meet.
static bool find_crossing(const section *work, zs_flaw *flaw)
{
    uint32_t count = (uint32_t)work->points.count;
    zs_ivec3 *points = calloc(2 * (size_t)count + 1, sizeof *points);
    zs_face *faces = calloc((size_t)count + 1, sizeof *faces);
    zs_bvh bvh = {0};
    bool done = points && faces;
    for (uint32_t loop = 0, i = 0; done && loop < work->ends.count; loop++)
        for (uint32_t before = (uint32_t)work->ends.items[loop] - 1; i < work->ends.items[loop];
             before = i++) {
            points[i] = points[count + i] = zs_ivec3_round(work->points.items[i]);
            points[count + i].at[2] = 1;
            faces[i] = (zs_face){{before, i, count + i}};
        }
    done = done && zs_bvh_build(&bvh, points, faces, count);
    *flaw = (zs_flaw){0};
    for (uint32_t i = 0; done && !flaw->what && i < count; i++)
        if (zs_ivec3_equal(points[faces[i].at[0]], points[i]) ||
            zs_face_clashes(&bvh, points, faces, i, NULL))
            *flaw = (zs_flaw){"meets itself", points[i]};
    zs_bvh_free(&bvh);
    free(points);
    free(faces);
    return done;
}

static void measure(const section *work, zs_mesh_report *report)
{
    const zs_vec3 *points = work->points.items;
    double scale = work->model->mesher.scale;
    report->deviation = fmax(
        report->deviation, fmin(report->deviation + work->moved * scale, ZS_SPOT_LIMIT * report->tolerance));
    report->volume = report->area = 0;
    report->voids = report->genus = 0;
    report->shells = work->ends.count;
    for (size_t loop = 0, first = 0; loop < work->ends.count; first = work->ends.items[loop++]) {
        double area = 0;
        for (size_t i = first + 2; i < work->ends.items[loop]; i++)
            area += zs_vec3_cross(zs_vec3_sub(points[i - 1], points[first]),
                                  zs_vec3_sub(points[i], points[first]))
                        .z;
        report->area += area / 2 * scale * scale;
        report->voids += area < 0;
    }
}

static zs_status draw_section(section *work, zs_error *error)
{
    const zs_model *model = work->model;
    const double slacks[] = {model->mesher.tolerance / 8, zs_mesher_negligible(&model->mesher), 0};
    zs_flaw flaw;
    for (size_t i = 0; i < ZS_COUNT(slacks); i++) {
        work->slack = slacks[i];
        ZS_TRY(zs_sense(&model->mesher, cut, work, error));
        if (!work->ends.count)
            return zs_fail(error, ZS_BAD_INPUT, "the shape is thinner than the tolerance of %.3g",
                           model->tolerance);
        round_to_size(work);
        if (!find_crossing(work, &flaw))
            return zs_fail_memory(error);
        if (!flaw.what)
            return ZS_OK;
    }
    zs_vec3 at = zs_vec3_scale(zs_ivec3_real(flaw.where), model->mesher.unit);
    return zs_fail(error, ZS_BAD_INPUT, "the outline %s at %.6g,%.6g; try another tolerance", flaw.what, at.x,
                   at.y);
}

static zs_status take_outline(zs_model *model, zs_outline *outline, zs_error *error)
{
    section work = {.model = model, .seen = calloc(model->piece.faces.count, 3 * sizeof(bool))};
    zs_status status = work.seen ? draw_section(&work, error) : zs_fail_memory(error);
    *outline = (zs_outline){calloc(work.points.count + 1, 2 * sizeof(float)), work.ends.items,
                            work.ends.count, model->options.scale > 0 || model->options.fit > 0};
    if (status == ZS_OK && !outline->points)
        status = zs_fail_memory(error);
    model->report.box = zs_box_empty();
    for (size_t i = 0; status == ZS_OK && i < work.points.count; i++) {
        float point[3];
        zs_vec3_store(zs_vec3_scale(work.points.items[i], model->mesher.scale), point);
        zs_box_add(&model->report.box, point);
        memcpy(outline->points + 2 * i, point, 2 * sizeof(float));
    }
    if (status == ZS_OK)
        measure(&work, &model->report);
    free(work.seen);
    free(work.points.items);
    return status;
}

zs_status zs_outline_create(const zs_field *field, const zs_mesh_options *options, zs_outline *outline,
                            zs_mesh_report *report, zs_error *error)
{
    zs_model model = {.field = field, .options = options ? *options : zs_mesh_defaults(), .flat = true};
    *outline = (zs_outline){0};
    zs_status status = zs_model_build(&model, error);
    if (status == ZS_OK)
        status = take_outline(&model, outline, error);
    if (status != ZS_OK)
        zs_outline_free(outline);
    else if (report)
        *report = model.report;
    zs_model_free(&model);
    return status;
}

void zs_outline_free(zs_outline *outline)
{
    if (!outline)
        return;
    free(outline->points);
    free(outline->ends);
    *outline = (zs_outline){0};
}

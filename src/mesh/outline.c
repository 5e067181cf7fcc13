// An outline is the section through the middle of a meshed slab, so it is as sharp and as sound as a mesh.
#include "base/error.h"
#include "mesh/model.h"

typedef struct section {
    const zs_model *model;
    bool *seen; // for each corner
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

// The diagonal of a flat side leaves a point that lies on a line, but for rounding.
static void drop_straight_points(section *work, size_t first)
{
    zs_vec3 *points = work->points.items + first;
    size_t count = work->points.count - first, kept = 0;
    double slack = zs_mesher_negligible(&work->model->mesher);
    for (size_t i = 0; i < count; i++) {
        zs_vec3 before = points[kept ? kept - 1 : count - 1], after = points[i + 1 < count ? i + 1 : 0];
        zs_vec3 chord = zs_vec3_sub(after, before), offset = zs_vec3_sub(points[i], before);
        if (kept + count - i <= 3 || fabs(zs_vec3_cross(chord, offset).z) > slack * zs_vec3_length(chord))
            points[kept++] = points[i];
    }
    work->points.count = first + kept;
}

static bool cut(section *work, zs_mesh_report *report)
{
    const zs_inspection *mesh = &work->model->inspection;
    double scale = work->model->mesher.scale;
    report->volume = report->area = 0;
    report->voids = report->genus = 0;
    for (uint32_t corner = 0; corner < 3 * mesh->face_count; corner++) {
        size_t first = work->points.count;
        if (work->seen[corner] || !descends(mesh, corner))
            continue;
        if (!follow(work, corner))
            return false;
        drop_straight_points(work, first);
        const zs_vec3 *points = work->points.items;
        double area = 0;
        for (size_t i = first + 2; i < work->points.count; i++)
            area += zs_vec3_cross(zs_vec3_sub(points[i - 1], points[first]),
                                  zs_vec3_sub(points[i], points[first]))
                        .z;
        report->area += area / 2 * scale * scale;
        report->voids += area < 0;
        if (!ZS_PUSH(work->ends, work->points.count))
            return false;
    }
    report->shells = work->ends.count;
    return true;
}

static zs_status take_outline(zs_model *model, zs_outline *outline, zs_error *error)
{
    section work = {.model = model, .seen = calloc(model->piece.faces.count, 3 * sizeof(bool))};
    bool done = work.seen && cut(&work, &model->report);
    *outline = (zs_outline){done ? calloc(work.points.count + 1, 2 * sizeof(float)) : NULL, work.ends.items,
                            work.ends.count, model->options.scale > 0 || model->options.fit > 0};
    model->report.box = zs_box_empty();
    for (size_t i = 0; outline->points && i < work.points.count; i++) {
        float point[3];
        zs_vec3_store(zs_vec3_scale(work.points.items[i], model->mesher.scale), point);
        point[2] = 0;
        zs_box_add(&model->report.box, point);
        memcpy(outline->points + 2 * i, point, 2 * sizeof(float));
    }
    free(work.seen);
    free(work.points.items);
    return outline->points ? ZS_OK : zs_fail_memory(error);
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
    free(outline->points);
    free(outline->ends);
    *outline = (zs_outline){0};
}

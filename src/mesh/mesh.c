#include "base/error.h"
#include "mesh/model.h"

zs_mesh_options zs_mesh_defaults(void)
{
    return (zs_mesh_options){.drain = 3};
}

static zs_status paint(const zs_model *model, zs_mesh *mesh, zs_error *error)
{
    size_t count = 3 * mesh->vertex_count;
    float *points = calloc(2 * count, sizeof *points), *colors = points ? points + count : NULL;
    mesh->colors = malloc(count);
    zs_status status = points && mesh->colors ? ZS_OK : zs_fail_memory(error);
    for (size_t i = 0; status == ZS_OK && i < mesh->vertex_count; i++)
        zs_vec3_store(zs_vec3_scale(zs_ivec3_real(model->piece.points.items[i]), model->mesher.unit),
                      points + 3 * i);
    if (status == ZS_OK)
        status = zs_context_run_rows(model->field->context, "colouring", model->field->color.program, points,
                                     colors, mesh->vertex_count, error);
    for (size_t i = 0; status == ZS_OK && i < count; i++)
        mesh->colors[i] = (uint8_t)lrintf(255 * fminf(fmaxf(colors[i], 0), 1));
    free(points);
    return status;
}

static zs_status take_mesh(const zs_model *model, zs_mesh *mesh, zs_box *box, zs_error *error)
{
    const zs_piece *piece = &model->piece;
    *mesh = (zs_mesh){.vertices = calloc(piece->points.count, 3 * sizeof(float)),
                      .triangles = calloc(piece->faces.count, 3 * sizeof(uint32_t)),
                      .vertex_count = piece->points.count,
                      .triangle_count = piece->faces.count,
                      .millimeters = model->options.scale > 0 || model->options.fit > 0};
    if (!mesh->vertices || !mesh->triangles)
        return zs_fail_memory(error);
    memcpy(mesh->triangles, piece->faces.items, piece->faces.count * sizeof(zs_face));
    *box = zs_box_empty();
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        zs_ivec3 point = piece->points.items[i];
        if (model->options.z_up)
            point = (zs_ivec3){{point.at[0], -point.at[2], point.at[1]}};
        zs_vec3_store(zs_vec3_scale(zs_ivec3_real(point), model->mesher.scale), mesh->vertices + 3 * i);
        zs_box_add(box, mesh->vertices + 3 * i);
    }
    return model->field->color.program ? paint(model, mesh, error) : ZS_OK;
}

zs_status zs_mesh_create(const zs_field *field, const zs_mesh_options *options, zs_mesh *mesh,
                         zs_mesh_report *report, zs_error *error)
{
    zs_model model = {.field = field, .options = options ? *options : zs_mesh_defaults()};
    *mesh = (zs_mesh){0};
    zs_status status = zs_model_build(&model, error);
    if (status == ZS_OK)
        status = take_mesh(&model, mesh, &model.report.box, error);
    if (status != ZS_OK)
        zs_mesh_free(mesh);
    else if (report)
        *report = model.report;
    zs_model_free(&model);
    return status;
}

void zs_mesh_free(zs_mesh *mesh)
{
    if (!mesh)
        return;
    free(mesh->vertices);
    free(mesh->colors);
    free(mesh->triangles);
    *mesh = (zs_mesh){0};
}

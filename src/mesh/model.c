#include "mesh/model.h"

#include "base/error.h"
#include "mesh/survey.h"

enum {
    DIAGONAL_IN_TOLERANCES = 2000,
    COARSEST = 32, // tolerances in the diagonal: a coarser mesh would be no smaller
    SLAB = 64,     // the thickness of a flat model, in tolerances: less gives a ragged section
    STUB = 24,     // and that at which any other 2D field is meshed, before it is stretched
    SKETCH = 128,  // tolerances in the diagonal of a survey that only shows the size
    MAX_REMAKES = 3,
    MAX_CUTS = 12,
};

static zs_status check_options(const zs_model *model, zs_error *error)
{
    const zs_mesh_options *options = &model->options;
    const struct {
        const char *name;
        double value;
    } numbers[] = {{"tolerance", options->tolerance}, {"tolerance", options->printed_tolerance},
                   {"scale", options->scale},         {"size to fit", options->fit},
                   {"least wall", options->min_wall}, {"wall", options->hollow},
                   {"drain", options->drain}};
    for (size_t i = 0; i < ZS_COUNT(numbers); i++)
        if (!(numbers[i].value >= 0 && numbers[i].value < INFINITY))
            return zs_fail(error, ZS_BAD_INPUT, "the %s must be above zero, not %g", numbers[i].name,
                           numbers[i].value);
    if (options->scale > 0 && options->fit > 0)
        return zs_fail(error, ZS_BAD_INPUT, "give a scale or a size to fit, not both");
    if (options->tolerance > 0 && options->printed_tolerance > 0)
        return zs_fail(error, ZS_BAD_INPUT,
                       "give the tolerance in the field's units or as printed, not both");
    if (model->flat && !zs_field_is_2d(model->field))
        return zs_fail(
            error, ZS_BAD_INPUT,
            "%s: %s depends on p.z, so it has no outline; name a slice, as in -e 'map(vec3(p.xy, 0))'",
            zs_source_name(model->field->source), zs_field_entry(model->field));
    if (model->flat && (options->hollow > 0 || options->min_wall > 0 || options->z_up))
        return zs_fail(error, ZS_BAD_INPUT,
                       "an outline takes a tolerance and a size, and no option for solids");
    return ZS_OK;
}

static zs_box box_of(zs_span span, double unit)
{
    zs_box box;
    zs_vec3_store(zs_vec3_scale(zs_ivec3_real(span.min), unit), box.min);
    zs_vec3_store(zs_vec3_scale(zs_ivec3_real(span.max), unit), box.max);
    return box;
}

static zs_vec3 size_of(const zs_model *model, const zs_box *box)
{
    zs_vec3 size = zs_box_size(box);
    size.z = model->flat ? 0 : size.z;
    return size;
}

static double scale_for(const zs_model *model, zs_vec3 size)
{
    const zs_mesh_options *options = &model->options;
    return options->fit > 0     ? options->fit / fmax(size.x, fmax(size.y, size.z))
           : options->scale > 0 ? options->scale
                                : 1;
}

// For a solid of this size. It is in the field's units.
static double tolerance_for(const zs_model *model, zs_vec3 size)
{
    const zs_extent *extent = &model->report.extent;
    double given = model->options.tolerance + model->options.printed_tolerance / scale_for(model, size);
    if (extent->kind == ZS_BOUNDS_GIVEN)
        size = size_of(model, &extent->bounds);
    if (given > 0)
        return fmin(given, zs_vec3_length(size) / COARSEST);
    return fmax(zs_vec3_length(size) / DIAGONAL_IN_TOLERANCES, zs_mesher_finest_tolerance(&extent->bounds));
}

static zs_status refuse_tolerance(const zs_model *model, const char *reason, double enough, zs_error *error)
{
    double scale = model->options.printed_tolerance > 0 ? model->report.scale : 1;
    const char *unit = model->options.printed_tolerance > 0 ? "mm" : "";
    return zs_fail(error, ZS_BAD_INPUT, "a tolerance of %.3g%s is too fine for %s; try %.2g%s",
                   model->tolerance * scale, unit, reason, 1.1 * enough * scale, unit);
}

// Refuses a tolerance that is out of reach.
static zs_status lay_out(zs_model *model, zs_error *error)
{
    const zs_extent *extent = &model->report.extent;
    const zs_box *bounds = &extent->bounds;
    double finest = zs_mesher_finest_tolerance(bounds), coarsening = 0;
    double tolerance = fmax(model->tolerance, finest);
    if (finest > zs_box_diagonal(bounds) / COARSEST)
        return zs_fail(error, ZS_BAD_INPUT,
                       "the solid is too small for floats so far from the origin; move it closer");
    ZS_TRY(zs_mesher_lay_out(&model->mesher, model->field, extent, tolerance, model->report.scale, error));
    if (tolerance < zs_box_diagonal(bounds) / (DIAGONAL_IN_TOLERANCES / 2.0))
        ZS_TRY(zs_mesher_forecast(&model->mesher, &coarsening, error));
    if (coarsening > 1)
        return refuse_tolerance(model, "this machine", 2 * coarsening * tolerance, error);
    return model->tolerance < finest ? refuse_tolerance(model, "the floats of a mesh", finest, error) : ZS_OK;
}

// Sets `sketched` if it is given, and otherwise makes the piece.
static zs_status survey_and_mesh(zs_model *model, zs_span *sketched, zs_error *error)
{
    const zs_mesher *mesher = &model->mesher;
    zs_piece_free(&model->piece);
    model->lost.count = 0;
    ZS_TRY(lay_out(model, error));
    zs_octree tree;
    zs_cells regions = {0};
    zs_status status = zs_survey(mesher, &tree, &regions, &model->lost, error);
    if (status == ZS_OK)
        status = sketched ? zs_sketch(mesher, &tree, sketched, error)
                          : zs_follow_thin_parts(mesher, &tree, &regions, error);
    free(regions.items);
    if (status == ZS_OK && !sketched)
        status = zs_assemble(mesher, &tree, &model->piece, &model->lost, error);
    zs_octree_free(&tree);
    return status;
}

static zs_status need_faces(const zs_model *model, zs_error *error)
{
    if (model->piece.faces.count)
        return ZS_OK;
    return zs_fail(
        error, ZS_BAD_INPUT,
        "%s: %s has no solid thicker than the tolerance of %.3g; try a finer one, or a level above zero",
        zs_source_name(model->field->source), zs_field_entry(model->field), model->tolerance);
}

static zs_status find_flaw(zs_model *model, zs_flaw *flaw, zs_error *error)
{
    ZS_TRY(zs_inspect(&model->inspection, &model->piece, error));
    return zs_find_flaw(zs_context_pool(model->field->context), &model->inspection, flaw, error);
}

static zs_status verify(zs_model *model, zs_error *error)
{
    zs_flaw flaw;
    ZS_TRY(need_faces(model, error));
    ZS_TRY(find_flaw(model, &flaw, error));
    if (flaw.what && model->options.fit > 0 && !model->mesher.cavity) {
        // Rounding has closed some very narrow gap. A mesh made on this grid needs no rounding.
        ZS_TRY(survey_and_mesh(model, NULL, error));
        ZS_TRY(find_flaw(model, &flaw, error));
    }
    if (!flaw.what)
        return ZS_OK;
    zs_vec3 at = zs_vec3_scale(zs_ivec3_real(flaw.where), model->mesher.unit);
    return zs_fail(error, ZS_BAD_INPUT, "the mesh %s at %.6g,%.6g,%.6g; try another tolerance", flaw.what,
                   at.x, at.y, at.z);
}

// Where pins have not sufficed, the mesh is made again with guards.
static zs_status tighten(zs_model *model, zs_error *error)
{
    zs_mesher *mesher = &model->mesher;
    for (int remakes = 0;; remakes++) {
        size_t faces = model->piece.faces.count;
        double deviation;
        ZS_TRY(zs_tighten(mesher, &model->piece, &model->inspection, &deviation, &mesher->guards, error));
        model->report.deviation = deviation * mesher->scale;
        if (deviation <= mesher->tolerance || remakes == MAX_REMAKES)
            return model->piece.faces.count == faces ? ZS_OK : verify(model, error);
        ZS_TRY(survey_and_mesh(model, NULL, error));
        ZS_TRY(verify(model, error));
    }
}

static void simplify_whole(void *piece, zs_sensor *sensor)
{
    zs_simplify(sensor, piece, ZS_CAREFUL);
}

// Rounding the cut can make two faces touch that nearly did. At another height it may not.
static zs_status stretch(zs_model *model, int32_t shift, bool *done, zs_error *error)
{
    zs_piece slab = model->piece;
    model->piece = (zs_piece){0};
    zs_status status = ZS_OK;
    for (int cut = 1; cut <= MAX_CUTS && status == ZS_OK && !*done; cut++) {
        zs_flaw flaw = {0};
        status =
            zs_piece_copy(&slab, &model->piece) && zs_piece_stretch(&model->piece, cut / (MAX_CUTS + 1.0),
                                                                    ZS_MIN(shift, 0), ZS_MAX(shift, 0))
                ? find_flaw(model, &flaw, error)
                : zs_fail_memory(error);
        *done = !flaw.what;
    }
    zs_piece_free(&slab);
    return status;
}

// Meshes a slab of a 2D field, at the end of the bounds that decides the grid, and pulls its two halves
// apart.
static zs_status extrude(zs_model *model, bool *done, zs_error *error)
{
    zs_extent *extent = &model->report.extent;
    zs_mesher *mesher = &model->mesher;
    float *low = &extent->bounds.min[2], *high = &extent->bounds.max[2];
    bool at_top = fabsf(*high) > fabsf(*low);
    float *end = at_top ? low : high, goal = *end;
    *end = (float)(at_top ? *high - STUB * model->tolerance : *low + STUB * model->tolerance);
    ZS_TRY(survey_and_mesh(model, NULL, error));
    ZS_TRY(verify(model, error));
    ZS_TRY(tighten(model, error)); // which is hard once the faces are long
    int32_t shift = (int32_t)lrint(((double)goal - *end) / mesher->unit);
    *end = goal;
    mesher->guards.count = 0;
    ZS_TRY(stretch(model, shift, done, error));
    ZS_TRY(zs_mesher_lay_out(mesher, model->field, extent, model->tolerance, model->report.scale, error));
    return *done ? zs_sense(mesher, simplify_whole, &model->piece, error) : ZS_OK;
}

static zs_status make_piece(zs_model *model, zs_span *sketched, zs_error *error)
{
    zs_extent *extent = &model->report.extent;
    if (model->flat) {
        extent->bounds.max[2] = (float)(model->tolerance * SLAB / 2);
        extent->bounds.min[2] = -extent->bounds.max[2];
    }
    bool done = false;
    if (!sketched && !model->mesher.cavity && zs_field_is_2d(model->field) &&
        zs_box_size(&extent->bounds).z > 2 * STUB * model->tolerance)
        ZS_TRY(extrude(model, &done, error));
    return done ? ZS_OK : survey_and_mesh(model, sketched, error);
}

static zs_vec3 span_size(const zs_model *model, zs_span span)
{
    zs_box box = box_of(span, model->mesher.unit);
    return size_of(model, &box);
}

static zs_vec3 piece_size(const zs_model *model)
{
    return span_size(model, zs_piece_extent(&model->piece));
}

// Sampled bounds that cut the solid have missed a part of it. Returns whether they have grown.
static bool grow_bounds(zs_model *model, zs_span solid)
{
    if (model->report.extent.kind != ZS_BOUNDS_SAMPLED)
        return false;
    zs_box *bounds = &model->report.extent.bounds;
    zs_box box = zs_box_grown(box_of(solid, model->mesher.unit), model->tolerance / 2);
    float more = (float)zs_box_diagonal(bounds) / 4;
    bool grown = false;
    for (int axis = 0; axis < (zs_field_is_2d(model->field) ? 2 : 3); axis++) {
        bool low = box.min[axis]<bounds->min[axis], high = box.max[axis]> bounds->max[axis];
        bounds->min[axis] -= low ? more : 0;
        bounds->max[axis] += high ? more : 0;
        grown |= low || high;
    }
    return grown;
}

// Automatic bounds can be far from the solid's own, and a coarse survey shows that cheaply.
static zs_status sketch(zs_model *model, zs_vec3 *size, zs_error *error)
{
    zs_span solid;
    for (int growths = 0;; growths++) {
        *size = size_of(model, &model->report.extent.bounds);
        model->tolerance =
            fmax(zs_vec3_length(*size) / SKETCH, zs_mesher_finest_tolerance(&model->report.extent.bounds));
        model->report.scale = 1;
        ZS_TRY(make_piece(model, &solid, error));
        if (solid.min.at[0] > solid.max.at[0])
            return ZS_OK;
        if (growths == MAX_REMAKES || !grow_bounds(model, solid))
            break;
    }
    if (zs_vec3_length(span_size(model, solid)) > zs_vec3_length(*size) / 4)
        *size = span_size(model, solid);
    return ZS_OK;
}

// Meshes again where the first mesh shows that the guess at the solid's size was poor.
static zs_status make_outer(zs_model *model, zs_error *error)
{
    zs_extent *extent = &model->report.extent;
    zs_vec3 size = size_of(model, &extent->bounds);
    bool size_matters =
        model->options.fit > 0 ||
        (model->options.tolerance + model->options.printed_tolerance == 0 && extent->kind != ZS_BOUNDS_GIVEN);
    if (size_matters || extent->kind == ZS_BOUNDS_SAMPLED)
        ZS_TRY(sketch(model, &size, error));
    for (int remakes = 0;; remakes++) {
        model->tolerance = tolerance_for(model, size);
        model->report.scale = scale_for(model, size);
        ZS_TRY(make_piece(model, NULL, error));
        ZS_TRY(need_faces(model, error));
        size = piece_size(model);
        zs_box bounds = extent->bounds;
        bool cut = grow_bounds(model, zs_piece_extent(&model->piece));
        if (cut && remakes == MAX_REMAKES) {
            extent->bounds = bounds;
            extent->kind = ZS_BOUNDS_CHOSEN;
        }
        if (remakes == MAX_REMAKES || (!cut && model->tolerance <= 1.1 * tolerance_for(model, size)))
            return ZS_OK;
    }
}

static zs_ivec3 scaled(zs_ivec3 point, double factor)
{
    return zs_ivec3_round(zs_vec3_scale(zs_ivec3_real(point), factor));
}

// Moves the piece to the grid on which it has the size asked for.
static zs_status fit_piece(zs_model *model, zs_error *error)
{
    zs_piece *piece = &model->piece;
    double unit = model->mesher.unit;
    model->report.scale = scale_for(model, piece_size(model));
    ZS_TRY(zs_mesher_lay_out(&model->mesher, model->field, &model->report.extent, model->tolerance,
                             model->report.scale, error));
    double factor = unit / model->mesher.unit;
    for (size_t i = 0; i < piece->points.count; i++)
        piece->points.items[i] = scaled(piece->points.items[i], factor);
    piece->span = zs_span_widen((zs_span){0}, ZS_GRID_LIMIT);
    for (size_t i = 0; i < model->lost.count; i++)
        model->lost.items[i] = scaled(model->lost.items[i], factor);
    return ZS_OK;
}

static zs_status hollow_out(zs_model *model, zs_error *error)
{
    const zs_mesh_options *options = &model->options;
    zs_mesher *mesher = &model->mesher;
    double wall = options->hollow / mesher->scale;
    if (wall < 4 * mesher->tolerance)
        return zs_fail(error, ZS_BAD_INPUT, "a wall of %gmm needs a tolerance of at most %.2gmm",
                       options->hollow, options->hollow / 4.4);
    double limit = zs_vec3_length(piece_size(model)) / mesher->unit / 2;
    if (options->drain / mesher->scale > limit && wall < limit)
        return zs_fail(error, ZS_BAD_INPUT, "a drain of %gmm is too large for this solid", options->drain);
    if (wall < limit)
        ZS_TRY(zs_cavity_create(mesher, &model->piece, wall, options->drain / 2 / mesher->scale,
                                &model->cavity, error));
    if (!model->cavity.rooms)
        return zs_fail(
            error, ZS_BAD_INPUT,
            "a wall of %gmm leaves no room inside a solid that is %.3gmm across; give it a larger size",
            options->hollow, 2 * limit * mesher->scale);
    model->report.drains = model->cavity.drains.count;
    mesher->cavity = &model->cavity;
    return make_piece(model, NULL, error);
}

static void report_places(const zs_model *model, const zs_places *places, zs_mesh_places *report)
{
    report->count = places->count;
    for (size_t i = 0; i < places->count; i++)
        report->boxes[i] = box_of(places->spans[i], model->mesher.unit);
}

static zs_status measure(zs_model *model, zs_error *error)
{
    const zs_mesher *mesher = &model->mesher;
    zs_mesh_report *report = &model->report;
    zs_span whole = zs_piece_extent(&model->piece);
    report->box = box_of(whole, mesher->scale);
    report->tolerance = model->tolerance * report->scale;
    zs_places thin = {0};
    for (size_t i = 0; i < model->lost.count; i++) {
        const zs_inspection *mesh = &model->inspection;
        zs_ivec3 point = model->lost.items[i];
        uint32_t unused;
        zs_span place = {point, point};
        if (zs_field_is_2d(model->field)) {
            place.min.at[2] = whole.min.at[2];
            place.max.at[2] = whole.max.at[2];
        }
        if (zs_bvh_distance(&mesh->bvh, mesh->points, mesh->faces, zs_ivec3_real(point), mesher->tolerance,
                            &unused) == mesher->tolerance)
            zs_places_add(&thin, place, 64 * mesher->tolerance);
    }
    report_places(model, &thin, &report->thin);
    ZS_TRY(zs_measure_solid(&model->inspection, mesher->scale, report, error));

    if (model->options.min_wall == 0)
        return ZS_OK;
    zs_places walls = {0};
    double thinnest;
    ZS_TRY(zs_measure_walls(zs_context_pool(mesher->context), &model->inspection,
                            model->options.min_wall / mesher->scale, &walls, &thinnest, error));
    report->thinnest_wall = walls.count ? thinnest * mesher->scale : 0;
    report_places(model, &walls, &report->thin_walls);
    return ZS_OK;
}

zs_status zs_model_build(zs_model *model, zs_error *error)
{
    ZS_TRY(check_options(model, error));
    ZS_TRY(zs_field_extent(model->field, &model->report.extent, error));
    model->mesher.context = model->field->context;
    ZS_TRY(make_outer(model, error));
    if (model->options.fit > 0)
        ZS_TRY(fit_piece(model, error));
    if (model->options.hollow > 0)
        ZS_TRY(hollow_out(model, error));
    ZS_TRY(verify(model, error));
    ZS_TRY(tighten(model, error));
    return measure(model, error);
}

void zs_model_free(zs_model *model)
{
    zs_mesher_free(&model->mesher);
    free(model->mesher.guards.items);
    zs_cavity_free(&model->cavity);
    zs_piece_free(&model->piece);
    zs_inspection_free(&model->inspection);
    free(model->lost.items);
}

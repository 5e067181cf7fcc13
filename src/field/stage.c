#include "field/stage.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/sort.h"
#include "base/vector.h"
#include "field/sight.h"

#define FLOOR_REACH 6 // radii from the things on a floor to where it has faded out, as in lighting.glsl
#define SCENE_REACH 2 // radii that a shader's camera sees beyond the box of an endless scene
#define INDOOR_FOV 70
#define NO_HEIGHT (-1e30f)

enum { SAMPLES = 512, MIN_STEPS = 512, MIN_DRAFT_STEPS = 64, MAX_STEPS = 32768 };

const zs_camera zs_usual_camera = {
    .view = ZS_VIEW_ORBIT, .yaw = 32, .pitch = 20, .zoom = 1, .eye = {0, 0, 5}, .up = {0, 1, 0}, .fov = 30};

// A camera's axes: `back` points at the viewer.
typedef struct frame {
    zs_vec3 right, up, back;
    double hand; // 1, or -1 for a mirrored camera
} frame;

typedef struct samples {
    float points[SAMPLES][3], results[SAMPLES][4];
} samples;

static frame frame_of(zs_vec3 back, zs_vec3 up, bool mirrored)
{
    back = zs_vec3_normalize(back);
    zs_vec3 right = zs_vec3_cross(zs_vec3_normalize(up), back);
    if (zs_vec3_length(right) < 1e-6) // looking along `up`
        right = zs_vec3_cross(fabs(back.z) < 0.5 ? zs_vec3_make(0, 0, -back.y) : zs_vec3_make(0, 1, 0), back);
    if (zs_vec3_length(right) < 1e-6)
        right = zs_vec3_make(0, 0, 1);
    right = zs_vec3_normalize(right);
    const double hand = mirrored ? -1 : 1;
    return (frame){zs_vec3_scale(right, hand), zs_vec3_cross(back, right), back, hand};
}

static zs_vec3 compass(double yaw, double pitch)
{
    return zs_vec3_make(sin(yaw * ZS_DEGREE) * cos(pitch * ZS_DEGREE), sin(pitch * ZS_DEGREE),
                        cos(yaw * ZS_DEGREE) * cos(pitch * ZS_DEGREE));
}

// Half the box's width along a direction.
static double half_width(const zs_box *box, zs_vec3 direction)
{
    zs_vec3 size = zs_box_size(box);
    return (fabs(direction.x) * size.x + fabs(direction.y) * size.y + fabs(direction.z) * size.z) / 2;
}

static zs_status take_samples(const zs_field *field, const zs_box *box, samples *taken, zs_error *error)
{
    uint64_t random = 0;
    zs_program *gradient;
    for (size_t i = 0; i < SAMPLES; i++)
        zs_random_point(&random, box, taken->points[i]);
    ZS_TRY(zs_program_gradient(field->value.program, &gradient, error));
    return zs_context_run_rows(field->context, NULL, gradient, taken->points[0], taken->results[0], SAMPLES,
                               error);
}

// The slope that this share of open space stays below: 1 for a distance.
static float slope_below(const samples *taken, double share)
{
    float slopes[SAMPLES];
    size_t count = 0;
    for (size_t i = 0; i < SAMPLES; i++) {
        slopes[count] = (float)zs_vec3_length(zs_vec3_load(taken->results[i] + 1));
        count += taken->results[i][0] > 0 && isnormal(slopes[count]);
    }
    zs_sort_floats(slopes, count);
    return count ? slopes[(size_t)(share * (double)count)] : 1;
}

// A distance but for one factor has an even slope, and one Newton step takes a point to the solid.
static zs_status judge_distance(const zs_field *field, zs_box around, const zs_box *cut, zs_stage *stage,
                                zs_error *error)
{
    samples taken;
    ZS_TRY(take_samples(field, &around, &taken, error));
    float landings[SAMPLES][3], values[SAMPLES];
    size_t count = 0, arrived = 0;
    for (size_t i = 0; i < SAMPLES; i++) {
        zs_vec3 gradient = zs_vec3_load(taken.results[i] + 1);
        double step = 1.01 * (taken.results[i][0] - stage->level) / zs_vec3_dot(gradient, gradient);
        zs_vec3_store(zs_vec3_move(zs_vec3_load(taken.points[i]), gradient, -step), landings[count]);
        count += step > 0;
    }
    ZS_TRY(
        zs_context_run_rows(field->context, NULL, field->value.program, landings[0], values, count, error));
    for (size_t i = 0; i < count; i++)
        arrived += values[i] < stage->level && zs_box_holds(cut, landings[i]);
    stage->like_distance =
        30 * arrived > 29 * count && slope_below(&taken, 0.97) < 1.25f * slope_below(&taken, 0.03);
    return ZS_OK;
}

// Fits the upright cylinder around the box, so that the distance does not change as the camera goes round.
static void orbit(const zs_box *box, double aspect, zs_camera *camera)
{
    zs_vec3 size = zs_box_size(box), center = zs_box_center(box);
    frame axes = frame_of(compass(0, camera->pitch), zs_vec3_make(0, 1, 0), false);
    double slope = tan(camera->fov * ZS_DEGREE / 2), distance = 0;
    for (int i = 0; i < 64; i++) {
        zs_vec3 rim = zs_vec3_scale(compass(i * 360.0 / 64, 0), hypot(size.x, size.z) / 2);
        rim.y = i % 2 ? size.y / 2 : -size.y / 2;
        double spread = fmax(fabs(zs_vec3_dot(rim, axes.right)) / aspect, fabs(zs_vec3_dot(rim, axes.up)));
        distance = fmax(distance, zs_vec3_dot(rim, axes.back) + spread / slope);
    }
    zs_vec3_store(center, camera->target);
    zs_vec3_store(zs_vec3_move(center, compass(camera->yaw, camera->pitch), distance), camera->eye);
    zs_vec3_store(compass(camera->yaw, camera->pitch + 90), camera->up);
}

// From the roomiest place, down the longest level view.
static zs_status stand_inside(const zs_field *field, const zs_box *box, const samples *taken,
                              zs_camera *camera, zs_error *error)
{
    enum { BEARINGS = 16, STEPS = SAMPLES / BEARINGS };
    size_t roomiest = 0;
    for (size_t i = 0; i < SAMPLES; i++)
        if (!(taken->results[i][0] <= taken->results[roomiest][0]) && !isnan(taken->results[i][0]))
            roomiest = i;
    zs_vec3 eye = zs_vec3_load(taken->points[roomiest]);
    double diagonal = zs_box_diagonal(box);
    float points[BEARINGS][STEPS][3], values[BEARINGS][STEPS];
    for (int bearing = 0; bearing < BEARINGS; bearing++)
        for (int step = 0; step < STEPS; step++)
            zs_vec3_store(zs_vec3_move(eye, compass(bearing * 360.0 / BEARINGS, 0), -diagonal * step / STEPS),
                          points[bearing][step]);
    ZS_TRY(zs_context_run_rows(field->context, NULL, field->value.program, points[0][0], values[0], SAMPLES,
                               error));
    int best = 0, longest = 0;
    for (int bearing = 0; bearing < BEARINGS; bearing++)
        for (int step = 0;
             step < STEPS && values[bearing][step] > 0 && zs_box_holds(box, points[bearing][step]); step++)
            if (step > longest) {
                longest = step;
                best = bearing;
            }
    const zs_camera usual = zs_usual_camera;
    zs_vec3 back =
        compass(best * 360.0 / BEARINGS + camera->yaw - usual.yaw, camera->pitch - usual.pitch + 5);
    zs_vec3_store(eye, camera->eye);
    zs_vec3_store(zs_vec3_move(eye, back, -diagonal / 4), camera->target);
    camera->fov *= INDOOR_FOV / usual.fov;
    return ZS_OK;
}

// Small pictures get more steps than pixels, but for a draft: a lit one with no smoothed edges.
static double count_steps(const zs_render_options *options, double pixels_deep)
{
    const bool draft = options->mode == ZS_RENDER_LIT && options->samples == 1;
    return ceil(fmin(fmax(pixels_deep, draft ? MIN_DRAFT_STEPS : MIN_STEPS), MAX_STEPS));
}

static frame perspective_rays(const zs_camera *camera, const zs_render_options *options, const zs_box *box,
                              zs_rays *rays)
{
    zs_vec3 eye = zs_vec3_load(camera->eye), to_eye = zs_vec3_sub(eye, zs_vec3_load(camera->target));
    frame axes = frame_of(to_eye, zs_vec3_load(camera->up), camera->mirrored);
    double pixel = 2 * tan(camera->fov * ZS_DEGREE / 2) / camera->zoom / options->height;
    zs_vec3 corner = zs_vec3_move(zs_vec3_scale(axes.back, -1), axes.right, -pixel * options->width / 2);
    zs_vec3_store(eye, rays->origin);
    zs_vec3_store(zs_vec3_move(corner, axes.up, pixel * options->height / 2), rays->direction);
    zs_vec3_store(zs_vec3_scale(axes.right, pixel), rays->direction_u);
    zs_vec3_store(zs_vec3_scale(axes.up, -pixel), rays->direction_v);

    double middle = zs_vec3_dot(zs_vec3_sub(eye, zs_box_center(box)), axes.back),
           half = 1.01 * half_width(box, axes.back);
    double near = fmax(middle - half, fmin(zs_vec3_length(to_eye), half) / 50),
           far = fmax(middle + half, 1.01 * near);
    rays->near = (float)near;
    rays->steps = (float)count_steps(options, log(far / near) / pixel);
    rays->growth = (float)(log2(far / near) / rays->steps);
    return axes;
}

// Given bounds fill the picture. Automatic ones grow to its shape, so that pixels are square.
static frame parallel_rays(const zs_render_options *options, bool flat, zs_extent *extent, zs_rays *rays)
{
    static const float backs[][3] = {[ZS_VIEW_FRONT] = {0, 0, 1},
                                     [ZS_VIEW_TOP] = {0, 1, 0},
                                     [ZS_VIEW_SIDE] = {1, 0, 0},
                                     [ZS_VIEW_ISO] = {1, 1, 1}};
    zs_view view = options->camera.view;
    zs_box *box = &extent->bounds;
    frame axes = frame_of(zs_vec3_load(backs[view]), zs_vec3_make(0, 1, 0), options->camera.mirrored);
    zs_vec3 center = zs_box_center(box);
    double across = 2 * half_width(box, axes.right) / options->width,
           down = 2 * half_width(box, axes.up) / options->height;
    if (extent->kind != ZS_BOUNDS_GIVEN || view == ZS_VIEW_ISO)
        across = down = fmax(across, down);
    for (int axis = 0; axis < 3 && extent->kind != ZS_BOUNDS_GIVEN && view != ZS_VIEW_ISO; axis++) {
        double half = (fabs(axes.right.at[axis]) * across * options->width +
                       fabs(axes.up.at[axis]) * down * options->height) /
                      2;
        box->min[axis] = fminf(box->min[axis], (float)(center.at[axis] - half));
        box->max[axis] = fmaxf(box->max[axis], (float)(center.at[axis] + half));
    }
    across /= options->camera.zoom;
    down /= options->camera.zoom;

    double depth = 2 * half_width(box, axes.back);
    double steps = flat && view == ZS_VIEW_FRONT ? 2 : count_steps(options, depth / fmin(across, down));
    // The first and the last sample lie half a step outside the box, so that none falls on a cap.
    rays->steps = (float)steps;
    rays->step = (float)(depth / (steps - 1));
    zs_vec3 corner = zs_vec3_move(center, axes.back, (depth + rays->step) / 2);
    corner = zs_vec3_move(corner, axes.right, -across * options->width / 2);
    zs_vec3_store(zs_vec3_move(corner, axes.up, down * options->height / 2), rays->origin);
    zs_vec3_store(zs_vec3_scale(axes.right, across), rays->origin_u);
    zs_vec3_store(zs_vec3_scale(axes.up, -down), rays->origin_v);
    zs_vec3_store(zs_vec3_scale(axes.back, -1), rays->direction);
    return axes;
}

// The key light stands above the viewer's left shoulder, wherever the camera goes.
static void light(const frame *axes, const zs_extent *extent, const zs_box *cut, zs_studio *studio)
{
    zs_vec3 level_back = zs_vec3_cross(axes->right, zs_vec3_make(0, axes->hand, 0));
    zs_vec3 key = zs_vec3_move(zs_vec3_move(zs_vec3_make(0, 0.85, 0), axes->right, -0.72), level_back, 0.42);
    zs_vec3_store(zs_vec3_normalize(key), studio->key);
    zs_vec3_store(axes->back, studio->back);
    memcpy(studio->low, cut->min, sizeof studio->low);
    memcpy(studio->high, cut->max, sizeof studio->high);
    studio->ground = extent->has_floor || extent->enclosed ? NO_HEIGHT : extent->floor - extent->level;
    studio->floor = extent->has_floor ? extent->floor + extent->level : NO_HEIGHT;
}

// Under a roof, or deep in an endless lattice, the key light's shadows would cover everything.
static zs_status look_for_roof(const zs_field *field, const zs_box *cut, zs_stage *stage, zs_error *error)
{
    enum { RAYS = 16, STEPS = 256 };
    const zs_vec3 eye = zs_vec3_load(stage->rays.origin);
    float points[STEPS][3], values[STEPS];
    int blocked = 0;
    for (int ray = 0; ray < RAYS; ray++) {
        const zs_vec3 direction = compass(ray * 137.5, 30 + ray * 50.0 / RAYS);
        for (int step = 0; step < STEPS; step++)
            zs_vec3_store(zs_vec3_move(eye, direction, 3.0 * stage->studio.radius * (step + 1) / STEPS),
                          points[step]);
        ZS_TRY(
            zs_context_run_rows(field->context, NULL, field->value.program, points[0], values, STEPS, error));
        bool hit = false;
        for (int step = 0; step < STEPS; step++)
            hit |= values[step] < stage->level && zs_box_holds(cut, points[step]);
        blocked += hit;
    }
    stage->studio.indoors = blocked > RAYS / 2;
    return ZS_OK;
}

zs_status zs_stage_set(const zs_field *field, const zs_render_options *options, zs_stage *stage,
                       zs_error *error)
{
    *stage = (zs_stage){.report.camera = options->camera};
    zs_extent *extent = &stage->report.extent;
    zs_camera *camera = &stage->report.camera;
    if (options->extent)
        *extent = *options->extent;
    else
        ZS_TRY(zs_field_extent(field, extent, error));
    const zs_box subject = extent->bounds;
    const double radius = zs_box_diagonal(&subject) / 2;
    const bool lit = options->mode == ZS_RENDER_LIT,
               perspective = camera->view == ZS_VIEW_ORBIT || camera->view == ZS_VIEW_CAMERA;

    samples taken;
    if (lit || extent->enclosed)
        ZS_TRY(take_samples(field, &subject, &taken, error));
    const bool amid = extent->viewpoint.found && extent->kind == ZS_BOUNDS_CHOSEN && !extent->has_floor;
    if (camera->view == ZS_VIEW_ORBIT && extent->viewpoint.found)
        zs_sight_aim(&extent->viewpoint, amid && extent->enclosed, camera);
    else if (camera->view == ZS_VIEW_ORBIT && extent->enclosed)
        ZS_TRY(stand_inside(field, &subject, &taken, camera, error));
    else if (camera->view == ZS_VIEW_ORBIT)
        orbit(&subject, (double)options->width / options->height, camera);

    zs_box cut = amid && lit && perspective ? zs_box_grown(subject, SCENE_REACH * radius) : subject;
    for (int axis = 0; axis < 3 && lit && extent->has_floor; axis += 2) {
        cut.min[axis] -= (float)(FLOOR_REACH * radius);
        cut.max[axis] += (float)(FLOOR_REACH * radius);
    }
    frame axes = perspective ? perspective_rays(camera, options, &cut, &stage->rays)
                             : parallel_rays(options, zs_field_is_2d(field), extent, &stage->rays);
    if (perspective)
        camera->view = ZS_VIEW_CAMERA;
    stage->level = extent->level;
    stage->steep_slope = lit ? slope_below(&taken, 0.995) : 1;
    if (lit)
        ZS_TRY(judge_distance(field, zs_box_grown(subject, radius / 2), &cut, stage, error));
    stage->studio = (zs_studio){.radius = (float)radius,
                                .distance_scale = lit ? 1 / slope_below(&taken, 0.5) : 1,
                                .indoors = extent->enclosed && perspective,
                                .transparent = options->transparent};
    zs_vec3_store(zs_box_center(&subject), stage->studio.center);
    light(&axes, extent, perspective || lit ? &cut : &extent->bounds, &stage->studio);
    if (extent->viewpoint.found && perspective && (amid || camera->eye[1] < stage->studio.ground))
        stage->studio.ground = NO_HEIGHT;
    return lit && perspective && !extent->enclosed && zs_box_holds(&cut, camera->eye)
               ? look_for_roof(field, &cut, stage, error)
               : ZS_OK;
}

#include "field/sight.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/sort.h"
#include "field/stage.h"

#define MAX_FOV 110
#define ASPECT (16.0 / 9)
#define FARTHEST 0x1p13
#define NEAR_ENOUGH 0.003 // of the way from the camera

// The box reaches this many times as far as the middle one of the hits.
#define DEPTH_OF_BOX 3

enum { COLUMNS = 21, ROWS = 13, RAYS = COLUMNS * ROWS, STEPS = 200, LEAST_HITS = 3 };

typedef struct rays {
    zs_vec3 directions[RAYS];
    double depths[RAYS];
    bool hit[RAYS];
    float points[RAYS][3], values[RAYS];
} rays;

// As the shader does it. This only frames a view, so it may trust the field to be roughly a distance.
static zs_status march(const zs_field *field, const zs_camera_pose *pose, rays *r, zs_error *error)
{
    zs_vec3 right = zs_vec3_cross(pose->forward, pose->up);
    for (int i = 0; i < RAYS; i++) {
        int column = i % COLUMNS, row = i / COLUMNS;
        double across = ASPECT * ((2.0 * column + 1) / COLUMNS - 1), up = (2.0 * row + 1) / ROWS - 1;
        zs_vec3 offset = zs_vec3_move(zs_vec3_scale(right, across), pose->up, up);
        r->directions[i] = zs_vec3_normalize(zs_vec3_move(pose->forward, offset, pose->half_height));
    }
    for (int step = 0; step < STEPS; step++) {
        for (int i = 0; i < RAYS; i++)
            zs_vec3_store(zs_vec3_move(pose->position, r->directions[i], r->depths[i]), r->points[i]);
        ZS_TRY(zs_context_run_rows(field->context, NULL, field->value.program, r->points[0], r->values, RAYS,
                                   error));
        if (step == 0 && !(r->values[0] > 0))
            break;
        bool moving = false;
        for (int i = 0; i < RAYS; i++) {
            r->hit[i] = r->values[i] < NEAR_ENOUGH * r->depths[i];
            if (!r->hit[i] && r->depths[i] + r->values[i] < FARTHEST) {
                r->depths[i] += fmax(0.6 * r->values[i], 0.005 * r->depths[i]);
                moving = true;
            }
        }
        if (!moving)
            break;
    }
    return ZS_OK;
}

// A shader draws where its field is merely small, so sheets and fractal dust show without going below zero. A
// long Newton step from a hit on those comes out on the other side.
static zs_status find_level(const zs_field *field, rays *r, double depth, float *level, zs_error *error)
{
    float results[RAYS][4], behind[RAYS][3];
    zs_program *gradient;
    ZS_TRY(zs_program_gradient(field->value.program, &gradient, error));
    ZS_TRY(zs_context_run_rows(field->context, NULL, gradient, r->points[0], results[0], RAYS, error));
    size_t hits = 0, count = 0, hollow = 0;
    double slopes = 0;
    for (int i = 0; i < RAYS; i++) {
        zs_vec3 slope = zs_vec3_load(results[i] + 1);
        double step = 1.5 * results[i][0] / zs_vec3_dot(slope, slope);
        hits += r->hit[i];
        if (r->hit[i] && step > 0 && isfinite(step)) {
            zs_vec3_store(zs_vec3_move(zs_vec3_load(r->points[i]), slope, -step), behind[count++]);
            slopes += fmin(zs_vec3_length(slope), 1);
        }
    }
    ZS_TRY(
        zs_context_run_rows(field->context, NULL, field->value.program, behind[0], r->values, count, error));
    for (size_t i = 0; i < count; i++)
        hollow += r->values[i] >= 0;
    *level = 3 * hollow > 2 * hits ? (float)(NEAR_ENOUGH * depth * slopes / (double)count) : 0;
    return ZS_OK;
}

zs_status zs_sight_find(const zs_field *field, zs_sight *sight, zs_error *error)
{
    *sight = (zs_sight){0};
    zs_viewpoint *viewpoint = &sight->viewpoint;
    zs_box *seen = &sight->seen;
    zs_camera_pose pose;
    ZS_TRY(zs_source_camera(field->source, field->uniforms, &pose, error));
    if (!pose.found)
        return ZS_OK;
    pose.half_height = fmin(pose.half_height, tan(MAX_FOV * ZS_DEGREE / 2));
    rays r = {0};
    ZS_TRY(march(field, &pose, &r, error));
    float depths[RAYS];
    size_t count = 0;
    for (int i = 0; i < RAYS; i++)
        if (r.hit[i])
            depths[count++] = (float)r.depths[i];
    if (count < LEAST_HITS)
        return ZS_OK;
    zs_sort_floats(depths, count);
    double middle = depths[count / 2];

    *viewpoint = (zs_viewpoint){
        .found = true, .fov = (float)(2 * atan(pose.half_height) / ZS_DEGREE), .mirrored = pose.mirrored};
    zs_vec3_store(pose.position, viewpoint->eye);
    zs_vec3_store(zs_vec3_move(pose.position, pose.forward, middle), viewpoint->target);
    zs_vec3_store(pose.up, viewpoint->up);
    *seen = zs_box_empty();
    zs_box_add(seen, viewpoint->eye);
    for (int i = 0; i < RAYS; i++)
        if (r.hit[i] && r.depths[i] <= DEPTH_OF_BOX * middle)
            zs_box_add(seen, r.points[i]);
    *seen = zs_box_grown(*seen, 0.1 * middle);
    return find_level(field, &r, middle, &sight->level, error);
}

void zs_sight_focus(zs_viewpoint *viewpoint, zs_vec3 point)
{
    zs_vec3 eye = zs_vec3_load(viewpoint->eye), ahead = zs_vec3_sub(zs_vec3_load(viewpoint->target), eye);
    double share = zs_vec3_dot(zs_vec3_sub(point, eye), ahead) / zs_vec3_dot(ahead, ahead);
    if (share > 0.5)
        zs_vec3_store(zs_vec3_move(eye, ahead, share), viewpoint->target);
}

// Rodrigues' formula, about an axis of length 1.
static zs_vec3 rotate(zs_vec3 v, zs_vec3 axis, double degrees)
{
    double cosine = cos(degrees * ZS_DEGREE);
    zs_vec3 turned = zs_vec3_move(zs_vec3_scale(v, cosine), zs_vec3_cross(axis, v), sin(degrees * ZS_DEGREE));
    return zs_vec3_move(turned, axis, zs_vec3_dot(axis, v) * (1 - cosine));
}

void zs_sight_aim(const zs_viewpoint *viewpoint, bool on_the_spot, zs_camera *camera)
{
    zs_vec3 eye = zs_vec3_load(viewpoint->eye), target = zs_vec3_load(viewpoint->target);
    zs_vec3 axes[] = {zs_vec3_sub(eye, target), zs_vec3_load(viewpoint->up)};
    zs_vec3 left = zs_vec3_normalize(zs_vec3_cross(axes[0], axes[1]));
    // Some authors build their world on z.
    zs_vec3 pole = fabs(left.z) < 1e-3 && fabs(left.y) > 0.1 ? zs_vec3_make(0, 0, 1) : zs_vec3_make(0, 1, 0);
    for (size_t i = 0; i < ZS_COUNT(axes); i++)
        axes[i] = rotate(rotate(axes[i], left, camera->pitch - zs_usual_camera.pitch), pole,
                         camera->yaw - zs_usual_camera.yaw);
    zs_vec3_store(on_the_spot ? eye : zs_vec3_add(target, axes[0]), camera->eye);
    zs_vec3_store(on_the_spot ? zs_vec3_sub(eye, axes[0]) : target, camera->target);
    zs_vec3_store(axes[1], camera->up);
    camera->mirrored ^= viewpoint->mirrored;
    if (camera->fov == zs_usual_camera.fov)
        camera->fov = viewpoint->fov;
}

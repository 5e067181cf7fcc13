// Only the furthest sample matters. So all are tested at one distance, and those that fail at a greater one.
#include "base/error.h"
#include "mesh/inspect.h"
#include "mesh/sensor.h"

enum { SPOTS_PER_FACE = 16, RUNGS = 64 }; // the deviation is measured in 64ths of the tolerance

typedef struct gauge {
    const zs_mesher *mesher;
    const zs_inspection *mesh;
    zs_vec3 *normals; // of vertices
    uint32_t *owners; // the corner that samples each vertex
    int *rungs;       // for each task
} gauge;

static zs_vec3 face_normal(const zs_inspection *mesh, uint32_t face)
{
    zs_triangle triangle = zs_triangle_of(mesh->points, mesh->faces[face]);
    return zs_vec3_normalize(zs_triangle_normal(&triangle));
}

static size_t sample_face(const gauge *work, uint32_t face, zs_spot *spots)
{
    const zs_inspection *mesh = work->mesh;
    zs_triangle triangle = zs_triangle_of(mesh->points, mesh->faces[face]);
    zs_vec3 normal = face_normal(mesh, face), center = zs_triangle_point(&triangle, 1 / 3.0, 1 / 3.0);
    double large = 8 * work->mesher->tolerance;
    size_t count = 0;
    spots[count++] = zs_spot_make(center, normal, false);
    for (uint32_t k = 0; k < 3; k++) {
        uint32_t corner = 3 * face + k, vertex = triangle.face.at[k], twin = mesh->twins[corner];
        zs_vec3 from = zs_ivec3_real(triangle.corner[k]), inward = zs_vec3_sub(center, from);
        zs_vec3 edge = zs_vec3_sub(zs_ivec3_real(triangle.corner[(k + 1) % 3]), from);
        if (work->owners[vertex] == corner)
            spots[count++] = zs_spot_make(from, zs_vec3_normalize(work->normals[vertex]), false);
        if (zs_vec3_length(inward) > large)
            spots[count++] = zs_spot_make(zs_vec3_move(from, inward, 0.5), normal, false);
        if (twin < corner)
            continue;
        zs_vec3 between = zs_vec3_normalize(zs_vec3_add(normal, face_normal(mesh, twin / 3)));
        int parts = zs_vec3_length(edge) > large ? 4 : 2;
        for (int part = 1; part < parts; part++)
            spots[count++] = zs_spot_make(zs_vec3_move(from, edge, (double)part / parts), between, false);
    }
    return count;
}

// The last resort where neither the normal nor the gradient leads to the surface: a ball of samples.
static bool has_surface_around(zs_sensor *sensor, const zs_spot *spot, double distance)
{
    zs_samples samples;
    samples.count = 0;
    for (uint64_t seed = 0; samples.count < ZS_SENSOR_SIZE / 2;) {
        zs_vec3 offset;
        for (int axis = 0; axis < 3; axis++)
            offset.at[axis] = zs_random_between(&seed, -1, 1);
        offset = zs_vec3_length(offset) > 1 ? zs_vec3_normalize(offset) : offset;
        zs_samples_add(&samples, zs_vec3_move(zs_vec3_load(spot->at), offset, distance));
    }
    zs_sensor_values(sensor, &samples);
    size_t inside = 0;
    for (size_t i = 0; i < samples.count; i++)
        inside += samples.value[i] < 0;
    return inside > 0 && inside < samples.count;
}

// Moves the spots that are further than the rung to the front, and returns how many they are.
static size_t keep_far(zs_sensor *sensor, zs_spot *spots, size_t count, int rung)
{
    double distance = sensor->mesher->tolerance * rung / RUNGS;
    size_t kept = 0;
    for (size_t first = 0; first < count; first += ZS_MAX_SPOTS) {
        zs_spot batch[ZS_MAX_SPOTS];
        size_t size = ZS_MIN(count - first, ZS_MAX_SPOTS);
        memcpy(batch, spots + first, size * sizeof *batch);
        size = zs_sensor_far(sensor, batch, size, distance, NULL);
        for (size_t i = 0; i < size; i++)
            if (rung < RUNGS - 4 || !has_surface_around(sensor, &batch[i], distance))
                spots[kept++] = batch[i];
    }
    return kept;
}

static zs_status measure_task(void *user, size_t index, int thread, zs_worker *worker, zs_error *error)
{
    (void)thread;
    const gauge *work = user;
    size_t faces, count = 0;
    const zs_bvh_item *items = zs_inspection_task(work->mesh, index, &faces);
    zs_spot *spots = malloc(faces * SPOTS_PER_FACE * sizeof *spots);
    if (!spots)
        return zs_fail_memory(error);
    zs_span span = zs_span_empty();
    for (size_t i = 0; i < faces; i++) {
        count += sample_face(work, items[i].face, spots + count);
        zs_span_join(&span, &items[i].span);
    }
    zs_sensor sensor = zs_sensor_make(work->mesher, worker, error);
    zs_sensor_confine(&sensor, zs_span_widen(span, 8 * work->mesher->step));
    int failed = 0, passed = 0;
    for (int rung = 3 * RUNGS / 4;
         passed != failed + 1 && failed < RUNGS * RUNGS && sensor.status == ZS_OK;) {
        size_t far = keep_far(&sensor, spots, count, rung);
        count = far ? far : count;
        *(far ? &failed : &passed) = rung;
        rung = passed ? (failed + passed) / 2 : rung + rung / 4;
    }
    work->rungs[index] = failed + 1;
    free(spots);
    return zs_sensor_finish(&sensor);
}

zs_status zs_measure_deviation(const zs_mesher *mesher, const zs_inspection *mesh, double *deviation,
                               zs_error *error)
{
    size_t tasks = zs_inspection_tasks(mesh);
    gauge work = {mesher, mesh, calloc(mesh->point_count, sizeof(zs_vec3)),
                  calloc(mesh->point_count, sizeof(uint32_t)), calloc(tasks, sizeof(int))};
    zs_status status = work.normals && work.owners && work.rungs ? ZS_OK : zs_fail_memory(error);
    for (uint32_t face = 0; status == ZS_OK && face < mesh->face_count; face++) {
        zs_vec3 normal = face_normal(mesh, face);
        for (uint32_t k = 0; k < 3; k++) {
            uint32_t vertex = mesh->faces[face].at[k];
            work.normals[vertex] = zs_vec3_add(work.normals[vertex], normal);
            work.owners[vertex] = 3 * face + k;
        }
    }
    if (status == ZS_OK)
        status = zs_context_run(mesher->context, "measuring", tasks, measure_task, &work, error);
    *deviation = 0;
    for (size_t task = 0; status == ZS_OK && task < tasks; task++)
        *deviation = ZS_MAX(*deviation, mesher->tolerance * work.rungs[task] / RUNGS);
    free(work.normals);
    free(work.owners);
    free(work.rungs);
    return status;
}

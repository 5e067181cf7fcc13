// Only the furthest sample matters. So all are tested at one distance, and those that fail at a greater one.
#include "base/error.h"
#include "mesh/inspect.h"
#include "mesh/spots.h"

enum {
    RUNGS = 64,      // the deviation is measured in 64ths of the tolerance
    FIRST_RUNG = 56, // most meshes are about so far, and an eighth more is the last rung but one
    SPACING = 8,     // tolerances between samples, where a face is small enough
    MAX_EDGE_PARTS = 8,
    SPOTS_PER_FACE = ZS_FACE_SPOTS + 3 * MAX_EDGE_PARTS,
};

typedef struct gauge {
    const zs_mesher *mesher;
    const zs_inspection *mesh;
    zs_vec3 *normals; // of vertices
    uint32_t *owners; // the corner that samples each vertex
    struct reading {
        int rung;
        zs_spots strays;
    } * readings; // for each task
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
    zs_vec3 normal = face_normal(mesh, face);
    double spacing = SPACING * work->mesher->tolerance;
    size_t count = zs_spread_spots(
        &triangle, ZS_MAX(spacing, sqrt(zs_vec3_length(zs_triangle_normal(&triangle)) / 16)), spots);
    for (size_t i = 0; i < count; i++)
        spots[i].corner = 3 * face;
    for (uint32_t k = 0; k < 3; k++) {
        uint32_t corner = 3 * face + k, vertex = triangle.face.at[k], twin = mesh->twins[corner];
        zs_vec3 from = zs_ivec3_real(triangle.corner[k]);
        zs_vec3 edge = zs_vec3_sub(zs_ivec3_real(triangle.corner[(k + 1) % 3]), from);
        if (work->owners[vertex] == corner) {
            spots[count] = zs_spot_make(from, zs_vec3_normalize(work->normals[vertex]), false);
            spots[count++].corner = ZS_NONE;
        }

        if (twin < corner)
            continue;
        zs_vec3 between = zs_vec3_normalize(zs_vec3_add(normal, face_normal(mesh, twin / 3)));
        int parts = 2 * (int)ZS_MIN(zs_vec3_length(edge) / spacing / 2 + 1, MAX_EDGE_PARTS / 2.0);
        for (int part = 1; part < parts; part++) {
            spots[count] = zs_spot_make(zs_vec3_move(from, edge, (double)part / parts), between, false);
            spots[count].on_edge = true;
            spots[count++].corner = corner;
        }
    }
    return count;
}

// Moves the spots that may be further than the rung to the front. Returns how many they are: none unless the
// first is.
static size_t keep_far(zs_sensor *sensor, zs_spot *spots, size_t count, int rung)
{
    double distance = sensor->mesher->tolerance * rung / RUNGS;
    size_t kept = 0;
    for (size_t first = 0; first < count; first += ZS_MAX_SPOTS) {
        zs_spot batch[ZS_MAX_SPOTS];
        size_t size = ZS_MIN(count - first, ZS_MAX_SPOTS);
        memcpy(batch, spots + first, size * sizeof *batch);
        size = zs_sensor_keep_far(sensor, batch, size, distance);
        for (size_t i = 0; i < size; i++)
            if (kept || !zs_sensor_feel(sensor, &batch[i], distance, ZS_SENSOR_SIZE / 2))
                spots[kept++] = batch[i];
    }
    return kept;
}

static zs_status measure_task(void *user, size_t index, int thread, zs_worker *worker, zs_error *error)
{
    (void)thread;
    const gauge *work = user;
    size_t faces, count = 0;
    const uint32_t *items = zs_inspection_task(work->mesh, index, &faces);
    zs_spot *spots = malloc(faces * SPOTS_PER_FACE * sizeof *spots);
    if (!spots)
        return zs_fail_memory(error);
    zs_span span = zs_span_empty();
    for (size_t i = 0; i < faces; i++) {
        count += sample_face(work, items[i], spots + count);
        for (int k = 0; k < 3; k++)
            zs_span_add(&span, work->mesh->points[work->mesh->faces[items[i]].at[k]]);
    }
    zs_sensor sensor = zs_sensor_make(work->mesher, worker, error);
    zs_sensor_confine(&sensor, zs_span_widen(span, 8 * work->mesher->step));
    int failed = 0, passed = 0;
    for (int rung = FIRST_RUNG; passed != failed + 1 && failed < RUNGS * RUNGS && sensor.status == ZS_OK;) {
        size_t far = keep_far(&sensor, spots, count, rung);
        count = far ? far : count;
        for (size_t i = 0; !passed && rung == RUNGS - 1 && i < far; i++)
            zs_sensor_check(&sensor, ZS_PUSH(work->readings[index].strays, spots[i]));
        *(far ? &failed : &passed) = rung;
        rung = !passed                           ? rung + rung / 8
               : !failed && passed == FIRST_RUNG ? 3 * RUNGS / 4
                                                 : (failed + passed) / 2;
    }
    work->readings[index].rung = failed + 1;
    free(spots);
    return zs_sensor_finish(&sensor);
}

zs_status zs_measure_deviation(const zs_mesher *mesher, const zs_inspection *mesh, double *deviation,
                               zs_spots *strays, zs_error *error)
{
    size_t tasks = zs_inspection_tasks(mesh);
    gauge work = {mesher, mesh, calloc(mesh->point_count, sizeof(zs_vec3)),
                  calloc(mesh->point_count, sizeof(uint32_t)), calloc(tasks, sizeof(struct reading))};
    zs_status status = work.normals && work.owners && work.readings ? ZS_OK : zs_fail_memory(error);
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
    strays->count = 0;
    for (size_t task = 0; work.readings && task < tasks; task++) {
        const struct reading *reading = &work.readings[task];
        *deviation = ZS_MAX(*deviation, mesher->tolerance * reading->rung / RUNGS);
        for (size_t i = 0; status == ZS_OK && i < reading->strays.count; i++)
            status = ZS_PUSH(*strays, reading->strays.items[i]) ? ZS_OK : zs_fail_memory(error);
        free(reading->strays.items);
    }
    free(work.normals);
    free(work.owners);
    free(work.readings);
    return status;
}

// Only the furthest sample matters. So all are tested at one distance, and those that fail at a greater one.
#include "base/error.h"
#include "mesh/inspect.h"
#include "mesh/spots.h"

enum {
    RUNGS = 64,      // the deviation is measured in 64ths of the tolerance
    USUAL_RUNG = 56, // most meshes are about so far
};
#define STRAY_RUNG (int)61 // a sample that is further may have a neighbour beyond the tolerance

// The vertices of the first mesh that a face stands for show the detail beneath it. It gets a sample for
// each, and more where they were as close as FINE. Lengths are in tolerances.
#define SAMPLES_PER_PLANE 8
#define FINE 4
#define CLOSEST 1

typedef struct reading {
    int rung;
    zs_spots strays;
} reading;

typedef struct gauge {
    const zs_mesher *mesher;
    const zs_inspection *mesh;
    const zs_vertex *vertices;
    const bool *chosen;
    zs_vec3 *normals;  // of vertices
    uint32_t *owners;  // the corner that samples each vertex
    reading *readings; // for each task
} gauge;

// One task's spots on their way to the field.
typedef struct batch {
    zs_sensor sensor;
    reading *reading;
    zs_spot spots[ZS_MAX_SPOTS];
    size_t count;
} batch;

// Leaves the spots that may be further than the rung, unless none is.
static bool some_is_beyond(batch *own, int rung)
{
    double distance = own->sensor.mesher->tolerance * rung / RUNGS;
    zs_spot far[ZS_MAX_SPOTS];
    memcpy(far, own->spots, own->count * sizeof *far);
    size_t count = zs_sensor_keep_far(&own->sensor, far, own->count, distance);
    if (!count || own->sensor.status != ZS_OK)
        return false;
    own->count = count;
    memcpy(own->spots, far, count * sizeof *far);
    return true;
}

static void measure_batch(batch *own)
{
    reading *result = own->reading;
    int failed = ZS_MIN(result->rung, STRAY_RUNG), passed = 0;
    if (own->count && some_is_beyond(own, failed)) {
        if (failed < USUAL_RUNG)
            *(some_is_beyond(own, USUAL_RUNG) ? &failed : &passed) = USUAL_RUNG;
        if (!passed && failed < STRAY_RUNG)
            *(some_is_beyond(own, STRAY_RUNG) ? &failed : &passed) = STRAY_RUNG;
        for (size_t i = 0; !passed && i < own->count; i++)
            zs_sensor_check(&own->sensor, ZS_PUSH(result->strays, own->spots[i]));
        while (passed != failed + 1 && failed < RUNGS * RUNGS) {
            int rung = passed ? (failed + passed) / 2 : ZS_MAX(failed + failed / 8, result->rung);
            *(some_is_beyond(own, rung) ? &failed : &passed) = rung;
        }
        result->rung = ZS_MAX(result->rung, failed + 1);
    }
    own->count = 0;
}

static inline zs_spot *add_spot(batch *own, uint32_t corner, zs_vec3 at, zs_vec3 normal)
{
    if (own->count == ZS_MAX_SPOTS)
        measure_batch(own);
    zs_spot *spot = zs_spot_set(&own->spots[own->count++], at, normal);
    spot->corner = corner;
    return spot;
}

static zs_vec3 face_normal(const zs_inspection *mesh, uint32_t face)
{
    zs_triangle triangle = zs_triangle_of(mesh->points, mesh->faces[face]);
    return zs_vec3_normalize(zs_triangle_normal(&triangle));
}

static void sample_face(const gauge *work, uint32_t face, batch *own)
{
    const zs_inspection *mesh = work->mesh;
    zs_triangle triangle = zs_triangle_of(mesh->points, mesh->faces[face]);
    zs_vec3 normal = zs_triangle_normal(&triangle);
    double area = zs_vec3_length(normal) / 2, planes = 0, fine = FINE * work->mesher->tolerance;
    normal = zs_vec3_normalize(normal);
    for (int k = 0; k < 3; k++) // a vertex has about six faces
        planes += zs_quadric_planes(&work->vertices[triangle.face.at[k]].planes) / 6;
    double samples = 8 + planes * ZS_MAX(SAMPLES_PER_PLANE * ZS_MIN(planes * fine * fine / area, 1), 1);
    double spacing = ZS_MAX(CLOSEST * work->mesher->tolerance, sqrt(area / samples));
    zs_rows rows = zs_rows_of(&triangle, spacing, (int)samples);
    for (int i = 0; i < rows.count; i++) {
        zs_row row = zs_rows_get(&rows, i);
        for (int k = 0; k < row.count; k++)
            add_spot(own, 3 * face, zs_vec3_move(row.first, row.step, k), normal);
    }
    for (uint32_t k = 0; k < 3; k++) {
        uint32_t corner = 3 * face + k, vertex = triangle.face.at[k], twin = mesh->twins[corner];
        zs_vec3 from = zs_ivec3_real(triangle.corner[k]);
        zs_vec3 edge = zs_vec3_sub(zs_ivec3_real(triangle.corner[(k + 1) % 3]), from);
        if (work->owners[vertex] == corner)
            add_spot(own, corner, from, zs_vec3_normalize(work->normals[vertex]))->on_vertex = true;
        if (twin < corner && (!work->chosen || work->chosen[twin / 3]))
            continue;
        zs_vec3 between = zs_vec3_normalize(zs_vec3_add(normal, face_normal(mesh, twin / 3)));
        int parts = 2 * (int)ZS_MIN(zs_vec3_length(edge) / spacing / 2 + 1, samples / 4);
        for (int part = 1; part < parts; part++)
            add_spot(own, corner, zs_vec3_move(from, edge, (double)part / parts), between)->on_edge = true;
    }
}

static zs_status measure_task(void *user, size_t index, int thread, zs_worker *worker, zs_error *error)
{
    (void)thread;
    const gauge *work = user;
    size_t count;
    const uint32_t *faces = zs_inspection_task(work->mesh, index, &count);
    zs_span span = zs_span_empty();
    for (size_t i = 0; i < count; i++)
        for (int k = 0; k < 3 && (!work->chosen || work->chosen[faces[i]]); k++)
            zs_span_add(&span, work->mesh->points[work->mesh->faces[faces[i]].at[k]]);
    if (span.min.at[0] > span.max.at[0])
        return ZS_OK;
    batch own;
    own.sensor = zs_sensor_make(work->mesher, worker, error);
    own.reading = &work->readings[index];
    own.reading->rung = work->chosen ? STRAY_RUNG : 1;
    own.count = 0;
    zs_sensor_confine(&own.sensor, zs_span_widen(span, 8 * work->mesher->step));
    for (size_t i = 0; i < count && own.sensor.status == ZS_OK; i++)
        if (!work->chosen || work->chosen[faces[i]])
            sample_face(work, faces[i], &own);
    measure_batch(&own);
    return zs_sensor_finish(&own.sensor);
}

zs_status zs_measure_deviation(const zs_mesher *mesher, const zs_inspection *mesh, const zs_vertex *vertices,
                               const bool *chosen, double *deviation, zs_spots *strays, zs_error *error)
{
    size_t tasks = zs_inspection_tasks(mesh);
    gauge work = {mesher,
                  mesh,
                  vertices,
                  chosen,
                  calloc(mesh->point_count, sizeof(zs_vec3)),
                  calloc(mesh->point_count, sizeof(uint32_t)),
                  calloc(tasks, sizeof(reading))};
    zs_status status = work.normals && work.owners && work.readings ? ZS_OK : zs_fail_memory(error);
    for (uint32_t face = 0; status == ZS_OK && face < mesh->face_count; face++) {
        zs_vec3 normal = face_normal(mesh, face);
        for (uint32_t k = 0; k < 3; k++) {
            uint32_t vertex = mesh->faces[face].at[k];
            work.normals[vertex] = zs_vec3_add(work.normals[vertex], normal);
            work.owners[vertex] = !chosen || chosen[face] ? 3 * face + k : work.owners[vertex];
        }
    }
    if (status == ZS_OK)
        status =
            zs_context_run(mesher->context, chosen ? NULL : "measuring", tasks, measure_task, &work, error);
    *deviation = 0;
    strays->count = 0;
    for (size_t task = 0; work.readings && task < tasks; task++) {
        const reading *result = &work.readings[task];
        *deviation = ZS_MAX(*deviation, mesher->tolerance * result->rung / RUNGS);
        for (size_t i = 0; status == ZS_OK && i < result->strays.count; i++)
            status = ZS_PUSH(*strays, result->strays.items[i]) ? ZS_OK : zs_fail_memory(error);
        free(result->strays.items);
    }
    free(work.normals);
    free(work.owners);
    free(work.readings);
    return status;
}

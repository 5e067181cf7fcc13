// Samples come in chunks, each with random numbers of its own, so that threads change nothing.
#include "bake/chords.h"

#include "bake/distance.h"
#include "base/error.h"
#include "base/vector.h"
#include "formats/grid_files.h"

enum { CHUNK = 2048, BATCH = 256 * CHUNK };

typedef enum kind { UNIFORM, NEAR, SURFACE, KINDS } kind;

typedef struct sampler {
    const zs_field *field;
    zs_sample_options options;
    zs_extent extent;
    zs_cover cover;
    zs_surface *surface; // for true distances; or NULL
    zs_program *program;
    size_t counts[KINDS], total, columns;

    kind kind; // of the present batch
    size_t first, count;
    float *rows;
} sampler;

zs_sample_options zs_sample_defaults(void)
{
    return (zs_sample_options){0};
}

// Marsaglia's polar method.
static double gaussian(uint64_t *random, double *spare)
{
    double kept = *spare;
    *spare = NAN;
    while (isnan(kept)) {
        double u = zs_random_between(random, -1, 1), v = zs_random_between(random, -1, 1);
        double square = u * u + v * v;
        if (square > 0 && square < 1) {
            double scale = sqrt(-2 * log(square) / square);
            kept = u * scale;
            *spare = v * scale;
        }
    }
    return kept;
}

static double reflect_into(double x, double low, double high)
{
    return x >= low && x <= high ? x : low + fabs(remainder(x - low, 2 * (high - low)));
}

static void scatter(const sampler *job, uint64_t random, float points[][3], size_t count)
{
    const zs_box *bounds = &job->extent.bounds;
    double spare = NAN;
    for (size_t i = 0; i < count; i++)
        for (int axis = 0; axis < 3; axis++) {
            double moved = points[i][axis] + job->options.spread * gaussian(&random, &spare);
            if (job->extent.kind == ZS_BOUNDS_GIVEN)
                moved = reflect_into(moved, bounds->min[axis], bounds->max[axis]);
            points[i][axis] = (float)moved;
        }
}

static zs_status fill_chunk(void *user, size_t index, int thread, zs_worker *worker, zs_error *error)
{
    (void)thread;
    const sampler *job = user;
    size_t count = ZS_MIN(job->count - index * CHUNK, (size_t)CHUNK), results = job->columns - 3;
    uint64_t name[] = {job->options.seed, job->kind, job->first / CHUNK + index};
    uint64_t random = zs_hash(name, sizeof name, 0);
    float points[CHUNK][3], values[4 * CHUNK];
    if (job->kind != UNIFORM)
        ZS_TRY(zs_cover_sample(&job->cover, worker, zs_random_bits(&random), points, count, error));
    if (job->kind == NEAR)
        scatter(job, random, points, count);
    for (size_t i = 0; job->kind == UNIFORM && i < count; i++)
        zs_random_point(&random, &job->extent.bounds, points[i]);

    ZS_TRY(zs_program_run_rows(job->program, worker, (const float *)points, values, count, error));
    float *row = job->rows + index * CHUNK * job->columns;
    for (size_t i = 0; i < count; i++, row += job->columns) {
        memcpy(row, points[i], sizeof *points);
        if (job->options.gradient)
            memcpy(row + 3, values + results * i, 4 * sizeof *values);
        else
            row[3] = values[i];
    }
    return ZS_OK;
}

static void end(sampler *job)
{
    zs_cover_free(&job->cover);
    zs_surface_destroy(job->surface);
}

// Followed by end(), also on failure.
static zs_status begin(sampler *job, const zs_field *field, const zs_sample_options *options, zs_error *error)
{
    const zs_sample_options defaults = zs_sample_defaults();
    options = options ? options : &defaults;
    *job = (sampler){field,
                     *options,
                     .program = field->value.program,
                     .counts = {options->uniform, options->near, options->surface},
                     .total = options->uniform + options->near + options->surface,
                     .columns = options->gradient ? 7 : 4};
    for (kind k = 0; k < KINDS; k++)
        if (job->counts[k] > ZS_SAMPLES_MAX_COUNT)
            return zs_fail(error, ZS_BAD_INPUT, "%zu samples of one kind are more than the limit, %zu",
                           job->counts[k], ZS_SAMPLES_MAX_COUNT);
    if (!(options->spread >= 0 && isfinite(options->spread)))
        return zs_fail(error, ZS_BAD_INPUT, "the spread is %g, but must be a length", options->spread);

    bool needs_surface = job->total > options->uniform;
    if (options->extent)
        job->extent = *options->extent;
    else if (field->has_bounds && !needs_surface)
        job->extent = (zs_extent){.bounds = field->bounds, .kind = ZS_BOUNDS_GIVEN};
    else
        ZS_TRY(zs_field_extent(field, &job->extent, error));
    if (options->spread > zs_surface_range(&job->extent.bounds))
        return zs_fail(error, ZS_BAD_INPUT, "the spread is %g, but for these bounds the limit is %.3g",
                       options->spread, zs_surface_range(&job->extent.bounds));
    if (options->spread == 0)
        job->options.spread = (float)(zs_box_diagonal(&job->extent.bounds) / 100);
    if (options->gradient)
        ZS_TRY(zs_program_gradient(field->value.program, &job->program, error));
    if (options->true_distance)
        ZS_TRY(zs_distance_prepare(field, &job->extent, &job->extent.bounds, &job->surface, error));
    return needs_surface ? zs_cover_create(field, &job->extent, &job->cover, error) : ZS_OK;
}

// With an output, `rows` holds one batch at a time.
static zs_status run(sampler *job, float *rows, zs_output *output, zs_error *error)
{
    zs_context *context = job->field->context;
    size_t done = 0;
    for (job->kind = 0; job->kind < KINDS; job->kind++)
        for (job->first = 0; job->first < job->counts[job->kind]; job->first += BATCH, done += job->count) {
            job->count = ZS_MIN(job->counts[job->kind] - job->first, (size_t)BATCH);
            job->rows = output ? rows : rows + done * job->columns;
            ZS_TRY(
                zs_pool_poll(zs_context_pool(context), "sampling", (double)done / (double)job->total, error));
            ZS_TRY(zs_context_run(context, NULL, (job->count + CHUNK - 1) / CHUNK, fill_chunk, job, error));
            if (job->surface)
                ZS_TRY(zs_distance_correct(job->surface, job->rows, job->count, job->columns, error));
            if (output)
                ZS_TRY(zs_output_write(output, rows, job->count * job->columns * sizeof *rows, error));
        }
    return ZS_OK;
}

zs_status zs_bake_samples(const zs_field *field, const zs_sample_options *options, float *rows,
                          zs_error *error)
{
    sampler job;
    zs_status status = begin(&job, field, options, error);
    if (status == ZS_OK)
        status = run(&job, rows, NULL, error);
    end(&job);
    return status;
}

static zs_status write_head(zs_output *output, const sampler *job, zs_sample_format format, zs_error *error)
{
    switch (format) {
    case ZS_SAMPLES_NPY: return zs_npy_write(output, NULL, (size_t[]){job->total, job->columns}, 2, error);
    case ZS_SAMPLES_PLY: return zs_ply_begin_samples(output, job->total, job->options.gradient, error);
    }
    return zs_fail(error, ZS_BAD_INPUT, "%d is no format for samples", (int)format);
}

zs_status zs_bake_samples_write(zs_output *output, const zs_field *field, const zs_sample_options *options,
                                zs_sample_format format, zs_error *error)
{
    sampler job;
    float *rows = NULL;
    zs_status status = begin(&job, field, options, error);
    if (status == ZS_OK)
        status = write_head(output, &job, format, error);
    if (status == ZS_OK) {
        rows = calloc(ZS_MIN(job.total, (size_t)BATCH) + 1, job.columns * sizeof *rows);
        status = rows ? run(&job, rows, output, error) : zs_fail_memory(error);
    }
    free(rows);
    end(&job);
    return status;
}

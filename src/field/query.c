// Batched values, gradients and bounds.
#include "base/error.h"
#include "base/memory.h"
#include "field/field.h"
#include "graph/transform.h"

#define SECONDS_PER_OPERATION 1e-11 // on one point, in native code on one thread
#define SECONDS_PER_TRANSFER 2e-9   // of one point to the GPU and back

enum { BATCHES_PER_TASK = 16 };

// The GPU takes the function with its uniforms, so that changing one compiles nothing.
static zs_status run_on_gpu(const zs_field *field, zs_gpu *gpu, bool gradient, zs_gpu_job job,
                            zs_error *error)
{
    zs_graph *graph = zs_graph_create();
    if (!graph)
        return zs_fail_memory(error);
    zs_ref outputs[4];
    (gradient ? zs_graph_call_gradient : zs_graph_call)(graph, field->value.general, NULL, outputs);
    if (field->level != 0)
        outputs[0] = ZS_OP2(graph, SUB, outputs[0], zs_graph_float(graph, field->level));
    zs_function *function;
    ZS_TRY(zs_graph_close(graph, outputs, gradient ? 4 : 1, &function, error));
    job.function = function;
    zs_status status = zs_gpu_run(gpu, &job, error);
    zs_function_destroy(function);
    return status;
}

zs_status zs_field_choose_gpu(const zs_field *field, size_t operations, size_t count, zs_gpu **gpu,
                              zs_error *error)
{
    int threads = zs_pool_size(zs_context_pool(field->context));
    double saved = (double)operations * SECONDS_PER_OPERATION - SECONDS_PER_TRANSFER * threads;
    return zs_context_choose_gpu(field->context, saved * (double)count, operations, gpu, error);
}

static zs_status evaluate(const zs_field *field, bool gradient, const float *points, size_t count,
                          float *results, zs_error *error)
{
    static const char stage[] = "evaluating";
    zs_pool *pool = zs_context_pool(field->context);
    zs_program *program = field->value.program;
    size_t operations = (size_t)zs_program_function(program)->count * (gradient ? 4 : 1);
    zs_gpu *gpu;
    ZS_TRY(zs_field_choose_gpu(field, operations, count, &gpu, error));
    if (gpu) {
        zs_gpu_job job = {.uniforms = field->uniforms,
                          .inputs = points,
                          .input_stride = 3,
                          .outputs = results,
                          .count = count,
                          .source = field->source,
                          .pool = pool,
                          .stage = stage};
        return run_on_gpu(field, gpu, gradient, job, error);
    }
    if (gradient)
        ZS_TRY(zs_program_gradient(program, &program, error));
    return zs_context_run_rows(field->context, stage, program, points, results, count, error);
}

zs_status zs_field_values(const zs_field *field, const float *points, size_t count, float *values,
                          zs_error *error)
{
    return evaluate(field, false, points, count, values, error);
}

zs_status zs_field_gradients(const zs_field *field, const float *points, size_t count, float *results,
                             zs_error *error)
{
    return evaluate(field, true, points, count, results, error);
}

typedef struct ranges_run {
    zs_program *program;
    const zs_box *boxes;
    zs_range *ranges;
    size_t count;
} ranges_run;

static zs_status bound_batch(const ranges_run *run, size_t first, zs_worker *worker, zs_error *error)
{
    size_t count = ZS_MIN(ZS_BATCH, run->count - first);
    zs_boxes batch;
    for (size_t i = 0; i < ZS_BATCH; i++) {
        const zs_box *box = &run->boxes[first + ZS_MIN(i, count - 1)];
        for (int axis = 0; axis < 3; axis++) {
            batch.min[axis][i] = box->min[axis];
            batch.max[axis][i] = box->max[axis];
        }
    }
    zs_verdict verdict;
    ZS_TRY(zs_program_bound(run->program, worker, &batch, ZS_KEEP_NOTHING, &verdict, error));
    for (size_t i = 0; i < count; i++)
        run->ranges[first + i] = (zs_range){verdict.low[i], verdict.high[i], verdict.maybe_nan >> i & 1};
    return ZS_OK;
}

static zs_status bound_share(void *user, size_t index, int thread, zs_worker *worker, zs_error *error)
{
    (void)thread;
    const ranges_run *run = user;
    size_t first = index * BATCHES_PER_TASK * ZS_BATCH,
           end = ZS_MIN(run->count, first + (size_t)BATCHES_PER_TASK * ZS_BATCH);
    for (; first < end; first += ZS_BATCH)
        ZS_TRY(bound_batch(run, first, worker, error));
    return ZS_OK;
}

zs_status zs_field_ranges(const zs_field *field, const zs_box *boxes, size_t count, zs_range *ranges,
                          zs_error *error)
{
    const size_t share = (size_t)BATCHES_PER_TASK * ZS_BATCH;
    ranges_run run = {field->value.program, boxes, ranges, count};
    return zs_context_run(field->context, NULL, (count + share - 1) / share, bound_share, &run, error);
}

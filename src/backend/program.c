// Programs on points: the choice between the interpreter and native code.
#include "backend/worker.h"
#include "base/error.h"
#include "base/memory.h"
#include "graph/transform.h"
#include "source/source.h"

#include <string.h>

enum {
    CHUNK = 256, // points whose columns stay in the first-level cache
    // Compiling costs as much as interpreting this many points, and mapping pages this many operations.
    POINTS_FOR_COMPILING = 12000,
    OPERATIONS_FOR_PAGES = 500000,
};

zs_status zs_program_create(zs_function *function, const zs_source *source, zs_program **program,
                            zs_error *error)
{
    zs_program *made = malloc(sizeof *made);
    if (made)
        *made = (zs_program){.function = function, .source = source, .references = 1};
    if (!made || zs_tape_init(&made->tape, function, error) != ZS_OK) {
        free(made);
        zs_function_destroy(function);
        return zs_fail_memory(error);
    }
    *program = made;
    return ZS_OK;
}

zs_status zs_program_from_graph(zs_graph *graph, const zs_ref *outputs, size_t output_count,
                                const zs_source *source, zs_program **program, zs_error *error)
{
    zs_function *function;
    ZS_TRY(zs_graph_close(graph, outputs, output_count, &function, error));
    return zs_program_create(function, source, program, error);
}

zs_program *zs_program_retain(zs_program *program)
{
    atomic_fetch_add_explicit(&program->references, 1, memory_order_relaxed);
    return program;
}

void zs_program_release(zs_program *program)
{
    if (!program || atomic_fetch_sub(&program->references, 1) != 1)
        return;
    zs_program_release(program->gradient);
    zs_code_destroy(program->code);
    zs_tape_free(&program->tape);
    zs_function_destroy(program->function);
    free(program);
}

const zs_function *zs_program_function(const zs_program *program)
{
    return program->function;
}

const zs_tape *zs_program_tape(const zs_program *program)
{
    return &program->tape;
}

zs_status zs_program_gradient(zs_program *program, zs_program **gradient, zs_error *error)
{
    if (!program->gradient) {
        zs_function *function;
        zs_program *made, *earlier = NULL;
        ZS_TRY(zs_function_differentiate(program->function, &function, error));
        ZS_TRY(zs_program_create(function, program->source, &made, error));
        if (!atomic_compare_exchange_strong(&program->gradient, &earlier, made))
            zs_program_release(made);
    }
    *gradient = program->gradient;
    return ZS_OK;
}

void zs_program_expect(zs_program *program, const zs_worker *worker, size_t count)
{
    if (worker->native == ZS_NATIVE_NEVER ||
        atomic_load_explicit(&program->tried_native, memory_order_relaxed))
        return;
    // Losing a count to another thread only delays the code.
    size_t points = atomic_load_explicit(&program->interpreted, memory_order_relaxed) + count;
    atomic_store_explicit(&program->interpreted, points, memory_order_relaxed);
    bool repays = points >= POINTS_FOR_COMPILING + OPERATIONS_FOR_PAGES / program->function->count;
    if ((repays || worker->native == ZS_NATIVE_ALWAYS) && !atomic_exchange(&program->tried_native, true))
        program->code = zs_code_compile(program->function, worker->simd);
}

// One block that holds `arrays` pointers to as many columns of `length` floats.
static float **reserve_columns(zs_scratch *buffer, size_t arrays, size_t length)
{
    float *columns = zs_scratch_reserve(buffer, arrays * (length * sizeof(float) + sizeof(float *)));
    if (!columns)
        return NULL;
    float **pointers = (float **)(columns + arrays * length);
    for (size_t i = 0; i < arrays; i++)
        pointers[i] = columns + i * length;
    return pointers;
}

static zs_status report(const zs_program *program, uint32_t fault, zs_error *error)
{
    if (fault == ZS_NO_FAULT)
        return ZS_OK;
    zs_location where =
        program->source ? zs_source_locate(program->source, fault) : (zs_location){.file = "field"};
    return zs_fail(error, ZS_BAD_INPUT, "%s:%d: this loop is still running after %d turns", where.file,
                   where.line, ZS_MAX_TURNS);
}

static zs_status run_native(const zs_program *program, const zs_code *code, zs_worker *worker,
                            const float *const *inputs, float *const *outputs, size_t count, zs_error *error)
{
    const zs_function *function = program->function;
    void *scratch = zs_scratch_reserve(&worker->slots, code->scratch_size);
    size_t rest = count & (code->step - 1), whole = count - rest;
    if (!scratch)
        return zs_fail_memory(error);
    if (whole)
        ZS_TRY(report(program, code->run(inputs, outputs, whole, scratch), error));
    if (!rest)
        return ZS_OK;

    float **tail =
        reserve_columns(&worker->tail, (size_t)function->input_count + function->output_count, code->step);
    if (!tail)
        return zs_fail_memory(error);
    for (uint32_t k = 0; k < function->input_count; k++)
        for (size_t i = 0; i < code->step; i++)
            tail[k][i] = inputs[k][whole + ZS_MIN(i, rest - 1)];
    float **results = tail + function->input_count;
    ZS_TRY(report(program, code->run((const float *const *)tail, results, code->step, scratch), error));
    for (uint32_t k = 0; k < function->output_count; k++)
        memcpy(outputs[k] + whole, results[k], rest * sizeof(float));
    return ZS_OK;
}

static const zs_code *code_for(zs_program *program, const zs_worker *worker, size_t count)
{
    zs_program_expect(program, worker, ZS_MAX(count, ZS_BATCH));
    return worker->native == ZS_NATIVE_NEVER ? NULL : program->code;
}

static zs_status run(const zs_program *program, const zs_code *code, zs_worker *worker,
                     const float *const *inputs, float *const *outputs, size_t count, zs_error *error)
{
    if (code)
        return run_native(program, code, worker, inputs, outputs, count, error);
    void *scratch =
        zs_scratch_reserve(&worker->slots, zs_interpreter_scratch(&program->tape, ZS_MAX_BATCHES));
    if (!scratch)
        return zs_fail_memory(error);
    return report(program, worker->interpreter->run(&program->tape, scratch, inputs, outputs, count), error);
}

zs_status zs_program_run(zs_program *program, zs_worker *worker, const float *const *inputs,
                         float *const *outputs, size_t count, zs_error *error)
{
    if (count == 0)
        return ZS_OK;
    const zs_code *code = code_for(program, worker, count);
    for (uint32_t k = 0; code && k < program->function->input_count; k++)
        if (!worker->interpreter->is_tame(inputs[k], count))
            code = NULL;
    return run(program, code, worker, inputs, outputs, count, error);
}

// The next chunk then arrives from memory while this one is computed.
static void prefetch(const float *floats, size_t count)
{
    for (size_t i = 0; i < count; i += ZS_VECTOR_BYTES / sizeof *floats)
        __builtin_prefetch(floats + i, 0, 2);
}

zs_status zs_program_run_rows(zs_program *program, zs_worker *worker, const float *inputs, float *outputs,
                              size_t count, zs_error *error)
{
    // Columns a whole number of pages apart would fight for the same cache sets.
    const size_t width = program->function->output_count, stride = CHUNK + ZS_BATCH;
    float **columns = reserve_columns(&worker->columns, 3 + width, stride);
    if (!columns)
        return zs_fail_memory(error);
    for (size_t first = 0; first < count; first += CHUNK) {
        size_t points = ZS_MIN(CHUNK, count - first);
        bool tame = worker->interpreter->split_points(inputs + 3 * first, columns[0], stride, points);
        prefetch(inputs + 3 * (first + points), 3 * ZS_MIN(CHUNK, count - first - points));
        prefetch(outputs + width * first, width * points);
        const zs_code *code = code_for(program, worker, first ? points : count);
        ZS_TRY(run(program, tame ? code : NULL, worker, (const float *const *)columns, columns + 3, points,
                   error));
        worker->interpreter->join_rows(columns[3], stride, width, outputs + width * first, points);
    }
    return ZS_OK;
}

// Programs on boxes: bounds, and the cache of pruned programs.
#include "backend/worker.h"
#include "base/error.h"
#include "base/memory.h"

#include <string.h>

enum { MAX_CACHED_NODES = 1 << 17, MAX_MARKED_SLOTS = 2048 };

static zs_trace *take_trace(zs_worker *worker, size_t nodes)
{
    if (!worker->spare_traces)
        worker->spare_traces = calloc(1, sizeof(zs_trace));
    zs_trace *trace = worker->spare_traces;
    if (!trace || !zs_scratch_reserve(&trace->buffer, nodes * (sizeof(zs_decision) + sizeof(uint64_t))))
        return NULL;
    worker->spare_traces = trace->next;
    trace->choices = trace->buffer.bytes;
    trace->needed = (uint64_t *)(trace->choices + nodes);
    trace->marked = false;
    return trace;
}

zs_status zs_program_bound(zs_program *program, zs_worker *worker, const zs_boxes *boxes, zs_keep keep,
                           zs_verdict *verdict, zs_error *error)
{
    void *scratch =
        zs_scratch_reserve(&worker->slots, zs_interpreter_scratch(&program->tape, ZS_MAX_BATCHES));
    verdict->program = program;
    verdict->least_gain = 1;
    verdict->trace = scratch && keep != ZS_KEEP_NOTHING ? take_trace(worker, program->function->count) : NULL;
    if (!scratch || (keep != ZS_KEEP_NOTHING && !verdict->trace))
        return zs_fail_memory(error);
    worker->interpreter->bound(&program->tape, scratch, boxes, keep,
                               verdict->trace ? verdict->trace->choices : NULL, verdict);
    return ZS_OK;
}

void zs_verdict_release(zs_verdict *verdict, zs_worker *worker)
{
    if (!verdict->trace)
        return;
    verdict->trace->next = worker->spare_traces;
    worker->spare_traces = verdict->trace;
    verdict->trace = NULL;
}

static bool is_same(const zs_program *cached, const zs_function *pruned, const zs_program *parent)
{
    return cached && cached->source == parent->source && cached->function->table == pruned->table &&
           zs_function_equal(cached->function, pruned) &&
           !memcmp(cached->function->lines, pruned->lines, pruned->count * sizeof *pruned->lines);
}

static zs_status cache_copy(zs_worker *worker, zs_program **entry, const zs_function *pruned,
                            const zs_program *parent, zs_error *error)
{
    zs_function *copy = zs_function_copy(pruned);
    if (!copy)
        return zs_fail_memory(error);
    zs_program *made;
    ZS_TRY(zs_program_create(copy, parent->source, &made, error));

    if (worker->cached_nodes > MAX_CACHED_NODES)
        zs_worker_clear_cache(worker);
    worker->cached_nodes += pruned->count - (*entry ? (size_t)(*entry)->function->count : 0);
    zs_program_release(*entry);
    *entry = made;
    return ZS_OK;
}

static zs_status find_pruned(const zs_verdict *verdict, zs_worker *worker, uint64_t boxes, zs_program **found,
                             zs_error *error)
{
    const zs_function *function = verdict->program->function;
    size_t count = function->count;
    zs_function pruned = {.table = function->table};
    pruned.nodes = zs_scratch_reserve(
        &worker->pruned, count * sizeof(zs_node) + (3 * count + function->output_count) * sizeof(uint32_t));
    if (!pruned.nodes)
        return zs_fail_memory(error);
    pruned.lines = (uint32_t *)(pruned.nodes + count);
    pruned.outputs = pruned.lines + count;
    zs_prune_extract(function, verdict->trace->choices, verdict->trace->needed, boxes,
                     pruned.outputs + function->output_count, &pruned);

    zs_program **entry = &worker->cache[zs_function_hash(&pruned) % ZS_CACHED_PROGRAMS];
    if (!is_same(*entry, &pruned, verdict->program))
        ZS_TRY(cache_copy(worker, entry, &pruned, verdict->program, error));
    *found = *entry;
    return ZS_OK;
}

static void mark(const zs_verdict *verdict, uint64_t together)
{
    zs_trace *trace = verdict->trace;
    if (!trace || (trace->marked && trace->marked_together == together))
        return;
    zs_prune_mark(verdict->program->function, trace->choices, together, trace->needed, trace->sizes);
    trace->marked = true;
    trace->marked_together = together;
}

zs_status zs_verdict_prune(zs_verdict *verdict, zs_worker *worker, uint64_t boxes, zs_program **pruned,
                           zs_error *error)
{
    const zs_trace *trace = verdict->trace;
    mark(verdict, boxes & (boxes - 1) ? boxes : 0);
    zs_program *found = verdict->program;
    const uint32_t size = found->function->count - found->function->constant_count;
    if (trace && boxes && (float)trace->sizes[__builtin_ctzll(boxes)] * verdict->least_gain < (float)size)
        ZS_TRY(find_pruned(verdict, worker, boxes, &found, error));
    *pruned = zs_program_retain(found);
    return ZS_OK;
}

// Native code for the whole may be quicker than interpreting its parts.
static bool marks_repay(const zs_verdict *verdict, uint64_t boxes)
{
    const zs_function *function = verdict->program->function;
    if (!verdict->trace || function->has_loops || verdict->program->tape.slot_count > MAX_MARKED_SLOTS)
        return false;
    mark(verdict, 0);
    size_t marked = 0, whole = 0;
    for (; boxes; boxes &= boxes - 1) {
        marked += verdict->trace->sizes[__builtin_ctzll(boxes)];
        whole += function->count - function->constant_count;
    }
    return marked * 5 < whole * 2;
}

zs_status zs_verdict_run(zs_verdict *verdict, zs_worker *worker, uint64_t boxes, const float *const inputs[3],
                         float *output, zs_error *error)
{
    zs_program *program = verdict->program;
    if (marks_repay(verdict, boxes)) {
        void *scratch =
            zs_scratch_reserve(&worker->slots, zs_interpreter_scratch(&program->tape, ZS_MARKED_BATCHES));
        if (!scratch)
            return zs_fail_memory(error);
        worker->interpreter->run_marked(&program->tape, scratch,
                                        &(zs_marks){verdict->trace->choices, verdict->trace->needed, boxes},
                                        inputs, output);
        return ZS_OK;
    }
    // Boxes that follow one another share a run.
    for (uint64_t rest; boxes; boxes = rest) {
        rest = boxes & (boxes + (boxes & -boxes));
        const size_t first = (size_t)__builtin_ctzll(boxes) * ZS_BATCH,
                     count = (size_t)__builtin_popcountll(boxes ^ rest) * ZS_BATCH;
        ZS_TRY(zs_program_run(program, worker,
                              (const float *[]){inputs[0] + first, inputs[1] + first, inputs[2] + first},
                              (float *[]){output + first}, count, error));
    }
    return ZS_OK;
}

#include "check/trace.h"

#include "base/error.h"

enum { MAX_STEPS = 1 << 21 };

static uint32_t apply(const zs_function *function, const zs_node *node, const uint32_t operands[3])
{
    if (node->op == ZS_OP_LOAD)
        return function->table->words[ZS_MIN(operands[0], function->table->count - 1)];
    return zs_op_fold(node->op, operands[0], operands[1], operands[2]);
}

static void gather(const zs_trace_log *log, const zs_step *step, int lane, uint32_t operands[3])
{
    for (int k = 0; k < 3; k++)
        operands[k] = log->steps.items[step->arg[k]].bits[lane];
}

static bool record(zs_trace_log *log, zs_ref index, const zs_vec3 *points, int lanes)
{
    const zs_node *node = &log->function->nodes[index];
    zs_step step = {.node = index};
    for (int k = 0; k < zs_ops[node->op].arity; k++)
        step.arg[k] = log->latest[node->arg[k]];
    for (int lane = 0; lane < lanes; lane++) {
        if (node->op == ZS_OP_CONST) {
            step.bits[lane] = node->arg[0];
        } else if (node->op == ZS_OP_INPUT) {
            step.bits[lane] = zs_float_bits((float)points[lane].at[node->arg[0]]);
        } else {
            uint32_t operands[3];
            gather(log, &step, lane, operands);
            step.bits[lane] = apply(log->function, node, operands);
        }
    }
    log->latest[index] = (uint32_t)log->steps.count;
    return ZS_PUSH(log->steps, step);
}

static bool holds_in_any(const zs_step *step)
{
    uint32_t any = 0;
    for (int lane = 0; lane < ZS_TRACE_LANES; lane++)
        any |= step->bits[lane];
    return any != 0;
}

zs_status zs_trace_run(zs_trace_log *log, const zs_vec3 *points, int lanes, zs_error *error)
{
    const zs_function *function = log->function;
    log->steps.count = 0;
    log->result = NULL;
    if (!log->latest)
        log->latest = calloc(function->count, sizeof *log->latest);
    if (!log->latest || !ZS_RESERVE(log->steps, function->count))
        return zs_fail_memory(error);

    size_t visits = 0, limit = MAX_STEPS + (size_t)function->count;
    for (zs_ref index = 0; index < function->count; index++) {
        const zs_node *node = &function->nodes[index];
        if (++visits > limit)
            return ZS_OK;
        if (node->op == ZS_OP_PHI || node->op == ZS_OP_COPY || node->op == ZS_OP_EXIT)
            log->latest[index] = log->latest[node->arg[0]];
        else if (node->op == ZS_OP_CARRY)
            log->latest[node->arg[0]] = log->latest[node->arg[1]];
        else if (node->op == ZS_OP_REPEAT)
            index = holds_in_any(&log->steps.items[log->latest[node->arg[0]]]) ? node->arg[1] : index;
        else if (node->op != ZS_OP_LOOP && !record(log, index, points, lanes))
            return zs_fail_memory(error);
    }
    log->result = &log->steps.items[log->latest[function->outputs[0]]];
    return ZS_OK;
}

void zs_trace_free(zs_trace_log *log)
{
    free(log->steps.items);
    free(log->latest);
}

uint32_t zs_trace_what_if(const zs_trace_log *log, const zs_step *step, int changed, int lane)
{
    uint32_t operands[3];
    gather(log, step, 0, operands);
    operands[changed] = log->steps.items[step->arg[changed]].bits[lane];
    return apply(log->function, &log->function->nodes[step->node], operands);
}

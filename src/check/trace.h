// A function run at a few points in step, with every result kept.
#ifndef ZS_CHECK_TRACE_H
#define ZS_CHECK_TRACE_H

#include "base/memory.h"
#include "base/vector.h"
#include "graph/function.h"

#define ZS_TRACE_LANES 4

// One operation, run once. A loop's body makes new steps at each turn.
typedef struct zs_step {
    zs_ref node;
    uint32_t arg[3]; // earlier steps
    uint32_t bits[ZS_TRACE_LANES];
} zs_step;

// Starts with the function set and the rest zero, and serves any number of runs.
typedef struct zs_trace_log {
    const zs_function *function;
    ZS_ARRAY(zs_step) steps;
    uint32_t *latest;      // for each node, the step that holds its value
    const zs_step *result; // NULL where the run was too long to keep
} zs_trace_log;

zs_status zs_trace_run(zs_trace_log *log, const zs_vec3 *points, int lanes, zs_error *error);
void zs_trace_free(zs_trace_log *log);

// What the step would give in lane 0 if operand `changed` alone were as in `lane`.
uint32_t zs_trace_what_if(const zs_trace_log *log, const zs_step *step, int changed, int lane);

#endif

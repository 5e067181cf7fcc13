// Pruned tapes for shaders/interpreter.glsl, and that interpreter's cases.
#ifndef ZS_RENDER_GPU_TAPE_H
#define ZS_RENDER_GPU_TAPE_H

#include "base/memory.h"
#include "tape/tape.h"

typedef struct zs_quad {
    uint32_t words[4];
} zs_quad;

typedef ZS_ARRAY(zs_quad) zs_quads;

// A case for each kind of node in a function, which also serve all that is pruned from it.
typedef struct zs_gpu_cases {
    uint8_t numbers[ZS_OP_CONST][3][2]; // by operation, type and whether it is finite; 0 for none
} zs_gpu_cases;

// The function has arithmetic nodes alone: no loops, and no table.
zs_gpu_cases zs_gpu_cases_of(const zs_function *function);

// Defines ZS_VALUE_CASES, ZS_SLOPE_CASES and ZS_RANGE_CASES, with the GLSL functions that they call.
zs_status zs_gpu_cases_write(const zs_function *function, FILE *stream, zs_error *error);

// Appends the instructions. False when memory runs out.
bool zs_gpu_tape_encode(const zs_tape *tape, const zs_gpu_cases *cases, zs_quads *quads);

#define ZS_GPU_TAPE_SLOTS(tape) ((tape)->slot_count + 3)

#endif

// The wide interpreter: one source (wide.h), built once for each instruction set.
#ifndef ZS_BACKEND_INTERPRETER_H
#define ZS_BACKEND_INTERPRETER_H

#include "backend/program.h"
#include "tape/prune.h"
#include "tape/tape.h"

#define ZS_VECTOR_BYTES 64     // of the widest instruction set
#define ZS_MAX_BATCHES 4       // that share one pass over a tape
#define ZS_MARKED_BATCHES 65   // one for each box, and one that keeps slots out of one another's cache sets
#define ZS_NO_FAULT UINT32_MAX // in place of the line of a loop that passed the cap

// What zs_prune_mark() found, for each of some boxes alone.
typedef struct zs_marks {
    const zs_decision *choices;
    const uint64_t *needed;
    uint64_t boxes;
} zs_marks;

typedef struct zs_interpreter {
    // `scratch` is aligned, with room for ZS_MAX_BATCHES. Returns ZS_NO_FAULT or a line.
    uint32_t (*run)(const zs_tape *tape, void *scratch, const float *const *inputs, float *const *outputs,
                    size_t count);

    // As zs_verdict_run(), for a tape without loops.
    void (*run_marked)(const zs_tape *tape, void *scratch, const zs_marks *marks, const float *const *inputs,
                       float *output);

    // Fills in all of the verdict but its program and trace, and `choices` unless nothing is kept.
    void (*bound)(const zs_tape *tape, void *scratch, const zs_boxes *boxes, zs_keep keep,
                  zs_decision *choices, zs_verdict *verdict);

    bool (*is_tame)(const float *values, size_t count);

    // Between rows and columns `stride` floats apart. Splitting says whether the points are tame.
    // Joining gives every NaN the same bits, and every zero.
    bool (*split_points)(const float *rows, float *columns, size_t stride, size_t count);
    void (*join_rows)(const float *columns, size_t stride, size_t width, float *rows, size_t count);
} zs_interpreter;

extern const zs_interpreter zs_interpreter_baseline, zs_interpreter_avx2, zs_interpreter_avx512;

static inline size_t zs_interpreter_scratch(const zs_tape *tape, size_t batches)
{
    return (size_t)tape->function->constant_count * 3 * ZS_VECTOR_BYTES +
           (size_t)tape->slot_count * batches * ZS_BATCH * sizeof(float);
}

#endif

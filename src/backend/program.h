// A function made ready to run on the CPU. It is interpreted until enough points have passed to repay
// native code; the results are the same bits either way.
#ifndef ZS_BACKEND_PROGRAM_H
#define ZS_BACKEND_PROGRAM_H

#include "graph/graph.h"

// Boxes that one call bounds. Counts of points that are multiples of it run fastest.
#define ZS_BATCH 64

// Threads may share a program.
typedef struct zs_program zs_program;

// One thread's scratch memory and cache of pruned programs.
typedef struct zs_worker zs_worker;

struct zs_source;

// Takes over the function, also on failure. It has no UNIFORM nodes. `source` names the line of a loop that
// passes the cap, and may be NULL.
zs_status zs_program_create(zs_function *function, const struct zs_source *source, zs_program **program,
                            zs_error *error);

// A program for some nodes of a graph. Destroys the graph, which may be NULL for lack of memory.
zs_status zs_program_from_graph(zs_graph *graph, const zs_ref *outputs, size_t output_count,
                                const struct zs_source *source, zs_program **program, zs_error *error);

zs_program *zs_program_retain(zs_program *program);
void zs_program_release(zs_program *program);

const zs_function *zs_program_function(const zs_program *program);

const struct zs_tape *zs_program_tape(const zs_program *program);

// Says that `count` points are coming, so that native code is made before the first of them.
void zs_program_expect(zs_program *program, const zs_worker *worker, size_t count);

// The program with four outputs: value and derivatives. Made once, and owned by `program`.
zs_status zs_program_gradient(zs_program *program, zs_program **gradient, zs_error *error);

// One array of `count` floats for each input and output; no alignment or padding is needed.
zs_status zs_program_run(zs_program *program, zs_worker *worker, const float *const *inputs,
                         float *const *outputs, size_t count, zs_error *error);

// The same on rows: `inputs` holds x, y, z for each point, and `outputs` all of each point's results.
// Each NaN and each zero comes out positive, so the bits are the same however the program ran.
zs_status zs_program_run_rows(zs_program *program, zs_worker *worker, const float *inputs, float *outputs,
                              size_t count, zs_error *error);

typedef struct zs_boxes {
    _Alignas(64) float min[3][ZS_BATCH], max[3][ZS_BATCH];
} zs_boxes;

// What pruning preserves within a box.
typedef enum zs_keep {
    ZS_KEEP_NOTHING, // no pruning follows
    ZS_KEEP_VALUE,   // every bit but the sign of a zero
    ZS_KEEP_SIGN,    // the sign everywhere, and the value and gradient next to a zero
} zs_keep;

// Bounds on a program's first output. Bit i of each mask is box i.
typedef struct zs_verdict {
    _Alignas(64) float low[ZS_BATCH], high[ZS_BATCH]; // of the values that are not NaN
    uint64_t maybe_nan;
    uint64_t inside;  // below zero throughout
    uint64_t outside; // nowhere below zero

    // Pruning happens only where it makes the program more than this many times shorter. It begins as 1;
    // raise it where too little work follows to repay a new program.
    float least_gain;

    zs_program *program;
    struct zs_trace *trace;
} zs_verdict;

// Bounds all ZS_BATCH boxes at once. Unless `keep` is ZS_KEEP_NOTHING, a success is followed by
// zs_verdict_release().
zs_status zs_program_bound(zs_program *program, zs_worker *worker, const zs_boxes *boxes, zs_keep keep,
                           zs_verdict *verdict, zs_error *error);

// A shorter program that serves in all the boxes of a mask. The caller releases it.
zs_status zs_verdict_prune(zs_verdict *verdict, zs_worker *worker, uint64_t boxes, zs_program **pruned,
                           zs_error *error);

// The first output at ZS_BATCH points in each box of a mask, as a program pruned to that box would give it,
// but without the cost of making one. The arrays have a batch for every box; those of other boxes are not
// touched.
zs_status zs_verdict_run(zs_verdict *verdict, zs_worker *worker, uint64_t boxes, const float *const inputs[3],
                         float *output, zs_error *error);

void zs_verdict_release(zs_verdict *verdict, zs_worker *worker);

#endif

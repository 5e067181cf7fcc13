// What is known of one chunk before it is split. Each of its 64 bricks is in one of three states:
// - bounds decide its sign;
// - bounds on the gradient, or affine ones, show one gently curved sheet, which a few samples describe;
// - neither, and it is sampled at the tolerance wherever bounds leave a block undecided.
#ifndef ZS_MESH_EVIDENCE_H
#define ZS_MESH_EVIDENCE_H

#include "mesh/seeds.h"
#include "mesh/slopes.h"

// Bricks in a chunk, blocks in a brick and samples in a block are numbered x + 4y + 16z.
typedef struct zs_evidence {
    zs_program *region; // serves in the chunk and around it; the caller sets it
    zs_derived_cache slope_programs, affine_programs;
    zs_cell chunk;
    uint64_t smooth, sampled, inside; // bricks
    uint64_t unsloped;                // the smooth ones that are known from no bounds on slopes
    zs_slopes slopes;
    float spreads[ZS_BATCH];            // of the slopes in each steady brick
    uint64_t open[ZS_BATCH];            // for each sampled brick, the blocks that bounds left undecided
    uint64_t signs[ZS_BATCH][ZS_BATCH]; // for each of its blocks, the samples that are inside
} zs_evidence;

void zs_evidence_free(zs_evidence *evidence);

// Of the parts of a region that intervals have left undecided, those that affine bounds do not decide either.
uint64_t zs_evidence_narrow(zs_sensor *sensor, zs_evidence *evidence, zs_cell region, uint64_t undecided);

void zs_evidence_gather(zs_sensor *sensor, zs_cell chunk, zs_evidence *evidence, zs_seeds *seeds);

// What the evidence asks of a cell in the chunk.
typedef enum zs_need {
    ZS_NEED_NOTHING,
    ZS_NEED_TEST,
    ZS_NEED_SAMPLES, // it holds one sheet, but those of its children are needed to describe it
    ZS_NEED_SPLIT,
} zs_need;

zs_need zs_evidence_need(const zs_evidence *evidence, zs_cell cell);

// Whether the cell has samples, and no part that only a few of them describe.
bool zs_evidence_is_dense(const zs_evidence *evidence, zs_cell cell);

// The space between two planes, in lattice steps from a cell's origin. The solid is below `low`.
typedef struct zs_slab {
    float normal[3], low, high;
} zs_slab;

// One slab, or the two of a wedge.
typedef struct zs_sheet {
    zs_slab slabs[2];
    int count;
    bool convex;
} zs_sheet;

// Whether every known sign in the cell is what the sheet says.
bool zs_evidence_agrees(const zs_evidence *evidence, zs_cell cell, const zs_sheet *sheet);

#endif

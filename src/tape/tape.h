// A function with a slot for each value, in the form that the CPU back ends run.
#ifndef ZS_TAPE_TAPE_H
#define ZS_TAPE_TAPE_H

#include "graph/function.h"

// What may change in a node with no effect on the outputs.
enum {
    ZS_FREE_SIZE = 1,      // all but its sign, where only the sign of a single output matters
    ZS_FREE_ZERO_SIGN = 2, // the sign of a zero, but for the same change in an output
};

typedef struct zs_tape {
    const zs_function *function;
    uint32_t *slots; // for each node but the constants; a node never shares one with its operands
    uint8_t *freedoms;
    uint32_t slot_count;
} zs_tape;

// The function outlives the tape.
zs_status zs_tape_init(zs_tape *tape, const zs_function *function, zs_error *error);
void zs_tape_free(zs_tape *tape);

#endif

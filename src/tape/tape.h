// A function with a slot for each value, in the form that the CPU back ends run.
#ifndef ZS_TAPE_TAPE_H
#define ZS_TAPE_TAPE_H

#include "graph/function.h"

typedef struct zs_tape {
    const zs_function *function;
    uint32_t *slots; // for each node but the constants; a node never shares one with its operands
    bool *sign_only; // the first output's sign depends on nothing of this node but its sign
    uint32_t slot_count;
} zs_tape;

// The function outlives the tape.
zs_status zs_tape_init(zs_tape *tape, const zs_function *function, zs_error *error);
void zs_tape_free(zs_tape *tape);

#endif

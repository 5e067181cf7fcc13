// Symbolic execution: a module's functions run on graph nodes in place of numbers.
//
// Every variable is a run of scalar cells. A state holds the cells for the points that took one path through
// the branches; where paths meet again, their states merge through selects. No call fails by itself: `status`
// is set, and the rest unwinds.
#ifndef ZS_SOURCE_MACHINE_H
#define ZS_SOURCE_MACHINE_H

#include "source/spirv.h"

typedef struct zs_state {
    ZS_ARRAY(zs_ref) cells; // the globals, then a frame for each call in progress
    uint32_t path;
    struct zs_state *next;       // in a list of waiting or spare states
    struct zs_state *next_owned; // in the machine's list of them all
} zs_state;

// The points of its parent for which `condition` holds.
typedef struct zs_path {
    uint32_t parent, depth;
    zs_ref condition;
    uint32_t line;     // of the branch
    uint32_t sibling;  // the other side of the branch, or 0
    uint32_t children; // that still hold a state
    bool leaked;       // some of its points have merged with points outside it
    bool absolute;     // `condition` implies those of its ancestors
} zs_path;

typedef struct zs_call {
    uint32_t routine;
    const uint32_t *site; // the OpFunctionCall
    zs_ref *arguments;    // flat; changes reach the function, or its `out` parameters
    zs_ref *results;
} zs_call;

typedef enum zs_read_kind { ZS_READ_SAMPLE, ZS_READ_FETCH, ZS_READ_SIZE } zs_read_kind;

typedef struct zs_texture_read {
    zs_read_kind kind;
    uint32_t channel;
    zs_ref at[3], offset[3];
    zs_ref level;           // a float for a sample, otherwise an integer
    const zs_ref *steps[2]; // textureGrad's derivatives, or NULL
} zs_texture_read;

// What earlier visits to a loop have shown.
typedef struct zs_loop_memory {
    bool rolled;    // unrolling it has failed
    uint8_t *roles; // of its cells, when it was last rolled; see loop.c
    size_t cell_count;
    uint64_t nest; // the outermost rolled loop of that visit
} zs_loop_memory;

typedef struct zs_machine zs_machine;

// What a caller adds to plain execution. All of it may be zero.
typedef struct zs_machine_host {
    void *user;
    bool lines; // nodes get the module's lines; where that is 0, the line of the call
    // Sees each call first. True where it has filled in the results itself.
    bool (*intercept)(zs_machine *machine, const zs_call *call);
    void (*read_texture)(zs_machine *machine, const zs_texture_read *read, zs_ref results[4]);
    // A flag for each uniform word. Where such words alone decide whether a loop goes on, their flags are
    // set and the run ends with ZS_CANCELLED, to start again with constants in their place.
    bool *pinned;
    bool may_discard; // `discard` then acts as `return`
    uint64_t step_limit;
} zs_machine_host;

struct zs_machine {
    const zs_module *module;
    zs_graph *graph;
    zs_machine_host host;

    zs_status status;
    const char *problem; // for ZS_BAD_INPUT
    uint32_t problem_line;

    zs_state *state;       // the one that runs; NULL between blocks
    zs_state **waiting;    // for each block
    zs_state *returned;    // from the current function or loop
    uint32_t frame;        // the current function's first cell
    uint64_t activation;   // tells its present call from all others
    uint32_t depth;        // calls and loops in progress
    uint32_t open_loops;   // those among them that are not being unrolled
    uint64_t nest;         // counts the outermost of those
    zs_loop_memory *loops; // for each block
    zs_ref *values;
    ZS_ARRAY(zs_path) paths;
    zs_state *spare, *owned;
    size_t cell_capacity; // of all states
    uint64_t steps;
    uint32_t first_node;
    ZS_ARRAY(uint8_t) origins; // for each node looked at so far, the kinds of leaf that it depends on
    ZS_ARRAY(struct zs_constant_table) tables;
};

// machine.c

// Leaves the machine with a state whose globals are zero, or their constant initialisers. It needs
// zs_machine_free() whatever the status.
void zs_machine_start(zs_machine *machine, const zs_module *module, zs_graph *graph, zs_machine_host host);
void zs_machine_free(zs_machine *machine);

// Runs a routine on the current state. `arguments` is flat, and takes the parameters' last values.
void zs_machine_call(zs_machine *machine, uint32_t index, zs_ref *arguments, zs_ref *results);

// After a run that was cut short: goes on from these globals, outside all functions.
void zs_machine_resume(zs_machine *machine, const zs_ref *globals);

void zs_machine_stop(zs_machine *machine, zs_status status);

// Stops with ZS_BAD_INPUT at the current line. `problem` is a literal.
void zs_machine_refuse(zs_machine *machine, const char *problem);

// Runs the current state through one block, and then each state that waits at a later one before `end`.
void zs_machine_run(zs_machine *machine, uint32_t block, uint32_t end);

static inline zs_ref *zs_value(const zs_machine *machine, uint32_t id)
{
    return machine->values + machine->module->ids[id].slot;
}

static inline uint32_t zs_size(const zs_machine *machine, uint32_t id)
{
    return machine->module->ids[id].size;
}

// state.c

// NULL when the machine has stopped. A copy shares the path of its original.
zs_state *zs_state_create(zs_machine *machine, size_t cell_count);
zs_state *zs_state_copy(zs_machine *machine, const zs_state *state);
bool zs_state_resize(zs_machine *machine, zs_state *state, size_t cell_count);

// Releases a state and those that follow it.
void zs_state_release(zs_machine *machine, zs_state *list);
void zs_state_wait(const zs_machine *machine, zs_state **list, zs_state *state);

// Takes the points for which `condition` holds out of `*state`. Either side is NULL where it is empty.
zs_state *zs_state_split(zs_machine *machine, zs_state **state, zs_ref condition);

// Empties the list into one state, or NULL.
zs_state *zs_state_merge(zs_machine *machine, zs_state **list);

// A new path, or `parent` when memory runs out.
uint32_t zs_path_add(zs_machine *machine, uint32_t parent, zs_ref condition);

// Whether a point of `ancestor` is on the path.
zs_ref zs_path_condition(zs_machine *machine, uint32_t path, uint32_t ancestor);

// loop.c

// Runs the current state through the loop, and leaves states waiting at its merge block or returned.
void zs_machine_loop(zs_machine *machine, uint32_t header);

// access.c

typedef struct zs_constant_table {
    uint64_t hash;
    zs_lookup lookup;
} zs_constant_table;

void zs_fill_zeros(zs_machine *machine, uint32_t type, zs_ref *scalars);
zs_pointer zs_pointer_get(const zs_machine *machine, uint32_t id);
void zs_pointer_set(zs_machine *machine, uint32_t id, const zs_pointer *pointer);
void zs_pointer_store(zs_machine *machine, const zs_pointer *pointer, const zs_ref *scalars, uint32_t count);

// Each of these runs one instruction, and is false where it is not of its kind.
bool zs_run_access(zs_machine *machine, const uint32_t *words);     // access.c
bool zs_run_arithmetic(zs_machine *machine, const uint32_t *words); // arithmetic.c
bool zs_run_built_in(zs_machine *machine, const uint32_t *words);   // built_ins.c
bool zs_run_image(zs_machine *machine, const uint32_t *words);      // image.c

#endif

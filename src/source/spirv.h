// The inside of a module: what each id is, and where its scalars lie while it runs.
#ifndef ZS_SOURCE_SPIRV_H
#define ZS_SOURCE_SPIRV_H

#include "base/memory.h"
#include "source/module.h"

#include <spirv/unified1/spirv.h>
#include <string.h>

#define ZS_SPIRV_HEADER_WORDS 5
#define ZS_SPIRV_BOUND_WORD 3 // in the header: one past the highest id
#define ZS_NO_ROUTINE UINT32_MAX

// A pointer is a cell, moved on by the indices that are not constant.
typedef struct zs_pointer {
    uint32_t cell, index_count;
    struct zs_index {
        zs_ref index;
        uint32_t stride, count;
    } indices[4];
} zs_pointer;

typedef struct zs_definition {
    const uint32_t *words; // the instruction that defines it
    const char *name;      // or NULL
    uint32_t type;
    uint32_t size; // the scalars of a type, or of a value's type
    // A value's place among the machine's values; a type's among `scalars`; a label's block; a function's
    // routine.
    uint32_t slot;
    uint32_t cell; // of a variable or an OpPhi: within its frame, or among the globals
    bool is_loaded;
} zs_definition;

typedef struct zs_spirv_block {
    const uint32_t *label;
    uint32_t line;
    uint32_t merge; // for a loop's header, the block after the loop; otherwise 0
    uint32_t loop_line;
    bool dont_unroll;
} zs_spirv_block;

// A function. Its blocks are in structured order, so a loop's lie between its header and its merge block.
typedef struct zs_routine {
    const uint32_t *words, *end;
    const char *name; // not terminated
    int name_length;
    uint32_t result_type, result_size;
    uint32_t first_parameter, parameter_count, argument_size;
    uint32_t first_block, end_block;
    uint32_t frame_size; // a flag for loops, the result, then variables
} zs_routine;

typedef struct zs_spirv_parameter {
    uint32_t id;
    uint32_t type, size; // behind the pointer, if it is one
    bool by_pointer;
} zs_spirv_parameter;

struct zs_module {
    const uint32_t *first, *functions, *end; // instructions; types, constants and globals come first
    zs_definition *ids;
    uint32_t id_count;
    ZS_ARRAY(uint8_t) scalars; // zs_scalar
    ZS_ARRAY(zs_spirv_block) blocks;
    ZS_ARRAY(zs_routine) routines;
    ZS_ARRAY(zs_spirv_parameter) parameters;
    uint32_t value_count, global_count;
};

static inline SpvOp zs_opcode(const uint32_t *words)
{
    return (SpvOp)(words[0] & SpvOpCodeMask);
}

static inline uint32_t zs_word_count(const uint32_t *words)
{
    return words[0] >> SpvWordCountShift;
}

static inline void zs_set_opcode(uint32_t *words, SpvOp opcode)
{
    words[0] = zs_word_count(words) << SpvWordCountShift | opcode;
}

// From `first` up to `end`.
#define ZS_EACH_INSTRUCTION(at, first, end)                                                                  \
    for (const uint32_t *(at) = (first); (at) < (end); (at) += zs_word_count(at))

static inline bool zs_is_named(const zs_routine *routine, const char *name)
{
    return (size_t)routine->name_length == strlen(name) && !strncmp(routine->name, name, strlen(name));
}

static inline const zs_spirv_parameter *zs_parameters(const zs_module *module, const zs_routine *routine)
{
    return module->parameters.items + routine->first_parameter;
}

static inline zs_scalar zs_type_scalar(const zs_module *module, uint32_t type, uint32_t index)
{
    return module->scalars.items[module->ids[type].slot + index];
}

static inline zs_type zs_scalar_type(zs_scalar scalar)
{
    return scalar == ZS_SCALAR_FLOAT ? ZS_FLOAT : scalar == ZS_SCALAR_BOOL ? ZS_BOOL : ZS_INT;
}

static inline uint32_t zs_pointee(const zs_module *module, uint32_t pointer)
{
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): glslang defines each type before its use
    return module->ids[module->ids[pointer].type].words[3];
}

static inline bool zs_is_float_vector(const zs_module *module, uint32_t type, uint32_t size)
{
    return zs_opcode(module->ids[type].words) == SpvOpTypeVector && module->ids[type].size == size &&
           zs_type_scalar(module, type, 0) == ZS_SCALAR_FLOAT;
}

// Moves `type` to its member, column or element. Returns the scalars that stand before that.
uint32_t zs_type_descend(const zs_module *module, uint32_t *type, uint32_t index);

// The members, columns or elements of a type; 0 for a scalar or an array of no set length.
uint32_t zs_type_length(const zs_module *module, uint32_t type);

// A member's name, or "".
const char *zs_member_name(const zs_module *module, uint32_t type, uint32_t member);

// The first routine of this name, or ZS_NO_ROUTINE.
uint32_t zs_module_routine(const zs_module *module, const char *name);

// The id of the global variable of this name, or 0.
uint32_t zs_module_global(const zs_module *module, const char *name);

#endif

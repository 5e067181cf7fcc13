// A function as source text that needs nothing of this library.
#ifndef ZS_BACKEND_TEXT_H
#define ZS_BACKEND_TEXT_H

#include "graph/function.h"

typedef enum zs_dialect {
    // C99 that is also C++, after <math.h>, <stdint.h> and <string.h>. Where the compiler fuses nothing by
    // itself, it gives the CPU back ends' bits.
    ZS_DIALECT_C,
    // GLSL ES 3.00, with the built-in sin, cos, exp2, log2 and atan.
    ZS_DIALECT_GLSL,
} zs_dialect;

// Which helpers a file has so far. Starts zeroed.
typedef struct zs_text_helpers {
    bool written[256]; // by operation
} zs_text_helpers;

// What surrounds the body. Every name that the body declares is `t` or `turns`, then digits.
typedef struct zs_text_frame {
    zs_dialect dialect;
    const char *prefix;    // not empty; starts the names of the helpers and the table
    const char *signature; // such as "float map(vec3 p)"
    // An expression for each input and each uniform word that the function reads, such as "p.x" or "radius".
    // A word that is read as an integer or a bool may be of any integer or bool type.
    const char *const *inputs, *const *uniforms;
    // Where each output goes, such as "result[1]"; or NULL, to return the first.
    const char *const *outputs;
    const char *first_lines, *last_lines; // whole lines of the body; or NULL
    // Lets functions with one prefix share their helpers, and their table if they have one; or NULL.
    zs_text_helpers *helpers;
    // For the renderer's shader, which defines what is then used: `zsTable` in place of the function's table,
    // and `zsLoopFault(line, turns)`, which sets `zsStopped`, after a loop that did not end by itself.
    bool hosted;
    // For the same: sums, products and sines round as on the CPU. It defines `zsFma`, which rounds once.
    bool exact;
} zs_text_frame;

// Writes the helpers that the function needs, its table, and its definition. A loop ends after ZS_MAX_TURNS.
// The caller checks the stream for errors.
zs_status zs_function_write(const zs_function *function, const zs_text_frame *frame, FILE *stream,
                            zs_error *error);

#endif

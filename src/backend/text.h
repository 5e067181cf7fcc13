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

// What surrounds the body. Every name that the body declares is `t` or `turns`, then digits.
typedef struct zs_text_frame {
    zs_dialect dialect;
    const char *prefix;    // not empty; starts the helpers' names, so each function in a file has its own
    const char *signature; // such as "float map(vec3 p)"
    // An expression for each input and each uniform word that the function reads, such as "p.x" or "radius".
    // A word that is read as an integer or a bool may be of any integer or bool type.
    const char *const *inputs, *const *uniforms;
    // Where each output goes, such as "result[1]"; or NULL, to return the first.
    const char *const *outputs;
} zs_text_frame;

// Writes the helpers that the function needs, its table, and its definition. A loop ends after ZS_MAX_TURNS.
// The caller checks the stream for errors.
zs_status zs_function_write(const zs_function *function, const zs_text_frame *frame, FILE *stream,
                            zs_error *error);

#endif

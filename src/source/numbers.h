// glslang searches all earlier constants for each new number or vector, so a generated source of 100,000
// numbers would take half a minute. There each literal is written as a uniform with its bits in its name, and
// each read of one becomes a constant again in the SPIR-V.
#ifndef ZS_SOURCE_NUMBERS_H
#define ZS_SOURCE_NUMBERS_H

#include "source/compiler.h"
#include "source/unit.h"

#include <stdio.h>

// Where the unit has many literals, sets `hidden` on those that need not be constant and on each
// `const` that would need them to be, and returns true. A hidden `const` is left out.
bool zs_numbers_hide(zs_unit *unit);

// Writes the uniforms, on one line.
void zs_numbers_declare(const zs_unit *unit, FILE *stream);

void zs_number_write(const zs_word *literal, FILE *stream);

// Only the machine can run the words afterwards, since the constants stand in functions.
zs_status zs_numbers_restore(zs_spirv *spirv, zs_error *error);

#endif

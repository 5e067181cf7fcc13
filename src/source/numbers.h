// glslang searches all earlier constants for each new one, so a generated source of 100,000 numbers would
// take half a minute. There each literal is written as a call on its four bytes, and the calls become
// constants again in the SPIR-V.
#ifndef ZS_SOURCE_NUMBERS_H
#define ZS_SOURCE_NUMBERS_H

#include "source/spirv.h"
#include "source/unit.h"

#include <stdio.h>

// What the calls need before them.
extern const char zs_number_functions[];

// Where the unit has many different literals, sets `hidden` on those that need not be constant and on each
// `const` that would need them to be, and returns true. A hidden `const` is left out.
bool zs_numbers_hide(zs_unit *unit);

void zs_number_write(const zs_token *token, FILE *stream);

// Changes the module's words. Only the machine can run them then, since the constants stand in functions.
void zs_numbers_restore(zs_module *module);

#endif

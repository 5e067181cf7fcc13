// Compiles exported C as its users would.
#ifndef ZS_TESTS_EXPORT_COMPILE_H
#define ZS_TESTS_EXPORT_COMPILE_H

#include "support/support.h"

// Fails the test on any warning, as C99 or as C++. Then loads the file as a library, for find_symbol().
void *compile_strictly(const char *path, const char *optimization);

// `pointer` is the address of a function pointer.
void find_symbol(void *library, const char *name, void *pointer);

#endif

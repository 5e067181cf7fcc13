// What the fuzzers share. Each holds its input to a property, beyond the sanitizers' checks.
#ifndef ZS_TESTS_FUZZ_H
#define ZS_TESTS_FUZZ_H

#include <stdio.h>
#include <stdlib.h>
#include <zeroset/field.h>

#define require(condition)                                                                                   \
    ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition), abort()))

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

// A failure is ZS_BAD_INPUT, and has a message. `error` started empty.
bool accepted(zs_status status, const zs_error *error);

// If the text compiles: machine code and the interpreter give the same bits, and ranges hold the values.
// Returns the compiler's status.
zs_status try_field(const char *text, size_t size, zs_error *error);

// Reading a file of points in small batches and in one gives the same outcome. Returns its hash.
uint64_t try_points(const char *lead, const uint8_t *bytes, size_t size);

#endif

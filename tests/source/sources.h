// What the front end's tests share.
#ifndef ZS_TESTS_SOURCES_H
#define ZS_TESTS_SOURCES_H

#include "graph/function.h"
#include "support/support.h"

#include <stdio.h>

// The value at (1, 2, 3) of an expression, or of the source's own field where that is NULL.
float value_of(const char *text, const char *expression);

// Compiling must fail as bad input, with `part` in the message.
#define assert_refused(text, expression, part) assert_contains(refusal(text, expression), part)

// The message, which lasts until the next call.
const char *refusal(const char *text, const char *expression);

zs_field *compile_with(const char *text, const zs_field_options *options);
const char *refusal_with(const char *text, const zs_field_options *options);

// The field as the source gives it, with its uniforms still free.
const zs_function *function_of(const zs_field *field);

size_t count_operations(const zs_field *field, zs_op op);

// `start`, `count` copies of `middle`, then `end`. In a copy, @ is its number and $ the next. The caller
// frees it.
char *repeated(const char *start, const char *middle, int count, const char *end);

#endif

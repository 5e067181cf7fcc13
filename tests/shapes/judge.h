// A judge of labels that shares nothing with zs_check(): it uses values alone, and brute force.
#ifndef ZS_TESTS_SHAPES_JUDGE_H
#define ZS_TESTS_SHAPES_JUDGE_H

#include "shapes/example.h"

// Why the field has no right to the shape's label, or NULL if no clear reason was found.
const char *judge_label(const zs_shape *shape, const zs_field *field);

#endif

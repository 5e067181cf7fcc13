// The examples of the shape library, compiled, with parameters to vary.
#ifndef ZS_TESTS_SHAPES_EXAMPLE_H
#define ZS_TESTS_SHAPES_EXAMPLE_H

#include "support/support.h"

#include <zeroset/catalog.h>

#define EXAMPLE_MAX_SCALARS (4 * ZS_SHAPE_MAX_PARAMETERS)

// Every example that ends lies within this of the origin along each axis.
#define EXAMPLE_REACH 2.f

typedef enum example_choice {
    EXAMPLE_SHOWN,   // as in the comment
    EXAMPLE_RANDOM,  // anywhere in the ranges
    EXAMPLE_EXTREME, // each scalar at either end of its range, at zero or at random
    EXAMPLE_LEAST,   // all at the low end
    EXAMPLE_ZERO,    // all zero, in the ranges or not
} example_choice;

typedef struct example {
    const zs_shape *shape;
    zs_field *field;
    double scalars[EXAMPLE_MAX_SCALARS];
    char title[512]; // the name and the parameters, for messages
} example;

// Lasts as long as the program.
const zs_catalog *shared_catalog(void);

// Runs a cmocka test for each shape of the library. Its state is that shape's `example`.
int run_on_examples(CMUnitTestFunction test);

// Whether ZEROSET_THOROUGH is set, for a run of minutes in place of seconds.
bool example_thorough(void);

// Its own for each shape, and for each value of ZEROSET_THOROUGH.
uint64_t example_seed(const example *e);

#define EXAMPLE_SEAM "it has a seam"

// What zs_check() holds against a field that has the shape's label, or NULL.
const char *example_breach(const zs_shape *shape, const zs_field *field, float effort);

void example_choose(example *e, example_choice choice, uint64_t *random);

// Gives the example's present parameters to another field of its scene.
void example_apply(const example *e, zs_field *field);

// Points around an example, many of them on its planes of symmetry, where folds and special cases lie.
void example_points(float *points, size_t count, uint64_t *random);

#endif

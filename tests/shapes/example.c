#include "shapes/example.h"

#include "base/memory.h"
#include "base/vector.h"

#include <stdio.h>
#include <zeroset/check.h>

const zs_catalog *shared_catalog(void)
{
    static zs_catalog *catalog;
    zs_error error;
    if (!catalog)
        assert_ok(zs_catalog_create(&catalog, &error));
    return catalog;
}

static int compile_example(void **state)
{
    example *e = *state;
    e->field = compile_field(e->shape->scene, e->shape->example);
    return 0;
}

static int destroy_example(void **state)
{
    zs_field_destroy(((example *)*state)->field);
    return 0;
}

int run_on_examples(CMUnitTestFunction test)
{
    const zs_catalog *catalog = shared_catalog();
    example *examples = calloc(catalog->count, sizeof *examples);
    struct CMUnitTest *tests = calloc(catalog->count, sizeof *tests);
    assert_true(examples && tests);
    for (size_t i = 0; i < catalog->count; i++) {
        examples[i].shape = &catalog->shapes[i];
        tests[i] = (struct CMUnitTest){catalog->shapes[i].unique_name, test, compile_example, destroy_example,
                                       &examples[i]};
    }
    int failures = _cmocka_run_group_tests("examples", tests, catalog->count, NULL, NULL);
    free(tests);
    free(examples);
    return failures;
}

bool example_thorough(void)
{
    return getenv("ZEROSET_THOROUGH") != NULL;
}

uint64_t example_seed(const example *e)
{
    const char *run = getenv("ZEROSET_THOROUGH"), *name = e->shape->unique_name;
    return zs_hash(name, strlen(name), run ? strtoull(run, NULL, 10) : 0);
}

const char *example_breach(const zs_shape *shape, const zs_field *field, float effort)
{
    zs_check_options options = zs_check_defaults();
    options.effort = effort;
    zs_check_report report;
    zs_error error;
    if (zs_check(field, &options, &report, &error) != ZS_OK) {
        assert_contains(error.message, "no surface");
        return "it has no surface";
    }
    if (report.nan.found || report.infinity.found)
        return "it is not finite";
    if (report.jump_count > 0)
        return "it jumps";
    if (report.faulty && !shape->slope)
        return "it overestimates";
    if (shape->exact_outside && report.outside.grade != ZS_GRADE_EXACT)
        return "it is not exact outside";
    if (shape->exact_inside && report.inside.grade != ZS_GRADE_EXACT)
        return "it is not exact inside";
    return report.seam.size > 0 ? EXAMPLE_SEAM : NULL;
}

static double choose_scalar(const zs_shape_parameter *parameter, size_t index, example_choice choice,
                            uint64_t *random)
{
    double any = zs_random_between(random, parameter->min, parameter->max);
    double extremes[] = {parameter->min, parameter->max, fmax(parameter->min, 0), any};
    switch (choice) {
    case EXAMPLE_SHOWN: return parameter->values[index];
    case EXAMPLE_RANDOM: return any;
    case EXAMPLE_EXTREME: return extremes[zs_random_bits(random) % 4];
    case EXAMPLE_LEAST: return parameter->min;
    case EXAMPLE_ZERO: break;
    }
    return 0;
}

void example_choose(example *e, example_choice choice, uint64_t *random)
{
    FILE *title = fmemopen(e->title, sizeof e->title, "w");
    assert_non_null(title);
    fputs(e->shape->example, title);
    double *scalar = e->scalars;
    for (size_t i = 0; i < e->shape->parameter_count; i++) {
        const zs_shape_parameter *parameter = &e->shape->parameters[i];
        fprintf(title, " %s=", parameter->name);
        for (size_t j = 0; j < parameter->count; j++, scalar++) {
            double chosen = choose_scalar(parameter, j, choice, random);
            *scalar = parameter->whole ? round(chosen) : (float)chosen;
            fprintf(title, "%s%.9g", j ? "," : "", *scalar);
        }
    }
    fclose(title);
    example_apply(e, e->field);
}

void example_apply(const example *e, zs_field *field)
{
    zs_error error;
    const double *scalar = e->scalars;
    for (size_t i = 0; i < e->shape->parameter_count; i++) {
        const zs_shape_parameter *parameter = &e->shape->parameters[i];
        assert_ok(zs_field_set_uniform(field, parameter->name, scalar, parameter->count, &error));
        scalar += parameter->count;
    }
}

void example_points(float *points, size_t count, uint64_t *random)
{
    for (size_t i = 0; i < 3 * count; i++) {
        double reach = i / 3 % 2 ? EXAMPLE_REACH : EXAMPLE_REACH / 3;
        uint64_t kind = zs_random_bits(random) % 12;
        if (i < 3 || kind < 2)
            points[i] = 0;
        else
            points[i] = kind == 2 ? points[i - 1] : (float)zs_random_between(random, -reach, reach);
    }
}

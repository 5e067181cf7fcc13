#include "field/field.h"
#include "field/region.h"
#include "support/support.h"

#include <stdatomic.h>

typedef struct census {
    zs_lattice lattice;
    atomic_long inside, sampled;
} census;

// The points that a cell owns: those on its lower faces.
static long owned(const zs_lattice *lattice, zs_cell cell, int axis)
{
    long room = lattice->size[axis] - cell.origin[axis];
    return lattice->size[axis] == 0 ? 1 : room < cell.size ? room : cell.size;
}

static uint64_t count_decided(void *user, int thread, const zs_block *block)
{
    (void)thread;
    census *c = user;
    for (int child = 0; child < ZS_BATCH; child++) {
        zs_cell cell = zs_block_child(block, child);
        if ((block->verdict.inside & block->present) >> child & 1)
            c->inside +=
                owned(&c->lattice, cell, 0) * owned(&c->lattice, cell, 1) * owned(&c->lattice, cell, 2);
    }
    return block->undecided;
}

static zs_status count_points(void *user, int thread, zs_worker *worker, zs_program *program, zs_cell cell,
                              zs_error *error)
{
    (void)thread;
    census *c = user;
    long across = owned(&c->lattice, cell, 0), down = owned(&c->lattice, cell, 1);
    zs_status status = ZS_OK;
    for (long i = 0; i < across * down * owned(&c->lattice, cell, 2) && status == ZS_OK; i++) {
        const long steps[] = {i % across, i / across % down, i / across / down};
        float point[3], value;
        for (int axis = 0; axis < 3; axis++)
            point[axis] = zs_lattice_coordinate(&c->lattice, axis, cell.origin[axis] + (int32_t)steps[axis]);
        status = zs_program_run_rows(program, worker, point, &value, 1, error);
        c->inside += value < 0;
        c->sampled++;
    }
    return status;
}

static void a_walk_counts_what_brute_force_does(void **state)
{
    (void)state;
    zs_error error;
    zs_field *field = compile_field("", "max(min(length(p) - .9, length(p - .8) - .5), .2 - length(p.xy))");
    const zs_lattice lattices[] = {{{-1, -1, -1}, {0.03, 0.031, 0.05}, {70, 67, 41}},
                                   {{-1, 1, 0.3}, {0.01, -0.01, 0}, {201, 190, 0}}};
    for (size_t i = 0; i < 2; i++) {
        census walked = {.lattice = lattices[i]}, brute = {.lattice = lattices[i]};
        zs_walk walk = {field->value.program, lattices[i], ZS_KEEP_SIGN, 4, NULL, &walked,
                        count_decided,        count_points};
        assert_ok(zs_region_walk(field->context, &walk, &error));
        zs_worker *worker = NULL;
        assert_ok(zs_context_borrow_worker(field->context, &worker, &error));
        assert_ok(count_points(&brute, 0, worker, field->value.program, (zs_cell){{0}, 256}, &error));
        zs_context_return_worker(field->context, worker);
        assert_int_equal(walked.inside, brute.inside);
        assert_true(brute.inside > 1000 && walked.sampled < brute.sampled / 2);
    }
    zs_field_destroy(field);
}

static void a_smooth_union_prunes_to_the_near_shapes(void **state)
{
    (void)state;
    zs_error error;
    zs_field *field =
        compile_field("float map(vec3 p) { float d = 9.;\n"
                      "for (int i = 0; i < 100; i++) { float e = length(p - vec3(i, 0, 0)) - .4;\n"
                      "float t = clamp(.5 + 5. * (e - d), 0., 1.); d = mix(e, d, t) - .1 * t * (1. - t); }\n"
                      "return d; }",
                      NULL);
    zs_worker *worker = NULL;
    zs_block block;
    zs_program *pruned = NULL;
    const zs_lattice lattice = {{0.3, 0, 0}, {0.01, 0.01, 0.01}, {4, 4, 4}};
    assert_ok(zs_context_borrow_worker(field->context, &worker, &error));
    assert_ok(zs_block_split(field->value.program, worker, &lattice, (zs_cell){{0}, 4}, ZS_KEEP_VALUE, &block,
                             &error));
    assert_ok(zs_verdict_prune(&block.verdict, worker, 1, &pruned, &error));
    assert_in_range(zs_program_function(pruned)->count, 5, 30);
    zs_program_release(pruned);
    zs_verdict_release(&block.verdict, worker);
    zs_context_return_worker(field->context, worker);
    zs_field_destroy(field);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_walk_counts_what_brute_force_does),
                                       cmocka_unit_test(a_smooth_union_prunes_to_the_near_shapes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

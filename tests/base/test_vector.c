#include "base/vector.h"
#include "support/support.h"

__attribute__((noinline)) static void pass_through_floats(zs_vec3 *v)
{
    float floats[3];
    zs_vec3_store(*v, floats);
    *v = zs_vec3_load(floats);
}

static void the_compiler_keeps_a_rounding(void **state)
{
    (void)state;
    volatile double tenth = 0.1;
    zs_vec3 v = zs_vec3_make(tenth, tenth, tenth);
    pass_through_floats(&v);
    for (int axis = 0; axis < 3; axis++)
        assert_true(v.at[axis] == (double)0.1f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_compiler_keeps_a_rounding)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// What the builder folds, shares and schedules, read from the printed function.
#include "support/graphs.h"

static void expect_text(zs_function *function, const char *expected)
{
    char text[1024] = "";
    FILE *stream = fmemopen(text, sizeof text, "w");
    zs_function_print(function, stream);
    fclose(stream);
    zs_function_destroy(function);
    assert_string_equal(text, expected);
}

static void constants_fold_and_equal_nodes_are_shared(void **state)
{
    (void)state;
    zs_graph *graph = zs_graph_create();
    zs_ref x = zs_graph_input(graph, 0), three = ZS_OP1(graph, SQRT, zs_graph_float(graph, 9));
    zs_ref first = ZS_OP2(graph, ADD, x, three), second = ZS_OP2(graph, ADD, three, x);
    ZS_OP1(graph, SIN, x);
    expect_text(finish_graph(graph, ZS_OP2(graph, MUL, first, second)),
                "%0 = CONST 3\n%1 = INPUT 0\n%2 = ADD %1 %0\n%3 = SQUARE %2\nreturn %3\n");
}

static void a_product_of_steps_is_one_condition(void **state)
{
    (void)state;
    zs_graph *graph = zs_graph_create();
    zs_ref x = zs_graph_input(graph, 0), y = zs_graph_input(graph, 1), one = zs_graph_float(graph, 1);
    zs_ref first = ZS_OP3(graph, SELECT, ZS_OP2(graph, LT, x, y), one, 0);
    zs_ref second = ZS_OP3(graph, SELECT, ZS_OP2(graph, LT, y, one), one, 0);
    expect_text(finish_graph(graph, ZS_OP2(graph, MUL, first, second)),
                "%0 = CONST 0\n%1 = CONST 1\n%2 = INPUT 0\n%3 = INPUT 1\n%4 = LT %2 %3\n%5 = LT %3 %1\n"
                "%6 = AND %4 %5\n%7 = SELECT %6 %1 %0\nreturn %7\n");
}

static void loops_lose_what_they_do_not_change(void **state)
{
    (void)state;
    zs_graph *graph = zs_graph_create();
    zs_ref x = zs_graph_input(graph, 0);
    zs_ref variables[] = {zs_graph_loop_variable(graph, x), zs_graph_loop_variable(graph, x)};
    zs_ref loop = zs_graph_loop_begin(graph);
    zs_ref values[2] = {ZS_OP2(graph, ADD, variables[0], ZS_OP1(graph, ABS, x))};
    values[1] = ZS_OP1(graph, SIN, variables[1]);
    zs_graph_loop_end(graph, loop, ZS_OP2(graph, LT, values[0], x), variables, values, 2);
    expect_text(finish_graph(graph, values[0]),
                "%0 = INPUT 0\n%1 = ABS %0\n%2 = PHI %0\n%3 = LOOP\n%4 = ADD %2 %1\n%5 = LT %4 %0\n"
                "%6 = CARRY %2 %4\n%7 = REPEAT %5 %3\n%8 = EXIT %2 %7\nreturn %8\n");
}

static void binding_folds_what_uniforms_decide(void **state)
{
    (void)state;
    zs_error error;
    zs_graph *graph = zs_graph_create();
    zs_ref x = zs_graph_input(graph, 0), angle = zs_graph_uniform(graph, ZS_FLOAT, 1);
    zs_ref sine = ZS_OP2(graph, MUL, zs_graph_input(graph, 1), ZS_OP1(graph, SIN, angle));
    zs_function *general = finish_graph(
                    graph, ZS_OP2(graph, ADD, sine, ZS_OP2(graph, MUL, x, ZS_OP1(graph, COS, angle)))),
                *bound = NULL;
    assert_ok(zs_function_bind(general, (uint32_t[]){7, 0}, &bound, &error));
    zs_function_destroy(general);
    expect_text(bound, "%0 = INPUT 0\nreturn %0\n");
}

static void called_functions_keep_their_tables(void **state)
{
    (void)state;
    zs_graph *graph = zs_graph_create();
    zs_ref sum = 0;
    for (int i = 1; i <= 2; i++) {
        zs_graph *inner = zs_graph_create();
        zs_lookup lookup =
            zs_graph_add_words(inner, ZS_FLOAT, (uint32_t[]){0, zs_float_bits(10.0f * (float)i)}, 2);
        zs_function *function = finish_graph(
            inner, zs_graph_load(inner, &lookup, ZS_OP1(inner, TO_INT, zs_graph_input(inner, 0))));
        zs_ref word;
        zs_graph_call(graph, function, NULL, &word);
        sum = ZS_OP2(graph, ADD, sum, word);
        zs_function_destroy(function);
    }
    zs_function *both = finish_graph(graph, sum);
    assert_near(folded_value(both, (float[]){99, 0, 0}), 30, 0);
    assert_near(folded_value(both, (float[]){-99, 0, 0}), 0, 0);
    zs_function_destroy(both);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(constants_fold_and_equal_nodes_are_shared),
                                       cmocka_unit_test(a_product_of_steps_is_one_condition),
                                       cmocka_unit_test(loops_lose_what_they_do_not_change),
                                       cmocka_unit_test(binding_folds_what_uniforms_decide),
                                       cmocka_unit_test(called_functions_keep_their_tables)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "export/catalog.h"
#include "shapes/example.h"

#include <stdio.h>
#include <string.h>

static void reads_a_comment(void **state)
{
    (void)state;
    zs_error error;
    zs_catalog *catalog;
    assert_ok(zs_catalog_parse("/// # Topic\n\nfloat helper() {}\n"
                               "/// One\n/// two.\n/// bound inside: f(p.xy, b, n)\n"
                               "/// b = vec2(.5, -1.) in -2..0.5\n/// n = 3 in 1..9; r = 1. in .5..2\n"
                               "float f(vec2 p, vec2 b, int n)\n{\n}\n"
                               "/// Three.\n/// distorting: f(p)\n/// slope: 2.\nfloat f(vec3 p)\n",
                               &catalog, &error));
    assert_int_equal(catalog->count, 2);
    assert_string_equal(zs_catalog_find(catalog, "f")->slope, "2.");
    assert_null(zs_catalog_find(catalog, "helper"));

    const zs_shape *flat = zs_catalog_find(catalog, "f2D");
    assert_string_equal(flat->name, "f");
    assert_string_equal(flat->topic, "Topic");
    assert_string_equal(flat->description, "One two.");
    assert_string_equal(flat->example, "f(p.xy, b, n)");
    assert_contains(flat->scene,
                    "uniform vec2 b = vec2(.5, -1.);\nuniform int n = 3;\nuniform float r = 1.;\n");
    assert_true(flat->exact_outside && !flat->exact_inside && flat->line == 9);
    const zs_shape_parameter *b = &flat->parameters[0];
    assert_true(b->count == 2 && b->values[1] == -1 && b->min == -2 && b->max == .5 && !b->whole);
    assert_true(flat->parameter_count == 3 && flat->parameters[1].whole);
    zs_catalog_destroy(catalog);
}

static void refuses_a_malformed_comment(void **state)
{
    (void)state;
    const char *const comments[] = {
        "/// No label.",
        "/// exact: f(p)",
        "/// No slope.\n/// distorting: f(p)",
        "/// No range.\n/// exact: f(p, r)\n/// r = 1.",
        "/// No number.\n/// exact: f(p, r)\n/// r = x in 0..1",
    };
    for (size_t i = 0; i < sizeof comments / sizeof *comments; i++) {
        char text[200];
        snprintf(text, sizeof text, "/// # Topic\n%s\nfloat f(vec3 p)\n", comments[i]);
        zs_catalog *catalog;
        assert_int_equal(zs_catalog_parse(text, &catalog, NULL), ZS_BAD_INPUT);
    }
}

// A function with no comment would escape the tests and the manual.
static void lists_all_but_the_helpers(void **state)
{
    (void)state;
    size_t functions = 0;
    for (const char *line = shared_catalog()->text; *line; line = strchr(line, '\n') + 1) {
        char name[64], next;
        if (*line >= 'a' && *line <= 'z' && sscanf(line, "%*s %63[a-zA-Z0-9]%c", name, &next) == 2 &&
            next == '(')
            functions += strncmp(name, "zs", 2) != 0;
    }
    assert_int_equal(functions, shared_catalog()->count);
}

static void the_command_finds_shapes(void **state)
{
    (void)state;
    assert_contains(expect_zeroset(0, "shapes")->out, "float sdSphere(vec3 p, float r)");
    assert_contains(expect_zeroset(0, "shapes", "opTwist")->out, "slope of at most");
    assert_contains(expect_zeroset(2, "shapes", "sdShpere")->err, "did you mean sdSphere?");
    assert_int_equal(json_array_size(json_object_get(expect_zeroset(0, "shapes", "--json")->json, "shapes")),
                     shared_catalog()->count);
    assert_string_equal(expect_zeroset(0, "shapes", "-o", "library.glsl")->out, "");
    char *text = read_bytes("library.glsl", NULL);
    assert_string_equal(text, shared_catalog()->text);
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_a_comment),
        cmocka_unit_test(refuses_a_malformed_comment),
        cmocka_unit_test(lists_all_but_the_helpers),
        cmocka_unit_test(the_command_finds_shapes),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}

#include "base/vector.h"
#include "formats/number.h"
#include "support/support.h"

#include <float.h>

static uint32_t parsed_bits(const char *text)
{
    float value = 0;
    assert_true(zs_float_parse(text, text + strlen(text), '.', &value));
    return zs_float_bits(value);
}

static void writes_short_decimals(void **state)
{
    (void)state;
    const struct {
        float value;
        const char *text;
    } cases[] = {
        {0, "0"},
        {-0.f, "-0"},
        {1, "1"},
        {.1f, "0.1"},
        {-12.5f, "-12.5"},
        {1200, "1200"},
        {1e-4f, "0.0001"},
        {1.5e-5f, "1.5e-05"},
        {1e9f, "1e+09"},
        {1.f / 3, "0.33333334"},
        {FLT_MAX, "3.4028235e+38"},
        {FLT_TRUE_MIN, "1e-45"},
        {-NAN, "nan"},
        {-INFINITY, "-inf"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char text[ZS_FLOAT_TEXT_SIZE];
        assert_int_equal(zs_float_text(cases[i].value, text), strlen(cases[i].text));
        assert_string_equal(text, cases[i].text);
    }
}

static void expect_round_trip(uint32_t bits)
{
    float value = zs_bits_float(bits);
    if (isnan(value))
        return;
    char text[64];
    zs_float_text(value, text);
    assert_int_equal(zs_float_bits(strtof(text, NULL)), bits);
    assert_int_equal(parsed_bits(text), bits);
    // Halfway to the next float is where a careless parser errs.
    snprintf(text, sizeof text, "%.18e", ((double)value + nextafterf(value, 0)) / 2);
    assert_int_equal(parsed_bits(text), zs_float_bits((float)strtod(text, NULL)));
}

static void agrees_with_the_c_library(void **state)
{
    (void)state;
    for (uint32_t exponent = 0; exponent < 256; exponent++)
        for (uint32_t step = 0; step < 5; step++)
            expect_round_trip((exponent << 23) + step - 2);
    uint64_t seed = 1;
    for (int i = 0; i < 100000; i++)
        expect_round_trip((uint32_t)zs_random_bits(&seed));
}

static void refuses_what_is_no_number(void **state)
{
    (void)state;
    const char *texts[] = {"", "-", ".", "1e", "e5", "1.2.3", "1,5", "0x10", "1 2", "--1", "infi", "1f"};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        float value;
        assert_false(zs_float_parse(texts[i], texts[i] + strlen(texts[i]), '.', &value));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(writes_short_decimals),
        cmocka_unit_test(agrees_with_the_c_library),
        cmocka_unit_test(refuses_what_is_no_number),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

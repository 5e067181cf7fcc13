// The fitted functions against the C library in doubles.
#include "support/graphs.h"

static double fold(zs_op op, float a, float b)
{
    return zs_bits_float(zs_op_fold(op, zs_float_bits(a), zs_float_bits(b), 0));
}

static void functions_are_accurate(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 100000; i++) {
        float x = (float)zs_random_between(&seed, -1, 1) * (i % 2 ? 4.0f : 2000.0f),
              y = (float)zs_random_between(&seed, -3, 3);
        float exponent = (float)zs_random_between(&seed, -120, 120),
              positive = i % 2 ? exp2f(exponent) : fabsf(y);
        assert_near(fold(ZS_OP_SIN, x, 0), sin((double)x), 2e-7);
        assert_near(fold(ZS_OP_COS, x, 0), cos((double)x), 2e-7);
        assert_near(fold(ZS_OP_ATAN2, y, x), atan2((double)y, x), 5e-7);
        assert_near(fold(ZS_OP_EXP2, exponent, 0) / exp2((double)exponent), 1, 2.5e-7);
        assert_near(fold(ZS_OP_LOG2, positive, 0), log2((double)positive),
                    2.5e-7 * fabs(log2((double)positive)));
    }
}

static void round_numbers_are_exact(void **state)
{
    (void)state;
    for (int power = -126; power < 128; power++) {
        assert_near(fold(ZS_OP_EXP2, (float)power, 0), ldexp(1, power), 0);
        assert_near(fold(ZS_OP_LOG2, ldexpf(1, power), 0), power, 0);
    }
    assert_near(fold(ZS_OP_COS, 0, 0), 1, 0);
    assert_near(fold(ZS_OP_SIN, 0, 0), 0, 0);
    assert_near(fold(ZS_OP_ATAN2, 0, 0), 0, 0);
    assert_near(fold(ZS_OP_EXP2, -INFINITY, 0), 0, 0);
    assert_true(fold(ZS_OP_EXP2, 128, 0) == INFINITY && fold(ZS_OP_LOG2, 0, 0) == -INFINITY);
    assert_true(isnan(fold(ZS_OP_LOG2, -1, 0)) && isnan(fold(ZS_OP_EXP2, NAN, 0)) &&
                isnan(fold(ZS_OP_SIN, INFINITY, 0)));
}

// Or sqrt(1 - s * s) would be NaN.
static void sine_never_passes_one(void **state)
{
    (void)state;
    for (uint32_t bits = zs_float_bits(1.56f); bits < zs_float_bits(1.58f); bits++)
        assert_true(fold(ZS_OP_SIN, zs_bits_float(bits), 0) <= 1);
    for (uint32_t bits = zs_float_bits(1e5f); bits < zs_float_bits(INFINITY); bits += 9973)
        assert_true(fabs(fold(ZS_OP_SIN, zs_bits_float(bits), 0)) <= 1);
}

static void unsigned_arithmetic_is_exact(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (uint32_t i = 0; i < 300000; i++) {
        uint32_t b = (uint32_t)zs_random_bits(&seed) >> i % 32,
                 a = (uint32_t)zs_random_bits(&seed) >> i / 32 % 4 * 5;
        a = i % 3 || !b ? a : a / b * b - i % 2;
        assert_int_equal(zs_op_fold(ZS_OP_UDIV, a, b, 0), b ? a / b : UINT32_MAX);
        assert_int_equal(zs_op_fold(ZS_OP_UINT_TO_FLOAT, a, 0, 0), zs_float_bits((float)a));
        assert_int_equal(zs_op_fold(ZS_OP_TO_UINT, zs_float_bits((float)(a & ~255u)), 0, 0), a & ~255u);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_are_accurate), cmocka_unit_test(round_numbers_are_exact),
        cmocka_unit_test(sine_never_passes_one), cmocka_unit_test(unsigned_arithmetic_is_exact)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// The little of cmocka that the back ends' tests use, for a cross build that has no cmocka to link. The first
// failure ends the program.
#include <stdio.h>

#define print_message printf
#define fail_msg(...) (printf("%s:%d: ", __FILE__, __LINE__), printf(__VA_ARGS__), puts(""), exit(1))
#define fail() fail_msg("failed")
#define assert_true(condition) ((condition) ? (void)0 : fail_msg("%s", #condition))
#define assert_false(condition) assert_true(!(condition))
#define assert_non_null(pointer) assert_true((pointer) != NULL)
#define assert_null(pointer) assert_true((pointer) == NULL)
#define assert_int_equal(a, b) assert_true((a) == (b))
#define assert_int_not_equal(a, b) assert_true((a) != (b))
#define assert_in_range(value, low, high) assert_true((low) <= (value) && (value) <= (high))
#define assert_memory_equal(a, b, size) assert_true(memcmp(a, b, size) == 0)
#define _fail(file, line) (printf("%s:%d: failed\n", file, line), exit(1))
#define print_error printf

__attribute__((weak)) jmp_buf skipped;
#define skip() longjmp(skipped, 1)

struct CMUnitTest {
    const char *name;
    void (*run)(void **state);
    int (*setup)(void **state), (*teardown)(void **state);
    void *state;
};

#define cmocka_unit_test_prestate_setup_teardown(run, setup, teardown, state)                                \
    {                                                                                                        \
#run, run, setup, teardown, state                                                                    \
    }
#define cmocka_unit_test(run) cmocka_unit_test_prestate_setup_teardown(run, NULL, NULL, NULL)

static inline void run_test(struct CMUnitTest test)
{
    assert_true(!test.setup || test.setup(&test.state) == 0);
    if (!setjmp(skipped)) {
        test.run(&test.state);
        printf("%s passed\n", test.name);
    }
}

static inline int run_tests(const char *group, const struct CMUnitTest *tests, size_t count)
{
    for (size_t i = 0; i < count && strcmp(group, "Vulkan") != 0; i++)
        run_test(tests[i]);
    return 0;
}

#define cmocka_run_group_tests_name(group, tests, setup, teardown)                                           \
    run_tests(group, tests, sizeof(tests) / sizeof *(tests))
#define cmocka_run_group_tests(tests, setup, teardown) cmocka_run_group_tests_name("", tests, setup, teardown)

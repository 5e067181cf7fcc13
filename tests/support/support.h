// What tests share. Each helper fails the running test if it cannot do its job.
#ifndef ZS_TESTS_SUPPORT_H
#define ZS_TESTS_SUPPORT_H

#include <jansson.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>
#include <zeroset/field.h>

#include <cmocka.h>

// cmocka's own assertions return as far as the analyser knows.
#ifdef __clang_analyzer__
#undef assert_true
#undef assert_non_null
#undef fail
#define assert_true(condition) ((condition) ? (void)0 : abort())
#define assert_non_null(pointer) assert_true((pointer) != NULL)
#define fail() abort()
#endif

// For a call that takes `&error`, where `error` is a zs_error in scope.
#define assert_ok(call)                                                                                      \
    do {                                                                                                     \
        if ((call) != ZS_OK)                                                                                 \
            fail_msg("%s: %s", #call, error.message);                                                        \
    } while (0)

// Unlike assert_float_equal(), in doubles, and false for NaN.
#define assert_near(value, expected, tolerance) check_near(value, expected, tolerance, __FILE__, __LINE__)
#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)

void check_near(double value, double expected, double tolerance, const char *file, int line);
void check_contains(const char *text, const char *part, const char *file, int line);

// A setup and a teardown, for a group or one test: the working folder is a new, empty one in between.
int scratch_enter(void **state);
int scratch_leave(void **state);

#define scratch_test(test) cmocka_unit_test_setup_teardown(test, scratch_enter, scratch_leave)

void write_bytes(const char *path, const void *bytes, size_t size);
void write_text(const char *path, const char *text);

// Ends in a zero, which `size` (it may be NULL) leaves out. The caller frees it.
char *read_bytes(const char *path, size_t *size);

#define assert_file_holds(path, text) check_file(path, text, __FILE__, __LINE__)

void check_file(const char *path, const char *text, const char *file, int line);

// Decoded by libpng, as 4 bytes a pixel. The caller frees it.
uint8_t *read_png(const char *path, int *width, int *height);

// The values of a float32 .npy file that has this shape, such as "(4, 3)" or "(4,)". The caller frees them.
float *read_npy(const char *path, const char *shape);

bool file_exists(const char *path);
bool same_file(const char *first, const char *second);

// Hidden ones too.
size_t count_files(const char *folder);

// One context on the CPU for the whole program.
zs_context *shared_context(void);

// Compiles GLSL, named scene.glsl, in the shared context. `expression` may be NULL.
zs_field *compile_field(const char *text, const char *expression);

float value_at(const zs_field *field, float x, float y, float z);

typedef struct run_result {
    int status; // the exit status, or 128 plus the signal
    char *out, *err;
    size_t out_size;
    json_t *json; // standard output, if it is JSON
} run_result;

// Runs a program, found on PATH, with no shell. The result lasts until the next run.
// `input` is a file to use as standard input, or NULL.
const run_result *run_program(const char *input, const char *const *words);

// The same in two steps, for a test that signals the program.
pid_t start_program(const char *input, const char *const *words);
const run_result *finish_program(pid_t process);

extern const char zeroset_command[];

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define run_zeroset(...) run_program(NULL, WORDS(zeroset_command, __VA_ARGS__))

// Runs the command, and shows its messages unless it ends with `status`.
#define expect_zeroset(status, ...) check_status(run_zeroset(__VA_ARGS__), status, __FILE__, __LINE__)

const run_result *check_status(const run_result *result, int status, const char *file, int line);

#endif

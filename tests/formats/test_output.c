#include "formats/file.h"
#include "support/support.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zeroset/files.h>

static zs_error error;

static zs_output *begin(const char *path)
{
    zs_output *output = NULL;
    assert_ok(zs_output_open(path, &output, &error));
    assert_ok(zs_output_write(output, "new", 3, &error));
    return output;
}

static void expect_text(const char *path, const char *expected)
{
    char *bytes = NULL;
    size_t size;
    assert_ok(zs_file_read(path, &bytes, &size, &error));
    assert_string_equal(bytes, expected);
    free(bytes);
}

static void appears_only_at_the_commit(void **state)
{
    (void)state;
    write_text("a", "old");
    zs_output_discard(begin("a"));
    zs_output_discard(begin("b"));
    zs_output *first = begin("a"), *second = begin("c");
    expect_text("a", "old");
    assert_false(file_exists("c"));
    assert_ok(zs_output_commit(first, &error));
    assert_ok(zs_output_commit(second, &error));
    expect_text("a", "new");
    assert_int_equal(count_files("."), 2);
}

static void keeps_links_and_permissions(void **state)
{
    (void)state;
    assert_int_equal(mkdir("folder", 0777), 0);
    write_text("folder/private", "old");
    assert_int_equal(chmod("folder/private", 0640) | symlink("private", "folder/link") |
                         symlink("folder/link", "outer") | symlink("folder/fresh", "dangling"),
                     0);
    umask(022);
    assert_ok(zs_output_commit(begin("outer"), &error));
    assert_ok(zs_output_commit(begin("dangling"), &error));
    expect_text("folder/private", "new");
    expect_text("folder/fresh", "new");
    struct stat status;
    assert_true(lstat("outer", &status) == 0 && S_ISLNK(status.st_mode));
    assert_true(stat("outer", &status) == 0 && (status.st_mode & 0777) == 0640);
    assert_true(stat("dangling", &status) == 0 && (status.st_mode & 0777) == 0644);
}

static void writes_descriptors_and_pipes_in_place(void **state)
{
    (void)state;
    write_text("log", "old ");
    int log = open("log", O_WRONLY | O_APPEND);
    char path[32], piped[4] = {0};
    snprintf(path, sizeof path, "/dev/fd/%d", log);
    assert_ok(zs_output_commit(begin(path), &error));
    expect_text("log", "old new");
    close(log);

    assert_int_equal(mkfifo("pipe", 0600), 0);
    int reader = open("pipe", O_RDONLY | O_NONBLOCK);
    zs_output *output = begin("pipe");
    assert_int_equal(zs_output_rewind(output, &error), ZS_IO_ERROR);
    assert_ok(zs_output_commit(output, &error));
    assert_int_equal(read(reader, piped, 3), 3);
    assert_string_equal(piped, "new");
    close(reader);
}

static void refuses_unwritable_paths_at_once(void **state)
{
    (void)state;
    write_text("file", "old");
    assert_int_equal(symlink("loop", "loop"), 0);
    char long_name[400] = {0};
    memset(long_name, 'a', sizeof long_name - 1);
    const char *paths[] = {"missing/a", "missing/", ".", "file/a", "loop", "", long_name};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        zs_output *output;
        assert_int_equal(zs_output_open(paths[i], &output, &error), ZS_IO_ERROR);
        assert_contains(error.message, ": cannot write: ");
    }
    assert_int_equal(count_files("."), 2);
}

static void a_full_disk_loses_nothing(void **state)
{
    (void)state;
    write_text("a", "old");
    zs_output *output = begin("a");
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){2, usual.rlim_max});
    zs_status status = zs_output_commit(output, &error);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_int_equal(status, ZS_IO_ERROR);
    assert_contains(error.message, "a: cannot write");
    expect_text("a", "old");
    assert_int_equal(count_files("."), 1);
}

static void reading_names_the_cause(void **state)
{
    (void)state;
    char *bytes;
    size_t size;
    assert_int_equal(zs_file_read("missing", &bytes, &size, &error), ZS_IO_ERROR);
    assert_string_equal(error.message, "missing: cannot read: No such file or directory");
    assert_int_equal(zs_file_read(".", &bytes, &size, &error), ZS_IO_ERROR);
    assert_contains(error.message, "directory");
    write_text("empty", "");
    expect_text("empty", "");
}

static void libpng_reads_back_every_pixel(void **state)
{
    (void)state;
    enum { WIDTH = 337, HEIGHT = 211 }; // several chunks
    static uint8_t pixels[WIDTH * HEIGHT * 4];
    for (int variant = 0; variant < 4; variant++) {
        for (size_t i = 0; i < sizeof pixels; i++)
            pixels[i] = i % 4 == 3
                            ? 255
                            : (uint8_t)(variant < 2 ? i * i / 7919 % 251
                                                    : i / 4 % WIDTH * (i / 4 % WIDTH) / 3 + i / 4 / WIDTH);
        pixels[sizeof pixels - 1] = (uint8_t)(255 - variant % 2);
        zs_output *output = NULL;
        assert_ok(zs_output_open("a.png", &output, &error));
        assert_ok(zs_png_write(output, pixels, WIDTH, HEIGHT, &error));
        assert_ok(zs_output_commit(output, &error));
        int width, height;
        uint8_t *decoded = read_png("a.png", &width, &height);
        assert_true(width == WIDTH && height == HEIGHT);
        assert_memory_equal(decoded, pixels, sizeof pixels);
        free(decoded);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(appears_only_at_the_commit),
        scratch_test(keeps_links_and_permissions),
        scratch_test(writes_descriptors_and_pipes_in_place),
        scratch_test(refuses_unwritable_paths_at_once),
        scratch_test(a_full_disk_loses_nothing),
        scratch_test(reading_names_the_cause),
        scratch_test(libpng_reads_back_every_pixel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

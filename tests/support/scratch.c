#include "support/support.h"

#include <dirent.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

static char scratch[PATH_MAX];

int scratch_enter(void **state)
{
    (void)state;
    strcpy(scratch, P_tmpdir "/zeroset-test-XXXXXX");
    return mkdtemp(scratch) ? chdir(scratch) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

int scratch_leave(void **state)
{
    (void)state;
    return chdir(P_tmpdir) || nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

void write_bytes(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

void write_text(const char *path, const char *text)
{
    write_bytes(path, text, strlen(text));
}

char *read_bytes(const char *path, size_t *size)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        fail_msg("cannot read %s", path);
    assert_int_equal(fseek(file, 0, SEEK_END), 0);
    size_t length = (size_t)ftell(file);
    char *bytes = calloc(length + 1, 1);
    assert_non_null(bytes);
    rewind(file);
    assert_int_equal(fread(bytes, 1, length, file), length);
    assert_int_equal(fclose(file), 0);
    if (size)
        *size = length;
    return bytes;
}

bool file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool same_file(const char *first, const char *second)
{
    size_t sizes[2];
    char *a = read_bytes(first, &sizes[0]), *b = read_bytes(second, &sizes[1]);
    bool same = sizes[0] == sizes[1] && memcmp(a, b, sizes[0]) == 0;
    free(a);
    free(b);
    return same;
}

void check_file(const char *path, const char *text, const char *file, int line)
{
    char *held = read_bytes(path, NULL);
    _assert_string_equal(held, text, file, line);
    free(held);
}

size_t count_files(const char *folder)
{
    DIR *listing = opendir(folder);
    assert_non_null(listing);
    size_t count = 0;
    while (readdir(listing))
        count++;
    closedir(listing);
    return count - 2;
}

#include "formats/file.h"

#include "base/error.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { READ_STEP = 1 << 16 };

const char *zs_file_name(const char *path)
{
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

bool zs_file_describe_errno(zs_error *error, const char *name, const char *verb)
{
    int cause = errno;
    zs_error_format(error, "%s: cannot %s: %s", name, verb, strerror(cause));
    return cause == ENOMEM;
}

zs_status zs_file_open(const char *path, FILE **stream, zs_error *error)
{
    *stream = NULL;
    int file =
        strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return zs_fail_file(error, zs_file_name(path), "read");
    *stream = fdopen(file, "rb");
    if (*stream)
        return ZS_OK;
    close(file);
    return zs_fail_memory(error);
}

zs_status zs_file_read(const char *path, char **bytes, size_t *size, zs_error *error)
{
    *bytes = NULL;
    *size = 0;
    FILE *stream;
    ZS_TRY(zs_file_open(path, &stream, error));
    ZS_ARRAY(char) text = {0};
    zs_status status = ZS_OK;
    do {
        if (!ZS_RESERVE(text, text.count + READ_STEP + 1)) {
            status = zs_fail_memory(error);
            break;
        }
        text.count += fread(text.items + text.count, 1, READ_STEP, stream);
        text.items[text.count] = 0;
        if (ferror(stream))
            status = zs_fail_file(error, zs_file_name(path), "read");
        else if (text.count > ZS_FILE_MAX_SIZE)
            status = zs_fail(error, ZS_BAD_INPUT, "%s: the file is larger than the limit of %zu MiB",
                             zs_file_name(path), ZS_FILE_MAX_SIZE >> 20);
    } while (status == ZS_OK && !feof(stream));
    fclose(stream);
    if (status != ZS_OK) {
        free(text.items);
        return status;
    }
    *bytes = text.items;
    *size = text.count;
    return ZS_OK;
}

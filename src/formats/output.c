// A file is written with no name, so that not even a kill leaves anything behind, and is then renamed into
// place. Where the file system cannot do that (NFS), it has a hidden name from the start.
#include "base/error.h"
#include "formats/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zeroset/files.h>

enum { MAX_LINKS = 40, MAX_NAME_TRIES = 1000 };

struct zs_output {
    FILE *stream;
    bool in_place;
    char name[PATH_MAX];      // as the user gave it
    char target[PATH_MAX];    // with links followed
    char temporary[PATH_MAX]; // empty while the file has no name
    char handle[32];          // a path to the nameless file
};

// Everything up to and including the last slash.
static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash - path) + 1 : 0;
}

// Replaces what follows the first `kept` characters.
static bool replace_tail(char path[PATH_MAX], int kept, const char *tail)
{
    errno = ENAMETOOLONG;
    return snprintf(path + kept, (size_t)(PATH_MAX - kept), "%s", tail) < PATH_MAX - kept;
}

// The open descriptor that a path stands for, or -1.
static int descriptor_named(const char *path)
{
    if (strcmp(path, "-") == 0)
        return STDOUT_FILENO;
    size_t length = (size_t)folder_length(path);
    if (length < 8 ||
        (strncmp(path, "/dev/fd/", length) != 0 && strncmp(path, "/proc/self/fd/", length) != 0))
        return -1;
    char *end;
    long number = strtol(path + length, &end, 10);
    return end > path + length && !*end && number <= INT_MAX ? (int)number : -1;
}

// Unlike realpath(), it follows a link to a file that does not exist yet, and stops at a descriptor.
static bool follow_links(char path[PATH_MAX])
{
    for (int turn = 0; turn < MAX_LINKS; turn++) {
        char link[PATH_MAX];
        ssize_t length = descriptor_named(path) < 0 ? readlink(path, link, sizeof link - 1) : -1;
        if (length < 0)
            return true;
        link[length] = 0;
        if (!replace_tail(path, link[0] == '/' ? 0 : folder_length(path), link))
            return false;
    }
    errno = ELOOP;
    return false;
}

// Takes an unused name beside the target, for the nameless file if there is one and else for a new file.
// Returns what linkat() or open() does.
static int take_temporary_name(zs_output *output)
{
    for (int attempt = 0; attempt < MAX_NAME_TRIES; attempt++) {
        char name[64], path[PATH_MAX];
        snprintf(name, sizeof name, ".zeroset-%d-%d", (int)getpid(), attempt);
        strcpy(path, output->target);
        if (!replace_tail(path, folder_length(path), name))
            break;
        int result = output->handle[0] ? linkat(AT_FDCWD, output->handle, AT_FDCWD, path, AT_SYMLINK_FOLLOW)
                                       : open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (result >= 0)
            strcpy(output->temporary, path);
        if (result >= 0 || errno != EEXIST)
            return result;
    }
    return -1;
}

static int open_temporary(zs_output *output)
{
    char folder[PATH_MAX];
    strcpy(folder, output->target);
    if (!replace_tail(folder, folder_length(folder), "."))
        return -1;
    int file = access("/proc/self/fd", F_OK) == 0 ? open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666) : -1;
    if (file < 0)
        return take_temporary_name(output);
    snprintf(output->handle, sizeof output->handle, "/proc/self/fd/%d", file);
    return file;
}

static int open_descriptor(zs_output *output)
{
    if (!follow_links(output->target))
        return -1;
    int descriptor = descriptor_named(output->target);
    struct stat old;
    bool exists = descriptor < 0 && stat(output->target, &old) == 0;
    output->in_place = descriptor >= 0 || (exists && !S_ISREG(old.st_mode));
    if (descriptor >= 0)
        return fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    if (output->in_place)
        return open(output->target, O_WRONLY | O_CLOEXEC);
    if (!output->target[0] || (exists ? access(output->target, W_OK) != 0 : errno != ENOENT))
        return -1;
    int file = open_temporary(output);
    if (file >= 0 && exists) {
        // Where the old group cannot be kept, its rights do not pass to another.
        bool same_group =
            fchown(file, old.st_uid, old.st_gid) == 0 || fchown(file, (uid_t)-1, old.st_gid) == 0;
        fchmod(file, old.st_mode & (same_group ? 0777 : 0707));
    }
    return file;
}

zs_status zs_output_open(const char *path, zs_output **output, zs_error *error)
{
    *output = NULL;
    zs_output *opened = calloc(1, sizeof *opened);
    if (!opened)
        return zs_fail_memory(error);
    snprintf(opened->name, sizeof opened->name, "%s", strcmp(path, "-") == 0 ? "standard output" : path);
    int file = replace_tail(opened->target, 0, path) ? open_descriptor(opened) : -1;
    opened->stream = file < 0 ? NULL : fdopen(file, "wb");
    if (opened->stream) {
        *output = opened;
        return ZS_OK;
    }
    zs_status status = zs_fail_file(error, opened->name, "write");
    if (file >= 0)
        close(file);
    zs_output_discard(opened);
    return status;
}

zs_status zs_output_write(zs_output *output, const void *bytes, size_t size, zs_error *error)
{
    if ((size && fwrite(bytes, 1, size, output->stream) != size) || ferror(output->stream))
        return zs_fail_file(error, output->name, "write");
    return ZS_OK;
}

FILE *zs_output_stream(zs_output *output)
{
    return output->stream;
}

zs_status zs_output_rewind(zs_output *output, zs_error *error)
{
    if (output->in_place)
        return zs_fail(error, ZS_IO_ERROR, "%s: this format needs a regular file", output->name);
    return fseeko(output->stream, 0, SEEK_SET) == 0 ? ZS_OK : zs_fail_file(error, output->name, "write");
}

static bool finish(zs_output *output)
{
    if (fflush(output->stream) != 0 || ferror(output->stream))
        return false;
    if (output->handle[0] && take_temporary_name(output) < 0)
        return false;
    FILE *stream = output->stream;
    output->stream = NULL;
    if (fclose(stream) != 0 || (!output->in_place && rename(output->temporary, output->target) != 0))
        return false;
    output->temporary[0] = 0;
    return true;
}

zs_status zs_output_commit(zs_output *output, zs_error *error)
{
    zs_status status = finish(output) ? ZS_OK : zs_fail_file(error, output->name, "write");
    zs_output_discard(output);
    return status;
}

void zs_output_discard(zs_output *output)
{
    if (!output)
        return;
    if (output->stream)
        fclose(output->stream);
    if (output->temporary[0])
        unlink(output->temporary);
    free(output);
}

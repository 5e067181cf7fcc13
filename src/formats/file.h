// Reading files. The path "-" is standard input.
#ifndef ZS_FORMATS_FILE_H
#define ZS_FORMATS_FILE_H

#include <stdio.h>
#include <zeroset/files.h>

// The caller closes the stream, also for standard input.
zs_status zs_file_open(const char *path, FILE **stream, zs_error *error);

// What messages call the file.
const char *zs_file_name(const char *path);

// Fills in "NAME: cannot VERB: " and what errno says. Returns whether memory ran out.
bool zs_file_describe_errno(zs_error *error, const char *name, const char *verb);

#define zs_fail_file(error, name, verb)                                                                      \
    ((zs_status)(zs_file_describe_errno(error, name, verb) ? ZS_NO_MEMORY : ZS_IO_ERROR))

#endif

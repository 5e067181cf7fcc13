// The texts of a project. Their lines are numbered through, so that one number names a file and a line.
#ifndef ZS_SOURCE_FILES_H
#define ZS_SOURCE_FILES_H

#include "base/memory.h"

#include <zeroset/core.h>

#define ZS_MAX_SOURCE_SIZE (16u << 20)
#define ZS_LIBRARY_NAME "zeroset/shapes.glsl"

typedef struct zs_file {
    const char *name; // for messages
    const char *path; // with links resolved; NULL for a text that is no file
    const char *text; // terminated, with no byte-order mark, and with "\n" alone between lines
    uint32_t first_line, line_count;
    bool library; // the shape library
} zs_file;

// Starts empty when zeroed.
typedef struct zs_files {
    ZS_ARRAY(zs_file *) all;
    ZS_ARRAY(const char *) folders; // what #include may reach; the first is the source's own, or NULL
    ZS_ARRAY(void *) blocks;
    size_t size;
    void (*on_read)(void *user, const char *path); // as in zs_field_options
    void *user;
} zs_files;

typedef struct zs_location {
    const char *file;
    int line;         // from 1, in that file; 0 where unknown
    const char *text; // of the line, not terminated
    int text_length;
    const char *file_text; // which `text` lies in
} zs_location;

void zs_files_free(zs_files *files);

// A string that lasts as long as the files. NULL when memory runs out.
__attribute__((format(printf, 2, 3))) const char *zs_files_format(zs_files *files, const char *format, ...);

// Lets #include reach the folder of the source `name`, and the further paths.
zs_status zs_files_allow(zs_files *files, const char *name, const char *const *paths, size_t path_count,
                         zs_error *error);

zs_status zs_files_add(zs_files *files, const char *name, const char *text, size_t size, const zs_file **file,
                       zs_error *error);

// The text itself is zs_embedded_shapes, in "embedded/shapes.h".
zs_status zs_files_library(zs_files *files, const zs_file **file, zs_error *error);

// Finds what an #include on `line` names. Each file is read once.
zs_status zs_files_include(zs_files *files, uint32_t line, const char *name, const zs_file **file,
                           zs_error *error);

// The file that holds a line, or NULL.
const zs_file *zs_files_find(const zs_files *files, uint32_t line);

// `file` is NULL where the line is unknown.
zs_location zs_files_locate(const zs_files *files, uint32_t line);

// Writes "file:line: what". Where the line is unknown, the first file's name stands alone.
__attribute__((format(printf, 4, 5))) void zs_files_report(const zs_files *files, uint32_t line,
                                                           zs_error *error, const char *format, ...);

#define zs_fail_at(files, line, error, ...)                                                                  \
    (zs_files_report(files, line, error, __VA_ARGS__), (zs_status)ZS_BAD_INPUT)

// The plain file of this name in a folder, with links resolved, which the caller frees; or NULL, with errno
// ENOMEM if memory ran out.
char *zs_path_resolve(const char *folder, int folder_length, const char *name);

// Whether `path` is `folder` or lies below it. Both have their links resolved.
bool zs_path_is_within(const char *path, const char *folder);

#endif

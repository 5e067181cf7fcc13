#include "source/files.h"

#include "base/error.h"
#include "embedded/shapes.h"
#include "formats/file.h"

#include <errno.h>
#include <libgen.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>

void zs_files_free(zs_files *files)
{
    for (size_t i = 0; i < files->blocks.count; i++)
        free(files->blocks.items[i]);
    free(files->blocks.items);
    free(files->folders.items);
    free(files->all.items);
}

// Takes a block, which may be NULL, into the files' care.
static void *keep(zs_files *files, void *block)
{
    if (block && ZS_PUSH(files->blocks, block))
        return block;
    free(block);
    return NULL;
}

const char *zs_files_format(zs_files *files, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return length < 0 ? NULL : keep(files, text);
}

zs_status zs_files_allow(zs_files *files, const char *name, const char *const *paths, size_t path_count,
                         zs_error *error)
{
    char *copy = keep(files, strdup(name));
    const char *own = copy ? keep(files, realpath(dirname(copy), NULL)) : NULL;
    if ((!own && errno == ENOMEM) || !ZS_PUSH(files->folders, own))
        return zs_fail_memory(error);
    for (size_t i = 0; i < path_count; i++) {
        char *folder = realpath(paths[i], NULL);
        if (!folder)
            return zs_fail_file(error, paths[i], "search");
        if (!keep(files, folder) || !ZS_PUSH(files->folders, folder))
            return zs_fail_memory(error);
    }
    return ZS_OK;
}

// Blanks the lines that fence code in Markdown, which come along when it is pasted from a chat.
static void remove_fences(char *text)
{
    for (char *at = strstr(text, "```"); at; at = strstr(at + 1, "```")) {
        size_t length = 3 + strspn(at + 3, "abcdefghijklmnopqrstuvwxyzGLS+ ");
        if ((at == text || at[-1] == '\n') && (at[length] == '\n' || !at[length]))
            memset(at, ' ', length);
    }
}

// Returns the number of lines.
static uint32_t normalize(const char *text, size_t size, char *to)
{
    uint32_t lines = 1;
    for (size_t i = size >= 3 && !memcmp(text, "\xef\xbb\xbf", 3) ? 3 : 0; i < size; i++) {
        if (text[i] == '\r' && i + 1 < size && text[i + 1] == '\n')
            continue;
        *to = (char)(text[i] == '\r' ? '\n' : text[i] ? text[i] : '\1');
        lines += *to++ == '\n';
    }
    *to = 0;
    return lines;
}

static zs_status add(zs_files *files, zs_file model, size_t size, const zs_file **file, zs_error *error)
{
    const char *text = model.text;
    while (size > 0 && text[size - 1] == 0)
        size--;
    if (size >= 2 && (!memcmp(text, "\xff\xfe", 2) || !memcmp(text, "\xfe\xff", 2) || !text[0] != !text[1]))
        return zs_fail(error, ZS_BAD_INPUT, "%s: this is UTF-16 or no text at all; save it as UTF-8",
                       model.name);
    if (size > ZS_MAX_SOURCE_SIZE - files->size)
        return zs_fail(error, ZS_BAD_INPUT, "%s: too large: the limit is %u MB, with all that it includes",
                       model.name, ZS_MAX_SOURCE_SIZE >> 20);
    const zs_file *last = files->all.count ? files->all.items[files->all.count - 1] : NULL;
    zs_file *made = keep(files, malloc(sizeof *made + size + 1));
    model.name = zs_files_format(files, "%s", model.name);
    if (!made || !model.name || !ZS_PUSH(files->all, made))
        return zs_fail_memory(error);
    *made = model;
    made->text = (char *)(made + 1);
    made->first_line = last ? last->first_line + last->line_count : 1;
    made->line_count = normalize(text, size, (char *)(made + 1));
    remove_fences((char *)(made + 1));
    files->size += size;
    *file = made;
    return ZS_OK;
}

zs_status zs_files_add(zs_files *files, const char *name, const char *text, size_t size, const zs_file **file,
                       zs_error *error)
{
    return add(files, (zs_file){.name = name, .text = text}, size, file, error);
}

zs_status zs_files_library(zs_files *files, const zs_file **file, zs_error *error)
{
    for (size_t i = 0; i < files->all.count; i++) {
        *file = files->all.items[i];
        if ((*file)->library)
            return ZS_OK;
    }
    zs_file model = {.name = ZS_LIBRARY_NAME, .text = zs_embedded_shapes, .library = true};
    return add(files, model, zs_embedded_shapes_size, file, error);
}

bool zs_path_is_within(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    return !strncmp(path, folder, length) && (length == 1 || path[length] == '/' || path[length] == 0);
}

char *zs_path_resolve(const char *folder, int folder_length, const char *name)
{
    char *joined;
    if (asprintf(&joined, "%.*s/%s", folder_length, folder, name) < 0)
        return NULL;
    char *path = realpath(joined, NULL);
    free(joined);
    struct stat status;
    if (path && stat(path, &status) == 0 && S_ISREG(status.st_mode))
        return path;
    free(path);
    return NULL;
}

static char *search(const zs_files *files, const zs_file *includer, const char *name)
{
    char *path = NULL;
    errno = 0;
    if (name[0] == '/')
        return zs_path_resolve("", 0, name);
    if (includer && includer->path)
        path = zs_path_resolve(includer->path, (int)(strrchr(includer->path, '/') - includer->path), name);
    for (size_t i = 0; !path && errno != ENOMEM && i < files->folders.count; i++) {
        const char *folder = files->folders.items[i];
        path = folder ? zs_path_resolve(folder, (int)strlen(folder), name) : NULL;
    }
    return path;
}

// A file in the source's own tree is named as the user would reach it.
static const char *shown_name(zs_files *files, const char *path)
{
    const char *own = files->folders.items[0], *source = files->all.items[0]->name;
    if (!own || !zs_path_is_within(path, own))
        return path;
    const char *slash = strrchr(source, '/');
    return zs_files_format(files, "%.*s%s", slash ? (int)(slash + 1 - source) : 0, source,
                           path + strlen(own) + (own[1] != 0));
}

zs_status zs_files_include(zs_files *files, uint32_t line, const char *name, const zs_file **file,
                           zs_error *error)
{
    const char *path = keep(files, search(files, zs_files_find(files, line), name));
    if (!path && errno == ENOMEM)
        return zs_fail_memory(error);
    bool allowed = false;
    for (size_t i = 0; path && i < files->folders.count; i++)
        allowed |= files->folders.items[i] && zs_path_is_within(path, files->folders.items[i]);
    // One message for both causes, so that a stranger's source cannot learn which files exist.
    if (!allowed)
        return zs_fail_at(
            files, line, error,
            "cannot find \"%s\" to include; a file outside the source's folder needs --include FOLDER", name);
    for (size_t i = 0; i < files->all.count; i++) {
        *file = files->all.items[i];
        if ((*file)->path && !strcmp((*file)->path, path))
            return ZS_OK;
    }
    const char *shown = shown_name(files, path);
    if (!shown)
        return zs_fail_memory(error);
    char *text;
    size_t size;
    if (files->on_read)
        files->on_read(files->user, path);
    ZS_TRY(zs_file_read(path, &text, &size, error));
    zs_status status = add(files, (zs_file){.name = shown, .path = path, .text = text}, size, file, error);
    free(text);
    return status;
}

const zs_file *zs_files_find(const zs_files *files, uint32_t line)
{
    for (size_t i = 0; i < files->all.count; i++)
        if (line - files->all.items[i]->first_line < files->all.items[i]->line_count)
            return files->all.items[i];
    return NULL;
}

zs_location zs_files_locate(const zs_files *files, uint32_t line)
{
    const zs_file *file = zs_files_find(files, line);
    if (!file)
        return (zs_location){.text = ""};
    const char *text = file->text;
    for (uint32_t i = file->first_line; i < line; i++)
        text = strchrnul(text, '\n') + 1;
    return (zs_location){file->name, (int)(line - file->first_line + 1), text, (int)strcspn(text, "\n"),
                         file->text};
}

void zs_files_report(const zs_files *files, uint32_t line, zs_error *error, const char *format, ...)
{
    zs_error what;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(what.message, sizeof what.message, format, arguments);
    va_end(arguments);
    zs_location location = zs_files_locate(files, line);
    if (location.file)
        zs_error_format(error, "%s:%d: %s", location.file, location.line, what.message);
    else
        zs_error_format(error, "%s: %s", files->all.items[0]->name, what.message);
}

#include "source/project.h"

#include "base/error.h"
#include "formats/file.h"

#include <ctype.h>
#include <errno.h>
#include <jansson.h>
#include <string.h>

#define BUFFER_COUNT 4

static const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

// The site's API and the browser's export name the same things differently.
static const char *either(const json_t *object, const char *in_api, const char *in_export)
{
    return text_of(object, json_object_get(object, in_api) ? in_api : in_export);
}

static bool is_set(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key)) || !strcmp(text_of(object, key), "true");
}

// The API numbers what the browser's export names.
typedef struct site_id {
    int number;
    const char *name;
} site_id;

// The index of an object's id, or `count`.
static size_t find_id(const json_t *object, const site_id *ids, size_t count)
{
    const char *name = text_of(object, "id");
    json_int_t number = *name ? strtol(name, NULL, 10) : json_integer_value(json_object_get(object, "id"));
    size_t index = 0;
    while (index < count && strcmp(name, ids[index].name) != 0 && number != ids[index].number)
        index++;
    return index;
}

// Which Buffer an id names, from 0 for A; BUFFER_COUNT for none.
static size_t buffer_number(const json_t *object)
{
    static const site_id ids[BUFFER_COUNT] = {
        {257, "4dXGR8"}, {258, "XsXGR8"}, {259, "4sXGR8"}, {260, "XdfGR8"}};
    return find_id(object, ids, BUFFER_COUNT);
}

// The site loads four of its grey pictures into textures of one component.
static bool is_red_only(const json_t *input)
{
    static const site_id ids[] = {{15, "4sf3Rn"}, {17, "4dXGzn"}, {28, "Xdf3zn"}, {47, "4sf3Rr"}};
    return find_id(input, ids, ZS_COUNT(ids)) < ZS_COUNT(ids);
}

// The passes, by their place in the running order.
enum { CUBE_SLOT = BUFFER_COUNT, IMAGE_SLOT, COMMON_SLOT, SLOT_COUNT };

static const char *const slot_names[SLOT_COUNT] = {"Buffer A", "Buffer B", "Buffer C", "Buffer D",
                                                   "Cube A",   "Image",    "Common"};

static size_t slot_of(const json_t *pass, const json_t *const *slots)
{
    const char *type = text_of(pass, "type");
    if (strcmp(type, "buffer") != 0)
        return !strcmp(type, "image")     ? IMAGE_SLOT
               : !strcmp(type, "common")  ? COMMON_SLOT
               : !strcmp(type, "cubemap") ? CUBE_SLOT
                                          : SLOT_COUNT;
    size_t slot = buffer_number(json_array_get(json_object_get(pass, "outputs"), 0));
    if (slot == BUFFER_COUNT)
        for (slot = 0; slot < BUFFER_COUNT - 1 && slots[slot];)
            slot++;
    return slot;
}

static bool read_channel(zs_project *project, const json_t *input, const json_t *const *slots,
                         zs_channel *channel)
{
    const json_t *sampler = json_object_get(input, "sampler");
    const char *what = either(input, "ctype", "type"), *name = either(input, "src", "filepath");
    const char *filter = text_of(sampler, "filter");
    *channel = (zs_channel){
        .kind = ZS_CHANNEL_UNSUPPORTED,
        .type = !strcmp(what, "cubemap")  ? ZS_SAMPLER_CUBE
                : !strcmp(what, "volume") ? ZS_SAMPLER_3D
                                          : ZS_SAMPLER_2D,
        .filter = !strcmp(filter, "mipmap")    ? ZS_FILTER_MIPMAP
                  : !strcmp(filter, "nearest") ? ZS_FILTER_NEAREST
                                               : ZS_FILTER_LINEAR,
        .repeat = !strcmp(text_of(sampler, "wrap"), "repeat"),
        .flip = is_set(sampler, "vflip"),
        .srgb = is_set(sampler, "srgb"),
        .red_only = !strcmp(what, "texture") && is_red_only(input),
        .what = zs_files_format(&project->files, "%s", what),
        .name = zs_files_format(&project->files, "%s", name),
    };
    if (!channel->what || !channel->name)
        return false;
    size_t buffer = buffer_number(input);
    if (!strcmp(what, "buffer")) {
        channel->kind = buffer < BUFFER_COUNT && slots[buffer] ? ZS_CHANNEL_BUFFER : ZS_CHANNEL_NONE;
        for (size_t slot = 0; slot < buffer; slot++)
            channel->pass += slots[slot] != NULL;
    } else if (!strcmp(what, "keyboard")) {
        channel->kind = ZS_CHANNEL_KEYBOARD;
    } else if (channel->type == ZS_SAMPLER_CUBE && strstr(name, "/previz/")) {
        channel->what = "Cube pass";
    } else if (channel->type != ZS_SAMPLER_2D || !strcmp(what, "texture")) {
        channel->kind = ZS_CHANNEL_MEDIA;
    }
    return true;
}

static zs_status read_pass(zs_project *project, const json_t *const *slots, size_t slot, zs_error *error)
{
    const json_t *code = json_object_get(slots[slot], "code"),
                 *inputs = json_object_get(slots[slot], "inputs");
    const char *name = zs_files_format(&project->files, "%s (%s)", project->name, slot_names[slot]);
    if (!name)
        return zs_fail_memory(error);
    if (!json_is_string(code))
        return zs_fail(error, ZS_BAD_INPUT, "%s: the pass has no \"code\"", name);
    const zs_file *file;
    ZS_TRY(
        zs_files_add(&project->files, name, json_string_value(code), json_string_length(code), &file, error));
    if (slot == COMMON_SLOT) {
        project->common = file;
        return ZS_OK;
    }
    zs_pass *pass = &project->passes[project->pass_count++];
    *pass = (zs_pass){.kind = slot == IMAGE_SLOT  ? ZS_PASS_IMAGE
                              : slot == CUBE_SLOT ? ZS_PASS_CUBE
                                                  : ZS_PASS_BUFFER,
                      .name = slot_names[slot],
                      .file = file};
    for (size_t i = 0; i < json_array_size(inputs); i++) {
        const json_t *input = json_array_get(inputs, i), *number = json_object_get(input, "channel");
        if (!json_is_integer(number) || json_integer_value(number) < 0 ||
            json_integer_value(number) >= ZS_CHANNELS)
            return zs_fail(error, ZS_BAD_INPUT, "%s: an input's \"channel\" is not 0, 1, 2 or 3", name);
        if (!read_channel(project, input, slots, &pass->channels[json_integer_value(number)]))
            return zs_fail_memory(error);
    }
    return ZS_OK;
}

static zs_status read_shader(zs_project *project, const json_t *shader, zs_error *error)
{
    if (json_array_size(shader) > 1)
        return zs_fail(error, ZS_BAD_INPUT, "%s: it holds %zu shaders; export one", project->name,
                       json_array_size(shader));
    if (json_is_array(shader))
        shader = json_array_get(shader, 0);
    if (*text_of(shader, "Error"))
        return zs_fail(error, ZS_BAD_INPUT, "%s: it holds no shader, only the site's answer \"%s\"",
                       project->name, text_of(shader, "Error"));
    if (json_object_get(shader, "Shader"))
        shader = json_object_get(shader, "Shader");
    const json_t *passes = json_object_get(shader, "renderpass"), *slots[SLOT_COUNT] = {0};
    for (size_t i = 0; i < json_array_size(passes); i++) {
        size_t slot = slot_of(json_array_get(passes, i), slots);
        if (slot < SLOT_COUNT && slots[slot] && !json_equal(slots[slot], json_array_get(passes, i)))
            return zs_fail(error, ZS_BAD_INPUT, "%s: it has %s twice", project->name, slot_names[slot]);
        if (slot < SLOT_COUNT)
            slots[slot] = json_array_get(passes, i);
    }
    if (!slots[IMAGE_SLOT])
        return zs_fail(error, ZS_BAD_INPUT,
                       "%s: this JSON is no Shadertoy shader: \"renderpass\" has no Image pass",
                       project->name);
    for (size_t slot = 0; slot < SLOT_COUNT; slot++)
        if (slots[slot])
            ZS_TRY(read_pass(project, slots, slot, error));
    return ZS_OK;
}

typedef struct json_feed {
    const char *at;
    bool out_of_memory;
} json_feed;

// Short of memory, Jansson drops characters or blames the text, and its next number clears errno.
static size_t feed_json(void *buffer, size_t room, void *user)
{
    json_feed *feed = user;
    size_t size = 0;
    feed->out_of_memory |= errno == ENOMEM;
    while (size < room && feed->at[size] && (size == 0 || !isdigit((unsigned char)feed->at[size])))
        size++;
    memcpy(buffer, feed->at, size);
    feed->at += size;
    return size;
}

static zs_status read_json(zs_project *project, const char *text, zs_error *error)
{
    json_error_t fault;
    json_feed feed = {text, false};
    errno = 0;
    json_t *root = json_load_callback(feed_json, &feed, JSON_ALLOW_NUL, &fault);
    if (feed.out_of_memory || errno == ENOMEM) {
        json_decref(root);
        return zs_fail_memory(error);
    }
    if (!root)
        return zs_fail(error, ZS_BAD_INPUT, "%s:%d: bad JSON: %s", project->name, fault.line, fault.text);
    zs_status status = read_shader(project, root, error);
    json_decref(root);
    return status;
}

// What the site gives a texture until its author changes it.
static const zs_channel usual_texture = {
    .kind = ZS_CHANNEL_MEDIA, .filter = ZS_FILTER_MIPMAP, .repeat = true, .flip = true, .what = "texture"};

// The user's file stands in for media in any pass, and fills a channel that has nothing.
static bool give_file(zs_project *project, size_t number, const char *path)
{
    path = zs_files_format(&project->files, "%s", path);
    for (size_t i = 0; i < project->pass_count; i++) {
        zs_channel *channel = &project->passes[i].channels[number];
        if (channel->kind == ZS_CHANNEL_NONE)
            *channel = usual_texture;
        if (channel->kind == ZS_CHANNEL_UNSUPPORTED || channel->kind == ZS_CHANNEL_MEDIA) {
            channel->kind = ZS_CHANNEL_MEDIA;
            channel->path = path;
        }
    }
    return path != NULL;
}

static zs_status read_project(zs_project *project, const char *name, const char *text, size_t size,
                              const zs_field_options *options, zs_error *error)
{
    const zs_file *file;
    ZS_TRY(zs_files_add(&project->files, zs_file_name(name), text, size, &file, error));
    ZS_TRY(zs_files_allow(&project->files, name, options->include_paths, options->include_path_count, error));
    project->files.on_read = options->on_read;
    project->files.user = options->user;
    project->name = file->name;
    const char *start = file->text + strspn(file->text, " \t\n");
    project->from_site = project->channels_known = *start == '{' || *start == '[';
    if (project->from_site) {
        ZS_TRY(read_json(project, file->text, error));
    } else {
        project->passes[project->pass_count++] =
            (zs_pass){ZS_PASS_IMAGE,
                      slot_names[IMAGE_SLOT],
                      file,
                      {usual_texture, usual_texture, usual_texture, usual_texture}};
    }
    for (size_t i = 0; i < ZS_CHANNELS; i++)
        if (options->channels[i] && !give_file(project, i, options->channels[i]))
            return zs_fail_memory(error);
    project->media = options->media ? zs_files_format(&project->files, "%s", options->media) : NULL;
    return options->media && !project->media ? zs_fail_memory(error) : ZS_OK;
}

zs_status zs_project_create(const char *name, const char *text, size_t size, const zs_field_options *options,
                            zs_project **project, zs_error *error)
{
    zs_project *made = calloc(1, sizeof *made);
    if (!made)
        return zs_fail_memory(error);
    zs_status status = read_project(made, name ? name : "source", text, size, options, error);
    if (status == ZS_OK)
        *project = made;
    else
        zs_project_destroy(made);
    return status;
}

void zs_project_destroy(zs_project *project)
{
    if (project)
        zs_files_free(&project->files);
    free(project);
}

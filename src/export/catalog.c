#include "export/catalog.h"

#include "base/error.h"
#include "base/memory.h"
#include "embedded/shapes.h"
#include "export/strings.h"

#include <locale.h>
#include <string.h>

typedef struct store {
    zs_catalog catalog; // first, so that one pointer is both
    ZS_ARRAY(zs_shape) shapes;
    zs_strings strings;
    locale_t numbers;
} store;

static const struct {
    const char *name;
    bool exact_outside, exact_inside;
} labels[] = {
    {"exact", true, true},   {"bound inside", true, false}, {"bound outside", false, true},
    {"bound", false, false}, {"distorting", false, false},
};

#define keep(owner, ...) zs_strings_format(&(owner)->strings, __VA_ARGS__)

// What follows `start`, if the text begins with it.
static const char *after(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) ? NULL : text + strlen(start);
}

static bool read_number(const store *owner, const char *text, double *number)
{
    char *end;
    *number = strtod_l(text, &end, owner->numbers);
    return end != text && !*end;
}

// "r = .5 in 0..1", "n = 5 in 3..9" or "b = vec2(.5, 1.) in 0..1".
static bool read_parameter(store *owner, char *text, zs_shape *shape)
{
    char *value = strstr(text, " = "), *min = strstr(text, " in "), *max = min ? strstr(min, "..") : NULL;
    if (!value || !max || min < value + 3 || shape->parameter_count == ZS_SHAPE_MAX_PARAMETERS)
        return false;
    *value = *min = *max = 0;
    value += strlen(" = ");

    zs_shape_parameter *parameter = &shape->parameters[shape->parameter_count++];
    bool vector = after(value, "vec");
    parameter->name = keep(owner, "%s", text + strspn(text, " "));
    parameter->whole = !vector && !strchr(value, '.');
    const char *type = vector ? keep(owner, "%.4s", value) : parameter->whole ? "int" : "float";
    shape->scene = keep(owner, "%suniform %s %s = %s;\n", shape->scene, type, parameter->name, value);

    char *rest = vector ? value + strcspn(value, "(") : value;
    for (char *word; (word = strtok_r(rest, "(, )", &rest));) {
        if (parameter->count == ZS_COUNT(parameter->values) ||
            !read_number(owner, word, &parameter->values[parameter->count++]))
            return false;
    }
    return read_number(owner, min + strlen(" in "), &parameter->min) &&
           read_number(owner, max + strlen(".."), &parameter->max);
}

// One line of a function's comment, without its slashes.
static bool read_comment(store *owner, char *text, zs_shape *shape)
{
    if (!shape->label) {
        for (size_t i = 0; i < ZS_COUNT(labels); i++) {
            const char *colon = after(text, labels[i].name), *example = colon ? after(colon, ": ") : NULL;
            if (!example)
                continue;
            shape->label = labels[i].name;
            shape->exact_outside = labels[i].exact_outside;
            shape->exact_inside = labels[i].exact_inside;
            shape->example = keep(owner, "%s", example);
            shape->scene = "#include <zeroset/shapes.glsl>\n";
            return shape->description;
        }
        shape->description =
            shape->description ? keep(owner, "%s %s", shape->description, text) : keep(owner, "%s", text);
        return true;
    }
    const char *slope = after(text, "slope: ");
    if (slope) {
        shape->slope = keep(owner, "%s", slope);
        return true;
    }
    for (char *parameter; (parameter = strtok_r(text, ";", &text));) {
        if (!read_parameter(owner, parameter, shape))
            return false;
    }
    return true;
}

static bool read_signature(store *owner, const char *text, zs_shape *shape)
{
    const char *name = strchr(text, ' '), *parameters = strchr(text, '(');
    if (!name || !parameters || parameters < name || !shape->label || !shape->topic)
        return false;
    shape->signature = keep(owner, "%s", text);
    shape->name = shape->unique_name = keep(owner, "%.*s", (int)(parameters - name - 1), name + 1);
    for (size_t i = 0; i < owner->shapes.count; i++) {
        zs_shape *other = &owner->shapes.items[i];
        if (!strcmp(other->name, shape->name))
            (after(parameters, "(vec2") ? shape : other)->unique_name = keep(owner, "%s2D", shape->name);
    }
    owner->strings.failed |= !ZS_PUSH(owner->shapes, *shape);
    return !shape->slope == (strcmp(shape->label, "distorting") != 0);
}

static zs_status read_lines(store *owner, char *rest, zs_error *error)
{
    zs_shape shape = {0};
    int number = 0;
    for (char *line; (line = strsep(&rest, "\n"));) {
        shape.line = ++number;
        bool sound = true;
        if (after(line, "/// # ")) {
            shape.topic = keep(owner, "%s", line + strlen("/// # "));
        } else if (after(line, "/// ")) {
            sound = read_comment(owner, line + strlen("/// "), &shape);
        } else if (shape.description) {
            sound = read_signature(owner, line, &shape);
            shape = (zs_shape){.topic = shape.topic};
        }
        if (owner->strings.failed)
            return zs_fail_memory(error);
        if (!sound)
            return zs_fail(error, ZS_BAD_INPUT, "zeroset/shapes.glsl:%d: a shape's comment is malformed",
                           number);
    }
    return ZS_OK;
}

zs_status zs_catalog_parse(const char *text, zs_catalog **catalog, zs_error *error)
{
    *catalog = NULL;
    store *owner = calloc(1, sizeof *owner);
    if (!owner)
        return zs_fail_memory(error);
    owner->numbers = newlocale(LC_NUMERIC_MASK, "C", (locale_t)0);
    char *copy = strdup(text);
    zs_status status = copy && owner->numbers ? read_lines(owner, copy, error) : zs_fail_memory(error);
    free(copy);
    if (owner->numbers)
        freelocale(owner->numbers);

    owner->catalog = (zs_catalog){owner->shapes.items, owner->shapes.count, text};
    if (status == ZS_OK)
        *catalog = &owner->catalog;
    else
        zs_catalog_destroy(&owner->catalog);
    return status;
}

zs_status zs_catalog_create(zs_catalog **catalog, zs_error *error)
{
    return zs_catalog_parse(zs_embedded_shapes, catalog, error);
}

void zs_catalog_destroy(zs_catalog *catalog)
{
    store *owner = (store *)catalog;
    if (!owner)
        return;
    zs_strings_free(&owner->strings);
    free(owner->shapes.items);
    free(owner);
}

const zs_shape *zs_catalog_find(const zs_catalog *catalog, const char *name)
{
    for (size_t i = 0; i < catalog->count; i++) {
        if (!strcmp(catalog->shapes[i].unique_name, name))
            return &catalog->shapes[i];
    }
    return NULL;
}

#include "cli.h"

#include <string.h>

static json_t *describe(const zs_shape *shape)
{
    json_t *parameters = json_array();
    for (size_t i = 0; i < shape->parameter_count; i++) {
        const zs_shape_parameter *parameter = &shape->parameters[i];
        float values[4];
        for (size_t j = 0; j < parameter->count; j++)
            values[j] = (float)parameter->values[j];
        parameters = cli_json_append(parameters, json_pack("{sssosfsf}", "name", parameter->name, "values",
                                                           cli_json_floats(values, parameter->count), "min",
                                                           parameter->min, "max", parameter->max));
    }
    return json_pack("{ss ss ss ss ss ss ss* ss ss so}", "name", shape->name, "unique_name",
                     shape->unique_name, "signature", shape->signature, "topic", shape->topic, "description",
                     shape->description, "label", shape->label, "slope", shape->slope, "example",
                     shape->example, "scene", shape->scene, "parameters", parameters);
}

static void print_in_full(const zs_shape *shape)
{
    printf("%s\n    %s\n    Label: %s", shape->signature, shape->description, shape->label);
    if (shape->slope)
        printf(", with a slope of at most %s", shape->slope);
    printf("\n\n%sfloat map(vec3 p) { return %s; }\n\n", shape->scene, shape->example);
}

// A few matches are shown in full, and more as a list.
static zs_status list(cli_state *cli, const zs_catalog *catalog, const char *word)
{
    enum { MOST_IN_FULL = 3 };
    size_t matches = 0;
    cli_suggestion suggestion = {.word = word};
    for (size_t i = 0; i < catalog->count; i++) {
        matches += strcasestr(catalog->shapes[i].unique_name, word) != NULL;
        cli_consider(&suggestion, catalog->shapes[i].name);
    }
    if (!matches && suggestion.best)
        return cli_fail(cli, "no shape's name holds '%s'; did you mean %s?", word, suggestion.best);
    if (!matches)
        return cli_fail(cli, "no shape's name holds '%s'; zeroset shapes lists them all", word);

    cli_report(cli, "shapes", json_array());
    const char *topic = NULL;
    for (const zs_shape *shape = catalog->shapes; shape < catalog->shapes + catalog->count; shape++) {
        if (!strcasestr(shape->unique_name, word))
            continue;
        if (cli->json) {
            if (json_array_append_new(json_object_get(cli->report, "shapes"), describe(shape)) != 0)
                return cli_fail_memory(cli);
        } else if (matches <= MOST_IN_FULL || strcmp(shape->name, word) == 0) {
            print_in_full(shape);
        } else if (!zs_catalog_find(catalog, word)) {
            if (shape->topic != topic)
                printf("%s%s\n", topic ? "\n" : "", shape->topic);
            topic = shape->topic;
            printf("  %-14s %s\n", shape->label, shape->signature);
        }
    }
    return ZS_OK;
}

static zs_status write_library(cli_state *cli, const zs_catalog *catalog)
{
    enum { FORMAT_HEADER, FORMAT_GLSL };
    int format;
    if (cli->file)
        return cli_fail(cli, "-o writes the whole library, so it excludes a name");
    CLI_TRY(cli_open_output(cli, "h|glsl", &format));
    if (format == FORMAT_GLSL)
        return zs_output_write(cli->output, catalog->text, strlen(catalog->text), &cli->error);
    return zs_export_shapes(zs_output_stream(cli->output), &cli->error);
}

static zs_status run(cli_state *cli)
{
    CLI_TRY(cli_parse(cli, NULL));
    zs_catalog *catalog;
    CLI_TRY(zs_catalog_create(&catalog, &cli->error));
    zs_status status =
        cli->output_path ? write_library(cli, catalog) : list(cli, catalog, cli->file ? cli->file : "");
    zs_catalog_destroy(catalog);
    return status;
}

const cli_command cli_shapes_command = {
    .name = "shapes",
    .summary = "The shape library: list it, or write it as C or GLSL",
    .examples = "zeroset shapes\n"
                "zeroset shapes prism\n"
                "zeroset shapes -o shapes.h\n",
    .formats = "write the whole library, as .h or .glsl",
    .run = run,
    .needs_no_field = true,
};

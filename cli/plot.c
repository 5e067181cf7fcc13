#include "plot.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *cli_parse_plane(const cli_option *option, const char *text)
{
    char normal_text[128];
    size_t length = strcspn(text, "=");
    snprintf(normal_text, sizeof normal_text, "%.*s", (int)length, text);
    int axis = cli_find_choice("x|y|z", normal_text);
    double normal[3] = {axis == 0, axis == 1, axis == 2}, offset = NAN;
    if ((axis < 0 && cli_read_numbers(normal_text, normal, 3) != 3) ||
        (text[length] && !cli_read_numbers(text + length + 1, &offset, 1)))
        return "a plane such as y, y=0.5 or 1,1,0=0.5";
    *(zs_plane *)option->target =
        (zs_plane){{(float)normal[0], (float)normal[1], (float)normal[2]}, (float)offset};
    return NULL;
}

// Counts those that do not fit too, for zs_plot_validate() to refuse.
static const char *parse_probe(const cli_option *option, const char *text)
{
    zs_plot_options *options = option->target;
    cli_option point = CLI_FLOATS(option->name, option->argument,
                                  options->probes[options->probe_count++ % ZS_PLOT_MAX_PROBES], 2, NULL);
    return cli_parse_floats(&point, text);
}

static json_t *describe_region(const zs_plot_report *report, const zs_region *region)
{
    json_t *choices = json_array();
    for (size_t i = 0; i < report->choice_count; i++) {
        const zs_choice *choice = &report->choices[i];
        if (region->outcomes[i][0])
            choices = cli_json_append(choices,
                                      json_pack("{sssosiss}", "kind", choice->kind, "file",
                                                cli_json_text(choice->source.file ? choice->source.file : ""),
                                                "line", choice->source.line, "takes", region->outcomes[i]));
    }
    return json_pack("{sosososo}", "share", cli_json_float(region->share), "point",
                     cli_json_floats(region->point, 3), "color",
                     json_sprintf("#%02x%02x%02x", region->color[0], region->color[1], region->color[2]),
                     "choices", choices);
}

static void report_regions(cli_state *cli, const zs_plot_report *report)
{
    json_t *regions = json_array();
    for (size_t i = 0; i < report->region_count; i++)
        regions = cli_json_append(regions, describe_region(report, &report->regions[i]));
    cli_report(cli, "region_count", json_integer((json_int_t)report->region_total));
    cli_report(cli, "regions", regions);
    cli_note(cli, "Regions: %zu", report->region_total);
}

static void report_probes(cli_state *cli, const zs_probe *probes, size_t count)
{
    json_t *list = json_array();
    for (const zs_probe *probe = probes; probe < probes + count; probe++) {
        const float *p = probe->point, *q = probe->nearest;
        bool found = isfinite(probe->distance);
        list = cli_json_append(list, json_pack("{sosososo}", "point", cli_json_floats(p, 3), "value",
                                               cli_json_float(probe->value), "nearest",
                                               found ? cli_json_floats(q, 3) : json_null(), "distance",
                                               cli_json_float(probe->distance)));
        cli_note(cli, "At %g,%g,%g the value is %.5g", p[0], p[1], p[2], probe->value);
        if (found)
            cli_note(cli, "  The surface is %.5g away, at %.5g,%.5g,%.5g", probe->distance, q[0], q[1], q[2]);
    }
    cli_report(cli, "probes", list);
}

void cli_report_slice(cli_state *cli, const zs_plane *plane, const float window[4])
{
    cli_report(cli, "plane",
               json_pack("{soso}", "normal", cli_json_floats(plane->normal, 3), "offset",
                         cli_json_float(plane->offset)));
    cli_report(cli, "window", cli_json_floats(window, 4));
}

static void report_plot(cli_state *cli, const zs_plot_options *options, const zs_plot_report *report)
{
    const int *frame = report->frame;
    cli_report_slice(cli, &report->plane, report->window);
    cli_report(cli, "size", json_pack("[ii]", options->width, options->height));
    cli_report(cli, "frame", json_pack("[iiii]", frame[0], frame[1], frame[2], frame[3]));
    cli_report(cli, "spacing", cli_json_float(report->spacing));
    cli_report(cli, "range", cli_json_floats((float[]){report->low, report->high}, 2));
    const char *shown = options->against ? "Difference" : "Error";
    if (options->mode == ZS_PLOT_ERROR && isnan(report->low))
        cli_note(cli, "%s: nowhere finite in the window", shown);
    else if (options->mode == ZS_PLOT_ERROR)
        cli_note(cli, "%s: from %.3g to %.3g", shown, report->low, report->high);
    if (options->mode == ZS_PLOT_REGIONS)
        report_regions(cli, report);
    if (options->probe_count)
        report_probes(cli, report->probes, options->probe_count);
}

zs_status cli_write_plot(cli_state *cli, const zs_plot_options *options, zs_plot_report *report)
{
    uint8_t *rgba = malloc(4 * (size_t)options->width * (size_t)options->height);
    zs_status status = rgba ? zs_plot(cli->field, options, rgba, report, &cli->error) : cli_fail_memory(cli);
    if (status == ZS_OK)
        status = zs_png_write(cli->output, rgba, options->width, options->height, &cli->error);
    free(rgba);
    return status;
}

static zs_status run(cli_state *cli)
{
    zs_plot_options options = zs_plot_defaults();
    const char *expression = NULL;
    int size[2] = {options.width, options.height};
    bool regions = false, errors = false;
    const cli_option table[] = {
        CLI_OPTION("slice", "PLANE", cli_parse_plane, &options.plane,
                   "the plane, such as y, y=0.5, or 1,1,0=0.5 for x + y = 0.5 (default: z)"),
        CLI_FLAG("regions", &regions, "colour by the branches that decide the value"),
        CLI_FLAG("error", &errors, "colour by the difference from the true distance"),
        CLI_TEXT("against", "EXPR", &expression, "colour by the difference from another field"),
        CLI_OPTION("probe", "X,Y", parse_probe, &options,
                   "show a point's value and its nearest surface point; may be repeated"),
        CLI_FLOATS("window", "X0,Y0,X1,Y1", options.window, 4, "the part of the plane to show"),
        CLI_FLOAT("spacing", "D", &options.spacing, "the difference in value between contours"),
        CLI_SIZE("size", size, "in pixels (default: 1120x880)"),
        CLI_TEXT("title", "TEXT", &options.title, "above the plot (default: the field's name)"),
        CLI_FLAG("bare", &options.bare, "no axes, title or legend"),
        {0},
    };
    CLI_TRY(cli_parse(cli, table));
    if (regions + errors + (expression != NULL) > 1)
        return cli_fail(cli, "give one of --regions, --error and --against");
    // To the library, zero means that none is given.
    if (cli_given(cli, "spacing") && options.spacing == 0)
        return cli_fail(cli, "--spacing must be above zero");
    if (cli_given(cli, "window") && options.window[0] == options.window[2])
        return cli_fail(cli, "the window has no width");
    options.width = size[0];
    options.height = size[1];
    options.mode = regions ? ZS_PLOT_REGIONS : errors || expression ? ZS_PLOT_ERROR : ZS_PLOT_VALUE;
    CLI_TRY(zs_plot_validate(&options, &cli->error));
    CLI_TRY(cli_open_output(cli, "png", NULL));
    CLI_TRY(cli_load_field(cli));
    if (expression)
        CLI_TRY(cli_compile_field(cli, expression, &cli->against));
    options.against = cli->against;
    zs_plot_report report;
    CLI_TRY(cli_write_plot(cli, &options, &report));
    report_plot(cli, &options, &report);
    return ZS_OK;
}

const cli_command cli_plot_command = {
    .name = "plot",
    .summary = "A flat field or a slice, with contours, regions or errors",
    .examples = "zeroset plot prism.glsl --regions -o regions.png\n"
                "zeroset plot prism.glsl --slice y=0.2 --probe 1,0.8\n"
                "zeroset plot -e 'max(abs(p.x), abs(p.y)) - 1.' --error\n",
    .formats = "the picture, as .png",
    .run = run,
};

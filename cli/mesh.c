#include "cli.h"

#include <math.h>
#include <stdlib.h>

// The formats of meshes, in the order of zs_mesh_format, and then those of outlines.
#define FORMATS "stl|3mf|obj|ply|glb|svg|dxf"
enum { FIRST_OUTLINE = ZS_MESH_GLB + 1 };

// A number, and its unit in millimetres: 0 if it has none.
static bool read_length(const char *text, double *number, double *unit)
{
    static const double units[] = {1, 10, 1000, 25.4, 0.001};
    char *end;
    *number = strtod(text, &end);
    bool has_digits = end != text;
    while (*end == ' ')
        end++;
    int found = cli_find_choice("mm|cm|m|in|um", end);
    *unit = found < 0 ? 0 : units[found];
    return has_digits && (found >= 0 || !*end) && isfinite(*number * 1000) && *number >= 0;
}

// `option->count` says whether zero will do.
static const char *parse_length(const cli_option *option, const char *text)
{
    double number, unit;
    if (!read_length(text, &number, &unit) || (number == 0 && option->count))
        return "a length above zero, such as 50mm, 5cm or 2in";
    *(double *)option->target = unit > 0 ? number * unit : number;
    return NULL;
}

static const char *parse_tolerance(const cli_option *option, const char *text)
{
    zs_mesh_options *options = option->target;
    double number, unit;
    if (!read_length(text, &number, &unit) || number == 0)
        return "a number above zero, or a printed length such as 0.05mm";
    options->tolerance = unit > 0 ? 0 : number;
    options->printed_tolerance = number * unit;
    return NULL;
}

static void report_places(cli_state *cli, const char *key, const zs_mesh_places *places)
{
    json_t *list = json_array();
    for (size_t i = 0; i < places->count; i++) {
        const float *low = places->boxes[i].min, *high = places->boxes[i].max;
        cli->report_incomplete |= json_array_append_new(list, json_pack("[oo]", cli_json_floats(low, 3),
                                                                        cli_json_floats(high, 3))) != 0;
        cli_note(cli, "  from %.4g,%.4g,%.4g to %.4g,%.4g,%.4g", low[0], low[1], low[2], high[0], high[1],
                 high[2]);
    }
    cli_report(cli, key, list);
}

static void report_count(cli_state *cli, const char *key, size_t count)
{
    cli_report(cli, key, json_integer((json_int_t)count));
}

static void report_shared(cli_state *cli, const zs_mesh_report *report, size_t axes, bool millimeters)
{
    const char *unit = millimeters ? " mm" : "";
    float size[3];
    for (size_t axis = 0; axis < 3; axis++)
        size[axis] = report->box.max[axis] - report->box.min[axis];
    cli_report(cli, "size", cli_json_floats(size, axes));
    cli_report(cli, "scale", cli_json_double(report->scale));
    cli_report(cli, "area", cli_json_double(report->area));
    cli_report(cli, "tolerance", cli_json_double(report->tolerance));
    cli_report(cli, "deviation", cli_json_double(report->deviation));
    if (axes == 3)
        cli_note(cli, "Size: %.5g x %.5g x %.5g%s; volume %.6g; area %.6g", size[0], size[1], size[2], unit,
                 report->volume, report->area);
    else
        cli_note(cli, "Size: %.5g x %.5g%s; area %.6g", size[0], size[1], unit, report->area);
    cli_note(cli, "Deviation: at most %.3g%s as measured, for a tolerance of %.3g%s", report->deviation, unit,
             report->tolerance, unit);
    if (report->deviation > 1.0001 * report->tolerance)
        cli_note(cli, "The surface is too rough to follow at this tolerance in a few places");
    if (report->thin.count)
        cli_note(cli, "Something thinner than the tolerance may be lost here:");
    report_places(cli, "thin", &report->thin);
}

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

static zs_status write_mesh(cli_state *cli, const zs_mesh_options *options, zs_mesh_format format)
{
    zs_mesh mesh;
    zs_mesh_report report;
    CLI_TRY(zs_mesh_create(cli->field, options, &mesh, &report, &cli->error));
    cli_report_extent(cli, &report.extent);
    report_count(cli, "triangles", mesh.triangle_count);
    report_count(cli, "vertices", mesh.vertex_count);
    report_count(cli, "shells", report.shells);
    report_count(cli, "genus", report.genus);
    report_count(cli, "voids", report.voids);
    cli_report(cli, "volume", cli_json_double(report.volume));
    cli_note(cli, "Mesh: %zu triangles; %zu shell%s; genus %zu; %zu sealed void%s", mesh.triangle_count,
             report.shells, plural(report.shells), report.genus, report.voids, plural(report.voids));
    report_shared(cli, &report, 3, mesh.millimeters);
    if (options->hollow > 0) {
        report_count(cli, "drains", report.drains);
        cli_note(cli, "Hollow: a wall of %g mm, with %zu drain hole%s", options->hollow, report.drains,
                 plural(report.drains));
    }
    if (options->min_wall > 0) {
        cli_report(cli, "thinnest_wall",
                   cli_json_double(report.thin_walls.count ? report.thinnest_wall : NAN));
        if (report.thin_walls.count)
            cli_note(cli, "Walls are thinner than %g mm here, down to %.3g mm:", options->min_wall,
                     report.thinnest_wall);
        else
            cli_note(cli, "No wall is thinner than %g mm", options->min_wall);
        report_places(cli, "thin_walls", &report.thin_walls);
    }
    zs_status status = zs_mesh_write(cli->output, &mesh, format, &cli->error);
    zs_mesh_free(&mesh);
    return status;
}

static zs_status write_outline(cli_state *cli, const zs_mesh_options *options, zs_outline_format format)
{
    zs_outline outline;
    zs_mesh_report report;
    CLI_TRY(zs_outline_create(cli->field, options, &outline, &report, &cli->error));
    size_t points = outline.loop_count ? outline.ends[outline.loop_count - 1] : 0;
    cli_report_extent(cli, &report.extent);
    report_count(cli, "points", points);
    report_count(cli, "loops", outline.loop_count);
    report_count(cli, "holes", report.voids);
    cli_note(cli, "Outline: %zu points in %zu loop%s; %zu hole%s", points, outline.loop_count,
             plural(outline.loop_count), report.voids, plural(report.voids));
    report_shared(cli, &report, 2, outline.millimeters);
    zs_status status = zs_outline_write(cli->output, &outline, format, &cli->error);
    zs_outline_free(&outline);
    return status;
}

static zs_status run(cli_state *cli)
{
    zs_mesh_options options = zs_mesh_defaults();
    int format;
    const cli_option table[] = {
        CLI_OPTION("tolerance", "T", parse_tolerance, &options,
                   "the largest error, in the field's units or as printed, such as 0.05mm (default: 1/2000 "
                   "of the diagonal)"),
        CLI_OPTION("fit", "LENGTH", parse_length, &options.fit,
                   "scale the longest side to this, such as 50mm"),
        CLI_OPTION("scale", "LENGTH", parse_length, &options.scale,
                   "the printed length of one unit of the field"),
        CLI_FLAG("z-up", &options.z_up, "turn the field's +y to +z, as printers have it"),
        CLI_OPTION("min-wall", "LENGTH", parse_length, &options.min_wall,
                   "point out walls thinner than this"),
        CLI_OPTION("hollow", "LENGTH", parse_length, &options.hollow, "leave only a wall of this thickness"),
        {"drain", "LENGTH", parse_length, &options.drain,
         "the diameter of drain holes, or 0 for none (default: 3mm)", 0, 0},
        CLI_TEXT("color", "EXPR", &cli->field_options.color,
                 "vertex colours in sRGB, as a GLSL vec3 expression in p"),
        {0},
    };
    CLI_TRY(cli_parse(cli, table));
    CLI_TRY(cli_open_output(cli, FORMATS, &format));
    if (cli_given(cli, "drain") && options.hollow == 0)
        return cli_fail(cli, "--drain needs --hollow");
    if (cli->field_options.color && (format == ZS_MESH_STL || format >= FIRST_OUTLINE))
        return cli_fail(cli, "--color needs a format with vertex colours: 3mf, obj, ply or glb");
    if (options.z_up && format == ZS_MESH_GLB)
        return cli_fail(cli, "in a GLB file +y is always up, so it takes no --z-up");
    CLI_TRY(cli_load_field(cli));
    return format < FIRST_OUTLINE ? write_mesh(cli, &options, (zs_mesh_format)format)
                                  : write_outline(cli, &options, (zs_outline_format)(format - FIRST_OUTLINE));
}

const cli_command cli_mesh_command = {
    .name = "mesh",
    .summary = "A solid that prints, or the outline of a flat field",
    .examples = "zeroset mesh prism.glsl -o prism.stl\n"
                "zeroset mesh prism.glsl --fit 50mm --z-up --hollow 2mm -o prism.3mf\n"
                "zeroset mesh -e 'sdHeart(p.xy)' --fit 80mm -o heart.svg\n",
    .formats = "a solid as .stl, .3mf, .obj, .ply or .glb; an outline as .svg or .dxf",
    .run = run,
};

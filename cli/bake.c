#include "cli.h"

#include <math.h>
#include <stdlib.h>

// N, WxH or WxHxD.
static const char *parse_grid_size(const cli_option *option, const char *text)
{
    int *size = option->target;
    size[2] = 0;
    size_t count = cli_read_sides(text, size, 3);
    if (count == 1)
        size[1] = size[2] = size[0];
    return count ? NULL : "a number of points such as 256, or 256x128x64, or 512x512 for one layer";
}

// Also as 1e6.
static const char *parse_count(const cli_option *option, const char *text)
{
    double number;
    if (!cli_read_numbers(text, &number, 1) || number < 0 || number > 1e15 || number != floor(number))
        return "a whole number of samples";
    *(size_t *)option->target = (size_t)number;
    return NULL;
}

static bool has_extension(const char *path, const char *extensions)
{
    const char *extension = cli_extension(path);
    return extension && cli_find_choice(extensions, extension) >= 0;
}

// Within given bounds, only samples of the surface need there to be one.
static zs_status find_extent(cli_state *cli, bool needs_surface, zs_extent *extent)
{
    CLI_TRY(cli_load_field(cli));
    *extent = (zs_extent){.bounds = cli->bounds, .kind = ZS_BOUNDS_GIVEN};
    if (needs_surface || !cli_given(cli, "bounds"))
        return zs_field_extent(cli->field, extent, &cli->error);
    return ZS_OK;
}

// Values are baked as they are, so the level that would be drawn does not apply.
static void report_bounds(cli_state *cli, zs_box bounds, zs_bounds_kind kind)
{
    cli_report_extent(cli, &(zs_extent){.bounds = bounds, .kind = kind});
}

static json_t *json_triple(const double numbers[3])
{
    return json_pack("[fff]", numbers[0], numbers[1], numbers[2]);
}

static void report_grid(cli_state *cli, const zs_grid *grid, zs_bounds_kind kind)
{
    const int *size = grid->size;
    const double *origin = grid->origin, *spacing = grid->spacing;
    report_bounds(cli, zs_grid_bounds(grid), kind);
    cli_report(cli, "size", json_pack(size[2] ? "[iii]" : "[ii]", size[0], size[1], size[2]));
    cli_report(cli, "origin", json_triple(origin));
    cli_report(cli, "spacing", json_triple(spacing));
    cli_note(cli, "Grid: %dx%dx%d from %.6g,%.6g,%.6g in steps of %.6g,%.6g,%.6g", size[0], size[1],
             size[2] ? size[2] : 1, origin[0], origin[1], origin[2], spacing[0], spacing[1], spacing[2]);
}

typedef struct job {
    zs_grid grid;
    const zs_sample_options *samples; // or NULL, for the grid
    int format;
} job;

static zs_status write_values(cli_state *cli, const job *work)
{
    if (work->samples)
        return zs_bake_samples_write(cli->output, cli->field, work->samples, (zs_sample_format)work->format,
                                     &cli->error);
    return zs_bake_grid_write(cli->output, cli->field, &work->grid, (zs_grid_format)work->format,
                              &cli->error);
}

// Both are whole before either takes its place.
static zs_status write_both(cli_state *cli, const job *work, zs_output *report)
{
    FILE *stream = zs_output_stream(report);
    if (!cli_print_report(cli, stream) && !ferror(stream))
        return cli_fail_memory(cli);
    fflush(stream);
    CLI_TRY(zs_output_write(report, "", 0, &cli->error));
    CLI_TRY(write_values(cli, work));
    return cli_commit_output(cli);
}

// An .npy has no room for the bounds and the spacing, so the report goes beside it.
static zs_status write_files(cli_state *cli, const job *work)
{
    const char *array_path = cli->output_path;
    if (!has_extension(array_path, "npy"))
        return write_values(cli, work);
    char *path;
    if (asprintf(&path, "%s.json", array_path) < 0)
        return cli_fail_memory(cli);
    zs_output *report;
    zs_status status = cli_begin_file(cli, path, &report, &cli->error);
    if (status == ZS_OK)
        status = cli_end_file(cli, path, report, write_both(cli, work, report), &cli->error);
    if (status == ZS_OK)
        cli_note(cli, "Wrote %s", path);
    free(path);
    return status;
}

static zs_status bake_grid(cli_state *cli, const zs_grid_options *options, bool half)
{
    int format;
    CLI_TRY(cli_refuse(cli, "spread|gradient|seed", "is for samples: add --uniform, --near or --surface"));
    if (!cli_given(cli, "bounds"))
        CLI_TRY(cli_refuse(cli, "corners", "needs --bounds"));
    if (cli_given(cli, "spacing") && options->spacing <= 0)
        return cli_fail(cli, "--spacing must be above zero");
    if (has_extension(cli->output_path, "ply"))
        return cli_fail(cli, "PLY is for samples: add --uniform, --near or --surface");
    if (half && has_extension(cli->output_path, "npy|vti"))
        return cli_fail(cli, "--half is for .ktx2");
    CLI_TRY(cli_open_output(cli, half ? "ktx2" : "npy|ktx2|vti", &format));
    zs_extent extent;
    job work = {.format = half ? ZS_GRID_KTX2_HALF : format};
    CLI_TRY(find_extent(cli, false, &extent));
    CLI_TRY(zs_grid_fit(&extent, options, &work.grid, &cli->error));
    report_grid(cli, &work.grid, extent.kind);
    return write_files(cli, &work);
}

static zs_status bake_samples(cli_state *cli, zs_sample_options options)
{
    int format;
    CLI_TRY(cli_refuse(cli, "size|spacing|corners|half", "is for a grid, and not for samples"));
    if (cli_given(cli, "spread") && options.spread <= 0)
        return cli_fail(cli, "--spread must be above zero");
    CLI_TRY(cli_open_output(cli, "npy|ply", &format));
    zs_extent extent;
    CLI_TRY(find_extent(cli, options.near || options.surface, &extent));
    report_bounds(cli, extent.bounds, extent.kind);
    cli_report(cli, "samples",
               json_pack("{sI sI sI}", "uniform", (json_int_t)options.uniform, "near",
                         (json_int_t)options.near, "surface", (json_int_t)options.surface));
    options.extent = &extent;
    return write_files(cli, &(job){.samples = &options, .format = format});
}

static zs_status run(cli_state *cli)
{
    zs_grid_options grid = zs_grid_defaults();
    zs_sample_options samples = zs_sample_defaults();
    bool half = false;
    const cli_option table[] = {
        CLI_OPTION("size", "WxHxD", parse_grid_size, grid.size,
                   "the grid's points: N is a cube, WxH one layer (default: 128 on the longest side)"),
        CLI_DOUBLE("spacing", "D", &grid.spacing,
                   "the distance between the grid's points, in place of --size"),
        CLI_FLAG("corners", &grid.corners, "put the outermost points on --bounds, not half a step within"),
        CLI_FLAG("half", &half, "16-bit floats, for .ktx2"),
        CLI_OPTION("uniform", "N", parse_count, &samples.uniform,
                   "in place of a grid: samples throughout the bounds"),
        CLI_OPTION("near", "N", parse_count, &samples.near, "samples near the surface"),
        CLI_OPTION("surface", "N", parse_count, &samples.surface, "samples on the surface, evenly by area"),
        CLI_FLOAT("spread", "S", &samples.spread,
                  "the standard deviation of --near (default: 1/100 of the bounds' diagonal)"),
        CLI_FLAG("gradient", &samples.gradient, "follow each sample's value with its derivatives"),
        CLI_FLAG("true-distance", &grid.true_distance,
                 "measure the distance to the surface, in place of the value"),
        CLI_SEED(&samples.seed, "take other samples (default: 0)"),
        {0},
    };
    CLI_TRY(cli_parse(cli, table));
    samples.true_distance = grid.true_distance;
    if (cli_given(cli, "uniform") || cli_given(cli, "near") || cli_given(cli, "surface"))
        return bake_samples(cli, samples);
    return bake_grid(cli, &grid, half);
}

const cli_command cli_bake_command = {
    .name = "bake",
    .summary = "A grid of values, or samples near the surface",
    .examples = "zeroset bake prism.glsl --size 256 -o prism.npy\n"
                "zeroset bake prism.glsl --size 64 --half -o prism.ktx2\n"
                "zeroset bake prism.glsl --near 500000 --uniform 25000 --gradient -o samples.ply\n",
    .formats = "a grid as .npy, .ktx2 or .vti; samples as .npy or .ply",
    .run = run,
};

#include "cli.h"

#include <stdlib.h>
#include <string.h>

// A GPU repays its start-up only on a large batch, and a CPU is fastest while a batch stays in its cache.
enum { SMALL_BATCH = 1 << 16, LARGE_BATCH = 1 << 21, CHEAP_OPERATIONS = 2000 };

typedef enum format { FORMAT_CSV, FORMAT_TEXT, FORMAT_NPY, FORMAT_REPORT } format;

typedef struct evaluation {
    cli_state *cli;
    format format;
    size_t columns, done;
    json_t *rows; // for FORMAT_REPORT
} evaluation;

static zs_status write_header(const evaluation *job, size_t count)
{
    size_t shape[] = {count, job->columns};
    return zs_npy_write(job->cli->output, NULL, shape, job->columns > 1 ? 2 : 1, &job->cli->error);
}

static zs_status evaluate(evaluation *job, const float *xyz, size_t count, float *results)
{
    cli_state *cli = job->cli;
    CLI_TRY((job->columns > 1 ? zs_field_gradients : zs_field_values)(cli->field, xyz, count, results,
                                                                      &cli->error));
    job->done += count;
    if (job->format == FORMAT_NPY)
        return zs_output_write(cli->output, results, count * job->columns * sizeof *results, &cli->error);
    if (job->format != FORMAT_REPORT)
        return zs_csv_write(cli->output, results, count, job->columns, &cli->error);
    for (size_t i = 0; i < count; i++) {
        const float *row = results + i * job->columns;
        if (json_array_append_new(job->rows, job->columns > 1 ? cli_json_floats(row, job->columns)
                                                              : cli_json_float(*row)) != 0)
            return cli_fail_memory(cli);
    }
    return ZS_OK;
}

static zs_status evaluate_batches(evaluation *job, zs_points *points, float *xyz, float *results,
                                  size_t batch)
{
    cli_state *cli = job->cli;
    size_t total = zs_points_count(points);
    bool counted = total != ZS_POINTS_UNCOUNTED;
    if (job->format == FORMAT_NPY)
        CLI_TRY(write_header(job, counted ? total : 0));
    for (size_t count = batch; count == batch;) {
        CLI_TRY(cli_progress(cli, counted && total ? "evaluating" : NULL,
                             total ? (double)job->done / (double)total : 0));
        CLI_TRY(zs_points_read(points, xyz, batch, &count, &cli->error));
        CLI_TRY(evaluate(job, xyz, count, results));
    }
    if (job->format != FORMAT_NPY || counted)
        return ZS_OK;
    CLI_TRY(zs_output_rewind(cli->output, &cli->error));
    return write_header(job, job->done);
}

static zs_status evaluate_file(evaluation *job, const char *path)
{
    cli_state *cli = job->cli;
    zs_points *points;
    CLI_TRY(zs_points_open(path, zs_field_is_2d(cli->field), &points, &cli->error));
    zs_device device = cli->context_options.device;
    bool large = device == ZS_DEVICE_GPU ||
                 (device == ZS_DEVICE_AUTO && zs_field_operation_count(cli->field) > CHEAP_OPERATIONS);
    size_t batch = large ? LARGE_BATCH : SMALL_BATCH;
    float *xyz = malloc(batch * 3 * sizeof *xyz), *results = malloc(batch * job->columns * sizeof *results);
    zs_status status =
        xyz && results ? evaluate_batches(job, points, xyz, results, batch) : cli_fail_memory(cli);
    free(xyz);
    free(results);
    zs_points_close(points);
    return status;
}

static zs_status evaluate_arguments(evaluation *job, const cli_list *points)
{
    if (job->format == FORMAT_NPY)
        CLI_TRY(write_header(job, points->count));
    for (size_t i = 0; i < points->count; i++) {
        double at[3] = {0};
        float results[4];
        if (cli_read_numbers(points->items[i], at, 3) < (zs_field_is_2d(job->cli->field) ? 2u : 3u))
            return cli_fail(job->cli, "--at takes X,Y,Z, not '%s'", points->items[i]);
        CLI_TRY(evaluate(job, (float[]){(float)at[0], (float)at[1], (float)at[2]}, 1, results));
    }
    return ZS_OK;
}

static zs_status run_with_list(cli_state *cli, cli_list *at)
{
    const char *path = NULL;
    bool gradient = false;
    const cli_option options[] = {
        CLI_TEXT("points", "FILE", &path, "N by 3 numbers, as .npy or CSV; - is standard input"),
        CLI_LIST("at", "X,Y,Z", at, "one point, in place of --points; may be repeated"),
        CLI_FLAG("gradient", &gradient, "follow each value with its derivatives in x, y and z"),
        {0},
    };
    CLI_TRY(cli_parse(cli, options));
    if (!path == !at->count)
        return cli_fail(cli, "eval needs either --points FILE or --at X,Y,Z");
    if (path && cli->file && strcmp(path, "-") == 0 && strcmp(cli->file, "-") == 0)
        return cli_fail(cli, "FILE and --points cannot both be standard input");

    int chosen = FORMAT_REPORT;
    if (!cli->output_path && !cli->json)
        cli->output_path = "-";
    cli_inputs_add(&cli->inputs, path);
    if (cli->output_path)
        CLI_TRY(cli_open_output(cli, "csv|txt|npy", &chosen));
    CLI_TRY(cli_load_field(cli));

    evaluation job = {.cli = cli, .format = (format)chosen, .columns = gradient ? 4 : 1};
    if (job.format == FORMAT_REPORT) {
        cli_report(cli, "values", json_array());
        job.rows = json_object_get(cli->report, "values");
    }
    CLI_TRY(path ? evaluate_file(&job, path) : evaluate_arguments(&job, at));
    cli_report(cli, "count", json_integer((json_int_t)job.done));
    return ZS_OK;
}

static zs_status run(cli_state *cli)
{
    cli_list at = {0};
    zs_status status = run_with_list(cli, &at);
    free(at.items);
    return status;
}

const cli_command cli_eval_command = {
    .name = "eval",
    .summary = "Values and gradients at points",
    .examples = "zeroset eval prism.glsl --at 0,2,0\n"
                "zeroset eval prism.glsl --points points.csv --gradient -o values.npy\n",
    .formats = "the values, as .csv, .txt or .npy (default: CSV on standard output)",
    .run = run,
};

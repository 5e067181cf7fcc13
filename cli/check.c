#include "check.h"

#include "terminal.h"
#include <float.h>

static json_t *json_point(const float point[3])
{
    return cli_json_floats(point, 3);
}

// Adds the cause and the effect to a fault's object, and takes it over.
static json_t *json_explained(json_t *fault, const zs_source_line *cause, const char *effect)
{
    bool known = cause->line > 0;
    json_t *more = json_pack("{so so ss?}", "file", known ? cli_json_text(cause->file) : json_null(), "line",
                             known ? json_integer(cause->line) : json_null(), "effect", effect);
    if (json_object_update_new(fault, more) == 0)
        return fault;
    json_decref(fault);
    return NULL;
}

static json_t *json_worst(const zs_check_side *side)
{
    if (!side->present)
        return json_null();
    json_t *worst = json_pack("{so so so so so}", "error", cli_json_float(side->error), "point",
                              json_point(side->point), "value", cli_json_float(side->value), "distance",
                              cli_json_float(side->distance), "nearest", json_point(side->nearest));
    return json_explained(worst, &side->cause, side->effect);
}

static json_t *json_jump(const zs_check_jump *jump)
{
    json_t *fault = json_pack("{so s[oo] so}", "size", cli_json_float(jump->size), "between",
                              json_point(jump->between[0]), json_point(jump->between[1]), "values",
                              cli_json_floats(jump->values, 2));
    return json_explained(fault, &jump->cause, jump->effect);
}

static json_t *json_jumps(const zs_check_report *report)
{
    json_t *list = json_array();
    for (size_t i = 0; i < report->jump_count; i++)
        list = cli_json_append(list, json_jump(&report->jumps[i]));
    return list;
}

static json_t *json_undefined(const zs_check_undefined *fault)
{
    if (!fault->found)
        return json_null();
    return json_explained(json_pack("{so}", "point", json_point(fault->point)), &fault->cause, fault->effect);
}

static void report_scope(cli_state *cli, const zs_check_scope *scope)
{
    cli_report(cli, "tolerance", cli_json_float(scope->tolerance));
    cli_report(cli, "searched",
               json_pack("{s[oo] so si sI sI sI}", "region", json_point(scope->region.min),
                         json_point(scope->region.max), "reach", cli_json_float(scope->reach), "dimensions",
                         scope->flat ? 2 : 3, "points", (json_int_t)scope->points, "boxes",
                         (json_int_t)scope->boxes, "branches", (json_int_t)scope->branches));
}

static void report_check(cli_state *cli, const zs_check_report *report)
{
    cli_report(cli, "faulty", json_boolean(report->faulty));
    cli_report(cli, "outside", json_string(zs_grade_name(report->outside.grade)));
    cli_report(cli, "inside", json_string(zs_grade_name(report->inside.grade)));
    cli_report(cli, "unsigned", json_boolean(report->is_unsigned));
    cli_report(
        cli, "worst",
        json_pack("{so so}", "outside", json_worst(&report->outside), "inside", json_worst(&report->inside)));
    cli_report(cli, "slope", cli_json_float(report->slope));
    cli_report(cli, "slope_point", json_point(report->slope_point));
    cli_report(cli, "step_factor", cli_json_float(report->step_factor));
    cli_report(cli, "jumps", json_jumps(report));
    cli_report(cli, "seam", report->seam.size > 0 ? json_jump(&report->seam) : json_null());
    cli_report(cli, "nan", json_undefined(&report->nan));
    cli_report(cli, "infinity", json_undefined(&report->infinity));
    cli_report(
        cli, "proved",
        json_pack("{sb sb}", "finite", report->proved_finite, "continuous", report->proved_continuous));
    report_scope(cli, &report->scope);
}

static json_t *json_witness(const float point[3], const float values[2])
{
    return json_pack("{so so}", "point", json_point(point), "values", cli_json_floats(values, 2));
}

static void report_comparison(cli_state *cli, const zs_comparison *comparison)
{
    cli_report(cli, "against", cli_json_text(zs_field_entry(cli->against)));
    cli_report(cli, "same", json_boolean(comparison->same));
    cli_report(cli, "proved", json_boolean(comparison->proved));
    cli_report(cli, "difference", cli_json_float(comparison->difference));
    cli_report(cli, "worst",
               comparison->proved ? json_null() : json_witness(comparison->point, comparison->values));
    cli_report(cli, "same_solid", json_boolean(comparison->same_solid));
    cli_report(cli, "worst_sign",
               comparison->same_solid ? json_null()
                                      : json_witness(comparison->solid_point, comparison->solid_values));
    report_scope(cli, &comparison->scope);
}

// Standard output, unless the picture goes there.
static FILE *text_stream(const cli_state *cli)
{
    cli_clear_progress();
    return cli_writes_standard_output(cli) ? stderr : stdout;
}

static zs_status check_field(cli_state *cli, const zs_check_options *options)
{
    zs_check_report report;
    CLI_TRY(zs_check(cli->field, options, &report, &cli->error));
    cli->found_fault = report.faulty;
    report_check(cli, &report);
    if (!cli->json)
        cli_print_check(text_stream(cli), cli, &report);
    return cli->output ? cli_draw_check(cli, &report) : ZS_OK;
}

static zs_status compare_fields(cli_state *cli, const zs_check_options *options)
{
    zs_comparison comparison;
    CLI_TRY(zs_compare(cli->field, cli->against, options, &comparison, &cli->error));
    cli->found_fault = !comparison.same;
    report_comparison(cli, &comparison);
    if (!cli->json)
        cli_print_comparison(text_stream(cli), cli, &comparison);
    return cli->output ? cli_draw_comparison(cli, &comparison) : ZS_OK;
}

static zs_status run(cli_state *cli)
{
    zs_check_options options = zs_check_defaults();
    const char *against = NULL;
    const cli_option table[] = {
        CLI_TEXT("against", "EXPR", &against, "tell whether the field is the same as this expression"),
        CLI_FLOAT("tolerance", "T", &options.tolerance,
                  "the largest error that passes (default: 1/10,000 of the bounds' diagonal)"),
        CLI_FLOAT("effort", "N", &options.effort, "search N times as many points, up to 16 (default: 1)"),
        CLI_SEED(&options.seed, "search other points (default: 0)"),
        {0},
    };
    CLI_TRY(cli_parse(cli, table));
    if (cli_given(cli, "tolerance") && options.tolerance == 0) // which to the library is the default
        options.tolerance = FLT_MIN;
    if (cli->output_path)
        CLI_TRY(cli_open_output(cli, "png", NULL));
    CLI_TRY(cli_compile_field(cli, cli->field_options.expression, &cli->field));
    cli_report(cli, "entry", cli_json_text(zs_field_entry(cli->field)));
    if (!against)
        return check_field(cli, &options);
    CLI_TRY(cli_compile_field(cli, against, &cli->against));
    return compare_fields(cli, &options);
}

const cli_command cli_check_command = {
    .name = "check",
    .summary = "Whether the field is a true distance, and where it is not",
    .examples = "zeroset check prism.glsl\n"
                "zeroset check -e 'sdBox(p, vec3(1)) - .1 * sin(9. * p.x)' -o worst.png\n"
                "zeroset check -e 'length(p) - 1.' --against 'sdSphere(p, 1.)'\n",
    .formats = "also draw the slice through the worst point, as .png",
    .run = run,
};

// The slice through what `zeroset check` found.
#include "check.h"
#include "plot.h"

#include <string.h>

zs_status cli_draw_check(cli_state *cli, const zs_check_report *report)
{
    cli_finding findings[CLI_MAX_FINDINGS];
    zs_plot_options options = zs_plot_defaults();
    options.mode = report->surface_points > 0 ? ZS_PLOT_ERROR : ZS_PLOT_VALUE;
    if (cli_list_findings(report, findings) == 0) {
        options.mode = ZS_PLOT_VALUE;
        options.caption = "An exact distance: no fault found.";
        return cli_write_plot(cli, &options, NULL);
    }

    const cli_finding *worst = findings;
    zs_mark marks[] = {{.label = "P", .radius = worst->radius}, {.label = "Q", .joined = true}};
    memcpy(marks[0].point, worst->point, sizeof marks[0].point);
    memcpy(marks[1].point, worst->partner ? worst->partner : worst->point, sizeof marks[1].point);
    options.plane = zs_plane_through(marks[0].point, marks[1].point);
    options.marks = marks;
    options.mark_count = worst->radius > 0 ? 2 : 1;
    if (worst->radius == 0)
        options.mode = ZS_PLOT_VALUE;

    char place[32] = "", caption[2 * sizeof(cli_line) + sizeof place + 16];
    if (worst->cause.line > 0)
        snprintf(place, sizeof place, " on line %d", worst->cause.line);
    snprintf(caption, sizeof caption, "It %.255s%s.\n%.255s", worst->heading.text, place,
             worst->witness.text);
    options.caption = caption;
    return cli_write_plot(cli, &options, NULL);
}

zs_status cli_draw_comparison(cli_state *cli, const zs_comparison *comparison)
{
    zs_plot_options options = zs_plot_defaults();
    options.mode = ZS_PLOT_ERROR;
    options.against = cli->against;
    options.caption = "The same: no difference found.";
    cli_line difference = cli_describe_difference(comparison);
    zs_mark mark = {.label = "P"};
    if (!comparison->same) {
        memcpy(mark.point, comparison->point, sizeof mark.point);
        options.plane = zs_plane_through(mark.point, mark.point);
        options.marks = &mark;
        options.mark_count = 1;
        options.caption = difference.text;
    }
    return cli_write_plot(cli, &options, NULL);
}

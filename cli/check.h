// The reports of `zeroset check`, for people.
#ifndef ZS_CLI_CHECK_H
#define ZS_CLI_CHECK_H

#include "cli.h"

// One line, as a fault's heading or a picture's caption.
typedef struct cli_line {
    char text[256];
} cli_line;

// A fault, or a side that is only a bound.
typedef struct cli_finding {
    cli_line heading, witness;
    zs_source_line cause;
    const char *effect;
    const float *point, *partner; // the witness, and its nearest surface point or other side; or NULL
    float radius;                 // how far the value says that the surface is; 0 if beside the point
    bool fault;
} cli_finding;

#define CLI_MAX_FINDINGS (ZS_CHECK_MAX_JUMPS + 5)

// Worst first. They point into the report.
size_t cli_list_findings(const zs_check_report *report, cli_finding findings[CLI_MAX_FINDINGS]);

cli_line cli_describe_difference(const zs_comparison *comparison);

// Both draw the slice through the worst point into `cli->output`.
zs_status cli_draw_check(cli_state *cli, const zs_check_report *report);
zs_status cli_draw_comparison(cli_state *cli, const zs_comparison *comparison);

void cli_print_check(FILE *stream, const cli_state *cli, const zs_check_report *report);
void cli_print_comparison(FILE *stream, const cli_state *cli, const zs_comparison *comparison);

#endif

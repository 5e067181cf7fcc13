// What check and view share with plot.
#ifndef ZS_CLI_PLOT_H
#define ZS_CLI_PLOT_H

#include "cli.h"

// Plots `cli->field` into `cli->output`, as PNG. The options are valid, and `report` may be NULL.
zs_status cli_write_plot(cli_state *cli, const zs_plot_options *options, zs_plot_report *report);

// Into a zs_plane: "y", "y=0.5", or "1,1,0=0.5" for x + y = 0.5.
cli_parse_fn cli_parse_plane;

void cli_report_slice(cli_state *cli, const zs_plane *plane, const float window[4]);

#endif

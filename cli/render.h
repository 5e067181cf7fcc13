// What render's pictures and its animations share.
#ifndef ZS_CLI_RENDER_H
#define ZS_CLI_RENDER_H

#include "cli.h"

typedef struct cli_picture {
    zs_render_options options;
    bool is_shader; // of `cli->shader`, not of `cli->field`
    bool floats;    // for .npy
    void *pixels;
    zs_render_report report;
} cli_picture;

// Loads the field or the shader, and makes room for the pixels, which the caller frees.
zs_status cli_picture_prepare(cli_state *cli, cli_picture *picture);

zs_status cli_picture_draw(cli_state *cli, cli_picture *picture);

// A PNG keeps the comment, which may be NULL.
zs_status cli_picture_write(cli_state *cli, const cli_picture *picture, const char *comment,
                            zs_output *output);

typedef struct cli_animation {
    int first, last;
    bool from_count; // --frames gave a number of frames, not a range
    double fps;
    bool turntable;
    int turn; // frames
} cli_animation;

cli_parse_fn cli_parse_frames;

zs_status cli_animate(cli_state *cli, cli_animation animation, cli_picture *picture);

bool cli_field_moves(const zs_field *field);

// Draws the field as it is now, `turns` of the way round. `framing` is from zs_field_extent_in_motion().
zs_status cli_framing_draw(cli_state *cli, const zs_extent *framing, double turns, cli_picture *picture);

#endif

// What the commands share.
//
// A command is one function. It calls cli_parse(), then cli_open_output() and cli_load_field(), works, and
// returns a status. main() then commits or discards the output, prints the report or the error, and frees
// everything in `cli`.
#ifndef ZS_CLI_CLI_H
#define ZS_CLI_CLI_H

#include "inputs.h"
#include "options.h"

#include <jansson.h>
#include <zeroset/zeroset.h>

#define CLI_TRY(call)                                                                                        \
    do {                                                                                                     \
        zs_status outcome = (call);                                                                          \
        if (outcome != ZS_OK)                                                                                \
            return outcome;                                                                                  \
    } while (0)

#define cli_fail(cli, ...)                                                                                   \
    (snprintf((cli)->error.message, sizeof(cli)->error.message, __VA_ARGS__), (zs_status)ZS_BAD_INPUT)
#define cli_fail_memory(cli) cli_fail(cli, "out of memory")

#define CLI_FILE_HELP "FILE is GLSL, a Shadertoy export in JSON, or a Fidget .vm; - is standard input.\n"

typedef struct cli_command {
    const char *name, *summary;
    const char *examples; // whole lines, for --help
    const char *formats;  // the help of -o
    zs_status (*run)(cli_state *cli);
    bool needs_no_field; // so it has none of the options for one
} cli_command;

// Every command, in the order of --help. cli/NAME.c defines cli_NAME_command.
// clang-format off
#define CLI_COMMANDS(X) \
    X(render) \
    X(plot) \
    X(check) \
    X(mesh) \
    X(eval) \
    X(bake) \
    X(export) \
    X(view) \
    X(shapes)
// clang-format on

#define CLI_DECLARE_COMMAND(name) extern const cli_command cli_##name##_command;
CLI_COMMANDS(CLI_DECLARE_COMMAND)

struct cli_state {
    const cli_command *command;
    int word_count;
    char **words; // from the command's name on

    // From cli_parse().
    const char *file; // NULL with -e alone
    const char *output_path;
    zs_field_options field_options;
    zs_context_options context_options;
    cli_list settings, include_paths, given;
    double time;
    float level;
    zs_box bounds;
    bool json;

    cli_inputs inputs;
    int resolution[2]; // of the picture, for iResolution; zero where there is none

    char *text; // of FILE, where cli_read_source() has read it: a pipe can be read only once
    size_t text_size;

    zs_context *context;
    zs_field *field, *against;
    zs_shader *shader;
    zs_output *output;
    json_t *report;
    bool report_incomplete;
    bool found_fault; // the exit status is 1
    zs_error error;
    char default_output[256];
};

// Reads the shared options and the command's own, a table that ends with {0}. --help prints them and exits.
zs_status cli_parse(cli_state *cli, const cli_option *options);

// Whether the user gave the option with this long name.
bool cli_given(const cli_state *cli, const char *name);

// Fails, as "--NAME reason", if the user gave one of these options, such as "yaw|pitch".
zs_status cli_refuse(cli_state *cli, const char *names, const char *reason);

// What follows the last dot of the file's name. NULL where there is no dot, or no path.
const char *cli_extension(const char *path);

// Picks a format by the extension of -o. `extensions` is such as "stl|obj|3mf", and `format` (it may be NULL)
// takes the index. A path with no extension has the first. With no -o, the path is FILE's stem, the command's
// name and the first extension, as in prism-mesh.stl.
zs_status cli_choose_format(cli_state *cli, const char *extensions, int *format);

// cli_choose_format(), and then opens `cli->output`.
zs_status cli_open_output(cli_state *cli, const char *extensions, int *format);

// Puts `cli->output` in its place, if there is one. main() does so for a command that has not.
zs_status cli_commit_output(cli_state *cli);

bool cli_writes_standard_output(const cli_state *cli);

// For any other file. Both fail if it would replace an input. The end commits it if `status` is ZS_OK, and
// else discards it, and returns the first failure.
zs_status cli_begin_file(cli_state *cli, const char *path, zs_output **output, zs_error *error);
zs_status cli_end_file(cli_state *cli, const char *path, zs_output *output, zs_status status,
                       zs_error *error);

// Makes `cli->context`, if there is none yet, with progress on a terminal and cancellation by Ctrl-C.
zs_status cli_create_context(cli_state *cli);

// Compiles FILE with an expression, or NULL, and applies --time, --set, --level and --bounds. The caller
// destroys the field, unless it is in `cli`.
zs_status cli_compile_field(cli_state *cli, const char *expression, zs_field **field);

// The same for `cli->field`, with -e. Reports the entry.
zs_status cli_load_field(cli_state *cli);

// Reads FILE, if there is one, into `cli->text`, unless it is there.
zs_status cli_read_source(cli_state *cli);

// Whether FILE has a mainImage and there is no -e, so that the default is to run it as a shader.
zs_status cli_detect_shader(cli_state *cli, bool *found);

// Loads FILE as a shader and applies --time and --set. The caller destroys it, unless it is `cli->shader`.
zs_status cli_compile_shader(cli_state *cli, zs_shader **shader);

// A line for people on standard error. --json silences it.
__attribute__((format(printf, 2, 3))) void cli_note(const cli_state *cli, const char *format, ...);

// Adds to the --json object, and takes over `value`. A NULL value makes the command fail for lack of memory.
void cli_report(cli_state *cli, const char *key, json_t *value);

// Writes that object and a newline. False if the stream or memory fails.
bool cli_print_report(const cli_state *cli, FILE *stream);

// Reports "bounds", "bounds_kind" and "level", and notes them for people.
void cli_report_extent(cli_state *cli, const zs_extent *extent);

// JSON has no NaN or infinity, so they become null. A float gets no more digits than it needs.
json_t *cli_json_double(double value);
json_t *cli_json_float(float value);
json_t *cli_json_floats(const float *values, size_t count);

// Takes over both. Returns the array, or NULL if either is NULL or memory runs out.
json_t *cli_json_append(json_t *array, json_t *item);

// Text that is not UTF-8 has its other bytes replaced.
json_t *cli_json_text(const char *text);

// For a command that works in many calls: shows this stage's progress on a terminal in place of the
// library's. A NULL stage shows none. Fails after Ctrl-C.
zs_status cli_progress(cli_state *cli, const char *stage, double fraction);

#endif

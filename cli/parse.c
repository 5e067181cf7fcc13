// The command line: the options that all commands share, getopt_long, and --help.
#include "cli.h"

#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_OPTIONS = 64, FIRST_LONG_CODE = 256, POSITIONAL = 1, HELP_COLUMN = 32 };

typedef struct option_table {
    cli_option rows[MAX_OPTIONS];
    int count, own_count;
} option_table;

// With four numbers, z spans the longer of the other sides.
static const char *parse_bounds(const cli_option *option, const char *text)
{
    double at[6];
    size_t count = cli_read_numbers(text, at, 6);
    if (count != 4 && count != 6)
        return option->argument;
    zs_box *box = option->target;
    for (size_t axis = 0; axis < count / 2; axis++) {
        box->min[axis] = (float)at[axis];
        box->max[axis] = (float)at[count / 2 + axis];
        if (box->min[axis] >= box->max[axis])
            return "the lower corner and then the upper one";
    }
    if (count == 4) {
        box->max[2] = (float)(fmax(at[2] - at[0], at[3] - at[1]) / 2);
        box->min[2] = -box->max[2];
    }
    return NULL;
}

static void add_options(option_table *table, const cli_option *options)
{
    for (; options && options->name && table->count < MAX_OPTIONS; options++)
        table->rows[table->count++] = *options;
}

static void print_option(const cli_option *option)
{
    int width = option->letter ? printf("  -%c, ", option->letter) : printf("  ");
    width += printf("--%s%s%s", option->name, option->argument ? " " : "",
                    option->argument ? option->argument : "");
    if (width + 2 > HELP_COLUMN) {
        putchar('\n');
        width = 0;
    }
    printf("%*s%s\n", HELP_COLUMN - width, "", option->help);
}

static const char *operand_of(const cli_command *command)
{
    return command->needs_no_field ? "WORD" : "FILE";
}

static void print_help(const cli_command *command, const option_table *table)
{
    printf("Usage: zeroset %s [%s] [options]\n\n%s.\n%s\nExamples:\n", command->name, operand_of(command),
           command->summary, command->needs_no_field ? "WORD is part of a name.\n" : CLI_FILE_HELP);
    for (const char *line = command->examples; *line;) {
        int length = (int)strcspn(line, "\n");
        printf("  %.*s\n", length, line);
        line += length + (line[length] != 0);
    }
    for (int i = 0; i < table->count; i++) {
        if (i == 0 || i == table->own_count)
            puts(i == table->own_count ? "\nShared options:" : "\nOptions:");
        print_option(&table->rows[i]);
    }
}

static zs_status fail_unknown(cli_state *cli, const option_table *table, const char *word)
{
    cli_suggestion suggestion = {.word = word + strspn(word, "-")};
    for (int i = 0; i < table->count; i++)
        cli_consider(&suggestion, table->rows[i].name);
    int length = (int)strcspn(word, "=");
    if (suggestion.best)
        return cli_fail(cli, "%s has no option %.*s; did you mean --%s?", cli->command->name, length, word,
                        suggestion.best);
    return cli_fail(cli, "%s has no option %.*s; see zeroset %s --help", cli->command->name, length, word,
                    cli->command->name);
}

static const cli_option *find_option(const option_table *table, int code)
{
    for (int i = 0; i < table->count && code; i++)
        if (code == FIRST_LONG_CODE + i || code == table->rows[i].letter)
            return &table->rows[i];
    return NULL;
}

static zs_status take_file(cli_state *cli, const char *word)
{
    if (cli->file)
        return cli_fail(cli, "%s takes one %s, but got '%s' and '%s'", cli->command->name,
                        operand_of(cli->command), cli->file, word);
    cli->file = word;
    return ZS_OK;
}

static zs_status take_option(cli_state *cli, const option_table *table, int code, const char *word)
{
    if (code == POSITIONAL)
        return take_file(cli, optarg);
    const cli_option *option = find_option(table, code == '?' || code == ':' ? optopt : code);
    if (!option)
        return fail_unknown(cli, table, word);
    if (code == '?' || code == ':')
        return cli_fail(cli, "--%s takes %s", option->name, option->argument ? option->argument : "no value");
    const char *expected = option->parse(option, optarg);
    if (expected)
        return cli_fail(cli, "--%s takes %s, not '%s'", option->name, expected, optarg);
    return cli_parse_list(&(cli_option){.target = &cli->given}, option->name) ? cli_fail_memory(cli) : ZS_OK;
}

// As in -error, which getopt would take for -e rror.
static bool lacks_a_dash(const option_table *table, const char *word)
{
    size_t length = word && *word == '-' ? strcspn(word + 1, "=") : 0;
    for (int i = 0; i < table->count && length; i++)
        if (strlen(table->rows[i].name) == length && strncmp(table->rows[i].name, word + 1, length) == 0)
            return true;
    return false;
}

static zs_status read_words(cli_state *cli, const option_table *table)
{
    struct option long_forms[MAX_OPTIONS + 1] = {{0}};
    char letters[2 * MAX_OPTIONS + 3] = "-:", *end = letters + 2;
    for (int i = 0; i < table->count; i++) {
        const cli_option *option = &table->rows[i];
        long_forms[i] = (struct option){option->name, option->argument != NULL, NULL, FIRST_LONG_CODE + i};
        if (option->letter)
            end += sprintf(end, option->argument ? "%c:" : "%c", option->letter);
    }
    for (;;) {
        const char *word = cli->words[optind];
        if (lacks_a_dash(table, word))
            return fail_unknown(cli, table, word);
        int code = getopt_long(cli->word_count, cli->words, letters, long_forms, NULL);
        if (code == -1)
            break;
        CLI_TRY(take_option(cli, table, code, word));
    }
    for (; optind < cli->word_count; optind++)
        CLI_TRY(take_file(cli, cli->words[optind]));
    return ZS_OK;
}

static zs_status prepare_field_options(cli_state *cli)
{
    zs_field_options *options = &cli->field_options;
    if (!cli->file && !options->expression)
        return cli_fail(cli, "%s needs a FILE or -e EXPR; see zeroset %s --help", cli->command->name,
                        cli->command->name);
    options->include_paths = cli->include_paths.items;
    options->include_path_count = cli->include_paths.count;
    options->on_read = cli_inputs_add;
    options->user = &cli->inputs;
    cli_inputs_add(&cli->inputs, cli->file);
    for (int i = 0; i < 4; i++)
        cli_inputs_add(&cli->inputs, options->channels[i]);
    return ZS_OK;
}

zs_status cli_parse(cli_state *cli, const cli_option *options)
{
    bool help = false;
    const cli_option output[] = {
        {"output", "FILE", cli_parse_text, &cli->output_path, cli->command->formats, 1, 'o'},
        {0},
    };
    const cli_option of_a_field[] = {
        {"expr", "EXPR", cli_parse_text, &cli->field_options.expression,
         "the field, as a GLSL float expression in vec3 p", 1, 'e'},
        {"include", "FOLDER", cli_parse_list, &cli->include_paths,
         "where #include also looks; may be repeated", 1, 'I'},
        CLI_TEXT("channel0", "FILE", &cli->field_options.channels[0], "a PNG or JPEG picture for iChannel0"),
        CLI_TEXT("channel1", "FILE", &cli->field_options.channels[1], "the same for iChannel1"),
        CLI_TEXT("channel2", "FILE", &cli->field_options.channels[2], "the same for iChannel2"),
        CLI_TEXT("channel3", "FILE", &cli->field_options.channels[3], "the same for iChannel3"),
        CLI_TEXT("media", "FOLDER", &cli->field_options.media, "the media that a Shadertoy JSON file names"),
        CLI_LIST("set", "NAME=VALUE", &cli->settings,
                 "a uniform, such as r=0.5 or offset=0,1,0; may be repeated"),
        CLI_DOUBLE("time", "T", &cli->time, "iTime, in seconds"),
        CLI_FLOAT("level", "L", &cli->level, "take the surface at this value"),
        CLI_OPTION("bounds", "X0,Y0,Z0,X1,Y1,Z1", parse_bounds, &cli->bounds,
                   "cut the solid to this box (default: found)"),
        CLI_CHOICE("device", "auto|cpu|gpu", &cli->context_options.device,
                   "auto, the default, takes whichever should finish first"),
        CLI_INT("threads", "N", &cli->context_options.threads,
                "how many to use (default: one for each processor)"),
        {0},
    };
    const cli_option of_all[] = {
        CLI_FLAG("json", &cli->json, "print the report as one JSON object"),
        {"help", NULL, cli_parse_flag, &help, "print this", 1, 'h'},
        {0},
    };
    option_table table = {0};
    add_options(&table, output);
    add_options(&table, options);
    table.own_count = table.count;
    add_options(&table, cli->command->needs_no_field ? NULL : of_a_field);
    add_options(&table, of_all);
    zs_status status = read_words(cli, &table);
    if (help) {
        print_help(cli->command, &table);
        exit(EXIT_SUCCESS);
    }
    if (status != ZS_OK) { // a refusal is JSON too, wherever --json stands
        for (int i = optind; i < cli->word_count; i++)
            cli->json |= strcmp(cli->words[i], "--json") == 0;
        return status;
    }
    return cli->command->needs_no_field ? ZS_OK : prepare_field_options(cli);
}

bool cli_given(const cli_state *cli, const char *name)
{
    for (size_t i = 0; i < cli->given.count; i++)
        if (strcmp(cli->given.items[i], name) == 0)
            return true;
    return false;
}

zs_status cli_refuse(cli_state *cli, const char *names, const char *reason)
{
    for (size_t i = 0; i < cli->given.count; i++)
        if (cli_find_choice(names, cli->given.items[i]) >= 0)
            return cli_fail(cli, "--%s %s", cli->given.items[i], reason);
    return ZS_OK;
}

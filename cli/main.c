#include "cli.h"
#include "terminal.h"

#include <stdlib.h>
#include <string.h>

enum { EXIT_FAULT = 1, EXIT_TROUBLE = 2 };

#define COMMAND_ADDRESS(name) &cli_##name##_command,
static const cli_command *const commands[] = {CLI_COMMANDS(COMMAND_ADDRESS) NULL};

static void print_usage(FILE *stream)
{
    fputs("Usage: zeroset COMMAND [FILE] [options]\n\n"
          "Write a distance function in GLSL; then see it, check it, print it and ship it.\n" CLI_FILE_HELP
          "\nCommands:\n",
          stream);
    for (const cli_command *const *command = commands; *command; command++)
        fprintf(stream, "  %-8s%s\n", (*command)->name, (*command)->summary);
    fputs("\nExamples:\n", stream);
    for (const cli_command *const *command = commands; *command; command++)
        fprintf(stream, "  %.*s\n", (int)strcspn((*command)->examples, "\n"), (*command)->examples);
    fputs("\nzeroset COMMAND --help lists a command's options, and zeroset --version gives the version.\n",
          stream);
}

static zs_status find_command(cli_state *cli, const char *name)
{
    cli_suggestion suggestion = {.word = name};
    for (const cli_command *const *command = commands; *command; command++) {
        if (strcmp((*command)->name, name) == 0) {
            cli->command = *command;
            return ZS_OK;
        }
        cli_consider(&suggestion, (*command)->name);
    }
    if (*name == '-' || strpbrk(name, "./"))
        return cli_fail(cli, "a command comes before '%s', such as render, view or check; see zeroset --help",
                        name);
    if (suggestion.best)
        return cli_fail(cli, "there is no command '%s'; did you mean %s?", name, suggestion.best);
    return cli_fail(cli, "there is no command '%s'; see zeroset --help", name);
}

static zs_status run(cli_state *cli)
{
    CLI_TRY(find_command(cli, cli->words[0]));
    CLI_TRY(cli->command->run(cli));
    return cli_commit_output(cli);
}

// A message that starts with its place, as "file:line: what", needs no other name before it.
static void print_error(const char *message)
{
    const char *colon = strchr(message, ':');
    const size_t digits = colon ? strspn(colon + 1, "0123456789") : 0;
    const bool placed = digits && colon[digits + 1] == ':';
    fputs(placed ? "" : "zeroset: ", stderr);
    cli_print_inert(stderr, message, strlen(message));
    fputc('\n', stderr);
}

static int conclude(cli_state *cli, zs_status status)
{
    cli_clear_progress();
    if (status != ZS_OK) {
        print_error(cli->error.message);
        json_object_clear(cli->report);
        cli_report(cli, "error", cli_json_text(cli->error.message));
    }
    bool printed = !cli->json || cli_print_report(cli, stdout);
    if (fflush(stdout) != 0 || ferror(stdout) || !printed) {
        perror("zeroset: standard output");
        return EXIT_TROUBLE;
    }
    return status != ZS_OK ? EXIT_TROUBLE : cli->found_fault ? EXIT_FAULT : EXIT_SUCCESS;
}

static void release(cli_state *cli)
{
    zs_output_discard(cli->output);
    zs_field_destroy(cli->field);
    zs_field_destroy(cli->against);
    zs_shader_destroy(cli->shader);
    cli_inputs_free(&cli->inputs);
    free(cli->text);
    cli_watch_context(NULL);
    zs_context_destroy(cli->context);
    json_decref(cli->report);
    free(cli->settings.items);
    free(cli->include_paths.items);
    free(cli->given.items);
}

int main(int argc, char **argv)
{
    bool help = argc > 1 && cli_find_choice("--help|-h|help", argv[1]) >= 0;
    if (argc < 2 || (help && argc == 2)) {
        print_usage(help ? stdout : stderr);
        return help ? EXIT_SUCCESS : EXIT_TROUBLE;
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("zeroset %s\n", zs_version());
        return EXIT_SUCCESS;
    }
    cli_state cli = {
        .word_count = help ? 2 : argc - 1,
        .words = help ? (char *[]){argv[2], "--help", NULL} : argv + 1,
        .field_options = zs_field_defaults(),
        .context_options = zs_context_defaults(),
        .inputs.lock = PTHREAD_MUTEX_INITIALIZER,
        .report = json_object(),
    };
    cli_catch_signals();
    setvbuf(stderr, NULL, _IOLBF, 0); // so that the lines of parallel jobs stay whole
    zs_status status = run(&cli);
    int exit_status = cli_caught_signal() ? EXIT_TROUBLE : conclude(&cli, status);
    cli_clear_progress();
    release(&cli);
    if (cli_caught_signal())
        cli_end_by_signal();
    return exit_status;
}

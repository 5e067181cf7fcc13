#include "support/support.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

const char zeroset_command[] = TEST_BINARY_DIR "/zeroset";

static run_result result;
static int out_file, err_file;

pid_t start_program(const char *input, const char *const *words)
{
    out_file = memfd_create("out", MFD_CLOEXEC);
    err_file = memfd_create("err", MFD_CLOEXEC);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, input ? input : "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, out_file, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, err_file, STDERR_FILENO);
    pid_t process;
    int failure = posix_spawnp(&process, words[0], &actions, NULL, (char *const *)words, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (failure)
        fail_msg("cannot run %s", words[0]);
    return process;
}

static char *take_output(int file, size_t *size)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    char *bytes = read_bytes(path, size);
    close(file);
    return bytes;
}

const run_result *finish_program(pid_t process)
{
    int status;
    assert_int_equal(waitpid(process, &status, 0), process);
    free(result.out);
    free(result.err);
    json_decref(result.json);
    result.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    result.out = take_output(out_file, &result.out_size);
    result.err = take_output(err_file, NULL);
    result.json = json_loadb(result.out, result.out_size, 0, NULL);
    return &result;
}

const run_result *run_program(const char *input, const char *const *words)
{
    return finish_program(start_program(input, words));
}

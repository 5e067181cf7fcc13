// Where the system forbids executable memory, as systemd's MemoryDenyWriteExecute does, the interpreter takes
// over.
#include "faults/jobs.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

// For this thread, and those that it starts.
static bool forbid_executable_memory(void)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mprotect, 1, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mmap, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
        BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, PROT_EXEC, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0 &&
           mmap(NULL, 1, PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED;
}

static const job *work;

static void *run_confined(void *t)
{
    return forbid_executable_memory() && work->run(t) == ZS_OK ? t : NULL;
}

static void gives_the_same_bits(void **state)
{
    work = *state;
    zs_context_options options = zs_context_defaults();
    options.device = ZS_DEVICE_CPU;
    options.native = ZS_NATIVE_ALWAYS;
    trial confined = trial_begin(options), unconfined = trial_begin(options);
    pthread_t thread;
    void *result;
    assert_int_equal(pthread_create(&thread, NULL, run_confined, &confined), 0);
    pthread_join(thread, &result);
    assert_non_null(result);
    assert_int_equal(confined.digest, digest_of(work, unconfined));
    trial_end(&confined);
    trial_end(&unconfined);
}

int main(void)
{
    return run_on_jobs(gives_the_same_bits, false);
}

// Small uses of every public call that can fail, for the tests that disturb them.
#ifndef ZS_TESTS_FAULTS_JOBS_H
#define ZS_TESTS_FAULTS_JOBS_H

#include "support/support.h"

typedef struct trial {
    zs_context *context;
    zs_field *solid, *flat;
    uint64_t digest; // of all that the job gave
    zs_error error;
} trial;

typedef struct job {
    const char *name;
    zs_status (*run)(trial *t);
    bool on_vulkan;
} job;

// Any number of threads may run them on the same fields. The last has no name.
extern const job jobs[];

// Runs a test with each job as its state, in a scratch folder that holds the files that they read.
// ZEROSET_JOBS in the environment may list the only ones to run.
int run_on_jobs(CMUnitTestFunction test, bool with_vulkan);

trial trial_begin(zs_context_options options);
void trial_end(trial *t);

// Runs a job that must succeed.
uint64_t digest_of(const job *work, trial t);

#endif

// SSE2 on x86-64, NEON on 64-bit Arm.
#define ZS_LANES 4
#define INTERPRETER zs_interpreter_baseline
#include "backend/wide.h"

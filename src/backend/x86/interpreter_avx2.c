#define ZS_LANES 8
#define INTERPRETER zs_interpreter_avx2
#include "backend/wide.h"

#define ZS_LANES 16
#define INTERPRETER zs_interpreter_avx512
#include "backend/wide.h"

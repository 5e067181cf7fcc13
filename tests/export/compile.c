#include "export/compile.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#define STRICT "-Wall", "-Wextra", "-Wconversion", "-Wdouble-promotion", "-Wshadow", "-pedantic", "-Werror"

void *compile_strictly(const char *path, const char *optimization)
{
    char name[256];
    snprintf(name, sizeof name, "./%s.so", path);
    check_status(run_program(NULL, WORDS("c++", STRICT, "-fsyntax-only", "-xc++", path)), 0, __FILE__,
                 __LINE__);
    check_status(run_program(NULL, WORDS("cc", STRICT, "-std=c99", optimization, "-shared", "-fPIC", path,
                                         "-lm", "-o", name)),
                 0, __FILE__, __LINE__);
    void *library = dlopen(name, RTLD_NOW);
    assert_non_null(library);
    return library;
}

void find_symbol(void *library, const char *name, void *pointer)
{
    void *symbol = dlsym(library, name);
    assert_non_null(symbol);
    memcpy(pointer, &symbol, sizeof symbol);
}

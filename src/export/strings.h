// Many small strings that are freed together.
#ifndef ZS_EXPORT_STRINGS_H
#define ZS_EXPORT_STRINGS_H

#include "base/memory.h"

// Starts empty when zeroed. Once memory has run out, `failed` is set and each new string is "".
typedef struct zs_strings {
    ZS_ARRAY(char *) all;
    bool failed;
} zs_strings;

__attribute__((format(printf, 2, 3))) const char *zs_strings_format(zs_strings *strings, const char *format,
                                                                    ...);

// A name for C, C++ and GLSL that is near `text`: letters and digits, with single underscores between them.
// Text that starts with no letter has `fallback` put before it.
const char *zs_strings_identifier(zs_strings *strings, const char *text, const char *fallback);

// The start of a user's text, as lines of // comment that no compiler reads as anything else.
const char *zs_strings_comment(zs_strings *strings, const char *text);

void zs_strings_free(zs_strings *strings);

#endif

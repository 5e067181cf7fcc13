// Decimal text to floats, whatever the locale. zs_float_text() goes the other way.
#ifndef ZS_FORMATS_NUMBER_H
#define ZS_FORMATS_NUMBER_H

#include <zeroset/files.h>

// Whether all of the text up to `end` is a number, `nan` or `inf`. The value is the nearest double, rounded.
bool zs_float_parse(const char *text, const char *end, char decimal_mark, float *value);

// Reads the digits that a text starts with, and returns where they end; or NULL.
const char *zs_float_scan(const char *at, const char *end, char decimal_mark, float *value);

#endif

#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void zs_error_format(zs_error *error, const char *format, ...)
{
    if (!error)
        return;
    va_list arguments, again;
    va_start(arguments, format);
    va_copy(again, arguments);
    enum { ROOM = sizeof error->message, TAIL = 400 };
    int length = vsnprintf(error->message, ROOM, format, arguments);
    // A long expression comes before what is wrong with it, so the middle gives way.
    char *whole;
    if (length >= ROOM && vasprintf(&whole, format, again) == length) {
        (void)snprintf(error->message + ROOM - TAIL - 6, TAIL + 6, " ... %s", whole + length - TAIL);
        free(whole);
    }
    va_end(again);
    va_end(arguments);
}

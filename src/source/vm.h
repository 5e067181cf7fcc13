// Fidget's .vm: one operation a line, as "NAME OPCODE OPERANDS". The last is the field.
#ifndef ZS_SOURCE_VM_H
#define ZS_SOURCE_VM_H

#include "graph/function.h"
#include "source/files.h"

bool zs_vm_recognize(const char *text);

zs_status zs_vm_read(const zs_files *files, const zs_file *file, zs_function **function, zs_error *error);

#endif

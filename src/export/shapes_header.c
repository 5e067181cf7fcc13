// The shape library as a C header: each function runs symbolically on its own parameters.
#include "export/job.h"

#include "base/error.h"
#include "source/compiler.h"
#include "source/module.h"

#include <string.h>
#include <zeroset/catalog.h>

#define FORMAT(...) zs_strings_format(&file->strings, __VA_ARGS__)

enum { MAX_SCALARS = 32 };

static const char components[] = "xyzw";

static const char preamble[] =
    "// The zeroset shape library as plain C99 or C++ functions, generated from <zeroset/shapes.glsl>.\n"
    "// It needs no library but -lm. Let the compiler use fused multiply-add (-mfma on x86-64) for speed.\n"
    "//\n"
    "//     float d = zs_sdIsoscelesPrism(zs_xyz(0, 2, 0), .6f, 1, .4f);\n"
    "#ifndef ZEROSET_SHAPES_H\n#define ZEROSET_SHAPES_H\n\n"
    "#include <math.h>\n#include <stdint.h>\n#include <string.h>\n\n";

typedef struct header {
    FILE *stream;
    zs_strings strings;
    zs_text_helpers helpers;
    zs_catalog *catalog;
    zs_spirv spirv;
    zs_module *module;
} header;

// A function's result or one of its parameters.
typedef struct declaration {
    char type[8], name[32];
    int size; // in scalars
} declaration;

// Reads "TYPE NAME" and the punctuation after it. The first in a signature is the result.
static bool read_declaration(const char **text, declaration *read)
{
    int length = 0;
    if (sscanf(*text, "%7s %31[^(,)]%*[(, )]%n", read->type, read->name, &length) != 2 || !length)
        return false;
    *text += length;
    read->size = strncmp(read->type, "vec", 3) == 0 ? read->type[3] - '0' : 1;
    return true;
}

static const char *c_type(header *file, const declaration *declared)
{
    return declared->size > 1 ? FORMAT("zs_float%d", declared->size) : FORMAT("%s", declared->type);
}

static const char *scalar(header *file, const declaration *declared, const char *name, int index)
{
    return declared->size > 1 ? FORMAT("%s.%c", name, components[index]) : FORMAT("%s", name);
}

// A module's function is called by name, so each gets a caller that is not overloaded.
static zs_status compile_library(header *file, zs_error *error)
{
    const char *callers = "";
    for (size_t i = 0; i < file->catalog->count; i++) {
        const zs_shape *shape = &file->catalog->shapes[i];
        const char *rest = shape->signature, *arguments = "";
        declaration result = {0}, parameter;
        read_declaration(&rest, &result);
        while (read_declaration(&rest, &parameter))
            arguments = FORMAT("%s%s%s", arguments, *arguments ? ", " : "", parameter.name);
        callers = FORMAT("%s%s zs_%s%s { return %s(%s); }\n", callers, result.type, shape->unique_name,
                         strchr(shape->signature, '('), shape->name, arguments);
    }
    const char *text = FORMAT("#version 450\n%s%svoid main() {}\n", file->catalog->text, callers);
    if (file->strings.failed)
        return zs_fail_memory(error);
    ZS_TRY(zs_glsl_compile(text, ZS_STAGE_SYMBOLIC, &file->spirv, error));
    return zs_module_create(file->spirv.words, file->spirv.count, &file->module, error);
}

static zs_status call_shape(const header *file, zs_graph *graph, const zs_invocation *invocation,
                            int result_size, zs_function **function, zs_error *error)
{
    graph->simplify = true;
    ZS_TRY(zs_module_call(file->module, graph, invocation, error));
    return zs_graph_finish(graph, invocation->results, (size_t)result_size, function, error);
}

static zs_status write_shape(header *file, const zs_shape *shape, zs_graph *graph, zs_error *error)
{
    const char *rest = shape->signature, *parameters = "", *scalars[MAX_SCALARS], *outputs[4];
    zs_ref arguments[MAX_SCALARS], results[4];
    declaration result = {0}, parameter;
    read_declaration(&rest, &result);
    for (uint32_t count = 0; count + 4 <= MAX_SCALARS && read_declaration(&rest, &parameter);) {
        parameters =
            FORMAT("%s%s%s %s", parameters, count ? ", " : "", c_type(file, &parameter), parameter.name);
        for (int i = 0; i < parameter.size; i++, count++) {
            scalars[count] = scalar(file, &parameter, parameter.name, i);
            arguments[count] = strcmp(parameter.type, "int") == 0 ? zs_graph_uniform(graph, ZS_INT, count)
                                                                  : zs_graph_input(graph, count);
        }
    }
    const char *name = FORMAT("zs_%s", shape->unique_name), *type = c_type(file, &result);
    zs_text_frame frame = {ZS_DIALECT_C, "zs_shapes", .inputs = scalars, .uniforms = scalars,
                           .helpers = &file->helpers};
    if (result.size > 1) {
        for (int i = 0; i < result.size; i++)
            outputs[i] = scalar(file, &result, "result", i);
        frame.outputs = outputs;
        frame.first_lines = FORMAT("    %s result;\n", type);
        frame.last_lines = "    return result;\n";
    }
    // The comment goes with the signature, since helpers may come between what is written before and it.
    frame.signature =
        FORMAT("%sstatic inline %s %s(%s)",
               zs_strings_comment(&file->strings, FORMAT("%s (%s)", shape->description, shape->label)), type,
               name, parameters);
    if (file->strings.failed)
        return zs_fail_memory(error);

    zs_invocation invocation = {.name = name, .arguments = arguments, .results = results};
    zs_function *function;
    ZS_TRY(call_shape(file, graph, &invocation, result.size, &function, error));
    zs_status status = zs_function_write(function, &frame, file->stream, error);
    zs_function_destroy(function);
    fputc('\n', file->stream);
    return status;
}

static void write_vector(header *file, int size)
{
    const char *members = "x", *parameters = "float x";
    for (int i = 1; i < size; i++) {
        members = FORMAT("%s, %c", members, components[i]);
        parameters = FORMAT("%s, float %c", parameters, components[i]);
    }
    fprintf(file->stream, "typedef struct zs_float%d {\n    float %s;\n} zs_float%d;\n\n", size, members,
            size);
    fprintf(file->stream,
            "static inline zs_float%d zs_%.*s(%s)\n{\n    zs_float%d v = {%s};\n    return v;\n}\n\n", size,
            size, components, parameters, size, members);
}

static zs_status write_header(header *file, zs_error *error)
{
    ZS_TRY(zs_catalog_create(&file->catalog, error));
    ZS_TRY(compile_library(file, error));
    fputs(preamble, file->stream);
    for (int size = 2; size <= 4; size++)
        write_vector(file, size);
    for (size_t i = 0; i < file->catalog->count; i++) {
        zs_graph *graph = zs_graph_create();
        zs_status status =
            graph ? write_shape(file, &file->catalog->shapes[i], graph, error) : zs_fail_memory(error);
        zs_graph_destroy(graph);
        ZS_TRY(status);
    }
    fputs("#endif\n", file->stream);
    return zs_export_finish(&file->strings, file->stream, error);
}

zs_status zs_export_shapes(FILE *stream, zs_error *error)
{
    header file = {.stream = stream};
    zs_status status = write_header(&file, error);
    zs_module_destroy(file.module);
    free(file.spirv.words);
    zs_catalog_destroy(file.catalog);
    zs_strings_free(&file.strings);
    return status;
}

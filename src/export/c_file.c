// A field as one C file.
#include "export/job.h"

#include "base/error.h"
#include "graph/transform.h"

#define FORMAT(...) zs_strings_format(&job->strings, __VA_ARGS__)

typedef struct c_file {
    zs_export_job *job;
    const char *name, *linkage;
    bool has_parameters;
    const char *value, *gradient, *color; // signatures
} c_file;

static const char *signature(const c_file *file, const char *type, const char *what, const char *results)
{
    zs_export_job *job = file->job;
    const char *parameters = file->has_parameters ? FORMAT("const %s_parameters *u, ", file->name) : "";
    return FORMAT("%s%s %s_%s(%sfloat x, float y, float z%s)", file->linkage, type, file->name, what,
                  parameters, results);
}

static void write_struct(const c_file *file)
{
    static const char *const types[] = {[ZS_SCALAR_FLOAT] = "float",
                                        [ZS_SCALAR_INT] = "int32_t",
                                        [ZS_SCALAR_UINT] = "uint32_t",
                                        [ZS_SCALAR_BOOL] = "int"};
    zs_export_job *job = file->job;
    fprintf(job->stream,
            "// The source's uniforms. Matrices lie by column.\ntypedef struct %s_parameters {\n",
            file->name);
    for (size_t i = 0; i < job->parameters.count; i++) {
        const zs_uniform *uniform = job->parameters.items[i].uniform;
        const char *member = job->parameters.items[i].name;
        bool array = uniform->word_count > 1;
        fprintf(job->stream, "    %s %s%s;\n", types[uniform->scalar], member,
                array ? FORMAT("[%u]", uniform->word_count) : "");
        for (uint32_t j = 0; j < uniform->word_count; j++)
            job->words[uniform->first_word + j] =
                array ? FORMAT("u->%s[%u]", member, j) : FORMAT("u->%s", member);
    }
    fprintf(job->stream, "} %s_parameters;\n\n", file->name);
}

static void write_declarations(const c_file *file)
{
    FILE *stream = file->job->stream;
    if (file->has_parameters) {
        write_struct(file);
        fprintf(stream, "%s%s_parameters %s_defaults(void);\n\n", file->linkage, file->name, file->name);
    }
    fprintf(stream, "// Below zero inside the solid.\n%s;\n\n", file->value);
    fprintf(stream, "// Returns the value, and stores its derivatives in x, y and z.\n%s;\n\n",
            file->gradient);
    if (file->job->color)
        fprintf(stream, "// sRGB from 0 to 1.\n%s;\n\n", file->color);
}

static void write_defaults(const c_file *file)
{
    zs_export_job *job = file->job;
    fprintf(job->stream, "%s%s_parameters %s_defaults(void)\n{\n    %s_parameters u = {\n", file->linkage,
            file->name, file->name, file->name);
    for (size_t i = 0; i < job->parameters.count; i++) {
        const zs_parameter *parameter = &job->parameters.items[i];
        bool array = parameter->uniform->word_count > 1;
        fputs(array ? "        {" : "        ", job->stream);
        zs_export_write_values(job, parameter->uniform, ZS_DIALECT_C);
        fprintf(job->stream, "%s, // %s\n", array ? "}" : "", parameter->name);
    }
    fputs("    };\n    return u;\n}\n\n", job->stream);
}

static zs_status write_function(const c_file *file, const zs_function *function, zs_text_frame frame,
                                zs_error *error)
{
    zs_export_job *job = file->job;
    frame.dialect = ZS_DIALECT_C;
    frame.inputs = (const char *const[]){"x", "y", "z"};
    frame.uniforms = job->words;
    const char *unread = file->has_parameters && !function->uniform_count ? "    (void)u;\n" : "";
    for (uint32_t axis = 0; axis < 3; axis++) {
        if (!zs_function_reads_input(function, axis))
            unread = FORMAT("%s    (void)%s;\n", unread, frame.inputs[axis]);
    }
    frame.first_lines = unread;
    if (job->strings.failed)
        return zs_fail_memory(error);
    ZS_TRY(zs_function_write(function, &frame, job->stream, error));
    fputc('\n', job->stream);
    return ZS_OK;
}

static zs_status write_functions(const c_file *file, const zs_function *gradient, zs_error *error)
{
    zs_export_job *job = file->job;
    zs_text_helpers helpers = {0};
    zs_text_frame frame = {.prefix = file->name, .signature = file->value, .helpers = &helpers};
    ZS_TRY(write_function(file, job->value, frame, error));

    frame.signature = file->gradient;
    frame.outputs = (const char *const[]){"float value", "gradient[0]", "gradient[1]", "gradient[2]"};
    frame.last_lines = "    return value;\n";
    ZS_TRY(write_function(file, gradient, frame, error));
    if (!job->color)
        return ZS_OK;

    frame = (zs_text_frame){.prefix = FORMAT("%s_color", file->name), .signature = file->color};
    frame.outputs = (const char *const[]){"rgb[0]", "rgb[1]", "rgb[2]"};
    return write_function(file, job->color, frame, error);
}

zs_status zs_export_c(zs_export_job *job, zs_error *error)
{
    bool header = job->options->format == ZS_EXPORT_HEADER;
    c_file file = {.job = job,
                   .name = zs_strings_identifier(&job->strings, job->options->name, "field"),
                   .linkage = header ? "static inline " : "",
                   .has_parameters = job->parameters.count > 0};
    file.value = signature(&file, "float", "value", "");
    file.gradient = signature(&file, "float", "gradient", ", float gradient[3]");
    file.color = signature(&file, "void", "color", ", float rgb[3]");

    fputs(job->title, job->stream);
    fputs("// C99 or C++; link with -lm. Let the compiler use fused multiply-add (-mfma on x86-64) for "
          "speed.\n",
          job->stream);
    if (header)
        fprintf(job->stream, "#ifndef %s_EXPORTED_H\n#define %s_EXPORTED_H\n", file.name, file.name);
    fputs("\n#include <math.h>\n#include <stdint.h>\n#include <string.h>\n\n"
          "#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n",
          job->stream);
    write_declarations(&file);
    if (file.has_parameters)
        write_defaults(&file);

    zs_function *gradient;
    ZS_TRY(zs_function_differentiate(job->value, &gradient, error));
    zs_status status = write_functions(&file, gradient, error);
    zs_function_destroy(gradient);
    fprintf(job->stream, "#ifdef __cplusplus\n}\n#endif\n%s", header ? "\n#endif\n" : "");
    return status;
}

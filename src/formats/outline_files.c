// SVG and DXF.
#include "base/error.h"
#include "base/vector.h"
#include "formats/mesh_files.h"

static void write_svg(FILE *stream, const zs_outline *outline)
{
    // SVG's y runs down.
    zs_box box = zs_box_empty();
    for (size_t i = 0; i < outline->ends[outline->loop_count - 1]; i++)
        zs_box_add(&box, (float[]){outline->points[2 * i], 0 - outline->points[2 * i + 1], 0});
    float width = box.max[0] - box.min[0], height = box.max[1] - box.min[1];
    zs_put_float(stream, "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"", box.min[0]);
    zs_put_float(stream, " ", box.min[1]);
    zs_put_float(stream, " ", width);
    zs_put_float(stream, " ", height);
    if (outline->millimeters) {
        zs_put_float(stream, "\" width=\"", width);
        zs_put_float(stream, "mm\" height=\"", height);
        fputs("mm", stream);
    }
    fputs("\">\n<path fill-rule=\"evenodd\" d=\"", stream);
    for (size_t loop = 0, i = 0; loop < outline->loop_count; loop++) {
        for (const char *command = "M"; i < outline->ends[loop]; i++, command = " L") {
            zs_put_float(stream, command, outline->points[2 * i]);
            zs_put_float(stream, " ", 0 - outline->points[2 * i + 1]);
        }
        fputs(" Z\n", stream);
    }
    fputs("\"/>\n</svg>\n", stream);
}

// Release 12, which needs no tables or handles, and which every cutter reads.
static void write_dxf(FILE *stream, const zs_outline *outline)
{
    fprintf(stream, "0\nSECTION\n2\nHEADER\n9\n$ACADVER\n1\nAC1009\n%s0\nENDSEC\n0\nSECTION\n2\nENTITIES",
            outline->millimeters ? "9\n$INSUNITS\n70\n4\n" : "");
    for (size_t loop = 0, i = 0; loop < outline->loop_count; loop++) {
        fputs("\n0\nPOLYLINE\n8\n0\n66\n1\n10\n0\n20\n0\n30\n0\n70\n1", stream);
        for (; i < outline->ends[loop]; i++) {
            zs_put_float(stream, "\n0\nVERTEX\n8\n0\n10\n", outline->points[2 * i]);
            zs_put_float(stream, "\n20\n", outline->points[2 * i + 1]);
        }
        fputs("\n0\nSEQEND\n8\n0", stream);
    }
    fputs("\n0\nENDSEC\n0\nEOF\n", stream);
}

zs_status zs_outline_write(zs_output *output, const zs_outline *outline, zs_outline_format format,
                           zs_error *error)
{
    if (!outline->loop_count)
        return zs_fail(error, ZS_BAD_INPUT, "an outline with no loop cannot be written");
    if (format != ZS_OUTLINE_SVG && format != ZS_OUTLINE_DXF)
        return zs_fail(error, ZS_BAD_INPUT, "%d is no outline format", (int)format);
    (format == ZS_OUTLINE_SVG ? write_svg : write_dxf)(zs_output_stream(output), outline);
    return zs_output_write(output, "", 0, error);
}

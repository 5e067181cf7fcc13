// The field as a solid: with its level, without NaN, and cut by its bounds.
#include "base/error.h"
#include "field/field.h"
#include "graph/transform.h"

#include <float.h>

zs_ref zs_graph_solid(zs_graph *graph, zs_ref value, const zs_ref point[3], zs_ref level,
                      const zs_ref bounds[6])
{
    if (level != zs_graph_float(graph, 0))
        value = ZS_OP2(graph, SUB, value, level);
    if (!(graph->nodes[value].flags & ZS_NODE_FINITE))
        value = ZS_OP2(graph, MIN, value, zs_graph_float(graph, FLT_MAX));
    for (int axis = 0; bounds && axis < 3; axis++) {
        value = ZS_OP2(graph, MAX, value, ZS_OP2(graph, SUB, bounds[axis], point[axis]));
        value = ZS_OP2(graph, MAX, value, ZS_OP2(graph, SUB, point[axis], bounds[3 + axis]));
    }
    return value;
}

zs_status zs_field_solid(const zs_field *field, const zs_extent *extent, bool clipped, zs_program **solid,
                         zs_error *error)
{
    if (!clipped && extent->level == 0 && zs_program_function(field->value.program)->finite) {
        *solid = zs_program_retain(field->value.program);
        return ZS_OK;
    }
    zs_graph *graph = zs_graph_create();
    if (!graph)
        return zs_fail_memory(error);
    zs_ref point[3], bounds[6], value;
    for (uint32_t axis = 0; axis < 3; axis++) {
        point[axis] = zs_graph_input(graph, axis);
        bounds[axis] = zs_graph_float(graph, extent->bounds.min[axis]);
        bounds[3 + axis] = zs_graph_float(graph, extent->bounds.max[axis]);
    }
    zs_graph_call(graph, zs_program_function(field->value.program), point, &value);
    value =
        zs_graph_solid(graph, value, point, zs_graph_float(graph, extent->level), clipped ? bounds : NULL);
    return zs_program_from_graph(graph, &value, 1, field->source, solid, error);
}

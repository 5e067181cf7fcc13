#include "draw/axes.h"
#include "plot/figure.h"

static int longest_axis(zs_vec3 v)
{
    int longest = 2;
    for (int axis = 1; axis >= 0; axis--)
        if (fabs(v.at[axis]) > fabs(v.at[longest]))
            longest = axis;
    return longest;
}

static zs_vec3 unit_axis(int axis)
{
    return zs_vec3_make(axis == 0, axis == 1, axis == 2);
}

// What is left of `v` at right angles to a unit vector.
static zs_vec3 reject(zs_vec3 v, zs_vec3 unit)
{
    return zs_vec3_move(v, unit, -zs_vec3_dot(v, unit));
}

zs_basis zs_plane_basis(const zs_plane *plane)
{
    zs_vec3 given = zs_vec3_load(plane->normal), normal = zs_vec3_normalize(given);
    int facing = longest_axis(normal);
    zs_vec3 up = zs_vec3_normalize(reject(unit_axis(facing == 1 ? 2 : 1), normal));
    zs_vec3 right = zs_vec3_normalize(reject(reject(unit_axis(facing == 0 ? 2 : 0), normal), up));
    return (zs_basis){normal, zs_vec3_scale(normal, plane->offset / zs_vec3_length(given)), right, up};
}

zs_vec3 zs_basis_point(const zs_basis *basis, double u, double v)
{
    return zs_vec3_move(zs_vec3_move(basis->origin, basis->right, u), basis->up, v);
}

zs_plane zs_plane_through(const float a[3], const float b[3])
{
    zs_vec3 direction = zs_vec3_normalize(zs_vec3_sub(zs_vec3_load(b), zs_vec3_load(a)));
    // A tilt this slight would show only in the labels.
    const double slight = 1e-3;
    int flattest = 2;
    for (int axis = 1; axis >= 0; axis--)
        if (fabs(direction.at[axis]) < fabs(direction.at[flattest]) - slight)
            flattest = axis;
    zs_vec3 normal = unit_axis(flattest);
    if (fabs(direction.at[flattest]) > slight)
        normal = zs_vec3_normalize(reject(normal, direction));
    zs_plane plane = {.offset = (float)zs_vec3_dot(normal, zs_vec3_load(a))};
    zs_vec3_store(normal, plane.normal);
    return plane;
}

void zs_direction_name(zs_vec3 direction, char *text, size_t size)
{
    size_t length = 0;
    for (int axis = 0; axis < 3 && length < size; axis++) {
        double weight = round(direction.at[axis] * 100) / 100;
        if (weight == 0)
            continue;
        char factor[16] = "";
        if (fabs(weight) != 1)
            zs_format_number(factor, sizeof factor, fabs(weight), 2);
        const char *sign = weight < 0 ? (length ? " \u2212 " : "\u2212") : length ? " + " : "";
        length += (size_t)snprintf(text + length, size - length, "%s%s%c", sign, factor, 'x' + axis);
    }
}

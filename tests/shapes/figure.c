#include "shapes/reference.h"

#include "support/support.h"

void figure_point(figure *f, double x, double y, double z)
{
    assert_true(f->count < FIGURE_MAX_POINTS);
    f->points[f->count++] = zs_vec3_make(x, y, z);
}

void figure_arc(figure *f, double x, double y, double radius, double from, double to)
{
    int steps = 1 + (int)(fabs(to - from) * 128); // a chord strays under 1e-5 of the radius
    for (int i = 0; i <= steps; i++) {
        double angle = from + (to - from) * i / steps;
        figure_point(f, x + radius * cos(angle), y + radius * sin(angle), 0);
    }
}

static double squared_to_segment(zs_vec3 p, zs_vec3 a, zs_vec3 b)
{
    zs_vec3 step = zs_vec3_sub(b, a), from = zs_vec3_sub(p, a);
    double along = zs_vec3_dot(from, step), whole = zs_vec3_dot(step, step);
    zs_vec3 gap = zs_vec3_move(from, step, along <= 0 ? 0 : along >= whole ? -1 : -along / whole);
    return zs_vec3_dot(gap, gap);
}

static double to_path(const figure *f, zs_vec3 p, bool closed)
{
    double least = INFINITY;
    for (size_t i = !closed; i < f->count; i++) {
        double squared = squared_to_segment(p, f->points[i ? i - 1 : f->count - 1], f->points[i]);
        least = squared < least ? squared : least;
    }
    return sqrt(least);
}

// The sign counts the crossings of a ray.
static double to_outline(const figure *f, double x, double y)
{
    bool inside = false;
    for (size_t i = 0; i < f->count; i++) {
        zs_vec3 a = f->points[i ? i - 1 : f->count - 1], b = f->points[i];
        if ((a.y > y) != (b.y > y))
            inside ^= x < a.x + (y - a.y) / (b.y - a.y) * (b.x - a.x);
    }
    return to_path(f, zs_vec3_make(x, y, 0), true) * (inside ? -1 : 1);
}

// The distance to a convex set is the most by which p passes any plane that supports it. The best plane is
// parallel to a face, or square to the way from a corner or an edge.
static double past_plane(const figure *f, zs_vec3 p, zs_vec3 normal)
{
    if (zs_vec3_length(normal) < 1e-9)
        return -INFINITY;
    normal = zs_vec3_normalize(normal);
    double front = INFINITY, back = INFINITY;
    for (size_t i = 0; i < f->count; i++) {
        double height = zs_vec3_dot(zs_vec3_sub(p, f->points[i]), normal);
        front = height < front ? height : front;
        back = -height < back ? -height : back;
    }
    return fmax(front, back);
}

static double to_hull(const figure *f, zs_vec3 p)
{
    double most = past_plane(f, p, zs_vec3_make(1, 0, 0));
    for (size_t i = 0; i < f->count; i++) {
        zs_vec3 from = zs_vec3_sub(p, f->points[i]);
        most = fmax(most, past_plane(f, p, from));
        for (size_t j = 0; j < i; j++) {
            zs_vec3 edge = zs_vec3_sub(f->points[j], f->points[i]);
            most = fmax(most, past_plane(f, p, zs_vec3_cross(edge, zs_vec3_cross(from, edge))));
            most = fmax(most, past_plane(f, p, zs_vec3_cross(edge, zs_vec3_make(.3, .5, .7))));
            for (size_t k = 0; k < j; k++)
                most = fmax(most,
                            past_plane(f, p, zs_vec3_cross(edge, zs_vec3_sub(f->points[k], f->points[i]))));
        }
    }
    return most;
}

static double to_extrusion(const figure *f, zs_vec3 p)
{
    double flat = to_outline(f, p.x, p.y), past = fabs(p.z) - f->depth;
    double to_wall = hypot(flat, fmax(past, 0)), to_cap = hypot(fmax(flat, 0), past);
    return fmin(to_wall, to_cap) * (flat < 0 && past < 0 ? -1 : 1);
}

static double to_figure(const figure *f, zs_vec3 p)
{
    switch (f->kind) {
    case FIGURE_OUTLINE: return to_outline(f, p.x, p.y);
    case FIGURE_EXTRUDED: return to_extrusion(f, p);
    case FIGURE_REVOLVED: return to_outline(f, hypot(p.x, p.z), p.y);
    case FIGURE_REVOLVED_X: return to_outline(f, p.x, hypot(p.y, p.z));
    case FIGURE_STROKE: return to_path(f, zs_vec3_make(p.x, p.y, 0), false);
    case FIGURE_SHELL: return to_path(f, zs_vec3_make(hypot(p.x, p.z), p.y, 0), false);
    case FIGURE_WIRE: return to_path(f, p, false);
    case FIGURE_HULL: return to_hull(f, p);
    }
    return NAN;
}

double figure_distance(const figure *f, zs_vec3 p)
{
    return to_figure(f, p) - f->growth;
}

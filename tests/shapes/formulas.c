// Shapes and operators as closed forms, or as a search over their copies.
#include "shapes/reference.h"

#define V zs_vec3_make
#define ENDLESS 1e9

static double ball(zs_vec3 p, zs_vec3 center, double radius)
{
    return zs_vec3_length(zs_vec3_sub(p, center)) - radius;
}

static double box(zs_vec3 p, double x, double y, double z)
{
    zs_vec3 size = V(x, y, z), nearest;
    double depth = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        nearest.at[axis] = fmin(fmax(p.at[axis], -size.at[axis]), size.at[axis]);
        depth = fmin(depth, size.at[axis] - fabs(p.at[axis]));
    }
    return depth > 0 ? -depth : ball(p, nearest, 0);
}

// Another shape of the library, by its own reference.
static double drawn(const char *name, zs_vec3 p, double first, double second)
{
    figure f;
    return reference_figure(name, (const double[8]){first, second}, &f) ? figure_distance(&f, p) : NAN;
}

static double box_frame(zs_vec3 p, const double *size, double e)
{
    double least = INFINITY;
    for (int bar = 0; bar < 12; bar++) {
        int along = bar / 4, u = (along + 1) % 3, v = (along + 2) % 3;
        zs_vec3 q = V(p.at[along], p.at[u] + (bar & 1 ? 1 : -1) * (size[u] - e),
                      p.at[v] + (bar & 2 ? 1 : -1) * (size[v] - e));
        least = fmin(least, box(q, size[along], e, e));
    }
    return least;
}

// The nearest point is r^2 p / (r^2 + t) for the largest t that puts it on the surface, found by bisection.
static double ellipsoid(zs_vec3 p, const double *radii)
{
    double r[3], q[3], least = INFINITY, low = 0, high = 100, squared = 0;
    for (int axis = 0; axis < 3; axis++) {
        r[axis] = fmax(radii[axis], 1e-8);
        q[axis] = fmax(fabs(p.at[axis]), 1e-8);
        least = fmin(least, r[axis] * r[axis]);
    }
    for (int step = 0; step < 100; step++) {
        double middle = (low + high) / 2, level = 0;
        squared = 0;
        for (int axis = 0; axis < 3; axis++) {
            double on_sphere = r[axis] * q[axis] / (r[axis] * r[axis] - least + middle);
            level += on_sphere * on_sphere;
            squared += pow(q[axis] - r[axis] * on_sphere, 2);
        }
        *(level > 1 ? &low : &high) = middle;
    }
    return copysign(sqrt(squared), low - least);
}

static double cylinder(zs_vec3 p, const double *a)
{
    zs_vec3 step = V(a[3] - a[0], a[4] - a[1], a[5] - a[2]), from = zs_vec3_sub(p, V(a[0], a[1], a[2]));
    double height = zs_vec3_length(step);
    zs_vec3 axis = height > 0 ? zs_vec3_normalize(step) : V(0, 1, 0);
    double along = zs_vec3_dot(from, axis), radius = ball(from, zs_vec3_scale(axis, along), 0);
    return box(V(radius, along - height / 2, 0), a[6], height / 2, ENDLESS);
}

// Undoes a turn about an axis, through a frame around that axis.
static zs_vec3 unturn(zs_vec3 p, zs_vec3 axis, double angle)
{
    zs_vec3 w = zs_vec3_normalize(axis), u = zs_vec3_normalize(zs_vec3_cross(w, V(.3, -.8, .5)));
    zs_vec3 v = zs_vec3_cross(w, u);
    double x = zs_vec3_dot(p, u), y = zs_vec3_dot(p, v), radius = hypot(x, y), to = atan2(y, x) - angle;
    return zs_vec3_move(zs_vec3_move(zs_vec3_scale(w, zs_vec3_dot(p, w)), u, radius * cos(to)), v,
                        radius * sin(to));
}

static double blend(double a, double b, double k)
{
    return fabs(a - b) >= k ? fmin(a, b) : (a + b) / 2 - (k * k + (a - b) * (a - b)) / (4 * k);
}

static double fillet(double a, double b, double r)
{
    return a < r && b < r ? r - hypot(r - a, r - b) : fmin(a, b);
}

static double chamfer(double a, double b, double r)
{
    return fabs(a - b) < r ? (a + b - r) / 2 : fmin(a, b);
}

static double mirrored(zs_vec3 p, const double *a)
{
    zs_vec3 normal = zs_vec3_normalize(V(a[0], a[1], a[2]));
    zs_vec3 image = zs_vec3_move(p, normal, -2 * (zs_vec3_dot(p, normal) + a[3])), center = V(.5, .5, .5);
    return fmin(drawn("sdOctahedron", zs_vec3_sub(p, center), .4, 0),
                drawn("sdOctahedron", zs_vec3_sub(image, center), .4, 0));
}

static double octahedra(zs_vec3 p, double x, double z)
{
    double least = INFINITY;
    for (int i = 0; i < 4; i++)
        least =
            fmin(least, drawn("sdOctahedron", V(p.x + (i & 1 ? x : -x), p.y, p.z + (i & 2 ? z : -z)), .5, 0));
    return least;
}

static double balls(zs_vec3 p, zs_vec3 spacing, int nx, int ny, int nz, double radius)
{
    double least = INFINITY;
    for (int x = -nx; x <= nx; x++)
        for (int y = -ny; y <= ny; y++)
            for (int z = -nz; z <= nz; z++)
                least = fmin(least, ball(p, V(x * spacing.x, y * spacing.y, z * spacing.z), radius));
    return least;
}

static double zigzag(double x, double spacing)
{
    return asin(sin(x * M_PI / spacing)) * spacing / M_PI;
}

static double spokes(zs_vec3 p, double count)
{
    double least = INFINITY;
    for (int i = 0; i < count; i++) {
        zs_vec3 q = unturn(p, V(0, 0, 1), 2 * M_PI * i / count);
        least = fmin(least, box(V(q.x, q.y - .75, 0), .12, .25, ENDLESS));
    }
    return least;
}

// Lines in each direction, through every lattice point around p.
static double struts(zs_vec3 p, double period, const zs_vec3 *directions, int count)
{
    double least = INFINITY;
    for (int i = 0; i < 27 * count; i++) {
        int cell[3] = {i % 3 - 1, i / 3 % 3 - 1, i / 9 % 3 - 1};
        zs_vec3 from;
        for (int axis = 0; axis < 3; axis++)
            from.at[axis] = remainder(p.at[axis], period) + cell[axis] * period;
        least = fmin(least, zs_vec3_length(zs_vec3_cross(from, zs_vec3_normalize(directions[i / 27]))));
    }
    return least;
}

// The nearest wall bisects the two nearest centres.
static double honeycomb(zs_vec3 p, double period)
{
    double first = INFINITY, second = INFINITY;
    for (int i = -6; i <= 6; i++) {
        for (int j = -9; j <= 9; j++) {
            double d = hypot(p.x - i * period * sqrt(.75), p.y - (j + i / 2.) * period);
            second = fmin(second, fmax(first, d));
            first = fmin(first, d);
        }
    }
    return (second * second - first * first) / (2 * period);
}

#define IS(shape, expression)                                                                                \
    if (!strcmp(name, shape))                                                                                \
    return *value = (expression), true

static bool shape_formula(const char *name, const double *a, zs_vec3 p, double *value)
{
    zs_vec3 origin = V(0, 0, 0), flat = V(p.x, p.y, 0);
    IS("sdPlane", zs_vec3_dot(p, zs_vec3_normalize(V(a[0], a[1], a[2]))) + a[3]);
    IS("sdBoxFrame", box_frame(p, a, a[3]));
    IS("sdEllipsoid", ellipsoid(p, a));
    IS("sdCylinder", cylinder(p, a));
    IS("sdMoon", fmax(ball(flat, origin, a[1]), -ball(flat, V(a[0], 0, 0), a[2])));
    IS("sdDeathStar", fmax(ball(p, origin, a[0]), -ball(p, V(a[2], 0, 0), a[1])));

    const zs_vec3 axes[] = {V(1, 0, 0), V(0, 1, 0), V(0, 0, 1)};
    const zs_vec3 diagonals[] = {V(1, 1, 1), V(-1, 1, 1), V(1, -1, 1), V(1, 1, -1)};
    IS("sdCubicLattice", struts(p, a[0], axes, 3) - a[1]);
    IS("sdDiagonalLattice", struts(p, a[0], diagonals, 4) - a[1]);
    IS("sdHoneycomb", honeycomb(p, a[0]) - a[1] / 2);

    double k = 2 * M_PI / a[0], x = k * p.x, y = k * p.y, z = k * p.z, steepest = sqrt(3) * k;
    double diamond = sin(x) * sin(y) * sin(z) + sin(x) * cos(y) * cos(z) + cos(x) * sin(y) * cos(z) +
                     cos(x) * cos(y) * sin(z);
    IS("sdGyroid", fabs(sin(x) * cos(y) + sin(y) * cos(z) + sin(z) * cos(x)) / steepest - a[1] / 2);
    IS("sdSchwarzP", fabs(cos(x) + cos(y) + cos(z)) / steepest - a[1] / 2);
    IS("sdSchwarzD", fabs(diamond) / steepest - a[1] / 2);
    return false;
}

static bool distance_formula(const char *name, const double *a, zs_vec3 p, double *value)
{
    double cube = box(p, .5, .5, .5), corner = ball(p, V(.3, .3, .3), 0), center = zs_vec3_length(p);
    double slab = box(p, .8, .1, .8), raised = ball(p, V(0, .3, 0), 0);
    IS("opUnion", fmin(raised - a[0], slab));
    IS("opIntersection", fmax(center - a[0], cube));
    IS("opSubtraction", fmax(a[0] - corner, cube));
    IS("opSmoothUnion", blend(raised - .45, slab, a[0]));
    IS("opSmoothIntersection", -blend(.65 - center, -cube, a[0]));
    IS("opSmoothSubtraction", -blend(corner - .55, -cube, a[0]));
    IS("opChamferUnion", chamfer(raised - .45, slab, a[0]));
    IS("opChamferIntersection", -chamfer(.65 - center, -cube, a[0]));
    IS("opChamferSubtraction", -chamfer(corner - .55, -cube, a[0]));
    IS("opRoundUnion", fillet(raised - .45, slab, a[0]));
    IS("opGroove", fmin(fmax(center - .8, a[1] - fabs(p.y - .2)), center - .8 + a[0]));
    IS("opTongue", fmax(fmin(center - .7, fabs(p.y - .2) - a[1]), center - .7 - a[0]));
    IS("opMorph", (1 - a[0]) * (center - .7) + a[0] * box(p, .6, .6, .6));
    IS("opOnion", fabs(box(p, .8, .55, ENDLESS)) - a[0]);
    IS("opShell", fmax(box(p, .9, .65, ENDLESS), -a[0] - box(p, .9, .65, ENDLESS)));

    double disc = hypot(p.x - .3, p.y - .3) - a[0], square = box(p, .5, .5, ENDLESS), k = 2 * M_PI / a[1];
    IS("opXor", copysign(fmin(fabs(disc), fabs(square)), disc * square));
    IS("opDisplace", center - .8 + a[0] * sin(k * p.x) * sin(k * p.y) * sin(k * p.z));
    return false;
}

static double elongated(zs_vec3 p, const double *h)
{
    for (int axis = 0; axis < 3; axis++)
        p.at[axis] = fabs(p.at[axis]) > h[axis] ? p.at[axis] - copysign(h[axis], p.at[axis]) : 0;
    return drawn("sdOctahedron", p, .5, 0);
}

static bool space_formula(const char *name, const double *a, zs_vec3 p, double *value)
{
    IS("opRevolution", drawn("sdCross", V(hypot(p.x, p.z) - a[0], p.y, 0), .3, .1));
    IS("opElongate", elongated(p, a));
    IS("opRotate2D", box(unturn(p, V(0, 0, 1), a[0]), .8, .4, ENDLESS));
    IS("opRotate", box(unturn(p, V(a[0], a[1], a[2]), a[3]), .8, .3, .5));
    IS("opSymX", octahedra(p, a[0], 0));
    IS("opSymXZ", octahedra(p, a[0], .6));
    IS("opMirror", mirrored(p, a));
    IS("opRepetition", balls(p, V(a[0], a[1], a[2]), 4, 4, 4, .25));
    IS("opLimitedRepetition", balls(p, V(a[0], a[0], a[0]), (int)a[1], 0, 1, .2));
    IS("opMirroredRepetition",
       drawn("sdIsosceles", V(zigzag(p.y, a[1]), zigzag(p.x, a[0]) + .2, 0), .25, .45));
    IS("opPolarRepetition", spokes(p, a[0]));
    IS("opTwist", box(unturn(p, V(0, 1, 0), a[0] * p.y), .45, .9, .25));
    IS("opCheapBend", box(unturn(p, V(0, 0, -1), a[0] * p.x), .9, .12, .35));
    IS("opTaper", box(V(p.x / exp(-a[0] * p.y), p.y, p.z / exp(-a[0] * p.y)), .45, .8, .45));
    return false;
}

bool reference_formula(const char *name, const double *a, zs_vec3 p, double *value)
{
    return shape_formula(name, a, p, value) || distance_formula(name, a, p, value) ||
           space_formula(name, a, p, value);
}

// Shapes as figures, drawn from their descriptions.
#include "shapes/reference.h"

#include "base/memory.h"

#define UP M_PI_2
#define TURN (2 * M_PI)

static void add_points(figure *f, size_t stride, const double *numbers, size_t count)
{
    for (const double *at = numbers; at < numbers + count; at += stride)
        figure_point(f, at[0], at[1], stride == 3 ? at[2] : 0);
}

#define NUMBERS(...) (const double[]){__VA_ARGS__}, ZS_COUNT(((const double[]){__VA_ARGS__}))
#define FLAT(...) add_points(f, 2, NUMBERS(__VA_ARGS__))
#define SPACE(...) add_points(f, 3, NUMBERS(__VA_ARGS__))

static void polar(figure *f, double radius, double angle)
{
    figure_point(f, radius * cos(angle), radius * sin(angle), 0);
}

static void regular(figure *f, double corners, double radius, double first)
{
    for (int i = 0; i < corners; i++)
        polar(f, radius, first + TURN * i / corners);
}

static void level_top(figure *f, double corners, double apothem)
{
    regular(f, corners, apothem / cos(M_PI / corners), UP + M_PI / corners);
}

// Its sides lie on the chords that join each point to the one `skip` further on.
static void star(figure *f, double points, double radius, double skip)
{
    double step = M_PI / points;
    for (int i = 0; i < points; i++) {
        polar(f, radius, UP + 2 * i * step);
        polar(f, radius * cos(skip * step) / cos((skip - 1) * step), UP + (2 * i + 1) * step);
    }
}

static void rounded_box(figure *f, double x, double y, const double radii[4])
{
    figure_arc(f, x - radii[0], y - radii[0], radii[0], 0, UP);
    figure_arc(f, radii[2] - x, y - radii[2], radii[2], UP, 2 * UP);
    figure_arc(f, radii[3] - x, radii[3] - y, radii[3], 2 * UP, 3 * UP);
    figure_arc(f, x - radii[1], radii[1] - y, radii[1], 3 * UP, TURN);
}

// Adds the points again, turned by each further quarter.
static void four_times(figure *f)
{
    for (size_t i = 0, quarter = f->count; i < 3 * quarter; i++)
        figure_point(f, -f->points[i].y, f->points[i].x, 0);
}

// Adds the points' mirror images in x, backwards.
static void mirror(figure *f)
{
    for (size_t i = f->count; i-- > 0;)
        figure_point(f, -f->points[i].x, f->points[i].y, f->points[i].z);
}

static void plus(figure *f, double reach, double width)
{
    FLAT(reach, -width, reach, width, width, width);
    four_times(f);
}

static void oriented_box(figure *f, const double *a)
{
    double angle = a[0] == a[2] && a[1] == a[3] ? UP : atan2(a[3] - a[1], a[2] - a[0]);
    double x = -sin(angle) * a[4] / 2, y = cos(angle) * a[4] / 2;
    FLAT(a[0] + x, a[1] + y, a[2] + x, a[3] + y, a[2] - x, a[3] - y, a[0] - x, a[1] - y);
}

static void chamfer_box(figure *f, double x, double y, double cut)
{
    FLAT(x - cut, -y, x, cut - y, x, y - cut, x - cut, y);
    mirror(f);
}

static void uneven_capsule(figure *f, double r1, double r2, double h)
{
    if (fabs(r1 - r2) >= h) {
        figure_arc(f, 0, r1 > r2 ? 0 : h, fmax(r1, r2), 0, TURN);
        return;
    }
    double tangent = asin((r1 - r2) / h);
    figure_arc(f, 0, 0, r1, -UP, tangent);
    figure_arc(f, 0, h, r2, tangent, UP);
    mirror(f);
}

static void around_up(figure *f, double radius, double half_angle)
{
    figure_arc(f, 0, 0, radius, UP - half_angle, UP + half_angle);
}

static void vesica(figure *f, double r, double d)
{
    figure_arc(f, -d, 0, r, -acos(d / r), acos(d / r));
    mirror(f);
}

static void moon(figure *f, double d, double ra, double rb)
{
    if (d >= ra + rb) {
        figure_arc(f, 0, 0, ra, 0, TURN);
        return;
    }
    double outer = acos((d * d + ra * ra - rb * rb) / (2 * d * ra));
    double inner = acos((d * d + rb * rb - ra * ra) / (2 * d * rb));
    figure_arc(f, 0, 0, ra, outer, TURN - outer);
    figure_arc(f, d, 0, rb, M_PI + inner, M_PI - inner);
}

static void ellipse(figure *f, double x, double y)
{
    figure_arc(f, 0, 0, 1, 0, TURN);
    for (size_t i = 0; i < f->count; i++)
        f->points[i] = zs_vec3_make(f->points[i].x * x, f->points[i].y * y, 0);
}

static void bezier(figure *f, const double *a)
{
    for (int i = 0; i <= 512; i++) {
        double t = i / 512., s = 1 - t;
        FLAT(s * s * a[0] + 2 * s * t * a[2] + t * t * a[4], s * s * a[1] + 2 * s * t * a[3] + t * t * a[5]);
    }
}

static void chain_link(figure *f, double le, double radius)
{
    figure_arc(f, 0, le, radius, 0, M_PI);
    figure_arc(f, 0, -le, radius, M_PI, TURN);
    FLAT(radius, le);
}

// With every choice of signs.
static void signed_points(figure *f, double x, double y, double z)
{
    for (int i = 0; i < 8; i++) {
        if (!((i & 1 && x == 0) || (i & 2 && y == 0) || (i & 4 && z == 0)))
            SPACE(i & 1 ? -x : x, i & 2 ? -y : y, i & 4 ? -z : z);
    }
}

static void pyramid(figure *f, double x, double z, double h)
{
    signed_points(f, x, 0, z);
    SPACE(0, h, 0);
}

static void dodecahedron(figure *f, double inradius)
{
    double golden = (1 + sqrt(5)) / 2, s = inradius * hypot(1, golden) / (1 + golden);
    signed_points(f, s, s, s);
    signed_points(f, s / golden, 0, s * golden);
    signed_points(f, s * golden, s / golden, 0);
    signed_points(f, 0, s * golden, s / golden);
}

// `size` is the depth of an extrusion, and the growth of any other figure.
#define IS(shape, how, size, ...)                                                                            \
    if (!strcmp(name, shape))                                                                                \
    return f->kind = FIGURE_##how, *(f->kind == FIGURE_EXTRUDED ? &f->depth : &f->growth) = (size),          \
           __VA_ARGS__, true

static bool straight_figure(const char *name, const double *a, figure *f)
{
    IS("sdIsosceles", OUTLINE, 0, FLAT(-a[0], 0, a[0], 0, 0, a[1]));
    IS("sdIsoscelesPrism", EXTRUDED, a[2], FLAT(-a[0], 0, a[0], 0, 0, a[1]));
    IS("sdTriangleIsosceles", OUTLINE, 0, FLAT(0, 0, a[0], a[1], -a[0], a[1]));
    IS("sdEquilateralTriangle", OUTLINE, 0, regular(f, 3, a[0] / sin(M_PI / 3), UP));
    IS("sdTriangle", OUTLINE, 0, add_points(f, 2, a, 6));
    IS("sdTrianglePrism", EXTRUDED, a[6], add_points(f, 2, a, 6));
    IS("sdTriPrism", EXTRUDED, a[1], regular(f, 3, a[0], UP));
    IS("sdWedge", EXTRUDED, a[2], FLAT(-a[0], -a[1], a[0], -a[1], -a[0], a[1]));
    IS("sdRegularPolygon", OUTLINE, 0, regular(f, a[1], a[0], UP));
    IS("sdNgonPrism", EXTRUDED, a[2], regular(f, a[1], a[0], UP));
    IS("sdRectangularPyramid", HULL, 0, pyramid(f, a[0], a[1], a[2]));
    IS("sdPyramid", HULL, 0, pyramid(f, .5, .5, a[0]));

    IS("sdBox2D", OUTLINE, 0, FLAT(a[0], -a[1], a[0], a[1]), mirror(f));
    IS("sdRoundedBox", OUTLINE, 0, rounded_box(f, a[0], a[1], a + 2));
    IS("sdChamferBox", OUTLINE, 0, chamfer_box(f, a[0], a[1], a[2]));
    IS("sdOrientedBox", OUTLINE, 0, oriented_box(f, a));
    IS("sdSegment", STROKE, 0, add_points(f, 2, a, 4));
    IS("sdRhombus", OUTLINE, 0, FLAT(a[0], 0, 0, a[1], -a[0], 0, 0, -a[1]));
    IS("sdTrapezoid", OUTLINE, 0, FLAT(a[0], -a[2], a[1], a[2]), mirror(f));
    IS("sdParallelogram", OUTLINE, 0, FLAT(a[2] - a[0], a[1], a[2] + a[0], a[1]),
       FLAT(a[0] - a[2], -a[1], -a[0] - a[2], -a[1]));
    IS("sdPentagon", OUTLINE, 0, level_top(f, 5, a[0]));
    IS("sdHexagon", OUTLINE, 0, level_top(f, 6, a[0]));
    IS("sdOctagon", OUTLINE, 0, level_top(f, 8, a[0]));
    IS("sdStar", OUTLINE, 0, star(f, a[1], a[0], a[1] / 2 - a[1] / a[2] + 1));
    IS("sdPentagram", OUTLINE, 0, star(f, 5, a[0], 2));
    IS("sdHexagram", OUTLINE, 0, star(f, 6, 2 * a[0], 2));
    IS("sdCross", OUTLINE, 0, plus(f, fmax(a[0], a[1]), fmin(a[0], a[1])));

    IS("sdBox", HULL, 0, signed_points(f, a[0], a[1], a[2]));
    IS("sdRoundBox", HULL, a[3], signed_points(f, a[0] - a[3], a[1] - a[3], a[2] - a[3]));
    IS("sdHexPrism", EXTRUDED, a[1], level_top(f, 6, a[0]));
    IS("sdOctagonPrism", EXTRUDED, a[1], level_top(f, 8, a[0]));
    IS("sdTetrahedron", HULL, 0, SPACE(-a[0], -a[0], -a[0], -a[0], a[0], a[0]),
       SPACE(a[0], -a[0], a[0], a[0], a[0], -a[0]));
    IS("sdOctahedron", HULL, 0, signed_points(f, a[0], 0, 0), signed_points(f, 0, a[0], 0),
       signed_points(f, 0, 0, a[0]));
    IS("sdDodecahedron", HULL, 0, dodecahedron(f, a[0]));
    IS("udTriangle", HULL, 0, add_points(f, 3, a, 9));

    IS("opRound", OUTLINE, a[0], plus(f, .7, .2));
    IS("opExtrusion", EXTRUDED, a[0], plus(f, .8, .25));
    return false;
}

static bool curved_figure(const char *name, const double *a, figure *f)
{
    IS("sdCircle", OUTLINE, 0, around_up(f, a[0], M_PI));
    IS("sdEllipse", OUTLINE, 0, ellipse(f, a[0], a[1]));
    IS("sdUnevenCapsule", OUTLINE, 0, uneven_capsule(f, a[0], a[1], a[2]));
    IS("sdPie", OUTLINE, 0, FLAT(0, 0), around_up(f, a[1], a[0]));
    IS("sdCutDisk", OUTLINE, 0, around_up(f, a[0], acos(a[1] / a[0])));
    IS("sdArc", STROKE, a[2], around_up(f, a[1], a[0]));
    IS("sdRing", OUTLINE, 0, around_up(f, a[1] + a[2] / 2, a[0]), around_up(f, a[1] - a[2] / 2, -a[0]));
    IS("sdVesica", OUTLINE, 0, vesica(f, a[0], a[1]));
    IS("sdHeart", OUTLINE, 0, FLAT(0, 0), figure_arc(f, .25, .75, hypot(.25, .25), -UP / 2, 1.5 * UP),
       mirror(f));
    IS("sdRoundedX", STROKE, a[1], FLAT(0, 0, a[0] / 2, a[0] / 2), four_times(f));
    IS("sdTunnel", OUTLINE, 0, around_up(f, a[0], UP), FLAT(-a[0], -a[1], a[0], -a[1]));
    IS("sdBezier", STROKE, 0, bezier(f, a));

    IS("sdSphere", REVOLVED, 0, around_up(f, a[0], M_PI));
    IS("sdCutSphere", REVOLVED, 0, around_up(f, a[0], acos(a[1] / a[0])));
    IS("sdCutHollowSphere", SHELL, a[2], around_up(f, -a[0], acos(-a[1] / a[0])));
    IS("sdSolidAngle", REVOLVED, 0, FLAT(0, 0), around_up(f, a[1], a[0]));
    IS("sdTorus", SHELL, a[1], FLAT(a[0], 0, a[0], 0));
    IS("sdCappedTorus", WIRE, a[2], around_up(f, a[1], a[0]));
    IS("sdLink", WIRE, a[2], chain_link(f, a[0], a[1]));
    IS("sdCapsule", WIRE, a[6], add_points(f, 3, a, 6));
    IS("sdVerticalCapsule", WIRE, a[1], FLAT(0, 0, 0, a[0]));
    IS("sdCappedCylinder", REVOLVED, 0, FLAT(a[0], -a[1], a[0], a[1]), mirror(f));
    IS("sdRoundedCylinder", REVOLVED, 0, rounded_box(f, a[0], a[2], (double[]){a[1], a[1], a[1], a[1]}));
    IS("sdInfiniteCylinder", WIRE, a[2], SPACE(a[0], -99, a[1], a[0], 99, a[1]));
    IS("sdCone", REVOLVED, 0, FLAT(0, 0, a[1] * tan(a[0]), -a[1]), mirror(f));
    IS("sdCappedCone", REVOLVED, 0, FLAT(a[1], -a[0], a[2], a[0]), mirror(f));
    IS("sdRoundCone", REVOLVED, 0, uneven_capsule(f, a[0], a[1], a[2]));

    // A bite that lies wholly inside makes two outlines, which the formulas cover.
    if (!strcmp(name, "sdMoon") ? a[0] + a[2] > a[1] : a[2] + a[1] > a[0]) {
        IS("sdMoon", OUTLINE, 0, moon(f, a[0], a[1], a[2]));
        IS("sdDeathStar", REVOLVED_X, 0, moon(f, a[2], a[0], a[1]));
    }
    return false;
}

bool reference_figure(const char *name, const double *a, figure *f)
{
    f->count = 0;
    f->depth = f->growth = 0;
    return straight_figure(name, a, f) || curved_figure(name, a, f);
}

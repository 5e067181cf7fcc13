// The shape library: these files in order of name. A comment with three slashes makes a function public, and
// the tests, the manual and <zeroset/shapes.h> are made from it. docs/shapes.md gives its form.
//
// Most shapes are built from pieces of their boundary. A piece is a vec2: x is the signed distance to the
// line, plane or circle that it lies on, below zero on the solid's side, and y is the squared distance to the
// piece itself. Measuring across and along a piece reads the point once for each, which keeps interval bounds
// tight, and normals clean on the surface.

const float zsPi = 3.14159265359;

// A vector of no length points up.
vec2 zsDirection(vec2 v)
{
    return dot(v, v) > 1e-30 ? v / sqrt(max(dot(v, v), 1e-30)) : vec2(0, 1);
}

vec3 zsDirection(vec3 v)
{
    return dot(v, v) > 1e-30 ? v / sqrt(max(dot(v, v), 1e-30)) : vec3(0, 1, 0);
}

// p in the frame whose y axis is the unit vector `up`.
vec2 zsFrame(vec2 p, vec2 up)
{
    return vec2(p.x * up.y - p.y * up.x, dot(p, up));
}

// p turned to within half a sector of +y, where n equal sectors go around the origin.
vec2 zsSector(vec2 p, int n)
{
    float sector = 2. * zsPi / float(max(n, 1));
    float middle = sector * round(atan(p.x, p.y) / sector);
    return zsFrame(p, vec2(sin(middle), cos(middle)));
}

// The other leg of a right triangle.
float zsLeg(float hypotenuse, float leg)
{
    return sqrt(max((hypotenuse - leg) * (hypotenuse + leg), 0.));
}

// The smallest, middle and largest of the components.
vec3 zsSort(vec3 v)
{
    float low = min(v.x, v.y), high = max(v.x, v.y);
    return vec3(min(low, v.z), min(high, max(low, v.z)), max(high, v.z));
}

// The intersection of two solids that meet at right angles, from the distances to each.
float zsCorner(float a, float b)
{
    return min(a, b) > 0. ? length(max(vec2(a, b), 0.)) : max(a, b);
}

// A flat piece. `outline` is the signed distance to its rim within its own line or plane.
vec2 zsFace(float across, float outline)
{
    float past = max(outline, 0.);
    return vec2(across, across * across + past * past);
}

// The straight piece from a to b, with the solid on its left.
vec2 zsEdge(vec2 p, vec2 a, vec2 b)
{
    vec2 q = zsFrame(p - .5 * (a + b), zsDirection(b - a));
    return zsFace(q.x, abs(q.y) - .5 * length(b - a));
}

// The piece of the circle of radius r that runs over +y from the point `tip` to its mirror image.
vec2 zsArc(vec2 p, vec2 tip, float r)
{
    // Just off the axis, the test below also holds for an empty arc and for a full one.
    vec2 q = vec2(max(abs(p.x), 1e-20), p.y), end = vec2(abs(tip.x), tip.y);
    float across = length(p) - r;
    return vec2(across, zsFrame(q, end).x > 0. ? dot(q - end, q - end) : across * across);
}

// The boundary made of two pieces, around the solid that lies inside both.
vec2 zsJoin(vec2 a, vec2 b)
{
    return vec2(max(a.x, b.x), min(a.y, b.y));
}

// The signed distance to a whole boundary. On it the root has no gradient, so x stands in.
float zsSigned(vec2 boundary)
{
    float root = sqrt(boundary.y);
    return boundary.y > 0. ? (boundary.x < 0. ? -root : root) : boundary.x;
}

// The distance from the line through a and b, and the signed distance along it past the nearer of them.
vec2 zsAxial(vec3 p, vec3 a, vec3 b)
{
    vec3 q = p - .5 * (a + b), axis = zsDirection(b - a);
    return vec2(length(cross(q, axis)), abs(dot(q, axis)) - .5 * length(b - a));
}

float zsToSegment(vec3 p, vec3 a, vec3 b)
{
    vec2 q = zsAxial(p, a, b);
    return length(vec2(q.x, max(q.y, 0.)));
}

// The distance from the y axis, and the height.
vec2 zsProfile(vec3 p)
{
    return vec2(length(p.xz), p.y);
}

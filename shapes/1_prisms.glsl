/// # Triangles, prisms and pyramids

/// The isosceles triangle with its apex at (0, h) and its base from (-l, 0) to (l, 0).
/// exact: sdIsosceles(p.xy, l, h)
/// l = .6 in 0..1.2; h = 1. in 0..1.5
float sdIsosceles(vec2 p, float l, float h)
{
    vec2 q = vec2(abs(p.x), p.y);
    return zsSigned(zsJoin(zsEdge(q, vec2(l, 0), vec2(0, h)), zsFace(-q.y, q.x - l)));
}

/// The isosceles triangle with its apex at (0, h) and its base from (-l, 0) to (l, 0), from z = -w to w.
/// exact: sdIsoscelesPrism(p, l, h, w)
/// l = .6 in 0..1.2; h = 1. in 0..1.5; w = .4 in 0..1
float sdIsoscelesPrism(vec3 p, float l, float h, float w)
{
    return zsCorner(sdIsosceles(p.xy, l, h), abs(p.z) - w);
}

/// The isosceles triangle with its apex at the origin and the ends of its base at (-q.x, q.y) and q.
/// exact: sdTriangleIsosceles(p.xy, q)
/// q = vec2(.5, -1.1) in -1.2..1.2
float sdTriangleIsosceles(vec2 p, vec2 q)
{
    return sdIsosceles(vec2(p.x, q.y < 0. ? p.y - q.y : q.y - p.y), abs(q.x), abs(q.y));
}

/// The equilateral triangle with sides of 2r, centred on the origin and pointing up.
/// exact: sdEquilateralTriangle(p.xy, r)
/// r = .8 in 0..1.2
float sdEquilateralTriangle(vec2 p, float r)
{
    return sdIsosceles(vec2(p.x, p.y + r / sqrt(3.)), r, r * sqrt(3.));
}

/// The triangle with corners a, b and c, in either order.
/// exact: sdTriangle(p.xy, a, b, c)
/// a = vec2(-.9, -.5) in -1.2..1.2; b = vec2(1., -.2) in -1.2..1.2; c = vec2(-.3, .9) in -1.2..1.2
float sdTriangle(vec2 p, vec2 a, vec2 b, vec2 c)
{
    float clockwise = zsFrame(c - a, b - a).x;
    vec2 second = clockwise > 0. ? c : b, third = clockwise > 0. ? b : c;
    vec2 edges = zsJoin(zsJoin(zsEdge(p, a, second), zsEdge(p, second, third)), zsEdge(p, third, a));
    // With the corners in one line, rounding alone would decide the side of the points beyond them.
    vec2 pastBox = max(min(min(a, b), c) - p, p - max(max(a, b), c));
    float side = max(edges.x, max(pastBox.x, pastBox.y));
    // An edge of no length has no line to be on either side of.
    return zsSigned(vec2(a == b || b == c || c == a ? 0. : side, edges.y));
}

/// The triangle with corners a, b and c, from z = -w to w.
/// exact: sdTrianglePrism(p, a, b, c, w)
/// a = vec2(-.9, -.5) in -1.2..1.2; b = vec2(1., -.5) in -1.2..1.2; c = vec2(-.4, .7) in -1.2..1.2
/// w = .4 in 0..1
float sdTrianglePrism(vec3 p, vec2 a, vec2 b, vec2 c, float w)
{
    return zsCorner(sdTriangle(p.xy, a, b, c), abs(p.z) - w);
}

/// The equilateral prism with corners h.x from the z axis, pointing up, from z = -h.y to h.y.
/// exact: sdTriPrism(p, h)
/// h = vec2(.7, .7) in 0..1.2
float sdTriPrism(vec3 p, vec2 h)
{
    return zsCorner(sdEquilateralTriangle(p.xy, h.x * sqrt(.75)), abs(p.z) - h.y);
}

/// Half of the box with half-sizes b: a ramp that falls towards +x.
/// exact: sdWedge(p, b)
/// b = vec3(.9, .45, .5) in 0..1.2
float sdWedge(vec3 p, vec3 b)
{
    vec2 back = zsFace(-p.x - b.x, abs(p.y) - b.y), bottom = zsFace(-p.y - b.y, abs(p.x) - b.x);
    vec2 ramp = zsEdge(p.xy, vec2(b.x, -b.y), vec2(-b.x, b.y));
    return zsCorner(zsSigned(zsJoin(zsJoin(back, bottom), ramp)), abs(p.z) - b.z);
}

// n points at radius `outer`, the first on +y, with corners at radius `inner` between them.
float zsStar(vec2 p, int n, float outer, float inner)
{
    vec2 q = zsSector(p, n);
    float angle = zsPi / float(n);
    float d = zsSigned(zsEdge(vec2(abs(q.x), q.y), inner * vec2(sin(angle), cos(angle)), vec2(0, outer)));
    // The circle never exceeds d, and gives a good bound for a box that spans several sectors.
    return max(d, length(p) - outer);
}

/// The regular polygon with n corners at radius r, the first on +y.
/// exact: sdRegularPolygon(p.xy, r, n)
/// r = .9 in 0..1.2; n = 7 in 3..12
float sdRegularPolygon(vec2 p, float r, int n)
{
    int corners = max(n, 3);
    return zsStar(p, corners, r, r * cos(zsPi / float(corners)));
}

/// The regular polygon with n corners at radius r, the first on +y, from z = -w to w.
/// exact: sdNgonPrism(p, r, n, w)
/// r = .8 in 0..1.2; n = 5 in 3..12; w = .4 in 0..1
float sdNgonPrism(vec3 p, float r, int n, float w)
{
    return zsCorner(sdRegularPolygon(p.xy, r, n), abs(p.z) - w);
}

// The face of a pyramid that looks towards +x, for q.x and q.z at or above zero.
vec2 zsPyramidFace(vec3 q, vec2 b, float h)
{
    vec2 slant = vec2(-b.x, h), onFace = zsFrame(q.xy - vec2(b.x, 0), zsDirection(slant));
    return zsFace(onFace.x, sdIsosceles(vec2(q.z, onFace.y), b.y, length(slant)));
}

/// The pyramid with its apex at height h, on a base at y = 0 with half-sizes b in x and z.
/// exact: sdRectangularPyramid(p, b, h)
/// b = vec2(.9, .5) in 0..1.2; h = .9 in 0..1.5
float sdRectangularPyramid(vec3 p, vec2 b, float h)
{
    vec3 q = vec3(abs(p.x), p.y, abs(p.z));
    vec2 base = zsFace(-q.y, length(max(q.xz - b, 0.)));
    return zsSigned(zsJoin(zsJoin(zsPyramidFace(q, b, h), zsPyramidFace(q.zyx, b.yx, h)), base));
}

/// The pyramid with its apex at height h, on a square base at y = 0 with sides of 1.
/// exact: sdPyramid(p, h)
/// h = .9 in 0..1.5
float sdPyramid(vec3 p, float h)
{
    return sdRectangularPyramid(p, vec2(.5), h);
}

/// # 3D shapes with flat faces

/// The half-space behind the plane with normal n that passes through -h n.
/// exact: sdPlane(p, n, h)
/// n = vec3(.2, 1., .3) in .1..1; h = .1 in -.5..0.5
float sdPlane(vec3 p, vec3 n, float h)
{
    return dot(p, zsDirection(n)) + h;
}

/// The box with half-sizes b.
/// exact: sdBox(p, b)
/// b = vec3(.8, .5, .6) in 0..1.2
float sdBox(vec3 p, vec3 b)
{
    vec3 past = abs(p) - b, sorted = zsSort(past);
    return sorted.y > 0. ? length(max(past, 0.)) : sorted.z;
}

/// The box with half-sizes b, and edges of radius r.
/// exact: sdRoundBox(p, b, r)
/// b = vec3(.8, .5, .6) in .4..1.2; r = .2 in 0..0.4
float sdRoundBox(vec3 p, vec3 b, float r)
{
    float radius = min(r, zsSort(b).x);
    return sdBox(p, b - radius) - radius;
}

/// The twelve edges of the box with half-sizes b, as square bars of half-width e within it.
/// bound inside: sdBoxFrame(p, b, e)
/// b = vec3(.8, .55, .6) in .5..1.2; e = .08 in .05..0.2
float sdBoxFrame(vec3 p, vec3 b, float e)
{
    vec3 q = abs(p) - b + e;
    float alongX = sdBox(vec3(p.x, q.y, q.z), vec3(b.x, e, e));
    float alongY = sdBox(vec3(q.x, p.y, q.z), vec3(e, b.y, e));
    float alongZ = sdBox(vec3(q.x, q.y, p.z), vec3(e, e, b.z));
    return min(min(alongX, alongY), alongZ);
}

/// The hexagonal prism with sides h.x from the z axis and a level top, from z = -h.y to h.y.
/// exact: sdHexPrism(p, h)
/// h = vec2(.7, .4) in 0..1.2
float sdHexPrism(vec3 p, vec2 h)
{
    return zsCorner(sdHexagon(p.xy, h.x), abs(p.z) - h.y);
}

/// The octagonal prism with sides r from the z axis and a level top, from z = -h to h.
/// exact: sdOctagonPrism(p, r, h)
/// r = .7 in 0..1.2; h = .3 in 0..1.2
float sdOctagonPrism(vec3 p, float r, float h)
{
    return zsCorner(sdOctagon(p.xy, r), abs(p.z) - h);
}

// p in the frame whose z axis runs along (1, 1, 1) and whose y axis leans towards +z.
vec3 zsDiagonalFrame(vec3 p)
{
    return vec3(p.x - p.y, 2. * p.z - p.x - p.y, p.x + p.y + p.z) / sqrt(vec3(2, 6, 3));
}

/// The regular tetrahedron in the cube of half-size s, with one corner at (-s, -s, -s).
/// exact: sdTetrahedron(p, s)
/// s = .7 in 0..1
float sdTetrahedron(vec3 p, float s)
{
    // It is symmetric under any swap of axes and any two changes of sign.
    vec3 sorted = zsSort(abs(p));
    vec3 q = zsDiagonalFrame(vec3(sorted.zy, p.x * p.y * p.z < 0. ? -sorted.x : sorted.x));
    return zsSigned(zsFace(q.z - s / sqrt(3.), sdEquilateralTriangle(vec2(q.x, -q.y), s * sqrt(2.))));
}

/// The regular octahedron with corners on the axes, s from the origin.
/// exact: sdOctahedron(p, s)
/// s = 1. in 0..1.4
float sdOctahedron(vec3 p, float s)
{
    vec3 q = zsDiagonalFrame(abs(p));
    return zsSigned(zsFace(q.z - s / sqrt(3.), sdEquilateralTriangle(q.xy, s * sqrt(.5))));
}

/// The regular dodecahedron with faces r from the origin.
/// exact: sdDodecahedron(p, r)
/// r = .8 in 0..1.1
float sdDodecahedron(vec3 p, float r)
{
    // One face looks along (0, 1, golden); changes of sign and rotations of the axes give the others.
    float golden = (1. + sqrt(5.)) / 2.;
    vec2 normal = normalize(vec2(1, golden));
    vec3 q = abs(p), height = q.yzx * normal.x + q.zxy * normal.y;
    q = height.x >= max(height.y, height.z) ? q : (height.y >= height.z ? q.yzx : q.zxy);
    float outline = sdPentagon(vec2(q.x, -zsFrame(q.yz, normal).x), r / golden);
    return zsSigned(zsFace(zsSort(height).z - r, outline));
}

/// The flat triangle with corners a, b and c. It has no inside.
/// exact: udTriangle(p, a, b, c)
/// a = vec3(-.8, -.5, .4) in -1..1; b = vec3(.9, -.5, .1) in -1..1; c = vec3(0., .8, -.4) in -1..1
float udTriangle(vec3 p, vec3 a, vec3 b, vec3 c)
{
    vec3 area = cross(b - a, c - a), normal = zsDirection(area);
    vec3 inward = vec3(dot(p - a, cross(normal, b - a)), dot(p - b, cross(normal, c - b)),
                       dot(p - c, cross(normal, a - c)));
    // The normal of a sliver is rounding noise, and its edges are all that there is of it.
    bool overFace = zsSort(inward).x > 0. && length(area) > 1e-5 * length(b - a) * length(c - a);
    float toEdges = min(min(zsToSegment(p, a, b), zsToSegment(p, b, c)), zsToSegment(p, c, a));
    return overFace ? abs(dot(p - a, normal)) : toEdges;
}

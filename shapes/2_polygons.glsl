/// # 2D shapes with straight sides

/// The rectangle with half-sizes b.
/// exact: sdBox(p.xy, b)
/// b = vec2(.9, .55) in 0..1.2
float sdBox(vec2 p, vec2 b)
{
    return zsCorner(abs(p.x) - b.x, abs(p.y) - b.y);
}

/// The rectangle with half-sizes b, and corners of radius r: top right, bottom right, top left, bottom left.
/// exact: sdRoundedBox(p.xy, b, r)
/// b = vec2(.9, .6) in .5..1.2; r = vec4(.5, .1, .25, 0.) in 0..0.5
float sdRoundedBox(vec2 p, vec2 b, vec4 r)
{
    vec2 leftAndRight = p.y < 0. ? r.wy : r.zx;
    float radius = min(p.x < 0. ? leftAndRight.x : leftAndRight.y, min(b.x, b.y));
    return sdBox(p, b - radius) - radius;
}

/// The rectangle with half-sizes b, and each corner cut off `chamfer` along both sides.
/// exact: sdChamferBox(p.xy, b, chamfer)
/// b = vec2(.9, .6) in .5..1.2; chamfer = .3 in 0..0.5
float sdChamferBox(vec2 p, vec2 b, float chamfer)
{
    float cut = min(chamfer, min(b.x, b.y));
    vec2 q = abs(p) - b, onCut = zsFrame(q + .5 * cut, vec2(-1, 1) * sqrt(.5));
    vec2 sides = zsJoin(zsFace(q.x, q.y + cut), zsFace(q.y, q.x + cut));
    return zsSigned(zsJoin(sides, zsFace(onCut.x, abs(onCut.y) - cut * sqrt(.5))));
}

/// The rectangle of thickness th whose middle line runs from a to b.
/// exact: sdOrientedBox(p.xy, a, b, th)
/// a = vec2(-.7, -.4) in -1..1; b = vec2(.7, .4) in -1..1; th = .6 in 0..1
float sdOrientedBox(vec2 p, vec2 a, vec2 b, float th)
{
    return sdBox(zsFrame(p - .5 * (a + b), zsDirection(b - a)), .5 * vec2(th, length(b - a)));
}

/// The segment from a to b. It has no inside.
/// exact: sdSegment(p.xy, a, b)
/// a = vec2(-.7, -.4) in -1.2..1.2; b = vec2(.7, .5) in -1.2..1.2
float sdSegment(vec2 p, vec2 a, vec2 b)
{
    return sqrt(zsEdge(p, a, b).y);
}

/// The rhombus with half-diagonals b.
/// exact: sdRhombus(p.xy, b)
/// b = vec2(1., .6) in 0..1.2
float sdRhombus(vec2 p, vec2 b)
{
    return zsSigned(zsEdge(abs(p), vec2(b.x, 0), vec2(0, b.y)));
}

/// The trapezoid with half-width r1 at y = -he and r2 at y = he.
/// exact: sdTrapezoid(p.xy, r1, r2, he)
/// r1 = .9 in 0..1.2; r2 = .45 in 0..1.2; he = .55 in 0..1.2
float sdTrapezoid(vec2 p, float r1, float r2, float he)
{
    vec2 q = vec2(abs(p.x), p.y);
    vec2 bases = zsJoin(zsFace(-q.y - he, q.x - r1), zsFace(q.y - he, q.x - r2));
    return zsSigned(zsJoin(bases, zsEdge(q, vec2(r1, -he), vec2(r2, he))));
}

/// The rectangle with half-sizes wi and he, with its top moved right by sk and its bottom left.
/// exact: sdParallelogram(p.xy, wi, he, sk)
/// wi = .7 in 0..1; he = .5 in 0..1; sk = .3 in -.7..0.7
float sdParallelogram(vec2 p, float wi, float he, float sk)
{
    vec2 bases = zsJoin(zsFace(p.y - he, abs(p.x - sk) - wi), zsFace(-p.y - he, abs(p.x + sk) - wi));
    vec2 low = vec2(wi - sk, -he), high = vec2(wi + sk, he);
    return zsSigned(zsJoin(bases, zsJoin(zsEdge(p, low, high), zsEdge(-p, low, high))));
}

// The side of a regular n-gon that lies r from the centre, `turns` sides clockwise from the top.
vec2 zsPolygonSide(vec2 p, float r, float n, float turns)
{
    float angle = 2. * zsPi * turns / n;
    vec2 q = zsFrame(p, vec2(sin(angle), cos(angle)));
    return zsFace(q.y - r, abs(q.x) - r * tan(zsPi / n));
}

/// The regular pentagon with sides r from its centre, and a level top.
/// exact: sdPentagon(p.xy, r)
/// r = .75 in 0..1.2
float sdPentagon(vec2 p, float r)
{
    vec2 q = vec2(abs(p.x), p.y);
    vec2 upper = zsJoin(zsPolygonSide(q, r, 5., 0.), zsPolygonSide(q, r, 5., 1.));
    return zsSigned(zsJoin(upper, zsPolygonSide(q, r, 5., 2.)));
}

/// The regular hexagon with sides r from its centre, and a level top.
/// exact: sdHexagon(p.xy, r)
/// r = .8 in 0..1.2
float sdHexagon(vec2 p, float r)
{
    vec2 q = abs(p);
    return zsSigned(zsJoin(zsPolygonSide(q, r, 6., 0.), zsPolygonSide(q, r, 6., 1.)));
}

/// The regular octagon with sides r from its centre, and a level top.
/// exact: sdOctagon(p.xy, r)
/// r = .8 in 0..1.2
float sdOctagon(vec2 p, float r)
{
    vec2 q = vec2(min(abs(p.x), abs(p.y)), max(abs(p.x), abs(p.y)));
    return zsSigned(zsJoin(zsPolygonSide(q, r, 8., 0.), zsPolygonSide(q, r, 8., 1.)));
}

/// The star with n points at radius r, the first on +y. From m = 2 to n it thins from a polygon to spokes.
/// exact: sdStar(p.xy, r, n, m)
/// r = 1. in 0..1.2; n = 8 in 4..12; m = 3.5 in 2..4
float sdStar(vec2 p, float r, int n, float m)
{
    int points = max(n, 3);
    float atNotch = zsPi / clamp(m, 2., float(points)), atPoint = max(atNotch - zsPi / float(points), 0.);
    return zsStar(p, points, r, r * sin(atPoint) / sin(atNotch));
}

/// The five-pointed star with points at radius r.
/// exact: sdPentagram(p.xy, r)
/// r = 1. in 0..1.2
float sdPentagram(vec2 p, float r)
{
    return zsStar(p, 5, r, r * (3. - sqrt(5.)) / 2.);
}

/// The six-pointed star of two triangles with sides r from the centre, so with points at radius 2r.
/// exact: sdHexagram(p.xy, r)
/// r = .5 in 0..0.7
float sdHexagram(vec2 p, float r)
{
    return zsStar(p, 6, 2. * r, r / sqrt(.75));
}

/// The plus sign with arms that reach b.x from its centre and have half-width b.y.
/// exact: sdCross(p.xy, b)
/// b = vec2(.9, .3) in 0..1.2
float sdCross(vec2 p, vec2 b)
{
    float reach = max(b.x, b.y), width = min(b.x, b.y);
    vec2 q = vec2(max(abs(p.x), abs(p.y)), min(abs(p.x), abs(p.y)));
    vec2 end = zsFace(q.x - reach, q.y - width), flank = zsFace(q.y - width, max(q.x - reach, width - q.x));
    return zsSigned(zsJoin(end, flank));
}

/// # 2D shapes with curved sides

/// The disc of radius r.
/// exact: sdCircle(p.xy, r)
/// r = .8 in 0..1.2
float sdCircle(vec2 p, float r)
{
    return length(p) - r;
}

// The nearest point's normal is parallel to q / (u + gap), for the one u > 0 at which r q / (u + gap) has
// length 1. The reciprocal of that length is concave and nearly linear in u, so Newton's method climbs to the
// root from below (the secular equation of More and Sorensen, 1983). q has no negative component.
float zsEllipsoid(vec3 q, vec3 radii)
{
    float largest = max(zsSort(radii).z, 1e-6);
    vec3 r = max(radii / largest, 1e-6), x = q / largest;
    float least = zsSort(r).x;
    vec3 gap = (r - least) * (r + least);
    // At the rim of a thin shape u may have any order of magnitude, so bisection finds that first.
    float u = zsSort(r * x - gap).z, above = length(r * x);
    for (int i = 0; i < 5; i++) {
        float middle = sqrt(u * above);
        vec3 onSphere = r * x / (middle + gap);
        bool below = dot(onSphere, onSphere) > 1.;
        u = below ? middle : u;
        above = below ? above : middle;
    }
    for (int i = 0; i < 3; i++) {
        vec3 inverse = 1. / (u + gap), onSphere = r * x * inverse;
        float squared = dot(onSphere, onSphere);
        u += max(sqrt(squared) - 1., 0.) * squared / dot(onSphere * onSphere, inverse);
    }
    // The distance to the tangent plane: what error is left in the normal counts only when squared.
    vec3 normal = normalize(x / (u + gap));
    float d = dot(x, normal) - length(r * normal);
    // This has the same sign and is never larger, and intervals bound it well.
    float scaled = (length(x / r) - 1.) * least;
    return largest * (scaled < 0. ? min(d, scaled) : max(d, scaled));
}

/// The ellipse with half-axes ab.
/// exact: sdEllipse(p.xy, ab)
/// ab = vec2(1., .55) in 0..1.2
float sdEllipse(vec2 p, vec2 ab)
{
    // Just off the axes, one point is nearest.
    float largest = max(ab.x, ab.y);
    return zsEllipsoid(vec3(max(abs(p), 1e-8 * largest + 1e-14), 0), vec3(ab, largest));
}

/// The hull of the disc of radius r1 at the origin and the disc of radius r2 at (0, h).
/// exact: sdUnevenCapsule(p.xy, r1, r2, h)
/// r1 = .5 in 0..0.8; r2 = .25 in 0..0.8; h = .9 in 0..1
float sdUnevenCapsule(vec2 p, float r1, float r2, float h)
{
    // The flank has no length where one disc holds the other.
    float flank = zsLeg(h, r1 - r2);
    vec2 q = zsFrame(vec2(abs(p.x), p.y), zsDirection(vec2(r2 - r1, flank)));
    float discs = min(sdCircle(p, r1), sdCircle(p - vec2(0, h), r2));
    return abs(q.y - .5 * flank) < .5 * flank ? q.x - r1 : discs;
}

/// The sector of radius r around +y. c is the sine and cosine of half its angle.
/// exact: sdPie(p.xy, vec2(sin(a), cos(a)), r)
/// a = 2.2 in 0..3; r = .9 in 0..1.2
float sdPie(vec2 p, vec2 c, float r)
{
    vec2 q = zsFrame(vec2(abs(p.x), p.y), c);
    return zsSigned(zsJoin(zsArc(p, r * c, r), zsFace(q.x, max(-q.y, q.y - r))));
}

/// The part of the disc of radius r that lies above y = h.
/// exact: sdCutDisk(p.xy, r, h)
/// r = .9 in .7..1.2; h = -.35 in -.7..0.7
float sdCutDisk(vec2 p, float r, float h)
{
    vec2 corner = vec2(zsLeg(r, h), clamp(h, -r, r));
    return zsSigned(zsJoin(zsArc(p, corner, r), zsFace(corner.y - p.y, abs(p.x) - corner.x)));
}

/// The arc of radius ra around +y, thickened by rb. sc is the sine and cosine of half its angle.
/// Inside it is a bound where it overlaps itself.
/// exact: sdArc(p.xy, vec2(sin(a), cos(a)), ra, rb)
/// a = 2.1 in 0..2.4; ra = .75 in .6..1; rb = .18 in 0..0.35
float sdArc(vec2 p, vec2 sc, float ra, float rb)
{
    return sqrt(zsArc(p, ra * sc, ra).y) - rb;
}

/// The band of radius r and thickness th around +y, with square ends. n is the cosine and sine of half its
/// angle.
/// exact: sdRing(p.xy, vec2(cos(a), sin(a)), r, th)
/// a = 2.3 in 0..3; r = .75 in .4..1; th = .35 in 0..0.7
float sdRing(vec2 p, vec2 n, float r, float th)
{
    float radial = abs(length(p) - r) - .5 * th;
    vec2 q = zsFrame(vec2(max(abs(p.x), 1e-20), p.y), n.yx), end = zsFace(q.x, abs(q.y - r) - .5 * th);
    return zsSigned(q.x > 0. ? end : zsJoin(end, zsFace(radial, 0.)));
}

/// The lens that two discs of radius r at (-d, 0) and (d, 0) have in common.
/// exact: sdVesica(p.xy, r, d)
/// r = 1.1 in .8..1.3; d = .6 in 0..0.8
float sdVesica(vec2 p, float r, float d)
{
    float apart = min(d, r);
    return zsSigned(zsArc(vec2(p.y, abs(p.x) + apart), vec2(zsLeg(r, apart), apart), r));
}

/// The disc of radius ra, less the disc of radius rb at (d, 0).
/// exact: sdMoon(p.xy, d, ra, rb)
/// d = .45 in 0..1.5; ra = .9 in .8..1.2; rb = .75 in .05..0.75
float sdMoon(vec2 p, float d, float ra, float rb)
{
    // Where the circles do not cross, the clamp makes each arc full or empty.
    float hornX = clamp((d * d + (ra - rb) * (ra + rb)) / max(2. * d, 1e-20), -ra, ra);
    vec2 q = vec2(p.y, -p.x), horn = vec2(zsLeg(ra, hornX), -hornX);
    vec2 bite = zsArc(q + vec2(0, d), horn + vec2(0, d), rb);
    return zsSigned(zsJoin(zsArc(q, horn, ra), vec2(-bite.x, bite.y)));
}

/// A heart with its tip at the origin and its notch at (0, 1): a square and two half discs.
/// exact: sdHeart(p.xy)
float sdHeart(vec2 p)
{
    // This frame has its origin at the centre of the right lobe, and the tip below it.
    float r = sqrt(.125);
    vec2 q = zsFrame(vec2(abs(p.x) - .25, p.y - .75), vec2(sqrt(.5)));
    vec2 lobe = zsArc(q, vec2(r, 0), r), flank = zsFace(q.x - r, abs(q.y + r) - r);
    return zsSigned(vec2(q.y > 0. ? lobe.x : abs(q.x) - r, min(lobe.y, flank.y)));
}

/// An X whose strokes span w in x and y, thickened by r.
/// bound inside: sdRoundedX(p.xy, w, r)
/// w = 1.2 in .6..1.8; r = .2 in .1..0.4
float sdRoundedX(vec2 p, float w, float r)
{
    return sdSegment(abs(p), vec2(0), vec2(.5 * w)) - r;
}

/// A doorway: the half disc of radius wh.x, on walls that reach down to y = -wh.y.
/// exact: sdTunnel(p.xy, wh)
/// wh = vec2(.6, .8) in 0..1.2
float sdTunnel(vec2 p, vec2 wh)
{
    vec2 roof = zsArc(p, vec2(wh.x, 0), wh.x);
    vec2 wall = zsFace(abs(p.x) - wh.x, max(p.y, -p.y - wh.y)), ground = zsFace(-p.y - wh.y, abs(p.x) - wh.x);
    return zsSigned(zsJoin(vec2(p.y > 0. ? roof.x : wall.x, min(roof.y, wall.y)), ground));
}

/// The quadratic Bezier curve from a to c with control point b. It has no inside.
/// exact: sdBezier(p.xy, a, b, c)
/// a = vec2(-.9, -.6) in -1.2..1.2; b = vec2(-.2, 1.2) in -1.2..1.2; c = vec2(.9, -.3) in -1.2..1.2
float sdBezier(vec2 p, vec2 a, vec2 b, vec2 c)
{
    // From p the curve is start + t (speed + t bend), and the slope of the squared distance is a cubic in t.
    // A minimum is its first root, where it is concave, or its last, where it is convex. So Newton's method
    // from both ends reaches each without overshooting, also for a straight curve, where Cardano's fails.
    vec2 start = a - p, speed = 2. * (b - a), bend = a - 2. * b + c;
    float k0 = dot(start, speed), k1 = dot(speed, speed) + 2. * dot(start, bend);
    float k2 = 3. * dot(speed, bend), k3 = 2. * dot(bend, bend);
    vec2 t = vec2(0, 1);
    for (int i = 0; i < 14; i++) {
        vec2 slope = k0 + t * (k1 + t * (k2 + t * k3)), rise = k1 + t * (2. * k2 + t * (3. * k3));
        t = clamp(t - slope / max(rise, 1e-7 * k3 + 1e-30), 0., 1.);
    }
    vec2 first = start + t.x * (speed + t.x * bend), last = start + t.y * (speed + t.y * bend);
    // The curve lies in the triangle of its points, which intervals bound well.
    return max(sqrt(min(dot(first, first), dot(last, last))), sdTriangle(p, a, b, c));
}

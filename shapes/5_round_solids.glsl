/// # 3D shapes with curved faces

/// The ball of radius r.
/// exact: sdSphere(p, r)
/// r = .8 in 0..1.2
float sdSphere(vec3 p, float r)
{
    return length(p) - r;
}

/// The ellipsoid with half-axes r.
/// exact: sdEllipsoid(p, r)
/// r = vec3(1., .5, .7) in 0..1.2
float sdEllipsoid(vec3 p, vec3 r)
{
    // Just off the planes of symmetry, one point is nearest.
    return zsEllipsoid(max(abs(p), 1e-8 * zsSort(r).z + 1e-14), r);
}

/// The part of the ball of radius r that lies above y = h.
/// exact: sdCutSphere(p, r, h)
/// r = .9 in .7..1.2; h = .1 in -.7..0.7
float sdCutSphere(vec3 p, float r, float h)
{
    return sdCutDisk(zsProfile(p), r, h);
}

/// A bowl: the part of the sphere of radius r that lies below y = h, thickened by t.
/// exact: sdCutHollowSphere(p, r, h, t)
/// r = .9 in .7..1.2; h = .1 in -.5..0.5; t = .06 in 0..0.3
float sdCutHollowSphere(vec3 p, float r, float h, float t)
{
    return sqrt(zsArc(zsProfile(-p), vec2(zsLeg(r, h), -clamp(h, -r, r)), r).y) - t;
}

/// The ball of radius ra, less the ball of radius rb at (d, 0, 0).
/// exact: sdDeathStar(p, ra, rb, d)
/// ra = .9 in .8..1.2; rb = .65 in .05..0.75; d = .95 in 0..1.5
float sdDeathStar(vec3 p, float ra, float rb, float d)
{
    return sdMoon(vec2(p.x, length(p.yz)), d, ra, rb);
}

/// The part of the ball of radius ra within a cone around +y. c is the sine and cosine of half its angle.
/// exact: sdSolidAngle(p, vec2(sin(a), cos(a)), ra)
/// a = .65 in 0..3; ra = 1.1 in 0..1.2
float sdSolidAngle(vec3 p, vec2 c, float ra)
{
    return sdPie(zsProfile(p), c, ra);
}

/// The ring of radius t.x around the y axis, thickened by t.y. Inside it is a bound where t.y passes t.x.
/// exact: sdTorus(p, vec2(ring, tube))
/// ring = .75 in .5..1.1; tube = .28 in 0..0.5
float sdTorus(vec3 p, vec2 t)
{
    return sdCircle(zsProfile(p) - vec2(t.x, 0), t.y);
}

/// The arc of radius ra in the xy plane around +y, thickened by rb. sc is the sine and cosine of half its
/// angle. Inside it is a bound where it overlaps itself.
/// exact: sdCappedTorus(p, vec2(sin(a), cos(a)), ra, rb)
/// a = 2.1 in 0..2.4; ra = .75 in .6..1; rb = .2 in 0..0.35
float sdCappedTorus(vec3 p, vec2 sc, float ra, float rb)
{
    return sqrt(zsArc(p.xy, ra * sc, ra).y + p.z * p.z) - rb;
}

/// A chain's link in the xy plane: half rings of radius r1 at y = -le and le, of wire with radius r2.
/// exact: sdLink(p, le, r1, r2)
/// le = .35 in 0..0.7; r1 = .4 in .3..0.7; r2 = .15 in 0..0.3
float sdLink(vec3 p, float le, float r1, float r2)
{
    return sdTorus(vec3(p.x, p.z, max(abs(p.y) - le, 0.)), vec2(r1, r2));
}

/// The segment from a to b, thickened by r.
/// exact: sdCapsule(p, a, b, r)
/// a = vec3(-.6, -.3, .2) in -1..1; b = vec3(.6, .4, -.2) in -1..1; r = .35 in 0..0.6
float sdCapsule(vec3 p, vec3 a, vec3 b, float r)
{
    return zsToSegment(p, a, b) - r;
}

/// The segment from the origin up to y = h, thickened by r.
/// exact: sdVerticalCapsule(p, h, r)
/// h = .9 in 0..1.2; r = .35 in 0..0.6
float sdVerticalCapsule(vec3 p, float h, float r)
{
    return sdSphere(vec3(p.x, max(abs(p.y - .5 * h) - .5 * h, 0.), p.z), r);
}

/// The cylinder of radius r from a to b.
/// exact: sdCylinder(p, a, b, r)
/// a = vec3(-.6, -.3, -.2) in -1..1; b = vec3(.6, .4, .2) in -1..1; r = .4 in 0..0.6
float sdCylinder(vec3 p, vec3 a, vec3 b, float r)
{
    vec2 q = zsAxial(p, a, b);
    return zsCorner(q.x - r, q.y);
}

/// The cylinder of radius r around the y axis, from y = -h to h.
/// exact: sdCappedCylinder(p, r, h)
/// r = .55 in 0..1.2; h = .7 in 0..1.2
float sdCappedCylinder(vec3 p, float r, float h)
{
    return sdBox(zsProfile(p), vec2(r, h));
}

/// The cylinder of radius ra around the y axis, from y = -h to h, with edges of radius rb.
/// exact: sdRoundedCylinder(p, ra, rb, h)
/// ra = .8 in .3..1.2; rb = .18 in 0..0.3; h = .35 in .3..1.2
float sdRoundedCylinder(vec3 p, float ra, float rb, float h)
{
    float radius = min(rb, min(ra, h));
    return sdCappedCylinder(p, ra - radius, h - radius) - radius;
}

/// The endless upright cylinder of radius c.z through x = c.x, z = c.y.
/// exact: sdInfiniteCylinder(p, vec3(center, r))
/// center = vec2(0., 0.) in -.5..0.5; r = .5 in 0..1
float sdInfiniteCylinder(vec3 p, vec3 c)
{
    return sdCircle(p.xz - c.xy, c.z);
}

/// The cone with its tip at the origin and its base at y = -h. c is the sine and cosine of half its angle.
/// exact: sdCone(p, vec2(sin(a), cos(a)), h)
/// a = .5 in 0..0.85; h = 1.2 in 0..1.4
float sdCone(vec3 p, vec2 c, float h)
{
    return sdIsosceles(zsProfile(p) + vec2(0, h), h * c.x / max(c.y, 1e-6), h);
}

/// The frustum around the y axis with radius r1 at y = -h and r2 at y = h.
/// exact: sdCappedCone(p, h, r1, r2)
/// h = .55 in 0..1.2; r1 = .8 in 0..1.2; r2 = .4 in 0..1.2
float sdCappedCone(vec3 p, float h, float r1, float r2)
{
    return sdTrapezoid(zsProfile(p), r1, r2, h);
}

/// The hull of the ball of radius r1 at the origin and the ball of radius r2 at y = h.
/// exact: sdRoundCone(p, r1, r2, h)
/// r1 = .5 in 0..0.8; r2 = .25 in 0..0.8; h = .9 in 0..1
float sdRoundCone(vec3 p, float r1, float r2, float h)
{
    return sdUnevenCapsule(zsProfile(p), r1, r2, h);
}

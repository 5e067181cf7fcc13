/// # Operators on distances

/// All that lies in a or in b.
/// bound inside: opUnion(sdSphere(p - vec3(0, .3, 0), r), sdBox(p, vec3(.8, .1, .8)))
/// r = .45 in .35..0.7
float opUnion(float a, float b)
{
    return min(a, b);
}

/// What a and b have in common.
/// bound outside: opIntersection(sdSphere(p, r), sdBox(p, vec3(.5)))
/// r = .65 in .55..0.75
float opIntersection(float a, float b)
{
    return max(a, b);
}

/// b, with a taken out of it.
/// bound outside: opSubtraction(sdSphere(p - vec3(.3), r), sdBox(p, vec3(.5)))
/// r = .55 in .45..0.7
float opSubtraction(float a, float b)
{
    return opIntersection(-a, b);
}

/// All that lies in just one of a and b.
/// exact: opXor(sdCircle(p.xy - .3, r), sdBox(p.xy, vec2(.5)))
/// r = .55 in .4..0.7
float opXor(float a, float b)
{
    return opSubtraction(opIntersection(a, b), opUnion(a, b));
}

/// The union, blended along a parabola where a and b differ by less than k.
/// bound: opSmoothUnion(sdSphere(p - vec3(0, .3, 0), .45), sdBox(p, vec3(.8, .1, .8)), k)
/// k = .4 in 0..0.5
float opSmoothUnion(float a, float b, float k)
{
    float overlap = max(k - abs(a - b), 0.);
    return min(a, b) - overlap * overlap * (.25 / max(k, 1e-20));
}

/// The intersection, blended along a parabola where a and b differ by less than k.
/// bound: opSmoothIntersection(sdSphere(p, .65), sdBox(p, vec3(.5)), k)
/// k = .15 in 0..0.5
float opSmoothIntersection(float a, float b, float k)
{
    return -opSmoothUnion(-a, -b, k);
}

/// b, with a taken out of it and the rim blended over k.
/// bound: opSmoothSubtraction(sdSphere(p - vec3(.3), .55), sdBox(p, vec3(.5)), k)
/// k = .2 in 0..0.5
float opSmoothSubtraction(float a, float b, float k)
{
    return opSmoothIntersection(-a, b, k);
}

/// The union, with a flat fillet that reaches r along each surface.
/// bound: opChamferUnion(sdSphere(p - vec3(0, .3, 0), .45), sdBox(p, vec3(.8, .1, .8)), r)
/// r = .2 in 0..0.3
float opChamferUnion(float a, float b, float r)
{
    // The mean keeps the slope at 1 or less at whatever angle the surfaces meet.
    return min(min(a, b), .5 * (a + b - r));
}

/// The intersection, with its edges cut back by r along each surface.
/// bound: opChamferIntersection(sdSphere(p, .65), sdBox(p, vec3(.5)), r)
/// r = .08 in 0..0.3
float opChamferIntersection(float a, float b, float r)
{
    return -opChamferUnion(-a, -b, r);
}

/// b, with a taken out of it and the rim cut back by r along each surface.
/// bound: opChamferSubtraction(sdSphere(p - vec3(.3), .55), sdBox(p, vec3(.5)), r)
/// r = .1 in 0..0.3
float opChamferSubtraction(float a, float b, float r)
{
    return opChamferIntersection(-a, b, r);
}

/// The union, with a fillet that is a quarter circle of radius r where the surfaces meet at right angles.
/// distorting: opRoundUnion(sdSphere(p - vec3(0, .3, 0), .45), sdBox(p, vec3(.8, .1, .8)), r)
/// slope: sqrt(2.)
/// r = .2 in .05..0.3
float opRoundUnion(float a, float b, float r)
{
    return r - zsCorner(r - a, r - b);
}

/// a, with a groove of that depth and half-width along the line where the surface of b crosses it.
/// bound: opGroove(sdSphere(p, .8), p.y - .2, depth, width)
/// depth = .15 in .05..0.3; width = .1 in .05..0.3
float opGroove(float a, float b, float depth, float width)
{
    return opSubtraction(opIntersection(-a - depth, abs(b) - width), a);
}

/// a, with a ridge of that height and half-width along the line where the surface of b crosses it.
/// bound: opTongue(sdSphere(p, .7), p.y - .2, height, width)
/// height = .15 in .05..0.3; width = .08 in .05..0.3
float opTongue(float a, float b, float height, float width)
{
    return -opGroove(-a, b, height, width);
}

/// A shape on the way from a, at t = 0, to b, at t = 1.
/// bound: opMorph(sdSphere(p, .7), sdBox(p, vec3(.6)), t)
/// t = .6 in 0..1
float opMorph(float a, float b, float t)
{
    return mix(a, b, clamp(t, 0., 1.));
}

/// The shape grown by r, which rounds its edges. A convex shape stays exact inside too.
/// bound inside: opRound(sdCross(p.xy, vec2(.7, .2)), r)
/// r = .15 in .05..0.4
float opRound(float d, float r)
{
    return d - r;
}

/// A skin that reaches `thickness` to each side of the surface.
/// bound inside: opOnion(sdBox(p.xy, vec2(.8, .55)), thickness)
/// thickness = .15 in .05..0.3
float opOnion(float d, float thickness)
{
    return abs(d) - thickness;
}

/// The shape hollowed out to a wall of that thickness. Its outer surface stays where it was.
/// bound inside: opShell(sdBox(p.xy, vec2(.9, .65)), thickness)
/// thickness = .2 in .1..0.4
float opShell(float d, float thickness)
{
    return opOnion(d + .5 * thickness, .5 * thickness);
}

/// The shape with bumps of that height, which repeat along each axis after `period`.
/// distorting: opDisplace(p, sdSphere(p, .8), height, period)
/// slope: 1. + 6.2832 * height / period
/// height = .08 in .03..0.15; period = .5 in .4..1
float opDisplace(vec3 p, float d, float height, float period)
{
    vec3 wave = sin(p * (2. * zsPi / max(period, 1e-6)));
    return d + height * wave.x * wave.y * wave.z;
}

/// The 2D shape with distance d at p.xy, from z = -h to h.
/// exact: opExtrusion(p, sdCross(p.xy, vec2(.8, .25)), h)
/// h = .25 in 0..1
float opExtrusion(vec3 p, float d, float h)
{
    return zsCorner(d, abs(p.z) - h);
}

/// # Operators on space

/// The point for a 2D shape that is swept around the y axis at radius o. It is exact if the shape stays clear
/// of the axis, or is symmetric about it.
/// exact: sdCross(opRevolution(p, o), vec2(.3, .1))
/// o = .7 in .4..1.2
vec2 opRevolution(vec3 p, float o)
{
    return zsProfile(p) - vec2(o, 0);
}

/// Cuts a shape along the planes of the axes, and pulls the parts h to each side.
/// bound inside: sdOctahedron(opElongate(p, h), .5)
/// h = vec3(.5, .1, .25) in .05..0.7
vec3 opElongate(vec3 p, vec3 h)
{
    return max(p - h, 0.) + min(p + h, 0.);
}

/// Turns a 2D shape anticlockwise by an angle in radians.
/// exact: sdBox(opRotate(p.xy, angle), vec2(.8, .4))
/// angle = .5 in -4..4
vec2 opRotate(vec2 p, float angle)
{
    return zsFrame(p, vec2(-sin(angle), cos(angle)));
}

/// Turns a shape by an angle in radians, anticlockwise as seen from the end of `axis`.
/// exact: sdBox(opRotate(p, axis, angle), vec3(.8, .3, .5))
/// axis = vec3(.3, .2, 1.) in .1..1; angle = .6 in -4..4
vec3 opRotate(vec3 p, vec3 axis, float angle)
{
    vec3 unit = zsDirection(axis), onAxis = unit * dot(p, unit);
    return onAxis + (p - onAxis) * cos(angle) + cross(p, unit) * sin(angle);
}

/// Mirrors what lies at x > 0 to the other side. It is exact for a shape that stays clear of the plane.
/// exact: sdOctahedron(opSymX(p) - vec3(x, 0, 0), .5)
/// x = .6 in .55..1
vec3 opSymX(vec3 p)
{
    return vec3(abs(p.x), p.yz);
}

/// Mirrors what lies at x > 0 and z > 0 to all four quarters. It is exact for a shape within its quarter.
/// exact: sdOctahedron(opSymXZ(p) - vec3(x, 0, .6), .5)
/// x = .6 in .55..1
vec3 opSymXZ(vec3 p)
{
    return vec3(abs(p.x), p.y, abs(p.z));
}

/// Mirrors what lies in front of the plane of sdPlane(p, n, h) to behind it. It is exact for a shape that
/// stays clear of the plane.
/// exact: sdOctahedron(opMirror(p, n, h) - .5, .4)
/// n = vec3(1., .2, .1) in .1..1; h = 0. in 0..0.2
vec3 opMirror(vec3 p, vec3 n, float h)
{
    return p - zsDirection(n) * (2. * min(sdPlane(p, n, h), 0.));
}

// The number of the nearest copy along each axis. With no spacing there is only the first.
vec3 zsCell(vec3 p, vec3 spacing)
{
    return round(p * mix(vec3(0), 1. / max(spacing, 1e-20), greaterThan(spacing, vec3(0))));
}

/// Repeats a shape without end, s apart along each axis where s is not zero. The shape must fit its cell and
/// be symmetric along those axes, or the value jumps.
/// exact: sdSphere(opRepetition(p, s), .25)
/// s = vec3(.8, .8, .8) in .6..1.2
vec3 opRepetition(vec3 p, vec3 s)
{
    return p - s * zsCell(p, s);
}

/// Repeats a shape s apart, with l more copies to each side along each axis. The shape must fit its cell and
/// be symmetric along those axes, or the value jumps.
/// exact: sdSphere(opLimitedRepetition(p, s, vec3(n, 0, 1)), .2)
/// s = .5 in .45..0.7; n = 2 in 0..2
vec3 opLimitedRepetition(vec3 p, float s, vec3 l)
{
    return p - s * clamp(zsCell(p, vec3(s)), -l, l);
}

/// Repeats a shape without end, s apart along each axis where s is not zero, with every second copy mirrored.
/// The value never jumps, and is exact for any shape that fits its cell.
/// exact: sdIsosceles(opMirroredRepetition(p, s).yx + vec2(0, .2), .25, .45)
/// s = vec3(.7, .7, .7) in .6..1.2
vec3 opMirroredRepetition(vec3 p, vec3 s)
{
    return mix(p, abs(opRepetition(p + .5 * s, 2. * s)) - .5 * s, greaterThan(s, vec3(0)));
}

/// Repeats a 2D shape on +y n times around the origin. The shape must fit its sector and be symmetric in x,
/// or the value jumps.
/// exact: sdBox(opPolarRepetition(p.xy, n) - vec2(0, .75), vec2(.12, .25))
/// n = 9 in 2..12
vec2 opPolarRepetition(vec2 p, int n)
{
    return zsSector(p, n);
}

/// Twists a shape around the y axis, by k radians for each unit of height.
/// distorting: sdBox(opTwist(p, k), vec3(.45, .9, .25))
/// slope: (abs(k) * length(p.xz) + sqrt(k * k * dot(p.xz, p.xz) + 4.)) / 2.
/// k = 1.6 in .5..3
vec3 opTwist(vec3 p, float k)
{
    vec2 turned = opRotate(p.zx, k * p.y);
    return vec3(turned.y, p.y, turned.x);
}

/// Bends a shape that lies along x downwards, by turning it k radians around z for each unit of x.
/// distorting: sdBox(opCheapBend(p, k), vec3(.9, .12, .35))
/// slope: 1. + abs(k) * length(p.xy)
/// k = .6 in .2..0.7
vec3 opCheapBend(vec3 p, float k)
{
    return vec3(opRotate(p.xy, -k * p.x), p.z);
}

/// Narrows a shape towards +y: its width is exp(-k y) times what it was.
/// distorting: sdBox(opTaper(p, k), vec3(.45, .8, .45))
/// slope: max(exp(k * p.y), 1.) + abs(k) * exp(k * p.y) * length(p.xz)
/// k = .6 in .2..1
vec3 opTaper(vec3 p, float k)
{
    float shrink = exp(k * p.y);
    return vec3(p.x * shrink, p.y, p.z * shrink);
}

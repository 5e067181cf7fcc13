/// # Lattices

// Radians of a lattice's waves for each unit of length.
float zsFrequency(float period)
{
    return 2. * zsPi / max(period, 1e-6);
}

// A wall around the zeros of a wave whose slope is at most sqrt(3) for each radian.
float zsWall(float wave, float period, float thickness)
{
    return opOnion(wave / (sqrt(3.) * zsFrequency(period)), .5 * thickness);
}

/// The gyroid, as a wall of at least that thickness that repeats after `period`.
/// bound: sdGyroid(p, period, thickness)
/// period = 1.2 in 1..2; thickness = .08 in .05..0.2
float sdGyroid(vec3 p, float period, float thickness)
{
    vec3 angle = p * zsFrequency(period), s = sin(angle), c = cos(angle);
    return zsWall(s.x * c.y + s.y * c.z + s.z * c.x, period, thickness);
}

/// Schwarz's primitive surface, as a wall of at least that thickness that repeats after `period`.
/// bound: sdSchwarzP(p, period, thickness)
/// period = 1.2 in 1..2; thickness = .06 in .05..0.15
float sdSchwarzP(vec3 p, float period, float thickness)
{
    vec3 c = cos(p * zsFrequency(period));
    return zsWall(c.x + c.y + c.z, period, thickness);
}

/// Schwarz's diamond surface, as a wall of at least that thickness that repeats after `period`.
/// bound: sdSchwarzD(p, period, thickness)
/// period = 1.6 in 1.2..2; thickness = .08 in .05..0.15
float sdSchwarzD(vec3 p, float period, float thickness)
{
    vec3 angle = p * zsFrequency(period);
    return zsWall(sin(angle.x) * cos(angle.y - angle.z) + cos(angle.x) * sin(angle.y + angle.z), period,
                  thickness);
}

/// Round struts of radius r along the three axes, which cross at every multiple of `period`.
/// bound inside: sdCubicLattice(p, period, r)
/// period = .8 in .7..1.2; r = .1 in .06..0.2
float sdCubicLattice(vec3 p, float period, float r)
{
    // The nearest strut runs along the axis of the largest coordinate.
    return sdCircle(zsSort(abs(opRepetition(p, vec3(period)))).xy, r);
}

/// Round struts of radius r along the diagonals of cubes, which cross at every multiple of `period`.
/// bound inside: sdDiagonalLattice(p, period, r)
/// period = 1.2 in .9..1.5; r = .09 in .06..0.2
float sdDiagonalLattice(vec3 p, float period, float r)
{
    return sdCircle(zsDiagonalFrame(abs(opRepetition(p, vec3(period)))).xy, r);
}

/// 2D walls of that thickness between hexagonal cells whose centres are `period` apart.
/// bound inside: sdHoneycomb(p.xy, period, thickness)
/// period = .7 in .6..1.2; thickness = .12 in .08..0.3
float sdHoneycomb(vec2 p, float period, float thickness)
{
    // A quarter of this rectangle holds a quarter of each of two cells.
    vec2 size = period * vec2(sqrt(3.), 1), q = abs(opRepetition(vec3(p, 0), vec3(size, 0)).xy);
    return -min(sdHexagon(q, .5 * period), sdHexagon(.5 * size - q, .5 * period)) - .5 * thickness;
}

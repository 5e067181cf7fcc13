// A triangular prism with rounded edges. The value is the exact distance, outside and inside.
// Change a parameter with, for example: zeroset render examples/prism.glsl --set h=1.5 -o prism.png

uniform vec3 offset = vec3(0); // where the middle of the base stands
uniform float l = .6;          // half the width of the base
uniform float h = 1.;          // the height of the apex
uniform float w = .4;          // half the depth
uniform float s = .1;          // the radius of the edges

// The triangle with its apex at (0, h) and its base from (-l, 0) to (l, 0).
float triangle(vec2 p)
{
    // By symmetry, only the right side and the right half of the base can be nearest.
    p.x = abs(p.x);
    vec2 side = vec2(max(l, 1e-15), -h); // keeps a direction where the triangle shrinks to a point
    vec2 along = normalize(side), fromMiddle = p - .5 * vec2(l, h);

    // For each of the two: how far p lies outside its line, and how far beyond its ends.
    vec2 toSide = vec2(along.x * fromMiddle.y - along.y * fromMiddle.x,
                       max(abs(dot(along, fromMiddle)) - .5 * length(side), 0.));
    vec2 toBase = vec2(-p.y, max(p.x - l, 0.));

    // Inside, the nearest point is on the nearer line. Outside, it is on the nearer segment.
    float toLine = max(toSide.x, toBase.x);
    float toSegment = sqrt(min(dot(toSide, toSide), dot(toBase, toBase)));
    return toLine < 0. || toSegment <= 0. ? toLine : toSegment;
}

float map(vec3 p)
{
    p -= offset;
    float wall = triangle(p.xy), cap = abs(p.z) - w;

    // Past both a wall and a cap, their common edge is nearest. Elsewhere the larger value decides.
    float larger = max(wall, cap);
    return (min(wall, cap) > 0. ? length(max(vec2(wall, cap), 0.)) : larger) - s;
}

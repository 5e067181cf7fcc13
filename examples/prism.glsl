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
    vec2 side = vec2(l, -h), fromApex = p - vec2(0, h);
    float sideSquared = max(dot(side, side), 1e-30); // the triangle may shrink to a point

    // Inside, the nearest point is on the nearer of the two lines.
    float pastSide = dot(fromApex, vec2(h, l) / sqrt(sideSquared));
    float inside = max(pastSide, -p.y);

    // Outside, it is on the nearer of the two segments.
    vec2 toSide = fromApex - side * clamp(dot(fromApex, side / sideSquared), 0., 1.);
    vec2 toBase = vec2(max(p.x - l, 0.), p.y);
    float outside = sqrt(min(dot(toSide, toSide), dot(toBase, toBase)));

    return inside < 0. ? inside : outside;
}

float map(vec3 p)
{
    p -= offset;
    float wall = triangle(p.xy), cap = abs(p.z) - w;

    // Past both a wall and a cap, their common edge is nearest. Elsewhere the larger value decides.
    float larger = max(wall, cap);
    return (min(wall, cap) > 0. ? length(vec2(wall, cap)) : larger) - s;
}

// Over 1,000 operations, with every kind of work for `check`: branches, blends, a twist and jumps.
#include <zeroset/shapes.glsl>

float map(vec3 p)
{
    float d = sdRoundBox(opTwist(p, 1.), vec3(.3, 1, .3), .1);
    for (int i = 0; i < 12; i++) {
        float turn = .52 * float(i);
        vec3 q = opRotate(p - vec3(cos(turn), .13 * float(i) - .7, sin(turn)), vec3(1, 2, 3), turn);
        float bead = i % 2 == 0 ? sdOctahedron(q, .3) : sdCappedCone(q, .2, .25, .1);
        d = opSmoothUnion(d, bead - .01 * step(0., q.y), .15);
    }
    return opSmoothSubtraction(sdTorus(p, vec2(1, .08)), d, .05);
}

// A gyroid wall within a ball.
float map(vec3 p)
{
    vec3 q = 20. * p;
    return max(abs(dot(sin(q), cos(q.yzx))) - 0.3, 20. * (length(p) - 0.95));
}

// A smooth union of 1,000 balls, scattered by an additive recurrence.
float map(vec3 p)
{
    const float blend = 0.03;
    float d = 10.;
    for (int i = 0; i < 1000; i++) {
        vec4 r = fract(float(i) * vec4(0.8566749, 0.7338919, 0.6287067, 0.5385973));
        float ball = length(p - (1.7 * r.xyz - 0.85)) - mix(0.03, 0.09, r.w);
        float overlap = max(blend - abs(d - ball), 0.);
        d = min(d, ball) - overlap * overlap * (0.25 / blend);
    }
    return d;
}

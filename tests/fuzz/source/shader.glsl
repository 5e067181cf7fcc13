struct Hit { float d; int id; };
float lift;
const vec2 c[2] = vec2[](vec2(1, 2), vec2(.5));
Hit scene(vec3 p, out vec3 q) { q = p; p.xy *= mat2(c[0], c[1]); return Hit(length(p) - lift, 1 << 2); }
void mainImage(out vec4 o, vec2 f) {
    lift = 1. + sin(iTime);
    vec3 q, d = normalize(vec3(f / iResolution.xy - .5, 1)), p = vec3(0, 0, -3);
    for (int i = min(iFrame, 0); i < 9; i++) { float h = scene(p, q).d; if (h < .01) break; p += h * d; }
    o = q.xyzz;
}

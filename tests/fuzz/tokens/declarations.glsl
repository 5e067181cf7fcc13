precision highp float;
layout(location = 0) uniform mediump vec2 size = vec2(1), other[2];
uniform float iTime;
struct sample { float a[2], buffer; } one, two[2];
const float c = sinh(1.f), d[] = float[2](c, 1e3);
float fma(float x);
float fma(in float x, out int n) { float a, b[3]; for (int i; i < 2; i++) { sample s; discard; } return x; }
void main() { switch (1) { case 1: int k; } }
void mainImage(out vec4 o, vec2 f) { o = texture(iChannel0, f); }

#include <zeroset/shapes.glsl>
vec2 map(vec3 p, float r) { return vec2(sdSphere(p, r)); }
map(p).x
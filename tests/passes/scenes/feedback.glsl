void mainImage(out vec4 colour, vec2 pixel)
{
    vec2 uv = pixel / iResolution.xy;
    vec4 pond = texture(iChannel0, uv), trail = texture(iChannel1, uv);
    float blurred = textureLod(iChannel1, uv, 2.5).r;
    colour.rgb = vec3(.5 + .1 * pond.r + .3 * dFdx(pond.r), .3 * trail.r + .1 * trail.a, .3 * (blurred + trail.b));
}

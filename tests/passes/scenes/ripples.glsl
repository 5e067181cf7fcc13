// Buffer A: waves on a pond. Red is the height, and green the height a frame earlier.
void mainImage(out vec4 colour, vec2 pixel)
{
    vec2 texel = 1. / iChannelResolution[0].xy, uv = pixel * texel;
    vec4 before = texelFetch(iChannel0, ivec2(pixel), 0);
    float around = 0.;
    for (int i = 0; i < 4; i++)
        around += texture(iChannel0, uv + (vec2(i & 1, i >> 1) * 2. - 1.) * texel).r;
    float height = .98 * (around / 2. - before.g);
    vec2 drop = .5 + .3 * vec2(cos(7. * iTime), sin(11. * iTime));
    if (iFrame % 4 == 0)
        height += 3. * (1. - smoothstep(0., .05, distance(uv, drop)));
    colour = vec4(height, before.r, iTimeDelta * iFrameRate, -2);
}

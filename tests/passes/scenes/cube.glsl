// The whole sphere of directions: smooth and mipmapped above, and flipped with hard texels below.
void mainImage(out vec4 colour, vec2 pixel)
{
    vec2 uv = pixel / iResolution.xy;
    float around = 6.2831853 * uv.x + iTime, up = 3.1415927 * (fract(2. * uv.y) - .5);
    vec3 direction = vec3(cos(up) * sin(around), sin(up), cos(up) * cos(around));
    vec4 smoothed = mix(texture(iChannel0, direction), textureLod(iChannel0, direction, 2.), uv.x);
    colour = uv.y > .5 ? smoothed : texture(iChannel1, direction);
}

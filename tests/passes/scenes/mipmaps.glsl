// A floor that runs to the horizon, in a band for each way to read a picture.
void mainImage(out vec4 colour, vec2 pixel)
{
    vec2 uv = pixel / iResolution.xy, floor = vec2(uv.x - .5, .4 + .1 * iTime) / (1.05 - uv.y);
    switch (int(uv.x * 8.)) {
    case 0: colour = texture(iChannel0, floor); break;
    case 1: colour = texture(iChannel0, floor, 1.5); break;
    case 2: colour = textureLod(iChannel0, floor, 5. * uv.y); break;
    case 3: colour = textureGrad(iChannel0, floor, vec2(uv.y / 9., 0), vec2(0, .01)); break;
    case 4: colour = textureProj(iChannel1, vec3(uv.x - .5, .4, 1.05 - uv.y)); break;
    case 5: colour = texture(iChannel2, 3. * uv - vec2(1.7, 1)) + vec4(0, .3, 0, 0); break;
    case 6: colour = textureOffset(iChannel3, uv * vec2(2, .5), ivec2(3, -2)); break;
    default: colour = texelFetch(iChannel0, ivec2(pixel) % textureSize(iChannel0, 1), 1);
    }
}

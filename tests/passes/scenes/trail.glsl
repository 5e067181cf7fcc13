// Buffer B: a drifting memory of Buffer A.
void mainImage(out vec4 colour, vec2 pixel)
{
    vec2 uv = pixel / iResolution.xy;
    vec4 pond = texture(iChannel0, uv);
    if (pixel.y < 8. && iFrame > 1)
        discard;
    colour = mix(texture(iChannel1, uv - vec2(.031, 0)), abs(pond), .2);
}

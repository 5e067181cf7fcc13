// The lighting model, for the CPU, the GPU and exported shaders alike.
// Whoever includes it defines these two, and ZS_ROLLED, which may mark a loop as not to be unrolled.
float zsClearance(vec3 p); // roughly the distance to the solid, once it is scaled
vec3 zsPaint(vec3 p, vec3 usual); // its colour, in sRGB

struct ZsStudio {
    vec3 low, high; // the box that cuts the solid
    vec3 center;
    float radius;        // of the subject: every length here is a share of it
    vec3 key, back;      // towards the main light, and towards the viewer
    float ground, floor; // the heights of our ground and of the scene's own floor; far below if there is none
    float distanceScale; // turns the field into roughly a distance
    float indoors, transparent;
    float grain; // the spacing of the grid that clearances come from, or 0 if they come from the field
};

// How much of the key light arrives. The light is a disc, so a near miss at distance t hides a part of it.
float zsKeyVisibility(ZsStudio studio, vec3 from, float scale, bool wanted)
{
    const float spread = 0.11;
    float rim = 0.3 * studio.radius; // for the penumbra
    vec3 first = (studio.low - rim - from) / studio.key, second = (studio.high + rim - from) / studio.key;
    vec3 entry = min(first, second), exit = max(first, second);
    float t = max(max(entry.x, entry.y), max(entry.z, 0.008 * studio.radius));
    float end = min(min(exit.x, exit.y), min(exit.z, 3. * studio.radius));
    float visible = 1.;
    ZS_ROLLED for (int i = 0; i < 64 && wanted && t < end && visible > 0.01; i++) {
        float clearance = zsClearance(from + studio.key * t) * scale - 0.4 * studio.grain;
        visible = min(visible, clearance / (spread * t));
        t += clamp(0.7 * clearance, 0.004 * studio.radius + 0.03 * t, 0.25 * studio.radius);
    }
    return smoothstep(0., 1., visible);
}

// How open the sky is: in the open, the distance grows as fast as a point rises from the surface.
float zsOpenness(ZsStudio studio, vec3 from, vec3 normal, float scale)
{
    float hidden = 0., rise = 0.012 * studio.radius;
    ZS_ROLLED for (int i = 0; i < 6; i++) {
        vec3 p = from + normal * rise;
        float clearance = min(zsClearance(p) * scale + 0.2 * studio.grain, p.y - studio.ground);
        hidden += clamp(1. - clearance / rise, 0., 1.);
        rise *= studio.indoors > 0. ? 1.6 : 2.1;
    }
    return exp2(-0.42 * hidden);
}

// A microfacet highlight (Trowbridge and Reitz), with the masking term of Kelemen and Szirmay-Kalos.
float zsHighlight(vec3 normal, vec3 light, vec3 view, float roughness)
{
    vec3 middle = normalize(light + view);
    float facing = dot(normal, middle), grazing = max(dot(light, middle), 0.2), width = roughness * roughness;
    float lobe = mix(1., width, facing * facing);
    return 0.01 * width / (lobe * lobe * grazing * grazing) * max(dot(normal, light), 0.);
}

vec3 zsSurfaceLight(ZsStudio studio, vec3 albedo, vec3 normal, vec3 view, float keyVisible, float open)
{
    const vec3 warm = vec3(1., 0.94, 0.84), cool = vec3(0.72, 0.83, 1.);
    vec3 fill = normalize(studio.back * 0.5 - studio.key * vec3(1., -0.3, 1.));
    vec3 ambient = mix(vec3(0.3, 0.27, 0.24), vec3(0.4, 0.41, 0.44), 0.5 + 0.5 * normal.y);
    ambient *= 0.6 + 0.4 * albedo / max(max(albedo.r, albedo.g), max(albedo.b, 1e-3)); // it has bounced off the paint
    ambient += 0.2 * max(dot(normal, fill), 0.) + studio.indoors * 0.2 * max(dot(normal, view), 0.);
    vec3 direct = warm * (1.35 - 0.5 * studio.indoors) * max(dot(normal, studio.key), 0.) * keyVisible * mix(open, 1., 0.6);

    float edge = 1. - clamp(dot(normal, view), 0., 1.), fresnel = 0.014 + 0.6 * pow(edge, 5.);
    vec3 mirrored = reflect(-view, normal);
    vec3 sheen = cool * fresnel * mix(0.35, 1.1, smoothstep(-0.2, 0.6, mirrored.y)) * open * open;
    vec3 glints = warm * 2.2 * zsHighlight(normal, studio.key, view, 0.2) * keyVisible +
                  cool * 0.4 * zsHighlight(normal, fill, view, 0.16) * open;
    return albedo * (direct + ambient * open) + sheen + glints;
}

// Bright light rolls off; then the square root stands in for the display's curve, as squaring did for paint.
vec3 zsDevelop(vec3 light)
{
    return sqrt(min(1.06 * light * inversesqrt(1. + 0.55 * light * light), 1.));
}

// The colour of a ray, in sRGB with premultiplied alpha. It meets the solid at origin + depth * direction,
// where the field has the given gradient, or nothing if the depth is negative. `screen` is 0 at the middle of
// the picture and 1 long at its corners.
vec4 zsShade(ZsStudio studio, vec2 screen, vec3 origin, vec3 direction, float depth, vec3 gradient)
{
    bool onSolid = depth >= 0.;
    float drop = (studio.ground - origin.y) / direction.y;
    bool onGround = !onSolid && direction.y < -1e-3 && abs(drop) < 1e3 * studio.radius;
    vec3 p = onSolid || onGround ? origin + direction * (onSolid ? depth : drop) : studio.center;
    vec3 view = -normalize(direction), normal = onSolid ? normalize(gradient) : vec3(0., 1., 0.);

    float scale = studio.distanceScale;
    float localScale = onSolid ? clamp(1. / length(gradient), 0.5 * scale, 16. * scale) : scale;
    bool lit = (onSolid || onGround) && dot(normal, studio.key) > 0.;
    // Going towards the light as well keeps the start out of a crease's other wall.
    vec3 start = p + normal * (0.004 * studio.radius + 0.8 * studio.grain) + studio.key * (1.5 * studio.grain);
    float keyVisible = zsKeyVisibility(studio, start, localScale, lit && studio.indoors == 0.);
    float open = zsOpenness(studio, p, normal, localScale);

    vec3 backdrop = mix(vec3(0.965, 0.96, 0.95), vec3(0.8, 0.82, 0.86), smoothstep(0., 1.5, length(screen + vec2(0.1, 0.))));
    vec3 shadow = sqrt(vec3(0.46, 0.49, 0.56) * open + vec3(0.54, 0.51, 0.44) * keyVisible * mix(open, 1., 0.4));
    if (!onSolid) {
        shadow = onGround ? shadow : vec3(1.);
        return studio.transparent > 0. ? vec4(0., 0., 0., 1. - shadow.g) : vec4(backdrop * shadow, 1.);
    }
    bool onFloor = p.y < studio.floor + 0.002 * studio.radius;
    vec3 paint = zsPaint(p, onFloor ? vec3(0.76, 0.76, 0.75) : vec3(0.95, 0.48, 0.22));
    vec3 color = zsDevelop(zsSurfaceLight(studio, paint * paint, normal, view, keyVisible, open));
    float haze = studio.floor > -1e29 ? smoothstep(1., 6., length(p.xz - studio.center.xz) / studio.radius) : 0.;
    haze = max(haze, studio.indoors * smoothstep(0., 2., depth / studio.radius));
    return mix(vec4(color, 1.), studio.transparent > 0. ? vec4(0.) : vec4(backdrop, 1.), haze);
}

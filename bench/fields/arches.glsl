// A typical ray marcher, as a whole shader: up to 128 steps, a soft shadow and ambient occlusion.
float map(vec3 p)
{
    vec3 q = vec3(mod(p.x, 3.) - 1.5, p.y, mod(p.z, 3.) - 1.5);
    float arch = length(vec2(length(q.xy) - 1., q.z)) - .18 - .03 * sin(9. * p.x + iTime) * sin(9. * p.y);
    return min(arch, p.y + .05 * sin(2. * p.x) * cos(3. * p.z));
}

void mainImage(out vec4 colour, vec2 pixel)
{
    vec3 eye = vec3(.4, 1.8, iTime), sun = normalize(vec3(.6, .7, -.3)), sky = vec3(.6, .75, .9);
    vec3 ray = normalize(vec3((2. * pixel - iResolution.xy) / iResolution.y, 1.6) - vec3(0, .5, 0));
    float travelled = 0.;
    for (int i = 0; i < 128 && travelled < 60.; i++) {
        float room = map(eye + ray * travelled);
        if (room < .0005 * travelled)
            break;
        travelled += .8 * room;
    }
    vec3 p = eye + ray * travelled;
    mat3 nudge = mat3(.002);
    vec3 normal = normalize(vec3(map(p + nudge[0]), map(p + nudge[1]), map(p + nudge[2])) - map(p));
    float lit = 1., open = 1.;
    for (float along = .05; along < 3.; along += .1)
        lit = min(lit, 10. * map(p + sun * along) / along);
    for (float along = .1; along < .55; along += .1)
        open -= .15 * (1. - map(p + normal * along) / along);
    vec3 light = vec3(.8, .6, .4) * (max(dot(normal, sun), 0.) * max(lit, 0.) + .3 * sky * open);
    colour = vec4(sqrt(mix(sky, light, exp(-.003 * travelled * travelled))), 1);
}

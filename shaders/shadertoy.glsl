// The viewer of an exported shader. Before it stand zsField, zsPaint, the lighting model, and the constants
// zsStudio, zsEye, zsTarget, zsUp, zsFieldOfView, zsHand (-1 mirrors the view), zsLevel and zsStepFactor.

const vec3 zsPole = vec3(0, 1, 0); // that a drag turns the view about
const int zsSamples = 2;           // rays across a pixel
const float zsLongestStep = .03;   // as a share of the depth; it guards against jumps in the field

float zsSolid(vec3 p)
{
    vec3 pastBox = max(zsStudio.low - p, p - zsStudio.high);
    float value = zsField(p) - zsLevel;
    return max(isnan(value) ? zsStudio.radius : value, max(pastBox.x, max(pastBox.y, pastBox.z)));
}

// The depth just before the solid, or -1. Since the field may be no distance, a hit is a change of sign.
float zsTrace(vec3 origin, vec3 direction, float pixelAngle)
{
    vec3 first = (zsStudio.low - origin) / direction, second = (zsStudio.high - origin) / direction;
    vec3 entry = min(first, second), exit = max(first, second);
    float outside = max(.999 * max(entry.x, max(entry.y, entry.z)), 1e-3 * zsStudio.radius);
    float end = min(exit.x, min(exit.y, exit.z)), depth = outside, inside = -1.;
    for (int i = 0; i < 2000 && inside < 0. && outside < end; i++) {
        float value = zsSolid(origin + depth * direction);
        if (value < 0.)
            inside = depth;
        else
            outside = depth;
        depth += clamp(value * zsStepFactor, depth * pixelAngle, zsLongestStep * max(depth, zsStudio.radius));
    }
    for (int i = 0; i < 10 && inside >= 0.; i++) {
        float middle = .5 * (outside + inside);
        if (zsSolid(origin + middle * direction) < 0.)
            inside = middle;
        else
            outside = middle;
    }
    return inside < 0. ? -1. : outside;
}

// Each difference looks away from the solid, so what the field does inside bends no normal.
vec3 zsGradient(vec3 p, float spacing)
{
    float values[7];
    for (int i = min(iFrame, 0); i < 7; i++) // a start that is not constant keeps the loop rolled
        values[i] = zsSolid(p + spacing * (vec3(i == 0, i == 1, i == 2) - vec3(i == 3, i == 4, i == 5)));
    vec3 ahead = vec3(values[0], values[1], values[2]), behind = vec3(values[3], values[4], values[5]);
    return mix(ahead - values[6], values[6] - behind, greaterThan(behind, ahead)) / spacing;
}

vec3 zsTurn(vec3 v, vec3 axis, float angle)
{
    return mix(axis * dot(axis, v), v, cos(angle)) + cross(axis, v) * sin(angle);
}

void mainImage(out vec4 fragColor, in vec2 fragCoord)
{
    // Dragging turns the camera, and the light with it.
    vec2 drag = iMouse.x > 0. ? (iMouse.xy - abs(iMouse.zw)) / iResolution.y * vec2(-4. * zsHand, 1.5) : vec2(0);
    vec3 back = zsTurn(normalize(zsEye - zsTarget), zsPole, drag.x);
    vec3 right = normalize(cross(zsTurn(zsUp, zsPole, drag.x), back));
    back = zsTurn(back, right, drag.y);
    vec3 eye = zsTarget + back * distance(zsEye, zsTarget), up = cross(back, right);
    ZsStudio studio = zsStudio;
    studio.key = zsTurn(studio.key, zsPole, drag.x);
    studio.back = zsTurn(studio.back, zsPole, drag.x);

    float pixelAngle = 2. * tan(radians(.5 * zsFieldOfView)) / iResolution.y;
    vec3 color = vec3(0);
    for (int i = min(iFrame, 0); i < zsSamples * zsSamples; i++) {
        vec2 within = (vec2(i % zsSamples, i / zsSamples) + .5) / float(zsSamples) - .5;
        vec2 pixel = fragCoord + within - .5 * iResolution.xy;
        vec3 direction = normalize(pixelAngle * (pixel.x * zsHand * right + pixel.y * up) - back);
        float depth = zsTrace(eye, direction, pixelAngle);
        vec3 gradient = depth < 0. ? back : zsGradient(eye + depth * direction, .25 * depth * pixelAngle);
        vec2 screen = pixel * vec2(2, -2) / length(iResolution.xy);
        color += zsShade(studio, screen, eye, direction, depth, gradient == vec3(0) ? back : gradient).rgb;
    }
    fragColor = vec4(color / float(zsSamples * zsSamples), 1);
}

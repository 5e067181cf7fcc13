// The renderer's own GLSL. It is compiled to SPIR-V at build time, and src/render/kernel.c runs its functions
// into graphs, with the user's field in place of the four functions that have no real body here.
#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
#define ZS_ROLLED [[dont_unroll]]
#include "lighting.glsl"

float zsSolid(vec3 p) { return 0.; }
vec3 zsPaint(vec3 p, vec3 usual) { return usual; }
vec3 zsGradient(vec3 p) { return p; }
float zsLeast(vec3 low, vec3 high) { return 0.; }

// As zs_rays in src/field/stage.h.
struct Rays {
    vec3 origin, originU, originV, direction, directionU, directionV;
    float near, growth, step, steps;
};

struct Ray {
    vec3 origin, direction;
};

Ray rayAt(Rays rays, vec2 pixel)
{
    return Ray(rays.origin + pixel.x * rays.originU + pixel.y * rays.originV,
               rays.direction + pixel.x * rays.directionU + pixel.y * rays.directionV);
}

vec3 pointOn(Ray ray, float depth)
{
    return ray.origin + depth * ray.direction;
}

float depthAt(Rays rays, float w)
{
    return rays.near * exp2(rays.growth * w) + rays.step * w;
}

// Narrows the depths (outside, inside), and returns them with the values there.
vec4 bisect(Ray ray, vec4 bracket, int turns)
{
    ZS_ROLLED for (int i = 0; i < turns; i++) {
        float middle = 0.5 * (bracket.x + bracket.y), value = zsSolid(pointOn(ray, middle));
        if (value < 0.)
            bracket.yw = vec2(middle, value);
        else
            bracket.xz = vec2(middle, value);
    }
    return bracket;
}

// Where the field jumps across zero, its gradient is not the surface's normal. Three hits close together are.
vec3 cliffNormal(Rays rays, vec2 pixel, float depth, bool wanted)
{
    float reach = 2. * (rays.step + length(rays.originU + rays.originV) + depth * length(rays.directionU));
    vec3 hits[3];
    ZS_ROLLED for (int i = 0; i < 3 && wanted; i++) {
        Ray ray = rayAt(rays, pixel + 0.125 * vec2(i == 1, i == 2));
        hits[0] = hits[1];
        hits[1] = hits[2];
        hits[2] = pointOn(ray, bisect(ray, vec4(depth - reach, depth + reach, 0., 0.), 14).x);
    }
    vec3 normal = cross((hits[2] - hits[0]) / reach, (hits[1] - hits[0]) / reach);
    return normalize(dot(normal, normal) > 0. ? normal : -rayAt(rays, pixel).direction);
}

vec3 cliffKernel(Rays rays, ZsStudio studio, vec2 size, vec2 pixel, float depth)
{
    return cliffNormal(rays, pixel, depth, true);
}

// The first two samples that straddle the surface, as bisect() takes them, or depths below zero. Stretches
// that intervals clear are skipped. Between two samples, a dip may hide a thin wall, so it is probed too.
vec4 march(Rays rays, Ray ray)
{
    float w = 0., span = 64.;
    vec4 bracket = vec4(-1.);
    ZS_ROLLED while (w < rays.steps && bracket.x < 0.) {
        vec3 from = pointOn(ray, depthAt(rays, w)), to = pointOn(ray, depthAt(rays, w + span));
        bool clear = zsLeast(min(from, to), max(from, to)) >= 0., sampled = !clear && span <= 4.;
        vec3 values = vec3(0.); // the last three, newest in z
        float before = depthAt(rays, max(w - 1., 0.)), at = w - 1., probe = -1.;
        ZS_ROLLED while (sampled && (at <= w + span || probe >= 0.)) {
            float depth = probe >= 0. ? probe : depthAt(rays, max(at, 0.)), value = zsSolid(pointOn(ray, depth));
            if (value < 0.) {
                bracket = vec4(probe >= 0. ? depthAt(rays, at - 2.) : before, depth, probe >= 0. ? values.y : values.z, value);
                break;
            }
            if (probe >= 0.) {
                probe = -1.;
                continue;
            }
            values = vec3(values.yz, value);
            if (at > w && values.y + values.z < 1.05 * (values.x - values.y))
                probe = mix(before, depth, clamp(0.5 + 0.5 * (values.y - values.z) / (values.x - values.y), 0., 1.));
            before = depth;
            at += 1.;
        }
        w += clear || sampled ? span : 0.;
        span = clear ? 2. * span : max(0.25 * span, 4.);
    }
    return bracket;
}

// The depth of the first hit, or -1, and the gradient there.
vec4 traceKernel(Rays rays, ZsStudio studio, vec2 size, vec2 pixel)
{
    Ray ray = rayAt(rays, pixel);
    vec4 found = march(rays, ray), bracket = bisect(ray, found, 5);
    float depth = mix(bracket.x, bracket.y, clamp(bracket.z / (bracket.z - bracket.w), 0., 1.));
    float pitch = rays.step + depth * rays.growth;
    vec3 gradient = zsGradient(pointOn(ray, bracket.x - pitch / 16.));
    bool hit = found.x >= 0., cliff = hit && !(bracket.z < length(gradient) * pitch / 4.);
    vec3 normal = cliffNormal(rays, pixel, depth, cliff);
    return hit ? vec4(depth, cliff ? normal : gradient) : vec4(-1., 0., 0., 0.);
}

vec4 shadeKernel(Rays rays, ZsStudio studio, vec2 size, vec2 pixel, vec4 hit)
{
    Ray ray = rayAt(rays, pixel);
    vec4 color = zsShade(studio, (2. * pixel - size) / length(size), ray.origin, ray.direction, hit.x, hit.yzw);
    // A pattern this short hides the bands of eight bits, and still compresses well.
    float dither = fract(dot(floor(pixel), vec2(0.5, 0.25))) - 0.375;
    return vec4(color.rgb + dither * (1. - studio.transparent) / 255., color.a);
}

vec4 litKernel(Rays rays, ZsStudio studio, vec2 size, vec2 pixel)
{
    return shadeKernel(rays, studio, size, pixel, traceKernel(rays, studio, size, pixel));
}

void main() {}

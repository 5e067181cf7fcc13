// What the renderer's CPU and GPU kernels share. It follows lighting.glsl, and needs these two as well.
float zsSolid(vec3 p);
uint zsClearanceWord(int index);

// As zs_rays in src/field/stage.h.
struct Rays {
    vec3 origin, originU, originV, direction, directionU, directionV;
    float near, growth, step, steps;
};

// As zs_clearance_grid in src/render/clearance.h.
struct Grid {
    vec3 low, size;
    float spacing, unit;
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
vec3 cliffNormal(Rays rays, vec2 pixel, float depth)
{
    float reach = 2. * (rays.step + length(rays.originU + rays.originV) + depth * length(rays.directionU));
    vec3 hits[3] = vec3[](vec3(0.), vec3(0.), vec3(0.));
    ZS_ROLLED for (int i = 0; i < 3; i++) {
        Ray ray = rayAt(rays, pixel + 0.125 * vec2(i == 1, i == 2));
        hits[0] = hits[1];
        hits[1] = hits[2];
        hits[2] = pointOn(ray, bisect(ray, vec4(depth - reach, depth + reach, 0., 0.), 14).x);
    }
    vec3 normal = cross((hits[2] - hits[0]) / reach, (hits[1] - hits[0]) / reach);
    vec3 ahead = rayAt(rays, pixel).direction;
    return normalize(dot(normal, normal) > 0. ? faceforward(normal, ahead, normal) : -ahead);
}

float alongRow(int index, float share)
{
    uint word = zsClearanceWord(index);
    return mix(float(int(word & 0xffffu)), float(int(word >> 16)), share);
}

// Nothing beyond the grid casts a shadow.
float gridClearance(Grid grid, vec3 p)
{
    vec3 at = (p - grid.low) / grid.spacing, within = clamp(at, vec3(0.), grid.size - 1.001), share = fract(within);
    ivec3 cell = ivec3(within);
    int row = int(grid.size.x), layer = row * int(grid.size.y), index = cell.x + cell.y * row + cell.z * layer;
    float front = mix(alongRow(index, share.x), alongRow(index + row, share.x), share.y);
    float back = mix(alongRow(index + layer, share.x), alongRow(index + layer + row, share.x), share.y);
    return length(vec4((at - within) * grid.spacing, mix(front, back, share.z) * grid.unit));
}

// `hit` is a depth, or -1, and the gradient there.
vec4 shadeHit(Rays rays, ZsStudio studio, vec2 size, vec2 pixel, vec4 hit)
{
    Ray ray = rayAt(rays, pixel);
    vec3 gradient = studio.grain > 0. ? normalize(hit.yzw) : hit.yzw;
    vec4 color = zsShade(studio, (2. * pixel - size) / length(size), ray.origin, ray.direction, hit.x, gradient);
    // A pattern this short hides the bands of eight bits, and still compresses well.
    float dither = fract(dot(floor(pixel), vec2(0.5, 0.25))) - 0.375;
    return vec4(color.rgb + dither * (1. - studio.transparent) / 255., color.a);
}

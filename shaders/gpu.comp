// The renderer's kernel for the GPU. src/render/gpu_shader.c puts before it the bindings, the lighting, rays.glsl,
// and the field as zsSolid, zsGradient, zsLeast and zsPaint: compiled, or by way of interpreter.glsl.
//
// The CPU has listed the cubes of 64 pixels a side that each tile's rays may hit. A group takes 8 by 8 pixels
// through them: it bounds the 64 cells of 4 pixels a side in its part of a cube, and then each ray samples the
// open cells of its own column, as src/render/tile.c does.
layout(local_size_x = 8, local_size_y = 8) in;

shared uint busyColumns, openCells[4];

Rays rays;
ZsStudio studio;
Grid grid;

int nextSetting = ZS_FIRST_SETTING;

float number()
{
    return uintBitsToFloat(zsWords[nextSetting++]);
}

vec3 triple()
{
    return vec3(number(), number(), number());
}

float zsClearance(vec3 p)
{
#ifdef ZS_GRID
    return gridClearance(grid, p);
#else
    return zsSolid(p);
#endif
}

uint zsClearanceWord(int index)
{
    return zsGridWords[index];
}

float depthAt(float w)
{
    return rays.near * exp2(rays.growth * w) + rays.step * w;
}

bool isOpen(vec2 corner, float w)
{
    float inset = zsSamples > 1 ? 0. : 0.49, near = depthAt(w - 0.125), far = depthAt(w + 4.01);
    vec3 low = vec3(3e38), high = -low;
    for (int i = 0; i < 4; i++) {
        Ray ray = rayAt(rays, corner + mix(vec2(inset), vec2(4. - inset), bvec2(i & 1, i & 2)));
        low = min(low, min(pointOn(ray, near), pointOn(ray, far)));
        high = max(high, max(pointOn(ray, near), pointOn(ray, far)));
    }
    return !(zsLeast(low, high) >= 0.);
}

// The first two samples that straddle the surface, as bisect() takes them, or depths below zero.
// After its five samples, the last turn probes the deepest dip between them.
vec4 sampleCell(Ray ray, float w)
{
    vec4 bracket = vec4(-1.), dip = vec4(-1., -1., 0., 3e38); // its depths, its outer value, and the sum of two
    vec3 values = vec3(0.);                                   // the last three, newest in z
    vec3 depths = vec3(depthAt(w));
    ZS_ROLLED for (int k = 0; k < 5 || (k == 5 && dip.x >= 0.); k++) {
        float depth = k < 5 ? depthAt(w + float(k)) : dip.y, value = zsSolid(pointOn(ray, depth));
        if (value < 0.)
            bracket = k < 5 ? vec4(depths.z, depth, k > 0 ? values.z : value, value) : vec4(dip.xyz, value);
        values = vec3(values.yz, value);
        depths = vec3(depths.yz, depth);
        if (k == 2 && value >= 0. && values.x + values.y < 1.05 * (values.z - values.y)) {
            float share = clamp(0.5 + 0.5 * (values.x - values.y) / (values.z - values.y), 0., 1.);
            dip = vec4(depths.x, mix(depths.x, depths.y, share), values.x, values.x + values.y);
        }
        if (k >= 2 && k < 5 && value >= 0. && values.y + values.z < min(1.05 * (values.x - values.y), dip.w)) {
            float share = clamp(0.5 + 0.5 * (values.y - values.z) / (values.x - values.y), 0., 1.);
            dip = vec4(depths.y, mix(depths.y, depths.z, share), values.y, values.y + values.z);
        }
        k = value < 0. ? max(k, 4) : k;
    }
    return bracket;
}

// The depth of the first hit, or -1, and the gradient there. Every invocation of the group calls it.
vec4 trace(uvec4 tile, vec2 groupCorner, vec2 pixel, bool wanted)
{
    uint lane = gl_LocalInvocationIndex, column = gl_LocalInvocationID.x / 4u + gl_LocalInvocationID.y / 4u * 2u;
    Ray ray = rayAt(rays, pixel);
    vec4 bracket = vec4(-1.);
    uvec2 hitTape = uvec2(0u);
    ZS_ROLLED for (uint i = 0u; i < tile.z; i++) {
        uvec4 cube = zsPlan[tile.y + i];
        barrier();
        if (lane < 4u)
            openCells[lane] = 0u;
        if (lane == 0u)
            busyColumns = 0u;
        barrier();
        bool going = wanted && bracket.x < 0.;
        if (going)
            atomicOr(busyColumns, 1u << column);
        barrier();
        if (busyColumns == 0u)
            break;
        zsTape = tile.y + tile.z + cube.yz;
        float w = float(cube.x + (lane & 15u) * 4u);
        uint own = lane >> 4;
        if ((busyColumns >> own & 1u) != 0u && w < rays.steps && isOpen(groupCorner + 4. * vec2(own & 1u, own >> 1), w))
            atomicOr(openCells[own], 1u << (lane & 15u));
        barrier();
        ZS_ROLLED for (uint cells = going ? openCells[column] : 0u; cells != 0u && bracket.x < 0.; cells &= cells - 1u) {
            bracket = sampleCell(ray, float(cube.x + 4u * uint(findLSB(cells))));
            hitTape = zsTape;
        }
    }
#ifdef ZS_MASK
    return bracket.xxxx;
#else
    if (bracket.x < 0.)
        return vec4(-1., 0., 0., 0.);
    zsTape = hitTape;
    bracket = bisect(ray, bracket, 5);
    float depth = mix(bracket.x, bracket.y, bracket.z > 0. ? min(bracket.z / (bracket.z - bracket.w), 1.) : 0.);
    float pitch = rays.step + depth * rays.growth;
    vec3 gradient = zsGradient(pointOn(ray, bracket.x - pitch / 16.));
    float slope = length(gradient);
    if (!(bracket.z >= 0. && bracket.z < slope * pitch / 4.) || isinf(slope))
        gradient = cliffNormal(rays, pixel, depth);
    return vec4(depth, gradient);
#endif
}

void main()
{
    rays = Rays(triple(), triple(), triple(), triple(), triple(), triple(), number(), number(), number(), number());
    studio = ZsStudio(triple(), triple(), triple(), number(), triple(), triple(), number(), number(), number(),
                      number(), number(), number());
    vec2 size = vec2(number(), number());
    grid = Grid(triple(), triple(), number(), number());
    number(); // the level, which the field's functions read for themselves

    // A tile is its corner, where its cubes begin, their number, and where its pixels to draw are marked.
    uvec4 tile = zsPlan[gl_WorkGroupID.y];
    uvec2 group = uvec2(gl_WorkGroupID.x & 7u, gl_WorkGroupID.x >> 3) * 8u, within = group + gl_LocalInvocationID.xy;
    vec2 corner = vec2(tile.x & 0xffffu, tile.x >> 16);
    uint index = within.y * 64u + within.x;
    bool wanted = (zsPlan[tile.w + index / 128u][index / 32u % 4u] >> index % 32u & 1u) != 0u;

    vec4 result = vec4(0.);
    ZS_ROLLED for (int i = 0; i < zsSamples; i++) {
        vec2 pixel = corner + vec2(within) + vec2(number(), number());
        vec4 hit = trace(tile, corner + vec2(group), pixel, wanted);
#ifdef ZS_LIT
        // Colours are averaged as light, for which their squares stand in.
        vec4 color = wanted ? shadeHit(rays, studio, size, pixel, hit) : vec4(0.);
        result += vec4(color.a > 0. ? color.rgb * color.rgb / color.a : vec3(0.), color.a) / float(zsSamples);
#else
        result = hit;
#endif
    }
#ifdef ZS_LIT
    result.rgb = sqrt(result.rgb * result.a);
#endif
    // A driver that ends loops early ends all later ones too.
    int turns = 0;
    ZS_ROLLED while (turns <= zsSamples)
        turns++;
    if (turns <= zsSamples)
        zsLoopFault(0u, 0);
    if (wanted)
        zsResults[gl_WorkGroupID.y * 4096u + index] = result;
}

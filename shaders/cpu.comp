// The renderer's kernels for the CPU. They are compiled to SPIR-V at build time, and src/render/kernel.c runs
// them into graphs, with hooks in place of the functions that have no real body here.
#version 450
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_control_flow_attributes : require
#define ZS_ROLLED [[dont_unroll]]
#include "lighting.glsl"
#include "rays.glsl"

float zsSolid(vec3 p) { return 0.; }
float zsClearance(vec3 p) { return 0.; }
vec3 zsPaint(vec3 p, vec3 usual) { return usual; }
uint zsClearanceWord(int index) { return 0u; }

vec3 cliffKernel(Rays rays, ZsStudio studio, vec2 size, vec2 pixel, float depth)
{
    return cliffNormal(rays, pixel, depth);
}

void main() {}

// What the GPU's renderer reads and writes, in the order of zs_gpu_binding in src/render/gpu_shader.h.
#extension GL_EXT_control_flow_attributes : require
#define ZS_ROLLED [[dont_unroll]]

layout(binding = 0) readonly buffer Words { uint zsWords[]; }; // the field's uniforms, then the settings
layout(binding = 1) readonly buffer Plan { uvec4 zsPlan[]; };
layout(binding = 2) readonly buffer Table { uint zsTable[]; };
layout(binding = 3) readonly buffer GridWords { uint zsGridWords[]; };
layout(binding = 4) writeonly buffer Results { vec4 zsResults[]; };
layout(binding = 5) buffer Faults { uint zsFaults[2]; }; // endless, and cut short by the driver
layout(push_constant) uniform Pass { int zsSamples; };

uvec2 zsTape; // where the present cube's instructions begin and end in the plan
bool zsStopped = false;

void zsLoopFault(uint line, int turns)
{
    if (!zsStopped)
        atomicMax(zsFaults[turns < ZS_MAX_TURNS ? 1 : 0], line + 1u);
    zsStopped = true;
}

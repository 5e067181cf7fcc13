// What a fragment shader has on Shadertoy, for a compute shader. step.c defines the ZS_ macros before it.
#extension GL_KHR_shader_subgroup_quad : enable

layout(local_size_x = 64) in;

// As zs_pass_uniforms in shader.h. Where a uniform buffer decides a branch, lavapipe compiles the pass again for each
// new value, after a search that can take exponential time.
#if ZS_SOFTWARE
layout(binding = ZS_UNIFORMS, std140) readonly buffer zs_uniforms {
#else
layout(binding = ZS_UNIFORMS, std140) uniform zs_uniforms {
#endif
    vec3 iChannelResolution[4];
    vec3 zs_resolution;
    float zs_time, zs_time_delta, zs_frame_rate;
    int zs_frame;
    float zs_sample_rate;
    vec4 zs_mouse, zs_date, zs_channel_time;
    int zs_two;
    bool zs_wants_floats;
};

float zs_opaque_zero = intBitsToFloat(zs_two - 2); // for lavapipe.c

// Read once, and not in each turn of a loop.
vec4 iMouse = zs_mouse, iDate = zs_date;
vec3 iResolution = zs_resolution;
float iTime = zs_time, iTimeDelta = zs_time_delta, iFrameRate = zs_frame_rate, iSampleRate = zs_sample_rate;
int iFrame = zs_frame;
float iChannelTime[4] = {zs_channel_time.x, zs_channel_time.y, zs_channel_time.z, zs_channel_time.w};

// The part of the picture that this dispatch draws.
layout(push_constant) uniform zs_piece { ivec2 zs_origin, zs_size; };

layout(binding = 0) uniform ZS_SAMPLER_0 iChannel0;
layout(binding = 1) uniform ZS_SAMPLER_1 iChannel1;
layout(binding = 2) uniform ZS_SAMPLER_2 iChannel2;
layout(binding = 3) uniform ZS_SAMPLER_3 iChannel3;
layout(binding = ZS_FAULTS) writeonly buffer zs_faults { int zs_endless, zs_cut_short; };
layout(binding = ZS_TABLE) readonly buffer zs_tables { int zs_table[]; }; // for tables.c
#if ZS_IS_IMAGE
layout(binding = ZS_TARGET) writeonly buffer zs_target { uint zs_words[]; };
#else
layout(binding = ZS_TARGET, rgba32f) writeonly uniform image2D zs_target;
#endif

// A group is 8 by 8 pixels in Z order, so that each four invocations are a square.
int zs_even_bits(uint bits) { return int((bits & 1u) | (bits >> 1 & 2u) | (bits >> 2 & 4u)); }
ivec2 zs_in_piece = 8 * ivec2(gl_WorkGroupID.xy) +
                    ivec2(zs_even_bits(gl_LocalInvocationIndex), zs_even_bits(gl_LocalInvocationIndex >> 1));
vec4 zs_frag_coord = vec4(vec2(zs_origin + zs_in_piece) + .5, .5, 1);
float zs_frag_depth = .5;

bool zs_discarded = false;
void zs_discard() { zs_discarded = true; }

// patch.c calls this before each turn of a loop that may be long. It counts, and zero ends the loop.
int zs_most_turns = 0, zs_longest_loop = 0;
int zs_turn(const int turns, const int line)
{
    zs_longest_loop = turns > zs_most_turns ? line : zs_longest_loop;
    zs_most_turns = max(turns, zs_most_turns);
    return zs_most_turns > ZS_MAX_TURNS || zs_discarded ? 0 : turns + 1;
}

#define ZS_DERIVATIVES(T)                                                                                    \
    T zs_dFdx(T v) { T w = subgroupQuadSwapHorizontal(v); return (zs_in_piece.x & 1) == 0 ? w - v : v - w; } \
    T zs_dFdy(T v) { T w = subgroupQuadSwapVertical(v); return (zs_in_piece.y & 1) == 0 ? w - v : v - w; }   \
    T zs_fwidth(T v) { return abs(zs_dFdx(v)) + abs(zs_dFdy(v)); }
ZS_DERIVATIVES(float)
ZS_DERIVATIVES(vec2)
ZS_DERIVATIVES(vec3)
ZS_DERIVATIVES(vec4)

#if ZS_MIPMAPS
#define ZS_SLOPES(p, bias) zs_dFdx(p) * exp2(bias), zs_dFdy(p) * exp2(bias)
#define ZS_SAMPLE(s, p, bias) textureGrad(s, p, ZS_SLOPES(p, bias))
#else
#define ZS_SLOPES(p, bias) p - p, p - p
#define ZS_SAMPLE(s, p, bias) textureLod(s, p, 0.)
#endif

#define ZS_TEXTURE(S, P)                                                                                     \
    vec4 zs_texture(S s, P p, float bias) { return ZS_SAMPLE(s, p, bias); }                                  \
    vec4 zs_texture(S s, P p) { return ZS_SAMPLE(s, p, 0.); }
ZS_TEXTURE(sampler2D, vec2)
ZS_TEXTURE(sampler3D, vec3)
ZS_TEXTURE(samplerCube, vec3)

// The built-in functions take constant offsets alone, which a parameter never is.
#define ZS_TEXTURE_OFFSET(S, P, O)                                                                           \
    vec4 zs_offset_at(S s, P p, O offset, float level)                                                       \
    {                                                                                                        \
        return textureLod(s, p + P(offset) / P(textureSize(s, int(level))), level);                          \
    }                                                                                                        \
    vec4 zs_offset_along(S s, P p, O offset, P dx, P dy)                                                     \
    {                                                                                                        \
        P size = P(textureSize(s, 0));                                                                       \
        float level = log2(max(length(dx * size), length(dy * size)));                                       \
        level = clamp(level, 0., float(textureQueryLevels(s) - 1));                                          \
        return mix(zs_offset_at(s, p, offset, floor(level)), zs_offset_at(s, p, offset, ceil(level)),        \
                   fract(level));                                                                            \
    }                                                                                                        \
    vec4 zs_textureOffset(S s, P p, O o, float bias) { return zs_offset_along(s, p, o, ZS_SLOPES(p, bias)); } \
    vec4 zs_textureOffset(S s, P p, O o) { return zs_textureOffset(s, p, o, 0.); }
ZS_TEXTURE_OFFSET(sampler2D, vec2, ivec2)
ZS_TEXTURE_OFFSET(sampler3D, vec3, ivec3)

#define ZS_TEXTURE_PROJ(S, P, O, point)                                                                      \
    vec4 zs_textureProj(S s, P p, float bias) { return zs_texture(s, point, bias); }                         \
    vec4 zs_textureProj(S s, P p) { return zs_texture(s, point); }                                           \
    vec4 zs_textureProjOffset(S s, P p, O o, float bias) { return zs_textureOffset(s, point, o, bias); }     \
    vec4 zs_textureProjOffset(S s, P p, O o) { return zs_textureOffset(s, point, o); }
ZS_TEXTURE_PROJ(sampler2D, vec3, ivec2, p.xy / p.z)
ZS_TEXTURE_PROJ(sampler2D, vec4, ivec2, p.xy / p.w)
ZS_TEXTURE_PROJ(sampler3D, vec4, ivec3, p.xyz / p.w)

// Lavapipe gives a shader 65,535 turns in all, and after that turns each loop once.
bool zs_loops_are_spent()
{
    int turns = 0;
#if ZS_SOFTWARE
    for (int i = 0; i < zs_two; i++)
        turns = 2 * turns + 1;
#endif
    return turns == 1;
}

void zs_finish(vec4 colour)
{
    bool kept = !zs_discarded;
    zs_discarded = false;
    int line = zs_most_turns > ZS_SHORT_LOOP ? zs_longest_loop : 0;
    bool endless = zs_turn(0, 0) == 0, cut_short = zs_loops_are_spent();
    if (any(greaterThanEqual(zs_in_piece, zs_size)))
        return;
    if (endless)
        zs_endless = line + 1;
    if (cut_short)
        zs_cut_short = line + 1;
#if ZS_IS_IMAGE
    // Alpha says whether the pixel was kept.
    int pixel = zs_in_piece.y * zs_size.x + zs_in_piece.x;
    colour = kept ? vec4(colour.rgb, 1) : vec4(0);
    if (zs_wants_floats) {
        for (int i = 0; i < 4; i++)
            zs_words[4 * pixel + i] = floatBitsToUint(colour[i]);
    } else {
        zs_words[pixel] = packUnorm4x8(clamp(colour, 0., 1.));
    }
#else
    if (kept)
        imageStore(zs_target, zs_origin + zs_in_piece, colour);
#endif
}

#define discard zs_discard()
#define gl_FragCoord zs_frag_coord
#define gl_FragDepth zs_frag_depth
#define gl_FrontFacing true
#define gl_PointCoord vec2(0)
#define dFdx zs_dFdx
#define dFdy zs_dFdy
#define fwidth zs_fwidth
#define texture zs_texture
#define textureOffset zs_textureOffset
#define textureProj zs_textureProj
#define textureProjOffset zs_textureProjOffset

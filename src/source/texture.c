// Channels as the field sees them: media as table reads, and a Buffer as its own mainImage in frame 0.
#include "base/error.h"
#include "formats/picture.h"
#include "graph/symbols.h"
#include "graph/transform.h"
#include "source/formulas.h"
#include "source/media.h"
#include "source/run.h"

#define MAX_LEVELS 16

typedef struct zs_texture {
    const zs_channel *channel;
    zs_function *buffer; // or NULL, for media
    uint32_t size[3], level_count;
    zs_lookup texels; // the levels one after another, each texel a word
    zs_lookup starts; // of each level
    zs_lookup linear; // what each byte of a colour stands for, under sRGB
} zs_texture;

static zs_status run_buffer(zs_run *run, const void *user, zs_function **function)
{
    (void)user;
    zs_ref color[4] = {0};
    // Most Buffers do far less in their first frame, which is the only one that a field sees.
    bool *pinned = run->build->pinned;
    if (pinned && !pinned[ZS_FRAME_WORD]) {
        pinned[ZS_FRAME_WORD] = true;
        return ZS_CANCELLED;
    }
    if (run->script->main_image != ZS_NO_ROUTINE)
        zs_run_main_image(run, color);
    return zs_run_finish(run, color, 4, function);
}

static zs_status open_media(zs_run *run, size_t number, zs_texture *texture)
{
    zs_media media;
    ZS_TRY(zs_media_load(run->build->source->project, run->script->pass, number, &media, run->build->error));
    texture->size[0] = media.width;
    texture->size[1] = media.height;
    texture->size[2] = media.layers;
    uint32_t starts[MAX_LEVELS] = {0};
    for (bool more = true; more && run->graph->status == ZS_OK;) {
        zs_lookup level = zs_graph_add_words(run->graph, ZS_INT, (const uint32_t *)(const void *)media.texels,
                                             media.width * media.height * media.layers);
        starts[texture->level_count] = texture->texels.count;
        if (texture->level_count++ == 0)
            texture->texels = (zs_lookup){ZS_INT, level.first, 0, (uint32_t)INT32_MIN, INT32_MAX};
        texture->texels.count += level.count;
        more = texture->channel->filter == ZS_FILTER_MIPMAP && texture->level_count < MAX_LEVELS &&
               zs_media_halve(&media, texture->channel);
    }
    free(media.texels);
    uint32_t linear[256];
    for (size_t i = 0; i < ZS_COUNT(linear); i++)
        linear[i] = zs_float_bits(zs_srgb_to_linear((uint8_t)i));
    texture->starts = zs_graph_add_words(run->graph, ZS_INT, starts, MAX_LEVELS);
    texture->linear = zs_graph_add_words(run->graph, ZS_FLOAT, linear, ZS_COUNT(linear));
    return ZS_OK;
}

// Whether the channel gives what a Buffer held before frame 0.
static bool is_empty_buffer(const zs_run *run, const zs_channel *channel)
{
    return channel->kind == ZS_CHANNEL_BUFFER && channel->pass >= run->script->pass &&
           !(run->build->looks_ahead && run->build->depth == 0);
}

static zs_status open_buffer(zs_build *build, zs_texture *texture)
{
    build->depth++;
    zs_status status = zs_build_run(build, &build->source->passes[texture->channel->pass], run_buffer, NULL,
                                    &texture->buffer);
    build->depth--;
    return status;
}

zs_status zs_textures_open(zs_run *run)
{
    zs_build *build = run->build;
    const zs_source *source = build->source;
    size_t pass = run->script->pass;
    for (size_t i = 0; i < ZS_CHANNELS; i++) {
        const zs_channel *channel = &source->project->passes[pass].channels[i];
        if (!build->wanted[pass][i] || is_empty_buffer(run, channel))
            continue;
        zs_texture *texture = run->textures[i] = calloc(1, sizeof *texture);
        if (!texture)
            return zs_fail_memory(build->error);
        texture->channel = channel;
        ZS_TRY(channel->kind == ZS_CHANNEL_BUFFER ? open_buffer(build, texture)
                                                  : open_media(run, i, texture));
    }
    return ZS_OK;
}

void zs_textures_close(zs_run *run)
{
    for (size_t i = 0; i < ZS_CHANNELS; i++) {
        if (run->textures[i])
            zs_function_destroy(run->textures[i]->buffer);
        free(run->textures[i]);
    }
}

// One level of a texture, or of one face of a cube map.
typedef struct plane {
    zs_run *run;
    const zs_texture *texture;
    zs_ref size[3], start; // integers
    int dimensions;
} plane;

static zs_ref buffer_size(const zs_run *run, uint32_t axis)
{
    zs_graph *graph = run->graph;
    return axis < 2 ? TO_INT(zs_run_float_uniform(run, ZS_RESOLUTION_WORD + axis)) : INTEGER(1);
}

static plane open_level(zs_run *run, const zs_texture *texture, zs_ref level, zs_ref face)
{
    zs_graph *graph = run->graph;
    plane p = {run, texture, {0}, INTEGER(0), texture->channel->type == ZS_SAMPLER_3D ? 3 : 2};
    if (!texture->buffer)
        level = IMIN(IMAX(level, INTEGER(0)), INTEGER(texture->level_count - 1));
    for (int axis = 0; axis < 3; axis++)
        p.size[axis] = texture->buffer       ? buffer_size(run, (uint32_t)axis)
                       : axis < p.dimensions ? IMAX(SHR(INTEGER(texture->size[axis]), level), INTEGER(1))
                                             : INTEGER(1);
    if (!texture->buffer)
        p.start = IADD(zs_graph_load(graph, &texture->starts, level), IMUL(face, IMUL(p.size[0], p.size[1])));
    return p;
}

// `at` is a texel within the plane.
static void fetch(const plane *p, const zs_ref at[3], zs_ref color[4])
{
    zs_graph *graph = p->run->graph;
    const zs_texture *texture = p->texture;
    if (texture->buffer) {
        zs_ref inputs[ZS_INPUT_COUNT];
        for (uint32_t i = 0; i < ZS_INPUT_COUNT; i++)
            inputs[i] = zs_graph_input(graph, i);
        for (int axis = 0; axis < 2; axis++)
            inputs[ZS_INPUT_PIXEL + axis] = ADD(TO_FLOAT(at[axis]), NUMBER(0.5f));
        zs_graph_call(graph, texture->buffer, inputs, color);
        p->run->machine.steps += texture->buffer->count;
        return;
    }
    zs_ref row = p->dimensions == 3 ? IADD(IMUL(at[2], p->size[1]), at[1]) : at[1];
    zs_ref word = zs_graph_load(graph, &texture->texels, IADD(IADD(IMUL(row, p->size[0]), at[0]), p->start));
    for (int i = 0; i < 4; i++) {
        zs_ref byte = BIT_AND(SHR(word, INTEGER(8 * i)), INTEGER(255));
        color[i] = texture->channel->srgb && i < 3 ? zs_graph_load(graph, &texture->linear, byte)
                                                   : DIV(TO_FLOAT(byte), NUMBER(255));
    }
}

static zs_ref wrap(const plane *p, int axis, zs_ref whole)
{
    zs_graph *graph = p->run->graph;
    const zs_channel *channel = p->texture->channel;
    zs_ref size = TO_FLOAT(p->size[axis]);
    if (channel->repeat && channel->type != ZS_SAMPLER_CUBE)
        whole = APPLY2(MOD, whole, size);
    return TO_INT(zs_clamp(graph, whole, NUMBER(0), SUB(size, NUMBER(1))));
}

static void blend(zs_graph *graph, zs_ref color[4], const zs_ref other[4], zs_ref weight)
{
    for (int i = 0; i < 4; i++)
        color[i] = zs_mix(graph, color[i], other[i], weight);
}

// Filters along the first `axes` axes, where `texel` is set for the others. `at` counts texels.
static void filter(const plane *p, const zs_ref at[3], int axes, zs_ref texel[3], zs_ref color[4])
{
    if (axes == 0) {
        fetch(p, texel, color);
        return;
    }
    zs_graph *graph = p->run->graph;
    int axis = axes - 1;
    bool nearest = p->texture->channel->filter == ZS_FILTER_NEAREST;
    zs_ref place = nearest ? at[axis] : SUB(at[axis], NUMBER(0.5f)), whole = FLOOR(place), other[4];
    texel[axis] = wrap(p, axis, whole);
    filter(p, at, axis, texel, color);
    if (nearest)
        return;
    texel[axis] = wrap(p, axis, ADD(whole, NUMBER(1)));
    filter(p, at, axis, texel, other);
    blend(graph, color, other, APPLY1(FRACT, place));
}

// Turns a direction into a place on one face, as in table 3.21 of the OpenGL ES 3.0 specification.
static zs_ref pick_face(zs_graph *graph, zs_ref at[3])
{
    zs_ref x = at[0], y = at[1], z = at[2], zero = NUMBER(0), half = NUMBER(0.5f);
    zs_ref on_x = AND(LE(ABS(y), ABS(x)), LE(ABS(z), ABS(x))), on_y = LE(ABS(z), ABS(y));
    zs_ref major = SELECT(on_x, x, SELECT(on_y, y, z)), back = LT(major, zero);
    zs_ref s = SELECT(on_x, SELECT(back, z, NEG(z)), SELECT(on_y, x, SELECT(back, NEG(x), x)));
    zs_ref t = SELECT(on_x, NEG(y), SELECT(on_y, SELECT(back, NEG(z), z), NEG(y)));
    at[0] = ADD(MUL(DIV(s, ABS(major)), half), half);
    at[1] = ADD(MUL(DIV(t, ABS(major)), half), half);
    return IADD(SELECT(on_x, INTEGER(0), SELECT(on_y, INTEGER(2), INTEGER(4))),
                SELECT(back, INTEGER(1), INTEGER(0)));
}

static void sample_level(zs_run *run, const zs_texture *texture, const zs_texture_read *read, zs_ref level,
                         zs_ref color[4])
{
    zs_graph *graph = run->graph;
    zs_ref at[3] = {read->at[0], read->at[1], read->at[2]}, texel[3] = {0};
    plane p = open_level(run, texture, level,
                         texture->channel->type == ZS_SAMPLER_CUBE ? pick_face(graph, at) : INTEGER(0));
    for (int axis = 0; axis < p.dimensions; axis++)
        at[axis] = ADD(MUL(at[axis], TO_FLOAT(p.size[axis])), TO_FLOAT(read->offset[axis]));
    filter(&p, at, p.dimensions, texel, color);
}

static zs_ref level_of_steps(zs_graph *graph, const zs_texture *texture, const zs_texture_read *read)
{
    zs_ref longest = NUMBER(0);
    for (int i = 0; i < 2; i++) {
        zs_ref step[3];
        uint32_t count = texture->channel->type == ZS_SAMPLER_2D ? 2 : 3;
        for (uint32_t axis = 0; axis < count; axis++)
            step[axis] = MUL(read->steps[i][axis],
                             NUMBER(texture->channel->type == ZS_SAMPLER_CUBE ? (float)texture->size[0] / 2
                                                                              : (float)texture->size[axis]));
        longest = MAXIMUM(longest, zs_dot(graph, step, 1, step, count));
    }
    return MUL(LOG2(longest), NUMBER(0.5f));
}

static void sample(zs_run *run, const zs_texture *texture, const zs_texture_read *read, zs_ref color[4])
{
    zs_graph *graph = run->graph;
    zs_ref level = NUMBER(0), other[4];
    if (texture->level_count > 1)
        level = zs_clamp(graph, read->steps[0] ? level_of_steps(graph, texture, read) : read->level, level,
                         NUMBER((float)texture->level_count - 1));
    zs_ref whole = TO_INT(level), rest = APPLY1(FRACT, level);
    sample_level(run, texture, read, whole, color);
    if (rest == NUMBER(0))
        return;
    sample_level(run, texture, read, IADD(whole, INTEGER(1)), other);
    blend(graph, color, other, rest);
}

static void read_texture(zs_run *run, const zs_texture *texture, const zs_texture_read *read,
                         zs_ref results[4])
{
    zs_graph *graph = run->graph;
    if (read->kind == ZS_READ_SAMPLE) {
        sample(run, texture, read, results);
        return;
    }
    plane p = open_level(run, texture, read->level, INTEGER(0));
    if (read->kind == ZS_READ_SIZE) {
        memcpy(results, p.size, sizeof p.size);
        return;
    }
    zs_ref texel[3] = {0}, outside = NEVER;
    for (int axis = 0; axis < p.dimensions; axis++) {
        texel[axis] = IADD(read->at[axis], read->offset[axis]);
        outside = OR(outside, OR(ILT(texel[axis], INTEGER(0)), NOT(ILT(texel[axis], p.size[axis]))));
    }
    fetch(&p, texel, results);
    for (int i = 0; i < 4; i++)
        results[i] = SELECT(outside, NUMBER(0), results[i]);
}

// Values that depend on the input and are `otherwise` where it is zero. Different reads give different nodes,
// so that their difference does not fold away.
static void mark(zs_graph *graph, uint32_t input, float otherwise, const zs_texture_read *read,
                 zs_ref results[4])
{
    const zs_ref parts[] = {read->at[0],     read->at[1],     read->at[2], read->offset[0],
                            read->offset[1], read->offset[2], read->level};
    zs_ref key = INTEGER(1 + read->kind);
    for (size_t i = 0; i < ZS_COUNT(parts); i++)
        key = BIT_XOR(IMUL(key, INTEGER(31)),
                      graph->nodes[parts[i]].type == ZS_FLOAT ? AS_INT(parts[i]) : parts[i]);
    for (int i = 0; i < 4; i++) {
        zs_ref factor = TO_FLOAT(BIT_OR(SHL(key, INTEGER(3)), INTEGER(4 + i)));
        results[i] = ADD(MUL(zs_graph_input(graph, input), factor), NUMBER(otherwise));
        if (read->kind == ZS_READ_SIZE)
            results[i] = IADD(TO_INT(results[i]), INTEGER(256));
    }
}

void zs_texture_read_at(zs_machine *machine, const zs_texture_read *read, zs_ref results[4])
{
    zs_run *run = machine->host.user;
    zs_graph *graph = run->graph;
    size_t pass = run->script->pass;
    const zs_channel *channel = &run->build->source->project->passes[pass].channels[read->channel];
    bool is_buffer = channel->kind == ZS_CHANNEL_BUFFER, is_keyboard = channel->kind == ZS_CHANNEL_KEYBOARD;
    if (run->textures[read->channel]) {
        read_texture(run, run->textures[read->channel], read, results);
    } else if (is_buffer && read->kind == ZS_READ_SIZE) {
        for (uint32_t axis = 0; axis < 3; axis++)
            results[axis] = buffer_size(run, axis);
    } else if (is_empty_buffer(run, channel)) {
        mark(graph, ZS_INPUT_FEEDBACK, 0, read, results);
    } else if (is_keyboard || channel->kind == ZS_CHANNEL_NONE) {
        static const int keyboard_size[] = {256, 3, 1, 0};
        for (int i = 0; i < 4; i++)
            results[i] =
                read->kind == ZS_READ_SIZE ? INTEGER(is_keyboard ? keyboard_size[i] : 0) : NUMBER(i == 3);
    } else {
        mark(graph, (uint32_t)(ZS_INPUT_CHANNELS + pass * ZS_CHANNELS + read->channel), 0.5f, read, results);
    }
}

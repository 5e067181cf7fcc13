// Where a solid goes as time runs.
#include "base/error.h"
#include "base/vector.h"
#include "field/field.h"

// A whole period of sin(iTime).
enum { MOMENTS = 13 };
static const double between_moments = M_PI / 6;

static zs_status find_extent_with(const zs_field *field, uint32_t *uniforms, zs_extent *extent,
                                  zs_error *error)
{
    zs_field changed = *field;
    changed.uniforms = uniforms;
    ZS_TRY(zs_field_bind(&changed, &changed.value, field->level, error));
    zs_status status = zs_field_extent(&changed, extent, error);
    zs_program_release(changed.value.program);
    return status;
}

// Given bounds stay, and one box of an endless solid is as good as another.
static bool can_grow(const zs_extent *extent)
{
    return extent->kind != ZS_BOUNDS_GIVEN && (extent->kind != ZS_BOUNDS_CHOSEN || extent->has_floor);
}

zs_status zs_field_extent_in_motion(const zs_field *field, double start, zs_extent *extent, zs_error *error)
{
    if (!zs_field_reads_uniform(field, "iTime"))
        return zs_field_extent(field, extent, error);
    zs_uniforms all = zs_source_uniforms(field->source);
    const zs_uniform *time = all.items;
    while (strcmp(time->name, "iTime") != 0)
        time++;
    uint32_t *words = malloc(all.word_count * sizeof *words);
    if (!words)
        return zs_fail_memory(error);
    memcpy(words, field->uniforms, all.word_count * sizeof *words);

    bool found = false;
    zs_status status = ZS_BAD_INPUT; // which a moment with no surface is, too
    for (int moment = 0;
         moment < MOMENTS && (status == ZS_OK || status == ZS_BAD_INPUT) && (!found || can_grow(extent));
         moment++) {
        zs_extent then;
        words[time->first_word] = zs_float_bits((float)(start + moment * between_moments));
        status = find_extent_with(field, words, found ? &then : extent, error);
        if (status == ZS_OK && found &&
            (then.kind == ZS_BOUNDS_CHOSEN) == (extent->kind == ZS_BOUNDS_CHOSEN) && can_grow(&then)) {
            zs_box_add(&extent->bounds, then.bounds.min);
            zs_box_add(&extent->bounds, then.bounds.max);
            extent->floor = extent->has_floor ? extent->floor : fminf(extent->floor, then.floor);
        }
        found |= status == ZS_OK;
    }
    free(words);
    return found && status == ZS_BAD_INPUT ? ZS_OK : status;
}

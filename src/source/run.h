// The inside of a source, and one symbolic run of one of its scripts.
#ifndef ZS_SOURCE_RUN_H
#define ZS_SOURCE_RUN_H

#include "source/script.h"
#include "source/uniforms.h"

// A function of the point, and where it stands.
typedef struct zs_entry {
    const zs_script *script; // NULL where there is none
    uint32_t routine;
    uint32_t setup;             // mainImage runs until it first calls this; or ZS_NO_ROUTINE
    const uint32_t *short_site; // the expression's call of `setup` that needs its further arguments; or NULL
    uint32_t point, point_size; // among the routine's flat arguments
    uint32_t output, output_size; // among its results, which the arguments follow
} zs_entry;

struct zs_source {
    zs_project *project;
    zs_function *model; // of a .vm, which has no scripts
    zs_script passes[ZS_MAX_PASSES], expressions[2];
    zs_entry entries[2]; // for each zs_source_part
    const char *entry_name;
    zs_uniform_table uniforms;
};

// A run's graph has these inputs besides the point. None is left in a field.
enum {
    ZS_INPUT_PIXEL = 3,    // x, then y
    ZS_INPUT_FEEDBACK = 5, // zero: it marks what a Buffer held in the frame before
    // Zero too. One for each pass and channel marks what that channel gives, until it is wanted.
    ZS_INPUT_CHANNELS = 6,
    ZS_INPUT_COUNT = ZS_INPUT_CHANNELS + ZS_MAX_PASSES * ZS_CHANNELS,
};

// What the runs towards one function share.
typedef struct zs_build {
    const zs_source *source;
    const uint32_t *words;
    bool *pinned; // or NULL
    // Media are read and Buffers are run only for the channels that a result has turned out to depend on.
    bool wanted[ZS_MAX_PASSES][ZS_CHANNELS];
    bool looks_ahead; // the outermost run reads frame 0 of the Buffers that feed back, in place of zeros
    int depth;        // of the runs of Buffers
    zs_error *error;
} zs_build;

typedef struct zs_run {
    zs_build *build;
    const zs_script *script;
    zs_graph *graph;
    zs_machine machine;
    struct zs_texture *textures[ZS_CHANNELS]; // the wanted ones
    void *user;
} zs_run;

// Makes a function on a run that has started. ZS_CANCELLED starts it again, with more uniforms pinned.
typedef zs_status zs_recipe_fn(zs_run *run, const void *user, zs_function **function);

// run.c

// Runs the recipe with the shader's globals initialised.
zs_status zs_build_run(zs_build *build, const zs_script *script, zs_recipe_fn *recipe, const void *user,
                       zs_function **function);

// The same, again until no channel that matters is only marked.
zs_status zs_build_function(zs_build *build, const zs_script *script, zs_recipe_fn *recipe, const void *user,
                            zs_function **function);

// Calls mainImage for the pixel at ZS_INPUT_PIXEL.
void zs_run_main_image(zs_run *run, zs_ref color[4]);

zs_status zs_run_finish(zs_run *run, const zs_ref *outputs, size_t count, zs_function **function);

// The outputs of a function with no uniforms, by the builder's folding. NaN for those that need a loop.
// False when memory runs out.
bool zs_fold_function(const zs_function *function, const float *inputs, float *outputs);

// A uniform word, as the run's shader sees it.
zs_ref zs_run_float_uniform(const zs_run *run, uint32_t word);

zs_status zs_entry_function(const zs_source *source, const zs_entry *entry, const uint32_t *words,
                            bool *pinned, zs_function **function, zs_error *error);

// texture.c

zs_status zs_textures_open(zs_run *run);
void zs_textures_close(zs_run *run);
void zs_texture_read_at(zs_machine *machine, const zs_texture_read *read, zs_ref results[4]);

// entry.c

// Picks the field among the compiled passes.
zs_status zs_entry_find(const zs_source *source, zs_entry *entry, zs_error *error);

// Whether a routine's vec3 or vec2 parameter could be the point; if so, fills in all but the output.
bool zs_entry_start(const zs_script *script, uint32_t routine, zs_entry *entry);

// The kind of one of the scalars that `output` counts.
zs_scalar zs_entry_scalar(const zs_entry *entry, uint32_t output);

// Whether its result is a normal, and so no distance.
bool zs_gives_direction(const zs_module *module, const zs_routine *routine);

bool zs_has_distance_name(const zs_routine *routine);

// march.c

// Finds the function that a mainImage marches rays through. Where there is none, `entry` stays as it was.
zs_status zs_march_find(const zs_source *source, zs_entry *entry, zs_error *error);

#endif

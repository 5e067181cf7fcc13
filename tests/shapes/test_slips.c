// Plants slips in the library's text. zs_check() must notice those that cost a shape the right to its label.
#include "shapes/judge.h"

#include "base/memory.h"
#include "base/vector.h"

#include <ctype.h>
#include <stdio.h>

enum { KINDS = 4, MAX_BODIES = 32, MAX_SITES = 256, USUAL_STRIDE = 4 };

typedef struct slip {
    int kind;
    const char *right, *wrong;
} slip;

static const slip slips[] = {
    {0, "abs(", "("},           {1, "clamp(", "ABOVE_ONLY("},
    {1, "max(", "min("},        {1, "min(", "max("},
    {2, "zsDirection(", "("},   {2, "normalize(", "("},
    {2, "sqrt(", "("},          {2, "length(", "SQUARED("},
    {2, "mix(", "UNWEIGHTED("}, {3, " - ", " + "},
    {3, " + ", " - "},          {3, "(-", "("},
    {3, "exp(", "exp(-"},
};

static const char macros[] = "#define ABOVE_ONLY(x, low, high) max(x, low)\n#define SQUARED(v) dot(v, v)\n"
                             "#define UNWEIGHTED(a, b, t) (a + b)\n";

typedef struct span {
    const char *start, *end;
} span;

typedef struct site {
    const char *at;
    const slip *slip;
} site;

static struct {
    size_t planted, reported, condemned, caught;
} tally;

static span body_at(const char *signature)
{
    const char *start = strstr(signature, "\n{\n");
    assert_non_null(start);
    return (span){start, strstr(start, "\n}")};
}

// The first function of this name in the library, if there is one.
static const char *find_definition(const char *name, int length)
{
    static const char *const types[] = {"float", "vec2", "vec3"};
    for (size_t i = 0; i < ZS_COUNT(types); i++) {
        char head[128];
        snprintf(head, sizeof head, "\n%s %.*s(", types[i], length, name);
        const char *found = strstr(shared_catalog()->text, head);
        if (found)
            return found + 1;
    }
    return NULL;
}

// The shape's own body, then those of the functions that it calls, the nearest first.
static size_t list_bodies(const zs_shape *shape, span bodies[MAX_BODIES])
{
    size_t count = 0;
    bodies[count++] = body_at(strstr(shared_catalog()->text, shape->signature));
    for (size_t next = 0; next < count; next++)
        for (const char *at = bodies[next].start; at < bodies[next].end; at++) {
            const char *name = at;
            while (isalnum((unsigned char)*at))
                at++;
            const char *callee = *at == '(' ? find_definition(name, (int)(at - name)) : NULL;
            bool known = !callee;
            for (size_t i = 0; i < count && !known; i++)
                known = bodies[i].start == body_at(callee).start;
            if (!known && count < MAX_BODIES)
                bodies[count++] = body_at(callee);
        }
    return count;
}

// At random within the nearest body that has room for a slip of this kind.
static bool choose_site(const zs_shape *shape, int kind, uint64_t *random, site *chosen)
{
    span bodies[MAX_BODIES];
    site sites[MAX_SITES];
    size_t body_count = list_bodies(shape, bodies), count = 0;
    for (const span *body = bodies; body < bodies + body_count && count == 0; body++)
        for (const char *at = body->start; at < body->end; at++) {
            if (strncmp(at, "//", 2) == 0)
                at = strchr(at, '\n');
            for (const slip *s = slips; s < slips + ZS_COUNT(slips) && count < MAX_SITES; s++)
                if (s->kind == kind && strncmp(at, s->right, strlen(s->right)) == 0)
                    sites[count++] = (site){at, s};
        }
    if (count > 0)
        *chosen = sites[zs_random_bits(random) % count];
    return count > 0;
}

static void try_slip(const example *e, site where)
{
    const char *library = shared_catalog()->text;
    char *source;
    assert_true(asprintf(&source, "%s%.*s%s%s\n%s", macros, (int)(where.at - library), library,
                         where.slip->wrong, where.at + strlen(where.slip->right),
                         strchr(e->shape->scene, '\n')) > 0);
    zs_field *field = compile_field(source, e->shape->example);
    const char *reason = judge_label(e->shape, field),
               *breach = example_breach(e->shape, field, example_thorough() ? 1 : 0.1f);
    if (breach && strcmp(breach, EXAMPLE_SEAM) == 0) // a note changes no verdict
        breach = NULL;
    tally.planted++;
    tally.reported += breach != NULL;
    tally.condemned += reason != NULL;
    tally.caught += reason && breach;
    if (!reason != !breach)
        print_message("%s with '%s' at '%.*s': for the judge %s, for check %s\n", e->shape->unique_name,
                      where.slip->wrong, (int)strcspn(where.at, "\n"), where.at,
                      reason ? reason : "it passes", breach ? breach : "it passes");
    zs_field_destroy(field);
    free(source);
}

// The usual run takes one slip in every few shapes, and a thorough one a slip of each kind in each shape.
static void plant_slips(void **state)
{
    const example *e = *state;
    size_t index = (size_t)(e->shape - shared_catalog()->shapes);
    if (!example_thorough() && index % USUAL_STRIDE != 0)
        return;
    assert_null(judge_label(e->shape, e->field));
    uint64_t random = example_seed(e);
    size_t before = tally.planted;
    for (size_t i = 0; i < KINDS && (example_thorough() || tally.planted == before); i++) {
        site where;
        if (choose_site(e->shape, (int)((index / USUAL_STRIDE + i) % KINDS), &random, &where))
            try_slip(e, where);
    }
    assert_true(tally.planted > before);
}

static void nearly_all_are_caught(void **state)
{
    (void)state;
    print_message(
        "Of %zu slips, check reports %zu. The judge condemns %zu, and check reports %zu of those.\n",
        tally.planted, tally.reported, tally.condemned, tally.caught);
    assert_true(tally.condemned > tally.planted / 3);
    assert_true(100 * tally.caught >= 95 * tally.condemned);
}

int main(void)
{
    const struct CMUnitTest last[] = {cmocka_unit_test(nearly_all_are_caught)};
    return run_on_examples(plant_slips) + cmocka_run_group_tests(last, NULL, NULL);
}

// The verifier, on meshes that are broken on purpose.
#include "backend/context.h"
#include "mesh/inspect.h"
#include "support/support.h"

// Two tetrahedra, the second moved by `offset`.
typedef struct pair {
    zs_ivec3 points[8];
    zs_face faces[8];
} pair;

static pair tetrahedra(zs_ivec3 offset)
{
    pair made = {{{{0, 0, 0}}, {{100, 0, 0}}, {{0, 100, 0}}, {{0, 0, 100}}},
                 {{{0, 2, 1}}, {{0, 1, 3}}, {{1, 2, 3}}, {{2, 0, 3}}}};
    for (int i = 0; i < 12; i++) {
        made.points[4 + i / 3].at[i % 3] = made.points[i / 3].at[i % 3] + offset.at[i % 3];
        made.faces[4 + i / 3].at[i % 3] = made.faces[i / 3].at[i % 3] + 4;
    }
    return made;
}

static const char *flaw_of(pair *solid, size_t faces, zs_ivec3 *where)
{
    zs_error error;
    zs_flaw flaw;
    zs_inspection mesh = {0};
    assert_ok(zs_inspect(
        &mesh, &(zs_piece){.points = {solid->points, 8, 8}, .faces = {solid->faces, faces, 8}}, &error));
    assert_ok(zs_find_flaw(zs_context_pool(shared_context()), &mesh, &flaw, &error));
    zs_inspection_free(&mesh);
    *where = flaw.where;
    return flaw.what ? flaw.what : "sound";
}

static void rename_vertex(pair *solid, uint32_t from, uint32_t to)
{
    for (int i = 0; i < 24; i++)
        if (solid->faces[i / 3].at[i % 3] == from)
            solid->faces[i / 3].at[i % 3] = to;
}

static void each_flaw_is_named_with_its_place(void **state)
{
    (void)state;
    zs_ivec3 where;
    pair apart = tetrahedra((zs_ivec3){{101, 0, 0}});
    assert_string_equal(flaw_of(&apart, 8, &where), "sound");
    assert_contains(flaw_of(&apart, 7, &where), "hole");
    assert_true(where.at[0] > 100);

    pair broken = apart;
    broken.faces[0] = (zs_face){{0, 1, 2}};
    assert_contains(flaw_of(&broken, 8, &where), "reversed");
    broken = apart;
    broken.points[3] = (zs_ivec3){{50, 0, 0}};
    assert_contains(flaw_of(&broken, 8, &where), "no area");
    broken = tetrahedra((zs_ivec3){{30, 30, 30}});
    assert_contains(flaw_of(&broken, 8, &where), "intersects");
    broken = tetrahedra((zs_ivec3){{100, 0, 0}});
    assert_contains(flaw_of(&broken, 8, &where), "intersects"); // two vertices that a slicer would weld
    rename_vertex(&broken, 4, 1);
    assert_contains(flaw_of(&broken, 8, &where), "pinched");
    assert_int_equal(where.at[0], 100);
    rename_vertex(&broken, 6, 2);
    assert_contains(flaw_of(&broken, 8, &where), "more than two faces");
}

static void triangles_clash_exactly_where_they_touch(void **state)
{
    (void)state;
    enum { FAR = ZS_GRID_LIMIT };
    const zs_ivec3 points[] = {{{-FAR, -FAR, -FAR}},
                               {{FAR, -FAR, 0}},
                               {{0, FAR, FAR}},
                               {{0, 0, FAR / 4}}, // 3: within the first three
                               {{0, 0, FAR / 4 + 1}},
                               {{0, 0, FAR / 4 - 1}},
                               {{9, 0, FAR}},
                               {{0, 9, FAR}},
                               {{FAR, 0, FAR / 4 * 3}}, // 8: in their plane, beyond an edge
                               {{FAR, FAR / 3 + 1, FAR}}};
    const struct {
        zs_face face;
        bool clashes;
    } others[] = {{{{3, 6, 7}}, true},  {{{4, 6, 7}}, false}, {{{5, 6, 7}}, true}, {{{1, 0, 3}}, true},
                  {{{1, 0, 4}}, false}, {{{2, 1, 8}}, false}, {{{1, 8, 3}}, true}, {{{1, 8, 9}}, false},
                  {{{0, 4, 5}}, true},  {{{0, 4, 6}}, false}, {{{2, 1, 0}}, true}};
    zs_triangle large = zs_triangle_of(points, (zs_face){{0, 1, 2}});
    for (size_t i = 0; i < ZS_COUNT(others); i++) {
        zs_triangle other = zs_triangle_of(points, others[i].face);
        assert_int_equal(zs_triangles_clash(&large, &other), others[i].clashes);
        assert_int_equal(zs_triangles_clash(&other, &large), others[i].clashes);
    }
}

static zs_ivec3 random_point(uint64_t *seed, int32_t pitch)
{
    zs_ivec3 point;
    for (int axis = 0; axis < 3; axis++)
        point.at[axis] =
            ((int32_t)(zs_random_bits(seed) % 5) - 2) * pitch + (int32_t)(zs_random_bits(seed) % 4 == 0);
    return point;
}

// On so few places, many triangles share corners, touch, or lie in one plane or nearly.
static void the_quick_search_finds_each_clash_and_no_other(void **state)
{
    (void)state;
    enum { POINTS = 9, FACES = 3 };
    uint64_t seed = 1;
    int clashes = 0, trials = 20000;
    for (int trial = 0; trial < trials; trial++) {
        zs_ivec3 points[POINTS];
        zs_triangle triangles[FACES];
        for (int i = 0; i < POINTS; i++)
            points[i] = random_point(&seed, trial % 2 ? 1 : ZS_GRID_LIMIT / 2 - 1);
        bool expected = false;
        for (int i = 0; i < FACES;) {
            zs_face face;
            for (int k = 0; k < 3; k++)
                face.at[k] = (uint32_t)(zs_random_bits(&seed) % POINTS);
            triangles[i] = zs_triangle_of(points, face);
            if (zs_vec3_length(zs_triangle_normal(&triangles[i])) == 0)
                continue;
            for (int k = 0; k < i; k++)
                expected |= zs_triangles_clash(&triangles[k], &triangles[i]);
            i++;
        }
        zs_crowd crowd;
        zs_crowd_begin(&crowd, triangles, FACES - 1);
        zs_crowd_add(&crowd, &triangles[FACES - 1]);
        assert_int_equal(zs_crowd_clashes(&crowd), expected);
        clashes += expected;
    }
    assert_in_range(clashes, trials / 10, trials - trials / 10);
}

static void the_hierarchy_finds_the_faces_whose_boxes_meet_a_span(void **state)
{
    (void)state;
    enum { FACES = 700 };
    static zs_ivec3 points[3 * FACES];
    static zs_face faces[FACES];
    uint64_t seed = 1;
    for (uint32_t i = 0; i < 3 * FACES; i++) {
        points[i] = random_point(&seed, i % 3 ? 100 : 500);
        for (int axis = 0; i % 3 && axis < 3; axis++)
            points[i].at[axis] += points[i - i % 3].at[axis];
        faces[i / 3].at[i % 3] = i % 30 ? i : ZS_NONE;
    }
    for (size_t count = 0; count <= FACES; count += count / 2 + 1) {
        zs_bvh bvh = {0};
        assert_true(zs_bvh_build(&bvh, points, faces, count));
        zs_ivec3 point = random_point(&seed, 300);
        zs_span span = zs_span_widen((zs_span){point, point}, 400);
        int found[FACES] = {0};
        zs_bvh_search search;
        zs_bvh_begin(&bvh, span, &search);
        for (uint32_t face; (face = zs_bvh_next(&search)) != ZS_NONE;)
            found[face]++;
        for (size_t face = 0; face < FACES; face++) {
            zs_span box = zs_span_empty();
            for (size_t k = 0; face < count && face % 10 && k < 3; k++)
                zs_span_add(&box, points[3 * face + k]);
            assert_int_equal(found[face], zs_spans_meet(&box, &span));
        }
        zs_bvh_free(&bvh);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_flaw_is_named_with_its_place),
        cmocka_unit_test(triangles_clash_exactly_where_they_touch),
        cmocka_unit_test(the_quick_search_finds_each_clash_and_no_other),
        cmocka_unit_test(the_hierarchy_finds_the_faces_whose_boxes_meet_a_span),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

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

static const char *flaw_of(const pair *solid, size_t faces, zs_ivec3 *where)
{
    zs_error error;
    zs_flaw flaw;
    zs_inspection mesh = {
        .points = solid->points, .faces = solid->faces, .point_count = 8, .face_count = faces};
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
    const pair apart = tetrahedra((zs_ivec3){{101, 0, 0}});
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_flaw_is_named_with_its_place),
        cmocka_unit_test(triangles_clash_exactly_where_they_touch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "draw/axes.h"
#include "draw/text.h"
#include "support/support.h"

#include <math.h>

enum { SIDE = 100 };
static uint8_t pixels[SIDE][SIDE][4];
static const zs_color white = ZS_RGB(0xffffff);

static zs_sheet black_sheet(void)
{
    memset(pixels, 0, sizeof pixels);
    return zs_sheet_begin(pixels[0][0], SIDE, SIDE);
}

// How many pixels' worth is white, and where its centre is.
static double measure_ink(zs_sheet *sheet, zs_sheet_spot *center)
{
    assert_int_equal(zs_sheet_finish(sheet, NULL), ZS_OK);
    double total = 0, across = 0, down = 0;
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++) {
            double ink = pixels[y][x][0] / 255.;
            total += ink;
            across += ink * (x + 0.5);
            down += ink * (y + 0.5);
        }
    }
    *center = (zs_sheet_spot){across / total, down / total};
    return total;
}

static void shapes_cover_their_area(void **state)
{
    (void)state;
    zs_sheet_spot center;
    zs_sheet sheet = black_sheet();
    zs_sheet_disc(&sheet, (zs_sheet_spot){40.3, 50.8}, 20, white);
    assert_near(measure_ink(&sheet, &center), M_PI * 400, 2);
    assert_near(center.x, 40.3, 0.02);
    assert_near(center.y, 50.8, 0.02);

    sheet = black_sheet();
    zs_sheet_line(&sheet, (zs_sheet_spot){10, 10}, (zs_sheet_spot){70, 90}, 2, 0, white);
    assert_near(measure_ink(&sheet, &center), 200 + M_PI, 2);
}

static void nothing_leaves_the_clip(void **state)
{
    (void)state;
    zs_sheet_spot center;
    zs_sheet sheet = black_sheet();
    sheet.clip = (zs_rect){10, 20, 30, 40};
    zs_sheet_disc(&sheet, (zs_sheet_spot){0, 0}, 1e30, white);
    zs_sheet_line(&sheet, (zs_sheet_spot){-1e30, 5}, (zs_sheet_spot){NAN, 5}, 3, 2, white);
    zs_text_draw(&sheet, (zs_sheet_spot){1e30, 50}, &(zs_text_style){.color = white, .size = 20}, "far");
    zs_text_draw(&sheet, (zs_sheet_spot){-10, 95}, &(zs_text_style){.color = white, .size = 40, .halo = true},
                 "across");
    assert_near(measure_ink(&sheet, &center), 30 * 40, 0);
}

static void text_stands_at_its_anchor(void **state)
{
    (void)state;
    for (int upward = 0; upward < 2; upward++) {
        zs_sheet_spot center;
        zs_sheet sheet = black_sheet();
        zs_text_style style = {.color = white, .size = 20, .anchor = ZS_ANCHOR_MIDDLE, .upward = upward};
        zs_text_draw(&sheet, (zs_sheet_spot){40, 60}, &style, "000");
        assert_true(measure_ink(&sheet, &center) > 100);
        assert_near(center.x, 40, 1);
        assert_near(center.y, 60, 1);
    }
}

static void text_keeps_to_its_room(void **state)
{
    (void)state;
    zs_sheet sheet = black_sheet();
    zs_text_style style = {.size = 10, .font = ZS_FONT_CODE};
    double letter = zs_text_width(&sheet, &style, "a");
    assert_near(zs_text_width(&sheet, &style, "\u2212\u00e9\xff\xe4\xb8z\nmore"), 3 * letter, 1e-6);
    style.room = 10.5 * letter;
    assert_near(zs_text_width(&sheet, &style, "a line of many letters"), 9.5 * letter, letter);
    assert_int_equal(zs_sheet_finish(&sheet, NULL), ZS_OK);
}

// Boxes would all look alike. The first character is one stroke, and the second is three.
static void installed_fonts_fill_in(void **state)
{
    (void)state;
    for (zs_font font = ZS_FONT_PLAIN; font <= ZS_FONT_CODE; font++) {
        zs_text_style style = {.color = white, .size = 30, .font = font};
        double inks[2];
        for (int i = 0; i < 2; i++) {
            zs_sheet sheet = black_sheet();
            assert_near(zs_text_draw(&sheet, (zs_sheet_spot){10, 50}, &style, i ? "三" : "一"), 30, 1);
            assert_true(zs_text_width(&sheet, &style, "\U0010ffff") > 10); // which no font has
            inks[i] = measure_ink(&sheet, &(zs_sheet_spot){0});
        }
        assert_near(inks[1] / inks[0], 2.7, 0.5);
    }
}

static int count_ticks(double low, double high)
{
    zs_sheet sheet = black_sheet();
    zs_axis_draw(&sheet, (zs_rect){5, 0, 90, 10}, &(zs_axis){ZS_EDGE_BOTTOM, low, high, "", 0}, 3);
    assert_int_equal(zs_sheet_finish(&sheet, NULL), ZS_OK);
    int count = 0;
    for (int x = 0; x < SIDE; x++)
        count += pixels[10][x][0] > 0;
    return count;
}

static void long_numbers_get_fewer_ticks(void **state)
{
    (void)state;
    assert_int_equal(count_ticks(0, 700), 8);
    assert_int_equal(count_ticks(1e8, 1e8 + 700), 4);
}

static void steps_are_round(void **state)
{
    (void)state;
    const double cases[][2] = {{0.13, 0.1}, {0.17, 0.2}, {4, 5}, {800, 1000}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_near(zs_round_step(cases[i][0]), cases[i][1], 1e-12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shapes_cover_their_area),   cmocka_unit_test(nothing_leaves_the_clip),
        cmocka_unit_test(text_stands_at_its_anchor), cmocka_unit_test(text_keeps_to_its_room),
        cmocka_unit_test(installed_fonts_fill_in),   cmocka_unit_test(long_numbers_get_fewer_ticks),
        cmocka_unit_test(steps_are_round),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

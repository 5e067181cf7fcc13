#include "mesh/girth.h"

// It is sought at the middle of a chord along each axis in turn.
bool zs_sensor_holds_ball(zs_sensor *sensor, zs_vec3 center, bool inside)
{
    enum { REACH = 31 }; // sixteenths of the tolerance
    double pitch = sensor->mesher->tolerance / 16;
    zs_samples samples;
    for (int axis = 0; axis < 3; axis++) {
        samples.count = 0;
        for (int i = -REACH; i <= REACH; i++) {
            zs_vec3 point = center;
            point.at[axis] += i * pitch;
            zs_samples_add(&samples, point);
        }
        zs_sensor_values(sensor, &samples);
        int low = REACH, high = REACH;
        while (low >= 0 && (samples.value[low] < 0) == inside)
            low--;
        while (high <= 2 * REACH && (samples.value[high] < 0) == inside)
            high++;
        if (low == high || low < 0 || high > 2 * REACH)
            return false;
        center.at[axis] += ((low + high) / 2.0 - REACH) * pitch;
    }
    samples.count = 0;
    for (int i = 0; i < 27; i++) {
        const int way[3] = {i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1};
        zs_samples_add(&samples, zs_vec3_move(center, zs_vec3_normalize(zs_vec3_make(way[0], way[1], way[2])),
                                              7 * pitch));
    }
    zs_sensor_values(sensor, &samples);
    bool holds = true;
    for (size_t i = 0; i < samples.count; i++)
        holds &= (samples.value[i] < 0) == inside;
    return holds;
}

// A square of samples, a quarter of the tolerance apart, with a word for each row.
enum { SIDE = 16, ROW = (1 << SIDE) - 1, ENDS = 1 | 1 << (SIDE - 1) };

// Whether some samples hold a block of three by three that has no way through them to the border.
static bool encloses_block(const uint32_t set[SIDE])
{
    uint32_t open[SIDE] = {[0] = set[0], [SIDE - 1] = set[SIDE - 1]}, grown = 1, blocks = 0;
    while (grown) {
        grown = 0;
        for (int y = 1; y < SIDE - 1; y++) {
            uint32_t reached = (ENDS | open[y] << 1 | open[y] >> 1 | open[y - 1] | open[y + 1]) & set[y];
            grown |= reached & ~open[y];
            open[y] |= reached;
        }
    }
    for (int y = 1; y < SIDE - 1; y++) {
        uint32_t column = set[y - 1] & set[y] & set[y + 1] & ~open[y];
        blocks |= column & column << 1 & column >> 1;
    }
    return blocks;
}

// Whichever way it runs, it crosses the planes of some axis steeply, and shows there as an island.
bool zs_sensor_holds_rod(zs_sensor *sensor, zs_vec3 center)
{
    double tolerance = sensor->mesher->tolerance;
    for (int section = 0; section < 6; section++) {
        const int across = section / 2;
        zs_samples samples;
        samples.count = 0;
        for (int y = 0; y < SIDE; y++)
            for (int x = 0; x < SIDE; x++) {
                zs_vec3 point = center;
                point.at[across] += (section & 1 ? -0.5 : 0.5) * tolerance;
                point.at[(across + 1) % 3] += (x - (SIDE - 1) / 2.0) * tolerance / 4;
                point.at[(across + 2) % 3] += (y - (SIDE - 1) / 2.0) * tolerance / 4;
                zs_samples_add(&samples, point);
            }
        zs_sensor_values(sensor, &samples);
        uint32_t inside[SIDE], outside[SIDE];
        for (size_t y = 0; y < SIDE; y++) {
            inside[y] = zs_below_zero(samples.value + y / 4 * ZS_BATCH) >> y % 4 * SIDE & ROW;
            outside[y] = inside[y] ^ ROW;
        }
        if (encloses_block(inside) || encloses_block(outside))
            return true;
    }
    return false;
}

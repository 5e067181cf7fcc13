// Each walk starts at the result and follows the operand that carries the fault, until none does.
#include "check/blame.h"

#include "base/error.h"

static const double nan_gap = 1e40; // between NaN and a number: more than between any two floats

static const zs_node *node_of(const zs_trace_log *log, const zs_step *step)
{
    return &log->function->nodes[step->node];
}

static int arity_of(const zs_trace_log *log, const zs_step *step)
{
    return zs_ops[node_of(log, step)->op].arity;
}

static const zs_step *operand_of(const zs_trace_log *log, const zs_step *step, int k)
{
    return &log->steps.items[step->arg[k]];
}

// Operations that the compiler adds have no line, and count as part of the one that uses them.
static uint32_t line_of(const zs_trace_log *log, const zs_step *step, uint32_t user)
{
    uint32_t own = arity_of(log, step) > 0 ? log->function->lines[step->node] : 0;
    return own ? own : user;
}

// How far other bits are from the step's in lane 0.
static double gap_to(const zs_trace_log *log, const zs_step *step, uint32_t other)
{
    if (node_of(log, step)->type != ZS_FLOAT)
        return other != step->bits[0];
    double a = zs_bits_float(step->bits[0]), b = zs_bits_float(other);
    if (a == b || (isnan(a) && isnan(b)))
        return 0;
    return fmin(fabs(a - b), nan_gap);
}

// How much the step differs between lane 0 and the others.
static double change_of(const zs_trace_log *log, const zs_step *step, int lanes)
{
    double change = 0;
    for (int lane = 1; lane < lanes; lane++)
        change = hypot(change, gap_to(log, step, step->bits[lane]));
    return change;
}

// The part of that which one operand brings about.
static double effect_of(const zs_trace_log *log, const zs_step *step, int k, int lanes)
{
    double effect = 0;
    for (int lane = 1; lane < lanes; lane++)
        effect = hypot(effect, gap_to(log, step, zs_trace_what_if(log, step, k, lane)));
    return effect;
}

static const zs_step *strongest_operand(const zs_trace_log *log, const zs_step *step)
{
    const zs_step *strongest = NULL;
    double most = 0;
    for (int k = 0; k < arity_of(log, step); k++) {
        // Two operands may have to change together, and then neither has an effect alone.
        double strength = effect_of(log, step, k, 2) + 1e-60 * change_of(log, operand_of(log, step, k), 2);
        if (strength > most) {
            most = strength;
            strongest = operand_of(log, step, k);
        }
    }
    return strongest;
}

static bool takes_steps(const zs_node *node)
{
    return node->type != ZS_FLOAT || node->op == ZS_OP_FLOOR || node->op == ZS_OP_ROUND ||
           node->op == ZS_OP_TRUNC;
}

static bool wraps(const zs_node *node)
{
    return node->op == ZS_OP_FRACT || node->op == ZS_OP_MOD || node->op == ZS_OP_ATAN2;
}

// Whether the step makes a jump out of a small change in `operand`.
static zs_break break_at(const zs_trace_log *log, const zs_step *step, const zs_step *operand)
{
    const zs_node *node = node_of(log, step);
    double change = change_of(log, step, 2), cause = change_of(log, operand, 2);
    if (node_of(log, operand)->type != ZS_FLOAT || cause >= nan_gap)
        return ZS_BREAK_NONE;
    if (node->op == ZS_OP_DIV) {
        const zs_step *divisor = operand_of(log, step, 1);
        bool vanishes = change_of(log, divisor, 2) > 0.05 * fabsf(zs_bits_float(divisor->bits[0]));
        return vanishes ? ZS_BREAK_POLE : ZS_BREAK_NONE;
    }
    bool breaks = takes_steps(node) || change >= nan_gap || (wraps(node) && change > 64 * cause);
    return breaks ? ZS_BREAK_BRANCH : ZS_BREAK_NONE;
}

// The compiler shares a comparison that is written twice, and gives it the first line. That shows as a use on
// its own line that is not the one at fault.
static bool is_borrowed(const zs_trace_log *log, const zs_step *step, const zs_step *user)
{
    const zs_function *function = log->function;
    uint32_t line = function->lines[step->node];
    for (zs_ref i = step->node + 1; user && i < function->count; i++) {
        const zs_node *other = &function->nodes[i];
        bool is_step = other->arg[1] < function->constant_count && other->arg[2] < function->constant_count;
        if (other->op == ZS_OP_SELECT && !is_step && other->arg[0] == step->node &&
            function->lines[i] == line)
            return function->lines[user->node] != line;
    }
    return false;
}

zs_status zs_blame_jump(zs_trace_log *log, const float from[3], const float to[3], zs_culprit *culprit,
                        zs_error *error)
{
    zs_vec3 between[] = {zs_vec3_load(from), zs_vec3_load(to)};
    ZS_TRY(zs_trace_run(log, between, 2, error));
    *culprit = (zs_culprit){.kind = log->result ? ZS_BREAK_NONE : ZS_BREAK_BRANCH};
    double slight = 1000 * zs_vec3_distance(between[0], between[1]);
    uint32_t line = 0;
    for (const zs_step *step = log->result, *user = NULL, *operand; step; user = step, step = operand) {
        if (node_of(log, step)->type != ZS_BOOL || !is_borrowed(log, step, user))
            line = line_of(log, step, line);
        operand = strongest_operand(log, step);
        zs_break kind = operand ? break_at(log, step, operand) : ZS_BREAK_NONE;
        if (kind == ZS_BREAK_NONE)
            continue;
        *culprit = (zs_culprit){line, kind};
        if (change_of(log, operand, 2) <= slight)
            break;
    }
    return ZS_OK;
}

typedef struct incline {
    const zs_trace_log *log;
    double steep; // a change over the lanes beyond this is a slope above 1
    const zs_step *found;
    double effect;
} incline;

static bool is_square(const zs_trace_log *log, const zs_step *step, int k)
{
    zs_op op = node_of(log, step)->op;
    return op == ZS_OP_SQUARE || (op == ZS_OP_SQUARE_ADD && k == 0) ||
           ((op == ZS_OP_MUL || op == ZS_OP_FMA) && k < 2 && step->arg[0] == step->arg[1]);
}

// Finds the steep operand with the most effect. A squared length has no slope to speak of, so under a square
// root the operands are the components that were squared.
static void find_steep_operand(incline *walk, const zs_step *step, bool squared, int depth)
{
    const zs_trace_log *log = walk->log;
    double total = change_of(log, step, ZS_TRACE_LANES);
    for (int k = 0; k < arity_of(log, step); k++) {
        const zs_step *operand = operand_of(log, step, k);
        // Where the operands of a min or a max tie, neither has an effect alone.
        bool passed_on = !squared && operand->bits[0] == step->bits[0] && operand->bits[1] == step->bits[1];
        double effect = passed_on ? total : effect_of(log, step, k, ZS_TRACE_LANES);
        if (!(effect > total / 16) || node_of(log, operand)->type != ZS_FLOAT)
            continue;
        if (squared ? !is_square(log, step, k) : node_of(log, step)->op == ZS_OP_SQRT) {
            if (depth > 0)
                find_steep_operand(walk, operand, true, depth - 1);
        } else if (change_of(log, operand, ZS_TRACE_LANES) > walk->steep && effect > walk->effect) {
            walk->found = operand;
            walk->effect = effect;
        }
    }
}

// Where no component of a length is steep, they lean towards each other. The last operation that mixes two
// coordinates into the largest of them is the likeliest cause.
static const zs_step *find_shear(const zs_trace_log *log, const zs_step *step)
{
    bool squared = node_of(log, step)->op == ZS_OP_SQRT;
    if (!squared)
        return NULL;
    for (step = operand_of(log, step, 0); step && arity_of(log, step) > 0;) {
        const zs_step *strongest = NULL;
        double most = 0;
        int varying = 0, chosen = 0;
        for (int k = 0; k < arity_of(log, step); k++) {
            double effect = effect_of(log, step, k, ZS_TRACE_LANES);
            varying += effect > 0;
            if (effect > most) {
                most = effect;
                chosen = k;
                strongest = operand_of(log, step, k);
            }
        }
        if (!squared && varying > 1)
            return step;
        squared &= !is_square(log, step, chosen);
        step = strongest;
    }
    return NULL;
}

zs_status zs_blame_slope(zs_trace_log *log, zs_vec3 point, double length, uint32_t *line, zs_error *error)
{
    zs_vec3 points[ZS_TRACE_LANES] = {point, point, point, point};
    for (int axis = 0; axis < 3; axis++)
        points[1 + axis].at[axis] += length;
    ZS_TRY(zs_trace_run(log, points, ZS_TRACE_LANES, error));
    *line = 0;
    for (const zs_step *step = log->result; step;) {
        *line = line_of(log, step, *line);
        double excess = change_of(log, log->result, ZS_TRACE_LANES) / length - 1;
        incline walk = {log, .steep = length * (1 + fmin(fmax(excess / 4, 0.002), 0.05))};
        find_steep_operand(&walk, step, false, 12);
        const zs_step *shear = walk.found ? NULL : find_shear(log, step);
        if (shear)
            *line = line_of(log, shear, *line);
        step = walk.found;
    }
    return ZS_OK;
}

static const zs_step *undefined_operand(const zs_trace_log *log, const zs_step *step)
{
    const zs_step *found = NULL;
    for (int k = 0; k < arity_of(log, step); k++) {
        const zs_step *operand = operand_of(log, step, k);
        if (node_of(log, step)->op == ZS_OP_SELECT && k != (operand_of(log, step, 0)->bits[0] ? 1 : 2))
            continue;
        if (node_of(log, operand)->type != ZS_FLOAT || isfinite(zs_bits_float(operand->bits[0])))
            continue;
        if (!found || isnan(zs_bits_float(operand->bits[0])) == isnan(zs_bits_float(step->bits[0])))
            found = operand;
    }
    return found;
}

zs_status zs_blame_undefined(zs_trace_log *log, zs_vec3 point, uint32_t *line, zs_error *error)
{
    ZS_TRY(zs_trace_run(log, &point, 1, error));
    *line = 0;
    for (const zs_step *step = log->result; step; step = undefined_operand(log, step))
        *line = line_of(log, step, *line);
    return ZS_OK;
}

bool zs_function_is_continuous(const zs_function *function)
{
    for (uint32_t i = function->constant_count; i < function->count; i++) {
        const zs_node *node = &function->nodes[i];
        bool divides = node->op == ZS_OP_DIV && node->arg[1] >= function->constant_count;
        // MIN and MAX drop a NaN, and so jump where one begins.
        bool leaves_domain =
            (node->op == ZS_OP_SQRT || node->op == ZS_OP_LOG2) && !(node->flags & ZS_NODE_NEVER_NAN);
        if (takes_steps(node) || wraps(node) || divides || leaves_domain)
            return false;
    }
    return true;
}

// Probes across the boundary of every branch. Each branch has a margin, which is zero on its boundary, and
// Newton's steps on the margin find that however small a region it encloses.
#include "check/search.h"
#include "graph/transform.h"

enum {
    CHUNK = 512,
    // A walker goes on from one boundary to the next branch's, and so meets the corners of nested conditions.
    LEGS = 4,
};

static zs_ref off_whole(zs_graph *graph, zs_ref number)
{
    return ZS_OP2(graph, SUB, number, ZS_OP1(graph, ROUND, number));
}

// A constant where the operation has no boundary.
static zs_ref margin_of(zs_graph *graph, zs_op op, zs_ref a, zs_ref b)
{
    if (op == ZS_OP_LT || op == ZS_OP_LE || op == ZS_OP_EQ || op == ZS_OP_MIN || op == ZS_OP_MAX ||
        op == ZS_OP_LESSER || op == ZS_OP_GREATER)
        return ZS_OP2(graph, SUB, a, b);
    if (op == ZS_OP_ABS || op == ZS_OP_SQRT || op == ZS_OP_LOG2 || op == ZS_OP_ATAN2)
        return a;
    if (op == ZS_OP_DIV)
        return b;
    if (op == ZS_OP_FLOOR || op == ZS_OP_TRUNC || op == ZS_OP_FRACT || op == ZS_OP_TO_INT ||
        op == ZS_OP_TO_UINT)
        return off_whole(graph, a);
    if (op == ZS_OP_ROUND)
        return off_whole(graph, ZS_OP2(graph, ADD, a, zs_graph_float(graph, 0.5f)));
    if (op == ZS_OP_MOD)
        return off_whole(graph, ZS_OP2(graph, DIV, a, b));
    return zs_graph_float(graph, 0);
}

// Returns their number. Branches within loops are left to the intervals.
static size_t list_margins(zs_graph *graph, const zs_function *function, zs_ref *copies, zs_ref *margins)
{
    zs_graph_call_mapped(graph, function, NULL, copies);
    size_t count = 0;
    int depth = 0;
    for (uint32_t i = 0; i < function->count; i++) {
        const zs_node *node = &function->nodes[i];
        depth += (node->op == ZS_OP_LOOP) - (node->op == ZS_OP_REPEAT);
        if (depth > 0 || zs_ops[node->op].arity == 0)
            continue;
        margins[count] = margin_of(graph, node->op, copies[node->arg[0]], copies[node->arg[1]]);
        count += !zs_graph_is_constant(graph, margins[count]);
    }
    return count;
}

typedef struct crowd {
    zs_search *search;
    zs_program *gradient;
    zs_walker *walkers;
    size_t count, branches;
} crowd;

static size_t branch_for(const crowd *all, size_t walker, size_t leg)
{
    return (walker * (all->branches / all->count + 1) + leg) % all->branches;
}

// The margin of the branch that the fourth input numbers, among those that some walker follows.
// It uses up `margins`.
static zs_ref select_margin(const crowd *all, zs_graph *graph, zs_ref *margins)
{
    zs_ref none = zs_graph_float(graph, 0), chosen = none, tag = zs_graph_input(graph, 3);
    for (size_t i = 0; i < all->count * LEGS; i++) {
        size_t branch = branch_for(all, i / LEGS, i % LEGS);
        if (margins[branch] != none)
            chosen = ZS_OP3(graph, SELECT, ZS_OP2(graph, EQ, tag, zs_graph_float(graph, (float)branch)),
                            margins[branch], chosen);
        margins[branch] = none;
    }
    return chosen;
}

// Also counts the branches and the walkers.
static zs_status make_margins(crowd *all, zs_program **program, zs_error *error)
{
    const zs_function *function = zs_program_function(all->search->program);
    zs_ref *refs = calloc(function->count, 2 * sizeof *refs), chosen = 0;
    zs_graph *graph = refs ? zs_graph_create() : NULL;
    if (graph) {
        zs_ref *margins = refs + function->count;
        all->branches = list_margins(graph, function, refs, margins);
        all->count = zs_search_quota(all->search, ZS_MIN(all->branches * 256, 8192));
        if (all->branches > 0)
            chosen = select_margin(all, graph, margins);
    }
    free(refs);
    return zs_program_from_graph(graph, &chosen, 1, NULL, program, error);
}

static zs_status settle_chunk(void *user, size_t index, int thread, zs_worker *worker, zs_error *error)
{
    (void)thread;
    const crowd *all = user;
    return zs_settle(all->gradient, worker, all->search->precision / 2, all->walkers + index * CHUNK,
                     ZS_MIN(all->count - index * CHUNK, (size_t)CHUNK), error);
}

// Moves the walker off the boundary, to either side.
static bool probe_boundary(zs_search *search, zs_walker *walker)
{
    zs_vec3 at = walker->at, normal = zs_vec3_normalize(walker->gradient);
    if (!(zs_vec3_length(normal) > 0.5))
        normal = zs_random_direction(&search->random, search->scope.flat);
    uint64_t coins = zs_random_bits(&search->random);
    double gap = (coins & 1 ? 2 : -2) * search->precision;
    walker->at = zs_vec3_move(at, normal, gap);

    zs_vec3 slack = zs_vec3_make(search->precision, search->precision, search->precision);
    zs_vec3 upon = coins & 2 ? at : zs_roundest_point(zs_vec3_sub(at, slack), zs_vec3_add(at, slack));
    zs_vec3 nearby = zs_vec3_add(at, zs_search_offset(search, search->scope.tolerance, search->span / 64));
    return zs_search_add(search, walker->at, zs_vec3_move(at, normal, -gap)) &&
           (coins & 4 || zs_search_add(search, nearby, upon));
}

static zs_status walk(crowd *all, zs_error *error)
{
    zs_search *search = all->search;
    for (size_t leg = 0; leg < LEGS; leg++) {
        for (size_t i = 0; i < all->count; i++) {
            zs_walker *walker = &all->walkers[i];
            const zs_box *home = i / all->branches % 2 ? &search->scope.region : &search->bounds;
            *walker = (zs_walker){
                .at = walker->landed ? walker->at : zs_search_point_in(search, home),
                .reach = search->span / 2,
                .tag = (float)branch_for(all, i, leg),
            };
        }
        ZS_TRY(zs_context_run(search->context, "following branches", (all->count + CHUNK - 1) / CHUNK,
                              settle_chunk, all, error));
        for (size_t i = 0; i < all->count; i++) {
            zs_walker *walker = &all->walkers[i];
            walker->landed &= zs_vec3_distance(walker->at, zs_search_clamp(search, walker->at)) == 0;
            if (walker->landed && !probe_boundary(search, walker))
                return zs_fail_memory(error);
        }
    }
    return ZS_OK;
}

zs_status zs_probe_branches(zs_search *search, zs_error *error)
{
    zs_program *margins;
    crowd all = {.search = search};
    ZS_TRY(make_margins(&all, &margins, error));
    zs_status status = ZS_OK;
    if (all.branches > 0) {
        all.walkers = calloc(all.count, sizeof *all.walkers);
        status = all.walkers ? zs_program_gradient(margins, &all.gradient, error) : zs_fail_memory(error);
        if (status == ZS_OK)
            status = walk(&all, error);
    }
    search->scope.branches = ZS_MIN(all.branches, all.count * LEGS);
    free(all.walkers);
    zs_program_release(margins);
    return status;
}

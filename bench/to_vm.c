// Prints a field in Fidget's text format, so that both engines run the same expression:
//
//     bench_to_vm FILE
//
// The solid is scaled into the cube from -1 to 1. A field with loops, tables or integers is refused.
#include "base/memory.h"
#include "base/vector.h"
#include "field/field.h"

// One line each, split by semicolons; the last is the result. $a, $b and $c are the operands, and $1 and $2
// the first lines' results. A bool is 0 or 1.
static const char *const recipes[] = {
    [ZS_OP_NEG] = "neg $a",
    [ZS_OP_ABS] = "abs $a",
    [ZS_OP_SQUARE] = "square $a",
    [ZS_OP_SQRT] = "sqrt $a",
    [ZS_OP_FLOOR] = "floor $a",
    [ZS_OP_ROUND] = "round $a",
    [ZS_OP_ADD] = "add $a $b",
    [ZS_OP_SUB] = "sub $a $b",
    [ZS_OP_MUL] = "mul $a $b",
    [ZS_OP_DIV] = "div $a $b",
    [ZS_OP_FMA] = "mul $a $b;add $1 $c",
    [ZS_OP_SQUARE_ADD] = "square $a;add $1 $b",
    [ZS_OP_LT] = "compare $b $a;max $1 zero",
    [ZS_OP_LE] = "compare $a $b;max $1 zero;not $2",
    [ZS_OP_EQ] = "compare $a $b;not $1",
    [ZS_OP_NOT] = "not $a",
    [ZS_OP_AND] = "and $a $b",
    [ZS_OP_OR] = "or $a $b",
    [ZS_OP_SELECT] = "and $a $b;not $a;and $2 $c;or $1 $3",
    [ZS_OP_MIN] = "min $a $b",
    [ZS_OP_MAX] = "max $a $b",
    [ZS_OP_FRACT] = "floor $a;sub $a $1",
    [ZS_OP_MOD] = "mod $a $b",
    [ZS_OP_MIX] = "sub one $c;mul $a $1;mul $b $c;add $2 $3",
    [ZS_OP_CONFINE] = "max $a $a",
    [ZS_OP_SIN] = "sin $a",
    [ZS_OP_COS] = "cos $a",
    [ZS_OP_EXP2] = "mul $a ln2;exp $1",
    [ZS_OP_LOG2] = "ln $a;div $1 ln2",
    [ZS_OP_ATAN2] = "atan2 $a $b",
};

static void print_recipe(const char *recipe, zs_ref ref, const zs_node *node)
{
    for (int line = 1; *recipe; line++, recipe += *recipe == ';') {
        printf(strchr(recipe, ';') ? "n%u_%d " : "n%u ", ref, line);
        for (; *recipe && *recipe != ';'; recipe++)
            if (*recipe != '$')
                putchar(*recipe);
            else if (*++recipe >= 'a')
                printf("n%u", node->arg[*recipe - 'a']);
            else
                printf("n%u_%c", ref, *recipe);
        putchar('\n');
    }
}

static bool print_function(const zs_function *function, const zs_box *bounds)
{
    zs_vec3 center = zs_box_center(bounds), size = zs_box_size(bounds);
    printf("zero const 0\none const 1\nln2 const %.9g\nscale const %.9g\n", M_LN2,
           fmax(size.x, fmax(size.y, size.z)) / 2);
    for (zs_ref ref = 0; ref < function->count; ref++) {
        const zs_node *node = &function->nodes[ref];
        if (node->op == ZS_OP_CONST) {
            printf("n%u const %.9g\n", ref,
                   node->type == ZS_FLOAT ? (double)zs_bits_float(node->arg[0]) : node->arg[0] != 0);
        } else if (node->op == ZS_OP_INPUT) {
            char recipe[64];
            snprintf(recipe, sizeof recipe, "var-%c;const %.9g;mul $1 scale;add $3 $2", "xyz"[node->arg[0]],
                     center.at[node->arg[0]]);
            print_recipe(recipe, ref, node);
        } else if (node->op < ZS_COUNT(recipes) && recipes[node->op] && node->type != ZS_INT) {
            print_recipe(recipes[node->op], ref, node);
        } else {
            fprintf(stderr, "the format has no %s\n", zs_ops[node->op].name);
            return false;
        }
    }
    return function->outputs[0] == function->count - 1;
}

int main(int count, char **words)
{
    zs_error error = {"usage: bench_to_vm FILE"};
    zs_context *context = NULL;
    zs_field *field = NULL;
    zs_extent extent;
    bool loaded = count == 2 && zs_context_create(NULL, &context, &error) == ZS_OK &&
                  zs_field_load(context, words[1], NULL, &field, &error) == ZS_OK &&
                  zs_field_extent(field, &extent, &error) == ZS_OK;
    if (!loaded)
        fprintf(stderr, "%s\n", error.message);
    bool printed = loaded && print_function(zs_program_function(field->value.program), &extent.bounds);
    zs_field_destroy(field);
    zs_context_destroy(context);
    return printed ? 0 : 2;
}

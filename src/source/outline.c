// As much of GLSL's grammar as rewriting needs: where declarations stand, and what they name.
#include "source/uniforms.h"
#include "source/unit.h"

static const struct {
    uint32_t flags;
    const char *words;
} vocabulary[] = {
    {ZS_WORD_QUALIFIER, "const uniform in out inout flat smooth centroid invariant varying"},
    {ZS_WORD_PRECISION, "lowp mediump highp"},
    {ZS_WORD_STATEMENT, "return else do case struct"},
    {ZS_WORD_LATER_KEYWORD,
     "active cast class common coherent double enum external filter fixed half inline input interface "
     "long namespace noperspective output packed partition patch precise public readonly resource restrict "
     "sample sampler samplerShadow short static subpassInput subroutine superp template texture1D "
     "texture2D texture2DArray texture3D textureBuffer textureCube this union using volatile writeonly"},
    {ZS_WORD_LATER_FUNCTION,
     "barrier bitCount bitfieldExtract bitfieldInsert bitfieldReverse findLSB findMSB fma frexp imageLoad "
     "imageSize imageStore ldexp max3 mid3 min3 noise1 noise2 noise3 noise4 packSnorm4x8 packUnorm4x8 "
     "shadow1D shadow2D texture2DLod textureGather textureQueryLod umulExtended unpackSnorm4x8 "
     "unpackUnorm4x8"},
    {ZS_WORD_UNFOLDED,
     "acosh asinh atanh cosh determinant floatBitsToInt floatBitsToUint intBitsToFloat inverse "
     "matrixCompMult packHalf2x16 packSnorm2x16 packUnorm2x16 sinh tanh transpose uintBitsToFloat "
     "unpackHalf2x16 unpackSnorm2x16 unpackUnorm2x16"},
    // glslang gives the second to variables of its own. The last two would declare memory that nothing binds.
    {ZS_WORD_RENAMED, "main indexable buffer shared"},
    {ZS_WORD_SHADERTOY, "iChannel0 iChannel1 iChannel2 iChannel3 iChannelResolution"},
};

static void flag_words(zs_unit *unit, const char *words, uint32_t flags)
{
    for (size_t length; *words; words += length + (words[length] == ' ')) {
        length = strcspn(words, " ");
        zs_word *word = zs_unit_word(unit, words, length);
        if (word)
            word->flags |= flags;
    }
}

const zs_token *zs_skip(const zs_token *token)
{
    int depth = 0;
    do {
        if (token->kind == ZS_TOKEN_END)
            break;
        depth += zs_is_any(token, "([{") - zs_is_any(token, ")]}");
        token++;
    } while (depth > 0);
    return token;
}

const zs_token *zs_skip_sizes(const zs_token *token)
{
    do
        token = zs_skip(token);
    while (zs_is(token, "["));
    return token;
}

const zs_token *zs_skip_qualifiers(const zs_token *token)
{
    while (token->word->flags & ZS_WORD_QUALIFIER)
        token++;
    return token;
}

bool zs_has_qualifier(const zs_token *token, const char *qualifier)
{
    while (token->word->flags & ZS_WORD_QUALIFIER && !zs_is(token, qualifier))
        token++;
    return zs_is(token, qualifier);
}

const zs_token *zs_first_declarator(const zs_token *token)
{
    token = zs_skip_qualifiers(token);
    if (zs_is(token, "struct"))
        token += 1 + zs_is_plain_name(token + 1);
    else if (!zs_is_plain_name(token))
        return NULL;
    token = zs_skip_sizes(token);
    return zs_is_plain_name(token) && zs_is_any(token + 1, "=,;[") ? token : NULL;
}

const zs_token *zs_declarator_end(const zs_token *name)
{
    while (name->kind != ZS_TOKEN_END && !zs_is_any(name, ",;)]}"))
        name = zs_skip(name);
    return name;
}

const zs_token *zs_next_declarator(const zs_token *name)
{
    const zs_token *end = zs_declarator_end(name);
    return zs_is(end, ",") && end[1].kind == ZS_TOKEN_NAME ? end + 1 : NULL;
}

// Everything is of the highest precision, and nothing is bound where the source says.
static void drop_precisions_and_layouts(zs_tokens *tokens)
{
    const zs_token *token = tokens->items;
    for (tokens->count = 0; token->kind != ZS_TOKEN_END;) {
        if (zs_is(token, "precision"))
            token = zs_declarator_end(token);
        else if (zs_is(token, "layout") && zs_is(token + 1, "("))
            token = zs_skip(token + 1);
        else if (token->word->flags & ZS_WORD_PRECISION)
            token++;
        else
            tokens->items[tokens->count++] = *token++;
    }
    tokens->items[tokens->count] = *token;
}

static zs_item read_item(const zs_token *first)
{
    zs_item item = {.first = first, .uniform = zs_has_qualifier(first, "uniform")};
    const zs_token *token = zs_skip_qualifiers(first);
    for (bool assigns = false; token->kind != ZS_TOKEN_END && !zs_is(token, ";") && !item.body;
         token = zs_skip(token)) {
        assigns |= zs_is(token, "=");
        if (!assigns && !item.name && token->kind == ZS_TOKEN_NAME && zs_is(token + 1, "("))
            item.name = token;
        if (item.name && zs_is(token, "{"))
            item.body = token;
    }
    item.end = item.body ? token : zs_skip(token);
    return item;
}

// `flag` says whose names the item declares.
static void add_item(zs_unit *unit, zs_item item, zs_items *items, uint32_t flag)
{
    const zs_token *type = zs_skip_qualifiers(item.first);
    if (zs_is(type, ";"))
        return;
    for (const zs_token *part = item.first; zs_is(item.first, "const") && !item.name && part < item.end;
         part++)
        item.unfolded |= part->word->flags & ZS_WORD_UNFOLDED && !zs_is(part + 1, "=");
    if (!ZS_PUSH(*items, item))
        zs_unit_out_of_memory(unit);
    if (item.name)
        item.name->word->flags |= flag;
    else if (zs_is(type, "struct") && type[1].kind == ZS_TOKEN_NAME)
        type[1].word->flags |= flag;
    // A sampler becomes a macro, which must not catch a built-in name such as `texture`.
    flag |= (item.unfolded ? ZS_WORD_UNFOLDED : 0) | (zs_is_sampler_type(type) ? ZS_WORD_RENAMED : 0);
    for (const zs_token *name = zs_first_declarator(type); name; name = zs_next_declarator(name))
        name->word->flags = (name->word->flags & ~(uint32_t)ZS_WORD_UNFOLDED) | flag;
}

static void split(zs_unit *unit, const zs_tokens *tokens, zs_items *items, uint32_t flag)
{
    for (const zs_token *token = tokens->items; unit->status == ZS_OK && token->kind != ZS_TOKEN_END;) {
        zs_item item = read_item(token), member;
        const zs_token *type = zs_skip_qualifiers(token);
        if (item.uniform && zs_is_plain_name(type) && zs_is(type + 1, "{") && zs_is(zs_skip(type + 1), ";")) {
            for (token = type + 2; token < item.end - 2; token = member.end) {
                member = read_item(token);
                member.uniform = true;
                add_item(unit, member, items, flag);
            }
        } else {
            add_item(unit, item, items, flag);
        }
        token = item.end;
    }
}

void zs_items_reach(zs_items *items)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = items->count; i-- > 0;) {
            zs_item *item = &items->items[i];
            if (item->reached || (item->name && !(item->name->word->flags & ZS_WORD_REACHED)))
                continue;
            item->reached = changed = true;
            for (const zs_token *token = item->first; token < item->end; token++)
                token->word->flags |= ZS_WORD_REACHED;
        }
    }
}

static void reach_library_calls(const zs_tokens *tokens)
{
    for (size_t i = 0; i < tokens->count; i++)
        if (zs_calls_library(&tokens->items[i]))
            tokens->items[i].word->flags |= ZS_WORD_REACHED;
}

static void read_library(zs_unit *unit)
{
    const zs_file *file;
    unit->status = zs_files_library(unit->files, &file, unit->error);
    if (unit->status != ZS_OK)
        return;
    zs_unit_scan(unit, file->text, file->first_line, &unit->library);
    split(unit, &unit->library, &unit->library_items, ZS_WORD_LIBRARY);
    if (unit->status != ZS_OK)
        return;
    if (unit->includes_library)
        reach_library_calls(&unit->tokens);
    reach_library_calls(&unit->expression);
    zs_items_reach(&unit->library_items);
}

// What stands around the user's code has names such as zs_time, ZS_TABLE and zsL_sdBox.
static bool is_like_our_names(const char *name)
{
    return !strncasecmp(name, "zs", 2) && name[2] && (name[2] == '_' || name[3] == '_');
}

// The keywords of later versions are followed by a type, a name or a constructor's bracket.
static bool needs_renaming(const zs_token *token, const zs_token *before)
{
    uint32_t flags = token->word->flags;
    if (is_like_our_names(token->word->text) ||
        (flags & (ZS_WORD_LATER_KEYWORD | ZS_WORD_LATER_FUNCTION | ZS_WORD_SHADERTOY) &&
         flags & ZS_WORD_DECLARED))
        return true;
    return flags & ZS_WORD_LATER_KEYWORD && token[1].kind != ZS_TOKEN_NAME &&
           (!zs_is(token + 1, "(") || zs_is_plain_name(before));
}

static void rename_own_names(const zs_tokens *tokens)
{
    for (size_t i = 0; i < tokens->count; i++) {
        const zs_token *token = &tokens->items[i];
        if (needs_renaming(token, i ? token - 1 : token + tokens->count))
            token->word->flags |= ZS_WORD_RENAMED;
    }
}

void zs_unit_outline(zs_unit *unit, const zs_file *expression)
{
    for (size_t i = 0; i < ZS_COUNT(vocabulary); i++)
        flag_words(unit, vocabulary[i].words, vocabulary[i].flags);
    for (size_t i = 0; i < ZS_COUNT(zs_shadertoy_uniforms); i++)
        flag_words(unit, zs_shadertoy_uniforms[i].name, ZS_WORD_SHADERTOY);
    zs_tokens_finish(unit, &unit->tokens);
    if (expression) {
        zs_tokens raw = {0};
        zs_unit_scan(unit, expression->text, expression->first_line, &raw);
        if (unit->status == ZS_OK)
            zs_macros_expand(unit, raw.items, raw.items + raw.count, &unit->expression);
        zs_tokens_finish(unit, &unit->expression);
        free(raw.items);
    }
    if (unit->status != ZS_OK)
        return;
    drop_precisions_and_layouts(&unit->tokens);
    if (expression)
        drop_precisions_and_layouts(&unit->expression);
    split(unit, &unit->tokens, &unit->items, ZS_WORD_DECLARED);
    if (unit->status != ZS_OK)
        return;
    rename_own_names(&unit->tokens);
    rename_own_names(&unit->expression);
    zs_unit_check(unit);
    if (unit->status == ZS_OK && (expression || unit->includes_library))
        read_library(unit);
}

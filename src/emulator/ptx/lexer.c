#include "lexer.h"

#include "../instructions/formats.h"

#include <ctype.h>
#include <stdlib.h>

static bool is_name_character(char c)
{
    return isalnum((uint8_t)c) || c == '_' || c == '$';
}

static const char *after_blanks(const char *at)
{
    for (;;) {
        if (*at && (unsigned char)*at <= ' ') {
            at++;
        } else if (at[0] == '/' && at[1] == '/') {
            at += strcspn(at, "\n");
        } else if (at[0] == '/' && at[1] == '*') {
            const char *end = strstr(at + 2, "*/");
            at = end ? end + 2 : at + strlen(at);
        } else {
            return at;
        }
    }
}

static const char *after_number(const char *at)
{
    bool decimal = at[0] != '0' || !is_name_character(at[1]) || (at[1] | 32) == 'e';
    while (is_name_character(*at) || *at == '.' ||
           (decimal && (*at == '+' || *at == '-') && (at[-1] | 32) == 'e'))
        at++;
    return at;
}

static const char *after_string(const char *at)
{
    for (at++; *at && *at != '"'; at++)
        if (*at == '\\' && at[1])
            at++;
    return *at ? at + 1 : at;
}

Lexer lexer_at(const char *text)
{
    const char *start = after_blanks(text), *end = start + 1;
    TokenKind kind = TOKEN_PUNCTUATION;
    if (!*start) {
        kind = TOKEN_END;
        end = start;
    } else if (isdigit((uint8_t)*start)) {
        kind = TOKEN_NUMBER;
        end = after_number(start);
    } else if (*start == '"') {
        kind = TOKEN_STRING;
        end = after_string(start);
    } else if (*start == '.') {
        kind = TOKEN_DOTTED;
        start++;
        while (is_name_character(*end) || (end[0] == ':' && end[1] == ':'))
            end += *end == ':' ? 2 : 1;
    } else if (*start == '%' || is_name_character(*start)) {
        kind = TOKEN_NAME;
        while (is_name_character(*end))
            end++;
    }
    return (Lexer){kind, {start, (size_t)(end - start)}, end};
}

Text lexer_next(Lexer *lexer)
{
    Text text = lexer->text;
    if (lexer->kind == TOKEN_END)
        lexer_fail(lexer, "more text");
    *lexer = lexer_at(lexer->rest);
    return text;
}

void lexer_fail(const Lexer *lexer, const char *wanted)
{
    const char *at = lexer->text.start - (lexer->kind == TOKEN_DOTTED);
    size_t length = strcspn(at, "\n");
    stop_uncovered("this form of PTX is not covered: expected %s at \"%.*s\"", wanted,
                   length < 120 ? (int)length : 120, at);
}

bool lexer_at_mark(const Lexer *lexer, char mark)
{
    return lexer->kind == TOKEN_PUNCTUATION && *lexer->text.start == mark;
}

bool lexer_accept(Lexer *lexer, char mark)
{
    if (!lexer_at_mark(lexer, mark))
        return false;
    lexer_next(lexer);
    return true;
}

void lexer_expect(Lexer *lexer, char mark)
{
    if (!lexer_accept(lexer, mark))
        lexer_fail(lexer, (const char[]){'\'', mark, '\'', 0});
}

Text lexer_name(Lexer *lexer)
{
    if (lexer->kind != TOKEN_NAME)
        lexer_fail(lexer, "a name");
    return lexer_next(lexer);
}

Literal lexer_literal(Lexer *lexer)
{
    bool negative = lexer_accept(lexer, '-');
    if (lexer->kind != TOKEN_NUMBER)
        lexer_fail(lexer, "a number");
    const char *text = lexer->text.start;
    char *end, prefix = text[0] == '0' ? (char)(text[1] | 32) : 0;
    Literal literal = {0};
    if (prefix == 'f' || prefix == 'd') {
        literal = (Literal){strtoull(text + 2, &end, 16), prefix == 'f' ? 32 : 64};
    } else {
        literal.bits = prefix == 'b' ? strtoull(text + 2, &end, 2) : strtoull(text, &end, 0);
        if (*end == '.' || (*end | 32) == 'e')
            literal = (Literal){bits_of_f64(strtod(text, &end)), 64};
    }
    if (end + (*end == 'U') != lexer->rest)
        lexer_fail(lexer, "a number");
    lexer_next(lexer);
    if (negative && literal.float_bits)
        literal.bits ^= UINT64_C(1) << (literal.float_bits - 1);
    else if (negative)
        literal.bits = -literal.bits;
    return literal;
}

uint64_t lexer_offset(Lexer *lexer)
{
    uint64_t offset = 0;
    while (lexer_accept(lexer, '+') || lexer_at_mark(lexer, '-'))
        offset += lexer_literal(lexer).bits;
    return offset;
}

void lexer_skip_line(Lexer *lexer)
{
    *lexer = lexer_at(lexer->text.start + strcspn(lexer->text.start, "\n"));
}

void lexer_skip_past(Lexer *lexer, char mark)
{
    while (!lexer_accept(lexer, mark))
        lexer_next(lexer);
}

void lexer_skip_block(Lexer *lexer)
{
    const char *at = lexer->text.start;
    int depth = 0;
    do {
        at += strcspn(at, "{}\"/");
        if (!*at)
            lexer_fail(lexer, "a closing brace for the block");
        depth += (*at == '{') - (*at == '}');
        const char *next = *at == '"' ? after_string(at) : after_blanks(at);
        at = next > at ? next : at + 1;
    } while (depth);
    *lexer = lexer_at(at);
}

uint64_t literal_as(Literal literal, const Type *type)
{
    if (type->kind == KIND_PREDICATE)
        return literal.bits != 0;
    if (literal.float_bits == 64 && type->bits == 32)
        return bits_of_f32((float)f64_of(literal.bits));
    if (literal.float_bits == 32 && type->kind == KIND_FLOAT && type->bits == 64)
        return bits_of_f64(f32_of(literal.bits));
    return literal.bits;
}

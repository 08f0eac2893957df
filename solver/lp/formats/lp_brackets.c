#include "solver/lp/formats/lp_reader.h"

#include "core/base/error.h"

static cantle_status unexpected(const lp_lexer *lexer, const char *expected)
{
    if (lexer->token.kind == TOKEN_END)
        return TEXT_FAIL(lexer->draft->text, "the file ends among quadratic terms; it may be cut short");
    return TEXT_FAIL(lexer->draft->text, "expected %s, not '%.*s'", expected, SHOWN(lexer->token.text));
}

static cantle_status take_column(lp_lexer *lexer, lp_doubts *doubts, int32_t *col)
{
    if (lexer->token.kind != TOKEN_NAME)
        return unexpected(lexer, "a column of a quadratic term");
    int32_t known = lexer->draft->cols.count;
    TRY(draft_column(lexer->draft, key_of(lexer->token.text), col));
    if (*col >= known)
        TRY(lp_check_new_column(doubts, lexer->draft, lexer->token.text, true, lexer->draft->rows.count));
    return lp_advance(lexer);
}

static cantle_status take_coefficient(lp_lexer *lexer, double *value)
{
    const lp_token *token = &lexer->token;
    while (token->kind == TOKEN_SIGN) {
        *value *= token->value;
        TRY(lp_advance(lexer));
    }
    if (token->kind != TOKEN_NUMBER)
        return CANTLE_OK;
    if (token->exponent == EXPONENT_D_IN_WORD)
        return unexpected(lexer, "a number whose exponent has an E, or a space before the column");
    *value *= token->value;
    TRY(lp_advance(lexer));
    return token->kind == TOKEN_TIMES ? lp_advance(lexer) : CANTLE_OK;
}

static cantle_status take_two(lp_lexer *lexer, const char *expected)
{
    TRY(lp_advance(lexer));
    return lexer->token.kind == TOKEN_NUMBER && lexer->token.value == 2 ? lp_advance(lexer)
                                                                        : unexpected(lexer, expected);
}

/* As a term of x'Qx, which has each entry off the diagonal twice. */
static cantle_status read_term(lp_lexer *lexer, lp_doubts *doubts, double value, quadratic_draft *terms)
{
    int32_t first = 0, second = 0;
    TRY(take_coefficient(lexer, &value));
    TRY(take_column(lexer, doubts, &first));
    if (lexer->token.kind == TOKEN_POWER) {
        second = first;
        TRY(take_two(lexer, "the power 2"));
    } else if (lexer->token.kind == TOKEN_TIMES) {
        TRY(lp_advance(lexer));
        TRY(take_column(lexer, doubts, &second));
    } else {
        return unexpected(lexer, "^ or * (every term in brackets is quadratic)");
    }
    return quadratic_add(terms, lexer->draft, first < second ? first : second, first < second ? second : first,
                         first == second ? value : value / 2);
}

cantle_status lp_read_brackets(lp_lexer *lexer, lp_doubts *doubts, double factor, quadratic_draft *terms)
{
    const lp_token *token = &lexer->token;
    int64_t first = terms->count;
    lexer->brackets = BRACKETS_OPEN;
    TRY(lp_advance(lexer));
    while (token->kind != TOKEN_CLOSE) {
        if (terms->count > first && token->kind != TOKEN_SIGN)
            return unexpected(lexer, "+, - or ]");
        TRY(read_term(lexer, doubts, factor, terms));
    }
    lexer->brackets = BRACKETS_JUST_CLOSED;
    TRY(lp_advance(lexer));
    lexer->brackets = BRACKETS_CLOSED;
    if (token->kind == TOKEN_OVER)
        return take_two(lexer, "2 after ] /");
    for (int64_t k = first; k < terms->count; k++)
        terms->value[k] *= 2;
    return CANTLE_OK;
}

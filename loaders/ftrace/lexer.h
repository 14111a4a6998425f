/* The tokens of a print format. A lexer is plain data: copy it to look ahead. */
#pragma once

#include "lib/span.h"

/* An operator's token is its character, or PAIR() of its two. */
#define PAIR(first, second) ((first) << 8 | (second))

enum token_kind {
	TOKEN_END,
	TOKEN_WORD,
	TOKEN_NUMBER,	 /* with its suffix */
	TOKEN_STRING,	 /* what is between the quotes, still escaped */
	TOKEN_CHARACTER, /* likewise */
	TOKEN_INVALID,
};

struct lexer {
	int32_t token;
	struct span text; /* of the token */
	struct span rest;
};

/* Moves to the next token of `rest`. */
void lexer_next(struct lexer *lexer);

/* Steps over the token if it is @token. */
static inline bool lexer_take(struct lexer *lexer, int32_t token)
{
	if (lexer->token != token)
		return false;
	lexer_next(lexer);
	return true;
}

#include "loaders/ftrace/lexer.h"

static void cut_token(struct lexer *lexer, int32_t token, size_t length)
{
	lexer->token = token;
	lexer->text = span_of(lexer->rest.data, length);
	lexer->rest = span_after(lexer->rest, length);
}

static void cut_quoted(struct lexer *lexer, int32_t token)
{
	const struct span rest = lexer->rest;
	size_t end = 1;

	while (end < rest.length && rest.data[end] != rest.data[0])
		end += rest.data[end] == '\\' ? 2 : 1;
	if (end >= rest.length) {
		cut_token(lexer, TOKEN_INVALID, rest.length);
		return;
	}
	cut_token(lexer, token, end + 1);
	lexer->text = span_of(rest.data + 1, end - 1);
}

static void cut_operator(struct lexer *lexer)
{
	static const char pairs[] = "-><<>><=>===!=&&||";
	const struct span rest = lexer->rest;

	for (const char *pair = pairs; *pair && rest.length > 1; pair += 2) {
		if (rest.data[0] == pair[0] && rest.data[1] == pair[1]) {
			cut_token(lexer, PAIR(pair[0], pair[1]), 2);
			return;
		}
	}
	cut_token(lexer, (uint8_t)rest.data[0] > ' ' ? (uint8_t)rest.data[0] : TOKEN_INVALID, 1);
}

void lexer_next(struct lexer *lexer)
{
	size_t length = 0;

	while (lexer->rest.length && is_space(lexer->rest.data[0]))
		lexer->rest = span_after(lexer->rest, 1);

	const struct span rest = lexer->rest;

	while (length < rest.length && is_word_byte(rest.data[length]))
		length++;
	if (!rest.length)
		cut_token(lexer, TOKEN_END, 0);
	else if (length)
		cut_token(lexer, is_digit(rest.data[0]) ? TOKEN_NUMBER : TOKEN_WORD, length);
	else if (rest.data[0] == '"')
		cut_quoted(lexer, TOKEN_STRING);
	else if (rest.data[0] == '\'')
		cut_quoted(lexer, TOKEN_CHARACTER);
	else
		cut_operator(lexer);
}

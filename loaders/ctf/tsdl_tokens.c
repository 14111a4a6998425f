/* TSDL's tokens, which are those of C. */
#include "lib/i18n.h"
#include "loaders/ctf/tsdl.h"

void tsdl_fail(struct tsdl *parser, struct ctf_where where, const char *format, ...)
{
	va_list arguments;

	parser->token.kind = parser->next.kind = TSDL_END;
	parser->at = parser->end;
	if (parser->error)
		return;
	va_start(arguments, format);
	parser->error = ctf_verror(parser->metadata, where, format, arguments);
	va_end(arguments);
}

void tsdl_expected(struct tsdl *parser, const char *what)
{
	const struct tsdl_token *token = &parser->token;

	if (token->kind == TSDL_END)
		tsdl_fail(parser, token->where, _("expected %s, but the metadata ends"), what);
	else if (!token->kind)
		tsdl_fail(parser, token->where, _("expected %s, not a zero byte"), what);
	else
		tsdl_fail(parser, token->where, _("expected %s, not '%.*s'"), what,
			  (int)MIN(token->length, 40), token->text);
}

static bool starts_with(const struct tsdl *parser, const char *prefix)
{
	return (size_t)(parser->end - parser->at) >= strlen(prefix) &&
	       !memcmp(parser->at, prefix, strlen(prefix));
}

static void step(struct tsdl *parser)
{
	if (*parser->at++ == '\n') {
		parser->line++;
		parser->line_start = parser->at;
	}
}

/* Stops at a comment that never ends, whose slash then is an unexpected token. */
static void skip_blanks(struct tsdl *parser)
{
	while (parser->at < parser->end) {
		const char *until = parser->at + 1;
		const size_t left = (size_t)(parser->end - parser->at);

		if (starts_with(parser, "/*")) {
			until = memmem(parser->at + 2, left - 2, "*/", 2);
			if (!until)
				return;
			until += 2;
		} else if (starts_with(parser, "//")) {
			until = memchr(parser->at, '\n', left) ?: parser->end;
		} else if (*parser->at != ' ' && (*parser->at < '\t' || *parser->at > '\r')) {
			return;
		}
		while (parser->at < until)
			step(parser);
	}
}

/* 0 to 35 for a digit or a letter, else more. */
static uint32_t digit_value(char character)
{
	if (character >= '0' && character <= '9')
		return (uint32_t)(character - '0');
	character |= 0x20;
	return character >= 'a' && character <= 'z' ? (uint32_t)(character - 'a' + 10) : 99;
}

static bool is_in_word(char character)
{
	return character == '_' || digit_value(character) < 36;
}

/* A malformed number stays a word, which no rule that wants a number accepts. */
static void read_number(struct tsdl_token *token)
{
	const char *at = token->text, *const end = at + token->length;
	uint32_t base = *at == '0' ? 8 : 10;

	if (token->length > 2 && *at == '0' && (at[1] | 0x20) == 'x') {
		base = 16;
		at += 2;
	}
	for (; at < end && digit_value(*at) < base; at++) {
		if (__builtin_mul_overflow(token->number, base, &token->number) ||
		    __builtin_add_overflow(token->number, digit_value(*at), &token->number))
			return;
	}
	while (at < end && strchr("uUlL", *at))
		at++;
	if (at == end)
		token->kind = TSDL_NUMBER;
}

/* Steps over one character of a literal that ends at @end, and returns it. */
static char unescape(const char **cursor, const char *end)
{
	static const char letters[] = "abefnrtv", meanings[] = "\a\b\033\f\n\r\t\v";
	const char first = *(*cursor)++;

	if (first != '\\' || *cursor == end)
		return first;

	const char escape = **cursor;
	const uint32_t base = escape == 'x' || escape == 'X' ? 16 : 8;
	const char *const letter = escape ? strchr(letters, escape) : NULL;
	uint32_t value = 0;

	if (base == 8 && digit_value(escape) >= 8) {
		++*cursor;
		if (letter)
			return meanings[letter - letters];
		return escape;
	}
	*cursor += base == 16;
	/* As in babeltrace2, either kind has up to three digits, as long as they make one byte. */
	for (int left = 3; left && *cursor < end && digit_value(**cursor) < base &&
			   (base == 8 || value * base <= UINT8_MAX);
	     left--)
		value = value * base + digit_value(*(*cursor)++);
	return (char)value;
}

/* A literal that never ends leaves just its quote as the token. */
static void read_literal(struct tsdl *parser, struct tsdl_token *token)
{
	const char quote = *parser->at++;
	const char *inside = parser->at, *close = inside;

	while (close < parser->end && *close != quote)
		close += *close == '\\' && close + 1 < parser->end ? 2 : 1;
	token->kind = (uint8_t)quote;
	if (close == parser->end)
		return;
	while (parser->at <= close)
		step(parser);
	token->kind = quote == '"' ? TSDL_STRING : TSDL_NUMBER;
	if (inside < close)
		token->number = (uint8_t)unescape(&inside, close);
}

static void read_token(struct tsdl *parser, struct tsdl_token *token)
{
	skip_blanks(parser);
	*token = (struct tsdl_token){
		.kind = TSDL_END,
		.text = parser->at,
		.where = { parser->line, (uint32_t)(parser->at - parser->line_start) + 1 },
	};
	if (parser->at == parser->end)
		return;
	if (*parser->at == '"' || *parser->at == '\'') {
		read_literal(parser, token);
	} else if (is_in_word(*parser->at)) {
		token->kind = TSDL_WORD;
		while (parser->at < parser->end && is_in_word(*parser->at))
			parser->at++;
	} else if (starts_with(parser, ":=")) {
		token->kind = TSDL_DEFINE;
		parser->at += 2;
	} else if (starts_with(parser, "...")) {
		token->kind = TSDL_ELLIPSIS;
		parser->at += 3;
	} else if (starts_with(parser, "->")) {
		token->kind = '.';
		parser->at += 2;
	} else {
		token->kind = (uint8_t)*parser->at++;
	}
	token->length = (size_t)(parser->at - token->text);
	if (digit_value(*token->text) < 10)
		read_number(token);
}

void tsdl_advance(struct tsdl *parser)
{
	parser->token = parser->next;
	read_token(parser, &parser->next);
}

void tsdl_start(struct tsdl *parser, const char *text, size_t length)
{
	/* Some writers store a C string's terminator too. */
	while (length && !text[length - 1])
		length--;
	parser->at = parser->line_start = text;
	parser->end = text + length;
	parser->line = 1;
	tsdl_advance(parser);
	tsdl_advance(parser);
}

bool tsdl_accept(struct tsdl *parser, int32_t kind)
{
	if (parser->token.kind != kind)
		return false;
	tsdl_advance(parser);
	return true;
}

bool tsdl_accept_word(struct tsdl *parser, const char *word)
{
	return tsdl_is_word(&parser->token, word) && tsdl_accept(parser, TSDL_WORD);
}

void tsdl_expect(struct tsdl *parser, char punctuation)
{
	if (!tsdl_accept(parser, punctuation))
		tsdl_expected(parser, (char[]){ '\'', punctuation, '\'', '\0' });
}

void tsdl_take_text(struct tsdl *parser, struct text *out)
{
	const struct tsdl_token *token = &parser->token;

	if (token->kind == TSDL_STRING) {
		const char *const end = token->text + token->length - 1;

		for (const char *at = token->text + 1; at < end;)
			text_char(out, unescape(&at, end));
	} else if (token->kind == TSDL_WORD && digit_value(*token->text) >= 10) {
		text_append(out, token->text, token->length);
	} else {
		tsdl_expected(parser, token->kind == TSDL_WORD ? _("a number of at most 64 bits")
							       : _("a name"));
	}
	tsdl_advance(parser);
}

const char *tsdl_take_name(struct tsdl *parser)
{
	parser->scratch.length = 0;
	tsdl_take_text(parser, &parser->scratch);
	return arena_strndup(&parser->metadata->arena, parser->scratch.data,
			     parser->scratch.length);
}

uint64_t tsdl_take_number(struct tsdl *parser, bool *is_negative)
{
	size_t parentheses = 0;
	bool minus = false;

	for (;;) {
		if (tsdl_accept(parser, '('))
			parentheses++;
		else if (tsdl_accept(parser, '-'))
			minus = !minus;
		else if (!tsdl_accept(parser, '+'))
			break;
	}

	const uint64_t number = parser->token.number;

	if (!tsdl_accept(parser, TSDL_NUMBER))
		tsdl_expected(parser, _("a number of at most 64 bits"));
	while (parentheses--)
		tsdl_expect(parser, ')');
	*is_negative = minus && number;
	return minus ? -number : number;
}

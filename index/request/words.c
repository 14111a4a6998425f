#include "index/request/words.h"

#include "lib/i18n.h"
#include "lib/sanitize.h"

#define BLANKS " \t\r\n"
#define HEX_DIGITS "0123456789abcdefABCDEF"
#define PLAIN_IN_A_SHELL "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=./:,@%"

/* Reads what follows a backslash in $'...', and returns the byte; 0 if it is no escape. */
static char read_escape(const char **at)
{
	const char *next = *at + 1;
	const size_t digits = *next == 'x' ? MIN(strspn(next + 1, HEX_DIGITS), 2) : 0;
	char number[3] = { 0 };

	if (digits) {
		memcpy(number, next + 1, digits);
		*at += 1 + digits;
		return (char)strtoul(number, NULL, 16);
	}
	if (!*next || !strchr("nt\\'\"", *next))
		return 0;
	++*at;
	return (char)(*next == 'n' ? '\n' : *next == 't' ? '\t' : *next);
}

/* Reads the word at @at, and returns its end. Leaves in *@quote one that is still open there. */
static const char *read_word(const char *line, const char *at, struct typed_word *word,
			     const char **quote)
{
	struct text text = { 0 };
	ARRAY(uint32_t) columns = { 0 };
	const char *end = at;
	bool escapes = false;

	for (; *at && (*quote || !strchr(BLANKS, *at)); at++) {
		const char *start = at;
		char byte = *at;

		if (*quote && byte == **quote) {
			*quote = NULL;
			continue;
		}
		if (!*quote && (byte == '\'' || byte == '"' || !strncmp(at, "$'", 2))) {
			escapes = byte == '$';
			*quote = at += escapes;
			end = at + 1;
			continue;
		}
		if (byte == '\\' && *quote && escapes) {
			const char escaped = read_escape(&at);

			byte = (char)(escaped ? escaped : byte);
		} else if (byte == '\\' && at[1] &&
			   (!*quote || (**quote == '"' && strchr("\"\\$`", at[1])))) {
			byte = *++at;
		}
		text_char(&text, byte);
		*ARRAY_ADD(&columns) = (uint32_t)(start - line);
		end = at + 1;
	}
	*ARRAY_ADD(&columns) = (uint32_t)(end - line);
	word->text = text_take(&text);
	word->columns = columns.items;
	return at;
}

struct error *words_split(const char *line, struct typed_words *words)
{
	const char *quote = NULL;

	*words = (struct typed_words){ 0 };
	for (const char *at = line; *(at += strspn(at, BLANKS));) {
		struct typed_word *word = ARRAY_ADD(&words->list);

		word->start = (size_t)(at - line);
		at = read_word(line, at, word, &quote);
		words->ends_in_word = !*at;
	}
	if (!quote)
		return NULL;
	words->open_quote = *quote;
	return error_at((size_t)(quote - line), "%s", _("this quote is not closed"));
}

void words_free(struct typed_words *words)
{
	for (size_t i = 0; i < words->list.count; i++) {
		free(words->list.items[i].text);
		free(words->list.items[i].columns);
	}
	free(words->list.items);
	*words = (struct typed_words){ 0 };
}

int32_t words_column(const struct typed_words *words, const char *at)
{
	for (size_t i = 0; i < words->list.count; i++) {
		const struct typed_word *word = &words->list.items[i];
		const uintptr_t offset = (uintptr_t)at - (uintptr_t)word->text;

		if (offset <= strlen(word->text))
			return (int32_t)word->columns[offset];
	}
	return -1;
}

void word_append(const char *word, struct text *out)
{
	struct text clean = { 0 };

	sanitize_append(&clean, word, strlen(word), SANITIZE_LINE);

	const bool escapes = clean.length != strlen(word),
		   plain = *word && !word[strspn(word, PLAIN_IN_A_SHELL)];

	text_repeat(out, ' ', out->length > 0);
	text_string(out, plain ? "" : escapes ? "$'" : "'");
	for (const char *at = word; *at; at++) {
		if (escapes && !strchr(PLAIN_IN_A_SHELL, *at))
			text_printf(out, "\\x%02x", (uint8_t)*at);
		else if (*at == '\'')
			text_string(out, "'\\''");
		else
			text_char(out, *at);
	}
	text_string(out, plain ? "" : "'");
	text_free(&clean);
}

/*
 * The TSDL parser's parts: tokens, types and top-level blocks. After the first fault the token is
 * TSDL_END for good, so every loop ends and callers need not check each step.
 */
#pragma once

#include "loaders/ctf/model.h"

/* Any other kind is the punctuation character itself. */
enum tsdl_token_kind {
	TSDL_END = 256,
	TSDL_WORD,
	TSDL_NUMBER,
	TSDL_STRING,
	TSDL_DEFINE,   /* := */
	TSDL_ELLIPSIS, /* ... */
};

struct tsdl_token {
	int32_t kind;
	const char *text; /* in the source, with any quotes */
	size_t length;
	uint64_t number;
	struct ctf_where where;
};

struct tsdl {
	struct ctf_metadata *metadata;
	struct catalog *catalog;
	struct error *error;
	struct tsdl_token token, next;
	const char *at, *end, *line_start;
	uint32_t line;

	struct map type_names; /* a hash of scope and name, to the type's address */
	uint64_t scopes[LIMIT_NESTING + 1], scope_count;
	uint32_t depth;
	struct text scratch;
};

/* `KEY = VALUE;` or `KEY := TYPE;`. */
struct tsdl_attribute {
	char key[64];
	struct ctf_where where;
	const struct ctf_type *type;
	const char *text; /* a string or dotted words, until the next attribute; else NULL */
	uint64_t number;
	bool is_negative;
};

/* Tokens */

/* Makes the first two tokens of @text the `token` and the `next`. */
void tsdl_start(struct tsdl *parser, const char *text, size_t length);
void tsdl_advance(struct tsdl *parser);

/* Keeps only the first fault. */
void tsdl_fail(struct tsdl *parser, struct ctf_where where, const char *format, ...)
	PRINTF_LIKE(3, 4);

/* Fails with "expected @what" and what is there instead. */
void tsdl_expected(struct tsdl *parser, const char *what);

static inline bool tsdl_is_word(const struct tsdl_token *token, const char *word)
{
	return token->kind == TSDL_WORD && token->length == strlen(word) &&
	       !memcmp(token->text, word, token->length);
}

/* These step over the token if it is the one wanted. */
bool tsdl_accept(struct tsdl *parser, int32_t kind);
bool tsdl_accept_word(struct tsdl *parser, const char *word);
void tsdl_expect(struct tsdl *parser, char punctuation);

/* Steps over a word or a string, and appends what it stands for. */
void tsdl_take_text(struct tsdl *parser, struct text *out);

/* The same, as a string that lives as long as the metadata. */
const char *tsdl_take_name(struct tsdl *parser);

/* Steps over a constant with any signs and parentheses. */
uint64_t tsdl_take_number(struct tsdl *parser, bool *is_negative);

/* Attributes */

/* Steps over a block's opening brace, and begins a scope for the names of types. */
void tsdl_open_block(struct tsdl *parser);

/* Whether the block goes on. If not, steps over its closing brace and ends its scope. */
bool tsdl_in_block(struct tsdl *parser);

/* Reads the block's next attribute, after any declarations. False once the block has ended. */
bool tsdl_next_attribute(struct tsdl *parser, struct tsdl_attribute *attribute);

static inline bool tsdl_is(const struct tsdl_attribute *attribute, const char *key)
{
	return !strcmp(attribute->key, key);
}

/* These fail if the value is of another sort. The text lives as long as the metadata. */
uint64_t tsdl_unsigned(struct tsdl *parser, const struct tsdl_attribute *attribute);
int64_t tsdl_signed(struct tsdl *parser, const struct tsdl_attribute *attribute);
const char *tsdl_text(struct tsdl *parser, const struct tsdl_attribute *attribute);
bool tsdl_boolean(struct tsdl *parser, const struct tsdl_attribute *attribute);
enum ctf_order tsdl_order(struct tsdl *parser, const struct tsdl_attribute *attribute);
uint8_t tsdl_base(struct tsdl *parser, const struct tsdl_attribute *attribute);
bool tsdl_is_encoded(struct tsdl *parser, const struct tsdl_attribute *attribute);

void tsdl_bad_value(struct tsdl *parser, const struct tsdl_attribute *attribute);

/* Warns that the attribute is ignored. */
void tsdl_unknown(struct tsdl *parser, const struct tsdl_attribute *attribute);

/* Types */

/* Reads a type. If @before_name, the last of several words is left for the declarator. */
const struct ctf_type *tsdl_type(struct tsdl *parser, bool before_name);

/* Reads `typedef ...;` or `typealias ...;` if one is next. */
bool tsdl_alias(struct tsdl *parser);

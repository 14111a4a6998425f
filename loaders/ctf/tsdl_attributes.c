/* TSDL's blocks of `key = value;`, and the values that keys take. */
#include <strings.h>

#include "lib/i18n.h"
#include "loaders/ctf/tsdl.h"

struct choice {
	const char *word;
	uint8_t value;
};

void tsdl_open_block(struct tsdl *parser)
{
	if (++parser->depth > LIMIT_NESTING)
		tsdl_fail(parser, parser->token.where, _("types nest deeper than the limit of %d"),
			  LIMIT_NESTING);
	else
		parser->scopes[parser->depth] = ++parser->scope_count;
	tsdl_expect(parser, '{');
}

bool tsdl_in_block(struct tsdl *parser)
{
	if (parser->token.kind != '}' && parser->token.kind != TSDL_END)
		return true;
	tsdl_expect(parser, '}');
	parser->depth--;
	return false;
}

static const char *take_dotted(struct tsdl *parser)
{
	parser->scratch.length = 0;
	tsdl_take_text(parser, &parser->scratch);
	while (tsdl_accept(parser, '.')) {
		text_char(&parser->scratch, '.');
		tsdl_take_text(parser, &parser->scratch);
	}
	return text_terminate(&parser->scratch);
}

static bool skip_declaration(struct tsdl *parser)
{
	const struct tsdl_token *token = &parser->token;

	if (parser->next.kind == '=')
		return false;
	if (!tsdl_is_word(token, "struct") && !tsdl_is_word(token, "enum") &&
	    !tsdl_is_word(token, "variant"))
		return tsdl_alias(parser) || tsdl_accept(parser, ';');
	tsdl_type(parser, false);
	tsdl_expect(parser, ';');
	return true;
}

bool tsdl_next_attribute(struct tsdl *parser, struct tsdl_attribute *attribute)
{
	while (skip_declaration(parser))
		continue;
	if (!tsdl_in_block(parser))
		return false;
	*attribute = (struct tsdl_attribute){ .where = parser->token.where };

	const char *const key = take_dotted(parser);

	memcpy(attribute->key, key, strnlen(key, sizeof(attribute->key) - 1));
	if (tsdl_accept(parser, TSDL_DEFINE)) {
		attribute->type = tsdl_type(parser, false);
	} else {
		tsdl_expect(parser, '=');
		if (parser->token.kind == TSDL_WORD || parser->token.kind == TSDL_STRING)
			attribute->text = take_dotted(parser);
		else
			attribute->number = tsdl_take_number(parser, &attribute->is_negative);
	}
	tsdl_expect(parser, ';');
	return true;
}

void tsdl_bad_value(struct tsdl *parser, const struct tsdl_attribute *attribute)
{
	tsdl_fail(parser, attribute->where, _("'%s' cannot have this value"), attribute->key);
}

void tsdl_unknown(struct tsdl *parser, const struct tsdl_attribute *attribute)
{
	if (tsdl_is(attribute, "word_size") || tsdl_is(attribute, "header_type"))
		tsdl_bad_value(parser, attribute);
	if (!parser->error)
		catalog_warn(parser->catalog, _("%s: the unknown attribute '%s' is ignored"),
			     parser->metadata->path, attribute->key);
}

int64_t tsdl_signed(struct tsdl *parser, const struct tsdl_attribute *attribute)
{
	if (attribute->text || attribute->type)
		tsdl_bad_value(parser, attribute);
	return (int64_t)attribute->number;
}

uint64_t tsdl_unsigned(struct tsdl *parser, const struct tsdl_attribute *attribute)
{
	if (attribute->is_negative)
		tsdl_bad_value(parser, attribute);
	return (uint64_t)tsdl_signed(parser, attribute);
}

const char *tsdl_text(struct tsdl *parser, const struct tsdl_attribute *attribute)
{
	if (attribute->text)
		return arena_strndup(&parser->metadata->arena, attribute->text,
				     strlen(attribute->text));
	tsdl_bad_value(parser, attribute);
	return "";
}

/* @choices end with a NULL word. */
static uint8_t choose(struct tsdl *parser, const struct tsdl_attribute *attribute,
		      const struct choice *choices)
{
	for (const struct choice *choice = choices; attribute->text && choice->word; choice++) {
		if (!strcasecmp(attribute->text, choice->word))
			return choice->value;
	}
	tsdl_bad_value(parser, attribute);
	return choices->value;
}

bool tsdl_boolean(struct tsdl *parser, const struct tsdl_attribute *attribute)
{
	static const struct choice choices[] = { { "true", 1 }, { "false", 0 }, { 0 } };

	return attribute->text || attribute->number > 1 ? choose(parser, attribute, choices)
							: tsdl_unsigned(parser, attribute);
}

enum ctf_order tsdl_order(struct tsdl *parser, const struct tsdl_attribute *attribute)
{
	static const struct choice choices[] = {
		{ "native", CTF_ORDER_OF_TRACE },
		{ "le", CTF_ORDER_LITTLE },
		{ "be", CTF_ORDER_BIG },
		{ "network", CTF_ORDER_BIG },
		{ 0 },
	};

	return choose(parser, attribute, choices);
}

uint8_t tsdl_base(struct tsdl *parser, const struct tsdl_attribute *attribute)
{
	static const struct choice choices[] = {
		{ "decimal", 10 }, { "dec", 10 },	  { "d", 10 },	 { "i", 10 },
		{ "u", 10 },	   { "hexadecimal", 16 }, { "hex", 16 }, { "x", 16 },
		{ "p", 16 },	   { "octal", 8 },	  { "oct", 8 },	 { "o", 8 },
		{ "binary", 2 },   { "bin", 2 },	  { "b", 2 },	 { 0 },
	};
	const uint64_t base = attribute->number;

	return base == 2 || base == 8 || base == 10 || base == 16
		       ? (uint8_t)base
		       : choose(parser, attribute, choices);
}

bool tsdl_is_encoded(struct tsdl *parser, const struct tsdl_attribute *attribute)
{
	static const struct choice choices[] = {
		{ "none", 0 }, { "utf8", 1 }, { "utf-8", 1 }, { "ascii", 1 }, { 0 },
	};

	return choose(parser, attribute, choices);
}

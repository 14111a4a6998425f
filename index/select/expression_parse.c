/*
 *   any        = all { "||" all }
 *   all        = factor { "&&" factor }
 *   factor     = "!" factor | "(" any ")" | comparison
 *   comparison = ( path | "*" ) [ "&" literal ] [ relation literal ]
 *   path       = [ "." ] word { "." word | "[" digits "]" }
 */
#include <errno.h>

#include "index/query/position.h"
#include "index/select/expression_tree.h"
#include "lib/ascii.h"
#include "lib/i18n.h"
#include "lib/number.h"

struct expression_parser {
	const char *text, *at;
	struct expression *expression;
	struct error *error;
	uint32_t nesting;
};

static void *fail(struct expression_parser *parser, const char *message)
{
	if (!parser->error)
		parser->error = error_at((size_t)(parser->at - parser->text), "%s", message);
	return NULL;
}

static bool accept(struct expression_parser *parser, const char *token)
{
	parser->at = skip_spaces(parser->at);
	if (strncmp(parser->at, token, strlen(token)) != 0)
		return false;
	parser->at += strlen(token);
	return true;
}

static bool parse_path(struct expression_parser *parser, struct comparison *comparison)
{
	do {
		const char *start = parser->at;

		while (is_word_byte(*parser->at))
			parser->at++;
		if (parser->at == start || (!comparison->field.path.count && is_digit(*start))) {
			parser->at = start;
			return fail(parser, _("expected the name of a field"));
		}
		*ARRAY_ADD(&comparison->field.path) =
			(struct path_step){ .name = arena_strndup(&parser->expression->arena, start,
								  (size_t)(parser->at - start)) };
		while (*parser->at == '[') {
			struct decimal index;

			parser->at = skip_spaces(parser->at + 1);
			if (!read_decimal(&parser->at, &index) || index.has_fraction ||
			    !accept(parser, "]"))
				return fail(parser, _("expected an index such as [0]"));
			*ARRAY_ADD(&comparison->field.path) =
				(struct path_step){ .index = index.whole };
		}
	} while (*parser->at == '.' && parser->at++);
	return true;
}

static enum relation parse_relation(struct expression_parser *parser)
{
	static const struct {
		const char *token;
		enum relation relation;
	} relations[] = {
		{ "==", RELATION_EQUAL },     { "=~", RELATION_REGEX },
		{ "=", RELATION_EQUAL },      { "!=", RELATION_UNEQUAL },
		{ "!~", RELATION_NOT_REGEX }, { "<=", RELATION_AT_MOST },
		{ "<", RELATION_LESS },	      { ">=", RELATION_AT_LEAST },
		{ ">", RELATION_GREATER },    { "~", RELATION_GLOB },
	};

	for (size_t i = 0; i < COUNT_OF(relations); i++) {
		if (accept(parser, relations[i].token))
			return relations[i].relation;
	}
	return strncmp(parser->at, "&&", 2) != 0 && accept(parser, "&") ? RELATION_BITS
									: RELATION_SET;
}

/* In a pattern a backslash is the pattern's own, except before the quote. */
static bool parse_quoted(struct expression_parser *parser, const char *quote, bool is_pattern,
			 struct text *out)
{
	const size_t length = strlen(quote);

	for (; strncmp(parser->at, quote, length) != 0; parser->at++) {
		if (!*parser->at)
			return fail(parser, _("the string has no closing quote"));

		const char next = parser->at[1];

		if (*parser->at != '\\' || !next) {
			text_char(out, *parser->at);
			continue;
		}
		parser->at++;
		if (next != *quote && (is_pattern || !strchr("\\nt", next)))
			text_char(out, '\\');
		text_char(out, (char)(is_pattern    ? next
				      : next == 'n' ? '\n'
				      : next == 't' ? '\t'
						    : next));
	}
	parser->at += length;
	return true;
}

static void parse_bare(struct expression_parser *parser, struct text *out)
{
	const char *start = parser->at;

	while (*parser->at && skip_spaces(parser->at) == parser->at &&
	       !strchr("&|()=<>!~\"", *parser->at))
		parser->at++;
	/* "5 ms" */
	if (parser->at > start && is_digit(parser->at[-1]))
		read_time_unit(&parser->at);
	text_append(out, start, (size_t)(parser->at - start));
}

static void set_integer(struct literal *literal, int64_t value)
{
	literal->is_number = true;
	literal->negative = value < 0;
	literal->magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
}

static void read_number(struct literal *literal)
{
	const char *digits = literal->text;
	const int32_t sign = read_sign(&digits);
	int64_t nanoseconds;
	char *end;

	if (!is_digit(digits[*digits == '.']))
		return;
	errno = 0;
	literal->magnitude = strtoull(digits, &end, 0);
	literal->negative = sign < 0 && literal->magnitude;
	literal->hex = (digits[1] | 0x20) == 'x';
	literal->is_number = !*end && !errno;
	if (literal->is_number)
		return;

	char *with_point = xstrdup(digits), *comma = strchr(with_point, ',');

	if (comma)
		*comma = '.';
	literal->real = strtod(with_point, &end) * (sign < 0 ? -1 : 1);
	literal->is_number = literal->is_real = !*end;
	free(with_point);
	if (!literal->is_number && parse_duration(literal->text, 1, &nanoseconds))
		set_integer(literal, nanoseconds);
}

static bool read_time(struct expression_parser *parser, struct literal *literal, const char *start)
{
	struct position position;
	struct error *error = position_parse(literal->text, parser->expression->set, &position);

	if (!error && (position.kind == POSITION_TIME ||
		       (position.kind == POSITION_OFFSET && position.backward))) {
		*literal = (struct literal){ .text = literal->text, .length = literal->length };
		set_integer(literal, position.value);
		return true;
	}
	parser->at = start;
	fail(parser,
	     error ? error->message
		   : _("compare time with a timestamp as the trace shows it, or a date and time"));
	error_free(error);
	return false;
}

static bool parse_literal(struct expression_parser *parser, struct comparison *comparison)
{
	const bool is_regex = comparison->relation >= RELATION_REGEX;
	const bool is_pattern = comparison->relation >= RELATION_GLOB;
	const char *quote = accept(parser, "\"")       ? "\""
			    : accept(parser, "'")      ? "'"
			    : accept(parser, "\u201c") ? "\u201d"
			    : accept(parser, "\u2018") ? "\u2019"
						       : NULL;
	const char *start = parser->at;
	struct literal *literal = &comparison->literal;
	struct text text = { 0 };

	if (quote)
		parse_quoted(parser, quote, is_pattern, &text);
	else
		parse_bare(parser, &text);
	*literal = (struct literal){ .text = arena_strndup(&parser->expression->arena, text.data,
							   text.length),
				     .length = text.length };
	text_free(&text);
	if (parser->error || (!quote && !literal->length))
		return fail(parser, _("expected a number, a string or a name"));
	if (is_regex) {
		parser->error = regex_compile(literal->text, false, &literal->regex);
		if (parser->error)
			parser->error->column += (int32_t)(start - parser->text);
		return !parser->error;
	}
	if (comparison->field.kind == FIELD_TIME && !is_pattern)
		return read_time(parser, literal, start);
	if (!quote && !is_pattern)
		read_number(literal);
	if (comparison->field.kind == FIELD_DURATION && !literal->is_number) {
		parser->at = start;
		return fail(
			parser,
			_("expected a duration such as 5ms; the units are ns, us, ms, s, m and h"));
	}
	return true;
}

/* After `field & number`: takes `== 1` or `) == 1`, which compare the masked value. */
static void parse_masked(struct expression_parser *parser, struct comparison *comparison)
{
	const char *before = parser->at;
	const enum relation relation = parse_relation(parser);

	if (relation == RELATION_SET || relation >= RELATION_BITS) {
		parser->at = before;
		return;
	}
	comparison->mask = comparison->literal.magnitude;
	comparison->relation = relation;
	parse_literal(parser, comparison);
}

static bool takes_mask(const struct term *term)
{
	return term->kind == TERM_COMPARISON && term->comparison->relation == RELATION_BITS &&
	       term->comparison->literal.is_number;
}

static struct term *new_term(struct expression_parser *parser, enum term_kind kind,
			     struct term *first_child)
{
	struct term *term = arena_alloc(&parser->expression->arena, sizeof(*term));

	*term = (struct term){ .kind = kind, .first_child = first_child };
	return term;
}

static struct term *parse_comparison(struct expression_parser *parser)
{
	struct comparison *comparison =
		arena_alloc(&parser->expression->arena, sizeof(*comparison));
	struct term *term = new_term(parser, TERM_COMPARISON, NULL);
	const bool forced = accept(parser, ".");

	*ARRAY_ADD(&parser->expression->comparisons) = term->comparison = comparison;
	comparison->column = (size_t)(parser->at - parser->text);
	comparison->mask = UINT64_MAX;
	comparison->field.kind = !forced && accept(parser, "*") ? FIELD_ANY : FIELD_OWN;
	if (comparison->field.kind == FIELD_OWN && !parse_path(parser, comparison))
		return NULL;
	if (!forced && comparison->field.path.count == 1)
		comparison->field.kind = field_kind_of(comparison->field.path.items[0].name);

	const struct trace_set *set = parser->expression->set;

	if (set && set->clock == CLOCK_KIND_NONE &&
	    (comparison->field.kind == FIELD_TIME || comparison->field.kind == FIELD_DURATION)) {
		parser->at = parser->text + comparison->column;
		return fail(parser, _("this trace has no clock, so it has no times or durations"));
	}
	comparison->relation = parse_relation(parser);
	return comparison->relation == RELATION_SET || parse_literal(parser, comparison) ? term
											 : NULL;
}

static struct term *parse_list(struct expression_parser *parser, enum term_kind kind);

static struct term *parse_factor(struct expression_parser *parser)
{
	struct term *term;

	if (++parser->nesting > LIMIT_NESTING)
		return fail(parser, _("the expression is nested too deeply"));
	if (accept(parser, "!")) {
		term = parse_factor(parser);
		term = term ? new_term(parser, TERM_NOT, term) : NULL;
	} else if (accept(parser, "(")) {
		term = parse_list(parser, TERM_ANY);
		if (term && !accept(parser, ")"))
			term = fail(parser, _("expected ')'"));
	} else {
		term = parse_comparison(parser);
	}
	if (term && takes_mask(term))
		parse_masked(parser, term->comparison);
	parser->nesting--;
	return parser->error ? NULL : term;
}

static struct term *parse_list(struct expression_parser *parser, enum term_kind kind)
{
	struct term *first = NULL, **link = &first;

	do {
		*link = kind == TERM_ANY ? parse_list(parser, TERM_ALL) : parse_factor(parser);
		if (!*link)
			return NULL;
		link = &(*link)->next;
	} while (accept(parser, kind == TERM_ANY ? "||" : "&&"));
	return first->next ? new_term(parser, kind, first) : first;
}

struct error *expression_parse(const char *text, const struct trace_set *set,
			       struct expression **expression)
{
	struct expression_parser parser = { .text = text,
					    .at = text,
					    .expression = xcalloc(1, sizeof(**expression)) };

	parser.expression->set = set;
	parser.expression->root = parse_list(&parser, TERM_ANY);
	if (!parser.error && *(parser.at = skip_spaces(parser.at)))
		fail(&parser, _("expected an operator such as ==, && or ||"));
	if (parser.error)
		expression_free(parser.expression);
	*expression = parser.error ? NULL : parser.expression;
	return parser.error;
}

void expression_free(struct expression *expression)
{
	if (!expression)
		return;
	for (size_t i = 0; i < expression->comparisons.count; i++) {
		free(expression->comparisons.items[i]->field.path.items);
		regex_free(expression->comparisons.items[i]->literal.regex);
	}
	free(expression->comparisons.items);
	arena_free(&expression->arena);
	free(expression);
}

void expression_quote(const char *text, size_t length, struct text *out)
{
	text_char(out, '"');
	for (size_t i = 0; i < length && text[i]; i++) {
		if (strchr("\"\\\n\t", text[i]))
			text_char(out, '\\');
		text_char(out, (char)(text[i] == '\n' ? 'n' : text[i] == '\t' ? 't' : text[i]));
	}
	text_char(out, '"');
}

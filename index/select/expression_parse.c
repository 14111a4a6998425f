/*
 *   any        = all { "||" all }
 *   all        = factor { "&&" factor }
 *   factor     = "!" factor | comparison
 *   comparison = sum [ "&" right ] [ relation right ]
 *   right      = string | bare text | sum
 *   sum        = product { ( "+" | "-" ) product }
 *   product    = operand { ( "*" | "/" ) operand }
 *   operand    = "-" operand | "(" any ")" | number | path | "*"
 *   path       = [ "." ] word { "." word | "[" digits "]" }
 *
 * Bare text runs up to a space or a comparison's sign, so `kworker/0` and `a-1` are text and also
 * sums. Such a comparison keeps both readings, and the trace decides: see enum right_reading.
 */
#include "index/select/expression_parser.h"
#include "lib/i18n.h"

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
		if (parser_accept(parser, relations[i].token))
			return relations[i].relation;
	}
	return strncmp(parser->at, "&&", 2) != 0 && parser_accept(parser, "&") ? RELATION_BITS
									       : RELATION_SET;
}

/* In a pattern a backslash is the pattern's own, except before the quote. */
static bool parse_quoted(struct expression_parser *parser, const char *quote, bool is_pattern,
			 struct text *out)
{
	const size_t length = strlen(quote);

	for (; strncmp(parser->at, quote, length) != 0; parser->at++) {
		if (!*parser->at)
			return parser_fail(parser, _("the string has no closing quote"));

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

/* Where the bare text at the parser's place ends. */
static const char *end_of_bare(const struct expression_parser *parser)
{
	const char *at = parser->at;

	if (!strncmp(at, "CPUS{", strlen("CPUS{")) && strchr(at, '}'))
		return strchr(at, '}') + 1;
	while (*at && skip_spaces(at) == at && !strchr("&|()=<>!~\"", *at) &&
	       !(parser->is_in_list && *at == ','))
		at++;
	/* "5 ms" */
	if (at > parser->at && is_digit(at[-1]))
		read_time_unit(&at);
	return at;
}

static bool compile_pattern(struct expression_parser *parser, struct comparison *comparison)
{
	if (comparison->relation == RELATION_GLOB)
		return true;
	parser->error = regex_compile(comparison->literal.text, false, &comparison->literal.regex);
	if (parser->error)
		parser->error->column += (int32_t)comparison->column;
	return !parser->error;
}

static bool parse_cpus(struct expression_parser *parser, struct comparison *comparison)
{
	struct literal *literal = &comparison->literal;

	literal->cpus = arena_alloc(&parser->expression->arena, LIMIT_CPUS / 8);
	if (!literal_read_cpus(literal))
		return parser_fail_at(parser, comparison->column,
				      _("expected a list of CPUs such as CPUS{0-3,7}"));
	if (comparison->relation != RELATION_BITS)
		return parser_fail_at(parser, comparison->column,
				      _("test for one of some CPUs with & CPUS{...}"));
	return true;
}

/* Whether bare text that also reads as @right must stay text, as in `name == time`. */
static bool stays_text(const struct comparison *comparison, const struct term *right)
{
	const enum field_kind left = term_word(comparison->left), word = term_word(right);

	return comparison->literal.is_number || left == FIELD_NAME || left == FIELD_FUNCTION ||
	       left == FIELD_ANY || word == FIELD_ANY || word == FIELD_NAME ||
	       word == FIELD_FUNCTION || word == FIELD_CALLER || word == FIELD_MODULE ||
	       word == FIELD_FILE || word == FIELD_TASK || word == FIELD_CONTEXT;
}

/*
 * Tries to read a sum from the start of the bare text that ends at @end. One that goes further is
 * the only reading, and one that ends there is another.
 */
static bool try_sum(struct expression_parser *parser, struct comparison *comparison,
		    const char *end)
{
	const uint32_t nesting = parser->nesting;
	const char next = *skip_spaces(end);
	struct term *right = parse_sum(parser);

	if (right && skip_spaces(parser->at) > skip_spaces(end)) {
		comparison->right = right;
		comparison->reading = READING_TERM;
		return term_word(right) != FIELD_ANY ||
		       parser_fail_at(parser, right->column, _("expected the name of a field"));
	}
	if (!right && next && strchr("+-*/(", next))
		return false;
	if (right && parser->at >= end && !stays_text(comparison, right)) {
		comparison->right = right;
		comparison->reading = READING_EITHER;
		comparison->is_ambiguous = true;
	}
	error_free(parser->error);
	parser->error = NULL;
	parser->nesting = nesting;
	parser->at = end;
	return true;
}

/* For a left side that can only be a number: makes the right one too, or fails. */
static bool require_number(struct expression_parser *parser, struct comparison *comparison)
{
	struct term *left = comparison->left;
	struct error *error = NULL;

	if (comparison->reading != READING_TERM && left->unit == UNIT_TIME)
		error = literal_read_time(&comparison->literal, parser->expression->set);
	if (comparison->reading != READING_TERM && !error && comparison->literal.is_number) {
		struct literal *number = &comparison->literal;

		/* Arithmetic is signed, so an address that is compared with its result is too. */
		if (left->height && number->hex && !number->negative &&
		    number->magnitude > INT64_MAX) {
			number->negative = true;
			number->magnitude = -number->magnitude;
		}
		comparison->right = NULL;
		comparison->reading = READING_LITERAL;
		return true;
	}
	if (!comparison->right)
		parser_fail_at(
			parser, comparison->column,
			error ? error->message
			: left->unit == UNIT_DURATION
				? _("expected a duration such as 5ms; the units are ns, us, ms, s, "
				    "m and h")
				: _("expected a number, or a duration in ns, us, ms, s, m or h"));
	error_free(error);
	if (!comparison->right)
		return false;
	comparison->reading = READING_TERM;
	return (left->unit != UNIT_TIME || make_timestamp(parser, comparison->right)) &&
	       (comparison->right->unit != UNIT_TIME || make_timestamp(parser, left));
}

static bool parse_right(struct expression_parser *parser, struct comparison *comparison)
{
	const bool is_pattern = comparison->relation >= RELATION_GLOB;
	const char *quote = parser_accept(parser, "\"")	      ? "\""
			    : parser_accept(parser, "'")      ? "'"
			    : parser_accept(parser, "\u201c") ? "\u201d"
			    : parser_accept(parser, "\u2018") ? "\u2019"
							      : NULL;
	const struct term *left = comparison->left;
	struct literal *literal = &comparison->literal;
	const char *end = quote ? NULL : end_of_bare(parser);
	struct text text = { 0 };

	comparison->column = (size_t)(parser->at - parser->text);
	if (quote)
		parse_quoted(parser, quote, is_pattern, &text);
	else
		text_append(&text, parser->at, (size_t)(end - parser->at));
	parser_set_text(parser, literal, text_terminate(&text), text.length);
	text_free(&text);
	literal->is_quoted = quote;
	if (parser->error || (!quote && !literal->length && (is_pattern || *end != '(')))
		return parser_fail(parser, _("expected a number, a string or a name"));
	if (!quote && (is_pattern || !strncmp(literal->text, "CPUS{", strlen("CPUS{")))) {
		parser->at = end;
		if (!is_pattern)
			return parse_cpus(parser, comparison);
	}
	if (is_pattern)
		return compile_pattern(parser, comparison);
	literal_read_number(literal);
	if (!quote && !try_sum(parser, comparison, end))
		return false;
	if (term_word(left) == FIELD_TIME || term_word(left) == FIELD_DURATION ||
	    left->kind == TERM_CONSTANT || (left->kind >= TERM_ADD && left->kind <= TERM_DIVIDE))
		return require_number(parser, comparison);
	return true;
}

static bool takes_mask(const struct term *term)
{
	return term->kind == TERM_COMPARISON && term->comparison->relation == RELATION_BITS &&
	       term->comparison->reading == READING_LITERAL && term->comparison->literal.is_number;
}

/* After `field & number`: takes `== 1`, which compares the masked value. */
static bool parse_masked(struct expression_parser *parser, struct term *term)
{
	struct comparison *comparison = term->comparison;
	const struct literal *mask = &comparison->literal;
	const char *before = parser->at;
	const enum relation relation = parse_relation(parser);

	if (relation == RELATION_SET || relation >= RELATION_BITS) {
		parser->at = before;
		return true;
	}
	comparison->mask = mask->negative ? -mask->magnitude : mask->magnitude;
	comparison->relation = relation;
	return parse_right(parser, comparison);
}

static struct term *parse_comparison(struct expression_parser *parser)
{
	const size_t column = parser_column(parser);
	struct term *left = parse_sum(parser);

	if (!left || (takes_mask(left) && !parse_masked(parser, left)))
		return NULL;

	const enum relation relation = parse_relation(parser);

	if (relation == RELATION_SET && left->kind >= TERM_COMPARISON)
		return left;
	/* `(flags & NAME) == 1` would test for a truth value where C has a masked number. */
	if (relation != RELATION_SET && left->kind >= TERM_COMPARISON)
		return parser_fail_at(parser, left->column,
				      _("this is a condition; join it to others with && or ||"));

	struct comparison *comparison =
		arena_alloc(&parser->expression->arena, sizeof(*comparison));

	*ARRAY_ADD(&parser->expression->comparisons) = comparison;
	comparison->left = left;
	comparison->mask = UINT64_MAX;
	comparison->relation = relation;
	if (relation != RELATION_SET && !parse_right(parser, comparison))
		return NULL;

	struct term *term = parser_new_term(parser, TERM_COMPARISON, column, NULL);

	term->comparison = comparison;
	term->height = MAX(left->height, comparison->right ? comparison->right->height : 0);
	return !takes_mask(term) || parse_masked(parser, term) ? term : NULL;
}

static struct term *parse_factor(struct expression_parser *parser)
{
	struct term *term;

	if (++parser->nesting > LIMIT_NESTING)
		return parser_fail(parser, _("the expression is nested too deeply"));

	const size_t column = parser_column(parser);

	if (parser_accept(parser, "!")) {
		term = parse_factor(parser);
		term = term ? parser_new_term(parser, TERM_NOT, column, term) : NULL;
		if (term)
			term->height = term->first_child->height;
	} else {
		term = parse_comparison(parser);
	}
	parser->nesting--;
	return parser->error ? NULL : term;
}

static struct term *parse_list(struct expression_parser *parser, enum term_kind kind)
{
	const size_t column = (size_t)(parser->at - parser->text);
	struct term *first = NULL, **link = &first;
	uint32_t height = 0;

	do {
		*link = kind == TERM_ANY ? parse_list(parser, TERM_ALL) : parse_factor(parser);
		if (!*link)
			return NULL;
		height = MAX(height, (*link)->height);
		link = &(*link)->next;
	} while (parser_accept(parser, kind == TERM_ANY ? "||" : "&&"));

	struct term *list = first->next ? parser_new_term(parser, kind, column, first) : first;

	list->height = height;
	return list;
}

static struct term *parse_condition(struct expression_parser *parser)
{
	return parse_list(parser, TERM_ANY);
}

/* A reading that is still open is settled by a sample of the whole trace. */
static bool needs_whole_index(const struct term *term)
{
	if (term->kind == TERM_FIELD)
		return field_needs_whole_index(term->field);
	if (term->kind == TERM_COMPARISON)
		return term->comparison->reading == READING_EITHER ||
		       needs_whole_index(term->comparison->left) ||
		       (term->comparison->right && needs_whole_index(term->comparison->right));
	for (const struct term *child = term->first_child; child; child = child->next) {
		if (needs_whole_index(child))
			return true;
	}
	return false;
}

static struct error *parse(struct expression_parser *parser, const struct trace_set *set,
			   struct expression **out)
{
	struct expression *expression = parser->expression = xcalloc(1, sizeof(*expression));

	pthread_mutex_init(&expression->binding, NULL);
	parser->parse_condition = parse_condition;
	expression->set = set;
	expression->text = arena_strndup(&expression->arena, parser->text, strlen(parser->text));
	expression->root = parse_condition(parser);
	if (!parser->error && *(parser->at = skip_spaces(parser->at)) &&
	    !(parser->is_in_list && *parser->at == ','))
		parser_fail(parser, _("expected an operator such as ==, && or ||"));
	if (parser->error)
		expression_free(expression);
	else
		expression->needs_whole_index = needs_whole_index(expression->root);
	*out = parser->error ? NULL : expression;
	return parser->error;
}

struct error *expression_parse(const char *text, const struct trace_set *set,
			       struct expression **expression)
{
	return parse(&(struct expression_parser){ .text = text, .at = text }, set, expression);
}

struct error *expression_parse_value(const char *text, size_t *at, const struct trace_set *set,
				     struct expression **expression)
{
	struct expression_parser parser = { .text = text, .at = text + *at, .is_in_list = true };
	struct error *error = parse(&parser, set, expression);

	if (*expression)
		(*expression)->root = term_as_value((*expression)->root);
	*at = (size_t)(parser.at - text);
	return error;
}

void expression_free(struct expression *expression)
{
	if (!expression)
		return;
	for (size_t i = 0; i < expression->comparisons.count; i++)
		regex_free(expression->comparisons.items[i]->literal.regex);
	for (size_t i = 0; i < expression->fields.count; i++)
		free(expression->fields.items[i]->path.items);
	free(expression->comparisons.items);
	free(expression->fields.items);
	pthread_mutex_destroy(&expression->binding);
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

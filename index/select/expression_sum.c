/* Parses fields, numbers and arithmetic, and works out their units. See expression_parse.c. */
#include "index/select/expression_parser.h"
#include "lib/i18n.h"

static bool parse_path(struct expression_parser *parser, struct field *field)
{
	do {
		const char *start = parser->at;

		while (is_word_byte(*parser->at))
			parser->at++;
		if (parser->at == start || (!field->path.count && is_digit(*start))) {
			parser->at = start;
			return parser_fail(parser, _("expected the name of a field"));
		}
		*ARRAY_ADD(&field->path) =
			(struct path_step){ .name = arena_strndup(&parser->expression->arena, start,
								  (size_t)(parser->at - start)) };
		while (*parser->at == '[') {
			struct decimal index;

			parser->at = skip_spaces(parser->at + 1);
			if (!read_decimal(&parser->at, &index) || index.has_fraction ||
			    !parser_accept(parser, "]"))
				return parser_fail(parser, _("expected an index such as [0]"));
			*ARRAY_ADD(&field->path) = (struct path_step){ .index = index.whole };
		}
	} while (*parser->at == '.' && parser->at++);
	return true;
}

static struct term *parse_field(struct expression_parser *parser)
{
	struct expression *expression = parser->expression;
	struct field *field = arena_alloc(&expression->arena, sizeof(*field));
	const bool forced = parser_accept(parser, ".");
	const size_t column = (size_t)(parser->at - parser->text);

	*ARRAY_ADD(&expression->fields) = field;
	field->kind = !forced && parser_accept(parser, "*") ? FIELD_ANY : FIELD_OWN;
	if (field->kind == FIELD_OWN && !parse_path(parser, field))
		return NULL;
	if (!forced && field->path.count == 1)
		field->kind = field_kind_of(field->path.items[0].name);
	if (expression->set && expression->set->clock == CLOCK_KIND_NONE &&
	    (field->kind == FIELD_TIME ||
	     (field->kind == FIELD_DURATION && !expression->set->times_calls)))
		return parser_fail_at(
			parser, column,
			_("this trace has no clock, so it has no times or durations"));
	field_prepare(field, expression->set);

	struct term *term = parser_new_term(parser, TERM_FIELD, column, NULL);

	term->field = field;
	term->unit = field_unit_of(field->kind);
	return term;
}

static struct term *new_constant(struct expression_parser *parser, size_t column, const char *text,
				 size_t length)
{
	struct term *term = parser_new_term(parser, TERM_CONSTANT, column, NULL);

	term->constant = arena_alloc(&parser->expression->arena, sizeof(*term->constant));
	parser_set_text(parser, term->constant, text, length);
	literal_read_number(term->constant);
	term->unit = term->constant->is_duration ? UNIT_DURATION : UNIT_NONE;
	if (!term->constant->is_number)
		return parser_fail_at(
			parser, column,
			_("expected a number, or a duration in ns, us, ms, s, m or h"));
	return term;
}

static struct term *parse_number(struct expression_parser *parser)
{
	const char *start = parser->at;
	const bool is_hex = (start[1] | 0x20) == 'x';

	while (is_word_byte(*parser->at) || *parser->at == '.' ||
	       (!is_hex && (*parser->at == '-' || *parser->at == '+') &&
		(parser->at[-1] | 0x20) == 'e'))
		parser->at++;
	if (is_digit(parser->at[-1]))
		read_time_unit(&parser->at);
	return new_constant(parser, (size_t)(start - parser->text), start,
			    (size_t)(parser->at - start));
}

bool make_timestamp(struct expression_parser *parser, struct term *term)
{
	struct term *first = term;

	while (first->kind == TERM_ADD || first->kind == TERM_SUBTRACT)
		first = first->first_child;
	if (term->unit == UNIT_TIME || first->kind != TERM_CONSTANT || first->unit != UNIT_NONE)
		return true;

	struct error *error = literal_read_time(first->constant, parser->expression->set);

	if (error)
		parser_fail_at(parser, first->column, error->message);
	error_free(error);
	term->unit = UNIT_TIME;
	return !parser->error;
}

static enum field_unit unit_of(enum term_kind kind, const struct term *left,
			       const struct term *right)
{
	if (kind == TERM_SUBTRACT && left->unit == UNIT_TIME && right->unit == UNIT_TIME)
		return UNIT_DURATION;
	if (kind == TERM_ADD || kind == TERM_SUBTRACT)
		return MAX(left->unit, right->unit);
	/* `time / 1ms * 1ms` is a time, rounded down. */
	if (kind == TERM_MULTIPLY && left->kind == TERM_DIVIDE &&
	    left->first_child->unit == UNIT_TIME && right->unit == UNIT_DURATION)
		return UNIT_TIME;
	if (left->unit == UNIT_DURATION && right->unit == UNIT_NONE)
		return UNIT_DURATION;
	return kind == TERM_MULTIPLY && left->unit == UNIT_NONE && right->unit == UNIT_DURATION
		       ? UNIT_DURATION
		       : UNIT_NONE;
}

static bool is_fraction(const struct term *term)
{
	return term->kind == TERM_CONSTANT && term->constant->is_real;
}

static struct term *join(struct expression_parser *parser, enum term_kind kind, struct term *left,
			 struct term *right)
{
	if (!left || !right)
		return NULL;
	if (term_word(left) == FIELD_ANY || term_word(right) == FIELD_ANY)
		return parser_fail_at(parser, (term_word(left) == FIELD_ANY ? left : right)->column,
				      _("expected the name of a field"));
	if (kind == TERM_DIVIDE && right->kind == TERM_CONSTANT &&
	    (right->constant->is_real ? right->constant->real == 0 : !right->constant->magnitude))
		return parser_fail_at(parser, right->column, _("this divides by zero"));
	if (kind == TERM_SUBTRACT &&
	    ((left->unit == UNIT_TIME && is_fraction(right) && !make_timestamp(parser, right)) ||
	     (right->unit == UNIT_TIME && is_fraction(left) && !make_timestamp(parser, left))))
		return NULL;

	struct term *term = parser_new_term(parser, kind, left->column, left);

	left->next = right;
	term->unit = unit_of(kind, left, right);
	term->height = MAX(left->height, right->height) + 1;
	return term->height > LIMIT_NESTING
		       ? parser_fail(parser, _("the expression is nested too deeply"))
		       : term;
}

static struct term *parse_operand(struct expression_parser *parser)
{
	const size_t column = parser_column(parser);
	struct term *term;

	if (parser_accept(parser, "(")) {
		term = term_as_value(parser->parse_condition(parser));
		if (term && !parser_accept(parser, ")"))
			return parser_fail(parser, _("expected ')'"));
		if (term && term->kind != TERM_FIELD) {
			term->column = column;
			term->length = (size_t)(parser->at - parser->text) - column;
		}
		return term;
	}
	if (!parser_accept(parser, "-") && !parser_accept(parser, "\u2212"))
		return is_digit(parser->at[*parser->at == '.']) ? parse_number(parser)
								: parse_field(parser);
	if (++parser->nesting > LIMIT_NESTING)
		return parser_fail(parser, _("the expression is nested too deeply"));
	term = parse_operand(parser);
	parser->nesting--;
	return term ? join(parser, TERM_SUBTRACT, new_constant(parser, column, "0", 1), term)
		    : NULL;
}

static struct term *parse_product(struct expression_parser *parser)
{
	struct term *term = parse_operand(parser);

	while (term && (parser_accept(parser, "*") || parser_accept(parser, "/"))) {
		const enum term_kind kind = parser->at[-1] == '*' ? TERM_MULTIPLY : TERM_DIVIDE;

		term = join(parser, kind, term, parse_operand(parser));
	}
	return term;
}

struct term *parse_sum(struct expression_parser *parser)
{
	struct term *term = parse_product(parser);

	while (term && (parser_accept(parser, "+") || parser_accept(parser, "-") ||
			parser_accept(parser, "\u2212"))) {
		const enum term_kind kind = parser->at[-1] == '+' ? TERM_ADD : TERM_SUBTRACT;

		term = join(parser, kind, term, parse_product(parser));
	}
	return term;
}

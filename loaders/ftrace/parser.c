/* Parses the C expressions of a print format, by recursive descent. */
#include "loaders/ftrace/parser.h"

#include "lib/limits.h"

struct type_name {
	struct c_type base;
	uint32_t stars;
};

static struct print_node parse_unary(struct print_parser *parser);

void parser_expect(struct print_parser *parser, int32_t token)
{
	if (!lexer_take(&parser->lexer, token))
		parser_fail(parser);
}

static struct c_type unsigned_long(const struct print_parser *parser)
{
	return (struct c_type){ parser->kernel->long_size, false };
}

/* A constant has the first type that holds it, from the one that its suffix asks for. */
static struct print_node parse_number(struct print_parser *parser)
{
	struct span text = parser->lexer.text;
	const bool is_decimal = text.data[0] != '0';
	struct c_type type = C_INT;
	uint32_t longs = 0;
	uint64_t value;

	if (!span_take_constant(&text, &value))
		return parser_fail(parser);
	for (size_t i = 0; i < text.length; i++) {
		if ((text.data[i] | 0x20) == 'u')
			type.is_signed = false;
		else if ((text.data[i] | 0x20) == 'l')
			type.size = longs++ ? 8 : parser->kernel->long_size;
		else
			return parser_fail(parser);
	}
	if (value > (is_decimal && type.is_signed ? INT32_MAX : UINT32_MAX))
		type.size = 8;
	if (value >> (8 * type.size - 1))
		type.is_signed = false;
	lexer_next(&parser->lexer);
	return node_constant(value, type);
}

static struct print_node parse_character(struct print_parser *parser)
{
	struct span text = parser->lexer.text;

	if (!text.length)
		return parser_fail(parser);
	lexer_next(&parser->lexer);
	return node_constant((uint8_t)span_take_escaped(&text), C_INT);
}

static struct print_node parse_strings(struct print_parser *parser)
{
	struct text text = { 0 };
	struct print_node node = { .kind = NODE_STRING, .sort = SORT_BYTES, .type = { 1, false } };

	for (; parser->lexer.token == TOKEN_STRING; lexer_next(&parser->lexer)) {
		for (struct span rest = parser->lexer.text; rest.length;)
			text_char(&text, span_take_escaped(&rest));
	}
	node.string = span_string(span_of(
		arena_strndup(&parser->kernel->arena, text.data, text.length), text.length));
	text_free(&text);
	return node;
}

const struct event_field *parse_field_name(struct print_parser *parser)
{
	for (uint32_t i = 0; i < parser->format->field_count; i++) {
		const struct event_field *field = &parser->format->fields[i];

		if (span_is(parser->lexer.text, field->name) &&
		    lexer_take(&parser->lexer, TOKEN_WORD))
			return field;
	}
	parser_fail(parser);
	return NULL;
}

/* Steps over "REC->", with any parentheses around the word. */
static bool take_record(struct lexer *lexer)
{
	struct lexer ahead = *lexer;
	uint32_t open = 0;

	while (open < 3 && lexer_take(&ahead, '('))
		open++;
	if (!span_is(ahead.text, "REC") || !lexer_take(&ahead, TOKEN_WORD))
		return false;
	while (open && lexer_take(&ahead, ')'))
		open--;
	if (open || !lexer_take(&ahead, PAIR('-', '>')))
		return false;
	*lexer = ahead;
	return true;
}

static struct print_node parse_field(struct print_parser *parser)
{
	const struct event_field *field = parse_field_name(parser);

	if (!field)
		return parser_fail(parser);
	if (field->shape != FIELD_NUMBER)
		return node_field_bytes(field);
	return (struct print_node){ .kind = NODE_FIELD,
				    .type = { field->element_size, field->is_signed },
				    .field = field };
}

/* Kernels before 4.1 left these in their formats unresolved. */
static bool find_enumerator(struct span name, uint64_t *value)
{
	static const struct {
		const char *name;
		uint8_t value;
	} known[] = {
		{ "HI_SOFTIRQ", 0 },	   { "TIMER_SOFTIRQ", 1 },   { "NET_TX_SOFTIRQ", 2 },
		{ "NET_RX_SOFTIRQ", 3 },   { "BLOCK_SOFTIRQ", 4 },   { "BLOCK_IOPOLL_SOFTIRQ", 5 },
		{ "IRQ_POLL_SOFTIRQ", 5 }, { "TASKLET_SOFTIRQ", 6 }, { "SCHED_SOFTIRQ", 7 },
		{ "HRTIMER_SOFTIRQ", 8 },  { "RCU_SOFTIRQ", 9 },     { "HRTIMER_NORESTART", 0 },
		{ "HRTIMER_RESTART", 1 },  { "false", 0 },	     { "true", 1 },
	};

	for (size_t i = 0; i < COUNT_OF(known); i++) {
		if (span_is(name, known[i].name)) {
			*value = known[i].value;
			return true;
		}
	}
	return false;
}

static struct print_node resolve_identifier(struct print_parser *parser, struct span name)
{
	const struct kernel_symbol *symbol = NULL;
	uint64_t value;

	for (uint32_t i = parser->variable_count; i--;) {
		const struct span known = parser->variables[i].name;

		if (span_equal(known, name))
			return parser->variables[i].value;
	}
	if (find_enumerator(name, &value))
		return node_constant(value, C_INT);
	if (!parser->in_table) {
		if (++parser->symbol_searches > LIMIT_PRINT_IDENTIFIERS)
			return parser_fail(parser);
		symbol = symbol_table_find_name(kernel_symbols(parser->kernel), name);
	}

	struct print_node node = symbol ? node_constant(symbol->address, unsigned_long(parser))
					: node_constant(0, C_INT);

	node.is_guess = !symbol;
	return node;
}

static struct type_name parse_type_name(struct print_parser *parser)
{
	struct lexer *lexer = &parser->lexer;
	struct span words = span_of(lexer->text.data, 0);
	struct type_name type = { 0 };

	if (span_is(lexer->text, "typeof") || span_is(lexer->text, "__typeof__")) {
		lexer_next(lexer);
		parser_expect(parser, '(');

		const struct print_node example = parse_expression(parser);

		parser_expect(parser, ')');
		if (example.sort == SORT_NUMBER)
			type.base = example.type;
	} else {
		/* The first word may be any typedef, and a tag may be any word. */
		for (bool any = true;
		     lexer->token == TOKEN_WORD && (any || c_is_type_word(lexer->text));
		     lexer_next(lexer)) {
			any = span_is(lexer->text, "struct") || span_is(lexer->text, "union") ||
			      span_is(lexer->text, "enum") || span_is(lexer->text, "const");
			words.length = (size_t)(lexer->rest.data - words.data);
		}
		type.base = c_type_named(words, parser->kernel->long_size);
	}
	for (; lexer->token == '*' || span_is(lexer->text, "const"); lexer_next(lexer))
		type.stars += lexer->token == '*';
	return type;
}

/* Whether a type in parentheses comes next. Most typedefs are unknown, so what follows decides. */
static bool at_cast(const struct print_parser *parser)
{
	struct lexer ahead = parser->lexer;
	bool is_pointer = false;

	if (!lexer_take(&ahead, '(') || ahead.token != TOKEN_WORD)
		return false;
	if (c_is_type_word(ahead.text))
		return true;
	lexer_next(&ahead);
	while (lexer_take(&ahead, '*'))
		is_pointer = true;
	return lexer_take(&ahead, ')') &&
	       (is_pointer || ahead.token == '(' || ahead.token == '~' || ahead.token == '!' ||
		ahead.token == TOKEN_WORD || ahead.token == TOKEN_NUMBER);
}

static struct print_node apply_cast(struct print_parser *parser, struct type_name type,
				    struct print_node operand)
{
	if (type.stars && operand.sort == SORT_BYTES) {
		if (type.stars > 1)
			operand.type = unsigned_long(parser);
		else
			operand.type = type.base.size ? type.base : (struct c_type){ 1, false };
		return operand;
	}
	return node_cast(parser, operand, type.stars ? unsigned_long(parser) : type.base);
}

/* "{ TYPE NAME = VALUE; ... VALUE; }". Other statements need the kernel. */
static struct print_node parse_block(struct print_parser *parser)
{
	struct lexer *lexer = &parser->lexer;
	const uint32_t outer_count = parser->variable_count;

	while (lexer->token == TOKEN_WORD && c_is_type_word(lexer->text)) {
		const struct type_name type = parse_type_name(parser);
		struct variable variable = { .name = lexer->text };

		parser_expect(parser, TOKEN_WORD);
		parser_expect(parser, '=');
		variable.value = apply_cast(parser, type, parse_expression(parser));
		parser_expect(parser, ';');
		if (parser->variable_count == PARSER_VARIABLES)
			return parser_fail(parser);
		parser->variables[parser->variable_count++] = variable;
	}

	const struct print_node value = parse_expression(parser);

	parser_expect(parser, ';');
	parser_expect(parser, '}');
	parser->variable_count = outer_count;
	return value;
}

static struct print_node parse_primary(struct print_parser *parser)
{
	struct lexer *lexer = &parser->lexer;
	const struct span word = lexer->text;
	struct print_node node;

	if (take_record(lexer))
		return parse_field(parser);
	if (lexer->token == TOKEN_NUMBER)
		return parse_number(parser);
	if (lexer->token == TOKEN_CHARACTER)
		return parse_character(parser);
	if (lexer->token == TOKEN_STRING)
		return parse_strings(parser);
	if (lexer_take(lexer, '('))
		node = lexer_take(lexer, '{') ? parse_block(parser) : parse_expression(parser);
	else if (!lexer_take(lexer, TOKEN_WORD))
		return parser_fail(parser);
	else if (lexer_take(lexer, '('))
		node = parse_helper(parser, word);
	else
		return resolve_identifier(parser, word);
	parser_expect(parser, ')');
	return node;
}

static struct print_node parse_postfix(struct print_parser *parser)
{
	struct print_node node = parse_primary(parser);

	while (lexer_take(&parser->lexer, '[')) {
		const struct print_node index = parse_expression(parser);

		node = node_element(parser, node_binary(parser, '+', node, index));
		parser_expect(parser, ']');
	}
	return node;
}

static struct print_node parse_sizeof(struct print_parser *parser)
{
	uint32_t size = 0;

	if (at_cast(parser)) {
		lexer_next(&parser->lexer);

		const struct type_name type = parse_type_name(parser);

		size = type.stars ? parser->kernel->long_size : type.base.size;
		parser_expect(parser, ')');
	} else {
		const struct print_node operand = parse_unary(parser);

		if (operand.sort == SORT_NUMBER)
			size = operand.type.size;
		else if (operand.kind == NODE_FIELD_BYTES && operand.field->shape == FIELD_ARRAY)
			size = operand.field->size;
	}
	return size ? node_constant(size, unsigned_long(parser)) : parser_fail(parser);
}

static struct print_node parse_prefixed(struct print_parser *parser)
{
	struct lexer *lexer = &parser->lexer;

	if (lexer_take(lexer, '+'))
		return parse_unary(parser);
	if (lexer_take(lexer, '-'))
		return node_binary(parser, '-', node_constant(0, C_INT), parse_unary(parser));
	if (lexer_take(lexer, '~'))
		return node_binary(parser, '^', parse_unary(parser), node_constant(~0ULL, C_INT));
	if (lexer_take(lexer, '!'))
		return node_choice(parser, parse_unary(parser), node_constant(0, C_INT),
				   node_constant(1, C_INT));
	if (lexer_take(lexer, '*'))
		return node_element(parser, parse_unary(parser));
	if (lexer_take(lexer, '&')) {
		const struct print_node place = parse_unary(parser);

		return place.kind == NODE_ELEMENT ? *place.operands[0]
						  : node_as(parser, place, SORT_BYTES);
	}
	if (span_is(lexer->text, "sizeof") && lexer_take(lexer, TOKEN_WORD))
		return parse_sizeof(parser);
	if (!at_cast(parser))
		return parse_postfix(parser);
	lexer_next(lexer);

	const struct type_name type = parse_type_name(parser);

	parser_expect(parser, ')');
	return apply_cast(parser, type, parse_unary(parser));
}

static struct print_node parse_nested(struct print_parser *parser,
				      struct print_node (*parse)(struct print_parser *))
{
	if (parser->nesting == LIMIT_NESTING)
		return parser_fail(parser);
	parser->nesting++;

	const struct print_node node = parse(parser);

	parser->nesting--;
	return node;
}

static struct print_node parse_unary(struct print_parser *parser)
{
	return parse_nested(parser, parse_prefixed);
}

/* Returns 0 unless @token is a binary operator. */
static size_t precedence_of(int32_t token)
{
	static const int32_t levels[][4] = {
		{ PAIR('|', '|') },
		{ PAIR('&', '&') },
		{ '|' },
		{ '^' },
		{ '&' },
		{ PAIR('=', '='), PAIR('!', '=') },
		{ '<', '>', PAIR('<', '='), PAIR('>', '=') },
		{ PAIR('<', '<'), PAIR('>', '>') },
		{ '+', '-' },
		{ '*', '/', '%' },
	};

	for (size_t level = 0; level < COUNT_OF(levels); level++) {
		for (size_t i = 0; i < COUNT_OF(levels[0]) && levels[level][i]; i++) {
			if (levels[level][i] == token)
				return level + 1;
		}
	}
	return 0;
}

static struct print_node parse_binary(struct print_parser *parser, size_t above)
{
	struct print_node left = parse_unary(parser);

	for (size_t level; (level = precedence_of(parser->lexer.token)) > above;) {
		const int32_t operation = parser->lexer.token;

		lexer_next(&parser->lexer);
		left = node_binary(parser, operation, left, parse_binary(parser, level));
	}
	return left;
}

struct print_node parse_expression(struct print_parser *parser)
{
	const struct print_node condition = parse_binary(parser, 0);

	if (!lexer_take(&parser->lexer, '?'))
		return condition;

	const struct print_node yes =
		parser->lexer.token == ':' ? condition : parse_nested(parser, parse_expression);

	parser_expect(parser, ':');
	return node_choice(parser, condition, yes, parse_nested(parser, parse_expression));
}

bool parse_print_format(struct kernel *kernel, const struct event_format *format,
			struct arguments *arguments)
{
	struct print_parser parser = { .lexer.rest = format->print_format,
				       .kernel = kernel,
				       .format = format };
	size_t size = 0;

	if (!format->print_format.length || format->print_format.length > LIMIT_PRINT_FORMAT_BYTES)
		return false;
	lexer_next(&parser.lexer);
	do {
		const struct print_node node = parse_expression(&parser);

		*ARRAY_ADD(&arguments->nodes) = node;
		size += node.size + 1;
	} while (size <= LIMIT_PRINT_NODES && lexer_take(&parser.lexer, ','));
	return !parser.failed && parser.lexer.token == TOKEN_END &&
	       arguments->nodes.items[0].kind == NODE_STRING;
}

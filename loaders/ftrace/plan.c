#include "loaders/ftrace/plan.h"

#include "lib/sanitize.h"

#define COMM_BYTES 16
#define MOST_PADDED_DIGITS 16

struct compiler {
	struct kernel *kernel;
	struct arguments arguments;
	size_t used;
	struct text literal;
	bool is_harmless;
	size_t room;
	ARRAY(struct print_step) steps;
};

static void *keep(struct compiler *compiler, const void *bytes, size_t size)
{
	void *kept = arena_alloc(&compiler->kernel->arena, size);

	return size ? memcpy(kept, bytes, size) : kept;
}

static const struct print_node *take_argument(struct compiler *compiler)
{
	if (compiler->used == compiler->arguments.nodes.count)
		return NULL;
	return keep(compiler, &compiler->arguments.nodes.items[compiler->used++],
		    sizeof(struct print_node));
}

static bool take_count(struct compiler *compiler, const struct print_node **count)
{
	*count = take_argument(compiler);
	return *count && (*count)->sort == SORT_NUMBER;
}

/* The kind of step for a number that needs only loading. */
static enum step_kind kind_of(const struct conversion *conversion)
{
	const bool is_decimal = conversion->letter == 'd' || conversion->letter == 'u';

	if (conversion->precision >= 0)
		return STEP_CONVERT;
	if (conversion->flags == CONVERT_ZEROS && conversion->width <= MOST_PADDED_DIGITS) {
		if (is_decimal)
			return STEP_PADDED_DECIMAL;
		return conversion->letter == 'x' ? STEP_PADDED_HEX : STEP_CONVERT;
	}
	if (conversion->flags || conversion->width)
		return STEP_CONVERT;
	if (is_decimal)
		return conversion->letter == 'd' ? STEP_SIGNED : STEP_UNSIGNED;
	if (conversion->letter == 'p' && !conversion->extension[0])
		return STEP_ADDRESS;
	return conversion->letter == 'x' ? STEP_HEX : STEP_CONVERT;
}

/* Finds where the number that @node yields always lies: in a field, or at a fixed index of one. */
static bool find_place(const struct print_node *node, uint32_t *offset, struct c_type *type)
{
	if (node->kind == NODE_FIELD) {
		*offset = node->field->offset;
		*type = (struct c_type){ node->field->element_size, node->field->is_signed };
		return true;
	}
	if (node->kind != NODE_ELEMENT || node->operands[0]->kind != NODE_ADVANCE)
		return false;

	const struct print_node *advance = node->operands[0];
	const struct print_node *array = advance->operands[0], *index = advance->operands[1];

	if (array->kind != NODE_FIELD_BYTES || array->field->shape != FIELD_ARRAY ||
	    index->kind != NODE_CONSTANT || index->value >= array->field->size ||
	    index->value * advance->operand_type.size + node->type.size > array->field->size)
		return false;
	*offset = array->field->offset + (uint32_t)index->value * advance->operand_type.size;
	*type = node->type;
	return true;
}

/* Makes @step load its value already converted, if one load can. */
static bool bind_load(const struct kernel *kernel, const struct step_detail *detail,
		      struct print_step *step)
{
	const struct c_type wanted = detail->conversion.type;
	struct c_type type;

	if (!find_place(detail->value, &step->offset, &type))
		return false;
	if (type.size >= wanted.size) {
		step->offset += kernel->big_endian ? type.size - wanted.size : 0;
		type = wanted;
	}
	step->unused_bits = 64 - 8 * type.size;
	step->is_signed = type.is_signed;
	return !type.is_signed || wanted.is_signed;
}

static void choose_kind(struct kernel *kernel, struct step_detail *detail, struct print_step *step)
{
	const struct conversion *conversion = &detail->conversion;
	const struct print_node *value = detail->value;
	const struct event_field *field = value->many_fields ? NULL : value->field;

	step->kind = kind_of(conversion);
	if (step->kind != STEP_CONVERT && bind_load(kernel, detail, step))
		return;
	step->kind = STEP_CONVERT;
	if (!field || detail->width || detail->precision)
		return;
	step->offset = field->offset;
	if (conversion->letter == 's' && !conversion->width && conversion->precision < 0 &&
	    value->kind == NODE_FIELD_BYTES && field->shape == FIELD_ARRAY &&
	    field->size == COMM_BYTES) {
		step->kind = STEP_COMM;
	} else if (field->shape == FIELD_NUMBER &&
		   (conversion->letter == 's' || conversion->extension[0])) {
		/* Flags, states and symbols take few values, and are costly to print. */
		step->kind = STEP_REMEMBERED;
		step->unused_bits = 64 - 8 * field->element_size;
		step->is_signed = false;
		detail->memos = arena_alloc(&kernel->arena, MEMO_SLOTS * sizeof(*detail->memos));
	}
}

static bool bind_arguments(struct compiler *compiler, struct step_detail *step)
{
	struct conversion *conversion = &step->conversion;

	if (conversion->flags & CONVERT_WIDTH_GIVEN && !take_count(compiler, &step->width))
		return false;
	if (conversion->flags & CONVERT_PRECISION_GIVEN && !take_count(compiler, &step->precision))
		return false;
	step->value = take_argument(compiler);
	if (!step->value)
		return false;
	/*
	 * The target of a pointer field was not recorded, so the pointer is all there is to show.
	 */
	if (conversion_takes_bytes(conversion) && step->value->sort == SORT_NUMBER &&
	    (step->value->kind != NODE_FIELD || step->value->field->is_pointer))
		conversion->extension[0] = '\0';
	if (conversion_takes_bytes(conversion))
		return step->value->sort != SORT_TEXT;
	return conversion->letter == 's' || step->value->sort == SORT_NUMBER;
}

static void add_piece(struct compiler *compiler, struct print_step step, struct span *literal)
{
	step.literal_length = (uint8_t)MIN(literal->length, LITERAL_ROOM);
	memcpy(step.literal, literal->data, step.literal_length);
	*literal = span_after(*literal, LITERAL_ROOM);
	*ARRAY_ADD(&compiler->steps) = step;
	compiler->room +=
		LITERAL_ROOM + (step.kind == STEP_REMEMBERED ? LONGEST_MEMO : NUMBER_ROOM);
}

/* Adds the literal gathered so far, and the conversion of @detail if it has a value. */
static void add_step(struct compiler *compiler, struct step_detail detail)
{
	const size_t length = compiler->literal.length;
	struct span literal = span_of(keep(compiler, compiler->literal.data, length), length);
	struct print_step step = { .kind = STEP_END };

	sanitize_tail(&compiler->literal, 0, SANITIZE_DUMP);
	for (size_t i = 0; i < length; i++)
		compiler->is_harmless &= !(literal.data[i] & 0x80);
	compiler->is_harmless &= compiler->literal.length == length;
	compiler->literal.length = 0;
	detail.literal = literal;
	if (detail.value)
		choose_kind(compiler->kernel, &detail, &step);
	step.detail = keep(compiler, &detail, sizeof(detail));
	while (literal.length > LITERAL_ROOM)
		add_piece(compiler, (struct print_step){ .kind = STEP_LITERAL }, &literal);
	add_piece(compiler, step, &literal);
}

static bool compile_steps(struct compiler *compiler, struct span format)
{
	while (format.length) {
		struct step_detail step = { 0 };

		if (!span_take(&format, "%")) {
			text_char(&compiler->literal, format.data[0]);
			format = span_after(format, 1);
			continue;
		}
		if (!conversion_parse(&format, compiler->kernel->long_size, &step.conversion))
			return false;
		if (step.conversion.letter == '%')
			text_char(&compiler->literal, '%');
		else if (bind_arguments(compiler, &step))
			add_step(compiler, step);
		else
			return false;
	}
	add_step(compiler, (struct step_detail){ 0 });
	return true;
}

static bool is_label(const struct step_detail *step)
{
	const char extension = step->conversion.extension[0];

	if (step->conversion.letter == 's')
		return step->value->has_table || step->value->kind == NODE_FIELD ||
		       step->value->kind == NODE_CPUMASK || step->value->kind == NODE_BITMASK;
	return conversion_takes_bytes(&step->conversion) ||
	       (extension && strchr("sSfF", extension));
}

/* Whether @node prints a whole field byte by byte, or element by element. */
static bool is_dump_of(const struct print_node *node)
{
	return (node->kind == NODE_ARRAY || node->kind == NODE_HEX) &&
	       node->operands[0]->kind == NODE_FIELD_BYTES;
}

static void gather_hints(struct print_plan *plan, const struct event_format *format)
{
	for (const struct print_step *at = plan->steps; at->kind != STEP_END; at++) {
		const struct step_detail *step = at->detail;

		/* The count of the bytes may come from another field. */
		if (step && is_dump_of(step->value))
			plan->hints[step->value->operands[0]->field - format->fields].is_binary =
				true;
		if (!step || !step->value->field || step->value->many_fields)
			continue;

		struct field_hint *hint = &plan->hints[step->value->field - format->fields];

		if (!hint->label && is_label(step))
			hint->label = step;
		else if (hint->label && at[-1].detail == hint->label && !step->literal.length &&
			 step->conversion.letter == 's' && step->value->kind == NODE_CHOICE)
			hint->label_end = step;
		if (step->value->kind == NODE_FLAGS ||
		    (step->value->sort == SORT_NUMBER && strchr("xXp", step->conversion.letter)))
			hint->is_hex = true;
		hint->is_stack |= step->value->kind == NODE_STACK;
	}
}

static void compile_print_format(struct kernel *kernel, const struct event_format *format,
				 struct print_plan *plan)
{
	struct compiler compiler = { .kernel = kernel, .used = 1, .is_harmless = true };

	plan->kind = PLAN_FIELDS;
	if (parse_print_format(kernel, format, &compiler.arguments) &&
	    compile_steps(&compiler, compiler.arguments.nodes.items[0].string)) {
		plan->kind = PLAN_STEPS;
		plan->steps = keep(&compiler, compiler.steps.items,
				   compiler.steps.count * sizeof(*plan->steps));
		plan->room = compiler.room;
		plan->is_harmless = compiler.is_harmless;
		gather_hints(plan, format);
	}
	free(compiler.arguments.nodes.items);
	free(compiler.steps.items);
	text_free(&compiler.literal);
}

/* The kernel prints these with code of its own, and their print formats fall short. */
static void recognise_special(const struct event_format *format, struct print_plan *plan)
{
	if (format_is_stack(format)) {
		plan->data = format_field(format, "caller");
		plan->count = format_number(format, "size");
		for (const struct print_step *step = plan->steps; step;
		     step = step->kind == STEP_END ? NULL : step + 1) {
			if (!plan->first)
				plan->first = step->detail;
			else if (!plan->second)
				plan->second = step->detail;
			plan->last = step->detail;
		}
		if (plan->data && plan->second)
			plan->kind = PLAN_STACK;
	} else if (format_is_ftrace(format, "bprint")) {
		plan->data = format_field(format, "buf");
		plan->caller = format_number(format, "ip");
		plan->string = format_number(format, "fmt");
		if (plan->data && plan->caller && plan->string)
			plan->kind = PLAN_BPRINT;
	} else if (format_is_ftrace(format, "raw_data") && format_field(format, "buf")) {
		plan->hints[format_field(format, "buf") - format->fields].is_binary = true;
	}
}

static void recognise_function(const struct event_format *format, struct print_plan *plan)
{
	const struct event_field *result = format_number(format, "retval");

	if (strcmp(format->system, "ftrace") != 0)
		return;
	plan->function =
		format_number(format, format_is_ftrace(format, "function") ? "ip" : "func");
	if (!plan->function)
		return;
	plan->arguments = format_field(format, "args");
	if (result)
		plan->hints[result - format->fields].is_result = true;
}

const struct print_plan *plan_compile(struct kernel *kernel, const struct event_format *format)
{
	pthread_mutex_lock(&kernel->format_lock);
	if (!format->plan) {
		struct print_plan *plan = arena_alloc(&kernel->arena, sizeof(*plan));

		plan->hints =
			arena_alloc(&kernel->arena, format->field_count * sizeof(*plan->hints));
		compile_print_format(kernel, format, plan);
		recognise_special(format, plan);
		recognise_function(format, plan);
		kernel->formats[format->id]->plan = plan;
	}
	pthread_mutex_unlock(&kernel->format_lock);
	return format->plan;
}

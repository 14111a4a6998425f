#include "loaders/ftrace/plan.h"

struct compiler {
	struct kernel *kernel;
	struct arguments arguments;
	size_t used;
	struct text literal;
	ARRAY(struct step) steps;
};

static void *keep(struct compiler *compiler, const void *bytes, size_t size, size_t room)
{
	void *kept = arena_alloc(&compiler->kernel->arena, MAX(size, room));

	return size ? memcpy(kept, bytes, size) : kept;
}

static const struct node *take_argument(struct compiler *compiler)
{
	if (compiler->used == compiler->arguments.nodes.count)
		return NULL;
	return keep(compiler, &compiler->arguments.nodes.items[compiler->used++],
		    sizeof(struct node), 0);
}

static bool take_count(struct compiler *compiler, const struct node **count)
{
	*count = take_argument(compiler);
	return *count && (*count)->sort == SORT_NUMBER;
}

static enum step_kind kind_of(const struct conversion *conversion)
{
	if (conversion->flags || conversion->width || conversion->precision >= 0)
		return STEP_CONVERT;
	switch (conversion->letter) {
	case 'u':
		return STEP_UNSIGNED;
	case 'd':
		return STEP_SIGNED;
	case 'x':
		return STEP_HEX;
	case 's':
		return STEP_TEXT;
	case 'p':
		return conversion->extension[0] ? STEP_CONVERT : STEP_ADDRESS;
	default:
		return STEP_CONVERT;
	}
}

static bool bind_arguments(struct compiler *compiler, struct step *step)
{
	struct conversion *conversion = &step->conversion;

	if (conversion->flags & CONVERT_WIDTH_GIVEN && !take_count(compiler, &step->width))
		return false;
	if (conversion->flags & CONVERT_PRECISION_GIVEN && !take_count(compiler, &step->precision))
		return false;
	step->value = take_argument(compiler);
	if (!step->value)
		return false;
	/* The target of a pointer field was not recorded, so the pointer is all there is to show.
	 */
	if (conversion_takes_bytes(conversion) && step->value->sort == SORT_NUMBER &&
	    (step->value->kind != NODE_FIELD || step->value->field->is_pointer))
		conversion->extension[0] = '\0';
	step->kind = kind_of(conversion);
	if (conversion_takes_bytes(conversion))
		return step->value->sort != SORT_TEXT;
	return conversion->letter == 's' || step->value->sort == SORT_NUMBER;
}

static void add_step(struct compiler *compiler, struct step step)
{
	const struct text *literal = &compiler->literal;

	step.literal = span_of(keep(compiler, literal->data, literal->length, LITERAL_ROOM),
			       literal->length);
	*ARRAY_ADD(&compiler->steps) = step;
	compiler->literal.length = 0;
}

static bool compile_steps(struct compiler *compiler, struct span format)
{
	while (format.length) {
		struct step step = { 0 };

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
	add_step(compiler, (struct step){ .kind = STEP_END });
	return true;
}

static bool is_label(const struct step *step)
{
	const char extension = step->conversion.extension[0];

	if (step->conversion.letter == 's')
		return step->value->has_table || step->value->kind == NODE_FIELD ||
		       step->value->kind == NODE_CPUMASK || step->value->kind == NODE_BITMASK;
	return conversion_takes_bytes(&step->conversion) ||
	       (extension && strchr("sSfF", extension));
}

static void gather_hints(struct print_plan *plan, const struct event_format *format)
{
	for (const struct step *step = plan->steps; step->kind != STEP_END; step++) {
		if (!step->value->field || step->value->many_fields)
			continue;

		struct field_hint *hint = &plan->hints[step->value->field - format->fields];

		if (!hint->label && is_label(step))
			hint->label = step;
		if (step->value->kind == NODE_FLAGS ||
		    (step->value->sort == SORT_NUMBER && strchr("xXp", step->conversion.letter)))
			hint->is_hex = true;
	}
}

static void compile_print_format(struct kernel *kernel, const struct event_format *format,
				 struct print_plan *plan)
{
	struct compiler compiler = { .kernel = kernel, .used = 1 };

	plan->kind = PLAN_FIELDS;
	if (parse_print_format(kernel, format, &compiler.arguments) &&
	    compile_steps(&compiler, compiler.arguments.nodes.items[0].string)) {
		plan->kind = PLAN_STEPS;
		plan->steps = keep(&compiler, compiler.steps.items,
				   compiler.steps.count * sizeof(*plan->steps), 0);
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
		if (plan->data && plan->steps && plan->steps->kind != STEP_END)
			plan->kind = PLAN_STACK;
	} else if (!strcmp(format->system, "ftrace") && !strcmp(format->name, "bprint")) {
		plan->data = format_field(format, "buf");
		plan->caller = format_number(format, "ip");
		plan->string = format_number(format, "fmt");
		if (plan->data && plan->caller && plan->string)
			plan->kind = PLAN_BPRINT;
	}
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
		kernel->formats[format->id]->plan = plan;
	}
	pthread_mutex_unlock(&kernel->format_lock);
	return format->plan;
}

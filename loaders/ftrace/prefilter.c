/* What the text of an event can hold, told from its print format alone. */
#include "lib/limits.h"
#include "loaders/ftrace/plan.h"
#include "loaders/ftrace/render.h"

/* With the padding, prefixes and "(nil)". */
#define NUMBER_BYTES "0123456789abcdefABCDEFxX+- (nil)"
#define ANY_PLACE UINT32_MAX

/* What one conversion can print. */
struct text_gap {
	const struct needle *needle;
	uint32_t places; /* see needle_places() */
	size_t most;	 /* bytes, apart from a number and the padding */
};

static void allow(struct text_gap *gap, struct span text)
{
	gap->places |= needle_places(gap->needle, text.data, text.length);
	gap->most += text.length;
}

static void allow_symbols(struct text_gap *gap, struct kernel *kernel)
{
	size_t count;
	const struct kernel_symbol *symbols = symbol_table_all(kernel_symbols(kernel), &count);
	bool used[UINT8_MAX + 1] = { false };

	for (size_t i = 0; i < count; i++) {
		for (size_t at = 0; at < symbols[i].name.length; at++)
			used[(uint8_t)symbols[i].name.data[at]] = true;
		gap->most = MAX(gap->most, symbols[i].name.length);
	}
	for (size_t byte = 0; byte < COUNT_OF(used); byte++) {
		if (used[byte])
			allow(gap, span_of(&(char){ (char)byte }, 1));
	}
}

/* Follows evaluate_text(). */
static void allow_text(struct text_gap *gap, const struct print_node *node)
{
	switch (node->kind) {
	case NODE_CHOICE:
		allow_text(gap, node->operands[1]);
		allow_text(gap, node->operands[2]);
		break;
	case NODE_STRING:
		allow(gap, node->string);
		break;
	case NODE_SYMBOLIC:
	case NODE_FLAGS:
		for (uint32_t i = 0; i < node->entry_count; i++) {
			allow(gap, node->entries[i].name);
			allow(gap, node->string);
		}
		break;
	default:
		gap->places = ANY_PLACE;
	}
}

/* Follows step_convert(). */
static struct text_gap gap_of(struct kernel *kernel, const struct step_detail *step,
			      const struct needle *needle)
{
	const struct conversion *conversion = &step->conversion;
	struct text_gap gap = { .needle = needle };

	if (step->width || step->precision || conversion->letter == 'c' ||
	    conversion_takes_bytes(conversion))
		gap.places = ANY_PLACE;
	else if (conversion->letter == 's')
		allow_text(&gap, step->value);
	else if (conversion->extension[0])
		allow_symbols(&gap, kernel);
	allow(&gap, span_from(NUMBER_BYTES));
	gap.most += NUMBER_ROOM + (size_t)conversion->width + (size_t)MAX(conversion->precision, 0);
	return gap;
}

/* The most bytes that @step prints if it is a plain "%s" of an array, such as a comm; else 0. */
static size_t array_width(const struct step_detail *step)
{
	if (step->width || step->precision || step->conversion.letter != 's' ||
	    step->value->kind != NODE_FIELD_BYTES || step->value->field->shape != FIELD_ARRAY)
		return 0;
	return MAX(step->value->field->size, (size_t)step->conversion.width);
}

bool render_may_reach(struct kernel *kernel, const struct event_format *format,
		      struct needle_trail *trail)
{
	const struct print_plan *plan = plan_of(kernel, format);
	size_t most = 0;

	if (plan->kind != PLAN_STEPS)
		return true;
	for (const struct print_step *step = plan->steps; !trail->found; step++) {
		needle_trail_pass(trail, step->literal, step->literal_length);
		most += step->literal_length;
		if (step->kind == STEP_END)
			break;
		if (step->kind == STEP_LITERAL)
			continue;

		const struct text_gap gap = gap_of(kernel, step->detail, trail->needle);
		const size_t width = array_width(step->detail);

		if (width)
			needle_trail_pass_few(trail, width);
		else
			needle_trail_pass_any(trail, gap.places);
		most += gap.most + width;
	}
	/* A text that is too long gives way to the fields. */
	return trail->found || most > LIMIT_PRINT_TEXT_BYTES;
}

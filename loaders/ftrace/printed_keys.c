/* The "KEY=VALUE" words of a print format as fields, such as action=TIMER for the field `vec`. */
#include <ctype.h>

#include "lib/limits.h"
#include "loaders/ftrace/plan.h"
#include "loaders/ftrace/render.h"

/* The word before the "=" or "=0x" that ends the literal of @step; empty if there is none. */
static struct span key_of(const struct step_detail *step)
{
	const char *text = step->literal.data;
	size_t end = step->literal.length, start;

	if (end >= 2 && text[end - 2] == '0' && text[end - 1] == 'x')
		end -= 2;
	if (!end || text[--end] != '=')
		return span_from("");
	for (start = end; start && (isalnum((uint8_t)text[start - 1]) || text[start - 1] == '_');)
		start--;
	return span_of(text + start, end - start);
}

/* Whether the step after @at prints a further part of the same value. */
static bool is_continued(const struct print_step *at)
{
	return at[1].kind != STEP_END && at[1].detail && is_joint(at[1].detail->literal);
}

/* The field that alone decides the value that starts at @at, if it is a number; else NULL. */
static const struct event_field *sole_field(const struct print_step *at)
{
	const struct event_field *field = at->detail->value->field;

	for (;; at++) {
		if (at->detail->value->field != field || at->detail->value->many_fields)
			return NULL;
		if (!is_continued(at))
			return field && field->shape == FIELD_NUMBER ? field : NULL;
	}
}

static bool prints_plain_number(const struct print_step *at)
{
	const struct conversion *conversion = &at->detail->conversion;

	return !is_continued(at) && strchr("duxXop", conversion->letter) &&
	       !conversion->extension[0];
}

int32_t render_find_key(struct kernel *kernel, const struct event_format *format, const char *key)
{
	const struct print_plan *plan = plan_of(kernel, format);

	if (plan->kind != PLAN_STEPS)
		return -1;
	for (const struct print_step *at = plan->steps; at->kind != STEP_END; at++) {
		if (at->detail && span_is(key_of(at->detail), key))
			return at->detail->value->is_guess ? -1 : (int32_t)(at - plan->steps);
	}
	return -1;
}

const struct event_field *render_field_of_key(struct kernel *kernel,
					      const struct event_format *format, uint32_t number)
{
	const struct print_step *at = &plan_of(kernel, format)->steps[number];

	return prints_plain_number(at) && at->detail->value->kind != NODE_FIELD ? NULL
										: sole_field(at);
}

static void append_value(const struct print_step *at, const struct kernel_record *record,
			 struct text *out)
{
	step_convert(at->detail, record, out);
	while (is_continued(at) && out->length <= LIMIT_PRINT_TEXT_BYTES) {
		at++;
		append_span(out, at->detail->literal);
		step_convert(at->detail, record, out);
	}
}

void render_printed_key(struct kernel *kernel, const struct event_format *format, uint32_t number,
			const uint8_t *payload, uint32_t size, struct field_sink *sink)
{
	const struct print_step *at = &plan_of(kernel, format)->steps[number];
	const struct conversion *conversion = &at->detail->conversion;
	const struct kernel_record record = { kernel, payload, size };
	const struct event_field *field = sole_field(at);
	struct text name = { 0 }, shown = { 0 };

	append_span(&name, key_of(at->detail));

	struct value value = { .name = text_terminate(&name) };

	if (prints_plain_number(at)) {
		value.kind = conversion->type.is_signed ? VALUE_SIGNED : VALUE_UNSIGNED;
		value.flags = strchr("xXp", conversion->letter) ? VALUE_HEX : 0;
		value.integer =
			c_convert(evaluate_number(at->detail->value, &record), conversion->type);
	} else if (field) {
		append_value(at, &record, &shown);
		value.kind = field->is_signed ? VALUE_SIGNED : VALUE_UNSIGNED;
		value.integer = field_number(field, payload);
		value.label = shown.length ? shown.data : NULL;
		value.label_length = shown.length;
	} else {
		append_value(at, &record, &shown);
		value.kind = VALUE_STRING;
		value.bytes = text_terminate(&shown);
		value.size = shown.length;
	}
	sink->value(sink, &value);
	text_free(&name);
	text_free(&shown);
}

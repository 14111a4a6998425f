/* An event's text, by whichever kind of plan it has. */
#include "loaders/ftrace/render.h"

#include "lib/limits.h"
#include "lib/sanitize.h"
#include "loaders/ftrace/plan.h"

static uint64_t stack_entry(const struct kernel *kernel, struct span entries, size_t at)
{
	return load_unsigned(entries.data + at, kernel->long_size, kernel->big_endian);
}

struct span stack_entries(const struct print_plan *plan, const struct kernel_record *record)
{
	const struct kernel *kernel = record->kernel;
	const struct span all = field_bytes(plan->data, record->payload, record->size);
	const uint64_t count = plan->count ? field_number(plan->count, record->payload) : 0;
	size_t length = 0;

	/* Older kernels leave the count 0, or end the stack with an entry of all ones. */
	while (length + kernel->long_size <= all.length &&
	       (!count || length / kernel->long_size < count)) {
		const uint64_t address = stack_entry(kernel, all, length);

		if (!address || address == kernel_address(kernel, UINT64_MAX))
			break;
		length += kernel->long_size;
	}
	return span_of(all.data, length);
}

/* Prints every entry as the print format does its first two. */
static void append_stack(const struct print_plan *plan, const struct kernel_record *record,
			 struct text *out)
{
	const struct span entries = stack_entries(plan, record);
	const size_t most = out->length + LIMIT_PRINT_TEXT_BYTES;

	if (!entries.length)
		return;
	for (size_t at = 0; at < entries.length && out->length < most;
	     at += record->kernel->long_size) {
		append_span(out, (at ? plan->second : plan->first)->literal);
		convert_number(out, record->kernel, &plan->first->conversion,
			       stack_entry(record->kernel, entries, at));
	}
	append_span(out, plan->last->literal);
}

static bool append_bprint(const struct print_plan *plan, const struct kernel_record *record,
			  struct text *out)
{
	append_symbol(out, record->kernel,
		      kernel_address(record->kernel, field_number(plan->caller, record->payload)),
		      false);
	text_string(out, ": ");
	return bprint_message(plan, record, out);
}

static void append_field_number(const struct event_field *field, uint64_t value, struct text *out)
{
	if (field->is_pointer)
		append_address(out, value);
	else if (field->is_signed)
		text_signed(out, sign_extend(value, 8 * field->element_size));
	else
		text_unsigned(out, value);
}

static void append_field(const struct event_field *field, const struct kernel_record *record,
			 struct text *out)
{
	const struct span bytes = field_bytes(field, record->payload, record->size);
	const size_t size = field->element_size;

	if (field->is_text) {
		append_span(out, span_string(bytes));
		return;
	}
	if (field->shape != FIELD_NUMBER)
		text_char(out, '[');
	for (size_t at = 0; at + size <= bytes.length; at += size) {
		if (at)
			text_char(out, ',');
		append_field_number(field, load_unsigned(bytes.data + at, size, field->big_endian),
				    out);
	}
	if (field->shape != FIELD_NUMBER)
		text_char(out, ']');
}

static NOINLINE void append_fields(const struct event_format *format,
				   const struct kernel_record *record, struct text *out)
{
	const size_t start = out->length;

	for (uint32_t i = 0; i < format->field_count; i++) {
		const struct event_field *field = &format->fields[i];

		if (field->is_common)
			continue;
		if (out->length > start)
			text_char(out, ' ');
		if (out->length - start > LIMIT_PRINT_TEXT_BYTES) {
			text_string(out, "...");
			break;
		}
		text_string(out, field->name);
		text_char(out, '=');
		append_field(field, record, out);
	}
}

/* Returns false if the event must be shown as its fields. */
static NOINLINE bool append_special(const struct print_plan *plan,
				    const struct kernel_record *record, struct text *out)
{
	if (plan->kind == PLAN_STACK)
		append_stack(plan, record, out);
	return plan->kind == PLAN_STACK ||
	       (plan->kind == PLAN_BPRINT && append_bprint(plan, record, out));
}

void render_event_text(struct kernel *kernel, const struct event_format *format,
		       const uint8_t *payload, uint32_t size, struct text *out)
{
	const struct print_plan *plan = plan_of(kernel, format);
	const struct kernel_record record = { kernel, payload, size };
	const size_t start = out->length;
	const enum steps_result result =
		LIKELY(plan->kind == PLAN_STEPS) ? steps_run(plan, &record, out) : STEPS_FAILED;

	if (UNLIKELY(result == STEPS_FAILED) && !append_special(plan, &record, out)) {
		out->length = start;
		append_fields(format, &record, out);
	}
	if (out->length > start && out->data[out->length - 1] == '\n')
		out->length--;
	if (UNLIKELY(result != STEPS_HARMLESS))
		sanitize_tail(out, start, SANITIZE_DUMP);
}

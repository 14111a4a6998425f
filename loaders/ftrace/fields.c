/* An event's fields as typed values, with the names that its print format gives to numbers. */
#include "loaders/ftrace/plan.h"
#include "loaders/ftrace/render.h"

struct field_writer {
	struct kernel_record record;
	const struct print_plan *plan;
	struct field_sink *sink;
	struct text label;
};

/* A number that has no name is printed as itself, which is no label. */
static void append_label(const struct step_detail *step, const struct kernel_record *record,
			 struct text *out)
{
	const size_t start = out->length;

	if (!step)
		return;
	if (step->conversion.letter == 's')
		evaluate_text(step->value, record, out);
	else
		step_convert(step, record, out);
	if (out->length == start || step->value->field->shape != FIELD_NUMBER)
		return;

	struct span label = span_of(out->data + start, out->length - start);
	uint64_t number;

	if (span_take(&label, "0x") ||
	    (step->value->kind == NODE_FIELD && span_take_number(&label, 16, &number) &&
	     !label.length && number == evaluate_number(step->value, record)))
		out->length = start;
}

void render_field_label(struct kernel *kernel, const struct event_format *format,
			const struct event_field *field, const uint8_t *payload, uint32_t size,
			struct text *out)
{
	append_label(plan_of(kernel, format)->hints[field - format->fields].label,
		     &(struct kernel_record){ kernel, payload, size }, out);
}

static void write_number(struct field_writer *writer, const struct event_field *field,
			 const char *at, const char *name, bool is_hex)
{
	const struct c_type type = { field->element_size, field->is_signed };
	const struct value value = {
		.kind = field->is_signed ? VALUE_SIGNED : VALUE_UNSIGNED,
		.flags = is_hex || field->is_pointer ? VALUE_HEX : 0,
		.name = name,
		.type = name ? field->type : NULL,
		.integer = c_convert(load_unsigned(at, type.size, field->big_endian), type),
		.label = writer->label.length ? writer->label.data : NULL,
		.label_length = writer->label.length,
	};

	writer->sink->value(writer->sink, &value);
}

static void write_array(struct field_writer *writer, const struct event_field *field,
			struct span bytes, bool is_hex)
{
	const bool is_stack = writer->plan->kind == PLAN_STACK && field == writer->plan->data;
	struct kernel *kernel = writer->record.kernel;
	const size_t size = field->element_size;

	if (is_stack)
		bytes = stack_entries(writer->plan, &writer->record);
	writer->sink->value(writer->sink, &(struct value){ .kind = VALUE_ARRAY,
							   .name = field->name,
							   .type = field->type,
							   .size = bytes.length / size });
	for (size_t at = 0; at + size <= bytes.length; at += size) {
		const uint64_t address = load_unsigned(bytes.data + at, size, field->big_endian);
		const struct kernel_symbol *symbol =
			is_stack ? symbol_table_find(kernel_symbols(kernel), address) : NULL;

		writer->label.length = 0;
		if (symbol)
			append_span(&writer->label, symbol->name);
		write_number(writer, field, bytes.data + at, NULL, is_hex || is_stack);
	}
	writer->sink->close(writer->sink);
}

static void write_string(struct field_writer *writer, const struct event_field *field,
			 struct span string)
{
	writer->sink->value(writer->sink, &(struct value){ .kind = VALUE_STRING,
							   .name = field->name,
							   .type = field->type,
							   .bytes = string.data,
							   .size = string.length });
}

static void write_field(struct field_writer *writer, const struct event_field *field,
			const struct field_hint *hint)
{
	const struct kernel_record *record = &writer->record;
	const struct span bytes = field_bytes(field, record->payload, record->size);
	struct text *label = &writer->label;

	label->length = 0;
	if (field->shape == FIELD_NUMBER) {
		append_label(hint->label, record, label);
		write_number(writer, field, bytes.data, field->name, hint->is_hex);
	} else if (hint->label && hint->label->value->sort != SORT_NUMBER &&
		   !hint->label->value->has_table) {
		/* A network address, say, is of more use as it is printed than as bytes. */
		append_label(hint->label, record, label);
		write_string(writer, field, span_of(label->data, label->length));
	} else if (writer->plan->kind == PLAN_BPRINT && field == writer->plan->data &&
		   bprint_message(writer->plan, record, label)) {
		write_string(writer, field, span_of(label->data, label->length));
	} else if (field->is_text) {
		write_string(writer, field, span_string(bytes));
	} else {
		write_array(writer, field, bytes, hint->is_hex);
	}
}

void render_event_field(struct kernel *kernel, const struct event_format *format, uint32_t number,
			const uint8_t *payload, uint32_t size, struct field_sink *sink)
{
	struct field_writer writer = { .record = { kernel, payload, size },
				       .plan = plan_of(kernel, format),
				       .sink = sink };

	write_field(&writer, &format->fields[number], &writer.plan->hints[number]);
	text_free(&writer.label);
}

void render_event_fields(struct kernel *kernel, const struct event_format *format,
			 const uint8_t *payload, uint32_t size, struct field_sink *sink)
{
	struct field_writer writer = { .record = { kernel, payload, size },
				       .plan = plan_of(kernel, format),
				       .sink = sink };

	for (uint32_t i = 0; i < format->field_count; i++) {
		if (!format->fields[i].is_common)
			write_field(&writer, &format->fields[i], &writer.plan->hints[i]);
	}
	text_free(&writer.label);
}

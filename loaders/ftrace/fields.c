/* An event's fields as typed values, with the names that its print format gives to numbers. */
#include "loaders/ftrace/plan.h"
#include "loaders/ftrace/render.h"

#define MAX_ERRNO 4095

struct field_writer {
	struct kernel_record record;
	const struct print_plan *plan;
	struct field_sink *sink;
	struct text label;
};

/* A number that has no name is printed as itself, which is no label. */
static void append_label(const struct field_hint *hint, const struct kernel_record *record,
			 struct text *out)
{
	const struct step_detail *step = hint->label;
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
	else if (hint->label_end)
		evaluate_text(hint->label_end->value, record, out);
}

void render_field_label(struct kernel *kernel, const struct event_format *format,
			const struct event_field *field, const uint8_t *payload, uint32_t size,
			struct text *out)
{
	append_label(&plan_of(kernel, format)->hints[field - format->fields],
		     &(struct kernel_record){ kernel, payload, size }, out);
}

static void write_number(struct field_writer *writer, const struct event_field *field,
			 const char *at, const char *name, bool is_hex)
{
	const struct c_type type = { field->element_size, field->is_signed && !field->is_text };
	const struct value value = {
		.kind = type.is_signed ? VALUE_SIGNED : VALUE_UNSIGNED,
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
			struct span bytes, const struct field_hint *hint)
{
	const bool is_own_stack = writer->plan->kind == PLAN_STACK && field == writer->plan->data;
	const bool is_stack = is_own_stack || hint->is_stack;
	struct kernel *kernel = writer->record.kernel;
	const size_t size = field->element_size;

	if (is_own_stack)
		bytes = stack_entries(writer->plan, &writer->record);
	else if (is_stack)
		bytes = saved_stack(kernel, bytes);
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
		write_number(writer, field, bytes.data + at, NULL, hint->is_hex || is_stack);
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

static void write_string_list(struct field_writer *writer, const struct event_field *field,
			      struct span words)
{
	writer->sink->value(writer->sink, &(struct value){ .kind = VALUE_ARRAY,
							   .name = field->name,
							   .type = field->type,
							   .size = words.length / 4 });
	for (; words.length; words = span_after(words, 4)) {
		const struct span string =
			span_string(located_bytes(load_u32(words.data, field->big_endian),
						  writer->record.payload, writer->record.size));

		sink_string(writer->sink, NULL, string.data, string.length);
	}
	writer->sink->close(writer->sink);
}

static bool find_prototype(const struct field_writer *writer, struct prototype *prototype)
{
	struct kernel *kernel = writer->record.kernel;
	const struct prototype_table *table = kernel_prototypes(kernel);
	const struct kernel_symbol *symbol =
		table ? symbol_table_find(
				kernel_symbols(kernel),
				field_number(writer->plan->function, writer->record.payload))
		      : NULL;

	return symbol && prototype_table_find(table, symbol->name, prototype);
}

static void write_register(struct field_writer *writer, const struct parameter *parameter,
			   uint64_t bits)
{
	writer->sink->value(
		writer->sink,
		&(struct value){ .kind = parameter->type.is_signed ? VALUE_SIGNED : VALUE_UNSIGNED,
				 .flags = parameter->is_pointer ? VALUE_HEX : 0,
				 .name = parameter->name,
				 .type = parameter->type_name,
				 .integer = c_convert(bits, parameter->type) });
}

static bool is_error(uint64_t bits, uint8_t size)
{
	const int64_t value = (int64_t)c_convert(bits, (struct c_type){ size, true });

	return value < 0 && value >= -MAX_ERRNO;
}

/*
 * The kernel records the whole register. With no type to go by, it takes an error number for
 * negative, also in the lower half alone, where a function that returns int leaves it.
 */
static void write_result(struct field_writer *writer, const struct event_field *field)
{
	const uint64_t bits = field_number(field, writer->record.payload);
	const uint8_t size = bits >> 32 ? 8 : 4;
	struct parameter result = { .type_name = field->type,
				    .type = { field->element_size, false },
				    .is_pointer = true };
	struct prototype prototype;

	if (find_prototype(writer, &prototype) && prototype.result.type.size) {
		result = prototype.result;
		if (result.is_pointer && is_error(bits, result.type.size))
			result = (struct parameter){ .type = { result.type.size, true } };
	} else if (is_error(bits, size)) {
		result = (struct parameter){ .type = { size, true } };
	}
	result.name = field->name;
	write_register(writer, &result, bits);
}

/* One that is called like a field of the event is left to `args`. */
static void write_arguments(struct field_writer *writer, const struct event_format *format)
{
	const struct kernel_record *record = &writer->record;
	const struct span words =
		field_bytes(writer->plan->arguments, record->payload, record->size);
	const size_t size = record->kernel->long_size;
	struct prototype prototype;

	if (!words.length || !find_prototype(writer, &prototype))
		return;
	for (size_t i = 0; i < MIN(prototype.count, words.length / size); i++) {
		if (!format_field(format, prototype.parameters[i].name))
			write_register(writer, &prototype.parameters[i],
				       load_unsigned(words.data + i * size, size,
						     record->kernel->big_endian));
	}
}

static void write_field(struct field_writer *writer, const struct event_field *field,
			const struct field_hint *hint)
{
	const struct kernel_record *record = &writer->record;
	const struct span bytes = field_bytes(field, record->payload, record->size);
	struct text *label = &writer->label;

	label->length = 0;
	if (hint->is_result) {
		write_result(writer, field);
	} else if (field->is_string_list) {
		write_string_list(writer, field, bytes);
	} else if (field->shape == FIELD_NUMBER) {
		append_label(hint, record, label);
		write_number(writer, field, bytes.data, field->name, hint->is_hex);
	} else if (hint->label && hint->label->value->sort != SORT_NUMBER &&
		   !hint->label->value->has_table) {
		/* A network address, say, is of more use as it is printed than as bytes. */
		append_label(hint, record, label);
		write_string(writer, field, span_of(label->data, label->length));
	} else if (writer->plan->kind == PLAN_BPRINT && field == writer->plan->data &&
		   bprint_message(writer->plan, record, label)) {
		write_string(writer, field, span_of(label->data, label->length));
	} else if (field->is_text && !hint->is_binary) {
		write_string(writer, field, span_string(bytes));
	} else {
		write_array(writer, field, bytes, hint);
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
	if (writer.plan->arguments)
		write_arguments(&writer, format);
	text_free(&writer.label);
}

bool render_adds_fields(struct kernel *kernel, const struct event_format *format)
{
	return plan_of(kernel, format)->arguments && kernel_prototypes(kernel);
}

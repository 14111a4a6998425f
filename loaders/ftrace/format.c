#include "loaders/ftrace/format.h"

#include "lib/limits.h"
#include "loaders/ftrace/types.h"

bool format_identify(struct span text, struct span *name, uint16_t *id)
{
	struct span first = span_take_line(&text), second = span_take_line(&text);
	uint64_t number;

	if (!span_take(&first, "name:") || !span_take(&second, "ID:"))
		return false;
	*name = span_trim(first);
	second = span_trim(second);
	if (!name->length || !span_take_number(&second, 10, &number) || number > UINT16_MAX)
		return false;
	*id = (uint16_t)number;
	return true;
}

/* Steps over "KEY:NUMBER;". */
static bool take_property(struct span *line, const char *key, uint32_t *value)
{
	struct span property = span_trim(span_take_until(line, ';'));
	uint64_t number;

	if (!span_take(&property, key) || !span_take_number(&property, 10, &number) ||
	    number > LIMIT_RING_PAGE_BYTES)
		return false;
	*value = (uint32_t)number;
	return true;
}

static bool is_number_size(uint64_t size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

/* "TYPE NAME", "TYPE NAME[COUNT]" or "TYPE[] NAME". */
struct declaration {
	struct span type, name;
	bool is_array;
	uint64_t count; /* 0 unless it is a plain number */
};

static struct declaration split_declaration(struct span text)
{
	struct declaration parts = { 0 };

	if (text.length && text.data[text.length - 1] == ']') {
		struct span bound = text;

		text = span_trim(span_take_until(&bound, '['));
		parts.is_array = true;
		if (!span_take_constant(&bound, &parts.count) || !span_is(bound, "]"))
			parts.count = 0;
	}

	size_t start = text.length;

	while (start && is_word_byte(text.data[start - 1]))
		start--;
	parts.name = span_after(text, start);
	parts.type = span_trim(span_of(text.data, start));
	return parts;
}

static void set_shape(struct event_field *field, struct declaration parts, uint8_t long_size)
{
	struct span type = parts.type;
	const bool is_located = span_take(&type, "__data_loc");

	/* "char[][3] argv" and "char[] argv[3]" are lists. A synthetic event pads one word to 8. */
	if (is_located && field->size && field->size % 4 == 0 &&
	    (memmem(type.data, type.length, "[][", 3) ||
	     (parts.count && memmem(type.data, type.length, "[]", 2)))) {
		field->shape = FIELD_ARRAY;
		field->element_size = 4;
		field->is_string_list = true;
		return;
	}
	if (is_located && (field->size == 4 || field->size == 8))
		field->shape = FIELD_LOCATED;
	else if (span_take(&type, "__rel_loc") && field->size == 4)
		field->shape = FIELD_RELATIVE;
	else if (!field->size)
		field->shape = FIELD_TAIL;
	else if (parts.is_array || memchr(type.data, '[', type.length) ||
		 !is_number_size(field->size))
		field->shape = FIELD_ARRAY;
	type = span_trim(span_take_until(&type, '['));
	span_take(&type, "const ");
	field->is_pointer = memchr(type.data, '*', type.length);
	if (field->shape == FIELD_NUMBER) {
		field->element_size = (uint8_t)field->size;
		return;
	}

	uint64_t size = field->is_pointer ? long_size : c_type_named(type, long_size).size;

	if (field->shape == FIELD_ARRAY && parts.count && field->size % parts.count == 0 &&
	    is_number_size(field->size / parts.count))
		size = field->size / parts.count;
	field->element_size = size ? (uint8_t)size : 1;
	field->is_text = span_is(type, "char");
}

static bool parse_field(struct span line, struct event_field *field, uint8_t long_size,
			struct arena *arena)
{
	const struct declaration parts = split_declaration(span_trim(span_take_until(&line, ';')));
	uint32_t is_signed = 0;

	if (!parts.name.length || !take_property(&line, "offset:", &field->offset) ||
	    !take_property(&line, "size:", &field->size))
		return false;
	if (!take_property(&line, "signed:", &is_signed))
		is_signed = c_type_named(parts.type, long_size).is_signed;
	field->is_signed = is_signed;
	field->name = arena_strndup(arena, parts.name.data, parts.name.length);
	field->type = arena_strndup(arena, parts.type.data, parts.type.length);
	field->is_common = !strncmp(field->name, "common_", strlen("common_"));
	set_shape(field, parts, long_size);
	return true;
}

static void parse_lines(struct event_format *format, bool big_endian, uint8_t long_size,
			struct arena *arena)
{
	ARRAY(struct event_field) fields = { 0 };

	for (struct span rest = format->text; rest.length;) {
		struct event_field field = { .big_endian = big_endian };

		if (span_take(&rest, "print fmt:")) {
			format->print_format = span_string(rest);
			break;
		}

		struct span line = span_trim(span_take_line(&rest));

		if ((span_take(&line, "field:") || span_take(&line, "field special:")) &&
		    fields.count < LIMIT_KERNEL_FIELDS &&
		    parse_field(line, &field, long_size, arena))
			*ARRAY_ADD(&fields) = field;
	}
	format->field_count = (uint32_t)fields.count;
	format->fields = arena_alloc(arena, fields.count * sizeof(*fields.items));
	if (fields.count)
		memcpy(format->fields, fields.items, fields.count * sizeof(*fields.items));
	free(fields.items);
}

void format_parse(struct event_format *format, bool big_endian, uint8_t long_size,
		  struct arena *arena)
{
	struct span name = span_of("", 0);
	uint16_t id;

	format_identify(format->text, &name, &id);
	format->name = arena_strndup(arena, name.data, MIN(name.length, LIMIT_NAME_BYTES));
	parse_lines(format, big_endian, long_size, arena);
	format->located = arena_alloc(arena, format->field_count * sizeof(*format->located));
	for (uint32_t i = 0; i < format->field_count; i++) {
		struct event_field *field = &format->fields[i];

		/* A stack is declared with eight entries, and holds any number. */
		if (format_is_stack(format) && !strcmp(field->name, "caller")) {
			field->shape = FIELD_TAIL;
			field->size = 0;
			field->element_size = long_size;
		}
		if (field->shape >= FIELD_LOCATED)
			format->located[format->located_count++] = field;
		format->least_size = MAX(format->least_size, field->offset + field->size);
	}
	format->pid = format_number(format, "common_pid");
	format->flags = format_number(format, "common_flags");
	format->preempt_count = format_number(format, "common_preempt_count");
}

const struct event_field *format_field(const struct event_format *format, const char *name)
{
	for (uint32_t i = 0; i < format->field_count; i++) {
		if (!strcmp(format->fields[i].name, name))
			return &format->fields[i];
	}
	return NULL;
}

const struct event_field *format_number(const struct event_format *format, const char *name)
{
	const struct event_field *field = format_field(format, name);

	return field && field->shape == FIELD_NUMBER ? field : NULL;
}

bool format_is_ftrace(const struct event_format *format, const char *name)
{
	return !strcmp(format->system, "ftrace") && !strcmp(format->name, name);
}

bool format_is_stack(const struct event_format *format)
{
	return format_is_ftrace(format, "kernel_stack");
}

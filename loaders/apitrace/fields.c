/* A call's arguments, result and backtrace as typed fields. */
#include "loaders/apitrace/apitrace.h"
#include "loaders/apitrace/payload.h"

struct walker {
	struct signatures *signatures;
	struct field_sink *sink;
	struct text scratch;
};

/* Hands over the value at @at, and returns its end. */
static const uint8_t *walk_value(struct walker *walker, const char *name, const uint8_t *at);

static void emit(struct walker *walker, struct value value)
{
	walker->sink->value(walker->sink, &value);
}

/* As in the text, a nameless struct's members are its parent's, and other nameless ones vanish. */
static const uint8_t *walk_members(struct walker *walker, const struct signature *structure,
				   const uint8_t *at)
{
	for (uint32_t i = 0; i < structure->count; i++) {
		const struct name *name = &structure->members[i].name;

		if (name->length) {
			at = walk_value(walker, name->text, at);
		} else if (*at == TYPE_STRUCT) {
			at++;

			const struct signature *inner =
				payload_signature(walker->signatures, SIGNATURE_STRUCT, &at);

			at = walk_members(walker, inner, at);
		} else {
			at = payload_skip(walker->signatures, at);
		}
	}
	return at;
}

/* A GUID is a string: its name if it has one, and then its digits as another form. */
static void emit_guid(struct walker *walker, const char *name, const char *guid)
{
	const char *interface = meaning_of_guid(guid);

	if (!interface) {
		emit(walker, (struct value){ .kind = VALUE_STRING,
					     .name = name,
					     .type = "GUID",
					     .bytes = guid,
					     .size = GUID_LENGTH });
		return;
	}
	emit(walker,
	     (struct value){
		     .kind = VALUE_STRUCT, .flags = VALUE_FORMS, .name = name, .type = "GUID" });
	sink_string(walker->sink, "human", interface, strlen(interface));
	sink_string(walker->sink, "machine", guid, GUID_LENGTH);
	walker->sink->close(walker->sink);
}

static const uint8_t *walk_struct(struct walker *walker, const char *name, const uint8_t *value)
{
	const uint8_t *at = value + 1;
	const struct signature *structure =
		payload_signature(walker->signatures, SIGNATURE_STRUCT, &at);
	char guid[GUID_LENGTH + 1];

	if (structure->is_guid && payload_guid(walker->signatures, at, guid)) {
		emit_guid(walker, name, guid);
		return payload_skip(walker->signatures, value);
	}
	emit(walker,
	     (struct value){ .kind = VALUE_STRUCT,
			     .name = name,
			     .type = structure->name.length ? structure->name.text : NULL });
	at = walk_members(walker, structure, at);
	walker->sink->close(walker->sink);
	return at;
}

static const uint8_t *walk_array(struct walker *walker, const char *name, const uint8_t *value)
{
	const uint8_t *at = value + 1;
	const uint64_t count = take_number(&at);

	emit(walker, (struct value){ .kind = VALUE_ARRAY, .name = name, .size = count });
	for (uint64_t i = 0; i < count; i++)
		at = walk_value(walker, NULL, at);
	walker->sink->close(walker->sink);
	return at;
}

static const uint8_t *walk_pair(struct walker *walker, const char *name, const uint8_t *value)
{
	emit(walker, (struct value){ .kind = VALUE_STRUCT, .flags = VALUE_FORMS, .name = name });

	const uint8_t *end = walk_value(walker, "machine", walk_value(walker, "human", value + 1));

	walker->sink->close(walker->sink);
	return end;
}

static struct value read_enum(struct walker *walker, const uint8_t **at)
{
	struct value value = { .kind = VALUE_SIGNED, .type = "enum" };
	const struct name *name = payload_enum(walker->signatures, at, &value.integer);

	if (name) {
		value.label = name->text;
		value.label_length = name->length;
	}
	return value;
}

static struct value read_bitmask(struct walker *walker, const uint8_t **at)
{
	const struct signature *flags =
		payload_signature(walker->signatures, SIGNATURE_BITMASK, at);
	struct value value = { .kind = VALUE_UNSIGNED,
			       .flags = VALUE_HEX,
			       .type = "bitmask",
			       .integer = take_number(at) };

	walker->scratch.length = 0;
	if (bitmask_append(flags, value.integer, "|", &walker->scratch)) {
		value.label = text_terminate(&walker->scratch);
		value.label_length = walker->scratch.length;
	}
	return value;
}

static struct value read_bytes(struct walker *walker, uint8_t type, const uint8_t **at)
{
	struct value value = { .kind = type == TYPE_STRING ? VALUE_STRING : VALUE_BLOB };

	if (type == TYPE_WIDE_STRING) {
		walker->scratch.length = 0;
		payload_wide_string(at, &walker->scratch);
		value = (struct value){ .kind = VALUE_STRING,
					.type = "wide string",
					.size = walker->scratch.length };
		value.bytes = text_terminate(&walker->scratch);
		return value;
	}
	value.size = take_number(at);
	if (type == TYPE_FAR_BLOB) {
		value.integer = take_number(at);
	} else {
		value.bytes = *at;
		*at += value.size;
	}
	return value;
}

static struct value read_scalar(struct walker *walker, const uint8_t **at)
{
	const uint8_t type = *(*at)++;

	switch (type) {
	case TYPE_NULL:
		return (struct value){ .kind = VALUE_NULL };
	case TYPE_FALSE:
	case TYPE_TRUE:
		return (struct value){ .kind = VALUE_BOOLEAN, .integer = type == TYPE_TRUE };
	case TYPE_NEGATIVE:
		return (struct value){ .kind = VALUE_SIGNED, .integer = -take_number(at) };
	case TYPE_UNSIGNED:
		return (struct value){ .kind = VALUE_UNSIGNED, .integer = take_number(at) };
	case TYPE_POINTER:
		return (struct value){ .kind = VALUE_UNSIGNED,
				       .flags = VALUE_HEX,
				       .type = "pointer",
				       .integer = take_number(at) };
	case TYPE_FLOAT:
		return (struct value){ .kind = VALUE_REAL,
				       .flags = VALUE_SINGLE,
				       .type = "float",
				       .real = payload_float(at) };
	case TYPE_DOUBLE:
		return (struct value){ .kind = VALUE_REAL,
				       .type = "double",
				       .real = payload_double(at) };
	case TYPE_ENUM:
		return read_enum(walker, at);
	case TYPE_BITMASK:
		return read_bitmask(walker, at);
	default:
		return read_bytes(walker, type, at);
	}
}

static const uint8_t *walk_value(struct walker *walker, const char *name, const uint8_t *at)
{
	if (*at == TYPE_ARRAY)
		return walk_array(walker, name, at);
	if (*at == TYPE_STRUCT)
		return walk_struct(walker, name, at);
	if (*at == TYPE_PAIR)
		return walk_pair(walker, name, at);

	struct value value = read_scalar(walker, &at);

	value.name = name;
	walker->sink->value(walker->sink, &value);
	return at;
}

const uint8_t *apitrace_value(struct signatures *signatures, const uint8_t *at,
			      struct field_sink *sink)
{
	struct walker walker = { .signatures = signatures, .sink = sink };
	const uint8_t *end = walk_value(&walker, NULL, at);

	text_free(&walker.scratch);
	return end;
}

static void emit_frame(struct walker *walker, const struct backtrace_frame *frame)
{
	struct field_sink *sink = walker->sink;

	emit(walker, (struct value){ .kind = VALUE_STRUCT });
	if (frame->module)
		sink_string(sink, "module", frame->module, strlen(frame->module));
	if (frame->function)
		sink_string(sink, "function", frame->function, strlen(frame->function));
	if (frame->offset >= 0)
		emit(walker, (struct value){ .kind = VALUE_UNSIGNED,
					     .flags = VALUE_HEX,
					     .name = "offset",
					     .integer = (uint64_t)frame->offset });
	if (frame->file)
		sink_string(sink, "file", frame->file, strlen(frame->file));
	if (frame->line >= 0)
		sink_signed(sink, "line", frame->line);
	sink->close(sink);
}

static void walk_backtrace(struct walker *walker, const uint8_t *at)
{
	const uint64_t count = take_number(&at);

	emit(walker, (struct value){ .kind = VALUE_ARRAY, .name = "backtrace", .size = count });
	for (uint64_t i = 0; i < count; i++)
		emit_frame(walker,
			   &payload_signature(walker->signatures, SIGNATURE_FRAME, &at)->frame);
	walker->sink->close(walker->sink);
}

void apitrace_fields(struct trace *trace, const struct event *event, struct field_sink *sink)
{
	struct walker walker = { .signatures = &apitrace_of(trace)->signatures, .sink = sink };
	struct api_call call;

	if (event->kind == EVENT_LOST)
		return;
	payload_split(walker.signatures, event, &call);
	for (uint32_t i = 0; i < call.function->count; i++) {
		if (call.arguments[i])
			walk_value(&walker, call.function->members[i].name.text, call.arguments[i]);
	}
	if (call.result)
		walk_value(&walker, "retval", call.result);
	if (call.fake)
		emit(&walker,
		     (struct value){ .kind = VALUE_BOOLEAN, .name = "fake", .integer = 1 });
	if (!call.complete)
		emit(&walker,
		     (struct value){ .kind = VALUE_BOOLEAN, .name = "incomplete", .integer = 1 });
	if (call.backtrace)
		walk_backtrace(&walker, call.backtrace);
	text_free(&walker.scratch);
}

bool apitrace_locate(struct trace *trace, const struct event *event, struct text *path,
		     uint32_t *line)
{
	struct signatures *signatures = &apitrace_of(trace)->signatures;
	struct api_call call;

	if (event->kind == EVENT_LOST)
		return false;
	payload_split(signatures, event, &call);

	const uint8_t *at = call.backtrace;

	for (uint64_t count = at ? take_number(&at) : 0; count; count--) {
		const struct backtrace_frame *frame =
			&payload_signature(signatures, SIGNATURE_FRAME, &at)->frame;

		if (frame->file && frame->line > 0 && frame->line <= UINT32_MAX) {
			text_string(path, frame->file);
			*line = (uint32_t)frame->line;
			return true;
		}
	}
	return false;
}

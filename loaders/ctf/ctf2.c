/* CTF 2 metadata: JSON objects, called fragments, each after a record separator. */
#include "loaders/ctf/ctf2.h"

#include "lib/i18n.h"

/* A level of types takes up to three of JSON. */
#define JSON_DEPTH (3 * LIMIT_NESTING + 8)

void ctf2_fail(struct ctf2 *reader, const char *format, ...)
{
	va_list arguments;

	if (reader->error)
		return;
	va_start(arguments, format);
	reader->error = ctf_verror(reader->metadata, reader->where, format, arguments);
	va_end(arguments);
}

void ctf2_bad_value(struct ctf2 *reader, const char *key)
{
	ctf2_fail(reader, _("in this fragment, '%s' is missing or has a wrong value"), key);
}

struct json_object *ctf2_get(struct ctf2 *reader, struct json_object *object, const char *key,
			     enum json_type type, enum ctf2_need need)
{
	struct json_object *value = json_object_object_get(object, key);

	if (json_object_is_type(value, type))
		return value;
	if (value || need == CTF2_REQUIRED)
		ctf2_bad_value(reader, key);
	return NULL;
}

const char *ctf2_string(struct ctf2 *reader, struct json_object *object, const char *key,
			enum ctf2_need need)
{
	const char *const text =
		json_object_get_string(ctf2_get(reader, object, key, json_type_string, need));

	if (!text)
		return need == CTF2_REQUIRED ? "" : NULL;
	return arena_strndup(&reader->metadata->arena, text, strlen(text));
}

uint64_t ctf2_unsigned(struct ctf2 *reader, struct json_object *object, const char *key,
		       uint64_t fallback)
{
	struct json_object *value = ctf2_get(reader, object, key, json_type_int, CTF2_OPTIONAL);

	if (json_object_get_int64(value) < 0)
		ctf2_bad_value(reader, key);
	return value ? json_object_get_uint64(value) : fallback;
}

static const struct ctf_type *scope_type(struct ctf2 *reader, struct json_object *fragment,
					 const char *key)
{
	const struct ctf_type *type = ctf2_type(reader, fragment, key, CTF2_OPTIONAL);

	if (type && type->kind != CTF_STRUCT)
		ctf2_fail(reader, _("'%s' must be a structure"), key);
	return type;
}

static void read_preamble(struct ctf2 *reader, struct json_object *fragment)
{
	struct json_object *uuid =
		ctf2_get(reader, fragment, "uuid", json_type_array, CTF2_OPTIONAL);
	struct json_object *extensions =
		ctf2_get(reader, fragment, "extensions", json_type_object, CTF2_OPTIONAL);

	if (ctf2_unsigned(reader, fragment, "version", 0) != 2)
		ctf2_fail(reader, _("the metadata is of another version than CTF 2"));
	if (extensions && json_object_object_length(extensions))
		ctf2_fail(reader,
			  _("the trace needs extensions to CTF 2, which are not supported"));
	if (!uuid)
		return;
	if (json_object_array_length(uuid) != CTF_UUID_BYTES)
		ctf2_bad_value(reader, "uuid");
	for (size_t i = 0; i < CTF_UUID_BYTES; i++)
		reader->metadata->uuid[i] =
			(uint8_t)json_object_get_int(json_object_array_get_idx(uuid, i));
	reader->metadata->has_uuid = true;
}

static void read_alias(struct ctf2 *reader, struct json_object *fragment)
{
	const struct ctf_type *type = ctf2_type(reader, fragment, "field-class", CTF2_REQUIRED);

	ctf2_define_alias(reader, ctf2_string(reader, fragment, "name", CTF2_REQUIRED), type);
}

static void read_environment(struct ctf2 *reader, struct json_object *environment)
{
	struct ctf_metadata *const metadata = reader->metadata;
	struct json_object_iter entry;

	json_object_object_foreachC(environment, entry)
	{
		const bool is_number = json_object_is_type(entry.val, json_type_int);

		*ARRAY_ADD(&metadata->environment) = (struct ctf_setting){
			.key = arena_strndup(&metadata->arena, entry.key, strlen(entry.key)),
			.text = is_number ? NULL
					  : ctf2_string(reader, environment, entry.key,
							CTF2_REQUIRED),
			.number = is_number ? json_object_get_int64(entry.val) : 0,
		};
	}
}

static void read_trace_class(struct ctf2 *reader, struct json_object *fragment)
{
	struct ctf_metadata *const metadata = reader->metadata;
	struct json_object *environment =
		ctf2_get(reader, fragment, "environment", json_type_object, CTF2_OPTIONAL);
	const char *const uid = ctf2_string(reader, fragment, "uid", CTF2_OPTIONAL);
	const char *const name = ctf2_string(reader, fragment, "name", CTF2_OPTIONAL);
	const char *const space = ctf2_string(reader, fragment, "namespace", CTF2_OPTIONAL);
	const struct ctf_type *header = scope_type(reader, fragment, "packet-header-field-class");

	if (environment)
		read_environment(reader, environment);
	if (reader->error) {
		metadata->events.count = 0;
		return;
	}
	metadata->packet_header = header;
	if (uid && name) {
		char *whole = xasprintf("%s %s %s", uid, space ?: "", name);

		metadata->uid = arena_strndup(&metadata->arena, whole, strlen(whole));
		free(whole);
	}
}

static void read_clock_class(struct ctf2 *reader, struct json_object *fragment)
{
	struct json_object *offset =
		ctf2_get(reader, fragment, "offset-from-origin", json_type_object, CTF2_OPTIONAL);
	const char *const origin =
		json_object_get_string(json_object_object_get(fragment, "origin"));
	struct ctf_clock clock = { .from_epoch = origin && !strcmp(origin, "unix-epoch") };

	clock.name = ctf2_string(reader, fragment, "id", CTF2_REQUIRED);
	clock.frequency = ctf2_unsigned(reader, fragment, "frequency", 0);
	clock.seconds = json_object_get_int64(
		ctf2_get(reader, offset, "seconds", json_type_int, CTF2_OPTIONAL));
	clock.cycles = (int64_t)ctf2_unsigned(reader, offset, "cycles", 0);
	if (!clock.frequency)
		ctf2_bad_value(reader, "frequency");
	if (!reader->error)
		*ARRAY_ADD(&reader->metadata->clocks) = clock;
}

static void read_stream_class(struct ctf2 *reader, struct json_object *fragment)
{
	struct ctf_stream_class stream = { .where = reader->where };

	stream.id = ctf2_unsigned(reader, fragment, "id", 0);
	stream.clock_name = ctf2_string(reader, fragment, "default-clock-class-id", CTF2_OPTIONAL);
	stream.packet_context = scope_type(reader, fragment, "packet-context-field-class");
	stream.event_header = scope_type(reader, fragment, "event-record-header-field-class");
	stream.common_context =
		scope_type(reader, fragment, "event-record-common-context-field-class");
	if (!reader->error)
		*ARRAY_ADD(&reader->metadata->streams) = stream;
}

static void read_event_class(struct ctf2 *reader, struct json_object *fragment)
{
	struct ctf_event_class event = { .where = reader->where, .names_stream = true };

	event.id = ctf2_unsigned(reader, fragment, "id", 0);
	event.stream_id = ctf2_unsigned(reader, fragment, "data-stream-class-id", 0);
	event.name = ctf2_string(reader, fragment, "name", CTF2_OPTIONAL);
	event.context = scope_type(reader, fragment, "specific-context-field-class");
	event.payload = scope_type(reader, fragment, "payload-field-class");
	if (!reader->error)
		*ARRAY_ADD(&reader->metadata->events) = event;
}

static void read_fragment(struct ctf2 *reader, struct json_object *fragment, bool is_first)
{
	static const struct {
		const char *type;
		void (*read)(struct ctf2 *reader, struct json_object *fragment);
	} kinds[] = {
		{ "preamble", read_preamble },
		{ "field-class-alias", read_alias },
		{ "trace-class", read_trace_class },
		{ "clock-class", read_clock_class },
		{ "data-stream-class", read_stream_class },
		{ "event-record-class", read_event_class },
	};
	const char *const type = ctf2_string(reader, fragment, "type", CTF2_REQUIRED);

	if (is_first != !strcmp(type, "preamble"))
		ctf2_fail(reader, _("the first fragment, and no other, must be the preamble"));
	for (size_t i = 0; i < COUNT_OF(kinds) && !reader->error; i++) {
		if (!strcmp(type, kinds[i].type)) {
			kinds[i].read(reader, fragment);
			return;
		}
	}
	ctf2_fail(reader, _("the fragment type '%s' is unknown"), type);
}

static void pass_over(struct ctf_where *where, const char *text, size_t length)
{
	for (size_t i = 0; i < length; i++) {
		where->line += text[i] == '\n';
		where->column = text[i] == '\n' ? 1 : where->column + 1;
	}
}

static size_t blank_length(const char *text, size_t length)
{
	size_t at = 0;

	while (at < length && (text[at] == CTF2_SEPARATOR || strchr(" \t\r\n", text[at])))
		at++;
	return at;
}

/* Reads the fragment at the start of @text, and returns its length. */
static size_t parse_fragment(struct ctf2 *reader, struct json_tokener *tokener, const char *text,
			     size_t length, bool is_first)
{
	json_tokener_reset(tokener);

	/* The parsed form takes many times the room of the text. */
	const size_t offered = MIN(length, LIMIT_CTF_FRAGMENT_BYTES);
	struct json_object *fragment = json_tokener_parse_ex(tokener, text, (int)offered);
	const enum json_tokener_error fault = json_tokener_get_error(tokener);
	const size_t used = json_tokener_get_parse_end(tokener);

	if (fault == json_tokener_success) {
		read_fragment(reader, fragment, is_first);
	} else if (fault == json_tokener_continue && offered < length) {
		ctf2_fail(reader, _("this fragment is larger than the limit of %d MiB"),
			  LIMIT_CTF_FRAGMENT_BYTES >> 20);
	} else if (fault == json_tokener_continue) {
		ctf2_fail(reader, _("the metadata ends inside this fragment"));
	} else {
		pass_over(&reader->where, text, used);
		ctf2_fail(reader, _("malformed JSON: %s"), json_tokener_error_desc(fault));
	}
	json_object_put(fragment);
	return used;
}

struct error *ctf2_parse(struct ctf_metadata *metadata, const char *text, size_t length)
{
	struct ctf2 reader = { .metadata = metadata, .where = { 1, 1 } };
	struct json_tokener *tokener = json_tokener_new_ex(JSON_DEPTH);
	size_t at = 0, used = 0;

	if (!tokener)
		fatal(_("out of memory"));
	for (bool is_first = true; !reader.error; is_first = false) {
		used += blank_length(text + at + used, length - at - used);
		pass_over(&reader.where, text + at, used);
		at += used;
		if (at == length && !is_first)
			break;
		used = parse_fragment(&reader, tokener, text + at, length - at, is_first);
	}
	json_tokener_free(tokener);
	map_free(&reader.aliases);
	return reader.error;
}

/* Calls as text, in the layout of `apitrace dump --verbose --thread-ids`. */
#include "lib/i18n.h"
#include "lib/number.h"
#include "lib/real.h"
#include "lib/sanitize.h"
#include "loaders/apitrace/apitrace.h"
#include "loaders/apitrace/payload.h"

#define FLOAT_DIGITS 7
#define DOUBLE_DIGITS 16
#define RECENT_FLOAT_BITS 9
/* Enough for a short name, a number, and the punctuation around them. */
#define STEP_ROOM (2 * SIGNATURE_NAME_ROOM + REAL_ROOM + 2 * NUMBER_ROOM)

/*
 * The end of the text travels as `to`, in a register; `out` is brought up to date only when it must
 * grow. After make_room(), and after each put_*() that returns one, STEP_ROOM bytes are free.
 */
struct apitrace_printer {
	struct signatures *signatures;
	struct text *out;
	const char *limit; /* the last `to` with enough room */
	size_t most;	   /* the length of `out` at which this call's text is cut */
	bool was_cut;
	const uint8_t *from; /* the end of the value put last */
};

static NOINLINE char *resume(struct apitrace_printer *printer)
{
	struct text *out = printer->out;
	char *to = text_reserve(out, 2 * STEP_ROOM);

	printer->limit = out->data + out->capacity - STEP_ROOM;
	return to;
}

static ALWAYS_INLINE char *make_room(struct apitrace_printer *printer, char *to)
{
	if (LIKELY(to <= printer->limit))
		return to;
	text_commit(printer->out, to);
	return resume(printer);
}

static ALWAYS_INLINE char *put_literal(char *to, const char *literal)
{
	return mempcpy(to, literal, strlen(literal));
}

/* Leaves out the first @skipped bytes, which are at most two. Needs make_room() some time after. */
static ALWAYS_INLINE char *put_name(struct apitrace_printer *printer, char *to,
				    const struct name *name, size_t skipped)
{
	if (LIKELY(name->length <= SIGNATURE_NAME_ROOM - 2)) {
		memcpy(to, name->text + skipped, SIGNATURE_NAME_ROOM - 2);
		return to + name->length - skipped;
	}
	text_commit(printer->out, to);
	text_append(printer->out, name->text + skipped, name->length - skipped);
	return resume(printer);
}

static ALWAYS_INLINE char *put_lead(struct apitrace_printer *printer, char *to,
				    const struct member *member, bool first)
{
	return put_name(printer, to, &member->lead, first ? strlen(", ") : 0);
}

/* Quotes the string, which ends at a NUL if it holds one. */
static void append_quoted(struct text *out, const char *string, size_t size)
{
	const char *const end = string + (size ? strnlen(string, size) : 0);
	const char *run = string;

	text_char(out, '"');
	for (const char *at = string; at < end; at++) {
		const bool ends_line = *at == '\r' && at + 1 < end && at[1] == '\n';

		if (*at != '"' && *at != '\\' && !ends_line)
			continue;
		sanitize_append(out, run, (size_t)(at - run), SANITIZE_UTF8);
		if (!ends_line)
			text_char(out, '\\');
		run = at + ends_line;
	}
	sanitize_append(out, run, (size_t)(end - run), SANITIZE_UTF8);
	text_char(out, '"');
}

/* Floats are most of the text, and most of them were seen a moment ago. */
static ALWAYS_INLINE char *put_float(char *to, const uint8_t **from)
{
	static _Thread_local struct {
		uint32_t bits;
		uint32_t length; /* 0 in a free slot */
		char text[16];
	} recent[1 << RECENT_FLOAT_BITS];
	const uint32_t bits = load_u32(*from, false);
	const size_t slot = bits * UINT32_C(0x9e3779b1) >> (32 - RECENT_FLOAT_BITS);
	const float value = payload_float(from);

	if (recent[slot].bits == bits && recent[slot].length) {
		memcpy(to, recent[slot].text, sizeof(recent[slot].text));
		return to + recent[slot].length;
	}

	char *const end = put_real_general(to, value, FLOAT_DIGITS);

	recent[slot].bits = bits;
	recent[slot].length = (uint32_t)(end - to);
	memcpy(recent[slot].text, to, sizeof(recent[slot].text));
	return end;
}

static char *put_other_value(struct apitrace_printer *printer, char *to, const uint8_t *at);

/* Puts the value at @from, and moves that past it. */
static ALWAYS_INLINE char *put_value(struct apitrace_printer *printer, char *to,
				     const uint8_t **from)
{
	const uint8_t type = *(*from)++;

	if (type == TYPE_UNSIGNED) {
		to = put_unsigned(to, take_number(from));
	} else if (type == TYPE_FLOAT) {
		to = put_float(to, from);
	} else if (type == TYPE_ENUM) {
		uint64_t value;
		const struct name *name = payload_enum(printer->signatures, from, &value);

		to = name ? put_name(printer, to, name, 0) : put_signed(to, (int64_t)value);
	} else {
		to = put_other_value(printer, make_room(printer, to), *from - 1);
		*from = printer->from;
	}
	return make_room(printer, to);
}

/* A short value can stand for a long name, so the text needs a limit of its own. */
static ALWAYS_INLINE bool is_too_long(const struct apitrace_printer *printer, const char *to)
{
	return UNLIKELY((size_t)(to - printer->out->data) > printer->most);
}

/* Passes @count values without showing them. */
static char *put_ellipsis(struct apitrace_printer *printer, char *to, const uint8_t *at,
			  uint64_t count)
{
	for (; count; count--)
		at = payload_skip(printer->signatures, at);
	printer->from = at;
	printer->was_cut = true;
	return make_room(printer, put_literal(to, "..."));
}

static char *put_array(struct apitrace_printer *printer, char *to, const uint8_t *at)
{
	uint64_t count = take_number(&at);

	if (count == 1) {
		*to++ = '&';
		to = put_value(printer, to, &at);
		printer->from = at;
		return to;
	}
	*to++ = '{';
	for (; count; count--) {
		if (is_too_long(printer, to))
			return put_literal(put_ellipsis(printer, to, at, count), "}");
		to = put_value(printer, to, &at);
		to = put_literal(to, ", ") - (count == 1 ? strlen(", ") : 0);
	}
	printer->from = at;
	return put_literal(to, "}");
}

/* The members of a nameless struct count as its parent's. Other nameless ones are left out. */
static char *put_members(struct apitrace_printer *printer, char *to, const uint8_t *at, bool *first)
{
	struct signatures *signatures = printer->signatures;
	const struct signature *structure = payload_signature(signatures, SIGNATURE_STRUCT, &at);

	for (uint32_t i = 0; i < structure->count; i++) {
		const struct member *member = &structure->members[i];

		if (is_too_long(printer, to))
			return put_ellipsis(printer, to, at, structure->count - i);
		if (member->name.length) {
			to = put_value(printer, put_lead(printer, to, member, *first), &at);
			*first = false;
		} else if (*at == TYPE_STRUCT) {
			to = put_members(printer, to, at + 1, first);
			at = printer->from;
		} else {
			at = payload_skip(signatures, at);
		}
	}
	printer->from = at;
	return to;
}

/* @value is at the type byte. */
static char *put_struct(struct apitrace_printer *printer, char *to, const uint8_t *value)
{
	struct signatures *signatures = printer->signatures;
	const uint8_t *at = value + 1;
	char guid[GUID_LENGTH + 1];
	bool first = true;

	if (!payload_signature(signatures, SIGNATURE_STRUCT, &at)->is_guid ||
	    !payload_guid(signatures, at, guid))
		return put_literal(put_members(printer, put_literal(to, "{"), value + 1, &first),
				   "}");

	const char *name = meaning_of_guid(guid);

	printer->from = payload_skip(signatures, value);
	return name ? put_literal(to, name)
		    : put_literal(put_literal(put_literal(to, "uuid("), guid), ")");
}

/* Strings and bitmasks, whose text has no bound. */
static char *put_long_value(struct apitrace_printer *printer, char *to, const uint8_t *at)
{
	if (is_too_long(printer, to))
		return put_ellipsis(printer, to, at, 1);

	struct text *out = printer->out;
	const uint8_t type = *at++;

	text_commit(out, to);
	if (type == TYPE_STRING) {
		const size_t size = take_number(&at);

		append_quoted(out, (const char *)at, size);
		at += size;
	} else if (type == TYPE_WIDE_STRING) {
		struct text string = { 0 };

		payload_wide_string(&at, &string);
		text_char(out, 'L');
		append_quoted(out, text_terminate(&string), string.length);
		text_free(&string);
	} else {
		const struct signature *flags =
			payload_signature(printer->signatures, SIGNATURE_BITMASK, &at);

		bitmask_append(flags, take_number(&at), " | ", out);
	}
	printer->from = at;
	return resume(printer);
}

static char *put_other_value(struct apitrace_printer *printer, char *to, const uint8_t *at)
{
	const uint8_t *const value = at++;
	uint64_t number;

	switch (*value) {
	case TYPE_NULL:
		to = put_literal(to, "NULL");
		break;
	case TYPE_FALSE:
		to = put_literal(to, "false");
		break;
	case TYPE_TRUE:
		to = put_literal(to, "true");
		break;
	case TYPE_NEGATIVE:
		to = put_signed(to, (int64_t)-take_number(&at));
		break;
	case TYPE_DOUBLE:
		to = put_real_general(to, payload_double(&at), DOUBLE_DIGITS);
		break;
	case TYPE_POINTER:
		to = put_hex(put_literal(to, "0x"), take_number(&at));
		break;
	case TYPE_BLOB:
	case TYPE_FAR_BLOB:
		number = take_number(&at);
		to = put_literal(put_unsigned(put_literal(to, "blob("), number), ")");
		at = payload_skip(printer->signatures, value);
		break;
	case TYPE_PAIR:
		to = put_value(printer, to, &at);
		at = payload_skip(printer->signatures, at);
		break;
	case TYPE_ARRAY:
		return put_array(printer, to, at);
	case TYPE_STRUCT:
		return put_struct(printer, to, value);
	default:
		return put_long_value(printer, to, value);
	}
	printer->from = at;
	return to;
}

static char *put_backtrace(struct apitrace_printer *printer, char *to, const uint8_t *at)
{
	to = put_literal(to, "\nBacktrace:");
	for (uint64_t count = take_number(&at); count; count--) {
		const struct signature *frame =
			payload_signature(printer->signatures, SIGNATURE_FRAME, &at);

		*to++ = '\n';
		if (is_too_long(printer, to))
			return put_ellipsis(printer, to, at, 0);
		to = make_room(printer, put_name(printer, to, &frame->name, 0));
	}
	return to;
}

/* Puts what follows the opening parenthesis, for any call. */
static NOINLINE char *put_any_call(struct apitrace_printer *printer, char *to,
				   const struct event *event, bool with_backtrace)
{
	struct api_call call;

	payload_split(printer->signatures, event, &call);
	for (uint32_t i = 0; i < call.function->count; i++) {
		to = put_lead(printer, to, &call.function->members[i], !i);
		if (call.arguments[i])
			to = put_value(printer, to, &call.arguments[i]);
		else
			to = make_room(printer, put_literal(to, "?"));
	}
	*to++ = ')';
	if (call.result)
		to = put_value(printer, put_literal(to, " = "), &call.result);
	if (call.fake || !call.complete)
		to = put_literal(to, " //");
	if (call.fake)
		to = put_literal(to, " fake");
	if (!call.complete)
		to = put_literal(to, " incomplete");
	return with_backtrace && call.backtrace ? put_backtrace(printer, to, call.backtrace) : to;
}

/*
 * The same in one sweep, for a call that gives its arguments in order on entry and at most a result
 * on leaving. Returns NULL for any other. @at is at the details.
 */
static ALWAYS_INLINE char *put_ordinary_call(struct apitrace_printer *printer, char *to,
					     const uint8_t *at, const struct signature *function,
					     const uint8_t *end)
{
	const struct member *const members = function->members;

	for (uint32_t i = 0, count = function->count; i < count; i++) {
		if (UNLIKELY(*at++ != DETAIL_ARGUMENT || take_number(&at) != i))
			return NULL;
		to = put_value(printer, put_lead(printer, to, &members[i], !i), &at);
	}
	if (UNLIKELY(*at++ != DETAIL_END || at++ == end))
		return NULL;
	*to++ = ')';
	take_number(&at);
	if (*at == DETAIL_RESULT) {
		at++;
		to = put_value(printer, put_literal(to, " = "), &at);
	}
	return LIKELY(*at == DETAIL_END) ? to : NULL;
}

/* With @whole, puts the number, the thread and the backtrace too. */
static ALWAYS_INLINE char *put_call(struct apitrace_printer *printer, char *to,
				    const struct event *event, bool whole)
{
	const uint8_t *at = event->payload;
	uint64_t thread;
	const struct signature *function = payload_start(printer->signatures, &at, &thread);

	if (whole) {
		to = put_literal(put_unsigned(to, event->extra), " @");
		if (LIKELY(thread < 10))
			*to++ = (char)('0' + thread);
		else
			to = put_hex(to, thread);
		*to++ = ' ';
	}
	to = make_room(printer, put_literal(put_name(printer, to, &function->name, 0), "("));

	const size_t start = (size_t)(to - printer->out->data);

	printer->most = start + LIMIT_EVENT_BYTES;
	to = put_ordinary_call(printer, to, at, function, event->payload + event->size);
	return to ? to : put_any_call(printer, printer->out->data + start, event, whole);
}

static void finish(struct trace *trace, const struct apitrace_printer *printer, const char *to)
{
	text_commit(printer->out, to);
	if (printer->was_cut)
		catalog_warn(trace->catalog, _("%s: the text of a call is cut at %d MiB"),
			     trace->path, LIMIT_EVENT_BYTES >> 20);
}

void apitrace_text(struct trace *trace, const struct event *event, struct text *out)
{
	struct apitrace_printer printer = { .signatures = &apitrace_of(trace)->signatures,
					    .out = out };

	if (event->kind == EVENT_LOST)
		text_string(out, "[UNDECODABLE DATA]");
	else
		finish(trace, &printer, put_call(&printer, resume(&printer), event, false));
}

size_t apitrace_print(struct trace *trace, const struct event *events, size_t count,
		      struct text *out)
{
	struct apitrace_printer printer = { .signatures = &apitrace_of(trace)->signatures,
					    .out = out };
	char *to = resume(&printer);

	/* The layout has no line for a gap, which is reported on stderr. */
	for (const struct event *event = events; event < events + count; event++) {
		if (UNLIKELY(event->kind == EVENT_LOST))
			continue;
		to = put_literal(put_call(&printer, to, event, true), "\n\n");
		to = make_room(&printer, to - (event->role != ROLE_FRAME_END));
		if (UNLIKELY(to - out->data >= PRINT_BYTES))
			count = (size_t)(event + 1 - events);
	}
	finish(trace, &printer, to);
	return count;
}

void apitrace_print_start(struct trace *trace, struct text *out)
{
	const struct file_header *header = &apitrace_of(trace)->header;

	for (size_t i = 0; i < header->properties.count; i++) {
		const struct property *property = &header->properties.items[i];

		text_string(out, "// ");
		sanitize_append(out, property->name, strlen(property->name), SANITIZE_LINE);
		text_string(out, " = ");
		append_quoted(out, property->value, strlen(property->value));
		text_char(out, '\n');
	}
}

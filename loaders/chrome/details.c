#include "loaders/chrome/details.h"

#include <errno.h>

#include "lib/i18n.h"
#include "lib/sanitize.h"
#include "loaders/chrome/object.h"
#include "loaders/chrome/record.h"

#define SHORT_EXCERPT_BYTES 2048
#define MOST_OWN_FIELDS 24
/* Spans and flows of traces that are opened together must not pair up with each other. */
#define COOKIES_PER_TRACE (UINT64_C(1) << 52)

/* An event with its JSON at hand. */
struct detail {
	struct stored_event stored;
	struct span text; /* empty if it has none */
	struct chrome_object object;
	char *long_text;
	char short_text[SHORT_EXCERPT_BYTES + 1 + TEXT_SLACK];
};

static void read_excerpt(struct trace *trace, struct detail *detail)
{
	const struct excerpt *excerpt = &detail->stored.excerpt;
	char *text = detail->short_text;
	size_t size = excerpt->size;

	if (size > SHORT_EXCERPT_BYTES)
		text = detail->long_text = xmalloc(size + 1 + TEXT_SLACK);
	if (excerpt->bytes)
		memcpy(text, excerpt->bytes, size);
	else
		size = input_read(chrome_trace_of(trace)->input, excerpt->offset, text, size);
	memset(text + size, 0, 1 + TEXT_SLACK);
	if (detail->stored.kind == STORED_COUNTER ||
	    (*text == '{' && chrome_object_take(&(const char *){ text }, &detail->object))) {
		detail->text = span_of(text, size);
		return;
	}
	detail->object = (struct chrome_object){ 0 };
	catalog_damage(
		trace->catalog, trace->path, OFFSET_NONE, "%s",
		_("the file has changed or cannot be read, so some events lack their fields"));
}

/* Leaves `text` empty if @only_args and the event has none. */
static void detail_open(struct trace *trace, const struct event *event, bool only_args,
			struct detail *detail)
{
	detail->text = span_from("");
	detail->object = (struct chrome_object){ 0 };
	detail->long_text = NULL;
	if (!stored_event_decode(reader_of(event->payload, event->size, false), &detail->stored))
		detail->stored = (struct stored_event){ .kind = STORED_LOST };
	if (detail->stored.excerpt.size &&
	    (!only_args || detail->stored.excerpt.has_args || detail->stored.kind > STORED_EXIT))
		read_excerpt(trace, detail);
}

static void detail_close(struct detail *detail)
{
	free(detail->long_text);
}

static struct members args_of(const struct detail *detail)
{
	return members_of(value_starts(detail->object.args, '{') ? detail->object.args
								 : span_from(""));
}

static void append_value(struct span value, struct text *out);

static void append_members(struct members members, struct text *out)
{
	for (bool is_first = true; members_next(&members); is_first = false) {
		text_string(out, is_first ? "" : ", ");
		append_unescaped(out, members.key);
		text_repeat(out, '=', members.has_keys);
		append_value(members.value, out);
	}
}

static void append_value(struct span value, struct text *out)
{
	if (value_starts(value, '{') || value_starts(value, '[')) {
		text_char(out, value.data[0]);
		append_members(members_of(value), out);
		text_char(out, value.data[value.length - 1]);
	} else {
		append_unescaped(out, value);
	}
}

static void append_name(struct trace *trace, uint32_t id, struct text *out)
{
	text_append(out, catalog_name(trace->catalog, id)->text,
		    catalog_name(trace->catalog, id)->length);
}

/* A lone `retval` is shown bare, as a function's result is. */
static bool append_result(const struct detail *detail, const char *prefix, struct text *out)
{
	struct members members = args_of(detail);

	if (!members_next(&members))
		return false;

	const struct members first = members;

	text_string(out, prefix);
	append_value(span_is(first.key, "retval") && !members_next(&members) ? first.value
									     : detail->object.args,
		     out);
	return true;
}

bool chrome_result_text(struct trace *trace, const struct event *exit, const char *prefix,
			struct text *out)
{
	const size_t start = out->length;
	struct detail detail;

	detail_open(trace, exit, true, &detail);

	const bool has_result = append_result(&detail, prefix, out);

	detail_close(&detail);
	sanitize_tail(out, start, SANITIZE_LINE);
	return has_result;
}

/* "name(arguments)". A name that ends in a parenthesis takes no second, empty pair. */
static void append_call(const struct detail *detail, struct text *out)
{
	const bool has_args = detail->stored.kind == STORED_ENTRY && detail->text.length;

	if (has_args || !out->length || out->data[out->length - 1] != ')') {
		text_char(out, '(');
		if (has_args)
			append_members(args_of(detail), out);
		text_char(out, ')');
	}
	if (detail->stored.kind == STORED_EXIT)
		append_result(detail, " = ", out);
}

static bool is_flow(enum stored_kind kind)
{
	return kind >= STORED_FLOW_START && kind <= STORED_FLOW_END;
}

static bool is_plain_instant(char phase)
{
	return phase == 'i' || phase == 'I' || phase == 'R';
}

/* What a phase that has no kind of its own means, or NULL. */
static const char *phase_word(char phase)
{
	static const char *const words[] = {
		['n'] = "step",	      ['T'] = "step",	       ['p'] = "step",
		['N'] = "created",    ['O'] = "snapshot",      ['D'] = "destroyed",
		['P'] = "sample",     ['V'] = "memory",	       ['v'] = "memory",
		['c'] = "clock sync", ['('] = "enter context", [')'] = "leave context",
	};

	return (uint8_t)phase < COUNT_OF(words) ? words[(uint8_t)phase] : NULL;
}

/* "name: what id=ID (arguments)", of which it has only the name so far. */
static void append_instant(struct trace *trace, const struct detail *detail, struct text *out)
{
	const enum stored_kind kind = detail->stored.kind;
	const struct chrome_object *object = &detail->object;
	const char *word = kind == STORED_SPAN_BEGIN ? "begin"
			   : kind == STORED_SPAN_END ? "end"
						     : phase_word(object->phase);
	struct members id2 = members_of(object->id2);
	const struct span id = members_next(&id2) ? id2.value : object->id;

	text_string(out, word || is_flow(kind) || id.length ? ":" : "");
	text_repeat(out, ' ', word || is_flow(kind));
	if (is_flow(kind))
		append_name(trace, detail->stored.name, out);
	else if (word)
		text_string(out, word);
	if (id.length) {
		text_string(out, " id=");
		append_unescaped(out, without_quotes(id));
	}
	if (chrome_object_has_args(object)) {
		text_string(out, " (");
		append_members(args_of(detail), out);
		text_char(out, ')');
	}
}

void chrome_text(struct trace *trace, const struct event *event, struct text *out)
{
	struct detail detail;

	append_name(trace, event->name, out);

	const size_t start = out->length;

	detail_open(trace, event, true, &detail);
	if (detail.stored.kind == STORED_LOST) {
		text_string(out, " records: the file is damaged here");
	} else if (detail.stored.kind == STORED_COUNTER) {
		text_string(out, " = ");
		text_append(out, detail.text.data, detail.text.length);
	} else if (event_bounds_call(event)) {
		append_call(&detail, out);
	} else {
		append_instant(trace, &detail, out);
	}
	detail_close(&detail);
	sanitize_tail(out, start, SANITIZE_LINE);
}

/* Gives an event's fields to a sink. */
struct field_giver {
	struct field_sink *sink;
	struct text key, string;
	struct span own[MOST_OWN_FIELDS]; /* the names of those that are not from `args` */
	size_t own_count;
};

/* A number, or a word such as `true`. A word that JSON does not have is a string. */
static struct value value_of_word(struct span word)
{
	int64_t integer;
	char *end;

	if (parse_integer(word, &integer))
		return (struct value){ VALUE_SIGNED, .integer = (uint64_t)integer };
	if (span_is(word, "null"))
		return (struct value){ .kind = VALUE_NULL };
	if (span_is(word, "true") || span_is(word, "false"))
		return (struct value){ VALUE_BOOLEAN, .integer = word.data[0] == 't' };
	errno = 0;

	const uint64_t wide = strtoull(word.data, &end, 10);

	if (end == word.data + word.length && !errno && word.data[0] != '-')
		return (struct value){ VALUE_UNSIGNED, .integer = wide };

	const double real = strtod(word.data, &end);

	if (end == word.data + word.length)
		return (struct value){ VALUE_REAL, .real = real };
	return (struct value){ VALUE_STRING, .bytes = word.data, .size = word.length };
}

static const char *field_name(struct field_giver *giver, const char *prefix, struct span key)
{
	giver->key.length = 0;
	text_string(&giver->key, prefix);
	append_unescaped(&giver->key, key);
	return text_terminate(&giver->key);
}

static void give_value(struct field_giver *giver, const char *name, struct span text)
{
	struct field_sink *sink = giver->sink;
	struct members members = members_of(text);
	struct value value = { members.has_keys ? VALUE_STRUCT : VALUE_ARRAY, .name = name };

	if (value_starts(text, '"')) {
		giver->string.length = 0;
		append_unescaped(&giver->string, without_quotes(text));
		sink_string(sink, name, text_terminate(&giver->string), giver->string.length);
	} else if (members.has_keys || value_starts(text, '[')) {
		for (struct members rest = members; !rest.has_keys && members_next(&rest);)
			value.size++;
		sink->value(sink, &value);
		while (members_next(&members))
			give_value(giver,
				   members.has_keys ? field_name(giver, "", members.key) : NULL,
				   members.value);
		sink->close(sink);
	} else {
		value = value_of_word(text);
		value.name = name;
		sink->value(sink, &value);
	}
}

/* Returns false if too many names are taken. */
static bool take_name(struct field_giver *giver, struct span name)
{
	if (giver->own_count == MOST_OWN_FIELDS)
		return false;
	giver->own[giver->own_count++] = name;
	return true;
}

static bool is_taken(const struct field_giver *giver, struct span name)
{
	for (size_t i = 0; i < giver->own_count; i++) {
		if (span_equal(giver->own[i], name))
			return true;
	}
	return false;
}

/* The fields that ROLE_ASYNC_BEGIN and ROLE_COUNTER call for. A flow has no `pid`. */
static void give_marker(struct trace *trace, struct field_giver *giver, const struct detail *detail)
{
	static const char *const reserved[] = { "pid", "name", "cookie", "track" };
	const struct stored_event *stored = &detail->stored;
	const struct name *name = catalog_name(
		trace->catalog, stored->name < trace->catalog->name_count ? stored->name : 0);

	for (size_t i = 0; i < COUNT_OF(reserved); i++)
		take_name(giver, span_from(reserved[i]));
	if (!is_flow(stored->kind))
		sink_signed(giver->sink, "pid", stored->pid);
	sink_string(giver->sink, "name", name->text, name->length);
	if (stored->kind != STORED_COUNTER)
		sink_unsigned(giver->sink, "cookie",
			      stored->number + trace->source * COOKIES_PER_TRACE);
	else if (detail->text.length)
		give_value(giver, "value", detail->text);
}

/* Whether a member of the event's own object says more than its time, task, kind and name do. */
static bool is_field(const struct detail *detail, const struct members *member)
{
	static const char *const known[] = { "ts", "dur", "tts", "pid", "tid", "name", "args" };
	const char phase = detail->object.phase;

	for (size_t i = 0; i < COUNT_OF(known); i++) {
		if (span_is(member->key, known[i]))
			return false;
	}
	if (span_is(member->key, "ph"))
		return detail->stored.kind == STORED_INSTANT && !is_plain_instant(phase);
	if (span_is(member->key, "s"))
		return !span_is(member->value, "\"t\"");
	return phase == 'X' || !span_is(member->key, "tdur");
}

static void give_object(struct field_giver *giver, const struct detail *detail)
{
	for (struct members own = members_of(detail->text);
	     detail->stored.kind != STORED_EXIT && chrome_object_next_member(&own);) {
		if (is_field(detail, &own) && !is_taken(giver, own.key) &&
		    take_name(giver, own.key))
			give_value(giver, field_name(giver, "", own.key), own.value);
	}
	for (struct members args = args_of(detail); members_next(&args);)
		give_value(giver,
			   field_name(giver, is_taken(giver, args.key) ? "arg_" : "", args.key),
			   args.value);
}

void chrome_fields(struct trace *trace, const struct event *event, struct field_sink *sink)
{
	struct field_giver giver = { .sink = sink };
	struct detail detail;

	detail_open(trace, event, false, &detail);
	if (detail.stored.kind >= STORED_COUNTER)
		give_marker(trace, &giver, &detail);
	if (detail.stored.kind != STORED_COUNTER)
		give_object(&giver, &detail);
	detail_close(&detail);
	text_free(&giver.key);
	text_free(&giver.string);
}

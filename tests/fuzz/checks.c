/* The promises that hold for whatever comes out of a trace. */
#include <stdio.h>

#include "index/export/event_json.h"
#include "lib/sanitize.h"
#include "tests/fuzz/harness.h"

void broken_promise(const char *file, int line, const char *condition)
{
	fprintf(stderr, "%s:%d: broken promise: %s\n", file, line, condition);
	abort();
}

void require_harmless(struct text *text)
{
	const size_t length = text->length;

	if (length)
		sanitize_tail(text, 0, SANITIZE_DUMP);
	REQUIRE(text->length == length);
	text->length = 0;
}

static void require_harmless_message(const char *message)
{
	struct text text = { 0 };

	REQUIRE(*message);
	text_string(&text, message);
	require_harmless(&text);
	text_free(&text);
}

bool take_error(struct error *error)
{
	if (!error)
		return false;
	require_harmless_message(error->message);
	error_free(error);
	return true;
}

/* A copy is what AddressSanitizer checks. */
static void touch(const void *bytes, size_t size)
{
	static struct text copy;

	copy.length = 0;
	text_append(&copy, bytes, size);
}

static void touch_string(const char *string)
{
	if (string)
		touch(string, strlen(string));
}

static void check_blob(struct trace *trace, const struct value *value)
{
	uint8_t bytes[64];

	REQUIRE(trace && trace->loader->read_blob);
	REQUIRE(trace->loader->read_blob(trace, value->integer, value->size / 2, bytes,
					 sizeof(bytes)) <= sizeof(bytes));
}

static void check_value(struct field_sink *sink, const struct value *value)
{
	struct field_checker *checker = CONTAINER_OF(sink, struct field_checker, sink);

	REQUIRE(value->name || checker->depth);
	touch_string(value->name);
	touch_string(value->type);
	if (value->label)
		touch(value->label, value->label_length);
	if (value->kind == VALUE_STRUCT || value->kind == VALUE_ARRAY)
		REQUIRE(++checker->depth <= LIMIT_NESTING);
	else if (value->kind == VALUE_BLOB && !value->bytes)
		check_blob(checker->trace, value);
	else if (value->kind == VALUE_BLOB || value->kind == VALUE_STRING)
		touch(value->bytes, value->size);
}

static void check_close(struct field_sink *sink)
{
	REQUIRE(CONTAINER_OF(sink, struct field_checker, sink)->depth--);
}

struct field_checker field_checker_of(struct trace *trace)
{
	return (struct field_checker){ .sink = { check_value, check_close }, .trace = trace };
}

static void check_fact(struct fact_sink *sink, const char *key, const char *value, size_t length)
{
	(void)sink;
	touch_string(key);
	touch(value, length);
}

struct fact_sink fact_checker = { check_fact };

static void check_ids(const struct catalog *catalog, const struct event *event)
{
	REQUIRE(event->name < catalog->name_count);
	REQUIRE(event->comm < catalog->name_count);
	REQUIRE(event->function < catalog->name_count);
	REQUIRE(event->task < catalog->task_count);
	REQUIRE(!event_has_other(event) || event->other < catalog->task_count);
	REQUIRE(event->cpu < LIMIT_CPUS || event->cpu == CPU_NONE);
	REQUIRE(event->domain < DOMAIN_COUNT && event->state <= STATE_DEAD);
	REQUIRE(event->type < 1 << 24);
}

/* No part of an event's @text may be ruled out for it. */
static void check_outline(struct trace *trace, const struct event *event, const struct text *text)
{
	for (size_t at = 0; at < MIN(text->length, 200); at += 29) {
		struct needle needle = { .length = (uint8_t)printable_length(
						 text->data + at,
						 MIN(text->length - at, NEEDLE_BYTES)) };

		memcpy(needle.text, text->data + at, needle.length);
		REQUIRE(!needle.length || trace->loader->may_hold(trace, event, &needle));
	}
}

void check_event(const struct trace_set *set, const struct event *event)
{
	static struct text out, scratch;
	struct trace *trace = event_trace(set, event);
	struct field_checker checker = field_checker_of(trace);
	uint32_t line;

	check_ids(set->catalog, event);
	json_event(set, event, 0, 0, &scratch, &out);
	require_harmless(&out);
	if (!trace)
		return;
	trace->loader->text(trace, event, &out);
	if (trace->loader->may_hold && !(event->flags & EVENT_SAME_TEXT))
		check_outline(trace, event, &out);
	require_harmless(&out);
	if (trace->loader->row_text)
		trace->loader->row_text(trace, event, &out);
	require_harmless(&out);
	event_fields(set, event, &checker.sink);
	REQUIRE(!checker.depth);
	if (trace->loader->locate)
		trace->loader->locate(trace, event, &out, &line);
	if (trace->loader->module)
		trace->loader->module(trace, event, &out);
	out.length = 0;
}

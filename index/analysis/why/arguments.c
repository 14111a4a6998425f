#include "index/analysis/why/arguments.h"

#include "index/analysis/value_text.h"
#include "lib/i18n.h"
#include "lib/sanitize.h"
#include "loaders/value_pack.h"

#define MOST_ARGUMENTS 64
#define MOST_VALUE_BYTES 40
#define LEAD_BYTES 10 /* of a long value, shown before the place where it differs */

/* Packs each of an event's fields apart. */
struct argument_list {
	struct field_sink sink;
	struct packed_argument {
		struct text name, value;
		bool is_string;
	} items[MOST_ARGUMENTS];
	size_t count;
	uint32_t depth;
	bool is_full;
};

static void take_value(struct field_sink *sink, const struct value *value)
{
	struct argument_list *list = CONTAINER_OF(sink, struct argument_list, sink);

	list->is_full |= !list->depth && list->count == MOST_ARGUMENTS;
	if (list->is_full)
		return;
	if (!list->depth) {
		struct packed_argument *argument = &list->items[list->count++];
		const char *name = value->name ? value->name : "";

		sanitize_append(&argument->name, name, strlen(name), SANITIZE_LINE);
		argument->is_string = value->kind == VALUE_STRING;
	}

	struct value_packer packer = value_packer_of(&list->items[list->count - 1].value);

	packer.sink.value(&packer.sink, value);
	list->depth += value->kind == VALUE_STRUCT || value->kind == VALUE_ARRAY;
}

static void take_close(struct field_sink *sink)
{
	struct argument_list *list = CONTAINER_OF(sink, struct argument_list, sink);

	if (list->is_full || !list->depth)
		return;

	struct value_packer packer = value_packer_of(&list->items[list->count - 1].value);

	packer.sink.close(&packer.sink);
	list->depth--;
}

static void list_arguments(struct argument_list *list, struct event_reader *reader,
			   const struct timed_call *call)
{
	const struct trace_set *set = index_set(reader->index);
	const struct event *event = event_at(reader, call->entry);

	list->sink = (struct field_sink){ take_value, take_close };
	if (event)
		event_fields(set, event, &list->sink);

	const size_t arguments = list->count;

	if (!call->is_cut && (event = event_at(reader, call->end)))
		event_fields(set, event, &list->sink);
	/* An exit's other fields say how it was recorded, such as its times. */
	for (size_t i = arguments; i < list->count; i++) {
		const char *name = text_terminate(&list->items[i].name);

		if (strcmp(name, "retval") != 0)
			list->items[i].name.length = 0;
	}
}

static void free_arguments(struct argument_list *list)
{
	for (size_t i = 0; i < list->count; i++) {
		text_free(&list->items[i].name);
		text_free(&list->items[i].value);
	}
}

static char *whole_value(const struct packed_argument *argument)
{
	struct text text = { 0 };

	packed_value_text(argument->value.data, argument->value.length, false, &text);
	return text_take(&text);
}

/* The start of the character that holds byte @at of @text. */
static size_t character_start(const char *text, size_t at)
{
	while (at && (text[at] & 0xc0) == 0x80)
		at--;
	return at;
}

/* A value that is too long is cut so that it shows the byte @telling, or else its end. */
static char *shown_value(const struct packed_argument *argument, size_t telling)
{
	char *whole = whole_value(argument);
	const size_t length = strlen(whole);
	const size_t wanted = telling < MOST_VALUE_BYTES - LEAD_BYTES ? 0 : telling - LEAD_BYTES;
	const size_t from =
		character_start(whole, MIN(wanted, length - MIN(length, MOST_VALUE_BYTES)));
	const size_t to = length - from <= MOST_VALUE_BYTES + 3
				  ? length
				  : character_start(whole, from + MOST_VALUE_BYTES);
	const char *quote = argument->is_string ? "\"" : "";
	char *shown = xasprintf("%s%s%.*s%s%s", quote, from ? "..." : "", (int)(to - from),
				whole + from, to < length ? "..." : "", quote);

	free(whole);
	return shown;
}

/* The first byte in which the two values' texts differ. */
static size_t first_difference(const struct packed_argument *one,
			       const struct packed_argument *other)
{
	char *a = whole_value(one), *b = whole_value(other);
	size_t at = 0;

	while (a[at] && a[at] == b[at])
		at++;
	free(a);
	free(b);
	return at;
}

static bool same_text(const struct text *one, const struct text *other)
{
	return one->length == other->length &&
	       (!one->length || !memcmp(one->data, other->data, one->length));
}

void arguments_compare(struct argument_changes *changes, struct event_reader *reader,
		       const struct timed_call *call, const struct timed_call *typical)
{
	struct argument_list lists[2] = { 0 };

	list_arguments(&lists[0], reader, call);
	list_arguments(&lists[1], reader, typical);
	for (struct packed_argument *own = lists[0].items; own < lists[0].items + lists[0].count;
	     own++) {
		const struct packed_argument *other = lists[1].items, *end = other + lists[1].count;

		while (other < end && !same_text(&own->name, &other->name))
			other++;
		if (!own->name.length || other == end || same_text(&own->value, &other->value))
			continue;

		const size_t telling = first_difference(own, other);

		*ARRAY_ADD(&changes->rows) =
			(struct argument_change){ text_take(&own->name), shown_value(own, telling),
						  shown_value(other, telling) };
	}
	free_arguments(&lists[0]);
	free_arguments(&lists[1]);
}

void argument_append_subject(struct event_reader *reader, const struct timed_call *call,
			     struct text *out)
{
	const struct trace_set *set = index_set(reader->index);
	const struct event *entry = event_at(reader, call->entry);
	struct argument_list list = { .sink = { take_value, take_close } };
	struct packed_argument *subject = NULL;
	struct text row = { 0 };
	size_t strings = 0;

	if (!entry)
		return;
	event_fields(set, entry, &list.sink);
	event_text(set, entry, &row);
	for (size_t i = 0; i < list.count; i++) {
		char *value = list.items[i].is_string ? whole_value(&list.items[i]) : NULL;

		/* A field that the row does not show is no argument, and a name says no more. */
		if (value && *value && strstr(text_terminate(&row), value) &&
		    !strstr(value, catalog_name(set->catalog, call->function)->text)) {
			subject = &list.items[i];
			strings++;
		}
		free(value);
	}
	if (strings == 1) {
		char *shown = shown_value(subject, SIZE_MAX);

		text_printf(out, _("; its %s is %s"), text_terminate(&subject->name), shown);
		free(shown);
	}
	text_free(&row);
	free_arguments(&list);
}

void argument_changes_free(struct argument_changes *changes)
{
	for (size_t i = 0; i < changes->rows.count; i++) {
		free(changes->rows.items[i].name);
		free(changes->rows.items[i].value);
		free(changes->rows.items[i].typical);
	}
	free(changes->rows.items);
}

#include "index/analysis/why/arguments.h"

#include "index/analysis/value_text.h"
#include "lib/sanitize.h"
#include "loaders/value_pack.h"

#define MOST_ARGUMENTS 64
#define MOST_VALUE_BYTES 40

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

static char *shown_value(const struct packed_argument *argument)
{
	struct text text = { 0 };

	text_string(&text, argument->is_string ? "\"" : "");
	packed_value_text(argument->value.data, argument->value.length, false, &text);
	if (text.length > MOST_VALUE_BYTES) {
		for (text.length = MOST_VALUE_BYTES; (text.data[text.length] & 0xc0) == 0x80;)
			text.length--;
		text_string(&text, "...");
	}
	text_string(&text, argument->is_string ? "\"" : "");
	return text_take(&text);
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
		if (own->name.length && other < end && !same_text(&own->value, &other->value))
			*ARRAY_ADD(&changes->rows) =
				(struct argument_change){ text_take(&own->name), shown_value(own),
							  shown_value(other) };
	}
	for (size_t side = 0; side < COUNT_OF(lists); side++) {
		for (size_t i = 0; i < lists[side].count; i++) {
			text_free(&lists[side].items[i].name);
			text_free(&lists[side].items[i].value);
		}
	}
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

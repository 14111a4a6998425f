#include "loaders/chrome/header.h"

#include "lib/number.h"
#include "loaders/chrome/outline.h"

#define STEP_BYTES (64 << 10)
#define TAIL_BYTES 4096
/* September 2001. No machine has been up so long, so a later time counts from 1970. */
#define LEAST_DATE (1000000000 * NANOSECONDS_PER_SECOND)

/* The members that date the time 0, and the nanoseconds in their unit. */
static const struct {
	const char *key;
	int64_t unit;
} date_members[] = { { "baseTimeNanoseconds", 1 }, { "beginningOfTime", 1000 } };

struct header_reader {
	struct json_outline outline;
	struct chrome_header header;
	bool is_damaged, has_object, starts_with_event, has_event, has_time;
	int64_t first_time;
};

static void take_object(struct json_outline *outline, const struct chrome_object *object,
			uint64_t offset)
{
	struct header_reader *reader = CONTAINER_OF(outline, struct header_reader, outline);

	(void)offset;
	if (!reader->has_object && *skip_blanks(object->text.data + 1) != '}') {
		reader->has_object = true;
		reader->starts_with_event = object->phase && !reader->is_damaged;
	}
	reader->has_event |= chrome_object_is_event(object);
	if (!reader->has_time && object->phase != 'M' && chrome_object_is_event(object)) {
		reader->has_time = true;
		reader->first_time = object->time;
	}
}

static void take_date(struct chrome_header *header, struct span key, struct span value)
{
	int64_t date;

	for (size_t i = 0; i < COUNT_OF(date_members); i++) {
		if (span_is(key, date_members[i].key) && parse_integer(value, &date) && date > 0 &&
		    date <= LIMIT_CHROME_NANOSECONDS / date_members[i].unit)
			header->to_unix = (struct clock_link){ true, date * date_members[i].unit };
	}
}

/* The export's origin is a whole number of seconds. */
static void take_origin(struct chrome_header *header, struct span other_data)
{
	struct span version = without_quotes(member_named(other_data, "version"));
	struct span origin = without_quotes(member_named(other_data, "origin"));
	const int64_t most = LIMIT_CHROME_NANOSECONDS / NANOSECONDS_PER_SECOND;
	int64_t seconds;

	if (span_take(&version, PACKAGE_NAME " ") && !member_named(other_data, "clock").length &&
	    parse_integer(span_take_until(&origin, '.'), &seconds) &&
	    span_is(origin, "000000000") && seconds <= most && seconds >= -most)
		header->origin = seconds * NANOSECONDS_PER_SECOND;
}

static void take_member(struct json_outline *outline, struct span key, struct span value)
{
	struct header_reader *reader = CONTAINER_OF(outline, struct header_reader, outline);

	take_date(&reader->header, key, value);
	if (span_is(key, "otherData"))
		take_origin(&reader->header, value);
}

static void take_damage(struct json_outline *outline, enum outline_damage damage, uint64_t offset)
{
	(void)damage;
	(void)offset;
	CONTAINER_OF(outline, struct header_reader, outline)->is_damaged = true;
}

/* Reads on while it is in the outer object, and then for one step among the events. */
static void read_start(struct header_reader *reader, struct input *input, char *buffer)
{
	struct unwrapper *source = unwrapper_open(input, reader->header.wrapping);
	const struct json_outline *outline = &reader->outline;

	for (bool goes_on = true; goes_on;) {
		const size_t size = unwrapper_read(source, buffer, STEP_BYTES);

		outline_feed(&reader->outline, buffer, size, size < STEP_BYTES);
		goes_on =
			outline->state == OUTLINE_EVENTS
				? !reader->has_object && outline->pending.length
				: !outline->has_events_key && (outline->state == OUTLINE_MEMBERS ||
							       outline->state == OUTLINE_SKIPPING);
		goes_on &= size == STEP_BYTES && outline->offset < LIMIT_METADATA_BYTES;
	}
	unwrapper_close(source);
}

/* clang, and some versions of PyTorch, write the date after the events. */
static void read_tail(struct chrome_header *header, struct input *input, char *buffer)
{
	const size_t size =
		input_read(input, input->size - MIN(input->size, TAIL_BYTES), buffer, TAIL_BYTES);
	const char *at = memrchr(buffer, ']', size);

	memset(buffer + size, 0, TEXT_SLACK + 1);
	if (!at)
		return;
	for (struct members members = { .at = at + 1, .has_keys = true }; members_next(&members);)
		take_date(header, members.key, members.value);
}

struct chrome_header chrome_header_read(struct input *input)
{
	struct header_reader reader = { .outline = { take_object, take_member, take_damage } };
	struct chrome_header *header = &reader.header;
	char *buffer = xmalloc(STEP_BYTES);

	header->wrapping = wrapping_of(buffer, input_read(input, 0, buffer, sizeof(uint32_t)));
	read_start(&reader, input, buffer);
	if (header->wrapping == WRAPPING_NONE && reader.outline.is_in_object)
		read_tail(header, input, buffer);
	if (reader.outline.has_events_key || reader.starts_with_event)
		header->answer = PROBE_YES;
	else if (reader.has_event)
		header->answer = PROBE_MAYBE;
	if (reader.has_time && reader.first_time + header->origin >= LEAST_DATE)
		header->to_unix = (struct clock_link){ true, 0 };
	text_free(&reader.outline.pending);
	free(buffer);
	return *header;
}

/* Whether the text that starts with these bytes is an object, or an array of them. */
static bool starts_as_json(const char *head, size_t size)
{
	bool is_in_array = false;

	for (size_t at = byte_order_mark_length(head, size); at < size; at++) {
		if (head[at] == '[' && !is_in_array)
			is_in_array = true;
		else if (!head[at] || (uint8_t)head[at] > ' ')
			return head[at] == '{';
	}
	return false;
}

static bool file_starts_as_json(struct input *input, enum wrapping wrapping)
{
	struct unwrapper *source = unwrapper_open(input, wrapping);
	char head[TAIL_BYTES];
	const size_t size = unwrapper_read(source, head, sizeof(head));

	unwrapper_close(source);
	return starts_as_json(head, size);
}

enum probe_answer chrome_probe(const struct candidate *candidate)
{
	const enum wrapping wrapping = wrapping_of(candidate->head, candidate->head_size);
	enum probe_answer answer = PROBE_NO;
	struct inputs inputs;
	struct input *input;

	if (!wrapping && !starts_as_json((const char *)candidate->head, candidate->head_size))
		return PROBE_NO;
	inputs_init(&inputs);
	error_free(inputs_add(&inputs, candidate->path, &input));
	if (input && (!wrapping || file_starts_as_json(input, wrapping)))
		answer = chrome_header_read(input).answer;
	inputs_free(&inputs);
	return answer;
}

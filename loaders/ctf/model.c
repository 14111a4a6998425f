#include "loaders/ctf/model.h"

#include <inttypes.h>
#include <xxhash.h>

#include "lib/i18n.h"
#include "lib/number.h"
#include "lib/sanitize.h"

const struct ctf_type ctf_no_type = { .kind = CTF_STRUCT, .alignment = 1 };

struct error *ctf_verror(const struct ctf_metadata *metadata, struct ctf_where where,
			 const char *format, va_list arguments)
{
	char *cause = sanitize_vformat(format, arguments);
	struct error *error = where.line
				      ? error_new("%s:%" PRIu32 ":%" PRIu32 ": %s", metadata->path,
						  where.line, where.column, cause)
				      : error_new("%s: %s", metadata->path, cause);

	free(cause);
	return error;
}

struct error *ctf_error(const struct ctf_metadata *metadata, struct ctf_where where,
			const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);

	struct error *error = ctf_verror(metadata, where, format, arguments);

	va_end(arguments);
	return error;
}

void *ctf_keep(struct arena *arena, const void *items, size_t count, size_t size)
{
	void *copy = arena_alloc(arena, count * size);

	return count ? memcpy(copy, items, count * size) : copy;
}

bool ctf_is_alignment(uint64_t bits)
{
	return bits && !(bits & (bits - 1)) && bits <= UINT32_MAX;
}

const struct ctf_setting *ctf_setting(const struct ctf_metadata *metadata, const char *key)
{
	for (size_t i = metadata->environment.count; i--;) {
		if (!strcmp(metadata->environment.items[i].key, key))
			return &metadata->environment.items[i];
	}
	return NULL;
}

const char *ctf_setting_text(const struct ctf_metadata *metadata, const char *key)
{
	const struct ctf_setting *setting = ctf_setting(metadata, key);

	return setting && setting->text ? setting->text : "";
}

int64_t ctf_setting_number(const struct ctf_metadata *metadata, const char *key)
{
	const struct ctf_setting *setting = ctf_setting(metadata, key);

	return setting ? setting->number : 0;
}

bool ctf_is_lttng(const struct ctf_metadata *metadata, int64_t minor)
{
	const int64_t major = ctf_setting_number(metadata, "tracer_major");

	return !strncmp(ctf_setting_text(metadata, "tracer_name"), "lttng-", strlen("lttng-")) &&
	       (major > 2 || (major == 2 && ctf_setting_number(metadata, "tracer_minor") >= minor));
}

bool ctf_declares_event(const struct ctf_metadata *metadata, const char *name)
{
	return map_get(&metadata->event_names, XXH3_64bits(name, strlen(name)));
}

const struct ctf_stream_class *ctf_stream_class(const struct ctf_metadata *metadata, uint64_t id)
{
	const uint64_t found = map_get(&metadata->streams_by_id, id);

	return found ? &metadata->streams.items[found - 1] : NULL;
}

static void settle_clock(struct ctf_clock *clock)
{
	const int64_t frequency = (int64_t)MIN(clock->frequency, (uint64_t)INT64_MAX);
	const int64_t rest = clock->cycles % frequency;
	const int64_t fraction =
		ctf_cycles_to_nanoseconds(clock, (uint64_t)(rest < 0 ? rest + frequency : rest));
	int64_t seconds;

	clock->is_out_of_range =
		__builtin_add_overflow(clock->seconds, clock->cycles / frequency - (rest < 0),
				       &seconds) ||
		__builtin_mul_overflow(seconds, NANOSECONDS_PER_SECOND, &clock->offset) ||
		__builtin_add_overflow(clock->offset, fraction, &clock->offset);
	if (clock->is_out_of_range) {
		clock->offset = 0;
		clock->from_epoch = false;
	}
}

static struct error *link_event(struct ctf_metadata *metadata, size_t index)
{
	struct ctf_event_class *event = &metadata->events.items[index];
	const uint64_t found = !event->names_stream && metadata->streams.count == 1
				       ? 1
				       : map_get(&metadata->streams_by_id, event->stream_id);

	if (!found)
		return ctf_error(metadata, event->where,
				 _("this event's stream class, %" PRIu64 ", is not declared"),
				 event->stream_id);

	struct ctf_stream_class *stream = &metadata->streams.items[found - 1];
	struct ctf_event_class *const earlier = ctf_event_class(stream, event->id);

	if (earlier)
		earlier->shares_id = event->shares_id = true;
	if (!stream->by_id.count)
		stream->first_id = event->id;
	event->stream = stream;
	map_set(&stream->by_id, event->id, index + 1);
	if (event->name)
		map_set(&metadata->event_names, XXH3_64bits(event->name, strlen(event->name)), 1);
	return NULL;
}

/* Ids are mostly dense, and a table is quicker than the map. */
static void tabulate_events(struct ctf_stream_class *stream)
{
	const size_t count = 2 * stream->by_id.count;

	ARRAY_RESERVE(&stream->by_small_id, count);
	for (size_t id = 0; id < count; id++)
		stream->by_small_id.items[id] = ctf_event_class(stream, id);
	stream->by_small_id.count = count;
}

struct error *ctf_metadata_link(struct ctf_metadata *metadata)
{
	if (metadata->version == 1 && metadata->order == CTF_ORDER_OF_TRACE)
		return error_new(_("%s: no trace block gives the byte order"), metadata->path);
	if (metadata->events.count > LIMIT_CTF_CLASSES || metadata->streams.count > LIMIT_STREAMS)
		return error_new(_("%s: declares more classes than the limit"), metadata->path);
	for (size_t i = 0; i < metadata->clocks.count; i++)
		settle_clock(&metadata->clocks.items[i]);
	if (!metadata->streams.count)
		*ARRAY_ADD(&metadata->streams) = (struct ctf_stream_class){ 0 };
	for (size_t i = 0; i < metadata->streams.count; i++) {
		struct ctf_stream_class *stream = &metadata->streams.items[i];

		if (map_get(&metadata->streams_by_id, stream->id))
			return ctf_error(metadata, stream->where,
					 _("the stream id %" PRIu64 " is declared twice"),
					 stream->id);
		stream->metadata = metadata;
		map_set(&metadata->streams_by_id, stream->id, i + 1);
	}
	for (size_t i = 0; i < metadata->events.count; i++) {
		struct error *error = link_event(metadata, i);

		if (error)
			return error;
	}
	for (size_t i = 0; i < metadata->streams.count; i++)
		tabulate_events(&metadata->streams.items[i]);
	return NULL;
}

void ctf_metadata_free(struct ctf_metadata *metadata)
{
	if (!metadata)
		return;
	for (size_t i = 0; i < metadata->streams.count; i++) {
		free(metadata->streams.items[i].by_small_id.items);
		map_free(&metadata->streams.items[i].by_id);
	}
	free(metadata->environment.items);
	free(metadata->clocks.items);
	free(metadata->streams.items);
	free(metadata->events.items);
	map_free(&metadata->streams_by_id);
	map_free(&metadata->event_names);
	arena_free(&metadata->arena);
	free(metadata);
}

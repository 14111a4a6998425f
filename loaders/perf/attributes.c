#include "loaders/perf/attributes.h"

#include <inttypes.h>

#include "lib/i18n.h"
#include "lib/sanitize.h"

#define KNOWN_BYTES 96 /* of an attribute; an older one is shorter */
#define CLOCK_AT 92
#define MOST_ALIGNED_BYTES 128

enum attribute_type {
	ATTRIBUTE_HARDWARE,
	ATTRIBUTE_SOFTWARE,
	ATTRIBUTE_TRACEPOINT,
};

enum attribute_flag {
	FLAG_FREQUENCY = 10,
	FLAG_TRAILER = 18,
	FLAG_CLOCK = 25,
};

static uint32_t bytes_of(uint64_t sample_type, uint64_t fields)
{
	return 8 * (uint32_t)__builtin_popcountll(sample_type & fields);
}

/* The flags are bit-fields, which a big-endian machine counts from the top. */
static bool has_flag(const struct perf_file *file, uint64_t flags, enum attribute_flag flag)
{
	return flags >> (file->big_endian ? 63 - flag : flag) & 1;
}

bool perf_add_attribute(struct perf_file *file, struct reader bytes, struct reader ids)
{
	const uint64_t after_time = SAMPLE_ID | SAMPLE_STREAM_ID | SAMPLE_CPU | SAMPLE_IDENTIFIER;
	const bool big_endian = file->big_endian;
	uint8_t known[KNOWN_BYTES] = { 0 };

	if (file->attributes.count == LIMIT_PERF_EVENTS ||
	    file->attribute_numbers.count + ids.size / 8 > LIMIT_PERF_IDS)
		return false;
	memcpy(known, bytes.data, MIN(bytes.size, sizeof(known)));

	const uint64_t period = load_u64(known + 16, big_endian);
	const uint64_t fields = load_u64(known + 24, big_endian);
	const uint64_t flags = load_u64(known + 40, big_endian);
	const bool has_trailer = has_flag(file, flags, FLAG_TRAILER);

	*ARRAY_ADD(&file->attributes) = (struct perf_attribute){
		.type = load_u32(known, big_endian),
		.config = load_u64(known + 8, big_endian),
		.sample_type = fields,
		.read_format = load_u64(known + 32, big_endian),
		.period = has_flag(file, flags, FLAG_FREQUENCY) ? 0 : period,
		.has_trailer = has_trailer,
		.clock = has_flag(file, flags, FLAG_CLOCK)
				 ? (int32_t)load_u32(known + CLOCK_AT, big_endian)
				 : -1,
		.time_at = bytes_of(fields, SAMPLE_IDENTIFIER | SAMPLE_IP | SAMPLE_TID),
		.time_from_end = bytes_of(fields, SAMPLE_TIME | after_time),
		.trailer_bytes =
			has_trailer ? bytes_of(fields, SAMPLE_TID | SAMPLE_TIME | after_time) : 0,
	};
	while (reader_left(&ids) >= 8)
		map_set(&file->attribute_numbers, reader_u64(&ids), file->attributes.count);
	return true;
}

struct span perf_read_string(struct reader *reader)
{
	const uint32_t size = reader_u32(reader);
	const uint8_t *bytes = reader_bytes(reader, size);

	return span_string(span_of(bytes, bytes ? size : 0));
}

/* The list is in the order of the attributes, but an id settles it where there is one. */
static void read_names(struct perf_file *file)
{
	struct reader list = perf_feature(file, FEATURE_EVENT_NAMES);
	const uint32_t count = reader_u32(&list), attribute_bytes = reader_u32(&list);

	for (uint32_t i = 0; i < MIN(count, file->attributes.count); i++) {
		reader_bytes(&list, attribute_bytes);

		const uint32_t id_count = reader_u32(&list);
		const struct span name = perf_read_string(&list);
		const uint8_t *ids = reader_bytes(&list, (uint64_t)id_count * 8);

		if (!ids)
			return;

		struct perf_attribute *attribute =
			id_count ? perf_attribute_of(file, load_u64(ids, file->big_endian)) : NULL;

		(attribute ? attribute : &file->attributes.items[i])->full_name = name;
	}
}

/* For an event that the file does not name. The caller frees it. */
static char *name_by_number(const struct perf_attribute *attribute)
{
	static const char *const names[][10] = {
		[ATTRIBUTE_HARDWARE] = { "cycles", "instructions", "cache-references",
					 "cache-misses", "branches", "branch-misses", "bus-cycles",
					 "stalled-cycles-frontend", "stalled-cycles-backend",
					 "ref-cycles" },
		[ATTRIBUTE_SOFTWARE] = { "cpu-clock", "task-clock", "page-faults",
					 "context-switches", "cpu-migrations", "minor-faults",
					 "major-faults", "alignment-faults", "emulation-faults",
					 "dummy" },
	};
	const uint32_t number = (uint32_t)attribute->config; /* the high bits name a PMU */
	const struct event_format *format = attribute->class ? attribute->class->format : NULL;

	if (format)
		return xasprintf("%s:%s", format->system, format->name);
	if (attribute->class)
		return xasprintf("type_%" PRIu64, attribute->config);
	if (attribute->type < COUNT_OF(names) && number < COUNT_OF(names[0]))
		return xstrdup(names[attribute->type][number]);
	return xasprintf("event_%" PRIu32 "_0x%" PRIx64, attribute->type, attribute->config);
}

/* "cycles" of "cycles:ppp", of "cycles/period=7/u" and of "cpu_core/cycles:ppp/". */
static struct span short_name(const struct perf_attribute *attribute)
{
	struct span rest = attribute->full_name, head = span_take_until(&rest, '/');
	struct span terms = span_take_until(&rest, '/'), term = span_take_until(&terms, ',');
	char *usual = name_by_number(attribute);
	const bool is_usual = span_is(head, usual);

	free(usual);
	if (is_usual || !term.length)
		return span_take_until(&head, ':');
	if (!memchr(term.data, '=', term.length))
		return span_take_until(&term, ':');
	/* Only the terms tell "cpu/event=0x3c/" from another event of that PMU. */
	return span_take(&term, "event=") || span_take(&term, "config=")
		       ? attribute->full_name
		       : span_take_until(&head, ':');
}

static void name_attribute(struct perf_file *file, struct perf_attribute *attribute)
{
	struct catalog *catalog = file->trace.catalog;

	if (attribute->type == ATTRIBUTE_TRACEPOINT) {
		attribute->class = class_new(&file->kernel, catalog, (uint16_t)attribute->config);
		if (!attribute->class->format)
			catalog_damage(
				catalog, file->trace.path, OFFSET_NONE,
				_("events of type %u have no format, and are shown as bytes"),
				(uint16_t)attribute->config);
	}
	if (!attribute->full_name.length) {
		char *name = name_by_number(attribute);

		attribute->full_name = span_from(arena_strndup(&file->arena, name, strlen(name)));
		free(name);
	}
	attribute->full_name.length = MIN(attribute->full_name.length, LIMIT_NAME_BYTES);

	const struct span name = short_name(attribute);

	attribute->name = attribute->class ? attribute->class->template.name
					   : catalog_add_name(catalog, name.data, name.length);
	attribute->counts_time = attribute->type == ATTRIBUTE_SOFTWARE && attribute->config <= 1 &&
				 (attribute->period || attribute->sample_type & SAMPLE_PERIOD);
}

void perf_name_attributes(struct perf_file *file)
{
	struct text column = { 0 };
	size_t width = 0;

	read_names(file);
	for (size_t i = 0; i < file->attributes.count; i++) {
		name_attribute(file, &file->attributes.items[i]);
		width = MAX(width,
			    MIN(file->attributes.items[i].full_name.length, MOST_ALIGNED_BYTES));
	}
	for (size_t i = 0; i < file->attributes.count; i++) {
		const struct span name = file->attributes.items[i].full_name;

		column.length = 0;
		text_repeat(&column, ' ', width - MIN(width, name.length));
		sanitize_append(&column, name.data, name.length, SANITIZE_LINE);
		text_string(&column, ": ");
		file->attributes.items[i].column = span_of(
			arena_strndup(&file->arena, column.data, column.length), column.length);
	}
	text_free(&column);
}

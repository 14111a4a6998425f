#include "loaders/uftrace/notes.h"

#include "lib/number.h"
#include "loaders/uftrace/parse.h"

#define NOTE_CPU 100011
#define NOTE_FIRST_PROBE 1000000

static const struct counter_set {
	uint32_t read_id, diff_id; /* of the reading on entry, and of the difference on exit */
	const char *name, *unit;
	const char *counters[3];
} counter_sets[] = {
	{ 100001, 100003, "proc/statm", "KB", { "vmsize", "vmrss", "shared" } },
	{ 100002, 100004, "page-fault", "", { "major", "minor" } },
	{ 100005, 100006, "pmu-cycle", "", { "cycle", "instructions" } },
	{ 100007, 100008, "pmu-cache", "", { "refers", "misses" } },
	{ 100009, 100010, "pmu-branch", "", { "branch", "misses" } },
};

static void name_note(struct recording *recording, uint64_t id, const char *name)
{
	const uint32_t name_id = catalog_add_string(recording->trace.catalog, name);

	if (name_id)
		map_set(&recording->note_names, id, name_id);
}

static void read_probe_names(struct recording *recording, struct input *input)
{
	struct line_reader lines = line_reader_of(recording->trace.catalog, input, 4096);

	for (const char *line; (line = line_reader_next(&lines));) {
		const char *number = after_prefix(line, "EVENT: ");
		char *name = NULL;
		const uint64_t id = number ? strtoull(number, &name, 10) : 0;

		if (id && *name == ' ' && recording->note_names.count < LIMIT_NAMES)
			name_note(recording, id, name + 1);
		else
			line_reader_reject(&lines);
	}
	line_reader_free(&lines);
}

void uftrace_notes_read(struct recording *recording)
{
	struct input *input = uftrace_folder_find(&recording->folder, "events.txt");

	if (input)
		read_probe_names(recording, input);
	for (size_t i = 0; i < COUNT_OF(counter_sets); i++) {
		char *reading = xasprintf("read:%s", counter_sets[i].name);
		char *difference = xasprintf("diff:%s", counter_sets[i].name);

		name_note(recording, counter_sets[i].read_id, reading);
		name_note(recording, counter_sets[i].diff_id, difference);
		free(reading);
		free(difference);
	}
	name_note(recording, NOTE_CPU, "watch:cpu");
	name_note(recording, NOTE_VARIABLE, "watch:var");
}

void uftrace_note_fill(struct recording *recording, const struct scope *scope, uint32_t id,
		       struct event *event)
{
	const uint8_t word = recording->info.word_size;

	event->type = TYPE_NOTE;
	event->extra = id;
	event->name = (uint32_t)map_get(&recording->note_names, id);
	event->role = id >= NOTE_FIRST_PROBE ? ROLE_MARKER : ROLE_NONE;
	if (!event->name)
		event->name = catalog_add_string(recording->trace.catalog, "unknown-event");
	if (id == NOTE_VARIABLE && event->size > word) {
		const uint64_t address =
			load_unsigned(event->payload, word, recording->info.big_endian);

		event->type = TYPE_VARIABLE;
		event->extra = (uintptr_t)site_at(&recording->sites, scope, address & ADDRESS_MASK);
		event->payload += word;
		event->size -= word;
	}
}

static size_t counter_count(const struct counter_set *set)
{
	return set->counters[2] ? 3 : 2;
}

/* NULL unless the event is a whole set of counters. */
static const struct counter_set *counters_of(const struct event *event)
{
	for (size_t i = 0; i < COUNT_OF(counter_sets); i++) {
		const struct counter_set *set = &counter_sets[i];

		if (event->extra == set->read_id || event->extra == set->diff_id)
			return event->size >= 8 * counter_count(set) ? set : NULL;
	}
	return NULL;
}

static int64_t counter_value(const struct recording *recording, const struct event *event,
			     size_t place)
{
	return (int64_t)load_u64(event->payload + 8 * place, recording->info.big_endian);
}

static bool is_cpu_note(const struct event *event)
{
	return event->extra == NOTE_CPU && event->size >= sizeof(int32_t);
}

static int32_t noted_cpu(const struct recording *recording, const struct event *event)
{
	return (int32_t)load_u32(event->payload, recording->info.big_endian);
}

/* A variable of an odd size, or a larger one, is its first bytes as a number. */
static uint64_t variable_value(const struct recording *recording, const struct event *event)
{
	const size_t size = MIN(event->size, sizeof(uint64_t));
	uint8_t bytes[sizeof(uint64_t)] = { 0 };

	memcpy(bytes + (recording->info.big_endian ? sizeof(bytes) - size : 0), event->payload,
	       size);
	return load_u64(bytes, recording->info.big_endian);
}

static void append_counters(const struct recording *recording, const struct event *event,
			    const struct counter_set *set, struct text *out)
{
	const bool difference = event->extra == set->diff_id;

	for (size_t i = 0; i < counter_count(set); i++) {
		const int64_t value = counter_value(recording, event, i);

		text_string(out, i ? " " : " (");
		text_string(out, set->counters[i]);
		text_string(out, difference && value >= 0 ? "=+" : "=");
		text_signed(out, value);
		text_string(out, set->unit);
	}
	text_char(out, ')');
}

void uftrace_note_text(const struct recording *recording, const struct event *event,
		       struct text *out)
{
	if (event->type == TYPE_VARIABLE) {
		text_string(out, " (");
		text_string(out,
			    catalog_name(recording->trace.catalog, event_site(event)->name)->text);
		text_char(out, '=');
		text_hex(out, variable_value(recording, event));
		text_char(out, ')');
	} else if (counters_of(event)) {
		append_counters(recording, event, counters_of(event), out);
	} else if (is_cpu_note(event)) {
		text_string(out, " (cpu=");
		text_signed(out, noted_cpu(recording, event));
		text_char(out, ')');
	} else if (!map_get(&recording->note_names, event->extra)) {
		text_string(out, " (id=");
		text_unsigned(out, event->extra);
		text_char(out, ')');
	}
}

void uftrace_note_fields(const struct recording *recording, const struct event *event,
			 struct field_sink *sink)
{
	if (event->type == TYPE_VARIABLE) {
		const struct name *name =
			catalog_name(recording->trace.catalog, event_site(event)->name);

		sink_string(sink, "variable", name->text, name->length);
		sink->value(sink, &(struct value){ .kind = VALUE_UNSIGNED,
						   .flags = VALUE_HEX,
						   .name = "value",
						   .integer = variable_value(recording, event) });
	} else if (counters_of(event)) {
		const struct counter_set *set = counters_of(event);

		for (size_t i = 0; i < counter_count(set); i++)
			sink_signed(sink, set->counters[i], counter_value(recording, event, i));
	} else if (is_cpu_note(event)) {
		sink_signed(sink, "cpu", noted_cpu(recording, event));
	} else {
		sink_unsigned(sink, "id", event->extra);
		if (event->size)
			sink->value(sink, &(struct value){ .kind = VALUE_BLOB,
							   .name = "data",
							   .bytes = event->payload,
							   .size = event->size });
	}
}

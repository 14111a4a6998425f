#include "loaders/chrome/gather.h"

#include <inttypes.h>
#include <xxhash.h>

#include "lib/i18n.h"

#define MOST_NAMES_CACHED 32768

static uint64_t hash_more(uint64_t hash, struct span bytes)
{
	return XXH3_64bits_withSeed(bytes.data, bytes.length, hash);
}

/* The id of the name that a JSON @value holds. */
static uint32_t name_of(struct digester *digester, struct span value)
{
	const uint64_t hash = XXH3_64bits(value.data, value.length);
	const uint64_t known = map_get(&digester->names, hash);
	struct text *name = &digester->scratch;

	if (LIKELY(known))
		return (uint32_t)known - 1;
	name->length = 0;
	append_unescaped(name, without_quotes(value));

	const uint32_t id = catalog_add_name(digester->preparation->chrome->trace.catalog,
					     name->data, name->length);

	if (digester->names.count == MOST_NAMES_CACHED)
		map_clear(&digester->names);
	map_set(&digester->names, hash, id + 1U);
	return id;
}

/* A string of digits is that number. */
static struct chrome_id id_of(struct digester *digester, struct span value, struct chrome_id absent)
{
	struct chrome_id id = { .kind = ID_NUMBER };

	if (LIKELY(parse_integer(without_quotes(value), &id.number)))
		return id;
	if (!value.length || span_is(value, "null"))
		return absent;
	return (struct chrome_id){ name_of(digester, value), ID_STRING };
}

/* A span's name is not part of it, since an end need not have one. */
static uint64_t key_of(const struct chrome_object *object, const struct gathered_event *event)
{
	const bool is_old_form = object->phase == 'S' || object->phase == 'F';
	struct span id = object->id;
	uint64_t hash =
		is_old_form || phase_is_flow(object->phase) ? hash_more(0, object->name) : 0;

	if (object->id2.length) {
		id = member_named(object->id2, "local");
		if (id.length)
			hash = hash_more(hash + (uint64_t)event->pid.number * HASH_SPREAD, id);
		else
			id = member_named(object->id2, "global");
	}
	if (!is_old_form)
		hash = hash_more(hash, object->category);
	if (object->scope.length)
		hash = hash_more(hash, object->scope);
	return hash_more(hash, without_quotes(id));
}

void digester_run(struct digester *digester, const struct chrome_object *object, uint64_t offset,
		  struct gathered_event *event)
{
	const struct chrome_header *header = &digester->preparation->chrome->header;
	const char phase = object->phase;
	const bool has_args = chrome_object_has_args(object);
	const bool has_fields =
		has_args ||
		(phase != 'E' && (object->has_other_keys || (phase != 'X' && phase != 'B')));
	const int64_t time = object->has_bad_time ? 0 : object->time + header->origin;
	struct chrome_record *record = &event->record;

	*record = (struct chrome_record){
		.time = CLAMP(time, -LIMIT_CHROME_NANOSECONDS, LIMIT_CHROME_NANOSECONDS),
		.phase = phase,
		.name = name_of(digester, object->name),
		.excerpt = { offset, has_fields ? (uint32_t)object->text.length : 0, has_args,
			     has_fields && header->wrapping ? object->text.data : NULL },
		.end = NEVER_ENDS,
	};
	if (object->duration >= 0)
		record->end = MIN(record->time + object->duration, LIMIT_CHROME_NANOSECONDS);
	if (!record->name && phase != 'E' && !phase_ends_span(phase))
		record->name = digester->preparation->unnamed;
	event->text = object->text;
	event->pid = id_of(digester, object->pid, (struct chrome_id){ .kind = ID_NUMBER });
	event->tid = id_of(digester, object->tid, event->pid);
	if (phase_begins_span(phase) || phase_ends_span(phase) || phase_is_flow(phase))
		record->key = key_of(object, event);
}

void digester_free(struct digester *digester)
{
	map_free(&digester->names);
	text_free(&digester->scratch);
}

static struct trace *trace_of(const struct gatherer *gatherer)
{
	return &gatherer->preparation->chrome->trace;
}

/* Reports @why the text cannot be read at @offset, and frees it. */
static void report_damage(struct gatherer *gatherer, uint64_t offset, char *why)
{
	const struct trace *trace = trace_of(gatherer);

	if (gatherer->preparation->chrome->header.wrapping)
		catalog_damage(trace->catalog, trace->path, OFFSET_NONE,
			       _("at byte %" PRIu64 " of the uncompressed text: %s"), offset, why);
	else
		catalog_damage(trace->catalog, trace->path, offset, "%s", why);
	gatherer->gaps++;
	free(why);
}

static void take_damage(struct json_outline *outline, enum outline_damage damage, uint64_t offset)
{
	char *why;

	if (damage == OUTLINE_TOO_LARGE)
		why = xasprintf(_("an event is larger than the limit of %d MiB, and is left out"),
				LIMIT_CHROME_EVENT_BYTES >> 20);
	else if (damage == OUTLINE_TOO_DEEP)
		why = xasprintf(_("values nest deeper than the limit of %d, and their event is "
				  "left out"),
				LIMIT_NESTING);
	else if (damage == OUTLINE_CUT)
		why = xstrdup(_("the JSON is cut short; was the recording interrupted?"));
	else
		why = xstrdup(_("this is not valid JSON; reading goes on at the next whole event"));
	report_damage(CONTAINER_OF(outline, struct gatherer, outline), offset, why);
}

static void take_object(struct json_outline *outline, const struct chrome_object *object,
			uint64_t offset)
{
	struct gatherer *gatherer = CONTAINER_OF(outline, struct gatherer, outline);
	const struct trace *trace = trace_of(gatherer);
	struct gathered_event event;

	if (object->has_bare_quotes)
		catalog_warn(
			trace->catalog,
			_("%s: some names hold quotes that are not escaped, which is not valid "
			  "JSON; they are taken as part of the name"),
			trace->path);
	if (chrome_object_is_event(object)) {
		digester_run(&gatherer->digester, object, offset, &event);
		gatherer_add(gatherer, &event);
	} else if (object->phase && (object->has_time || strchr("BEX", object->phase))) {
		report_damage(
			gatherer, offset,
			xstrdup(_("an event is left out, since its 'ts' or 'dur' is missing, "
				  "or is not a number of microseconds within 126 years of 0")));
	} else {
		gatherer->left_out += *skip_blanks(object->text.data + 1) != '}';
	}
}

static void add_plain_fact(struct gatherer *gatherer, struct span key, struct span value)
{
	struct text *fact = &gatherer->preparation->scratch;

	if (value_starts(value, '{') || value_starts(value, '[') || !without_quotes(value).length)
		return;
	fact->length = 0;
	append_unescaped(fact, key);
	text_string(fact, " = ");
	append_unescaped(fact, without_quotes(value));
	chrome_add_fact(gatherer->preparation->chrome, "metadata",
			span_of(fact->data, fact->length));
}

static void take_member(struct json_outline *outline, struct span key, struct span value)
{
	struct gatherer *gatherer = CONTAINER_OF(outline, struct gatherer, outline);

	if (span_is(key, "systemTraceEvents") || span_is(key, "samples")) {
		if (value.length > strlen("[ ]"))
			chrome_add_fact(gatherer->preparation->chrome, "not_read", key);
	} else if (span_is(key, "otherData") || span_is(key, "metadata")) {
		for (struct members members = members_of(value); members_next(&members);)
			add_plain_fact(gatherer, members.key, members.value);
	} else {
		add_plain_fact(gatherer, key, value);
	}
}

void gatherer_init(struct gatherer *gatherer, struct preparation *preparation)
{
	*gatherer = (struct gatherer){ .outline = { take_object, take_member, take_damage },
				       .preparation = preparation,
				       .digester = { .preparation = preparation } };
}

static struct chrome_thread *find_thread(struct gatherer *gatherer, struct gathered_event *event)
{
	struct chrome_threads *threads = &gatherer->preparation->threads;

	event->record.thread = chrome_threads_find(threads, event->pid, event->tid);
	if (LIKELY(event->record.thread != THREAD_NONE))
		return &threads->all.items[event->record.thread];
	catalog_damage(threads->trace->catalog, threads->trace->path, OFFSET_NONE,
		       _("there are more threads and processes than the limit of %d; the events of "
			 "the rest are left out"),
		       LIMIT_TASKS);
	return NULL;
}

static struct chrome_object object_of(const struct gathered_event *event)
{
	struct chrome_object object;

	chrome_object_take(&(const char *){ event->text.data }, &object);
	return object;
}

static void add_metadata(struct gatherer *gatherer, struct gathered_event *event)
{
	const struct chrome_object object = object_of(event);
	struct chrome_thread *thread;

	if (span_is(object.name, "\"process_name\""))
		event->tid = (struct chrome_id){ .kind = ID_NONE };
	else if (!span_is(object.name, "\"thread_name\""))
		return;
	if ((thread = find_thread(gatherer, event)))
		thread->name = name_of(&gatherer->digester, member_named(object.args, "name"));
}

static bool is_number(struct span digits)
{
	span_take(&digits, "-");
	for (size_t i = 0; i < digits.length; i++) {
		if (!digits.data[i] ||
		    !strchr(i ? "0123456789.eE+-" : "0123456789", digits.data[i]))
			return false;
	}
	return digits.length;
}

/* Each series is an event, called "NAME KEY", or "NAME" if its key is "value". */
static void add_counters(struct gatherer *gatherer, struct gathered_event *event)
{
	const struct chrome_object object = object_of(event);
	struct chrome_record *record = &event->record;
	const struct name *counter = catalog_name(trace_of(gatherer)->catalog, record->name);
	const struct span id = without_quotes(object.id);
	struct text *name = &gatherer->digester.scratch;

	for (struct members series = members_of(object.args); members_next(&series);) {
		const struct span value = without_quotes(series.value);

		if (!is_number(value))
			continue;
		name->length = 0;
		text_append(name, counter->text, counter->length);
		if (id.length)
			text_printf(name, "[%.*s]", (int)MIN(id.length, LIMIT_NAME_BYTES), id.data);
		if (series.key.length && !span_is(series.key, "value")) {
			text_char(name, ' ');
			append_unescaped(name, series.key);
		}
		record->name =
			catalog_add_name(trace_of(gatherer)->catalog, name->data, name->length);
		record->excerpt = (struct excerpt){ record->excerpt.offset + 1,
						    (uint32_t)value.length, true, value.data };
		preparation_add_whole(gatherer->preparation, record);
	}
}

/*
 * An end that directly follows a begin in the file is that one's. Their times cannot always tell:
 * clang gives all its nested spans one name and one id, and they can start together.
 */
static void release_begin(struct gatherer *gatherer, struct chrome_record *next)
{
	struct chrome_record *begin = &gatherer->begin;

	if (next && phase_ends_span(next->phase) && next->key == begin->key &&
	    next->name == begin->name && next->thread == begin->thread && next->time >= begin->time)
		begin->cookie = next->cookie = ++gatherer->preparation->last_cookie;
	preparation_add_whole(gatherer->preparation, begin);
	gatherer->has_begin = false;
}

static void hold_begin(struct gatherer *gatherer, const struct chrome_record *record)
{
	gatherer->has_begin = true;
	gatherer->begin = *record;
	if (!record->excerpt.bytes)
		return;
	gatherer->begin_copy.length = 0;
	text_append(&gatherer->begin_copy, record->excerpt.bytes, record->excerpt.size);
	gatherer->begin.excerpt.bytes = gatherer->begin_copy.data;
}

static void note_slice_order(struct gatherer *gatherer, const struct chrome_record *slice)
{
	struct chrome_record *last = &gatherer->last_slice;

	if (last->thread == slice->thread)
		gatherer->holds_last += (slice->time < last->time && slice->end > last->end) -
					(slice->time > last->time && slice->end < last->end);
	last->thread = slice->thread;
	last->time = slice->time;
	last->end = slice->end;
}

/* clang ends its trace with a slice for the sum of each kind of work, on a thread that it makes up.
 */
static void note_sums(const struct gatherer *gatherer, const struct chrome_record *record)
{
	const struct trace *trace = trace_of(gatherer);

	if (!record->time &&
	    !strcmp(catalog_name(trace->catalog, record->name)->text, "Total ExecuteCompiler"))
		catalog_warn(trace->catalog,
			     _("%s: clang's sums count as calls; -N '^Total ' drops them"),
			     trace->path);
}

void gatherer_add(struct gatherer *gatherer, struct gathered_event *event)
{
	struct preparation *preparation = gatherer->preparation;
	struct chrome_record *record = &event->record;

	if (record->phase == 'M') {
		add_metadata(gatherer, event);
		return;
	}

	struct chrome_thread *thread = find_thread(gatherer, event);

	if (!thread)
		return;
	thread->has_events = true;
	if (gatherer->has_begin)
		release_begin(gatherer, record);
	if (record->phase == 'X') {
		note_slice_order(gatherer, record);
		note_sums(gatherer, record);
	}
	if (record->phase == 'B' || record->phase == 'E') {
		thread->has_nameless_ends |= !record->name;
		record->gaps = gatherer->gaps;
		chrome_record_sort(record, preparation->halves, &preparation->scratch);
		preparation->half_count++;
	} else if (record->phase == 'C') {
		add_counters(gatherer, event);
	} else if (phase_begins_span(record->phase)) {
		hold_begin(gatherer, record);
	} else {
		preparation_add_whole(preparation, record);
	}
}

void gatherer_finish(struct gatherer *gatherer)
{
	const struct trace *trace = trace_of(gatherer);

	if (gatherer->has_begin)
		release_begin(gatherer, NULL);
	if (gatherer->left_out)
		catalog_warn(trace->catalog,
			     P_("%s: %" PRIu64 " event with no 'ph' or no 'ts' is left out",
				"%s: %" PRIu64 " events with no 'ph' or no 'ts' are left out",
				gatherer->left_out),
			     trace->path, gatherer->left_out);
	gatherer->preparation->parents_come_last = gatherer->holds_last > 0;
	digester_free(&gatherer->digester);
	text_free(&gatherer->begin_copy);
	text_free(&gatherer->outline.pending);
}

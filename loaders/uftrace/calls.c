/* Decodes TID.dat. After damage it goes on at the first records that fit together. */
#include "lib/i18n.h"
#include "loaders/uftrace/notes.h"
#include "loaders/uftrace/salvage.h"

#define HEIGHT_UNSURE (UINT64_C(1) << 32) /* records are missing since the height was known */
#define HIGHEST_LEVEL (LEVEL_NONE - 1)
#define EVENTS_AFTER_SKIPPING 16

/* The cursor's `place`. */
enum {
	PLACE_HEIGHT,
	PLACE_CALLER
};

struct call_decoder {
	struct recording *recording;
	struct uftrace_cursor *cursor;
	struct batch *batch;
	struct scope scope;
	struct record_view view; /* at the cursor's offset */
};

static size_t padded(size_t size)
{
	return (size + RECORD_ALIGNMENT - 1) & ~(size_t)(RECORD_ALIGNMENT - 1);
}

/* The padded size of the payload at @at, or UNKNOWN_SIZE if it does not lie within @room bytes. */
static ALWAYS_INLINE size_t measure_payload(const struct argument_plan *plan, const uint8_t *at,
					    size_t room, bool big_endian)
{
	size_t size = plan->fixed_size;

	room = MIN(room, LIMIT_UFTRACE_PAYLOAD_BYTES);
	if (plan->has_strings) {
		size = 0;
		for (uint32_t i = 0; i < plan->count && size <= room; i++)
			size += argument_span(&plan->arguments[i], at + size, big_endian);
	}
	return plan->count && padded(size) <= room ? padded(size) : UNKNOWN_SIZE;
}

static void advance(struct call_decoder *decoder, size_t size)
{
	decoder->view.at += size;
	decoder->cursor->offset += size;
}

/* Returns how many bytes are in view: at least @wanted, unless the file ends first. */
static size_t bring_into_view(struct call_decoder *decoder, size_t wanted)
{
	const size_t size = window_fetch(&decoder->cursor->window, decoder->cursor->offset, wanted,
					 &decoder->view.at);

	decoder->view.end = decoder->view.at + size;
	return size;
}

static NOINLINE void skip_damage(struct call_decoder *decoder, const char *cause)
{
	struct uftrace_cursor *cursor = decoder->cursor;

	uftrace_stream_damage(cursor, decoder->batch, cursor->stream->task, cause);
	cursor->place[PLACE_HEIGHT] |= HEIGHT_UNSURE;
	cursor->place[PLACE_CALLER] = 0;
	do {
		cursor->offset += RECORD_ALIGNMENT;
		if (bring_into_view(decoder, LOOKAHEAD) < RECORD_BYTES) {
			cursor->offset = cursor->window.end;
			return;
		}
	} while (!uftrace_is_landing(&decoder->view, cursor->time));
}

static bool at_file_end(const struct call_decoder *decoder)
{
	const struct uftrace_cursor *cursor = decoder->cursor;

	return cursor->window.end - cursor->offset <= RECORD_BYTES + LIMIT_UFTRACE_PAYLOAD_BYTES;
}

/* Steps over the record at the cursor, which is cut short if @is_last, or else has this @fault. */
static void skip_partial(struct call_decoder *decoder, bool is_last, const char *fault)
{
	if (is_last && decoder->recording->trace.catalog->is_live)
		decoder->cursor->offset = decoder->cursor->window.end;
	else
		skip_damage(decoder,
			    is_last ? _("the file ends in the middle of a record") : fault);
}

/* Returns the new program's name if the thread has just been through an exec, else 0. */
static uint32_t enter_scope(struct call_decoder *decoder, int64_t time)
{
	const struct uftrace_session *before = decoder->scope.session;

	if (time >= decoder->scope.from && time < decoder->scope.until)
		return 0;
	decoder->scope = uftrace_scope_at(&decoder->recording->sessions,
					  decoder->cursor->stream->number, time);
	if (decoder->scope.session == before)
		return 0;
	decoder->cursor->place[PLACE_HEIGHT] = 0;
	return decoder->scope.session->comm;
}

/* The depth field wraps, and what it carries is added to the address. */
static uint32_t unwrap_level(struct call_decoder *decoder, struct uftrace_record record)
{
	const uint64_t known = decoder->cursor->place[PLACE_HEIGHT];
	const uint32_t height = (uint32_t)MIN(known & ~HEIGHT_UNSURE, HIGHEST_LEVEL + 1);
	const uint32_t depth = record_depth(record), most = decoder->recording->info.max_stack;
	const uint32_t expected =
		MIN(height - (height && record_type(record) == RECORD_EXIT), HIGHEST_LEVEL);

	if (depth == expected % DEPTH_MODULUS || decoder->recording->info.is_emulated)
		return expected;
	if (most <= DEPTH_MODULUS)
		return depth;

	/* The stack has jumped, mostly by fork or longjmp. A stub's own address is known. */
	const uint64_t address = record_address(record);
	const struct place *place =
		&site_at(&decoder->recording->sites, &decoder->scope, address)->place;

	if (place->symbol && place->symbol->type == 'P' && place->symbol->size > 1 &&
	    address - place->start <= (most - 1) / DEPTH_MODULUS)
		return (uint32_t)(address - place->start) * DEPTH_MODULUS + depth;

	const uint32_t ceiling = expected + (known & HEIGHT_UNSURE ? DEPTH_MODULUS / 2 : 0);
	const uint32_t level =
		ceiling < depth ? depth : ceiling - (ceiling - depth) % DEPTH_MODULUS;

	return level < most ? level : depth;
}

static ALWAYS_INLINE void fill_call(struct event *event, struct uftrace_record record,
				    const struct site *site, uint32_t name, uint32_t task,
				    uint32_t level)
{
	*event = (struct event){
		.time = record.time,
		.duration = DURATION_UNKNOWN,
		.extra = (uintptr_t)site,
		.type = TYPE_CALL + name,
		.name = name,
		.function = name,
		.task = task,
		.cpu = CPU_NONE,
		.level = (uint16_t)level,
		.kind = (uint8_t)(EVENT_ENTER + record_type(record)),
		.domain = DOMAIN_USER,
		.flags = EVENT_SAME_TEXT,
	};
}

static void set_payload(struct event *event, const uint8_t *payload, size_t size)
{
	event->payload = payload;
	event->size = (uint32_t)size;
	event->flags = 0;
}

static ALWAYS_INLINE void set_values(struct event *call, const struct argument_plan *plan,
				     const uint8_t *payload, size_t size)
{
	set_payload(call, payload, size);
	call->type |= plan->has_words ? CALL_HAS_WORDS : 0;
}

static void report_undecoded(const struct call_decoder *decoder, const struct site *site)
{
	struct catalog *catalog = decoder->recording->trace.catalog;

	if (decoder->recording->folder.is_unfinished)
		return;
	/* Without a symbol or the specs, the cause has been reported already. */
	if (site->place.symbol && decoder->recording->info.complete)
		catalog_damage(catalog, decoder->cursor->stream->input->path, OFFSET_NONE,
			       _("values of %s do not fit the argument specs and show as ?"),
			       catalog_name(catalog, site->name)->text);
	else if (!catalog->damaged)
		catalog_damage(catalog, decoder->recording->folder.path, OFFSET_NONE,
			       _("the values of functions that have no symbol show as ?"));
}

/*
 * The size of a call's payload, or UNKNOWN_SIZE. Where the specs do not lead to the next record but
 * a search does, the call is kept without its values.
 */
static size_t call_payload_size(struct call_decoder *decoder, struct uftrace_record record,
				struct site *site, bool *decoded)
{
	const uint8_t *payload = decoder->view.at + RECORD_BYTES;
	const size_t room = (size_t)(decoder->view.end - payload);
	const struct argument_plan *plan =
		site_plan(&decoder->recording->sites, site, record_type(record));
	const size_t planned = measure_payload(plan, payload, room, decoder->view.big_endian);

	*decoded = planned != UNKNOWN_SIZE;
	if (*decoded &&
	    (room - planned < RECORD_BYTES ||
	     may_follow(record.time, record_at(payload + planned, decoder->view.big_endian))))
		return planned;

	size_t found = uftrace_find_successor(&decoder->view, record, true);

	/* The record that tells where the values end may be yet to come. */
	if (found == UNKNOWN_SIZE && decoder->recording->folder.is_unfinished &&
	    at_file_end(decoder))
		return planned;
	if (found == UNKNOWN_SIZE && !plan->count)
		found = uftrace_find_successor(&decoder->view, record, false);
	if (found == UNKNOWN_SIZE && !plan->count && at_file_end(decoder) && room == padded(room))
		found = room;
	if (found == UNKNOWN_SIZE ||
	    (*decoded &&
	     uftrace_hides_records(&decoder->view, record, payload + planned, payload + found)))
		return planned;
	*decoded = false;
	report_undecoded(decoder, site);
	return found;
}

static void decode_call(struct call_decoder *decoder, struct uftrace_record record)
{
	struct uftrace_cursor *cursor = decoder->cursor;
	struct sites *sites = &decoder->recording->sites;
	const uint32_t comm = enter_scope(decoder, record.time);
	const uint32_t level = unwrap_level(decoder, record);
	const bool entry = record_type(record) == RECORD_ENTRY;
	const uint32_t carry = decoder->recording->info.is_emulated ? 0 : level / DEPTH_MODULUS;
	struct site *site =
		site_at(sites, &decoder->scope, (record_address(record) - carry) & ADDRESS_MASK);
	size_t size = 0;
	bool decoded = false;

	if (entry && cursor->place[PLACE_CALLER]) {
		site = uftrace_site_called_from(sites, &decoder->scope, site,
						cursor->place[PLACE_CALLER]);
		cursor->place[PLACE_CALLER] = 0;
	}
	if (record_has_payload(record))
		size = call_payload_size(decoder, record, site, &decoded);
	if (size == UNKNOWN_SIZE) {
		cursor->time = record.time;
		skip_partial(decoder, at_file_end(decoder), _("a call's values are overwritten"));
		return;
	}

	struct event *event = &decoder->batch->events[decoder->batch->count++];

	fill_call(event, record, site, site->name, cursor->stream->task, level);
	event->comm = comm;
	if (decoded)
		set_values(event, site_plan(sites, site, record_type(record)),
			   decoder->view.at + RECORD_BYTES, size);
	else if (record_has_payload(record))
		event->type = TYPE_UNDECODED_CALL;
	if (record_has_payload(record) || site->caller)
		event->flags = 0;
	if (site->caller && event->type != TYPE_UNDECODED_CALL)
		event->type |= CALL_HAS_WORDS;
	cursor->time = record.time;
	cursor->place[PLACE_HEIGHT] = level + entry;
	advance(decoder, RECORD_BYTES + size);
}

static void decode_note(struct call_decoder *decoder, struct uftrace_record record)
{
	struct uftrace_cursor *cursor = decoder->cursor;
	const uint8_t *payload = decoder->view.at + RECORD_BYTES;
	const size_t room = MIN((size_t)(decoder->view.end - payload), LIMIT_UFTRACE_PAYLOAD_BYTES);
	const size_t length =
		record_has_payload(record) ? load_u16(payload, decoder->view.big_endian) : 0;
	const size_t size = record_has_payload(record) ? padded(2 + length) : 0;
	const uint64_t id = record_address(record);

	if (size > room || id < NOTE_FIRST_ID || id > UINT32_MAX) {
		skip_partial(decoder, size > room && at_file_end(decoder),
			     _("an event's record is overwritten"));
		return;
	}

	const uint32_t comm = enter_scope(decoder, record.time);

	if (id == NOTE_CALLSITE) {
		cursor->place[PLACE_CALLER] =
			load_unsigned(payload + 2, length, decoder->view.big_endian);
	} else {
		struct event *event = &decoder->batch->events[decoder->batch->count++];

		*event = EVENT_BLANK;
		event->time = record.time;
		event->task = cursor->stream->task;
		event->comm = comm;
		set_payload(event, payload + 2, length);
		uftrace_note_fill(decoder->recording, &decoder->scope, (uint32_t)id, event);
	}
	cursor->time = record.time;
	advance(decoder, RECORD_BYTES + size);
}

static void decode_loss(struct call_decoder *decoder, struct uftrace_record record)
{
	struct uftrace_cursor *cursor = decoder->cursor;
	const int64_t time = cursor->time ? cursor->time : decoder->scope.session->start;

	batch_add(decoder->batch, decoder->recording, TYPE_LOST, cursor->stream->task, time)
		->amount = (uint32_t)MIN(record_address(record), UINT32_MAX);
	cursor->place[PLACE_HEIGHT] |= HEIGHT_UNSURE;
	cursor->place[PLACE_CALLER] = 0;
	advance(decoder, RECORD_BYTES);
}

/* Decodes one record of any kind, into at most one event. */
static NOINLINE void decode_any(struct call_decoder *decoder)
{
	if (decoder->view.end - decoder->view.at < RECORD_BYTES) {
		skip_partial(decoder, true, NULL);
		return;
	}

	const struct uftrace_record record = record_at(decoder->view.at, decoder->view.big_endian);
	const int64_t step = record.time - decoder->cursor->time;

	if (!record_is_sound(record) ||
	    (record_type(record) == RECORD_LOST && record_has_payload(record)))
		skip_damage(decoder, _("records are overwritten"));
	else if (record_type(record) == RECORD_LOST)
		decode_loss(decoder, record);
	else if ((step < -TIME_SLACK || step >= TIME_SLACK) &&
		 uftrace_time_is_spoiled(&decoder->view, decoder->cursor->time, record))
		skip_damage(decoder, _("a record's time is overwritten"));
	else if (record_type(record) == RECORD_EVENT)
		decode_note(decoder, record);
	else
		decode_call(decoder, record);
}

/* Whether @record is a call at the expected @level, soon after @time and in the same scope. */
static ALWAYS_INLINE bool is_plain_call(const struct call_decoder *decoder,
					struct uftrace_record record, uint64_t level, int64_t time,
					int64_t until)
{
	const bool is_call = LIKELY(record_is_call_at(record, level)) ||
			     (decoder->recording->info.is_emulated && level < HIGHEST_LEVEL &&
			      record_has_magic(record) && record_is_call(record));

	return is_call && (uint64_t)(record.time - time) < TIME_SLACK && record.time < until;
}

/*
 * Decodes the calls in view for as long as there is nothing special about them, exactly as
 * decode_any() would. Only those with values need LOOKAHEAD bytes. A whole record must be in view.
 */
static ALWAYS_INLINE void decode_plain_calls(struct call_decoder *decoder, bool big_endian)
{
	struct uftrace_cursor *cursor = decoder->cursor;
	struct batch *batch = decoder->batch;
	struct event *event = batch->events + batch->count;
	const struct event *full = batch->events + batch->capacity;
	struct site_table *table = decoder->scope.session->sites;
	const uint32_t task = cursor->stream->task;
	const int64_t until = decoder->scope.until;
	const uint8_t *at = decoder->view.at, *const last = decoder->view.end - RECORD_BYTES;
	uint64_t height = cursor->place[PLACE_HEIGHT];
	int64_t time = cursor->time;

	while (at <= last && event < full) {
		const struct uftrace_record record = record_at(at, big_endian);
		const uint64_t is_exit = record.word & RECORD_EXIT, level = height - is_exit;

		if (UNLIKELY(!is_plain_call(decoder, record, level, time, until)))
			break;

		const struct site_slot *slot =
			site_slot_of(table, site_key(record_address(record), 0));

		if (UNLIKELY(!slot))
			break;

		struct site *site = slot->site;
		uint32_t name = slot->name;

		if (UNLIKELY(!site)) {
			site = uftrace_site_find(&decoder->recording->sites, &decoder->scope,
						 record_address(record));
			name = site->name;
		}
		batch_prefetch(event);
		fill_call(event, record, site, name, task, (uint32_t)level);
		if (record_has_payload(record)) {
			if (UNLIKELY(last - at <= LOOKAHEAD - RECORD_BYTES))
				break;

			const uint8_t *payload = at + RECORD_BYTES;
			const struct argument_plan *plan =
				site_plan(&decoder->recording->sites, site, record_type(record));
			const size_t size = measure_payload(
				plan, payload, LIMIT_UFTRACE_PAYLOAD_BYTES, big_endian);

			if (UNLIKELY(size == UNKNOWN_SIZE ||
				     !may_follow(record.time,
						 record_at(payload + size, big_endian))))
				break;
			set_values(event, plan, payload, size);
			at += size;
		}
		at += RECORD_BYTES;
		time = record.time;
		height = level + 1 - is_exit;
		event++;
	}
	batch->count = (uint32_t)(event - batch->events);
	cursor->time = time;
	cursor->place[PLACE_HEIGHT] = height;
	advance(decoder, (size_t)(at - decoder->view.at));
}

static bool has_plain_calls(struct call_decoder *decoder)
{
	return decoder->cursor->time && !decoder->cursor->place[PLACE_CALLER] &&
	       bring_into_view(decoder, RECORD_BYTES) >= RECORD_BYTES;
}

/* The padded size of the values of the record at @at, or UNKNOWN_SIZE. Notes one that is fixed. */
static NOINLINE size_t measure_values(struct call_decoder *decoder, struct site_slot *slot,
				      const uint8_t *at, enum record_type type)
{
	if (decoder->view.end - at <= LOOKAHEAD)
		return UNKNOWN_SIZE;

	const struct argument_plan *plan = site_plan(&decoder->recording->sites, slot->site, type);
	const size_t size = measure_payload(plan, at + RECORD_BYTES, LIMIT_UFTRACE_PAYLOAD_BYTES,
					    decoder->view.big_endian);

	if (!plan->has_strings && size <= UINT16_MAX)
		atomic_store_explicit(&slot->value_sizes[type], (uint16_t)size,
				      memory_order_relaxed);
	return size;
}

/*
 * Steps over the plain little-endian calls in view, up to one that the batch wants. It stays before
 * the last of them: no successor confirms that one's size, and time may go backwards after it.
 */
static void skip_unwanted_calls(struct call_decoder *decoder)
{
	struct uftrace_cursor *cursor = decoder->cursor;
	struct site_table *table = decoder->scope.session->sites;
	const struct wanted_names wanted = *decoder->batch->wanted;
	const uint8_t *at = decoder->view.at,
		      *before = at, *const last = decoder->view.end - RECORD_BYTES;
	const int64_t until = decoder->scope.until;
	uint64_t height = cursor->place[PLACE_HEIGHT];
	int64_t time = cursor->time, time_before = time;
	uint32_t room = decoder->batch->capacity;

	for (; room && at <= last; room--) {
		const struct uftrace_record record = record_at(at, false);
		const uint64_t is_exit = record.word & RECORD_EXIT, level = height - is_exit;

		if (UNLIKELY(!is_plain_call(decoder, record, level, time, until)))
			break;

		struct site_slot *slot = site_slot_of(table, site_key(record_address(record), 0));

		if (UNLIKELY(!slot || !slot->site || name_is_wanted(&wanted, slot->name)))
			break;

		size_t size = 0;

		/* A branch, so that the next record need not wait for the slot of this one. */
		if (record_has_payload(record)) {
			size = atomic_load_explicit(&slot->value_sizes[is_exit],
						    memory_order_relaxed);
			if (UNLIKELY(!size))
				size = measure_values(decoder, slot, at, record_type(record));
		}
		if (UNLIKELY(size > (size_t)(last - at)))
			break;
		before = at;
		time_before = time;
		at += RECORD_BYTES + size;
		time = record.time;
		height = level + 1 - is_exit;
	}
	if (at == before)
		return;
	decoder->batch->capacity = room + 1;
	cursor->time = time_before;
	cursor->place[PLACE_HEIGHT] =
		record_type(record_at(before, false)) == RECORD_EXIT ? height + 1 : height - 1;
	advance(decoder, (size_t)(before - decoder->view.at));
}

/* Returns how many events to read before trying again. */
static NOINLINE uint32_t leave_out_calls(struct call_decoder *decoder)
{
	if (decoder->cursor->offset < decoder->cursor->window.end && !decoder->view.big_endian &&
	    has_plain_calls(decoder))
		skip_unwanted_calls(decoder);
	return MIN(decoder->batch->capacity, EVENTS_AFTER_SKIPPING);
}

static bool can_go_on(const struct call_decoder *decoder, size_t wanted)
{
	const struct uftrace_cursor *cursor = decoder->cursor;
	const struct batch *batch = decoder->batch;

	/* A batch ends with its block, so that a cursor never pins more than one read. */
	return batch->count < batch->capacity && cursor->offset < cursor->window.end &&
	       (!batch->count || window_holds(&cursor->window, cursor->offset, wanted));
}

static void read_calls(struct uftrace_cursor *cursor, struct batch *batch)
{
	struct recording *recording = recording_of(cursor->base.trace);

	if (cursor->time < cursor->scope.from || cursor->time >= cursor->scope.until ||
	    !cursor->scope.session)
		cursor->scope = uftrace_scope_at(&recording->sessions, cursor->stream->number,
						 cursor->time);

	struct call_decoder decoder = {
		.recording = recording,
		.cursor = cursor,
		.batch = batch,
		.scope = cursor->scope,
		.view.big_endian = recording->info.big_endian,
	};

	const uint32_t room =
		batch->wanted && !batch->count ? leave_out_calls(&decoder) : batch->capacity;
	const uint32_t capacity = batch->capacity;

	for (batch->capacity = room; can_go_on(&decoder, RECORD_BYTES);) {
		const uint32_t before = batch->count;

		if (has_plain_calls(&decoder)) {
			if (decoder.view.big_endian)
				decode_plain_calls(&decoder, true);
			else
				decode_plain_calls(&decoder, false);
		}
		if (batch->count == before) {
			if (before && !can_go_on(&decoder, LOOKAHEAD))
				break;
			bring_into_view(&decoder, LOOKAHEAD);
			decode_any(&decoder);
		}
		/* Events with no values keep no bytes alive, which counts with thousands of
		 * threads. */
		for (uint32_t at = before; at < batch->count; at++) {
			if (batch->events[at].payload) {
				block_list_add(batch->blocks, cursor->window.block);
				break;
			}
		}
	}
	batch->capacity = capacity;
	cursor->base.upcoming = (const char *)decoder.view.at;
}

const struct stream_kind uftrace_call_streams = { "", read_calls };

/* Pairs enter and leave events into calls, and turns those into the common events. */
#include "lib/bisect.h"
#include "lib/i18n.h"
#include "loaders/apitrace/apitrace.h"
#include "loaders/apitrace/payload.h"
#include "loaders/apitrace/skim.h"

#define PREFETCH_BYTES 1024
#define MOST_PINNED_BYTES (2 << 20)
/* Beyond this, an open call's enter event is not kept but read again when it is needed. */
#define MOST_KEPT_BYTES (8 << 20)

/* A call that has been entered and not left. */
struct pending_call {
	uint64_t number;
	/* Only its `position` is set if `bytes`, which are owned, is NULL. */
	struct call_record enter;
};

struct call_cursor {
	struct stream_cursor base;
	struct apitrace *trace;
	struct call_record_reader reader;

	/* With the reader's position, these are the resume point. */
	uint64_t next_number;
	uint64_t thread;		    /* of the last event */
	bool ended;			    /* only the calls that were never left remain */
	ARRAY(struct pending_call) pending; /* by number */

	struct call_record_reader rereader; /* for enter events that were not kept */
	size_t kept_bytes;
	uint32_t task; /* of `thread`, if `has_task` */
	bool has_task;
	struct map tasks; /* by thread, plus one */
	struct label_cache label_cache;
	struct text label;
};

static struct call_cursor *cursor_of(const struct stream_cursor *base)
{
	return CONTAINER_OF(base, struct call_cursor, base);
}

struct stream_cursor *apitrace_cursor_open(struct trace *trace, uint32_t stream, size_t read_size)
{
	struct call_cursor *cursor = xcalloc(1, sizeof(*cursor));

	(void)stream;
	(void)read_size; /* the recorder chose the size of a chunk */
	cursor->base.trace = trace;
	cursor->trace = apitrace_of(trace);
	cursor->reader.signatures = &cursor->trace->signatures;
	cursor->reader.plain.container = &cursor->trace->container;
	cursor->rereader = cursor->reader;
	plain_seek(&cursor->reader.plain, cursor->trace->header.size);
	return &cursor->base;
}

static void forget_pending(struct call_cursor *cursor)
{
	for (size_t i = 0; i < cursor->pending.count; i++)
		free((void *)cursor->pending.items[i].enter.bytes);
	cursor->pending.count = 0;
	cursor->kept_bytes = 0;
}

void apitrace_cursor_close(struct stream_cursor *base)
{
	struct call_cursor *cursor = cursor_of(base);

	forget_pending(cursor);
	free(cursor->pending.items);
	record_reader_close(&cursor->reader);
	record_reader_close(&cursor->rereader);
	map_free(&cursor->tasks);
	text_free(&cursor->label);
	free(cursor);
}

static NOINLINE void switch_thread(struct call_cursor *cursor, uint64_t thread)
{
	const struct trace *trace = cursor->base.trace;
	uint64_t found = map_get(&cursor->tasks, thread);

	if (!found) {
		const struct task_key key = { .number = (int64_t)thread,
					      .kind = TASK_THREAD,
					      .machine = trace->machine };

		found = 1 + catalog_add_task(trace->catalog, key,
					     catalog_add_string(trace->catalog, "thread"));
		if (cursor->tasks.count < LIMIT_TASKS)
			map_set(&cursor->tasks, thread, found);
	}
	cursor->thread = thread;
	cursor->task = (uint32_t)found - 1;
	cursor->has_task = true;
}

static inline uint32_t task_of(struct call_cursor *cursor, uint64_t thread)
{
	if (UNLIKELY(thread != cursor->thread || !cursor->has_task))
		switch_thread(cursor, thread);
	return cursor->task;
}

/* Returns the name for the call's first string argument, or 0. */
static uint32_t label_of(struct call_cursor *cursor, const struct api_call *call)
{
	struct labels *labels = &cursor->trace->labels;

	for (uint32_t i = 0; i < call->function->count; i++) {
		const uint8_t *at = call->arguments[i];
		const uint8_t type = at ? *at++ : TYPE_NULL;

		if (type == TYPE_STRING) {
			const size_t size = take_number(&at);

			return labels_name(labels, &cursor->label_cache, (const char *)at, size);
		}
		if (type == TYPE_WIDE_STRING) {
			cursor->label.length = 0;
			payload_wide_string(&at, &cursor->label);
			return labels_name(labels, &cursor->label_cache, cursor->label.data,
					   cursor->label.length);
		}
	}
	return 0;
}

/* For the meanings that depend on the call's values. */
static NOINLINE void add_meaning_of_values(struct call_cursor *cursor, struct event *event)
{
	struct signatures *signatures = &cursor->trace->signatures;
	struct api_call call;
	uint64_t result;

	payload_split(signatures, event, &call);
	if (call.function->meaning == MEANS_GROUP_PUSH) {
		const uint32_t label = label_of(cursor, &call);

		event->function = label ? label : event->name;
	} else if (call.result && payload_integer(signatures, call.result, &result) && !result) {
		event->flags |= EVENT_ROUTINE;
	}
}

/* @call is the enter event, with the whole call's tally and payload. */
static ALWAYS_INLINE void make_event(struct call_cursor *cursor, const struct call_record *call,
				     uint64_t number, struct event *event)
{
	static const struct {
		uint8_t kind, role, flags;
	} meanings[] = {
		[MEANS_FRAME_END] = { .role = ROLE_FRAME_END },
		[MEANS_DRAW] = { .role = ROLE_DRAW },
		[MEANS_MARKER] = { .role = ROLE_MARKER },
		[MEANS_ROUTINE] = { .flags = EVENT_ROUTINE },
		[MEANS_GROUP_PUSH] = { .kind = EVENT_ENTER },
		[MEANS_GROUP_POP] = { .kind = EVENT_EXIT },
	};
	const enum call_meaning meaning = call->function->meaning;
	const uint32_t task = task_of(cursor, call->thread);

	*event = (struct event){
		.duration = DURATION_UNKNOWN,
		.payload = call->bytes,
		.extra = number,
		.size = (uint32_t)call->size,
		.type = 2 * call->function->ordinal + call->tally.has_string * CALL_HAS_STRING,
		.name = call->function->name_id,
		.task = task,
		.amount = (uint32_t)MIN(call->tally.blob_bytes, UINT32_MAX),
		.cpu = CPU_NONE,
		.level = LEVEL_NONE,
		.kind = meanings[meaning].kind,
		.role = meanings[meaning].role,
		.flags = meanings[meaning].flags | EVENT_WHOLE_CALL,
	};
	if (UNLIKELY(meaning == MEANS_GROUP_PUSH || meaning == MEANS_ERROR_QUERY))
		add_meaning_of_values(cursor, event);
}

/* Takes calls from the piece while each enter is ordinary and has its leave right after. */
static void read_ordinary_calls(struct call_cursor *cursor, struct batch *batch)
{
	struct plain_reader *plain = &cursor->reader.plain;
	struct skimmer skimmer = skimmer_of(&cursor->trace->signatures, plain);
	const uint8_t *start = plain->piece.block->data + plain->used;
	struct event *event = batch->events + batch->count;
	const struct event *const full = batch->events + batch->capacity;
	uint64_t number = cursor->next_number;

	for (; event < full && *start == RECORD_ENTER; event++, number++) {
		const uint8_t *at = start + 1;
		uint64_t thread;
		const struct signature *function = skim_enter(&skimmer, &at, &thread);

		batch_prefetch(event);
		__builtin_prefetch(start + PREFETCH_BYTES); /* another core may have written them */
		skimmer.tally = (struct tally){ 0 };
		if (UNLIKELY(!function || !(at = skim_details(&skimmer, at)) ||
			     *at++ != RECORD_LEAVE || take_number(&at) != number ||
			     !(at = skim_details(&skimmer, at)) ||
			     skimmer.tally.arguments > function->count))
			break;
		make_event(cursor,
			   &(struct call_record){ .function = function,
						  .thread = thread,
						  .tally = skimmer.tally,
						  .bytes = start + 1,
						  .size = (size_t)(at - start - 1) },
			   number, event);
		start = at;
	}
	plain->used = (size_t)(start - plain->piece.block->data);
	cursor->next_number = number;
	batch->count = (uint32_t)(event - batch->events);
}

/* Reports @error, and marks its place with an event. */
static void add_gap(struct call_cursor *cursor, struct batch *batch, uint64_t number,
		    struct error *error)
{
	struct event *event = &batch->events[batch->count++];

	catalog_damage_error(cursor->base.trace->catalog, error);
	*event = EVENT_BLANK;
	event->kind = EVENT_LOST;
	event->flags = EVENT_DAMAGED;
	event->extra = number;
	event->task = task_of(cursor, cursor->thread);
}

/* @error is NULL at a clean end. */
static void end_reading(struct call_cursor *cursor, struct batch *batch, struct error *error)
{
	cursor->ended = true;
	if (error)
		add_gap(cursor, batch, cursor->next_number, error);
}

static struct error *check_arguments(const struct call_cursor *cursor,
				     const struct call_record *enter,
				     const struct call_record *record)
{
	if (record->tally.arguments <= enter->function->count)
		return NULL;
	return record_error(&cursor->reader, record->position,
			    _("a call has more arguments than its function"));
}

static struct error *add_pending(struct call_cursor *cursor, const struct call_record *enter)
{
	struct error *error = check_arguments(cursor, enter, enter);

	if (error)
		return error;
	if (cursor->pending.count == LIMIT_APITRACE_OPEN_CALLS)
		return record_error(&cursor->reader, enter->position,
				    _("too many calls are open at once"));

	struct pending_call *call = ARRAY_ADD(&cursor->pending);

	*call = (struct pending_call){ cursor->next_number++, { .position = enter->position } };
	if (cursor->kept_bytes + enter->size <= MOST_KEPT_BYTES) {
		call->enter = *enter;
		call->enter.bytes = xmemdup(enter->bytes, enter->size);
		cursor->kept_bytes += enter->size;
	}
	return NULL;
}

/* Returns the count of pending calls if it is not among them. */
static size_t find_pending(const struct call_cursor *cursor, uint64_t number)
{
	const struct pending_call *const calls = cursor->pending.items;
	const size_t count = cursor->pending.count;
	const size_t index = BISECT(at, count, calls[at].number < number);

	return index < count && calls[index].number == number ? index : count;
}

static void remove_pending(struct call_cursor *cursor, size_t index)
{
	struct pending_call *call = &cursor->pending.items[index];

	cursor->kept_bytes -= call->enter.size;
	free((void *)call->enter.bytes);
	memmove(call, call + 1, (--cursor->pending.count - index) * sizeof(*call));
}

/* Replaces @enter, of which only the position is known. */
static struct error *read_again(struct call_cursor *cursor, struct call_record *enter)
{
	const uint64_t position = enter->position;
	struct error *error;

	plain_seek(&cursor->rereader.plain, position);
	if (record_read(&cursor->rereader, enter, &error) && enter->kind == RECORD_ENTER)
		return check_arguments(cursor, enter, enter);
	return error ? error
		     : record_error(&cursor->reader, position,
				    _("the file changed while it was open"));
}

/* Adds the event for the pending call at @index, and forgets it. @leave is NULL if it has none. */
static struct error *finish_call(struct call_cursor *cursor, struct batch *batch, size_t index,
				 const struct call_record *leave)
{
	const struct pending_call *pending = &cursor->pending.items[index];
	struct call_record call = pending->enter;
	struct error *error = call.bytes ? NULL : read_again(cursor, &call);

	if (!error && leave)
		error = check_arguments(cursor, &call, leave);
	if (!error) {
		struct block *payload = block_new(call.size + (leave ? leave->size : 0));

		memcpy(payload->data, call.bytes, call.size);
		if (leave) {
			memcpy(payload->data + call.size, leave->bytes, leave->size);
			call.tally.blob_bytes += leave->tally.blob_bytes;
			call.tally.has_string |= leave->tally.has_string;
		}
		call.bytes = payload->data;
		call.size = payload->size;
		make_event(cursor, &call, pending->number, &batch->events[batch->count++]);
		block_list_add(batch->blocks, payload);
		block_unref(payload);
	}
	remove_pending(cursor, index);
	return error;
}

/* Whether a live trace has run out, so that the calls that are open may yet be left. */
static bool awaits_more(const struct call_cursor *cursor)
{
	const enum ending_cause cause = cursor->reader.plain.ending.cause;

	return cursor->base.trace->catalog->is_live &&
	       (cause == ENDING_CLEAN || cause == ENDING_CUT);
}

/* Reads one enter or leave of any kind. It adds at most one event. */
static void read_record(struct call_cursor *cursor, struct batch *batch)
{
	struct call_record record;
	struct error *error;
	const bool whole = record_read(&cursor->reader, &record, &error);

	if (whole && record.kind == RECORD_ENTER) {
		error = add_pending(cursor, &record);
	} else if (record.has_number) {
		const size_t index = find_pending(cursor, record.number);

		/* A call whose leave is broken did return: it must not pass for incomplete. */
		if (index < cursor->pending.count && whole)
			error = finish_call(cursor, batch, index, &record);
		else if (index < cursor->pending.count)
			remove_pending(cursor, index);
	}
	if (!whole && awaits_more(cursor)) {
		forget_pending(cursor);
		error_free(error);
		error = NULL;
	}
	if (!whole || error)
		end_reading(cursor, batch, error);
}

static void finish_incomplete_call(struct call_cursor *cursor, struct batch *batch)
{
	const uint64_t number = cursor->pending.items[0].number;
	struct error *error = finish_call(cursor, batch, 0, NULL);

	if (error)
		add_gap(cursor, batch, number, error);
}

static bool has_room(const struct batch *batch)
{
	return batch->count < batch->capacity &&
	       (!batch->count || batch->blocks->bytes < MOST_PINNED_BYTES);
}

void apitrace_read(struct stream_cursor *base, struct batch *batch)
{
	struct call_cursor *cursor = cursor_of(base);
	struct plain_reader *plain = &cursor->reader.plain;
	const struct block *pinned = NULL;

	while (!cursor->ended && has_room(batch)) {
		const uint32_t before = batch->count;

		if (plain->used < plain->size && cursor->pending.count < LIMIT_APITRACE_OPEN_CALLS)
			read_ordinary_calls(cursor, batch);
		if (batch->count > before && pinned != plain->piece.block) {
			pinned = plain->piece.block;
			block_list_add(batch->blocks, plain->piece.block);
		}
		if (has_room(batch))
			read_record(cursor, batch);
	}
	while (cursor->ended && cursor->pending.count && has_room(batch))
		finish_incomplete_call(cursor, batch);
	base->progress = cursor->ended ? base->trace->stream_bytes : plain->piece.progress;
}

void apitrace_save(const struct stream_cursor *base, struct text *out)
{
	const struct call_cursor *cursor = cursor_of(base);
	const uint64_t position = plain_position(&cursor->reader.plain);

	text_varint(out, position);
	text_varint(out, cursor->next_number);
	text_varint(out, cursor->thread);
	text_varint(out, cursor->pending.count << 1 | cursor->ended);
	for (size_t i = 0; i < cursor->pending.count; i++) {
		text_varint(out, cursor->next_number - cursor->pending.items[i].number);
		text_varint(out, position - cursor->pending.items[i].enter.position);
	}
	if (cursor->ended)
		text_varint(out, base->trace->stream_bytes);
}

void apitrace_restore(struct stream_cursor *base, struct reader *saved)
{
	struct call_cursor *cursor = cursor_of(base);
	const uint64_t position = reader_varint(saved);

	forget_pending(cursor);
	plain_seek(&cursor->reader.plain, position);
	cursor->next_number = reader_varint(saved);
	cursor->thread = reader_varint(saved);
	cursor->has_task = false;

	const uint64_t count_and_ended = reader_varint(saved);

	for (uint64_t i = 0; i < MIN(count_and_ended >> 1, LIMIT_APITRACE_OPEN_CALLS); i++) {
		struct pending_call call = { .number = cursor->next_number - reader_varint(saved) };

		call.enter.position = position - reader_varint(saved);
		if (!saved->failed)
			*ARRAY_ADD(&cursor->pending) = call;
	}
	cursor->ended = count_and_ended & 1 || saved->failed;
	/* The file has grown since it ended here, so these calls may have been left after all. */
	if (cursor->ended && reader_varint(saved) != base->trace->stream_bytes)
		forget_pending(cursor);
}

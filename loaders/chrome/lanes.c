#include "loaders/chrome/lanes.h"

#include "lib/i18n.h"

#define NOT_A_B UINT32_MAX

struct lane_slice {
	int64_t end;
	uint64_t duration; /* plus one, if `end` had to be brought forward; else 0 */
	struct excerpt exit;
	char *copy; /* what that points at, if it is a copy */
	uint32_t name;
	uint32_t level; /* among B events, or NOT_A_B */
	bool is_cut;
};

struct thread_lane {
	ARRAY(struct lane_slice) open; /* outermost first, so their ends never rise */
	uint32_t task;
};

struct thread_lanes {
	struct thread_lane *items;
	size_t count, capacity;
};

/* A time at which some slices of a lane end, unless they were closed already. */
struct lane_alarm {
	int64_t time;
	uint32_t thread, lane;
};

struct lane_writer {
	struct preparation *preparation;
	struct thread_lanes *threads;
	ARRAY(struct lane_alarm) alarms; /* a heap, the earliest first */
	size_t open_bytes;
	uint64_t crossings;
	bool has_warned_of_lanes, has_warned_of_bytes;
	struct text bytes;
};

struct lane_writer *lane_writer_new(struct preparation *preparation)
{
	struct lane_writer *writer = xcalloc(1, sizeof(*writer));

	writer->preparation = preparation;
	writer->threads = xcalloc(preparation->threads.all.count + 1, sizeof(*writer->threads));
	return writer;
}

static void write_event(struct lane_writer *writer, const struct stored_event *event)
{
	struct chrome_trace *chrome = writer->preparation->chrome;

	writer->bytes.length = 0;
	stored_event_encode(event, &writer->bytes);
	prepared_add(&chrome->events, &chrome->trace, writer->bytes.data, writer->bytes.length);
}

static void set_alarm(struct lane_writer *writer, struct lane_alarm alarm)
{
	ARRAY_RESERVE(&writer->alarms, writer->alarms.count + 1);

	struct lane_alarm *heap = writer->alarms.items;
	size_t at = writer->alarms.count++;

	for (; at && heap[(at - 1) / 2].time > alarm.time; at = (at - 1) / 2)
		heap[at] = heap[(at - 1) / 2];
	heap[at] = alarm;
}

static struct lane_alarm take_alarm(struct lane_writer *writer)
{
	struct lane_alarm *heap = writer->alarms.items;
	const size_t count = --writer->alarms.count;
	const struct lane_alarm first = heap[0], moving = heap[count];
	size_t at = 0;

	for (size_t child; (child = 2 * at + 1) < count; at = child) {
		child += child + 1 < count && heap[child + 1].time < heap[child].time;
		if (heap[child].time >= moving.time)
			break;
		heap[at] = heap[child];
	}
	heap[at] = moving;
	return first;
}

static struct lane_slice *innermost(const struct thread_lane *lane)
{
	return lane->open.count ? &lane->open.items[lane->open.count - 1] : NULL;
}

static size_t bytes_held(const struct excerpt *exit)
{
	return sizeof(struct lane_slice) + (exit->bytes ? exit->size : 0);
}

/* Slices that damage cut short end together, at one mark. */
static void close_innermost(struct lane_writer *writer, struct thread_lane *lane)
{
	const struct lane_slice *slice = &lane->open.items[--lane->open.count];
	const struct lane_slice *outer = innermost(lane);

	if (!slice->is_cut)
		write_event(writer, &(struct stored_event){ STORED_EXIT, slice->end, lane->task,
							    slice->name, slice->exit,
							    .number = slice->duration });
	else if (!outer || !outer->is_cut)
		write_event(writer,
			    &(struct stored_event){ STORED_LOST, slice->end, .task = lane->task });
	writer->open_bytes -= bytes_held(&slice->exit);
	free(slice->copy);
}

/* Closes what ends by @time. An empty B of @level stays inside the B events that end with it. */
static void close_ended(struct lane_writer *writer, struct thread_lane *lane, int64_t time,
			uint32_t level)
{
	for (const struct lane_slice *slice;
	     (slice = innermost(lane)) && slice->end <= time && slice->level >= level;)
		close_innermost(writer, lane);
}

void lane_writer_advance(struct lane_writer *writer, int64_t time)
{
	while (writer->alarms.count && writer->alarms.items[0].time < time) {
		const struct lane_alarm alarm = take_alarm(writer);

		close_ended(writer, &writer->threads[alarm.thread].items[alarm.lane], alarm.time,
			    0);
	}
}

/* Adds the lane if it is the next new one. */
static struct thread_lane *lane_at(struct lane_writer *writer, uint32_t thread, uint32_t number)
{
	struct thread_lanes *lanes = &writer->threads[thread];

	if (UNLIKELY(number == lanes->count))
		ARRAY_ADD(lanes)->task =
			chrome_threads_add_task(&writer->preparation->threads, thread, number);
	return &lanes->items[number];
}

/* The first lane in which @slice nests, or else the last that there can be. */
static uint32_t choose_lane(struct lane_writer *writer, const struct chrome_record *slice)
{
	for (uint32_t number = 0;; number++) {
		struct thread_lane *lane = lane_at(writer, slice->thread, number);

		close_ended(writer, lane, slice->time,
			    slice->end == slice->time ? slice->level : 0);
		if (!lane->open.count || innermost(lane)->end >= slice->end ||
		    number == LIMIT_CHROME_LANES - 1)
			return number;
	}
}

/* With no lane left, the slice's exit comes early, and tells its true duration. */
static NOINLINE void force_into(struct lane_writer *writer, const struct lane_slice *outer,
				int64_t start, struct lane_slice *slice)
{
	const struct trace *trace = &writer->preparation->chrome->trace;

	if (!writer->has_warned_of_lanes)
		catalog_warn(trace->catalog,
			     _("%s: more slices of one thread overlap than the limit of %d lanes; "
			       "the rest keep their durations, but their ends are shown too early"),
			     trace->path, LIMIT_CHROME_LANES);
	writer->has_warned_of_lanes = true;
	slice->is_cut |= slice->end == NEVER_ENDS;
	slice->duration = (uint64_t)slice->end - (uint64_t)start + 1;
	slice->end = outer->end;
}

static NOINLINE void refuse_slice(struct lane_writer *writer, const struct chrome_record *slice)
{
	const struct trace *trace = &writer->preparation->chrome->trace;

	if (!writer->has_warned_of_bytes)
		catalog_warn(
			trace->catalog,
			_("%s: the slices that are open at once take more than the limit of %d "
			  "MiB; further ones are shown as instants"),
			trace->path, LIMIT_CHROME_OPEN_BYTES >> 20);
	writer->has_warned_of_bytes = true;
	lane_writer_add_instant(writer, slice->thread,
				&(struct stored_event){ STORED_INSTANT, slice->time,
							.name = slice->name,
							.excerpt = slice->excerpt });
}

void lane_writer_add_slice(struct lane_writer *writer, const struct chrome_record *slice)
{
	const uint32_t number = choose_lane(writer, slice);
	struct thread_lane *lane = lane_at(writer, slice->thread, number);
	const struct lane_slice *outer = innermost(lane);
	struct lane_slice open = { .end = slice->end,
				   .exit = slice->exit,
				   .name = slice->name,
				   .level = slice->phase == 'B' ? slice->level : NOT_A_B,
				   .is_cut = slice->is_cut };

	if (UNLIKELY(writer->open_bytes + bytes_held(&open.exit) > LIMIT_CHROME_OPEN_BYTES)) {
		refuse_slice(writer, slice);
		return;
	}
	if (UNLIKELY(outer && outer->end < open.end))
		force_into(writer, outer, slice->time, &open);
	if (open.end < (outer ? outer->end : NEVER_ENDS))
		set_alarm(writer, (struct lane_alarm){ open.end, slice->thread, number });
	if (open.exit.bytes)
		open.exit.bytes = open.copy = xmemdup(open.exit.bytes, open.exit.size);
	writer->open_bytes += bytes_held(&open.exit);
	writer->crossings += number > 0;
	*ARRAY_ADD(&lane->open) = open;
	write_event(writer, &(struct stored_event){ STORED_ENTRY, slice->time, lane->task,
						    slice->name, .excerpt = slice->excerpt });
}

void lane_writer_add_instant(struct lane_writer *writer, uint32_t thread,
			     struct stored_event *event)
{
	struct thread_lane *lane = lane_at(writer, thread, 0);

	close_ended(writer, lane, event->time, 0);
	event->task = lane->task;
	write_event(writer, event);
}

void lane_writer_finish(struct lane_writer *writer)
{
	lane_writer_advance(writer, NEVER_ENDS);
	for (size_t thread = 0; thread < writer->preparation->threads.all.count; thread++) {
		struct thread_lanes *lanes = &writer->threads[thread];

		for (size_t lane = 0; lane < lanes->count; lane++)
			free(lanes->items[lane].open.items);
		free(lanes->items);
	}
	chrome_add_count(writer->preparation->chrome, "slices_in_lanes", writer->crossings);
	free(writer->threads);
	free(writer->alarms.items);
	text_free(&writer->bytes);
	free(writer);
}

#include "index/analysis/why/places.h"

#include <inttypes.h>

#include "index/analysis/overview.h"
#include "index/query/range.h"
#include "lib/i18n.h"
#include "lib/sketch.h"

#define MOST_CPU_WAITS 3
#define MOST_FRAMES 3
#define MOST_GAPS 2

struct place_finder {
	struct trace_places *places;
	const struct trace_set *set;
	const struct whole_trace *whole;
	struct event_reader reader;
	struct job *job;
};

/* Takes @name and @reason over. */
static void add_place(struct place_finder *finder, struct trace_place place, uint32_t comm)
{
	struct text label = { 0 };

	path_task_label(finder->set, finder->whole, place.task, comm, &label);
	place.task_label = text_take(&label);
	*ARRAY_ADD(&finder->places->rows) = place;
}

static bool has_gaps(const struct event_search *search, const struct visit *visit)
{
	(void)search;
	return visit->summary->gaps;
}

static bool is_gap(const struct event_search *search, const struct event *event)
{
	(void)search;
	return event->kind == EVENT_LOST;
}

static void add_gaps(struct place_finder *finder)
{
	const struct event_search search = { .possible = has_gaps, .matches = is_gap };
	uint64_t at = 0;

	for (size_t count = 0; count < MOST_GAPS; count++, at++) {
		at = find_event(&finder->reader, &search, at, ORDINAL_NONE, false);

		const struct event *gap = event_at(&finder->reader, at);
		struct text reason = { 0 };

		if (!gap)
			return;
		if (gap->flags & EVENT_DAMAGED)
			text_string(&reason, _("the trace is damaged here"));
		else if (gap->amount)
			text_printf(&reason, _("events were lost here: %" PRIu32), gap->amount);
		else
			text_string(&reason, _("events were lost here"));
		if (finder->whole->summary.gaps > 1)
			text_printf(&reason, _("; the trace has %" PRIu64 " gaps"),
				    finder->whole->summary.gaps);
		add_place(finder,
			  (struct trace_place){ PLACE_LOST_EVENTS, at, DURATION_UNKNOWN, gap->task,
						xstrdup("lost"), .reason = text_take(&reason) },
			  gap->comm);
	}
}

struct cpu_wait {
	int64_t duration;
	uint64_t ordinal; /* of the switch that ended it */
	uint32_t task;
};

struct wait_story {
	const struct place_finder *finder;
	uint32_t comm;
	struct text reason;
};

static void tell_holder(void *context, const struct path_segment *segment)
{
	struct wait_story *story = context;
	const struct trace_set *set = story->finder->set;
	struct text label = { 0 }, time = { 0 };

	story->comm = segment->comm;
	if (!segment->holder_count || segment->holders->task == TASK_NONE)
		return;
	if (catalog_task(set->catalog, segment->holders->task)->key.kind == TASK_IDLE)
		text_string(&label, _("the idle task"));
	else
		path_task_label(set, story->finder->whole, segment->holders->task,
				segment->holders->comm, &label);
	duration_text(set, segment->holders->time, &time);
	text_printf(&story->reason, _(", which %s had for %s"), text_terminate(&label),
		    text_terminate(&time));
	text_free(&label);
	text_free(&time);
}

static void add_cpu_wait(struct place_finder *finder, const struct cpu_wait *wait, bool was_woken)
{
	const int64_t end = time_at(finder->reader.index, wait->ordinal);
	struct wait_story story = { .finder = finder };
	int64_t split[PATH_STATE_COUNT] = { 0 };

	if (end == TIME_NONE)
		return;
	text_string(&story.reason, was_woken ? _("it was woken, and waited for a CPU")
					     : _("it was pre-empted, and waited for a CPU"));
	path_walk(finder->reader.index, finder->whole,
		  (struct task_stretch){ wait->task, end - wait->duration, end }, tell_holder,
		  &story, split, finder->job);
	add_place(finder,
		  (struct trace_place){ PLACE_CPU_WAIT, wait->ordinal, wait->duration, wait->task,
					xstrdup(was_woken ? "wake-up" : "pre-emption"),
					.reason = text_take(&story.reason) },
		  story.comm);
}

static int compare_cpu_waits(const void *a, const void *b)
{
	const struct cpu_wait *left = a, *right = b;

	return left->duration != right->duration ? COMPARE(right->duration, left->duration)
						 : COMPARE(left->ordinal, right->ordinal);
}

/* The tasks' longest waits after a wake-up, or the longest after a pre-emption. */
static void add_cpu_waits(struct place_finder *finder, bool woken)
{
	ARRAY(struct cpu_wait) waits = { 0 };
	struct summary own = { 0 };

	for (uint32_t id = 0; id < finder->whole->task_count; id++) {
		const struct task_summary *task = whole_read_task(finder->whole, id, &own);

		if (!task)
			continue;
		if (woken && task->worst_latency > 0)
			*ARRAY_ADD(&waits) =
				(struct cpu_wait){ task->worst_latency, task->worst_latency_at,
						   task->task };
		else if (!woken && task->worst_wait > task->worst_latency)
			*ARRAY_ADD(&waits) = (struct cpu_wait){ task->worst_wait,
								task->worst_wait_at, task->task };
	}
	summary_free(&own);
	sort_items(waits.items, waits.count, sizeof(*waits.items), compare_cpu_waits);
	for (size_t i = 0; i < MIN(waits.count, woken ? MOST_CPU_WAITS : 1); i++)
		add_cpu_wait(finder, &waits.items[i], woken);
	free(waits.items);
}

struct heavy_frame {
	uint64_t number, first, calls;
};

struct frame_scan {
	struct scan scan;
	struct heavy_frame next, heaviest[MOST_FRAMES];
	struct sketch sizes;
};

static bool ends_frames(struct scan *scan, const struct visit *visit)
{
	(void)scan;
	return visit->summary->frames;
}

static void list_frame_ends(struct scan *scan, struct piece *piece)
{
	(void)scan;
	for (size_t at = piece->begin; at < piece->end; at++) {
		if (piece->slice->events.items[at].role == ROLE_FRAME_END)
			text_append(&piece->text, &(uint64_t){ piece->slice->first + at },
				    sizeof(uint64_t));
	}
}

static bool weigh_frames(struct scan *scan, struct piece *piece)
{
	struct frame_scan *frames = CONTAINER_OF(scan, struct frame_scan, scan);
	uint64_t end;

	for (size_t at = 0; at < piece->text.length; at += sizeof(end)) {
		struct heavy_frame frame = frames->next;

		memcpy(&end, piece->text.data + at, sizeof(end));
		frame.calls = end + 1 - frame.first;
		frames->next = (struct heavy_frame){ frame.number + 1, end + 1, 0 };
		sketch_add(&frames->sizes, sketch_value_of(frame.calls), 1);

		size_t rank = MOST_FRAMES;

		for (; rank && frame.calls > frames->heaviest[rank - 1].calls; rank--) {
			if (rank < MOST_FRAMES)
				frames->heaviest[rank] = frames->heaviest[rank - 1];
		}
		if (rank < MOST_FRAMES)
			frames->heaviest[rank] = frame;
	}
	return true;
}

static void add_frame(struct place_finder *finder, const struct heavy_frame *frame,
		      uint64_t typical)
{
	struct index *index = finder->reader.index;
	const uint64_t end = frame->first + frame->calls;
	const struct event *first = event_at(&finder->reader, frame->first);
	struct summary counts = { 0 };

	if (!first)
		return;
	range_summarize(&counts, index, frame->first, end, RANGE_COUNTS);
	add_place(finder,
		  (struct trace_place){
			  PLACE_HEAVY_FRAME, frame->first,
			  finder->set->clock == CLOCK_KIND_NONE
				  ? DURATION_UNKNOWN
				  : time_between(index, frame->first, end),
			  first->task, xasprintf("frame %" PRIu64, frame->number),
			  .reason = xasprintf(_("calls: %" PRIu64 ", draws: %" PRIu64
						"; a typical frame has %" PRIu64 " calls"),
					      frame->calls, counts.draws, typical) },
		  first->comm);
	summary_free(&counts);
}

static void add_frames(struct place_finder *finder)
{
	struct frame_scan frames = { .scan = { .set = finder->set,
					       .index = finder->reader.index,
					       .selection = SELECTION_ALL,
					       .job = finder->job,
					       .wants = ends_frames,
					       .prepare = list_frame_ends,
					       .deliver = weigh_frames } };

	if (scan_run(&frames.scan) && frames.sizes.used) {
		struct sketch_bin *bins = xcalloc(frames.sizes.used, sizeof(*bins));

		sketch_list(&frames.sizes, bins);

		const uint64_t typical = (uint64_t)sketch_percentile(bins, frames.sizes.used, 50);

		for (size_t i = 0; i < MOST_FRAMES && (!i || frames.heaviest[i].calls > typical);
		     i++)
			add_frame(finder, &frames.heaviest[i], typical);
		free(bins);
	}
	sketch_free(&frames.sizes);
}

bool places_find(struct trace_places *places, struct index *index, const struct whole_trace *whole,
		 struct job *job)
{
	struct trace_places others = { 0 };
	struct place_finder finder = { &others, index_set(index), whole, { .index = index }, job };

	if (!finder.set->times_calls)
		add_cpu_waits(&finder, true);
	/* Where only a task's own switches are recorded, its pre-emptions are among its calls. */
	if (whole->summary.cpu_switches && !finder.set->times_calls)
		add_cpu_waits(&finder, false);
	if (whole->summary.frames)
		add_frames(&finder);
	add_gaps(&finder);
	event_reader_release(&finder.reader);
	if (finder.set->clock != CLOCK_KIND_NONE)
		places_add_slow_calls(places, index, whole, MOST_PLACES - others.rows.count, job);
	for (size_t i = 0; i < others.rows.count; i++)
		*ARRAY_ADD(&places->rows) = others.rows.items[i];
	free(others.rows.items);
	return !job_cancelled(job);
}

void places_free(struct trace_places *places)
{
	for (size_t i = 0; i < places->rows.count; i++) {
		free(places->rows.items[i].name);
		free(places->rows.items[i].task_label);
		free(places->rows.items[i].reason);
	}
	free(places->rows.items);
}

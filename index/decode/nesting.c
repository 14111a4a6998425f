/*
 * Only what the rules in loaders/event.h decide alike on any stack is paired here. Any other event
 * ends the nests under way, and leaves the calls that are open around it to the tracker as well.
 */
#include "index/decode/nesting.h"

#include "index/decode/summary.h"

#define PREFETCHED_MARKS 16
/* Of more calls than this that open within one slice, the outer ones are left to the tracker. */
#define MOST_FRAMES 1024

/* An open call, and those that it has made so far. The outermost stands for the task itself. */
struct nest_finder_frame {
	const struct event *entry;
	struct nest nest;
};

static void sort_by_task(struct nesting *nesting)
{
	const struct call_mark *marks = nesting->marks.items;
	const size_t count = nesting->marks.count;

	ARRAY_RESERVE(&nesting->task_ends, nesting->task_count);
	ARRAY_RESERVE(&nesting->by_task, count + PREFETCHED_MARKS);

	uint32_t *const places = nesting->task_ends.items, *const sorted = nesting->by_task.items;
	uint32_t place = 0;

	memset(places, 0, nesting->task_count * sizeof(*places));
	for (size_t i = 0; i < count; i++)
		places[marks[i].task]++;
	for (size_t task = 0; task < nesting->task_count; task++) {
		const uint32_t own = places[task];

		places[task] = place;
		place += own;
	}
	for (size_t i = 0; i < count; i++)
		sorted[places[marks[i].task]++] = marks[i].at;
	memset(sorted + count, 0, PREFETCHED_MARKS * sizeof(*sorted));
}

/*
 * Ends the nest of @top at the mark @to, and those around it at their open entries. Returns the
 * outermost frame, with a new nest that begins at @from.
 */
static NOINLINE struct nest_finder_frame *end_nests(struct nesting *nesting,
						    struct nest_finder *finder,
						    const struct nest_finder_frame *top,
						    uint32_t to, uint32_t from)
{
	struct nest_finder_frame *const frames = finder->frames.items;

	for (const struct nest_finder_frame *frame = frames; frame <= top; frame++) {
		const struct nest *nest = &frame->nest;
		const uint32_t end = frame < top ? frame[1].nest.from - 1 : to;

		if (nest->from < end)
			*ARRAY_ADD(&nesting->nests) = (struct nest){ nest->from, end, nest->height,
								     nest->time, nest->longest };
		if (frame > frames)
			finder->open_calls.items[frame->entry->function]--;
	}
	frames->nest = (struct nest){ .from = from };
	return frames;
}

static ALWAYS_INLINE bool is_plain(const struct event *event, enum event_kind kind)
{
	return event->kind == kind && !(event->flags & (EVENT_WAIT | EVENT_WHOLE_CALL)) &&
	       event->role != ROLE_MARKER;
}

static ALWAYS_INLINE bool is_alike(const struct event *a, const struct event *b)
{
	return a->level == b->level && event_domain(a) == event_domain(b);
}

static ALWAYS_INLINE bool is_called_by(const struct event *entry, const struct event *caller)
{
	return entry->level == LEVEL_NONE ||
	       (entry->level == caller->level + 1 && event_domain(entry) == event_domain(caller));
}

static ALWAYS_INLINE bool is_exit_of(const struct event *event, const struct event *entry)
{
	return is_plain(event, EVENT_EXIT) && is_alike(event, entry) &&
	       (LIKELY(event->function == entry->function) || !event->function);
}

/* Ends the call of @frame at its @exit, and adds it to its caller's nest. */
static ALWAYS_INLINE struct nested_call
close_call(struct nest_finder *finder, struct nest_finder_frame *frame, const struct event *exit)
{
	struct nest *outer = &frame[-1].nest;
	const uint32_t function = frame->entry->function;
	const int64_t length = MAX(exit->time - frame->entry->time, 0);
	const int64_t duration = exit->duration >= 0 ? exit->duration : length;

	outer->height = MAX(outer->height, frame->nest.height + 1);
	outer->time += (uint64_t)duration;
	outer->longest = MAX(outer->longest, MAX(frame->nest.longest, length));
	return (struct nested_call){ duration, (int64_t)frame->nest.time, function,
				     --finder->open_calls.items[function] };
}

/* Pairs the marks of one task, which are those from @from up to @to. */
static void nest_task(struct nesting *nesting, struct nest_finder *finder,
		      const struct event *events, uint32_t from, uint32_t to)
{
	const uint32_t *const marks = nesting->by_task.items;
	struct nest_finder_frame *const base = finder->frames.items, *top = base;
	struct nested_call *call = nesting->calls.items + nesting->calls.count;

	base->nest = (struct nest){ .from = from };
	for (uint32_t i = from; i < to; i++) {
		const struct event *event = &events[marks[i]];
		const struct event *later = &events[marks[i + PREFETCHED_MARKS]];

		__builtin_prefetch(later);
		__builtin_prefetch(&later->kind);
		if (is_plain(event, EVENT_ENTER)) {
			const bool goes_on =
				top > base ? is_called_by(event, top->entry)
					   : is_alike(event, &events[marks[base->nest.from]]);

			if (UNLIKELY(!goes_on || top == base + MOST_FRAMES - 1))
				top = end_nests(nesting, finder, top, i, i);
			ARRAY_RESERVE(&finder->open_calls, (size_t)event->function + 1);
			finder->open_calls.items[event->function]++;
			*++top = (struct nest_finder_frame){ event, { .from = i + 1 } };
		} else if (LIKELY(top > base && is_exit_of(event, top->entry))) {
			*call++ = close_call(finder, top--, event);
		} else {
			top = end_nests(nesting, finder, top, i, i + 1);
		}
	}
	end_nests(nesting, finder, top, to, to);
	nesting->calls.count = (size_t)(call - nesting->calls.items);
}

void nesting_find(struct nesting *nesting, const struct slice *slice, struct nest_finder *finder)
{
	uint32_t from = 0;

	sort_by_task(nesting);
	ARRAY_RESERVE(&finder->frames, MOST_FRAMES);
	ARRAY_RESERVE(&nesting->calls, nesting->marks.count / 2);
	ARRAY_RESERVE(&nesting->nests, 1);
	nesting->nests.count = nesting->calls.count = 0;
	for (size_t task = 0; task < nesting->task_count; task++) {
		const uint32_t to = nesting->task_ends.items[task];

		if (from < to)
			nest_task(nesting, finder, slice->events.items, from, to);
		from = to;
	}
}

void nesting_free(struct nesting *nesting)
{
	free(nesting->marks.items);
	free(nesting->by_task.items);
	free(nesting->task_ends.items);
	free(nesting->nests.items);
	free(nesting->calls.items);
	*nesting = (struct nesting){ 0 };
}

void nest_finder_free(struct nest_finder *finder)
{
	free(finder->frames.items);
	free(finder->open_calls.items);
	*finder = (struct nest_finder){ 0 };
}

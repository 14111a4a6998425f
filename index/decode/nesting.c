/*
 * Only what the rules in loaders/event.h decide alike on any stack is paired here. Any other event
 * ends the nests under way, and leaves the calls that are open around it to the tracker as well.
 */
#include "index/decode/nesting.h"

#include "index/decode/summary.h"

#define PREFETCHED_MARKS 16

struct nest_finder_frame {
	const struct event *entry;
	struct nest before; /* the calls that its caller made before it */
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

static void add_nest(struct nesting *nesting, struct nest nest, uint32_t to)
{
	nest.to = to;
	if (nest.from < to)
		*ARRAY_ADD(&nesting->nests) = nest;
}

/* Ends the nest @innermost at the mark @to, and those around it at the @depth open entries. */
static NOINLINE void end_nests(struct nesting *nesting, struct nest_finder *finder, size_t depth,
			       struct nest innermost, uint32_t to)
{
	for (size_t i = 0; i < depth; i++) {
		const struct nest_finder_frame *frame = &finder->frames.items[i];
		const struct nest *inner = i + 1 < depth ? &frame[1].before : &innermost;

		add_nest(nesting, frame->before, inner->from - 1);
		finder->open_calls.items[frame->entry->function]--;
	}
	add_nest(nesting, innermost, to);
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

/* Pairs the marks of one task, which are those from @from up to @to. */
static void nest_task(struct nesting *nesting, struct nest_finder *finder,
		      const struct event *events, uint32_t from, uint32_t to)
{
	const uint32_t *const marks = nesting->by_task.items;
	struct nest_finder_frame *const frames = finder->frames.items;
	struct nested_call *call = nesting->calls.items + nesting->calls.count;
	struct nest nest = { .from = from };
	size_t depth = 0;

	for (uint32_t i = from; i < to; i++) {
		const struct event *event = &events[marks[i]];

		__builtin_prefetch(&events[marks[i + PREFETCHED_MARKS]].function);
		if (is_plain(event, EVENT_ENTER)) {
			if (UNLIKELY(depth ? !is_called_by(event, frames[depth - 1].entry)
					   : !is_alike(event, &events[marks[nest.from]]))) {
				end_nests(nesting, finder, depth, nest, i);
				nest = (struct nest){ .from = i };
				depth = 0;
			}
			ARRAY_RESERVE(&finder->open_calls, (size_t)event->function + 1);
			finder->open_calls.items[event->function]++;
			frames[depth++] = (struct nest_finder_frame){ event, nest };
			nest = (struct nest){ .from = i + 1 };
		} else if (LIKELY(depth && is_exit_of(event, frames[depth - 1].entry))) {
			const struct nest_finder_frame *frame = &frames[--depth];
			const uint32_t function = frame->entry->function;
			const int64_t length = MAX(event->time - frame->entry->time, 0);
			const int64_t duration = event->duration >= 0 ? event->duration : length;

			*call++ = (struct nested_call){ duration, (int64_t)nest.time, function,
							--finder->open_calls.items[function] };
			nest = (struct nest){
				.from = frame->before.from,
				.height = MAX(frame->before.height, nest.height + 1),
				.time = frame->before.time + (uint64_t)duration,
				.longest = MAX(frame->before.longest, MAX(nest.longest, length)),
			};
		} else {
			end_nests(nesting, finder, depth, nest, i);
			nest = (struct nest){ .from = i + 1 };
			depth = 0;
		}
	}
	end_nests(nesting, finder, depth, nest, to);
	nesting->calls.count = (size_t)(call - nesting->calls.items);
}

void nesting_find(struct nesting *nesting, const struct slice *slice, struct nest_finder *finder)
{
	uint32_t from = 0;

	sort_by_task(nesting);
	ARRAY_RESERVE(&finder->frames, nesting->marks.count);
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

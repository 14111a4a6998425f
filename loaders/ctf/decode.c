/* The loop that turns a packet's bytes into events. */
#include "loaders/ctf/cursor.h"
#include "loaders/linux/flags.h"

static bool walk_header(struct ctf_walker *walker, const struct ctf_stream_class *stream,
			const struct ctf_piece *piece)
{
	const struct ctf_layout *const layout = &stream->plan->layout;

	if (layout->header_looks_back)
		ctf_recall_packet(walker, layout, piece);
	else
		ctf_walk_begin(walker, layout);
	walker->roles[CTF_ROLE_EVENT_CLASS] = stream->first_id;
	return ctf_walk(walker, layout->scopes[CTF_EVENT_HEADER]);
}

/* Steps over an event header if it has the usual shape and is surely there. */
static ALWAYS_INLINE bool take_usual_header(struct ctf_walker *walker,
					    const struct ctf_header_shape *shape, uint64_t *id,
					    uint64_t *clock)
{
	if (UNLIKELY(!shape->is_known || walker->position + shape->most_bits > walker->limit))
		return false;

	const uint64_t first = align_bits(walker->position, shape->alignments[0]);
	const uint64_t second = align_bits(first + shape->bits[0], shape->alignments[1]);

	if (LIKELY(shape->id.is_present))
		*id = ctf_load(walker->base, (shape->id.anchor ? second : first) + shape->id.offset,
			       &shape->id.number);
	if (UNLIKELY(*id - shape->usual.low > shape->usual.high - shape->usual.low))
		return false;
	if (LIKELY(shape->time.is_present))
		*clock = ctf_advance_clock(
			*clock,
			ctf_load(walker->base,
				 (shape->time.anchor ? second : first) + shape->time.offset,
				 &shape->time.number),
			shape->time.number.bits);
	walker->position = second + shape->bits[1];
	return true;
}

static NOINLINE void set_task(struct ctf_cursor *cursor, const struct ctf_walker *walker,
			      const struct ctf_plan *plan, struct event *event)
{
	const struct ctf_place *const places = plan->places;

	if (UNLIKELY(places[CTF_CPU].is_present)) {
		const uint64_t cpu = ctf_place_number(walker, &places[CTF_CPU]);

		event->cpu = cpu < LIMIT_CPUS ? (uint16_t)cpu : CPU_NONE;
	} else if (LIKELY(cursor->cpu != CPU_NONE)) {
		event->cpu = cursor->cpu;
	}
	cursor->spot.has_thread = places[CTF_TID].is_present || plan->has_task;
	if (places[CTF_TID].is_present) {
		const int64_t tid = (int64_t)ctf_place_number(walker, &places[CTF_TID]);
		const int64_t pid = places[CTF_PID].is_present
					    ? (int64_t)ctf_place_number(walker, &places[CTF_PID])
					    : plan->pid;

		cursor->spot.thread = tid;
		cursor->spot.pid_namespace = ctf_namespace_of(walker, plan);
		event->task = ctf_thread(&cursor->tasks, tid, cursor->spot.pid_namespace,
					 event->cpu, pid);
	} else if (plan->has_task) {
		cursor->spot.thread = plan->pid;
		cursor->spot.pid_namespace = 0;
	} else if (plan->follows_cpu && event->cpu != CPU_NONE) {
		event->task = TASK_OF_CPU;
	} else {
		event->task = ctf_standin(&cursor->tasks, event->cpu);
	}
	if (places[CTF_COMM].is_present)
		event->comm = ctf_name(&cursor->tasks, walker, &places[CTF_COMM]);
	if (UNLIKELY(event_has_other(event))) {
		cursor->spot.has_thread &= event->role != ROLE_SWITCH;
		ctf_read_other(&cursor->tasks, walker, plan, event);
	}
}

/* Whose the last event was. A stream's events mostly come in long runs from one thread. */
struct identity {
	bool is_known;
	uint16_t cpu;
	uint32_t task, comm;
	uint64_t words[CTF_IDENTITY_WORDS];
};

static ALWAYS_INLINE void identify(struct ctf_cursor *cursor, const struct ctf_walker *walker,
				   const struct ctf_plan *plan, struct identity *last,
				   struct event *event)
{
	if (!plan->has_identity) {
		last->is_known = false;
		set_task(cursor, walker, plan, event);
		return;
	}

	const uint8_t *const at = ctf_byte_at(walker->base, walker->anchors[0]) + plan->identity_at;
	uint64_t difference = !last->is_known;

#pragma GCC unroll 4
	for (size_t i = 0; i < CTF_IDENTITY_WORDS; i++)
		difference |= (load_u64(at + 8 * i, HOST_IS_BIG_ENDIAN) ^ last->words[i]) &
			      plan->identity_masks[i];
	if (LIKELY(!difference)) {
		event->cpu = last->cpu;
		event->task = last->task;
		event->comm = last->comm;
		return;
	}
	set_task(cursor, walker, plan, event);
	*last = (struct identity){ true, event->cpu, event->task, event->comm, { 0 } };
	memcpy(last->words, at, sizeof(last->words));
}

static NOINLINE void set_details(struct ctf_cursor *cursor, const struct ctf_walker *walker,
				 const struct ctf_plan *plan, struct event *event)
{
	if (plan->call_prefix)
		event->function = ctf_call_name(&cursor->call_names, cursor->trace, walker, plan);
	if (plan->places[CTF_FLAGS].is_present)
		event->context = linux_context(ctf_place_number(walker, &plan->places[CTF_FLAGS]));
}

/* Overwritten bytes often decode as events, and only their time gives them away. */
static uint64_t latest_clock(const struct ctf_packet *packet)
{
	return packet->class->plan->ends_are_true && packet->end && packet->end >= packet->begin
		       ? packet->end
		       : UINT64_MAX;
}

bool ctf_skip_event(struct ctf_trace *trace, const struct ctf_stream_class *stream,
		    const struct ctf_piece *piece, struct ctf_walker *walker, uint64_t *clock)
{
	const uint64_t start = walker->position;

	walker->clock = *clock;
	if (!walk_header(walker, stream, piece))
		return false;
	*clock = walker->clock;

	struct ctf_event_class *const class =
		ctf_event_class(stream, walker->roles[CTF_ROLE_EVENT_CLASS]);
	const struct ctf_plan *const plan = class ? ctf_plan(trace, class) : NULL;

	if (!plan || plan->is_broken)
		return false;
	if (plan->layout.body_looks_back)
		walker->position = start;
	return ctf_measure(walker, plan, piece) && walker->position > start;
}

bool ctf_decode(struct ctf_cursor *cursor, struct ctf_walker *walker, struct batch *batch)
{
	const struct ctf_stream_class *const stream = cursor->packet.class;
	const struct ctf_piece *const piece = (const struct ctf_piece *)cursor->piece->data;
	const struct ctf_header_shape shape = stream->plan->header;
	const uint64_t end = cursor->packet.content_bits, latest = latest_clock(&cursor->packet);
	struct ctf_spot *const spot = &cursor->spot;
	struct identity last = { 0 };

	walker->position = spot->position;
	for (; batch->count < batch->capacity && spot->position < end; batch->count++) {
		uint64_t id = stream->first_id, clock = spot->clock;

		if (UNLIKELY(!take_usual_header(walker, &shape, &id, &clock))) {
			walker->clock = clock;
			if (!walk_header(walker, stream, piece))
				return false;
			id = walker->roles[CTF_ROLE_EVENT_CLASS];
			clock = walker->clock;
		}

		struct ctf_event_class *const class = ctf_event_class(stream, id);

		if (UNLIKELY(!class)) {
			walker->roles[CTF_ROLE_EVENT_CLASS] = id;
			return ctf_walk_fail(walker, CTF_FAULT_UNKNOWN_CLASS);
		}

		const struct ctf_plan *const plan = ctf_plan(cursor->trace, class);

		if (UNLIKELY(!plan->runs)) {
			if (plan->is_broken)
				return ctf_walk_fail(walker, CTF_FAULT_BAD_CLASS);
			if (plan->layout.body_looks_back)
				walker->position = spot->position;
			walker->clock = clock;
		}

		const uint64_t start = walker->position;
		struct event *const event = &batch->events[batch->count];

		if (UNLIKELY(!ctf_measure(walker, plan, piece)))
			return false;
		if (UNLIKELY(walker->position == spot->position))
			return ctf_walk_fail(walker, CTF_FAULT_EMPTY_EVENT);
		if (UNLIKELY(clock > latest))
			return ctf_walk_fail(walker, CTF_FAULT_LATE_EVENT);
		/* barectf opens a packet just after it has read its first event's time. */
		if (UNLIKELY(clock < spot->clock) && spot->position > cursor->packet.head_bits)
			ctf_warn_of_clock(cursor);
		batch_prefetch(event);
		*event = plan->model;
		event->time = ctf_time(plan->clock, clock);
		event->payload = ctf_byte_at(walker->base, start);
		event->extra = (uintptr_t)piece + start % 8;
		event->size = (uint32_t)((walker->position + 7) / 8 - start / 8);
		identify(cursor, walker, plan, &last, event);
		if (UNLIKELY(plan->has_details))
			set_details(cursor, walker, plan, event);
		/* Spares resolve(), which runs on the one merging thread, a look at the payload. */
		if (plan->address)
			event->amount = ctf_symbols_site(
				cursor->trace->symbols, ctf_space_of(walker, plan),
				ctf_place_number(walker, &plan->places[CTF_ADDRESS]));
		spot->position = walker->position;
		spot->clock = clock;
	}
	return true;
}

/*
 * Plans: what is worked out once for a stream class or an event class, so that the common shapes of
 * event need no walk. They never change once made.
 */
#pragma once

#include "loaders/ctf/kernel.h"
#include "loaders/ctf/walk.h"
#include "loaders/event.h"
#include "loaders/linux/events.h"

/* Followed by at least CTF_LITERAL_SLACK readable bytes. */
#define CTF_LITERAL_SLACK 32
struct ctf_literal {
	const char *text;
	uint32_t length;
};

/* Where a field lies once its event is measured. */
struct ctf_place {
	struct ctf_number number;
	uint32_t offset; /* bits after the anchor */
	uint32_t length; /* of text, the most bytes; else 0 */
	uint8_t anchor;
	bool is_present, is_varint;
};

/* Fields of fixed size, then perhaps one that varies. Run N starts at anchor N. */
struct ctf_run {
	uint32_t alignment, bits;
	enum {
		CTF_TAIL_NONE,
		CTF_TAIL_STRING,
		CTF_TAIL_COUNTED,
		CTF_TAIL_END
	} tail;
	uint32_t stride;
	struct ctf_place count;
};

/*
 * An event header of two fixed parts: the second is the first option of a closing variant, and
 * applies while the id is in `usual`.
 */
struct ctf_header_shape {
	bool is_known;
	uint32_t alignments[2], bits[2];
	uint32_t most_bits;
	struct ctf_place id, time; /* their anchor is the part */
	struct ctf_range usual;
};

struct ctf_stream_plan {
	struct ctf_header_shape header;
	struct ctf_layout layout;      /* as far as the event header */
	const struct ctf_clock *clock; /* NULL if its events have no time */
	const struct ctf_step *steps;  /* that print the packet context; NULL if none is shown */
	uint64_t serial;	       /* never 0, and never used again in this process */
	bool discards_last; /* losses come after a packet's last event, not before its first */
	bool ends_are_true; /* no event is later than its packet's end time */
};

/* The fields that tell what an event means. */
enum ctf_capture {
	CTF_TID,
	CTF_PID,
	CTF_NAMESPACE, /* in which those two count */
	CTF_COMM,
	CTF_CPU,
	CTF_ADDRESS,
	CTF_OTHER_TID,
	CTF_OTHER_PID,
	CTF_OTHER_COMM,
	CTF_STATE,
	CTF_SIZE,
	CTF_NAME,
	CTF_BUILD_ID,
	CTF_VECTOR, /* the number of a softirq or a system call */
	CTF_FLAGS,
	CTF_CAPTURE_COUNT,
};

/* What resolve() does with an event. */
enum ctf_lesson {
	CTF_NO_LESSON,
	CTF_NAME_FUNCTION,
	CTF_NAME_CALLBACK,
	CTF_LEARN_DUMPED_FILE,
	CTF_LEARN_LOADED_FILE,
	CTF_LEARN_UNLOADED_FILE,
	CTF_LEARN_BUILD_ID,
	CTF_LEARN_CALLBACK,
};

#define CTF_IDENTITY_WORDS 4

/* A common context that is a few whole bytes on which nothing depends: its text can be reused. */
struct ctf_fixed_context {
	const struct ctf_step *steps; /* NULL if it is not such */
	uint64_t serial;	      /* of its stream plan */
	uint32_t alignment, bits;
	uint64_t masks[CTF_IDENTITY_WORDS];
};

struct ctf_plan {
	struct event model;	    /* what all its events have in common */
	const struct ctf_run *runs; /* NULL if they must be walked */

	/*
	 * If set, these bytes of the first run decide the task and its name, in all such classes.
	 */
	bool has_identity;
	uint32_t identity_at;
	uint64_t identity_masks[CTF_IDENTITY_WORDS];
	struct ctf_place places[CTF_CAPTURE_COUNT];
	bool has_task;	  /* `model.task` holds, unless a tid is captured */
	bool follows_cpu; /* else, on a known CPU, the task is whichever runs there */
	bool is_broken;	  /* its declaration is faulty, and nothing else is set */
	struct ctf_state_code state_code;
	/* If not NULL, a call is named by this and the text at CTF_NAME, or else CTF_VECTOR. */
	const char *call_prefix;
	bool has_details; /* that, or CTF_FLAGS */
	enum ctf_lesson lesson;
	uint32_t trace; /* the index of its metadata */
	uint8_t machine;
	int64_t pid; /* from the environment, or 0 */

	const struct ctf_clock *clock;
	struct ctf_literal heading; /* "HOST NAME: " */
	uint32_t name_at;	    /* in the heading */
	struct ctf_fixed_context context;
	const struct ctf_step *steps;		  /* for what follows that */
	const struct ctf_field *address, *result; /* of a call, or NULL */
	const struct ctf_field *state;		  /* of a switch, or NULL */
	struct ctf_layout layout;
};

/*
 * What the events of one packet that lie in one block share. An event's `extra` is the address of
 * its piece plus the bit of its `payload` at which it starts: after its header, unless the rest
 * looks back. That of an EVENT_LOST is the count of events or, with no `amount`, of packets.
 */
struct ctf_piece {
	uintptr_t base;
	struct ctf_literal context; /* the packet context as printed */
	const uint8_t *head;	    /* the packet's header and context */
	uint64_t head_bits;
};

struct ctf_trace;

/* Makes the header layout of @metadata and the plans of its stream classes. */
struct error *ctf_plan_streams(struct ctf_workshop *workshop, struct ctf_metadata *metadata);

/* For ctf_plan() only. */
const struct ctf_plan *ctf_make_plan(struct ctf_trace *trace, struct ctf_event_class *class);

/* The plan of @class, which is made on first use. Thread-safe. */
static inline const struct ctf_plan *ctf_plan(struct ctf_trace *trace,
					      struct ctf_event_class *class)
{
	const struct ctf_plan *plan = atomic_load_explicit(&class->plan, memory_order_acquire);

	return LIKELY(plan) ? plan : ctf_make_plan(trace, class);
}

/* Begins a walk of @piece's copy of the packet's head, and steps over the packet header. */
void ctf_enter_context(struct ctf_walker *walker, const struct ctf_layout *layout,
		       const struct ctf_piece *piece);

/* Begins a walk, and fills the slots of the packet's scopes. The walker keeps its place. */
void ctf_recall_packet(struct ctf_walker *walker, const struct ctf_layout *layout,
		       const struct ctf_piece *piece);

/* Begins a walk, and steps over the event header if @plan's events start with it. */
static inline bool ctf_enter_body(struct ctf_walker *walker, const struct ctf_plan *plan,
				  const struct ctf_piece *piece)
{
	if (LIKELY(!plan->layout.body_looks_back)) {
		ctf_walk_begin(walker, &plan->layout);
		return true;
	}
	ctf_recall_packet(walker, &plan->layout, piece);
	return ctf_walk(walker, plan->layout.scopes[CTF_EVENT_HEADER]);
}

/* The piece of @event, which is not EVENT_LOST. */
static inline const struct ctf_piece *ctf_piece_of(const struct event *event)
{
	return (const struct ctf_piece *)(uintptr_t)(event->extra & ~UINT64_C(7));
}

/* Places @walker at @event, and returns its piece. */
static inline const struct ctf_piece *ctf_revisit(struct ctf_walker *walker,
						  const struct event *event)
{
	const struct ctf_piece *piece = ctf_piece_of(event);
	const uint64_t byte = (uintptr_t)event->payload - piece->base;

	walker->base = piece->base;
	walker->position = byte * 8 + (event->extra & 7);
	walker->limit = (byte + event->size) * 8;
	walker->clock = 0;
	return piece;
}

static inline uint64_t ctf_place_position(const struct ctf_walker *walker,
					  const struct ctf_place *place)
{
	return walker->anchors[place->anchor] + place->offset;
}

/* The number at @place, which is present. */
static ALWAYS_INLINE uint64_t ctf_place_number(const struct ctf_walker *walker,
					       const struct ctf_place *place)
{
	const uint64_t position = ctf_place_position(walker, place);
	uint32_t length;

	if (UNLIKELY(!place->number.is_plain) && place->is_varint)
		return ctf_load_varint(ctf_byte_at(walker->base, position), UINT64_MAX,
				       place->number.is_signed, &length);
	return ctf_load(walker->base, position, &place->number);
}

/* For ctf_measure() only: an event that has no runs. */
bool ctf_walk_body(struct ctf_walker *walker, const struct ctf_plan *plan,
		   const struct ctf_piece *piece);

/* Steps over an event from where its `payload` starts, noting the anchors of its places. */
static ALWAYS_INLINE bool ctf_measure(struct ctf_walker *walker, const struct ctf_plan *plan,
				      const struct ctf_piece *piece)
{
	const uint64_t limit = walker->limit;
	uint64_t position = walker->position, *anchor = walker->anchors, bits;

	if (UNLIKELY(!plan->runs))
		return ctf_walk_body(walker, plan, piece);
	for (const struct ctf_run *run = plan->runs;; run++, position += bits) {
		*anchor = align_bits(position, run->alignment);
		position = *anchor++ + run->bits;
		if (UNLIKELY(position > limit))
			break;
		if (run->tail == CTF_TAIL_END) {
			walker->position = position;
			return true;
		}
		if (run->tail == CTF_TAIL_NONE)
			bits = 0;
		else if (run->tail == CTF_TAIL_STRING)
			bits = 8 + 8 * (uint64_t)strnlen(
					       (const char *)ctf_byte_at(walker->base, position),
					       (size_t)((limit - position) / 8));
		else if (__builtin_mul_overflow(ctf_place_number(walker, &run->count), run->stride,
						&bits))
			break;
		if (UNLIKELY(bits > limit - position))
			break;
	}
	return ctf_walk_fail(walker, CTF_FAULT_SHORT);
}

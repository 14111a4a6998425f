/* The event model: what every format's records become. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum event_kind {
	EVENT_INSTANT,
	EVENT_ENTER, /* opens a call of `function` */
	EVENT_EXIT,  /* closes one */
	EVENT_LOST,  /* a gap: `amount` events (0 if unknown); ends its task's open calls */
};

/* What an event means beyond opening or closing a call. */
enum event_role {
	ROLE_NONE,
	ROLE_SWITCH,	 /* on `cpu`, `task` stops in `state` and `other` starts */
	ROLE_SWITCH_OUT, /* `task` stops in `state` */
	ROLE_SWITCH_IN,	 /* `task` starts on `cpu` */
	ROLE_WAKE,	 /* `task` makes `other` runnable */
	ROLE_FORK,	 /* `other` is a new thread, even if an earlier one had its tid */
	ROLE_RENAME,	 /* `other` is called `other_comm` from here on */
	ROLE_FRAME_END,
	ROLE_DRAW,
	ROLE_MARKER, /* a note that the traced program left for its developer */
	/*
	 * Markers with fields. A span runs from a begin to the end that has the same `pid`,
	 * `cookie`, and `track` or, if they have none, `name`. A counter has `pid`, `name` and
	 * `value`.
	 */
	ROLE_ASYNC_BEGIN,
	ROLE_ASYNC_END,
	ROLE_COUNTER,
};

enum task_state {
	STATE_UNKNOWN,
	STATE_RUNNING,
	STATE_RUNNABLE,
	STATE_SLEEPING,
	STATE_BLOCKED,
	STATE_DEAD,
};

/* What the CPU was doing. In an interrupt, the event's `task` is only the one interrupted. */
enum event_context {
	CONTEXT_UNKNOWN,
	CONTEXT_TASK,
	CONTEXT_SOFTIRQ,
	CONTEXT_HARDIRQ,
	CONTEXT_NMI,
	/*
	 * From a loader only, for a trace that records interrupts as calls and has no flags. The
	 * index replaces it with the context of the innermost open interrupt, or CONTEXT_TASK.
	 */
	CONTEXT_BY_CALLS,
};

/* What kept the kernel from switching tasks at an event. See event_preemption(). */
struct preemption {
	bool irqs_off;
	uint8_t count;	  /* the depth of preempt_disable() */
	bool lacks_count; /* only `irqs_off` was recorded */
};

enum event_flag {
	EVENT_WHOLE_CALL = 1 << 0, /* one record for a complete API call; `amount` is its bytes */
	EVENT_WAIT = 1 << 1,	   /* this entry or exit bounds time off the CPU, not a real call */
	EVENT_ROUTINE = 1 << 2,	   /* a query that users mostly want hidden */
	EVENT_DAMAGED = 1 << 3, /* on EVENT_LOST: undecodable bytes, not dropped by the recorder */
	EVENT_SAME_TEXT = 1 << 4,  /* all events of this `type` and `kind` so flagged read alike */
	EVENT_UNRESOLVED = 1 << 5, /* wants loader.resolve() */
	/* Set by the index only: */
	EVENT_UNPAIRED = 1 << 6, /* an exit with no entry, or an entry that ended with no exit */
	/* Set by a loader: the text has only an address for `function`. See event_symbol(). */
	EVENT_BY_ADDRESS = 1 << 7,
};

/*
 * Entries and exits pair up only within one domain. Those named here hold interrupts in every
 * format, and a loader uses the other numbers below DOMAIN_COUNT as it likes.
 */
enum call_domain {
	DOMAIN_SOFTIRQ = 2,
	DOMAIN_IRQ,
	DOMAIN_VECTOR, /* the CPU's own interrupts; on ARM these come within an IRQ's handler */
	DOMAIN_COUNT = 8,
};

#define TASK_OF_CPU UINT32_MAX /* as a task: whichever one runs on `cpu` */
#define CPU_NONE UINT16_MAX
#define LEVEL_NONE UINT16_MAX
#define DURATION_UNKNOWN INT64_C(-1)

/*
 * How calls pair up, on the stack of their task:
 * - With a `level` (the recorded depth within the domain), an entry first ends the domain's open
 *   calls of that level or deeper, and an exit closes the call of that level. Skipped levels are
 *   filled with calls whose entry was not seen, unless the event ended some. Calls that cannot nest
 * all have level 0.
 * - With LEVEL_NONE, an entry just nests, and an exit closes the domain's innermost call of its
 *   `function`.
 * - An entry with ROLE_MARKER first ends the calls of its trace's other domains that are open above
 *   the last marker, such as the write() that carries it: they cannot hold a call that outlives
 * them. An exit with no `function` takes that of the call it closes. One with another function than
 * the call at its level ends that call and is itself unpaired. Calls above a closed one end with
 * it.
 */
struct event {
	int64_t time; /* 0 from a trace with no clock; the index then puts the ordinal here */
	/* Of the call, on its entry and its exit. A loader sets it only if the exit records it. */
	int64_t duration;

	/* The loader's own, for text() and fields(). */
	const uint8_t *payload;
	uint64_t extra; /* in a trace that is `numbered`: the event's number */
	uint32_t size;
	uint32_t type; /* below 2^24, and best kept dense */

	uint32_t name; /* these are ids in the catalog's names, where 0 is none */
	uint32_t comm; /* the task's name, if this event tells it; the index fills in the rest */
	union {
		uint32_t function;   /* entries and exits */
		uint32_t other_comm; /* the name of `other`, if this event tells it */
	};
	uint32_t task; /* an id in the catalog's tasks, or TASK_OF_CPU */
	union {
		uint32_t other; /* a task; if event_has_other(), on instants only */
		uint32_t amount;
	};

	uint16_t cpu; /* below LIMIT_CPUS, or CPU_NONE */
	uint16_t level;
	uint8_t kind;
	uint8_t role;
	uint8_t state : 4;
	uint8_t context : 4;
	uint8_t domain;
	uint8_t flags;

	/* Set by the index. */
	uint8_t source; /* which of the traces opened together */
	uint16_t depth; /* the calls open around it; the same on an entry and its exit */
};

/* An instant with nothing set: what a loader starts each event from. */
#define EVENT_BLANK ((struct event){ .duration = DURATION_UNKNOWN, .cpu = CPU_NONE })

static inline bool event_has_other(const struct event *event)
{
	return event->role == ROLE_SWITCH ||
	       (event->role >= ROLE_WAKE && event->role <= ROLE_RENAME);
}

static inline bool event_bounds_call(const struct event *event)
{
	return event->kind == EVENT_ENTER || event->kind == EVENT_EXIT;
}

static inline bool event_is_marker(const struct event *event)
{
	return event->role >= ROLE_MARKER && event->role <= ROLE_COUNTER;
}

static inline bool event_in_interrupt(const struct event *event)
{
	return event->context >= CONTEXT_SOFTIRQ && event->context <= CONTEXT_NMI;
}

/* The context within a call of @domain; CONTEXT_TASK unless such calls are interrupts. */
static inline enum event_context domain_context(unsigned int domain)
{
	return domain == DOMAIN_SOFTIRQ				 ? CONTEXT_SOFTIRQ
	       : domain == DOMAIN_IRQ || domain == DOMAIN_VECTOR ? CONTEXT_HARDIRQ
								 : CONTEXT_TASK;
}

/*
 * What happened in a run of events, in a form that concatenates: the summary of two adjacent runs
 * follows from theirs alone. Calls that begin and end within the run leave only counts.
 */
#pragma once

#include "index/decode/slice.h"
#include "loaders/catalog.h"

#define TIME_NONE INT64_MIN

enum stack_frame_flag {
	STACK_FRAME_UNSEEN =
		1 << 0, /* its entry is not in the trace; `entry` is where it first showed */
	STACK_FRAME_WAIT = 1 << 1, /* see EVENT_WAIT */
};

/* An open call. */
struct stack_frame {
	int64_t start;
	uint64_t entry;
	uint64_t calls_before; /* the task's count of calls, this one included */
	int64_t children;      /* the time in its ended calls; right only in the first pass */
	uint32_t function;
	uint16_t level;
	uint8_t domain; /* source * DOMAIN_COUNT + the event's domain */
	uint8_t flags;
};

/* The `domain` of the frame that @event opens or closes. */
static ALWAYS_INLINE uint8_t event_domain(const struct event *event)
{
	return (uint8_t)(event->source * DOMAIN_COUNT + event->domain);
}

struct call_end {
	int64_t time, duration;
	uint64_t ordinal, descendants;
	int64_t children; /* the time in the calls that it made; set only in the index's nodes */
	uint32_t function;
	bool unpaired; /* the event at `ordinal` ended it, but is not its exit */
};

/* The time that a task has spent off the CPU since the trace began. */
struct task_waits {
	int64_t runnable, asleep;
	uint32_t lapses; /* how often its state became unknown */
};

/* Adds a stretch of @length in @state, an enum task_state. */
static inline void task_waits_add(struct task_waits *waits, uint8_t state, int64_t length)
{
	int64_t *sum = state == STATE_RUNNABLE ? &waits->runnable : &waits->asleep;

	if (state != STATE_UNKNOWN && state != STATE_RUNNING && length > 0)
		*sum = (int64_t)((uint64_t)*sum + (uint64_t)length);
}

/* A task's state between two events, apart from its stack. */
struct task_status {
	struct task_waits waits; /* up to `since` */
	int64_t since;		 /* when `state` began, or the task was first seen */
	uint32_t comm;		 /* 0 until an event names it */
	uint16_t cpu;		 /* where it is running, or CPU_NONE */
	uint8_t state;
	bool woken; /* runnable because it was woken, not because it was pre-empted */
};

struct task_summary {
	uint32_t task;
	/* Heights of its stack. `least` frames last throughout. */
	uint16_t before, least, after, greatest;
	uint32_t closed_at; /* in `closed`: before - least of them, innermost first */
	uint32_t opened_at; /* in `opened`: after - least of them, outermost first */
	uint64_t events, calls;
	uint64_t draws, bytes; /* of whole calls */
	uint64_t first, last;  /* ordinals and times of its own events, if it has any */
	int64_t first_time, last_time;
	int64_t longest_call; /* of those that begin and end within the run */

	struct task_status status; /* at the end */
	int64_t first_change;	   /* of its state, or TIME_NONE */
	int64_t on_cpu;		   /* the whole of each stretch that ends within the run */
	int64_t first_stretch;	   /* the part of that which ended with the first change */
	uint64_t switches;
	int64_t worst_latency;	   /* from a wake-up to running */
	uint64_t worst_latency_at; /* the ordinal of that switch */
	/* The same from a wake-up or a pre-emption. Neither counts a wait that spans a CPU's gap.
	 */
	int64_t worst_wait;
	uint64_t worst_wait_at;
};

/* Present only for a CPU that changed its task. */
struct cpu_summary {
	uint32_t cpu, task; /* the task at the end */
	int64_t first_change, last_change;
	int64_t busy; /* the whole of each stretch, not idle, that ends within the run */
	/*
	 * The task of the CPU's first event in the trace, if that is within the run and the task
	 * held the CPU since its trace `first_source` began; else TASK_NONE.
	 */
	uint32_t first_task;
	uint8_t first_source;
};

/* The gaps in CPUs' events, in which any task may have changed its state. Zero is none. */
struct cpu_gaps {
	uint64_t count;
	int64_t end; /* of the latest */
};

static inline void cpu_gaps_add(struct cpu_gaps *gaps, struct cpu_gaps more)
{
	if (more.count)
		gaps->end = gaps->count ? MAX(gaps->end, more.end) : more.end;
	gaps->count += more.count;
}

/* Whether events were lost after @time. */
static inline bool cpu_gaps_follow(struct cpu_gaps gaps, int64_t time)
{
	return gaps.count && gaps.end > time;
}

struct summary {
	uint64_t first, events;
	int64_t start_time, end_time; /* the least and the greatest */
	uint64_t least_number, greatest_number;
	uint64_t frames, draws, bytes, whole_calls, routine;
	uint64_t gaps, lost_events;
	uint64_t steps_back;   /* events that are earlier than one before them in their slice */
	uint64_t sources;      /* a bit for each trace that has events in it */
	uint64_t roles;	       /* a bit for each enum event_role that occurs, but ROLE_NONE */
	uint64_t cpu_switches; /* ROLE_SWITCH: with these, every CPU's task is known */
	struct cpu_gaps cpu_gaps;
	struct name_filter names;	  /* names and functions */
	ARRAY(struct task_summary) tasks; /* by rising id */
	ARRAY(struct cpu_summary) cpus;	  /* by rising number */
	ARRAY(struct call_end) closed;
	ARRAY(struct stack_frame) opened;
};

static inline bool summary_has_role(const struct summary *summary, enum event_role role)
{
	return summary->roles >> role & 1;
}

/* Makes @summary that of no events, keeping its memory. Zero is such a summary too. */
void summary_clear(struct summary *summary);
void summary_free(struct summary *summary);

/* Appends a @task to which nothing has happened yet. */
static inline struct task_summary *summary_add_task(struct summary *summary, uint32_t task)
{
	/* A copy is quicker than the instruction that would clear so many bytes. */
	static const struct task_summary blank = { .first_change = TIME_NONE };
	struct task_summary *added = ARRAY_ADD(&summary->tasks);

	memcpy(added, &blank, sizeof(blank));
	added->task = task;
	return added;
}

static inline void summary_swap(struct summary *a, struct summary *b)
{
	const struct summary spare = *a;

	*a = *b;
	*b = spare;
}

/* Leaves @summary with no tasks, and so with no calls. */
static inline void summary_drop_tasks(struct summary *summary)
{
	summary->tasks.count = summary->closed.count = summary->opened.count = 0;
}

/* NULL if nothing happened to @task. */
const struct task_summary *summary_task(const struct summary *summary, uint32_t task);

/* Extends @summary by the run that follows it. */
void summary_append(struct summary *summary, const struct summary *next);

/* The same for only the task that was added to @summary last, whose part of @next is @more. */
void summary_extend_task(struct summary *summary, const struct summary *next,
			 const struct task_summary *more);

/* The parts of that which need no lists: all but the tasks and CPUs, and one task's figures. */
void summary_add_totals(struct summary *summary, const struct summary *next);
void task_summary_add(struct task_summary *joined, const struct task_summary *b);

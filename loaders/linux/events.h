/*
 * What Linux's events mean, whichever tracer recorded them: switches, wake-ups, interrupts and
 * system calls. A loader looks an event up once, by name, and finds the fields in its own way.
 */
#pragma once

#include "lib/span.h"
#include "loaders/event.h"

/* Entries and exits pair up within these. A loader's own domains start at LINUX_DOMAIN_COUNT. */
enum linux_domain {
	LINUX_DOMAIN_GRAPH, /* function_graph's calls */
	LINUX_DOMAIN_SYSCALL,
	LINUX_DOMAIN_SOFTIRQ = DOMAIN_SOFTIRQ,
	LINUX_DOMAIN_IRQ = DOMAIN_IRQ,
	LINUX_DOMAIN_VECTOR = DOMAIN_VECTOR,
	LINUX_DOMAIN_COUNT,
	/* atrace's markers. A loader that reads them keeps its own domains clear of this one. */
	LINUX_DOMAIN_MARKER = DOMAIN_COUNT - 1,
};

/* Where a call's name comes from. It follows the meaning's `prefix`. */
enum linux_naming {
	LINUX_NAMED_BY_ENTRY,	/* an exit, which takes the name of the call that it closes */
	LINUX_NAMED_BY_EVENT,	/* `function` */
	LINUX_NAMED_BY_STRING,	/* the text in the field `subject` */
	LINUX_NAMED_BY_LABEL,	/* what the number in that field stands for */
	LINUX_NAMED_BY_SYSCALL, /* the system call of that number */
};

/* Names of fields have '|' between those that different tracers use. Each may be NULL. */
struct linux_meaning {
	enum event_kind kind;
	enum event_role role;
	enum linux_domain domain;
	enum linux_naming naming;
	const char *prefix;
	struct span function;	  /* points into the event's name */
	const char *subject;	  /* what names the call; with a role, the other task's tid */
	const char *subject_comm; /* the other task's name */
	const char *own_tid, *own_comm, *state; /* of the task that a switch stops */
};

/* Returns false if the event @name means nothing special. @system is empty if it is not known. */
bool linux_event_meaning(struct span system, struct span name, struct linux_meaning *meaning);

/* What the bits of a switch's prev_state say, which differs between kernels. Zero knows none. */
struct linux_states {
	uint32_t dead, blocked, asleep;
	uint32_t idle; /* not blocked, even if a bit says so */
};

/* Notes that the kernel prints @bits as @letter, such as 'D'. */
void linux_states_learn(struct linux_states *states, uint32_t bits, char letter);

/*
 * For a trace that does not say. @release is uname's, or "". With @is_unreported the tracer took
 * the task's own state, and not the one that the kernel reports.
 */
struct linux_states linux_states_of_release(const char *release, bool is_unreported);

static inline enum task_state linux_task_state(const struct linux_states *states, uint64_t bits)
{
	if (bits & states->dead)
		return STATE_DEAD;
	if (bits & states->blocked && !(bits & states->idle))
		return STATE_BLOCKED;
	return bits & states->asleep ? STATE_SLEEPING : STATE_RUNNABLE;
}

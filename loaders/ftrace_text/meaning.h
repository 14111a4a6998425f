/* Turns the body of a line into an event: its name, and what it does to tasks and calls. */
#pragma once

#include "loaders/ftrace_text/ftrace_text.h"
#include "loaders/linux/events.h"

#define CLASS_SLOTS 512
#define CLASS_KEY_BYTES 56
#define RECENT_SLOTS 1024

/* What follows from the start of a body alone, such as "sched_switch:" or "sys_openat(". */
struct ftrace_class {
	uint8_t key_length; /* 0 in a free slot */
	char key[CLASS_KEY_BYTES];
	uint8_t shape, kind, role, domain, naming;
	bool has_one_line; /* its text never holds a newline */
	bool is_graph;	   /* trace-cmd's name for function_graph's events */
	uint32_t name, function;
	const char *prefix;
	struct span subject, subject_comm; /* the keys of `struct linux_meaning` */
};

/* Spares the catalog's lock. One cursor owns it. Set `file`; zero is right for the rest. */
struct ftrace_interpreter {
	struct ftrace_file *file;
	struct ftrace_class classes[CLASS_SLOTS], spare;
	uint32_t class_count;
	uint32_t names[RECENT_SLOTS], syscalls[RECENT_SLOTS];
	struct ftrace_recent_task {
		uint32_t key, task; /* the key is 0 in a free slot */
	} tasks[RECENT_SLOTS];
};

/* What a body is, beyond the members of its event. */
struct ftrace_reading {
	struct ftrace_extra extra; /* but for what the columns tell */
	struct span body;
	bool has_one_line;
	bool is_leaf;	     /* "name();", which is an exit too */
	bool is_raw_syscall; /* known by its number */
	bool is_incomplete;  /* it lacks the fields that its meaning needs, and so has none */
};

/* Returns the id of the task in the head of @columns. A name that may be cut is only its default.
 */
uint32_t ftrace_add_task(struct ftrace_file *file, const struct ftrace_columns *columns);

/* The id of the name in the head of @columns; or 0 if there is none, or the layout may cut it. */
uint32_t ftrace_whole_comm(struct ftrace_interpreter *interpreter,
			   const struct ftrace_columns *columns);

/* The id of the task @tid; for 0, that of the idle task of @cpu. */
uint32_t ftrace_task(struct ftrace_interpreter *interpreter, int32_t tid, uint16_t cpu);

/* The id of the name of function_graph's entries or exits. */
uint32_t ftrace_graph_name(struct ftrace_interpreter *interpreter, enum event_kind kind);

/* Completes @event, whose task, CPU and context are set, from the tail of its first line. */
void ftrace_interpret(struct ftrace_interpreter *interpreter, struct ftrace_columns *columns,
		      struct event *event, struct ftrace_reading *reading);

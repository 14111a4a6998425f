/* The loader for the kernel's trace text: tracefs, trace-cmd report, atrace and systrace. */
#pragma once

#include "loaders/ftrace_text/columns.h"
#include "loaders/ftrace_text/plain_regions.h"
#include "loaders/ftrace_text/source.h"
#include "loaders/loader.h"

/* The task that a CPU's first banner shows to have run before it. */
struct ftrace_first_task {
	bool is_known;
	int32_t tid;
};

/* It is one stream, in the order of its lines. survey.c sets the members from `start` on. */
struct ftrace_file {
	struct trace trace;
	struct ftrace_source source;
	struct plain_regions plain_regions; /* its `column` is the survey's too */
	uint64_t start;			    /* of the first line that matters */
	enum ftrace_layout layout;
	enum ftrace_time_unit unit;
	int64_t start_time;
	bool is_page;	     /* the text is within HTML */
	bool is_quoted;	     /* and there within a JavaScript string */
	bool is_report;	     /* trace-cmd printed it */
	bool needs_banners;  /* function_graph's lines have no task column */
	bool has_interrupts; /* their entries and exits are events */
	char *tracer;	     /* as the header names it, or NULL */
	uint64_t cpu_count, entries_kept, entries_written; /* from the header, or 0 */
	ARRAY(struct ftrace_first_task) first_tasks;	   /* by CPU */
};

/* How an event's body is laid out. */
enum ftrace_shape {
	SHAPE_NAMED,	     /* "name: detail" */
	SHAPE_MARKER,	     /* the detail is what a program wrote */
	SHAPE_FUNCTION,	     /* "vfs_write <-ksys_write" */
	SHAPE_STACK,	     /* frames follow on lines of their own */
	SHAPE_SYSCALL_ENTRY, /* "sys_openat(dfd: ffffff9c)" */
	SHAPE_SYSCALL_EXIT,  /* "sys_openat -> 0x3" */
	SHAPE_CALL,	     /* function_graph's "name() {", "name();" and "}" */
	SHAPE_LEAF_EXIT,     /* the second event of "name();" */
	SHAPE_LOSS,
	SHAPE_DAMAGE, /* no payload; `body` is the CPU */
};

/* An event's `extra`. Its payload is its lines as the file has them, without the last line end. */
struct ftrace_extra {
	uint64_t body : 21;   /* where it starts in the payload */
	uint64_t name : 8;    /* the length of "name:" at the body's start; or 0 */
	uint64_t detail : 12; /* where that starts in the body */
	uint64_t shape : 4;
	uint64_t is_comment : 1; /* of function_graph, whose end is no part of the body */
	uint64_t has_instance : 1;
	uint64_t has_flags : 1;
	uint64_t irqs_off : 1;
	uint64_t preempt_count : 4;
};

#define MOST_NAME_BYTES 254
#define MOST_DETAIL_OFFSET 4095

_Static_assert(sizeof(struct ftrace_extra) == sizeof(uint64_t), "it fills an event's `extra`");
_Static_assert(LIMIT_FTRACE_EVENT_BYTES < 1 << 21, "an offset fits `body`");

static inline struct ftrace_extra ftrace_extra_of(const struct event *event)
{
	struct ftrace_extra extra;

	memcpy(&extra, &event->extra, sizeof(extra));
	return extra;
}

static inline struct span ftrace_body_of(const struct event *event)
{
	const struct ftrace_extra extra = ftrace_extra_of(event);
	struct span body = span_after(span_of(event->payload, event->size), extra.body);

	if (extra.is_comment && span_drop(&body, "*/"))
		span_drop(&body, " ");
	return body;
}

static inline struct ftrace_file *ftrace_file_of(struct trace *trace)
{
	return CONTAINER_OF(trace, struct ftrace_file, trace);
}

extern const struct loader ftrace_text_loader;

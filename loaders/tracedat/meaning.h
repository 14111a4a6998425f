/* Turns a record into an event: its task, and what it does to tasks and calls. Thread-safe. */
#pragma once

#include "loaders/ftrace/classes.h"
#include "loaders/ftrace/ring.h"
#include "loaders/tracedat/tracedat.h"

#define TASK_SLOTS 65536
#define NAME_SLOTS 16384
#define SYSCALL_SLOTS 1024
#define SOFTIRQ_SLOTS 16

/* The caches spare the catalog's lock. An entry says whose it is, or can be checked. */
struct meanings {
	struct event_class *_Atomic classes[KERNEL_EVENT_IDS];
	_Atomic uint32_t class_count;
	_Atomic uint64_t tasks[TASK_SLOTS];
	_Atomic uint32_t names[NAME_SLOTS];
	_Atomic uint32_t syscalls[SYSCALL_SLOTS];
	_Atomic uint32_t softirqs[2][SOFTIRQ_SLOTS]; /* entries, and exits */
	const char *_Atomic syscall_names;
	/* A bit for each of the first instances that has raw_syscalls; the top bit once known. */
	_Atomic uint64_t raw_syscall_buffers;
};

/* What the events of one stream share. */
struct interpreter {
	struct tracedat *file;
	const struct stream *stream;
	/* The entry or exit of a system call seen last, so that its twin can be told; or 0. */
	uint64_t last_syscall;
	uint32_t graph_pid; /* the task that function_graph last left within a call; or 0 */
	/* How many of that task's calls are open, and how many of those a marker has ended. */
	uint16_t graph_depth, graph_cut;
};

void meanings_free(struct meanings *meanings);

/* The slow half of class_of(). */
const struct event_class *meanings_add_class(struct tracedat *file, uint16_t id);

static inline const struct event_class *class_of(struct tracedat *file, uint16_t id)
{
	const struct event_class *class =
		atomic_load_explicit(&file->meanings->classes[id], memory_order_acquire);

	return LIKELY(class) ? class : meanings_add_class(file, id);
}

/* The pid of the task that an event of @class came from. */
static inline int32_t class_pid(const struct event_class *class, const uint8_t *payload,
				uint32_t size, bool big_endian)
{
	/* As a branch, this lets the load go ahead without waiting for the class. */
	if (LIKELY(class->pid_offset == USUAL_PID_OFFSET && size >= USUAL_PID_OFFSET + 4))
		return (int32_t)load_u32(payload + USUAL_PID_OFFSET, big_endian);
	if (!class->format || !class->format->pid)
		return -1;
	return (int32_t)field_number(class->format->pid, payload);
}

/* Why a page gave fewer events than there was room for. */
struct page_stop {
	enum ring_step step; /* RING_EVENT if `spoilt` does not fit its format */
	struct ring_record spoilt;
};

/* Adds the next events of @page to @batch, until that is full or there is a reason to @stop. */
void interpret_page(struct interpreter *interpreter, struct ring_page *page, struct batch *batch,
		    struct page_stop *stop);

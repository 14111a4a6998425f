#include "loaders/chrome/threads.h"

#include <inttypes.h>
#include <stdio.h>

#include "lib/number.h"
#include "lib/span.h"

/* Producers that make their tids up count from 0 or 1, so two files have the same ones. */
#define LEAST_REAL_TID 100
/* The kernel's own namespaces have numbers from 0xefff'fffc on. */
#define NAMESPACES_PER_TRACE (UINT32_C(1) << 24)

static bool ids_equal(struct chrome_id a, struct chrome_id b)
{
	return a.number == b.number && a.kind == b.kind;
}

/* Returns NULL if there is none, and then stores in @hash where it belongs. */
static struct chrome_thread *look_up(const struct chrome_threads *threads, struct chrome_id pid,
				     struct chrome_id tid, uint64_t *hash)
{
	*hash = ((uint64_t)pid.number * HASH_SPREAD + (uint64_t)tid.number) * HASH_SPREAD +
		tid.kind;
	for (uint64_t place; (place = map_get(&threads->places, *hash)); ++*hash) {
		struct chrome_thread *thread = &threads->all.items[place - 1];

		if (ids_equal(thread->pid, pid) && ids_equal(thread->tid, tid))
			return thread;
	}
	return NULL;
}

uint32_t chrome_threads_find(struct chrome_threads *threads, struct chrome_id pid,
			     struct chrome_id tid)
{
	uint64_t hash;
	const struct chrome_thread *known = look_up(threads, pid, tid, &hash);

	if (known)
		return (uint32_t)(known - threads->all.items);
	if (threads->all.count == LIMIT_TASKS)
		return THREAD_NONE;
	*ARRAY_ADD(&threads->all) = (struct chrome_thread){ .pid = pid, .tid = tid };
	map_set(&threads->places, hash, threads->all.count);
	return (uint32_t)threads->all.count - 1;
}

void chrome_threads_settle(struct chrome_threads *threads)
{
	struct map owners = { 0 };

	for (size_t i = 0; i < threads->all.count; i++) {
		struct chrome_thread *thread = &threads->all.items[i];

		if (!thread->has_events || thread->tid.kind != ID_NUMBER)
			continue;

		const uint64_t owner = map_get(&owners, (uint64_t)thread->tid.number);

		if (owner)
			thread->shares_tid = threads->all.items[owner - 1].shares_tid = true;
		else
			map_set(&owners, (uint64_t)thread->tid.number, i + 1);
	}
	map_free(&owners);
}

static struct span name_text(const struct chrome_threads *threads, uint32_t id)
{
	const struct name *name = catalog_name(threads->trace->catalog, id);

	return span_of(name->text, name->length);
}

/* The name that an M event gave to this pair of ids, or none. */
static struct span given_name(const struct chrome_threads *threads, struct chrome_id pid,
			      struct chrome_id tid)
{
	const struct chrome_thread *thread = look_up(threads, pid, tid, &(uint64_t){ 0 });

	return name_text(threads, thread ? thread->name : 0);
}

/* uftrace names a thread "[TID] NAME", as if it were a process of that number. */
static struct span name_by_uftrace(const struct chrome_threads *threads, struct chrome_id tid)
{
	struct span name = given_name(threads, tid, tid);
	char prefix[NUMBER_ROOM];

	snprintf(prefix, sizeof(prefix), "[%" PRId64 "] ", tid.number);
	return span_take(&name, prefix) ? name : span_from("");
}

static struct span process_name(const struct chrome_threads *threads, struct chrome_id pid)
{
	const struct span name = given_name(threads, pid, (struct chrome_id){ .kind = ID_NONE });

	return !name.length && pid.kind == ID_STRING ? name_text(threads, (uint32_t)pid.number)
						     : name;
}

static void append_word(struct text *out, struct span word)
{
	text_repeat(out, ' ', out->length && word.length);
	text_append(out, word.data, word.length);
}

/* A thread with no name has its process's. Where its tid does not tell it apart, its pid does. */
static void append_label(const struct chrome_threads *threads, const struct chrome_thread *thread,
			 struct text *out)
{
	const bool has_tid = thread->tid.kind == ID_NUMBER;
	const struct span process = process_name(threads, thread->pid);
	struct span name = has_tid ? name_by_uftrace(threads, thread->tid) : span_from("");

	if (!name.length)
		name = name_text(threads, thread->name);
	if (!name.length && !has_tid)
		name = name_text(threads, (uint32_t)thread->tid.number);
	append_word(out, name.length ? name : process);
	if (has_tid && !thread->shares_tid)
		return;
	if (thread->pid.kind == ID_NUMBER)
		text_printf(out, out->length ? " (pid %" PRId64 ")" : "pid %" PRId64,
			    thread->pid.number);
	else if (name.length && process.length && !span_equal(name, process))
		text_printf(out, " (%.*s)", (int)process.length, process.data);
}

uint32_t chrome_threads_add_task(struct chrome_threads *threads, uint32_t place, uint32_t lane)
{
	const struct chrome_thread *thread = &threads->all.items[place];
	const struct trace *trace = threads->trace;
	const bool has_tid = thread->tid.kind == ID_NUMBER;
	struct task_key key = { .number = has_tid ? thread->tid.number : 0,
				.kind = has_tid ? TASK_THREAD : TASK_STANDIN };
	struct text label = { 0 };

	/* Only the others can be the thread of that tid in another trace. */
	if (!has_tid || lane || thread->shares_tid ||
	    (trace->source && key.number < LEAST_REAL_TID))
		key.pid_namespace = (trace->source + 1U) * NAMESPACES_PER_TRACE +
				    threads->namespaces++ % NAMESPACES_PER_TRACE;
	append_label(threads, thread, &label);
	if (lane)
		text_printf(&label, "%s(lane %" PRIu32 ")", label.length ? " " : "", lane + 1);

	const uint32_t task = catalog_add_task(
		trace->catalog, key, catalog_add_name(trace->catalog, label.data, label.length));

	if (chrome_thread_pid(thread))
		catalog_task(trace->catalog, task)->pid = chrome_thread_pid(thread);
	text_free(&label);
	return task;
}

void chrome_threads_free(struct chrome_threads *threads)
{
	free(threads->all.items);
	map_free(&threads->places);
}

/* Turns the ids and names in a stream's events into the catalog's, nearly always from a cache. */
#pragma once

#include "loaders/ctf/meaning.h"
#include "loaders/loader.h"

#define CTF_CACHE_BITS 6

struct ctf_tasks {
	struct trace *trace;
	uint32_t stream;
	const char *path;
	uint8_t machine;
	uint32_t thread_name; /* the stream's */
	uint32_t standin;     /* for `standin_cpu`, if `has_standin` */
	uint16_t standin_cpu;
	bool has_standin;
	struct ctf_cached_task {
		int64_t tid, pid;
		uint32_t pid_namespace, id;
		uint16_t cpu; /* matters only for tid 0 */
		bool is_set;
	} threads[1 << CTF_CACHE_BITS];
	/* An unused entry is right for the empty name. */
	struct ctf_cached_name {
		uint64_t bytes[2];
		uint32_t id;
	} names[1 << CTF_CACHE_BITS];
};

/* The task for events on @cpu, which may be CPU_NONE, that name no thread. */
uint32_t ctf_standin(struct ctf_tasks *tasks, uint16_t cpu);

/* For ctf_thread() only: fills @entry from the catalog. */
void ctf_fetch_thread(struct ctf_tasks *tasks, struct ctf_cached_task *entry, int64_t tid,
		      uint32_t pid_namespace, uint16_t cpu, int64_t pid);

/* The task of @tid, seen on @cpu. Notes that it belongs to @pid, unless that is 0. */
static ALWAYS_INLINE uint32_t ctf_thread(struct ctf_tasks *tasks, int64_t tid,
					 uint32_t pid_namespace, uint16_t cpu, int64_t pid)
{
	struct ctf_cached_task *entry =
		&tasks->threads[(uint32_t)tid * 0x9e3779b1U >> (32 - CTF_CACHE_BITS)];

	if (UNLIKELY(entry->tid != tid || entry->pid_namespace != pid_namespace ||
		     (pid && entry->pid != pid) || (!tid && (!entry->is_set || entry->cpu != cpu))))
		ctf_fetch_thread(tasks, entry, tid, pid_namespace, cpu, pid);
	return entry->id;
}

/* The id of the name at @place in a measured event. */
static ALWAYS_INLINE uint32_t ctf_name(struct ctf_tasks *tasks, const struct ctf_walker *walker,
				       const struct ctf_place *place)
{
	const uint8_t *const at = ctf_byte_at(walker->base, ctf_place_position(walker, place));
	const uint64_t ones = UINT64_C(0x0101010101010101);
	uint64_t first = load_u64(at, false), second = load_u64(at + 8, false);

	/* A short name that is padded with NULs, as kernels keep them, is its own key. */
	if (UNLIKELY(place->length < 16 || place->length == LIMIT_EVENT_BYTES ||
		     !((second - ones) & ~second & ones * 0x80))) {
		const size_t length = strnlen((const char *)at, place->length);

		if (length >= 16)
			return catalog_add_name(tasks->trace->catalog, at, length);
		first = length ? first & low_bits(8 * (uint32_t)MIN(length, 8)) : 0;
		second = length > 8 ? second & low_bits(8 * (uint32_t)(length - 8)) : 0;
	}

	struct ctf_cached_name *entry =
		&tasks->names[(first + second * 31) * HASH_SPREAD >> (64 - CTF_CACHE_BITS)];

	if (UNLIKELY(entry->bytes[0] != first || entry->bytes[1] != second))
		*entry = (struct ctf_cached_name){
			{ first, second },
			catalog_add_name(tasks->trace->catalog, at,
					 strnlen((const char *)at, place->length)),
		};
	return entry->id;
}

/* Sets what a measured @event says of another task, and of the state of its own. */
void ctf_read_other(struct ctf_tasks *tasks, const struct ctf_walker *walker,
		    const struct ctf_plan *plan, struct event *event);

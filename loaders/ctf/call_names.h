/* Names a kernel trace's calls after their fields: "irq:eno1", "softirq:TIMER", "read". */
#pragma once

#include "loaders/ctf/trace.h"

/* One stream's cache of ids in the catalog's names. Zero is an empty one. */
struct ctf_call_names {
	uint32_t by_vector[16], by_hash[16];
	struct ctf_cached_syscall {
		int64_t number;
		uint32_t id;
	} syscalls[32];
};

/* The id of the name of a measured event's call. Its @plan has a `call_prefix`. */
uint32_t ctf_call_name(struct ctf_call_names *cache, const struct ctf_trace *trace,
		       const struct ctf_walker *walker, const struct ctf_plan *plan);

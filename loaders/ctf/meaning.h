/* What the events of known tracers mean: tasks, calls and scheduling. */
#pragma once

#include "loaders/ctf/plan.h"
#include "loaders/ctf/symbols.h"

/* Entries and exits pair up within these, and within those of the kernel. */
enum ctf_domain {
	CTF_DOMAIN_PAIRS = LINUX_DOMAIN_COUNT,
	CTF_DOMAIN_FUNCTIONS,
	CTF_DOMAIN_CALLBACKS,
};

/* Sets the model event and what else @plan says of meaning, and picks the fields to capture. */
void ctf_plan_meaning(struct ctf_trace *trace, const struct ctf_event_class *class,
		      struct ctf_plan *plan, struct ctf_field *captured[CTF_CAPTURE_COUNT]);

/* The inode of the pid namespace that a machine starts with, in every release of Linux. */
#define CTF_INITIAL_PID_NAMESPACE 0xeffffffc

/* The pid namespace in which a measured event's tid counts, as a struct task_key has it. */
static ALWAYS_INLINE uint32_t ctf_namespace_of(const struct ctf_walker *walker,
					       const struct ctf_plan *plan)
{
	if (LIKELY(!plan->places[CTF_NAMESPACE].is_present))
		return 0;

	const uint32_t inode = (uint32_t)ctf_place_number(walker, &plan->places[CTF_NAMESPACE]);

	return inode == CTF_INITIAL_PID_NAMESPACE ? 0 : inode;
}

/*
 * Where the address in a measured event is valid. A process is the same in all the traces of its
 * machine, so what one session learns about it holds in the others. The kernel numbers namespaces
 * in order, so the low bits of their inodes tell them apart.
 */
static inline struct ctf_space ctf_space_of(const struct ctf_walker *walker,
					    const struct ctf_plan *plan)
{
	const struct ctf_place *const pid = &plan->places[CTF_PID];
	const uint32_t of_machine = 1U << 30 | (uint32_t)plan->machine << 22 |
				    (ctf_namespace_of(walker, plan) & 0x3fffff);

	return (struct ctf_space){
		.trace = pid->is_present || plan->pid ? of_machine : plan->trace,
		.pid = (uint32_t)(pid->is_present ? ctf_place_number(walker, pid)
						  : (uint64_t)plan->pid),
		.of_callbacks =
			plan->lesson == CTF_NAME_CALLBACK || plan->lesson == CTF_LEARN_CALLBACK,
	};
}

/* Whether the trace records context switches. */
bool ctf_has_switches(const struct ctf_metadata *metadata);

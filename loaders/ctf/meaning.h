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

/* Where the address in a measured event is valid. */
static inline struct ctf_space ctf_space_of(const struct ctf_walker *walker,
					    const struct ctf_plan *plan)
{
	const struct ctf_place *const pid = &plan->places[CTF_PID];

	return (struct ctf_space){
		.trace = plan->trace,
		.pid = (uint32_t)(pid->is_present ? ctf_place_number(walker, pid)
						  : (uint64_t)plan->pid),
		.of_callbacks =
			plan->lesson == CTF_NAME_CALLBACK || plan->lesson == CTF_LEARN_CALLBACK,
	};
}

/* Whether the trace records context switches. */
bool ctf_has_switches(const struct ctf_metadata *metadata);

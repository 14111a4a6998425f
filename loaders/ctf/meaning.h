/* What the events of known tracers mean: tasks, calls and scheduling. */
#pragma once

#include "loaders/ctf/plan.h"

/* Entries and exits pair up within these. */
enum ctf_domain {
	CTF_DOMAIN_PAIRS,
	CTF_DOMAIN_FUNCTIONS,
	CTF_DOMAIN_SYSCALLS,
	CTF_DOMAIN_IRQS,
	CTF_DOMAIN_SOFTIRQS,
	CTF_DOMAIN_CALLBACKS,
};

/* Sets the model event and what else @plan says of meaning, and picks the fields to capture. */
void ctf_plan_meaning(struct ctf_trace *trace, const struct ctf_event_class *class,
		      struct ctf_plan *plan, struct ctf_field *captured[CTF_CAPTURE_COUNT]);

/* Whether the trace records context switches. */
bool ctf_has_switches(const struct ctf_metadata *metadata);

/* What the prev_state of a sched_switch of @plan says of the task that stops. */
enum task_state ctf_task_state(const struct ctf_plan *plan, uint64_t state);

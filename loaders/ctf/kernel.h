/* What LTTng and perf leave as bare numbers in the Linux kernel's events. */
#pragma once

#include "loaders/ctf/model.h"
#include "loaders/linux/events.h"

/* How a trace's sched_switch events encode prev_state. */
struct ctf_state_code {
	struct linux_states states;
	const char *letters; /* one for each bit, from the lowest; the next bit marks pre-emption */
};

/* Works that out from the versions of the kernel and the tracer. */
struct ctf_state_code ctf_state_code_of(const struct ctf_metadata *metadata);

/* Appends @state as the kernel prints it: "S", "D|K" or "R+". */
void ctf_state_label(const struct ctf_state_code *code, uint64_t state, struct text *out);

/* The kernel's name for the softirq @vector, such as "TIMER"; or NULL. */
const char *ctf_softirq_name(const struct ctf_metadata *metadata, uint64_t vector);

/* The names of the traced machine's system calls, for syscalls_name(); "" if that is not known. */
const char *ctf_syscall_names(const struct ctf_metadata *metadata);

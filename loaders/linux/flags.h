/* The flags and the pre-emption count that ftrace records with every event. */
#pragma once

#include "loaders/event.h"

/* The bits of `common_flags` that have meant the same in every release. */
enum linux_flag {
	LINUX_FLAG_IRQS_OFF = 0x01,
	LINUX_FLAG_HARDIRQ = 0x08,
	LINUX_FLAG_SOFTIRQ = 0x10,
	LINUX_FLAG_NMI = 0x40,
};

/* Interrupts nest, and each sets its bit: the innermost one counts. */
static inline enum event_context linux_context(uint64_t common_flags)
{
	return common_flags & LINUX_FLAG_NMI	   ? CONTEXT_NMI
	       : common_flags & LINUX_FLAG_HARDIRQ ? CONTEXT_HARDIRQ
	       : common_flags & LINUX_FLAG_SOFTIRQ ? CONTEXT_SOFTIRQ
						   : CONTEXT_TASK;
}

/* The upper four bits of the count are the depth of migrate_disable(), and are left out. */
static inline struct preemption linux_preemption(uint64_t common_flags,
						 uint64_t common_preempt_count)
{
	return (struct preemption){ .irqs_off = common_flags & LINUX_FLAG_IRQS_OFF,
				    .count = common_preempt_count & 0xf };
}

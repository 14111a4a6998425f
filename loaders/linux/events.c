#include "loaders/linux/events.h"

#define WAKE                                                                                       \
	{                                                                                          \
		.role = ROLE_WAKE, .subject = "tid|pid", .subject_comm = "comm"                    \
	}
#define CALL(its_kind, its_domain, its_naming, its_prefix, field)                                  \
	{                                                                                          \
		EVENT_##its_kind, .domain = LINUX_DOMAIN_##its_domain,                             \
				  .naming = LINUX_NAMED_BY_##its_naming, .prefix = (its_prefix),   \
				  .subject = (field)                                               \
	}

/* A '*' in a name stands for the call's function. The first row that fits counts. */
static const struct linux_event {
	const char *system, *name;
	struct linux_meaning meaning;
} linux_events[] = {
	{ "sched",
	  "sched_switch",
	  { .role = ROLE_SWITCH,
	    .subject = "next_tid|next_pid",
	    .subject_comm = "next_comm",
	    .own_tid = "prev_tid|prev_pid",
	    .own_comm = "prev_comm",
	    .state = "prev_state" } },
	{ "sched", "sched_waking", WAKE },
	{ "sched", "sched_wakeup", WAKE },
	{ "sched", "sched_wakeup_new", WAKE },
	{ "sched", "sched_process_fork", { .role = ROLE_FORK, .subject = "child_pid" } },
	{ "task", "task_newtask", { .role = ROLE_FORK, .subject = "pid" } },
	{ "task",
	  "task_rename",
	  { .role = ROLE_RENAME, .subject = "pid|common_pid", .subject_comm = "newcomm" } },

	{ "irq", "irq_handler_entry", CALL(ENTER, IRQ, STRING, "irq:", "name") },
	{ "irq", "irq_handler_exit", CALL(EXIT, IRQ, ENTRY, "", NULL) },
	{ "irq", "softirq_entry", CALL(ENTER, SOFTIRQ, LABEL, "softirq:", "vec") },
	{ "irq", "softirq_exit", CALL(EXIT, SOFTIRQ, LABEL, "softirq:", "vec") },
	{ "", "irq_softirq_entry", CALL(ENTER, SOFTIRQ, LABEL, "softirq:", "vec") },
	{ "", "irq_softirq_exit", CALL(EXIT, SOFTIRQ, LABEL, "softirq:", "vec") },
	{ "ipi", "ipi_entry", CALL(ENTER, VECTOR, LABEL, "ipi:", "reason") },
	{ "ipi", "ipi_exit", CALL(EXIT, VECTOR, LABEL, "ipi:", "reason") },
	{ "irq_vectors", "*_entry", CALL(ENTER, VECTOR, EVENT, "irq:", NULL) },
	{ "irq_vectors", "*_exit", CALL(EXIT, VECTOR, EVENT, "irq:", NULL) },

	{ "raw_syscalls", "sys_enter", CALL(ENTER, SYSCALL, SYSCALL, "", "id") },
	{ "raw_syscalls", "sys_exit", CALL(EXIT, SYSCALL, SYSCALL, "", "id") },
	{ "syscalls", "sys_enter", CALL(ENTER, SYSCALL, SYSCALL, "", "id") },
	{ "syscalls", "sys_exit", CALL(EXIT, SYSCALL, SYSCALL, "", "id") },
	{ "syscalls", "sys_enter_*", CALL(ENTER, SYSCALL, EVENT, "", "__syscall_nr|nr") },
	{ "syscalls", "sys_exit_*", CALL(EXIT, SYSCALL, EVENT, "", "__syscall_nr|nr") },
	{ "", "syscall_entry_*", CALL(ENTER, SYSCALL, EVENT, "", NULL) },
	{ "", "syscall_exit_*", CALL(EXIT, SYSCALL, EVENT, "", NULL) },
	{ "", "compat_syscall_entry_*", CALL(ENTER, SYSCALL, EVENT, "", NULL) },
	{ "", "compat_syscall_exit_*", CALL(EXIT, SYSCALL, EVENT, "", NULL) },
	{ "", "exit_syscall", CALL(EXIT, SYSCALL, ENTRY, "", NULL) },
};

/* With no system to go by, a name that is mostly '*' would claim the events of other tracers. */
static bool fits(const struct linux_event *known, struct span system, struct span name,
		 struct span *function)
{
	const char *star = strchr(known->name, '*');

	if (!span_is(system, known->system) && (system.length || star))
		return false;
	if (!star)
		return span_is(name, known->name);

	const size_t head = (size_t)(star - known->name), tail = strlen(star + 1);

	if (name.length <= head + tail || memcmp(name.data, known->name, head) != 0)
		return false;
	*function = span_of(name.data + head, name.length - head - tail);
	return span_is(span_after(name, name.length - tail), star + 1);
}

bool linux_event_meaning(struct span system, struct span name, struct linux_meaning *meaning)
{
	for (size_t i = 0; i < COUNT_OF(linux_events); i++) {
		*meaning = linux_events[i].meaning;
		meaning->function = span_from("");
		if (fits(&linux_events[i], system, name, &meaning->function))
			return true;
	}
	return false;
}

/* Before Linux 4.14 an idle kernel thread shows as "D|N". */
void linux_states_learn(struct linux_states *states, uint32_t bits, char letter)
{
	if (letter == 'X' || letter == 'Z' || letter == 'x')
		states->dead |= bits;
	else if (letter == 'D')
		states->blocked |= bits;
	else if (letter == 'I' || letter == 'N')
		states->idle |= bits;
	if (letter != 'R' && letter != 'W')
		states->asleep |= bits;
}

/* Linux 4.14 moved its mark for a dead task from 0x40 to 0x80, and reports 0x80 for an idle one. */
struct linux_states linux_states_of_release(const char *release, bool is_unreported)
{
	const bool is_old = *release && strverscmp(release, "4.14") < 0;

	return (struct linux_states){ .dead = 0x30 | (is_old	      ? 0x40
						      : is_unreported ? 0x80
								      : 0),
				      .blocked = 0x2,
				      .asleep = 0xff,
				      .idle = 0x401 };
}

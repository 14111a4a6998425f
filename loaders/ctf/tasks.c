#include "loaders/ctf/tasks.h"

uint32_t ctf_standin(struct ctf_tasks *tasks, uint16_t cpu)
{
	struct trace *const trace = tasks->trace;

	if (tasks->thread_name)
		cpu = CPU_NONE;
	if (tasks->has_standin && tasks->standin_cpu == cpu)
		return tasks->standin;

	const int64_t number = cpu == CPU_NONE ? (int64_t)LIMIT_CPUS + tasks->stream : cpu;
	char *name = cpu == CPU_NONE ? xstrdup(strrchr(tasks->path, '/') + 1)
				     : xasprintf("cpu%u", (unsigned int)cpu);

	tasks->standin =
		catalog_add_task(trace->catalog,
				 (struct task_key){ .number = (int64_t)trace->source << 32 | number,
						    .kind = TASK_STANDIN,
						    .machine = tasks->machine },
				 tasks->thread_name ?: catalog_add_string(trace->catalog, name));
	tasks->standin_cpu = cpu;
	tasks->has_standin = true;
	free(name);
	return tasks->standin;
}

void ctf_fetch_thread(struct ctf_tasks *tasks, struct ctf_cached_task *entry, int64_t tid,
		      uint32_t pid_namespace, uint16_t cpu, int64_t pid)
{
	struct catalog *const catalog = tasks->trace->catalog;
	const bool is_idle = !tid && cpu != CPU_NONE;
	const struct task_key key = { .number = is_idle ? cpu : tid,
				      .kind = is_idle ? TASK_IDLE : TASK_THREAD,
				      .machine = tasks->machine,
				      .pid_namespace = is_idle ? 0 : pid_namespace };

	*entry = (struct ctf_cached_task){ tid,		  pid,
					   pid_namespace, catalog_add_task(catalog, key, 0),
					   cpu,		  true };
	/* A later pid is that of a later thread with the tid. */
	if (pid && !catalog_task(catalog, entry->id)->pid)
		catalog_task(catalog, entry->id)->pid = pid;
}

void ctf_read_other(struct ctf_tasks *tasks, const struct ctf_walker *walker,
		    const struct ctf_plan *plan, struct event *event)
{
	const struct ctf_place *const places = plan->places;
	const int64_t tid = (int64_t)ctf_place_number(walker, &places[CTF_OTHER_TID]);
	const uint64_t pid = places[CTF_OTHER_PID].is_present && event->role != ROLE_FORK
				     ? ctf_place_number(walker, &places[CTF_OTHER_PID])
				     : 0;

	/* Only a switch tells which CPU's idle task is meant. */
	if (event->role == ROLE_SWITCH ? event->cpu == CPU_NONE : !tid) {
		event->role = ROLE_NONE;
		event->flags &= (uint8_t)~EVENT_UNRESOLVED;
		return;
	}
	event->other = ctf_thread(tasks, tid, 0, event->cpu, (int64_t)pid);
	if (places[CTF_OTHER_COMM].is_present)
		event->other_comm = ctf_name(tasks, walker, &places[CTF_OTHER_COMM]);
	if (places[CTF_STATE].is_present)
		event->state = linux_task_state(&plan->state_code.states,
						ctf_place_number(walker, &places[CTF_STATE]));
}

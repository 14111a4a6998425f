#include "loaders/ctf/tasks.h"

uint32_t ctf_standin(struct ctf_tasks *tasks, uint16_t cpu)
{
	struct trace *const trace = tasks->trace;

	if (tasks->has_standin && tasks->standin_cpu == cpu)
		return tasks->standin;

	const int64_t number = cpu == CPU_NONE ? (int64_t)LIMIT_CPUS + tasks->stream : cpu;
	char *name = cpu == CPU_NONE ? xstrdup(strrchr(tasks->path, '/') + 1)
				     : xasprintf("cpu%u", (unsigned int)cpu);

	tasks->standin = catalog_add_task(trace->catalog,
					  (struct task_key){ (int64_t)trace->source << 32 | number,
							     TASK_STANDIN, trace->machine },
					  catalog_add_string(trace->catalog, name));
	tasks->standin_cpu = cpu;
	tasks->has_standin = true;
	free(name);
	return tasks->standin;
}

void ctf_fetch_thread(struct ctf_tasks *tasks, struct ctf_cached_task *entry, int64_t tid,
		      uint16_t cpu, int64_t pid)
{
	struct catalog *const catalog = tasks->trace->catalog;
	const bool is_idle = !tid && cpu != CPU_NONE;
	const struct task_key key = { is_idle ? cpu : tid, is_idle ? TASK_IDLE : TASK_THREAD,
				      tasks->trace->machine };

	*entry = (struct ctf_cached_task){ tid, pid, catalog_add_task(catalog, key, 0), cpu, true };
	if (pid)
		catalog_task(catalog, entry->id)->pid = pid;
}

void ctf_read_other(struct ctf_tasks *tasks, const struct ctf_walker *walker,
		    const struct ctf_plan *plan, struct event *event)
{
	const struct ctf_place *const places = plan->places;
	const int64_t tid = (int64_t)ctf_place_number(walker, &places[CTF_OTHER_TID]);
	const uint64_t pid = places[CTF_OTHER_PID].is_present
				     ? ctf_place_number(walker, &places[CTF_OTHER_PID])
				     : 0;

	/* Only a switch tells which CPU's idle task is meant. */
	if (event->role == ROLE_SWITCH ? event->cpu == CPU_NONE : !tid) {
		event->role = ROLE_NONE;
		return;
	}
	event->other = ctf_thread(tasks, tid, event->cpu, (int64_t)pid);
	if (places[CTF_OTHER_COMM].is_present)
		event->other_comm = ctf_name(tasks, walker, &places[CTF_OTHER_COMM]);
	if (places[CTF_STATE].is_present)
		event->state = linux_task_state(&plan->states,
						ctf_place_number(walker, &places[CTF_STATE]));
}

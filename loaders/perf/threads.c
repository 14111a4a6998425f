#include "loaders/perf/threads.h"

#define IDLE_KEY (UINT64_C(1) << 32)

struct perf_thread *perf_thread_of(struct perf_threads *threads, int32_t tid, uint16_t cpu)
{
	const uint64_t key = tid ? (uint32_t)tid : IDLE_KEY | cpu;
	const uint64_t number = map_get(&threads->numbers, key);

	if (LIKELY(number))
		return &threads->threads.items[number - 1];

	struct perf_thread *thread = &threads->overflow;

	if (threads->threads.count < LIMIT_TASKS) {
		thread = ARRAY_ADD(&threads->threads);
		map_set(&threads->numbers, key, threads->threads.count);
	}
	*thread = (struct perf_thread){
		.comm = tid ? 0 : catalog_add_string(threads->file->trace.catalog, "<idle>")
	};
	return thread;
}

uint32_t perf_thread_task(struct perf_threads *threads, struct perf_thread *thread, int32_t tid,
			  uint16_t cpu)
{
	if (LIKELY(thread->task))
		return thread->task - 1;

	const struct trace *trace = &threads->file->trace;
	const bool is_idle = !tid && cpu != CPU_NONE;
	const uint32_t task =
		catalog_add_task(trace->catalog,
				 (struct task_key){ .number = is_idle ? cpu : tid,
						    .kind = is_idle ? TASK_IDLE : TASK_THREAD,
						    .machine = trace->machine },
				 thread->comm);

	if (thread->pid > 0)
		catalog_task(trace->catalog, task)->pid = thread->pid;
	thread->task = task + 1;
	return task;
}

bool perf_thread_exits(struct perf_threads *threads, int32_t tid)
{
	struct perf_thread *thread = perf_thread_of(threads, tid, CPU_NONE);
	const uint64_t living = map_get(&threads->living, (uint32_t)thread->pid);

	if (!thread->is_alive)
		return false;
	thread->is_alive = false;
	if (living > 1)
		map_set(&threads->living, (uint32_t)thread->pid, living - 1);
	else
		map_remove(&threads->living, (uint32_t)thread->pid);
	return living == 1;
}

void perf_thread_lives(struct perf_threads *threads, int32_t pid, int32_t tid, uint32_t comm)
{
	if (tid <= 0)
		return;
	perf_thread_exits(threads, tid);

	struct perf_thread *thread = perf_thread_of(threads, tid, CPU_NONE);

	if (thread == &threads->overflow)
		return;
	thread->pid = pid;
	thread->comm = comm ? comm : thread->comm;
	thread->is_alive = true;
	map_set(&threads->living, (uint32_t)pid, map_get(&threads->living, (uint32_t)pid) + 1);
}

void perf_threads_free(struct perf_threads *threads)
{
	free(threads->threads.items);
	map_free(&threads->numbers);
	map_free(&threads->living);
}

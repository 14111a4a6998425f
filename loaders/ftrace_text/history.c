#include "loaders/ftrace_text/history.h"

#include "lib/limits.h"
#include "loaders/linux/events.h"

enum ftrace_saved_part {
	SAVED_ACTIVE = 1,
	SAVED_BANNER = 2,
	SAVED_SYSCALL = 4,
	SAVED_GRAPH = 8
};

/* A call that a marker has ended must not count a second time, by the duration in its exit. */
static void follow_graph(struct ftrace_cpu_history *cpu, struct event *event, uint32_t task)
{
	if (cpu->in_graph != task)
		cpu->graph_cut = 0;
	if (event->level < cpu->graph_cut) {
		event->duration = DURATION_UNKNOWN;
		cpu->graph_cut = event->level;
	}
	cpu->graph_depth = (uint16_t)(event->level + (event->kind == EVENT_ENTER));
	cpu->in_graph = cpu->graph_depth ? task : 0;
}

/*
 * With both kinds of events enabled, each call has two entries and then two exits in the same
 * order. The second entry nests in the first, so each exit closes the call of the other kind.
 *
 * Where function_graph traces the kernel function that emits the event, the call cannot nest, since
 * that function returns first; the graph then has a call of its own for it.
 */
static void follow_syscall(struct ftrace_history *history, struct ftrace_cpu_history *cpu,
			   struct event *event, uint32_t task, bool is_raw)
{
	const uint64_t edge = (uint64_t)task << 3 | (uint64_t)event->kind << 1 | is_raw;
	const bool is_twin = cpu->last_syscall == (edge ^ 1);

	cpu->last_syscall = is_twin ? 0 : edge;
	if (cpu->in_graph == task) {
		event->kind = EVENT_INSTANT;
		event->function = 0;
	} else if (event->kind == EVENT_ENTER && is_twin) {
		event->level = LEVEL_NONE;
		history->twins = is_raw ? TWINS_NAMED_FIRST : TWINS_RAW_FIRST;
	} else if (event->kind == EVENT_EXIT && history->twins != TWINS_UNSEEN &&
		   (is_twin || is_raw == (history->twins == TWINS_RAW_FIRST))) {
		event->level = LEVEL_NONE;
		event->function = 0;
	}
}

void ftrace_history_follow(struct ftrace_history *history, struct event *event, int32_t tid,
			   bool is_raw_syscall)
{
	struct ftrace_cpu_history *cpu = ftrace_history_cpu(history, event->cpu);
	const uint32_t task = tid < 0 ? UINT32_MAX : (uint32_t)tid + 1;

	if (event->domain == LINUX_DOMAIN_SYSCALL)
		follow_syscall(history, cpu, event, task, is_raw_syscall);
	else if (event->domain == LINUX_DOMAIN_GRAPH)
		follow_graph(cpu, event, task);
	else if (event->domain == LINUX_DOMAIN_MARKER && cpu->in_graph == task)
		cpu->graph_cut = cpu->graph_depth;
}

void ftrace_history_save(const struct ftrace_history *history, struct text *out)
{
	text_varint(out, history->twins);
	for (size_t i = 0; i < history->cpus.count; i++) {
		const struct ftrace_cpu_history *cpu = &history->cpus.items[i];

		text_char(out, (char)((cpu->is_active ? SAVED_ACTIVE : 0) |
				      (cpu->announced ? SAVED_BANNER : 0) |
				      (cpu->last_syscall ? SAVED_SYSCALL : 0) |
				      (cpu->in_graph ? SAVED_GRAPH : 0)));
		if (cpu->announced)
			text_varint(out, cpu->announced);
		if (cpu->last_syscall)
			text_varint(out, cpu->last_syscall);
		if (cpu->in_graph) {
			text_varint(out, cpu->in_graph);
			text_varint(out, (uint32_t)cpu->graph_cut << 16 | cpu->graph_depth);
		}
	}
}

void ftrace_history_restore(struct ftrace_history *history, struct reader *saved)
{
	history->twins = (enum ftrace_twins)(reader_varint(saved) % (TWINS_RAW_FIRST + 1));
	history->cpus.count = 0;
	while (reader_left(saved) && !saved->failed && history->cpus.count < LIMIT_CPUS) {
		const uint8_t parts = reader_u8(saved);
		struct ftrace_cpu_history *cpu = ARRAY_ADD(&history->cpus);

		*cpu = (struct ftrace_cpu_history){ .is_active = parts & SAVED_ACTIVE };
		if (parts & SAVED_BANNER)
			cpu->announced = (uint32_t)reader_varint(saved);
		if (parts & SAVED_SYSCALL)
			cpu->last_syscall = reader_varint(saved);
		if (parts & SAVED_GRAPH) {
			cpu->in_graph = (uint32_t)reader_varint(saved);

			const uint64_t depths = reader_varint(saved);

			cpu->graph_depth = (uint16_t)depths;
			cpu->graph_cut = (uint16_t)(depths >> 16);
		}
	}
}

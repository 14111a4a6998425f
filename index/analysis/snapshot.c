#include "index/analysis/snapshot.h"

#include "index/analysis/tasks.h"
#include "index/query/whole.h"
#include "index/store/decoder.h"

/* As much of the tracker's @status as the trace bears out. */
static struct task_status known_status(struct task_status status, bool has_switches,
				       struct cpu_gaps gaps, bool has_the_event)
{
	const bool runs = status.state == STATE_RUNNING;

	if (has_switches && (runs || !status.state || !cpu_gaps_follow(gaps, status.since)))
		return status;
	if (!runs || !has_the_event)
		status = (struct task_status){ .comm = status.comm, .cpu = CPU_NONE };
	status.since = TIME_NONE;
	return status;
}

void snapshot_take(struct snapshot *snapshot, struct index *index, uint64_t ordinal)
{
	const struct catalog *catalog = index_set(index)->catalog;
	struct event_reader reader = { .index = index };
	const struct event *event = event_at(&reader, ordinal);
	const uint32_t own = event ? event->task : TASK_NONE;
	const struct whole_traits traits = whole_traits_of(index);
	struct decoder decoder;

	snapshot_free(snapshot);
	snapshot->time = event ? event->time : TIME_NONE;
	event_reader_release(&reader);
	decoder_init(&decoder, index);

	struct trace_state *state = decoder_state_at(&decoder, ordinal + 1);

	for (uint32_t task = 0; task < catalog->task_count; task++) {
		const struct task_track *track = trace_state_look(state, task);
		const struct task_key key = catalog_task(catalog, task)->key;
		const size_t depth = track->stack.count;

		if (track->status.state == STATE_DEAD ||
		    (track->last_time == TIME_NONE && !track->status.state) ||
		    (key.kind == TASK_IDLE && !track->status.state && !depth))
			continue;
		*ARRAY_ADD(&snapshot->tasks) = (struct task_moment){
			task,
			known_status(track->status,
				     traits.machine_has_switches[key.machine] ||
					     catalog->hosts[key.machine].has_switches,
				     state->cpu_gaps, task == own),
			{ depth ? xmemdup(track->stack.items, depth * sizeof(struct stack_frame))
				: NULL,
			  depth, depth }
		};
	}
	decoder_free(&decoder);
	if (snapshot->tasks.count)
		qsort_r(snapshot->tasks.items, snapshot->tasks.count,
			sizeof(*snapshot->tasks.items), task_table_compare,
			index_set(index)->catalog);
}

void snapshot_free(struct snapshot *snapshot)
{
	for (size_t i = 0; i < snapshot->tasks.count; i++)
		free(snapshot->tasks.items[i].stack.items);
	free(snapshot->tasks.items);
	*snapshot = (struct snapshot){ 0 };
}

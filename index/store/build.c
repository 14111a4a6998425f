/* The first pass: its start, from nothing or from a checkpoint, and its end. */
#include <time.h>

#include "index/decode/running_totals.h"
#include "index/store/packing.h"
#include "index/store/root.h"
#include "index/store/rounds.h"
#include "lib/i18n.h"
#include "lib/number.h"
#include "lib/restart.h"

/* File times come from a clock that ticks at least this often. */
#define FILE_CLOCK_TICK (10 * 1000 * 1000)
#define COARSE_FILE_CLOCK_TICK (2 * NANOSECONDS_PER_SECOND)

/*
 * A file that is rewritten within one tick of its last change keeps its times, and its index would
 * then pass for valid. So let that tick go by before reading. Returns false if it is too long.
 */
static bool outwait_last_change(struct inputs *inputs)
{
	const int64_t changed = inputs_last_change(inputs);
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);

	const int64_t age = now.tv_sec * NANOSECONDS_PER_SECOND + now.tv_nsec - changed;

	if (age >= 0 && age < FILE_CLOCK_TICK)
		nanosleep(&(struct timespec){ .tv_nsec = FILE_CLOCK_TICK - age }, NULL);
	return changed % NANOSECONDS_PER_SECOND || age < 0 || age >= COARSE_FILE_CLOCK_TICK;
}

static void end_open_calls(struct builder *builder, struct call_walker *walker)
{
	struct summary whole = { 0 };

	node_run_begin(&builder->past, &whole);
	for (const struct task_summary *task;
	     (task = node_run_next_task(&builder->past, &whole));) {
		call_walker_finish(walker, INT64_MAX, &whole, task->task);
		summary_drop_tasks(&whole);
	}
	summary_free(&whole);
}

static void finish(struct builder *builder, struct reporter *reporter)
{
	struct build *build = builder->build;
	struct tree *tree = build->tree;

	end_open_calls(builder, &reporter->walker);
	text_char(&builder->bytes, RECORD_PLAIN);
	report_encode(&reporter->report, &builder->bytes);
	report_free(&reporter->report);
	tree->report = builder_put_record(builder, 1);

	const bool kept = builder->is_trustworthy && root_write(build, true);

	build_release(build);
	pthread_mutex_lock(&tree->lock);
	tree->kept = kept;
	tree->progress.complete = true;
	tree->progress.percent = 100;
	pthread_cond_broadcast(&tree->grown);
	pthread_mutex_unlock(&tree->lock);
	builder_notify(builder);
}

/* Returns false if some events were left out, so that the index must not be kept. */
static bool prepare_traces(struct build *build)
{
	const bool whole = trace_set_prepare(build->set, &build->job);

	pthread_mutex_lock(&build->tree->lock);
	build->tree->progress.preparing = false;
	pthread_mutex_unlock(&build->tree->lock);
	return whole;
}

static void start_at(struct builder *builder, struct reporter *reporter,
		     struct build_checkpoint *from)
{
	const struct trace_set *set = builder->build->set;
	struct trace_state *state = &builder->pass.tracker.state;

	if (!pass_start_marked(&builder->pass, set, rounds_read_ahead_threads(), from->marks)) {
		catalog_damage(set->catalog, set->members[0].trace->path, OFFSET_NONE, "%s",
			       _("the trace shrank or changed while it was open; open it again"));
		builder->is_trustworthy = false;
	}
	builder->spine = from->spine;
	builder->start = from->progress.start;
	builder->checkpointer =
		(struct checkpointer){ .merged = from->progress.events,
				       .marked = from->progress.events,
				       .last_bytes =
					       from->bytes->size + builder->build->tree->root.size,
				       .follows_damage = from->follows_damage };

	const bool has_nodes = builder_load_nodes(builder);

	node_run_restore(&builder->past, state);
	if (!has_nodes || !running_totals_load(reporter, state, &from->totals)) {
		index_file_discard(builder->build->tree->file);
		restart();
	}
}

void build_release(struct build *build)
{
	if (build->is_released)
		return;
	build->is_released = true;
	index_file_release(build->tree->file);
	checkpoint_free(build->resumed);
	build->resumed = NULL;
	text_free(&build->sample);
}

void build_run(struct job *job)
{
	struct build *build = CONTAINER_OF(job, struct build, job);
	const bool is_settled = outwait_last_change(&build->set->catalog->inputs);
	const bool trustworthy = (build->resumed || prepare_traces(build)) && is_settled;

	if (job->cancelled)
		return;

	struct builder *builder = xcalloc(1, sizeof(*builder));
	struct reporter reporter;

	builder->build = build;
	builder->end.reach = INT64_MIN;
	reporter_init(&reporter, build->set);
	builder->is_trustworthy = trustworthy;
	builder->is_offering = build->offer;
	if (build->resumed)
		start_at(builder, &reporter, build->resumed);
	else
		pass_start(&builder->pass, build->set, rounds_read_ahead_threads());
	builder->pass.tracker.reporter = &reporter;
	node_run_serve(&builder->past, &builder->pass.tracker.state);
	rounds_run(builder);

	const bool ended = !merger_peek(&builder->pass.merger);

	pass_free(&builder->pass);
	if (ended)
		finish(builder, &reporter);
	reporter_free(&reporter);
	builder_free_nodes(builder);
	text_free(&builder->bytes);
	free(builder);
}

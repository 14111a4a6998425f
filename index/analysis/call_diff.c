#include "index/analysis/call_diff.h"

#include <inttypes.h>

#include "index/analysis/call_digest.h"
#include "index/analysis/tasks.h"
#include "lib/i18n.h"

struct ordinal_range {
	uint64_t from, to;
};

struct task_pair {
	uint32_t tasks[DIFF_SIDES];
	struct ordinal_range ranges[DIFF_SIDES];
};

struct call_comparer {
	struct call_diff *diff;
	struct digest_names names;
	struct call_reader readers[DIFF_SIDES];
	struct call_aligner aligner;
	ARRAY(struct task_pair) task_pairs;
	ARRAY(const char *) changed;
	bool stopped;
};

static bool has_model(const struct trace_set *set)
{
	for (uint32_t i = 0; i < set->count; i++) {
		if (set->members[i].trace->loader->model)
			return true;
	}
	return false;
}

/* Gives the Nth task that makes calls to the Nth pair, with its part of @range. */
static void rank_tasks(struct call_comparer *comparer, enum diff_side side,
		       struct ordinal_range range, const struct filter *filter)
{
	struct index *index = comparer->diff->indexes[side];
	const struct trace_set *set = index_set(index);
	struct task_table whole = { 0 }, part = { 0 };
	size_t rank = 0;

	task_table_fill(&whole, index, 0, ORDINAL_NONE);
	task_table_fill(&part, index, range.from, range.to);
	for (size_t i = 0; i < whole.tasks.count; i++) {
		const struct task_totals life = task_table_row(&whole, i);
		const struct task_totals own = task_table_find(&part, life.task);

		if (!(set->has_frames ? life.events : life.calls) ||
		    (filter && !filter_keeps_task(filter, set->catalog, life.task)))
			continue;
		if (rank == comparer->task_pairs.count)
			*ARRAY_ADD(&comparer->task_pairs) =
				(struct task_pair){ .tasks = { TASK_NONE, TASK_NONE } };

		struct task_pair *pair = &comparer->task_pairs.items[rank++];

		if (own.events) {
			pair->tasks[side] = own.task;
			pair->ranges[side] = (struct ordinal_range){ own.first, own.last + 1 };
		}
	}
	task_table_free(&whole);
	task_table_free(&part);
}

static void pair_tasks(struct call_comparer *comparer,
		       const struct ordinal_range ranges[DIFF_SIDES], bool filtered)
{
	size_t kept = 0;

	comparer->task_pairs.count = 0;
	for (enum diff_side side = DIFF_OLD; side < DIFF_SIDES; side++)
		rank_tasks(comparer, side, ranges[side],
			   filtered ? &comparer->diff->selections[side].filter : NULL);

	struct task_pair *pairs = comparer->task_pairs.items;

	for (size_t i = 0; i < comparer->task_pairs.count; i++) {
		if (pairs[i].tasks[DIFF_OLD] != TASK_NONE || pairs[i].tasks[DIFF_NEW] != TASK_NONE)
			pairs[kept++] = pairs[i];
	}
	/* Two frames that one thread each has drawn are compared, whichever threads those are. */
	for (enum diff_side side = DIFF_OLD; side < DIFF_SIDES && kept == 2; side++) {
		if (pairs[0].tasks[side] == TASK_NONE && pairs[1].tasks[!side] == TASK_NONE) {
			pairs[0].tasks[side] = pairs[1].tasks[side];
			pairs[0].ranges[side] = pairs[1].ranges[side];
			kept = 1;
		}
	}
	comparer->task_pairs.count = kept;
}

static const struct call_place *first_call(const struct call_reader *reader)
{
	return &reader->places.items[reader->first];
}

static const struct field_digest *first_fields(const struct call_reader *reader)
{
	return &reader->fields.items[reader->first_field];
}

/* The objects that two calls in the same place create stand for each other. */
static void learn_handles(struct call_comparer *comparer)
{
	struct call_reader *old = &comparer->readers[DIFF_OLD], *new = &comparer->readers[DIFF_NEW];

	for (uint32_t i = 0; i < MIN(first_call(old)->field_count, first_call(new)->field_count);
	     i++) {
		for (struct call_reader *reader = old; reader <= new; reader++) {
			const struct field_digest *handle = &first_fields(reader)[i];

			if (reader->pairs.count == LIMIT_DIFF_HANDLES)
				reader->unpaired_kinds |= UINT64_C(1) << handle->name % 64;
			else
				*ARRAY_ADD(&reader->pairs) = (struct handle_pair){
					handle_key(handle->name, handle->value),
					first_call(reader)->ordinal, first_fields(old)[i].value
				};
		}
	}
}

/* The field of @reader's first call with this @name, which is most likely the one at @hint. */
static const struct field_digest *find_field(const struct call_reader *reader, uint32_t name,
					     uint32_t hint)
{
	const uint32_t count = first_call(reader)->field_count;

	for (uint32_t i = 0; i < count; i++) {
		if (first_fields(reader)[(hint + i) % count].name == name)
			return &first_fields(reader)[(hint + i) % count];
	}
	return NULL;
}

static void find_changed_fields(struct call_comparer *comparer)
{
	for (enum diff_side side = DIFF_OLD; side < DIFF_SIDES; side++) {
		const struct call_reader *reader = &comparer->readers[side];

		for (uint32_t i = 0; i < first_call(reader)->field_count; i++) {
			const struct field_digest *field = &first_fields(reader)[i];
			const struct field_digest *other =
				find_field(&comparer->readers[!side], field->name, i);

			if (!other || (side == DIFF_OLD && other->value != field->value))
				*ARRAY_ADD(&comparer->changed) =
					comparer->names.list.items[field->name];
		}
	}
}

static bool has_side(enum call_change change, enum diff_side side)
{
	return change != (side == DIFF_OLD ? CALL_ADDED : CALL_REMOVED);
}

static void hand_over_pair(struct call_comparer *comparer, enum call_change change)
{
	struct call_diff *diff = comparer->diff;
	struct call_pair pair = { .change = change, .ordinals = { ORDINAL_NONE, ORDINAL_NONE } };

	for (enum diff_side side = DIFF_OLD; side < DIFF_SIDES; side++) {
		const struct call_place *call = first_call(&comparer->readers[side]);

		if (!has_side(change, side))
			continue;
		pair.ordinals[side] = call->ordinal;
		pair.numbers[side] = call->number;
		pair.name = catalog_name(index_set(diff->indexes[side])->catalog, call->name)->text;
	}
	comparer->changed.count = 0;
	if (change == CALL_CHANGED)
		find_changed_fields(comparer);
	pair.fields = comparer->changed.items;
	pair.field_count = comparer->changed.count;
	diff->counts[change]++;
	comparer->stopped = !diff->take(diff, &pair);
}

static void take_steps(struct call_comparer *comparer)
{
	for (size_t i = 0; i < comparer->aligner.steps.count && !comparer->stopped; i++) {
		const enum call_change change = comparer->aligner.steps.items[i];

		if (comparer->readers[DIFF_OLD].mode != HANDLES_TO_LEARN)
			hand_over_pair(comparer, change);
		else if (change == CALL_EQUAL || change == CALL_CHANGED)
			learn_handles(comparer);
		for (enum diff_side side = DIFF_OLD; side < DIFF_SIDES; side++) {
			if (has_side(change, side))
				call_reader_take(&comparer->readers[side]);
		}
	}
}

static void compare_tasks(struct call_comparer *comparer, size_t number, bool filtered)
{
	struct call_diff *diff = comparer->diff;
	const struct task_pair *pair = &comparer->task_pairs.items[number];
	const struct ordinal_range range = pair->ranges[DIFF_OLD];
	struct call_reader *readers = comparer->readers;

	for (enum diff_side side = DIFF_OLD; side < DIFF_SIDES; side++)
		call_reader_start(&readers[side], pair->tasks[side], pair->ranges[side].from,
				  pair->ranges[side].to,
				  filtered ? &diff->selections[side].filter : NULL);
	if (filtered)
		diff->start_tasks(diff, pair->tasks);
	while (!comparer->stopped) {
		const struct align_window old = call_reader_window(&readers[DIFF_OLD], diff->job);
		const struct align_window new = call_reader_window(&readers[DIFF_NEW], diff->job);

		comparer->stopped = job_cancelled(diff->job);
		if (comparer->stopped || (!old.count && !new.count))
			return;
		call_align(&comparer->aligner, old, new);
		take_steps(comparer);
		if (diff->job && filtered)
			diff->job->percent =
				(uint32_t)((number * 100 + (readers[DIFF_OLD].next - range.from) *
								   100 /
								   (range.to - range.from + 1)) /
					   comparer->task_pairs.count);
	}
}

static void compare_ranges(struct call_comparer *comparer,
			   const struct ordinal_range ranges[DIFF_SIDES], enum handle_mode mode)
{
	const bool is_final = mode != HANDLES_TO_LEARN;

	comparer->readers[DIFF_OLD].mode = comparer->readers[DIFF_NEW].mode = mode;
	comparer->readers[DIFF_OLD].saw_loss = comparer->readers[DIFF_NEW].saw_loss = false;
	pair_tasks(comparer, ranges, is_final);
	comparer->diff->task_count = comparer->task_pairs.count;
	for (size_t i = 0; i < comparer->task_pairs.count && !comparer->stopped; i++)
		compare_tasks(comparer, i, is_final);
}

bool call_diff_run(struct call_diff *diff)
{
	struct call_comparer comparer = { .diff = diff };
	struct ordinal_range before[DIFF_SIDES], ranges[DIFF_SIDES];
	const bool is_one_trace = diff->indexes[DIFF_OLD] == diff->indexes[DIFF_NEW];

	for (enum diff_side side = DIFF_OLD; side < DIFF_SIDES; side++) {
		if (!wait_for_index(diff->indexes[side], diff->job) ||
		    !scan_prepare_filter(diff->indexes[side], &diff->selections[side].filter,
					 diff->job))
			return false;
	}
	for (enum diff_side side = DIFF_OLD; side < DIFF_SIDES; side++) {
		const struct selection *selection = &diff->selections[side];

		comparer.readers[side].names = &comparer.names;
		call_reader_open(&comparer.readers[side], diff->indexes[side]);
		before[side] = (struct ordinal_range){ 0, selection->from };
		ranges[side] = (struct ordinal_range){ selection->from, selection->to };
	}
	if (!is_one_trace && has_model(index_set(diff->indexes[DIFF_OLD]))) {
		compare_ranges(&comparer, before, HANDLES_TO_LEARN);
		compare_ranges(&comparer, ranges, HANDLES_TO_LEARN);
		call_reader_sort_pairs(&comparer.readers[DIFF_OLD]);
		call_reader_sort_pairs(&comparer.readers[DIFF_NEW]);
	}
	compare_ranges(&comparer, ranges, is_one_trace ? HANDLES_BY_NUMBER : HANDLES_PAIRED);
	for (enum diff_side side = DIFF_OLD; side < DIFF_SIDES; side++) {
		diff->saw_loss |= comparer.readers[side].saw_loss;
		diff->left_out_handles |= comparer.readers[side].unpaired_kinds != 0;
		call_reader_free(&comparer.readers[side]);
	}
	digest_names_free(&comparer.names);
	call_aligner_free(&comparer.aligner);
	free(comparer.task_pairs.items);
	free(comparer.changed.items);
	return !job_cancelled(diff->job);
}

const char *call_diff_caveat(const struct call_diff *diff)
{
	if (diff->left_out_handles)
		return _(
			"the runs create too many objects to pair them all, so the handles of some "
			"kinds were not compared");
	if (diff->saw_loss)
		return _("events were lost, so some calls may only seem to be added or removed");
	if (!(diff->counts[CALL_EQUAL] | diff->counts[CALL_CHANGED] | diff->counts[CALL_REMOVED] |
	      diff->counts[CALL_ADDED]))
		return _("there are no calls to compare");
	return NULL;
}

struct error *selection_narrow_to_frame(struct selection *selection, struct index *index,
					uint64_t frame)
{
	const struct trace_set *set = index_set(index);
	const uint64_t events = index_progress(index).events;
	struct event_reader reader = { .index = index };
	const uint64_t before = frame ? find_frame_end(&reader, frame - 1) : ORDINAL_NONE;
	const uint64_t from = frame ? MIN(before, events) + 1 : 0,
		       last = find_frame_end(&reader, frame);
	const uint64_t final_frame = events ? frame_at(&reader, events - 1) : 0;

	event_reader_release(&reader);
	if (!set->has_frames || !events)
		return error_new(_("%s: has no frames"), set->members[0].trace->path);
	if (from >= events)
		return error_new(_("%s: has no frame %" PRIu64 "; its last is %" PRIu64),
				 set->members[0].trace->path, frame, final_frame);
	selection->from = MAX(selection->from, from);
	selection->to = MAX(selection->from, MIN(selection->to, MIN(last, events - 1) + 1));
	return NULL;
}

#include "index/analysis/call_outline.h"

#include "index/analysis/outline_parts.h"
#include "index/query/whole.h"

#define LEAST_OPEN_SHARE 25 /* a call of less than 1/this of the first one stays folded */
#define LEAST_LINES 5	    /* that an unfolded call may take, if there are that many */
#define LINES_ON_THE_WAY 3  /* for a caller of main: what is before, the next call, and the rest */
#define LEAST_TASK_LINES 7  /* in fewer, a task would show only its outermost call */
#define SPARE_SLICES 256    /* may be decoded beyond the number that the trace has */
#define SLICES_PER_CALL 4   /* and after those, so many for each call */

/* A call or, if `entry` is ORDINAL_NONE, a task that could be unfolded. */
struct outline_branch {
	uint32_t task;
	uint64_t entry;
	int64_t duration;
};

struct outliner {
	struct call_outline *outline;
	struct job *job;
	struct event_reader reader;
	struct whole_trace whole;
	int32_t tasks_left; /* that have not had their share of the lines */
	bool has_clock;
	int32_t lines_left;
	uint64_t slices_read, most_slices;
	ARRAY(struct outline_branch) branches;
	struct outline_parts parts;
};

struct entry_search {
	struct event_search search;
	const struct job *job;
	const struct catalog *catalog;
	struct name_filter names;
	bool qualified;
};

/* With @qualified, as Rust and Go have it: crate::main and main.main. */
static bool is_main(const struct name *name, bool qualified)
{
	const size_t length = strlen("::main");

	if (!qualified)
		return !strcmp(name->text, "main");
	return !strcmp(name->text, "main.main") ||
	       (name->length > length && !strcmp(name->text + name->length - length, "::main"));
}

static bool may_hold_main(const struct event_search *search, const struct visit *visit)
{
	const struct entry_search *own = CONTAINER_OF(search, const struct entry_search, search);

	return !job_cancelled(own->job) && name_filters_meet(&visit->summary->names, &own->names);
}

static bool enters_main(const struct event_search *search, const struct event *event)
{
	const struct entry_search *own = CONTAINER_OF(search, const struct entry_search, search);

	return event->kind == EVENT_ENTER && name_filter_has(&own->names, event->function) &&
	       is_main(catalog_name(own->catalog, event->function), own->qualified);
}

static uint64_t find_main(struct outliner *outliner, bool qualified)
{
	const struct catalog *catalog = index_set(outliner->reader.index)->catalog;
	struct entry_search entry = { .search = { may_hold_main, enters_main },
				      .job = outliner->job,
				      .catalog = catalog,
				      .qualified = qualified };

	for (uint32_t name = 1, count = catalog->name_count; name < count; name++) {
		if (is_main(catalog_name(catalog, name), qualified))
			name_filter_add(&entry.names, name);
	}
	return find_event(&outliner->reader, &entry.search, 0, outliner->whole.summary.events,
			  false);
}

/* The part that begins with @event, at @ordinal, taken as a single call or event. */
static struct outline_part single_part(struct outliner *outliner, struct event event,
				       uint64_t ordinal)
{
	const bool is_call = event.kind == EVENT_ENTER;
	struct outline_part part = { .run = { .task = event.task,
					      .depth = event.depth,
					      .first = ordinal,
					      .end = ordinal + 1,
					      .calls = is_call,
					      .events = !is_call },
				     .joined = 1 };
	struct call_end end;

	if (is_call && find_call_end(&outliner->reader, event.task, event.depth, ordinal, &end)) {
		part.run.end = end.ordinal + !end.unpaired;
		part.run.total = MAX(end.duration, 0);
		part.has_inside = end.descendants;
	} else if (is_call) {
		/* Its time only ranks it: a call that stays is in no run's total. */
		part.run.end = ORDINAL_NONE;
		part.run.total =
			outliner->has_clock
				? whole_task(&outliner->whole, event.task).last_time - event.time
				: 0;
		part.stays = part.has_inside = true;
	}
	part.run.names[0] =
		(struct run_name){ event_bounds_call(&event) ? event.function : event.name,
				   part.run.total };
	return part;
}

static uint64_t slice_of(const struct outliner *outliner, uint64_t ordinal)
{
	return index_locate(outliner->reader.index, KEY_ORDINAL, (int64_t)ordinal);
}

/* Extends @part over the loop that it begins, if any. Returns false if that takes too long. */
static bool take_loop(struct outliner *outliner, struct outline_part *part, uint64_t most_slices)
{
	struct loop loop;
	const enum loop_answer answer = find_loop(
		&outliner->reader, part->run.first,
		most_slices - MIN(outliner->slices_read, most_slices), outliner->job, &loop);
	const struct event *last =
		answer == LOOP_FOUND ? event_at(&outliner->reader, loop.last) : NULL;

	if (last) {
		part->run.end = single_part(outliner, *last, loop.last).run.end;
		part->run.calls = loop.calls;
		part->run.total = part->run.names[0].time = loop.total;
		part->loop = loop;
		part->has_inside = false;
		outliner->slices_read +=
			slice_of(outliner, loop.last) - slice_of(outliner, loop.first);
	}
	return answer != LOOP_UNKNOWN;
}

/*
 * Appends to `parts` the rows of @task from @from up to @to, with their calls folded. Returns false
 * if it has given up because `slices_read` came to @most_slices.
 */
static bool list_parts(struct outliner *outliner, uint32_t task, uint64_t from, uint64_t to,
		       uint64_t most_slices)
{
	struct event_reader *reader = &outliner->reader;
	struct outline_parts *parts = &outliner->parts;
	uint32_t function = 0;

	for (uint64_t slice = reader->slice_number; from < to;) {
		const uint64_t ordinal = find_in_task(reader, task, UINT32_MAX, from, to, false);
		const struct event *found = event_at(reader, ordinal);

		if (!found)
			break;

		const struct event event = *found;

		outliner->slices_read += slice != reader->slice_number;
		slice = reader->slice_number;
		outliner->job->percent =
			(uint32_t)MIN(outliner->slices_read * 100 / outliner->most_slices, 99);
		if (job_cancelled(outliner->job) || outliner->slices_read > most_slices)
			return false;
		from = ordinal + 1;
		if (!event_has_own_row(&event))
			continue;

		struct outline_part part = single_part(outliner, event, ordinal);

		if (!(event.flags & EVENT_WAIT)) {
			const uint32_t called = event.kind == EVENT_ENTER ? event.function : 0;

			if (called && called != function && !outliner->outline->only_start &&
			    !take_loop(outliner, &part, most_slices))
				return false;
			slice = part.loop.calls ? reader->slice_number : slice;
			function = called;
		}
		from = part.run.end;
		outline_parts_add(parts, &part);
	}
	return true;
}

static void add_branch(struct outliner *outliner, uint32_t task, uint64_t entry, int64_t duration)
{
	*ARRAY_ADD(&outliner->branches) = (struct outline_branch){ task, entry, duration };
}

/* Gives `parts` their rows under @branch. The call at @but is not left as a branch. */
static void show_parts(struct outliner *outliner, struct outline_branch branch, uint64_t but)
{
	struct call_outline *outline = outliner->outline;
	const struct outline_parts *parts = &outliner->parts;

	if (branch.entry == ORDINAL_NONE)
		*ARRAY_ADD(&outline->open_tasks) = branch.task;
	else
		*ARRAY_ADD(&outline->open_calls) = branch.entry;
	outliner->lines_left -= outline_parts_lines(parts);
	for (size_t i = 0; i < parts->count; i++) {
		const struct outline_part *part = &parts->items[i];

		if (part->joined > 1) {
			*ARRAY_ADD(&outline->runs) = part->run;
			continue;
		}
		if (part->has_inside && part->run.first != but)
			add_branch(outliner, branch.task, part->run.first, part->run.total);
		if (part->loop.calls)
			*ARRAY_ADD(&outline->loops) = part->loop;
		for (uint32_t outlier = 0; outlier < part->loop.outlier_count; outlier++) {
			const uint64_t entry = part->loop.outliers[outlier];
			const struct event *event = event_at(&outliner->reader, entry);

			if (event)
				add_branch(outliner, branch.task, entry,
					   single_part(outliner, *event, entry).run.total);
		}
	}
}

/* Stores where the rows under @branch lie. */
static void find_bounds(struct outliner *outliner, struct outline_branch branch, uint64_t *from,
			uint64_t *to)
{
	const struct event *entry = event_at(&outliner->reader, branch.entry);

	*from = entry ? branch.entry + 1 : 0;
	*to = entry ? single_part(outliner, *entry, branch.entry).run.end : ORDINAL_NONE;
}

/* A call that only waits says no more when it is unfolded. */
static bool only_waits(struct outliner *outliner)
{
	for (size_t i = 0; i < outliner->parts.count; i++) {
		const struct outline_part *part = &outliner->parts.items[i];
		const struct event *event = event_at(&outliner->reader, part->run.first);

		if (part->joined > 1 ||
		    (event && event->kind == EVENT_ENTER && !(event->flags & EVENT_WAIT)))
			return false;
	}
	return true;
}

/* Unfolds @branch in at most @lines. Unless it @must, only if that is cheap and tells something. */
static void unfold(struct outliner *outliner, struct outline_branch branch, int32_t lines,
		   bool must)
{
	const uint64_t most_slices =
		must ? UINT64_MAX
		     : MAX(outliner->most_slices, outliner->slices_read + SLICES_PER_CALL);
	uint64_t from, to;

	find_bounds(outliner, branch, &from, &to);
	outliner->parts.count = 0;
	if (!list_parts(outliner, branch.task, from, to, most_slices)) {
		outliner->most_slices = MAX(MIN(outliner->most_slices, outliner->slices_read), 1);
		return;
	}
	if (!must && only_waits(outliner))
		return;
	outline_parts_keep_longest(&outliner->parts);
	outline_parts_fit(&outliner->parts, lines);
	if (must || outline_parts_lines(&outliner->parts) <= lines)
		show_parts(outliner, branch, ORDINAL_NONE);
}

static void join_start_up(struct outliner *outliner, uint64_t next)
{
	struct outline_parts *parts = &outliner->parts;
	struct index *index = outliner->reader.index;

	outline_parts_join(parts, INT64_MAX);
	if (parts->count != 1)
		return;
	parts->items[0].run.is_start_up = true;
	if (outliner->has_clock && parts->items[0].joined > 1)
		parts->items[0].run.total =
			time_at(index, next) - time_at(index, parts->items[0].run.first);
}

/* Unfolds @branch for the sake of the call at @next, which is `main` or leads to it. */
static void unfold_towards(struct outliner *outliner, struct outline_branch branch, uint64_t next)
{
	struct outline_parts *parts = &outliner->parts;
	uint64_t from, to;

	find_bounds(outliner, branch, &from, &to);
	parts->count = 0;
	list_parts(outliner, branch.task, from, next, UINT64_MAX);
	if (branch.entry == ORDINAL_NONE)
		join_start_up(outliner, next);

	const struct event *event = event_at(&outliner->reader, next);

	if (!event)
		return;

	struct outline_part part = single_part(outliner, *event, next);

	part.stays = true;
	*ARRAY_ADD(parts) = part;
	if (!outliner->outline->only_start)
		list_parts(outliner, branch.task, part.run.end, to, UINT64_MAX);
	outline_parts_fit(parts, LINES_ON_THE_WAY);
	show_parts(outliner, branch, next);
}

/* Unfolds the task and the callers of `main`, and returns that as a branch. */
static struct outline_branch unfold_to_main(struct outliner *outliner, struct event entry)
{
	const uint64_t main = outliner->outline->main;
	struct outline_branch branch = { entry.task, ORDINAL_NONE, 0 };
	struct stack stack = { 0 };

	find_stack(&outliner->reader, entry.task, main, &stack);
	for (size_t at = 0; at < MIN(stack.count, entry.depth); at++) {
		if (stack.items[at].flags & STACK_FRAME_UNSEEN)
			continue;
		unfold_towards(outliner, branch, stack.items[at].entry);
		branch.entry = stack.items[at].entry;
	}
	free(stack.items);
	unfold_towards(outliner, branch, main);
	branch.entry = main;
	return branch;
}

/* Takes the longest of the branches out. There must be one. */
static struct outline_branch take_longest(struct outliner *outliner)
{
	struct outline_branch *items = outliner->branches.items;
	size_t longest = 0;

	for (size_t i = 1; i < outliner->branches.count; i++)
		longest = items[i].duration > items[longest].duration ? i : longest;

	const struct outline_branch branch = items[longest];

	memmove(items + longest, items + longest + 1,
		(--outliner->branches.count - longest) * sizeof(branch));
	return branch;
}

/* Unfolds the branches and theirs, longest first, down to a duration of @least. */
static void unfold_branches(struct outliner *outliner, int64_t least)
{
	while (outliner->lines_left > 0 && outliner->branches.count &&
	       !job_cancelled(outliner->job)) {
		const struct outline_branch branch = take_longest(outliner);
		const int32_t left = outliner->lines_left;

		if (branch.duration < least)
			break;
		unfold(outliner, branch, MIN(left, MAX(left / 3, LEAST_LINES)), false);
	}
}

/* The other tasks share the lines that the task of @first leaves. */
static void spend_lines(struct outliner *outliner, struct outline_branch first)
{
	const struct whole_trace *whole = &outliner->whole;
	struct summary own = { 0 };

	unfold(outliner, first, MAX(outliner->lines_left * 2 / 3, LEAST_LINES), true);

	const int64_t least = outline_parts_total(&outliner->parts) / LEAST_OPEN_SHARE;

	unfold_branches(outliner, least);
	for (uint32_t id = 0; outliner->outline->shows_all_tasks && id < whole->task_count; id++) {
		const struct task_summary *task = whole_read_task(whole, id, &own);

		if (!task)
			continue;

		const int32_t left = outliner->lines_left;
		const int32_t share = MAX(left / outliner->tasks_left, LEAST_TASK_LINES);

		outliner->tasks_left--;
		if (share > left || !task->calls || task->task == first.task ||
		    (outliner->has_clock && task->last_time - task->first_time < least))
			continue;
		outliner->branches.count = 0;
		outliner->lines_left = share;
		unfold(outliner, (struct outline_branch){ task->task, ORDINAL_NONE, 0 }, share / 2,
		       false);
		unfold_branches(outliner, least);
		outliner->lines_left += left - share;
	}
	summary_free(&own);
}

/* Sets lines aside for the tasks' headings, and returns the task with most calls. */
static uint32_t survey_tasks(struct outliner *outliner)
{
	struct call_outline *outline = outliner->outline;
	const int32_t most = outline->lines / 3 + 1;
	struct summary own = { 0 };
	uint32_t busiest = TASK_NONE;
	uint64_t most_calls = 0;
	int32_t count = 0;

	for (uint32_t id = 0; id < outliner->whole.task_count; id++) {
		const struct task_summary *task = whole_read_task(&outliner->whole, id, &own);

		if (!task)
			continue;
		outliner->tasks_left++;
		count += task->events > 0;
		busiest = task->calls > most_calls ? id : busiest;
		most_calls = MAX(most_calls, task->calls);
	}
	summary_free(&own);
	outline->shows_all_tasks = count <= most;
	outliner->lines_left = outline->lines - MIN(count, most);
	return busiest;
}

void call_outline_fill(struct call_outline *outline, struct index *index, struct job *job)
{
	const struct index_progress progress = index_progress(index);
	struct outliner outliner = { .outline = outline,
				     .job = job,
				     .reader = { .index = index },
				     .has_clock = index_set(index)->clock != CLOCK_KIND_NONE,
				     .most_slices = progress.slices + SPARE_SLICES };

	if (progress.slices > SPARE_SLICES && !outline->only_start)
		event_reader_bypass_cache(&outliner.reader);
	whole_open(&outliner.whole, index);

	struct outline_branch first = { survey_tasks(&outliner), ORDINAL_NONE, 0 };

	outline->main = find_main(&outliner, false);
	if (outline->main == ORDINAL_NONE)
		outline->main = find_main(&outliner, true);

	const struct event *entry = event_at(&outliner.reader, outline->main);

	if (entry)
		first = unfold_to_main(&outliner, *entry);
	outline->task = first.task;
	outliner.parts.count = 0;
	if (first.task != TASK_NONE && outline->only_start)
		show_parts(&outliner, first, ORDINAL_NONE);
	else if (first.task != TASK_NONE)
		spend_lines(&outliner, first);
	free(outliner.branches.items);
	free(outliner.parts.items);
	whole_close(&outliner.whole);
	event_reader_free(&outliner.reader);
}

void call_outline_free(struct call_outline *outline)
{
	free(outline->open_tasks.items);
	free(outline->open_calls.items);
	free(outline->runs.items);
	free(outline->loops.items);
	*outline = (struct call_outline){ 0 };
}

#include "index/analysis/why/lines.h"

#include <inttypes.h>

#include "index/analysis/overview.h"
#include "lib/i18n.h"

#define MOST_EXCESS_LINES 3
#define MOST_LOCK_LINES 2
#define MOST_PATH_LINES 6
#define MOST_ARGUMENT_LINES 3
#define MOST_NAMES 5   /* of a chain of calls; those in the middle of a longer one are left out */
#define LEAST_SHARE 20 /* a line accounts for at least one part in this many */
#define SCRATCH_TEXTS 8

struct line_writer {
	struct why_lines *lines;
	const struct why_answer *answer;
	const struct trace_set *set;
	struct event_reader reader;
	struct stack stack;
	struct text line;
	struct text scratch[SCRATCH_TEXTS];
	size_t scratch_used;
	bool is_sum; /* the line adds up several stretches, of which it can describe only one */
};

/* This and the three below return text that lasts for one line. */
static struct text *scratch(struct line_writer *writer)
{
	struct text *text = &writer->scratch[writer->scratch_used++ % SCRATCH_TEXTS];

	text->length = 0;
	return text;
}

static const char *length_of(struct line_writer *writer, int64_t length)
{
	struct text *text = scratch(writer);

	duration_text(writer->set, length, text);
	return text_terminate(text);
}

static const char *label_of(struct line_writer *writer, uint32_t task, uint32_t comm)
{
	struct text *text = scratch(writer);

	path_task_label(writer->set, &writer->answer->whole, task, comm, text);
	return text_terminate(text);
}

/* "a > b > c", for the writer's stack from @first on. */
static const char *chain_of(struct line_writer *writer, size_t first)
{
	const struct stack *stack = &writer->stack;
	struct text *text = scratch(writer);

	for (size_t i = first; i < stack->count; i++) {
		if (i == first + 1 && stack->count - first > MOST_NAMES) {
			text_string(text, " > ...");
			i = stack->count - (MOST_NAMES - 2);
		}
		text_printf(text, "%s%s", i > first ? " > " : "",
			    catalog_name(writer->set->catalog, stack->items[i].function)->text);
	}
	return text_terminate(text);
}

static uint64_t number_of(struct line_writer *writer, uint64_t ordinal)
{
	const struct event *event = event_at(&writer->reader, ordinal);

	return event ? event_number(writer->set, event, ordinal) : ordinal;
}

static struct why_line *end_line(struct line_writer *writer, enum why_tone tone, uint64_t ordinal)
{
	static const int indents[] = { [TONE_FINDING] = 2, [TONE_DETAIL] = 4, [TONE_NOTE] = 2 };
	struct why_line *line = ARRAY_ADD(&writer->lines->rows);

	*line = (struct why_line){
		.text = xasprintf("%*s%s", indents[tone], "", text_terminate(&writer->line)),
		.tone = tone,
		.ordinal = ordinal,
		.next = { ordinal == ORDINAL_NONE ? WHY_TRACE : WHY_CALL, ordinal },
	};
	writer->line.length = 0;
	writer->is_sum = false;
	return line;
}

static void add_note(struct line_writer *writer, const char *note)
{
	text_string(&writer->line, note);
	end_line(writer, TONE_NOTE, ORDINAL_NONE);
}

/* Adds ", in a > b": what @task was doing for most of that time. Returns b's entry, if any. */
static uint64_t add_activity(struct line_writer *writer, struct task_stretch stretch,
			     size_t most_skipped)
{
	const struct stack *stack = &writer->stack;

	find_prevailing_calls(&writer->reader, stretch.task, stretch.start, stretch.end,
			      &writer->stack);
	if (!stack->count)
		return ORDINAL_NONE;
	text_printf(&writer->line, writer->is_sum ? _(", the longest stretch in %s") : _(", in %s"),
		    chain_of(writer, MIN(most_skipped, stack->count - 1)));
	return stack->items[stack->count - 1].entry;
}

static void add_call_headline(struct line_writer *writer)
{
	const struct why_answer *answer = writer->answer;
	const struct timed_call *call = &answer->call;
	const bool is_other = answer->has_typical && answer->typical.entry != call->entry;

	text_printf(&writer->line, call->is_cut ? _("%s took %s or more") : _("%s took %s"),
		    catalog_name(writer->set->catalog, call->function)->text,
		    length_of(writer, call->duration));
	if (is_other)
		text_printf(&writer->line, _("; a typical one takes %s"),
			    length_of(writer, answer->typical.duration));
	else if (answer->has_typical)
		text_string(&writer->line, answer->calls > 1 ? _("; that is typical")
							     : _("; it is the only call"));
	end_line(writer, TONE_HEADLINE, call->entry);
}

/* Without a slower call than the typical one to explain, the lines say where its own time went. */
static void add_excess(struct line_writer *writer)
{
	const struct why_answer *answer = writer->answer;
	const struct excess_node *nodes = answer->excess.nodes.items;
	const bool compares =
		answer->has_typical && answer->call.duration > answer->typical.duration;
	const int64_t whole = answer->call.duration - (compares ? answer->typical.duration : 0);
	uint32_t shown[MOST_EXCESS_LINES];

	for (size_t count = 0; count < MOST_EXCESS_LINES; count++) {
		int64_t most = 0;

		for (uint32_t i = 0; i < answer->excess.nodes.count; i++) {
			const int64_t time =
				compares ? excess_of(&nodes[i]) : nodes[i].self[SIDE_OWN];
			bool is_new = time > most;

			for (size_t j = 0; is_new && j < count; j++)
				is_new = shown[j] != i;
			if (is_new) {
				most = time;
				shown[count] = i;
			}
		}
		if (!most || (count && most < whole / LEAST_SHARE))
			return;

		const struct excess_node *node = &nodes[shown[count]];

		excess_path(&answer->excess, node->wait_state ? node->parent : shown[count],
			    &writer->stack);
		text_printf(&writer->line, compares ? _("%s more in %s") : _("%s in %s"),
			    length_of(writer, most), chain_of(writer, writer->stack.count > 1));
		if (node->wait_state)
			text_string(&writer->line, node->wait_state == STATE_RUNNABLE
							   ? _(", waiting for a CPU")
							   : _(", asleep"));
		else if (compares && !node->calls[SIDE_TYPICAL])
			text_string(&writer->line, _(", which a typical one does not call"));
		else if (compares && node->calls[SIDE_OWN] != node->calls[SIDE_TYPICAL])
			text_printf(&writer->line, _(" (calls: %" PRIu64 " against %" PRIu64 ")"),
				    node->calls[SIDE_OWN], node->calls[SIDE_TYPICAL]);
		else if (!shown[count])
			text_string(&writer->line, _(" itself"));
		end_line(writer, TONE_FINDING,
			 node->wait_state ? nodes[node->parent].longest_at : node->longest_at);
	}
}

static void add_holder(struct line_writer *writer, const struct lock_wait *wait, enum why_tone tone)
{
	text_printf(&writer->line,
		    tone == TONE_DETAIL ? _("that lock was held by %s")
					: _("the lock was held by %s"),
		    label_of(writer, wait->holder, wait->holder_comm));

	const uint64_t entry = add_activity(
		writer, (struct task_stretch){ wait->holder, wait->call.start, wait->released },
		wait->taken_depth - (wait->taken_depth > 0));

	end_line(writer, tone, entry == ORDINAL_NONE ? wait->taken_at : entry);
}

/* Returns the time for which the holders that it names were waited for. */
static int64_t add_locks(struct line_writer *writer)
{
	const struct why_answer *answer = writer->answer;
	int64_t explained = 0;

	for (size_t i = 0; i < MIN(answer->locks.waits.count, MOST_LOCK_LINES); i++) {
		const struct lock_wait *wait = &answer->locks.waits.items[i];

		if (wait->call.duration < answer->call.duration / LEAST_SHARE)
			break;
		if (wait->holder == TASK_NONE) {
			text_string(&writer->line,
				    wait->has_address
					    ? _("the trace does not show who held the lock")
					    : _("to see who held the lock, record the arguments of "
						"the pthread calls"));
			end_line(writer, TONE_NOTE, wait->call.entry);
			continue;
		}
		if (i)
			text_printf(&writer->line, _("in another wait, of %s, "),
				    length_of(writer, wait->call.duration));
		add_holder(writer, wait, TONE_FINDING);
		explained += wait->call.duration;
		for (size_t j = 0; !i && j < answer->further_locks.count; j++) {
			if (answer->further_locks.items[j].waits.count)
				add_holder(writer, answer->further_locks.items[j].waits.items,
					   TONE_DETAIL);
		}
	}
	return explained;
}

static void add_split(struct line_writer *writer, uint64_t ordinal)
{
	static const char *const formats[PATH_STATE_COUNT] = { N_("%s running"),
							       N_("%s waiting for a CPU"),
							       N_("%s asleep"), N_("%s unknown") };

	for (enum path_state state = 0; state < PATH_STATE_COUNT; state++) {
		if (!writer->answer->split[state])
			continue;
		text_string(&writer->line, writer->line.length ? ", " : "");
		text_printf(&writer->line, _(formats[state]),
			    length_of(writer, writer->answer->split[state]));
	}
	if (writer->line.length)
		end_line(writer, TONE_FINDING, ordinal)->next.kind = WHY_TRACE;
}

/* Adds who had the CPU, and returns where. */
static uint64_t add_competitor(struct line_writer *writer, const struct path_share *share)
{
	const struct path_segment *segment = &share->longest;
	const uint32_t task = share->holder.task;

	text_string(&writer->line, _(" waited for a CPU"));
	if (segment->cpu == CPU_NONE)
		return ORDINAL_NONE;
	if (task == TASK_NONE) {
		text_string(&writer->line, _(" that no traced task had"));
		return ORDINAL_NONE;
	}
	if (catalog_task(writer->set->catalog, task)->key.kind == TASK_IDLE) {
		text_string(&writer->line, _(" that was idle"));
		return ORDINAL_NONE;
	}
	text_printf(&writer->line, _(" that %s had"), label_of(writer, task, share->holder.comm));

	const int64_t start = CLAMP(time_at(writer->answer->index, share->holder.ordinal),
				    segment->start, segment->end);
	const uint64_t entry =
		add_activity(writer, (struct task_stretch){ task, start, segment->end }, 0);

	return entry == ORDINAL_NONE ? share->holder.ordinal : entry;
}

static void add_share(struct line_writer *writer, const struct path_share *share)
{
	const struct path_segment *segment = &share->longest;
	const struct task_stretch stretch = { segment->task, segment->start, segment->end };
	uint64_t ordinal = ORDINAL_NONE;

	writer->is_sum = share->most < share->total - share->total / 10;
	text_printf(&writer->line, _("for %s %s"), length_of(writer, share->total),
		    label_of(writer, segment->task, segment->comm));
	if (segment->state == PATH_RUNNABLE) {
		ordinal = add_competitor(writer, share);
	} else if (segment->state == PATH_UNKNOWN) {
		text_string(&writer->line, _(" was in an unknown state: events are missing"));
	} else {
		text_string(&writer->line,
			    segment->state == PATH_RUNNING ? _(" ran") : _(" slept"));
		ordinal = add_activity(writer, stretch, 0);
	}
	if (segment->waker) {
		text_printf(&writer->line, _(", until %s woke it"), segment->waker);
		ordinal = segment->wake_up;
	}
	if (segment->woke != TASK_NONE)
		text_printf(&writer->line, _("; later it woke %s"),
			    label_of(writer, segment->woke, segment->woke_comm));
	if (ordinal == ORDINAL_NONE)
		ordinal = find_in_task(&writer->reader, segment->task, UINT32_MAX,
				       find_time(&writer->reader, segment->start), ORDINAL_NONE,
				       false);
	if (ordinal == ORDINAL_NONE)
		ordinal = find_time(&writer->reader, segment->start);

	struct why_line *line = end_line(writer, TONE_DETAIL, ordinal);

	if (segment->waker || !writer->stack.count)
		line->next = (struct why_question){ WHY_STRETCH, .stretch = stretch };
}

static int compare_totals(const void *a, const void *b)
{
	const struct path_share *left = a, *right = b;

	return left->total != right->total ? COMPARE(right->total, left->total)
					   : COMPARE(left->longest.start, right->longest.start);
}

static int compare_starts(const void *a, const void *b)
{
	const struct path_share *left = a, *right = b;

	return left->longest.start != right->longest.start
		       ? COMPARE(left->longest.start, right->longest.start)
		       : COMPARE(left->holder.ordinal, right->holder.ordinal);
}

/* Adds the largest shares that say more than the split. Returns the sleep that none explains. */
static int64_t add_path(struct line_writer *writer)
{
	const struct why_answer *answer = writer->answer;
	const int64_t least = (answer->stretch.end - answer->stretch.start) / LEAST_SHARE;
	ARRAY(struct path_share) shown = { 0 };
	int64_t unexplained = 0;

	for (size_t i = 0; i < answer->shares.count; i++) {
		const struct path_share *share = &answer->shares.items[i];
		const struct path_segment *segment = &share->longest;
		const bool lacks_waker = segment->state == PATH_ASLEEP && !segment->waker;

		unexplained += lacks_waker ? share->total : 0;
		if (share->total > least &&
		    (answer->kind == WHY_STRETCH || segment->woke != TASK_NONE ||
		     (segment->state != PATH_RUNNING && !lacks_waker)))
			*ARRAY_ADD(&shown) = *share;
	}
	sort_items(shown.items, shown.count, sizeof(*shown.items), compare_totals);
	shown.count = MIN(shown.count, MOST_PATH_LINES);
	sort_items(shown.items, shown.count, sizeof(*shown.items), compare_starts);
	for (size_t i = 0; i < shown.count; i++) {
		writer->stack.count = 0;
		add_share(writer, &shown.items[i]);
	}
	free(shown.items);
	return unexplained;
}

/* @explained is the time asleep that the lines above account for. */
static void add_time(struct line_writer *writer, uint64_t ordinal, int64_t explained)
{
	const struct why_answer *answer = writer->answer;

	if (catalog_task(writer->set->catalog, answer->stretch.task)->key.kind == TASK_IDLE) {
		add_note(writer, _("the CPU was idle otherwise, so no task's time is split"));
		return;
	}
	if (!answer->has_states) {
		add_note(writer, _("to tell running from waiting, record the scheduler's switches "
				   "(sched_switch)"));
		return;
	}
	add_split(writer, ordinal);
	if (add_path(writer) - explained > (answer->stretch.end - answer->stretch.start) / 4)
		add_note(writer, _("to see what ended the sleep, record the kernel's wake-ups "
				   "(sched_waking)"));
}

static void add_comparison(struct line_writer *writer)
{
	const struct why_answer *answer = writer->answer;
	const bool is_other = answer->has_typical && answer->typical.entry != answer->call.entry;

	text_printf(&writer->line, _("it is #%" PRIu64 " in %s"),
		    number_of(writer, answer->call.entry),
		    label_of(writer, answer->call.task, answer->comm));
	if (is_other)
		text_printf(&writer->line, _("; the typical one of %" PRIu64 " is #%" PRIu64),
			    answer->calls, number_of(writer, answer->typical.entry));
	end_line(writer, TONE_FINDING, is_other ? answer->typical.entry : answer->call.entry);
	for (size_t i = 0; i < MIN(answer->arguments.rows.count, MOST_ARGUMENT_LINES); i++) {
		const struct argument_change *change = &answer->arguments.rows.items[i];

		text_printf(&writer->line, _("%s is %s here, and %s there"), change->name,
			    change->value, change->typical);
		end_line(writer, TONE_DETAIL, answer->call.entry);
	}
	if (answer->arguments.rows.count > MOST_ARGUMENT_LINES) {
		text_printf(&writer->line, _("further arguments that differ: %zu"),
			    answer->arguments.rows.count - MOST_ARGUMENT_LINES);
		end_line(writer, TONE_DETAIL, answer->call.entry);
	}
}

static void add_call(struct line_writer *writer)
{
	add_call_headline(writer);
	add_excess(writer);

	const int64_t explained = add_locks(writer);

	add_time(writer, writer->answer->call.entry, explained);
	add_comparison(writer);
	if (writer->answer->call.is_cut)
		add_note(writer, _("its return is not in the trace"));
}

static void add_stretch(struct line_writer *writer)
{
	const struct why_answer *answer = writer->answer;
	const uint64_t ordinal = find_time(&writer->reader, answer->stretch.start);
	struct text *start = scratch(writer);

	trace_set_time(writer->set, answer->stretch.start, start);
	text_printf(&writer->line, _("%s, for %s from %s"),
		    label_of(writer, answer->stretch.task, answer->comm),
		    length_of(writer, answer->stretch.end - answer->stretch.start),
		    text_terminate(start));
	end_line(writer, TONE_HEADLINE, ordinal)->next.kind = WHY_TRACE;
	add_time(writer, ordinal, 0);
	if (answer->lacks_call)
		add_note(writer, _("no call is open here; to compare one, ask at it or record "
				   "system calls or function calls"));
}

static void add_places(struct line_writer *writer)
{
	const struct trace_places *places = &writer->answer->places;

	for (size_t i = 0; i < places->rows.count; i++) {
		const struct trace_place *place = &places->rows.items[i];
		const int64_t time = time_at(writer->answer->index, place->ordinal);

		text_printf(&writer->line, "#%" PRIu64 " %s", number_of(writer, place->ordinal),
			    place->name);
		if (place->duration >= 0)
			text_printf(&writer->line, _(" took %s"),
				    length_of(writer, place->duration));
		if (place->kind != PLACE_HEAVY_FRAME)
			text_printf(&writer->line, _(" in %s"), place->task_label);

		struct why_question *next = &end_line(writer, TONE_HEADLINE, place->ordinal)->next;

		if (place->kind == PLACE_CPU_WAIT)
			*next = (struct why_question){
				WHY_STRETCH,
				.stretch = { place->task, time - place->duration, time }
			};
		else if (place->kind != PLACE_SLOW_CALL)
			next->kind = WHY_TRACE;

		const struct why_question question = *next;

		text_string(&writer->line, place->reason);
		end_line(writer, TONE_FINDING, place->ordinal)->next = question;
	}
	if (writer->set->times_calls) {
		text_string(&writer->line, _("the trace has no clock, so neither calls nor waits "
					     "can be explained; record timestamps too, or see "
					     "report and graph for the calls' durations"));
		end_line(writer, TONE_HEADLINE, ORDINAL_NONE)->next.kind = WHY_TRACE;
	}
	if (places->rows.count || writer->set->times_calls)
		return;
	text_string(&writer->line, _("nothing stands out"));
	end_line(writer, TONE_HEADLINE, ORDINAL_NONE);
	add_note(writer, _("no call is slower than its median, no task waits for a CPU, and no "
			   "event is lost"));
	add_note(writer, _("if the trace lacks them, record calls, sched_switch and sched_waking"));
	add_note(writer, _("where the time goes, also by samples, is in report and graph"));
}

void why_lines_fill(struct why_lines *lines, const struct why_answer *answer)
{
	struct line_writer writer = { .lines = lines,
				      .answer = answer,
				      .set = index_set(answer->index),
				      .reader.index = answer->index };

	if (answer->kind == WHY_TRACE)
		add_places(&writer);
	else if (answer->kind == WHY_CALL)
		add_call(&writer);
	else
		add_stretch(&writer);
	event_reader_release(&writer.reader);
	free(writer.stack.items);
	text_free(&writer.line);
	for (size_t i = 0; i < SCRATCH_TEXTS; i++)
		text_free(&writer.scratch[i]);
}

void why_lines_free(struct why_lines *lines)
{
	for (size_t i = 0; i < lines->rows.count; i++)
		free(lines->rows.items[i].text);
	free(lines->rows.items);
	*lines = (struct why_lines){ 0 };
}

/* Reports, call graphs, neighbours and instances, against the model. */
#include "index/analysis/graph.h"
#include "index/analysis/instances.h"
#include "index/analysis/report.h"
#include "tests/unit/support/specimen.h"

#define QUESTIONS 10

/* A call as one selection sees it: clipped to the range. */
struct occurrence {
	uint64_t ordinal;
	int64_t duration, children;
	size_t parent; /* the innermost that was seen */
	uint32_t function;
	bool selected;
};

struct question {
	struct specimen *specimen;
	const struct model *model;
	struct selection selection;
	bool timed;
	bool *selected; /* by ordinal */
	ARRAY(struct occurrence)
	all; /* the model's calls, then exits with a duration but no entry */
};

static bool passes(const struct question *question, const struct event *event,
		   struct regex_scratch *scratch)
{
	const struct filter *filter = &question->selection.filter;
	struct text text = { 0 };

	if ((filter->task != TASK_NONE && event->task != filter->task) ||
	    (filter->hide_routine && event->flags & EVENT_ROUTINE))
		return false;
	if (!filter->patterns[0].regex)
		return true;
	event_text(question->model->set, event, &text);

	const bool matches =
		regex_matches(filter->patterns[0].regex, scratch, text.data, text.length);

	text_free(&text);
	return matches;
}

static size_t seen_from(const struct model *model, size_t call)
{
	while (call != CALL_NONE && model->calls.items[call].unseen)
		call = model->calls.items[call].parent;
	return call;
}

static bool is_lone_exit(const struct event *event)
{
	return event->kind == EVENT_EXIT && event->flags & EVENT_UNPAIRED && event->duration >= 0 &&
	       event->function;
}

/* The event up to which the open calls of @task count: its last, unless it then waits. */
static uint64_t last_event_of(const struct model *model, uint32_t task)
{
	const struct model_event *last = &model->events.items[model->last_events[task]];
	const size_t top = last->event.kind == EVENT_ENTER ? last->call : last->within;
	const bool waits =
		model->stays_off_cpu[task] || (top != CALL_NONE && model->calls.items[top].wait);

	return model->set->count == 1 && waits ? model->events.count - 1 : model->last_events[task];
}

static struct occurrence clip(const struct question *question, const struct model_call *call)
{
	const struct model *model = question->model;
	const struct filter *filter = &question->selection.filter;
	const uint64_t from = question->selection.from, to = question->selection.to;
	const uint64_t last = last_event_of(model, call->task);
	struct occurrence seen = { call->entry, .parent = seen_from(model, call->parent),
				   .function = call->function };

	if (call->unseen || call->entry >= to || MIN(call->end, last) < from)
		return seen;

	int64_t end = model_event(model, MIN(call->end, last))->time;

	if (call->end >= to && to < model->events.count)
		end = MIN(model_event(model, last)->time, model_event(model, to - 1)->time);
	seen.duration = call->entry >= from && call->end < to
				? call->duration
				: MAX(end - model_event(model, MAX(call->entry, from))->time, 0);
	seen.selected = call->entry >= from
				? question->selected[call->entry]
				: !filter_tests_events(filter) &&
					  (filter->task == TASK_NONE || filter->task == call->task);
	if (!call->paired || call->end >= to)
		return seen;
	seen.selected |= question->selected[call->end];
	if (call->wait &&
	    seen.duration < event_trace(model->set, model_event(model, call->end))->shortest_wait)
		return (struct occurrence){ .parent = seen.parent };
	return seen;
}

/* Credits @duration to the call around it. An unseen one passes it on, unless its exit counts. */
static void add_child(struct question *question, size_t parent, int64_t duration)
{
	const struct model *model = question->model;

	for (; parent != CALL_NONE; parent = model->calls.items[parent].parent) {
		const struct model_call *call = &model->calls.items[parent];

		if (!call->unseen || (call->paired && call->end < question->selection.to &&
				      is_lone_exit(model_event(model, call->end)))) {
			question->all.items[parent].children += duration;
			return;
		}
	}
}

static void find_occurrences(struct question *question)
{
	const struct model *model = question->model;

	ARRAY_RESERVE(&question->all, model->calls.count);
	for (size_t i = 0; i < model->calls.count; i++) {
		const struct occurrence seen = clip(question, &model->calls.items[i]);

		*ARRAY_ADD(&question->all) = seen;
		add_child(question, model->calls.items[i].parent, seen.duration);
	}
	for (uint64_t at = question->selection.from; at < question->selection.to; at++) {
		const struct model_event *record = &model->events.items[at];

		if (!is_lone_exit(&record->event))
			continue;

		const struct occurrence lone = {
			at,
			record->event.duration,
			record->call == CALL_NONE ? 0 : question->all.items[record->call].children,
			seen_from(model, record->within),
			record->event.function,
			question->selected[at],
		};

		*ARRAY_ADD(&question->all) = lone;
		add_child(question, record->within, lone.duration);
	}
}

static void ask(struct specimen *specimen, const struct selection *selection,
		void (*check)(const struct question *question))
{
	struct question question = { specimen, &specimen->model, *selection,
				     .timed = specimen->set->clock != CLOCK_KIND_NONE,
				     .selected = xcalloc(specimen->count, sizeof(bool)) };
	struct regex_scratch *scratch = regex_scratch_new();

	for (uint64_t at = selection->from; at < selection->to; at++)
		question.selected[at] = passes(&question, model_event(question.model, at), scratch);
	find_occurrences(&question);
	check(&question);
	regex_scratch_free(scratch);
	free(question.selected);
	free(question.all.items);
}

static void ask_whole(struct specimen *specimen, void (*check)(const struct question *question))
{
	ask(specimen, &(struct selection){ .to = specimen->count, .filter = FILTER_NONE }, check);
}

static void ask_many(struct specimen *specimen, void (*check)(const struct question *question))
{
	struct regex *regex;

	/* Some entries, some exits and both ends of some calls; never a task's label. */
	assert_null(regex_compile("= [0-3]|\\([1-4]", false, &regex));
	ask_whole(specimen, check);
	for (uint32_t i = 0; i < QUESTIONS; i++) {
		struct selection selection = SELECTION_ALL;

		pick_range(specimen, &selection.from, &selection.to);
		if (i % 3 == 1)
			selection.filter.task = model_event(&specimen->model, selection.from)->task;
		if (i % 4 == 2)
			selection.filter.patterns[0].regex = regex;
		selection.filter.hide_routine = i == 3;
		ask(specimen, &selection, check);
	}
	regex_free(regex);
}

static bool is_recursive(const struct question *question, const struct occurrence *call)
{
	for (size_t at = call->parent; at != CALL_NONE; at = question->all.items[at].parent) {
		if (question->all.items[at].function == call->function)
			return true;
	}
	return false;
}

static int64_t self_of(const struct occurrence *call)
{
	return MAX(call->duration - call->children, 0);
}

static void total_by_name(const struct question *question, struct name_totals *names)
{
	for (size_t i = 0; i < question->all.count; i++) {
		const struct occurrence *call = &question->all.items[i];
		struct name_totals *row = &names[call->function];

		row->events += call->selected && !question->timed;
		if (!call->selected || !question->timed)
			continue;
		row->min = row->calls++ ? MIN(row->min, call->duration) : call->duration;
		row->max = MAX(row->max, call->duration);
		row->sum += call->duration;
		row->total += is_recursive(question, call) ? 0 : call->duration;
		row->self += self_of(call);

		uint32_t bucket = 0;

		while (bucket + 1 < HISTOGRAM_BUCKETS &&
		       call->duration >= INT64_C(1) << (HISTOGRAM_FIRST_BIT + bucket))
			bucket++;
		if (!row->histogram)
			row->histogram = xcalloc(HISTOGRAM_BUCKETS, sizeof(*row->histogram));
		row->histogram[bucket]++;
	}
	for (uint64_t at = question->selection.from; at < question->selection.to; at++) {
		const struct event *event = model_event(question->model, at);

		names[event->name].events +=
			question->selected[at] &&
			(event->kind == EVENT_INSTANT || event->flags & EVENT_WHOLE_CALL);
	}
}

static void check_report(const struct question *question)
{
	const uint32_t name_count = question->model->set->catalog->name_count;
	struct name_totals *names = xcalloc(name_count, sizeof(*names));
	struct report_table view = { 0 };
	struct report report;
	size_t rows = 0;

	total_by_name(question, names);
	assert_true(report_gather(&view, question->specimen->index, &question->selection, NULL));
	report = view.report;
	for (uint32_t name = 0; name < name_count; name++)
		rows += totals_count(&names[name]) > 0;
	assert_int_equal(report.rows.count, rows);
	for (size_t i = 0; i < report.rows.count; i++) {
		const struct name_totals *row = &report.rows.items[i], *wanted = &names[row->name];

		assert_int_equal(row->calls, wanted->calls);
		assert_int_equal(row->events, wanted->events);
		assert_int_equal(row->sum, wanted->sum);
		assert_int_equal(row->total, wanted->total);
		assert_int_equal(row->self, wanted->self);
		assert_int_equal(row->calls ? row->min : 0, wanted->min);
		assert_int_equal(row->max, wanted->max);
		for (uint32_t bucket = 0; bucket < HISTOGRAM_BUCKETS; bucket++)
			assert_int_equal(totals_in_bucket(row, bucket),
					 wanted->histogram ? wanted->histogram[bucket] : 0);
	}
	report_free(&report);
	for (uint32_t name = 0; name < name_count; name++)
		free(names[name].histogram);
	free(names);
}

/* The event at @ordinal as a leaf of the call tree. */
static struct occurrence leaf_at(const struct question *question, uint64_t ordinal)
{
	const struct model_event *record = &question->model->events.items[ordinal];

	return (struct occurrence){ ordinal, .parent = seen_from(question->model, record->within),
				    .function = record->event.name,
				    .selected = question->selected[ordinal] &&
						!event_bounds_call(&record->event) };
}

struct graph_check {
	const struct question *question;
	const struct call_path *focus;
	struct graph graph;
	struct graph_node *wanted;
	uint64_t cut_off;
};

#define OFF_GRAPH UINT32_MAX

static uint32_t node_of(struct graph_check *check, const struct occurrence *call)
{
	const uint32_t parent = call->parent == CALL_NONE
					? GRAPH_ROOT
					: node_of(check, &check->question->all.items[call->parent]);

	if (parent == OFF_GRAPH)
		return OFF_GRAPH;

	const struct graph_node *above = &check->graph.nodes.items[parent];
	const uint32_t node = graph_child(&check->graph, parent, call->function);

	if (above->depth < check->focus->count &&
	    check->focus->items[above->depth] != call->function) {
		assert_int_equal(node, GRAPH_ROOT);
		return OFF_GRAPH;
	}
	/* With a focus, a call that is not selected may lead to nothing that is. */
	assert_true(node || above->truncated || (check->focus->count && !call->selected));
	check->cut_off += !node && above->truncated;
	return node ? node : OFF_GRAPH;
}

static void add_to_graph(struct graph_check *check, const struct occurrence *call)
{
	const uint32_t node = call->selected ? node_of(check, call) : OFF_GRAPH;
	const bool timed = check->question->timed;

	if (node == OFF_GRAPH)
		return;
	check->wanted[node].calls++;
	check->wanted[node].total += timed ? call->duration : 1;
	check->wanted[node].self += timed ? self_of(call) : 1;
	check->wanted[node].longest = MAX(check->wanted[node].longest, timed ? call->duration : 1);
}

static void check_subtree(const struct graph_check *check, uint32_t id)
{
	const struct graph_node *nodes = check->graph.nodes.items, *wanted = &check->wanted[id];
	int64_t below = 0, previous = INT64_MAX;

	for (uint32_t child = nodes[id].first_child; child; child = nodes[child].next_sibling) {
		assert_int_equal(nodes[child].parent, id);
		assert_int_equal(nodes[child].depth, nodes[id].depth + 1);
		assert_true(nodes[child].total <= previous);
		assert_true(nodes[child].calls || nodes[child].first_child);
		below += previous = nodes[child].total;
		check_subtree(check, child);
	}
	assert_int_equal(nodes[id].calls, wanted->calls);
	assert_int_equal(nodes[id].self, wanted->self);
	assert_int_equal(nodes[id].longest, wanted->longest);
	assert_int_equal(nodes[id].total,
			 wanted->total + (wanted->calls && check->question->timed ? 0 : below));
}

/* Returns how many calls lay below a truncated node, and replaces @focus with some node's path. */
static uint64_t check_graph_at(const struct question *question, struct call_path *focus)
{
	struct graph_check check = { .question = question, .focus = focus };

	check.graph.has_examples = true;
	assert_true(graph_gather(&check.graph, question->specimen->index, &question->selection,
				 NULL, focus, NULL));
	assert_true(check.graph.nodes.count <= GRAPH_MOST_NODES);
	check.wanted = xcalloc(check.graph.nodes.count, sizeof(*check.wanted));
	for (size_t i = 0; i < question->all.count; i++)
		add_to_graph(&check, &question->all.items[i]);
	for (uint64_t at = question->selection.from; at < question->selection.to; at++) {
		const struct occurrence leaf = leaf_at(question, at);

		if (model_event(question->model, at)->flags & EVENT_WHOLE_CALL)
			add_to_graph(&check, &leaf);
	}
	check_subtree(&check, GRAPH_ROOT);

	uint32_t node =
		(uint32_t)random_below(&question->specimen->random, check.graph.nodes.count);

	for (uint32_t i = 0; i < check.graph.nodes.count; i++)
		node = check.graph.nodes.items[i].truncated ? i : node;
	graph_path(&check.graph, node, focus);
	graph_free(&check.graph);
	free(check.wanted);
	return check.cut_off;
}

static void check_graph(const struct question *question)
{
	struct call_path focus = { 0 };

	assert_int_equal(check_graph_at(question, &focus), 0);
	assert_int_equal(check_graph_at(question, &focus), 0);
	free(focus.items);
}

static void check_pruned_graph(const struct question *question)
{
	struct call_path focus = { 0 };

	assert_true(check_graph_at(question, &focus) > 0);
	assert_int_equal(check_graph_at(question, &focus), 0);
	free(focus.items);
}

/* Mostly a name that occurs in the range. */
static uint32_t pick_name(const struct question *question)
{
	const struct selection *selection = &question->selection;
	const struct event *event = model_event(
		question->model, selection->from + random_below(&question->specimen->random,
								selection->to - selection->from));

	return event_bounds_call(event) && event->function ? event->function : event->name;
}

static void add_edge(const struct question *question, const struct occurrence *call, bool nested,
		     uint32_t function, struct neighbour *callers, struct neighbour *callees)
{
	const uint32_t caller =
		call->parent == CALL_NONE ? 0 : question->all.items[call->parent].function;
	struct neighbour *const rows[] = { call->function == function ? &callers[caller] : NULL,
					   caller == function ? &callees[call->function] : NULL };
	const int64_t duration = question->timed ? call->duration : 0;

	for (size_t i = 0; call->selected && i < COUNT_OF(rows); i++) {
		if (!rows[i])
			continue;
		rows[i]->calls++;
		rows[i]->total += nested ? 0 : duration;
		rows[i]->longest = MAX(rows[i]->longest, duration);
	}
}

static uint32_t caller_of(const struct question *question, const struct occurrence *call)
{
	return call->parent == CALL_NONE ? 0 : question->all.items[call->parent].function;
}

/* Whether it is inside a selected call from the same caller to the same function. */
static bool repeats_edge(const struct question *question, const struct occurrence *call)
{
	for (const struct occurrence *outer = call; outer->parent != CALL_NONE;) {
		outer = &question->all.items[outer->parent];
		if (outer->selected && outer->function == call->function &&
		    caller_of(question, outer) == caller_of(question, call))
			return true;
	}
	return false;
}

static void check_list(const struct neighbour_list *list, const struct neighbour *wanted,
		       uint32_t name_count)
{
	size_t rows = 0;

	for (uint32_t name = 0; name < name_count; name++)
		rows += wanted[name].calls > 0;
	assert_int_equal(list->count, rows);
	for (size_t i = 0; i < list->count; i++) {
		const struct neighbour *row = &list->items[i];

		assert_int_equal(row->calls, wanted[row->function].calls);
		assert_int_equal(row->total, wanted[row->function].total);
		assert_int_equal(row->longest, wanted[row->function].longest);
		assert_true(!i || row[-1].total >= row->total);
	}
}

static void check_neighbours(const struct question *question)
{
	const uint32_t name_count = question->model->set->catalog->name_count;
	const uint32_t function = pick_name(question);
	struct neighbour *callers = xcalloc(name_count, sizeof(*callers));
	struct neighbour *callees = xcalloc(name_count, sizeof(*callees));
	struct neighbours neighbours = { 0 };

	for (size_t i = 0; i < question->all.count; i++)
		add_edge(question, &question->all.items[i],
			 repeats_edge(question, &question->all.items[i]), function, callers,
			 callees);
	for (uint64_t at = question->selection.from; at < question->selection.to; at++) {
		const struct occurrence leaf = leaf_at(question, at);

		if (leaf.function == function ||
		    model_event(question->model, at)->flags & EVENT_WHOLE_CALL)
			add_edge(question, &leaf, false, function, callers, callees);
	}
	assert_true(neighbours_gather(&neighbours, question->specimen->index, &question->selection,
				      function, NULL));
	check_list(&neighbours.callers, callers, name_count);
	check_list(&neighbours.callees, callees, name_count);
	neighbours_free(&neighbours);
	free(callers);
	free(callees);
}

/* Whether an instance of @name begins at @ordinal, and its whole duration. */
static bool instance_at(const struct question *question, uint32_t name, uint64_t ordinal,
			int64_t *duration)
{
	const struct model *model = question->model;
	const struct model_event *record = &model->events.items[ordinal];
	const struct event *event = &record->event;

	*duration = DURATION_UNKNOWN;
	if (!event_bounds_call(event) || event->function != name)
		return event->name == name && question->selected[ordinal];
	if (event->kind == EVENT_EXIT) {
		*duration = event->duration;
		return is_lone_exit(event) && question->selected[ordinal];
	}

	const struct model_call *call = &model->calls.items[record->call];
	const int64_t last = model_event(model, last_event_of(model, call->task))->time;

	if (question->timed)
		*duration = call->end == ORDINAL_NONE ? MAX(last - event->time, 0) : call->duration;
	return question->selected[ordinal] || (call->paired && call->end < question->selection.to &&
					       question->selected[call->end]);
}

/* Rows that are all right, strictly ordered and as many as the model's are the model's. */
static void check_instances(const struct question *question)
{
	const struct selection *selection = &question->selection;
	const uint32_t name = pick_name(question);
	struct instance last = { INT64_MAX, 0 };
	uint64_t total = 0, listed = 0;
	int64_t duration;

	for (uint64_t at = selection->from; at < selection->to; at++)
		total += instance_at(question, name, at, &duration);
	do {
		struct instances page = { 0 };

		assert_true(instances_gather(&page, question->specimen->index, selection, name,
					     listed ? &last : NULL, NULL));
		assert_int_equal(page.total, total);
		assert_int_equal(page.rows.count, MIN(total - listed, INSTANCES_PER_PAGE));
		for (size_t i = 0; i < page.rows.count; i++, listed++) {
			const struct instance row = page.rows.items[i];

			assert_in_range(row.ordinal, selection->from, selection->to - 1);
			assert_true(instance_at(question, name, row.ordinal, &duration));
			assert_int_equal(row.duration, duration);
			assert_true(row.duration < last.duration ||
				    (row.duration == last.duration && row.ordinal > last.ordinal));
			last = row;
		}
		instances_free(&page);
	} while (listed < total);
}

static void check_reports(struct specimen *specimen)
{
	ask_many(specimen, check_report);
}

static void check_graphs(struct specimen *specimen)
{
	ask_many(specimen, check_graph);
}

static void check_all_neighbours(struct specimen *specimen)
{
	ask_many(specimen, check_neighbours);
}

static void check_all_instances(struct specimen *specimen)
{
	ask_many(specimen, check_instances);
}

static void ask_pruned_graph(struct specimen *specimen)
{
	ask_whole(specimen, check_pruned_graph);
}

static void test_pruned_graph(void **state)
{
	(void)state;
	with_specimen(&(struct recipe){ "bushy", 520000, 1, 1, 9, 24, .calls_only = true }, 4096,
		      ask_pruned_graph);
}

static void test_pages_of_instances(void **state)
{
	(void)state;
	with_specimen(&(struct recipe){ "one function", 20000, 2, 2, 1, 5, .calls_only = true }, 64,
		      check_all_instances);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SPECIMEN_TEST(check_reports),	     SPECIMEN_TEST(check_graphs),
		SPECIMEN_TEST(check_all_neighbours), SPECIMEN_TEST(check_all_instances),
		cmocka_unit_test(test_pruned_graph), cmocka_unit_test(test_pages_of_instances),
	};

	return cmocka_run_group_tests(tests, specimens_set_up, specimens_tear_down);
}

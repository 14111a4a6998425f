/* The stack of steps, and the filter and the matches of the one in force. */
#include "ui/model/selection_private.h"

#define FIELD_NAME_SLICES 48

struct ui_selection *selection_new(struct document *doc, struct jobs *jobs)
{
	struct ui_selection *selection = xmalloc(sizeof(*selection));

	*selection = (struct ui_selection){ doc,
					    jobs,
					    .request.selection = SELECTION_ALL,
					    .listed = FILTER_NONE,
					    .range_version = 1,
					    .scratch = regex_scratch_new() };
	*ARRAY_ADD(&selection->steps) = STEP_EMPTY;
	return selection;
}

/* Nothing may be running on a filter while its parts are replaced. */
static void stop_using_filter(struct ui_selection *selection)
{
	jobs_drop_filter_users(selection->jobs);
	matches_free(selection->shown);
	matches_free(selection->found);
	selection->shown = selection->found = NULL;
}

void selection_free(struct ui_selection *selection)
{
	stop_using_filter(selection);
	filter_free(&selection->request.selection.filter);
	for (size_t i = 0; i < selection->steps.count; i++)
		step_free(&selection->steps.items[i]);
	free(selection->steps.items);
	regex_free(selection->search);
	regex_scratch_free(selection->scratch);
	where_check_free(selection->where_check);
	field_names_free(&selection->field_names);
	for (size_t i = 0; i < LINE_COUNT; i++)
		free(selection->lines[i]);
	free(selection);
}

const struct selection_step *selection_step(const struct ui_selection *selection)
{
	return &selection->steps.items[selection->steps.count - 1];
}

const struct request *selection_request(const struct ui_selection *selection)
{
	return &selection->request;
}

size_t selection_steps(const struct ui_selection *selection)
{
	return selection->steps.count - 1;
}

static bool is_counted(const struct ui_selection *selection)
{
	return selection->listed.bounded ||
	       (step_options(selection_step(selection)) & ~(RANGE_OPTIONS | TAKES(NO_QUERIES)));
}

static struct filter listed_filter(const struct ui_selection *selection)
{
	const struct request *request = &selection->request;
	struct filter filter = request->selection.filter;

	filter.bounded = (request->has_from || request->has_to) && !selection->range_is_pending &&
			 !step_value(selection_step(selection), OPTION_SHADE_RANGE);
	filter.from = filter.bounded ? request->selection.from : 0;
	filter.to = filter.bounded ? request->selection.to : 0;
	return filter;
}

static void start_using_filter(struct ui_selection *selection)
{
	selection->filter_version++;
	selection->checked = false;
	selection->listed = listed_filter(selection);
	if (!filter_selects_all(&selection->listed))
		selection->shown = matches_start(selection->doc->index, &selection->listed,
						 is_counted(selection), selection->cursor,
						 selection->inherited);
}

static char *grep_line_of(const struct selection_step *step)
{
	const char *pattern = step_value(step, OPTION_GREP);

	if (!pattern)
		return NULL;

	/* A pattern of its own that starts with '!' must not be taken for an inverted one. */
	const char *prefix = step_value(step, OPTION_IGNORE_CASE) && regex_has_capitals(pattern)
				     ? "(?i)"
			     : *pattern == '!' ? "\\"
					       : "";

	return xasprintf("%s%s%s", step_value(step, OPTION_INVERT) ? "!" : "", prefix, pattern);
}

static void find_range(struct ui_selection *selection)
{
	struct request found = selection->request;

	found.selection.from = 0;
	found.selection.to = ORDINAL_NONE;
	if (!request_find_range(&found, &selection->doc->reader, selection->doc->set))
		return;
	found.selection.from = MIN(found.selection.from, found.selection.to);
	selection->request = found;
	selection->range_is_pending = false;
	selection->range_version++;
}

/* Starts the list of events anew if its bounds have changed. */
static void follow_range(struct ui_selection *selection)
{
	const struct filter wanted = listed_filter(selection), *listed = &selection->listed;

	if (wanted.bounded == listed->bounded && wanted.from == listed->from &&
	    wanted.to == listed->to)
		return;
	stop_using_filter(selection);
	start_using_filter(selection);
}

void selection_update(struct ui_selection *selection)
{
	if (!selection->range_is_pending)
		return;
	find_range(selection);
	follow_range(selection);
}

/* Puts in force the last step, which compiled to @new. What it shares with @before is kept. */
static void take_effect(struct ui_selection *selection, const struct selection_step *before,
			struct request new)
{
	const struct selection_step *step = selection_step(selection);
	const struct selection old = selection->request.selection;
	const char *where = step_value(step, OPTION_WHERE);
	const bool keeps_filter = steps_agree(before, step, ~RANGE_OPTIONS);

	if (keeps_filter) {
		filter_free(&new.selection.filter);
		new.selection.filter = old.filter;
	} else {
		stop_using_filter(selection);
		filter_free(&selection->request.selection.filter);
	}
	selection->request = new;
	if (!where_check_is_of(selection->where_check, where)) {
		where_check_free(selection->where_check);
		selection->where_check = where_check_start(selection->doc->index, where);
	}
	set_typed_line(selection, LINE_GREP, grep_line_of(step));
	set_typed_line(selection, LINE_WHERE, where ? xstrdup(where) : NULL);
	selection->request.selection.to = 0;
	selection->range_is_pending = true;
	selection->range_version++;
	find_range(selection);
	if (keeps_filter)
		follow_range(selection);
	else
		start_using_filter(selection);
}

/* In the browser a pattern with no capital letter ignores case, wherever it was typed. */
static struct selection_step settle_pattern(struct selection_step step)
{
	const char *pattern = step_value(&step, OPTION_GREP);
	struct selection_step settled = step_copy(&step, pattern ? 0 : GREP_OPTIONS);

	if (pattern && !regex_has_capitals(pattern))
		step_add(&settled, OPTION_IGNORE_CASE, "");
	step_free(&step);
	return settled;
}

struct error *selection_push(struct ui_selection *selection, struct selection_step step)
{
	struct request request;

	step = settle_pattern(step);

	const bool changes = !steps_agree(selection_step(selection), &step, UINT64_MAX);
	struct error *error = changes ? step_compile(&step, selection->doc->set, &request) : NULL;

	if (error || !changes) {
		step_free(&step);
		return error;
	}
	*ARRAY_ADD(&selection->steps) = step;
	take_effect(selection, selection_step(selection) - 1, request);
	return NULL;
}

bool selection_undo(struct ui_selection *selection)
{
	struct request request;

	if (selection->marking) {
		selection->marking = false;
		return true;
	}
	if (!selection_steps(selection))
		return false;

	struct selection_step last = selection->steps.items[--selection->steps.count];

	/* A step that no longer compiles, now that more of the trace is known, is undone too. */
	for (struct error *error;
	     (error = step_compile(selection_step(selection), selection->doc->set, &request));) {
		error_free(error);
		step_free(&selection->steps.items[--selection->steps.count]);
	}
	take_effect(selection, &last, request);
	step_free(&last);
	return true;
}

struct error *selection_carry_over(struct ui_selection *selection, const struct ui_selection *old)
{
	struct selection_step step = STEP_EMPTY;

	for (size_t i = 1; i < old->steps.count; i++) {
		step = step_copy(&old->steps.items[i], 0);
		step.task = document_same_task(selection->doc, old->doc, step.task);
		*ARRAY_ADD(&selection->steps) = step;
	}
	selection->marking = old->marking;
	selection->anchor = old->anchor;
	error_free(selection_set_search(selection, old->search ? old->lines[LINE_SEARCH] : ""));

	struct request request;
	struct error *error = step_compile(&step, selection->doc->set, &request);

	selection->inherited = old->shown;
	if (!error)
		take_effect(selection, &selection->steps.items[0], request);
	selection->inherited = NULL;
	while (error && selection_steps(selection))
		step_free(&selection->steps.items[--selection->steps.count]);
	return error;
}

void selection_follow(struct ui_selection *selection, uint64_t ordinal)
{
	selection->cursor = ordinal;
}

uint64_t selection_version(const struct ui_selection *selection, bool with_range)
{
	return selection->filter_version + (with_range ? selection->range_version : 0);
}

const char *selection_line(const struct ui_selection *selection, enum typed_line which)
{
	return selection->lines[which];
}

const struct filter *selection_filter(const struct ui_selection *selection)
{
	return &selection->listed;
}

struct selection selection_get(const struct ui_selection *selection)
{
	return selection->request.selection;
}

struct error *selection_copy(const struct ui_selection *selection, struct request *copy)
{
	return step_compile(selection_step(selection), selection->doc->set, copy);
}

struct matches *selection_shown(const struct ui_selection *selection)
{
	return selection->shown;
}

struct matches *selection_counted(const struct ui_selection *selection)
{
	return is_counted(selection) ? selection->shown : NULL;
}

enum found selection_find_shown(struct ui_selection *selection, uint64_t from, bool backward,
				uint64_t *ordinal)
{
	const struct document *doc = selection->doc;

	if (selection->shown)
		return matches_find(selection->shown, TASK_NONE, backward ? 0 : from,
				    backward ? from : ORDINAL_NONE, backward, doc->turn.deadline,
				    ordinal);
	*ordinal = backward ? MIN(from, doc->progress.events) - 1 : from;
	if (*ordinal < doc->progress.events)
		return FOUND;
	return backward || doc->progress.complete ? FOUND_NONE : FOUND_PENDING;
}

bool selection_shows(struct ui_selection *selection, uint64_t ordinal)
{
	struct event_reader *reader = &selection->doc->reader;

	if (!selection->shown || !event_at(reader, ordinal))
		return true;

	const uint8_t *selected = matches_in_slice(selection->shown, reader->slice_number);

	return !selected || selected[ordinal - reader->slice->first];
}

struct error *selection_check(struct ui_selection *selection)
{
	struct error *error = where_check_message(selection->where_check);

	if (error)
		return error;
	if (!selection->shown || selection->checked || !matches_status(selection->shown).complete)
		return NULL;
	selection->checked = true;
	error = filter_failure(&selection->request.selection.filter);
	return error ? error
		     : cuts_check_names(selection_filter(selection)->cuts,
					selection->doc->set->catalog);
}

const struct field_names *selection_field_names(struct ui_selection *selection)
{
	if (selection->field_name_slices != selection->doc->progress.slices)
		field_names_gather(&selection->field_names, selection->doc->index,
				   FIELD_NAME_SLICES);
	selection->field_name_slices = selection->doc->progress.slices;
	return &selection->field_names;
}

struct matches *selection_marked(struct ui_selection *selection)
{
	if (!selection->search || !selection->doc->progress.complete)
		return filter_tests_content(&selection->request.selection.filter)
			       ? selection_counted(selection)
			       : NULL;
	matches_count_all(selection_search_matches(selection));
	return selection->found;
}

#include "ui/model/selection.h"

#include <inttypes.h>

#include "lib/quantity.h"
#include "ui/model/where_check.h"
#include "ui/term/keys.h"

#define FIELD_NAME_SLICES 48

struct ui_selection {
	struct document *doc;
	struct jobs *jobs;
	ARRAY(struct selection_step) steps; /* the first selects everything */
	struct request request;		    /* the last, compiled */
	bool range_is_pending;
	struct filter listed; /* the parts of the request's, and the bounds of a range that hides
				 the rest */
	char *lines[LINE_COUNT];
	uint64_t filter_version, range_version, search_version;
	bool marking;
	uint64_t anchor, cursor; /* the ends of a range that is being marked */

	struct regex *search;
	struct regex_scratch *scratch;
	struct matches *shown;
	struct matches *found; /* made on first use */
	bool checked;
	struct where_check *where_check; /* of the expression in force, or NULL */
	struct field_names field_names;
	uint64_t field_name_slices;
};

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
						 is_counted(selection), selection->cursor);
}

static void set_typed_line(struct ui_selection *selection, enum typed_line which, char *line)
{
	free(selection->lines[which]);
	selection->lines[which] = line;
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

static const char *unless_blank(enum option_id id, const char *value)
{
	return id == OPTION_WHERE && !*skip_spaces(value) ? "" : value;
}

/* Refuses an expression that is soon known to have no meaning. Else its check goes on. */
static struct error *check_where(struct ui_selection *selection, const char *where)
{
	struct where_check *check = where_check_start(selection->doc->index, where);
	struct error *error = where_check_refusal(check);

	if (error || !check) {
		where_check_free(check);
		return error;
	}
	where_check_free(selection->where_check);
	selection->where_check = check;
	return NULL;
}

/* Compiles the new values on their own, so that an error points into what was typed. */
static struct error *check_values(const struct ui_selection *selection,
				  const struct options *options)
{
	struct options filled = *options;
	struct request request;

	filled.given.items = xcalloc(options->given.count + 1, sizeof(*filled.given.items));
	filled.given.count = 0;
	for (size_t i = 0; i < options->given.count; i++) {
		const struct option_value *value = &options->given.items[i];

		if (option_rows[value->id].argument && !*value->text)
			filled.values[value->id] = NULL;
		else
			filled.given.items[filled.given.count++] = *value;
	}

	struct error *error = request_compile(&filled, selection->doc->set, &request);

	filter_free(&request.selection.filter);
	free(filled.given.items);
	return error;
}

struct error *selection_apply(struct ui_selection *selection, const struct options *options)
{
	struct error *error = check_values(selection, options);

	if (!error && options->values[OPTION_WHERE])
		error = option_error(options, OPTION_WHERE,
				     check_where(selection, options->values[OPTION_WHERE]));
	if (error)
		return error;

	const bool has_range = options->values[OPTION_FROM] || options->values[OPTION_TO];
	struct selection_step step = step_copy(selection_step(selection),
					       (options->values[OPTION_GREP] ? GREP_OPTIONS : 0) |
						       (has_range ? TAKES(SHADE_RANGE) : 0));

	for (size_t i = 0; i < options->given.count; i++) {
		const struct option_value *value = &options->given.items[i];

		if ((TAKES_SELECTION | TAKES(SHADE_RANGE)) >> value->id & 1)
			step_add(&step, value->id, unless_blank(value->id, value->text));
	}
	return selection_push(selection, step);
}

struct error *selection_add(struct ui_selection *selection, enum option_id id, const char *value)
{
	struct error *error = id == OPTION_WHERE ? check_where(selection, value) : NULL;

	if (error)
		return error;

	struct selection_step step = step_copy(selection_step(selection), 0);

	step_add(&step, id, unless_blank(id, value));
	return selection_push(selection, step);
}

static struct error *set_search(struct ui_selection *selection, const char *line)
{
	struct regex *regex = NULL;
	struct error *error = *line ? regex_compile(line, !regex_has_capitals(line), &regex) : NULL;

	if (error)
		return error;
	set_typed_line(selection, LINE_SEARCH, regex ? xstrdup(line) : NULL);
	matches_free(selection->found);
	selection->found = NULL;
	regex_free(selection->search);
	selection->search = regex;
	selection->search_version++;
	return NULL;
}

static struct error *set_pattern(struct ui_selection *selection, const char *line)
{
	struct selection_step step = step_copy(selection_step(selection), GREP_OPTIONS);
	const bool invert = *line == '!';

	step_add(&step, OPTION_GREP, line + invert);
	if (invert)
		step_add(&step, OPTION_INVERT, "");

	struct error *error = selection_push(selection, step);

	if (error)
		error->column += invert;
	return error;
}

struct error *selection_set_line(struct ui_selection *selection, enum typed_line which,
				 const char *line)
{
	if (which == LINE_WHERE)
		return selection_add(selection, OPTION_WHERE, line);
	return which == LINE_GREP ? set_pattern(selection, line) : set_search(selection, line);
}

void selection_set_task(struct ui_selection *selection, uint32_t task)
{
	struct selection_step step = step_copy(selection_step(selection), 0);

	step.task = task;
	error_free(selection_push(selection, step));
}

void selection_hide_routine(struct ui_selection *selection, bool hide)
{
	struct selection_step step = step_copy(selection_step(selection), TAKES(NO_QUERIES));

	if (hide)
		step_add(&step, OPTION_NO_QUERIES, "");
	error_free(selection_push(selection, step));
}

static void add_range_end(struct ui_selection *selection, struct selection_step *step,
			  enum option_id id, uint64_t ordinal)
{
	const struct event *event = event_at(&selection->doc->reader, ordinal);
	char *position = xasprintf(
		"#%" PRIu64, event ? event_number(selection->doc->set, event, ordinal) : ordinal);

	step_add(step, id, position);
	free(position);
}

void selection_set_range(struct ui_selection *selection, enum range_state state, uint64_t ordinal)
{
	const bool was_marking = selection->marking;

	selection->marking = state == RANGE_MARKING;
	if (selection->marking)
		selection->anchor = ordinal;
	if (selection->marking || (was_marking && state == RANGE_NONE))
		return;

	struct selection_step step = step_copy(selection_step(selection), RANGE_OPTIONS);

	if (state == RANGE_SET) {
		add_range_end(selection, &step, OPTION_FROM, MIN(selection->anchor, ordinal));
		add_range_end(selection, &step, OPTION_TO, MAX(selection->anchor, ordinal));
		step_add(&step, OPTION_SHADE_RANGE, "");
	}
	error_free(selection_push(selection, step));
}

struct error *selection_carry_over(struct ui_selection *selection, const struct ui_selection *old)
{
	struct selection_step step = STEP_EMPTY;

	for (size_t i = 1; i < old->steps.count; i++) {
		step = step_copy(&old->steps.items[i], 0);
		if (step.task != TASK_NONE)
			step.task = catalog_add_task(
				selection->doc->set->catalog,
				catalog_task(old->doc->set->catalog, step.task)->key, 0);
		*ARRAY_ADD(&selection->steps) = step;
	}
	selection->marking = old->marking;
	selection->anchor = old->anchor;
	error_free(set_search(selection, old->search ? old->lines[LINE_SEARCH] : ""));

	struct request request;
	struct error *error = step_compile(&step, selection->doc->set, &request);

	if (!error)
		take_effect(selection, &selection->steps.items[0], request);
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

enum range_state selection_range_state(const struct ui_selection *selection)
{
	if (selection->marking)
		return RANGE_MARKING;
	return selection->request.has_from || selection->request.has_to ? RANGE_SET : RANGE_NONE;
}

bool selection_range(const struct ui_selection *selection, uint64_t *from, uint64_t *to)
{
	if (selection->marking) {
		*from = MIN(selection->anchor, selection->cursor);
		*to = MAX(selection->anchor, selection->cursor) + 1;
		return true;
	}
	*to = MIN(selection->request.selection.to, selection->doc->progress.events);
	*from = MIN(selection->request.selection.from, *to);
	return selection_range_state(selection) == RANGE_SET && *from < *to;
}

bool selection_range_times(const struct ui_selection *selection, int64_t *start, int64_t *end)
{
	struct selection range = selection->marking ? SELECTION_ALL : selection->request.selection;

	if (selection->marking)
		selection_range(selection, &range.from, &range.to);
	*start = *end = 0;
	return selection_range_state(selection) != RANGE_NONE &&
	       selection_times(selection->doc->index, &range, start, end);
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

bool selection_find_mark(const struct ui_selection *selection, const char *text, size_t length,
			 size_t at, size_t bounds[2])
{
	struct regex *regex = selection->search;

	if (!regex && !selection->request.selection.filter.patterns[0].invert)
		regex = selection->request.selection.filter.patterns[0].regex;
	return regex && regex_find(regex, selection->scratch, text, length, at, bounds);
}

bool selection_search_finds(void *context, const char *text)
{
	const struct ui_selection *selection = context;

	return selection->search &&
	       regex_matches(selection->search, selection->scratch, text, strlen(text));
}

static struct filter with_search(const struct ui_selection *selection)
{
	struct filter filter = selection->listed;

	filter.patterns[1].regex = selection->search;
	return filter;
}

struct matches *selection_search_matches(struct ui_selection *selection)
{
	const struct filter filter = with_search(selection);

	if (selection->search && !selection->found)
		selection->found =
			matches_start(selection->doc->index, &filter, false, selection->cursor);
	return selection->found;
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

uint64_t selection_search_version(const struct ui_selection *selection)
{
	return selection->search_version;
}

struct error *selection_search_failure(const struct ui_selection *selection)
{
	const struct filter filter = with_search(selection);
	struct error *error = filter_failure(&filter);

	if (error)
		return error;
	if (!selection->search)
		return error_new(_("there is no search yet; %s starts one"),
				 action_key(ACTION_SEARCH));
	return error_new(_("not found: %s"), selection->lines[LINE_SEARCH]);
}

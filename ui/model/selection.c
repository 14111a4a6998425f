#include "ui/model/selection.h"

#include "lib/quantity.h"
#include "ui/term/keys.h"

#define FIELD_NAME_SLICES 48

struct ui_selection {
	struct document *doc;
	struct jobs *jobs;
	struct filter filter;
	char *lines[LINE_COUNT];
	uint64_t filter_version, range_version;
	enum range_state range;
	uint64_t ends[2], cursor;

	struct regex *search;
	struct regex_scratch *scratch;
	struct matches *shown;
	struct matches *found; /* made on first use */
	bool checked;
	struct field_names field_names;
	uint64_t field_name_slices;
};

struct ui_selection *selection_new(struct document *doc, struct jobs *jobs)
{
	struct ui_selection *selection = xmalloc(sizeof(*selection));

	*selection = (struct ui_selection){ doc, jobs, FILTER_NONE, .range_version = 1,
					    .scratch = regex_scratch_new() };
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
	filter_free(&selection->filter);
	regex_free(selection->search);
	regex_scratch_free(selection->scratch);
	field_names_free(&selection->field_names);
	for (size_t i = 0; i < LINE_COUNT; i++)
		free(selection->lines[i]);
	free(selection);
}

static bool is_counted(const struct ui_selection *selection)
{
	return selection->lines[LINE_GREP] || selection->lines[LINE_WHERE];
}

static void start_using_filter(struct ui_selection *selection)
{
	selection->filter_version++;
	selection->checked = false;
	if (!filter_selects_all(&selection->filter))
		selection->shown = matches_start(selection->doc->index, &selection->filter,
						 is_counted(selection), selection->cursor);
}

/*
 * Sets the part of @filter that @line is for, which must be empty. A search is the first pattern.
 */
static struct error *compile(const struct trace_set *set, enum typed_line which, const char *line,
			     struct filter *filter)
{
	if (which == LINE_WHERE)
		return *skip_spaces(line) ? expression_parse(line, set, &filter->where) : NULL;

	const bool invert = filter->patterns[0].invert = which == LINE_GREP && *line == '!';
	struct error *error = line[invert] ? regex_compile(line + invert, !regex_has_capitals(line),
							   &filter->patterns[0].regex)
					   : NULL;

	if (error)
		error->column += invert;
	return error;
}

struct error *selection_set_line(struct ui_selection *selection, enum typed_line which,
				 const char *line)
{
	struct filter *filter = &selection->filter, new = FILTER_NONE;
	struct error *error = compile(selection->doc->set, which, line, &new);

	if (error)
		return error;

	char *kept = new.where || new.patterns[0].regex ? xstrdup(line) : NULL;

	free(selection->lines[which]);
	selection->lines[which] = kept;
	if (which == LINE_SEARCH) {
		matches_free(selection->found);
		selection->found = NULL;
		regex_free(selection->search);
		selection->search = new.patterns[0].regex;
		return NULL;
	}
	stop_using_filter(selection);
	if (which == LINE_GREP) {
		regex_free(filter->patterns[0].regex);
		filter->patterns[0] = new.patterns[0];
	} else {
		expression_free(filter->where);
		filter->where = new.where;
	}
	start_using_filter(selection);
	return NULL;
}

void selection_set_task(struct ui_selection *selection, uint32_t task)
{
	stop_using_filter(selection);
	selection->filter.task = task;
	start_using_filter(selection);
}

void selection_hide_routine(struct ui_selection *selection, bool hide)
{
	stop_using_filter(selection);
	selection->filter.hide_routine = hide;
	start_using_filter(selection);
}

void selection_set_range(struct ui_selection *selection, enum range_state state, uint64_t ordinal)
{
	selection->range_version += state == RANGE_SET || selection->range == RANGE_SET;
	selection->range = state;
	selection->ends[state == RANGE_SET] = ordinal;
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
	return &selection->filter;
}

struct selection selection_get(const struct ui_selection *selection)
{
	struct selection result = { .to = ORDINAL_NONE, .filter = selection->filter };

	if (selection->range == RANGE_SET)
		selection_range(selection, &result.from, &result.to);
	return result;
}

struct selection selection_copy(const struct ui_selection *selection)
{
	struct selection copy = selection_get(selection);

	for (enum typed_line which = LINE_GREP; which <= LINE_WHERE; which++) {
		if (selection->lines[which])
			error_free(compile(selection->doc->set, which, selection->lines[which],
					   &copy.filter));
	}
	return copy;
}

enum range_state selection_range_state(const struct ui_selection *selection)
{
	return selection->range;
}

bool selection_range(const struct ui_selection *selection, uint64_t *from, uint64_t *to)
{
	const uint64_t end =
		selection->range == RANGE_MARKING ? selection->cursor : selection->ends[1];

	*from = MIN(selection->ends[0], end);
	*to = MAX(selection->ends[0], end) + 1;
	return selection->range != RANGE_NONE;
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
	struct error *error = NULL;

	if (!selection->shown || selection->checked || !matches_status(selection->shown).complete)
		return NULL;
	selection->checked = true;
	if (selection->filter.where && !matches_status(selection->shown).count)
		error = field_names_check(selection_field_names(selection),
					  selection->filter.where);
	return error ? error : filter_failure(&selection->filter);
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

	if (!regex && !selection->filter.patterns[0].invert)
		regex = selection->filter.patterns[0].regex;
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
	struct filter filter = selection->filter;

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

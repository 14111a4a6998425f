/* The search among the shown events, and what it marks in a row. */
#include "ui/model/selection_private.h"
#include "ui/term/keys.h"

struct error *selection_set_search(struct ui_selection *selection, const char *line)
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
		selection->found = matches_start(selection->doc->index, &filter, false,
						 selection->cursor, NULL);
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

#include "ui/model/selection.h"

#include "lib/i18n.h"
#include "ui/model/cursor.h"

#define VOCABULARY_SLICES 48

/* Nothing may be running on a filter while its parts are replaced. */
static void stop_using_filter(struct browser *browser)
{
	jobs_cancel(&browser->jobs, true);
	matches_free(browser->filters.shown);
	matches_free(browser->filters.found);
	browser->filters.shown = browser->filters.found = NULL;
}

static bool is_counted(const struct filters *filters)
{
	return filters->grep || filters->where;
}

static void start_using_filter(struct browser *browser)
{
	struct filters *filters = &browser->filters;

	browser->selection_version++;
	filters->checked = false;
	if (filter_selects_all(&filters->filter))
		return;
	filters->shown =
		matches_start(browser->index, &filters->filter, is_counted(filters), browser->at);
	if (browser->previewing)
		browser->errand = (struct errand){ .kind = ERRAND_LANDING };
	else if (browser->errand.kind != ERRAND_POSITION)
		land_on_shown_event(browser, browser->at, false);
}

static void keep_line(char **kept, const char *line)
{
	char *copy = *line ? xstrdup(line) : NULL;

	free(*kept);
	*kept = copy;
}

static struct error *compile(const char *pattern, struct regex **regex)
{
	*regex = NULL;
	return *pattern ? regex_compile(pattern, !regex_has_capitals(pattern), regex) : NULL;
}

struct error *filters_set_grep(struct browser *browser, const char *line)
{
	struct filter *filter = &browser->filters.filter;
	const bool invert = *line == '!';
	struct regex *regex;
	struct error *error = compile(line + invert, &regex);

	if (error) {
		error->column += invert;
		return error;
	}
	stop_using_filter(browser);
	regex_free(filter->patterns[0].regex);
	filter->patterns[0].regex = regex;
	filter->patterns[0].invert = invert;
	keep_line(&browser->filters.grep, regex ? line : "");
	start_using_filter(browser);
	return NULL;
}

struct error *filters_set_where(struct browser *browser, const char *line)
{
	struct expression *where = NULL;
	struct error *error =
		*skip_spaces(line) ? expression_parse(line, browser->set, &where) : NULL;

	if (error)
		return error;
	stop_using_filter(browser);
	expression_free(browser->filters.filter.where);
	browser->filters.filter.where = where;
	keep_line(&browser->filters.where, where ? line : "");
	start_using_filter(browser);
	return NULL;
}

struct error *filters_set_search(struct browser *browser, const char *line)
{
	struct filters *filters = &browser->filters;
	struct regex *regex;
	struct error *error = compile(line, &regex);

	if (error)
		return error;
	matches_free(filters->found);
	filters->found = NULL;
	regex_free(filters->search_regex);
	filters->search_regex = regex;
	keep_line(&filters->search, line);
	return NULL;
}

void filters_set_task(struct browser *browser, uint32_t task)
{
	stop_using_filter(browser);
	browser->filters.filter.task = task;
	start_using_filter(browser);
}

void filters_hide_routine(struct browser *browser, bool hide)
{
	stop_using_filter(browser);
	browser->filters.filter.hide_routine = hide;
	start_using_filter(browser);
}

void filters_quote(const char *text, size_t length, struct text *out)
{
	text_char(out, '"');
	for (size_t i = 0; i < length && text[i]; i++) {
		if (strchr("\"\\\n\t", text[i]))
			text_char(out, '\\');
		text_char(out, (char)(text[i] == '\n' ? 'n' : text[i] == '\t' ? 't' : text[i]));
	}
	text_char(out, '"');
}

void filters_show_name(struct browser *browser, uint32_t id)
{
	const struct name *name = catalog_name(browser->set->catalog, id);
	const struct event *event = browser_event(browser);
	struct text line = { 0 };

	text_string(&line, event && event->name != id ? "function == " : "name == ");
	filters_quote(name->text, name->length, &line);
	browser_complain(browser, filters_set_where(browser, text_terminate(&line)));
	text_free(&line);
}

const struct vocabulary *filters_vocabulary(struct browser *browser)
{
	struct filters *filters = &browser->filters;

	if (filters->vocabulary_slices != browser->progress.slices)
		vocabulary_gather(&filters->vocabulary, browser->index, VOCABULARY_SLICES);
	filters->vocabulary_slices = browser->progress.slices;
	return &filters->vocabulary;
}

struct matches *filters_counted(const struct filters *filters)
{
	return is_counted(filters) ? filters->shown : NULL;
}

enum found filters_find_shown(struct browser *browser, uint64_t from, bool backward,
			      uint64_t *ordinal)
{
	const uint64_t events = browser->progress.events;

	if (browser->filters.shown)
		return matches_find(browser->filters.shown, TASK_NONE, backward ? 0 : from,
				    backward ? from : ORDINAL_NONE, backward, browser->deadline,
				    ordinal);
	*ordinal = backward ? MIN(from, events) - 1 : from;
	if (*ordinal < events)
		return FOUND;
	return backward || browser->progress.complete ? FOUND_NONE : FOUND_PENDING;
}

struct regex *filters_marked(const struct filters *filters)
{
	if (filters->search_regex)
		return filters->search_regex;
	return filters->filter.patterns[0].invert ? NULL : filters->filter.patterns[0].regex;
}

bool filters_search_finds(const struct filters *filters, const char *text)
{
	return filters->search_regex &&
	       regex_matches(filters->search_regex, filters->scratch, text, strlen(text));
}

struct matches *filters_search_matches(struct browser *browser)
{
	struct filters *filters = &browser->filters;
	struct filter filter = filters->filter;

	filter.patterns[1].regex = filters->search_regex;
	if (filters->search_regex && !filters->found)
		filters->found = matches_start(browser->index, &filter, false, browser->at);
	return filters->found;
}

struct error *filters_search_failure(const struct browser *browser)
{
	struct filter filter = browser->filters.filter;

	filter.patterns[1].regex = browser->filters.search_regex;

	struct error *error = filter_failure(&filter);

	if (error)
		return error;
	if (!browser->filters.search)
		return error_new(_("there is no search yet; %s starts one"),
				 action_key(ACTION_SEARCH));
	return error_new(_("not found: %s"), browser->filters.search);
}

bool filters_show(struct browser *browser, uint64_t ordinal)
{
	if (!browser->filters.shown || !cursor_get(&browser->cursor, ordinal))
		return true;

	const uint8_t *selected =
		matches_in_slice(browser->filters.shown, browser->cursor.slice_number);

	return !selected || selected[ordinal - browser->cursor.slice->first];
}

void filters_update(struct browser *browser)
{
	struct filters *filters = &browser->filters;

	if (!filters->shown || filters->checked || !matches_status(filters->shown).complete)
		return;
	filters->checked = true;
	browser_complain(browser, filter_failure(&filters->filter));
	if (filters->where && !matches_status(filters->shown).count)
		browser_complain(browser, vocabulary_check(filters_vocabulary(browser),
							   filters->filter.where));
}

void filters_free(struct filters *filters)
{
	matches_free(filters->shown);
	matches_free(filters->found);
	regex_free(filters->filter.patterns[0].regex);
	regex_free(filters->search_regex);
	regex_scratch_free(filters->scratch);
	expression_free(filters->filter.where);
	vocabulary_free(&filters->vocabulary);
	free(filters->grep);
	free(filters->where);
	free(filters->search);
}

static void offer_names(struct browser *browser, struct prompt *prompt)
{
	for (uint32_t name = 1; name < browser->set->catalog->name_count; name++) {
		if (name_filter_has(&browser->whole.summary.names, name))
			prompt_offer(prompt, catalog_name(browser->set->catalog, name)->text);
	}
}

static void offer_fields(struct browser *browser, struct prompt *prompt)
{
	const struct vocabulary *vocabulary = filters_vocabulary(browser);

	for (size_t i = 0; i < vocabulary->fields.count; i++)
		prompt_offer(prompt, vocabulary->fields.items[i]);
}

static void offer_values(struct browser *browser, struct prompt *prompt)
{
	const struct vocabulary *vocabulary = filters_vocabulary(browser);

	offer_names(browser, prompt);
	for (size_t i = 0; i < vocabulary->labels.count; i++)
		prompt_offer(prompt, vocabulary->labels.items[i]);
}

static void complete_pattern(struct browser *browser, struct prompt *prompt)
{
	offer_values(browser, prompt);
	offer_fields(browser, prompt);
}

/* After an operator comes a value; anywhere else, a field. */
static void complete_expression(struct browser *browser, struct prompt *prompt)
{
	const char *line = prompt->line.data;
	size_t at = prompt->word_start;

	while (at && strchr(" \"'^", line[at - 1]))
		at--;
	if (at && (strchr("=~<>", line[at - 1]) ||
		   (line[at - 1] == '&' && (at < 2 || line[at - 2] != '&')))) {
		offer_values(browser, prompt);
		return;
	}
	for (const char *const *word = expression_builtins; *word; word++)
		prompt_offer(prompt, *word);
	offer_fields(browser, prompt);
}

static struct error *accept_search(struct browser *browser, const char *line)
{
	struct pane *pane = browser_pane(browser);
	struct error *error = filters_set_search(browser, line);

	if (!error && *line && !pane->operations->act(pane, ACTION_SEARCH_NEXT))
		search_events(browser, false);
	return error;
}

const struct prompt_kind grep_prompt = {
	.label = "&",
	.hint = N_("Show only what matches a regex; !regex hides it. Empty clears, Tab completes."),
	.history = "pattern",
	.accept = filters_set_grep,
	.complete = complete_pattern,
};

const struct prompt_kind where_prompt = {
	.label = "=",
	.hint = N_("Such as: duration > 5ms && name =~ \"^db_\". Empty clears, Tab completes."),
	.history = "where",
	.accept = filters_set_where,
	.complete = complete_expression,
};

const struct prompt_kind search_prompt = {
	.label = "/",
	.hint = N_("Search for a regex. Tab completes."),
	.history = "pattern",
	.accept = accept_search,
	.complete = complete_pattern,
};

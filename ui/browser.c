#include "ui/browser.h"

#include "index/analysis/overview.h"
#include "lib/number.h"
#include "lib/sanitize.h"
#include "lib/thread.h"
#include "ui/model/selection.h"
#include "ui/panes/minimap.h"
#include "ui/model/cursor.h"
#include "ui/model/navigate.h"
#include "ui/save.h"

#define TURN_NANOSECONDS (15 * 1000 * 1000)
#define FIRST_ROWS_MILLISECONDS 50
#define LONGEST_UPTIME (100000000 * NANOSECONDS_PER_SECOND)
#define CATCH_UP_PAUSE 30 /* times as long as catching up took */
#define SMALL_TRACE_BYTES (4 << 20)

void *pane_new(struct browser *browser, const struct pane_operations *operations, size_t size)
{
	struct pane *pane = xcalloc(1, size);

	pane->operations = operations;
	pane->browser = browser;
	return pane;
}

void pane_free(struct pane *pane)
{
	if (pane && pane->operations->free)
		pane->operations->free(pane);
	free(pane);
}

struct browser *browser_new(struct trace_set *set, bool fold_loops)
{
	static struct pane *(*const makers[])(struct browser *) = {
		events_pane_new, tree_pane_new,	 timeline_pane_new,
		tasks_pane_new,	 graph_pane_new, report_pane_new,
	};
	struct browser *browser = xcalloc(1, sizeof(*browser));

	browser->set = set;
	browser->index = browser->cursor.index = index_open(
		set, &(struct index_options){ .shows_start = true, .notify = terminal_wake });
	cursor_keep_notes(&browser->cursor);
	browser->end_estimate = TIME_NONE;
	browser->filters.filter = FILTER_NONE;
	browser->filters.scratch = regex_scratch_new();
	browser->selection_version = 1;
	browser->tab = browser->last_listing = set->opens_on_calls ? TAB_TREE : TAB_EVENTS;

	browser->fold_loops = fold_loops;
	for (size_t tab = 0; tab < COUNT_OF(makers); tab++)
		browser->tabs[tab] = makers[tab](browser);
	browser->side_inspector = inspector_pane_new(browser, true);
	browser->minimap = minimap_new();
	browser_complain(browser, bookmarks_open(&browser->bookmarks, set));
	/* The first screen should have rows, and that of a small trace everything. */
	index_wait(browser->index, set->stream_bytes < SMALL_TRACE_BYTES ? UINT64_MAX : 0,
		   FIRST_ROWS_MILLISECONDS);
	browser_update(browser);
	return browser;
}

void browser_free(struct browser *browser)
{
	if (!browser)
		return;
	jobs_cancel(&browser->jobs, true);
	transfer_free(browser);
	while (browser->overlays.count)
		browser_pop(browser);
	free(browser->overlays.items);
	/* The comparison belongs to both sides, and so to neither. */
	for (size_t tab = 0; tab < TAB_DIFF; tab++)
		pane_free(browser->tabs[tab]);
	pane_free(browser->side_inspector);
	minimap_free(browser->minimap);
	filters_free(&browser->filters);
	prompt_close(&browser->prompt);
	bookmarks_free(&browser->bookmarks);
	task_table_free(&browser->whole);
	slice_free(&browser->preview.slice);
	cursor_free(&browser->cursor);
	index_close(browser->index);
	trace_set_close(browser->set);
	free(browser->message);
	free(browser);
}

static void catch_up(struct browser *browser, struct index_progress progress)
{
	const int64_t start = monotonic_now();

	task_table_fill(&browser->whole, browser->index, 0, ORDINAL_NONE);
	/* Kernel developers know their timestamps; seconds since 1970 only take up the row. */
	if (progress.events && !browser->progress.events && !browser->time_mode_is_chosen)
		browser->time_mode = browser->set->opens_on_calls || progress.start > LONGEST_UPTIME
					     ? TIME_RELATIVE
					     : TIME_ABSOLUTE;
	if (progress.complete)
		overview_check_overlap(browser->index);
	browser->progress = progress;
	/*
	 * With thousands of tasks this is real work, which must not starve the builder or the keys.
	 */
	browser->next_catch_up = start + (monotonic_now() - start) * CATCH_UP_PAUSE;
}

void browser_update(struct browser *browser)
{
	const struct index_progress progress = index_progress(browser->index);
	const bool is_due = browser->at >= browser->progress.events ||
			    monotonic_now() >= browser->next_catch_up;

	if (progress.complete != browser->progress.complete ||
	    (progress.slices != browser->progress.slices && is_due))
		catch_up(browser, progress);
	browser->deadline = monotonic_now() + TURN_NANOSECONDS;
	filters_update(browser);
	relatives_update(browser);
	moves_update(browser);
	transfer_update(browser);
}

bool browser_is_busy(struct browser *browser)
{
	return !browser->progress.complete || jobs_busy(&browser->jobs) ||
	       (browser->filters.shown && matches_status(browser->filters.shown).running);
}

const struct event *browser_event(struct browser *browser)
{
	if (browser->previewing)
		return &browser->preview.slice.events.items[browser->preview.at];
	return cursor_get(&browser->cursor, browser->at);
}

const struct event *browser_indexed_event(struct browser *browser)
{
	return browser->previewing ? NULL : browser_event(browser);
}

uint32_t browser_name(struct browser *browser)
{
	const struct event *event = browser_event(browser);

	return !event					     ? 0
	       : event_bounds_call(event) && event->function ? event->function
							     : event->name;
}

void browser_say(struct browser *browser, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);

	char *message = sanitize_vformat(format, arguments);

	va_end(arguments);
	free(browser->message);
	browser->message = message;
	browser->message_style = STYLE_STRONG;
}

void browser_complain(struct browser *browser, struct error *error)
{
	if (!error)
		return;
	browser_say(browser, "%s", error->message);
	browser->message_style = STYLE_ERROR;
	error_free(error);
}

struct pane *browser_pane(const struct browser *browser)
{
	return browser->overlays.count ? browser->overlays.items[browser->overlays.count - 1]
				       : browser->tabs[browser->tab];
}

void browser_show(struct browser *browser, enum tab tab)
{
	struct pane *pane = browser->tabs[tab];

	if (!pane)
		return;
	while (browser->overlays.count)
		browser_pop(browser);
	if (tab != browser->tab && browser->tabs[browser->tab] &&
	    browser->tabs[browser->tab]->operations->hide)
		browser->tabs[browser->tab]->operations->hide(browser->tabs[browser->tab]);
	browser->tab = tab;
	if (pane->operations->lists_events)
		browser->last_listing = tab;
	if (pane->operations->show)
		pane->operations->show(pane);
}

void browser_show_cursor(struct browser *browser)
{
	browser_show(browser, browser->last_listing);
}

void browser_push(struct browser *browser, struct pane *overlay)
{
	if (browser->overlays.count && browser_pane(browser)->operations == overlay->operations)
		browser_pop(browser);
	*ARRAY_ADD(&browser->overlays) = overlay;
}

void browser_pop(struct browser *browser)
{
	pane_free(browser->overlays.items[--browser->overlays.count]);
}

bool browser_range(const struct browser *browser, uint64_t *from, uint64_t *to)
{
	const uint64_t end =
		browser->range.state == RANGE_MARKING ? browser->at : browser->range.end;

	*from = MIN(browser->range.anchor, end);
	*to = MAX(browser->range.anchor, end) + 1;
	return browser->range.state != RANGE_NONE;
}

struct selection browser_selection(const struct browser *browser)
{
	struct selection selection = { .to = ORDINAL_NONE, .filter = browser->filters.filter };

	if (browser->range.state == RANGE_SET)
		browser_range(browser, &selection.from, &selection.to);
	return selection;
}

int64_t browser_span(const struct browser *browser)
{
	const struct index_progress *progress = &browser->progress;
	/* With no clock, the last event takes one step too. */
	const int64_t known = progress->events ? progress->reach - progress->start +
							 (browser->set->clock == CLOCK_KIND_NONE)
					       : 0;

	if (progress->complete)
		return CLAMP(known, 1, INT64_MAX / 4);
	if (browser->end_estimate != TIME_NONE)
		return CLAMP(MAX(known, browser->end_estimate - progress->start), 1, INT64_MAX / 4);
	return CLAMP(known, 1, INT64_MAX / 400) * 100 / MAX(progress->percent, 1);
}

#include "ui/bars.h"

#include <inttypes.h>

#include "lib/i18n.h"
#include "ui/draw/event_row.h"
#include "ui/model/selection.h"

#define LEAST_TITLE_COLUMNS 16

static const char *const tab_names[TAB_COUNT] = {
	N_("Events"), N_("Tree"),   N_("Timeline"), N_("Tasks"),
	N_("Graph"),  N_("Report"), N_("Diff"),
};

static const char *format_tab(const struct browser *browser, enum tab tab, bool brief)
{
	const char *key = action_key(ACTION_EVENTS + tab);

	if (!browser->tabs[tab])
		return "";
	if (tab == browser->tab)
		return format_string("[%s %s]", key, _(tab_names[tab]));
	return brief ? format_string(" %s ", key)
		     : format_string(" %s %s ", key, _(tab_names[tab]));
}

static int32_t tabs_width(const struct browser *browser, bool brief)
{
	int32_t width = 0;

	for (enum tab tab = 0; tab < TAB_COUNT; tab++)
		width += string_width(format_tab(browser, tab, brief));
	return width;
}

static bool tabs_are_brief(const struct browser *browser, struct rect area)
{
	return tabs_width(browser, false) + LEAST_TITLE_COLUMNS > area.width;
}

enum tab title_tab_at(const struct browser *browser, struct rect area, int32_t x)
{
	const bool brief = tabs_are_brief(browser, area);
	int32_t edge = MAX(area.width - tabs_width(browser, brief), 0);

	for (enum tab tab = 0; tab < TAB_COUNT && x >= edge; tab++) {
		edge += string_width(format_tab(browser, tab, brief));
		if (x < edge)
			return tab;
	}
	return TAB_COUNT;
}

/* Draws @text after two spaces if all of it fits. */
static void draw_if_room(struct pen *pen, enum style style, const char *text)
{
	if (*text && string_width(text) + 2 <= pen_room(pen)) {
		pen_string(pen, STYLE_PLAIN, "  ");
		pen_string(pen, style, text);
	}
}

void title_draw(struct browser *browser, struct rect area)
{
	const struct trace_set *set = browser->set;
	const struct index_progress *progress = &browser->progress;
	const size_t tasks = browser->whole.rows.count;
	const bool brief = tabs_are_brief(browser, area);
	struct pen pen = pen_in(area, 0);
	const int32_t right = pen_reserve(&pen, tabs_width(browser, brief) + 1);

	pen.cover = STYLE_BAR;
	for (uint32_t i = 0; i < set->count; i++)
		pen_printf(&pen, STYLE_PLAIN, "%s%s", i ? " + " : " ",
			   trace_short_name(set->members[i].trace));
	draw_if_room(&pen, STYLE_PLAIN,
		     set->count == 1 && pen_room(&pen) > 40 ? set->members[0].trace->loader->name
							    : "");
	draw_if_room(&pen, STYLE_PLAIN,
		     pen_room(&pen) > 30
			     ? format_string(P_("%s task", "%s tasks", tasks), format_count(tasks))
			     : "");
	draw_if_room(&pen, STYLE_PLAIN,
		     format_string(P_("%s event", "%s events", progress->events),
				   format_short_count(progress->events)));
	pen_repeat(&pen, STYLE_PLAIN, glyph(GLYPH_ELLIPSIS), !progress->complete);
	if (set->has_frames)
		draw_if_room(&pen, STYLE_PLAIN,
			     format_string(P_("%s frame", "%s frames", progress->frames),
					   format_count(progress->frames)));
	else if (set->clock != CLOCK_KIND_NONE && progress->events && progress->complete)
		draw_if_room(&pen, STYLE_PLAIN,
			     format_short_span(browser, progress->reach - progress->start));
	pen_release(&pen, right);
	pen_string(&pen, STYLE_PLAIN, " ");
	for (enum tab tab = 0; tab < TAB_COUNT; tab++) {
		pen.cover = tab == browser->tab ? STYLE_TAB : STYLE_BAR;
		pen_string(&pen, STYLE_PLAIN, format_tab(browser, tab, brief));
	}
}

void banner_draw(const struct browser *browser, struct rect area)
{
	const struct catalog *catalog = browser->set->catalog;
	const uint32_t count = catalog->problem_count;
	const struct problem *shown = &catalog->problems[browser->problems_seen];
	const char *more = format_string(P_("%" PRIu32 " problem; %s shows it",
					    "%" PRIu32 " problems; %s shows them", count),
					 count, action_key(ACTION_INFO));
	struct pen pen = pen_in(area, 0);

	for (uint32_t i = count; i-- > browser->problems_seen;)
		shown = catalog->problems[i].damage ? &catalog->problems[i] : shown;

	/* The title already names the trace, and the end of the message matters most. */
	const char *path = browser->set->members[0].trace->path, *message = shown->message;
	const int32_t right = pen_reserve(&pen, string_width(more) + 3);

	if (browser->set->count == 1 && !strncmp(message, path, strlen(path)))
		message += strlen(path) + strspn(message + strlen(path), "/: ");
	pen.cover = shown->damage ? STYLE_ERROR : STYLE_WARNING;
	pen_printf(&pen, STYLE_PLAIN, " %s", message);
	pen_release(&pen, right);
	pen_printf(&pen, STYLE_PLAIN, "  %s ", more);
}

void event_detail_draw(struct browser *browser, struct pen *pen)
{
	const struct event *event = browser_event(browser);

	if (event && browser_name(browser)) {
		const char *source = format_source(browser, event);

		pen_printf(pen, STYLE_STRONG, " %s", format_name(browser, browser_name(browser)));
		draw_if_room(pen, STYLE_TIME, source ? source : "");
		if (browser->previewing)
			return;

		const int64_t duration = call_facts_at(browser, browser->at).duration;

		draw_if_room(pen, style_of_span(browser, duration),
			     duration < 0 || browser->set->clock == CLOCK_KIND_NONE
				     ? ""
				     : format_span(browser, duration));
		draw_if_room(pen, STYLE_PLAIN,
			     browser->set->has_frames
				     ? format_string(_("frame %" PRIu64),
						     cursor_frame(&browser->cursor, browser->at))
				     : "");

		const char *callers = format_callers(browser, browser->at, pen_room(pen) - 8);

		if (*callers)
			pen_printf(pen, STYLE_FAINT, "   %s", format_string(_("in %s"), callers));
	}
}

void detail_draw(struct browser *browser, struct pen *pen)
{
	struct pane *pane = browser_pane(browser);

	if (browser->message)
		pen_printf(pen, browser->message_style, " %s ", browser->message);
	else if (pane->operations->detail)
		pane->operations->detail(pane, pen);
	else
		event_detail_draw(browser, pen);
}

/* What is running, or else how many events match. */
static void append_work(struct browser *browser, struct text *out)
{
	const struct filters *filters = &browser->filters;
	const struct job *job = jobs_busy(&browser->jobs);
	struct matches *counted = filters_counted(filters);
	const struct match_status status =
		counted ? matches_status(counted) : (struct match_status){ 0 };

	if (status.complete)
		text_printf(out, P_("%" PRIu64 " match  ", "%" PRIu64 " matches  ", status.count),
			    status.count);
	else if (counted)
		text_printf(out, _("%" PRIu64 " so far  "), status.count);
	if (!browser->progress.complete)
		text_printf(out, _("indexing %" PRIu32 "%%"), browser->progress.percent);
	else if (status.running)
		text_printf(out, _("filtering %" PRIu32 "%%"), status.percent);
	else if (browser->errand.kind == ERRAND_SEARCH && filters->found)
		text_printf(out, _("filtering %" PRIu32 "%%"),
			    matches_status(filters->found).percent);
	else if (job || browser->errand.kind)
		text_printf(out, _("filtering %" PRIu32 "%%"),
			    job ? (uint32_t)job->control.percent : 0);
	else
		return;
	text_string(out, "  ");
}

static void append_filters(struct browser *browser, struct text *out)
{
	const struct filters *filters = &browser->filters;
	uint64_t from, to;

	if (browser_range(browser, &from, &to))
		text_printf(out, _("  range %s"),
			    format_span(browser, time_between(browser->index, from, to) +
							 (browser->set->clock == CLOCK_KIND_NONE)));
	if (filters->filter.task != TASK_NONE)
		text_printf(out, _("  only %s"), format_task(browser, filters->filter.task, 0));
	if (filters->filter.hide_routine)
		text_string(out, _("  no queries"));
	if (filters->grep)
		text_printf(out, "  &%s", filters->grep);
	if (filters->where)
		text_printf(out, "  =%s", filters->where);
}

void status_draw(struct browser *browser, struct pen *pen)
{
	const char *help = format_string(_("%s help "), action_key(ACTION_HELP));
	struct text place = { 0 }, filters = { 0 }, work = { 0 };

	append_work(browser, &work);
	append_filters(browser, &filters);

	const struct event *event = browser_event(browser);

	text_string(&place, " #?");
	if (event && !browser->previewing && browser->errand.kind != ERRAND_POSITION) {
		place.length--;
		text_printf(&place, "%" PRIu64, event_number(browser->set, event, browser->at));
	}
	if (event && browser->set->clock != CLOCK_KIND_NONE &&
	    browser->errand.kind != ERRAND_POSITION) {
		text_string(&place, "  ");
		trace_set_time(browser->set, event->time, &place);
	}
	pen->cover = STYLE_BAR;
	pen_string(pen, STYLE_PLAIN, text_terminate(&place));

	/* When room is short the task goes first, then the hint; the filters are cut last. */
	const int32_t needed =
		string_width(text_terminate(&filters)) + string_width(text_terminate(&work)) + 2;
	const char *task =
		event ? format_task(browser, event->task, event_comm(browser->set, event)) : "";

	if (needed + string_width(help) <= pen_room(pen))
		text_string(&work, help);

	const int32_t right = pen_reserve(pen, string_width(text_terminate(&work)) + 1);

	if (string_width(task) + string_width(filters.data) + 2 <= pen_room(pen))
		draw_if_room(pen, STYLE_PLAIN, task);
	pen_string(pen, STYLE_PLAIN, filters.data);
	pen_release(pen, right);
	pen_printf(pen, STYLE_PLAIN, " %s", work.data);
	pen_finish(pen);
	text_free(&place);
	text_free(&filters);
	text_free(&work);
}

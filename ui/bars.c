#include "ui/bars.h"

#include <inttypes.h>

#include "lib/i18n.h"
#include "lib/sanitize.h"
#include "lib/width.h"
#include "ui/draw/captions.h"
#include "ui/draw/event_row.h"

#define LEAST_TITLE_COLUMNS 16
#define STATUS_COLUMNS 44 /* what the status line keeps for the place and the work */
#define MOST_SELECTION_ROWS 3

static const char *const tab_names[TAB_COUNT] = {
	N_("Events"), N_("Tree"),   N_("Timeline"), N_("Tasks"),
	N_("Graph"),  N_("Report"), N_("Diff"),
};

static const char *format_tab(const struct ui_context *ui, enum tab tab, bool brief)
{
	const char *key = action_key(ACTION_EVENTS + tab);

	if (!ui->workspace->tabs[tab])
		return "";
	if (tab == ui->workspace->tab)
		return format_string("[%s %s]", key, _(tab_names[tab]));
	return brief ? format_string(" %s ", key)
		     : format_string(" %s %s ", key, _(tab_names[tab]));
}

static int32_t tabs_width(const struct ui_context *ui, bool brief)
{
	int32_t width = 0;

	for (enum tab tab = 0; tab < TAB_COUNT; tab++)
		width += string_width(format_tab(ui, tab, brief));
	return width;
}

static bool tabs_are_brief(const struct ui_context *ui, struct rect area)
{
	return tabs_width(ui, false) + LEAST_TITLE_COLUMNS > area.width;
}

enum tab title_tab_at(const struct ui_context *ui, struct rect area, int32_t x)
{
	const bool brief = tabs_are_brief(ui, area);
	int32_t edge = MAX(area.width - tabs_width(ui, brief), 0);

	for (enum tab tab = 0; tab < TAB_COUNT && x >= edge; tab++) {
		edge += string_width(format_tab(ui, tab, brief));
		if (x < edge)
			return tab;
	}
	return TAB_COUNT;
}

void title_draw(struct ui_context *ui, struct rect area)
{
	const struct trace_set *set = ui->doc->set;
	const struct index_progress *progress = &ui->doc->progress;
	const size_t tasks = ui->doc->whole.tasks.count;
	const bool brief = tabs_are_brief(ui, area);
	struct pen pen = pen_in(area, 0);
	const int32_t right = pen_reserve(&pen, tabs_width(ui, brief) + 1);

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
			     format_short_duration(ui->doc, progress->reach - progress->start));
	pen_release(&pen, right);
	pen_string(&pen, STYLE_PLAIN, " ");
	for (enum tab tab = 0; tab < TAB_COUNT; tab++) {
		pen.cover = tab == ui->workspace->tab ? STYLE_TAB : STYLE_BAR;
		pen_string(&pen, STYLE_PLAIN, format_tab(ui, tab, brief));
	}
}

void banner_draw(const struct ui_context *ui, struct rect area)
{
	const struct catalog *catalog = ui->doc->set->catalog;
	const uint32_t count = catalog->problem_count;
	const struct problem *shown = &catalog->problems[ui->doc->problems_seen];
	const char *more = format_string(P_("%" PRIu32 " problem; %s shows it",
					    "%" PRIu32 " problems; %s shows them", count),
					 count, action_key(ACTION_INFO));
	struct pen pen = pen_in(area, 0);

	for (uint32_t i = count; i-- > ui->doc->problems_seen;)
		shown = catalog->problems[i].damage ? &catalog->problems[i] : shown;

	/* The title already names the trace, and the end of the message matters most. */
	const char *path = trace_name(ui->doc->set->members[0].trace), *message = shown->message;
	const int32_t right = pen_reserve(&pen, string_width(more) + 3);

	if (ui->doc->set->count == 1 && !strncmp(message, path, strlen(path)))
		message += strlen(path) + strspn(message + strlen(path), "/: ");
	pen.cover = shown->damage ? STYLE_ERROR : STYLE_WARNING;
	pen_printf(&pen, STYLE_PLAIN, " %s", message);
	pen_release(&pen, right);
	pen_printf(&pen, STYLE_PLAIN, "  %s ", more);
}

void detail_draw(struct ui_context *ui, struct pen *pen)
{
	struct pane *pane = workspace_pane(ui->workspace);

	if (pane->operations->detail)
		pane->operations->detail(pane, pen);
	else
		event_detail_draw(ui, pen);
}

/* What is running, or else how many events match. */
static void append_work(struct ui_context *ui, struct text *out)
{
	const struct job *job = jobs_busy(ui->jobs);
	const bool exports = job && job->label == label_exporting;
	struct matches *counted = selection_counted(ui->selection);
	const struct match_status status =
		counted ? matches_status(counted) : (struct match_status){ 0 };

	if (status.complete)
		text_printf(out, P_("%" PRIu64 " match  ", "%" PRIu64 " matches  ", status.count),
			    status.count);
	else if (counted)
		text_printf(out, _("%" PRIu64 " so far  "), status.count);
	if (ui->doc->progress.preparing)
		text_printf(out, _("sorting %" PRIu32 "%%"), ui->doc->progress.percent);
	else if (!ui->doc->progress.complete)
		text_printf(out, _("indexing %" PRIu32 "%%"), ui->doc->progress.percent);
	else if (!exports && status.running)
		text_printf(out, _("filtering %" PRIu32 "%%"), status.percent);
	else if (!exports && cursor_pending(ui->cursor) == PENDING_SEARCH &&
		 selection_search_matches(ui->selection))
		text_printf(out, _("filtering %" PRIu32 "%%"),
			    matches_status(selection_search_matches(ui->selection)).percent);
	else if (job)
		text_printf(out, "%s %" PRIu32 "%%", _(job->label), (uint32_t)job->percent);
	else if (cursor_pending(ui->cursor))
		text_printf(out, _("filtering %" PRIu32 "%%"), 0);
	else
		return;
	text_string(out, "  ");
}

static void append_follow_state(const struct document *doc, struct text *out)
{
	if (doc->follow_state == FOLLOW_AT_END)
		text_printf(out, "%s  ", _("following"));
	else if (doc->follow_state == FOLLOW_BEHIND)
		text_printf(out, _("%s follows  "), action_key(ACTION_LAST));
	else if (doc->follow_state == FOLLOW_PAUSED)
		text_printf(out, "%s  ", _("paused"));
}

static void append_filters(const struct ui_context *ui, struct text *out)
{
	const uint64_t named = RANGE_OPTIONS | GREP_OPTIONS | TAKES(WHERE) | TAKES(NO_QUERIES);
	const struct selection_step *step = selection_step(ui->selection);
	int64_t start, end;

	if (selection_range_times(ui->selection, &start, &end))
		text_printf(
			out, _("  range %s"),
			format_axis_length(ui->doc,
					   end - start + (ui->doc->set->clock == CLOCK_KIND_NONE)));
	else if (selection_range_state(ui->selection) == RANGE_SET)
		text_string(out, ui->doc->progress.complete ? _("  empty range")
							    : _("  range not yet indexed"));
	if (step_options(step) & ~named) {
		text_char(out, ' ');
		step_append_words(step, ~named, out);
	}
	if (selection_filter(ui->selection)->task != TASK_NONE)
		text_printf(out, _("  only %s"),
			    format_task(ui->doc, selection_filter(ui->selection)->task, 0));
	if (selection_filter(ui->selection)->hide_routine)
		text_string(out, _("  no queries"));
	if (selection_line(ui->selection, LINE_GREP))
		text_printf(out, "  &%s", selection_line(ui->selection, LINE_GREP));
	if (selection_line(ui->selection, LINE_WHERE))
		text_printf(out, "  =%s", selection_line(ui->selection, LINE_WHERE));
}

int32_t selection_bar_height(const struct ui_context *ui, int32_t width, bool in_status)
{
	struct text filters = { 0 };

	append_filters(ui, &filters);

	const int32_t needed = string_width(text_terminate(&filters));

	text_free(&filters);
	if (!needed || width < 2 || (in_status && needed <= width - STATUS_COLUMNS))
		return 0;
	return MIN((needed + width - 4) / (width - 1), MOST_SELECTION_ROWS);
}

/* How many bytes of @text fill @width columns. */
static size_t fitting_length(const char *text, int32_t width)
{
	size_t length = 0;

	for (uint32_t character; text[length];) {
		const size_t size =
			MAX(utf8_decode(text + length, strnlen(text + length, 4), &character), 1);

		if ((width -= (int32_t)text_width(text + length, size)) < 0)
			break;
		length += size;
	}
	return length;
}

void selection_bar_draw(const struct ui_context *ui, struct rect area)
{
	struct text filters = { 0 };

	append_filters(ui, &filters);

	const char *rest = skip_spaces(text_terminate(&filters));

	for (int32_t row = 0; row < area.height; row++) {
		struct pen pen = pen_in(area, row);
		const size_t length =
			row + 1 < area.height ? fitting_length(rest, area.width - 1) : strlen(rest);

		pen.cover = STYLE_BAR;
		pen_string(&pen, STYLE_PLAIN, " ");
		pen_text(&pen, STYLE_PLAIN, rest, length);
		pen_finish(&pen);
		rest += length;
	}
	text_free(&filters);
}

void status_draw(struct ui_context *ui, struct pen *pen, bool with_selection)
{
	const char *help = format_string(_("%s help "), action_key(ACTION_HELP));
	struct text place = { 0 }, filters = { 0 }, work = { 0 };

	append_work(ui, &work);
	append_follow_state(ui->doc, &work);
	if (with_selection)
		append_filters(ui, &filters);

	const struct event *event = cursor_event(ui->cursor);

	text_string(&place, " #?");
	if (event && !cursor_preview(ui->cursor) &&
	    cursor_pending(ui->cursor) != PENDING_POSITION) {
		place.length--;
		text_printf(&place, "%" PRIu64,
			    event_number(ui->doc->set, event, cursor_ordinal(ui->cursor)));
	}
	if (event && ui->doc->set->clock != CLOCK_KIND_NONE &&
	    cursor_pending(ui->cursor) != PENDING_POSITION) {
		text_string(&place, "  ");
		trace_set_time(ui->doc->set, event->time, &place);
	}
	pen->cover = STYLE_BAR;
	pen_string(pen, STYLE_PLAIN, text_terminate(&place));

	/* When room is short the task goes first, then the hint; the filters are cut last. */
	const int32_t needed =
		string_width(text_terminate(&filters)) + string_width(text_terminate(&work)) + 2;
	const char *task =
		event ? format_task(ui->doc, event->task, event_comm(ui->doc->set, event)) : "";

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

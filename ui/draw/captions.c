#include "ui/draw/captions.h"

#include <inttypes.h>

#include "lib/i18n.h"
#include "ui/draw/event_row.h"

void draw_title(struct rect area, int32_t line, const char *title)
{
	struct pen pen = pen_in(area, line);

	pen_string(&pen, STYLE_FAINT, glyph(GLYPH_RULE));
	if (*title)
		pen_printf(&pen, STYLE_HEADING, " %s ", title);
	pen_repeat(&pen, STYLE_FAINT, glyph(GLYPH_RULE), area.width);
}

void draw_heading(struct pen *pen, const char *heading, int32_t width, bool sorted)
{
	const char *text = sorted ? format_string("%s%s", glyph(GLYPH_SORTED), heading) : heading;

	(width < 0 ? pen_left : pen_right)(pen, sorted ? STYLE_HEADING : STYLE_FAINT, text,
					   abs(width));
}

void draw_hints(struct pen *pen, const struct hint *hints)
{
	for (; hints->action; hints++) {
		if (string_width(action_key(hints->action)) + string_width(_(hints->word)) + 2 >
		    pen_room(pen))
			return;
		pen_printf(pen, STYLE_STRONG, " %s", action_key(hints->action));
		pen_printf(pen, STYLE_FAINT, " %s", _(hints->word));
		pen_repeat(pen, STYLE_PLAIN, " ", 2);
	}
}

void draw_notice(struct rect area, const char *text)
{
	struct pen pen = pen_in(area, area.height / 2);

	pen_move_to(&pen, (area.width - string_width(text)) / 2);
	pen_string(&pen, STYLE_FAINT, text);
}

void draw_waiting(const struct ui_context *ui, struct rect area, const struct job *job)
{
	if (job && job->cancelled)
		draw_notice(area, format_string(_("Cancelled. %s starts again."),
						action_key(ACTION_OPEN)));
	else if (!job || !ui->doc->progress.complete)
		draw_notice(area, format_string(_("Waiting for the index: %" PRIu32 "%%"),
						ui->doc->progress.percent));
	else
		draw_notice(area, format_string(_("Reading the trace: %" PRIu32 "%%"),
						(uint32_t)job->percent));
}

bool draw_if_no_event(struct ui_context *ui, struct rect area)
{
	if (cursor_indexed_event(ui->cursor))
		return false;
	if (ui->doc->progress.complete)
		draw_notice(area, _("This trace has no events."));
	else
		draw_waiting(ui, area, NULL);
	return true;
}

void draw_no_matches(struct rect area, bool final)
{
	draw_notice(area, final ? _("No event matches.") : _("No event matches so far."));
}

const char *format_scope(struct ui_context *ui)
{
	const struct selection selection = selection_get(ui->selection);
	struct text *text = format_buffer();
	int64_t start, end;

	if (selection_range_state(ui->selection) == RANGE_SET)
		text_printf(text, _(", in the range of %s"),
			    format_axis_length(
				    ui->doc,
				    selection_range_times(ui->selection, &start, &end)
					    ? end - start + (ui->doc->set->clock == CLOCK_KIND_NONE)
					    : 0));
	if (selection.filter.task != TASK_NONE)
		text_printf(text, _(", only %s"), format_task(ui->doc, selection.filter.task, 0));
	if (filter_tests_events(&selection.filter))
		text_string(text, _(", filtered"));
	return text_terminate(text);
}

void draw_if_room(struct pen *pen, enum style style, const char *text)
{
	if (*text && string_width(text) + 2 <= pen_room(pen)) {
		pen_string(pen, STYLE_PLAIN, "  ");
		pen_string(pen, style, text);
	}
}

void event_detail_draw(struct ui_context *ui, struct pen *pen)
{
	const struct event *event = cursor_event(ui->cursor);

	if (event && cursor_name(ui->cursor)) {
		const char *source = format_source(ui, event);

		pen_printf(pen, STYLE_STRONG, " %s", format_name(ui->doc, cursor_name(ui->cursor)));
		draw_if_room(pen, STYLE_TIME, source ? source : "");
		if (cursor_preview(ui->cursor))
			return;

		const int64_t duration = call_facts_at(ui, cursor_ordinal(ui->cursor)).duration;

		draw_if_room(pen, style_of_duration(ui->doc, duration),
			     duration < 0 || ui->doc->set->clock == CLOCK_KIND_NONE
				     ? ""
				     : format_duration(ui->doc, duration));
		draw_if_room(pen, STYLE_PLAIN,
			     ui->doc->set->has_frames
				     ? format_string(_("frame %" PRIu64),
						     frame_at(&ui->doc->reader,
							      cursor_ordinal(ui->cursor)))
				     : "");

		const char *callers =
			format_callers(ui, cursor_ordinal(ui->cursor), pen_room(pen) - 8);

		if (*callers)
			pen_printf(pen, STYLE_FAINT, "   %s", format_string(_("in %s"), callers));
	}
}

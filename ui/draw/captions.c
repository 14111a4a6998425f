#include "ui/draw/captions.h"

#include <inttypes.h>

#include "lib/i18n.h"
#include "ui/model/format.h"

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

void draw_waiting(const struct browser *browser, struct rect area, const struct job *job)
{
	if (job && job->was_cancelled)
		draw_notice(area, format_string(_("Cancelled. %s starts again."),
						action_key(ACTION_OPEN)));
	else if (!job || !browser->progress.complete)
		draw_notice(area, format_string(_("Waiting for the index: %" PRIu32 "%%"),
						browser->progress.percent));
	else
		draw_notice(area, format_string(_("Reading the trace: %" PRIu32 "%%"),
						(uint32_t)job->control.percent));
}

bool draw_if_no_event(struct browser *browser, struct rect area)
{
	if (browser_indexed_event(browser))
		return false;
	if (browser->progress.complete)
		draw_notice(area, _("This trace has no events."));
	else
		draw_waiting(browser, area, NULL);
	return true;
}

void draw_no_matches(struct rect area, bool final)
{
	draw_notice(area, final ? _("No event matches.") : _("No event matches so far."));
}

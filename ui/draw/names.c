#include "ui/draw/names.h"

/* Marking stops here, far beyond the edge of any screen. */
#define MOST_MARKED_BYTES 8192

void draw_marked(struct ui_context *ui, struct pen *pen, enum style style, const char *text,
		 size_t length)
{
	size_t at = 0, searched = MIN(length, MOST_MARKED_BYTES), bounds[2];

	while (searched < length && (text[searched] & 0xc0) == 0x80)
		searched++;
	while (pen_room(pen) > 0 &&
	       selection_find_mark(ui->selection, text, searched, at, bounds) && bounds[0] >= at &&
	       bounds[1] > bounds[0]) {
		pen_text(pen, style, text + at, bounds[0] - at);
		pen_text(pen, STYLE_MATCH, text + bounds[0], bounds[1] - bounds[0]);
		at = bounds[1];
	}
	if (at < length)
		pen_text(pen, style, text + at, length - at);
}

void draw_name(struct ui_context *ui, struct pen *pen, uint32_t name)
{
	const char *whole = format_name(ui->doc, name);
	const char *text = pen->skip > 0 ? whole : format_fitted_name(whole, pen_room(pen));

	draw_marked(ui, pen, style_of_name(STYLE_NAME, whole), text, strlen(text));
}

/* The gaps have the guides' style, since each change of style costs some twenty bytes. */
void draw_guides(struct pen *pen, int32_t levels)
{
	for (int32_t level = 0; level < levels; level++) {
		pen_string(pen, STYLE_FAINT, glyph(GLYPH_GUIDE));
		pen_string(pen, STYLE_FAINT, " ");
	}
}

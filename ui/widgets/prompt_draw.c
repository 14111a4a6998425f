/* Draws the prompt: its line, the note above that, and the menus. */
#include "lib/i18n.h"
#include "lib/width.h"
#include "ui/widgets/prompt_private.h"

#define MOST_MENU_ROWS 18

static bool has_menu(const struct prompt *prompt)
{
	return prompt->offers.count > 1 && prompt->offers.items[0].description;
}

static void draw_offers(const struct prompt *prompt, struct rect area)
{
	const size_t rows = MIN(prompt->offers.count, (size_t)MIN(area.height - 1, MOST_MENU_ROWS));
	const size_t first = MAX(prompt->offer_at, rows) - rows;
	const int32_t top = area.height - (int32_t)rows;
	struct pen pen = pen_in(area, top - 1);
	int32_t width = 0;

	pen_repeat(&pen, STYLE_FAINT, glyph(GLYPH_RULE), area.width);
	for (size_t i = 0; i < prompt->offers.count; i++)
		width = MAX(width, string_width(prompt->offers.items[i].word));
	for (size_t row = 0; row < rows; row++) {
		const struct prompt_offer *offer = &prompt->offers.items[first + row];

		pen = pen_in(area, top + (int32_t)row);
		pen.cover = first + row + 1 == prompt->offer_at ? STYLE_SELECTED : STYLE_PLAIN;
		pen_string(&pen, STYLE_PLAIN, " ");
		pen_left(&pen, STYLE_STRONG, offer->word, width + 1);
		pen_string(&pen, STYLE_PLAIN, offer->description ? offer->description : "");
		pen_finish(&pen);
	}
}

/* How many of the examples before the one of this @number are listed. */
static size_t listed_before(const struct prompt *prompt, size_t number)
{
	size_t count = 0;

	for (size_t i = 0; i < number; i++)
		count += prompt_lists_example(prompt, i);
	return count;
}

/* They leave the upper part of the pane in sight, since the user may be typing from it. */
static void draw_examples(const struct prompt *prompt, struct rect area)
{
	const size_t count = listed_before(prompt, prompt->examples.count);
	const size_t rows = MIN(count, (size_t)MIN(area.height / 2, MOST_MENU_ROWS));
	const size_t first = MAX(listed_before(prompt, prompt->example_at), rows) - rows;
	const int32_t top = area.height - (int32_t)rows;
	struct pen pen = pen_in(area, top - 1);
	int32_t width = 0;

	if (!rows)
		return;
	pen_string(&pen, STYLE_FAINT, glyph(GLYPH_RULE));
	pen_printf(&pen, STYLE_HEADING, " %s ", _("Examples from this trace"));
	if (first + rows < count)
		pen_printf(&pen, STYLE_FAINT, _("(%zu more below) "), count - first - rows);
	pen_repeat(&pen, STYLE_FAINT, glyph(GLYPH_RULE), area.width);
	for (size_t i = 0; i < prompt->examples.count; i++)
		width = MAX(width, string_width(prompt->examples.items[i].description));
	for (size_t i = 0, listed = 0; listed < first + rows; i++) {
		if (!prompt_lists_example(prompt, i) || listed++ < first)
			continue;
		pen = pen_in(area, top + (int32_t)(listed - first - 1));
		pen.cover = i + 1 == prompt->example_at ? STYLE_SELECTED : STYLE_PLAIN;
		pen_string(&pen, STYLE_PLAIN, " ");
		pen_left(&pen, STYLE_PLAIN, prompt->examples.items[i].description, width + 1);
		pen_string(&pen, STYLE_STRONG, prompt->examples.items[i].word);
		pen_finish(&pen);
	}
}

void prompt_draw_menu(const struct prompt *prompt, struct rect area)
{
	if (area.height < 2)
		return;
	if (has_menu(prompt))
		draw_offers(prompt, area);
	else
		draw_examples(prompt, area);
}

static void draw_note(const struct prompt *prompt, struct pen *pen)
{
	if (prompt->error) {
		pen_printf(pen, STYLE_ERROR, " %s ", prompt->error->message);
	} else if (prompt->offers.count == 1 && prompt->offers.items[0].description) {
		pen_printf(pen, STYLE_STRONG, " %s  ", prompt->offers.items[0].word);
		pen_string(pen, STYLE_FAINT, prompt->offers.items[0].description);
	} else if (has_menu(prompt)) {
		pen_printf(pen, STYLE_FAINT, _(" Tab steps through these %zu."),
			   prompt->offers.count);
	} else if (prompt->offers.count > 1) {
		for (size_t i = prompt->offer_at > 3 ? prompt->offer_at - 3 : 0;
		     i < prompt->offers.count && pen_room(pen) > 0; i++) {
			pen_string(pen, STYLE_PLAIN, "  ");
			pen_string(pen, i + 1 == prompt->offer_at ? STYLE_SELECTED : STYLE_PLAIN,
				   prompt->offers.items[i].word);
		}
	} else if (prompt->kind->hint) {
		pen_printf(pen, STYLE_FAINT, " %s", _(prompt->kind->hint));
	}
	pen_finish(pen);
}

int32_t prompt_draw(const struct prompt *prompt, struct rect area)
{
	struct pen note = pen_in(area, area.height - 2), pen = pen_in(area, area.height - 1);
	const char *line = prompt->line.data;
	const size_t length = prompt->line.length;
	const bool points = prompt->error && prompt->error->column >= 0;
	const size_t fault = points ? MIN((size_t)prompt->error->column, length) : length;
	const size_t after = prompt_step(prompt, fault, false);

	draw_note(prompt, &note);
	pen_string(&pen, STYLE_STRONG, _(prompt->kind->label));

	const int32_t before_caret = (int32_t)text_width(line, prompt->at);
	const int32_t skip = MAX(before_caret - pen_room(&pen) + 2, 0),
		      caret = pen.x + before_caret - skip;

	pen.skip = skip;
	pen_text(&pen, STYLE_PLAIN, line, fault);
	if (points)
		pen_text(&pen, STYLE_ERROR, after > fault ? line + fault : " ",
			 MAX(after - fault, 1));
	pen_text(&pen, STYLE_PLAIN, line + after, length - after);
	pen_finish(&pen);
	return caret;
}

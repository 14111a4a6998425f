#include "ui/term/pen.h"

#include <curses.h>
#include <stdlib.h>
#include <wctype.h>

#include "lib/sanitize.h"
#include "lib/width.h"

#define CAPTURE_COLUMNS (1 << 20)
#define MOST_CHARACTER_BYTES 4

struct pen pen_in(struct rect area, int32_t row)
{
	const bool inside = row >= 0 && row < area.height;

	return (struct pen){ .y = area.y + row,
			     .x = area.x,
			     .left = area.x,
			     .right = area.x + (inside ? MAX(area.width, 0) : 0) };
}

struct pen pen_capturing(struct text *text)
{
	return (struct pen){ .right = CAPTURE_COLUMNS, .capture = text };
}

static void put(struct pen *pen, uint32_t character, int32_t width)
{
	const wchar_t shown = (wchar_t)character;

	if (pen->capture)
		utf8_append(pen->capture, character);
	else if (width && !pen->is_dry)
		mvaddnwstr(pen->y, pen->x, &shown, 1);
	else if (!pen->is_dry && pen->x > pen->left && pen->x < pen->right)
		addnwstr(&shown, 1);
	pen->x += width;
}

/* Returns the length of the next character, and stores what stands for it. */
static size_t next_character(const struct pen *pen, const char *text, size_t length,
			     uint32_t *character)
{
	const size_t size = utf8_decode(text, length, character);

	if (size && *character == '\n' && !pen->capture)
		utf8_decode(glyph(GLYPH_NEWLINE), strlen(glyph(GLYPH_NEWLINE)), character);
	else if (size && *character == '\t')
		*character = ' ';
	else if (!size || (!character_is_harmless(*character) && *character != '\n') ||
		 (*character > 0x7f && !pen->capture && !iswprint(*character)))
		*character = '?';
	return MAX(size, 1);
}

static void choose_style(const struct pen *pen, enum style style)
{
	if (!pen->capture)
		attrset(style_attributes(pen->cover && style != STYLE_MATCH ? pen->cover : style) |
			(pen->underline ? A_UNDERLINE : 0));
}

static void break_line(struct pen *pen, enum style style)
{
	choose_style(pen, STYLE_PLAIN);
	while (pen->x < pen->right)
		put(pen, ' ', 1);
	pen->more_lines--;
	pen->y++;
	pen->x = pen->left;
	while (pen->x < pen->left + pen->indent)
		put(pen, ' ', 1);
	choose_style(pen, style);
}

/* Whether a word starts at byte @at that does not fit on this line, but would on the next. */
static bool word_overflows(const struct pen *pen, const char *text, size_t length, size_t at)
{
	if (!at || text[at - 1] != ' ')
		return false;

	const int32_t line = pen->right - pen->left - pen->indent;
	const size_t most = MIN(length - at, (size_t)MAX(line, 0) * MOST_CHARACTER_BYTES + 1);
	const char *const end = memchr(text + at, ' ', most);
	const int32_t width =
		(int32_t)text_width(text + at, end ? (size_t)(end - text) - at : most);

	return width > pen_room(pen) && width <= line;
}

void pen_text(struct pen *pen, enum style style, const char *text, size_t length)
{
	choose_style(pen, style);
	for (size_t at = 0; at < length && (pen->x < pen->right || pen->more_lines > 0);) {
		const bool may_break = pen->skip <= 0 && pen->more_lines > 0;
		const bool breaks = may_break && word_overflows(pen, text, length, at);
		uint32_t character;

		at += next_character(pen, text + at, length - at, &character);

		const int32_t width = (int32_t)character_width(character);

		if (breaks || (may_break && width > pen_room(pen)))
			break_line(pen, style);
		if (pen->skip > 0) {
			pen->skip -= width;
		} else if (width > pen_room(pen) ||
			   (width == pen_room(pen) && at < length && pen->more_lines <= 0)) {
			utf8_decode(glyph(GLYPH_ELLIPSIS), strlen(glyph(GLYPH_ELLIPSIS)),
				    &character);
			put(pen, character, 1);
			while (pen->x < pen->right)
				put(pen, ' ', 1);
		} else {
			put(pen, character, width);
		}
	}
}

void pen_string(struct pen *pen, enum style style, const char *string)
{
	pen_text(pen, style, string, strlen(string));
}

void pen_printf(struct pen *pen, enum style style, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);

	char *string = sanitize_vformat(format, arguments);

	va_end(arguments);
	pen_string(pen, style, string);
	free(string);
}

void pen_repeat(struct pen *pen, enum style style, const char *glyph, int32_t count)
{
	for (; count > 0 && pen->x < pen->right; count--)
		pen_string(pen, style, glyph);
}

void pen_restyle(const struct pen *pen, enum style style, int32_t offset, int32_t count)
{
	const attr_t attributes = style_attributes(style) | A_UNDERLINE;

	count = MIN(count, pen_room(pen) - offset);
	if (count > 0 && !pen->capture)
		mvchgat(pen->y, pen->x + offset, count, attributes & ~A_COLOR,
			(short)PAIR_NUMBER(attributes), NULL);
}

void pen_move_to(struct pen *pen, int32_t column)
{
	const int32_t gap = pen->left + column - pen->x;

	pen->skip = 0;
	pen_repeat(pen, STYLE_PLAIN, " ", pen->capture && gap > 200 ? 2 : gap);
}

void pen_finish(struct pen *pen)
{
	if (!pen->capture)
		pen_move_to(pen, pen->right - pen->left);
}

int32_t pen_reserve(struct pen *pen, int32_t width)
{
	const int32_t right = pen->right;

	pen->right = MAX(pen->right - MAX(width, 0), pen->x);
	return right;
}

void pen_release(struct pen *pen, int32_t right)
{
	pen_move_to(pen, pen->right - pen->left);
	pen->right = right;
}

void pen_left(struct pen *pen, enum style style, const char *string, int32_t width)
{
	const int32_t right = pen_reserve(
		pen, pen_room(pen) - (pen->capture ? MAX(width, string_width(string)) : width));

	pen_string(pen, style, string);
	pen_release(pen, right);
	pen_repeat(pen, STYLE_PLAIN, " ", 1);
}

void pen_right(struct pen *pen, enum style style, const char *string, int32_t width)
{
	const int32_t own = MIN(string_width(string), width);

	pen_repeat(pen, STYLE_PLAIN, " ", width - own);
	pen_left(pen, style, string, own);
}

void pen_task(struct pen *pen, enum style style, const char *label, int32_t width)
{
	const char *dash = strrchr(label, '-');

	if (pen->capture || !dash || string_width(label) <= width ||
	    string_width(dash) >= width - 1) {
		pen_left(pen, style, label, width);
		return;
	}

	const int32_t right = pen_reserve(pen, pen_room(pen) - width + string_width(dash));

	pen_text(pen, style, label, (size_t)(dash - label));
	pen_release(pen, right);
	pen_left(pen, style, dash, string_width(dash));
}

int32_t string_width(const char *string)
{
	return (int32_t)text_width(string, strnlen(string, CAPTURE_COLUMNS));
}

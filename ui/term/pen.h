/*
 * Writes one row of the screen from left to right. All text passes through here: it is clipped by
 * its width, and nothing in it can act on the terminal.
 */
#pragma once

#include "lib/text.h"
#include "ui/term/style.h"

struct rect {
	int32_t y, x, height, width;
};

struct pen {
	int32_t y, x, left, right; /* `right` is the first column that is not ours */
	int32_t skip;		   /* columns still to drop: sideways scrolling */
	enum style cover;	   /* unless STYLE_PLAIN, it replaces every style but STYLE_MATCH */
	bool underline;
	/* Text that does not fit goes on over so many further lines, each blank up to `indent`. */
	int32_t more_lines, indent;
	bool is_dry;	      /* it moves, but draws nothing: to measure */
	struct text *capture; /* if not NULL, takes the text instead of the screen */
};

/* A pen on row @row of @area. It draws nothing if the row is outside. */
struct pen pen_in(struct rect area, int32_t row);

/* A pen with no limit that appends to @text. */
struct pen pen_capturing(struct text *text);

static inline int32_t pen_room(const struct pen *pen)
{
	return pen->right - pen->x;
}

static inline bool rect_holds(struct rect area, int32_t y, int32_t x)
{
	return y >= area.y && y < area.y + area.height && x >= area.x && x < area.x + area.width;
}

/* Text that does not fit, on the last line, ends in an ellipsis. */
void pen_text(struct pen *pen, enum style style, const char *text, size_t length);
void pen_string(struct pen *pen, enum style style, const char *string);
void pen_printf(struct pen *pen, enum style style, const char *format, ...) PRINTF_LIKE(3, 4);

/* Repeats a one-column glyph, as far as there is room. */
void pen_repeat(struct pen *pen, enum style style, const char *glyph, int32_t count);

/* Gives @style, underlined, to @count columns already drawn, from @offset after the pen on. */
void pen_restyle(const struct pen *pen, enum style style, int32_t offset, int32_t count);

/* Blanks up to @column, counted from the pen's left; or to the end of the row. */
void pen_move_to(struct pen *pen, int32_t column);
void pen_finish(struct pen *pen);

/* Exactly @width columns, then a space. */
void pen_left(struct pen *pen, enum style style, const char *string, int32_t width);
void pen_right(struct pen *pen, enum style style, const char *string, int32_t width);

/* As pen_left(), for a task's label: the tid tells tasks apart, so it is the name that is cut. */
void pen_task(struct pen *pen, enum style style, const char *label, int32_t width);

/* Keeps the last @width columns free, and returns what pen_release() needs to hand them back. */
int32_t pen_reserve(struct pen *pen, int32_t width);
void pen_release(struct pen *pen, int32_t right);

/* How many columns pen_string() would take for it. */
int32_t string_width(const char *string);

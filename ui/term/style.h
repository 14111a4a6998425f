/* Colours and glyphs, for every kind of terminal. Colour is never the only signal. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define STYLE_HUES 12

enum style {
	STYLE_PLAIN,
	STYLE_FAINT,
	STYLE_STRONG,
	STYLE_BAR, /* the title and the status line */
	STYLE_TAB,
	STYLE_SELECTED,
	STYLE_HEADING,
	STYLE_TIME,
	STYLE_MEDIUM, /* a millisecond or more */
	STYLE_SLOW,   /* a second or more, and outliers */
	STYLE_VALUE,
	STYLE_MATCH,
	STYLE_RANGE,
	STYLE_CURSOR,
	STYLE_WARNING,
	STYLE_ERROR,
	STYLE_RUNNING,
	STYLE_RUNNABLE,
	STYLE_SLEEPING,
	STYLE_BLOCKED,
	STYLE_NAMED_COUNT,
	/* Each is followed by its other hues. */
	STYLE_NAME = STYLE_NAMED_COUNT,
	STYLE_SPAN = STYLE_NAME + STYLE_HUES,
	STYLE_SPAN_FILL = STYLE_SPAN + STYLE_HUES,
	STYLE_COUNT = STYLE_SPAN_FILL + STYLE_HUES,
};

enum glyph {
	GLYPH_FOLDED,
	GLYPH_UNFOLDED,
	GLYPH_LEAF,
	GLYPH_EVENT,
	GLYPH_ELLIPSIS,
	GLYPH_TIMES,
	GLYPH_EDGE,
	GLYPH_FILL,
	GLYPH_WAITING,
	GLYPH_RULE,
	GLYPH_DIVIDER,
	GLYPH_GUIDE,
	GLYPH_CURSOR,
	GLYPH_MATCH,
	GLYPH_GAP,
	GLYPH_NEWLINE,
	GLYPH_RUNNING,
	GLYPH_RUNNABLE,
	GLYPH_BLOCKED,
	GLYPH_SORTED,
	GLYPH_BOOKMARK,
	GLYPH_BRANCH,
	GLYPH_SHADE,
	GLYPH_WAKER,
	GLYPH_WAKES_UP,
	GLYPH_WAKES_DOWN,
	GLYPH_PINNED,
};

/* Changes the style called @name, before styles_start(). Returns a message if it cannot. */
const char *style_configure(const char *name, char *const *words, uint32_t count);

/* After curses has started. */
void styles_start(bool ascii);

/* The curses attributes, with the colour pair. */
uint32_t style_attributes(enum style style);

/* The hue of @base (STYLE_NAME, STYLE_SPAN or STYLE_SPAN_FILL) that belongs to a name. */
enum style style_of_name(enum style base, const char *name);

enum style style_of_state(uint8_t state);

/* One column of UTF-8, or of ASCII if the terminal or the user wants that. */
const char *glyph(enum glyph glyph);

/* A bar for @share of 1: blank only at 0, and never so high that it joins the row above. */
const char *level_glyph(double share);

/* A bar of from 0 to 8 @eighths of a row, for bars that are stacked. */
const char *eighths_glyph(uint32_t eighths);

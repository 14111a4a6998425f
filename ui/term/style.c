#include "ui/term/style.h"

#include <curses.h>
#include <langinfo.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/i18n.h"
#include "lib/macros.h"
#include "loaders/event.h"

#define DEFAULT (-1)

struct look {
	int16_t foreground, background;
	uint32_t attributes;
};

/* The 256-colour tones are mid-range, so that they read on light and dark backgrounds alike. */
static struct {
	const char *name;
	struct look rich, basic;
	uint32_t plain;
} styles[STYLE_NAMED_COUNT] = {
	[STYLE_PLAIN] = { "plain", { DEFAULT, DEFAULT, 0 }, { DEFAULT, DEFAULT, 0 }, 0 },
	[STYLE_FAINT] = { "faint", { 244, DEFAULT, 0 }, { DEFAULT, DEFAULT, A_DIM }, A_DIM },
	[STYLE_STRONG] = { "strong",
			   { DEFAULT, DEFAULT, A_BOLD },
			   { DEFAULT, DEFAULT, A_BOLD },
			   A_BOLD },
	[STYLE_BAR] = { "bar", { 254, 24, 0 }, { COLOR_WHITE, COLOR_BLUE, 0 }, A_REVERSE },
	[STYLE_TAB] = { "tab", { 17, 153, A_BOLD }, { COLOR_BLACK, COLOR_CYAN, 0 }, A_BOLD },
	[STYLE_SELECTED] = { "selected",
			     { DEFAULT, DEFAULT, A_REVERSE },
			     { DEFAULT, DEFAULT, A_REVERSE },
			     A_REVERSE },
	[STYLE_HEADING] = { "heading",
			    { DEFAULT, DEFAULT, A_BOLD },
			    { DEFAULT, DEFAULT, A_BOLD },
			    A_BOLD },
	[STYLE_TIME] = { "time", { 67, DEFAULT, 0 }, { COLOR_CYAN, DEFAULT, 0 }, 0 },
	[STYLE_MEDIUM] = { "medium", { 172, DEFAULT, 0 }, { COLOR_MAGENTA, DEFAULT, 0 }, 0 },
	[STYLE_SLOW] = { "slow", { 167, DEFAULT, A_BOLD }, { COLOR_RED, DEFAULT, A_BOLD }, A_BOLD },
	[STYLE_VALUE] = { "value", { 71, DEFAULT, 0 }, { COLOR_GREEN, DEFAULT, 0 }, 0 },
	[STYLE_MATCH] = { "match",
			  { 16, 221, 0 },
			  { COLOR_BLACK, COLOR_YELLOW, 0 },
			  A_UNDERLINE | A_BOLD },
	[STYLE_RANGE] = { "range", { 231, 97, 0 }, { COLOR_WHITE, COLOR_MAGENTA, 0 }, A_REVERSE },
	[STYLE_CURSOR] = { "cursor",
			   { 202, DEFAULT, A_BOLD },
			   { COLOR_RED, DEFAULT, A_BOLD },
			   A_BOLD },
	[STYLE_WARNING] = { "warning", { 16, 222, 0 }, { COLOR_BLACK, COLOR_YELLOW, 0 }, A_BOLD },
	[STYLE_ERROR] = { "error",
			  { 231, 124, A_BOLD },
			  { COLOR_WHITE, COLOR_RED, A_BOLD },
			  A_BOLD | A_REVERSE },
	[STYLE_RUNNING] = { "running", { 35, DEFAULT, 0 }, { COLOR_GREEN, DEFAULT, 0 }, 0 },
	[STYLE_RUNNABLE] = { "runnable", { 172, DEFAULT, 0 }, { COLOR_YELLOW, DEFAULT, 0 }, 0 },
	[STYLE_SLEEPING] = { "sleeping", { 244, DEFAULT, 0 }, { DEFAULT, DEFAULT, A_DIM }, A_DIM },
	[STYLE_BLOCKED] = { "blocked", { 167, DEFAULT, 0 }, { COLOR_RED, DEFAULT, 0 }, 0 },
};

/* As text, as a span's background, and as the fill drawn on that. */
static const int16_t hues[STYLE_HUES][3] = {
	{ 33, 111, 68 },   { 35, 114, 71 },   { 37, 116, 73 },	 { 69, 147, 104 },
	{ 70, 150, 107 },  { 99, 183, 140 },  { 133, 182, 139 }, { 136, 186, 143 },
	{ 166, 216, 173 }, { 168, 218, 175 }, { 31, 152, 109 },	 { 173, 223, 180 },
};

static const int16_t basic_hues[] = { COLOR_GREEN, COLOR_CYAN, COLOR_MAGENTA, COLOR_YELLOW };

static uint32_t attributes[STYLE_COUNT];
static bool configured[STYLE_NAMED_COUNT], ascii_only;

/* A colour of the 256-colour palette, from 8 on, as 0xRRGGBB. The bright ones are xterm's. */
static uint32_t rgb_of(int16_t colour)
{
	static const uint32_t bright[] = { 0x7f7f7f, 0xff0000, 0x00ff00, 0xffff00,
					   0x5c5cff, 0xff00ff, 0x00ffff, 0xffffff };
	uint32_t rgb = 0;

	if (colour < 16)
		return bright[colour % 8];
	if (colour >= 232)
		return (uint32_t)(8 + 10 * (colour - 232)) * 0x010101;
	for (uint32_t shift = 0, cube = (uint32_t)colour - 16; shift < 24; shift += 8, cube /= 6)
		rgb |= (cube % 6 ? 55 + 40 * (cube % 6) : 0) << shift;
	return rgb;
}

/* Of the palette's 6x6x6 cube and its 24 greys, which are the same on every terminal. */
static int16_t nearest_colour(uint32_t rgb)
{
	int32_t least = INT32_MAX;
	int16_t nearest = 0;

	for (int16_t colour = 16; colour < 256; colour++) {
		int32_t distance = 0;

		for (int32_t shift = 0; shift < 24; shift += 8) {
			const int32_t error = (int32_t)(rgb_of(colour) >> shift & 0xff) -
					      (int32_t)(rgb >> shift & 0xff);

			distance += error * error;
		}
		if (distance < least) {
			least = distance;
			nearest = colour;
		}
	}
	return nearest;
}

static bool parse_colour(const char *word, int16_t *colour)
{
	static const char *const names[] = { "default", "black",   "red",  "green", "yellow",
					     "blue",	"magenta", "cyan", "white" };
	char *end;
	const long number = *word == '#' ? nearest_colour((uint32_t)strtoul(word + 1, &end, 16))
					 : strtol(word, &end, 10);

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		if (!strcasecmp(word, names[i])) {
			*colour = (int16_t)(i - 1);
			return true;
		}
	}
	*colour = (int16_t)number;
	return end != word && !*end && number >= 0 && number < 256;
}

static uint32_t parse_attribute(const char *word)
{
	return !strcasecmp(word, "bold")	? A_BOLD
	       : !strcasecmp(word, "dim")	? A_DIM
	       : !strcasecmp(word, "underline") ? A_UNDERLINE
	       : !strcasecmp(word, "reverse")	? A_REVERSE
						: 0;
}

const char *style_configure(const char *name, char *const *words, uint32_t count)
{
	struct look look = { DEFAULT, DEFAULT, 0 };
	uint32_t style = 0, colours = 0;

	while (style < STYLE_NAMED_COUNT && strcasecmp(name, styles[style].name) != 0)
		style++;
	if (style == STYLE_NAMED_COUNT)
		return _("there is no such style; 'man tracenav' lists them");
	for (uint32_t i = 0; i < count; i++) {
		look.attributes |= parse_attribute(words[i]);
		if (!parse_attribute(words[i]) &&
		    (colours == 2 ||
		     !parse_colour(words[i], colours++ ? &look.background : &look.foreground)))
			return _("expected up to two colours (names such as red, or 0 to 255), and "
				 "any of bold, dim, underline and reverse");
	}
	styles[style].rich = look;
	configured[style] = true;
	return NULL;
}

static struct look look_of_hue(uint32_t style, bool rich)
{
	const uint32_t hue = (style - STYLE_NAME) % STYLE_HUES;
	const int16_t basic = basic_hues[hue % COUNT_OF(basic_hues)];

	if (style < STYLE_SPAN)
		return (struct look){ (int16_t)(rich			? hues[hue][0]
						: basic == COLOR_YELLOW ? DEFAULT
									: basic),
				      DEFAULT, 0 };
	if (!rich)
		return (struct look){ COLOR_BLACK, basic, 0 };
	return (struct look){ (int16_t)(style < STYLE_SPAN_FILL ? 16 : hues[hue][2]), hues[hue][1],
			      0 };
}

static struct look look_of(uint32_t style)
{
	const bool rich = COLORS >= 256;

	if (style >= STYLE_NAMED_COUNT)
		return look_of_hue(style, rich);

	const struct look *wanted = &styles[style].rich;

	return rich || (configured[style] && wanted->foreground < COLORS &&
			wanted->background < COLORS)
		       ? *wanted
		       : styles[style].basic;
}

/*
 * With direct colour, a number past the basic ones is 0xRRGGBB. Some descriptions keep up to 256
 * for the palette, so the darkest blues get a trace of red.
 */
static int colour_number(int16_t colour)
{
	if (COLORS < 1 << 24 || colour < 8)
		return colour;
	return (int)(rgb_of(colour) | (rgb_of(colour) < 256 ? 0x010000 : 0));
}

void styles_start(bool ascii)
{
	const char *no_colour = getenv("NO_COLOR");
	const bool coloured = !(no_colour && *no_colour) && has_colors() && start_color() == OK &&
			      use_default_colors() == OK && COLORS >= 8 &&
			      COLOR_PAIRS > STYLE_COUNT;

	ascii_only = ascii || strcmp(nl_langinfo(CODESET), "UTF-8") != 0;
	for (uint32_t style = 0; style < STYLE_COUNT; style++) {
		const struct look look = look_of(style);

		attributes[style] = style < STYLE_NAMED_COUNT ? styles[style].plain : 0;
		if (!coloured)
			continue;
		init_extended_pair((int)style + 1, colour_number(look.foreground),
				   colour_number(look.background));
		attributes[style] =
			look.attributes | (look.foreground == DEFAULT && look.background == DEFAULT
						   ? 0
						   : COLOR_PAIR(style + 1));
	}
}

uint32_t style_attributes(enum style style)
{
	return attributes[style];
}

enum style style_of_name(enum style base, const char *name)
{
	uint32_t hash = 2166136261U;

	for (; *name; name++)
		hash = (hash ^ (uint8_t)*name) * 16777619U;
	return base + (hash >> 8) % STYLE_HUES;
}

enum style style_of_state(uint8_t state)
{
	return state == STATE_RUNNING	 ? STYLE_RUNNING
	       : state == STATE_RUNNABLE ? STYLE_RUNNABLE
	       : state == STATE_BLOCKED	 ? STYLE_BLOCKED
					 : STYLE_SLEEPING;
}

const char *glyph(enum glyph glyph)
{
	static const char *const glyphs[][2] = {
		[GLYPH_FOLDED] = { "▸", "+" },	 [GLYPH_UNFOLDED] = { "▾", "-" },
		[GLYPH_LEAF] = { "·", "." },	 [GLYPH_EVENT] = { "•", "*" },
		[GLYPH_ELLIPSIS] = { "…", "~" }, [GLYPH_TIMES] = { "×", "x" },
		[GLYPH_EDGE] = { "▏", "[" },	 [GLYPH_FILL] = { "─", "-" },
		[GLYPH_WAITING] = { "·", "." },	 [GLYPH_RULE] = { "─", "-" },
		[GLYPH_DIVIDER] = { "│", "|" },	 [GLYPH_GUIDE] = { "│", "|" },
		[GLYPH_CURSOR] = { "▼", "V" },	 [GLYPH_MATCH] = { "◆", "*" },
		[GLYPH_GAP] = { "!", "!" },	 [GLYPH_NEWLINE] = { "↵", "$" },
		[GLYPH_RUNNING] = { "█", "#" },	 [GLYPH_RUNNABLE] = { "▒", "=" },
		[GLYPH_BLOCKED] = { "×", "x" },	 [GLYPH_SORTED] = { "▾", "v" },
		[GLYPH_BOOKMARK] = { "►", ">" }, [GLYPH_BRANCH] = { "└", "`" },
		[GLYPH_SHADE] = { "░", ":" },	 [GLYPH_WAKER] = { "●", "o" },
		[GLYPH_WAKES_UP] = { "▲", "A" }, [GLYPH_WAKES_DOWN] = { "▼", "V" },
		[GLYPH_PINNED] = { "•", "*" },
	};

	return glyphs[glyph][ascii_only];
}

const char *level_glyph(double share)
{
	static const char *const levels[][7] = {
		{ " ", "▁", "▂", "▃", "▄", "▅", "▆" },
		{ " ", "_", "_", ".", ":", "=", "%" },
	};

	return levels[ascii_only][share > 0 ? (uint32_t)MIN(ceil(share * 6), 6) : 0];
}

const char *eighths_glyph(uint32_t eighths)
{
	static const char *const bars[][9] = {
		{ " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" },
		{ " ", "_", "_", ".", "-", "=", "%", "#", "#" },
	};

	return bars[ascii_only][eighths];
}

#include "ui/screen.h"

#include <curses.h>

#include "lib/clock.h"
#include "lib/i18n.h"
#include "lib/memory.h"
#include "ui/term/keys.h"
#include "ui/term/pen.h"

#define DRAW_NANOSECONDS (100 * 1000 * 1000)
#define BAR_COLUMNS 50

static struct {
	bool wants_ascii, was_tried, is_started;
	struct error *failure;
	struct config config;
	int64_t last_drawing;
} screen;

void screen_want_ascii(bool ascii)
{
	screen.wants_ascii = ascii;
}

static bool try_to_start(void)
{
	if (screen.was_tried)
		return screen.is_started;
	screen.was_tried = true;
	if ((screen.failure = config_load(&screen.config)) ||
	    (screen.failure = terminal_open(screen.config.mouse)))
		return false;
	styles_start(screen.wants_ascii || screen.config.ascii);
	return screen.is_started = true;
}

struct error *screen_start(struct config *config)
{
	try_to_start();

	struct error *failure = screen.failure;

	screen.failure = NULL;
	*config = screen.config;
	return failure;
}

void screen_stop(void)
{
	if (screen.is_started)
		terminal_close();
	screen.is_started = false;
}

static void draw_centred(int32_t row, enum style style, const char *text)
{
	struct pen pen = pen_in((struct rect){ .height = LINES, .width = COLS }, row);

	pen_move_to(&pen, MAX(COLS - string_width(text), 0) / 2);
	pen_string(&pen, style, text);
}

static void draw_status(const struct copy_status *status)
{
	const struct rect whole = { .height = LINES, .width = COLS };
	const int32_t width = MIN(COLS, BAR_COLUMNS), done = width * (int32_t)status->percent / 100;
	struct pen title = pen_in(whole, 0), bar = pen_in(whole, LINES / 2),
		   hint = pen_in(whole, LINES - 1);
	char *caption = copy_caption(status);

	attrset(A_NORMAL);
	erase();
	title.cover = hint.cover = STYLE_BAR;
	pen_printf(&title, STYLE_PLAIN, " %s", status->name);
	pen_finish(&title);
	draw_centred(LINES / 2 - 1, STYLE_STRONG, caption);
	if (status->stage == COPY_UNPACKING) {
		pen_move_to(&bar, (COLS - width) / 2);
		pen_repeat(&bar, STYLE_RUNNING, glyph(GLYPH_RUNNING), done);
		pen_repeat(&bar, STYLE_FAINT, glyph(GLYPH_RULE), width - done);
	}
	pen_string(&hint, STYLE_PLAIN, " ");
	pen_printf(&hint, STYLE_PLAIN, _("%s cancels"), action_key(ACTION_CANCEL));
	pen_finish(&hint);
	curs_set(0);
	refresh();
	free(caption);
}

static bool user_gives_up(void)
{
	struct terminal_input input;

	terminal_wait(0);
	while (terminal_read(&input)) {
		const enum action action =
			input.kind == INPUT_KEY ? input_action(&input) : ACTION_NONE;

		if (action == ACTION_CANCEL || action == ACTION_CLOSE || action == ACTION_QUIT)
			return true;
	}
	return terminal_must_quit();
}

bool screen_watch_copy(const struct copy_status *status)
{
	const int64_t now = monotonic_now();

	/* Until it sends something, the writer of a pipe may be asking for a password. */
	if (!screen.last_drawing ||
	    (status->stage == COPY_READING && !status->bytes && !screen.is_started))
		screen.last_drawing = now;
	if (now - screen.last_drawing < DRAW_NANOSECONDS || !try_to_start())
		return true;
	screen.last_drawing = now;
	if (user_gives_up())
		return false;
	draw_status(status);
	return true;
}

#include "ui/term/mouse.h"

#include <curses.h>

/* The rest of a report can be in the link's next packet. */
#define REPORT_MILLISECONDS 200
#define MOST_DIGITS 5
#define BYTE_BIAS 32

enum {
	KEY_DECIMAL_REPORT = KEY_MAX - 1,
	KEY_BYTE_REPORT = KEY_MAX - 2
};

enum {
	BUTTON_LEFT = 0,
	BUTTON_WHEEL_UP = 64,
	BUTTON_WHEEL_DOWN = 65,
	BUTTON_MODIFIERS = 4 | 8 | 16
};

/* Columns and lines count from 1. */
struct mouse_report {
	int32_t button, column, line;
};

static void claim(const char *sequence, int code)
{
	const int known = key_defined(sequence);

	if (known == KEY_MOUSE)
		define_key(sequence, 0);
	if (known == KEY_MOUSE || !known)
		define_key(sequence, code);
}

void mouse_start(void)
{
	mouseinterval(0);
	mousemask(BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
	claim("\033[<", KEY_DECIMAL_REPORT);
	claim("\033[M", KEY_BYTE_REPORT);
}

bool mouse_starts_report(uint32_t key)
{
	return key == SPECIAL_KEY(KEY_DECIMAL_REPORT) || key == SPECIAL_KEY(KEY_BYTE_REPORT) ||
	       key == SPECIAL_KEY(KEY_MOUSE);
}

/* Returns the byte after the digits. */
static int read_decimal(int32_t *number)
{
	int byte = getch();

	for (uint32_t digits = 0; digits < MOST_DIGITS && byte >= '0' && byte <= '9'; digits++) {
		*number = *number * 10 + byte - '0';
		byte = getch();
	}
	return byte;
}

/* BUTTON;COLUMN;LINE and then M, or m for a release. */
static bool read_decimal_report(struct mouse_report *report)
{
	return read_decimal(&report->button) == ';' && read_decimal(&report->column) == ';' &&
	       read_decimal(&report->line) == 'M';
}

static bool read_byte(int32_t *number)
{
	const int byte = getch();

	*number = byte - BYTE_BIAS;
	return byte != ERR && byte <= UINT8_MAX;
}

static bool read_byte_report(struct mouse_report *report)
{
	return read_byte(&report->button) && read_byte(&report->column) && read_byte(&report->line);
}

/* On the Linux console curses hears of the mouse from gpm. */
static bool read_curses_report(struct mouse_report *report)
{
	MEVENT event;

	if (getmouse(&event) != OK)
		return false;
	*report = (struct mouse_report){
		.button = event.bstate & BUTTON4_PRESSED   ? BUTTON_WHEEL_UP
			  : event.bstate & BUTTON5_PRESSED ? BUTTON_WHEEL_DOWN
							   : BUTTON_LEFT,
		.column = event.x + 1,
		.line = event.y + 1,
	};
	return event.bstate & (BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED);
}

static bool read_report(uint32_t key, struct mouse_report *report)
{
	if (key == SPECIAL_KEY(KEY_MOUSE))
		return read_curses_report(report);
	timeout(REPORT_MILLISECONDS);

	const bool is_whole = key == SPECIAL_KEY(KEY_DECIMAL_REPORT) ? read_decimal_report(report)
								     : read_byte_report(report);

	nodelay(stdscr, TRUE);
	return is_whole;
}

bool mouse_read_report(struct terminal_input *input)
{
	struct mouse_report report = { 0 };

	if (!read_report(input->key, &report) || report.column < 1 || report.line < 1)
		return false;

	const int32_t button = report.button & ~BUTTON_MODIFIERS;

	*input = (struct terminal_input){
		.kind = button == BUTTON_WHEEL_UP     ? INPUT_WHEEL_UP
			: button == BUTTON_WHEEL_DOWN ? INPUT_WHEEL_DOWN
						      : INPUT_CLICK,
		.y = report.line - 1,
		.x = report.column - 1,
	};
	return input->kind != INPUT_CLICK || button == BUTTON_LEFT;
}

/* Starting and ending curses, signals, and waiting for input. Only the main thread draws. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "lib/error.h"

/* A key is a character, or SPECIAL_KEY() of a curses key code. */
#define SPECIAL_KEY(code) (UINT32_C(0x200000) + (code))
#define CONTROL_KEY(letter) ((uint32_t)(letter)&0x1f)
#define ESCAPE_KEY 27

enum input_kind {
	INPUT_KEY,
	INPUT_CLICK,
	INPUT_WHEEL_UP,
	INPUT_WHEEL_DOWN,
	INPUT_RESIZE,
};

struct terminal_input {
	enum input_kind kind;
	uint32_t key;
	uint32_t typed; /* the same, but C-j and C-h are not taken for Enter and Backspace */
	int32_t y, x;
};

/* Starts curses and catches signals. Fails if the terminal cannot be driven. */
struct error *terminal_open(bool use_mouse);

/* Puts the terminal back. If a signal asked the program to end, it then ends by that signal. */
void terminal_close(void);

/* Takes the next input, if there is one, without waiting. */
bool terminal_read(struct terminal_input *input);

/* Sleeps until there is input or a wake-up, or for @milliseconds if that is not negative. */
void terminal_wait(int32_t milliseconds);

/* Ends terminal_wait(). Any thread may call it; the argument is ignored. */
void terminal_wake(void *unused);

/* Whether a signal or a hang-up has asked the program to end. */
bool terminal_must_quit(void);

/* Runs a program on the terminal and waits for it. No shell is involved. */
struct error *terminal_run(char *const arguments[]);

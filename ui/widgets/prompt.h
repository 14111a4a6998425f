/* The line editor at the bottom of the screen, with history, completion and errors in place. */
#pragma once

#include "lib/user_file.h"
#include "ui/term/pen.h"

struct prompt;

struct prompt_kind {
	const char *label;   /* untranslated, if it has words */
	const char *hint;    /* untranslated; shown above the line. Or NULL */
	const char *history; /* the name under which its lines are kept, or NULL */
	/* An error keeps the prompt open. It may open another prompt. */
	struct error *(*accept)(void *context, const char *line);
	/* Optional. Calls prompt_offer() with each word that can be typed. */
	void (*complete)(void *context, struct prompt *prompt);
	/* Optional. Calls prompt_add_example() with whole lines, when the prompt opens. */
	void (*propose)(void *context, struct prompt *prompt);
	bool one_key; /* accept the first key typed */
};

struct prompt_offer {
	char *word, *description; /* the description may be NULL */
};

/* Zero is a closed prompt. */
struct prompt {
	const struct prompt_kind *kind;
	void *context;
	struct text line;
	size_t at;
	struct error *error;

	struct lines history;
	size_t history_at;

	size_t word_start; /* of the word that is completed; `complete` may move it */
	ARRAY(struct prompt_offer) offers;
	size_t offer_at; /* 1 + the one that repeated Tabs have reached */

	ARRAY(struct prompt_offer) examples;
	size_t example_at; /* 1 + the one that Down has put on the line, or 0 */
	char *typed;	   /* the line as it was before that; else NULL */
};

/* Closes @prompt and opens it on the line @initial. The functions of @kind will get @context. */
void prompt_open(struct prompt *prompt, const struct prompt_kind *kind, void *context,
		 const char *initial);
void prompt_close(struct prompt *prompt);
/* Edits the line; Enter accepts it and Esc closes the prompt. */
void prompt_key(struct prompt *prompt, uint32_t key);

/* Proposes @word, which counts if it continues the word before the caret. */
void prompt_offer(struct prompt *prompt, const char *word);

/* The same with a line about it. Such words are listed as a menu, and completed with a blank. */
void prompt_offer_described(struct prompt *prompt, const char *word, const char *description);

/*
 * Proposes a whole @line. The examples are listed above the prompt, as far as they or their
 * @purpose hold each word that is typed, and Down steps through them.
 */
void prompt_add_example(struct prompt *prompt, const char *line, const char *purpose);

/* Draws the note and the line in the two rows of @area, and returns the caret's column. */
int32_t prompt_draw(const struct prompt *prompt, struct rect area);

/* Draws the menu of described words, or else the examples, over the last rows of @area. */
void prompt_draw_menu(const struct prompt *prompt, struct rect area);

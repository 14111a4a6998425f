/* A command line as one string: splitting it into words as a shell does, and quoting words. */
#pragma once

#include "lib/error.h"
#include "lib/memory.h"
#include "lib/text.h"

struct typed_word {
	char *text;
	size_t start;	   /* the byte of the line at which it begins */
	uint32_t *columns; /* the byte of the line for each byte of `text`, and for its end */
};

/* Zero is an empty list. */
struct typed_words {
	ARRAY(struct typed_word) list;
	char open_quote; /* the quote that the line ended in, or 0 */
	bool ends_in_word;
};

/*
 * Splits @line at blanks. It knows '...', "...", $'...' and the backslash, and expands nothing.
 * The error, for a quote that is not closed, has a column. @words is filled even then; free it.
 */
struct error *words_split(const char *line, struct typed_words *words);
void words_free(struct typed_words *words);

/* The byte of the line that @at, a pointer into one of the words, came from; else -1. */
int32_t words_column(const struct typed_words *words, const char *at);

/*
 * Appends @word so that a shell, or words_split(), reads it back; after a blank unless @out is
 * empty. Bytes that could act on a terminal are written as $'\xNN'.
 */
void word_append(const char *word, struct text *out);

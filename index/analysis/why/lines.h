/* An answer as the few lines that a person would paste into a bug report. */
#pragma once

#include "index/analysis/why/why.h"

enum why_tone {
	TONE_HEADLINE,
	TONE_FINDING,
	TONE_DETAIL, /* of the finding above it */
	TONE_NOTE,   /* what the trace does not tell */
};

struct why_line {
	char *text; /* sanitised, with its indentation */
	enum why_tone tone;
	uint64_t ordinal;	  /* the event that it is about, or ORDINAL_NONE */
	struct why_question next; /* what to ask about it; WHY_TRACE if nothing */
};

/* Zero is an empty one. */
struct why_lines {
	ARRAY(struct why_line) rows;
};

/* Appends the lines of @answer. It reads events, so it is not for the browser's main thread. */
void why_lines_fill(struct why_lines *lines, const struct why_answer *answer);
void why_lines_free(struct why_lines *lines);

/*
 * Values as the browser shows them. A returned string lasts until FORMAT_RING more have been made.
 */
#pragma once

#include "ui/browser.h"

#define FORMAT_RING 32
#define SPAN_COLUMNS 10

/* An empty buffer with that lifetime. */
struct text *format_buffer(void);
const char *format_string(const char *format, ...) PRINTF_LIKE(1, 2);

/* In the chosen time mode. Relative times have nanoseconds only if @precise. */
const char *format_time(const struct browser *browser, int64_t time, bool precise);
const char *format_span(const struct browser *browser, int64_t length);
const char *format_short_span(const struct browser *browser, int64_t length);
const char *format_count(uint64_t count);
const char *format_short_count(uint64_t count);
const char *format_size(uint64_t bytes);

/* "12,408 calls". */
const char *format_calls(uint64_t count);

/* With no @comm, under its last name. */
const char *format_task(const struct browser *browser, uint32_t task, uint32_t comm);
/* The same where no column tells the CPU: each CPU has an idle task, and they all read alike. */
const char *format_task_heading(const struct browser *browser, uint32_t task, uint32_t comm);

const char *format_name(const struct browser *browser, uint32_t name);

/* ", in the range of 12 ms, filtered" or the like; "" for the whole trace. */
const char *format_scope(struct browser *browser);

/* A qualified name, a::b::c, without as many qualifiers as keep it from fitting in @width columns.
 */
const char *format_fitted_name(const char *name, int32_t width);

enum style style_of_span(const struct browser *browser, int64_t length);

/* Draws @text, with what the search and the filter's pattern match in it marked. */
void draw_marked(struct browser *browser, struct pen *pen, enum style style, const char *text,
		 size_t length);

/* Draws a name in its colour, fitted to the room and marked likewise. */
void draw_name(struct browser *browser, struct pen *pen, uint32_t name);

/* Indents a row of a tree. */
void draw_guides(struct pen *pen, int32_t levels);

/*
 * Values as the browser shows them. A returned string lasts until FORMAT_RING more have been made.
 */
#pragma once

#include "ui/model/document.h"
#include "ui/term/pen.h"

#define FORMAT_RING 32
#define DURATION_COLUMNS 10

/* An empty buffer with that lifetime. */
struct text *format_buffer(void);
const char *format_string(const char *format, ...) PRINTF_LIKE(1, 2);

/* In the chosen time mode. Relative times have nanoseconds only if @precise. */
const char *format_time(const struct document *doc, int64_t time, bool precise);
const char *format_duration(const struct document *doc, int64_t length);
const char *format_short_duration(const struct document *doc, int64_t length);
/* For a stretch of the axis, and not a call. */
const char *format_axis_length(const struct document *doc, int64_t length);
/* A span's length, which is a count of events where only calls are timed. */
const char *format_span_length(const struct document *doc, int64_t length, bool is_short);
const char *format_count(uint64_t count);
const char *format_short_count(uint64_t count);
const char *format_size(uint64_t bytes);

/* "12,408 calls". */
const char *format_calls(uint64_t count);

/* With no @comm, under its last name. */
const char *format_task(const struct document *doc, uint32_t task, uint32_t comm);
/* The same where no column tells the CPU: each CPU has an idle task, and they all read alike. */
const char *format_task_heading(const struct document *doc, uint32_t task, uint32_t comm);

/* "CPU 3" for an event's `cpu`, with "@HOST" if the traces are of several machines. */
const char *format_cpu(const struct document *doc, uint16_t cpu);

/* The text of a name in the catalog, or "?" for 0. It lasts as long as the document. */
const char *format_name(const struct document *doc, uint32_t name);

/*
 * A qualified name, a::b::c, without as many qualifiers as keep it from fitting in @width columns.
 */
const char *format_fitted_name(const char *name, int32_t width);

enum style style_of_duration(const struct document *doc, int64_t length);

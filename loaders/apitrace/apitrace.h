/* What the parts of the apitrace loader share. */
#pragma once

#include "loaders/apitrace/header.h"
#include "loaders/apitrace/labels.h"
#include "loaders/apitrace/plain.h"
#include "loaders/apitrace/signatures.h"

/* An event's `type` is twice its function's ordinal, plus this if its tally has a string. */
#define CALL_HAS_STRING 1

struct apitrace {
	struct trace base;
	bool has_members; /* those below need freeing */
	struct container container;
	struct file_header header;
	struct signatures signatures;
	struct labels labels;
	/* Kept between calls, so that paging through a blob decodes it only once. */
	pthread_mutex_t blob_lock;
	struct plain_reader blob_reader;
};

static inline struct apitrace *apitrace_of(struct trace *trace)
{
	return CONTAINER_OF(trace, struct apitrace, base);
}

extern const struct loader apitrace_loader;

/* The loader's operations, as loaders/loader.h specifies them. */

/* cursor.c */
struct stream_cursor *apitrace_cursor_open(struct trace *trace, uint32_t stream, size_t read_size);
void apitrace_cursor_close(struct stream_cursor *base);
void apitrace_read(struct stream_cursor *base, struct batch *batch);
void apitrace_save(const struct stream_cursor *base, struct text *out);
void apitrace_restore(struct stream_cursor *base, struct reader *saved);

/* print.c */
void apitrace_text(struct trace *trace, const struct event *event, struct text *out);
size_t apitrace_print(struct trace *trace, const struct event *events, size_t count,
		      struct text *out);
void apitrace_print_start(struct trace *trace, struct text *out);

/* outline.c */
bool apitrace_may_hold(struct trace *trace, const struct event *event, const struct needle *needle);

/* fields.c */
void apitrace_fields(struct trace *trace, const struct event *event, struct field_sink *sink);
/* Gives @sink the one nameless value at @at of a payload, and returns its end. */
const uint8_t *apitrace_value(struct signatures *signatures, const uint8_t *at,
			      struct field_sink *sink);
/* Gives the innermost frame of the call's backtrace that has a source line. */
bool apitrace_locate(struct trace *trace, const struct event *event, struct text *path,
		     uint32_t *line);

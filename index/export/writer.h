/* What the formats of an export share: walking the selection's calls, and buffering the output. */
#pragma once

#include "index/export/export.h"

#define EXPORT_BUFFER_BYTES (256 << 10)

struct export_writer {
	struct call_walker walker; /* the format sets its handlers */
	struct index *index;
	const struct selection *selection;
	struct export_form *form;
	/* For a form with spans, the format sets this too. */
	void (*span)(struct export_writer *writer, const struct trace_span *span);
	struct error *error;
	struct job *job;
	struct export_sink *sink;
	struct text out;
};

/* Hands `out` to the sink. Once that refuses or the export is cancelled, `walker.stop` is set. */
void export_flush(struct export_writer *writer);

static inline void export_flush_if_full(struct export_writer *writer)
{
	if (UNLIKELY(writer->out.length >= EXPORT_BUFFER_BYTES))
		export_flush(writer);
}

/* Runs the handlers, or `span`, over the selection. Returns false if the export ended early. */
bool export_walk(struct export_writer *writer);

/* Flushes and frees. Returns the `error`. */
struct error *export_finish(struct export_writer *writer);

/* Each takes a fresh writer over, and finishes it. */
struct error *export_chrome(struct export_writer writer);
struct error *export_folded(struct export_writer writer);

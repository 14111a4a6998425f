/* A selection written for other tools, streaming, in bounded memory. */
#pragma once

#include "index/spans/spans.h"

enum export_format {
	EXPORT_CHROME, /* Trace Event JSON */
	EXPORT_FOLDED, /* stacks for flame graphs */
};

/* What is exported, and how. */
struct export_form {
	enum export_format format;
	struct span_kind *spans;   /* or NULL, for calls and events */
	struct span_counts counts; /* set by an export of spans */
};

/* Where an export goes. */
struct export_sink {
	/* Takes the next bytes, and may change @text. Returns false to end the export. */
	bool (*write)(struct export_sink *sink, struct text *text);
};

/* An error that says why @set cannot be exported as @format, or NULL. */
struct error *export_check(const struct trace_set *set, enum export_format format);

/*
 * Waits for the whole index and writes @selection, with the calls that are open at its edges
 * clipped to it. Being cancelled or ended by @sink is no error, and one with a column is that of
 * spans_visit(). @job may be NULL.
 */
struct error *export_to_sink(struct index *index, const struct selection *selection,
			     struct export_form *form, struct export_sink *sink, struct job *job);

/*
 * The same into the file at @path, which appears or changes only if the export is complete. It
 * refuses to touch a trace that is open.
 */
struct error *export_to_file(struct index *index, const struct selection *selection,
			     struct export_form *form, const char *path, struct job *job);

/*
 * An error if writing to @path would change a trace of @set. That includes a new file among a
 * trace's own, which could be taken for one of them the next time.
 */
struct error *protect_traces(const struct trace_set *set, const char *path);

/* What the commands that take --spans share. */
#pragma once

#include "index/spans/spans.h"
#include "src/session.h"

/*
 * As session_open(), for a command with --spans: also makes its *@kind, which the caller frees if
 * this succeeds, and finds the range in the complete index.
 */
enum exit_status spans_open(struct session *session, const struct options *options,
			    struct span_kind **kind);

/*
 * As session_close(), after a scan that came to @counts or failed with @error. First says what was
 * left out, or what is wrong with the question.
 */
enum exit_status spans_close(struct session *session, const struct span_kind *kind,
			     const struct span_counts *counts, struct error *error);

/* `dump --spans`. */
enum exit_status spans_dump(const struct options *options);

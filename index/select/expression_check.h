/* Checks that each part of an expression has a meaning in a trace, so that none fails in silence.
 */
#pragma once

#include "index/select/expression.h"
#include "lib/job.h"

/* Zero is no doubt. */
struct expression_doubt {
	struct error *error; /* with a column; the caller frees it */
	/* If not, the expression has a meaning and may run, but the user should hear this. */
	bool is_fatal;
};

/*
 * Looks for an event that gives each comparison a meaning: it has the fields, their types fit, and
 * a name or a label is one that occurs. That mostly takes a slice or two, and a scan of the trace
 * only to make sure that there is none. Returns the first fatal doubt, or else the first.
 *
 * Waits for as much of the index as the expression needs. Has no doubt if @job, which may be NULL,
 * is cancelled.
 */
struct expression_doubt expression_check(struct expression *expression, struct index *index,
					 struct job *job);

/* What the options of `report` ask, for the command and the browser alike. */
#pragma once

#include "index/analysis/groups.h"
#include "index/analysis/report.h"
#include "index/request/options.h"

/* Whether @options ask for a table of groups, and not for the report per name. */
bool question_wants_groups(const struct options *options);

/*
 * Compiles --spans, --by, --of, --histogram, --sort and --limit. With a NULL @set, checks only
 * their form. The error comes from option_error(), and leaves @question empty. It does not refer to
 * @options.
 */
struct error *question_compile(const struct options *options, const struct trace_set *set,
			       struct group_question *question);

/*
 * If @groups are empty because a key or the value is misspelt, an error that points at it. With
 * NULL for @options it only names it.
 */
struct error *question_check(const struct options *options, const struct group_question *question,
			     struct index *index, const struct groups *groups);

/* The order that --sort gives the report per name. */
struct error *question_report_order(const struct options *options, enum report_figure *order);

/* The kind that --spans gives, or NULL without it. The error comes from option_error(). */
struct error *question_span_kind(const struct options *options, struct span_kind **kind);

/*
 * If @where, which was compiled from @text (either may be NULL), selected none of the spans of
 * @counts because it has a misspelt field: an error with a column.
 */
struct error *question_check_where(const char *text, struct expression *where, struct index *index,
				   const struct span_counts *counts);

/* The members of a selection, for the files that implement selection.h. */
#pragma once

#include "ui/model/selection.h"
#include "ui/model/where_check.h"

struct ui_selection {
	struct document *doc;
	struct jobs *jobs;
	ARRAY(struct selection_step) steps; /* the first selects everything */
	struct request request;		    /* the last, compiled */
	bool range_is_pending;
	struct filter listed; /* the parts of the request's, and the bounds of a range that hides
				 the rest */
	char *lines[LINE_COUNT];
	uint64_t filter_version, range_version, search_version;
	bool marking;
	uint64_t anchor, cursor; /* the ends of a range that is being marked */

	struct regex *search;
	struct regex_scratch *scratch;
	struct matches *shown;
	/* The `shown` of an earlier edition, while that is carried over. */
	struct matches *inherited;
	struct matches *found; /* made on first use */
	bool checked;
	struct where_check *where_check; /* of the expression in force, or NULL */
	struct field_names field_names;
	uint64_t field_name_slices;
};

/* Takes over @line, which may be NULL. */
static inline void set_typed_line(struct ui_selection *selection, enum typed_line which, char *line)
{
	free(selection->lines[which]);
	selection->lines[which] = line;
}

/* Replaces the search; an empty @line clears it. After an error nothing has changed. */
struct error *selection_set_search(struct ui_selection *selection, const char *line);

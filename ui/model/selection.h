/*
 * What the user has narrowed the trace to, and what they search for. The selection is a stack of
 * steps. Each holds all the SELECTION options that were in force then, and the top one is compiled
 * as the command line's are, so an option that request_compile() knows needs no code here.
 */
#pragma once

#include "index/select/field_names.h"
#include "index/select/matches.h"
#include "ui/model/document.h"
#include "ui/model/jobs.h"
#include "ui/model/selection_step.h"

struct ui_selection;

enum typed_line {
	LINE_GREP,
	LINE_WHERE,
	LINE_SEARCH,
	LINE_COUNT,
};

enum range_state {
	RANGE_NONE,
	RANGE_MARKING, /* one end follows the cursor, and nothing is narrowed yet */
	RANGE_SET,
};

/* Selects everything. The arguments must outlast it. */
struct ui_selection *selection_new(struct document *doc, struct jobs *jobs);
void selection_free(struct ui_selection *selection);

/*
 * Changing it. Each change that makes a difference is one step, and after an error nothing has
 * changed. A new filter drops the jobs that read the old one.
 */

/* Adds the SELECTION options among @options as step_add() does. The error is from option_error().
 */
struct error *selection_apply(struct ui_selection *selection, const struct options *options);

/* Adds one option in the same way. */
struct error *selection_add(struct ui_selection *selection, enum option_id id, const char *value);

/* For any other change: edit a step_copy() of selection_step(). Takes @step over, also on error. */
struct error *selection_push(struct ui_selection *selection, struct selection_step step);

/* Takes back the last step, or stops marking a range. Returns false if there is nothing to undo. */
bool selection_undo(struct ui_selection *selection);

/* Repeats the steps and the search of @old, which is a selection in the same traces reopened. */
struct error *selection_carry_over(struct ui_selection *selection, const struct ui_selection *old);

/* Finds the range once the index has come that far; until then it is empty. Once a turn. */
void selection_update(struct ui_selection *selection);

/*
 * An empty line clears. A pattern with no capital letter ignores case, and for LINE_GREP a leading
 * '!' inverts it. After an error, which has a column, nothing has changed.
 */
struct error *selection_set_line(struct ui_selection *selection, enum typed_line which,
				 const char *line);

/* TASK_NONE shows all. */
void selection_set_task(struct ui_selection *selection, uint32_t task);
void selection_hide_routine(struct ui_selection *selection, bool hide);

/* RANGE_MARKING puts the first end at @ordinal, and RANGE_SET the second. */
void selection_set_range(struct ui_selection *selection, enum range_state state, uint64_t ordinal);

/* The cursor calls it when it moves: matches are counted outward from there. */
void selection_follow(struct ui_selection *selection, uint64_t ordinal);

/* Reading it. */

/* A number that rises when a filter changes or, @with_range, also the range. */
uint64_t selection_version(const struct ui_selection *selection, bool with_range);

/* The step in force, and what it compiles to. Both are valid until the next change. */
const struct selection_step *selection_step(const struct ui_selection *selection);
const struct request *selection_request(const struct ui_selection *selection);

/* How many steps there are to undo. */
size_t selection_steps(const struct ui_selection *selection);

/* As it would be typed at its prompt, or NULL. */
const char *selection_line(const struct ui_selection *selection, enum typed_line which);

/*
 * These are valid until a filter changes. The first is for lists of events, and so includes the
 * range unless that is only shaded.
 */
const struct filter *selection_filter(const struct ui_selection *selection);
struct selection selection_get(const struct ui_selection *selection);

/*
 * Compiles a copy that outlasts any change. Its range is left for request_find_range(). Free its
 * filter with filter_free().
 */
struct error *selection_copy(const struct ui_selection *selection, struct request *copy);

enum range_state selection_range_state(const struct ui_selection *selection);

/* The ordinals of the range, also while it is being marked. Returns false if it has none. */
bool selection_range(const struct ui_selection *selection, uint64_t *from, uint64_t *to);

/* When that range starts and ends. A range of time that holds no event has these too. */
bool selection_range_times(const struct ui_selection *selection, int64_t *start, int64_t *end);

/* The events that the filters show; NULL if that is all of them. */
struct matches *selection_shown(const struct ui_selection *selection);

/* The same if more than a task or the routine queries is filtered: then matches are counted and
 * marked. */
struct matches *selection_counted(const struct ui_selection *selection);

/* The first shown event from @from on or, @backward, the last before it. */
enum found selection_find_shown(struct ui_selection *selection, uint64_t from, bool backward,
				uint64_t *ordinal);

/* Whether the filters show the indexed event at @ordinal; true while that is not known. */
bool selection_shows(struct ui_selection *selection, uint64_t ordinal);

/* Once for each filter, when its count is complete: what is wrong with it, or NULL. */
struct error *selection_check(struct ui_selection *selection);

/* The fields that events are known to have. */
const struct field_names *selection_field_names(struct ui_selection *selection);

/* Searching. */

/* Finds, from byte @at on, what is marked in a row: the search, or else a pattern that shows. */
bool selection_find_mark(const struct ui_selection *selection, const char *text, size_t length,
			 size_t at, size_t bounds[2]);

/* Whether the search of the ui_selection @context matches @text. */
bool selection_search_finds(void *context, const char *text);

/* The shown events that the search matches; NULL if there is no search. */
struct matches *selection_search_matches(struct ui_selection *selection);

/*
 * The events to mark on a timeline: those that the search matches or else the counted ones; or
 * NULL. Valid until the filter or the search changes. A search is marked once the index is
 * complete.
 */
struct matches *selection_marked(struct ui_selection *selection);

/* A number that rises when the search changes. */
uint64_t selection_search_version(const struct ui_selection *selection);

/* Why a search found nothing. */
struct error *selection_search_failure(const struct ui_selection *selection);

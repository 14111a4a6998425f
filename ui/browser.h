/* The state that the panes share: the trace, the cursor, the filters and the panes themselves. */
#pragma once

#include "index/select/matches.h"
#include "index/query/position.h"
#include "index/query/preview.h"
#include "index/analysis/tasks.h"
#include "index/analysis/timeline.h"
#include "index/select/field_names.h"
#include "ui/model/bookmarks.h"
#include "ui/model/jobs.h"
#include "ui/widgets/pane.h"
#include "ui/widgets/prompt.h"

#define JUMPS_KEPT 100

/* In the order of their actions. */
enum tab {
	TAB_EVENTS,
	TAB_TREE,
	TAB_TIMELINE,
	TAB_TASKS,
	TAB_GRAPH,
	TAB_REPORT,
	TAB_DIFF, /* only when two traces are compared */
	TAB_COUNT,
};

enum time_mode {
	TIME_RELATIVE,
	TIME_ABSOLUTE,
	TIME_WALL_CLOCK,
};

struct filters {
	struct filter filter;
	char *grep, *where, *search; /* as typed, or NULL */
	struct regex *search_regex;
	struct regex_scratch *scratch;
	struct matches *shown; /* NULL if every event is */
	struct matches *found; /* those of them that the search matches; made on first use */
	bool checked;	       /* the finished filter has been looked over for mistakes */
	struct vocabulary vocabulary;
	uint64_t vocabulary_slices;
};

/* A move that has to wait for the index or for a scan. */
struct errand {
	enum {
		ERRAND_NONE,
		ERRAND_POSITION,
		ERRAND_LANDING, /* on the nearest event that the filter shows */
		ERRAND_SEARCH,
		ERRAND_ACTION, /* a pane's own: the action is tried again */
	} kind;
	struct position position;
	int64_t origin;
	uint64_t from;
	bool backward, wrapped;
	bool quiet;	  /* about landing outside the trace */
	bool previewed;	  /* that has been tried */
	bool checks_time; /* the event must have the time `origin`; if not, that time counts */
	enum action action;
};

/* A search for one related event, on another thread. */
struct seeker {
	struct job job;
	struct index *index;
	enum action action;
	uint64_t from, found;
	uint32_t task;
};

struct browser {
	struct trace_set *set;
	struct index *index;
	struct index_progress progress; /* as of this turn of the loop */
	struct task_table whole;	/* likewise */
	int64_t end_estimate;		/* of the trace, until the index knows; or TIME_NONE */
	int64_t next_catch_up;		/* with a growing index, not before this */
	int64_t deadline;		/* until when this turn may decode in search of matches */

	/*
	 * The cursor is the event at `at`, or in the preview while the index has not come that far.
	 */
	struct cursor cursor;
	uint64_t at;
	struct preview preview;
	bool previewing;
	struct {
		uint64_t at;
		enum tab tab;
	} jumps[JUMPS_KEPT];
	uint32_t jump_count;
	struct errand errand;
	struct seeker seeker;

	struct filters filters;
	struct {
		enum {
			RANGE_NONE,
			RANGE_MARKING,
			RANGE_SET
		} state;
		uint64_t anchor, end;
	} range;
	uint64_t selection_version; /* rises when a filter or the range changes */
	struct job_list jobs;
	struct transfer *transfer; /* a file that is being written, or asked about */

	struct pane *tabs[TAB_COUNT];
	enum tab tab, last_listing;
	ARRAY(struct pane *) overlays;
	struct pane *side_inspector;
	struct minimap *minimap;
	struct prompt prompt;
	struct bookmarks bookmarks;
	char *message;
	enum style message_style;
	uint32_t problems_seen;
	enum time_mode time_mode;
	bool time_mode_is_chosen, maximised, fold_loops;

	/* Requests to the loop. */
	bool wants_quit, wants_reload, wants_another_turn;
	bool drew_in_part;	   /* so the next turn comes soon, and draws more */
	uint64_t patience;	   /* how much a turn may decode before it draws what it has */
	struct browser *hand_over; /* to the other side of a comparison */
};

/* Whether this turn has decoded enough, so that what can wait should. */
static inline bool browser_turn_is_spent(const struct browser *browser)
{
	return browser->cursor.work > browser->patience;
}

/* Takes @set over, and opens its index. */
struct browser *browser_new(struct trace_set *set, bool fold_loops);
void browser_free(struct browser *browser);

/* Catches up with the index and with finished work. Once a turn, before input and drawing. */
void browser_update(struct browser *browser);

/* Whether something is running whose progress shows. */
bool browser_is_busy(struct browser *browser);

/* NULL if there is none yet. Valid until the cursor is used again. */
const struct event *browser_event(struct browser *browser);

/* The same, but NULL in a preview too, so that the event is the one at `at`. */
const struct event *browser_indexed_event(struct browser *browser);

/* The function that the cursor's event opens or closes, or else its name; 0 if there is none. */
uint32_t browser_name(struct browser *browser);

/* Shows a line of text until the next key. */
void browser_say(struct browser *browser, const char *format, ...) PRINTF_LIKE(2, 3);
/* The same for @error, if it is not NULL, which it frees. */
void browser_complain(struct browser *browser, struct error *error);

/* The pane that takes the keys. */
struct pane *browser_pane(const struct browser *browser);
void browser_show(struct browser *browser, enum tab tab);

/* Turns to the events or the call tree, whichever was shown last. */
void browser_show_cursor(struct browser *browser);
void browser_push(struct browser *browser, struct pane *overlay);
void browser_pop(struct browser *browser);

/* The filters, and the range if one is set. */
struct selection browser_selection(const struct browser *browser);

/* The ordinals of the range, also while it is being marked. Returns false if there is none. */
bool browser_range(const struct browser *browser, uint64_t *from, uint64_t *to);

/* The time from the first event to the last, estimated until the index is whole; at least 1. */
int64_t browser_span(const struct browser *browser);

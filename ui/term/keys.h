/* What the keys do. The help pane, the hints and the configuration all read this one table. */
#pragma once

#include "lib/text.h"
#include "ui/term/terminal.h"

enum action {
	ACTION_NONE,
	/* In the order of the tabs. */
	ACTION_EVENTS,
	ACTION_TREE,
	ACTION_TIMELINE,
	ACTION_TASKS,
	ACTION_GRAPH,
	ACTION_REPORT,
	ACTION_DIFF,
	ACTION_STATE,
	ACTION_NEXT_PANE,
	ACTION_PREVIOUS_PANE,
	ACTION_MAXIMISE,
	ACTION_INFO,
	ACTION_HELP,
	ACTION_CLOSE,
	ACTION_QUIT,

	ACTION_DOWN,
	ACTION_UP,
	ACTION_PAGE_DOWN,
	ACTION_PAGE_UP,
	ACTION_FIRST,
	ACTION_LAST,
	ACTION_LEFT,
	ACTION_RIGHT,
	ACTION_OPEN,
	ACTION_GO_TO,
	ACTION_BACK,
	ACTION_BOOKMARK,
	ACTION_BOOKMARKS,
	ACTION_DELETE,

	ACTION_SEARCH,
	ACTION_SEARCH_NEXT,
	ACTION_SEARCH_PREVIOUS,
	ACTION_GREP,
	ACTION_WHERE,
	ACTION_COMMAND,
	ACTION_UNDO,
	ACTION_THIS_VALUE,
	ACTION_RANGE,
	ACTION_ALL_TASKS,
	ACTION_ROUTINE,
	ACTION_CANCEL,

	ACTION_FOLD,
	ACTION_UNFOLD,
	ACTION_FOLD_ALL,
	ACTION_UNFOLD_ALL,
	ACTION_LOOPS,
	ACTION_FOCUS,
	ACTION_DROP,
	ACTION_HIDE,
	ACTION_PARENT,
	ACTION_LONGEST_CHILD,
	ACTION_PREVIOUS_SIBLING,
	ACTION_NEXT_SIBLING,
	ACTION_OTHER_END,
	ACTION_PREVIOUS_DRAW,
	ACTION_NEXT_DRAW,
	ACTION_PREVIOUS_FRAME,
	ACTION_NEXT_FRAME,

	ACTION_ZOOM_IN,
	ACTION_ZOOM_OUT,
	ACTION_PAN_LEFT,
	ACTION_PAN_RIGHT,
	ACTION_FIT,
	ACTION_PLOT,
	ACTION_LANE,
	ACTION_PIN,

	ACTION_STACKS,
	ACTION_WHY,
	ACTION_CALLERS,
	ACTION_CALLERS_GRAPH,
	ACTION_WAKER,
	ACTION_WAKEE,
	ACTION_WORST_WAKEUP,
	ACTION_SORT,
	ACTION_LARGEST,
	ACTION_GROUP_BY,
	ACTION_FLAME,
	ACTION_LIFE,
	ACTION_BLOB_VIEW,

	ACTION_TIME_MODE,
	ACTION_COLUMNS,
	ACTION_WRAP,
	ACTION_RELOAD,
	ACTION_COPY_ROW,
	ACTION_COPY_COMMAND,
	ACTION_EDIT_SOURCE,
	ACTION_SAVE_BLOB,
	ACTION_EXPORT,
	ACTION_REDRAW,
	ACTION_COUNT,
};

struct action_row {
	const char *name;    /* in the configuration */
	const char *keys;    /* the default ones, separated by spaces */
	const char *help;    /* untranslated */
	const char *section; /* on the first row of each part of the help */
};

extern const struct action_row action_rows[ACTION_COUNT];

/* Sets the default keys. */
void keys_reset(void);

/*
 * Binds a key such as "j", "C-n" or "PgDn" to an action, or to "none". Returns a message if it
 * cannot.
 */
const char *keys_bind(const char *key, const char *action);

/* ACTION_NONE if @input is no key, or one that is not bound. */
enum action input_action(const struct terminal_input *input);

/* Appends the keys that are bound to @action, separated by spaces. */
void action_keys(enum action action, struct text *out);

/* The first of them, or "". Valid until the keys change. */
const char *action_key(enum action action);

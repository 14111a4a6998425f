/* Which pane the user is in, and the prompt and message line under it. */
#pragma once

#include "ui/widgets/pane.h"
#include "ui/widgets/prompt.h"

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

struct workspace {
	struct pane *tabs[TAB_COUNT];
	enum tab tab, last_listing;
	ARRAY(struct pane *) overlays; /* panes that were opened over the tab, the latest last */
	struct prompt prompt;
	char *message; /* or NULL */
	enum style message_style;
	struct ui_context *hand_over; /* set it to give the keys to a comparison's other side */
};

/* Shows a line of text until the next key. */
void workspace_say(struct workspace *workspace, const char *format, ...) PRINTF_LIKE(2, 3);

/* The same for @error, if it is not NULL, which it frees. */
void workspace_complain(struct workspace *workspace, struct error *error);

/* The pane that takes the keys. */
struct pane *workspace_pane(const struct workspace *workspace);

/* Closes the overlays and turns to @tab, if there is one. */
void workspace_show(struct workspace *workspace, enum tab tab);

/* Turns to the events or the call tree, whichever was shown last. */
void workspace_show_cursor(struct workspace *workspace);

/* Takes @overlay over. It replaces the top one if that is of the same kind. */
void workspace_push(struct workspace *workspace, struct pane *overlay);

/* Frees the top overlay. There must be one. */
void workspace_pop(struct workspace *workspace);

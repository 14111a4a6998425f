#include "ui/draw/guides.h"

#include "lib/i18n.h"

// clang-format off
#define KEYS(...) ((const struct hint[]){ __VA_ARGS__, { 0 } })
#define SCROLLS { ACTION_RIGHT, N_("scroll right") }, { ACTION_LEFT, N_("scroll left") }

const struct pane_guide events_guide = {
	N_("Events"),
	N_("Every event, in time order."),
	KEYS({ ACTION_OPEN, N_("show the event's fields") }, { ACTION_GO_TO, NULL },
	     { ACTION_SEARCH, NULL }, { ACTION_GREP, NULL }, { ACTION_WHERE, NULL },
	     { ACTION_THIS_VALUE, NULL }, { ACTION_ALL_TASKS, NULL }, { ACTION_UNDO, NULL },
	     { ACTION_WHY, NULL }, { ACTION_STACKS, NULL }, { ACTION_WAKER, NULL },
	     { ACTION_WAKEE, NULL }, { ACTION_OTHER_END, NULL },
	     { ACTION_RIGHT, N_("scroll right") }, { ACTION_LEFT, N_("scroll left") },
	     { ACTION_WRAP, NULL }, { ACTION_COLUMNS, NULL }, { ACTION_TIME_MODE, NULL }),
};

const struct pane_guide tree_guide = {
	N_("Call tree"),
	N_("Each task's calls, or each frame's, in the order in which they were made."),
	KEYS({ ACTION_RIGHT, N_("unfold") }, { ACTION_LEFT, N_("fold") },
	     { ACTION_LONGEST_CHILD, NULL }, { ACTION_PARENT, NULL },
	     { ACTION_NEXT_SIBLING, NULL }, { ACTION_PREVIOUS_SIBLING, NULL },
	     { ACTION_OPEN, N_("show the call's arguments") }, { ACTION_WHY, NULL },
	     { ACTION_CALLERS, NULL }, { ACTION_FOCUS, NULL }, { ACTION_DROP, NULL },
	     { ACTION_HIDE, NULL }, { ACTION_UNDO, NULL }, { ACTION_FOLD_ALL, NULL },
	     { ACTION_UNFOLD_ALL, NULL }, { ACTION_LOOPS, NULL }, { ACTION_EDIT_SOURCE, NULL },
	     { ACTION_PAN_RIGHT, N_("scroll right") }, { ACTION_PAN_LEFT, N_("scroll left") },
	     { ACTION_WRAP, NULL }, { ACTION_COLUMNS, NULL }),
};

const struct pane_guide timeline_guide = {
	N_("Timeline"),
	N_("Time runs to the right, with a lane for each task and CPU."),
	KEYS({ ACTION_ZOOM_IN, NULL }, { ACTION_ZOOM_OUT, NULL },
	     { ACTION_PAN_LEFT, N_("pan left") }, { ACTION_PAN_RIGHT, NULL }, { ACTION_FIT, NULL },
	     { ACTION_RIGHT, N_("a column later") }, { ACTION_LEFT, N_("a column earlier") },
	     { ACTION_OPEN, N_("go to the event") }, { ACTION_WHY, NULL }, { ACTION_FOLD, NULL },
	     { ACTION_UNFOLD, NULL }, { ACTION_PIN, NULL }, { ACTION_DELETE, NULL },
	     { ACTION_PLOT, NULL }, { ACTION_LANE, NULL }, { ACTION_LARGEST, NULL },
	     { ACTION_RANGE, NULL }),
};

const struct pane_guide tasks_guide = {
	N_("Tasks"),
	N_("What each thread did and, where switches are recorded, how long it ran, waited and slept."),
	KEYS({ ACTION_OPEN, N_("narrow the other panes to this task; on a process, fold or unfold") },
	     { ACTION_ALL_TASKS, NULL }, { ACTION_RIGHT, N_("next column") },
	     { ACTION_LEFT, N_("previous column") }, { ACTION_SORT, NULL },
	     { ACTION_LARGEST, N_("to the worst instance of this figure") },
	     { ACTION_WORST_WAKEUP, NULL }, { ACTION_FOLD_ALL, NULL }, { ACTION_UNFOLD_ALL, NULL }),
};

const struct pane_guide graph_guide = {
	N_("Call graph"),
	N_("Calls merged by their path, heaviest first. Self time leaves out the calls inside."),
	KEYS({ ACTION_RIGHT, N_("unfold") }, { ACTION_LEFT, N_("fold") },
	     { ACTION_LONGEST_CHILD, NULL }, { ACTION_PARENT, NULL },
	     { ACTION_OPEN, N_("go to the longest call on this path, or to a sample") },
	     { ACTION_FLAME, N_("as a flame graph, in which the arrows move; again, as a tree") },
	     { ACTION_ZOOM_IN, N_("in the flame graph, widen this call to the screen") },
	     { ACTION_ZOOM_OUT, NULL }, { ACTION_CALLERS, NULL }, { ACTION_CALLERS_GRAPH, NULL },
	     { ACTION_FOCUS, NULL }, { ACTION_DROP, NULL }, { ACTION_HIDE, NULL },
	     { ACTION_UNDO, NULL }, { ACTION_FOLD_ALL, NULL }, { ACTION_UNFOLD_ALL, NULL }),
};

const struct pane_guide report_guide = {
	N_("Report"),
	N_("Totals per name. Self time leaves out the calls inside."),
	KEYS({ ACTION_OPEN, N_("list the instances, slowest first; for samples, the callers") },
	     { ACTION_SORT, NULL }, { ACTION_SEARCH, NULL }, { ACTION_CALLERS, NULL },
	     { ACTION_CALLERS_GRAPH, NULL }, { ACTION_THIS_VALUE, NULL }, { ACTION_FOCUS, NULL },
	     { ACTION_DROP, NULL }, { ACTION_HIDE, NULL }, { ACTION_UNDO, NULL }),
};

const struct pane_guide diff_guide = {
	N_("Comparison"),
	N_("What changed between two runs. A change is the new figure less the old."),
	KEYS({ ACTION_OPEN, N_("list the instances in the chosen run") },
	     { ACTION_LEFT, N_("choose the old side") },
	     { ACTION_RIGHT, N_("choose the new side") },
	     { ACTION_FLAME, N_("by call path; again, by name") }, { ACTION_SORT, NULL },
	     { ACTION_SEARCH, NULL }),
};

const struct pane_guide call_diff_guide = {
	N_("Calls compared"),
	N_("Two runs or frames, aligned call by call. Equal stretches are folded."),
	KEYS({ ACTION_SEARCH_NEXT, N_("next difference") },
	     { ACTION_SEARCH_PREVIOUS, N_("previous difference") },
	     { ACTION_LEFT, N_("choose the old side") },
	     { ACTION_RIGHT, N_("choose the new side") },
	     { ACTION_OPEN, N_("show the call's arguments") }),
};

const struct pane_guide inspector_guide = {
	N_("Inspector"),
	N_("The fields of one event, or the arguments and result of one call."),
	KEYS({ ACTION_OPEN, N_("fold or unfold") }, { ACTION_THIS_VALUE, NULL },
	     { ACTION_GROUP_BY, N_("make a table, grouped by this field") },
	     { ACTION_COPY_ROW, NULL }, { ACTION_BLOB_VIEW, NULL }, { ACTION_SAVE_BLOB, NULL },
	     { ACTION_LIFE, NULL }, { ACTION_FOLD_ALL, NULL }, { ACTION_UNFOLD_ALL, NULL }),
};

const struct pane_guide instances_guide = {
	N_("Instances"),
	N_("The calls of one function, slowest first, or the events of one name."),
	KEYS({ ACTION_OPEN, N_("go to the event") }, { ACTION_CALLERS, NULL },
	     SCROLLS),
};

const struct pane_guide callers_guide = {
	N_("Callers and callees"),
	N_("Who calls one function, and what it calls."),
	KEYS({ ACTION_OPEN, N_("go to the longest call on this path, or to a sample") },
	     { ACTION_CALLERS, N_("the same for this function") }, { ACTION_CALLERS_GRAPH, NULL },
	     SCROLLS),
};

const struct pane_guide stacks_guide = {
	N_("Stacks"),
	N_("The calls that every task has open at the cursor."),
	KEYS({ ACTION_OPEN, N_("go to the event") }, { ACTION_SEARCH, NULL },
	     SCROLLS),
};

const struct pane_guide bookmarks_guide = {
	N_("Bookmarks"),
	N_("The places that you marked in this trace. They are kept between sessions."),
	KEYS({ ACTION_OPEN, N_("go to the event") }, { ACTION_BOOKMARK, N_("rename") },
	     { ACTION_DELETE, N_("delete") }),
};

const struct pane_guide why_guide = {
	N_("Why"),
	N_("Where a call's time went, beside a typical call of its function."),
	KEYS({ ACTION_OPEN, N_("go to the event") }, { ACTION_WHY, N_("ask why of this line") },
	     { ACTION_CLOSE, N_("back to the question before") },
	     { ACTION_TIMELINE, N_("see the path of wake-ups on the timeline") },
	     { ACTION_COPY_ROW, NULL }),
};

const struct pane_guide groups_guide = {
	N_("Table"),
	N_("The selected calls, events or spans, grouped by --by and measured by --of."),
	KEYS({ ACTION_OPEN, N_("list the group's rows, largest first") },
	     { ACTION_LARGEST, N_("to the group's largest row") }, { ACTION_SORT, NULL },
	     { ACTION_SEARCH, NULL }, { ACTION_COPY_COMMAND, NULL },
	     SCROLLS),
};

const struct pane_guide rows_guide = {
	N_("Rows"),
	N_("The rows of one group of a table, or the spans of one kind."),
	KEYS({ ACTION_OPEN, N_("go to the event") }, { ACTION_OTHER_END, N_("to the span's end") },
	     { ACTION_SORT, N_("by time; again, by value") },
	     SCROLLS),
};

const struct pane_guide state_guide = {
	N_("Graphics state"),
	N_("The state under which the cursor's call runs. A * marks what differs from the previous draw."),
	KEYS({ ACTION_OPEN, N_("go to the call that set it; on a shader, read its source") },
	     { ACTION_NEXT_DRAW, NULL }, { ACTION_PREVIOUS_DRAW, NULL },
	     { ACTION_NEXT_FRAME, NULL }, { ACTION_PREVIOUS_FRAME, NULL },
	     { ACTION_SEARCH_NEXT, N_("next difference") },
	     { ACTION_SEARCH_PREVIOUS, N_("previous difference") }, { ACTION_LIFE, NULL },
	     { ACTION_COPY_ROW, NULL }),
};

const struct pane_guide source_guide = {
	N_("Shader"),
	N_("The source as it was compiled and linked."),
	KEYS({ ACTION_OPEN, N_("go to the event") }, { ACTION_SEARCH, NULL }),
};

const struct pane_guide life_guide = {
	N_("An object's life"),
	N_("The calls that create, fill, set, bind, draw with and delete one object."),
	KEYS({ ACTION_OPEN, N_("go to the event") }, { ACTION_SEARCH, NULL },
	     SCROLLS),
};
// clang-format on

const struct pane_guide *current_guide(const struct workspace *workspace)
{
	static const struct pane_guide *const of_tab[TAB_COUNT] = {
		&events_guide, &tree_guide,   &timeline_guide, &tasks_guide,
		&graph_guide,  &report_guide, &diff_guide,
	};

	return workspace->overlays.count ? workspace_pane(workspace)->operations->guide
					 : of_tab[workspace->tab];
}

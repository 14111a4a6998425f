#include "ui/term/keys.h"

#include <curses.h>
#include <stdlib.h>

#include "lib/i18n.h"
#include "lib/sanitize.h"

#define MOST_BINDINGS 512
#define KEY_NAME_BYTES 16

const struct action_row action_rows[ACTION_COUNT] = {
	[ACTION_NONE] = { "none", "", NULL, NULL },
	[ACTION_EVENTS] = { "events", "1", N_("events: everything in time order"), N_("Panes") },
	[ACTION_TREE] = { "tree", "2", N_("call tree"), NULL },
	[ACTION_TIMELINE] = { "timeline", "3", N_("timeline"), NULL },
	[ACTION_TASKS] = { "tasks", "4", N_("tasks"), NULL },
	[ACTION_GRAPH] = { "graph", "5", N_("call graph: calls merged by path"), NULL },
	[ACTION_REPORT] = { "report", "6", N_("report: totals per name"), NULL },
	[ACTION_DIFF] = { "diff", "7", N_("the comparison, in 'tracenav diff'"), NULL },
	[ACTION_STATE] = { "state", "8", N_("graphics state at the cursor"), NULL },
	[ACTION_NEXT_PANE] = { "next-pane", "Tab", N_("next pane"), NULL },
	[ACTION_PREVIOUS_PANE] = { "previous-pane", "S-Tab", N_("previous pane"), NULL },
	[ACTION_MAXIMISE] = { "maximise", "O", N_("give the pane the whole screen, or stop"),
			      NULL },
	[ACTION_INFO] = { "info", "i", N_("information about the trace"), NULL },
	[ACTION_HELP] = { "help", "? F1", N_("this help"), NULL },
	[ACTION_CLOSE] = { "close", "q", N_("close the pane, or quit"), NULL },
	[ACTION_QUIT] = { "quit", "Q", N_("quit"), NULL },

	[ACTION_DOWN] = { "down", "j Down", N_("down"), N_("Moving") },
	[ACTION_UP] = { "up", "k Up", N_("up"), NULL },
	[ACTION_PAGE_DOWN] = { "page-down", "PgDn Space C-f", N_("a page down"), NULL },
	[ACTION_PAGE_UP] = { "page-up", "PgUp b C-b", N_("a page up"), NULL },
	[ACTION_FIRST] = { "first", "g Home", N_("to the start"), NULL },
	[ACTION_LAST] = { "last", "G End", N_("to the end"), NULL },
	[ACTION_LEFT] = { "left", "h Left", N_("left; in a tree, fold"), NULL },
	[ACTION_RIGHT] = { "right", "l Right", N_("right; in a tree, unfold"), NULL },
	[ACTION_OPEN] = { "open", "Enter",
			  N_("open: arguments, a task's events, a name's instances"), NULL },
	[ACTION_GO_TO] = { "go-to", "t",
			   N_("go to a position: 1538.54, @4.1, +2ms, 90%, #9120, f56"), NULL },
	[ACTION_BACK] = { "back", "Backspace", N_("jump back"), NULL },
	[ACTION_BOOKMARK] = { "bookmark", "m",
			      N_("set or clear a bookmark; in their list, rename it"), NULL },
	[ACTION_BOOKMARKS] = { "bookmarks", "'", N_("list the bookmarks"), NULL },
	[ACTION_DELETE] = { "delete", "D Delete", N_("delete the bookmark or plot; hide the lane"),
			    NULL },

	[ACTION_SEARCH] = { "search", "/", N_("search"), N_("Searching and filtering") },
	[ACTION_SEARCH_NEXT] = { "search-next", "n", N_("next match"), NULL },
	[ACTION_SEARCH_PREVIOUS] = { "search-previous", "N", N_("previous match"), NULL },
	[ACTION_GREP] = { "grep", "&", N_("filter by regex; !regex hides, and an empty one clears"),
			  NULL },
	[ACTION_WHERE] = { "where", "=", N_("filter by expression, such as duration > 5ms"), NULL },
	[ACTION_COMMAND] = { "command", ":",
			     N_("type a command line: a selection, or a command to open"), NULL },
	[ACTION_UNDO] = { "undo", "U", N_("undo the last step of the selection"), NULL },
	[ACTION_THIS_VALUE] = { "this-value", "*",
				N_("find the other events with this value or name"), NULL },
	[ACTION_RANGE] = { "range", "v",
			   N_("start, end or clear the range for tasks, graph and report"), NULL },
	[ACTION_ALL_TASKS] = { "all-tasks", "A", N_("narrow to this task, or show all again"),
			       NULL },
	[ACTION_ROUTINE] = { "routine", "H", N_("hide or show routine queries"), NULL },
	[ACTION_CANCEL] = { "cancel", "Esc", N_("cancel what is running"), NULL },

	[ACTION_FOLD] = { "fold", "c", N_("fold"), N_("Calls") },
	[ACTION_UNFOLD] = { "unfold", "e", N_("unfold"), NULL },
	[ACTION_FOLD_ALL] = { "fold-all", "C", N_("fold all"), NULL },
	[ACTION_UNFOLD_ALL] = { "unfold-all", "E", N_("unfold all"), NULL },
	[ACTION_LOOPS] = { "loops", "z", N_("fold loops into one row, or stop"), NULL },
	[ACTION_FOCUS] = { "focus", ">", N_("keep only this function and what it calls (-F)"),
			   NULL },
	[ACTION_DROP] = { "drop", "K", N_("drop this function and what it calls (-N)"), NULL },
	[ACTION_HIDE] = { "hide", "~", N_("hide this function; its children move up (-H)"), NULL },
	[ACTION_PARENT] = { "parent", "u", N_("to the caller"), NULL },
	[ACTION_LONGEST_CHILD] = { "longest-child", "L", N_("to the longest child"), NULL },
	[ACTION_PREVIOUS_SIBLING] = { "previous-sibling", ",", N_("previous sibling"), NULL },
	[ACTION_NEXT_SIBLING] = { "next-sibling", ".", N_("next sibling"), NULL },
	[ACTION_OTHER_END] = { "other-end", "%", N_("to the other end of the call"), NULL },
	[ACTION_PREVIOUS_DRAW] = { "previous-draw", "(", N_("previous draw"), NULL },
	[ACTION_NEXT_DRAW] = { "next-draw", ")", N_("next draw"), NULL },
	[ACTION_PREVIOUS_FRAME] = { "previous-frame", "{", N_("previous frame"), NULL },
	[ACTION_NEXT_FRAME] = { "next-frame", "}", N_("next frame"), NULL },

	[ACTION_ZOOM_IN] = { "zoom-in", "w +", N_("zoom in"), N_("Timeline") },
	[ACTION_ZOOM_OUT] = { "zoom-out", "s -", N_("zoom out"), NULL },
	[ACTION_PAN_LEFT] = { "pan-left", "a", N_("pan left; in the tree, scroll sideways"), NULL },
	[ACTION_PAN_RIGHT] = { "pan-right", "d", N_("pan right"), NULL },
	[ACTION_FIT] = { "fit", "F", N_("fit the range or the call; again, the whole trace"),
			 NULL },
	[ACTION_PLOT] = { "plot", "p", N_("plot a field or an expression"), NULL },
	[ACTION_LANE] = { "lane", "P", N_("add a lane for a kind of span"), NULL },
	[ACTION_PIN] = { "pin", "^", N_("keep this task's lanes at the top, or stop"), NULL },

	[ACTION_STACKS] = { "stacks", "@", N_("what every task is doing at the cursor"),
			    N_("Investigating") },
	[ACTION_WHY] = { "why", "r", N_("the reason: why this call or range took so long"), NULL },
	[ACTION_CALLERS] = { "callers", "x", N_("callers and callees"), NULL },
	[ACTION_CALLERS_GRAPH] = { "callers-graph", "<",
				   N_("graph every path that leads to this function"), NULL },
	[ACTION_WAKER] = { "waker", "[", N_("to what woke this task"), NULL },
	[ACTION_WAKEE] = { "wakee", "]", N_("to the task that this one wakes"), NULL },
	[ACTION_WORST_WAKEUP] = { "worst-wakeup", "!", N_("to the task's longest wait for a CPU"),
				  NULL },
	[ACTION_SORT] = { "sort", "S", N_("sort by the next column"), NULL },
	[ACTION_LARGEST] = { "largest", "M", N_("to the largest in a group, plot or lane"), NULL },
	[ACTION_GROUP_BY] = { "group-by", "#", N_("in the inspector, group by this field"), NULL },
	[ACTION_FLAME] = { "flame", "f",
			   N_("the call graph as a flame graph; the comparison by path"), NULL },
	[ACTION_LIFE] = { "life", "J", N_("the life of this texture, buffer or other object"),
			  NULL },
	[ACTION_BLOB_VIEW] = { "blob-view", "B", N_("show blobs as hex, u8, u16, u32 or float"),
			       NULL },

	[ACTION_TIME_MODE] = { "time-mode", "T", N_("relative, absolute or wall-clock times"),
			       N_("Other") },
	[ACTION_COLUMNS] = { "columns", "|", N_("choose the columns, fields among them"), NULL },
	[ACTION_WRAP] = { "wrap", "\\", N_("wrap long rows, or stop"), NULL },
	[ACTION_RELOAD] = { "reload", "R", N_("reload a trace that has grown"), NULL },
	[ACTION_COPY_ROW] = { "copy-row", "y", N_("copy the row"), NULL },
	[ACTION_COPY_COMMAND] = { "copy-command", "Y", N_("copy the command that opens this view"),
				  NULL },
	[ACTION_EDIT_SOURCE] = { "edit-source", "o", N_("open the source line in $EDITOR"), NULL },
	[ACTION_SAVE_BLOB] = { "save-blob", "W", N_("write the blob or string to a file"), NULL },
	[ACTION_EXPORT] = { "export", "X", N_("export the selection"), NULL },
	[ACTION_REDRAW] = { "redraw", "C-l", N_("redraw the screen"), NULL },
};

static struct binding {
	uint32_t key;
	enum action action;
	char name[KEY_NAME_BYTES];
} bindings[MOST_BINDINGS];
static size_t binding_count;

/* Returns 0 if @name is no key. */
static uint32_t parse_key(const char *name)
{
	static const struct {
		const char *name;
		uint32_t key;
	} named[] = {
		{ "Tab", '\t' },
		{ "S-Tab", SPECIAL_KEY(KEY_BTAB) },
		{ "Enter", '\r' },
		{ "Esc", ESCAPE_KEY },
		{ "Space", ' ' },
		{ "Hash", '#' },
		{ "Backspace", SPECIAL_KEY(KEY_BACKSPACE) },
		{ "Delete", SPECIAL_KEY(KEY_DC) },
		{ "Insert", SPECIAL_KEY(KEY_IC) },
		{ "Up", SPECIAL_KEY(KEY_UP) },
		{ "Down", SPECIAL_KEY(KEY_DOWN) },
		{ "Left", SPECIAL_KEY(KEY_LEFT) },
		{ "Right", SPECIAL_KEY(KEY_RIGHT) },
		{ "Home", SPECIAL_KEY(KEY_HOME) },
		{ "End", SPECIAL_KEY(KEY_END) },
		{ "PgUp", SPECIAL_KEY(KEY_PPAGE) },
		{ "PgDn", SPECIAL_KEY(KEY_NPAGE) },
	};
	const size_t length = strlen(name);
	uint32_t character;
	char *end;

	if (length && utf8_decode(name, length, &character) == length)
		return character_is_harmless(character) ? character : 0;
	for (size_t i = 0; i < COUNT_OF(named); i++) {
		if (!strcasecmp(name, named[i].name))
			return named[i].key;
	}
	if ((length == 3 && !strncasecmp(name, "C-", 2)) ||
	    (length == 6 && !strncasecmp(name, "Ctrl-", 5)) || (length == 2 && *name == '^'))
		return (name[length - 1] | 0x20) >= 'a' && (name[length - 1] | 0x20) <= 'z'
			       ? CONTROL_KEY(name[length - 1])
			       : 0;

	const unsigned long function =
		(*name | 0x20) == 'f' && length <= 3 ? strtoul(name + 1, &end, 10) : 0;

	return function >= 1 && function <= 12 && !*end ? SPECIAL_KEY(KEY_F((uint32_t)function))
							: 0;
}

static bool bind_key(const char *name, enum action action)
{
	const uint32_t key = parse_key(name);
	size_t at = 0;

	while (at < binding_count && bindings[at].key != key)
		at++;
	if (!key || at == MOST_BINDINGS)
		return false;
	binding_count = MAX(binding_count, at + 1);
	bindings[at] = (struct binding){ .key = key, .action = action };
	snprintf(bindings[at].name, KEY_NAME_BYTES, "%s", name);
	return true;
}

void keys_reset(void)
{
	binding_count = 0;
	for (enum action action = 0; action < ACTION_COUNT; action++) {
		for (const char *at = action_rows[action].keys; *at; at += strspn(at, " ")) {
			char name[KEY_NAME_BYTES] = { 0 };
			const size_t length = strcspn(at, " ");

			memcpy(name, at, MIN(length, sizeof(name) - 1));
			bind_key(name, action);
			at += length;
		}
	}
}

const char *keys_bind(const char *key, const char *name)
{
	enum action action = 0;

	while (action < ACTION_COUNT && strcasecmp(name, action_rows[action].name) != 0)
		action++;
	if (action == ACTION_COUNT)
		return _("there is no such action; the help pane lists their names");
	return bind_key(key, action) ? NULL
				     : _("not a key; write one character, C-x, F1 to F12, or a "
					 "name such as PgDn");
}

static enum action key_action(uint32_t key)
{
	for (size_t i = 0; i < binding_count; i++) {
		if (bindings[i].key == key)
			return bindings[i].action;
	}
	return ACTION_NONE;
}

enum action input_action(const struct terminal_input *input)
{
	return key_action(input->typed) ? key_action(input->typed) : key_action(input->key);
}

void action_keys(enum action action, struct text *out)
{
	const size_t start = out->length;

	for (size_t i = 0; i < binding_count; i++) {
		if (bindings[i].action == action)
			text_printf(out, "%s%s", out->length > start ? " " : "", bindings[i].name);
	}
}

const char *action_key(enum action action)
{
	for (size_t i = 0; i < binding_count; i++) {
		if (bindings[i].action == action)
			return bindings[i].name;
	}
	return "";
}

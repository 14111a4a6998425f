/* The list of bookmarks. */
#include <inttypes.h>

#include "lib/i18n.h"
#include "ui/widgets/list.h"
#include "ui/model/cursor.h"

static const struct bookmark *selected_mark(const struct list *list)
{
	const struct bookmarks *bookmarks = &list->pane.browser->bookmarks;

	return list->cursor < bookmarks->marks.count ? &bookmarks->marks.items[list->cursor] : NULL;
}

static void draw_row(struct list *list, size_t row, struct pen *pen)
{
	struct browser *browser = list->pane.browser;
	const struct bookmark *mark = &browser->bookmarks.marks.items[row];

	pen_right(pen, STYLE_FAINT, format_string("#%" PRIu64, mark->number), 12);
	if (browser->set->clock != CLOCK_KIND_NONE)
		pen_printf(pen, STYLE_TIME, "%s  ", format_time(browser, mark->time, true));
	draw_marked(browser, pen, STYLE_PLAIN, mark->label, strlen(mark->label));
}

static void draw(struct pane *pane)
{
	struct list *list = (struct list *)pane;

	list->count = pane->browser->bookmarks.marks.count;
	draw_title(pane->area, 0, _("Bookmarks"));
	if (!list->count)
		draw_notice(pane->area,
			    format_string(_("There are none yet. %s sets one at the cursor."),
					  action_key(ACTION_BOOKMARK)));
	list_draw(list);
}

static void go_to(struct browser *browser, const struct bookmark *mark)
{
	jump_to_same_event(browser, mark->number, mark->time);
	browser_show_cursor(browser);
}

static struct error *accept_label(struct browser *browser, const char *line)
{
	const struct bookmark *mark = selected_mark((const struct list *)browser_pane(browser));

	if (mark)
		browser_complain(browser, bookmarks_change(&browser->bookmarks, mark->number,
							   mark->time, line));
	return NULL;
}

static bool act(struct pane *pane, enum action action)
{
	static const struct prompt_kind label_prompt = { N_("Label: "), .accept = accept_label };
	struct browser *browser = pane->browser;
	const struct bookmark *mark = selected_mark((struct list *)pane);

	((struct list *)pane)->count = browser->bookmarks.marks.count;
	if (mark && action == ACTION_OPEN)
		go_to(browser, mark);
	else if (mark && action == ACTION_DELETE)
		browser_complain(browser, bookmarks_change(&browser->bookmarks, mark->number,
							   mark->time, NULL));
	else if (mark && action == ACTION_BOOKMARK)
		prompt_open(&browser->prompt, &label_prompt, mark->label);
	else
		return action == ACTION_OPEN || list_act(pane, action);
	return true;
}

static void detail(struct pane *pane, struct pen *pen)
{
	(void)pane;
	draw_hints(pen, (const struct hint[]){ { ACTION_OPEN, N_("go there") },
					       { ACTION_BOOKMARK, N_("rename") },
					       { ACTION_DELETE, N_("delete") },
					       { ACTION_CLOSE, N_("back") },
					       { 0 } });
}

struct pane *bookmarks_pane_new(struct browser *browser)
{
	static const struct pane_operations operations = {
		.draw = draw,
		.act = act,
		.mouse = list_mouse,
		.copy = list_copy,
		.detail = detail,
	};

	return list_new(browser, &operations, sizeof(struct list), draw_row, 1);
}

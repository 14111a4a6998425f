/* The list of bookmarks. */
#include <inttypes.h>

#include "lib/i18n.h"
#include "ui/draw/captions.h"
#include "ui/draw/guides.h"
#include "ui/panes/panes.h"
#include "ui/widgets/list.h"

static const struct bookmark *selected_mark(const struct list *list)
{
	const struct bookmarks *bookmarks = cursor_bookmarks(list->pane.ui->cursor);

	return list->cursor < bookmarks->marks.count ? &bookmarks->marks.items[list->cursor] : NULL;
}

static void draw_row(struct list *list, size_t row, struct pen *pen)
{
	struct ui_context *ui = list->pane.ui;
	const struct bookmark *mark = &cursor_bookmarks(ui->cursor)->marks.items[row];

	pen_right(pen, STYLE_FAINT, format_string("#%" PRIu64, mark->number), 12);
	if (ui->doc->set->clock != CLOCK_KIND_NONE)
		pen_printf(pen, STYLE_TIME, "%s  ", format_time(ui->doc, mark->time, true));
	draw_marked(ui, pen, STYLE_PLAIN, mark->label, strlen(mark->label));
}

static void draw(struct pane *pane)
{
	struct list *list = (struct list *)pane;

	list->count = cursor_bookmarks(pane->ui->cursor)->marks.count;
	draw_title(pane->area, 0, _("Bookmarks"));
	if (!list->count)
		draw_notice(pane->area,
			    format_string(_("There are none yet. %s sets one at the cursor."),
					  action_key(ACTION_BOOKMARK)));
	list_draw(list);
}

static void go_to(struct ui_context *ui, const struct bookmark *mark)
{
	cursor_jump_to_same_event(ui->cursor, mark->number, mark->time);
	workspace_show_cursor(ui->workspace);
}

static struct error *accept_label(void *context, const char *line)
{
	struct ui_context *ui = context;
	const struct bookmark *mark =
		selected_mark((const struct list *)workspace_pane(ui->workspace));

	if (mark)
		workspace_complain(ui->workspace, bookmarks_change(cursor_bookmarks(ui->cursor),
								   mark->number, mark->time, line));
	return NULL;
}

static bool act(struct pane *pane, enum action action)
{
	static const struct prompt_kind label_prompt = { N_("Label: "), .accept = accept_label };
	struct ui_context *ui = pane->ui;
	const struct bookmark *mark = selected_mark((struct list *)pane);

	((struct list *)pane)->count = cursor_bookmarks(ui->cursor)->marks.count;
	if (mark && action == ACTION_OPEN)
		go_to(ui, mark);
	else if (mark && action == ACTION_DELETE)
		workspace_complain(ui->workspace, bookmarks_change(cursor_bookmarks(ui->cursor),
								   mark->number, mark->time, NULL));
	else if (mark && action == ACTION_BOOKMARK)
		prompt_open(&ui->workspace->prompt, &label_prompt, ui, mark->label);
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

struct pane *bookmarks_pane_new(struct ui_context *ui)
{
	static const struct pane_operations operations = {
		.draw = draw,
		.act = act,
		.mouse = list_mouse,
		.copy = list_copy,
		.find = list_find,
		.detail = detail,
		.guide = &bookmarks_guide,
	};

	return list_new(ui, &operations, sizeof(struct list), draw_row, 1);
}

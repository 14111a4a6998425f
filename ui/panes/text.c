/* The two panes that are just labelled lines: the help, and the information about the trace. */
#include "index/analysis/overview.h"
#include "lib/i18n.h"
#include "lib/width.h"
#include "ui/draw/captions.h"
#include "ui/panes/panes.h"
#include "ui/widgets/list.h"

#define LABEL_COLUMNS 16
#define ACTION_COLUMNS 17

struct line {
	char *label, *text;
	const char *aside; /* or NULL */
	bool is_heading;
};

struct text_pane {
	struct list list;
	struct fact_sink sink;
	const char *title;
	void (*fill)(struct text_pane *pane);
	ARRAY(struct line) lines;
	uint64_t stamp;
};

static void clear_lines(struct pane *base)
{
	struct text_pane *pane = (struct text_pane *)base;

	for (size_t i = 0; i < pane->lines.count; i++) {
		free(pane->lines.items[i].label);
		free(pane->lines.items[i].text);
	}
	free(pane->lines.items);
	memset(&pane->lines, 0, sizeof(pane->lines));
}

/* Wraps, since the end of a long message is what says what to do. */
static void add_fact(struct fact_sink *sink, const char *label, const char *text, size_t length)
{
	struct text_pane *pane = CONTAINER_OF(sink, struct text_pane, sink);
	const size_t width = (size_t)MAX(pane->list.pane.area.width - LABEL_COLUMNS - 3, 10);
	size_t at = 0;

	do {
		const size_t size = text_wrap(text + at, length - at, width);

		*ARRAY_ADD(&pane->lines) = (struct line){ .label = xstrdup(at ? "" : label),
							  .text = xstrndup(text + at, size) };
		at += size;
	} while (at < length);
}

static void fill_info(struct text_pane *pane)
{
	struct ui_context *ui = pane->list.pane.ui;

	overview_describe(ui->doc->index, &ui->doc->whole, &pane->sink);
}

static void fill_help(struct text_pane *pane)
{
	for (enum action action = ACTION_NONE + 1; action < ACTION_COUNT; action++) {
		const struct action_row *row = &action_rows[action];
		struct text keys = { 0 };

		if (row->section)
			*ARRAY_ADD(&pane->lines) =
				(struct line){ xstrdup(""), xstrdup(_(row->section)), NULL, true };
		action_keys(action, &keys);
		*ARRAY_ADD(&pane->lines) =
			(struct line){ text_take(&keys), xstrdup(_(row->help)), row->name, false };
	}
}

static void refresh_lines(struct text_pane *pane)
{
	const struct ui_context *ui = pane->list.pane.ui;
	const uint64_t stamp = (ui->doc->progress.slices << 24 | ui->doc->progress.complete << 23 |
				ui->doc->set->catalog->problem_count << 14) +
			       (uint64_t)pane->list.pane.area.width + 1;

	if (pane->stamp == stamp)
		return;
	pane->stamp = stamp;
	clear_lines(&pane->list.pane);
	pane->fill(pane);
	pane->list.count = pane->lines.count;
}

static void draw_row(struct list *list, size_t row, struct pen *pen)
{
	const struct line *line = &((struct text_pane *)list)->lines.items[row];
	const bool has_aside = line->aside && pen_room(pen) >= 100;

	pen_string(pen, STYLE_PLAIN, " ");
	if (!line->is_heading)
		pen_right(pen, line->aside ? STYLE_VALUE : STYLE_FAINT, line->label, LABEL_COLUMNS);
	pen_repeat(pen, STYLE_PLAIN, " ", !line->is_heading);
	draw_marked(list->pane.ui, pen, line->is_heading ? STYLE_HEADING : STYLE_PLAIN, line->text,
		    strlen(line->text));
	if (has_aside) {
		pen_move_to(pen, 98 - ACTION_COLUMNS);
		pen_printf(pen, STYLE_FAINT, " %s", line->aside);
	}
}

static void draw(struct pane *base)
{
	struct text_pane *pane = (struct text_pane *)base;

	refresh_lines(pane);
	draw_title(base->area, 0, pane->title);
	list_draw(&pane->list);
}

static bool act(struct pane *base, enum action action)
{
	refresh_lines((struct text_pane *)base);
	return action == ACTION_OPEN || list_act(base, action);
}

static void detail(struct pane *base, struct pen *pen)
{
	(void)base;
	draw_hints(pen, (const struct hint[]){ { ACTION_PAGE_DOWN, N_("more") },
					       { ACTION_SEARCH, N_("search") },
					       { ACTION_CLOSE, N_("back") },
					       { 0 } });
}

static struct pane *text_pane_new(struct ui_context *ui, const char *title,
				  void (*fill)(struct text_pane *pane))
{
	static const struct pane_operations operations = {
		.draw = draw,
		.act = act,
		.free = clear_lines,
		.mouse = list_mouse,
		.copy = list_copy,
		.find = list_find,
		.detail = detail,
	};
	struct text_pane *pane = list_new(ui, &operations, sizeof(*pane), draw_row, 1);

	pane->sink.fact = add_fact;
	pane->title = title;
	pane->fill = fill;
	return &pane->list.pane;
}

struct pane *info_pane_new(struct ui_context *ui)
{
	ui->doc->problems_seen = ui->doc->set->catalog->problem_count;
	return text_pane_new(ui, _("Information"), fill_info);
}

struct pane *help_pane_new(struct ui_context *ui)
{
	return text_pane_new(ui, _("Help"), fill_help);
}

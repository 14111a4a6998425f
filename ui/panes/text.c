/* The panes that are just labelled lines: the keys, a command's help, and the information about the
 * trace. */
#include "index/analysis/overview.h"
#include "index/request/help.h"
#include "lib/i18n.h"
#include "lib/width.h"
#include "ui/draw/captions.h"
#include "ui/draw/guides.h"
#include "ui/panes/panes.h"
#include "ui/widgets/list.h"

#define LABEL_COLUMNS 16
#define ACTION_COLUMNS 17

enum line_kind {
	TEXT_FACT,
	TEXT_KEY,
	TEXT_HEADING,
	TEXT_PROSE,
	TEXT_VERBATIM, /* starts in the first column */
};

struct line {
	char *label, *text;
	const char *aside; /* or NULL */
	enum line_kind kind;
};

struct text_pane {
	struct list list;
	struct fact_sink sink;
	const char *title;
	void (*fill)(struct text_pane *pane);
	const struct pane_guide *guide; /* of the pane that the help was asked for in; or NULL */
	const struct command *command;	/* the one whose help it shows; or NULL */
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

static bool has_label(enum line_kind kind)
{
	return kind == TEXT_FACT || kind == TEXT_KEY;
}

/* Wraps, since the end of a long message is what says what to do. Returns the first line. */
static struct line *add_line(struct text_pane *pane, enum line_kind kind, const char *label,
			     const char *text, size_t length)
{
	const int32_t margin = kind == TEXT_VERBATIM ? 0 : has_label(kind) ? LABEL_COLUMNS + 3 : 2;
	const size_t width = (size_t)MAX(pane->list.pane.area.width - margin, 10);
	const size_t first = pane->lines.count;
	size_t at = 0;

	do {
		const size_t size = text_wrap(text + at, length - at, width);

		*ARRAY_ADD(&pane->lines) = (struct line){ xstrdup(at ? "" : label),
							  xstrndup(text + at, size), .kind = kind };
		at += size;
	} while (at < length);
	return &pane->lines.items[first];
}

static struct line *add_text(struct text_pane *pane, enum line_kind kind, const char *text)
{
	return add_line(pane, kind, "", text, strlen(text));
}

static void add_fact(struct fact_sink *sink, const char *label, const char *text, size_t length)
{
	add_line(CONTAINER_OF(sink, struct text_pane, sink), TEXT_FACT, label, text, length);
}

static void fill_info(struct text_pane *pane)
{
	struct ui_context *ui = pane->list.pane.ui;

	overview_describe(ui->doc->index, &ui->doc->whole, &pane->sink);
}

/* With no untranslated @words, says what the key does anywhere. */
static void add_key(struct text_pane *pane, enum action action, const char *words)
{
	const char *text = _(words ? words : action_rows[action].help);
	struct text keys = { 0 };

	action_keys(action, &keys);
	add_line(pane, TEXT_KEY, text_terminate(&keys), text, strlen(text))->aside =
		action_rows[action].name;
	text_free(&keys);
}

static void fill_keys(struct text_pane *pane)
{
	if (pane->guide) {
		add_text(pane, TEXT_HEADING, _(pane->guide->title))->aside =
			_("name in the configuration");
		add_text(pane, TEXT_PROSE, _(pane->guide->about));
		for (const struct hint *key = pane->guide->keys; key->action; key++)
			add_key(pane, key->action, key->word);
	}
	for (enum action action = ACTION_NONE + 1; action < ACTION_COUNT; action++) {
		if (action_rows[action].section && pane->lines.count)
			add_text(pane, TEXT_PROSE, "");
		if (action_rows[action].section)
			add_text(pane, TEXT_HEADING, _(action_rows[action].section));
		add_key(pane, action, NULL);
	}
}

static void fill_command_help(struct text_pane *pane)
{
	struct text help = { 0 };

	help_append(pane->command, &help);
	for (const char *line = text_terminate(&help); *line; line += strcspn(line, "\n") + 1)
		add_line(pane, TEXT_VERBATIM, "", line, strcspn(line, "\n"));
	text_free(&help);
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

	pen_repeat(pen, STYLE_PLAIN, " ", line->kind != TEXT_VERBATIM);
	if (has_label(line->kind)) {
		pen_right(pen, line->kind == TEXT_KEY ? STYLE_VALUE : STYLE_FAINT, line->label,
			  LABEL_COLUMNS);
		pen_string(pen, STYLE_PLAIN, " ");
	}
	draw_marked(list->pane.ui, pen, line->kind == TEXT_HEADING ? STYLE_HEADING : STYLE_PLAIN,
		    line->text, strlen(line->text));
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
	struct text_pane *pane = (struct text_pane *)base;

	refresh_lines(pane);
	return action == ACTION_OPEN || (action == ACTION_HELP && pane->fill == fill_keys) ||
	       list_act(base, action);
}

static void detail(struct pane *base, struct pen *pen)
{
	const char *more = ((struct text_pane *)base)->guide ? N_("all keys") : N_("more");

	draw_hints(pen, (const struct hint[]){ { ACTION_PAGE_DOWN, more },
					       { ACTION_SEARCH, N_("search") },
					       { ACTION_CLOSE, N_("back") },
					       { 0 } });
}

static struct text_pane *text_pane_new(struct ui_context *ui, const char *title,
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
	return pane;
}

struct pane *info_pane_new(struct ui_context *ui)
{
	ui->doc->problems_seen = ui->doc->set->catalog->problem_count;
	return &text_pane_new(ui, _("Information"), fill_info)->list.pane;
}

struct pane *help_pane_new(struct ui_context *ui)
{
	struct text_pane *pane = text_pane_new(ui, _("Help"), fill_keys);

	pane->guide = current_guide(ui->workspace);
	return &pane->list.pane;
}

struct pane *command_help_pane_new(struct ui_context *ui, const struct command *command)
{
	if (command_id(command) == COMMAND_BROWSE)
		return help_pane_new(ui);

	struct text_pane *pane = text_pane_new(ui, _("Help"), fill_command_help);

	pane->command = command;
	return &pane->list.pane;
}

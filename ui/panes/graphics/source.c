/* A shader's source, with the line numbers that a compiler's messages give. */
#include "lib/i18n.h"
#include "lib/sanitize.h"
#include "lib/span.h"
#include "lib/width.h"
#include "ui/draw/captions.h"
#include "ui/draw/guides.h"
#include "ui/panes/graphics/graphics.h"
#include "ui/widgets/list.h"

#define NUMBER_COLUMNS 7
#define TAB_COLUMNS 4

/* A part of the text. Only the first of a line that is wrapped has a number. */
struct source_row {
	uint32_t start, length, line;
};

struct source_pane {
	struct list list;
	char *title;
	struct text text; /* sanitised, with a newline after each line */
	uint64_t set_at;
	ARRAY(struct source_row) rows;
	int32_t width;
};

static void wrap_lines(struct source_pane *pane)
{
	struct span rest = span_of(pane->text.data, pane->text.length);

	if (pane->width == pane->list.pane.area.width)
		return;
	pane->width = pane->list.pane.area.width;
	pane->rows.count = 0;
	for (uint32_t number = 1; rest.length; number++) {
		struct span line = span_take_until(&rest, '\n');
		uint32_t shown = number;

		do {
			const size_t size =
				text_wrap(line.data, line.length,
					  (size_t)MAX(pane->width - NUMBER_COLUMNS - 1, 16));

			*ARRAY_ADD(&pane->rows) =
				(struct source_row){ (uint32_t)(line.data - pane->text.data),
						     (uint32_t)size, shown };
			line = span_after(line, size);
			shown = 0;
		} while (line.length);
	}
	pane->list.count = pane->rows.count;
}

static void draw_row(struct list *list, size_t number, struct pen *pen)
{
	const struct source_pane *pane = (struct source_pane *)list;
	const struct source_row *row = &pane->rows.items[number];

	pen_right(pen, STYLE_FAINT, row->line ? format_string("%u", row->line) : "",
		  NUMBER_COLUMNS - 1);
	draw_marked(list->pane.ui, pen, STYLE_PLAIN, pane->text.data + row->start, row->length);
}

static void draw(struct pane *base)
{
	struct source_pane *pane = (struct source_pane *)base;

	wrap_lines(pane);
	draw_title(base->area, 0, pane->title);
	list_draw(&pane->list);
}

static bool act(struct pane *base, enum action action)
{
	struct source_pane *pane = (struct source_pane *)base;

	wrap_lines(pane);
	if (action != ACTION_OPEN)
		return list_act(base, action);
	cursor_jump_and_show(base->ui->cursor, pane->set_at);
	return true;
}

static void detail(struct pane *base, struct pen *pen)
{
	(void)base;
	draw_hints(pen, (const struct hint[]){ { ACTION_OPEN, N_("who set it") },
					       { ACTION_SEARCH, N_("search") },
					       { ACTION_CLOSE, N_("back") },
					       { 0 } });
}

static void free_members(struct pane *base)
{
	struct source_pane *pane = (struct source_pane *)base;

	free(pane->title);
	text_free(&pane->text);
	free(pane->rows.items);
}

static void append_line(struct span line, struct text *out)
{
	const size_t start = out->length;

	while (line.length) {
		const bool has_tab = memchr(line.data, '\t', line.length);
		const struct span part = span_take_until(&line, '\t');

		sanitize_append(out, part.data, part.length, SANITIZE_LINE);
		if (has_tab)
			text_repeat(out, ' ', TAB_COLUMNS - (out->length - start) % TAB_COLUMNS);
	}
	text_char(out, '\n');
}

struct pane *source_pane_new(struct ui_context *ui, const struct state_row *row)
{
	static const struct pane_operations operations = {
		.draw = draw,
		.act = act,
		.free = free_members,
		.mouse = list_mouse,
		.copy = list_copy,
		.find = list_find,
		.detail = detail,
		.guide = &source_guide,
	};
	struct source_pane *pane = list_new(ui, &operations, sizeof(*pane), draw_row, 1);

	pane->title = xstrdup(row->name);
	pane->set_at = row->set_by.ordinal;
	pane->width = -1;
	for (struct span rest = span_of(row->text, row->text_length); rest.length;)
		append_line(span_take_line(&rest), &pane->text);
	return &pane->list.pane;
}

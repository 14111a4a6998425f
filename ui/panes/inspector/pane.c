/* The inspector: one event's facts and fields. */
#include <inttypes.h>

#include "lib/i18n.h"
#include "lib/real.h"
#include "ui/draw/event_row.h"
#include "ui/model/selection.h"
#include "ui/widgets/list.h"
#include "ui/panes/inspector/outline.h"
#include "ui/save.h"

/* A number below this is too common to be told apart by its value alone. */
#define LEAST_RARE_NUMBER 65536
#define MOST_KINDRED_FIELDS 12

struct inspector {
	struct list list;
	struct outline outline;
	bool follows;
	uint64_t stamp;
};

static void refresh_rows(struct inspector *pane)
{
	struct browser *browser = pane->list.pane.browser;
	struct outline *outline = &pane->outline;
	const uint64_t ordinal = browser->previewing ? ORDINAL_NONE : browser->at;
	const uint64_t stamp = browser->progress.slices * 2 + browser->progress.complete;
	const bool moved = ordinal != outline->ordinal;

	if (moved) {
		map_clear(&outline->folds);
		pane->list.cursor = outline->first = 0;
	}
	if (moved || browser->previewing || stamp != pane->stamp ||
	    outline->width != pane->list.pane.area.width) {
		outline->ordinal = ordinal;
		outline->width = pane->list.pane.area.width;
		pane->stamp = stamp;
		outline_build(outline, browser);
	}
	pane->list.count = outline->count;
}

static void draw_row(struct list *list, size_t number, struct pen *pen)
{
	struct browser *browser = list->pane.browser;
	const struct outline_row *row =
		outline_row(&((struct inspector *)list)->outline, browser, number);

	const bool is_text = number < ((struct inspector *)list)->outline.text_rows;

	if (!row || !row->name)
		return;
	pen_string(pen, STYLE_PLAIN, " ");
	if (row->is_fact && !is_text) {
		pen_left(pen, STYLE_FAINT, row->name, OUTLINE_LABEL_COLUMNS);
	} else if (!row->is_fact) {
		pen_repeat(pen, STYLE_PLAIN, " ", 2 * (int32_t)MIN(row->indent, 16));
		pen_string(pen, STYLE_STRONG,
			   row->has_mark ? glyph(row->open ? GLYPH_UNFOLDED : GLYPH_FOLDED) : " ");
		pen_string(pen, STYLE_PLAIN, " ");
		draw_marked(browser, pen, row->is_content ? STYLE_FAINT : STYLE_TIME, row->name,
			    strlen(row->name));
		pen_string(pen, STYLE_FAINT, row->is_content ? " " : *row->value ? " = " : "");
	}
	draw_marked(browser, pen,
		    is_text			      ? STYLE_STRONG
		    : row->is_fact || row->is_content ? STYLE_PLAIN
						      : STYLE_VALUE,
		    row->value, strlen(row->value));
	if (row->type && string_width(row->type) + 2 <= pen_room(pen))
		pen_printf(pen, STYLE_FAINT, "  %s", row->type);
}

static void draw(struct pane *base)
{
	struct inspector *pane = (struct inspector *)base;
	const uint32_t name = browser_name(base->browser);

	draw_title(base->area, 0, name ? format_name(base->browser, name) : "");
	if (!base->browser->previewing && pane->outline.ordinal != base->browser->at &&
	    call_is_put_off(base->browser, base->browser->at))
		return;
	refresh_rows(pane);
	list_draw(&pane->list);
}

static void fold(struct inspector *pane, uint64_t id, bool open)
{
	if (id == OUTLINE_NO_FOLD)
		return;
	outline_set_open(&pane->outline, id, open);
	pane->list.cursor = outline_find_fold(&pane->outline, pane->list.pane.browser, id);

	/* Show some of what has unfolded. */
	const size_t half = (size_t)MAX(pane->list.pane.area.height / 2, 0);

	if (open && pane->list.cursor > pane->list.top + half)
		pane->list.top = pane->list.cursor - half;
}

/* Returns false if the value cannot be written in an expression. */
static bool append_literal(const struct value *value, struct text *out)
{
	if (value->label && !memchr(value->label, ' ', value->label_length))
		filters_quote(value->label, value->label_length, out);
	else if (value->kind == VALUE_STRING && value->bytes)
		filters_quote(value->bytes, value->size, out);
	else if (value->kind == VALUE_SIGNED)
		text_printf(out, "%" PRId64, (int64_t)value->integer);
	else if (value->kind == VALUE_UNSIGNED || value->kind == VALUE_BOOLEAN ||
		 value->kind == VALUE_NULL)
		text_printf(out, value->flags & VALUE_HEX ? "%#" PRIx64 : "%" PRIu64,
			    value->kind == VALUE_NULL ? 0 : value->integer);
	else if (value->kind == VALUE_REAL)
		text_real_exact(out, value->real, value->flags & VALUE_SINGLE);
	return out->length;
}

/*
 * The last word of a field's name, less a plural or a number: "textures" and "prev_pid" give
 * "texture" and "pid".
 */
static size_t stem_of(const char **name)
{
	for (const char *at = *name; *at; at++)
		*name = (*at == '_' || *at == '.') && at[1] ? at + 1 : *name;

	size_t length = strlen(*name);

	while (length > 1 && (*name)[length - 1] >= '0' && (*name)[length - 1] <= '9')
		length--;
	return length - (length > 3 && (*name)[length - 1] == 's');
}

/* "texture == 72 || textures == 72": the fields that are likely to hold the same kind of thing. */
static void append_kindred(struct browser *browser, const char *name, const char *literal,
			   struct text *out)
{
	const struct vocabulary *vocabulary = filters_vocabulary(browser);
	const size_t length = stem_of(&name);
	uint32_t count = 0;

	for (size_t i = 0; i < vocabulary->fields.count && count < MOST_KINDRED_FIELDS; i++) {
		const char *field = vocabulary->fields.items[i], *stem = field;

		if (stem_of(&stem) != length || strncasecmp(stem, name, length) != 0)
			continue;
		text_printf(out, "%s%s%s == %s", count++ ? " || " : "",
			    expression_is_builtin(field) ? "." : "", field, literal);
	}
}

static void find_value(struct browser *browser, const struct value *value)
{
	const bool rare = value->label || value->kind == VALUE_STRING ||
			  (value->kind != VALUE_REAL && value->kind != VALUE_NULL &&
			   (int64_t)value->integer >= LEAST_RARE_NUMBER);
	struct text literal = { 0 }, line = { 0 };

	if (!append_literal(value, &literal)) {
		browser_say(browser, "%s", _("select a number, a name or a short string first"));
		return;
	}
	if (!rare)
		append_kindred(browser, value->name, text_terminate(&literal), &line);
	if (!line.length)
		text_printf(&line, "* == %s", text_terminate(&literal));
	browser_show(browser, TAB_EVENTS);
	browser_complain(browser, filters_set_where(browser, text_terminate(&line)));
	text_free(&literal);
	text_free(&line);
}

static bool act_on_row(struct inspector *pane, enum action action, const struct outline_row *row)
{
	struct browser *browser = pane->list.pane.browser;

	switch (action) {
	case ACTION_OPEN:
		if (row->has_mark)
			fold(pane, row->fold, !row->open);
		return true;
	case ACTION_RIGHT:
	case ACTION_UNFOLD:
		if (row->has_mark)
			fold(pane, row->fold, true);
		return true;
	case ACTION_LEFT:
	case ACTION_FOLD:
		fold(pane, row->fold, false);
		return true;
	case ACTION_THIS_VALUE:
		find_value(browser, &row->field);
		return true;
	case ACTION_SAVE_BLOB:
		if (row->field.kind != VALUE_BLOB && row->field.kind != VALUE_STRING)
			return false;
		transfer_value(browser, row->ordinal, row->number);
		return true;
	default:
		return list_act(&pane->list.pane, action);
	}
}

static bool act(struct pane *base, enum action action)
{
	struct inspector *pane = (struct inspector *)base;
	struct outline *outline = &pane->outline;

	if (pane->follows)
		return false;
	refresh_rows(pane);
	if (action == ACTION_FOLD_ALL || action == ACTION_UNFOLD_ALL) {
		map_clear(&outline->folds);
		outline->default_open = action == ACTION_UNFOLD_ALL ? 1 : -1;
	} else if (action == ACTION_BLOB_VIEW) {
		static const char *const views[BLOB_VIEW_COUNT] = { "hex", "u8", "u16", "u32",
								    "float" };

		outline->blob_view = (outline->blob_view + 1) % BLOB_VIEW_COUNT;
		browser_say(base->browser, _("blobs are shown as %s"), views[outline->blob_view]);
	} else {
		const struct outline_row *row =
			outline_row(outline, base->browser, pane->list.cursor);

		return row ? act_on_row(pane, action, row) : list_act(base, action);
	}
	outline_build(outline, base->browser);
	return true;
}

static void detail(struct pane *base, struct pen *pen)
{
	struct inspector *pane = (struct inspector *)base;
	const struct outline_row *row =
		outline_row(&pane->outline, base->browser, pane->list.cursor);

	if (row && row->field.kind == VALUE_BLOB)
		draw_hints(pen, (const struct hint[]){
					{ ACTION_BLOB_VIEW, N_("hex, u8, u16, u32, float") },
					{ ACTION_SAVE_BLOB, N_("save") },
					{ 0 } });
	draw_hints(pen, (const struct hint[]){ { ACTION_OPEN, N_("fold or unfold") },
					       { ACTION_THIS_VALUE, N_("find this value") },
					       { ACTION_COPY_ROW, N_("copy") },
					       { ACTION_CLOSE, N_("back") },
					       { 0 } });
}

static void free_members(struct pane *base)
{
	outline_free(&((struct inspector *)base)->outline);
}

struct pane *inspector_pane_new(struct browser *browser, bool follows)
{
	static const struct pane_operations operations = {
		.draw = draw,
		.act = act,
		.free = free_members,
		.mouse = list_mouse,
		.copy = list_copy,
		.detail = detail,
	};
	struct inspector *pane = list_new(browser, &operations, sizeof(*pane), draw_row, 1);

	pane->follows = follows;
	pane->stamp = UINT64_MAX;
	return &pane->list.pane;
}

/* The inspector: one event's facts and fields. */
#include <inttypes.h>

#include "lib/i18n.h"
#include "lib/real.h"
#include "ui/draw/captions.h"
#include "ui/draw/column_choice.h"
#include "ui/draw/event_row.h"
#include "ui/draw/guides.h"
#include "ui/panes/graphics/graphics.h"
#include "ui/panes/inspector/field_path.h"
#include "ui/panes/inspector/outline.h"
#include "ui/panes/panes.h"
#include "ui/panes/table/table.h"
#include "ui/widgets/list.h"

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
	struct ui_context *ui = pane->list.pane.ui;
	struct outline *outline = &pane->outline;
	const uint64_t ordinal =
		cursor_preview(ui->cursor) ? ORDINAL_NONE : cursor_ordinal(ui->cursor);
	const uint64_t stamp = ui->doc->progress.slices * 2 + ui->doc->progress.complete;
	const bool moved = ordinal != outline->ordinal;

	if (moved) {
		map_clear(&outline->folds);
		pane->list.cursor = outline->first = 0;
	}
	if (moved || cursor_preview(ui->cursor) || stamp != pane->stamp ||
	    outline->width != pane->list.pane.area.width) {
		outline->ordinal = ordinal;
		outline->width = pane->list.pane.area.width;
		pane->stamp = stamp;
		outline_build(outline, ui);
	}
	pane->list.count = outline->count;
}

static void draw_row(struct list *list, size_t number, struct pen *pen)
{
	struct ui_context *ui = list->pane.ui;
	const struct outline_row *row =
		outline_row(&((struct inspector *)list)->outline, ui, number);

	const bool is_text = number < ((struct inspector *)list)->outline.text_rows;

	if (!row || !row->name)
		return;
	pen_string(pen, STYLE_PLAIN, " ");
	if (row->is_fact && !*row->value) {
		pen_string(pen, STYLE_FAINT, row->name);
	} else if (row->is_fact && !is_text) {
		pen_left(pen, STYLE_FAINT, row->name, OUTLINE_LABEL_COLUMNS);
	} else if (!row->is_fact) {
		pen_repeat(pen, STYLE_PLAIN, " ", 2 * (int32_t)MIN(row->indent, 16));
		pen_string(pen, STYLE_STRONG,
			   row->has_mark ? glyph(row->open ? GLYPH_UNFOLDED : GLYPH_FOLDED) : " ");
		pen_string(pen, STYLE_PLAIN, " ");
		draw_marked(ui, pen, row->is_content ? STYLE_FAINT : STYLE_TIME, row->name,
			    strlen(row->name));
		pen_string(pen, STYLE_FAINT, row->is_content ? " " : *row->value ? " = " : "");
	}
	draw_marked(ui, pen,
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
	const uint32_t name = cursor_name(base->ui->cursor);

	draw_title(base->area, 0, name ? format_name(base->ui->doc, name) : "");
	if (!cursor_preview(base->ui->cursor) &&
	    pane->outline.ordinal != cursor_ordinal(base->ui->cursor) &&
	    call_is_put_off(base->ui, cursor_ordinal(base->ui->cursor)))
		return;
	refresh_rows(pane);
	list_draw(&pane->list);
}

static void fold(struct inspector *pane, uint64_t id, bool open)
{
	if (id == OUTLINE_NO_FOLD)
		return;
	outline_set_open(&pane->outline, id, open);
	pane->list.cursor = outline_find_fold(&pane->outline, pane->list.pane.ui, id);

	/* Show some of what has unfolded. */
	const size_t half = (size_t)MAX(pane->list.pane.area.height / 2, 0);

	if (open && pane->list.cursor > pane->list.top + half)
		pane->list.top = pane->list.cursor - half;
}

/* Returns false if the value cannot be written in an expression. */
static bool append_literal(const struct value *value, struct text *out)
{
	if (value->label && !memchr(value->label, ' ', value->label_length))
		expression_quote(value->label, value->label_length, out);
	else if (value->kind == VALUE_STRING && value->bytes)
		expression_quote(value->bytes, value->size, out);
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
static void append_kindred(struct ui_context *ui, const char *name, const char *literal,
			   struct text *out)
{
	const struct field_names *field_names = selection_field_names(ui->selection);
	const size_t length = stem_of(&name);
	uint32_t count = 0;

	for (size_t i = 0; i < field_names->fields.count && count < MOST_KINDRED_FIELDS; i++) {
		const char *field = field_names->fields.items[i], *stem = field;

		if (stem_of(&stem) != length || strncasecmp(stem, name, length) != 0)
			continue;
		text_printf(out, "%s%s%s == %s", count++ ? " || " : "",
			    field_kind_of(field) != FIELD_OWN ? "." : "", field, literal);
	}
}

static void find_value(struct ui_context *ui, const struct value *value)
{
	const bool rare = value->label || value->kind == VALUE_STRING ||
			  (value->kind != VALUE_REAL && value->kind != VALUE_NULL &&
			   (int64_t)value->integer >= LEAST_RARE_NUMBER);
	struct text literal = { 0 }, line = { 0 };

	if (!append_literal(value, &literal)) {
		workspace_say(ui->workspace, "%s",
			      _("select a number, a name or a short string first"));
		return;
	}
	/* A result's name says nothing about the arguments that it is later passed as. */
	if (!rare && strcmp(value->name, "retval") != 0)
		append_kindred(ui, value->name, text_terminate(&literal), &line);
	if (!line.length)
		text_printf(&line, "* == %s", text_terminate(&literal));
	workspace_show(ui->workspace, TAB_EVENTS);
	workspace_complain(ui->workspace,
			   selection_set_line(ui->selection, LINE_WHERE, text_terminate(&line)));
	text_free(&literal);
	text_free(&line);
}

/* Groups by the field of @row or, for ACTION_COLUMNS, gives it a column or takes that away. */
static void use_field(struct ui_context *ui, const struct outline_row *row, enum action action)
{
	const struct event *event = row->is_fact || row->field.kind == VALUE_STRUCT
					    ? NULL
					    : event_at(&ui->doc->reader, row->ordinal);
	struct text path = { 0 };

	if (event)
		field_path_append(ui->doc->set, event, row->number, &path);
	if (path.length && action == ACTION_COLUMNS) {
		/* This closes the inspector, and frees @row. */
		workspace_complain(ui->workspace, columns_toggle(ui, text_terminate(&path)));
	} else if (event && path.length) {
		/* A call's field tells its calls apart, so their durations are measured too. */
		const bool is_timed =
			event_bounds_call(event) && ui->doc->set->clock != CLOCK_KIND_NONE;

		workspace_complain(ui->workspace, table_pane_open_by(ui, text_terminate(&path),
								     is_timed ? "duration" : NULL));
	} else {
		workspace_say(ui->workspace, "%s", _("select one of the event's fields first"));
	}
	text_free(&path);
}

static bool act_on_row(struct inspector *pane, enum action action, const struct outline_row *row)
{
	struct ui_context *ui = pane->list.pane.ui;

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
	case ACTION_GROUP_BY:
	case ACTION_COLUMNS:
		use_field(ui, row, action);
		return true;
	case ACTION_LIFE:
		if (row->field.kind != VALUE_UNSIGNED || row->ordinal == ORDINAL_NONE)
			return false;
		workspace_complain(ui->workspace, life_pane_open(ui, row->ordinal, row->field.name,
								 row->field.integer));
		return true;
	case ACTION_THIS_VALUE:
		find_value(ui, &row->field);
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
		outline->blob_view = (outline->blob_view + 1) % (BLOB_FLOAT + 1);
		workspace_say(base->ui->workspace, _("blobs are shown as %s"),
			      blob_view_names[outline->blob_view]);
	} else {
		const struct outline_row *row = outline_row(outline, base->ui, pane->list.cursor);

		return row ? act_on_row(pane, action, row) : list_act(base, action);
	}
	outline_build(outline, base->ui);
	return true;
}

static bool names_object(struct ui_context *ui, const struct outline_row *row)
{
	const struct event *event = row && row->field.kind == VALUE_UNSIGNED && row->field.integer
					    ? event_at(&ui->doc->reader, row->ordinal)
					    : NULL;
	struct trace *trace = event ? event_trace(ui->doc->set, event) : NULL;

	return trace && trace->loader->model &&
	       trace->loader->model->argument(trace, event, row->field.name).kind;
}

static void detail(struct pane *base, struct pen *pen)
{
	struct inspector *pane = (struct inspector *)base;
	const struct outline_row *row = outline_row(&pane->outline, base->ui, pane->list.cursor);

	if (names_object(base->ui, row))
		draw_hints(pen, (const struct hint[]){ { ACTION_LIFE, N_("its life") }, { 0 } });
	if (row && row->field.kind == VALUE_BLOB)
		draw_hints(pen, (const struct hint[]){
					{ ACTION_BLOB_VIEW, N_("hex, u8, u16, u32, float") },
					{ ACTION_SAVE_BLOB, N_("save") },
					{ 0 } });
	draw_hints(pen, (const struct hint[]){ { ACTION_OPEN, N_("fold or unfold") },
					       { ACTION_THIS_VALUE, N_("find this value") },
					       { ACTION_GROUP_BY, N_("group by it") },
					       { ACTION_COLUMNS, N_("column") },
					       { ACTION_COPY_ROW, N_("copy") },
					       { ACTION_CLOSE, N_("back") },
					       { 0 } });
}

static bool blob(struct pane *base, uint64_t *ordinal, uint64_t *number)
{
	struct inspector *pane = (struct inspector *)base;
	const struct outline_row *row = outline_row(&pane->outline, base->ui, pane->list.cursor);

	if (!row || (row->field.kind != VALUE_BLOB && row->field.kind != VALUE_STRING))
		return false;
	*ordinal = row->ordinal;
	*number = row->number;
	return true;
}

static void free_members(struct pane *base)
{
	outline_free(&((struct inspector *)base)->outline);
}

struct pane *inspector_pane_new(struct ui_context *ui, bool follows)
{
	static const struct pane_operations operations = {
		.draw = draw,
		.act = act,
		.free = free_members,
		.mouse = list_mouse,
		.copy = list_copy,
		.find = list_find,
		.detail = detail,
		.blob = blob,
		.guide = &inspector_guide,
	};
	struct inspector *pane = list_new(ui, &operations, sizeof(*pane), draw_row, 1);

	pane->follows = follows;
	pane->stamp = UINT64_MAX;
	return &pane->list.pane;
}

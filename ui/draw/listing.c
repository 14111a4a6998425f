#include "ui/draw/listing.h"

#include "ui/model/row_settings.h"

#define MOST_VALUE_COLUMNS 24
#define ROOMY_COLUMNS 120 /* from here on there is room for a task that all rows share */
#define WRAP_INDENT 6

static void forget_widths(struct listing *listing)
{
	memset(listing->fitted, 0, sizeof(listing->fitted));
	listing->has_other_tasks = false;
	listing->task = TASK_NONE;
}

static void parse_setting(struct listing *listing, const struct ui_context *ui)
{
	const char *list = row_settings_columns(listing->tab);

	if (list && listing->parsed ? !strcmp(list, listing->parsed) : list == listing->parsed)
		return;
	free(listing->parsed);
	formula_list_free(&listing->formulas);
	listing->parsed = list ? xstrdup(list) : NULL;
	/* A configuration serves all traces, and one that it does not suit gets the usual columns.
	 */
	if (list)
		error_free(formula_parse_list(list, ui->doc->set, &listing->formulas));
	listing->shown.count = 0;
	forget_widths(listing);
}

/* The status line names the task that all rows share. */
static int32_t task_width(const struct listing *listing, size_t at, int32_t width)
{
	const int32_t most = listing->columns.items[at].width;

	if (!listing->fitted[at] || width >= ROOMY_COLUMNS)
		return most;
	return listing->has_other_tasks || listing->formulas.count ? MIN(listing->fitted[at], most)
								   : 0;
}

/* A configured field has a column only once some row has it. */
static int32_t formula_width(const struct listing *listing, size_t at)
{
	const int32_t name = string_width(column_name(&listing->columns.items[at]));

	if (!listing->fitted[at] && !row_settings_were_typed(listing->tab))
		return 0;
	return MIN(MAX(listing->fitted[at], name), MOST_VALUE_COLUMNS);
}

void listing_update(struct listing *listing, const struct ui_context *ui, int32_t width)
{
	struct row_columns *columns = &listing->columns;
	const size_t count = columns->count;

	parse_setting(listing, ui);
	*columns = row_columns_for(ui, width, listing->tab == TAB_EVENTS);
	if (listing->formulas.count)
		columns->count = 0;
	for (size_t i = 0; i < listing->formulas.count; i++)
		row_columns_add(columns, ui, column_kind_of(listing->formulas.items[i]),
				listing->formulas.items[i], width);
	if (columns->count != count || cursor_preview(ui->cursor))
		forget_widths(listing);
	listing->has_heading = false;
	for (size_t i = 0; i < columns->count; i++) {
		struct row_column *column = &columns->items[i];

		if (column->kind == SHOWS_TASK)
			column->width = task_width(listing, i, width);
		if (column->kind == SHOWS_FORMULA)
			column->width = formula_width(listing, i);
		listing->has_heading |= column->kind == SHOWS_FORMULA && column->width;
	}
}

static void fit_row(struct listing *listing, struct ui_context *ui, uint64_t ordinal,
		    bool has_fields)
{
	const struct event *event = event_at(&ui->doc->reader, ordinal);

	if (!event)
		return;

	const uint32_t task = event->task, comm = event_comm(ui->doc->set, event);

	listing->has_other_tasks |=
		listing->task != TASK_NONE && (listing->task != task || listing->comm != comm);
	listing->task = task;
	listing->comm = comm;
	for (size_t i = 0; i < listing->columns.count; i++) {
		const struct row_column *column = &listing->columns.items[i];
		const char *text = "";

		if (column->kind == SHOWS_TASK)
			text = format_task(ui->doc, task, comm);
		else if (column->kind == SHOWS_FORMULA && has_fields)
			text = format_formula(ui, column->formula, ordinal);
		listing->fitted[i] = MAX(listing->fitted[i], string_width(text));
	}
}

static bool was_shown(const struct listing *listing, const struct row *row)
{
	for (size_t i = 0; i < listing->shown.count; i++) {
		if (same_row(&listing->shown.items[i], row))
			return true;
	}
	return false;
}

bool listing_fit(struct listing *listing, struct ui_context *ui, const struct pager *pager,
		 int32_t width, uint32_t least_kind, uint32_t event_kind)
{
	const int32_t before = row_columns_width(&listing->columns);
	const bool had_heading = listing->has_heading;
	bool scrolled = false;

	if (cursor_preview(ui->cursor) ||
	    !(listing->formulas.count || row_columns_find(&listing->columns, SHOWS_TASK)))
		return false;
	for (size_t i = 0; i < pager->rows.count && !scrolled; i++)
		scrolled = was_shown(listing, &pager->rows.items[i]);
	if (!scrolled)
		forget_widths(listing);
	listing->shown.count = 0;
	for (size_t i = 0; i < pager->rows.count; i++) {
		const struct row *row = &pager->rows.items[i];

		*ARRAY_ADD(&listing->shown) = *row;
		if (row->kind >= least_kind)
			fit_row(listing, ui, row->ordinal, row->kind == event_kind);
	}
	listing_update(listing, ui, width);
	return listing->has_heading != had_heading ||
	       (row_settings_wrap() && row_columns_width(&listing->columns) != before);
}

struct rect listing_rows_area(const struct listing *listing, struct rect area)
{
	const bool has_heading = listing->has_heading && area.height > 1;

	return (struct rect){ area.y + has_heading, area.x, area.height - has_heading, area.width };
}

void listing_draw_heading(const struct listing *listing, struct rect area)
{
	struct pen pen = pen_in(area, 0);

	if (listing_rows_area(listing, area).y != area.y)
		draw_column_names(&pen, &listing->columns);
}

void listing_wrap(struct pen *pen, int32_t lines)
{
	pen->more_lines = lines - 1;
	pen->indent = MIN(WRAP_INDENT, (pen->right - pen->left) / 4);
}

void listing_free(struct listing *listing)
{
	free(listing->parsed);
	free(listing->shown.items);
	formula_list_free(&listing->formulas);
}

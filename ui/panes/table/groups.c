/* The answer to `report --by --of`: a row for each group. */
#include "index/request/question.h"
#include "lib/i18n.h"
#include "lib/sanitize.h"
#include "ui/draw/captions.h"
#include "ui/draw/guides.h"
#include "ui/draw/table_row.h"
#include "ui/panes/table/histogram.h"
#include "ui/panes/table/table.h"
#include "ui/widgets/list.h"

#define MEASURED_ROWS 200
#define COUNT_COLUMNS 9
#define SHORT_COLUMNS 6
#define TOTAL_COLUMNS 15
#define WIDEST_KEY 40

struct table_pane {
	struct list list;
	struct async_result result;
	struct group_question question;
	struct own_selection own;
	struct groups groups;
	uint64_t version; /* of the selection that all of `groups` are there for, or 0 */
	struct error *error;
	struct group_table view;
	int32_t key_widths[LIMIT_TABLE_KEYS], figure_widths[MEASURE_FIGURES];
	struct column columns[MEASURE_FIGURES + 1];
};

static void gather(struct job *job)
{
	struct table_pane *pane = CONTAINER_OF(job, struct table_pane, result.job);
	const struct selection selection = own_selection_get(&pane->own, &pane->result);

	error_free(pane->error);
	if (pane->version == pane->result.version) {
		pane->error = groups_sort(&pane->groups, &pane->question, job);
		return;
	}
	pane->version = 0;
	groups_free(&pane->groups);
	pane->error =
		groups_gather(&pane->groups, &pane->question, pane->result.index, &selection, job);
	if (!pane->error && !job_cancelled(job))
		pane->error =
			question_check(NULL, &pane->question, pane->result.index, &pane->groups);
	if (!pane->error && !job_cancelled(job))
		pane->error = question_check_where(step_value(&pane->own.step, OPTION_WHERE),
						   selection.filter.where, pane->result.index,
						   &pane->groups.spans);
	if (!pane->error && !job_cancelled(job) && pane->groups.records.count == pane->groups.count)
		pane->version = pane->result.version;
}

static const char *format_key(struct table_pane *pane, size_t row, size_t key)
{
	const struct datum datum =
		pane->view.table.get(&pane->view.table, row, GROUP_KEY + (uint32_t)key);
	struct text *text = format_buffer();

	sanitize_append(text, datum.text, (size_t)datum.integer, SANITIZE_LINE);
	return text_terminate(text);
}

static const char *format_keys(struct list *list, size_t row)
{
	struct table_pane *pane = (struct table_pane *)list;
	struct text *text = format_buffer();

	for (size_t key = 0; key < group_key_count(&pane->question); key++)
		text_printf(text, "%s%s", key ? ", " : "", format_key(pane, row, key));
	return text_terminate(text);
}

static void measure_cells(struct table_pane *pane)
{
	struct table *table = &pane->view.table;
	const size_t keys = group_key_count(&pane->question);

	memset(pane->figure_widths, 0, sizeof(pane->figure_widths));
	for (uint32_t key = 0; key < keys; key++)
		pane->key_widths[key] =
			string_width(group_column_name(&pane->question, GROUP_KEY + key)) + 1;
	for (size_t row = 0; row < MIN(table->rows, MEASURED_ROWS); row++) {
		for (size_t key = 0; key < keys; key++) {
			const int32_t width = string_width(format_key(pane, row, key));

			pane->key_widths[key] = MAX(pane->key_widths[key], MIN(width, WIDEST_KEY));
		}
		for (uint32_t figure = MEASURE_SUM; pane->question.of && figure < MEASURE_FIGURES;
		     figure++) {
			const char *text = table->get(table, row, figure).text;

			pane->figure_widths[figure] =
				MAX(pane->figure_widths[figure], text ? (int32_t)strlen(text) : 0);
		}
	}
}

static bool refresh_rows(struct table_pane *pane)
{
	struct ui_context *ui = pane->list.pane.ui;
	const enum readiness ready = own_selection_update(&pane->own, &pane->result, ui, gather);

	if (ready == READY_JUST_NOW) {
		group_table_free(&pane->view);
		group_table_init(&pane->view, ui->doc->set, &pane->groups, &pane->question,
				 GROUP_IN_PANE);
		measure_cells(pane);
	}
	pane->list.count = ready && !pane->error ? pane->view.table.rows : 0;
	return ready;
}

static int32_t figure_width(const struct table_pane *pane, uint32_t figure, bool roomy)
{
	return figure == MEASURE_COUNT
		       ? COUNT_COLUMNS
		       : MAX(pane->figure_widths[figure], roomy ? DURATION_COLUMNS : SHORT_COLUMNS);
}

/* The keys get their room first from the figures' digits, and then from the lesser figures. */
static void choose_columns(struct table_pane *pane)
{
	static const uint32_t least_first[] = { MEASURE_P90, MEASURE_MIN, MEASURE_MEAN };
	const uint32_t figures = pane->question.of ? MEASURE_FIGURES : MEASURE_COUNT + 1;
	int32_t room = pane->list.pane.area.width - 2, for_digits = 0;
	struct column *column = pane->columns;
	uint32_t dropped = 0;

	for (size_t key = 0; key < group_key_count(&pane->question); key++)
		room -= pane->key_widths[key] + 1;
	for (uint32_t figure = 0; figure < figures; figure++) {
		room -= figure_width(pane, figure, false) + 1;
		for_digits += figure_width(pane, figure, true) - figure_width(pane, figure, false);
	}

	const bool roomy = room >= for_digits;

	for (size_t i = 0; i < COUNT_OF(least_first) && room < 0; i++) {
		if (least_first[i] != pane->question.order) {
			dropped |= 1U << least_first[i];
			room += figure_width(pane, least_first[i], false) + 1;
		}
	}
	for (uint32_t figure = 0; figure < figures; figure++) {
		const bool is_time =
			figure != MEASURE_COUNT && formula_unit(pane->question.of) == UNIT_DURATION;

		if (!(dropped >> figure & 1))
			*column++ =
				(struct column){ group_column_name(&pane->question, figure),
						 is_time ? COLUMN_DURATION : COLUMN_COUNT, figure,
						 .width = figure_width(pane, figure, roomy) };
	}
	for (uint32_t figure = GROUP_TOTAL; figure < group_totals_end(&pane->question); figure++)
		*column++ = (struct column){ group_column_name(&pane->question, figure),
					     COLUMN_COUNT, figure, .width = TOTAL_COLUMNS };
	*column = (struct column){ 0 };
}

/* The last key takes the rest of the row, and no other takes more than its share. */
static int32_t key_width(const struct table_pane *pane, const struct pen *pen, size_t key)
{
	const int32_t left = (int32_t)(group_key_count(&pane->question) - key);
	int32_t for_others = 0;

	for (int32_t i = 1; i < left; i++)
		for_others += pane->key_widths[key + (size_t)i] + 1;

	const int32_t most = MAX(pen_room(pen) - 1 - for_others, pen_room(pen) / left - 1);

	return MAX(left == 1 ? most : MIN(pane->key_widths[key], most), 1);
}

/* The end of a path says most, and so does that of a qualified name. */
static void draw_last_key(struct list *list, struct pen *pen, const char *text)
{
	if (list->sideways || pen->capture) {
		list_begin_text(list, pen);
	} else if (*text == '/' && string_width(text) > pen_room(pen)) {
		pen_string(pen, STYLE_FAINT, glyph(GLYPH_ELLIPSIS));
		pen->skip = string_width(text) - pen_room(pen);
	} else {
		const char *fitted = format_fitted_name(text, pen_room(pen));

		list->has_more_text |= strcmp(fitted, text) != 0;
		text = fitted;
	}
	draw_marked(list->pane.ui, pen, STYLE_VALUE, text, strlen(text));
}

static void draw_row(struct list *list, size_t row, struct pen *pen)
{
	struct table_pane *pane = (struct table_pane *)list;
	const size_t keys = group_key_count(&pane->question);

	pen_string(pen, STYLE_PLAIN, " ");
	draw_table_row(list->pane.ui->doc, pen, &pane->view.table, row, pane->columns);
	pen_string(pen, STYLE_PLAIN, " ");
	for (size_t key = 0; key < keys; key++) {
		const char *text = format_key(pane, row, key);

		if (key + 1 == keys)
			draw_last_key(list, pen, text);
		else if (pen->capture)
			pen_printf(pen, STYLE_VALUE, "%s  ", text);
		else
			pen_left(pen, STYLE_VALUE, text, key_width(pane, pen, key));
	}
}

/* The headings are the names that --sort takes, so they are not translated. */
static void draw_headings(struct table_pane *pane, struct pen *pen)
{
	const struct group_question *question = &pane->question;

	pen_string(pen, STYLE_PLAIN, " ");
	for (const struct column *column = pane->columns; column->type; column++)
		draw_heading(pen, column->name, column->width, column->figure == question->order);
	pen_string(pen, STYLE_PLAIN, " ");
	for (uint32_t key = 0; key < group_key_count(question); key++)
		draw_heading(pen, group_column_name(question, GROUP_KEY + key),
			     -key_width(pane, pen, key), question->order == GROUP_KEY + key);
}

static const char *format_title(struct table_pane *pane)
{
	const struct groups *groups = &pane->groups;
	struct text *title = format_buffer();
	const uint64_t left_out = groups->lacking + spans_left_out(&groups->spans);

	if (pane->question.spans)
		text_printf(title, pane->question.of ? "%s, " : "%s: ", pane->question.spans->name);
	if (pane->question.of)
		text_printf(title, "%s: ", formula_text(pane->question.of));
	if (pane->list.count < groups->count)
		text_printf(title, _("%s of "), format_count(pane->list.count));
	text_printf(title, P_("%s group", "%s groups", groups->count), format_count(groups->count));
	if (left_out)
		text_printf(title, P_(", %s row left out", ", %s rows left out", left_out),
			    format_count(left_out));
	text_string(title, own_selection_scope(&pane->own, pane->list.pane.ui));
	return text_terminate(title);
}

/* Takes the lower part of the pane from the list. */
static void draw_histogram(struct table_pane *pane)
{
	struct rect *area = &pane->list.pane.area, below = *area;
	const int32_t wanted = (int32_t)MIN(pane->list.count, (size_t)area->height / 3);

	area->height = MIN(pane->list.heading_lines + wanted, area->height);
	below.y += area->height;
	below.height -= area->height;
	list_scroll(&pane->list);
	draw_title(below, 0, format_keys(&pane->list, pane->list.cursor));
	below.y++;
	below.height--;
	histogram_draw_bars(below, &pane->view, pane->list.cursor);
}

static void draw(struct pane *base)
{
	struct table_pane *pane = (struct table_pane *)base;
	struct pen pen = pen_in(base->area, 1);

	if (!refresh_rows(pane)) {
		draw_title(base->area, 0, base->command ? base->command : "");
		draw_waiting(base->ui, base->area, &pane->result.job);
		return;
	}
	draw_title(base->area, 0, format_title(pane));
	if (!pane->list.count) {
		draw_notice(base->area, pane->error ? pane->error->message
					: pane->groups.lacking
						? _("No row has all that is asked for.")
						: _("No row is selected."));
		return;
	}
	choose_columns(pane);
	draw_headings(pane, &pen);
	if (pane->question.histogram)
		draw_histogram(pane);
	list_draw(&pane->list);
}

/* For the pane's `command`, in which the last --sort counts. */
static void note_order(struct table_pane *pane)
{
	char **command = &pane->list.pane.command;
	struct typed_words words;
	struct text line = { 0 };

	error_free(words_split(*command ? *command : "", &words));
	for (size_t i = 0; i < words.list.count; i++) {
		if (!strcmp(words.list.items[i].text, "--sort"))
			i++;
		else
			word_append(words.list.items[i].text, &line);
	}
	word_append("--sort", &line);
	word_append(group_column_name(&pane->question, pane->question.order), &line);
	words_free(&words);
	free(*command);
	*command = text_take(&line);
}

static void sort_by_next_column(struct table_pane *pane)
{
	struct group_question *question = &pane->question;
	const uint32_t last_figure = question->of ? MEASURE_MAX : MEASURE_COUNT;

	async_result_reset(&pane->result);
	if (question->order >= last_figure && question->order < GROUP_TOTAL)
		question->order = question->has_totals ? GROUP_TOTAL : GROUP_KEY;
	else if (++question->order == GROUP_KEY + group_key_count(question))
		question->order = MEASURE_COUNT;
	pane->list.cursor = 0;
	note_order(pane);
}

static void open_rows(struct table_pane *pane)
{
	struct ui_context *ui = pane->list.pane.ui;
	const char *title = format_keys(&pane->list, pane->list.cursor);
	const struct reader key = group_table_row(&pane->view, pane->list.cursor)->key;

	workspace_push(
		ui->workspace,
		rows_pane_new(ui,
			      &(struct row_request){ &pane->question, span_of(key.data, key.size),
						     .by_value = pane->question.of },
			      &pane->own, title));
}

static bool act(struct pane *base, enum action action)
{
	struct table_pane *pane = (struct table_pane *)base;

	if (!refresh_rows(pane) || pane->list.cursor >= pane->list.count)
		return async_result_act(&pane->result, action) || action == ACTION_OPEN ||
		       list_act(base, action);
	if (action == ACTION_OPEN)
		open_rows(pane);
	else if (action == ACTION_SORT)
		sort_by_next_column(pane);
	else if (action == ACTION_LARGEST)
		cursor_jump_and_show(
			base->ui->cursor,
			group_table_row(&pane->view, pane->list.cursor)->result.max_ordinal);
	else
		return list_act(base, action);
	return true;
}

static bool find(struct pane *base, const struct text_search *search, size_t *rows_tried)
{
	refresh_rows((struct table_pane *)base);
	return list_find(base, search, rows_tried);
}

static void copy(struct pane *base, struct text *out)
{
	refresh_rows((struct table_pane *)base);
	list_copy(base, out);
}

static void detail(struct pane *base, struct pen *pen)
{
	struct table_pane *pane = (struct table_pane *)base;

	refresh_rows(pane);
	if (pane->list.cursor < pane->list.count && !pane->question.histogram)
		histogram_draw_line(pen, &pane->view, pane->list.cursor);
	draw_hints(pen, (const struct hint[]){
				{ ACTION_OPEN, N_("rows") },
				{ ACTION_LARGEST, pane->question.of ? N_("largest") : N_("first") },
				{ ACTION_SORT, N_("sort") },
				{ ACTION_SEARCH, N_("search") },
				{ ACTION_CLOSE, N_("back") },
				{ 0 } });
}

static void free_members(struct pane *base)
{
	struct table_pane *pane = (struct table_pane *)base;

	async_result_reset(&pane->result);
	group_table_free(&pane->view);
	groups_free(&pane->groups);
	group_question_free(&pane->question);
	own_selection_free(&pane->own);
	error_free(pane->error);
}

struct error *table_pane_open(struct ui_context *ui, const struct options *options)
{
	static const struct pane_operations operations = {
		.draw = draw,
		.act = act,
		.free = free_members,
		.mouse = list_mouse,
		.copy = copy,
		.find = find,
		.detail = detail,
		.carry_over = list_carry_over,
		.guide = &groups_guide,
	};
	struct group_question question;
	struct own_selection own = { 0 };
	struct error *error = table_compile(ui, options, &question, &own);

	if (error)
		return error;

	struct table_pane *pane = list_new(ui, &operations, sizeof(*pane), draw_row, 2);

	pane->question = question;
	pane->own = own;
	pane->list.search_text = format_keys;
	workspace_push(ui->workspace, &pane->list.pane);
	return NULL;
}

struct error *table_pane_open_by(struct ui_context *ui, const char *by, const char *of)
{
	const char *const words[] = { commands[COMMAND_REPORT].name, "--by", by, of ? "--of" : NULL,
				      of };
	struct text line = { 0 };
	struct typed_words typed;
	struct options options = { 0 };

	for (size_t i = 0; i < COUNT_OF(words) && words[i]; i++)
		word_append(words[i], &line);

	struct error *error = words_split(text_terminate(&line), &typed);

	if (!error && !(error = options_parse_typed(&options, &typed)) &&
	    !(error = table_pane_open(ui, &options)))
		workspace_pane(ui->workspace)->command = text_take(&line);
	options_free(&options);
	words_free(&typed);
	text_free(&line);
	return error;
}

#include "ui/draw/columns.h"

#include <inttypes.h>
#include <stdio.h>

#include "index/analysis/value_text.h"
#include "lib/ascii.h"
#include "lib/i18n.h"
#include "lib/number.h"

#define MOST_TASK_COLUMNS 22
#define MOST_TRACE_COLUMNS 12
#define TASKS_MEASURED 512
#define WIDE_PANE 120

const char *const column_names[] = { "number", "time", "trace", "task", "cpu", "duration", NULL };

int32_t task_label_width(const struct ui_context *ui)
{
	int32_t width = 0;

	for (size_t i = 0; i < MIN(ui->doc->whole.tasks.count, TASKS_MEASURED); i++) {
		const struct task_totals task = task_table_row(&ui->doc->whole, i);
		const int32_t own =
			(int32_t)(catalog_name(ui->doc->set->catalog, task.comm)->length + 1 +
				  decimal_length((uint64_t)task.tid));

		width = MAX(width, own);
	}
	return MAX(width, 9);
}

static const char *format_row_time(const struct document *doc, int64_t time, bool precise)
{
	const char *text = format_time(doc, time, precise);

	if (precise || doc->time_mode != TIME_ABSOLUTE || doc->set->clock != CLOCK_KIND_NANOSECONDS)
		return text;
	return format_string("%.*s", (int)strlen(text) - 3, text);
}

static int32_t trace_name_width(const struct trace_set *set)
{
	int32_t width = 0;

	for (uint32_t i = 0; i < set->count; i++)
		width = MAX(width, string_width(trace_short_name(set->members[i].trace)));
	return width;
}

/* 0 if the trace has nothing to show in it. */
static int32_t width_of_kind(const struct ui_context *ui, enum column_kind kind, int32_t width)
{
	const struct document *doc = ui->doc;
	const struct summary *whole = &doc->whole.summary;

	switch (kind) {
	case SHOWS_NUMBER:
		return (int32_t)decimal_length(MAX(doc->progress.events, whole->greatest_number));
	case SHOWS_TIME:
		return doc->set->clock == CLOCK_KIND_NONE
			       ? 0
			       : string_width(format_row_time(
					 doc, doc->progress.start + document_span(doc),
					 width >= WIDE_PANE));
	case SHOWS_TRACE:
		return MIN(trace_name_width(doc->set), MIN(MOST_TRACE_COLUMNS, width / 12));
	case SHOWS_TASK:
		return MIN(task_label_width(ui), MIN(MOST_TASK_COLUMNS, MAX(width / 7, 14)));
	case SHOWS_CPU:
		return whole->cpus.count ? (int32_t)decimal_length(
						   whole->cpus.items[whole->cpus.count - 1].cpu) +
						   2
					 : (int32_t)strlen("[00]");
	case SHOWS_DURATION:
		return trace_set_has_durations(doc->set) ? DURATION_COLUMNS : 0;
	default:
		return 0;
	}
}

void row_columns_add(struct row_columns *columns, const struct ui_context *ui,
		     enum column_kind kind, struct formula *formula, int32_t width)
{
	columns->items[columns->count++] = (struct row_column){
		.kind = kind, .formula = formula, .width = width_of_kind(ui, kind, width)
	};
}

struct row_columns row_columns_for(const struct ui_context *ui, int32_t width, bool with_task)
{
	const struct trace_set *set = ui->doc->set;
	const struct summary *whole = &ui->doc->whole.summary;
	const bool is_wide = width >= WIDE_PANE;
	struct row_columns columns = { .precise = is_wide };
	const bool wanted[SHOWS_FORMULA] = {
		[SHOWS_NUMBER] = set->clock == CLOCK_KIND_NONE,
		[SHOWS_TIME] = set->clock != CLOCK_KIND_NONE,
		[SHOWS_TRACE] = set->count > 1,
		[SHOWS_TASK] = with_task && ui->doc->whole.tasks.count > 1,
		[SHOWS_CPU] = with_task && whole->cpus.count && (is_wide || !set->opens_on_calls),
		[SHOWS_DURATION] = trace_set_has_durations(set) && ui->doc->whole.has_stacks &&
				   (!with_task || set->opens_on_calls || is_wide),
	};

	for (enum column_kind kind = 0; kind < SHOWS_FORMULA; kind++) {
		if (wanted[kind])
			row_columns_add(&columns, ui, kind, NULL, width);
	}
	return columns;
}

void row_columns_show_duration(struct row_columns *columns, bool shows)
{
	columns->count -= row_columns_find(columns, SHOWS_DURATION) != NULL;
	if (shows)
		columns->items[columns->count++] =
			(struct row_column){ .kind = SHOWS_DURATION, .width = DURATION_COLUMNS };
}

const struct row_column *row_columns_find(const struct row_columns *columns, enum column_kind kind)
{
	for (size_t i = 0; i < columns->count; i++) {
		if (columns->items[i].kind == kind)
			return &columns->items[i];
	}
	return NULL;
}

int32_t row_columns_width(const struct row_columns *columns)
{
	int32_t sum = 1;

	for (size_t i = 0; i < columns->count; i++)
		sum += columns->items[i].width + (columns->items[i].width > 0);
	return sum;
}

enum column_kind column_kind_of(const struct formula *formula)
{
	enum column_kind kind = 0;

	while (column_names[kind] && strcmp(column_names[kind], formula_text(formula)) != 0)
		kind++;
	return kind;
}

const char *column_name(const struct row_column *column)
{
	return column->kind == SHOWS_FORMULA ? formula_text(column->formula)
					     : column_names[column->kind];
}

static const char *format_value(const struct document *doc, enum field_unit unit,
				const struct value *value)
{
	const bool is_integer = value->kind == VALUE_SIGNED || value->kind == VALUE_UNSIGNED;
	struct text *text = format_buffer();

	if (is_integer && unit == UNIT_DURATION)
		return format_duration(doc, (int64_t)value->integer);
	if (is_integer && unit == UNIT_TIME)
		trace_set_time(doc->set, (int64_t)value->integer, text);
	else
		scalar_value_text(value, text);
	return text_terminate(text);
}

const char *format_formula(struct ui_context *ui, struct formula *formula, uint64_t ordinal)
{
	struct event_reader *reader = &ui->doc->reader;
	struct field_source source;
	struct value value;
	const char *text = "";

	if (ordinal == ORDINAL_NONE ||
	    (!ui->doc->progress.complete && formula_needs_whole_index(formula)))
		return glyph(GLYPH_ELLIPSIS);
	if (!event_at(reader, ordinal))
		return text;
	field_source_init(&source, ui->doc->index);
	source.cuts = selection_filter(ui->selection)->cuts;
	field_source_enter(&source, reader->slice);
	source.at = ordinal - reader->slice->first;
	if (formula_evaluate(formula, &source, &value))
		text = format_value(ui->doc, formula_unit(formula), &value);
	field_source_leave(&source);
	field_source_free(&source);
	return text;
}

static void draw_gutter(const struct ui_context *ui, struct pen *pen, const struct event *event,
			uint64_t ordinal)
{
	uint64_t from, to;
	const bool in_range =
		selection_range(ui->selection, &from, &to) && ordinal >= from && ordinal < to;
	const bool marked = ordinal != ORDINAL_NONE &&
			    bookmarks_find(cursor_bookmarks(ui->cursor),
					   event_number(ui->doc->set, event, ordinal), event->time);

	if (!pen->capture)
		pen_string(pen,
			   in_range ? STYLE_RANGE
			   : marked ? STYLE_CURSOR
				    : STYLE_PLAIN,
			   marked     ? glyph(GLYPH_BOOKMARK)
			   : in_range ? glyph(GLYPH_DIVIDER)
				      : " ");
}

static void draw_duration(const struct ui_context *ui, struct pen *pen, const struct event *event,
			  const struct call_facts *facts)
{
	if (facts->duration >= 0)
		pen_right(pen, style_of_duration(ui->doc, facts->duration),
			  format_duration(ui->doc, facts->duration), DURATION_COLUMNS);
	else
		pen_right(pen, STYLE_FAINT,
			  facts->may_end	       ? glyph(GLYPH_ELLIPSIS)
			  : event->kind == EVENT_ENTER ? _("open")
						       : "",
			  DURATION_COLUMNS);
}

/* The digits that it shares with the time above are faint, so that a gap stands out. */
static void draw_time(struct pen *pen, const struct row_column *column, const char *text)
{
	const size_t length = strlen(text);
	size_t same = 0;

	while (length == strlen(column->above) && same < length &&
	       text[same] == column->above[same])
		same++;
	pen_repeat(pen, STYLE_PLAIN, " ", column->width - (int32_t)length);
	pen_text(pen, STYLE_FAINT, text, same);
	pen_string(pen, STYLE_TIME, text + same);
	pen_repeat(pen, STYLE_PLAIN, " ", 1);
}

static void draw_cell(struct pen *pen, struct row_column *column, const char *text)
{
	const bool repeats = !strcmp(text, column->above);
	const bool is_number = is_digit(text[*text == '-']);

	if (column->kind == SHOWS_TIME || column->kind == SHOWS_NUMBER)
		draw_time(pen, column, text);
	else if (column->kind == SHOWS_TASK)
		pen_task(pen, repeats ? STYLE_FAINT : style_of_name(STYLE_NAME, text), text,
			 column->width);
	else if (column->kind == SHOWS_CPU || (column->kind == SHOWS_FORMULA && is_number))
		pen_right(pen, repeats ? STYLE_FAINT : STYLE_PLAIN, text, column->width);
	else
		pen_left(pen, repeats ? STYLE_FAINT : STYLE_PLAIN, text, column->width);
	snprintf(column->above, sizeof(column->above), "%s", text);
}

static const char *format_cell(struct ui_context *ui, const struct row_columns *columns,
			       const struct row_column *column, const struct event *event,
			       uint64_t ordinal)
{
	const struct trace_set *set = ui->doc->set;
	const struct trace *trace = event_trace(set, event);
	const uint16_t cpu = event_cpu(set, event);

	switch (column->kind) {
	case SHOWS_NUMBER:
		return ordinal == ORDINAL_NONE
			       ? "?"
			       : format_string("%" PRIu64, event_number(set, event, ordinal));
	case SHOWS_TIME:
		return format_row_time(ui->doc, event->time, columns->precise);
	case SHOWS_TRACE:
		return trace ? trace_short_name(trace) : "";
	case SHOWS_TASK:
		return format_task(ui->doc, event->task, event_comm(set, event));
	case SHOWS_CPU:
		return cpu == CPU_NONE ? "" : format_string("[%u]", cpu);
	default:
		return format_formula(ui, column->formula, ordinal);
	}
}

void draw_columns(struct ui_context *ui, struct pen *pen, struct row_columns *columns,
		  const struct event *event, uint64_t ordinal, const struct call_facts *facts)
{
	const int32_t more_lines = pen->more_lines;

	pen->more_lines = 0;
	draw_gutter(ui, pen, event, ordinal);
	for (size_t i = 0; i < columns->count; i++) {
		struct row_column *column = &columns->items[i];

		if (!column->width)
			continue;
		if (column->kind == SHOWS_DURATION)
			draw_duration(ui, pen, event, facts);
		else if (column->kind == SHOWS_FORMULA && facts->is_many)
			draw_cell(pen, column, "");
		else
			draw_cell(pen, column, format_cell(ui, columns, column, event, ordinal));
	}
	pen->more_lines = more_lines;
}

void draw_column_names(struct pen *pen, const struct row_columns *columns)
{
	pen->underline = true;
	pen_string(pen, STYLE_PLAIN, " ");
	for (size_t i = 0; i < columns->count; i++) {
		const struct row_column *column = &columns->items[i];

		if (column->width)
			pen_left(pen, STYLE_HEADING,
				 column->kind == SHOWS_NUMBER ? "#" : column_name(column),
				 column->width);
	}
	pen_finish(pen);
}

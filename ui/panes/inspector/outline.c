#include "ui/panes/inspector/outline.h"

#include <inttypes.h>
#include <stdio.h>

#include "lib/i18n.h"
#include "lib/sanitize.h"
#include "lib/width.h"
#include "ui/draw/event_row.h"

#define WINDOW_ROWS 256
#define FEW_ELEMENTS 32
#define FEW_BYTES 256
#define SHALLOW 4
#define MATRIX_SIDE 4
#define MOST_TEXT_ROWS 4
#define FOLD_OPEN 1
#define FOLD_SHUT 2

struct level {
	uint64_t fold, members;
	char name[48]; /* of the nearest value that has one */
	bool is_array, is_matrix;
};

struct outline_builder {
	struct field_sink sink;
	struct outline *outline;
	struct ui_context *ui;
	size_t most;
	uint64_t ordinal, values, wanted_fold;
	size_t wanted_row;
	struct trace *trace;
	uint32_t depth, hidden;
	struct level levels[LIMIT_NESTING + 2];
	struct text matrix_row;
	const char *heading; /* to go before the next value; or NULL */
};

static void clear_window(struct outline *outline)
{
	for (size_t i = 0; i < outline->window.count; i++) {
		struct outline_row *row = &outline->window.items[i];

		free(row->name);
		free(row->value);
		free(row->type);
		free(row->storage);
	}
	outline->window.count = 0;
}

/* Counts a row, and returns it if it is in the window. Its texts are then empty. */
static struct outline_row *add_row(struct outline_builder *builder, uint32_t indent, uint64_t fold)
{
	struct outline *outline = builder->outline;

	if (outline->count++ - outline->first >= builder->most)
		return NULL;

	struct outline_row *row = ARRAY_ADD(&outline->window);

	*row = (struct outline_row){ .indent = indent,
				     .fold = fold,
				     .ordinal = builder->ordinal,
				     .field.kind = VALUE_STRUCT };
	return row;
}

/*
 * Copies what the value points to, less a large string or blob, which is found again by `number`.
 */
static void keep_field(const struct outline_builder *builder, struct outline_row *row,
		       const struct value *value)
{
	const char *name = value->name ? value->name : builder->levels[builder->depth].name;
	const size_t size =
		value->kind == VALUE_STRING && value->size <= FEW_BYTES ? value->size : 0;
	const size_t label = value->label ? value->label_length : 0;
	struct text storage = { 0 };

	text_append(&storage, value->bytes, size);
	text_append(&storage, value->label, label);
	text_string(&storage, name);
	row->storage = text_take(&storage);
	row->number = builder->values;
	row->field = *value;
	row->field.bytes = value->kind == VALUE_STRING && size == value->size ? row->storage : NULL;
	row->field.label = value->label ? row->storage + size : NULL;
	row->field.name = row->storage + size + label;
	row->field.type = NULL;
}

static char *clean_copy(const char *bytes, size_t length)
{
	struct text text = { 0 };

	sanitize_append(&text, bytes, length, SANITIZE_UTF8);
	return text_take(&text);
}

static void add_fact(struct outline_builder *builder, const char *name, const char *text,
		     uint32_t most_rows)
{
	const size_t length = text ? strcspn(text, "\n") : 0,
		     width = (size_t)MAX(
			     builder->outline->width - (*name ? OUTLINE_LABEL_COLUMNS : 0) - 3, 8);

	for (size_t at = 0, size; at < length && most_rows; at += size) {
		struct outline_row *row = add_row(builder, 0, OUTLINE_NO_FOLD);

		size = --most_rows ? text_wrap(text + at, length - at, width)
				   : MIN(length - at, width * 8);
		if (row) {
			row->is_fact = true;
			row->name = xstrdup(at ? "" : name);
			row->value = clean_copy(text + at, size);
		}
	}
}

/* The heading that waits for a field, if there is one, as a fact with no value. */
static void add_heading(struct outline_builder *builder)
{
	struct outline_row *row = builder->heading ? add_row(builder, 0, OUTLINE_NO_FOLD) : NULL;

	if (row) {
		row->is_fact = true;
		row->name = xstrdup(builder->heading);
		row->value = xstrdup("");
	}
	builder->heading = NULL;
}

static void add_lines(struct outline_builder *builder, const struct value *value, uint64_t fold)
{
	const char *text = value->bytes;
	const size_t width =
		(size_t)MAX(builder->outline->width - 2 * (int32_t)builder->depth - 12, 16);

	for (size_t at = 0, line = 1; at < value->size; line++) {
		const char *newline = memchr(text + at, '\n', value->size - at);
		const size_t next = newline ? (size_t)(newline - text) + 1 : value->size;
		size_t end = next - !!newline, start = at;

		end -= end > at && text[end - 1] == '\r';
		do {
			const size_t size = text_wrap(text + at, end - at, width);
			struct outline_row *row = add_row(builder, builder->depth + 1, fold);

			if (row) {
				keep_field(builder, row, value);
				row->name = at == start ? xasprintf("%4zu", line) : xstrdup("    ");
				row->value = clean_copy(text + at, size);
				row->is_content = true;
			}
			at += size;
		} while (at < end);
		at = next;
	}
}

static void add_blob_rows(struct outline_builder *builder, const struct value *value, uint64_t fold)
{
	struct outline *outline = builder->outline;
	const uint64_t rows =
		MIN((value->size + BLOB_ROW_BYTES - 1) / BLOB_ROW_BYTES, SIZE_MAX / 1024);
	const size_t start = outline->count,
		     first = MIN(outline->first - MIN(outline->first, start), rows);
	const size_t end = MIN(
		outline->first + builder->most - MIN(outline->first + builder->most, start), rows);
	const size_t wanted = first < end ? MIN((end - first) * BLOB_ROW_BYTES,
						value->size - first * BLOB_ROW_BYTES)
					  : 0;
	uint8_t *bytes = xmalloc(wanted);
	const size_t got = value_read(builder->trace, value, first * BLOB_ROW_BYTES, bytes, wanted);

	outline->count = start + first;
	for (size_t at = 0; at < wanted; at += BLOB_ROW_BYTES) {
		struct outline_row *row = add_row(builder, builder->depth + 1, fold);
		struct text text = { 0 };

		if (!row)
			continue;
		if (at < got)
			blob_row(bytes + at, MIN(got - at, BLOB_ROW_BYTES), outline->blob_view,
				 &text);
		else
			text_string(&text, _("(cannot be read)"));
		keep_field(builder, row, value);
		row->name = xasprintf("%07zx", first * BLOB_ROW_BYTES + at);
		row->value = text_take(&text);
		row->is_content = true;
	}
	outline->count = start + rows;
	free(bytes);
}

/* Returns false if the array turns out not to be one of sixteen reals. */
static bool add_to_matrix(struct outline_builder *builder, struct level *level,
			  const struct value *value)
{
	struct text *cell = format_buffer();

	level->is_matrix &= value->kind == VALUE_REAL || level->members;
	if (!level->is_matrix || value->kind == VALUE_STRUCT || value->kind == VALUE_ARRAY)
		return false;
	if (level->members++ % MATRIX_SIDE == 0)
		builder->matrix_row.length = 0;
	outline_describe(value, cell);
	text_printf(&builder->matrix_row, " %14s", text_terminate(cell));

	struct outline_row *row =
		level->members % MATRIX_SIDE ? NULL : add_row(builder, builder->depth, level->fold);

	if (row) {
		row->name = xasprintf("%4" PRIu64, level->members - MATRIX_SIDE);
		row->value = text_take(&builder->matrix_row);
		row->is_content = true;
	}
	return true;
}

static bool has_rows_inside(const struct outline_builder *builder, const struct value *value)
{
	if (value->kind == VALUE_STRING)
		return value->size > (size_t)MAX(builder->outline->width - 24, 16) ||
		       (value->size && memchr(value->bytes, '\n', value->size));
	return value->kind == VALUE_STRUCT ||
	       ((value->kind == VALUE_ARRAY || value->kind == VALUE_BLOB) && value->size);
}

static bool is_open(const struct outline_builder *builder, const struct value *value, uint64_t fold)
{
	const uint64_t choice = map_get(&builder->outline->folds, fold);

	if (choice)
		return choice == FOLD_OPEN;
	if (builder->outline->default_open)
		return builder->outline->default_open > 0;
	return builder->depth < SHALLOW &&
	       (value->kind == VALUE_ARRAY ? value->size <= FEW_ELEMENTS
					   : value->kind != VALUE_BLOB || value->size <= FEW_BYTES);
}

static const char *type_of(const struct value *value)
{
	static const char *const kinds[] = { "",       "bool", "int",	 "uint", "double",
					     "string", "blob", "struct", "array" };

	return value->type		     ? value->type
	       : value->flags & VALUE_SINGLE ? "float"
					     : kinds[value->kind];
}

static void enter_value(struct outline_builder *builder, const struct value *value, uint64_t fold)
{
	struct level level = builder->levels[builder->depth];

	level.fold = fold;
	level.members = 0;
	level.is_array = value->kind == VALUE_ARRAY;
	level.is_matrix = level.is_array && value->size == MATRIX_SIDE * MATRIX_SIDE;
	if (value->name)
		snprintf(level.name, sizeof(level.name), "%s", value->name);
	builder->levels[++builder->depth] = level;
}

static void add_value(struct field_sink *sink, const struct value *value)
{
	struct outline_builder *builder = CONTAINER_OF(sink, struct outline_builder, sink);
	struct level *level = &builder->levels[builder->depth];
	const bool nests = value->kind == VALUE_STRUCT || value->kind == VALUE_ARRAY;
	const uint64_t fold =
		++builder->values |
		(builder->ordinal != builder->outline->ordinal ? UINT64_C(1) << 62 : 0);

	add_heading(builder);
	if (builder->hidden || add_to_matrix(builder, level, value)) {
		builder->hidden += nests;
		return;
	}

	const bool has_mark = has_rows_inside(builder, value),
		   open = has_mark && builder->depth <= LIMIT_NESTING &&
			  is_open(builder, value, fold);
	struct outline_row *row = add_row(builder, builder->depth, has_mark ? fold : level->fold);

	if (fold == builder->wanted_fold)
		builder->wanted_row = builder->outline->count - 1;
	if (row) {
		struct text text = { 0 };

		if (!open || value->kind != VALUE_STRING)
			outline_describe(value, &text);
		keep_field(builder, row, value);
		row->name = level->is_array || !value->name
				    ? xasprintf("[%" PRIu64 "]", level->members)
				    : clean_copy(value->name, strlen(value->name));
		row->value = text_take(&text);
		row->type = clean_copy(type_of(value), strlen(type_of(value)));
		row->has_mark = has_mark;
		row->open = open;
	}
	level->members++;
	if (open && value->kind == VALUE_STRING)
		add_lines(builder, value, fold);
	else if (open && value->kind == VALUE_BLOB)
		add_blob_rows(builder, value, fold);
	else if (open)
		enter_value(builder, value, fold);
	else
		builder->hidden += nests;
}

static void close_value(struct field_sink *sink)
{
	struct outline_builder *builder = CONTAINER_OF(sink, struct outline_builder, sink);

	if (builder->hidden)
		builder->hidden--;
	else if (builder->depth)
		builder->depth--;
}

static void add_facts(struct outline_builder *builder, const struct event *event, uint64_t ordinal,
		      const struct call_facts *facts)
{
	struct ui_context *ui = builder->ui;
	const struct trace_set *set = ui->doc->set;
	struct text *text = format_buffer();

	event_row_text(set, event, text);
	add_fact(builder, "", text_terminate(text), MOST_TEXT_ROWS);
	builder->outline->text_rows = builder->outline->count;
	if (set->clock != CLOCK_KIND_NONE) {
		text = format_buffer();
		trace_set_time(set, event->time, text);
		text_string(text, "  @");
		trace_set_time(set, event->time - ui->doc->progress.start, text);
		add_fact(builder, _("time"), text_terminate(text), 1);
		add_fact(builder, _("duration"),
			 facts->duration < 0 ? NULL : format_duration(ui->doc, facts->duration), 1);
	}
	add_fact(builder, _("task"), format_task(ui->doc, event->task, event_comm(set, event)), 1);
	add_fact(builder, _("CPU"),
		 event->cpu == CPU_NONE ? NULL : format_string("%u", event_cpu(set, event)), 1);
	add_fact(builder, _("trace"),
		 set->count > 1 && event_trace(set, event) ? trace_name(event_trace(set, event))
							   : NULL,
		 1);
	add_fact(builder, _("inside it"),
		 facts->descendants ? format_calls(facts->descendants) : NULL, 1);
	add_fact(builder, _("source"), format_source(ui, event), 2);
	if (ordinal == ORDINAL_NONE)
		return;
	add_fact(builder, _("frame"),
		 set->has_frames ? format_string("%" PRIu64, frame_at(&ui->doc->reader, ordinal))
				 : NULL,
		 1);
	add_fact(builder, _("called in"),
		 format_callers(ui, ordinal,
				3 * (builder->outline->width - OUTLINE_LABEL_COLUMNS - 12)),
		 4);
}

static void add_fields(struct outline_builder *builder, const struct event *event, uint64_t ordinal)
{
	builder->heading = builder->values ? _("at the exit:") : NULL;
	builder->ordinal = ordinal;
	builder->trace = event_trace(builder->ui->doc->set, event);
	builder->values = builder->depth = builder->hidden = 0;
	builder->levels[0] = (struct level){ .fold = OUTLINE_NO_FOLD };
	event_fields(builder->ui->doc->set, event, &builder->sink);
}

/* A call is shown whole: its entry's fields, then its exit's. */
static void build(struct outline_builder *builder)
{
	struct ui_context *ui = builder->ui;
	const uint64_t ordinal = builder->outline->ordinal;
	struct event_reader own = { .index = ui->doc->index };
	const struct event *event =
		ordinal == ORDINAL_NONE ? cursor_event(ui->cursor) : event_at(&own, ordinal);

	clear_window(builder->outline);
	builder->outline->count = 0;
	if (!event)
		return;

	const struct call_facts facts = call_facts_at(ui, ordinal);
	const uint64_t partner = event->flags & EVENT_WHOLE_CALL
					 ? ORDINAL_NONE
					 : find_partner(&ui->doc->reader, ordinal);

	add_facts(builder, event, ordinal, &facts);
	add_row(builder, 0, OUTLINE_NO_FOLD);
	if (partner < ordinal && event_at(&ui->doc->reader, partner))
		add_fields(builder, event_at(&ui->doc->reader, partner), partner);
	add_fields(builder, event, ordinal);
	if (partner > ordinal && event_at(&ui->doc->reader, partner))
		add_fields(builder, event_at(&ui->doc->reader, partner), partner);
	event_reader_release(&own);
	text_free(&builder->matrix_row);
}

size_t outline_find_fold(struct outline *outline, struct ui_context *ui, uint64_t fold)
{
	struct outline_builder builder = { .sink = { add_value, close_value },
					   .outline = outline,
					   .ui = ui,
					   .most = WINDOW_ROWS,
					   .wanted_fold = fold };

	build(&builder);
	return builder.wanted_row;
}

void outline_build(struct outline *outline, struct ui_context *ui)
{
	outline_find_fold(outline, ui, OUTLINE_NO_FOLD);
}

const struct outline_row *outline_row(struct outline *outline, struct ui_context *ui, size_t row)
{
	if (row - outline->first >= outline->window.count) {
		outline->first = row - MIN(row, WINDOW_ROWS / 2);
		outline_build(outline, ui);
	}
	return row - outline->first < outline->window.count
		       ? &outline->window.items[row - outline->first]
		       : NULL;
}

void outline_set_open(struct outline *outline, uint64_t fold, bool open)
{
	map_set(&outline->folds, fold, open ? FOLD_OPEN : FOLD_SHUT);
}

void outline_free(struct outline *outline)
{
	clear_window(outline);
	free(outline->window.items);
	map_free(&outline->folds);
}

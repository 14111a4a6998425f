#include "index/analysis/state_view.h"

#include "index/analysis/value_text.h"
#include "index/query/event_reader.h"
#include "lib/bisect.h"
#include "lib/i18n.h"

/* A context, a pipeline, its program. */
#define MOST_LINKS 3

struct view_builder {
	struct state_view *view;
	const struct api_state *state;
	struct trace *trace;
	struct event_reader reader;
	struct text name, scratch;
	size_t bytes;
};

struct object_identity object_identify(const struct api_model *model,
				       const struct api_object *object)
{
	return (struct object_identity){ object->id, object->handle, object->created_at,
					 model->kind_name(object->kind) };
}

const char *object_label(const struct api_state *state, const struct api_object *object)
{
	const struct api_item *label = api_item_find(state, object, ITEM_LABEL);

	return label && label->title && *label->title ? label->title : NULL;
}

static const char *keep(struct view_builder *builder, const char *bytes, size_t length)
{
	char *copy = arena_alloc(&builder->view->arena, length + 1);

	builder->bytes += length + 1;
	return length ? memcpy(copy, bytes, length) : copy;
}

static void add_value(struct view_builder *builder, const struct api_item *item,
		      struct state_row *row)
{
	struct text *scratch = &builder->scratch;

	scratch->length = 0;
	if (row->is_source) {
		const struct event *event = event_at(&builder->reader, item->set_by.ordinal);

		row->unknown = !event || event->source != builder->trace->source;
		if (!row->unknown)
			builder->trace->loader->model->text(builder->trace, event, scratch);
	} else if (!row->unknown) {
		packed_value_text(item->value, item->value_size, true, scratch);
		row->json = keep(builder, scratch->data, scratch->length);
		scratch->length = 0;
		packed_value_text(item->value, item->value_size, false, scratch);
	}
	row->text = keep(builder, scratch->data, scratch->length);
	row->text_length = scratch->length;
}

static void add_row(struct view_builder *builder, const struct api_item *item, uint32_t level,
		    size_t own_start)
{
	struct state_row row = { .name = keep(builder, builder->name.data, builder->name.length),
				 .level = level,
				 .own_start = level ? (uint32_t)own_start : 0,
				 .set_by = item->set_by,
				 .unknown = item->flags & ITEM_UNKNOWN,
				 .is_source = item->flags & ITEM_TEXT };

	add_value(builder, item, &row);
	if (item->link) {
		const char *label = object_label(builder->state, item->link);

		row.object = object_identify(builder->trace->loader->model, item->link);
		row.label = label ? keep(builder, label, strlen(label)) : NULL;
		row.deleted = item->link->deleted;
	}
	*ARRAY_ADD(&builder->view->rows) = row;
	builder->bytes += sizeof(row);
}

/* The builder's `name` holds the prefix of these items. */
static void add_object(struct view_builder *builder, const struct api_object *object,
		       uint32_t level, uint32_t links)
{
	const size_t start = builder->name.length;
	const struct api_item *item;

	TAILQ_FOREACH (item, &object->items, of_owner) {
		const bool is_shown = item->flags & ITEM_SHOWN, nests = item->flags & ITEM_NESTS;

		if (builder->bytes > LIMIT_STATE_BYTES)
			break;
		text_string(&builder->name, item->title ? item->title : item->name);
		if (is_shown)
			add_row(builder, item, level, start);
		text_char(&builder->name, '.');
		if (!nests)
			builder->name.length = start;
		if (item->link && item->flags & (ITEM_NESTS | ITEM_INLINES) && links < MOST_LINKS)
			add_object(builder, item->link, level + (nests && is_shown), links + 1);
		builder->name.length = start;
	}
}

/* Numbers count by their value, and a row's own come right after it. */
static int compare_names(const char *a, const char *b)
{
	size_t at = 0;

	while (a[at] && a[at] == b[at])
		at++;
	if (a[at] && b[at] && (a[at] == '.') != (b[at] == '.'))
		return a[at] == '.' ? -1 : 1;
	return strverscmp(a, b);
}

static int compare_rows(const void *a, const void *b)
{
	return compare_names(((const struct state_row *)a)->name,
			     ((const struct state_row *)b)->name);
}

static struct datum literal(const char *json)
{
	return (struct datum){
		.present = true, .text = json, .integer = (int64_t)strlen(json), .is_literal = true
	};
}

static struct datum get_figure(struct table *table, size_t number, uint32_t figure)
{
	const struct state_row *row =
		&CONTAINER_OF(table, struct state_view, table)->rows.items[number];

	switch (figure) {
	case STATE_ITEM_NAME:
		return datum_text(row->name);
	case STATE_ITEM_VALUE:
		if (!row->unknown && (row->is_source || *row->json == '"'))
			return (struct datum){ .present = true,
					       .text = row->text,
					       .integer = (int64_t)row->text_length };
		return literal(row->unknown ? "null" : row->json);
	case STATE_ITEM_UNKNOWN:
		return row->unknown ? literal("true") : datum_text(NULL);
	case STATE_ITEM_SET_BY:
		return datum_integer(true, (int64_t)row->set_by.number);
	case STATE_ITEM_LABEL:
		return datum_text(row->label);
	default:
		return row->deleted ? literal("true") : datum_text(NULL);
	}
}

struct error *state_view_fill(struct state_view *view, struct state_fold *fold, uint64_t ordinal,
			      struct job *job)
{
	struct error *error = state_fold_seek(fold, ordinal, job);
	struct view_builder builder = { .view = view,
					.state = state_fold_state(fold),
					.reader.index = state_fold_index(fold) };
	const struct trace_set *set = index_set(builder.reader.index);
	const struct event *event = error || job_cancelled(job) ? NULL : state_fold_event(fold);

	state_view_free(view);
	builder.trace = event ? event_trace(set, event) : NULL;

	const struct api_model *model = builder.trace ? builder.trace->loader->model : NULL;
	const struct api_object *context =
		model ? model->context(builder.trace, event, state_fold_state(fold)) : NULL;

	if (context)
		add_object(&builder, context, 0, 0);
	if (context && builder.bytes > LIMIT_STATE_BYTES)
		error = error_new(_("%s: the state is not shown, since it takes more than %d MiB"),
				  builder.trace->path, LIMIT_STATE_BYTES >> 20);
	sort_items(view->rows.items, view->rows.count, sizeof(*view->rows.items), compare_rows);
	view->has_context = context;
	view->table = (struct table){ set, error ? 0 : view->rows.count, get_figure };
	event_reader_release(&builder.reader);
	text_free(&builder.name);
	text_free(&builder.scratch);
	return error;
}

static bool is_same(const struct state_row *a, const struct state_row *b)
{
	if (a->unknown || b->unknown)
		return a->unknown == b->unknown && a->set_by.ordinal == b->set_by.ordinal;
	return a->object.id == b->object.id && a->text_length == b->text_length &&
	       !memcmp(a->text, b->text, a->text_length);
}

size_t state_view_compare(struct state_view *view, const struct state_view *earlier)
{
	const struct state_row *olds = earlier->rows.items;
	size_t changes = 0;

	for (size_t i = 0; i < view->rows.count; i++) {
		struct state_row *row = &view->rows.items[i];
		const size_t place = BISECT(at, earlier->rows.count,
					    compare_names(olds[at].name, row->name) < 0);
		const struct state_row *old =
			place < earlier->rows.count && !strcmp(olds[place].name, row->name)
				? &olds[place]
				: NULL;

		row->changed = !old || !is_same(old, row);
		if (old && row->changed && !old->unknown && !old->is_source)
			row->previous = arena_strndup(&view->arena, old->text, old->text_length);
		changes += row->changed;
	}
	return changes;
}

void state_view_free(struct state_view *view)
{
	free(view->rows.items);
	arena_free(&view->arena);
	*view = (struct state_view){ 0 };
}

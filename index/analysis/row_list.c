#include "index/analysis/row_list.h"

#include "index/spans/span_text.h"
#include "lib/sorter.h"

#define SORTER_BYTES (12 << 20)

struct row_lister {
	struct row_fold fold;
	const struct row_request *request;
	struct text keys[ROW_PARTS];
	pthread_mutex_t lock; /* guards the rest */
	struct sorter *sorter;
	struct text order, record;
};

static bool is_in_group(struct row_lister *lister, const struct selected_row *row)
{
	const struct row_request *request = lister->request;
	struct text *key = &lister->keys[row->part];

	key->length = 0;
	return !request->key.length ||
	       (group_key_of_row(request->question, index_set(lister->fold.index), row, key,
				 NULL) &&
		span_equal(request->key, span_of(key->data, key->length)));
}

static void save_span(const struct trace_span *span, struct text *record)
{
	text_varint(record, span->end_ordinal - span->ordinal);
	text_varint(record, (uint64_t)span->row.duration);
	text_varint(record, span->row.name);
	text_varint(record, span->row.task);
	text_varint(record, span->row.comm);
	text_varint(record, span->row.cpu);
	span_words(span, record);
}

static void take_row(struct row_fold *fold, const struct selected_row *row)
{
	struct row_lister *lister = CONTAINER_OF(fold, struct row_lister, fold);
	const struct row_request *request = lister->request;
	struct amount value;

	if (!is_in_group(lister, row) || !group_value_of_row(request->question, row, &value, NULL))
		return;
	pthread_mutex_lock(&lister->lock);
	lister->order.length = lister->record.length = 0;
	if (request->by_value)
		amount_sort_key(&value, &lister->order);
	sort_key_unsigned(&lister->order, row->ordinal);
	text_varint(&lister->record, row->ordinal);
	amount_save(&value, &lister->record);
	if (row->span)
		save_span(row->span, &lister->record);
	sorter_add(lister->sorter, span_of(lister->order.data, lister->order.length),
		   span_of(lister->record.data, lister->record.length));
	pthread_mutex_unlock(&lister->lock);
}

struct error *row_list_gather(struct row_list *list, const struct row_request *request,
			      struct index *index, const struct selection *selection,
			      struct job *job)
{
	struct row_lister lister = {
		.fold = { .index = index,
			  .selection = selection,
			  .spans = request->question->spans,
			  .job = job,
			  .take = take_row },
		.request = request,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.sorter = sorter_new(&(struct sorter_options){ SORTER_BYTES, request->limit, job }),
	};
	struct error *error = rows_fold(&lister.fold);

	list->spans = lister.fold.counts;
	for (struct sorter_record record; sorter_next(lister.sorter, &record);)
		spool_add(&list->records, record.payload.data, record.payload.length);
	error = error_first(error, sorter_failure(lister.sorter));
	sorter_free(lister.sorter);
	for (size_t part = 0; part < ROW_PARTS; part++)
		text_free(&lister.keys[part]);
	text_free(&lister.order);
	text_free(&lister.record);
	return error ? error : spool_failure(&list->records);
}

struct listed_row row_list_get(struct row_list *list, uint64_t number)
{
	struct reader record = spool_read(&list->records, &list->cursor, number);
	struct listed_row row = { .ordinal = reader_varint(&record) };

	row.value = amount_load(&record);
	row.end_ordinal = row.ordinal + reader_varint(&record);
	row.duration = (int64_t)reader_varint(&record);
	row.name = (uint32_t)reader_varint(&record);
	row.task = (uint32_t)reader_varint(&record);
	row.comm = (uint32_t)reader_varint(&record);
	row.cpu = (uint16_t)reader_varint(&record);
	row.words = span_of(record.data + record.position, reader_left(&record));
	return row;
}

void row_list_free(struct row_list *list)
{
	spool_free(&list->records);
	text_free(&list->cursor.buffer);
	*list = (struct row_list){ 0 };
}

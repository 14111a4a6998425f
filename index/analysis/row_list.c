#include "index/analysis/row_list.h"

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

static void take_row(struct row_fold *fold, const struct row *row)
{
	struct row_lister *lister = CONTAINER_OF(fold, struct row_lister, fold);
	const struct row_request *request = lister->request;
	struct text *key = &lister->keys[row->part];
	struct amount value;

	key->length = 0;
	if (!group_key_of_row(request->question, index_set(fold->index), row, key, NULL) ||
	    !span_equal(request->key, span_of(key->data, key->length)) ||
	    !group_value_of_row(request->question, row, &value, NULL))
		return;
	pthread_mutex_lock(&lister->lock);
	lister->order.length = lister->record.length = 0;
	if (request->by_value)
		amount_sort_key(&value, &lister->order);
	sort_key_unsigned(&lister->order, row->ordinal);
	text_varint(&lister->record, row->ordinal);
	amount_save(&value, &lister->record);
	sorter_add(lister->sorter, span_of(lister->order.data, lister->order.length),
		   span_of(lister->record.data, lister->record.length));
	pthread_mutex_unlock(&lister->lock);
}

struct error *row_list_gather(struct row_list *list, const struct row_request *request,
			      struct index *index, const struct selection *selection,
			      struct job *job)
{
	struct row_lister lister = {
		.fold = { .index = index, .selection = selection, .job = job, .take = take_row },
		.request = request,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.sorter = sorter_new(&(struct sorter_options){ SORTER_BYTES, .job = job }),
	};

	rows_fold(&lister.fold);
	for (struct sorter_record record; sorter_next(lister.sorter, &record);)
		spool_add(&list->records, record.payload.data, record.payload.length);

	struct error *error = sorter_failure(lister.sorter);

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
	return row;
}

void row_list_free(struct row_list *list)
{
	spool_free(&list->records);
	text_free(&list->cursor.buffer);
	*list = (struct row_list){ 0 };
}

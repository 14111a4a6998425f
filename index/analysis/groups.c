#include "index/analysis/groups.h"

#include <inttypes.h>
#include <xxhash.h>

#include "index/select/field_builtin.h"
#include "index/select/group_key.h"
#include "lib/i18n.h"
#include "lib/sorter.h"

#define TABLES_BYTES (24 << 20) /* the hash tables of all threads together */
#define SORTER_BYTES (12 << 20)
#define FIRST_SLOTS 256
#define FLAG_BITS 2
#define KEPT_FLAGS (VALUE_HEX | VALUE_SINGLE)

_Static_assert(KEPT_FLAGS < 1 << FLAG_BITS && (LIMIT_TABLE_KEYS + 1) * FLAG_BITS <= 64,
	       "the flags of the value and of every key fit in one word");

struct open_group {
	struct measure measure;
	uint64_t flags, totals[GROUP_TOTALS];
	size_t key_length;
	char key[];
};

struct group_slot {
	uint64_t hash;
	struct open_group *group;
};

/* A row of a thin slice, until it is known that none of them needs its ordinal. */
struct tried_row {
	struct open_group *group; /* NULL if it lacks a key or the value */
	struct amount amount;
	uint64_t flags;
};

/* One thread's groups. The padding keeps two threads off one cache line. */
struct group_part {
	struct group_slot *slots;
	size_t count, capacity, bytes;
	struct arena arena;
	struct text key, saved;
	ARRAY(struct tried_row) tried;
	uint64_t rows, lacking;
	char padding[64];
};

struct group_fold {
	struct row_fold fold;
	const struct group_question *question;
	const struct trace_set *set;
	size_t part_bytes;
	struct group_part parts[ROW_PARTS];
	pthread_mutex_t lock; /* guards the sorter */
	struct sorter *by_key;
};

void group_question_free(struct group_question *question)
{
	span_kind_free(question->spans);
	formula_list_free(&question->by);
	formula_free(question->of);
	*question = (struct group_question){ 0 };
}

const char *group_column_name(const struct group_question *question, uint32_t column)
{
	static const char *const names[GROUP_TOTAL] = {
		"count", "sum", "min", "mean", "p50", "p90", "p99", "max", "max_at", "buckets"
	};

	if (column < GROUP_TOTAL)
		return names[column];
	if (column < GROUP_KEY)
		return field_builtins[FIELD_DRAWS + column - GROUP_TOTAL];
	return question->by.count ? formula_text(question->by.items[column - GROUP_KEY]) : "name";
}

bool group_key_of_row(const struct group_question *question, const struct trace_set *set,
		      const struct selected_row *row, struct text *key, uint64_t *flags)
{
	struct value value;

	if (!question->by.count) {
		const struct name *name = catalog_name(set->catalog, row->name);

		value = (struct value){ VALUE_STRING, .bytes = name->text, .size = name->length };
		group_key_add(key, &value, true);
		return row->name;
	}
	for (size_t i = 0; i < question->by.count; i++) {
		if (!formula_evaluate(question->by.items[i], row->source, &value))
			return false;
		group_key_add(key, &value, true);
		if (flags)
			*flags |= (uint64_t)(value.flags & KEPT_FLAGS) << (i + 1) * FLAG_BITS;
	}
	return true;
}

bool group_value_of_row(const struct group_question *question, const struct selected_row *row,
			struct amount *amount, uint64_t *flags)
{
	struct value value = { VALUE_UNSIGNED, .integer = 0 };

	if (question->of && !formula_evaluate(question->of, row->source, &value))
		return false;
	if (flags)
		*flags |= value.flags & KEPT_FLAGS;
	return amount_of_value(&value, amount);
}

uint32_t group_value_flags(const struct group *group, uint32_t column)
{
	const uint32_t place = column < GROUP_KEY ? 0 : column - GROUP_KEY + 1;

	return group->key_flags >> place * FLAG_BITS & KEPT_FLAGS;
}

static void grow_slots(struct group_part *part)
{
	const size_t capacity = MAX(part->capacity * 2, FIRST_SLOTS);
	struct group_slot *slots = xcalloc(capacity, sizeof(*slots));

	for (size_t i = 0; i < part->capacity; i++) {
		size_t at = part->slots[i].hash;

		if (!part->slots[i].group)
			continue;
		while (slots[at & (capacity - 1)].group)
			at++;
		slots[at & (capacity - 1)] = part->slots[i];
	}
	free(part->slots);
	part->slots = slots;
	part->capacity = capacity;
}

/* The group of the part's `key`. One that is new is added if @adds, or else gives NULL. */
static struct open_group *find_group(struct group_part *part, bool adds)
{
	const struct text *key = &part->key;
	const uint64_t hash = XXH3_64bits(key->data, key->length);

	if (part->count * 2 >= part->capacity)
		grow_slots(part);
	for (size_t at = hash;; at++) {
		struct group_slot *slot = &part->slots[at & (part->capacity - 1)];

		if (!slot->group && !adds)
			return NULL;
		if (!slot->group) {
			const size_t size = sizeof(struct open_group) + key->length;

			*slot = (struct group_slot){ hash, arena_alloc(&part->arena, size) };
			slot->group->key_length = key->length;
			memcpy(slot->group->key, key->data, key->length);
			part->count++;
			part->bytes += size + 4 * sizeof(*slot);
			return slot->group;
		}
		if (slot->hash == hash && slot->group->key_length == key->length &&
		    !memcmp(slot->group->key, key->data, key->length))
			return slot->group;
	}
}

static void save_totals(const struct group_question *question, const uint64_t *totals,
			struct text *out)
{
	for (size_t i = 0; question->has_totals && i < GROUP_TOTALS; i++)
		text_varint(out, totals[i]);
}

static void add_saved_totals(const struct group_question *question, uint64_t *totals,
			     struct reader *saved)
{
	for (size_t i = 0; question->has_totals && i < GROUP_TOTALS; i++)
		totals[i] += reader_varint(saved);
}

static void add_to_totals(const struct trace_set *set, const struct selected_row *row,
			  uint64_t *totals)
{
	struct value value;

	for (uint32_t i = 0; i < GROUP_TOTALS; i++) {
		if (builtin_value(FIELD_DRAWS + i, set, row->source, &value))
			totals[i] += value.integer;
	}
}

/* Moves the part's groups to the sorter. */
static void spill(struct group_fold *fold, struct group_part *part)
{
	pthread_mutex_lock(&fold->lock);
	for (size_t i = 0; i < part->capacity; i++) {
		struct open_group *group = part->slots[i].group;

		if (!group)
			continue;
		part->saved.length = 0;
		text_varint(&part->saved, group->flags);
		save_totals(fold->question, group->totals, &part->saved);
		measure_save(&group->measure, &part->saved);
		sorter_add(fold->by_key, span_of(group->key, group->key_length),
			   span_of(part->saved.data, part->saved.length));
		sketch_free(&group->measure.sketch);
		part->slots[i].group = NULL;
	}
	pthread_mutex_unlock(&fold->lock);
	arena_free(&part->arena);
	part->arena = (struct arena){ 0 };
	part->count = part->bytes = 0;
}

/* Leaves the key in the row's part. Returns false if the row lacks that or the value. */
static bool read_row(struct group_fold *fold, const struct selected_row *row, struct amount *amount,
		     uint64_t *flags)
{
	struct text *key = &fold->parts[row->part].key;

	key->length = 0;
	return group_value_of_row(fold->question, row, amount, flags) &&
	       group_key_of_row(fold->question, fold->set, row, key, flags);
}

static void add_to_group(struct group_part *part, struct open_group *group,
			 const struct amount *amount, uint64_t ordinal, uint64_t number)
{
	part->bytes -= sketch_bytes(&group->measure.sketch);
	measure_add(&group->measure, amount, ordinal, number);
	part->bytes += sketch_bytes(&group->measure.sketch);
}

static void take_row(struct row_fold *base, const struct selected_row *row)
{
	struct group_fold *fold = CONTAINER_OF(base, struct group_fold, fold);
	struct group_part *part = &fold->parts[row->part];
	struct amount amount;
	uint64_t flags = 0;

	part->rows++;
	if (!read_row(fold, row, &amount, &flags)) {
		part->lacking++;
		return;
	}

	struct open_group *group = find_group(part, true);

	group->flags |= flags;
	if (fold->question->has_totals)
		add_to_totals(fold->set, row, group->totals);
	add_to_group(part, group, &amount, row->ordinal,
		     event_number(fold->set, row->event, row->ordinal));
	if (UNLIKELY(part->bytes > fold->part_bytes))
		spill(fold, part);
}

/* Only the first of a group's largest rows needs its place. */
static bool try_row(struct row_fold *base, const struct selected_row *row)
{
	struct group_fold *fold = CONTAINER_OF(base, struct group_fold, fold);
	struct group_part *part = &fold->parts[row->part];
	struct tried_row *tried = ARRAY_ADD(&part->tried);

	*tried = (struct tried_row){ 0 };
	if (!read_row(fold, row, &tried->amount, &tried->flags))
		return true;
	tried->group = find_group(part, false);
	return tried->group &&
	       !measure_is_new_max(&tried->group->measure, &tried->amount, row->ordinal);
}

static void end_try(struct row_fold *base, uint32_t number, bool keeps)
{
	struct group_fold *fold = CONTAINER_OF(base, struct group_fold, fold);
	struct group_part *part = &fold->parts[number];

	for (size_t i = 0; keeps && i < part->tried.count; i++) {
		const struct tried_row *tried = &part->tried.items[i];

		part->rows++;
		part->lacking += !tried->group;
		if (!tried->group)
			continue;
		tried->group->flags |= tried->flags;
		add_to_group(part, tried->group, &tried->amount, ORDINAL_NONE, ORDINAL_NONE);
	}
	part->tried.count = 0;
	if (part->bytes > fold->part_bytes)
		spill(fold, part);
}

static bool needs_tracking(const struct group_question *question)
{
	bool needs = question->has_totals || formula_needs_tracking(question->of);

	for (size_t i = 0; i < question->by.count; i++)
		needs |= formula_needs_tracking(question->by.items[i]);
	return needs;
}

static void group_save(const struct group *group, const struct group_question *question,
		       struct text *out)
{
	text_sized(out, group->key.data, group->key.size);
	text_varint(out, group->rank);
	text_varint(out, group->key_flags);
	save_totals(question, group->totals, out);
	measure_result_save(&group->result, question->of, out);
}

void group_load(struct group *group, const struct group_question *question, struct reader record)
{
	group->key = reader_sized(&record);
	group->rank = reader_varint(&record);
	group->key_flags = reader_varint(&record);
	memset(group->totals, 0, sizeof(group->totals));
	add_saved_totals(question, group->totals, &record);
	measure_result_load(&group->result, question->of, &record);
}

/* Puts groups in the order that was asked for. Ties go by their keys. */
struct group_order {
	const struct group_question *question;
	struct sorter *sorter;
	struct text key, record;
};

static struct group_order order_begin(const struct group_question *question, struct job *job)
{
	return (struct group_order){ question, .sorter = sorter_new(&(struct sorter_options){
						       SORTER_BYTES, question->limit, job }) };
}

static void order_add(struct group_order *order, const struct group *group)
{
	const uint32_t column = order->question->order;
	struct reader key = group->key;
	size_t start = 0;

	order->key.length = 0;
	if (column < MEASURE_FIGURES)
		amount_sort_key(&group->result.figures[column], &order->key);
	else if (column == GROUP_MAX_AT)
		sort_key_unsigned(&order->key, ~group->result.max_number);
	else if (column >= GROUP_TOTAL && column < GROUP_KEY)
		sort_key_unsigned(&order->key, ~group->totals[column - GROUP_TOTAL]);
	for (uint32_t at = GROUP_KEY; at <= column; at++) {
		start = key.position;
		group_key_take(&key, &order->record);
	}
	text_append(&order->key, key.data + start, key.position - start);
	sort_key_unsigned(&order->key, group->rank);
	order->record.length = 0;
	group_save(group, order->question, &order->record);
	sorter_add(order->sorter, span_of(order->key.data, order->key.length),
		   span_of(order->record.data, order->record.length));
}

static struct error *order_finish(struct group_order *order, struct spool *records)
{
	for (struct sorter_record record; sorter_next(order->sorter, &record);)
		spool_add(records, record.payload.data, record.payload.length);

	struct error *error = sorter_failure(order->sorter);

	sorter_free(order->sorter);
	text_free(&order->key);
	text_free(&order->record);
	return error ? error : spool_failure(records);
}

/* The parts of one group are neighbours in @by_key. Returns how many groups there are. */
static uint64_t merge_groups(struct sorter *by_key, struct group_order *order)
{
	struct sorter_record record;
	struct measure measure = { 0 };
	struct group group = { 0 };
	struct text key = { 0 };

	for (bool more = sorter_next(by_key, &record); more; group.rank++) {
		key.length = group.key_flags = 0;
		memset(group.totals, 0, sizeof(group.totals));
		text_append(&key, record.key.data, record.key.length);
		do {
			struct reader saved =
				reader_of(record.payload.data, record.payload.length, false);

			group.key_flags |= reader_varint(&saved);
			add_saved_totals(order->question, group.totals, &saved);
			measure_load(&measure, &saved);
			more = sorter_next(by_key, &record);
		} while (more && span_equal(record.key, span_of(key.data, key.length)));
		group.key = reader_of(key.data, key.length, false);
		measure_conclude(&measure, &group.result);
		order_add(order, &group);
		measure_free(&measure);
	}
	measure_result_free(&group.result);
	text_free(&key);
	return group.rank;
}

struct error *groups_gather(struct groups *groups, const struct group_question *question,
			    struct index *index, const struct selection *selection, struct job *job)
{
	struct group_fold fold = {
		.fold = { .index = index,
			  .selection = selection,
			  .spans = question->spans,
			  .job = job,
			  .take = take_row,
			  .try_row = needs_tracking(question) ? NULL : try_row,
			  .end_try = end_try },
		.question = question,
		.set = index_set(index),
		.part_bytes = TABLES_BYTES / MIN(pool_width() + 1, ROW_PARTS),
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.by_key = sorter_new(&(struct sorter_options){ SORTER_BYTES, .job = job }),
	};
	struct group_order order = order_begin(question, job);
	struct error *error = rows_fold(&fold.fold);

	groups->spans = fold.fold.counts;
	for (struct group_part *part = fold.parts; part < fold.parts + ROW_PARTS; part++) {
		spill(&fold, part);
		groups->rows += part->rows;
		groups->lacking += part->lacking;
		free(part->slots);
		free(part->tried.items);
		text_free(&part->key);
		text_free(&part->saved);
	}
	groups->count = merge_groups(fold.by_key, &order);
	error = error_first(error, sorter_failure(fold.by_key));
	sorter_free(fold.by_key);
	return error_first(error, order_finish(&order, &groups->records));
}

struct error *groups_sort(struct groups *groups, const struct group_question *question,
			  struct job *job)
{
	struct group_order order = order_begin(question, job);
	struct spool_cursor cursor = { 0 };
	struct spool sorted = { 0 };
	struct group group = { 0 };

	for (uint64_t row = 0; row < groups->records.count && !job_cancelled(job); row++) {
		group_load(&group, question, spool_read(&groups->records, &cursor, row));
		if (groups->records.failure)
			break;
		order_add(&order, &group);
		if (job)
			job->percent = (uint32_t)(row * 99 / groups->records.count);
	}
	measure_result_free(&group.result);
	text_free(&cursor.buffer);

	struct error *error = order_finish(&order, &sorted);

	if (error || (error = spool_failure(&groups->records)) || job_cancelled(job)) {
		spool_free(&sorted);
		return error;
	}
	spool_free(&groups->records);
	groups->records = sorted;
	return NULL;
}

char *groups_note(const struct groups *groups)
{
	if (!groups->lacking)
		return NULL;
	return xasprintf(P_("%" PRIu64 " row lacks a key or the value, and is left out",
			    "%" PRIu64 " rows lack a key or the value, and are left out",
			    groups->lacking),
			 groups->lacking);
}

void groups_free(struct groups *groups)
{
	spool_free(&groups->records);
	*groups = (struct groups){ 0 };
}

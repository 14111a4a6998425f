#include "loaders/chrome/async.h"

#include "lib/i18n.h"

/* How many open spans of its key an end looks past for one of its name. */
#define SEARCH_DEPTH 1024

static void forget_all(struct async_table *table, const struct trace *trace)
{
	catalog_warn(trace->catalog,
		     _("%s: more asynchronous spans are open at once than the limit of %d; those "
		       "that were open then are not matched with their ends"),
		     trace->path, LIMIT_CHROME_OPEN_SPANS);
	map_clear(&table->latest);
	table->open.count = 0;
}

static void begin_span(struct async_table *table, const struct trace *trace,
		       const struct chrome_record *record)
{
	uint32_t place = table->first_free;

	if (place) {
		table->first_free = table->open.items[place - 1].next;
	} else {
		if (table->open.count == LIMIT_CHROME_OPEN_SPANS)
			forget_all(table, trace);
		ARRAY_RESERVE(&table->open, table->open.count + 1);
		place = (uint32_t)++table->open.count;
	}
	table->open.items[place - 1] =
		(struct open_async){ record->cookie, record->thread, record->name,
				     (uint32_t)map_get(&table->latest, record->key) };
	map_set(&table->latest, record->key, place);
}

/* Takes the span that @end closes out of the table. It stays valid until the next begins. */
static const struct open_async *end_span(struct async_table *table, const struct chrome_record *end)
{
	uint32_t place = (uint32_t)map_get(&table->latest, end->key);
	struct open_async *later = NULL;

	for (uint32_t tries = 0; place && tries < SEARCH_DEPTH; tries++) {
		struct open_async *span = &table->open.items[place - 1];

		if (end->name && span->name != end->name) {
			later = span;
			place = span->next;
			continue;
		}
		if (later)
			later->next = span->next;
		else if (span->next)
			map_set(&table->latest, end->key, span->next);
		else
			map_remove(&table->latest, end->key);
		span->next = table->first_free;
		table->first_free = place;
		return span;
	}
	return NULL;
}

uint32_t async_match(struct async_table *table, struct preparation *preparation,
		     struct chrome_record *record)
{
	if (record->cookie)
		return record->thread;

	const struct open_async *span =
		phase_ends_span(record->phase) ? end_span(table, record) : NULL;

	if (span) {
		record->cookie = span->cookie;
		record->name = span->name;
		return span->thread;
	}
	record->cookie = ++preparation->last_cookie;
	record->name = record->name ? record->name : preparation->unnamed;
	if (phase_begins_span(record->phase))
		begin_span(table, &preparation->chrome->trace, record);
	return record->thread;
}

void async_table_free(struct async_table *table)
{
	map_free(&table->latest);
	free(table->open.items);
}

/* Finds which end of an asynchronous span belongs to which begin, given them in time order. */
#pragma once

#include "loaders/chrome/prepare.h"

struct open_async {
	uint64_t cookie;
	uint32_t thread, name;
	uint32_t next; /* the place, plus one, of the one before it under its key, or of a free one
			*/
};

/* Zero is an empty one. */
struct async_table {
	/* Private. */
	struct map latest; /* by key: the place, plus one, of the last that began */
	ARRAY(struct open_async) open;
	uint32_t first_free;
};

/*
 * Gives @record, a span's begin or end, the `cookie` that the two share. An end with no name gets
 * its begin's. Returns the thread on which the span began.
 */
uint32_t async_match(struct async_table *table, struct preparation *preparation,
		     struct chrome_record *record);

void async_table_free(struct async_table *table);

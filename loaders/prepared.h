/*
 * What a loader's prepare() leaves in the index file: a list of records, in the order in which its
 * stream will yield them. The usual course is
 *
 *   prepare()	    sorter_add() for each event of the file, then prepared_start(), prepared_add()
 *		    for each record of sorter_next(), and prepared_finish()
 *   save_state()   prepared_save(), and likewise load_state()
 *   read()	    prepared_next() for each event; save() and restore() pass on to the cursor
 *
 * A loader whose records often differ only in time uses the two functions with "timed" instead.
 * Records are kept in chunks, and memory holds 24 bytes for each chunk.
 */
#pragma once

#include "lib/span.h"
#include "loaders/loader.h"

/* What a sorter in prepare() should take as its `memory`. Traces are prepared one at a time. */
#define PREPARE_SORT_BYTES (32 << 20)

/* Zero is an empty one. One thread at a time writes it, and then any number may read. */
struct prepared {
	/* Private. */
	ARRAY(struct store_key) chunks;
	struct text tail;
	uint32_t *seen; /* by the hash of a timed record: where in the tail it may be already */
};

/* One reader's place. Zero is the first record. */
struct prepared_cursor {
	/* Private. */
	uint64_t chunk;
	size_t offset;
	struct block *block; /* that chunk, once it is read */
};

/* Empties @records, which a load_state() may have filled before the index proved unusable. */
void prepared_start(struct prepared *records);
/* Appends a copy of a record to the store of @trace. */
void prepared_add(struct prepared *records, struct trace *trace, const void *bytes, size_t size);
/* Likewise, but records with the same bytes share them if they are near each other. */
void prepared_add_timed(struct prepared *records, struct trace *trace, int64_t time,
			struct span bytes);
/* Call it after the last record. */
void prepared_finish(struct prepared *records, struct trace *trace);
void prepared_free(struct prepared *records);

void prepared_save(const struct prepared *records, struct text *out);
/* Returns false if @saved is damaged. */
bool prepared_load(struct prepared *records, struct reader *saved);

/*
 * Points @record at the next record, and adds the block that holds it to @batch. Returns false
 * after the last. If the cached file proves damaged, the program starts again without it
 * (lib/restart.h).
 */
bool prepared_next(const struct prepared *records, struct prepared_cursor *cursor,
		   struct stream_cursor *owner, struct batch *batch, struct reader *record);

/* Likewise for a list of timed records. */
bool prepared_next_timed(const struct prepared *records, struct prepared_cursor *cursor,
			 struct stream_cursor *owner, struct batch *batch, int64_t *time,
			 struct span *bytes);

/* Sets the `progress` of @owner as a share of its trace's `stream_bytes`. Call it after a batch. */
void prepared_note_progress(const struct prepared *records, const struct prepared_cursor *cursor,
			    struct stream_cursor *owner);

void prepared_cursor_save(const struct prepared_cursor *cursor, struct text *out);
/* Any bytes are safe, but records that are read from a wrong place hold any bytes too. */
void prepared_cursor_restore(struct prepared_cursor *cursor, struct reader *saved);
void prepared_cursor_free(struct prepared_cursor *cursor);

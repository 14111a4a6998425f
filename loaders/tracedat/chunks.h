/*
 * A stream's bytes, a chunk at a time. A compressed chunk is two 32-bit sizes, stored and unpacked,
 * and the stored bytes. In a stream that is not compressed, any run of whole pages is a chunk.
 */
#pragma once

#include "loaders/tracedat/tracedat.h"

#define CHUNK_HEADER_BYTES 8

struct chunk {
	struct block *block; /* NULL if it cannot be read */
	uint64_t next;	     /* where the next one starts, in either case */
	const char *damage;  /* why it cannot; NULL if that was reported with the file's end */
};

/* Whether @stream has nothing from @offset on. */
static inline bool chunk_is_end(const struct tracedat *file, const struct stream *stream,
				uint64_t offset)
{
	const uint64_t slack = stream_buffer(file, stream)->is_compressed ? 4 : 0;

	return offset >= stream->end || stream->end - offset <= slack;
}

/*
 * Reads the chunk at @offset, which is not the end: about @read_size bytes, if there is a choice.
 */
struct chunk chunk_read(const struct tracedat *file, const struct stream *stream, uint64_t offset,
			size_t read_size);

/*
 * Where the first chunk that starts at @from or later and before @before seems to be, or @before.
 * Compressed chunks have no table, but their headers can be told from other bytes.
 */
uint64_t chunk_find(const struct tracedat *file, const struct stream *stream, uint64_t from,
		    uint64_t before);

/* The stored size of the compressed chunk at @offset, with its header; 0 if it is no chunk. */
uint64_t chunk_measure(const struct tracedat *file, const struct buffer *buffer, uint64_t offset);

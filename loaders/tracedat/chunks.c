#include "loaders/tracedat/chunks.h"

#include <errno.h>

#include "lib/i18n.h"

#define SIGNATURE_BYTES (CHUNK_HEADER_BYTES + 4)
#define SEARCH_BYTES 8192

/* Returns the stored size that the SIGNATURE_BYTES at @bytes give, if they can start a chunk. */
static uint64_t check_signature(const struct tracedat *file, const struct buffer *buffer,
				const uint8_t *bytes)
{
	const uint8_t *magic = bytes + CHUNK_HEADER_BYTES;

	if (file->compression == COMPRESSION_ZSTD
		    ? load_u32(magic, false) != 0xfd2fb528
		    : (magic[0] & 0x8f) != 8 || load_u16(magic, true) % 31)
		return 0;

	const uint64_t size = load_u32(bytes, file->kernel.big_endian);
	const uint64_t length = load_u32(bytes + 4, file->kernel.big_endian);

	if (!size || !length || length > LIMIT_CHUNK_BYTES || size > length + length / 8 + 1024 ||
	    length % buffer->page_size)
		return 0;
	return CHUNK_HEADER_BYTES + size;
}

uint64_t chunk_measure(const struct tracedat *file, const struct buffer *buffer, uint64_t offset)
{
	uint8_t bytes[SIGNATURE_BYTES];

	if (input_read(file->input, offset, bytes, sizeof(bytes)) < sizeof(bytes))
		return 0;
	return check_signature(file, buffer, bytes);
}

uint64_t chunk_find(const struct tracedat *file, const struct stream *stream, uint64_t from,
		    uint64_t before)
{
	const struct buffer *buffer = stream_buffer(file, stream);
	uint8_t bytes[SEARCH_BYTES + SIGNATURE_BYTES - 1];

	if (!buffer->is_compressed) {
		const uint64_t pages =
			(from - stream->start + buffer->page_size - 1) / buffer->page_size;

		return MIN(stream->start + pages * buffer->page_size, before);
	}
	for (; from < before; from += SEARCH_BYTES) {
		const size_t wanted = MIN(SEARCH_BYTES, before - from) + SIGNATURE_BYTES - 1;
		const size_t size = input_read(file->input, from, bytes, wanted);

		for (size_t at = 0; at + SIGNATURE_BYTES <= size; at++) {
			if (check_signature(file, buffer, bytes + at))
				return from + at;
		}
		if (size < wanted)
			break;
	}
	return before;
}

static struct chunk unreadable(const struct stream *stream)
{
	return (struct chunk){ .next = stream->end,
			       .damage = errno ? strerror(errno)
					       : _("the file has shrunk since it was opened") };
}

static struct chunk read_plain(const struct tracedat *file, const struct stream *stream,
			       uint64_t offset, size_t read_size)
{
	const size_t page_size = stream_buffer(file, stream)->page_size;
	const size_t size = MIN(MAX(read_size / page_size, 1) * page_size, stream->end - offset);
	struct block *block = input_read_block(file->input, offset, size);

	if (block->size < size)
		block->size -= block->size % page_size;
	if (block->size)
		return (struct chunk){ .block = block, .next = offset + block->size };

	const struct chunk chunk = unreadable(stream);

	block_unref(block);
	return chunk;
}

static struct block *unpack(const struct tracedat *file, uint64_t offset, size_t size,
			    size_t length)
{
	struct block *stored = input_read_block(file->input, offset, size);
	struct block *block = block_new(length);

	if (!decompress(file->compression, stored->data, stored->size, block->data, length)) {
		block_unref(block);
		block = NULL;
	}
	block_unref(stored);
	return block;
}

struct chunk chunk_read(const struct tracedat *file, const struct stream *stream, uint64_t offset,
			size_t read_size)
{
	const struct buffer *buffer = stream_buffer(file, stream);
	const uint64_t left = stream->end - offset;
	uint8_t header[SIGNATURE_BYTES] = { 0 };

	if (!buffer->is_compressed)
		return read_plain(file, stream, offset, read_size);
	if (input_read(file->input, offset, header, sizeof(header)) < MIN(sizeof(header), left))
		return unreadable(stream);

	const uint64_t size = check_signature(file, buffer, header);
	const size_t length = load_u32(header + 4, file->kernel.big_endian);
	struct chunk chunk = { .next = offset + size,
			       .damage = _("a compressed chunk is damaged") };

	if (size && length > file->largest_chunk)
		chunk.damage = _("a compressed chunk is larger than the limit");
	else if (size && size <= left)
		chunk.block = unpack(file, offset + CHUNK_HEADER_BYTES, size - CHUNK_HEADER_BYTES,
				     length);
	if (chunk.block)
		return chunk;
	/* The size may be what is wrong. Trusting a little of it keeps the work linear. */
	chunk.next =
		chunk_find(file, stream, offset + 1 + (size <= left ? size / 16 : 0), stream->end);
	if (stream->is_cut && chunk.next == stream->end && (size > left || left < sizeof(header)))
		chunk.damage = NULL;
	return chunk;
}

#include "loaders/apitrace/plain.h"

#include "loaders/apitrace/grammar.h"

/* What is at least this far from a restart point gets copied. `repack` writes frames this long. */
#define FAR_FROM_RESTART (2 << 20)
/* Whoever has read this much in order will very likely want the next piece too. */
#define LONG_STRETCH (4 << 20)

static void drop_unpacker(struct plain_reader *reader)
{
	if (!reader->unpacker)
		return;
	if (reader->container->codec->stop)
		reader->container->codec->stop(reader->unpacker);
	free(reader->unpacker->buffer);
	free(reader->unpacker);
	reader->unpacker = NULL;
	reader->stretch = 0;
}

/* Gives @reader the unpacker that has the least to decode before @position. */
static void place_unpacker(struct plain_reader *reader, uint64_t position)
{
	struct container *container = reader->container;
	const struct codec *codec = container->codec;
	const struct unpacker *current = reader->unpacker;
	struct landmark restart = container_find_restart(container, position);
	struct block *checkpoint = NULL;
	/* A damaged chunk that can be skipped ends the data only for those who need its bytes. */
	const bool usable =
		current && current->position <= position && !(current->ending.cause && codec->skip);

	if (usable && current->position >= restart.position)
		return;
	if (restart.position && codec->checkpoint &&
	    !(checkpoint = container_checkpoint(container, restart))) {
		if (usable)
			return;
		restart = (struct landmark){ 0 };
	}
	drop_unpacker(reader);
	reader->unpacker = xcalloc(1, codec->unpacker_size);
	*reader->unpacker = (struct unpacker){ .input = container->input,
					       .offset = restart.offset,
					       .position = restart.position,
					       .restart = restart.position };
	codec->start(reader->unpacker, checkpoint);
	block_unref(checkpoint);
}

/* Touches only the unpacker, which has not ended, and the file: so any thread can do it. */
static void decode_next(struct job *job)
{
	struct plain_reader *reader = CONTAINER_OF(job, struct plain_reader, ahead);
	struct unpacker *unpacker = reader->unpacker;

	reader->is_next_far = unpacker->position - unpacker->restart >= FAR_FROM_RESTART;
	reader->next.position = unpacker->position;
	reader->next.block = reader->container->codec->next(unpacker);
	reader->next.progress = unpacker->offset;
}

/* The unpacker has just yielded a piece of @size bytes, which is about to be read. */
static void decode_ahead(struct plain_reader *reader, size_t size)
{
	reader->stretch += size;
	if (reader->stretch <= LONG_STRETCH || size > LARGEST_CACHED_PIECE ||
	    reader->unpacker->ending.cause)
		return;
	reader->ahead.run = decode_next;
	if (pool_width() > 1)
		job_offer(&reader->ahead);
}

/* Learns from what decode_next() gave. Unless that holds @position, it is dropped. */
static bool take_next(struct plain_reader *reader, uint64_t position, struct plain_piece *piece)
{
	*piece = reader->next;
	container_note_restart(reader->container, reader->unpacker);
	if (reader->is_next_far)
		container_note_far_piece(reader->container, reader->unpacker, piece);
	if (!piece_holds(piece, position)) {
		block_unref(piece->block);
		reader->stretch = 0;
		return false;
	}
	container_cache(reader->container, piece);
	decode_ahead(reader, piece->block->size);
	return true;
}

static bool decode_piece(struct plain_reader *reader, uint64_t position, struct plain_piece *piece)
{
	const struct codec *codec = reader->container->codec;

	place_unpacker(reader, position);

	struct unpacker *unpacker = reader->unpacker;

	while (codec->skip && unpacker->position < position && codec->skip(unpacker, position)) {
		container_note_restart(reader->container, unpacker);
		reader->stretch = 0;
	}
	while (!unpacker->ending.cause) {
		decode_next(&reader->ahead);
		if (take_next(reader, position, piece))
			return true;
	}
	reader->ending = unpacker->ending;
	return false;
}

static bool find_piece(struct plain_reader *reader, uint64_t position, struct plain_piece *piece)
{
	struct container *container = reader->container;

	if ((job_finish(&reader->ahead) && take_next(reader, position, piece)) ||
	    container_find_cached(container, position, piece))
		return true;
	if (container_ends_before(container, position, &reader->ending))
		return false;

	const bool in_sequence = reader->unpacker && reader->unpacker->position == position;

	return (!in_sequence && container_find_copy(container, position, piece)) ||
	       decode_piece(reader, position, piece);
}

static void drop_piece(struct plain_reader *reader, uint64_t position)
{
	block_unref(reader->piece.block);
	reader->piece.block = NULL;
	reader->piece.position = position;
	reader->used = reader->size = 0;
}

void plain_close(struct plain_reader *reader)
{
	if (job_finish(&reader->ahead))
		block_unref(reader->next.block);
	drop_piece(reader, 0);
	drop_unpacker(reader);
}

void plain_seek(struct plain_reader *reader, uint64_t position)
{
	if (piece_holds(&reader->piece, position))
		reader->used = position - reader->piece.position;
	else
		drop_piece(reader, position);
}

bool plain_fill(struct plain_reader *reader)
{
	const uint64_t position = plain_position(reader);
	struct plain_piece piece;

	if (reader->used < reader->size)
		return true;
	drop_piece(reader, position);
	if (!find_piece(reader, position, &piece))
		return false;
	reader->piece = piece;
	reader->used = position - piece.position;
	reader->size = piece.block->size;
	return true;
}

size_t plain_read(struct plain_reader *reader, void *into, size_t size)
{
	size_t done = 0;

	while (done < size && plain_fill(reader)) {
		const size_t part = MIN(size - done, reader->size - reader->used);

		memcpy((uint8_t *)into + done, reader->piece.block->data + reader->used, part);
		reader->used += part;
		done += part;
	}
	return done;
}

bool plain_read_number(struct plain_reader *reader, uint64_t *value)
{
	*value = 0;
	for (uint32_t i = 0, byte = 0x80; i < MOST_NUMBER_BYTES && byte & 0x80; i++) {
		if (!plain_fill(reader))
			return false;
		byte = reader->piece.block->data[reader->used++];
		*value |= (uint64_t)(byte & 0x7f) << 7 * i;
	}
	return true;
}

#include "loaders/apitrace/container.h"

#include <inttypes.h>
#include <zstd.h>

#include "lib/background.h"
#include "lib/i18n.h"
#include "lib/thread.h"

#define RESTART_SPACING (64 << 10)
/* What is at least this far from a restart point gets copied. `repack` writes frames this long. */
#define FAR_FROM_RESTART (2 << 20)
#define LARGEST_CACHED_PIECE (2 << 20)
/* Whoever has read this much in order will very likely want the next piece too. */
#define LONG_STRETCH (4 << 20)
#define STORE_COMPRESSION_LEVEL 1

static const struct codec *codec_of(struct input *input)
{
	uint8_t head[8];
	const size_t size = input_read(input, 0, head, sizeof(head));

	if (snappy_codec_fits(head, size))
		return &snappy_codec;
	if (size >= 2 && !memcmp(head, "\x1f\x8b", 2))
		return &gzip_codec;
	if (size >= 4 && load_u32(head, false) == ZSTD_MAGICNUMBER)
		return &zstd_codec;
	return &brotli_codec;
}

void container_init(struct container *container, struct input *input, struct store *const *store)
{
	*container = (struct container){ .codec = codec_of(input), .input = input, .store = store };
	pthread_mutex_init(&container->lock, NULL);
}

void container_free(struct container *container)
{
	for (size_t i = 0; i < CONTAINER_CACHED_PIECES; i++)
		block_unref(container->cache[i].block);
	free(container->restarts.list.items);
	free(container->copies.list.items);
	pthread_mutex_destroy(&container->lock);
}

struct error *container_explain(const struct container *container, struct ending ending)
{
	const char *path = container->input->path, *codec = container->codec->name;

	switch (ending.cause) {
	case ENDING_CORRUPT:
		return error_new(_("%s: the %s data is damaged from about byte %" PRIu64
				   "; the calls after that are lost, and the last ones shown may "
				   "be wrong"),
				 path, codec, ending.offset);
	case ENDING_CHECKSUM:
		return error_new(_("%s: the %s checksum at byte %" PRIu64
				   " does not match; any call before it may be wrong"),
				 path, codec, ending.offset);
	case ENDING_UNREADABLE:
		return error_new(_("%s: the file cannot be read at byte %" PRIu64), path,
				 ending.offset);
	default:
		return error_new(_("%s: the %s data is cut short at byte %" PRIu64
				   "; the recording was interrupted or the file is incomplete"),
				 path, codec, ending.offset);
	}
}

/* Finds the last landmark at or before @position. */
static bool find_landmark(struct container *container, const struct landmarks *landmarks,
			  uint64_t position, struct landmark *found)
{
	size_t low = 0;

	pthread_mutex_lock(&container->lock);
	for (size_t high = landmarks->list.count; low < high;) {
		const size_t middle = low + (high - low) / 2;

		if (landmarks->list.items[middle].position <= position)
			low = middle + 1;
		else
			high = middle;
	}
	if (low)
		*found = landmarks->list.items[low - 1];
	pthread_mutex_unlock(&container->lock);
	return low;
}

/* Whether a landmark at @position would be a new one, at least @spacing after the last. */
static bool is_wanted(struct container *container, const struct landmarks *landmarks,
		      uint64_t position, uint64_t spacing)
{
	struct landmark last = { 0 };

	find_landmark(container, landmarks, UINT64_MAX, &last);
	return !container->loaded && position >= last.position + spacing;
}

static void add_landmark(struct container *container, struct landmarks *landmarks,
			 struct landmark landmark)
{
	pthread_mutex_lock(&container->lock);

	const size_t count = landmarks->list.count;

	/* Another reader may have got here first. */
	if (!count || landmarks->list.items[count - 1].position < landmark.position)
		*ARRAY_ADD(&landmarks->list) = landmark;
	pthread_mutex_unlock(&container->lock);
}

static struct store_key stow(struct store *store, const void *bytes, size_t size)
{
	const size_t room = ZSTD_compressBound(size);
	void *packed = xmalloc(room);
	const size_t packed_size =
		ZSTD_compress(packed, room, bytes, size, STORE_COMPRESSION_LEVEL);

	if (ZSTD_isError(packed_size))
		fatal(_("out of memory"));

	const struct store_key key = store->put(store, packed, packed_size);

	free(packed);
	return key;
}

/* Returns what stow() was given, or NULL. */
static struct block *fetch(struct store *store, struct store_key key)
{
	struct block *packed = store ? store->get(store, key) : NULL;

	if (!packed)
		return NULL;

	const unsigned long long size = ZSTD_getFrameContentSize(packed->data, packed->size);
	struct block *block = size <= LIMIT_CHUNK_BYTES ? block_new(size) : NULL;

	if (block && ZSTD_decompress(block->data, size, packed->data, packed->size) != size) {
		block_unref(block);
		block = NULL;
	}
	block_unref(packed);
	return block;
}

static void note_restart(struct container *container, struct unpacker *unpacker)
{
	struct landmark restart = { .position = unpacker->position, .offset = unpacker->offset };

	if (unpacker->restart != unpacker->position || unpacker->ending.cause ||
	    !is_wanted(container, &container->restarts, restart.position, RESTART_SPACING))
		return;
	if (container->codec->checkpoint) {
		struct text checkpoint = { 0 };

		if (!*container->store)
			return;
		container->codec->checkpoint(unpacker, &checkpoint);
		restart.key = stow(*container->store, checkpoint.data, checkpoint.length);
		text_free(&checkpoint);
	}
	add_landmark(container, &container->restarts, restart);
}

static void note_far_piece(struct container *container, const struct unpacker *unpacker,
			   const struct piece *piece)
{
	const struct block *block = piece->block;

	if (*container->store && block->size &&
	    is_wanted(container, &container->copies, piece->position, 1))
		add_landmark(
			container, &container->copies,
			(struct landmark){ piece->position, piece->progress,
					   stow(*container->store, block->data, block->size) });
	pthread_mutex_lock(&container->lock);
	if (unpacker->ending.cause && !container->ending.cause && !container->loaded) {
		container->ending = unpacker->ending;
		container->ending_position = unpacker->position;
	}
	pthread_mutex_unlock(&container->lock);
}

static bool piece_holds(const struct piece *piece, uint64_t position)
{
	return piece->block && position >= piece->position &&
	       position - piece->position < piece->block->size;
}

static bool find_cached(struct container *container, uint64_t position, struct piece *piece)
{
	size_t i = 0;

	pthread_mutex_lock(&container->lock);
	while (i < CONTAINER_CACHED_PIECES && !piece_holds(&container->cache[i], position))
		i++;
	if (i < CONTAINER_CACHED_PIECES) {
		*piece = container->cache[i];
		piece->block = block_ref(piece->block);
	}
	pthread_mutex_unlock(&container->lock);
	return i < CONTAINER_CACHED_PIECES;
}

static void add_cached(struct container *container, const struct piece *piece)
{
	if (piece->block->size > LARGEST_CACHED_PIECE)
		return;
	pthread_mutex_lock(&container->lock);

	struct piece *slot =
		&container->cache[container->next_to_replace++ % CONTAINER_CACHED_PIECES];
	struct block *old = slot->block;

	*slot = *piece;
	block_ref(slot->block);
	pthread_mutex_unlock(&container->lock);
	block_unref(old);
}

static bool find_copy(struct container *container, uint64_t position, struct piece *piece)
{
	struct landmark copy;

	if (!find_landmark(container, &container->copies, position, &copy) ||
	    position - copy.position > LARGEST_CACHED_PIECE)
		return false;
	*piece = (struct piece){ fetch(*container->store, copy.key), copy.position, copy.offset };
	if (!piece_holds(piece, position)) {
		block_unref(piece->block);
		return false;
	}
	add_cached(container, piece);
	return true;
}

static bool is_past_ending(struct plain_reader *reader, uint64_t position)
{
	struct container *container = reader->container;

	pthread_mutex_lock(&container->lock);

	const bool past = container->ending.cause && position >= container->ending_position;

	if (past)
		reader->ending = container->ending;
	pthread_mutex_unlock(&container->lock);
	return past;
}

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
	struct landmark restart = { 0 };
	struct block *checkpoint = NULL;
	/* A damaged chunk that can be skipped ends the data only for those who need its bytes. */
	const bool usable =
		current && current->position <= position && !(current->ending.cause && codec->skip);

	if (find_landmark(container, &container->restarts, position, &restart) &&
	    codec->checkpoint && !(usable && current->position >= restart.position)) {
		checkpoint = fetch(*container->store, restart.key);
		if (!checkpoint)
			restart = (struct landmark){ 0 };
	}
	if (usable && current->position >= restart.position)
		return;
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
static void decode_next(void *argument)
{
	struct plain_reader *reader = argument;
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
	if (!reader->ahead && thread_count() > 1)
		reader->ahead = background_new(decode_next, reader);
	if (reader->ahead)
		background_begin(reader->ahead);
}

/* Learns from what decode_next() gave. Unless that holds @position, it is dropped. */
static bool take_next(struct plain_reader *reader, uint64_t position, struct piece *piece)
{
	*piece = reader->next;
	note_restart(reader->container, reader->unpacker);
	if (reader->is_next_far)
		note_far_piece(reader->container, reader->unpacker, piece);
	if (!piece_holds(piece, position)) {
		block_unref(piece->block);
		reader->stretch = 0;
		return false;
	}
	add_cached(reader->container, piece);
	decode_ahead(reader, piece->block->size);
	return true;
}

static bool decode_piece(struct plain_reader *reader, uint64_t position, struct piece *piece)
{
	const struct codec *codec = reader->container->codec;

	place_unpacker(reader, position);

	struct unpacker *unpacker = reader->unpacker;

	while (codec->skip && unpacker->position < position && codec->skip(unpacker, position)) {
		note_restart(reader->container, unpacker);
		reader->stretch = 0;
	}
	while (!unpacker->ending.cause) {
		decode_next(reader);
		if (take_next(reader, position, piece))
			return true;
	}
	reader->ending = unpacker->ending;
	return false;
}

static bool find_piece(struct plain_reader *reader, uint64_t position, struct piece *piece)
{
	struct container *container = reader->container;

	if ((background_finish(reader->ahead) && take_next(reader, position, piece)) ||
	    find_cached(container, position, piece))
		return true;
	if (is_past_ending(reader, position))
		return false;

	const bool in_sequence = reader->unpacker && reader->unpacker->position == position;

	return (!in_sequence && find_copy(container, position, piece)) ||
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
	if (background_finish(reader->ahead))
		block_unref(reader->next.block);
	background_free(reader->ahead);
	reader->ahead = NULL;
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
	struct piece piece;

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

static void save_landmarks(const struct landmarks *landmarks, struct text *out)
{
	struct landmark last = { 0 };

	text_varint(out, landmarks->list.count);
	for (size_t i = 0; i < landmarks->list.count; i++) {
		const struct landmark *landmark = &landmarks->list.items[i];

		text_varint(out, landmark->position - last.position);
		text_varint(out, landmark->offset - last.offset);
		text_varint(out, landmark->key.offset);
		text_varint(out, landmark->key.size);
		text_varint(out, landmark->key.checksum);
		last = *landmark;
	}
}

static void load_landmarks(struct landmarks *landmarks, struct reader *saved)
{
	struct landmark landmark = { 0 };

	landmarks->list.count = 0;
	for (uint64_t count = reader_varint(saved); count && !saved->failed; count--) {
		landmark.position += reader_varint(saved);
		landmark.offset += reader_varint(saved);
		landmark.key.offset = reader_varint(saved);
		landmark.key.size = reader_varint(saved);
		landmark.key.checksum = reader_varint(saved);
		*ARRAY_ADD(&landmarks->list) = landmark;
	}
}

void container_save(struct container *container, struct text *out)
{
	pthread_mutex_lock(&container->lock);
	save_landmarks(&container->restarts, out);
	save_landmarks(&container->copies, out);
	text_varint(out, container->ending.cause);
	text_varint(out, container->ending.offset);
	text_varint(out, container->ending_position);
	pthread_mutex_unlock(&container->lock);
}

bool container_load(struct container *container, struct reader *saved)
{
	pthread_mutex_lock(&container->lock);
	load_landmarks(&container->restarts, saved);
	load_landmarks(&container->copies, saved);
	container->ending.cause = (enum ending_cause)(uint8_t)reader_varint(saved);
	container->ending.offset = reader_varint(saved);
	container->ending_position = reader_varint(saved);
	container->loaded = !saved->failed;
	if (saved->failed) {
		container->restarts.list.count = container->copies.list.count = 0;
		container->ending.cause = ENDING_NONE;
	}
	pthread_mutex_unlock(&container->lock);
	return !saved->failed;
}

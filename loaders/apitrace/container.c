#include "loaders/apitrace/container.h"

#include <inttypes.h>
#include <zstd.h>

#include "lib/bisect.h"
#include "lib/i18n.h"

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

/* The last landmark at or before @position, or else one that is all zero. */
static struct landmark find_landmark(struct container *container,
				     const struct landmark_list *landmarks, uint64_t position)
{
	pthread_mutex_lock(&container->lock);

	const struct landmark *const list = landmarks->list.items;
	const size_t count = BISECT(at, landmarks->list.count, list[at].position <= position);
	const struct landmark found = count ? list[count - 1] : (struct landmark){ 0 };

	pthread_mutex_unlock(&container->lock);
	return found;
}

/* Whether a landmark at @position would be a new one, at least @spacing after the last. */
static bool is_wanted(struct container *container, const struct landmark_list *landmarks,
		      uint64_t position, uint64_t spacing)
{
	return !container->loaded &&
	       position >= find_landmark(container, landmarks, UINT64_MAX).position + spacing;
}

static void add_landmark(struct container *container, struct landmark_list *landmarks,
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

struct landmark container_find_restart(struct container *container, uint64_t position)
{
	return find_landmark(container, &container->restarts, position);
}

struct block *container_checkpoint(const struct container *container, struct landmark restart)
{
	return fetch(*container->store, restart.key);
}

void container_note_restart(struct container *container, struct unpacker *unpacker)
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

void container_note_far_piece(struct container *container, const struct unpacker *unpacker,
			      const struct plain_piece *piece)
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

bool container_find_cached(struct container *container, uint64_t position,
			   struct plain_piece *piece)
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

void container_cache(struct container *container, const struct plain_piece *piece)
{
	if (piece->block->size > LARGEST_CACHED_PIECE)
		return;
	pthread_mutex_lock(&container->lock);

	struct plain_piece *slot =
		&container->cache[container->next_to_replace++ % CONTAINER_CACHED_PIECES];
	struct block *old = slot->block;

	*slot = *piece;
	block_ref(slot->block);
	pthread_mutex_unlock(&container->lock);
	block_unref(old);
}

bool container_find_copy(struct container *container, uint64_t position, struct plain_piece *piece)
{
	const struct landmark copy = find_landmark(container, &container->copies, position);

	if (!copy.position || position - copy.position > LARGEST_CACHED_PIECE)
		return false;
	*piece = (struct plain_piece){ fetch(*container->store, copy.key), copy.position,
				       copy.offset };
	if (!piece_holds(piece, position)) {
		block_unref(piece->block);
		return false;
	}
	container_cache(container, piece);
	return true;
}

bool container_ends_before(struct container *container, uint64_t position, struct ending *ending)
{
	pthread_mutex_lock(&container->lock);

	const bool past = container->ending.cause && position >= container->ending_position;

	if (past)
		*ending = container->ending;
	pthread_mutex_unlock(&container->lock);
	return past;
}

static void save_landmarks(const struct landmark_list *landmarks, struct text *out)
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

static void load_landmarks(struct landmark_list *landmarks, struct reader *saved)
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

bool container_load(struct container *container, struct reader *saved, bool is_partial)
{
	pthread_mutex_lock(&container->lock);
	load_landmarks(&container->restarts, saved);
	load_landmarks(&container->copies, saved);
	container->ending.cause = (enum ending_cause)(uint8_t)reader_varint(saved);
	container->ending.offset = reader_varint(saved);
	container->ending_position = reader_varint(saved);
	container->loaded = !saved->failed && !is_partial;
	if (saved->failed)
		container->restarts.list.count = container->copies.list.count = 0;
	if (!container->loaded)
		container->ending.cause = ENDING_NONE;
	pthread_mutex_unlock(&container->lock);
	return !saved->failed;
}

/* The four compressions of an apitrace file, each decoded forward from a restart point. */
#pragma once

#include "lib/input.h"
#include "lib/text.h"

/* The least decompressed bytes between two restart points that are worth keeping. */
#define RESTART_SPACING (64 << 10)

/* Why the decompressed data stops. These are saved in the index. */
enum ending_cause {
	ENDING_NONE,
	ENDING_CLEAN,
	ENDING_CUT,
	ENDING_CORRUPT,
	ENDING_CHECKSUM,
	ENDING_UNREADABLE,
};

struct ending {
	enum ending_cause cause;
	uint64_t offset; /* in the file */
};

/* The first member of a codec's own structure, which is allocated zeroed. */
struct unpacker {
	struct input *input;
	uint64_t offset;   /* in the file, of the next byte to decode */
	uint64_t position; /* in the decompressed data, of the next byte to yield */
	uint64_t restart;  /* the position of the last restart point passed */
	struct ending ending;
	/* For unpacker_pump(): the `available` bytes from `offset` on are at `next`. */
	uint8_t *buffer;
	const uint8_t *next;
	size_t available;
};

struct codec {
	const char *name;
	size_t unpacker_size;
	/* @checkpoint is NULL at the start of the file, and if the codec makes none. */
	void (*start)(struct unpacker *unpacker, const struct block *checkpoint);
	/* Optional. */
	void (*stop)(struct unpacker *unpacker);
	/*
	 * Returns the next bytes; none only at the ending. Decoding can begin anew after them if
	 * `restart` then equals `position`, and must yield the same from there, damage included.
	 */
	struct block *(*next)(struct unpacker *unpacker);
	/* Optional. Appends what start() needs at this restart point. */
	void (*checkpoint)(struct unpacker *unpacker, struct text *out);
	/* Optional. Passes the next chunk undecoded, if it ends at or before @position. */
	bool (*skip)(struct unpacker *unpacker, uint64_t position);
};

extern const struct codec snappy_codec, gzip_codec, zstd_codec, brotli_codec;

/* Whether a file starts like a snappy container: its magic alone could be the start of a text. */
bool snappy_codec_fits(const uint8_t *head, size_t size);

static inline void unpacker_end(struct unpacker *unpacker, enum ending_cause cause, uint64_t offset)
{
	unpacker->ending = (struct ending){ cause, offset };
}

/* Ends the data because a read came up short at @offset; errno is input_read()'s. */
void unpacker_end_short(struct unpacker *unpacker, uint64_t offset);

/*
 * next() for a stream compression. @step decodes some of the available bytes into at most @room
 * and returns how many it wrote. It sees no bytes only at the end of the file.
 */
struct block *unpacker_pump(struct unpacker *unpacker,
			    size_t (*step)(struct unpacker *unpacker, uint8_t *into, size_t room));

/* Passes @size bytes of the file, which may be more than are available. */
void unpacker_consume(struct unpacker *unpacker, size_t size);

/* Cuts @block, which has no other reference, down to @size bytes. */
struct block *unpacker_trim(struct block *block, size_t size) RETURNS_MEMORY;

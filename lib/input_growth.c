/* A sample is the bytes taken per file, and for each file its inode, size, stamp and hash. */
#include "lib/input_growth.h"

#include <xxhash.h>

#include "lib/limits.h"
#include "lib/map.h"

#define PIECE_BYTES 4096
#define LEAST_BYTES_PER_FILE 512
#define BYTES_OF_ALL_FILES (4 * LIMIT_GROWTH_SAMPLE_BYTES)

/* Of about @budget of the first @size bytes of @input. 0 if they cannot all be read. */
static uint64_t hash_pieces(struct input *input, uint64_t size, uint64_t budget)
{
	const uint64_t piece = MIN(size <= budget ? budget : budget / 2, PIECE_BYTES);
	const uint64_t count = size <= budget ? (size + piece - 1) / piece : budget / piece;
	uint8_t bytes[PIECE_BYTES];
	uint64_t hash = 0;

	for (uint64_t i = 0; i < count; i++) {
		const uint64_t offset = size <= budget	 ? i * piece
					: i + 1 == count ? size - piece
							 : (size - piece) / (count - 1) * i;
		const size_t wanted = MIN(piece, size - offset);

		if (input_read(input, offset, bytes, wanted) < wanted)
			return 0;
		hash = XXH3_64bits_withSeed(bytes, wanted, hash);
	}
	return hash | 1;
}

void inputs_sample(struct inputs *inputs, struct text *out)
{
	const uint64_t budget = CLAMP(BYTES_OF_ALL_FILES / MAX(inputs->files.count, 1),
				      LEAST_BYTES_PER_FILE, LIMIT_GROWTH_SAMPLE_BYTES);

	text_varint(out, budget);
	for (size_t i = 0; i < inputs->files.count; i++) {
		struct input *input = inputs->files.items[i];

		text_varint(out, input->inode);
		text_varint(out, input->size);
		text_varint(out, input_stamp(input));
		text_varint(out, hash_pieces(input, input->size, budget));
	}
}

/* Reads one file's part of @sample, after its inode. @input is that file now, or NULL. */
static bool has_grown(struct input *input, uint64_t budget, struct reader *sample)
{
	const uint64_t size = reader_varint(sample), stamp = reader_varint(sample);
	const uint64_t hash = reader_varint(sample);

	if (!input || sample->failed || !hash || input->size < size)
		return false;
	if (input_stamp(input) == stamp)
		return true;
	/* Whatever was written to a file that is no longer may lie between the pieces. */
	return (input->size > size || size <= budget) && hash_pieces(input, size, budget) == hash;
}

bool inputs_have_grown(struct inputs *inputs, struct reader sample)
{
	const uint64_t budget = reader_varint(&sample);
	struct map by_inode = { 0 };
	bool grown = budget >= LEAST_BYTES_PER_FILE && budget <= LIMIT_GROWTH_SAMPLE_BYTES;

	for (size_t i = 0; i < inputs->files.count; i++)
		map_set(&by_inode, inputs->files.items[i]->inode, i + 1);
	while (grown && reader_left(&sample)) {
		const uint64_t found = map_get(&by_inode, reader_varint(&sample));

		grown = has_grown(found ? inputs->files.items[found - 1] : NULL, budget, &sample);
	}
	map_free(&by_inode);
	return grown;
}

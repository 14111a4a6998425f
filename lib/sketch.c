#include "lib/sketch.h"

#include <math.h>

#include "lib/memory.h"

/* A bin is the top of a double's bits: the sign, the exponent and seven of the mantissa. */
#define BIN_SHIFT 45
#define FIRST_CAPACITY 4

static uint64_t bits_of(double value)
{
	uint64_t bits;

	memcpy(&bits, &value, sizeof(bits));
	return bits;
}

/* A bin includes its lower bound, also below zero, as the buckets do. */
static uint32_t bin_of(double value)
{
	return (uint32_t)((bits_of(value) - (value < 0)) >> BIN_SHIFT);
}

static struct sketch_bin *find_slot(struct sketch_bin *bins, uint32_t capacity, uint32_t bin)
{
	for (size_t at = (size_t)(bin * HASH_SPREAD >> 40);; at++) {
		struct sketch_bin *slot = &bins[at & (capacity - 1)];

		if (bin_of(slot->value) == bin || !slot->count)
			return slot;
	}
}

static const struct sketch_bin *slots_of(const struct sketch *sketch)
{
	return sketch->capacity ? sketch->bins : &sketch->only;
}

static NOINLINE void grow(struct sketch *sketch)
{
	const uint32_t capacity = MAX(sketch->capacity * 2, FIRST_CAPACITY);
	struct sketch_bin *bins = xcalloc(capacity, sizeof(*bins));
	const struct sketch_bin *old = slots_of(sketch);

	for (uint32_t i = 0; i < MAX(sketch->capacity, 1); i++) {
		if (old[i].count)
			*find_slot(bins, capacity, bin_of(old[i].value)) = old[i];
	}
	if (sketch->capacity)
		free(sketch->bins);
	sketch->bins = bins;
	sketch->capacity = capacity;
}

void sketch_add(struct sketch *sketch, double value, uint64_t count)
{
	value = value == 0 ? 0 : value; /* not -0 */

	const uint32_t bin = bin_of(value);

	if (sketch->capacity ? sketch->used * 3 >= sketch->capacity * 2
			     : sketch->used && bin_of(sketch->only.value) != bin)
		grow(sketch);

	struct sketch_bin *slot =
		sketch->capacity ? find_slot(sketch->bins, sketch->capacity, bin) : &sketch->only;

	sketch->used += !slot->count;
	slot->count += count;
	if (bits_of(value) > bits_of(slot->value))
		slot->value = value;
}

void sketch_merge(struct sketch *sketch, const struct sketch *other)
{
	const struct sketch_bin *slots = slots_of(other);

	for (uint32_t i = 0; i < MAX(other->capacity, 1); i++) {
		if (slots[i].count)
			sketch_add(sketch, slots[i].value, slots[i].count);
	}
}

/* With their bytes reversed, the doubles of small integers are short varints. */
void sketch_save(const struct sketch *sketch, struct text *out)
{
	const struct sketch_bin *slots = slots_of(sketch);

	text_varint(out, sketch->used);
	for (uint32_t i = 0; i < MAX(sketch->capacity, 1); i++) {
		if (slots[i].count) {
			text_varint(out, __builtin_bswap64(bits_of(slots[i].value)));
			text_varint(out, slots[i].count);
		}
	}
}

void sketch_load(struct sketch *sketch, struct reader *saved)
{
	for (uint64_t left = reader_varint(saved); left && !saved->failed; left--) {
		const uint64_t bits = __builtin_bswap64(reader_varint(saved)),
			       count = reader_varint(saved);
		double value;

		memcpy(&value, &bits, sizeof(value));
		if (count)
			sketch_add(sketch, value, count);
	}
}

static int compare_bins(const void *a, const void *b)
{
	return COMPARE(((const struct sketch_bin *)a)->value,
		       ((const struct sketch_bin *)b)->value);
}

void sketch_list(const struct sketch *sketch, struct sketch_bin *bins)
{
	const struct sketch_bin *slots = slots_of(sketch);
	size_t count = 0;

	for (uint32_t i = 0; i < MAX(sketch->capacity, 1); i++) {
		if (slots[i].count)
			bins[count++] = slots[i];
	}
	if (count > 1)
		sort_items(bins, count, sizeof(*bins), compare_bins);
}

double sketch_percentile(const struct sketch_bin *bins, size_t count, uint32_t percent)
{
	uint64_t total = 0;
	size_t at = 0;

	for (size_t i = 0; i < count; i++)
		total += bins[i].count;

	const uint64_t rank = total / 100 * percent + (total % 100 * percent + 99) / 100;

	for (uint64_t seen = bins->count; seen < rank && at + 1 < count;)
		seen += bins[++at].count;
	return bins[at].value;
}

int32_t sketch_bucket(double value)
{
	int exponent;
	const double fraction = frexp(value, &exponent);

	if (value >= 0)
		return MAX(exponent, 0);
	return -1 - MAX(exponent - (fraction == -0.5), 0);
}

double sketch_bucket_start(int32_t bucket)
{
	return bucket > 0 ? ldexp(1, bucket - 1) : bucket ? -ldexp(1, -1 - bucket) : 0;
}

void sketch_free(struct sketch *sketch)
{
	if (sketch->capacity)
		free(sketch->bins);
	*sketch = (struct sketch){ 0 };
}

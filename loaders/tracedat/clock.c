#include "loaders/tracedat/clock.h"

#include "lib/bisect.h"
#include "lib/bits.h"
#include "lib/limits.h"

#define SHIFT_INTERPOLATES 1

static int compare_samples(const void *first, const void *second)
{
	const struct clock_sample *a = first, *b = second;

	return COMPARE(a->time, b->time);
}

static struct clock_samples read_samples(struct reader *option)
{
	const size_t count = reader_u32(option);
	struct clock_samples samples = { 0 };

	if (count > reader_left(option) / (3 * sizeof(uint64_t))) {
		option->failed = true;
		return samples;
	}
	samples = (struct clock_samples){ xcalloc(count, sizeof(*samples.items)), count };
	for (size_t i = 0; i < count; i++)
		samples.items[i].time = reader_u64(option);
	for (size_t i = 0; i < count; i++)
		samples.items[i].offset = (int64_t)reader_u64(option);
	for (size_t i = 0; i < count; i++)
		samples.items[i].scaling = reader_u64(option);
	return samples;
}

void clock_free(struct clock *clock)
{
	for (size_t cpu = 0; cpu < clock->cpus.count; cpu++)
		free(clock->cpus.items[cpu].items);
	free(clock->cpus.items);
	memset(&clock->cpus, 0, sizeof(clock->cpus));
}

bool clock_read_time_shift(struct clock *clock, struct reader *option)
{
	clock_free(clock);
	clock->is_guest = clock->is_scaled = true;
	reader_u64(option); /* the host's trace ID */
	clock->interpolates = reader_u32(option) & SHIFT_INTERPOLATES;

	const uint32_t count = reader_u32(option);

	while (clock->cpus.count < MIN(count, LIMIT_CPUS) && !option->failed)
		*ARRAY_ADD(&clock->cpus) = read_samples(option);

	const bool has_fractions = reader_left(option);

	for (size_t cpu = 0; cpu < clock->cpus.count; cpu++) {
		const struct clock_samples *samples = &clock->cpus.items[cpu];

		for (size_t i = 0; has_fractions && i < samples->count; i++)
			samples->items[i].fraction_bits = reader_u64(option);
		sort_items(samples->items, samples->count, sizeof(*samples->items),
			   compare_samples);
	}
	if (option->failed)
		clock_free(clock);
	return !option->failed;
}

/* @a * @b >> @shift, with a product of 128 bits. */
static uint64_t multiply_and_shift(uint64_t a, uint64_t b, uint64_t shift)
{
	uint64_t high;
	const uint64_t low = multiply_wide(a, b, &high);

	if (shift >= 64)
		return shift < 128 ? high >> (shift - 64) : 0;
	return low >> shift | high << 1 << (63 - shift);
}

/* How far the offset has moved at @time, on the line through @sample and the one after it. */
static int64_t drift_at(const struct clock_sample *sample, uint64_t time)
{
	const int64_t span = (int64_t)(sample[1].time - sample->time);
	const int64_t elapsed = (int64_t)(time - sample->time);
	const int64_t change = sample[1].offset - sample->offset;
	int64_t product;

	if (span <= 0)
		return 0;
	if (!__builtin_mul_overflow(elapsed, change, &product) &&
	    !__builtin_add_overflow(product, span / 2, &product))
		return product / span;

	const long double drift = (long double)elapsed * change / span;

	return (int64_t)CLAMP(drift, (long double)(INT64_MIN / 2), (long double)(INT64_MAX / 2));
}

static uint64_t to_host(const struct clock *clock, const struct clock_samples *samples,
			uint64_t time)
{
	const bool interpolates = clock->interpolates && samples->count > 1;
	const size_t last = samples->count - 1 - interpolates;
	const struct clock_sample *sample =
		&samples->items[BISECT(at, last, samples->items[at + 1].time <= time)];

	return multiply_and_shift(time, sample->scaling, sample->fraction_bits) +
	       (uint64_t)(sample->offset + (interpolates ? drift_at(sample, time) : 0));
}

uint64_t clock_scale(const struct clock *clock, uint16_t cpu, uint64_t timestamp)
{
	if (cpu < clock->cpus.count && clock->cpus.items[cpu].count)
		timestamp = to_host(clock, &clock->cpus.items[cpu], timestamp);
	if (clock->multiplier)
		timestamp = multiply_and_shift(timestamp, clock->multiplier, clock->shift);
	return clock->tick ? timestamp * clock->tick : timestamp;
}

#include "loaders/ftrace/ring.h"

#define DELTA_BITS 27
#define DELTA_MASK ((UINT32_C(1) << DELTA_BITS) - 1)
#define ABSOLUTE_MASK ((UINT64_C(1) << 59) - 1)
#define COMMIT_LOST (UINT32_C(1) << 31)
#define COMMIT_LOST_COUNTED (UINT32_C(1) << 30)

enum ring_record_type {
	RECORD_LONG_EVENT = 0,
	RECORD_DISCARDED = 29,
	RECORD_TIME_EXTEND = 30,
	RECORD_ABSOLUTE_TIME = 31,
};

bool ring_page_open(struct ring_page *page, const struct kernel *kernel, const uint8_t *data,
		    size_t available, uint32_t page_size)
{
	struct reader header = reader_of(data, MIN(available, page_size), kernel->big_endian);
	const uint64_t time = reader_u64(&header);
	const uint64_t commit = reader_unsigned(&header, kernel->long_size);
	const size_t end = header.position + (commit & DELTA_MASK);

	if (header.failed || end > page_size || (!time && !commit))
		return false;
	*page = (struct ring_page){
		.data = data,
		.position = (uint32_t)header.position,
		.end = (uint32_t)MIN(end, header.size),
		.time = time,
		.lost = commit & COMMIT_LOST,
		.cut = end > header.size,
		.big_endian = kernel->big_endian,
	};
	if (page->lost && commit & COMMIT_LOST_COUNTED &&
	    reader_bytes(&header, commit & DELTA_MASK))
		page->lost_count = reader_unsigned(&header, kernel->long_size);
	return true;
}

enum ring_step ring_page_next_any(struct ring_page *page, struct ring_record *record)
{
	while (page->position < page->end) {
		const uint8_t *at = page->data + page->position;
		struct reader reader = reader_of(at, page->end - page->position, page->big_endian);
		const uint32_t word = reader_u32(&reader);
		const uint32_t type = page->big_endian ? word >> DELTA_BITS : word & 31;
		const uint64_t delta = page->big_endian ? word & DELTA_MASK : word >> 5;

		if (type == RECORD_DISCARDED && !delta) {
			page->position = page->end;
			return RING_END;
		}

		const uint64_t second = reader_u32(&reader);
		const bool is_time = type >= RECORD_TIME_EXTEND;
		const bool is_short = type != RECORD_LONG_EVENT && type < RECORD_DISCARDED;
		const uint64_t length = 4 + (is_time	? 4
					     : is_short ? 4 * type
							: (second + 3) & ~3ULL);

		if (reader.failed || length < 8 || length > reader.size ||
		    (type == RECORD_LONG_EVENT && second < 8))
			return RING_DAMAGED;
		page->position += (uint32_t)length;
		if (type == RECORD_ABSOLUTE_TIME)
			page->time &= ~ABSOLUTE_MASK;
		page->time += delta + (is_time ? second << DELTA_BITS : 0);
		if (type < RECORD_DISCARDED) {
			*record = is_short ? (struct ring_record){ at + 4, 4 * type }
					   : (struct ring_record){ at + 8, (uint32_t)second - 4 };
			return RING_EVENT;
		}
	}
	return page->cut ? RING_DAMAGED : RING_END;
}

/*
 * The pages of the kernel's ring buffer.
 *
 * A page is a 64-bit timestamp, a long whose low 27 bits count the bytes of records, and the
 * records. Each record starts with 32 bits that hold a 5-bit type and a 27-bit time delta.
 */
#pragma once

#include "loaders/ftrace/kernel.h"

#define RING_SMALLEST_PAGE 64

/* A place in a page. To resume there, open the page again and call ring_page_resume(). */
struct ring_page {
	const uint8_t *data;
	uint32_t position, end; /* of the next record, and of the last */
	uint64_t time;		/* of the record read last; at first, of the page */
	uint64_t lost_count;	/* 0 if unknown */
	bool lost;		/* the kernel dropped events before this page */
	bool cut;		/* records are missing after `end` */
	bool big_endian;
};

struct ring_record {
	const uint8_t *payload; /* at least four bytes */
	uint32_t size;
};

enum ring_step {
	RING_EVENT,
	RING_END,
	RING_DAMAGED, /* the rest of the page, from `position`, cannot be read */
};

/*
 * Starts on a page of @page_size bytes, of which @available are at @data. Returns false if they
 * are not a page: a header that is cut, impossible or all zero.
 */
bool ring_page_open(struct ring_page *page, const struct kernel *kernel, const uint8_t *data,
		    size_t available, uint32_t page_size);

/* Goes on from an earlier `position` and `time`. Any values are safe. */
static inline void ring_page_resume(struct ring_page *page, uint64_t position, uint64_t time)
{
	page->position = (uint32_t)CLAMP(position, page->position, page->end);
	page->time = time;
}

/* The slow half of ring_page_next(). */
enum ring_step ring_page_next_any(struct ring_page *page, struct ring_record *record);

/* Moves to the next event, whose time is then in @page. */
static inline enum ring_step ring_page_next(struct ring_page *page, struct ring_record *record)
{
	const uint32_t left = page->end - page->position;

	if (LIKELY(left >= 8)) {
		const uint8_t *at = page->data + page->position;
		const uint32_t word = load_u32(at, page->big_endian);
		const uint32_t size = 4 * (page->big_endian ? word >> 27 : word & 31);

		if (LIKELY(size - 4 < 4 * 28 && size + 4 <= left)) {
			page->time += page->big_endian ? word & 0x7ffffff : word >> 5;
			page->position += 4 + size;
			*record = (struct ring_record){ at + 4, size };
			return RING_EVENT;
		}
	}

	/* Copies, so that the caller's can stay in registers. */
	struct ring_page moved = *page;
	struct ring_record found = { page->data, 0 };
	const enum ring_step step = ring_page_next_any(&moved, &found);

	page->position = moved.position;
	page->time = moved.time;
	*record = found;
	return step;
}

/*
 * Lets a search pass over lines without parsing them, and still count their events. In a plain
 * region of the file, the lines that start an event are just those with a colon in one column, each
 * starts one event, and that event's text is in its lines. The first pass notes the other regions.
 */
#pragma once

#include <stdatomic.h>

#include "lib/needle.h"
#include "lib/reader.h"
#include "lib/span.h"

#define REGION_BYTES (32 << 10)
#define REGION_WORDS 512

/* Set `column`; zero is right for the rest. Thread-safe. */
struct plain_regions {
	size_t column;
	_Atomic uint64_t others[REGION_WORDS]; /* a bit for each region; far ones share a bit */
};

static inline bool has_event_colon(const struct plain_regions *regions, struct span line)
{
	return line.length > regions->column && line.data[regions->column] == ':';
}

/* Whether any of @lines has_event_colon(). */
bool lines_have_event_colon(const struct plain_regions *regions, struct span lines);

/* Notes that the text from @start to @end, both included, is not plain. */
void plain_regions_exclude(struct plain_regions *regions, uint64_t start, uint64_t end);

static inline bool plain_regions_have(const struct plain_regions *regions, uint64_t offset)
{
	const uint64_t region = offset / REGION_BYTES;

	return !(regions->others[region / 64 % REGION_WORDS] >> region % 64 & 1);
}

void plain_regions_save(const struct plain_regions *regions, struct text *out);
/* Returns false if @saved is damaged. */
bool plain_regions_load(struct plain_regions *regions, struct reader *saved);

/*
 * @text lies in a struct block, and starts between two events at @offset of a plain region. Steps
 * it over up to @most events that cannot hold @needle, and returns how many. It may stop before
 * any.
 */
uint32_t plain_regions_pass(const struct plain_regions *regions, struct span *text, uint64_t offset,
			    const struct needle *needle, uint32_t most);

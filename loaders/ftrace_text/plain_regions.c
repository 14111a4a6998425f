#include "loaders/ftrace_text/plain_regions.h"

#include "lib/block.h"

/* What lies beyond the last line that is passed was searched in vain. */
#define SEARCHED_AT_ONCE_BYTES 4096

_Static_assert(NEEDLE_SLACK <= BLOCK_SLACK, "a block can be searched where it lies");

bool lines_have_event_colon(const struct plain_regions *regions, struct span lines)
{
	while (lines.length) {
		if (has_event_colon(regions, span_take_until(&lines, '\n')))
			return true;
	}
	return false;
}

void plain_regions_exclude(struct plain_regions *regions, uint64_t start, uint64_t end)
{
	for (uint64_t region = start / REGION_BYTES; region <= end / REGION_BYTES; region++) {
		if (plain_regions_have(regions, region * REGION_BYTES))
			regions->others[region / 64 % REGION_WORDS] |= UINT64_C(1) << region % 64;
	}
}

void plain_regions_save(const struct plain_regions *regions, struct text *out)
{
	for (size_t i = 0; i < REGION_WORDS; i++)
		text_varint(out, regions->others[i]);
}

bool plain_regions_load(struct plain_regions *regions, struct reader *saved)
{
	for (size_t i = 0; i < REGION_WORDS; i++)
		regions->others[i] |= reader_varint(saved);
	return !saved->failed;
}

/* trace-cmd pads after an event's "name:", and the text has one space there. */
static struct needle longest_part_between_colons(const struct needle *needle)
{
	struct needle best = { .fold = needle->fold };

	for (struct span rest = span_of(needle->text, needle->length); rest.length;) {
		const struct span part = span_take_until(&rest, ':');

		if (part.length > best.length) {
			memcpy(best.text, part.data, part.length);
			best.length = (uint8_t)part.length;
		}
	}
	return best;
}

uint32_t plain_regions_pass(const struct plain_regions *regions, struct span *text, uint64_t offset,
			    const struct needle *needle, uint32_t most)
{
	const struct needle part = longest_part_between_colons(needle);
	const size_t in_region = REGION_BYTES - 1 - offset % REGION_BYTES;
	const size_t searched = MIN(MIN(text->length, in_region), SEARCHED_AT_ONCE_BYTES);
	const char *const last =
		text->data + (part.length ? needle_search(&part, text->data, searched) : 0);
	uint32_t begun = 0;

	/* An event may have more lines, so it is passed only once the next one is seen to begin. */
	for (struct span rest = *text; begun <= most && rest.length && rest.data <= last;) {
		const struct span from_line = rest;

		if (has_event_colon(regions, span_take_until(&rest, '\n'))) {
			*text = from_line;
			begun++;
		}
	}
	return begun ? begun - 1 : 0;
}

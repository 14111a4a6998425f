#include "loaders/apitrace/skim.h"

static const uint8_t *skim_nested(struct skimmer *skimmer, const uint8_t *at, uint64_t count,
				  uint32_t depth)
{
	const uint8_t *const end = skimmer->end;

	if (depth == DEEPEST_VALUE)
		return NULL;
	for (; count; count--) {
		if (UNLIKELY(!at || at >= end))
			return NULL;
		at = skim_value(skimmer, at, depth + 1);
	}
	return at;
}

static const uint8_t *skim_bytes(const struct skimmer *skimmer, const uint8_t *at, uint64_t size)
{
	return at < skimmer->end && size < (size_t)(skimmer->end - at) ? at + size : NULL;
}

const uint8_t *skim_other_value(struct skimmer *skimmer, const uint8_t *at, uint32_t depth)
{
	const struct signature *structure;
	uint64_t count;

	switch (*at++) {
	case TYPE_NULL:
	case TYPE_FALSE:
	case TYPE_TRUE:
		return at;
	case TYPE_BITMASK:
		if (!skim_signature(skimmer, SIGNATURE_BITMASK, &at))
			return NULL;
		/* fall through */
	case TYPE_NEGATIVE:
	case TYPE_POINTER:
		take_number(&at);
		return at;
	case TYPE_DOUBLE:
		return at + sizeof(double);
	case TYPE_STRING:
		skimmer->tally.has_string = true;
		count = take_number(&at);
		return skim_bytes(skimmer, at, count);
	case TYPE_BLOB:
		count = take_number(&at);
		skimmer->tally.blob_bytes += count;
		return count <= LARGEST_NEAR_BLOB ? skim_bytes(skimmer, at, count) : NULL;
	case TYPE_WIDE_STRING:
		skimmer->tally.has_string = true;
		for (count = take_number(&at); count && at < skimmer->end; count--)
			take_number(&at);
		return count ? NULL : at;
	case TYPE_ARRAY:
		count = take_number(&at);
		return skim_nested(skimmer, at, count, depth);
	case TYPE_STRUCT:
		structure = skim_signature(skimmer, SIGNATURE_STRUCT, &at);
		if (!structure)
			return NULL;
		skimmer->tally.has_string |= structure->is_guid;
		return skim_nested(skimmer, at, structure->count, depth);
	case TYPE_PAIR:
		return skim_nested(skimmer, at, 2, depth);
	default:
		return NULL;
	}
}

static const uint8_t *skim_backtrace(const struct skimmer *skimmer, const uint8_t *at)
{
	uint64_t count = take_number(&at);

	if (count > LIMIT_APITRACE_MEMBERS)
		return NULL;
	for (; count; count--) {
		if (at >= skimmer->end || !skim_signature(skimmer, SIGNATURE_FRAME, &at))
			return NULL;
	}
	return at;
}

const uint8_t *skim_other_detail(struct skimmer *skimmer, const uint8_t *at)
{
	switch (*at++) {
	case DETAIL_RESULT:
		return skim_value(skimmer, at, 0);
	case DETAIL_BACKTRACE:
		return skim_backtrace(skimmer, at);
	case DETAIL_FLAGS:
		take_number(&at);
		return at;
	default:
		return NULL;
	}
}

/*
 * The quick decoder, which only finds where an event ends. It gives up on anything unusual: the
 * end of the piece, a new signature, a big blob, damage. What it accepts, record.c would accept.
 *
 * Bounds are checked once per value. In between it reads at most a few numbers, and those stay
 * within the block's slack.
 */
#pragma once

#include "loaders/apitrace/grammar.h"
#include "loaders/apitrace/record.h"

/* Far below the limit on events, which therefore need not be checked. */
#define MOST_SKIMMED_BYTES (2 << 20)

struct skimmer {
	struct signatures *signatures;
	const uint8_t *end;
	uint64_t position; /* it knows the signatures that are defined up to here */
	struct tally tally;
};

/* @plain must hold a piece. */
static inline struct skimmer skimmer_of(struct signatures *signatures,
					const struct plain_reader *plain)
{
	return (struct skimmer){
		.signatures = signatures,
		.end = plain->piece.block->data +
		       MIN(plain->size, plain->used + MOST_SKIMMED_BYTES),
		.position = plain_position(plain),
	};
}

static ALWAYS_INLINE const struct signature *
skim_signature(const struct skimmer *skimmer, enum signature_kind kind, const uint8_t **at)
{
	const struct signature *signature =
		signatures_find(skimmer->signatures, kind, take_number(at));

	return LIKELY(signature && signature->position <= skimmer->position) ? signature : NULL;
}

/* Passes what comes before an enter event's details. Returns its function, or NULL. */
static ALWAYS_INLINE const struct signature *skim_enter(const struct skimmer *skimmer,
							const uint8_t **at, uint64_t *thread)
{
	*thread = LIKELY(skimmer->signatures->version >= VERSION_THREADS) ? take_number(at) : 0;
	return skim_signature(skimmer, SIGNATURE_FUNCTION, at);
}

/* The functions below return the end of what they pass, or NULL. Check it against `end`. */

/* For skim_value() only: the types that it does not handle itself. */
const uint8_t *skim_other_value(struct skimmer *skimmer, const uint8_t *at, uint32_t depth);

static ALWAYS_INLINE const uint8_t *skim_value(struct skimmer *skimmer, const uint8_t *at,
					       uint32_t depth)
{
	if (*at == TYPE_FLOAT)
		return at + 1 + sizeof(float);
	if (*at == TYPE_ENUM) {
		at++;
		if (!skim_signature(skimmer, SIGNATURE_ENUM, &at))
			return NULL;
		if (UNLIKELY(skimmer->signatures->version < VERSION_WHOLE_ENUMS))
			return at;
		if (UNLIKELY(*at != TYPE_UNSIGNED && *at != TYPE_NEGATIVE))
			return NULL;
	} else if (*at != TYPE_UNSIGNED) {
		return skim_other_value(skimmer, at, depth);
	}
	at++;
	take_number(&at);
	return at;
}

/* For skim_details() only: all but arguments. */
const uint8_t *skim_other_detail(struct skimmer *skimmer, const uint8_t *at);

/* Unlike the others, this has checked its result. */
static ALWAYS_INLINE const uint8_t *skim_details(struct skimmer *skimmer, const uint8_t *at)
{
	const uint8_t *const end = skimmer->end;
	uint64_t arguments = skimmer->tally.arguments;

	while (LIKELY(at && at < end)) {
		if (*at == DETAIL_ARGUMENT && LIKELY(at[1] < 0x80)) {
			arguments = MAX(arguments, at[1] + 1U);
			at = skim_value(skimmer, at + 2, 0);
		} else if (*at == DETAIL_END) {
			skimmer->tally.arguments = arguments;
			return at + 1;
		} else {
			at = skim_other_detail(skimmer, at);
		}
	}
	return NULL;
}

/* Reads the payloads that grammar.h describes. */
#pragma once

#include "loaders/apitrace/grammar.h"
#include "loaders/apitrace/signatures.h"
#include "loaders/event.h"

/* A call, with its enter's and its leave's details merged. What it lacks is NULL. */
struct api_call {
	const struct signature *function;
	const uint8_t *result;
	const uint8_t *backtrace; /* a count, then ids of frames */
	bool fake, complete;
	const uint8_t *arguments[LIMIT_APITRACE_MEMBERS]; /* only the function's count are set */
};

/* Reads what comes before the details, and returns the function. */
static ALWAYS_INLINE const struct signature *payload_start(struct signatures *signatures,
							   const uint8_t **at, uint64_t *thread)
{
	*thread = LIKELY(signatures->version >= VERSION_THREADS) ? take_number(at) : 0;
	return signatures_find(signatures, SIGNATURE_FUNCTION, take_number(at));
}

/* Finds the parts of @event, which is not EVENT_LOST. */
void payload_split(struct signatures *signatures, const struct event *event, struct api_call *call);

/* Returns the end of the value at @at. */
const uint8_t *payload_skip(struct signatures *signatures, const uint8_t *at);

/* Whether the value at @at is an integer or an enum; if so, stores it as two's complement. */
bool payload_integer(struct signatures *signatures, const uint8_t *at, uint64_t *value);

/* The functions below read what follows a value's type byte. */

static ALWAYS_INLINE const struct signature *
payload_signature(struct signatures *signatures, enum signature_kind kind, const uint8_t **at)
{
	return signatures_find(signatures, kind, take_number(at));
}

/* Returns the enumerator's name, or NULL. */
static ALWAYS_INLINE const struct name *payload_enum(struct signatures *signatures,
						     const uint8_t **at, uint64_t *value)
{
	const struct signature *signature = payload_signature(signatures, SIGNATURE_ENUM, at);

	if (UNLIKELY(signatures->version < VERSION_WHOLE_ENUMS)) {
		*value = signature->count ? signature->members[0].value : 0;
	} else {
		const bool negative = *(*at)++ == TYPE_NEGATIVE;
		const uint64_t magnitude = take_number(at);

		*value = negative ? -magnitude : magnitude;
	}
	return enumerator_name(signature, *value);
}

static inline float payload_float(const uint8_t **at)
{
	const uint32_t bits = load_u32(*at, false);
	float value;

	*at += sizeof(value);
	memcpy(&value, &bits, sizeof(value));
	return value;
}

static inline double payload_double(const uint8_t **at)
{
	const uint64_t bits = load_u64(*at, false);
	double value;

	*at += sizeof(value);
	memcpy(&value, &bits, sizeof(value));
	return value;
}

/* Appends it as raw UTF-8. Its units may be UTF-16 or UTF-32. */
void payload_wide_string(const uint8_t **at, struct text *out);

#define GUID_LENGTH 36

/* Writes the members of a GUID at @at in the usual form. False if they are not a GUID's. */
bool payload_guid(struct signatures *signatures, const uint8_t *at, char guid[GUID_LENGTH + 1]);

#include "loaders/apitrace/payload.h"

#include <inttypes.h>
#include <stdio.h>

#include "lib/sanitize.h"

const uint8_t *payload_skip(struct signatures *signatures, const uint8_t *at)
{
	for (uint64_t left = 1, number; left; left--) {
		switch (*at++) {
		case TYPE_FLOAT:
			at += sizeof(float);
			break;
		case TYPE_DOUBLE:
			at += sizeof(double);
			break;
		case TYPE_BITMASK:
		case TYPE_FAR_BLOB:
			take_number(&at);
			/* fall through */
		case TYPE_NEGATIVE:
		case TYPE_UNSIGNED:
		case TYPE_POINTER:
			take_number(&at);
			break;
		case TYPE_STRING:
		case TYPE_BLOB:
			number = take_number(&at);
			at += number;
			break;
		case TYPE_WIDE_STRING:
			for (number = take_number(&at); number; number--)
				take_number(&at);
			break;
		case TYPE_ENUM:
			take_number(&at);
			left += signatures->version >= VERSION_WHOLE_ENUMS;
			break;
		case TYPE_ARRAY:
			left += take_number(&at);
			break;
		case TYPE_STRUCT:
			left += payload_signature(signatures, SIGNATURE_STRUCT, &at)->count;
			break;
		case TYPE_PAIR:
			left += 2;
			break;
		default:
			break;
		}
	}
	return at;
}

static const uint8_t *merge_details(struct signatures *signatures, const uint8_t *at,
				    struct api_call *call)
{
	for (uint8_t detail; (detail = *at++) != DETAIL_END;) {
		if (detail == DETAIL_ARGUMENT) {
			const uint64_t index = take_number(&at);

			call->arguments[index] = at;
			at = payload_skip(signatures, at);
		} else if (detail == DETAIL_RESULT) {
			call->result = at;
			at = payload_skip(signatures, at);
		} else if (detail == DETAIL_BACKTRACE) {
			call->backtrace = at;
			for (uint64_t count = take_number(&at); count; count--)
				take_number(&at);
		} else {
			call->fake |= take_number(&at) & CALL_FAKE;
		}
	}
	return at;
}

void payload_split(struct signatures *signatures, const struct event *event, struct api_call *call)
{
	const uint8_t *at = event->payload;
	uint64_t thread;

	call->function = payload_start(signatures, &at, &thread);
	call->result = call->backtrace = NULL;
	call->fake = false;
	memset(call->arguments, 0, call->function->count * sizeof(*call->arguments));
	at = merge_details(signatures, at, call);
	call->complete = at < event->payload + event->size;
	if (call->complete) {
		at++;
		take_number(&at);
		merge_details(signatures, at, call);
	}
}

bool payload_integer(struct signatures *signatures, const uint8_t *at, uint64_t *value)
{
	const uint8_t type = *at++;

	if (type == TYPE_ENUM)
		payload_enum(signatures, &at, value);
	else if (type == TYPE_UNSIGNED)
		*value = take_number(&at);
	else if (type == TYPE_NEGATIVE)
		*value = -take_number(&at);
	else
		return false;
	return true;
}

void payload_wide_string(const uint8_t **at, struct text *out)
{
	for (uint64_t count = take_number(at); count; count--) {
		uint64_t unit = take_number(at);
		const uint8_t *after = *at;

		if (unit >> 10 == 0xd800 >> 10 && count > 1) {
			const uint64_t low = take_number(&after);

			if (low >> 10 == 0xdc00 >> 10) {
				unit = 0x10000 + ((unit & 0x3ff) << 10 | (low & 0x3ff));
				*at = after;
				count--;
			}
		}
		utf8_append(out, (uint32_t)MIN(unit, UINT32_MAX));
	}
}

/* Appends the integer at @at to @number, if it fits in @bits. */
static bool shift_in(struct signatures *signatures, const uint8_t **at, uint32_t bits,
		     uint64_t *number)
{
	uint64_t value;

	if (!payload_integer(signatures, *at, &value) || value >> bits)
		return false;
	*number = *number << bits | value;
	*at = payload_skip(signatures, *at);
	return true;
}

bool payload_guid(struct signatures *signatures, const uint8_t *at, char guid[GUID_LENGTH + 1])
{
	uint64_t high = 0, low = 0;

	if (!shift_in(signatures, &at, 32, &high) || !shift_in(signatures, &at, 16, &high) ||
	    !shift_in(signatures, &at, 16, &high) || *at++ != TYPE_ARRAY || take_number(&at) != 8)
		return false;
	for (uint32_t i = 0; i < 8; i++) {
		if (!shift_in(signatures, &at, 8, &low))
			return false;
	}
	snprintf(guid, GUID_LENGTH + 1, "%08" PRIx32 "-%04x-%04x-%04x-%012" PRIx64,
		 (uint32_t)(high >> 32), (uint16_t)(high >> 16), (uint16_t)high,
		 (uint16_t)(low >> 48), low << 16 >> 16);
	return true;
}

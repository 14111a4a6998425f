/*
 * An event's format file: where its fields lie in a payload.
 *
 * Every payload given to this folder must be followed by eight readable bytes, as one in a
 * struct block is, and must have passed format_accepts().
 */
#pragma once

#include <stdatomic.h>

#include "lib/memory.h"
#include "lib/reader.h"
#include "lib/span.h"

enum field_shape {
	FIELD_NUMBER,
	FIELD_ARRAY,	/* `size` bytes; also any field that is not of a number's size */
	FIELD_TAIL,	/* an array that goes on to the end of the payload */
	FIELD_LOCATED,	/* __data_loc: 16 bits of offset and 16 of length */
	FIELD_RELATIVE, /* __rel_loc: the same, counted from the end of this field */
};

struct event_field {
	uint32_t offset, size;
	uint8_t shape;
	uint8_t element_size; /* 1, 2, 4 or 8; of a number, its size */
	bool is_signed, big_endian;
	bool is_pointer;
	bool is_text; /* an array of char */
	bool is_common;
	bool is_string_list;	 /* a FIELD_ARRAY of __data_loc words: a probe's `string[N]` */
	const char *name, *type; /* raw */
};

struct event_format {
	uint32_t least_size; /* of a payload */
	uint32_t field_count, located_count;
	uint16_t id;
	atomic_bool parsed;
	/* common_pid, common_flags and common_preempt_count. Each may be NULL. */
	const struct event_field *pid, *flags, *preempt_count;
	struct event_field *fields;
	const struct event_field **located; /* those whose bytes lie elsewhere */
	const char *name, *system;	    /* raw */
	struct span text, print_format;
	const struct print_plan *_Atomic plan; /* compiled on first use */
};

/* Finds the name and ID at the top of the @text of a format file. */
bool format_identify(struct span text, struct span *name, uint16_t *id);

/* Fills in @format from its `text`. Lines that make no sense are passed over. */
void format_parse(struct event_format *format, bool big_endian, uint8_t long_size,
		  struct arena *arena);

/* The field called @name, or NULL. */
const struct event_field *format_field(const struct event_format *format, const char *name);

/* The same, but NULL unless it is a FIELD_NUMBER. */
const struct event_field *format_number(const struct event_format *format, const char *name);

/* Whether this is the event @name of the tracers themselves, whose system is "ftrace". */
bool format_is_ftrace(const struct event_format *format, const char *name);

/* Whether this is kernel_stack, whose `caller` is then a FIELD_TAIL. */
bool format_is_stack(const struct event_format *format);

/* The value of a FIELD_NUMBER, extended to 64 bits by its sign if it has one. */
static inline uint64_t field_number(const struct event_field *field, const uint8_t *payload)
{
	const uint32_t unused = (64 - 8 * field->element_size) & 63;
	const uint8_t *at = payload + field->offset;
	const uint64_t high =
		field->big_endian ? load_u64(at, true) : load_u64(at, false) << unused;

	return field->is_signed ? (uint64_t)((int64_t)high >> unused) : high >> unused;
}

/* Where a FIELD_LOCATED or FIELD_RELATIVE says that its bytes are. Not checked. */
static inline uint32_t field_location(const struct event_field *field, const uint8_t *payload,
				      uint32_t *length)
{
	const uint32_t word = load_u32(payload + field->offset, field->big_endian);

	*length = word >> 16;
	if (!*length)
		return 0;
	return (word & 0xffff) + (field->shape == FIELD_RELATIVE ? field->offset + 4 : 0);
}

/* What the __data_loc @word points at; empty unless that lies within the @size of @payload. */
static inline struct span located_bytes(uint32_t word, const uint8_t *payload, uint32_t size)
{
	const uint32_t offset = word & 0xffff, length = word >> 16;

	return offset + length <= size ? span_of(payload + offset, length) : span_of(payload, 0);
}

/* The bytes of any field. */
static inline struct span field_bytes(const struct event_field *field, const uint8_t *payload,
				      uint32_t size)
{
	uint32_t offset = field->offset, length = field->size;

	if (field->shape == FIELD_TAIL)
		length = size - offset;
	else if (field->shape >= FIELD_LOCATED)
		offset = field_location(field, payload, &length);
	return (struct span){ (const char *)payload + offset, length };
}

/* Whether every field lies within the @size bytes of @payload. */
static inline bool format_accepts(const struct event_format *format, const uint8_t *payload,
				  uint32_t size)
{
	if (UNLIKELY(size < format->least_size))
		return false;
	for (uint32_t i = 0; i < format->located_count; i++) {
		uint32_t length;
		const uint32_t offset = field_location(format->located[i], payload, &length);

		if (UNLIKELY(offset + length > size))
			return false;
	}
	return true;
}

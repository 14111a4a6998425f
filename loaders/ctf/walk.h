/* The exact decoder: steps over any field, within bounds. Positions are bits into the packet. */
#pragma once

#include "loaders/ctf/layout.h"

#define CTF_ANCHORS 32

enum ctf_fault {
	CTF_FAULT_SHORT, /* the field runs past the limit */
	CTF_FAULT_NO_OPTION,
	CTF_FAULT_LONG_VARINT,
	CTF_FAULT_EMPTY_FIELDS,
	/* Found by the cursor: */
	CTF_FAULT_UNKNOWN_CLASS,
	CTF_FAULT_BAD_CLASS,
	CTF_FAULT_EMPTY_EVENT,
	CTF_FAULT_LATE_EVENT,
	CTF_FAULT_HUGE_EVENT,
};

struct ctf_walker {
	uintptr_t base; /* where the packet would start in memory; only a part of it is there */
	uint64_t position, limit;
	uint64_t clock;
	enum ctf_fault fault; /* once a walk has failed */
	uint32_t empty_count;
	uint32_t roles_seen;
	uint64_t roles[CTF_ROLE_COUNT]; /* their last values; for the UUID, its position */
	uint8_t role_bits[CTF_ROLE_COUNT];
	uint64_t anchors[CTF_ANCHORS];
	uint64_t slots[LIMIT_CTF_REFERENCES];
};

/* Readies @walker, whose place is set, for the fields of @layout. */
static inline void ctf_walk_begin(struct ctf_walker *walker, const struct ctf_layout *layout)
{
	walker->empty_count = walker->roles_seen = 0;
	for (uint32_t i = 1; i < layout->slot_count; i++)
		walker->slots[i] = 0;
}

/* Notes @fault, and returns false. */
static inline bool ctf_walk_fail(struct ctf_walker *walker, enum ctf_fault fault)
{
	walker->fault = fault;
	return false;
}

/* Steps over @field, which may be NULL. */
bool ctf_walk(struct ctf_walker *walker, const struct ctf_field *field);

/* Steps over a field that holds a number, and returns that; signed ones are extended. */
uint64_t ctf_take_number(struct ctf_walker *walker, const struct ctf_field *field);

/* Steps over a string or a blob, and returns what counts of it. */
struct reader ctf_take_bytes(struct ctf_walker *walker, const struct ctf_field *field);

/* Appends the UTF-16 or UTF-32 text of @field as UTF-8. */
void ctf_transcode(const struct ctf_field *field, struct reader bytes, struct text *out);

/* The option of a variant or an optional that applies, or NULL. */
const struct ctf_field *ctf_option(const struct ctf_walker *walker, const struct ctf_field *field);

/* The LEB128 number at @at, of which @size bytes are there; stores its length, or 0. */
uint64_t ctf_load_varint(const uint8_t *at, uint64_t size, bool is_signed, uint32_t *length);

/* Whether @label applies to @value, which a field of @kind holds. */
bool ctf_label_applies(const struct ctf_label *label, enum ctf_kind kind, uint64_t value);

/* The value of a real of @bits bits. */
double ctf_real(uint64_t raw, uint32_t bits);

static inline const uint8_t *ctf_byte_at(uintptr_t base, uint64_t position)
{
	return (const uint8_t *)(base + (uintptr_t)(position / 8));
}

/* A plain number, moved up against the highest bit. */
static ALWAYS_INLINE uint64_t ctf_load_high(uintptr_t base, uint64_t position, uint32_t bits)
{
	return load_u64(ctf_byte_at(base, position), false) << ((64 - bits - position % 8) & 63);
}

/* For ctf_load() only: a number that is not plain. */
uint64_t ctf_load_any(uintptr_t base, uint64_t position, const struct ctf_number *number);

/* The fixed-size number at @position; a signed one is extended. */
static ALWAYS_INLINE uint64_t ctf_load(uintptr_t base, uint64_t position,
				       const struct ctf_number *number)
{
	if (UNLIKELY(!number->is_plain))
		return ctf_load_any(base, position, number);

	const uint64_t high = ctf_load_high(base, position, number->bits);
	const uint32_t down = (64 - number->bits) & 63;

	return number->is_signed ? (uint64_t)((int64_t)high >> down) : high >> down;
}

static inline uint64_t ctf_length(const struct ctf_walker *walker, const struct ctf_field *field)
{
	return field->source ? walker->slots[field->source] : field->length;
}

/* The clock after a time field of @bits bits, which holds its low bits and may have wrapped. */
static inline uint64_t ctf_advance_clock(uint64_t clock, uint64_t value, uint32_t bits)
{
	return bits >= 64 ? value : clock + ((value - clock) & low_bits(bits));
}

#include "loaders/ctf/walk.h"

#include "lib/sanitize.h"

#define VARINT_MOST_BYTES 10

uint64_t ctf_load_varint(const uint8_t *at, uint64_t size, bool is_signed, uint32_t *length)
{
	uint64_t value = 0;

	for (uint32_t i = 0; i < MIN(size, VARINT_MOST_BYTES); i++) {
		value |= (uint64_t)(at[i] & 0x7f) << (7 * i);
		if (at[i] < 0x80) {
			*length = i + 1;
			return is_signed ? (uint64_t)sign_extend(value, MIN(7 * i + 7, 64)) : value;
		}
	}
	*length = 0;
	return 0;
}

uint64_t ctf_load_any(uintptr_t base, uint64_t position, const struct ctf_number *number)
{
	uint64_t value = load_bits(ctf_byte_at(base, position), position % 8, number->bits,
				   number->big_endian);

	if (number->is_reversed)
		value = reverse_bits(value, number->bits);
	return number->is_signed ? (uint64_t)sign_extend(value, number->bits) : value;
}

static void note_roles(struct ctf_walker *walker, uint32_t roles, uint64_t value, uint32_t bits)
{
	walker->roles_seen |= roles;
	if (roles & CTF_ROLE_BIT(CTF_ROLE_TIME))
		walker->clock = ctf_advance_clock(walker->clock, value, bits);
	for (; roles; roles &= roles - 1) {
		walker->roles[__builtin_ctz(roles)] = value;
		walker->role_bits[__builtin_ctz(roles)] = (uint8_t)MIN(bits, 64);
	}
}

/* Leaves the value in the field's slot. */
static bool walk_number(struct ctf_walker *walker, const struct ctf_field *field)
{
	const uint64_t left = walker->limit - walker->position;
	uint32_t size = field->number.bits, value_bits = size;
	uint64_t value;

	if (field->kind == CTF_VARINT) {
		value = ctf_load_varint(ctf_byte_at(walker->base, walker->position), left / 8,
					field->number.is_signed, &size);
		if (!size)
			return ctf_walk_fail(walker, left / 8 < VARINT_MOST_BYTES
							     ? CTF_FAULT_SHORT
							     : CTF_FAULT_LONG_VARINT);
		value_bits = size * 7;
		size *= 8;
	} else if (size <= left) {
		value = ctf_load(walker->base, walker->position, &field->number);
	} else {
		return ctf_walk_fail(walker, CTF_FAULT_SHORT);
	}
	walker->position += size;
	walker->slots[field->slot] = value;
	if (field->roles)
		note_roles(walker, field->roles, value, value_bits);
	return true;
}

/* The bytes before the first zero code unit, or all whole units if there is none. */
static size_t text_length(const uint8_t *at, size_t size, size_t unit)
{
	size_t length = 0;

	if (unit == 1)
		return strnlen((const char *)at, size);
	while (length + unit <= size && load_unsigned(at + length, unit, false))
		length += unit;
	return length;
}

static bool walk_string(struct ctf_walker *walker, const struct ctf_field *field)
{
	const size_t left = (size_t)((walker->limit - walker->position) / 8);
	const size_t size =
		text_length(ctf_byte_at(walker->base, walker->position), left, field->unit) +
		field->unit;

	if (size > left)
		return ctf_walk_fail(walker, CTF_FAULT_SHORT);
	walker->position += (uint64_t)size * 8;
	return true;
}

static bool walk_strided(struct ctf_walker *walker, const struct ctf_field *field)
{
	uint64_t bits;

	if (__builtin_mul_overflow(ctf_length(walker, field), field->stride, &bits) ||
	    bits > walker->limit - walker->position)
		return ctf_walk_fail(walker, CTF_FAULT_SHORT);
	if (field->roles)
		note_roles(walker, field->roles, walker->position, 64);
	walker->position += bits;
	return true;
}

const struct ctf_field *ctf_option(const struct ctf_walker *walker, const struct ctf_field *field)
{
	for (uint32_t i = 0; i < field->child_count; i++) {
		if (ctf_ranges_hold(&field->children[i].ranges, walker->slots[field->source]))
			return &field->children[i];
	}
	return NULL;
}

static bool walk_compound(struct ctf_walker *walker, const struct ctf_field *field)
{
	if (field->stride)
		return walk_strided(walker, field);
	if (field->kind == CTF_VARIANT || field->kind == CTF_OPTIONAL) {
		const struct ctf_field *option = ctf_option(walker, field);

		return option || field->kind == CTF_OPTIONAL
			       ? ctf_walk(walker, option)
			       : ctf_walk_fail(walker, CTF_FAULT_NO_OPTION);
	}

	const bool is_array = field->kind == CTF_ARRAY;
	const uint64_t count = is_array ? ctf_length(walker, field) : field->child_count;

	for (uint64_t i = 0; i < count; i++) {
		if (!ctf_walk(walker, &field->children[is_array ? 0 : i]))
			return false;
	}
	return true;
}

bool ctf_walk(struct ctf_walker *walker, const struct ctf_field *field)
{
	if (!field)
		return true;

	const uint64_t start = align_bits(walker->position, field->alignment);

	if (start > walker->limit)
		return ctf_walk_fail(walker, CTF_FAULT_SHORT);
	walker->position = walker->anchors[field->anchor] = start;
	if (field->kind <= CTF_VARINT)
		return walk_number(walker, field);
	if (field->kind == CTF_STRING)
		return walk_string(walker, field);
	if (!walk_compound(walker, field))
		return false;
	/* The limit ends no loop over fields that take no room. */
	if (walker->position == start && ++walker->empty_count > LIMIT_CTF_EMPTY_FIELDS)
		return ctf_walk_fail(walker, CTF_FAULT_EMPTY_FIELDS);
	return true;
}

uint64_t ctf_take_number(struct ctf_walker *walker, const struct ctf_field *field)
{
	return ctf_walk(walker, field) ? walker->slots[field->slot] : 0;
}

struct reader ctf_take_bytes(struct ctf_walker *walker, const struct ctf_field *field)
{
	const uint64_t start = align_bits(walker->position, field->alignment);
	const uint8_t *const at = ctf_byte_at(walker->base, start);

	if (!ctf_walk(walker, field))
		return reader_of(NULL, 0, false);

	const size_t size = (size_t)((walker->position - start) / 8);

	return reader_of(at, field->kind == CTF_BLOB ? size : text_length(at, size, field->unit),
			 field->number.big_endian);
}

void ctf_transcode(const struct ctf_field *field, struct reader bytes, struct text *out)
{
	while (reader_left(&bytes)) {
		uint32_t character = (uint32_t)reader_unsigned(&bytes, field->unit);
		struct reader ahead = bytes;
		const uint32_t next = reader_u16(&ahead);

		if (field->unit == 2 && character >> 10 == 0x36 && next >> 10 == 0x37) {
			character = 0x10000 + ((character & 0x3ff) << 10 | (next & 0x3ff));
			bytes = ahead;
		}
		utf8_append(out, character);
	}
}

bool ctf_label_applies(const struct ctf_label *label, enum ctf_kind kind, uint64_t value)
{
	if (kind != CTF_BITS)
		return ctf_ranges_hold(&label->ranges, value);
	for (; value; value &= value - 1) {
		if (ctf_ranges_hold(&label->ranges, (uint64_t)__builtin_ctzll(value)))
			return true;
	}
	return false;
}

double ctf_real(uint64_t raw, uint32_t bits)
{
	const union {
		uint32_t raw;
		float real;
	} narrow = { (uint32_t)raw };
	const union {
		uint64_t raw;
		double real;
	} wide = { raw };

	return bits == 32 ? narrow.real : wide.real;
}

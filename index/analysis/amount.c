#include "index/analysis/amount.h"

#include "lib/number.h"
#include "lib/real.h"
#include "lib/sorter.h"

#define REAL_DIGITS 15
#define NINE_DIGITS 1000000000
#define EXACT_REALS 0x1p53

enum amount_form {
	FORM_NARROW,
	FORM_WIDE,
	FORM_REAL,
};

struct amount amount_of_halves(int64_t high, uint64_t low)
{
	if (high == -((int64_t)low < 0))
		return amount_of_signed((int64_t)low);
	return (struct amount){ low, high, (double)((long double)high * 0x1p64L + low), false };
}

static void wide_text(uint64_t high, uint64_t low, struct text *out)
{
	uint64_t limbs[] = { high >> 32, (uint32_t)high, low >> 32, (uint32_t)low }, rest = 0;

	if (!high) {
		text_unsigned(out, low);
		return;
	}
	for (size_t i = 0; i < COUNT_OF(limbs); i++) {
		rest = rest << 32 | limbs[i];
		limbs[i] = rest / NINE_DIGITS;
		rest %= NINE_DIGITS;
	}
	wide_text(limbs[0] << 32 | limbs[1], limbs[2] << 32 | limbs[3], out);
	text_commit(out, put_nine_digits(text_reserve(out, NUMBER_ROOM), (uint32_t)rest));
}

void amount_text(const struct amount *amount, struct text *out)
{
	if (amount->is_real) {
		text_real_general(out, amount->real, REAL_DIGITS);
	} else if (amount->high < 0) {
		text_char(out, '-');
		wide_text(~(uint64_t)amount->high + !amount->low, -amount->low, out);
	} else {
		wide_text((uint64_t)amount->high, amount->low, out);
	}
}

void amount_sort_key(const struct amount *amount, struct text *key)
{
	sort_key_real(key, -amount->real);
	if (fabs(amount->real) >= EXACT_REALS) {
		sort_key_signed(key, ~amount->high);
		sort_key_unsigned(key, ~amount->low);
	}
}

void amount_save(const struct amount *amount, struct text *out)
{
	if (amount_is_narrow(amount)) {
		text_char(out, FORM_NARROW);
		text_signed_varint(out, (int64_t)amount->low);
	} else if (amount->is_real) {
		text_char(out, FORM_REAL);
		text_append(out, &amount->real, sizeof(amount->real));
	} else {
		text_char(out, FORM_WIDE);
		text_signed_varint(out, amount->high);
		text_varint(out, amount->low);
	}
}

struct amount amount_load(struct reader *saved)
{
	const uint8_t form = reader_u8(saved);
	double real = 0;

	if (form == FORM_REAL) {
		const uint8_t *bytes = reader_bytes(saved, sizeof(real));

		if (bytes)
			memcpy(&real, bytes, sizeof(real));
		return amount_of_real(real);
	}

	const int64_t first = reader_signed_varint(saved);

	return form == FORM_NARROW ? amount_of_signed(first)
				   : amount_of_halves(first, reader_varint(saved));
}

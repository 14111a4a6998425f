#include "loaders/ftrace/types.h"

#define SIZE_OF_LONG UINT8_MAX

static const struct {
	struct c_type type;
	const char *names;
} typedefs[] = {
	{ { 1, false }, "u8 uint8_t u_int8_t bool _Bool blk_status_t" },
	{ { 1, true }, "s8 int8_t" },
	{ { 2, false }, "u16 uint16_t u_int16_t be16 le16 umode_t sa_family_t" },
	{ { 2, true }, "s16 int16_t" },
	{ { 4, false },
	  "u32 uint32_t u_int32_t be32 le32 uint gfp_t dev_t uid_t gid_t fmode_t blk_opf_t" },
	{ { 4, true }, "s32 int32_t pid_t clockid_t" },
	{ { 8, false }, "u64 uint64_t u_int64_t be64 le64 sector_t" },
	{ { 8, true }, "s64 int64_t loff_t ktime_t time64_t" },
	{ { SIZE_OF_LONG, false }, "size_t ulong uintptr_t pgoff_t ino_t" },
	{ { SIZE_OF_LONG, true }, "ssize_t off_t ptrdiff_t" },
};

static bool is_among(struct span word, const char *words)
{
	for (struct span rest = span_from(words); rest.length;) {
		const struct span one = span_take_until(&rest, ' ');

		if (span_equal(one, word))
			return true;
	}
	return false;
}

static struct c_type typedef_named(struct span word, uint8_t long_size)
{
	span_take(&word, "__");
	for (size_t i = 0; i < COUNT_OF(typedefs); i++) {
		const struct c_type type = typedefs[i].type;

		if (is_among(word, typedefs[i].names))
			return (struct c_type){ type.size == SIZE_OF_LONG ? long_size : type.size,
						type.is_signed };
	}
	return (struct c_type){ 0 };
}

struct c_type c_type_named(struct span name, uint8_t long_size)
{
	struct c_type type = { 0, true };
	bool has_long = false;

	while (name.length) {
		const struct span word = span_take_until(&name, ' ');

		if (!word.length || is_among(word, "const volatile"))
			continue;
		if (span_is(word, "enum"))
			return C_INT;
		if (span_is(word, "long")) {
			type.size = has_long ? 8 : long_size;
			has_long = true;
		} else if (is_among(word, "char short")) {
			type.size = span_is(word, "char") ? 1 : 2;
		} else if (is_among(word, "int signed unsigned")) {
			type.size = type.size ? type.size : 4;
			type.is_signed &= !span_is(word, "unsigned");
		} else {
			return typedef_named(word, long_size);
		}
	}
	return type;
}

bool c_is_type_word(struct span word)
{
	return is_among(word, "char short int long signed unsigned void const volatile struct "
			      "union enum typeof __typeof__") ||
	       typedef_named(word, 8).size ||
	       (word.length > 2 && span_is(span_after(word, word.length - 2), "_t"));
}

struct c_type c_common_type(struct c_type a, struct c_type b)
{
	a = a.size < 4 ? C_INT : a;
	b = b.size < 4 ? C_INT : b;
	if (a.size != b.size)
		return a.size > b.size ? a : b;
	return (struct c_type){ a.size, a.is_signed && b.is_signed };
}

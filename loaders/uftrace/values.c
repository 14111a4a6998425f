#include "loaders/uftrace/values.h"

#include <math.h>

#include "lib/number.h"
#include "lib/real.h"
#include "lib/sanitize.h"

/* A number of no stated sign is shown in decimal up to here, and taken for an address beyond. */
#define LARGEST_DECIMAL 100000

#define X87_BIAS 16383
#define X87_SPECIAL 0x7fff

struct value_walk {
	struct recording *recording;
	const struct site *site;
	const struct argument *argument, *end;
	const uint8_t *at;
	bool big_endian;
};

static ALWAYS_INLINE struct value_walk walk_of(struct recording *recording,
					       const struct event *event)
{
	const struct site *site = event_site(event);
	const bool entry = event->kind == EVENT_ENTER;
	const struct argument_plan *plan = atomic_load_explicit(
		&site->plans[entry ? RECORD_ENTRY : RECORD_EXIT], memory_order_acquire);

	/* A result can be recorded in two forms at once; the first is shown. */
	return (struct value_walk){ recording,	     site,
				    plan->arguments, plan->arguments + (entry ? plan->count : 1),
				    event->payload,  recording->info.big_endian };
}

static ALWAYS_INLINE void walk_on(struct value_walk *walk)
{
	walk->at += argument_span(walk->argument++, walk->at, walk->big_endian);
}

static ALWAYS_INLINE uint64_t walk_bits(const struct value_walk *walk)
{
	return load_unsigned(walk->at, walk->argument->size, walk->big_endian);
}

static int64_t walk_signed(const struct value_walk *walk)
{
	return sign_extend(walk_bits(walk), walk->argument->size * 8U);
}

/* What a value of no stated format most likely is, if it is a small number. */
static ALWAYS_INLINE bool is_small(uint64_t bits, int64_t *value)
{
	*value = bits > 0xffff0000 && bits <= UINT32_MAX ? (int32_t)bits : (int64_t)bits;
	return *value >= -LARGEST_DECIMAL && *value <= LARGEST_DECIMAL;
}

static long double x87_value(const uint8_t *at)
{
	const uint64_t digits = load_u64(at, false);
	const uint16_t top = load_u16(at + 8, false);
	const int32_t exponent = top & X87_SPECIAL;
	long double value = digits << 1 ? NAN : INFINITY;

	if (exponent != X87_SPECIAL)
		value = ldexpl((long double)digits, MAX(exponent, 1) - X87_BIAS - 63);
	return top >> 15 ? -value : value;
}

static long double walk_real(const struct value_walk *walk)
{
	const uint64_t bits = walk_bits(walk);
	const uint32_t half = (uint32_t)bits;
	double wide;
	float narrow;

	if (walk->argument->size > sizeof(double))
		return x87_value(walk->at);
	memcpy(&wide, &bits, sizeof(wide));
	memcpy(&narrow, &half, sizeof(narrow));
	return walk->argument->size == sizeof(float) ? narrow : wide;
}

/* The name of the symbol that a pointer points into, or NULL. */
static const struct name *pointee(const struct value_walk *walk, uint64_t address)
{
	struct modules *modules = &walk->recording->modules;

	if (!address)
		return NULL;

	const struct place place = uftrace_place_of(modules, walk->site->session, 0, address);

	if (!place.symbol || place.module == modules->python)
		return NULL;
	return catalog_name(modules->catalog,
			    uftrace_symbol_name(modules, place.module, place.symbol));
}

/* Old recorders stored a null pointer as four bytes of all ones. */
static bool is_null_string(const uint8_t *bytes, size_t length)
{
	return length == 4 && load_u32(bytes, false) == UINT32_MAX;
}

static ALWAYS_INLINE void append_hex(struct text *out, uint64_t value)
{
	char *at = text_reserve(out, NUMBER_ROOM);

	at[0] = '0';
	at[1] = 'x';
	text_commit(out, value ? put_hex(at + 2, value) : at + 1);
}

static void append_escaped(struct text *out, const uint8_t *bytes, size_t length)
{
	static const char raw[] = { '\n', '\b', '\0' }, letters[] = "nb0";
	size_t start = 0;

	for (size_t i = 0; i < length; i++) {
		const char *special = memchr(raw, bytes[i], sizeof(raw));

		if (!special)
			continue;
		sanitize_append(out, bytes + start, i - start, SANITIZE_DUMP);
		text_char(out, '\\');
		text_char(out, letters[special - raw]);
		start = i + 1;
	}
	sanitize_append(out, bytes + start, length - start, SANITIZE_DUMP);
}

static ALWAYS_INLINE void append_quoted(struct text *out, const uint8_t *bytes, size_t length,
					char quote)
{
	text_char(out, quote);
	if (LIKELY(printable_length(bytes, length) == length))
		text_append(out, bytes, length);
	else
		append_escaped(out, bytes, length);
	text_char(out, quote);
}

static ALWAYS_INLINE void append_string(const struct value_walk *walk, struct text *out)
{
	const size_t length = load_u16(walk->at, walk->big_endian);

	if (is_null_string(walk->at + 2, length))
		text_string(out, "NULL");
	else
		append_quoted(out, walk->at + 2, length, '"');
	if (walk->argument->format == FORMAT_STD_STRING)
		text_char(out, 's');
}

static void append_real(const struct value_walk *walk, struct text *out)
{
	const long double value = walk_real(walk);

	if (walk->argument->size > sizeof(double))
		text_printf(out, "%Lf", value);
	else
		text_real_fixed(out, (double)value, 6);
}

static void append_pointer(const struct value_walk *walk, struct text *out)
{
	const struct name *name = pointee(walk, walk_bits(walk));

	if (name) {
		text_char(out, '&');
		text_append(out, name->text, name->length);
	} else {
		append_hex(out, walk_bits(walk));
	}
}

static void append_enum(const struct value_walk *walk, struct text *out)
{
	const struct enumeration *enumeration = walk->argument->enumeration;
	const int64_t value = uftrace_enum_value(enumeration, walk_bits(walk));

	if (uftrace_enum_label(enumeration, value, out))
		return;
	if (!enumeration || (value >= -LARGEST_DECIMAL && value <= LARGEST_DECIMAL))
		text_signed(out, value);
	else
		append_hex(out, value == (int32_t)value ? (uint32_t)value : (uint64_t)value);
}

static NOINLINE void append_rare_value(struct value_walk walk, struct text *out)
{
	const struct argument *argument = walk.argument;

	switch (argument->format) {
	case FORMAT_OCTAL:
		text_char(out, '0');
		if (walk_bits(&walk))
			text_commit(out,
				    put_octal(text_reserve(out, NUMBER_ROOM), walk_bits(&walk)));
		break;
	case FORMAT_CHARACTER:
		append_quoted(out, &(uint8_t){ (uint8_t)walk_bits(&walk) }, 1, '\'');
		break;
	case FORMAT_PARTIAL:
		text_char(out, '?');
		break;
	case FORMAT_REAL:
		append_real(&walk, out);
		break;
	case FORMAT_POINTER:
		append_pointer(&walk, out);
		break;
	case FORMAT_ENUM:
		append_enum(&walk, out);
		break;
	default:
		/* What gcc calls a closure's type is cut at a space, and says nothing. */
		if (argument->type && strcmp(argument->type, "<lambda") != 0)
			text_string(out, argument->type);
		text_string(out, argument->size ? "{...}" : "{}");
	}
}

static ALWAYS_INLINE void append_value(const struct value_walk *walk, struct text *out)
{
	int64_t small;

	switch (walk->argument->format) {
	case FORMAT_AUTO:
		if (is_small(walk_bits(walk), &small))
			text_signed(out, small);
		else
			append_hex(out, walk_bits(walk));
		break;
	case FORMAT_SIGNED:
		text_signed(out, walk_signed(walk));
		break;
	case FORMAT_UNSIGNED:
	case FORMAT_HEX:
		if (walk->argument->format == FORMAT_UNSIGNED && walk_bits(walk) <= LARGEST_DECIMAL)
			text_unsigned(out, walk_bits(walk));
		else
			append_hex(out, walk_bits(walk));
		break;
	case FORMAT_STRING:
	case FORMAT_STD_STRING:
		append_string(walk, out);
		break;
	default:
		append_rare_value(*walk, out);
	}
}

void uftrace_values_text(struct recording *recording, const struct event *event, struct text *out)
{
	for (struct value_walk walk = walk_of(recording, event);; walk_on(&walk)) {
		append_value(&walk, out);
		if (walk.argument + 1 == walk.end)
			return;
		text_append(out, ", ", 2);
	}
}

static void set_integer(struct value *value, const struct value_walk *walk)
{
	const enum argument_format format = walk->argument->format;
	int64_t small;

	value->kind = VALUE_UNSIGNED;
	value->integer = walk_bits(walk);
	if (format == FORMAT_SIGNED) {
		value->kind = VALUE_SIGNED;
		value->integer = (uint64_t)walk_signed(walk);
	} else if (format == FORMAT_AUTO && is_small(value->integer, &small)) {
		value->kind = VALUE_SIGNED;
		value->integer = (uint64_t)small;
	} else if (format != FORMAT_UNSIGNED && format != FORMAT_OCTAL) {
		value->flags = VALUE_HEX;
	}

	const struct name *name = format == FORMAT_POINTER ? pointee(walk, value->integer) : NULL;

	if (name) {
		value->label = name->text;
		value->label_length = name->length;
	}
}

static void set_enum(struct value *value, const struct value_walk *walk, struct text *label)
{
	const struct enumeration *enumeration = walk->argument->enumeration;
	const int64_t number = uftrace_enum_value(enumeration, walk_bits(walk));

	value->kind = VALUE_SIGNED;
	value->integer = (uint64_t)number;
	label->length = 0;
	if (uftrace_enum_label(enumeration, number, label)) {
		value->label = text_terminate(label);
		value->label_length = label->length;
	}
}

static void set_bytes(struct value *value, enum value_kind kind, const uint8_t *bytes, size_t size)
{
	value->kind = kind;
	value->bytes = bytes;
	value->size = size;
}

void uftrace_values_fields(struct recording *recording, const struct event *event,
			   struct field_sink *sink)
{
	struct text label = { 0 };

	for (struct value_walk walk = walk_of(recording, event); walk.argument < walk.end;
	     walk_on(&walk)) {
		const struct argument *argument = walk.argument;
		struct value value = { .name = argument->name, .type = argument->type };
		uint8_t character;

		if (argument_is_string(argument)) {
			const size_t length = load_u16(walk.at, walk.big_endian);

			if (!is_null_string(walk.at + 2, length))
				set_bytes(&value, VALUE_STRING, walk.at + 2, length);
		} else if (argument->format == FORMAT_CHARACTER) {
			character = (uint8_t)walk_bits(&walk);
			set_bytes(&value, VALUE_STRING, &character, 1);
		} else if (argument->format == FORMAT_STRUCT) {
			set_bytes(&value, VALUE_BLOB, walk.at, argument->size);
		} else if (argument->format == FORMAT_REAL) {
			value.kind = VALUE_REAL;
			value.flags = argument->size == sizeof(float) ? VALUE_SINGLE : 0;
			value.real = (double)walk_real(&walk);
		} else if (argument->format == FORMAT_PARTIAL) {
			value.kind = VALUE_NULL;
		} else if (argument->format == FORMAT_ENUM) {
			set_enum(&value, &walk, &label);
		} else {
			set_integer(&value, &walk);
		}
		sink->value(sink, &value);
	}
	text_free(&label);
}

/* Runs the steps of a print plan: the loop in which a dump spends its time. */
#include "lib/limits.h"
#include "lib/sanitize.h"
#include "loaders/ftrace/plan.h"

#define ONES UINT64_C(0x0101010101010101)
#define ALL_MEMOS_BYTES (4 << 20)

void step_convert(const struct step_detail *step, const struct kernel_record *record,
		  struct text *out)
{
	struct conversion conversion = step->conversion;
	const size_t start = out->length;

	if (step->width)
		conversion_set_width(&conversion, evaluate_number(step->width, record));
	if (step->precision)
		conversion_set_precision(&conversion, evaluate_number(step->precision, record));
	if (conversion.letter == 's') {
		evaluate_text(step->value, record, out);
		convert_tail(out, start, &conversion);
	} else if (conversion_takes_bytes(&conversion)) {
		convert_bytes(out, record->kernel, &conversion,
			      evaluate_bytes(step->value, record));
	} else {
		convert_number(out, record->kernel, &conversion,
			       evaluate_number(step->value, record));
	}
}

static ALWAYS_INLINE uint64_t load_value(const struct print_step *step, const uint8_t *payload,
					 bool big_endian)
{
	const uint64_t word = load_u64(payload + step->offset, big_endian);
	const uint64_t high = big_endian ? word : word << step->unused_bits;

	return step->is_signed ? (uint64_t)((int64_t)high >> step->unused_bits)
			       : high >> step->unused_bits;
}

static char *put_padded_number(char *at, const struct print_step *step, uint64_t value)
{
	const uint32_t width = (uint32_t)step->detail->conversion.width;

	if (step->kind == STEP_PADDED_HEX) {
		const uint32_t digits = (67 - (uint32_t)__builtin_clzll(value | 1)) / 4;

		memset(at, '0', 16);
		return put_hex(at + width - MIN(width, digits), value);
	}
	if (!step->is_signed || (int64_t)value >= 0)
		return put_padded(at, value, width, '0');
	*at = '-';
	return put_padded(at + 1, -value, width ? width - 1 : 0, '0');
}

/* How many of the eight @bytes are printable ASCII before one is not. */
static ALWAYS_INLINE uint32_t printable_of_eight(const uint8_t *bytes)
{
	const uint64_t word = load_u64(bytes, false);
	const uint64_t others = ((word - ONES * 0x20) | (word + ONES) | word) & ONES * 0x80;

	return others ? (uint32_t)__builtin_ctzll(others) / 8 : 8;
}

/* Returns NULL if the name has other than printable ASCII. */
static ALWAYS_INLINE char *put_comm(char *at, const uint8_t *name)
{
	const uint32_t first = printable_of_eight(name), second = printable_of_eight(name + 8);
	const uint32_t length = first + (first == 8 ? second : 0);

	memcpy(at, name, 16);
	return length == 16 || !name[length] ? at + length : NULL;
}

static const struct memo *_Atomic *memo_slot(const struct print_step *step, uint64_t key)
{
	return &step->detail->memos[(key * HASH_SPREAD >> 56) % MEMO_SLOTS];
}

/* Returns NULL if the step has not printed @key before. */
static ALWAYS_INLINE char *put_remembered(char *at, const struct print_step *step, uint64_t key)
{
	const struct memo *memo = atomic_load_explicit(memo_slot(step, key), memory_order_acquire);

	if (!memo || memo->key != key)
		return NULL;
	memcpy(at, memo->text, MEMO_STRIDE);
	for (size_t done = MEMO_STRIDE; done < memo->length; done += MEMO_STRIDE)
		memcpy(at + done, memo->text + done, MEMO_STRIDE);
	return at + memo->length;
}

static void remember(struct kernel *kernel, const struct print_step *step, uint64_t key,
		     struct span text)
{
	const struct memo *_Atomic *slot = memo_slot(step, key);
	const size_t size = sizeof(struct memo) + text.length + MEMO_STRIDE;

	if (*slot || text.length > LONGEST_MEMO || kernel->memo_bytes > ALL_MEMOS_BYTES)
		return;
	pthread_mutex_lock(&kernel->format_lock);

	struct memo *memo = arena_alloc(&kernel->arena, size);

	pthread_mutex_unlock(&kernel->format_lock);
	kernel->memo_bytes += size;
	memo->key = key;
	memo->length = text.length;
	memcpy(memo->text, text.data, text.length);
	*slot = memo;
}

/* Any step, the slow way. Returns whether it printed only printable ASCII. */
static NOINLINE bool append_any(const struct print_step *step, const struct kernel_record *record,
				struct text *out)
{
	const size_t start = out->length;

	step_convert(step->detail, record, out);

	const struct span text = { out->data + start, out->length - start };

	if (printable_length(text.data, text.length) < text.length)
		return false;
	if (step->kind == STEP_REMEMBERED)
		remember(record->kernel, step,
			 load_value(step, record->payload, record->kernel->big_endian), text);
	return true;
}

/* Writes the conversion of @step, or returns NULL if it needs the slow way. */
static ALWAYS_INLINE char *put_step(char *at, const struct print_step *step, const uint8_t *payload,
				    bool big_endian)
{
	const uint64_t value = load_value(step, payload, big_endian);

	switch (step->kind) {
	case STEP_LITERAL:
		return at;
	case STEP_UNSIGNED:
		return put_unsigned(at, value);
	case STEP_SIGNED:
		return put_signed(at, (int64_t)value);
	case STEP_HEX:
		return put_hex(at, value);
	case STEP_ADDRESS:
		if (!value)
			return mempcpy(at, "(nil)", strlen("(nil)"));
		return put_hex(mempcpy(at, "0x", strlen("0x")), value);
	case STEP_PADDED_DECIMAL:
	case STEP_PADDED_HEX:
		return put_padded_number(at, step, value);
	case STEP_COMM:
		return put_comm(at, payload + step->offset);
	case STEP_REMEMBERED:
		return put_remembered(at, step, value);
	default:
		return NULL;
	}
}

static ALWAYS_INLINE enum steps_result run(const struct print_plan *plan,
					   const struct kernel_record *record, struct text *out,
					   bool big_endian)
{
	const size_t most = out->length + LIMIT_PRINT_TEXT_BYTES;
	const uint8_t *payload = record->payload;
	bool is_harmless = plan->is_harmless;
	char *at = text_reserve(out, plan->room);

	for (const struct print_step *step = plan->steps;; step++) {
		memcpy(at, step->literal, LITERAL_ROOM);
		at += step->literal_length;
		if (step->kind == STEP_END)
			break;

		char *end = put_step(at, step, payload, big_endian);

		if (LIKELY(end)) {
			at = end;
			continue;
		}
		text_commit(out, at);
		is_harmless &= append_any(step, record, out);
		if (out->length > most)
			return STEPS_FAILED;
		at = text_reserve(out, plan->room);
	}
	text_commit(out, at);
	return is_harmless ? STEPS_HARMLESS : STEPS_RAW;
}

enum steps_result steps_run(const struct print_plan *plan, const struct kernel_record *record,
			    struct text *out)
{
	return record->kernel->big_endian ? run(plan, record, out, true)
					  : run(plan, record, out, false);
}

#include "loaders/ctf/print.h"

#include "lib/i18n.h"
#include "lib/number.h"
#include "lib/real.h"
#include "lib/sanitize.h"
#include "loaders/ctf/trace.h"

/* What a step may write beyond its literal without asking for room. */
#define STEP_ROOM 128

#define KNOWN_CONTEXT_BITS 6
#define KNOWN_CONTEXT_BYTES (4 * CTF_LITERAL_SLACK)

typedef int8_t chunk __attribute__((vector_size(16)));

struct ctf_printer {
	struct ctf_walker *walker;
	struct text *out;
	size_t most; /* the length of `out` at which arrays and labels are cut short */
	bool was_cut;
};

static ALWAYS_INLINE char *put_literal(char *at, struct ctf_literal literal)
{
	uint32_t done = 0;

	do
		memcpy(at + done, literal.text + done, CTF_LITERAL_SLACK);
	while (UNLIKELY((done += CTF_LITERAL_SLACK) < literal.length));
	return at + literal.length;
}

/* How many of the sixteen bytes come before the first that is not printed as it is. */
static ALWAYS_INLINE size_t plain_length(chunk bytes)
{
	const chunk special = (bytes < ' ') | (bytes == 0x7f) | (bytes == '"') | (bytes == '\'') |
			      (bytes == '?') | (bytes == '\\');
	const uint64_t first = load_u64(&special, false);
	const uint64_t second = load_u64((const char *)&special + 8, false);

	if (first)
		return (size_t)__builtin_ctzll(first) / 8;
	return second ? 8 + (size_t)__builtin_ctzll(second) / 8 : 16;
}

/* Appends the text up to a NUL or @size bytes, with escapes, and the closing quote. */
static void finish_quote(struct text *out, const uint8_t *bytes, size_t size)
{
	static const char letters[128] = {
		['\a'] = 'a',  ['\b'] = 'b',  ['\033'] = 'e', ['\f'] = 'f',
		['\n'] = 'n',  ['\r'] = 'r',  ['\t'] = 't',   ['\v'] = 'v',
		['\\'] = '\\', ['\''] = '\'', ['"'] = '"',    ['?'] = '?',
	};
	const size_t start = out->length, length = strnlen((const char *)bytes, size);
	char *at = text_reserve(out, 2 * length);

	for (size_t i = 0; i < length; i++) {
		if (bytes[i] < sizeof(letters) && letters[bytes[i]]) {
			*at++ = '\\';
			*at++ = letters[bytes[i]];
		} else {
			*at++ = (char)bytes[i];
		}
	}
	text_commit(out, at);
	sanitize_tail(out, start, SANITIZE_DUMP);
	text_char(out, '"');
}

/* Appends an event's text, up to a NUL or @size bytes, in quotes. Reads into the block's slack. */
static ALWAYS_INLINE void quote(struct text *out, const uint8_t *bytes, size_t size)
{
	char *at = text_reserve(out, size + 2 * sizeof(chunk));
	size_t done = 0, plain;

	*at++ = '"';
	do {
		chunk part;

		memcpy(&part, bytes + done, sizeof(part));
		memcpy(at + done, &part, sizeof(part));
		plain = plain_length(part);
		done += plain;
	} while (plain == sizeof(chunk) && done < size);
	done = MIN(done, size);
	at[done] = '"';
	if (LIKELY(done == size || !bytes[done])) {
		text_commit(out, at + done + 1);
	} else {
		text_commit(out, at + done);
		finish_quote(out, bytes + done, size - done);
	}
}

static void print_integer(struct text *out, const struct ctf_field *field, uint64_t value)
{
	const uint32_t bits = field->number.bits, base = field->type->base;
	char *at = text_reserve(out, STEP_ROOM);

	if (base == 10) {
		text_commit(out, field->number.is_signed ? put_signed(at, (int64_t)value)
							 : put_unsigned(at, value));
		return;
	}
	*at++ = '0';
	if (base == 16) {
		*at++ = 'x';
		at = put_upper_hex(at, value & low_bits((bits + 3) / 4 * 4));
	} else if (base == 8) {
		at = put_octal(at, value & low_bits(MIN((bits + 2) / 3 * 3, 64)));
	} else {
		*at++ = 'b';
		for (uint32_t bit = bits; bit--;)
			*at++ = (char)('0' + (value >> bit & 1));
	}
	text_commit(out, at);
}

/* Whether the text has reached its limit; if so, appends @mark for what is left out. */
static bool cut_short(struct ctf_printer *printer, const char *mark)
{
	if (LIKELY(printer->out->length <= printer->most))
		return false;
	printer->was_cut = true;
	text_string(printer->out, mark);
	return true;
}

/* Appends the labels that apply, after @opening; returns whether there were any. */
static bool print_labels(struct ctf_printer *printer, const struct ctf_field *field, uint64_t value,
			 const char *opening)
{
	struct text *const out = printer->out;
	bool found = false;

	for (uint32_t i = 0; i < field->type->label_count; i++) {
		const struct ctf_label *label = &field->type->labels[i];

		if (!ctf_label_applies(label, field->kind, value))
			continue;
		text_string(out, found ? ", " : opening);
		if (cut_short(printer, "..."))
			return true;
		text_char(out, '"');
		finish_quote(out, (const uint8_t *)label->name, LIMIT_NAME_BYTES);
		found = true;
	}
	return found;
}

static void print_number(struct ctf_printer *printer, const struct ctf_field *field, uint64_t value)
{
	struct text *const out = printer->out;

	if (field->kind == CTF_REAL) {
		text_real_general(out, ctf_real(value, field->number.bits), 6);
	} else if (field->kind == CTF_BOOLEAN) {
		text_string(out, value ? "true" : "false");
	} else if (field->kind == CTF_BITS) {
		print_integer(out, field, value);
		if (print_labels(printer, field, value, " { "))
			text_string(out, " }");
	} else if (field->type->has_labels) {
		if (!print_labels(printer, field, value, "( "))
			text_string(out, "( <unknown>");
		text_string(out, " : container = ");
		print_integer(out, field, value);
		text_string(out, " )");
	} else {
		print_integer(out, field, value);
	}
}

static void print_bytes(struct text *out, const struct ctf_field *field, struct reader bytes)
{
	if (field->kind == CTF_BLOB) {
		char *at = text_reserve(out, 3 * bytes.size + 3);

		*at++ = '{';
		for (size_t i = 0; i < bytes.size; i++) {
			*at++ = ' ';
			*at++ = "0123456789abcdef"[bytes.data[i] >> 4];
			*at++ = "0123456789abcdef"[bytes.data[i] & 15];
		}
		text_commit(out, at);
		text_string(out, " }");
	} else if (!bytes.size) {
		text_string(out, "\"\"");
	} else if (field->unit == 1) {
		quote(out, bytes.data, bytes.size);
	} else {
		struct text utf8 = { 0 };

		ctf_transcode(field, bytes, &utf8);
		text_char(out, '"');
		finish_quote(out, (const uint8_t *)text_terminate(&utf8), SIZE_MAX / 4);
		text_free(&utf8);
	}
}

static void run(struct ctf_printer *printer, const struct ctf_step *step);

static void print_array(struct ctf_printer *printer, const struct ctf_step *step)
{
	const uint64_t count = ctf_length(printer->walker, step->field);
	struct text *const out = printer->out;

	text_char(out, '[');
	for (uint64_t i = 0; i < count; i++) {
		if (cut_short(printer, " ...")) {
			while (i++ < count && ctf_walk(printer->walker, step->field->children))
				continue;
			break;
		}

		char *at = text_reserve(out, STEP_ROOM);

		*at = ',';
		at += i > 0;
		*at++ = ' ';
		*at++ = '[';
		text_commit(out, put_unsigned(at, i));
		run(printer, step->children[0]);
	}
	text_string(out, " ]");
}

/* The steps that work on the walker and the text themselves. */
static void run_other(struct ctf_printer *printer, const struct ctf_step *step)
{
	struct ctf_walker *const walker = printer->walker;
	const struct ctf_field *const field = step->field;

	if (step->kind == CTF_STEP_NUMBER) {
		print_number(printer, field, ctf_take_number(walker, field));
	} else if (step->kind == CTF_STEP_BYTES) {
		print_bytes(printer->out, field, ctf_take_bytes(walker, field));
	} else if (step->kind == CTF_STEP_ARRAY) {
		print_array(printer, step);
	} else if (step->kind == CTF_STEP_CHOICE) {
		const struct ctf_field *option = ctf_option(walker, field);

		if (option)
			run(printer, step->children[option - field->children]);
		else
			text_string(printer->out, "<none>");
	} else {
		ctf_walk(walker, field);
	}
}

static ALWAYS_INLINE uint64_t take(struct ctf_walker *walker, const struct ctf_step *step,
				   uint64_t *position)
{
	const uint64_t value = ctf_load(walker->base, *position, &step->number);

	*position += step->number.bits;
	walker->slots[step->slot] = value;
	return value;
}

static void run(struct ctf_printer *printer, const struct ctf_step *step)
{
	struct ctf_walker *const walker = printer->walker;
	struct text *const out = printer->out;

	for (uint64_t position = walker->position, length;; step++) {
		char *at = put_literal(text_reserve(out, step->literal.length + STEP_ROOM),
				       step->literal);

		position = align_bits(position, step->alignment);
		switch (step->kind) {
		case CTF_STEP_END:
			text_commit(out, at);
			walker->position = position;
			return;
		case CTF_STEP_UNSIGNED:
			text_commit(out, put_unsigned(at, take(walker, step, &position)));
			break;
		case CTF_STEP_SIGNED:
			text_commit(out, put_signed(at, (int64_t)take(walker, step, &position)));
			break;
		case CTF_STEP_HEX:
			*at++ = '0';
			*at++ = 'x';
			text_commit(out, put_upper_hex(at, take(walker, step, &position)));
			break;
		case CTF_STEP_TEXT:
			length = ctf_length(walker, step->field);
			text_commit(out, at);
			quote(out, ctf_byte_at(walker->base, position), (size_t)length);
			position += length * 8;
			break;
		default:
			text_commit(out, at);
			walker->position = position;
			run_other(printer, step);
			position = walker->position;
		}
	}
}

bool ctf_run_steps(const struct ctf_step *steps, struct ctf_walker *walker, struct text *out)
{
	struct ctf_printer printer = { walker, out, out->length + LIMIT_EVENT_BYTES, false };

	run(&printer, steps);
	return !printer.was_cut;
}

static NOINLINE void warn_of_cut(struct ctf_trace *trace)
{
	catalog_warn(trace->base.catalog,
		     _("%s: the text of an event is cut short at the limit of %d MiB"),
		     trace->base.path, LIMIT_EVENT_BYTES >> 20);
}

/* The text of a fixed context. The same few threads emit most events. */
struct known_context {
	uint64_t serial, words[CTF_IDENTITY_WORDS];
	uint32_t length;
	char text[KNOWN_CONTEXT_BYTES];
};

static NOINLINE void print_new_context(const struct ctf_fixed_context *context,
				       struct ctf_walker *walker, struct known_context *known,
				       struct text *out)
{
	const size_t start = out->length;

	ctf_run_steps(context->steps, walker, out);
	known->serial = out->length - start <= sizeof(known->text) ? context->serial : 0;
	if (known->serial) {
		known->length = (uint32_t)(out->length - start);
		memcpy(known->text, out->data + start, known->length);
	}
}

static ALWAYS_INLINE void print_fixed_context(const struct ctf_fixed_context *context,
					      struct ctf_walker *walker, struct text *out)
{
	static _Thread_local struct known_context cache[1 << KNOWN_CONTEXT_BITS];
	const uint64_t position = align_bits(walker->position, context->alignment);
	const uint8_t *const at = ctf_byte_at(walker->base, position);
	uint64_t words[CTF_IDENTITY_WORDS], sum = 0;

#pragma GCC unroll 4
	for (size_t i = 0; i < CTF_IDENTITY_WORDS; i++) {
		words[i] = load_u64(at + 8 * i, HOST_IS_BIG_ENDIAN) & context->masks[i];
		sum += words[i];
	}

	struct known_context *const known = &cache[sum * HASH_SPREAD >> (64 - KNOWN_CONTEXT_BITS)];
	uint64_t difference = known->serial ^ context->serial;

#pragma GCC unroll 4
	for (size_t i = 0; i < CTF_IDENTITY_WORDS; i++)
		difference |= known->words[i] ^ words[i];
	if (UNLIKELY(difference)) {
		memcpy(known->words, words, sizeof(words));
		print_new_context(context, walker, known, out);
		return;
	}
	text_commit(out, put_literal(text_reserve(out, sizeof(known->text)),
				     (struct ctf_literal){ known->text, known->length }));
	walker->position = position + context->bits;
}

/* Appends the line from byte @from of its heading on. */
static ALWAYS_INLINE void print_event(struct ctf_trace *trace, const struct ctf_plan *plan,
				      const struct event *event, uint32_t from, struct text *out)
{
	struct ctf_walker walker;
	const struct ctf_piece *const piece = ctf_revisit(&walker, event);
	char *at = text_reserve(out, plan->heading.length + piece->context.length + STEP_ROOM);

	at = put_literal(
		at, (struct ctf_literal){ plan->heading.text + from, plan->heading.length - from });
	text_commit(out, put_literal(at, piece->context));
	ctf_enter_body(&walker, plan, piece);
	if (plan->context.steps)
		print_fixed_context(&plan->context, &walker, out);
	if (UNLIKELY(!ctf_run_steps(plan->steps, &walker, out)))
		warn_of_cut(trace);
}

static void print_loss(const struct event *event, struct text *out)
{
	const uint64_t count = event->extra;

	if (event->flags & EVENT_DAMAGED) {
		text_string(out, "lost: bytes that cannot be decoded");
		return;
	}
	text_string(out, "lost: ");
	text_unsigned(out, count);
	text_string(out, event->amount ? " discarded event" : " packet");
	text_string(out, count == 1 ? "" : "s");
}

void ctf_text(struct trace *base, const struct event *event, struct text *out)
{
	struct ctf_trace *const trace = ctf_trace_of(base);

	if (event->kind == EVENT_LOST) {
		print_loss(event, out);
	} else {
		const struct ctf_plan *const plan = ctf_plan_of(trace, event);

		print_event(trace, plan, event, plan->name_at, out);
	}
}

/* The opening of a line, up to the fraction of its time. */
struct second {
	int64_t start;
	uint32_t length;
	char text[NUMBER_ROOM + CTF_LITERAL_SLACK];
};

static ALWAYS_INLINE void print_time(struct second *second, int64_t time, struct text *out)
{
	char *at = text_reserve(out, STEP_ROOM);

	if (UNLIKELY(time < 0)) {
		*at++ = '[';
		at = put_seconds(at, time);
	} else {
		if (UNLIKELY((uint64_t)(time - second->start) >= NANOSECONDS_PER_SECOND)) {
			second->start = time - time % NANOSECONDS_PER_SECOND;
			second->length =
				(uint32_t)(put_seconds(second->text + 1, time) - second->text) - 9;
		}
		at = put_literal(at, (struct ctf_literal){ second->text, second->length });
		at = put_nine_digits(at, (uint32_t)(time - second->start));
	}
	*at++ = ']';
	*at++ = ' ';
	text_commit(out, at);
}

size_t ctf_print(struct trace *base, const struct event *events, size_t count, struct text *out)
{
	struct ctf_trace *const trace = ctf_trace_of(base);
	struct second second = { .length = 3, .text = "[0." };

	for (const struct event *event = events; event < events + count; event++) {
		if (UNLIKELY(event->kind == EVENT_LOST))
			continue;

		const struct ctf_plan *const plan = ctf_plan_of(trace, event);

		if (LIKELY(plan->clock))
			print_time(&second, event->time, out);
		print_event(trace, plan, event, 0, out);
		text_char(out, '\n');
		if (UNLIKELY(out->length >= PRINT_BYTES))
			return (size_t)(event + 1 - events);
	}
	return count;
}

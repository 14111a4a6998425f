#include "index/export/blob.h"

#include <inttypes.h>

#include "lib/i18n.h"
#include "lib/real.h"
#include "lib/replace.h"

#define PART_BYTES (1 << 20)

const char *const blob_view_names[BLOB_VIEW_COUNT] = { "hex",	"u8", "u16", "u32",
						       "float", "i8", "i16", "i32" };

static void append_hex_row(const uint8_t *bytes, size_t size, struct text *out)
{
	for (size_t i = 0; i < BLOB_ROW_BYTES; i++)
		text_printf(out, i < size ? "%02x " : "   ", i < size ? bytes[i] : 0);
	text_char(out, ' ');
	for (size_t i = 0; i < size; i++)
		text_char(out, (char)(bytes[i] >= 0x20 && bytes[i] < 0x7f ? bytes[i] : '.'));
}

static void append_float(uint32_t bits, struct text *out)
{
	struct text digits = { 0 };
	float value;

	memcpy(&value, &bits, sizeof(value));
	text_real_exact(&digits, value, true);
	text_printf(out, " %14s", text_terminate(&digits));
	text_free(&digits);
}

void blob_row(const uint8_t *bytes, size_t size, enum blob_view view, struct text *out)
{
	static const struct {
		uint8_t bytes, columns;
	} numbers[BLOB_VIEW_COUNT] = {
		[BLOB_U8] = { 1, 4 },	 [BLOB_U16] = { 2, 7 }, [BLOB_U32] = { 4, 12 },
		[BLOB_FLOAT] = { 4, 0 }, [BLOB_I8] = { 1, 5 },	[BLOB_I16] = { 2, 7 },
		[BLOB_I32] = { 4, 12 }
	};
	const uint32_t unit = numbers[view].bytes;
	size_t at = 0;

	if (view == BLOB_HEX) {
		append_hex_row(bytes, size, out);
		return;
	}
	for (; at + unit <= size; at += unit) {
		const uint32_t value = (uint32_t)load_unsigned(bytes + at, unit, false);

		if (view == BLOB_FLOAT)
			append_float(value, out);
		else
			text_printf(out, "%*" PRId64, numbers[view].columns,
				    view >= BLOB_I8 ? sign_extend(value, 8 * unit) : value);
	}
	for (; at < size; at++)
		text_printf(out, " 0x%02x", bytes[at]);
}

/* Appends the part of @value from @offset on. Returns its size, which is 0 if there is no more. */
static size_t append_part(struct trace *trace, const struct value *value, enum blob_view view,
			  uint64_t offset, struct text *out)
{
	uint8_t *bytes = xmalloc(PART_BYTES);
	const size_t size = value_read(trace, value, offset, bytes, PART_BYTES);

	if (view == BLOB_RAW)
		text_append(out, bytes, size);
	for (size_t at = 0; view != BLOB_RAW && at < size; at += BLOB_ROW_BYTES) {
		text_printf(out, "%07" PRIx64 " ", offset + at);
		blob_row(bytes + at, MIN(size - at, BLOB_ROW_BYTES), view, out);
		text_char(out, '\n');
	}
	free(bytes);
	return size;
}

struct error *blob_save(struct trace *trace, const struct value *value, enum blob_view view,
			const char *path, struct job *job)
{
	struct replacement file;
	struct error *error = replacement_open(&file, path, 0, job ? &job->cancelled : NULL);
	struct text part = { 0 };
	uint64_t done = 0;
	bool writable = true;

	if (error)
		return error;
	for (size_t size = 1; size && writable && done < value->size && !job_cancelled(job);
	     done += size) {
		part.length = 0;
		size = append_part(trace, value, view, done, &part);
		writable = replacement_write(&file, part.data, part.length);
		if (job)
			job->percent = (uint32_t)(done * 100 / value->size);
	}
	text_free(&part);
	if (done == value->size || !writable)
		return replacement_commit(&file);
	replacement_abandon(&file);
	return error_new(P_("%s: not written, since the trace holds only %" PRIu64 " of %" PRIu64
			    " byte",
			    "%s: not written, since the trace holds only %" PRIu64
			    " of the %" PRIu64 " bytes",
			    value->size),
			 path, done, value->size);
}

struct error *blob_print(struct trace *trace, const struct value *value, enum blob_view view,
			 void (*write)(struct text *text))
{
	struct text part = { 0 };
	uint64_t done = 0;

	for (size_t size = 1; size && done < value->size; done += size) {
		size = append_part(trace, value, view, done, &part);
		write(&part);
	}
	text_free(&part);
	return done == value->size ? NULL
				   : error_new(_("%s: the value is cut short at byte %" PRIu64),
					       trace->path, done);
}

/*
 * The careful decoder. It checks every byte, says what is wrong, and copies the event as it goes.
 * After the first error every read yields zero, which ends each of the grammar's loops.
 */
#include "loaders/apitrace/record.h"

#include <inttypes.h>

#include "lib/i18n.h"
#include "loaders/apitrace/skim.h"

/* Far beyond any file, and low enough that positions cannot overflow. */
#define LARGEST_BLOB (UINT64_C(1) << 48)
/* A call is two events. */
#define LARGEST_RECORD (LIMIT_EVENT_BYTES / 2)

void record_reader_close(struct call_record_reader *reader)
{
	plain_close(&reader->plain);
	text_free(&reader->copy);
	text_free(&reader->body);
}

struct error *record_error(const struct call_record_reader *reader, uint64_t position,
			   const char *cause)
{
	return error_new(_("%s: %s, at byte %" PRIu64
			   " of the decompressed data; nothing after it can be decoded"),
			 reader->plain.container->input->path, cause, position);
}

/* Blames the byte just read. */
static void fail(struct call_record_reader *reader, const char *cause)
{
	if (!reader->error)
		reader->error = record_error(reader, plain_position(&reader->plain) - 1, cause);
}

static void fail_at_byte(struct call_record_reader *reader, const char *what, uint8_t byte)
{
	char *cause = xasprintf("%s 0x%02x", what, byte);

	fail(reader, cause);
	free(cause);
}

static void fail_at_end(struct call_record_reader *reader)
{
	const struct container *container = reader->plain.container;

	if (reader->plain.ending.cause != ENDING_CLEAN)
		reader->error = container_explain(container, reader->plain.ending);
	else
		reader->error = error_new(
			_("%s: the file ends inside the call at byte %" PRIu64
			  " of the decompressed data; the recording was probably interrupted"),
			container->input->path, reader->start);
}

static uint8_t read_byte(struct call_record_reader *reader)
{
	struct plain_reader *plain = &reader->plain;

	if (reader->error)
		return 0;
	if (!plain_fill(plain)) {
		fail_at_end(reader);
		return 0;
	}
	return plain->piece.block->data[plain->used++];
}

static uint64_t read_number(struct call_record_reader *reader)
{
	uint64_t value = 0;

	if (!reader->error && !plain_read_number(&reader->plain, &value))
		fail_at_end(reader);
	return reader->error ? 0 : value;
}

static uint64_t read_count(struct call_record_reader *reader, uint64_t most)
{
	const uint64_t count = read_number(reader);

	if (count <= most)
		return count;

	char *cause =
		xasprintf(_("a count of %" PRIu64 " is beyond the limit of %" PRIu64), count, most);

	fail(reader, cause);
	free(cause);
	return 0;
}

/* Reads an enum's value, as two's complement. */
static uint64_t read_integer(struct call_record_reader *reader)
{
	const uint8_t type = read_byte(reader);

	if (type != TYPE_NEGATIVE && type != TYPE_UNSIGNED)
		fail_at_byte(reader, _("an enum has the value type"), type);

	const uint64_t magnitude = read_number(reader);

	return type == TYPE_NEGATIVE ? -magnitude : magnitude;
}

/* Fails if @out would be too long with @size more bytes. */
static bool has_room(struct call_record_reader *reader, const struct text *out, uint64_t size)
{
	if (out->length + size > LARGEST_RECORD)
		fail(reader, _("a call is too large"));
	return !reader->error;
}

static void copy_bytes(struct call_record_reader *reader, struct text *out, uint64_t size)
{
	if (!has_room(reader, out, size))
		return;
	if (plain_read(&reader->plain, text_reserve(out, size), size) < size)
		fail_at_end(reader);
	else
		out->length += size;
}

static uint64_t copy_count(struct call_record_reader *reader, struct text *out, uint64_t most)
{
	const uint64_t count = read_count(reader, most);

	text_varint(out, count);
	return count;
}

static uint64_t copy_number(struct call_record_reader *reader, struct text *out)
{
	return copy_count(reader, out, UINT64_MAX);
}

static uint8_t copy_byte(struct call_record_reader *reader, struct text *out)
{
	const uint8_t byte = has_room(reader, out, 1) ? read_byte(reader) : 0;

	text_char(out, (char)byte);
	return byte;
}

static void copy_string(struct call_record_reader *reader, struct text *out, uint64_t longest)
{
	copy_bytes(reader, out, copy_count(reader, out, longest));
}

static void copy_frame_body(struct call_record_reader *reader, struct text *body)
{
	for (uint8_t detail; (detail = copy_byte(reader, body)) != FRAME_END;) {
		if (detail == FRAME_LINE || detail == FRAME_OFFSET)
			copy_number(reader, body);
		else if (detail <= FRAME_FILE)
			copy_string(reader, body, LIMIT_APITRACE_FRAME_BYTES);
		else
			fail_at_byte(reader, _("unknown stack frame detail"), detail);
	}
}

static void copy_body(struct call_record_reader *reader, enum signature_kind kind,
		      struct text *body)
{
	const bool is_enum = kind == SIGNATURE_ENUM;
	uint64_t count = 1;

	if (kind == SIGNATURE_FUNCTION || kind == SIGNATURE_STRUCT)
		copy_string(reader, body, LIMIT_APITRACE_NAME_BYTES);
	if (is_enum && reader->signatures->version < VERSION_WHOLE_ENUMS)
		text_varint(body, count);
	else
		count = copy_count(reader, body,
				   is_enum ? LIMIT_APITRACE_ENUMERATORS : LIMIT_APITRACE_MEMBERS);
	for (; count && !reader->error; count--) {
		copy_string(reader, body, LIMIT_APITRACE_NAME_BYTES);
		if (is_enum)
			text_varint(body, read_integer(reader));
		else if (kind == SIGNATURE_BITMASK)
			copy_number(reader, body);
	}
}

/* Copies an id, and takes in the body if this is where it is defined. NULL after an error. */
static const struct signature *copy_signature(struct call_record_reader *reader,
					      enum signature_kind kind)
{
	const uint64_t id = copy_number(reader, &reader->copy);
	const uint64_t position = plain_position(&reader->plain);
	const struct signature *signature = signatures_find(reader->signatures, kind, id);
	struct text *body = &reader->body;

	if (signature && signature->position < position)
		return reader->error ? NULL : signature;
	body->length = 0;
	if (kind == SIGNATURE_FRAME)
		copy_frame_body(reader, body);
	else
		copy_body(reader, kind, body);
	/* Zeros, as a crash leaves them, would otherwise read as calls of a nameless function. */
	if (kind == SIGNATURE_FUNCTION && !body->data[0])
		fail(reader, _("a function has no name"));
	if (reader->error)
		return NULL;
	signature = signatures_add(reader->signatures, kind, id, position,
				   reader_of(body->data, body->length, false));
	if (!signature)
		fail(reader, _("there are too many signatures"));
	return signature;
}

static void copy_blob(struct call_record_reader *reader, struct tally *tally)
{
	struct text *out = &reader->copy;
	const size_t type_at = out->length - 1;
	const uint64_t size = copy_count(reader, out, LARGEST_BLOB);
	const uint64_t position = plain_position(&reader->plain);

	tally->blob_bytes += size;
	if (size <= LARGEST_NEAR_BLOB) {
		copy_bytes(reader, out, size);
		return;
	}
	out->data[type_at] = TYPE_FAR_BLOB;
	text_varint(out, position);
	plain_seek(&reader->plain, position + size);
}

static void copy_enum(struct call_record_reader *reader)
{
	copy_signature(reader, SIGNATURE_ENUM);
	if (reader->signatures->version < VERSION_WHOLE_ENUMS)
		return;

	const uint64_t value = read_integer(reader);

	text_char(&reader->copy, TYPE_UNSIGNED);
	text_varint(&reader->copy, value);
}

/* Copies what follows the @type byte, and returns how many values are nested in this one. */
static uint64_t copy_contents(struct call_record_reader *reader, uint8_t type, struct tally *tally)
{
	struct text *out = &reader->copy;
	const struct signature *structure;

	switch (type) {
	case TYPE_NULL:
	case TYPE_FALSE:
	case TYPE_TRUE:
		return 0;
	case TYPE_BITMASK:
		copy_signature(reader, SIGNATURE_BITMASK);
		/* fall through */
	case TYPE_NEGATIVE:
	case TYPE_UNSIGNED:
	case TYPE_POINTER:
		copy_number(reader, out);
		return 0;
	case TYPE_FLOAT:
	case TYPE_DOUBLE:
		copy_bytes(reader, out, type == TYPE_FLOAT ? sizeof(float) : sizeof(double));
		return 0;
	case TYPE_STRING:
		tally->has_string = true;
		copy_string(reader, out, LARGEST_RECORD);
		return 0;
	case TYPE_WIDE_STRING:
		tally->has_string = true;
		for (uint64_t count = copy_count(reader, out, LARGEST_RECORD);
		     count && has_room(reader, out, 1); count--)
			copy_number(reader, out);
		return 0;
	case TYPE_BLOB:
		copy_blob(reader, tally);
		return 0;
	case TYPE_ENUM:
		copy_enum(reader);
		return 0;
	case TYPE_ARRAY:
		return copy_count(reader, out, LARGEST_RECORD);
	case TYPE_STRUCT:
		structure = copy_signature(reader, SIGNATURE_STRUCT);
		tally->has_string |= structure && structure->is_guid;
		return structure ? structure->count : 0;
	case TYPE_PAIR:
		return 2;
	default:
		fail_at_byte(reader, _("unknown value type"), type);
		return 0;
	}
}

static void copy_value(struct call_record_reader *reader, struct tally *tally, uint32_t depth)
{
	uint64_t count = copy_contents(reader, copy_byte(reader, &reader->copy), tally);

	if (count && depth == DEEPEST_VALUE)
		fail(reader, _("values are nested too deeply"));
	for (; count && !reader->error; count--)
		copy_value(reader, tally, depth + 1);
}

static void copy_details(struct call_record_reader *reader, struct tally *tally)
{
	struct text *out = &reader->copy;

	for (uint8_t detail; (detail = copy_byte(reader, out)) != DETAIL_END;) {
		if (detail == DETAIL_ARGUMENT) {
			const uint64_t index = copy_count(reader, out, LIMIT_APITRACE_MEMBERS - 1);

			tally->arguments = MAX(tally->arguments, index + 1);
			copy_value(reader, tally, 0);
		} else if (detail == DETAIL_RESULT) {
			copy_value(reader, tally, 0);
		} else if (detail == DETAIL_BACKTRACE) {
			for (uint64_t count = copy_count(reader, out, LIMIT_APITRACE_MEMBERS);
			     count && !reader->error; count--)
				copy_signature(reader, SIGNATURE_FRAME);
		} else if (detail == DETAIL_FLAGS) {
			copy_number(reader, out);
		} else {
			fail_at_byte(reader, _("unknown call detail"), detail);
		}
	}
}

static void copy_record(struct call_record_reader *reader, struct call_record *record)
{
	struct text *out = &reader->copy;

	out->length = 0;
	record->kind = read_byte(reader);
	if (record->kind == RECORD_ENTER) {
		if (reader->signatures->version >= VERSION_THREADS)
			record->thread = copy_number(reader, out);
		record->function = copy_signature(reader, SIGNATURE_FUNCTION);
	} else if (record->kind == RECORD_LEAVE) {
		text_char(out, RECORD_LEAVE);
		record->number = copy_number(reader, out);
		record->has_number = !reader->error;
	} else {
		fail_at_byte(reader, _("unknown event type"), record->kind);
	}
	copy_details(reader, &record->tally);
	record->bytes = (const uint8_t *)out->data;
	record->size = out->length;
}

/* Tries the quick decoder, which leaves the bytes where they are. */
static bool skim_record(struct call_record_reader *reader, struct call_record *record)
{
	struct plain_reader *plain = &reader->plain;
	const uint8_t *const start = plain->piece.block->data + plain->used;
	struct skimmer skimmer = skimmer_of(reader->signatures, plain);
	const uint8_t *at = start + 1;

	record->kind = *start;
	if (record->kind == RECORD_ENTER) {
		record->function = skim_enter(&skimmer, &at, &record->thread);
		record->bytes = start + 1;
	} else {
		record->number = take_number(&at);
		record->has_number = true;
		record->bytes = start;
	}
	if (!(record->function || record->kind == RECORD_LEAVE) ||
	    !(at = skim_details(&skimmer, at)))
		return false;
	record->tally = skimmer.tally;
	record->size = (size_t)(at - record->bytes);
	plain->used += (size_t)(at - start);
	return true;
}

bool record_read(struct call_record_reader *reader, struct call_record *record,
		 struct error **error)
{
	const struct call_record blank = { .position = plain_position(&reader->plain) };

	*record = blank;
	*error = NULL;
	if (!plain_fill(&reader->plain)) {
		if (reader->plain.ending.cause != ENDING_CLEAN)
			*error = container_explain(reader->plain.container, reader->plain.ending);
		return false;
	}
	if (skim_record(reader, record))
		return true;
	*record = blank;
	reader->start = blank.position;
	copy_record(reader, record);
	*error = reader->error;
	reader->error = NULL;
	return !*error;
}

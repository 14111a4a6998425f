/*
 * The metadata file: plain text, or packets whose contents join into the text.
 *
 * A packet starts with u32 magic, a UUID, u32 checksum, u32 content bits, u32 packet bits, then one
 * byte each for the compression, encryption and checksum schemes and the major and minor version.
 * In CTF 2, three spare bytes and the header's own size in bits follow.
 */
#include <inttypes.h>

#include "lib/i18n.h"
#include "lib/span.h"
#include "loaders/ctf/model.h"

#define METADATA_MAGIC 0x75d11d57

static bool is_packetized(const uint8_t *bytes, size_t size)
{
	return size >= 4 && (load_u32(bytes, false) == METADATA_MAGIC ||
			     load_u32(bytes, true) == METADATA_MAGIC);
}

static bool is_json(const uint8_t *bytes, size_t size)
{
	size_t at = byte_order_mark_length(bytes, size);

	while (at < size && bytes[at] && strchr(" \t\r\n", bytes[at]))
		at++;
	return at < size && bytes[at] == CTF2_SEPARATOR;
}

bool ctf_looks_like_metadata(const uint8_t *bytes, size_t size)
{
	static const char *const signs[] = { "/* CTF", "typealias", "byte_order" };

	for (size_t i = 0; i < COUNT_OF(signs); i++) {
		if (memmem(bytes, size, signs[i], strlen(signs[i])))
			return true;
	}
	return is_packetized(bytes, size) || is_json(bytes, size);
}

/* Appends one packet's content, or as much as there is. Returns what is wrong, or NULL. */
static const char *unpack_packet(struct reader *reader, struct text *out)
{
	const size_t start = reader->position;
	const uint32_t magic = reader_u32(reader);

	reader_bytes(reader, CTF_UUID_BYTES + 4);

	const uint32_t content = reader_u32(reader) / 8, total = reader_u32(reader) / 8;
	const uint8_t *const flags = reader_bytes(reader, 5);

	if (flags && flags[3] == 2)
		reader_bytes(reader, 7);
	if (!flags || reader->failed)
		return _("the file ends inside a metadata packet");

	const size_t header = reader->position - start;

	if (magic != METADATA_MAGIC || content < header || total < content)
		return _("a metadata packet has a damaged header");
	if (!flags[3] || (flags[3] == 1 && flags[4] < 8))
		return _("the metadata is of a draft before CTF 1.8, which is not supported");
	if (flags[0])
		return _("a metadata packet is compressed, which is not supported");
	if (flags[1])
		return _("a metadata packet is encrypted, which is not supported");
	if (flags[2])
		return _("a metadata packet has a checksum scheme, which is not supported");

	const size_t present = MIN(content - header, reader_left(reader));

	text_append(out, reader->data + reader->position, present);
	reader_bytes(reader, MIN(total - header, reader_left(reader)));
	return present < content - header ? _("the file ends inside a metadata packet") : NULL;
}

static struct error *unpack(const char *path, const struct block *bytes, struct text *out)
{
	struct reader reader =
		reader_of(bytes->data, bytes->size, load_u32(bytes->data, true) == METADATA_MAGIC);

	while (reader_left(&reader)) {
		const size_t start = reader.position;
		const char *const problem = unpack_packet(&reader, out);

		if (problem)
			return error_new(_("%s: %s, at byte %zu"), path, problem, start);
	}
	return NULL;
}

static struct error *parse_text(struct ctf_metadata *metadata, const char *text, size_t length,
				struct catalog *catalog)
{
	const size_t mark = byte_order_mark_length(text, length);

	if (!length)
		return error_new(_("%s: the file is empty, and no event can be decoded without it"),
				 metadata->path);
	metadata->version = is_json((const uint8_t *)text, length) ? 2 : 1;
	return metadata->version == 2 ? ctf2_parse(metadata, text + mark, length - mark)
				      : tsdl_parse(metadata, text + mark, length - mark, catalog);
}

/* The earlier fault is the cause of the later one. */
static struct error *first_of(struct error *earlier, struct error *later)
{
	if (!earlier)
		return later;
	error_free(later);
	return earlier;
}

/* Reports the faults that leave the rest of @metadata usable. */
static void report_faults(const struct ctf_metadata *metadata, struct catalog *catalog)
{
	for (size_t i = 0; i < metadata->clocks.count; i++) {
		if (metadata->clocks.items[i].is_out_of_range)
			catalog_warn(
				catalog,
				_("%s: the offset of the clock '%s' is more than 292 years, and "
				  "is left out of all times"),
				metadata->path, metadata->clocks.items[i].name);
	}
	for (size_t i = 0; i < metadata->events.count; i++) {
		const struct ctf_event_class *const event = &metadata->events.items[i];

		if (event->shares_id && event == ctf_event_class(event->stream, event->id))
			catalog_damage_error(
				catalog, ctf_error(metadata, event->where,
						   _("the event id %" PRIu64 " is declared twice"),
						   event->id));
	}
}

struct error *ctf_metadata_parse(const char *path, const struct block *bytes,
				 struct catalog *catalog, struct ctf_metadata **result)
{
	struct ctf_metadata *metadata = xcalloc(1, sizeof(*metadata));
	struct error *error;

	metadata->path = arena_strndup(&metadata->arena, path, strlen(path));
	if (is_packetized(bytes->data, bytes->size)) {
		struct text joined = { 0 };

		error = unpack(path, bytes, &joined);

		const char *const text = text_terminate(&joined);

		error = first_of(error, parse_text(metadata, text, joined.length, catalog));
		text_free(&joined);
	} else {
		error = parse_text(metadata, (const char *)bytes->data, bytes->size, catalog);
	}

	struct error *unlinked = ctf_metadata_link(metadata);

	if (unlinked || (error && !metadata->events.count)) {
		ctf_metadata_free(metadata);
		*result = NULL;
		return first_of(error, unlinked);
	}
	/* The rest is probably being written. If not, events that need it are reported. */
	if (catalog->is_live)
		error_free(error);
	else if (error)
		catalog_damage_error(catalog, error);
	report_faults(metadata, catalog);
	*result = metadata;
	return NULL;
}

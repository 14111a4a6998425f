/*
 * LTTng's index of a stream file is big-endian: u32 magic, major, minor and entry size; then for
 * each packet u64 offset in bytes, size and content size in bits, begin time, and more.
 */
#include "loaders/ctf/packet.h"

#include <errno.h>

#include "lib/i18n.h"

#define INDEX_MAGIC 0xc1f1dcc1
#define INDEX_HEADER_BYTES 16
#define INDEX_ENTRY_BYTES_USED 32
#define SEARCH_READ_SIZE 65536

size_t ctf_window_has(const struct ctf_window *window, const struct input *input, uint64_t offset)
{
	if (window->input != input || !window->block ||
	    offset - window->offset >= window->block->size)
		return 0;
	return window->block->size - (size_t)(offset - window->offset);
}

bool ctf_window_extend(struct ctf_window *window, struct input *input, uint64_t offset)
{
	const size_t had = ctf_window_has(window, input, offset);

	block_unref(window->block);
	window->block = input_read_block(
		input, offset, CLAMP(had * 2, MAX(window->read_size, 1), LIMIT_EVENT_BYTES));
	window->failure = errno;
	window->input = input;
	window->offset = offset;
	return window->block->size > had;
}

void ctf_window_close(struct ctf_window *window)
{
	block_unref(window->block);
	window->block = NULL;
}

static uint64_t role_or(const struct ctf_walker *walker, enum ctf_role role, uint64_t fallback)
{
	return walker->roles_seen & CTF_ROLE_BIT(role) ? walker->roles[role] : fallback;
}

static uint8_t bits_of_role(const struct ctf_walker *walker, enum ctf_role role)
{
	return walker->roles_seen & CTF_ROLE_BIT(role) ? walker->role_bits[role] : 0;
}

static bool walk_head(struct ctf_walker *walker, const struct ctf_layout *layout)
{
	walker->position = walker->clock = 0;
	ctf_walk_begin(walker, layout);
	return ctf_walk(walker, layout->scopes[CTF_PACKET_HEADER]) &&
	       ctf_walk(walker, layout->scopes[CTF_PACKET_CONTEXT]);
}

/* Returns false if more bytes are needed. */
static bool decode_head(struct ctf_walker *walker, const struct ctf_metadata *metadata,
			struct ctf_packet *packet, const char **problem)
{
	bool is_whole = walk_head(walker, metadata->header_layout);

	if ((uint32_t)role_or(walker, CTF_ROLE_MAGIC, CTF_MAGIC) != CTF_MAGIC) {
		*problem = _("no packet starts here: the magic number is wrong");
		return true;
	}
	if (is_whole) {
		packet->class = ctf_stream_class(metadata, role_or(walker, CTF_ROLE_STREAM_CLASS,
								   metadata->streams.items[0].id));
		if (!packet->class) {
			*problem = _("a packet is of a stream class that the metadata lacks");
			return true;
		}
		is_whole = walk_head(walker, &packet->class->plan->layout);
	}
	if (!is_whole && walker->fault != CTF_FAULT_SHORT)
		*problem = _("a packet's header cannot be decoded");
	return is_whole || *problem;
}

static const char *take_sizes(const struct ctf_walker *walker, uint64_t bytes_left,
			      struct ctf_packet *packet)
{
	const uint64_t content = role_or(walker, CTF_ROLE_CONTENT_SIZE,
					 role_or(walker, CTF_ROLE_PACKET_SIZE, bytes_left * 8));
	const uint64_t total = role_or(walker, CTF_ROLE_PACKET_SIZE, align_bits(content, 8));

	if (role_or(walker, CTF_ROLE_COMPRESSION, 0))
		return _("a packet is compressed, which is not supported");
	if (role_or(walker, CTF_ROLE_ENCRYPTION, 0))
		return _("a packet is encrypted, which is not supported");
	if (role_or(walker, CTF_ROLE_CHECKSUM, 0))
		return _("a packet has a checksum scheme, which is not supported");
	if (!total || total % 8 || content > total || content < walker->position)
		return _("a packet's header gives an impossible size");
	packet->head_bits = walker->position;
	packet->content_bits = content;
	packet->size = total / 8;
	packet->is_cut = packet->size > bytes_left;
	return NULL;
}

static void take_roles(const struct ctf_walker *walker, const struct ctf_metadata *metadata,
		       struct ctf_packet *packet)
{
	const uint64_t cpu = role_or(walker, CTF_ROLE_CPU, CPU_NONE);

	packet->roles = walker->roles_seen;
	packet->stream_id = role_or(walker, CTF_ROLE_STREAM_ID, 0);
	packet->begin = role_or(walker, CTF_ROLE_TIME, 0);
	packet->begin_bits = bits_of_role(walker, CTF_ROLE_TIME);
	packet->end = role_or(walker, CTF_ROLE_END_TIME, 0);
	packet->discarded = role_or(walker, CTF_ROLE_DISCARDED, 0);
	packet->discarded_bits = bits_of_role(walker, CTF_ROLE_DISCARDED);
	packet->sequence = role_or(walker, CTF_ROLE_SEQUENCE, 0);
	packet->sequence_bits = bits_of_role(walker, CTF_ROLE_SEQUENCE);
	packet->cpu = cpu < LIMIT_CPUS ? (uint16_t)cpu : CPU_NONE;
	packet->is_foreign = metadata->has_uuid && ctf_packet_has(packet, CTF_ROLE_UUID) &&
			     memcmp(ctf_byte_at(walker->base, walker->roles[CTF_ROLE_UUID]),
				    metadata->uuid, CTF_UUID_BYTES) != 0;
}

const char *ctf_read_packet(struct ctf_window *window, const struct ctf_metadata *metadata,
			    struct input *input, uint64_t offset, struct ctf_packet *packet)
{
	struct ctf_walker walker;
	const char *problem = NULL;

	*packet = (struct ctf_packet){ .offset = offset };
	for (;;) {
		walker.limit = (uint64_t)ctf_window_has(window, input, offset) * 8;
		if (walker.limit) {
			walker.base = (uintptr_t)ctf_window_at(window, offset);
			if (decode_head(&walker, metadata, packet, &problem))
				break;
		}
		if (ctf_window_extend(window, input, offset))
			continue;
		packet->is_cut = !window->failure;
		return window->failure ? strerror(window->failure)
				       : _("the file ends inside a packet's header");
	}
	if (problem)
		return problem;
	take_roles(&walker, metadata, packet);
	return take_sizes(&walker, input->size - offset, packet);
}

bool ctf_peek_packet(const struct ctf_metadata *metadata, struct input *input, uint64_t offset,
		     struct ctf_packet *packet)
{
	struct ctf_window window = { .read_size = CTF_HEAD_READ_SIZE };
	const char *const problem = ctf_read_packet(&window, metadata, input, offset, packet);

	ctf_window_close(&window);
	return !problem;
}

uint64_t ctf_search_packet(const struct ctf_metadata *metadata, struct input *input,
			   uint64_t offset, uint64_t end)
{
	const struct ctf_field *header = metadata->header_layout->scopes[CTF_PACKET_HEADER];
	struct ctf_window window = { .read_size = SEARCH_READ_SIZE };
	struct ctf_packet packet;

	if (!header || !header->child_count ||
	    !(header->children->roles & CTF_ROLE_BIT(CTF_ROLE_MAGIC)))
		return end;

	const char *const magic =
		header->children->number.big_endian ? "\xc1\xfc\x1f\xc1" : "\xc1\x1f\xfc\xc1";

	for (offset++; offset < end;) {
		const size_t size = ctf_window_has(&window, input, offset);

		if (size < 4) {
			if (!ctf_window_extend(&window, input, offset))
				offset = end;
			continue;
		}

		const uint8_t *const from = ctf_window_at(&window, offset);
		const uint8_t *const found = memmem(from, size, magic, 4);

		offset += found ? (size_t)(found - from) : size - 3;
		if (!found)
			continue;
		if (!ctf_read_packet(&window, metadata, input, offset, &packet) &&
		    !packet.is_foreign)
			break;
		offset++;
	}
	ctf_window_close(&window);
	return MIN(offset, end);
}

uint64_t ctf_after_packet(const struct ctf_metadata *metadata, struct input *input,
			  const struct ctf_packet *packet, uint64_t end)
{
	/* A size that overshoots the file may itself be the damage. */
	if (packet->is_cut)
		return ctf_search_packet(metadata, input, packet->offset, end);
	return MIN(packet->offset + packet->size, end);
}

bool ctf_scan_next(struct ctf_scan *scan)
{
	for (scan->skipped = false; scan->offset < scan->end; scan->skipped = true) {
		if (ctf_peek_packet(scan->metadata, scan->input, scan->offset, &scan->packet)) {
			scan->offset = ctf_after_packet(scan->metadata, scan->input, &scan->packet,
							scan->end);
			return true;
		}
		scan->offset =
			ctf_search_packet(scan->metadata, scan->input, scan->offset, scan->end);
	}
	return false;
}

uint64_t ctf_index_find(const struct ctf_stream_class *class, const struct ctf_file *file,
			int64_t time)
{
	uint8_t header[INDEX_HEADER_BYTES], entry[INDEX_ENTRY_BYTES_USED];
	uint8_t best[INDEX_ENTRY_BYTES_USED] = { 0 };
	struct ctf_packet packet;

	if (!file->index || input_read(file->index, 0, header, sizeof(header)) < sizeof(header) ||
	    load_u32(header, true) != INDEX_MAGIC || load_u32(header + 12, true) < sizeof(entry))
		return CTF_NO_OFFSET;

	const uint64_t entry_size = load_u32(header + 12, true);
	uint64_t low = 0, high = (file->index->size - sizeof(header)) / entry_size;

	while (low < high) {
		const uint64_t middle = low + (high - low) / 2;

		if (input_read(file->index, sizeof(header) + middle * entry_size, entry,
			       sizeof(entry)) < sizeof(entry))
			return CTF_NO_OFFSET;
		if (ctf_time(class->plan->clock, load_u64(entry + 24, true)) < time) {
			memcpy(best, entry, sizeof(best));
			low = middle + 1;
		} else {
			high = middle;
		}
	}
	if (!low || !ctf_peek_packet(class->metadata, file->data, load_u64(best, true), &packet) ||
	    packet.size * 8 != load_u64(best + 8, true) ||
	    packet.begin != load_u64(best + 24, true))
		return CTF_NO_OFFSET;
	return packet.offset;
}

/* How far a counter of @bits bits has moved on; 0 if a wide one seems to have gone back. */
static uint64_t increase(uint64_t from, uint64_t to, uint32_t bits)
{
	const uint64_t difference = bits ? (to - from) & low_bits(bits) : 0;

	return bits >= 32 && difference > low_bits(bits) / 2 ? 0 : difference;
}

struct ctf_losses ctf_count_losses(struct ctf_tally *tally, const struct ctf_packet *packet,
				   bool is_first)
{
	struct ctf_losses losses = { 0 };

	if (tally->is_known) {
		const uint64_t steps =
			increase(tally->sequence, packet->sequence, packet->sequence_bits);

		losses.events =
			increase(tally->discarded, packet->discarded, packet->discarded_bits);
		losses.packets = steps ? steps - 1 : 0;
	} else if (is_first && !packet->sequence) {
		losses.events = packet->discarded;
	}
	*tally = (struct ctf_tally){ true, packet->discarded, packet->sequence };
	return losses;
}
